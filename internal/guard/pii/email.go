package pii

import "github.com/weir-gateway/weir/internal/guard/pii/lex"

func (s *scanner) email(i int) Span {
	t := s.tokens
	if !t[i].Is('@') || !t[i].Glued {
		return Span{}
	}
	first, last := i, i
	for t[first].Glued && i-first < 30 && (t[first-1].IsAlnum() || t[first-1].Is('.') || t[first-1].Is('_') || t[first-1].Is('-') || t[first-1].Is('+')) {
		first--
	}
	for j := i + 1; j-i < 30 && t[j].Glued && (t[j].IsAlnum() || t[j].Is('.') || t[j].Is('-')); j++ {
		if t[j].Shape <= lex.Upper && t[j].Len > 1 && t[j-1].Is('.') {
			last = j
		}
	}
	if first == i || last == i {
		return Span{}
	}
	return s.span(first, last, Email)
}
