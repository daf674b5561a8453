package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/sim"
)

// Any request is refused with an error that a caller can be shown, or becomes JSON.
func FuzzRequests(f *testing.F) {
	for i, from := range callers {
		w, c := newWorld(), asking(true)
		w.converse(f, &c, from, families[2+i%2], twoCalls)
		f.Add(uint8(i), uint8(dialect.Generate), c.in(from).body)
		f.Add(uint8(i), uint8(dialect.Count), hello(from, false).body)
	}
	for _, test := range translations() {
		f.Add(uint8(slices.Index(callers, test.ask.from)), uint8(dialect.Generate), test.ask.body)
	}
	for _, a := range embeddingAsks(1) {
		f.Add(uint8(slices.Index(callers, a.from)), uint8(dialect.Embed), a.body)
	}
	f.Add(uint8(1), uint8(dialect.Generate), `{"model":"m","input":[{"id":"msg_weira_1"}],"tools":[`+codexTools+`]}`)
	f.Fuzz(func(t *testing.T, caller, operation uint8, body string) {
		r, refusal := ask{from: callers[int(caller)%len(callers)], operation: dialect.Operation(operation % 3), body: body}.inspect()
		if refusal != nil {
			return
		}
		for _, to := range targets {
			x, err := dialect.NewExchange(callers[int(caller)%len(callers)], to.codec, r, dialect.Target{Vendor: to.vendor, Model: to.model}, nil)
			if _, refused := errors.AsType[*dialect.Error](err); !refused && !errors.Is(err, dialect.ErrCannotCount) && (err != nil || !json.Valid(x.Body)) {
				t.Fatalf("%s: %v, %+v", to, err, x)
			}
		}
	})
}

// addAnswers seeds a fuzzer with each provider's answers, among them a failing one.
func addAnswers(f *testing.F, stream bool) {
	for i, to := range families {
		w, c := newWorld(), asking(stream)
		for _, reply := range []sim.Reply{twoCalls, {Text: "one two", Fault: sim.Overloaded, FaultAfter: 1}} {
			w.Script(reply)
			f.Add(uint8(i), uint8(7), w.send(mustPrepare(f, c.in(callers[(i+1)%len(callers)]), to), to).Body.Bytes())
		}
	}
}

// Any stream gives the same events and the same end wherever it is cut.
func FuzzStreams(f *testing.F) {
	addAnswers(f, true)
	f.Add(uint8(3), uint8(1), []byte("[{\"candidates\":[{\"content\":{\"parts\":[{\"text\":\"\\\"]\"}]},\"finishReason\":1}]}\r\n]"))
	f.Add(uint8(0), uint8(1), []byte(": hi\r\r"+sse(calling(fragment("0", "a", "apply_patch", `{"input":"x"}`)), "[DONE]")))
	f.Add(uint8(1), uint8(1), []byte(sse(`{"type":"response.output_text.delta","output_index":1,"delta":"a"}`,
		`{"type":"response.output_item.added"}`, `{"type":"response.output_text.delta","delta":"for an item that was not given"}`)))
	requests := fuzzedRequests(true)
	f.Fuzz(func(t *testing.T, provider, size uint8, stream []byte) {
		for i, from := range callers {
			run := func(sizes ...int) ([]byte, error) {
				x, _ := dialect.NewExchange(from, families[int(provider)%len(families)].codec, requests[i], dialect.Target{Model: "m"}, nil)
				out, err := deliver(x, true, stream, sizes...)
				if transcript := x.Transcript(nil); !json.Valid(transcript) {
					t.Fatalf("%s: the transcript is %s", from.Name(), transcript)
				}
				if !x.Native {
					events(t, out) // fails on any that is not JSON
				}
				return bytes.TrimRight(out, "\r\n"), err
			}
			whole, wholeErr := run()
			if cut, cutErr := run(1 + int(size)); !bytes.Equal(whole, cut) || (wholeErr == nil) != (cutErr == nil) {
				t.Fatalf("%s: whole gives %q, %v, but cut %q, %v", from.Name(), whole, wholeErr, cut, cutErr)
			}
		}
	})
}

func fuzzedRequests(stream bool) (requests []*dialect.Request) {
	for _, from := range callers {
		a := hello(from, stream)
		if from == resp {
			a = a.plus(`"tools":[` + codexTools + `]`)
		}
		r, _ := a.inspect()
		requests = append(requests, r)
	}
	return requests
}

// Any plain body is a failure, or becomes JSON with usage that is not negative.
func FuzzAnswers(f *testing.F) {
	addAnswers(f, false)
	f.Add(uint8(0), uint8(dialect.Embed), []byte(`{"data":[{"embedding":"AAAAQA=="}],"usage":{"total_tokens":1}}`))
	f.Add(uint8(3), uint8(dialect.Embed), []byte(`{"predictions":[{"embeddings":{"values":[1e-3]}}]}`))
	generate := fuzzedRequests(false)
	embed, _ := embeddingAsks(1)[1].inspect()
	embedOne, _ := embeddingAsks(1)[3].inspect()
	f.Fuzz(func(t *testing.T, provider, operation uint8, body []byte) {
		if f := dialect.ReadFailure(500, body); f.Message == "" {
			t.Fatal("a failure has no message")
		}
		requests := generate
		if dialect.Operation(operation) == dialect.Embed {
			requests = []*dialect.Request{embed, embed, embed, embedOne}
		}
		for i, from := range callers {
			x, err := dialect.NewExchange(from, families[int(provider)%len(families)].codec, requests[i], dialect.Target{Model: "m"}, nil)
			if err != nil {
				continue
			}
			out, err := x.Whole(nil, body)
			u := x.Answer.Usage
			if err == nil && !json.Valid(out) || min(u.Input, u.CacheRead, u.CacheWrite, u.CacheWriteLong, u.Output-u.Reasoning, u.Reasoning, u.WebSearches) < 0 {
				t.Fatalf("%s: %s, %+v", from.Name(), out, u)
			}
		}
	})
}
