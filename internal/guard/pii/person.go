package pii

import (
	"github.com/weir-gateway/weir/internal/guard/pii/lex"
	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

var lexicon, network = names.Embedded()

// Thresholds on a word's log-odds, tuned on held-out text. It takes more to begin a name than to continue one.
const (
	beginsName    = 0
	continuesName = -1.5
	afterParticle = -3
	repeatsName   = -4 // for an ordinary word that is a name elsewhere in the text
	never         = -100
)

func (s *scanner) findNames() {
	for i := s.first; i < s.last && s.withNames; i++ {
		if s.tokens[i].Len > 1 && s.passage.IsCandidate(i) && s.score(i) > beginsName {
			i = s.addName(i)
		}
	}
}

// addName adds the name around word i and returns its last token.
func (s *scanner) addName(i int) int {
	first, last := i, i
	for next := s.extend(first, -1); next > 0 && i-next < maxValueTokens; next = s.extend(first, -1) {
		first = next
	}
	for next := s.extend(last, 1); next > 0 && next-i < maxValueTokens; next = s.extend(last, 1) {
		last = next
	}
	if before := s.overParticles(first, -1); s.is(s.beforeStop(before), title) {
		first = before + 1 // mevrouw de Vries
	}
	s.found = append(s.found, s.span(first, last, Person))
	return last
}

// extend returns the next word of the name that has reached word i, going back (step -1) or on (step 1), or 0.
func (s *scanner) extend(i, step int) int {
	t := s.tokens
	next := i + step
	switch {
	case s.joined(next, "-'"):
		next += step
		prefix := step < 0 && t[next].Len <= 2 && t[next].IsWord() && (t[next+1].Is('\'') || s.is(next, particle)) // O'Neill, al-Masri
		if prefix || t[next].IsCapital() && t[next].Len > 1 && (s.score(next) > afterParticle || s.isRareWord(next)) {
			return next
		}
		return 0
	case t[next].Is('.') && s.isInitial(next-1):
		next += step
		if s.isInitial(next) || step > 0 && s.is(next, particle) && t[next].Shape == lex.Lower {
			break
		}
		if step > 0 && s.score(next) > continuesName {
			return next
		}
		return 0
	}
	if s.isInitial(next) && (step < 0 || t[next+1].Is('.')) && s.score(next) > afterParticle || s.score(next) > continuesName {
		return next
	}
	if beyond := s.overParticles(next-step, step); beyond != next && s.continuesAfterParticles(beyond, step) {
		return beyond
	}
	return 0
}

// overParticles returns the first token from word i on that is not a particle such as van, der or 't.
func (s *scanner) overParticles(i, step int) int {
	next := i + step
	for n := 0; n < 3 && (s.is(next, particle) || s.isMark(next, "'") && s.isWord(next+1, "t")); n++ {
		next += step
	}
	if (next-i)*step == 2 && s.isWord(i+step, "in", "op", "het", "t", "ben", "do") {
		return i + step // ordinary words unless combined, as in "in 't Veld"
	}
	return next
}

// continuesAfterParticles tells Jan van Dijk from Jan van Philips.
func (s *scanner) continuesAfterParticles(i, step int) bool {
	if step < 0 {
		return s.score(i) > beginsName
	}
	return s.tokens[i].IsCapital() && s.score(i) > continuesName
}

func (s *scanner) isInitial(i int) bool {
	return s.tokens[i].IsCapital() && s.tokens[i].Len == 1 || s.tokens[i].Shape == lex.Title && s.tokens[i].Len <= 3 && s.isWord(i, "th", "chr", "ph")
}

func (s *scanner) isRareWord(i int) bool {
	traits := s.passage.Traits[i]
	return s.tokens[i].Shape == lex.Title && traits.Get(names.SurnameList)+traits.Get(names.GivenLists) > 0 && !traits.IsOrdinary()
}

// score returns the log-odds that token i is part of a name: the model's, corrected by what the rules know.
func (s *scanner) score(i int) float32 {
	n := &s.notes[i]
	if !n.scored {
		n.score, n.scored = never, true
		if s.passage.IsCandidate(i) && !n.taken && !s.is(i, title) && !s.isIdentifier(i) {
			s.features = s.passage.Features(s.features[:0], i)
			n.score = network.Score(s.features) + s.evidence(i)
		}
	}
	return n.score
}

// evidence returns the log-odds that a title, a form's label or a table's heading adds to word i.
func (s *scanner) evidence(i int) float32 {
	if s.tokens[i].Shape == lex.Lower {
		return 0
	}
	before := s.overParticles(i, -1)
	switch {
	case s.is(s.beforeStop(before), title) && (s.tokens[before].IsWord() || s.tokens[before-1].Len <= 4 && !s.isWord(before-1, "herr", "frau", "heer")):
		return 2
	case s.notes[i].column&cueName != 0, s.isMark(i-1, `:="'*`) && s.cued(i, cueName, 1) && !s.isWord(s.label(i), "name"):
		return 3
	}
	return 0
}

// label returns the word before the marks that precede token i.
func (s *scanner) label(i int) int {
	before := i - 1
	for i-before < 5 && s.tokens[before].Shape == lex.Mark {
		before--
	}
	return before
}

// isIdentifier reports whether word i is written as part of code, a path or a host name.
func (s *scanner) isIdentifier(i int) bool {
	t := s.tokens
	before, after := i-1, i+1
	if t[i].Glued && (s.isMark(before, `$\&`) || s.isMark(before, "_:") && t[before].Glued && (t[before].First == '_' || t[before].Len > 1)) {
		return true
	}
	if s.joined(before, ".") && t[i-2].Len > 1 && !s.is(i-2, title) || s.joined(after, "_") || s.joined(after, ".") && t[i].Len > 1 && t[i+2].Shape != lex.Title {
		return true
	}
	path := t[i].Glued && s.isMark(before, "/") && !t[i-2].IsCapital()
	return path || t[after].Glued && (s.isMark(after, "({[=") || s.isMark(after, ":") && t[after].Len > 1)
}
