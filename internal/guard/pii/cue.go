package pii

import (
	"strings"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// role is a set of things that a word says about its neighbours.
type role uint32

const (
	cueIBAN role = 1 << iota
)

var roleWords = map[role]string{
	cueIBAN: "iban",
}

var wordRoles = func() map[lex.Key]role {
	roles := map[lex.Key]role{}
	for r, words := range roleWords {
		for word := range strings.FieldsSeq(words) {
			roles[lex.KeyOf(word)] |= r
		}
	}
	return roles
}()

func roleOf(t *lex.Token) role {
	if !t.IsAlnum() || t.Shape == lex.Digits {
		return 0
	}
	return wordRoles[t.Key]
}
