package pii

import "github.com/weir-gateway/weir/internal/guard/pii/lex"

// maxEmailTokens bounds either half of an address.
const maxEmailTokens = 32

// email finds an address around its @, or around the (at) or [at] that people write to fool harvesters.
func (s *scanner) email(i int) Span {
	t := s.tokens
	end, start := i-1, i+1 // of the local part; of the domain
	switch {
	case t[i].Is('@') && t[i].Glued && t[start].Glued:
	case s.isMark(i+2, ")]") && s.isWord(i+1, "at"):
		start = i + 3
	default:
		return Span{}
	}
	first, last := s.localPart(end), s.domain(start)
	if first == 0 || last == 0 || s.notes[end].taken || s.isLogin(first, end) {
		return Span{}
	}
	return s.span(first, last, Email)
}

// localPart returns the first token of the local part that ends at token end, or 0.
func (s *scanner) localPart(end int) (first int) {
	for i := end; end-i < maxEmailTokens; i-- {
		if s.tokens[i].IsAlnum() {
			first = i
		} else if !s.isMark(i, "._-+%") && !s.joined(i, "'") {
			break
		}
		if !s.tokens[i].Glued {
			break
		}
	}
	return first
}

// domain returns the last token of the domain that begins at token start, or 0.
func (s *scanner) domain(start int) (last int) {
	t := s.tokens
	for i := start; i-start < maxEmailTokens && t[i].IsAlnum(); i += 2 {
		if i > start && t[i-1].Is('.') && t[i].Shape <= lex.Upper && t[i].Len >= 2 {
			last = i
		}
		if !s.isMark(i+1, ".-") || !t[i+1].Glued || !t[i+2].Glued || t[i+1].First == '.' && t[i+1].Len > 1 {
			break
		}
	}
	if last == 0 || s.isWord(last, "png", "jpg", "jpeg", "gif", "svg", "webp", "js", "json", "css", "tgz", "zip", "service") {
		return 0
	}
	if last == start+2 && s.isWord(start, "openssh", "libssh") {
		return 0 // SSH names its algorithms like this
	}
	return last
}

// isLogin recognises ssh://deploy@host.example and git@host.example.
func (s *scanner) isLogin(first, end int) bool {
	return s.isMark(first-1, "/") && s.isMark(first-2, ":") && s.tokens[first].Glued || first == end && s.isWord(end, "git")
}
