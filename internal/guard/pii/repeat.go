package pii

import "github.com/weir-gateway/weir/internal/guard/pii/lex"

// maxValueTokens bounds what is looked for again. Longer values are keys, which their rule finds anywhere.
const maxValueTokens = 24

// memo is what is known about a sequence of tokens. Each beginning of a found value has one, so that a search ends at
// the first token that no value shares.
type memo struct {
	value    Type // if the sequence is a whole value
	nameWord bool // if it is one word of a name
}

func chain(sequence lex.Key, t *lex.Token) lex.Key { return sequence*0x9e3779b97f4a7c15 + t.Key }

// remember notes the values found so far, and the words of names singly and in the genitive.
func (s *scanner) remember(types Set) {
	for _, span := range s.found {
		if !types.Has(span.Type) || span.End-span.Start > maxSecret {
			continue
		}
		s.value = lex.Split(s.value[:0], s.text[:span.End], span.Start)
		tokens := s.value[lex.Pad : len(s.value)-lex.Pad]
		if len(tokens) > maxValueTokens {
			continue
		}
		var sequence lex.Key
		for i := range tokens {
			t := &tokens[i]
			sequence = chain(sequence, t)
			m := s.known[sequence]
			if i == len(tokens)-1 && (span.Type != Person || i > 0) {
				m.value = span.Type
			}
			s.known[sequence] = m
			if span.Type == Person && isNameWord(t) {
				s.rememberWord(t.Key)
				s.rememberWord(t.Key.Genitive())
			}
		}
	}
}

func (s *scanner) rememberWord(key lex.Key) {
	m := s.known[key]
	m.nameWord = true
	s.known[key] = m
}

// isNameWord reports whether a token of a name can stand for the person alone, which initials and particles cannot.
func isNameWord(t *lex.Token) bool {
	return t.IsWord() && t.Len > 1 && (roleOf(t)&particle == 0 || t.Key == lex.KeyOf("ben"))
}

// findRepeats finds the remembered values, however they are spaced or capitalised.
func (s *scanner) findRepeats() {
	for i := s.first; i < s.last; i++ {
		m, ok := s.known[s.tokens[i].Key]
		if !ok {
			continue
		}
		if last, t := s.longestKnown(i); t != "" &&
			(t == Person && !s.isIdentifier(i) || t != Person && !s.embedded(i, last)) {
			s.found = append(s.found, s.span(i, last, t))
			i = last
		} else if m.nameWord && s.isNameAgain(i) {
			first, last := s.nameAround(i)
			s.found = append(s.found, s.span(first, last, Person))
			i = last
		}
	}
}

func (s *scanner) longestKnown(i int) (last int, t Type) {
	var sequence lex.Key
	for ; s.tokens[i].Shape != lex.Edge; i++ {
		sequence = chain(sequence, &s.tokens[i])
		m, ok := s.known[sequence]
		if !ok {
			break
		}
		if m.value != "" {
			last, t = i, m.value
		}
	}
	return last, t
}

// isNameAgain decides on a word that is a name elsewhere. An ordinary word must look the part here too: after Herr Koch,
// "Koch sagte" is he and "der Koch" is not.
func (s *scanner) isNameAgain(i int) bool {
	t := &s.tokens[i]
	if s.notes[i].taken || s.notes[i].setting == code || t.Shape == lex.Mixed || s.isIdentifier(i) {
		return false
	}
	if !s.passage.Traits[i].IsOrdinary() {
		return t.Shape == lex.Title || t.Len > 3 && s.notes[i].setting == prose
	}
	return t.IsCapital() && !s.is(i-1, article) && s.score(i) > repeatsName
}
