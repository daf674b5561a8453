package pii

import (
	"cmp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// A long text is read in windows, so that memory does not grow with it. The margin on either side gives the values
// at a window's ends their context.
const (
	windowSize = 32 << 10
	margin     = 512
)

// Detect appends the values of the given types in text to dst, sorted and never overlapping. A value found once is
// found wherever else it stands in the text, a surname alone included. Detect is safe for concurrent use and takes
// time linear in the text. The model is loaded when Person is first asked for.
func Detect(dst []Span, text []byte, types Set) []Span {
	s := scanners.Get().(*scanner)
	defer s.release()
	s.text = text
	for from := 0; from < len(text); from += windowSize {
		s.read(from)
		s.findFormats()
	}
	return appendDisjoint(dst, s.found, types)
}

// scanner holds the state of one call of Detect.
type scanner struct {
	text  []byte
	found []Span // in no order, and overlapping

	// The current window.
	tokens      []lex.Token
	roles       []role // of each token
	first, last int    // the tokens that start inside it, last exclusive
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

func (s *scanner) release() {
	s.text, s.found = nil, s.found[:0]
	scanners.Put(s)
}

// read makes the window that begins at from the current one.
func (s *scanner) read(from int) {
	to := from + windowSize
	s.tokens = lex.Split(s.tokens[:0], s.text[:s.runeStart(to+margin)], s.runeStart(from-margin))
	s.first, s.last = s.tokenAt(from), s.tokenAt(to)
	s.roles = s.roles[:0]
	for i := range s.tokens {
		s.roles = append(s.roles, roleOf(&s.tokens[i]))
	}
}

// runeStart returns the nearest offset from at on that is inside the text and cuts no rune.
func (s *scanner) runeStart(at int) int {
	if at <= 0 {
		return 0
	}
	for limit := at + utf8.UTFMax; at < min(limit, len(s.text)) && !utf8.RuneStart(s.text[at]); {
		at++
	}
	return min(at, len(s.text))
}

// tokenAt returns the index of the first token that starts at the offset or later.
func (s *scanner) tokenAt(offset int) int {
	i, _ := slices.BinarySearchFunc(s.tokens[lex.Pad:len(s.tokens)-lex.Pad], offset, func(t lex.Token, offset int) int {
		return cmp.Compare(t.Start, offset)
	})
	return lex.Pad + i
}

// A rule looks for a value around token i, and returns the zero Span if there is none.
type rule func(s *scanner, i int) Span

// rules holds, for each shape of token, the rules that can start there. The first match wins.
var rules = [lex.Edge + 1][]rule{
	lex.Alnum: {(*scanner).iban},
	lex.Mark:  {(*scanner).email},
}

// findFormats runs every rule, whichever types were asked for: the digits of an IBAN are no phone number either way.
func (s *scanner) findFormats() {
	for i := s.first; i < s.last; i++ {
		for _, match := range rules[s.tokens[i].Shape] {
			if span := match(s, i); span.Type != "" {
				s.found = append(s.found, span)
				i = max(i, s.tokenAt(span.End)-1)
				break
			}
		}
	}
}

// span covers the tokens from first to last, inclusive.
func (s *scanner) span(first, last int, t Type) Span {
	return Span{s.tokens[first].Start, s.tokens[last].End, t}
}

func (s *scanner) bytes(i int) []byte { return s.text[s.tokens[i].Start:s.tokens[i].End] }

// appendDisjoint appends the spans of the wanted types in order. Overlapping ones become one, of the longer's type,
// so that no part of either leaks.
func appendDisjoint(dst, spans []Span, types Set) []Span {
	slices.SortFunc(spans, func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.Type, b.Type))
	})
	base := len(dst)
	for _, span := range spans {
		if !types.Has(span.Type) {
			continue
		}
		if len(dst) == base || dst[len(dst)-1].End <= span.Start {
			dst = append(dst, span)
			continue
		}
		last := &dst[len(dst)-1]
		if span.End-span.Start > last.End-last.Start {
			last.Type = span.Type
		}
		last.End = max(last.End, span.End)
	}
	return dst
}
