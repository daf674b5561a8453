package lex

import (
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Key is a hash of a token that ignores case, invisible characters, and whether accents are composed. It is FNV-1a
// over the decomposed characters, and the model's files depend on it.
type Key uint64

const (
	seed    Key = 14695981039346656037
	prime   Key = 1099511628211
	inverse Key = 0xce965057aff6957b // of prime
)

func (k Key) add(r rune) Key {
	if r >= latinEnd {
		if unicode.Is(unicode.Cf, r) {
			return k
		}
		return (k ^ Key(unicode.ToLower(r))) * prime
	}
	if r == softHyphen {
		return k
	}
	k = (k ^ Key(latin[r].base)) * prime
	if accent := latin[r].accent; accent != 0 {
		k = (k ^ Key(accent)) * prime
	}
	return k
}

// KeyOf returns the key of a word.
func KeyOf(word string) Key {
	key := seed
	for _, r := range word {
		key = key.add(r)
	}
	return key
}

// Genitive returns the key of the word with an s appended.
func (k Key) Genitive() Key { return k.add('s') }

// Stem undoes Genitive.
func (k Key) Stem() Key { return k*inverse ^ 's' }

const (
	latinEnd   = 0x250 // where the accented Latin letters of Europe end
	softHyphen = '\u00ad'
)

// latin holds those characters taken apart, so that most text needs no search in Unicode's tables.
var latin = func() (table [latinEnd]struct {
	base, accent rune
	class        class
}) {
	for r := range rune(latinEnd) {
		parts := append([]rune(norm.NFD.String(string(r))), 0)
		table[r].base, table[r].accent, table[r].class = unicode.ToLower(parts[0]), parts[1], classify(r)
	}
	return table
}()

// Fold returns r in lower case and without its accent.
func Fold(r rune) rune {
	if r < latinEnd {
		return latin[r].base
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
