package guard

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A folding makes equal what looks equal: compatibility forms such as full-width letters, composed
// and decomposed accents, and any run of white space. It drops invisible characters.
type folding struct {
	keepCase bool
	// bare also drops accents, and reads look-alike letters and invisible tags as Latin.
	bare bool
}

// fold returns the folded text. If sources is not nil, it gets for each byte of that, and for its
// end, the offset in text of the character that it came from.
func (f folding) fold(text []byte, sources *[]int32) []byte {
	folded := make([]byte, 0, len(text))
	for at, size := 0, 0; at < len(text); at += size {
		if c := text[at]; ' ' < c && c < utf8.RuneSelf {
			if size = 1; c-'A' < 26 && !f.keepCase {
				c += 'a' - 'A'
			}
			folded = append(folded, c)
		} else if c == ' ' && len(folded) > 0 && folded[len(folded)-1] != ' ' {
			folded, size = append(folded, c), 1
		} else {
			var r rune
			r, size = utf8.DecodeRune(text[at:])
			folded = f.appendDecomposed(folded, r, text[at:at+size])
		}
		for sources != nil && len(*sources) < len(folded) {
			*sources = append(*sources, int32(at))
		}
	}
	if sources != nil {
		*sources = append(*sources, int32(len(text)))
	}
	return folded
}

func (f folding) appendDecomposed(dst []byte, r rune, encoded []byte) []byte {
	if r >= utf8.RuneSelf {
		if parts := norm.NFKD.Properties(encoded).Decomposition(); parts != nil {
			for _, part := range string(parts) {
				dst = f.appendRune(dst, part)
			}
			return dst
		}
	}
	return f.appendRune(dst, r)
}

const firstTag, lastTag = 0xe0020, 0xe007e // invisible twins of ASCII

func (f folding) appendRune(dst []byte, r rune) []byte {
	if f.bare && firstTag <= r && r <= lastTag {
		r -= firstTag - ' '
	}
	if unicode.IsSpace(r) {
		if len(dst) > 0 && dst[len(dst)-1] == ' ' {
			return dst
		}
		return append(dst, ' ')
	}
	if !f.keepCase {
		r = unicode.ToLower(unicode.ToUpper(r))
	}
	switch {
	case unicode.Is(unicode.Cf, r), f.bare && unicode.Is(unicode.Mn, r):
		return dst
	case r == 'ß' && !f.keepCase:
		return append(dst, "ss"...)
	case f.bare && lookalikes[r] != 0:
		return append(dst, lookalikes[r])
	}
	return utf8.AppendRune(dst, r)
}

// lookalikes are the Cyrillic and Greek letters that pass for Latin ones.
var lookalikes = map[rune]byte{
	'а': 'a', 'е': 'e', 'о': 'o', 'р': 'p', 'с': 'c', 'у': 'y', 'х': 'x', 'і': 'i', 'ј': 'j', 'ѕ': 's', 'к': 'k', 'м': 'm', 'т': 't',
	'α': 'a', 'ε': 'e', 'ι': 'i', 'ο': 'o', 'ρ': 'p', 'υ': 'u', 'ν': 'v', 'κ': 'k', 'τ': 't',
}
