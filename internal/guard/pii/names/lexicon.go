package names

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// Lexicon maps words to their traits, and is read in place. It is a hash table: first the number of entries before
// each bucket, then the entries, each a 15-bit fingerprint, a bit for a capital, and the traits. The words themselves
// are not stored, so about one unknown word in 6,000 gets the traits of another.
type Lexicon []byte

const (
	bucketBits = 17
	indexSize  = 4 * (1<<bucketBits + 1)
	entrySize  = 2 + 8
)

// Form is a word written with or without a capital.
type Form struct {
	Key     lex.Key
	Capital bool
}

// slot returns the form's bucket in the upper half and the first two bytes of its entry in the lower.
func (f Form) slot() uint64 {
	slot := uint64(f.Key) * spread >> (64 - bucketBits - 15) << 1
	if f.Capital {
		slot |= 1
	}
	return slot
}

// spread moves the entropy of a hash to its upper bits when multiplied with it.
const spread = 0x9e3779b97f4a7c15

// NewLexicon encodes a lexicon.
func NewLexicon(words map[Form]Traits) Lexicon {
	forms := slices.SortedFunc(maps.Keys(words), func(a, b Form) int {
		return cmp.Or(cmp.Compare(a.slot(), b.slot()), cmp.Compare(a.Key, b.Key))
	})
	l := make(Lexicon, 0, indexSize+entrySize*len(forms))
	before := 0
	for bucket := range uint64(1<<bucketBits + 1) {
		for before < len(forms) && forms[before].slot()>>16 < bucket {
			before++
		}
		l = binary.LittleEndian.AppendUint32(l, uint32(before))
	}
	for _, f := range forms {
		l = binary.LittleEndian.AppendUint16(l, uint16(f.slot()))
		l = binary.LittleEndian.AppendUint64(l, uint64(words[f]))
	}
	return l
}

// Lookup returns the traits of the form, or failing that of the same word in the other case.
func (l Lexicon) Lookup(f Form) (traits Traits) {
	slot := f.slot()
	index := l[4*(slot>>16):]
	from, to := binary.LittleEndian.Uint32(index), binary.LittleEndian.Uint32(index[4:])
	for entries := l[indexSize+entrySize*from : indexSize+entrySize*to]; len(entries) > 0; entries = entries[entrySize:] {
		switch binary.LittleEndian.Uint16(entries) ^ uint16(slot) {
		case 0:
			return Traits(binary.LittleEndian.Uint64(entries[2:]))
		case 1:
			traits = Traits(binary.LittleEndian.Uint64(entries[2:]))
		}
	}
	return traits
}
