package pii

import (
	"strings"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// tail extends an address that ends at token last over its flat, postcode, town, state and country, in any order and
// across commas and lines. It returns the new last token, and whether a postcode and a town were among them.
func (s *scanner) tail(last int) (end int, located bool) {
	end = last
	var town, postcode bool
	for n, at := 0, last; n < 8; n++ {
		next := s.afterSeparator(at)
		if s.notes[at+1].border || s.notes[at].column != 0 && s.tokens[at+1].IsBreak() {
			break // a placeholder across cells would shift the columns
		}
		if flat := s.flat(next); flat > 0 {
			at, end = flat, flat
		} else if code := s.postcode(next, town); code > 0 && !postcode {
			if at, postcode = code, true; town || code > next {
				end = code
			}
		} else if place := s.placeName(next); place > 0 {
			if s.is(next, country) || s.isState(next) || !town && s.isTown(at, next, place, postcode) {
				end = place
			}
			abbreviation := s.tokens[next].Shape == lex.Upper && s.tokens[next].Len <= 4 && place == next &&
				!s.isState(next)
			at, town = place, town || !abbreviation
		} else if postcode && !town && next == at+1 && s.tokens[next].Shape == lex.Lower &&
			s.tokens[last-1].Shape == lex.Lower {
			return next, true // all in lower case
		} else {
			break
		}
	}
	return end, town && postcode && end > last
}

// isTown judges the capitalised words from first to last by their place: after the postcode, or set off from the
// street, which ends at token previous.
func (s *scanner) isTown(previous, first, last int, afterPostcode bool) bool {
	if s.tokens[first-1].IsBreak() {
		return afterPostcode && s.tokens[last+1].Shape != lex.Title
	}
	return afterPostcode || first > previous+1 && !s.is(first, article|title)
}

// afterSeparator returns the token that follows token i and what may separate the parts of an address.
func (s *scanner) afterSeparator(i int) int {
	next := i + 1
	if s.isMark(next, ".") && s.tokens[i].Len <= 4 && s.continuesAfterStop(i) {
		next++
	}
	if s.tokens[next].Len <= 2 && s.isWord(next, "in", "te") {
		return next + 1
	}
	if s.isMark(next, "<") && s.isWord(next+1, "br") {
		return s.skip(s.skip(next+2, "/"), ">")
	}
	next = s.skip(next, ",;-|·•/\t\\")
	if s.tokens[next].Shape == lex.Newline {
		next = s.skip(s.skip(next+1, ">\t"), ",")
	}
	return next
}

// continuesAfterStop tells the dot of "St." or of a Hungarian house number, which follows token i, from a full stop.
func (s *scanner) continuesAfterStop(i int) bool {
	if s.isMark(i+2, ",") || s.is(i+2, unit) {
		return true
	}
	abbreviation := s.tokens[i].IsWord() && (s.is(i, streetEnglish|streetAfter) || s.tokens[i].Len == 1)
	return abbreviation && !s.tokens[i+2].IsWord() || s.tokens[i+2].Shape == lex.Newline && s.postcode(i+3, false) > 0
}

// flat returns the last token of Apt. 4B, #12, 2nd Floor or 3. OG, or 0.
func (s *scanner) flat(i int) int {
	t := s.tokens
	if s.is(i, unit|postBox) || t[i].Is('#') {
		number := s.skip(s.skip(i+1, "."), "#")
		if t[number].IsAlnum() && t[number].Len <= 5 &&
			(!t[number].IsWord() || t[number].Len == 1 && t[number].IsCapital()) {
			return number
		}
	}
	if word := s.skip(i+1, "."); isDigit(t[i].First) && t[i].Len <= 4 &&
		s.isWord(word, "floor", "og", "stock", "etage", "verdieping") {
		return word
	}
	return 0
}

// postcode returns the last token of the postcode at token i, or 0.
func (s *scanner) postcode(i int, afterTown bool) int {
	t := s.tokens
	if t[i].IsCapital() && t[i].Len <= 2 && s.joined(i+1, "-") && t[i+2].Shape == lex.Digits {
		i += 2 // D-10115
	}
	if last := max(s.dutchPostcode(i), s.britishPostcode(i)); last > 0 {
		return last
	}
	switch {
	case t[i].Shape != lex.Digits || t[i].Len > 6:
	case s.joined(i+1, "-") && t[i+2].Shape == lex.Digits: // 12345-6789, 00-950
		if t[i].Len+t[i+2].Len >= 5 && !s.joined(i+3, "-") && (t[i].Len == 5 || t[i+2].Len == 3) {
			return i + 2
		}
	case t[i].Len == 3 && t[i+1].Shape == lex.Digits && t[i+1].Len == 2: // 114 55
		return i + 1
	case s.joined(i+1, ".,/:") && t[i+2].Shape == lex.Digits && t[i+2].Len <= 3:
	case t[i].Len >= 5, t[i].Len == 4 && (!s.isYear(i) || s.isBesideTown(i, afterTown)):
		return i
	}
	return 0
}

// isBesideTown tells the postcode in "NSW 2000" and ", 2000 Antwerpen" from a year.
func (s *scanner) isBesideTown(i int, afterTown bool) bool {
	if afterTown {
		return s.isState(i-1) || s.is(i-1, country)
	}
	return s.tokens[i+1].Shape == lex.Title && s.tokens[i-2].Shape != lex.Lower && !s.tokens[i-1].IsAlnum()
}

// dutchPostcode reads 1234 AB and 1234AB.
func (s *scanner) dutchPostcode(i int) int {
	t := s.tokens
	switch {
	case t[i].First == '0':
	case t[i].Shape == lex.Alnum && t[i].Len == 6 && matches(s.fold(i), "9999aa"):
		return i
	case t[i].Shape == lex.Digits && t[i].Len == 4 && t[i+1].Len == 2:
		if t[i+1].Shape == lex.Upper || t[i+1].Shape == lex.Lower && t[i+2].IsWord() &&
			!s.is(i+1, filler|particle|streetLead) && !t[i-1].IsWord() {
			return i + 1
		}
	}
	return 0
}

// britishPostcode reads SW1A 1AA, and Canada's K1A 0B1.
func (s *scanner) britishPostcode(i int) int {
	t := s.tokens
	if t[i].Shape == lex.Alnum && t[i].Len <= 4 && isLetter(t[i].First) && t[i+1].Shape == lex.Alnum && t[i+1].Len == 3 &&
		matches(s.fold(i+1), "9a_") && s.text[t[i].Start] <= 'Z' {
		return i + 1
	}
	if t[i].Shape == lex.Alnum && t[i].Len == 6 && s.isState(i-1) {
		return i
	}
	return 0
}

// states holds those of the USA, with its military post, and of Canada and Australia.
const states = ` AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH` +
	` OK OR PA RI SC SD TN TX UT VT VA WA WV WI WY AA AE AP AB BC MB NB NL NS NT NU ON PE QC SK YT ACT NSW VIC QLD TAS `

func (s *scanner) isState(i int) bool {
	t := &s.tokens[i]
	return t.Shape == lex.Upper && t.Len <= 3 && strings.Contains(states, " "+string(s.bytes(i))+" ")
}

// placeName returns the last token of Köln, Den Haag, Frankfurt am Main, 's-Hertogenbosch or Halle (Saale), or 0.
func (s *scanner) placeName(i int) int {
	t := s.tokens
	if s.isMark(i, "'") && t[i+1].Len == 1 && t[i+1].IsWord() {
		i = s.skip(i+2, "-")
	}
	if !t[i].IsCapital() || s.is(i, cues|weekday|month|cueReference) || s.isMark(s.compoundEnd(i)+1, ":@") {
		return 0
	}
	last := s.compoundEnd(i)
	for range 3 {
		next := last + 1
		if t[last].Len <= 2 && s.isWord(last, "st") {
			next = s.skip(next, ".")
		}
		for next-last < 3 && s.is(next, placeJoint) && t[next].Shape == lex.Lower {
			next++
		}
		for next-last < 5 && t[next].Shape == lex.Lower && t[next].Len == 1 && s.isMark(next+1, "./") {
			next += 2 // a. M., a/d
		}
		if s.isMark(next-1, "/") && t[next].Len == 1 {
			next++
		}
		switch {
		case s.isMark(next, "(") && t[next+1].IsCapital() && s.isMark(next+2, ")"):
			return next + 2
		case !s.isNamePart(next) || s.is(next, month|unit|title) || s.isMark(s.compoundEnd(next)+1, ":@"):
			return last
		}
		last = s.compoundEnd(next)
	}
	return last
}

// locality finds a postcode and town with no street. A Dutch or British postcode narrows a place down to a few houses
// and is unmistakable; any other needs a cue or a state.
func (s *scanner) locality(i int) Span {
	t := s.tokens
	last := s.postcode(i, false)
	if last == 0 || s.embedded(i, last) {
		return Span{}
	}
	if t[i].Len == 5 && t[i-2].Is(',') && t[i-3].Shape == lex.Title && s.isState(i-1) {
		first := i - 3
		for i-first < 5 && s.isNamePart(first-1) {
			first--
		}
		return s.span(first, last, Address)
	}
	town := s.placeName(last + 1)
	if number := i - 2; t[i].Len == 5 && town > 0 && t[i-1].Is(',') && t[number].Len <= 3 &&
		s.houseNumber(number) > 0 && s.notes[i].setting == prose {
		return s.span(s.streetRun(number, -1), town, Address) // the street's name escaped the other rules
	}
	dutch := s.dutchPostcode(i) > 0 && town > 0 && t[last+1].Shape != lex.Upper && s.text[t[last].End-1] <= 'Z' &&
		!s.isYear(i) && !s.isWord(last, "kb", "mb", "gb", "tb", "ps", "kw", "us")
	british := s.britishPostcode(i) > 0 && last > i && isLetter(s.fold(last)[2]) && t[i-1].Shape != lex.Alnum &&
		s.inProse(i, last)
	if dutch || british || s.cued(i, cuePostcode, 2) || town > 0 && s.cued(i, cueAddress, 3) {
		return s.span(i, max(last, town), Address)
	}
	return Span{}
}
