package lex_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

func split(text string) []lex.Token {
	tokens := lex.Split(nil, []byte(text), 0)
	return tokens[lex.Pad : len(tokens)-lex.Pad]
}

func TestTokensHaveShapes(t *testing.T) {
	const text = `Anna McAdams,,NATO getName 12a 2024--\nübel`
	shapes := [...]string{"lower", "title", "upper", "mixed", "digits", "alnum", "mark", "newline"}
	var got []string
	for _, token := range split(text) {
		got = append(got, fmt.Sprint(shapes[token.Shape], ":", text[token.Start:token.End]))
	}
	const want = `title:Anna title:McAdams mark:, mark:, upper:NATO mixed:getName alnum:12a digits:2024 mark:-- newline:\n lower:übel`
	if got := strings.Join(got, " "); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestEverySpellingOfAWordHasOneKey(t *testing.T) {
	want := lex.KeyOf("müller")
	for _, spelling := range []string{"Müller", "MÜLLER", "Mu\u0308ller", `M\u00fcller`, "M&uuml;ller", "\x1b[1;31mMüller\x1b[0m", "Mül\u00adler", "Mül\u200bler"} {
		if tokens := split(spelling); len(tokens) != 1 || tokens[0].Key != want || tokens[0].Len != 6 {
			t.Errorf("%q gives %+v", spelling, tokens)
		}
	}
	if lex.KeyOf("muller") == want {
		t.Error("an accent makes no difference")
	}
	if genitive := lex.KeyOf("müllers"); want.Genitive() != genitive || genitive.Stem() != want {
		t.Error("the genitive's key is not derived from the word's, or the reverse")
	}
}
