package mask

import (
	"unicode"
	"unicode/utf8"
)

// A class is a sort of character that forms words with its like.
type class uint8

const (
	single class = iota
	letter       // of a script that puts spaces between its words
	digit
)

func classOf(r rune) class {
	const firstIdeograph = 0x2e80
	switch {
	case 'a' <= r|0x20 && r|0x20 <= 'z', utf8.RuneSelf <= r && r < firstIdeograph && unicode.IsLetter(r):
		return letter
	case '0' <= r && r <= '9':
		return digit
	}
	return single
}

// IsBoundary reports whether an offset lies neither between two letters nor between two digits.
func IsBoundary(text []byte, at int) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	c := classOf(before)
	return c == single || c != classOf(after)
}

// nextBoundary returns the end of the word, number or single character at an offset.
func nextBoundary(text []byte, at int) int {
	r, size := utf8.DecodeRune(text[at:])
	c := classOf(r)
	for at += size; c != single && at < len(text); at += size {
		if size = 1; c == letter && text[at]-'a' < 26 { // most bytes of most words
			continue
		}
		if r, size = utf8.DecodeRune(text[at:]); classOf(r) != c {
			break
		}
	}
	return at
}
