package pii_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/weir-gateway/weir/internal/guard/pii"
)

const letter = `Sehr geehrte Frau Schröder,
Herr Jan de Vries (geb. 03.05.1980, BSN 111222333), Kerkstraat 1, 1017 GA Amsterdam, zahlt von NL91 ABNA 0417 1643 00
oder mit 4111 1111 1111 1111. Er schrieb von 84.112.9.201 als jan@example.nl, Tel. +31 6 12345679, Passwort: Welkom01
`

func typesOf(spans []pii.Span) (types []pii.Type) {
	for _, span := range spans {
		types = append(types, span.Type)
	}
	return types
}

func TestOnlyTheTypesAskedForAreReturned(t *testing.T) {
	all := pii.Detect(nil, []byte(letter), pii.All)
	for _, wanted := range pii.Types {
		want := slices.DeleteFunc(slices.Clone(all), func(span pii.Span) bool { return span.Type != wanted })
		if got := pii.Detect(nil, []byte(letter), pii.SetOf(wanted)); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v and at least one", wanted, got, want)
		}
	}
	if pii.SetOf(pii.Types...) != pii.All {
		t.Error("All is not the set of Types")
	}
}

func TestSpansAreAppended(t *testing.T) {
	earlier := []pii.Span{{Start: 0, End: 100, Type: pii.Secret}}
	got := typesOf(pii.Detect(earlier, []byte("eva@example.org"), pii.All))
	if want := []pii.Type{pii.Secret, pii.Email}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAValueIsFoundWhereverALongTextIsCut(t *testing.T) {
	const window = 32 << 10
	want := pii.Detect(nil, []byte(letter), pii.All)
	for cut := range len(letter) {
		before := window - cut
		got := pii.Detect(nil, []byte(strings.Repeat(" ", before-1)+"\n"+letter), pii.All)
		for i := range got {
			got[i].Start, got[i].End = got[i].Start-before, got[i].End-before
		}
		if !slices.Equal(got, want) {
			t.Fatalf("cut after %q:\n got %v\nwant %v", letter[:cut], got, want)
		}
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	want := pii.Detect(nil, []byte(letter), pii.All)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			for range 20 {
				if got := pii.Detect(nil, []byte(letter), pii.All); !slices.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			}
		})
	}
	calls.Wait()
}

// hostile holds pieces that, repeated, make the rules work hardest.
var hostile = []string{
	"1 ", "1.", "0 12-", "A ", "Anna ", "A. ", "van der ", "a@", "a.b-", "DE12 ", "Tel 1 ", "Weg 1, ", "1 Aa Bb, ", "sk-", "eyJ.",
	"password=", "a://", "-----BEGIN PRIVATE KEY-----", "2001:", "name,", `\u00e4`, "\u0308", "\xff", "a", "(", "\n",
}

func FuzzDetect(f *testing.F) {
	f.Add([]byte(letter))
	f.Add([]byte("name;bsn\nEva;111222333\nx := f(\"a://b:c@d.ef\") // 12 Baker St., Apt. 4, Austin, TX 78701\n"))
	for _, piece := range hostile {
		f.Add([]byte(strings.Repeat(piece, 40)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		spans := pii.Detect(nil, text, pii.All)
		at := 0
		for _, span := range spans {
			if span.Start < at || span.End <= span.Start || span.End > len(text) || !slices.Contains(pii.Types, span.Type) {
				t.Fatalf("span %v after offset %d in %d bytes", span, at, len(text))
			}
			value := text[span.Start:span.End]
			if utf8.Valid(text) && !utf8.Valid(value) {
				t.Fatalf("span %v cuts a rune", span)
			}
			if slices.Contains(pii.Aliases(span.Type, string(value)), "") {
				t.Fatalf("%q has an empty alias", value)
			}
			at = span.End
		}
		if again := pii.Detect(nil, text, pii.All); !slices.Equal(again, spans) {
			t.Fatalf("first %v, then %v", spans, again)
		}
	})
}

func BenchmarkDetect(b *testing.B) {
	const size = 256 << 10
	run := func(name string, sample []byte) {
		text := bytes.Repeat(sample, size/len(sample)+1)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			var spans []pii.Span
			for b.Loop() {
				spans = pii.Detect(spans[:0], text, pii.All)
			}
		})
	}
	prose, _ := unmark(string(concatenate(b, "testdata/prose-*.txt"))+letter, pii.Person)
	run("prose", prose)
	run("code", concatenate(b, "../../*/*.go"))
	var mixture []byte
	for i, piece := range hostile {
		mixture = append(mixture, strings.Repeat(piece, size/len(hostile)/len(piece))...)
		mixture = fmt.Appendf(mixture, "\n%d@example.org\n", i)
	}
	run("hostile", mixture)
}

func concatenate(b *testing.B, pattern string) (all []byte) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		all = append(all, content...)
	}
	return all
}
