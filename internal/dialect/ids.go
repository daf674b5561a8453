package dialect

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

const alphanumerics = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// MakeID returns 24 letters and digits that depend only on seed and n.
func MakeID(seed string, n int) string {
	sum := sha256.Sum256(binary.AppendUvarint(append(make([]byte, 0, 128), seed...), uint64(n)))
	id := sum[:24]
	for i, b := range id {
		id[i] = alphanumerics[int(b)%len(alphanumerics)]
	}
	return string(id)
}

// An IDRule says which ids of tool calls a provider accepts. The zero rule accepts any.
type IDRule struct {
	Max   int  // the greatest length
	Plain bool // only letters, digits, _ and -
	Exact int  // exactly so many letters and digits
}

func (r IDRule) accepts(id string) bool {
	switch {
	case r.Exact > 0:
		return len(id) == r.Exact && plain(id) && !strings.ContainsAny(id, "_-")
	case r.Max > 0 && len(id) > r.Max:
		return false
	}
	return id != "" && (!r.Plain || plain(id))
}

// derive returns an acceptable id that stands for the nth use of id.
func (r IDRule) derive(id string, n int) string {
	if r.Exact > 0 {
		return MakeID(id, n)[:r.Exact]
	}
	return "call_" + MakeID(id, n)
}

// Mend replaces an id that the provider would refuse, as one made by another provider may be.
func (r IDRule) Mend(patch *jsondoc.Patch, id jsondoc.Value) {
	if s := id.Bytes(); len(s) > 0 && !r.accepts(string(s)) {
		patch.Replace(id, jsondoc.Quote(r.derive(string(s), 0)))
	}
}

func plain(s string) bool {
	for i := range len(s) {
		if !plainByte(s[i]) {
			return false
		}
	}
	return true
}

func plainByte(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_' || c == '-' }
