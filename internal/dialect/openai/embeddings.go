package openai

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadVectors reads an answer of embeddings.
func (Codec) ReadVectors(a *dialect.Answer, body jsondoc.Value) []jsondoc.Value {
	if body.Get("data").Kind() != jsondoc.Array {
		a.Failure = dialect.FailureIn(body)
		return nil
	}
	a.Identify(body.Get("id"), body.Get("model"))
	ReadUsage(&a.Usage, body.Get("usage"))
	a.Metered = a.Usage.Prompt() > 0
	vectors := slices.Collect(body.Get("data").Items())
	slices.SortStableFunc(vectors, func(a, b jsondoc.Value) int { return cmp.Compare(a.Get("index").Int(), b.Get("index").Int()) })
	for i, v := range vectors {
		if vectors[i] = v.Get("embedding"); vectors[i].Kind() == jsondoc.String && strings.Contains(a.Model, "pplx-embed") {
			vectors[i] = signedBytes(vectors[i])
		}
	}
	return vectors
}

// signedBytes reads one of Perplexity's vectors, whose base64 holds bytes and not floats.
func signedBytes(v jsondoc.Value) jsondoc.Value {
	packed, err := base64.StdEncoding.AppendDecode(nil, v.Bytes())
	if err != nil {
		return v
	}
	var w jsondoc.Writer
	w.Array()
	for _, b := range packed {
		w.Int(int64(int8(b)))
	}
	numbers, _ := new(jsondoc.Doc).ParseVectors(w.EndArray().Buf)
	return numbers
}

// ForwardsEmbedding reports that every vendor takes the same request.
func (Codec) ForwardsEmbedding(*dialect.Request, *dialect.Target) bool { return true }

// ReadEmbedding reads a request for embeddings.
func (Codec) ReadEmbedding(e *dialect.Embedding, r *dialect.Request) {
	e.Only(r.Body, "model", "input", "dimensions", "encoding_format", "user")
	e.Drop("user", r.Body.Get("user"))
	e.Dimensions, e.Form.Base64 = r.Body.Get("dimensions").Int(), r.Body.Get("encoding_format").Is("base64")
	add := func(input jsondoc.Value) {
		if input.Kind() != jsondoc.String {
			e.Refuse("input of tokens", "it has a tokenizer of its own, so send text")
		}
		e.Inputs = append(e.Inputs, dialect.Input{Text: input.Text()})
	}
	if input := r.Body.Get("input"); input.Kind() != jsondoc.Array {
		add(input)
	}
	for input := range r.Body.Get("input").Items() {
		add(input)
	}
}

// WriteEmbedding writes a request for embeddings.
func (Codec) WriteEmbedding(out *dialect.Outbound, e *dialect.Embedding, t *dialect.Target) {
	w := jsondoc.Writer{Buf: out.Body}
	w.Object().Key("model").Str(t.Model).Key("input").Array()
	for _, input := range e.Inputs {
		w.Text(input.Text)
		e.Drop("taskType", input.Task)
		e.Drop("title", input.Title)
	}
	if w.EndArray(); e.Dimensions != 0 {
		w.Key("dimensions").Int(e.Dimensions)
	}
	out.Path, out.Body = embeddingsPath, w.EndObject().Buf
}

// AppendVectors appends an answer of embeddings.
func (Codec) AppendVectors(dst []byte, a *dialect.Answer, _ dialect.VectorForm, vectors [][]byte) []byte {
	w := jsondoc.Writer{Buf: dst}
	w.Object().Literal(`"object":"list"`).Key("data").Array()
	for i, vector := range vectors {
		w.Object().Literal(`"object":"embedding"`).Key("index").Int(int64(i)).Key("embedding").Raw(vector).EndObject()
	}
	w.EndArray().Key("model").Str(a.Model)
	return w.Key("usage").Object().Key("prompt_tokens").Int(a.Usage.Prompt()).Key("total_tokens").Int(a.Usage.Prompt()).EndObject().EndObject().Buf
}
