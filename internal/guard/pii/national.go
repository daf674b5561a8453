package pii

import (
	"slices"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// isNationalNumber recognises the national ids that consist of digits. One number in eleven is a valid BSN, so that
// needs a cue or its own layout, while few are a valid Steuer-ID.
func (s *scanner) isNationalNumber(r run) bool {
	first, last := r.first(), r.last()
	cued := func() bool { return s.cued(first, cueID, 8) || s.cuedAfter(last, cueID, 4) }
	switch len(r.chars) {
	case 9:
		if r.hasLayout(3, 2, 4) && isSSN(r.chars) {
			return r.separatedBy('-') && !s.cued(first, cueReference|cuePhone, 1) || cued()
		}
		return isBSN(r.chars) && (r.hasLayout(4, 2, 3) && r.separatedBy('.') || cued())
	case 11:
		if r.hasLayout(2, 2, 2, 3, 2) && isRijksregister(r.chars) {
			return true
		}
		plain := r.hasLayout(11) && s.inProse(first, last) || r.hasLayout(2, 3, 3, 3) && r.separatedBy(' ')
		return isSteuerID(r.chars) && !s.isMark(first-1, "+") &&
			(cued() || plain && !s.cued(first, cueReference|cuePhone, 1))
	}
	return false
}

// document recognises the national ids that contain letters by their checksums, and any id directly after its cue.
func (s *scanner) document(i int) Span {
	t := &s.tokens[i]
	if t.Len > 16 || t.IsWord() && (s.tokens[i+1].Shape != lex.Digits || s.isPhrase(i, idPhrases) || s.is(i, filler)) {
		return Span{}
	}
	whole := s.readRun(i, lex.Title, lex.Alnum, "-./")
	if len(whole.chars) < 7 {
		return Span{}
	}
	if r, ok := whole.sized(12); ok && isPensionNumber(r.chars) && !s.embedded(i, r.last()) {
		return s.span(i, r.last(), NationalID)
	}
	if r, ok := whole.sized(10); ok && len(r.groups) <= 2 && (isIdentityCard(r.chars) || isHealthNumber(r.chars)) {
		if s.cued(i, cueID, 8) || s.inProse(i, r.last()) && !s.cued(i, cueReference, 1) && t.Shape == lex.Alnum &&
			s.text[t.Start] <= 'Z' {
			return s.span(i, r.last(), NationalID)
		}
	}
	if !s.cued(i, cueID, 1) {
		return Span{}
	}
	return s.cuedDocument(whole)
}

// cuedDocument takes the groups up to the first word as an id.
func (s *scanner) cuedDocument(r run) Span {
	isWord := func(g group) bool { return s.tokens[g.token].IsWord() && g.size > 2 }
	if n := slices.IndexFunc(r.groups, isWord); n > 0 {
		r = r.prefix(n)
	}
	digits := 0
	for _, c := range r.chars {
		if isDigit(c) {
			digits++
		}
	}
	vat := matches(r.chars, "aa999999999") && r.chars[0] == 'd' && r.chars[1] == 'e' // a company's USt-IdNr.
	if vat || len(r.chars) < 7 || len(r.chars) > 16 || digits < 3 || isDate(r) || s.embedded(r.first(), r.last()) {
		return Span{}
	}
	return s.span(r.first(), r.last(), NationalID)
}
