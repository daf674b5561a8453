package pii

import "github.com/weir-gateway/weir/internal/guard/pii/lex"

var (
	// Words with these endings are streets whenever a number follows.
	streetEndings = suffixList(`straße strasse str gasse allee chaussee straat laan gracht plein singel kade steeg dreef plantsoen
		gatan vägen gade vej veien vegen katu`)
	// These also end ordinary words such as Arbeitsplatz.
	likelyEndings = suffixList(`weg damm ufer dijk wall steig stieg pfad graben`)
	maybeEndings  = suffixList(`platz ring markt hof park berg pad baan wal haven veld boulevard`)
	dutchEndings  = suffixList(`straat laan gracht plein singel kade steeg dreef plantsoen dijk`)
	adjectiveEnds = suffixList(`er alte neue lange kurze große grosse kleine obere untere hohe breite oude nieuwe korte grote`)
)

// address finds a postal address around the number at token i, which may be that of the house, of a flat, of a post
// box, or the postcode.
func (s *scanner) address(i int) Span {
	if s.notes[i].taken {
		return Span{}
	}
	if last := s.houseNumber(i); last > 0 {
		for _, street := range [...]func(*scanner, int, int) (int, int){
			(*scanner).streetBeforeNumber, (*scanner).streetAfterNumber, (*scanner).boxOrFlat,
		} {
			if first, last := street(s, i, last); first > 0 {
				return s.span(first, last, Address)
			}
		}
	}
	return s.locality(i)
}

// houseNumber returns the last token of 12, 12a, 12 A, 12-14, 12/3 or 12-III, or 0.
func (s *scanner) houseNumber(i int) int {
	t := s.tokens
	if !isDigit(t[i].First) || t[i].Len > 5 || s.joined(i-1, ".,-/:_") && !t[i-2].IsWord() || s.joined(i+1, ".:_") {
		return 0
	}
	if t[i].Shape == lex.Alnum && !isDigit(s.fold(i)[t[i].Len-2]) && !s.endsWith(i, flatEndings) {
		return 0
	}
	last := i
	for last-i < 4 && s.joined(last+1, "-/") && t[last+2].Len <= 3 {
		last += 2
	}
	next := &t[last+1]
	if next.IsWord() && (next.Len == 1 || s.isWord(last+1, "hs", "bis", "ii", "iii")) && !t[last+2].IsWord() && !s.joined(last+2, ".'-") && !s.is(last+1, compass) {
		last++
	}
	return last
}

var flatEndings = suffixList("hs bis")

// streetBeforeNumber reads the continental order: Berliner Straße 5, Van Baerlestraat 5, Am Markt 5, Via Roma 5.
func (s *scanner) streetBeforeNumber(i, last int) (int, int) {
	word := i - 1
	if s.isWord(word, "nr") || s.isMark(word, ".") && s.isWord(word-1, "nr") {
		word -= 1 + word - s.beforeStop(word)
	}
	if s.isMark(word, ".") && s.endsWith(word-1, streetEndings) || s.isMark(word, ",") && s.foreignStreet(word-1) > 0 {
		word--
	}
	if !s.tokens[word].IsWord() || s.is(word, month|weekday|cueReference|postBox|unit) {
		return 0, 0
	}
	first := s.streetStart(word)
	end, located := s.tail(last)
	capital := s.tokens[word].IsCapital() || s.tokens[first].IsCapital()
	named := first < word || !s.is(word, streetAfter)
	cued := s.cued(first, cueAddress, 4)
	switch foreign := s.foreignStreet(word); {
	case foreign > 0:
		return foreign, end
	case named && (s.endsWith(word, streetEndings) || capital && s.endsWith(word, likelyEndings) && s.tokens[word].Len > 2):
	case capital && s.is(word, streetAfter) && first < word && !s.is(first, streetLead):
	case located && (capital || cued || s.endsWith(word, likelyEndings)):
	case cued && capital && (s.endsWith(word, maybeEndings) || s.is(first, streetLead) || end > last):
	default:
		return 0, 0
	}
	return first, end
}

// beforeStop returns the token before i if i is a full stop, and otherwise i.
func (s *scanner) beforeStop(i int) int {
	if s.isMark(i, ".") {
		return i - 1
	}
	return i
}

// streetStart returns the first token of the street name that ends in the given word.
func (s *scanner) streetStart(word int) int {
	first := s.compoundStart(word)
	dutch := s.endsWith(word, dutchEndings)
	for n := range 3 {
		before := first - 1
		for first-before < 3 && dutch && s.is(before, particle) && s.tokens[before].Shape == lex.Lower {
			before-- // Burgemeester de Withstraat
		}
		if s.isMark(before, ".") && s.tokens[before-1].Len <= 2 && s.tokens[before-1].IsCapital() {
			before-- // St. Jansstraat
		}
		bare := n == 0 && first == word && s.is(word, streetAfter)
		if !s.isNamePart(before) || s.notes[before].taken || !dutch && !bare && !s.endsWith(before, adjectiveEnds) {
			break
		}
		first = s.compoundStart(before)
	}
	lead := first - 1
	if s.is(lead, article) && !s.is(lead, streetLead) {
		lead--
	}
	// "An der Alster" has a capital in mid-sentence, which "in der Hauptstraße" has not.
	if s.is(lead, streetLead) && s.tokens[lead].IsCapital() && !s.endsWith(word, streetEndings) {
		return lead
	}
	return first
}

// isNamePart reports whether token i can be a word in the name of a street or a town.
func (s *scanner) isNamePart(i int) bool {
	return s.tokens[i].IsCapital() && !s.is(i, cues|cueReference|filler|streetLead|legalForm|weekday|article&^particle)
}

func (s *scanner) compoundStart(i int) int {
	for n := 0; n < 8; n++ {
		switch {
		case s.joined(i-1, "-'") && s.tokens[i-2].IsWord():
			i -= 2
		case s.isMark(i-1, "-") && s.isMark(i-2, ".") && s.tokens[i-3].IsCapital(): // Dr.-Ruer-Platz
			i -= 3
		default:
			return i
		}
	}
	return i
}

func (s *scanner) compoundEnd(i int) int {
	for n := 0; n < 8 && s.joined(i+1, "-'/") && s.tokens[i+2].IsWord(); n++ {
		i += 2
	}
	return i
}

// foreignStreet returns the token of "Via" if the word ends a name such as Via della Scala, or 0.
func (s *scanner) foreignStreet(word int) int {
	if s.tokens[word].Shape != lex.Title {
		return 0
	}
	for i := word - 1; i >= word-6 && (s.tokens[i].IsCapital() || s.is(i, particle|streetBefore) || s.isMark(i, ".-'")); i-- {
		if s.is(i, streetBefore) && (s.tokens[i].IsCapital() || s.isWord(i, "ul", "rue")) {
			return i
		}
	}
	return 0
}

// streetAfterNumber reads the English and French order: 221B Baker Street, 350 5th Ave, 12 rue de la Paix.
func (s *scanner) streetAfterNumber(i, last int) (int, int) {
	t := s.tokens
	if s.is(i-1, month|cueReference) || s.isMark(i-1, "$€£") {
		return 0, 0
	}
	word := last + 1
	if s.is(s.skip(word, ","), streetBefore) && !s.isWord(s.skip(word, ","), "via") {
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
		if after := s.skip(street+1, "."); s.is(after, compass) && t[after].IsCapital() && (t[after].Len <= 2 || !t[after+1].IsWord()) {
			street = after
		}
		end, _ := s.tail(street)
		return s.withFlat(i), end
	}
	if name > 0 && t[last+1].Shape == lex.Title {
		if end, located := s.tail(name); located || s.cued(i, cueAddress, 2) {
			return s.withFlat(i), end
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

var ordinalEndings = suffixList("st nd rd th")

// lowerCaseStreet returns the last token of "baker street" after the house number, or 0.
func (s *scanner) lowerCaseStreet(number int) int {
	for i := number + 1; i <= number+2 && s.tokens[i].IsWord() && !s.is(i, filler|article|streetLead); i++ {
		if s.is(i+1, streetEnglish) && s.isWord(i+1, "street", "avenue", "ave", "road", "rd", "blvd", "boulevard", "st") {
			return i + 1
		}
	}
	return 0
}

// withFlat returns the first token of "Flat 3, 12 High Street", given the house number.
func (s *scanner) withFlat(number int) int {
	before := number - 1
	if s.isMark(before, ",") {
		before--
	}
	if word := s.beforeStop(before - 1); s.is(word, unit) && isDigit(s.tokens[before].First) {
		return word
	}
	return number
}

// boxOrFlat reads Postfach 10 20 30, P.O. Box 12 and Apt. 4.
func (s *scanner) boxOrFlat(i, last int) (int, int) {
	first := s.beforeStop(i - 1)
	switch {
	case s.isWord(first, "box") && s.isWord(first-1, "po"):
		first--
	case s.isWord(first, "box") && s.isWord(s.beforeStop(first-1), "o"):
		first = s.beforeStop(s.beforeStop(first-1) - 1)
	case s.isWord(first, "postfach", "postbus"):
		for last-i < 2 && s.tokens[last+1].Shape == lex.Digits && s.tokens[last+1].Len == 2 {
			last++
		}
	case s.is(first, unit|postBox) && s.tokens[first].IsCapital():
		if _, located := s.tail(last); !located && !s.isWord(first, "apt", "apartment", "suite") {
			return 0, 0
		}
	default:
		return 0, 0
	}
	end, _ := s.tail(last)
	return first, end
}
