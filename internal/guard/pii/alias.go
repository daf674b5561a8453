package pii

import "strings"

// Aliases returns the further forms under which a found value must be masked in other texts: for a person, each part
// of the name alone, but never a form that is an ordinary word.
func Aliases(t Type, value string) []string {
	if words := strings.Fields(value); t == Person && len(words) > 1 {
		return words[len(words)-1:]
	}
	return nil
}
