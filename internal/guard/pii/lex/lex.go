// Package lex cuts text into the tokens that the detector's rules, its model and the model's trainer all read.
package lex

import (
	"unicode"
)

// Shape tells what a token is made of.
type Shape uint8

// The shapes. Those up to Mixed are words.
const (
	Lower   Shape = iota // also letters that have no case
	Title                // Anna, A, McAdams, IJzer
	Upper                // ANNA
	Mixed                // camelCase
	Digits               // 2024
	Alnum                // 12a, x86
	Mark                 // a run of one punctuation mark or symbol
	Newline              // one line break
	Edge                 // beyond either end of the text
)

// Token is a word, a number, a mark or a line break. Spaces are not tokens.
type Token struct {
	Start, End int
	Key        Key
	Len        int32 // in runes, combining accents not counted
	First      rune  // folded
	Shape      Shape
	Glued      bool // no space between it and the token before
}

// IsWord reports whether the token consists of letters.
func (t *Token) IsWord() bool { return t.Shape <= Mixed }

// IsAlnum reports whether the token consists of letters or digits.
func (t *Token) IsAlnum() bool { return t.Shape <= Alnum }

// IsCapital reports whether the token is a word written as a name would be.
func (t *Token) IsCapital() bool { return t.Shape == Title || t.Shape == Upper }

// IsBreak reports whether the token ends a line or the text.
func (t *Token) IsBreak() bool { return t.Shape >= Newline }

// Is reports whether the token is the mark r, alone.
func (t *Token) Is(r rune) bool { return t.First == r && t.Len == 1 }

// Pad is the number of Edge tokens that Split puts at either end, so that neighbours need no bounds check.
const Pad = 12

// Split appends the tokens of text[from:] to dst, between two runs of Pad edges.
func Split(dst []Token, text []byte, from int) []Token {
	dst = pad(dst, from)
	glued := false
	for at := from; at < len(text); {
		r, size := rune(text[at]), 1
		if !isPlain(r) {
			r, size = Rune(text, at)
		}
		if r == ' ' {
			at, glued = at+size, false
			continue
		}
		dst = append(dst, Token{Start: at, Glued: glued && r != '\n' && r != '\t'})
		t := &dst[len(dst)-1]
		switch {
		case r == '\n':
			t.End, t.Key, t.Len, t.First, t.Shape = at+size, seed.add(r), 1, r, Newline
		case classOf(r) >= lower:
			t.readWord(text)
		default:
			t.readMark(text, r, size)
		}
		at, glued = t.End, r != '\n' && r != '\t'
	}
	return pad(dst, len(text))
}

func pad(dst []Token, at int) []Token {
	for range Pad {
		dst = append(dst, Token{Start: at, End: at, Shape: Edge})
	}
	return dst
}

func (t *Token) readMark(text []byte, mark rune, size int) {
	t.End, t.Key, t.Len, t.First, t.Shape = t.Start+size, seed.add(mark), 1, mark, Mark
	if mark == ',' || mark == ';' || mark == '\t' {
		return // each may delimit a column
	}
	for t.End < len(text) && text[t.End] == text[t.Start] {
		r, size := Rune(text, t.End)
		if r != mark {
			return
		}
		t.End += size
		t.Len++
	}
}

func (t *Token) readWord(text []byte) {
	var count [classes]int32
	var capitals uint8 // a bit for each of the first eight letters
	at, key, n := t.Start, seed, int32(0)
	for at < len(text) {
		r, size := rune(text[at]), 1
		if !isPlain(r) {
			r, size = Rune(text, at)
		}
		c := classOf(r)
		if c == other {
			break
		}
		at, key = at+size, key.add(r)
		if c == accent {
			continue
		}
		if c == upper {
			capitals |= 1 << n
		}
		if n == 0 {
			t.First = Fold(r)
		}
		count[c]++
		n++
		for ; at < len(text) && text[at]-'a' < 26; at++ { // most of any text, and worth a loop of its own
			key = (key ^ Key(text[at])) * prime
			n++
		}
	}
	t.End, t.Key, t.Len = at, key, n
	switch {
	case count[digit] == n:
		t.Shape = Digits
	case count[digit] > 0:
		t.Shape = Alnum
	case count[upper] == 0:
		t.Shape = Lower
	case count[upper] == 1 && capitals == 1, count[upper] == 2 && n > 3 && hasNamePrefix(text[t.Start:at], capitals):
		t.Shape = Title
	case count[upper] == n:
		t.Shape = Upper
	default:
		t.Shape = Mixed
	}
}

// hasNamePrefix tells McAdams, DiCaprio and IJzerman from camel case.
func hasNamePrefix(word []byte, capitals uint8) bool {
	switch string(word[:2]) {
	case "IJ":
		return true
	case "Mc", "De", "Di", "Da", "Du", "La", "Le":
		return capitals == 0b101
	}
	return capitals == 0b1001 && (string(word[:3]) == "Mac" || string(word[:3]) == "Van")
}

type class uint8

const (
	other  class = iota
	accent       // continues a word without counting: combining marks, soft hyphens, zero-width characters
	lower
	upper
	digit
	classes
)

func classOf(r rune) class {
	if r < latinEnd {
		return latin[r].class
	}
	return classify(r)
}

// classify leaves out the scripts that are written without spaces, so that a value in the midst of them stands alone.
func classify(r rune) class {
	switch {
	case r >= '0' && r <= '9':
		return digit
	case r >= '\u2e80', r >= '\u0e00' && r <= '\u0eff':
		return other
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r):
		return lower
	case unicode.In(r, unicode.Mn, unicode.Cf):
		return accent
	}
	return other
}
