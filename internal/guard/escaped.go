package guard

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/dialect/texts"
	"github.com/weir-gateway/weir/internal/guard/pii"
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

var escapedLetters = regexp.MustCompile(`(?:\\{1,2}u[[:xdigit:]]{4})+`)

// value returns what the placeholder of m is to stand for. Where a prompt quotes JSON, that is the name
// as a model would read it, and not J\u00fcrgen. A tool's result may be a file, whose edits must match its bytes.
func (p *passage) value(m *mark) []byte {
	value := p.Plain[m.Start:m.End]
	if p.isStrictName() && m.Type == pii.Person {
		return asWords(value) // so that the model can tell whom the texts mean
	}
	if bytes.IndexByte(value, '\\') < 0 || p.Role == history.Result || p.Role == history.Model || m.Type == pii.Secret {
		return value
	}
	return escapedLetters.ReplaceAllFunc(value, unescaped)
}

var (
	inMember   = regexp.MustCompile(`": ?"[^"\n]*$`)
	lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`)
)

// spelledFor returns a value as it can stand at an offset. Models put JSON in a fence or after some
// words, where it does not count as JSON, but an address of several lines would break it all the same.
func spelledFor(v *texts.View, at int, value string) string {
	if v.JSON || !strings.ContainsAny(value, "\n\r\t") || !inMember.Match(v.Before(at)) {
		return value
	}
	return lineBreaks.Replace(value)
}

// asRestored undoes a value's respelling in an answer that comes back, so that it keeps its placeholder.
func (s *Session) asRestored(p *passage, value []byte) []byte {
	if !p.isAnswer || s.masks.Has(string(value)) {
		return value
	}
	if encoded := s.encoded[string(value)]; encoded != "" {
		return []byte(encoded)
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value
	}
	if plain := unescaped(value); s.masks.Has(string(plain)) {
		return plain
	}
	return value
}
