package pii

import "github.com/weir-gateway/weir/internal/guard/pii/lex"

// birthDate finds a date that the words around it call a date of birth.
func (s *scanner) birthDate(i int) Span {
	last := s.date(i)
	if last == 0 {
		return Span{}
	}
	starred := s.tokens[i-1].Is('*') && s.isMark(i-2, "(,")
	if starred || s.cued(i, cueBirth, 4) || s.bornAfter(last) {
		span := s.span(i, last, DateOfBirth)
		if t := &s.tokens[last]; t.Shape == lex.Alnum && t.Len == 5 && s.text[t.Start+2] == 'T' {
			span.End = t.Start + 2 // 1980-05-03T00:00
		}
		return span
	}
	return Span{}
}

// bornAfter recognises "am 3. Mai 1980 in Köln geboren".
func (s *scanner) bornAfter(last int) bool {
	for i := last + 1; i <= last+5 && s.tokens[i].IsWord(); i++ {
		if s.isWord(i, "geboren") {
			return true
		}
	}
	return false
}

// date returns the last token of the date that starts at token i, or 0.
func (s *scanner) date(i int) int {
	switch {
	case s.is(i, month): // May 3rd, 1980
		if day := s.skip(i+1, "."); s.isDay(day) {
			return s.withYear(day)
		}
	case s.isDay(i) && s.tokens[i+1].Shape != lex.Digits: // 3. Mai 1980, 3rd of May
		name := s.skip(i+1, ".-/")
		if s.isWord(name, "of") {
			name++
		}
		if s.is(name, month) {
			return s.withYear(name)
		}
	}
	return s.numericDate(i)
}

// numericDate reads 03.05.1980, 3. 5. 80, 1980-05-03, 19800503, and a spreadsheet's count of days.
func (s *scanner) numericDate(i int) int {
	t := s.tokens
	if t[i].Shape != lex.Digits {
		return 0
	}
	if t[i].Len == 8 && s.cued(i, cueBirth, 1) || t[i].Len == 5 && s.notes[i].column&cueBirth != 0 {
		return i
	}
	second := s.skip(i+1, ".-/")
	third := s.skip(second+1, ".-/")
	if t[second].Shape != lex.Digits || t[second].Len > 2 || !t[third].IsAlnum() || !isDigit(t[third].First) {
		return 0
	}
	if t[i].Len <= 2 && (t[third].Len == 2 || t[third].Len == 4) || t[i].Len == 4 && t[third].Len <= 5 {
		return third
	}
	return 0
}

func (s *scanner) isDay(i int) bool {
	t := &s.tokens[i]
	return t.Shape == lex.Digits && t.Len <= 2 || t.Shape == lex.Alnum && t.Len <= 5 && isDigit(t.First)
}

// withYear returns the year after token i, or i if none follows.
func (s *scanner) withYear(i int) int {
	year := s.skip(i+1, ".,-/'")
	if t := &s.tokens[year]; t.Shape == lex.Digits && (t.Len == 4 || t.Len == 2 && !s.isMark(i+1, ",")) {
		return year
	}
	return i
}

// isDate reports whether a run begins with a date, and so is neither a phone number nor an id.
func isDate(r run) bool {
	if len(r.groups) < 3 || r.groups[1].size > 2 || r.groups[1].separator == ' ' ||
		r.groups[1].separator != r.groups[2].separator {
		return false
	}
	day, year := r.groups[0], r.groups[2]
	if day.size == 4 {
		day, year = year, day
	}
	short := year.size == 2 && (len(r.groups) == 3 || r.groups[3].separator != year.separator)
	return day.size <= 2 && (short || year.size == 4 && isYear(decimal(r.chars[year.end-4:year.end])))
}

func isYear(n int) bool { return n >= 1800 && n < 2100 }

func (s *scanner) isYear(i int) bool {
	return s.tokens[i].Shape == lex.Digits && s.tokens[i].Len == 4 && isYear(decimal(s.fold(i)))
}
