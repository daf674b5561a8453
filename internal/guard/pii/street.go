package pii

import "github.com/weir-gateway/weir/internal/guard/pii/lex"

var (
	// Words with these endings are streets whenever a number follows.
	streetEndings = suffixList(`straße strasse str gasse allee chaussee straat laan gracht plein singel kade steeg dreef plantsoen
		gatan vägen gade vej veien vegen katu kuja braut vegur stræti stræde straeti`)
	// Words with these are streets if they have a capital.
	likelyEndings = suffixList(`weg damm dijk`)
	// Words with these need a cue or a postcode, because of Arbeitsplatz, Käufer and Bahnsteig.
	maybeEndings = suffixList(`platz ring markt hof park berg ufer steig stieg pfad graben wall
		pad baan wal lei haven veld boulevard tie gata`)
	// These only look like streets, or are roads whose number is their own.
	falseEndings = suffixList(`blokkade dekade kaskade barrikade brigade substr rechtsweg arbeitsweg heimweg
		bundesstraße kreisstraße staatsstraße`)

	dutchEndings     = suffixList(`straat laan gracht plein singel kade steeg dreef plantsoen dijk`)
	shortEndings     = suffixList(`str`)
	flatEndings      = suffixList(`hs bis`)
	ordinalEndings   = suffixList(`st nd rd th`)
	inflectedEndings = suffixList(`en`)
	adjectiveEndings = suffixList(`er alte neue lange kurze große grosse kleine obere untere hohe breite
		oude nieuwe korte grote`)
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
				return s.span(s.withFlat(first), last, Address)
			}
		}
		if first, last := s.cuedAddress(i); first > 0 {
			return s.span(first, last, Address)
		}
	}
	return s.locality(i)
}

// houseNumber returns the last token of 12, 12a, 12 A, 12-14, 12/3 or 12-III, or 0.
func (s *scanner) houseNumber(i int) int {
	t := s.tokens
	if !isDigit(t[i].First) || t[i].Len > 5 || s.joined(i-1, ".,-/:_") && !t[i-2].IsWord() && !s.notes[i-1].border ||
		s.joined(i+1, ".:_") {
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
	if next.IsWord() && (next.Len == 1 || s.isWord(last+1, "hs", "bis", "ii", "iii")) && !t[last+2].IsWord() &&
		!s.joined(last+2, ".'-") && !s.is(last+1, compass) {
		last++
	}
	return last
}

// streetBeforeNumber reads the continental order: Berliner Straße 5, Van Baerlestraat 5, Am Markt 5, Via Roma 5.
func (s *scanner) streetBeforeNumber(i, last int) (int, int) {
	word, comma := s.wordBeforeNumber(i)
	if !s.tokens[word].IsWord() || s.is(word, month|weekday|cueReference|postBox|unit) {
		return 0, 0
	}
	end, located := s.tail(last)
	if first := s.foreignStreet(word); first > 0 {
		return first, end
	}
	first := s.streetStart(word)
	if !comma && s.isStreetName(first, word) {
		return first, end
	}
	// Any name will do if a postcode and a town follow, or a cue precedes.
	titled, cued := s.hasTitle(first, word), s.cued(first, cueAddress, 4)
	switch {
	case comma && (!located || !titled || s.tokens[i].Len > 3 || s.tokens[last+1].IsCapital() && !s.is(last+1, unit)):
	case s.isYear(i) && !cued:
	case located && (titled || cued || s.endsWith(word, likelyEndings)),
		cued && titled && (s.endsWith(word, maybeEndings) || s.is(first, streetLead) || end > last):
		if start := s.streetRun(word, -1); s.cued(start, cueAddress, 3) {
			first = min(first, start)
		}
		return first, end
	}
	return 0, 0
}

// wordBeforeNumber returns the token before a house number, passing over "Nr.", the dot of "Str." and a comma.
func (s *scanner) wordBeforeNumber(i int) (word int, comma bool) {
	word = i - 1
	if abbreviation := s.beforeStop(word); s.isWord(abbreviation, "nr") {
		word = abbreviation - 1
	}
	switch {
	case s.isMark(word, ","):
		return word - 1, true
	case s.isMark(word, ".") && (s.tokens[word-1].Len <= 3 && s.is(word-1, streetAfter) ||
		s.endsWith(word-1, shortEndings)):
		return word - 1, false
	}
	return word, false
}

// isStreetName reports whether the words from first to last name a street by themselves.
func (s *scanner) isStreetName(first, last int) bool {
	capital := s.tokens[first].IsCapital() || s.tokens[last].IsCapital()
	switch {
	case s.endsWith(last, falseEndings):
		return false
	case !s.is(last, streetAfter):
		return s.endsWith(last, streetEndings) || capital && s.endsWith(last, likelyEndings) ||
			first < last && s.is(first, streetAfter) && s.is(first+1, particle)
	case first == last, s.is(first, streetLead), s.tokens[last].Shape == lex.Title && s.tokens[last].Len == 1:
		return false
	case s.endsWith(last, maybeEndings): // Pariser Platz 1 and Willy-Brandt-Platz 1, but not "auf Anhieb Platz 1"
		return capital && (s.endsWith(last-1, adjectiveEndings) || last-first > 2)
	}
	return capital || s.endsWith(last, streetEndings)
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
		if !s.isNamePart(before) || s.notes[before].taken || !dutch && !bare && !s.endsWith(before, adjectiveEndings) {
			break
		}
		first = s.compoundStart(before)
	}
	if before := s.overParticles(first, -1); before < first-1 && s.is(before, streetAfter) && s.tokens[before].IsCapital() {
		return before // Laan van Meerdervoort, Platz der Republik
	}
	if dutch && s.tokens[first-1].Shape == lex.Alnum && s.isWord(first-1, "1e", "2e", "3e") {
		return first - 1
	}
	lead := first - 1
	if s.isNamePart(lead) && s.endsWith(lead, inflectedEndings) {
		lead-- // Am Alten Bahnhof
	}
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
	for range 8 {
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
	for i := word - 1; i >= word-6 && (s.tokens[i].IsCapital() || s.is(i, particle|streetBefore) ||
		s.isMark(i, ".-'")); i-- {
		if s.is(i, streetBefore) && (s.tokens[i].IsCapital() && !s.isWord(i, "place", "route") ||
			s.isWord(i, "ul", "ulica", "pl", "plac", "aleja", "rue")) {
			return i
		}
	}
	return 0
}

// withFlat extends an address backwards over the number of a flat or a building, as in "Flat 3, 12 High Street".
func (s *scanner) withFlat(first int) int {
	before := first - 1
	if s.isMark(before, ",") {
		before--
	}
	if word := s.beforeStop(before - 1); s.is(word, unit) && isDigit(s.tokens[before].First) {
		return word
	}
	if before == first-1 && s.tokens[before].Shape == lex.Digits && s.houseNumber(before) > 0 && !s.notes[before].taken {
		return before
	}
	return first
}

// boxOrFlat reads Postfach 10 20 30, P.O. Box 12 and Apt. 4.
func (s *scanner) boxOrFlat(i, last int) (int, int) {
	first := s.beforeStop(i - 1)
	switch {
	case s.isWord(first, "box") && s.isWord(first-1, "po"):
		first--
	case s.isWord(first, "box") && s.isWord(s.beforeStop(first-1), "o") && s.isWord(s.beforeStop(first-1)-2, "p"):
		first = s.beforeStop(first-1) - 2
	case s.isWord(first, "hausnummer", "huisnummer"), s.isWord(first, "number") && s.isWord(first-1, "house", "building"):
		first = i
	case s.isWord(first, "postfach", "postbus"):
		for last-i < 2 && s.tokens[last+1].Shape == lex.Digits && s.tokens[last+1].Len == 2 {
			last++
		}
	case s.is(first, unit|postBox) && s.tokens[first].IsCapital():
		if _, located := s.tail(last); !located && !s.isWord(first, "apt", "apartment", "suite") {
			return 0, 0
		}
		first = s.streetBeforeFlat(first)
	default:
		return 0, 0
	}
	end, _ := s.tail(last)
	return first, end
}
