package dialect

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"strconv"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// An Embedder is a dialect that has embeddings.
type Embedder interface {
	// ForwardsEmbedding reports whether t takes a request of this dialect as it is.
	ForwardsEmbedding(r *Request, t *Target) bool
	ReadEmbedding(e *Embedding, r *Request)
	WriteEmbedding(out *Outbound, e *Embedding, t *Target)

	// ReadVectors returns the vectors in order, and puts the usage or the failure in a. Each is an
	// array of numbers or a string of base64.
	ReadVectors(a *Answer, body jsondoc.Value) []jsondoc.Value
	// AppendVectors appends an answer. Each vector is JSON in the form that the caller asked for.
	AppendVectors(dst []byte, a *Answer, form VectorForm, vectors [][]byte) []byte
}

// An Embedding is a request for embeddings in no dialect.
type Embedding struct {
	Losses
	Inputs     []Input
	Dimensions int64
	Form       VectorForm
}

// An Input is one text to embed.
type Input struct {
	Text        jsondoc.Text
	Task, Title jsondoc.Value // Google's hints
}

// VectorForm is how a caller wants its vectors.
type VectorForm struct {
	Base64 bool // as 32-bit floats, least significant byte first
	Lone   bool // one vector, not in a list
}

func (x *Exchange) translateEmbedding(r *Request, t *Target) error {
	var e Embedding
	if x.caller.(Embedder).ReadEmbedding(&e, r); e.err != nil {
		return e.err
	}
	if len(e.Inputs) == 0 {
		return Invalid("", "there is nothing to embed")
	}
	x.provider.(Embedder).WriteEmbedding(&x.Outbound, &e, t)
	x.Dropped, x.vectorForm, x.inputs = e.Dropped, e.Form, len(e.Inputs)
	return e.err
}

// readVectors reads an answer of embeddings and, unless it is native, appends the caller's.
func (x *Exchange) readVectors(dst []byte, body jsondoc.Value) []byte {
	a := &x.Answer
	vectors := x.provider.(Embedder).ReadVectors(a, body)
	if a.Done = a.Failure == nil; x.Native || !a.Done {
		return dst
	}
	if len(vectors) != x.inputs {
		a.Failure = Broken("the provider gave %d vectors for %d inputs", len(vectors), x.inputs)
		return dst
	}
	converted := make([][]byte, len(vectors))
	for i, v := range vectors {
		var err error
		if converted[i], err = x.vectorForm.convert(v); err != nil {
			a.Failure = Broken("the provider's vector %d is unreadable: %v", i, err)
			return dst
		}
	}
	return x.caller.(Embedder).AppendVectors(dst, a, x.vectorForm, converted)
}

func (f VectorForm) convert(v jsondoc.Value) ([]byte, error) {
	switch {
	case v.Kind() == jsondoc.Array && f.Base64:
		return packVector(v.Raw())
	case v.Kind() == jsondoc.Array:
		return jsondoc.AppendCompact(nil, v.Raw()), nil
	case v.Kind() == jsondoc.String && f.Base64:
		return v.Raw(), nil
	case v.Kind() == jsondoc.String:
		return unpackVector(v.Bytes())
	}
	return nil, errors.New("it is " + v.Kind().String())
}

const floatSize = 4

func packVector(array []byte) ([]byte, error) {
	doc := docs.Get().(*jsondoc.Doc)
	defer release(doc)
	v, err := doc.Parse(array)
	packed := make([]byte, 0, floatSize*v.Len())
	for n := range v.Items() {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(float32(n.Float())))
	}
	return append(base64.StdEncoding.AppendEncode([]byte(`"`), packed), '"'), err
}

func unpackVector(encoded []byte) ([]byte, error) {
	packed, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil || len(packed)%floatSize != 0 {
		return nil, errors.New("it is not 32-bit floats in base64")
	}
	var (
		w      jsondoc.Writer
		digits [32]byte
	)
	for w.Array(); len(packed) > 0; packed = packed[floatSize:] {
		n := float64(math.Float32frombits(binary.LittleEndian.Uint32(packed)))
		if math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, errors.New("it holds a number that JSON cannot")
		}
		w.Raw(strconv.AppendFloat(digits[:0], n, 'g', -1, 32))
	}
	return w.EndArray().Buf, nil
}
