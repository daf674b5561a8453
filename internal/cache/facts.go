package cache

import (
	"regexp"
	"strings"
)

// Embeddings barely tell "safe" from "not safe", 2+2 from 2+3, or one masked person from another,
// so these facts of a question must match exactly. Taking too much for a fact only costs a hit,
// and the patterns err that way.
var (
	term = regexp.MustCompile(
		`([\[<]\s*\p{Lu}{2}[^\[\]<>\n]*[\]>])` + // a placeholder
			`|((?:[-*/^%\p{Sm}\p{Sc}]\s*)*[.,]?[A-Za-z]*\pN(?:[.,:]?\pN|[A-Za-z%])*)` + // a number, with operator and unit
			`|[\pL\pM]+(?:['’]t\b)?`) // a word

	// plainNot matches the spellings of "not", which all count as one.
	plainNot = anyOf(`not cannot .+n['’]t (ai|are|ca|could|did|do|does|had|has|have|is|must|should|was|were|wo|would)nt`)

	negation = anyOf(
		`no non none nor never neither nothing nobody nowhere without except`,
		`nicht.* nein kein(e[mnrs]?|s|erlei|esfalls|eswegs)? nie niemals niemand.* nirgend.+ weder ohne außer ausser`,
		`niet niets niks nee geen geenszins nooit nimmer nergens noch zonder behalve`,
		`(un|on|non|dis).{3,} .{3,}(less|los(e[mnrs]?)?|loos|loze)`,
		`(illeg|illi|immo|impo[sl]|impro[bp]|irre|irra|inac|inad|inap|incomp|incon|incor|indir|ined|inef|inel|insec|insuf|inval|invis).+`)

	// notNegation matches common words that only start like a negation.
	notNegation = anyOf(`(under|unter|unser|univers|onder|ont|discu|disp|distan).* until units? united unique online`)

	// numeral matches numbers in words and their arithmetic. German and Dutch write them as compounds.
	numeral = anyOf(
		`zero one two three four five six seven eight nine ten eleven twelve (thir|four|for|fif|six|seven|eigh|nine)(teen|ty)(th)?`,
		`(hundred|thousand|[mb]illion|trillion|dozen)s? half twice first second third (four|fif|six|seven|eigh|nin|ten)th`,
		`null eins (zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn|elf|zwölf)(te[mnrs]?|mal)? .+zehn .*(zig|ßig|hundert|tausend).*`,
		`nul één (twee|drie|vier|vijf|zes|zeven|negen|elf|twaalf)(de)? .*tien .*(twin|der|veer|vijf|zes|zeven|tach|negen)tig .*(honderd|duizend).*`,
		`(milli|bill)(onen|arden?) miljoen miljard halbe?[mnrs]? halve (erste|dritte)[mnrs]? eerste derde`,
		`plus minus times divided mal geteilt keer gedeeld`)
)

// anyOf compiles lists of patterns, separated by spaces, each of which must match a whole word.
func anyOf(lists ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.ReplaceAll(strings.Join(lists, " "), " ", "|") + `)$`)
}

// appendFacts appends the placeholders, numbers and negations of text, in their order.
func appendFacts(dst []byte, text string) []byte {
	for _, match := range term.FindAllStringSubmatch(text, -1) {
		if fact := factOf(match[1], match[2], strings.ToLower(match[0])); fact != "" {
			dst = append(append(dst, fact...), '\n')
		}
	}
	return dst
}

func factOf(placeholder, number, word string) string {
	switch {
	case placeholder != "":
		return placeholder
	case number != "":
		return strings.Join(strings.Fields(number), "")
	case plainNot.MatchString(word):
		return "not"
	case numeral.MatchString(word), negation.MatchString(word) && !notNegation.MatchString(word):
		return word
	}
	return ""
}
