package lex

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Key is a hash of a token that ignores case and accents, composed or not. It is FNV-1a, and the model file depends
// on it.
type Key uint64

const seed Key = 14695981039346656037

func (k Key) add(r rune) Key { return (k ^ Key(r)) * 1099511628211 }

// KeyOf returns the key of a word.
func KeyOf(word string) Key {
	key := seed
	for _, r := range word {
		if classOf(r) != accent {
			key = key.add(Fold(r))
		}
	}
	return key
}

// Genitive returns the key of the word with an s appended.
func (k Key) Genitive() Key { return k.add('s') }

// latinEnd is where the accented Latin letters of Europe end.
const latinEnd = 0x250

var latinFold = func() (table [latinEnd]rune) {
	for r := range table {
		base, _ := utf8.DecodeRuneInString(norm.NFD.String(string(rune(r))))
		table[r] = unicode.ToLower(base)
	}
	return table
}()

// Fold returns r in lower case and without its accent.
func Fold(r rune) rune {
	if r < latinEnd {
		return latinFold[r]
	}
	return unicode.ToLower(r)
}

// Letters appends the folded letters of a word token to dst.
func Letters(dst []rune, text []byte, t *Token) []rune {
	for at := t.Start; at < t.End; {
		r, size := Rune(text, at)
		if classOf(r) != accent {
			dst = append(dst, Fold(r))
		}
		at += size
	}
	return dst
}
