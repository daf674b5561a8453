package journal_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/record/journal"
)

func open(t *testing.T, dir string, reached journal.Position) *journal.Journal {
	j, err := journal.Open(dir, reached)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = j.Close() })
	return j
}

func write(t *testing.T, j *journal.Journal, text string) journal.Position {
	p, err := j.Append(append(make([]byte, journal.HeaderSize), text...))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// readAll returns the texts from p on, with "!" for each stretch of damage.
func readAll(t *testing.T, j *journal.Journal, p journal.Position) (texts []string, end journal.Position) {
	for reader := j.NewReader(); ; {
		records, next, err := reader.Read(p, 24)
		switch {
		case errors.Is(err, journal.ErrDamaged) && next > p:
			texts = append(texts, "!")
		case err != nil:
			t.Fatal(err)
		case len(records) == 0:
			return texts, next
		}
		for _, r := range records {
			texts = append(texts, string(r.Data))
		}
		p = next
	}
}

func TestRecordsComeBackInOrderAcrossSegmentsAndRestarts(t *testing.T) {
	dir, want := t.TempDir(), []string{"a", "b", strings.Repeat("x", 17<<20), "c"}
	j := open(t, dir, 0)
	for _, text := range want {
		write(t, j, text)
	}
	j = open(t, dir, 0)
	last := write(t, j, "d")
	if got, _ := readAll(t, j, 0); !slices.Equal(got, append(want, "d")) {
		t.Errorf("got %.10q", got)
	}
	if got, err := j.NewReader().At(last); string(got) != "d" || last.Segment() != 3 {
		t.Errorf("got %q in segment %d, %v", got, last.Segment(), err)
	}
}

func TestRecordsThatShareWritesAreFoundWhereTheirReceiptsSay(t *testing.T) {
	dir, r := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	j := open(t, dir, 0)
	var (
		texts    []string
		receipts []journal.Receipt
		record   []byte
	)
	for i := range 300 {
		texts = append(texts, strconv.Itoa(i)+strings.Repeat("x", r.IntN(1<<r.IntN(22))))
		record = append(append(record[:0], make([]byte, journal.HeaderSize)...), texts[i]...)
		receipts = append(receipts, j.Add(record))
	}
	for _, i := range r.Perm(len(texts)) {
		at, err := receipts[i].Wait()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := journal.Folder(dir).Read(at); err != nil || string(got) != texts[i] {
			t.Fatalf("record %d reads %.10q, %v", i, got, err)
		}
	}
	if got, end := readAll(t, j, 0); !slices.Equal(got, texts) || end.Segment() < 2 {
		t.Errorf("read %d records, up to segment %d", len(got), end.Segment())
	}
}

func TestDamageCostsOnlyTheRecordsThatItTouches(t *testing.T) {
	dir := t.TempDir()
	j := open(t, dir, 0)
	for _, text := range []string{"one", "two", "three", "four"} {
		write(t, j, text)
	}
	name := filepath.Join(dir, "0000000001.seg")
	data, _ := os.ReadFile(name)
	data = []byte(strings.Replace(string(data[:len(data)-2]), "two", "tw0", 1))
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	j = open(t, dir, 0)
	write(t, j, "five")
	if got, _ := readAll(t, j, 0); !slices.Equal(got, []string{"one", "!", "three", "!", "five"}) {
		t.Errorf("got %q", got)
	}
}

func TestTrimDeletesWhatIsReadAndPositionsKeepRising(t *testing.T) {
	dir := t.TempDir()
	j := open(t, dir, 0)
	write(t, j, "kept")
	_, end := readAll(t, j, 0)
	for _, keep := range []bool{true, false} {
		err := j.Trim(end, func(uint32) bool { return keep })
		if files, _ := os.ReadDir(dir); err != nil || (len(files) == 1) != keep {
			t.Fatalf("keep is %v: %d files, %v", keep, len(files), err)
		}
	}
	if p := write(t, open(t, t.TempDir(), end), "after a loss"); p <= end {
		t.Errorf("position %x is not after %x", p, end)
	}
	write(t, j, "next")
	if got, _ := readAll(t, j, end); !slices.Equal(got, []string{"next"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzAnySegmentIsReadToItsEnd(f *testing.F) {
	f.Add([]byte("\x09\x00\x00\x00\x30\x43\xd0\xc1a\xff\xff\xff\xff"))
	f.Add(make([]byte, 40))
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "0000000001.seg"), data, 0o600); err != nil {
			t.Fatal(err)
		}
		j := open(t, dir, 0)
		write(t, j, "last")
		if got, _ := readAll(t, j, 0); got[len(got)-1] != "last" {
			t.Errorf("got %q", got)
		}
	})
}
