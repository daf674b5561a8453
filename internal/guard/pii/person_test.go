package pii_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/guard/pii"
)

func TestNamesAreFoundWhole(t *testing.T) {
	check(t, pii.Person,
		"Sehr geehrte Frau Dr. ⟦Müller-Lüdenscheidt⟧,",
		"Bitte ⟦Hans-Peter von Hohenstein⟧ anrufen.",
		"Das hat ⟦Ju\u0308rgen Scha\u0308fer⟧ gesagt, nicht ⟦Petra\u00a0Neumann⟧.",
		"Geachte mevrouw ⟦de Vries⟧, de heer ⟦P.J. van 't Hof⟧ belde.",
		"Ik sprak ⟦Jan van der Berg⟧ van Philips.",
		"Ask ⟦Siobhan O'Connor⟧ or ⟦John F. McAdams⟧'s assistant.",
		"Getekend door ⟦Maria Zwart-de Lange⟧ en ⟦Corné van Zeijl⟧.",
		"Ansprechpartner(in): ⟦Katrin⟧\nKunde(privat): ⟦Tobias⟧",
		"Viele Grüße\n⟦Katrin⟧",
		"**⟦Anna Schmidt⟧** und _⟦Mehmet Yılmaz⟧_",
		`{"note":"Hallo,\n⟦J\u00fcrgen Becker⟧ kommt.","last_name":"⟦Sommer⟧"}`,
		"Nachname;Vorname;Ort\n⟦Koch⟧;⟦Ernst⟧;Essen",
		"user := User{Name: \"⟦Anna Schmidt⟧\"} // reported by ⟦Peter Jansen⟧",
	)
}

func TestANameIsCarriedThroughTheText(t *testing.T) {
	filling := strings.Repeat("Das ist ein Satz ohne Namen. ", 3000)
	check(t, pii.Person,
		"Akte ⟦Wrobelski⟧. "+filling+"Frau ⟦Jana Wrobelski⟧ kam. ⟦Wrobelskis⟧ Akte, ⟦WROBELSKI⟧, ⟦wrobelski⟧.",
		"Herr ⟦Koch⟧ kam. Später ging ⟦Koch⟧ wieder. Der Koch blieb.",
	)
}

func TestIdentifiersAreNoNames(t *testing.T) {
	check(t, pii.Person,
		"type Walker struct {\n\tMax int\n\tLinger Duration\n}\n\nfunc (w *Walker) Mark(parent Node) { w.Max++ }",
		"from sympy import Mul\nclass JohnSmithFactory(Peter):\n    alice = bob.Martin(frank_miller)",
		"See /home/Peter/src and docs.Martin.de or getPeterMeyer().",
		"You are Claude Code, made by Anthropic. Ask Claude or Gemini.",
		"Die Firma Siemens liefert nach Berlin.",
	)
}

func TestAliases(t *testing.T) {
	for _, c := range []struct {
		t     pii.Type
		value string
		want  []string
	}{
		{pii.Person, "Jana Wrobelski", []string{"Jana", "Janas", "Wrobelski", "Wrobelskis"}},
		{pii.Person, "J. van der Berg", []string{"van der Berg"}},
		{pii.Person, "Will Brown", nil},
		{pii.Person, "A. Koch", nil},
		{pii.Person, "T. Müller", []string{"Müller", "Müllers"}},
		{pii.Address, "Hauptstraße 12\n10115 Berlin", []string{"Hauptstraße 12"}},
		{pii.IBAN, "NL91 ABNA 0417 1643 00", []string{"NL91ABNA0417164300"}},
		{pii.IBAN, "NL91ABNA0417164300", nil},
		{pii.Email, "anna@example.org", nil},
	} {
		if got := pii.Aliases(c.t, c.value); !slices.Equal(got, c.want) {
			t.Errorf("Aliases(%s, %q) = %q, want %q", c.t, c.value, got, c.want)
		}
	}
}

// tally counts names by overlap.
type tally struct{ want, got, found, right float64 }

func (n *tally) add(text []byte, want []pii.Span) {
	overlapping := func(spans, others []pii.Span) (count float64) {
		for _, a := range spans {
			if slices.ContainsFunc(others, func(b pii.Span) bool { return a.Start < b.End && b.Start < a.End }) {
				count++
			}
		}
		return count
	}
	got := pii.Detect(nil, text, pii.SetOf(pii.Person))
	want = slices.DeleteFunc(want, func(span pii.Span) bool { return span.Type != pii.Person })
	n.want, n.got = n.want+float64(len(want)), n.got+float64(len(got))
	n.found, n.right = n.found+overlapping(want, got), n.right+overlapping(got, want)
}

func (n *tally) expect(t *testing.T, set string, floor float64) {
	t.Helper()
	precision, recall := n.right/n.got, n.found/n.want
	f1 := 2 * precision * recall / (precision + recall)
	t.Logf("%s: %.0f names, precision %.3f, recall %.3f, F1 %.3f", set, n.want, precision, recall, f1)
	if !(f1 >= floor) {
		t.Errorf("%s: F1 is %.3f, want at least %.2f", set, f1, floor)
	}
}

// The fixtures are model-written and model-labelled, and were not trained on.
func TestNamesInModernProse(t *testing.T) {
	for _, language := range []string{"de", "nl", "en"} {
		content, err := os.ReadFile("testdata/prose-" + language + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		var n tally
		for paragraph := range strings.SplitSeq(string(content), "\n\n") {
			n.add(unmark(paragraph, pii.Person))
		}
		n.expect(t, language, 0.9)
	}
}

func TestNamesInRealText(t *testing.T) {
	content, err := os.ReadFile("../../../../shared/data/pii/dev.jsonl")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the labelled texts are not in ../shared/data/pii")
	} else if err != nil {
		t.Fatal(err)
	}
	sets := map[string]tally{}
	for line := range bytes.Lines(content) {
		var labelled struct {
			ID, Text string
			Spans    []pii.Span
		}
		if err := json.Unmarshal(line, &labelled); err != nil {
			t.Fatal(err)
		}
		set, _, _ := strings.Cut(labelled.ID, "-")
		n := sets[set]
		n.add([]byte(labelled.Text), labelled.Spans)
		sets[set] = n
	}
	for set, floor := range map[string]float64{"germeval": 0.83, "pud": 0.85, "ewt": 0.83, "openboek": 0.8} {
		n := sets[set]
		n.expect(t, set, floor)
	}
}
