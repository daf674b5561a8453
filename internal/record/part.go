package record

import (
	"errors"
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/weir-gateway/weir/internal/buffer"
	"github.com/weir-gateway/weir/internal/record/journal"
	"github.com/weir-gateway/weir/internal/seal"
	"github.com/weir-gateway/weir/internal/vault"
)

// A Part is an erasable piece of a record: its details, request or response. Its digest covers it as it
// is stored, since hashing a long prompt before compression would cost an eighth of the whole call.
type Part struct {
	Salt     seal.Salt
	Encoding byte
	Data     []byte
}

// The encodings of a part. docs/log.md describes them for auditors.
const (
	plain       = 0
	compressed  = 1 // a Snappy block, which can be read in any language
	deltaOfBase = 2
)

const (
	detailsPart  = "details"
	requestPart  = "request"
	responsePart = "response"
)

const (
	partHeader    = len(seal.Salt{}) + 1
	maxLocation   = 64
	compressAbove = 1 << 10
)

// ErrAltered is returned for a part that is not the one that its entry was sealed with.
var ErrAltered = errors.New("it does not match the digest in its entry")

// Digest returns what stands for p in its entry.
func (p *Part) Digest() seal.Hash { return seal.Digest(p.Salt, append([]byte{p.Encoding}, p.Data...)) }

// decompress returns nil for a nil part.
func (p *Part) decompress() ([]byte, error) {
	switch {
	case p == nil:
		return nil, nil
	case p.Encoding == plain:
		return p.Data, nil
	case p.Encoding == compressed:
		return s2.Decode(nil, p.Data)
	}
	return nil, fmt.Errorf("unexpected encoding %d", p.Encoding)
}

// sealPart encrypts data onto the end of a frame, as d unless that is nil, and returns its digest. Empty
// data has neither.
func (r *Recorder) sealPart(frame *buffer.Buffer, entryID, name string, data []byte, d *delta) (digest seal.Hash, _ error) {
	if len(data) == 0 {
		return digest, nil
	}
	if d != nil {
		steps := d.steps(data)
		defer steps.Release()
		data = steps.B
	}
	// One buffer holds the location, and then what may become a record of the annex.
	scratch := buffer.Get(maxLocation + journal.HeaderSize + partHeader + deltaHeader + s2.MaxEncodedLen(len(data)) + vault.Overhead)
	location, record := appendLocation(scratch.B[:0:maxLocation], entryID, name), scratch.B[maxLocation:maxLocation+journal.HeaderSize]
	salt := seal.NewSalt()
	part := appendEncoded(append(record[len(record):], salt[:]...), data, d)
	digest = seal.Digest(salt, part[len(salt):])
	if name != requestPart || len(part) <= annexAbove || r.shipper.annex == nil {
		frame.B = r.vault.Seal(frame.B, part, location)
		scratch.Release()
		return digest, nil
	}
	head, body := r.vault.SealApart(frame.B, part, location)
	receipt := r.shipper.annex.Add(record[:len(record)+len(body)])
	scratch.Release() // not deferred: the calls that run during the wait would each need another
	at, err := receipt.Wait()
	frame.B = place{at, int64(len(body))}.append(head)
	markAnnexed(frame.B)
	return digest, err
}

func appendEncoded(dst, data []byte, d *delta) []byte {
	switch {
	case d != nil:
		return appendSnappy(d.appendHeader(append(dst, deltaOfBase)), data)
	case len(data) > compressAbove:
		return appendSnappy(append(dst, compressed), data)
	}
	return append(append(dst, plain), data...)
}

// appendSnappy needs room in dst for the worst case.
func appendSnappy(dst, data []byte) []byte {
	return dst[:len(dst)+len(s2.EncodeSnappy(dst[len(dst):cap(dst)], data))]
}

// unsealPart returns nil for a part that was never kept or has been erased.
func unsealPart(v *vault.Vault, entryID, name string, sealed []byte) (*Part, error) {
	if len(sealed) == 0 {
		return nil, nil
	}
	part, err := v.Unseal(sealed, appendLocation(nil, entryID, name))
	if err != nil {
		return nil, partError(entryID, name, err)
	}
	return &Part{seal.Salt(part), part[partHeader-1], part[partHeader:]}, nil
}

// check compares p, which may be nil, with its digest in an entry.
func (p *Part) check(entryID, name string, digest seal.Hash) error {
	if p != nil && p.Digest() != digest {
		return partError(entryID, name, ErrAltered)
	}
	return nil
}

func partError(entryID, name string, err error) error {
	return fmt.Errorf("the %s of log entry %s: %w", name, entryID, err)
}

func appendLocation(dst []byte, entryID, name string) []byte {
	return append(append(append(dst, name...), ':'), entryID...)
}
