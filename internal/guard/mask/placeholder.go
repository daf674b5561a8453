// Package mask gives personal data its placeholders and takes them back.
//
// A placeholder such as [PERSON_a1b2c3d4e5f6] holds the start of a keyed hash of its value. Each caller has
// a key of its own, so a value's placeholder is the same in every turn and on every node with nothing
// stored, and says nothing about the placeholders of other callers.
package mask

import (
	"bytes"
	"iter"
	"strings"
)

const (
	maxLabel = 32
	// One token may serve many people, and whoever guesses a stored placeholder gets its value.
	usualDigits = 12
	longDigits  = 16 // if another value has the usual ones
	shortDigits = 6  // in a pseudonym
	maxSize     = len("[_]") + maxLabel + longDigits
)

// Label returns name as a placeholder's type: capital letters and underscores.
func Label(name string) string {
	label := strings.TrimLeft(strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, strings.ToUpper(name)), "_")
	if label = strings.TrimRight(label[:min(len(label), maxLabel)], "_"); len(label) < 2 {
		return "PII"
	}
	return label
}

// LabelOf returns the type of a placeholder.
func LabelOf(placeholder []byte) string {
	return string(placeholder[1:bytes.LastIndexByte(placeholder, '_')])
}

// Placeholders iterates over the start and end of all in text that has a placeholder's form.
func Placeholders(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; ; at++ {
			i := bytes.IndexByte(text[at:], '[')
			if i < 0 {
				return
			}
			at += i
			if n, whole := measure(text[at:]); whole && !yield(at, at+n) {
				return
			}
		}
	}
}

// Unfinished returns the offset of the tail of text that could begin a placeholder, or its length.
func Unfinished(text []byte) int {
	from := max(0, len(text)-maxSize)
	if i := bytes.LastIndexByte(text[from:], '['); i >= 0 {
		if n, whole := measure(text[from+i:]); !whole && from+i+n == len(text) {
			return from + i
		}
	}
	return len(text)
}

// measure returns how much of text, which starts with a bracket, reads as a placeholder, and whether
// that is a whole one.
func measure(text []byte) (n int, whole bool) {
	n = 1
	for n < len(text) && n <= maxLabel+1 && ('A' <= text[n] && text[n] <= 'Z' || text[n] == '_' && n > 1) {
		n++
	}
	if text[n-1] != '_' {
		return n, false
	}
	label := n
	for n < len(text) && n-label < longDigits && strings.IndexByte("0123456789abcdef", text[n]) >= 0 {
		n++
	}
	if n < len(text) && text[n] == ']' && n-label >= shortDigits {
		return n + 1, true
	}
	return n, false
}
