package pii

import (
	"github.com/weir-gateway/weir/internal/guard/pii/lex"
	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

var lexicon, network = names.Embedded()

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

// evidence returns the log-odds that the rules add to word i, mostly for a title, a form's label or a table's heading.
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
	case before < i-1 && s.isProper(before) && s.isListedName(i) && s.passage.Traits[i].Get(names.PlaceList) == 0:
		return 2 // Corné van Zeijl
	case s.notes[i].column&cueName != 0:
		return 3
	case s.tokens[i].Shape == lex.Upper && s.tokens[i].Len <= 4 && !s.tokens[i-1].IsCapital() && !s.tokens[i+1].IsCapital():
		return -2 // an abbreviation, more likely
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
	if s.tokens[i].Shape == lex.Lower && s.notes[i].setting != prose || s.isMark(i-1, "<") && s.isMark(i+1, ">") {
		return true
	}
	return s.tokens[i].Glued && s.endsIdentifier(i) || s.tokens[i+1].Glued && s.beginsIdentifier(i)
}

// endsIdentifier recognises $Max, a_Max, a::Max, a.Max and a/Max, but not Dr.Max or Anna/Max.
func (s *scanner) endsIdentifier(i int) bool {
	mark, before := &s.tokens[i-1], &s.tokens[i-2]
	switch mark.First {
	case '$', '\\':
		return true
	case '_':
		return mark.Glued
	case ':':
		return mark.Len > 1
	case '.':
		return s.joined(i-1, ".") && (before.Len > 1 || s.notes[i].setting == code) && !s.is(i-2, title)
	case '/', '&':
		return !before.IsCapital()
	}
	return false
}

// beginsIdentifier recognises Max(, Max=, Max_a, Max::a and Max.a, but not a sentence's end that lacks its space.
func (s *scanner) beginsIdentifier(i int) bool {
	field := s.joined(i+1, ".") && s.tokens[i].Len > 1 && s.tokens[i+2].Shape != lex.Title
	return field || s.joined(i+1, "_") || s.isMark(i+1, "({[=") || s.isMark(i+1, ":") && s.tokens[i+1].Len > 1
}
