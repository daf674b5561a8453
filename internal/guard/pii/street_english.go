package pii

import "github.com/weir-gateway/weir/internal/guard/pii/lex"

// streetAfterNumber reads the English and French order: 221B Baker Street, 350 5th Ave, 12 rue de la Paix.
func (s *scanner) streetAfterNumber(i, last int) (int, int) {
	t := s.tokens
	if s.is(i-1, month|cueReference) || s.isMark(i-1, "$€£") {
		return 0, 0
	}
	word := last + 1
	if s.is(s.skip(word, ","), streetBefore) && !s.isWord(s.skip(word, ","), "via", "place", "route") {
		if end := s.placeName(s.skipParticles(s.skip(word, ",") + 1)); end > 0 {
			end, _ = s.tail(end)
			return i, end
		}
	}
	street, name := 0, 0
	for n := 0; n < 5 && s.isStreetWord(word); n++ {
		name = s.compoundEnd(word)
		if n > 0 && s.is(word, streetEnglish) || s.isWord(word, "broadway") {
			street = word
		}
		if word = name + 1; t[name].Len <= 2 && street == 0 {
			word = s.skip(word, ".")
		}
	}
	if street == 0 {
		street = s.lowerCaseStreet(last)
	}
	if street > 0 {
		if after := s.skip(street+1, "."); s.is(after, compass) && t[after].IsCapital() &&
			(t[after].Len <= 2 || !t[after+1].IsWord()) {
			street = after
		}
		end, _ := s.tail(street)
		return i, end
	}
	if name > 0 && t[last+1].Shape == lex.Title && !s.isYear(i) {
		if end, located := s.tail(name); located {
			return i, end
		}
	}
	return 0, 0
}

func (s *scanner) skipParticles(i int) int {
	for n := 0; n < 3 && s.tokens[i].Shape == lex.Lower && s.tokens[i].Len <= 3; n++ {
		i = s.skip(i+1, "'")
	}
	return i
}

func (s *scanner) isStreetWord(i int) bool {
	t := &s.tokens[i]
	ordinal := t.Shape == lex.Alnum && isDigit(t.First) && s.endsWith(i, ordinalEndings)
	return ordinal || t.IsCapital() && !s.is(i, month|weekday|unit|cues|streetLead|filler)
}

// lowerCaseStreet returns the last token of "baker street" after the house number, or 0.
func (s *scanner) lowerCaseStreet(number int) int {
	for i := number + 1; i <= number+2 && s.tokens[i].IsWord() && !s.is(i, filler|article|streetLead); i++ {
		if s.is(i+1, streetEnglish) && s.isWord(i+1, "street", "avenue", "ave", "road", "rd", "blvd", "boulevard") {
			return i + 1
		}
	}
	return 0
}
