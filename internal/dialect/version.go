package dialect

import (
	"slices"
	"strings"
	"unicode"
)

// Version returns the first version number after family in a model's name, in hundredths: 450 for
// claude-sonnet-4-5, and 510 for gpt-5.1. A date or a size is not a version.
func Version(name, family string) (number int, ok bool) {
	_, rest, found := strings.Cut(name, family)
	if !found {
		return 0, false
	}
	at := strings.IndexAny(rest, "0123456789")
	if at < 0 || !loneDigit(rest[at:]) {
		return 0, false
	}
	number, rest = int(rest[at]-'0')*100, rest[at+1:]
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == '-') && loneDigit(rest[1:]) {
		number += int(rest[1]-'0') * 10
	}
	return number, true
}

func loneDigit(s string) bool {
	return s[0]-'0' < 10 && (len(s) == 1 || s[1]-'0' >= 10 && s[1] != 'b')
}

// HasWord reports whether a model's name has one of the words whole: gpt-5-pro has "pro", and the
// deployment gpt-5-prod has not.
func HasWord(name string, words ...string) bool {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}
