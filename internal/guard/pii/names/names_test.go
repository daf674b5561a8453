package names_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

func TestTheEmbeddedModelStaysUnderTenMegabytes(t *testing.T) {
	lexicon, network := names.Embedded()
	if size := len(lexicon) + len(network); size >= 10_000_000 {
		t.Errorf("it has %d bytes", size)
	}
}

func TestALookupFallsBackToTheOtherCase(t *testing.T) {
	form := func(word string, capital bool) names.Form { return names.Form{Key: lex.KeyOf(word), Capital: capital} }
	l := names.NewLexicon(map[names.Form]names.Traits{form("essen", true): 1, form("essen", false): 2, form("anna", true): 3})
	for f, want := range map[names.Form]names.Traits{
		form("essen", true): 1, form("essen", false): 2, form("anna", false): 3, form("bonn", true): 0,
	} {
		if got := l.Lookup(f); got != want {
			t.Errorf("%v has traits %d, want %d", f, got, want)
		}
	}
}

func TestQuantisingBarelyChangesAScore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	rows, output := new([names.Rows][names.Width]float32), new([names.Width]float32)
	features := make([]uint16, 256)
	var hidden [names.Width]float32
	for i := range features {
		features[i] = uint16(255 * i)
		for j := range hidden {
			rows[features[i]][j] = random.Float32() - 0.5
			hidden[j] += rows[features[i]][j]
		}
	}
	var want float32
	for j := range output {
		output[j] = random.Float32() - 0.5
		want += max(hidden[j], 0) * output[j]
	}
	if got := names.NewNetwork(rows, output).Score(features); math.Abs(float64(got-want)) > 0.1 {
		t.Errorf("got %.2f, want %.2f", got, want)
	}
}
