package main

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

var testCorpus = sync.OnceValue(newCorpus)

func testBody(s scenario, id uint64) string {
	return testCorpus().fill(s.template("bench-model", testCorpus()), id)
}

func TestEveryDialectSendsValidJSONOfTheStatedSize(t *testing.T) {
	for _, s := range scenarios() {
		want := smallSize
		if s.load == large {
			want = largeSize
		}
		if body := testBody(s, 1); len(body) != want || !json.Valid([]byte(body)) || !utf8.ValidString(body) {
			t.Errorf("%v: %d bytes, want %d of valid JSON: %.300s", s, len(body), want, body)
		}
	}
}

func TestLargeRequestsCompressAboutSixfoldWithZstd(t *testing.T) {
	encoder, err := zstd.NewWriter(nil) // at its default level
	if err != nil {
		t.Fatal(err)
	}
	for _, caller := range []*dialect{chat, responses, messages, gemini} {
		body := []byte(testBody(scenario{large, caller, toOpenAI}, 1))
		ratio := largeSize / float64(len(encoder.EncodeAll(body, nil)))
		t.Logf("%s: zstd %.2f, s2 %.2f", caller.name, ratio, largeSize/float64(len(s2.Encode(nil, body))))
		if ratio < 5.5 || ratio > 6.5 {
			t.Errorf("%s compresses %.2f-fold", caller.name, ratio)
		}
	}
}

func TestLargeRequestsNeedEscapingAsRealOnesDo(t *testing.T) {
	body := testBody(scenario{large, chat, toOpenAI}, 1)
	for _, part := range []string{`\n`, `\t`, `\"`, `\\`, "’", "ü"} {
		if n := strings.Count(body, part); n < 20 {
			t.Errorf("%s occurs %d times", part, n)
		}
	}
}

func TestEveryCodecIsTimedInTranslationUnderEveryLoad(t *testing.T) {
	for _, l := range []load{small, large, streamed} {
		callers, providers := map[*dialect]bool{}, map[*dialect]bool{}
		for _, s := range scenarios() {
			if s.load == l && s.caller != s.provider.dialect {
				callers[s.caller], providers[s.provider.dialect] = true, true
			}
		}
		if len(callers) != 4 || len(providers) != 5 {
			t.Errorf("%s has %d callers and %d providers", l, len(callers), len(providers))
		}
	}
}
