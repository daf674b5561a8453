package tokens

import (
	"unicode"
	"unicode/utf8"
)

// A class is a kind of character. Tokenizers do not merge a run of one with its neighbours, except
// that a word takes along the character before it.
type class int

const (
	gap class = iota // space, punctuation and symbols
	word
	number
)

// A character's weight is the least share of a token that it takes, in a long run of its class.
const (
	token        = 128
	gapWeight    = token / 128
	letterWeight = token / 16
	kanaWeight   = token / 8
	hanWeight    = token / 4
	digitWeight  = token / 4
)

// fewestTokens returns a lower bound on the tokens of text for a tokenizer that is not public: each
// word, number and group of punctuation marks takes at least one, and a long one more. A sixteenth
// is taken off for the few tokens that break this rule.
func fewestTokens(text []byte) int64 {
	var total int64
	var r run
	for _, char := range string(text) {
		class, weight := classify(char, r.class)
		if class != r.class {
			total, r = total+r.tokens(), run{class: class}
		}
		r.weight += weight
		r.visible = r.visible || !unicode.IsSpace(char)
	}
	return (total + r.tokens()) * 15 / 16
}

type run struct {
	class   class
	weight  int64
	visible bool
}

func (r run) tokens() int64 {
	if !r.visible || r.weight == gapWeight { // space may be collapsed, and a lone mark join the next word
		return 0
	}
	return max(1, r.weight/token)
}

func classify(char rune, previous class) (class, int64) {
	switch {
	case char >= utf8.RuneSelf && unicode.Is(unicode.Han, char):
		return word, hanWeight
	case char >= utf8.RuneSelf && unicode.In(char, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
		return word, kanaWeight
	case inWord(char) && (previous == word || unicode.IsLetter(char)):
		return word, letterWeight
	case unicode.IsNumber(char):
		return number, digitWeight
	}
	return gap, gapWeight
}
