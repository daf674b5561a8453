package mask

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/weir-gateway/weir/internal/guard/pii"
)

// Values outside these sizes are masked only where they were found: a single letter stands
// everywhere, and a private key is found wherever it stands.
const minForm, maxForm = 2, 256

// A Dictionary finds the values of one request again, in all of its texts. It is built for every
// request, so it is a filter on first bytes and a map, where an automaton would cost more to build
// than it saves. The zero Dictionary is empty, and takes values after Expect.
type Dictionary[T any] struct {
	forms   map[string]form[T]
	lengths map[[minForm]byte][]int // of the forms that start so, ascending
	filter  *[1 << filterBits]uint8 // all bits set, at the hash of a form's first three bytes
}

type form[T any] struct {
	origin   T
	expanded bool // its own aliases are there too
}

const filterBits = 14

// slot hashes the lower three bytes: the factor shifts the fourth out.
func slot(firstBytes uint32) uint32 { return firstBytes * (0x3779b1 << 8) >> (32 - filterBits) }

// Expect makes room in an empty dictionary for about n values.
func (d *Dictionary[T]) Expect(n int) { d.forms = make(map[string]form[T], n) }

// Add enters a value and its aliases, such as a surname alone. Each keeps the origin that it first had.
func (d *Dictionary[T]) Add(label string, value []byte, origin T) {
	if d.forms[string(value)].expanded || len(value) > maxForm {
		return
	}
	own := string(value)
	d.add(own, origin, true)
	for _, alias := range pii.Aliases(pii.Type(label), own) {
		d.add(alias, origin, false)
	}
}

func (d *Dictionary[T]) add(text string, origin T, expanded bool) {
	if len(text) < minForm {
		return
	}
	if known, ok := d.forms[text]; ok {
		d.forms[text] = form[T]{known.origin, known.expanded || expanded}
		return
	}
	if d.filter == nil {
		d.lengths, d.filter = map[[minForm]byte][]int{}, new([1 << filterBits]uint8)
	}
	d.forms[text] = form[T]{origin, expanded}
	start := [minForm]byte{text[0], text[1]}
	if i, ok := slices.BinarySearch(d.lengths[start], len(text)); !ok {
		d.lengths[start] = slices.Insert(d.lengths[start], i, len(text))
	}
	two := uint32(text[0]) | uint32(text[1])<<8
	if len(text) > minForm {
		d.filter[slot(two|uint32(text[2])<<16)] = math.MaxUint8
		return
	}
	for next := range uint32(256) {
		d.filter[slot(two|next<<16)] = math.MaxUint8
	}
}

// A Match is a place where a form stands as whole words.
type Match[T any] struct {
	Start, End int
	Origin     T
}

// Matches iterates over the longest match at each place. They may overlap.
func (d *Dictionary[T]) Matches(text []byte) iter.Seq[Match[T]] {
	return func(yield func(Match[T]) bool) {
		if d.filter == nil {
			return
		}
		for at := candidate(d.filter, text, 0); at+minForm <= len(text); at = candidate(d.filter, text, at+1) {
			if match, ok := d.longest(text, at); ok && !yield(match) {
				return
			}
		}
	}
}

// candidate returns the next offset at which a form may start. A long request spends most of its time
// here, so there is one branch for eight bytes.
func candidate(filter *[1 << filterBits]uint8, text []byte, at int) int {
	for ; at+11 <= len(text); at += 8 {
		b := text[at : at+11]
		hit := func(i int) uint8 { return filter[slot(binary.LittleEndian.Uint32(b[i:]))] & (1 << i) }
		if hits := hit(0) | hit(1) | hit(2) | hit(3) | hit(4) | hit(5) | hit(6) | hit(7); hits != 0 {
			return at + bits.TrailingZeros8(hits)
		}
	}
	return at
}

func (d *Dictionary[T]) longest(text []byte, at int) (Match[T], bool) {
	if IsBoundary(text, at) {
		for _, n := range slices.Backward(d.lengths[[minForm]byte(text[at:])]) {
			if at+n > len(text) || !IsBoundary(text, at+n) {
				continue
			}
			if f, ok := d.forms[string(text[at:at+n])]; ok {
				return Match[T]{at, at + n, f.origin}, true
			}
		}
	}
	return Match[T]{}, false
}

// IsBoundary reports whether an offset lies neither between two letters nor between two digits.
func IsBoundary(text []byte, at int) bool {
	if at == 0 || at == len(text) || text[at-1] == ' ' || text[at] == ' ' {
		return true
	}
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	return !(joins(before) && joins(after) || unicode.IsDigit(before) && unicode.IsDigit(after))
}

// joins reports whether r is a letter of a script that puts spaces between its words.
func joins(r rune) bool {
	const firstIdeograph = 0x2e80
	return r < firstIdeograph && unicode.IsLetter(r)
}
