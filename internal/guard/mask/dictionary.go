package mask

import (
	"encoding/binary"
	"iter"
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
// than it saves. The zero Dictionary is empty.
type Dictionary[T any] struct {
	forms   map[string]form[T]
	lengths map[[minForm]byte][]int // of the forms that start so, ascending
	filter  *[1 << filterBits]bool  // by the hash of a form's first three bytes
}

type form[T any] struct {
	origin   T
	expanded bool // its own aliases are there too
}

const filterBits = 15

func slot(firstBytes uint32) uint32 { return firstBytes << 8 * 0x9e3779b1 >> (32 - filterBits) }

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
	if d.forms == nil {
		d.forms, d.lengths, d.filter = map[string]form[T]{}, map[[minForm]byte][]int{}, new([1 << filterBits]bool)
	}
	d.forms[text] = form[T]{origin, expanded}
	start := [minForm]byte{text[0], text[1]}
	if i, ok := slices.BinarySearch(d.lengths[start], len(text)); !ok {
		d.lengths[start] = slices.Insert(d.lengths[start], i, len(text))
	}
	two := uint32(text[0]) | uint32(text[1])<<8
	if len(text) > minForm {
		d.filter[slot(two|uint32(text[2])<<16)] = true
		return
	}
	for next := range uint32(256) {
		d.filter[slot(two|next<<16)] = true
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
		for at := d.candidate(text, 0); at+minForm <= len(text); at = d.candidate(text, at+1) {
			if match, ok := d.longest(text, at); ok && !yield(match) {
				return
			}
		}
	}
}

// candidate returns the next offset at which a form may start. Most of a request's time goes here.
func (d *Dictionary[T]) candidate(text []byte, at int) int {
	filter := d.filter
	for ; at+8 <= len(text); at += 4 {
		b := binary.LittleEndian.Uint64(text[at:])
		switch {
		case filter[slot(uint32(b))]:
			return at
		case filter[slot(uint32(b>>8))]:
			return at + 1
		case filter[slot(uint32(b>>16))]:
			return at + 2
		case filter[slot(uint32(b>>24))]:
			return at + 3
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
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	return !(joins(before) && joins(after) || unicode.IsDigit(before) && unicode.IsDigit(after))
}

// joins reports whether r is a letter of a script that puts spaces between its words.
func joins(r rune) bool {
	const firstIdeograph = 0x2e80
	return r < firstIdeograph && unicode.IsLetter(r)
}
