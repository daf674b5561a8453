package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/guard/pii"
)

func piiScan(stdin string, args ...string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	code = Main(append([]string{"pii", "scan"}, args...), strings.NewReader(stdin), &out, &errs)
	return out.String(), errs.String(), code
}

func TestPIIScanMarksValuesAndDisarmsControlCharacters(t *testing.T) {
	stdout, stderr, code := piiScan("Frau Schröder\r\n\x1b[2J\u009b\u202e eva@example.org")
	if want := "Frau [PERSON: Schröder]\n\ufffd[2J\ufffd\ufffd [EMAIL: eva@example.org]\n"; stdout != want || code != 0 {
		t.Errorf("exit %d with %q, want %q", code, stdout, want)
	}
	if want := "standard input: 1 PERSON, 1 EMAIL\n"; stderr != want {
		t.Errorf("summary %q, want %q", stderr, want)
	}
}

func TestPIIScanColoursValuesForATerminal(t *testing.T) {
	var out strings.Builder
	highlight(&out, []byte("an Eva.\n"), []pii.Span{{Start: 3, End: 6, Type: pii.Person}}, true)
	if want := "an \x1b[30;43mEva\x1b[0;2m PERSON\x1b[0m.\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestPIIScanGoesOnAfterAFileThatItCannotRead(t *testing.T) {
	dir := t.TempDir()
	latin1, utf16 := filepath.Join(dir, "latin1.txt"), filepath.Join(dir, "utf16.txt")
	for path, content := range map[string]string{latin1: "ok\nM\xfcller", utf16: "\xff\xfea\x00@\x00b\x00.\x00n\x00l\x00"} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	stdout, stderr, code := piiScan("", latin1, utf16)
	if want := "==> " + utf16 + " <==\n[EMAIL: a@b.nl]\n"; stdout != want {
		t.Errorf("got %q, want %q", stdout, want)
	}
	if code != 1 || !strings.Contains(stderr, "latin1.txt, line 2: not UTF-8") {
		t.Errorf("exit %d with %q", code, stderr)
	}
}

func TestPIIScanAnswersEachLineWithByteOffsets(t *testing.T) {
	stdin := "\ufeff" + `{"id":"ä","text":"\u00fc a@b.nl"}` + "\r\n\n" +
		`{"id":7,"text":"` + strings.Repeat(" ", 1<<20) + `a@b.nl","lang":"nl"}` + "\n" + `{"id":"c","text":"Frau Schröder"}`
	want := `{"id":"ä","spans":[{"start":3,"end":9,"type":"EMAIL"}]}
{"id":7,"spans":[{"start":1048576,"end":1048582,"type":"EMAIL"}]}
{"id":"c","spans":[]}
`
	if stdout, stderr, code := piiScan(stdin, "--jsonl", "--types", "email,IBAN"); stdout != want || code != 0 {
		t.Errorf("exit %d with %q and %q, want %q", code, stdout, stderr, want)
	}
}

func TestPIIScanNamesTheBadLine(t *testing.T) {
	for line, want := range map[string]string{
		`{"id":"b","text":"cut`: "line 2: not JSON",
		`{"id":"b","body":"x"}`: "line 2: want an object",
		`{"id":"b","text":5}`:   "line 2: want an object",
		"{\"text\":\"\xfc\"}":   "line 2: not UTF-8",
	} {
		if _, stderr, code := piiScan(`{"id":"a","text":""}`+"\n"+line, "--jsonl"); code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d with %q, want %q", line, code, stderr, want)
		}
	}
}

func TestPIIScanRefusesAnUnknownType(t *testing.T) {
	if _, stderr, code := piiScan("", "--types", "name"); code != 1 || !strings.Contains(stderr, "PERSON EMAIL") {
		t.Errorf("exit %d with %q", code, stderr)
	}
}
