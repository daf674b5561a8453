package agent

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyAWholeAddressCountsAsGiven(t *testing.T) {
	r := &run{given: []string{`Read a.example/docs, and <source at="https://b.example/x?from=c.example/y"> or [this](https://d.example/).`}}
	for address, want := range map[string]bool{
		"https://a.example/docs": true, "https://a.example/docs/#top": true, "https://b.example/x?from=c.example/y": true, "https://d.example": true,
		"https://a.example/docs?q=secret": false, "https://a.example/d": false, "https://b.example/x": false, "https://c.example/y": false,
		"https://secret.a.example/docs": false,
	} {
		if r.wasGiven(address) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}

func TestToolNamesAreLegalAndDistinct(t *testing.T) {
	long, seen := strings.Repeat("x", 70), map[string]bool{}
	for _, tool := range []string{"a_b", "a.b", "a/b", "ä", long + "1", long + "2"} {
		name := toolName("crm", tool)
		if seen[name] || len(name) > maxToolName || notInToolName.MatchString(name) {
			t.Errorf("%s became %s", tool, name)
		}
		seen[name] = true
	}
}

func TestArgumentsHaveOneReading(t *testing.T) {
	for given, want := range map[string]string{
		"": "{}", `{"to":"x","to":"a\u0040b <c>","n":12345678901234567890}`: `{"n":12345678901234567890,"to":"a@b <c>"}`,
		"null": "", "[]": "", `{"a":`: "", "{}{}": "",
	} {
		if got, err := normal(given); string(got) != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %s, %v", given, got, err)
		}
	}
}

func TestAnAddressIsGivenInAnyQuotationMarks(t *testing.T) {
	for _, text := range []string{"„%s“", "“%s.”", "«\u00a0%s\u00a0»", "`%s`", "**%s**", "(see %s.)"} {
		if r := (&run{given: []string{fmt.Sprintf(text, "https://a.example/docs")}}); !r.wasGiven("https://a.example/docs") {
			t.Errorf("%s does not give it", text)
		}
	}
}
