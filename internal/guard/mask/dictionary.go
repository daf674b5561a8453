package mask

import (
	"encoding/binary"
	"hash/maphash"
	"iter"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/guard/pii"
)

// Values outside these sizes are masked only where they were found: a single letter stands
// everywhere, and a private key is found wherever it stands.
const minForm, maxForm = 2, 256

var seed = maphash.MakeSeed()

// A Form is one way to write a value. It holds only hashes, and so may be kept.
type Form struct {
	whole, firstWord uint64
	head             uint32 // of the first three bytes
	size             uint16
}

// headFactor hashes the lower three of four bytes, by shifting the fourth out.
const headFactor = 0x3779b1 << 8

// Forms returns a value and its aliases, such as a surname alone.
func Forms(label string, value []byte) (forms []Form) {
	for _, alias := range spellings(pii.Type(label), string(value)) {
		if text := []byte(alias); minForm <= len(text) && len(text) <= maxForm {
			var head [4]byte
			copy(head[:], text)
			forms = append(forms, Form{
				whole: maphash.Bytes(seed, text), firstWord: maphash.Bytes(seed, text[:nextBoundary(text, 0)]),
				head: binary.LittleEndian.Uint32(head[:]) * headFactor, size: uint16(len(text)),
			})
		}
	}
	return forms
}

// spellings adds a name in capitals, as contracts and forms have it, unless it is as short as MAX or JAN.
func spellings(kind pii.Type, value string) []string {
	const minCapitals = 5
	all := append(pii.Aliases(kind, value), value)
	for _, name := range all {
		if kind == pii.Person && len(name) >= minCapitals {
			all = append(all, strings.ToUpper(name))
		}
	}
	return all
}

// A Dictionary finds the values of one request again, in all of its texts. It changes with every
// request, so it is a filter on first bytes and a map, where an automaton would cost more to build
// than it saves. It holds only hashes. The zero Dictionary finds nothing.
type Dictionary[T any] struct {
	origins []T
	entries map[uint64]entry // by the hash of a form, or of its first word
	filter  filter
}

type entry struct {
	origin  int32  // counts from 1; 0 if this is only a first word
	longest uint16 // of the forms that start with this word
}

// NewDictionary returns one with room for about n values.
func NewDictionary[T any](n int) Dictionary[T] {
	if n == 0 {
		return Dictionary[T]{}
	}
	size := min(max(bits.Len(uint(n))+7, 13), 20) // so that few slots are taken
	return Dictionary[T]{make([]T, 0, n), make(map[uint64]entry, 2*n), filter{make([]uint8, 1<<size), 32 - size}}
}

// Clone returns a copy that can be added to. d must not be the zero Dictionary.
func (d *Dictionary[T]) Clone() Dictionary[T] {
	return Dictionary[T]{slices.Clone(d.origins), maps.Clone(d.entries), filter{slices.Clone(d.filter.slots), d.filter.shift}}
}

// Size estimates the bytes that d takes.
func (d *Dictionary[T]) Size() int { return 32*(len(d.origins)+len(d.entries)) + len(d.filter.slots) }

// Add enters the forms of a value, and returns those that are new. Each keeps the origin that it first had.
func (d *Dictionary[T]) Add(forms []Form, origin T) (added []Form) {
	d.origins = append(d.origins, origin)
	for _, f := range forms {
		whole := d.entries[f.whole]
		if whole.origin > 0 {
			continue
		}
		d.entries[f.whole] = entry{int32(len(d.origins)), max(whole.longest, f.size)}
		if word := d.entries[f.firstWord]; word.longest < f.size {
			d.entries[f.firstWord] = entry{word.origin, f.size}
		}
		d.filter.add(f)
		added = append(added, f)
	}
	return added
}

// Empty reports whether there is nothing to find.
func (d *Dictionary[T]) Empty() bool { return len(d.entries) == 0 }

// A Match is a place where a form stands as whole words.
type Match[T any] struct {
	Start, End int
	Origin     T
}

// Matches iterates over the longest match at each place. They may overlap.
func (d *Dictionary[T]) Matches(text []byte) iter.Seq[Match[T]] {
	return func(yield func(Match[T]) bool) {
		if d.Empty() {
			return
		}
		for at := d.filter.next(text, 0); at < len(text); at = d.filter.next(text, at+1) {
			if end, origin := d.longest(text, at); origin > 0 && !yield(Match[T]{at, end, d.origins[origin-1]}) {
				return
			}
		}
	}
}

func (d *Dictionary[T]) longest(text []byte, at int) (end int, origin int32) {
	if !IsBoundary(text, at) {
		return 0, 0
	}
	end = nextBoundary(text, at)
	hash := maphash.Bytes(seed, text[at:end])
	if *d.filter.slot(uint32(hash)) == 0 {
		return 0, 0
	}
	word := d.entries[hash]
	origin = word.origin
	for next, limit := end, min(at+int(word.longest), len(text)); next < limit; {
		next = nextBoundary(text, next)
		if longer := d.entries[maphash.Bytes(seed, text[at:next])]; longer.origin > 0 {
			end, origin = next, longer.origin
		}
	}
	return end, origin
}

// A filter has all bits set in the slots of the heads of forms, and of their first words.
type filter struct {
	slots []uint8
	shift int
}

func (f filter) slot(hash uint32) *uint8 { return &f.slots[hash>>f.shift] }

func (f filter) add(form Form) {
	*f.slot(form.head), *f.slot(uint32(form.firstWord)) = math.MaxUint8, math.MaxUint8
	for third := uint32(1); form.size == minForm && third <= math.MaxUint8; third++ {
		*f.slot(form.head + third<<16*headFactor) = math.MaxUint8
	}
}

// next returns the next offset at which a form may start. A long request spends most of its time
// here, so there is one branch for eight bytes.
func (f filter) next(text []byte, at int) int {
	slots, shift := f.slots, f.shift&31
	for ; at+11 <= len(text); at += 8 {
		b := text[at : at+11]
		hit := func(i int) uint8 { return slots[binary.LittleEndian.Uint32(b[i:])*headFactor>>shift] & (1 << i) }
		if hits := hit(0) | hit(1) | hit(2) | hit(3) | hit(4) | hit(5) | hit(6) | hit(7); hits != 0 {
			return at + bits.TrailingZeros8(hits)
		}
	}
	return at
}
