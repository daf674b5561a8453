package conformance

import (
	"bytes"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/anthropic"
	"github.com/weir-gateway/weir/internal/dialect/bedrock"
	"github.com/weir-gateway/weir/internal/dialect/gemini"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/dialect/responses"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/sim"
)

// failer is what helpers need of a test, be it a plain one or a property.
type failer interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

var (
	chat     = openai.Codec{}
	resp     = responses.Codec{}
	messages = anthropic.Codec{}
	google   = gemini.Codec{}
	converse = bedrock.Codec{}
	callers  = []dialect.Caller{chat, resp, messages, google}
)

// A target is a model at one of the simulator's providers.
type target struct {
	codec               dialect.Provider
	vendor, base, model string
}

func (to target) String() string { return to.vendor + " " + string(to.codec.Name()) + " " + to.model }

func (to target) with(model string) target {
	to.model = model
	return to
}

const vertexBase = "/vertex/v1/projects/" + sim.VertexProject + "/locations/global/publishers/"

var (
	toChat         = target{chat, "openai", "/openai/v1", "gpt-4o"}
	toResponses    = target{resp, "openai", "/openai/v1", "gpt-5.4"}
	toClaude       = target{messages, "anthropic", "/anthropic/v1", "claude-sonnet-4-5"}
	toGemini       = target{google, "gemini", "/gemini/v1beta", "gemini-3-flash-preview"}
	toBedrock      = target{converse, "bedrock", "/bedrock", "eu.anthropic.claude-sonnet-4-5-20250929-v1:0"}
	toMistral      = target{chat, "mistral", "/mistral/v1", "mistral-large-latest"}
	toOpenRouter   = target{chat, "openrouter", "/openrouter/api/v1", "anthropic/claude-sonnet-4.5"}
	toCustom       = target{chat, "custom", "/compatible/v1", "qwen3-32b"}
	toVertex       = target{google, "vertex", vertexBase + "google", "gemini-2.5-pro"}
	toVertexClaude = target{messages, "vertex", vertexBase + "anthropic", "claude-opus-4-6"}

	// families has one target for each provider's dialect, and targets adds those with other rules.
	families = []target{toChat, toResponses, toClaude, toGemini, toBedrock}
	targets  = append(slices.Clip(families),
		toChat.with("gpt-5.6-sol"), toMistral, toOpenRouter, toCustom, toResponses.with("gpt-4.1"), toResponses.with("gpt-6-astra"),
		toClaude.with("claude-opus-5-5"), toVertexClaude, toVertex, toGemini.with("gemini-4-neon"), toBedrock.with("eu.amazon.nova-2-lite-v1:0"))
)

// forPairs runs f for every caller and each of the targets.
func forPairs(t *testing.T, targets []target, f func(t *testing.T, from dialect.Caller, to target)) {
	for _, from := range callers {
		for _, to := range targets {
			t.Run(string(from.Name())+" to "+to.String(), func(t *testing.T) { f(t, from, to) })
		}
	}
}

// An ask is a request as it reaches the gateway.
type ask struct {
	from      dialect.Caller
	body      string
	operation dialect.Operation
	stream    bool   // for Gemini, which says it in the path
	array     bool   // for Gemini: a stream without alt=sse
	method    string // for Gemini
	header    http.Header
}

// hello returns the smallest request of a dialect.
func hello(from dialect.Caller, stream bool) ask {
	return conversation{turns: []turn{{user: "Hello"}}, stream: stream}.in(from)
}

// plus adds members to the body.
func (a ask) plus(members string) ask {
	a.body = "{" + members + "," + a.body[1:]
	return a
}

func (a ask) inspect() (*dialect.Request, error) {
	body, err := new(jsondoc.Doc).ParseStrict([]byte(a.body))
	if err != nil {
		return nil, dialect.Invalid("", "%v", err)
	}
	r := &dialect.Request{Operation: a.operation, Body: body, Header: a.header}
	if a.from == google {
		if r.Model, r.Method, r.Stream = "m", a.method, a.stream; a.stream && !a.array {
			r.Query = "alt=sse"
		}
	}
	return r, a.from.Inspect(r)
}

// A world is a simulator, and the notes that a gateway would keep for one caller.
type world struct {
	*sim.Server
	notes   map[string]dialect.Note
	recalls int
}

func newWorld() *world {
	return &world{Server: sim.New(sim.Options{Keep: 10}), notes: map[string]dialect.Note{}}
}

func (w *world) recall(keys []string) (map[string][]byte, error) {
	w.recalls++
	found := map[string][]byte{}
	for _, key := range keys {
		if note, ok := w.notes[key]; ok {
			found[key] = note.Data
		}
	}
	return found, nil
}

func (w *world) prepare(a ask, to target) (*dialect.Exchange, error) {
	r, err := a.inspect()
	if err != nil {
		return nil, err
	}
	t := dialect.Target{Vendor: to.vendor, Model: to.model, AnswerID: rand.Text(), Now: time.Unix(1798761600, 0), Recall: w.recall}
	return dialect.NewExchange(a.from, to.codec, r, t, nil)
}

// prepare returns the exchange for a request that refers to no notes.
func prepare(a ask, to target) (*dialect.Exchange, error) { return new(world).prepare(a, to) }

func mustPrepare(t failer, a ask, to target) *dialect.Exchange {
	t.Helper()
	x, err := prepare(a, to)
	if err != nil {
		t.Fatalf("%s to %s: %v", a.from.Name(), to, err)
	}
	return x
}

// send gives the simulator the request of x.
func (w *world) send(x *dialect.Exchange, to target) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, to.base+x.Path, bytes.NewReader(x.Body))
	maps.Copy(request.Header, x.Header)
	request.Header.Set("Content-Type", "application/json")
	if to.codec == google || to.vendor == "vertex" {
		request.Header.Set("X-Goog-Api-Key", "key")
	} else {
		request.Header.Set("Authorization", "Bearer key")
	}
	recorder := httptest.NewRecorder()
	w.ServeHTTP(recorder, request)
	return recorder
}

// call makes a whole attempt, which must succeed, and returns what the caller gets.
func (w *world) call(t failer, a ask, to target) (*dialect.Exchange, []byte) {
	t.Helper()
	x, err := w.prepare(a, to)
	if err != nil {
		t.Fatalf("%s to %s: %v", a.from.Name(), to, err)
	}
	answer := w.send(x, to)
	if answer.Code != http.StatusOK {
		t.Fatalf("%s refused %s: %s", to, x.Body, answer.Body)
	}
	out, err := deliver(x, a.stream, answer.Body.Bytes())
	if err != nil {
		t.Fatalf("reading %s: %v", answer.Body, err)
	}
	w.keepNotes(x)
	return x, out
}

func (w *world) keepNotes(x *dialect.Exchange) {
	for _, note := range x.TakeNotes() {
		w.notes[note.Key] = note
	}
}

func (w *world) lastCall() sim.Call {
	calls := w.Calls()
	return calls[len(calls)-1]
}

// deliver passes a provider's answer through x. A stream is cut into pieces of the given sizes, in
// turn, each in a buffer that is spoiled afterwards as a real one is reused.
func deliver(x *dialect.Exchange, stream bool, body []byte, sizes ...int) (out []byte, err error) {
	if !stream {
		return x.Whole(nil, body)
	}
	for i := 0; len(body) > 0; i++ {
		n := len(body)
		if len(sizes) > 0 {
			n = min(n, sizes[i%len(sizes)])
		}
		piece := bytes.Clone(body[:n])
		if out, err = x.Feed(out, piece); err != nil {
			return out, err
		}
		clear(piece)
		body = body[n:]
	}
	return x.End(out)
}

// translated returns the reading of what a caller gets for a provider's answer.
func translated(t failer, a ask, to target, answer string) reading {
	t.Helper()
	out, err := deliver(mustPrepare(t, a, to), a.stream, []byte(answer))
	if err != nil {
		t.Fatalf("%s from %s: %v", a.from.Name(), to, err)
	}
	return read(t, a.from.Name(), out)
}

// sse frames lines of JSON as server-sent events.
func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

// wantJSON checks values in a document, given as pairs of a gjson path and the JSON there.
func wantJSON(t failer, doc []byte, pairs ...string) {
	t.Helper()
	if !gjson.ValidBytes(doc) {
		t.Fatalf("not JSON: %s", doc)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if got := gjson.GetBytes(doc, pair[0]).Raw; got != pair[1] {
			t.Errorf("%s is %q, want %q, in %s", pair[0], got, pair[1], doc)
		}
	}
}

func wantRefusal(t failer, err error, code, naming string) {
	t.Helper()
	e, ok := errors.AsType[*dialect.Error](err)
	if !ok || e.Status != http.StatusBadRequest || e.Code != code || !strings.Contains(e.Message, naming) {
		t.Errorf("got %v, want %s naming %q", err, code, naming)
	}
}
