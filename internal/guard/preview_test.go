package guard

import (
	"regexp"
	"testing"
)

func TestAPreviewMarksWhatWouldBeReplacedFlaggedOrBlocked(t *testing.T) {
	const (
		flag  = `{"type":"keyword","name":"watch","keywords":["example","offer"],"action":"flag"}`
		scrub = `{"type":"regex","patterns":["K-\\d+"],"action":"scrub"}`
		block = `{"type":"keyword","name":"codenames","keywords":["bluebird"]}`
	)
	chain := newBench(t, flag, scrub, block, protector).chain
	for _, tt := range []struct{ text, want, blockedBy string }{
		{"", `^$`, ""},
		{"Größe 7", `^Größe 7$`, ""},
		{"Größe: mail ada@example.com the offer K-17.", `^Größe: mail <mask \[EMAIL_\w{12}\]> the <flag > <scrub \[REDACTED\]>\.$`, ""},
		{"On Bluebird", `^On <block >$`, "codenames"},
	} {
		preview, err := chain.Preview(t.Context(), tt.text)
		if err != nil {
			t.Fatal(err)
		}
		var whole, marked string
		for _, s := range preview.Segments {
			if whole += s.Text; s.Action != "" {
				s.Text = "<" + string(s.Action) + " " + s.Replacement + ">"
			}
			marked += s.Text
		}
		if whole != tt.text || !regexp.MustCompile(tt.want).MatchString(marked) || preview.BlockedBy != tt.blockedBy || len(preview.Verdicts) != 4 {
			t.Errorf("%q: %q, %+v", tt.text, marked, preview)
		}
	}
}
