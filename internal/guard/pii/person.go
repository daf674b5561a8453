package pii

import (
	"github.com/weir-gateway/weir/internal/guard/pii/lex"
	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

// Thresholds on a word's log-odds, tuned on held-out text. It takes more to begin a name than to continue one.
const (
	beginsName    = -0.2
	continuesName = -2
	afterParticle = -3.5
	repeatsName   = -4 // for an ordinary word that is a name elsewhere in the text
	never         = -100
)

// inSource holds the thresholds for a name of one word and of several, by setting.
var inSource = [...][2]float32{prose: {beginsName, beginsName}, literal: {1, 0.5}, remark: {4, 1}, code: {-never, 3.5}}

func (s *scanner) findNames() {
	for i := s.first; i < s.last && s.withNames; i++ {
		if s.tokens[i].Len == 1 || !s.passage.IsCandidate(i) {
			continue
		}
		if s.passage.Traits[i].IsUnlikely() && s.evidence(i) == 0 || s.score(i) <= beginsName {
			continue
		}
		first, last := s.nameAround(i)
		if s.score(i) > inSource[s.notes[i].setting][min(last-first, 1)] {
			s.found = append(s.found, s.span(first, last, Person))
			i = last
		}
	}
}

// nameAround returns the first and the last token of the name that word i is part of.
func (s *scanner) nameAround(i int) (first, last int) {
	first, last = i, i
	for next := s.extend(first, -1); next > 0 && i-next < maxValueTokens; next = s.extend(first, -1) {
		first = next
	}
	for next := s.extend(last, 1); next > 0 && next-i < maxValueTokens; next = s.extend(last, 1) {
		last = next
	}
	return s.withParticles(first), last
}

// withParticles extends a surname backwards: "mevrouw de Vries", "Ten Brinke", "sagte van Gaal".
func (s *scanner) withParticles(surname int) int {
	before := s.overParticles(surname, -1)
	if s.is(s.beforeStop(before), title) || s.isWord(before, "familie") {
		return before + 1
	}
	for i := before + 1; i < surname; i++ {
		opening := s.tokens[i-1].IsBreak() || s.tokens[i-1].Shape == lex.Mark
		if s.tokens[i].Shape == lex.Title && (!opening || s.score(i) > afterParticle || s.isWord(i, "ten", "ter")) {
			return i
		}
		if i == surname-2 && s.isWord(i, "van") && s.isWord(i+1, "der", "den") {
			return i
		}
	}
	return surname
}

// extend returns the next word of the name that has reached word i, going back (step -1) or on (step 1), or 0.
func (s *scanner) extend(i, step int) int {
	t := s.tokens
	next := i + step
	switch gap := max(t[next].Start-t[i].End, t[i].Start-t[next].End); {
	case gap > 2 && s.text[min(t[next].End, t[i].End)] == ' ':
		return 0 // another column
	case s.joined(next, "-") && step > 0 && t[next+1].Shape == lex.Lower && s.is(next+1, particle):
		next++ // Zwart-de Lange
	case s.joined(next, "-'"):
		next += step
		prefix := step < 0 && t[next].Len <= 2 && t[next].IsWord() &&
			(t[next+1].Is('\'') || s.is(next, particle)) // O'Neill, al-Masri
		if prefix || t[next].IsCapital() && t[next].Len > 1 && (s.score(next) > afterParticle || s.isListedName(next)) {
			return next
		}
		return 0
	case t[next].Is('.') && s.isInitial(next-1):
		next += step
	}
	dotted := s.isInitial(next) && t[next+1].Is('.')
	beyond := s.overParticles(next-step, step)
	switch {
	case s.continues(next):
		return next
	case dotted && step < 0 && t[i].Glued, (dotted || s.isInitial(next) && step < 0) && s.score(next) > afterParticle:
		return next
	case beyond == next:
	case step < 0 && t[beyond].Is('.') && s.isInitial(beyond-1):
		return beyond - 1
	case s.isListedName(beyond) && (s.score(beyond) > afterParticle || step < 0 && s.score(beyond) > never),
		step < 0 && s.score(beyond) > beginsName, step > 0 && t[beyond].IsCapital() && s.continues(beyond):
		return beyond // Jan van Dijk, but not Jan van Philips
	}
	return 0
}

// continues reports whether word i belongs to the name beside it. The noun in "Annas Auto" does not.
func (s *scanner) continues(i int) bool {
	if s.passage.Traits[i].IsUnlikely() || s.tokens[i].Shape == lex.Lower && s.tokens[i-1].IsCapital() {
		return s.score(i) > beginsName
	}
	return s.score(i) > continuesName
}

// overParticles returns the first token from word i on that is not a particle such as van, der or 't.
func (s *scanner) overParticles(i, step int) int {
	next := i + step
	for n := 0; n < 3 && (s.is(next, particle) || s.isMark(next, "'") && s.isWord(next+1, "t")); n++ {
		next += step
	}
	if (next-i)*step == 2 && s.isWord(i+step, "in", "op", "aan", "uit", "het", "t", "ben", "do") {
		return i + step // ordinary words unless combined, as in "in 't Veld"
	}
	return next
}

func (s *scanner) isInitial(i int) bool {
	t := &s.tokens[i]
	return t.Shape == lex.Title && (t.Len == 1 || t.Len <= 3 && s.isWord(i, "th", "chr", "ph"))
}

// isProper reports whether token i has a capital and is no ordinary word.
func (s *scanner) isProper(i int) bool {
	return s.tokens[i].Shape == lex.Title && !s.passage.Traits[i].IsOrdinary()
}

func (s *scanner) isListedName(i int) bool {
	return s.isProper(i) && s.passage.Traits[i].Only(names.SurnameList, names.GivenLists) != 0
}
