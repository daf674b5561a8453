package guard

import (
	"bytes"

	"github.com/weir-gateway/weir/internal/dialect/texts"
)

// maxEscaping is how many layers of escapes are looked through, beyond those of a view.
const maxEscaping = 2

// findEscaped also finds what is written with escapes, as in JSON that is quoted in a log or in code.
// spanOf returns the place of a finding.
func findEscaped[T comparable](find func([]byte) []T, spanOf func(*T) *span, text []byte, depth int) []T {
	all := find(text)
	if depth == 0 || bytes.IndexByte(text, '\\') < 0 {
		return all
	}
	var decoded texts.Decoding
	if decoded.Unescape(text); len(decoded.Text) == len(text) {
		return all
	}
	seen := make(map[T]bool, len(all))
	for _, found := range all {
		seen[found] = true
	}
	for _, found := range findEscaped(find, spanOf, decoded.Text, depth-1) {
		at := spanOf(&found)
		if at.Start, at.End = decoded.Source(at.Start), decoded.Source(at.End); !seen[found] {
			all = append(all, found)
		}
	}
	return all
}

// unescaped returns a value as it reads once its escapes are decoded.
func unescaped(value []byte) []byte {
	for range maxEscaping {
		var decoded texts.Decoding
		decoded.Unescape(value)
		value = decoded.Text
	}
	return value
}
