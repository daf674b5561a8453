package pii

import (
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// is reports whether token i has one of the roles.
func (s *scanner) is(i int, r role) bool { return s.notes[i].role&r != 0 }

// isWord reports whether token i is one of the words.
func (s *scanner) isWord(i int, words ...string) bool {
	for _, word := range words {
		if s.tokens[i].Key == lex.KeyOf(word) {
			return true
		}
	}
	return false
}

// isMark reports whether token i is a run of one of the marks.
func (s *scanner) isMark(i int, marks string) bool {
	if t := &s.tokens[i]; t.Shape == lex.Mark {
		for _, mark := range marks {
			if t.First == mark {
				return true
			}
		}
	}
	return false
}

// skip returns the token after i if i is one of the marks, and otherwise i.
func (s *scanner) skip(i int, marks string) int {
	if s.isMark(i, marks) {
		return i + 1
	}
	return i
}

// endsWith reports whether word i ends in one of the suffixes, which must be folded.
func (s *scanner) endsWith(i int, suffixes [][]rune) bool {
	if !s.tokens[i].IsAlnum() || s.tokens[i].Len > 48 {
		return false
	}
	word := s.fold(i)
next:
	for _, suffix := range suffixes {
		for k := 1; k <= len(suffix); k++ {
			if k > len(word) || word[len(word)-k] != suffix[len(suffix)-k] {
				continue next
			}
		}
		return true
	}
	return false
}

func suffixList(list string) (suffixes [][]rune) {
	for suffix := range strings.FieldsSeq(list) {
		suffixes = append(suffixes, []rune(strings.Map(lex.Fold, suffix)))
	}
	return suffixes
}

// cued reports whether a word of the role heads token i's column, or is among the given number of words before it.
// Fillers do not count, and another number or a blank line uses a cue up.
func (s *scanner) cued(i int, r role, words int) bool {
	if s.notes[i].column&r != 0 {
		return true
	}
	for j := i - 1; j > i-lex.Pad && words > 0; j-- {
		switch t := &s.tokens[j]; {
		case s.is(j, r), r&cueID != 0 && s.isPhrase(j, idPhrases):
			return true
		case t.Shape == lex.Digits, t.IsBreak() && s.tokens[j-1].IsBreak():
			return false
		case t.IsAlnum() && !s.is(j, filler):
			words--
		}
	}
	return false
}

// A phrase is a cue of two words, neither of which would do alone.
type phrase [2]lex.Key

func phrases(list ...string) (all []phrase) {
	for _, words := range list {
		first, second, _ := strings.Cut(words, " ")
		all = append(all, phrase{lex.KeyOf(first), lex.KeyOf(second)})
	}
	return all
}

var idPhrases = phrases("steuer id", "tax id", "national id", "sv nr", "sv nummer", "rv nr", "rv nummer", "social security",
	"national insurance", "s license", "s licence", "driver license", "drivers license", "driving licence")

// isPhrase reports whether token i ends one of the phrases.
func (s *scanner) isPhrase(i int, list []phrase) bool {
	if !s.tokens[i].IsWord() {
		return false
	}
	before := i - 1
	if s.isMark(before, "-_") {
		before--
	}
	return slices.Contains(list, phrase{s.tokens[before].Key, s.tokens[i].Key})
}

// cuedAfter reports whether a word of the role is among the given number of tokens after token i, in its sentence.
func (s *scanner) cuedAfter(i int, r role, tokens int) bool {
	for j := i + 1; j <= i+tokens && !s.tokens[j].IsBreak() && !s.isMark(j, ".,;"); j++ {
		if s.is(j, r) {
			return true
		}
	}
	return false
}

// joined reports whether token i is one of the marks, with no space between it and the letters or digits around it.
func (s *scanner) joined(i int, marks string) bool {
	t := s.tokens
	return t[i].Glued && t[i].Len == 1 && t[i+1].Glued && t[i-1].IsAlnum() && t[i+1].IsAlnum() && s.isMark(i, marks)
}

// embedded reports whether the tokens from first to last are part of something longer: a path, a fraction, a UUID.
func (s *scanner) embedded(first, last int) bool {
	return s.joined(first-1, "._-/+") && !s.is(first-2, cues|filler) || s.joined(last+1, "._-/+@")
}

// inProse reports whether the tokens from first to last stand among words or alone on a line, not among code or figures.
func (s *scanner) inProse(first, last int) bool {
	t := s.tokens
	before, after := first-1, last+1
	for first-before < 4 && s.isMark(before, ":*(|") {
		before--
	}
	for after-last < 4 && s.isMark(after, ".,!?*)|") {
		after++
	}
	spaced := !t[before+1].Glued || !t[first].Glued || s.isMark(before+1, ":")
	opens := t[before].IsWord() && spaced || t[before].IsBreak() && !s.isMark(last+1, ",")
	return opens && (t[after].IsWord() || t[after].IsBreak())
}
