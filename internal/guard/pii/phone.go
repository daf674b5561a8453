package pii

import (
	"slices"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// isPhone recognises international numbers, national ones with a trunk zero as in most of Europe, North American ones,
// and after a cue any that is long enough.
func (s *scanner) isPhone(r run) bool {
	first, last, n := r.first(), r.last(), len(r.chars)
	if n > 16 || n < 6 || s.endsInOtherNumber(r) {
		return false
	}
	if s.hasPlus(first) {
		return n >= 9 && r.chars[0] != '0' && !s.isFraction(r) &&
			(len(r.groups) > 1 && r.groups[0].size <= 4 || n >= 10 && n <= 13 && r.chars[0] != '1' ||
				n == 11 && r.chars[1] >= '2' || s.cued(first, cuePhone, 4))
	}
	if isDate(r) || s.isFraction(r) || isMonotonous(r.chars) {
		return false
	}
	if s.cued(first, cuePhone, 1) && !s.isWord(first-1, "call", "cell", "mobile", "contact") || s.hasPhoneLabel(r) {
		return n >= 7 || len(r.groups) > 1
	}
	if s.cued(first, cueReference|cueID|cueIBAN|cueCard, 1) {
		return false
	}
	if s.notes[first].setting == prose && (s.cued(first, cuePhone, 5) || s.cuedAfter(last, cuePhone, 2)) {
		if n >= 7 && n <= 12 && (r.chars[0] == '0' || len(r.groups) > 1 && !isAmountOrYears(r) ||
			n >= 8 && len(r.groups) == 1) {
			return true
		}
	}
	return s.isNorthAmerican(r) || s.isTrunkNumber(r) || s.isGroupedLikePhone(r)
}

// isFraction recognises 52.5200066 and the decimals of 3,14159265, but not 030.1234567 in prose.
func (s *scanner) isFraction(r run) bool {
	first := r.first()
	if len(r.groups) == 2 && r.separatedBy('.') {
		dialled := r.hasLayout(4, 4) || r.chars[0] == '0' && r.groups[0].size > 1
		return !dialled || s.notes[first].setting != prose
	}
	return s.joined(first-1, ",") && s.tokens[first-2].Shape == lex.Digits && r.chars[0] != '0'
}

// hasPhoneLabel recognises the "T:" and "Office:" of a signature, and "my number is".
func (s *scanner) hasPhoneLabel(r run) bool {
	label := r.first() - 1
	if s.isMark(label, "(") {
		label--
	}
	if len(r.chars) < 7 || s.notes[label].setting != prose {
		return false
	}
	if s.isMark(label, ":") {
		initial := s.tokens[label-1].Shape == lex.Title && len(r.groups) > 1 && s.isWord(label-1, "t", "m", "f", "p")
		return initial || s.isWord(label-1, "office", "desk", "home", "work", "direct", "büro", "privat", "kantoor", "privé")
	}
	return s.isWord(label-1, "number", "nummer") &&
		s.isWord(label-2, "my", "her", "his", "new", "meine", "neue", "mijn", "nieuwe")
}

func (s *scanner) hasPlus(first int) bool {
	plus := first - 1
	if s.tokens[plus].Is('(') {
		plus--
	}
	before := &s.tokens[plus-1]
	operand := before.Shape == lex.Digits || s.isMark(plus-1, ")]") || s.notes[plus].setting == code ||
		before.IsAlnum() && s.tokens[plus].Glued
	return s.tokens[plus].Is('+') && (s.tokens[first].Glued && !operand || s.is(plus-1, cuePhone) || s.isMark(plus-1, ":."))
}

// endsInOtherNumber reports whether the last group more likely begins something else, such as a time of day or the
// next number, because the groups before it make a whole number.
func (s *scanner) endsInOtherNumber(r run) bool {
	g := r.groups[len(r.groups)-1]
	if len(r.groups) == 1 || s.joined(g.token+1, ":") {
		return s.joined(g.token+1, ":")
	}
	before := g.end - g.size
	return before >= 10 && (g.separator == '/' || g.separator == '(' ||
		g.separator == ' ' && (g.size == 1 || g.size > 2 && g.end > 14))
}

func (s *scanner) isNorthAmerican(r run) bool {
	if r.hasLayout(1, 3, 3, 4) && r.chars[0] == '1' || r.hasLayout(3, 3, 3, 4) && decimal(r.chars[:3]) == 1 {
		return !r.separatedBy(' ')
	}
	return r.hasLayout(3, 3, 4) && r.chars[0] >= '2' && r.groups[2].separator != '(' &&
		(!r.separatedBy(' ') || s.tokens[r.first()-1].IsWord() && s.inProse(r.first(), r.last()))
}

// isTrunkNumber recognises 030 1234567, 06-12345678 and 0049 30 1234567 without a cue.
func (s *scanner) isTrunkNumber(r run) bool {
	first, last, n := r.first(), r.last(), len(r.chars)
	if r.chars[0] != '0' || s.tokens[first-1].Shape == lex.Digits && r.groups[0].size < 3 {
		return false
	}
	if r.chars[1] == '0' {
		code := decimal(r.chars[2:4])
		return n >= 12 && (code >= 30 && code <= 34 || code >= 39 && code <= 49) && s.inProse(first, last)
	}
	if n < 9 || n > 13 {
		return false
	}
	mobile := n == 10 && r.chars[1] == '6' || n >= 11 && n <= 12 && r.chars[1] == '1' && r.chars[2] >= '5' &&
		r.chars[2] <= '7'
	switch {
	case len(r.groups) == 1:
		return mobile || n >= 10 && n <= 12 && (s.inProse(first, last) || s.isField(first, last))
	case r.groups[0].size < 2 || r.groups[0].size > 6 && !mobile || r.hasLayout(5, 4) && r.separatedBy('-'):
		return false
	case mobile && len(r.groups) <= 3 || len(r.groups) == 2 && r.groups[1].size >= 6 && r.groups[0].size >= 3:
		return true
	}
	return s.inProse(first, last) || s.tokens[last+1].Shape == lex.Digits && s.inProse(first, last+1) && n == 10 ||
		s.tokens[first-1].Is('(') && r.groups[1].separator == ')'
}

// isGroupedLikePhone recognises (71) 4233-6306 and 71 35 18 26 in a sentence: many countries dial no trunk zero, and
// little else is written in such groups.
func (s *scanner) isGroupedLikePhone(r run) bool {
	first, last := r.first(), r.last()
	if len(r.chars) < 8 || len(r.chars) > 11 || len(r.groups) < 2 || s.notes[first].setting != prose ||
		!s.inProse(first, last) {
		return false
	}
	if r.groups[1].separator == ')' {
		return s.tokens[first-1].Is('(') && r.groups[0].size >= 2 && r.groups[0].size <= 3 && !isAmountOrYears(r)
	}
	thousands := !slices.ContainsFunc(r.groups[1:], func(g group) bool { return g.size != 3 })
	uneven := slices.ContainsFunc(r.groups, func(g group) bool { return g.size < 2 || g.size > 4 })
	return len(r.groups) >= 3 && !thousands && !uneven && !isYear(decimal(r.chars[:r.groups[0].end])) &&
		!r.hasLayout(3, 2, 4) && (r.separatedBy('-') || r.separatedBy(' ') && s.tokens[first-1].Shape != lex.Newline)
}

// isAmountOrYears recognises 1.250.000 and 2019-2024.
func isAmountOrYears(r run) bool {
	return r.separatedBy('.') && r.groups[len(r.groups)-1].size == 3 ||
		r.hasLayout(4, 4) && isYear(decimal(r.chars[:4])) && isYear(decimal(r.chars[4:]))
}

// isMonotonous recognises fillers such as 0000000000 and 0123456789.
func isMonotonous(digits []rune) bool {
	counting := digits[0] <= '1' && slices.IsSorted(digits) && int(digits[len(digits)-1]-digits[0]) == len(digits)-1
	return counting && len(digits) == 10 || slices.Min(digits) == slices.Max(digits)
}

// phoneSpan covers the number with the plus and the bracket before it, and the extension after it.
func (s *scanner) phoneSpan(r run) Span {
	first, last := r.first(), r.last()
	bracketed := len(r.groups) > 1 && r.groups[1].separator == ')'
	if bracketed && s.tokens[first-1].Is('(') {
		first--
	}
	if s.tokens[first-1].Is('+') {
		first--
		if bracketed && s.tokens[first-1].Is('(') {
			first--
		}
	}
	if s.isWord(last+1, "x", "ext", "extension") {
		if digits := s.skip(last+2, "."); s.tokens[digits].Shape == lex.Digits && s.tokens[digits].Len <= 5 {
			last = digits
		}
	} else if t := &s.tokens[last+1]; t.Shape == lex.Alnum && t.First == 'x' && t.Len <= 6 {
		last++
	}
	return s.span(first, last, Phone)
}

// phoneWithExtension finds 555-123-4567x89, whose last group is not all digits.
func (s *scanner) phoneWithExtension(i int) Span {
	r := s.readRun(i, lex.Digits, lex.Alnum, "-.()")
	for n, g := range r.groups {
		if n >= 2 && n <= 3 && g.size > 5 && r.groups[n-1].size == 3 && matches(r.chars[g.end-g.size:][:6], "9999a9") &&
			r.chars[g.end-g.size+4] == 'x' && r.groups[n-2].size == 3 {
			return s.phoneSpan(r.prefix(n + 1))
		}
	}
	return Span{}
}
