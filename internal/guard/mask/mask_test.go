package mask

import (
	"slices"
	"strings"
	"testing"
)

func TestTheDictionaryFindsWholeWordsAndKeepsTheirFirstOrigin(t *testing.T) {
	d := NewDictionary[int](6)
	for origin, value := range []string{"Wu", "10.0.0.1", "Weg 1", "Weg 1 Nord", "Wu", "x"} {
		d.Add(Forms("TERM", []byte(value)), origin)
	}
	const text = "Wu, Wurst, x, 10.0.0.12, ip10.0.0.1, Weg 1 Nordost, Weg 1 Nord, ÄWu, 是Wu"
	var found []string
	var origins []int
	for m := range d.Matches([]byte(text)) {
		found, origins = append(found, text[m.Start:m.End]), append(origins, m.Origin)
	}
	if strings.Join(found, "|") != "Wu|10.0.0.1|Weg 1|Weg 1 Nord|Wu" || !slices.Equal(origins, []int{0, 1, 2, 3, 0}) {
		t.Error(found, origins)
	}
}

func FuzzEveryPlaceholderIsFoundAndHeldWhileItIsCut(f *testing.F) {
	f.Add("a [b] [", "Date of birth", "value")
	f.Add("[PERSON_a1", strings.Repeat("x_", 40), "")
	f.Add("", "a"+strings.Repeat(" ", 40)+"b", "")
	f.Fuzz(func(t *testing.T, before, name, value string) {
		m := NewMap(nil)
		for _, digits := range []int{shortDigits, usualDigits, longDigits} {
			placeholder := m.spell(Label(name), []byte(value), digits)
			text, last := []byte(before+placeholder), ""
			for start, end := range Placeholders(text) {
				last = string(text[start:end])
			}
			if last != placeholder || Unfinished(text) != len(text) || Label(LabelOf([]byte(last))) != Label(name) {
				t.Fatalf("found %q in %q", last, text)
			}
			for cut := len(before) + 1; cut < len(text); cut++ {
				if Unfinished(text[:cut]) != len(before) {
					t.Errorf("%q is not held", text[:cut])
				}
			}
		}
	})
}
