package record

import (
	"errors"

	"github.com/klauspost/compress/s2"

	"github.com/weir-gateway/weir/internal/buffer"
	"github.com/weir-gateway/weir/internal/seal"
	"github.com/weir-gateway/weir/internal/vault"
)

// A part is an erasable piece of a record: its details, request or response. Before encryption it
// is a salt, one of these encodings, and the data. Its digest covers it as it is stored, since hashing
// a long prompt before compression would cost an eighth of the whole call.
const (
	plain      = 0
	compressed = 1 // a Snappy block, which an auditor can read in any language
)

const (
	partHeader    = len(seal.Salt{}) + 1
	maxLocation   = 64
	compressAbove = 1 << 10
)

// sealPart encrypts data onto the end of dst, and returns its digest. Empty data has neither.
func sealPart(dst *buffer.Buffer, v *vault.Vault, entryID, name string, data []byte) seal.Hash {
	if len(data) == 0 {
		return seal.Hash{}
	}
	salt := seal.NewSalt()
	part := buffer.Get(partHeader + s2.MaxEncodedLen(len(data)) + maxLocation)
	defer part.Release()
	part.B = append(append(part.B, salt[:]...), plain)
	if len(data) > compressAbove {
		part.B[partHeader-1] = compressed
		part.B = part.B[:partHeader+len(s2.EncodeSnappy(part.B[partHeader:cap(part.B)], data))]
	} else {
		part.B = append(part.B, data...)
	}
	dst.B = v.Seal(dst.B, part.B, appendLocation(part.B[len(part.B):], entryID, name))
	return seal.Digest(salt, part.B[len(salt):])
}

// openPart returns the data of a part, or nil if it was never kept or has been erased.
func openPart(v *vault.Vault, entryID, name string, sealed []byte, digest seal.Hash) ([]byte, error) {
	if len(sealed) == 0 {
		return nil, nil
	}
	part, err := v.Unseal(sealed, appendLocation(nil, entryID, name))
	if err != nil {
		return nil, err
	}
	if seal.Digest(seal.Salt(part), part[partHeader-1:]) != digest {
		return nil, errors.New("it does not match the digest in its entry")
	}
	if part[partHeader-1] == compressed {
		return s2.Decode(nil, part[partHeader:])
	}
	return part[partHeader:], nil
}

func appendLocation(dst []byte, entryID, name string) []byte {
	return append(append(append(dst, name...), ':'), entryID...)
}
