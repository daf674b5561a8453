package pii

import (
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

// Aliases returns the further forms under which a found value must be masked in other texts. For a person they are the
// surname with its particles and each part of the name alone and in the genitive, but never a form that is an ordinary
// word. For an address it is the first line, and for an account, card or id the number without its spaces.
func Aliases(t Type, value string) []string {
	var aliases []string
	switch t {
	case Person:
		aliases = nameAliases(value)
	case Address:
		line, _, _ := strings.Cut(strings.ReplaceAll(value, "\n", ","), ",")
		if line = strings.TrimSpace(line); strings.ContainsFunc(line, isDigit) && len(line) >= 8 {
			aliases = append(aliases, line)
		}
	case IBAN, CreditCard, NationalID:
		aliases = append(aliases, strings.Join(strings.Fields(value), ""))
	}
	slices.Sort(aliases)
	return slices.DeleteFunc(slices.Compact(aliases), func(alias string) bool { return alias == value })
}

func nameAliases(name string) (aliases []string) {
	tokens := lex.Split(nil, []byte(name), 0)
	for i := range tokens {
		t := &tokens[i]
		if roleOf(t)&particle != 0 && roleOf(&tokens[i-1])&particle == 0 && !t.Glued && t.End < len(name) &&
			!isNameWord(t) {
			aliases = append(aliases, name[t.Start:])
		}
		if !isNameWord(t) || t.Len < 3 || isOrdinary(t.Key) {
			continue
		}
		word := name[t.Start:t.End]
		aliases = append(aliases, word)
		if t.Shape == lex.Title && !strings.ContainsAny(word[len(word)-1:], "sxz") && !isOrdinary(t.Key.Genitive()) {
			aliases = append(aliases, word+"s")
		}
	}
	return aliases
}

func isOrdinary(word lex.Key) bool {
	return lexicon.Lookup(names.Form{Key: word, Capital: true}).IsOrdinary()
}
