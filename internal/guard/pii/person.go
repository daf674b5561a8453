package pii

import (
	"github.com/weir-gateway/weir/internal/guard/pii/lex"
	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

var lexicon, network = names.Embedded()

// Thresholds on a word's log-odds, tuned on held-out text. It takes more to begin a name than to continue one.
const (
	beginsName    = -0.2
	continuesName = -2
	afterParticle = -3.5
	repeatsName   = -4 // for an ordinary word that is a name elsewhere in the text
	never         = -100
)

// inSource holds the thresholds for a name of one word and of several, by setting.
var inSource = [...][2]float32{prose: {beginsName, beginsName}, literal: {1, 0.5}, remark: {4, 1}, code: {100, 2.5}}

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
	}
	dotted := s.isInitial(next) && t[next+1].Is('.')
	beyond := s.overParticles(next-step, step)
	switch {
	case s.score(next) > continuesName:
		return next
	case dotted && step < 0 && t[i].Glued, (dotted || s.isInitial(next) && step < 0) && s.score(next) > afterParticle:
		return next
	case beyond == next:
	case step < 0 && t[beyond].Is('.') && s.isInitial(beyond-1):
		return beyond - 1
	case step < 0 && s.score(beyond) > beginsName, step > 0 && t[beyond].IsCapital() && s.score(beyond) > continuesName:
		return beyond // Jan van Dijk, but not Jan van Philips
	}
	return 0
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
		if s.passage.IsCandidate(i) && !n.taken && !s.is(i, title|legalForm) && !s.isIdentifier(i) {
			s.features = s.passage.Features(s.features[:0], i)
			n.score = network.Score(s.features)
			if s.is(i, product) {
				n.score = min(n.score, beginsName-1) // Claude Monet, but not Claude
			} else if s.is(i-1, product) && s.passage.Traits[i].IsOrdinary() {
				n.score = never // Claude Code
			}
			n.score += s.evidence(i)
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
	abbreviated := s.tokens[before].Is('.') && s.tokens[before-1].Len <= 4 && !s.isWord(before-1, "herr", "frau", "heer")
	switch {
	case s.is(before, title), abbreviated && s.is(before-1, title):
		return 2
	case abbreviated && before < i-1 && s.isInitial(before-1): // A. de Wit
		return 2
	case s.notes[i].column&cueName != 0:
		return 3
	case s.isMark(i-1, `:="'*`) && s.isNameLabel(s.label(i)):
		return 4
	}
	return 0
}

// isNameLabel recognises Nachname and last_name. A bare "name" is as often a file's or a product's.
func (s *scanner) isNameLabel(i int) bool {
	return s.is(i, cueName) || s.isPhrase(i, nameLabels)
}

var nameLabels = phrases("first name", "last name", "full name", "given name", "family name", "middle name")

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
	if t[i].Shape == lex.Lower && s.notes[i].setting != prose {
		return true
	}
	before, after := i-1, i+1
	if t[i].Glued && (s.isMark(before, `$\&`) || s.isMark(before, "_:") && t[before].Glued && (t[before].First == '_' || t[before].Len > 1)) {
		return true
	}
	if s.joined(before, ".") && t[i-2].Len > 1 && !s.is(i-2, title) || s.joined(after, "_") || s.joined(after, ".") && t[i].Len > 1 && t[i+2].Shape != lex.Title {
		return true
	}
	if s.isMark(before, "<") && s.isMark(after, ">") {
		return true
	}
	path := t[i].Glued && s.isMark(before, "/") && !t[i-2].IsCapital()
	return path || t[after].Glued && (s.isMark(after, "({[=") || s.isMark(after, ":") && t[after].Len > 1)
}
