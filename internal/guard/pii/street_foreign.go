package pii

import "github.com/weir-gateway/weir/internal/guard/pii/lex"

// The streets of other countries have no ending that we know. The rules here take them on the word of a cue or a flat.

// cuedAddress reads the street around the house number at token i in "I live at Revolucije 12", where an address cue
// comes just before and there is a capitalised word beside the number.
func (s *scanner) cuedAddress(i int) (first, last int) {
	first, last = s.streetRun(i, -1), s.streetRun(i, 1)
	if first == last || s.notes[i].setting != prose || !s.cued(first, cueAddress, 3) ||
		s.isYear(i) && last == i || !s.hasTitle(first, last) {
		return 0, 0
	}
	last, _ = s.tail(last)
	return first, last
}

// streetBeforeFlat returns the first token of the street, with its number, that precedes the flat at token i, or i.
func (s *scanner) streetBeforeFlat(i int) int {
	end := i - 1
	for i-end < 4 && (s.tokens[end].Shape == lex.Newline || s.isMark(end, ",.")) {
		end--
	}
	if !s.isInStreet(end) {
		return i
	}
	first := s.streetRun(end, -1)
	for j := first; j <= end; j++ {
		if isDigit(s.tokens[j].First) && s.hasTitle(first, end) {
			return first
		}
	}
	return i
}

// streetRun follows capitalised words and numbers from token i, across the short words and marks between them.
func (s *scanner) streetRun(i, step int) int {
	for range 7 {
		next := i + step
		for (next-i)*step < 3 && s.isStreetJoint(next) {
			next += step
		}
		if !s.isInStreet(next) {
			break
		}
		i = next
	}
	return i
}

func (s *scanner) isInStreet(i int) bool {
	t := &s.tokens[i]
	number := isDigit(t.First) && t.Len <= 5
	return !s.notes[i].taken && (number || s.isNamePart(i) && !s.is(i, month|unit) && !s.isWord(i, "i"))
}

func (s *scanner) isStreetJoint(i int) bool {
	t := &s.tokens[i]
	abbreviation := t.Is('.') && s.tokens[i-1].IsWord() && s.tokens[i-1].Len <= 3
	short := t.Shape == lex.Lower && s.is(i, particle|streetAfter|streetBefore) && !s.is(i, streetLead|filler)
	return abbreviation || short || s.joined(i, "-'/")
}

func (s *scanner) hasTitle(first, last int) bool {
	for i := first; i <= last; i++ {
		if s.tokens[i].Shape == lex.Title && s.tokens[i].Len > 2 {
			return true
		}
	}
	return false
}
