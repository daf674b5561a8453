package record

import (
	"encoding/binary"
	"errors"

	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/record/journal"
)

// A frame is one record of the journal: a call as it would be logged if nothing more were heard of
// it. The shipper's columns come apart from the entry, so that it need not decode any JSON.
//
// The layout is: format (1 byte), final (1), first (8), status (8), cost (8), then each of fields
// with its length (4) before it. All numbers are little-endian.
type frame struct {
	final  bool
	first  journal.Position // of the call's first frame, unless this is it
	status int64
	cost   price.USD

	spender
	id, provider, model string
	entry               []byte // JSON; empty for a call that is not logged
	details, request    []byte // encrypted, and only in the first frame
	response            []byte // encrypted, and only in the final one
}

// spender is the key of a row of spend.
type spender struct {
	day, tenant, gateway, token, user, sandbox string
}

const (
	frameFormat = 1
	fixedSize   = 2 + 3*8
)

var errBadFrame = errors.New("unreadable journal frame")

func (f *frame) fields() ([9]*string, [4]*[]byte) {
	return [...]*string{&f.day, &f.tenant, &f.gateway, &f.token, &f.user, &f.sandbox, &f.id, &f.provider, &f.model},
		[...]*[]byte{&f.entry, &f.details, &f.request, &f.response}
}

func (f *frame) size() int {
	texts, blobs := f.fields()
	size := fixedSize + 4*(len(texts)+len(blobs))
	for _, text := range texts {
		size += len(*text)
	}
	for _, blob := range blobs {
		size += len(*blob)
	}
	return size
}

func (f *frame) append(dst []byte) []byte {
	dst = append(dst, frameFormat, 0)
	if f.final {
		dst[len(dst)-1] = 1
	}
	for _, n := range [...]uint64{uint64(f.first), uint64(f.status), uint64(f.cost)} {
		dst = binary.LittleEndian.AppendUint64(dst, n)
	}
	texts, blobs := f.fields()
	for _, text := range texts {
		dst = appendField(dst, *text)
	}
	for _, blob := range blobs {
		dst = appendField(dst, *blob)
	}
	return dst
}

// parseFrame returns a frame whose byte slices lie within b.
func parseFrame(b []byte) (*frame, error) {
	if len(b) < fixedSize || b[0] != frameFormat {
		return nil, errBadFrame
	}
	number := func(i int) uint64 { return binary.LittleEndian.Uint64(b[2+8*i:]) }
	f := &frame{final: b[1] != 0, first: journal.Position(number(0)), status: int64(number(1)), cost: price.USD(number(2))}
	rest := b[fixedSize:]
	texts, blobs := f.fields()
	for _, text := range texts {
		var field []byte
		field, rest = cutField(rest)
		*text = string(field)
	}
	for _, blob := range blobs {
		*blob, rest = cutField(rest)
	}
	if rest == nil || len(rest) > 0 {
		return nil, errBadFrame
	}
	return f, nil
}

func appendField[S string | []byte](dst []byte, field S) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(field))), field...)
}

// cutField splits b after its first field. rest is nil if there is none.
func cutField(b []byte) (field, rest []byte) {
	if len(b) < 4 {
		return nil, nil
	}
	n := uint64(binary.LittleEndian.Uint32(b))
	if b = b[4:]; n > uint64(len(b)) {
		return nil, nil
	}
	return b[:n:n], b[n:]
}
