package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/anthropic"
	"github.com/weir-gateway/weir/internal/dialect/gemini"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/dialect/responses"
	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/guard/mask"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

const protector = `{"type":"pii_protector"}`

type memoryStore struct {
	data         map[string][]byte
	gets, writes int
}

func (m *memoryStore) Get(keys []string) (map[string][]byte, bool) {
	found := map[string][]byte{}
	for _, key := range keys {
		if data, ok := m.data[key]; ok {
			found[key] = data
		}
	}
	m.gets++
	return found, true
}

func (m *memoryStore) Put(data map[string][]byte) bool {
	maps.Copy(m.data, data)
	m.writes++
	return true
}

// A bench is one caller of a gateway with guardrails.
type bench struct {
	chain  *Chain
	caller Caller
	store  *memoryStore
}

func rails(t testing.TB, guardrails ...string) *Rails {
	t.Helper()
	var r Rails
	if err := json.Unmarshal([]byte("["+strings.Join(guardrails, ",")+"]"), &r.Guardrails); err != nil {
		t.Fatal(err)
	}
	return &r
}

func newBench(t testing.TB, guardrails ...string) *bench {
	t.Helper()
	r, store := rails(t, guardrails...), &memoryStore{data: map[string][]byte{}}
	if mistakes := r.Validate(); mistakes != nil {
		t.Fatal(mistakes)
	}
	chain := Compile(r, egress.Transports{Operator: new(egress.Transport)}, r.Endpoints())
	return &bench{chain, Caller{ID: "ada", Key: []byte("secret"), Store: store, Memo: new(Memo)}, store}
}

// A wire is a dialect with one framing of its streams.
type wire struct {
	dialect.Caller
	query    string
	question string // a request, with %s for a string
}

var (
	chat     = wire{openai.Codec{}, "", `{"model":"m","messages":[{"role":"user","content":%s}]}`}
	messages = wire{anthropic.Codec{}, "", `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":[{"type":"text","text":%s}]}]}`}
	items    = wire{responses.Codec{}, "", `{"model":"m","store":false,"input":%s}`}
	contents = wire{gemini.Codec{}, "alt=sse", `{"contents":[{"parts":[{"text":%s}]}]}`}
	wires    = map[string]wire{"chat": chat, "messages": messages, "responses": items, "gemini": contents, "gemini array": {gemini.Codec{}, "", contents.question}}
)

func (w wire) ask(text string) string { return fmt.Sprintf(w.question, jsondoc.Quote(text)) }

func (w wire) framing() dialect.Framing {
	if w.Name() == dialect.Gemini && w.query == "" {
		return dialect.JSONArray
	}
	return dialect.SSE
}

func (w wire) inspect(body string) (*dialect.Request, error) {
	doc, err := new(jsondoc.Doc).ParseStrict([]byte(body))
	if err != nil {
		return nil, err
	}
	r := &dialect.Request{Body: doc, Header: http.Header{}, Query: w.query, Model: "m", Method: "generateContent"}
	return r, w.Inspect(r)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// try returns the session of a request and the body that the provider would get.
func (b *bench) try(w wire, body string) (*Session, string, error) {
	s, sent, err := b.guard(w, must(w.inspect(body)), nil)
	return s, string(sent), err
}

// guard appends to dst the body that the provider would get.
func (b *bench) guard(w wire, r *dialect.Request, dst []byte) (s *Session, sent []byte, err error) {
	s, sent = b.chain.Begin(context.Background(), b.caller), r.Body.Raw()
	err = s.Request(w.Name(), r, func(patch *jsondoc.Patch) error {
		sent = patch.Append(dst, r.Body)
		return nil
	})
	return s, sent, err
}

func (b *bench) send(w wire, body string) (*Session, string) {
	s, sent, err := b.try(w, body)
	return s, must(sent, err)
}

// say returns the session of a chat with one question, and the question as the provider would get it.
func (b *bench) say(text string) (*Session, string) {
	s, sent := b.send(chat, chat.ask(text))
	return s, must(jsondoc.Parse([]byte(sent))).Get("messages").First().Get("content").Str()
}

// found returns the verdict of the first guardrail on a question.
func (b *bench) found(text string) Verdict {
	s, _, _ := b.try(chat, chat.ask(text))
	return s.Verdicts[0]
}

func isBlocked(err error) bool {
	_, ok := errors.AsType[*Blocked](err)
	return ok
}

func placeholders(text string) (found []string) {
	for start, end := range mask.Placeholders([]byte(text)) {
		found = append(found, text[start:end])
	}
	return found
}

// A saying is an answer: its text, and the arguments of a call unless they are empty.
type saying struct{ text, arguments string }

func (w wire) render(said saying) (*dialect.Answer, dialect.Renderer) {
	a := &dialect.Answer{Origin: w.Name(), Seed: "seed", Model: "m", Done: true}
	a.Write(dialect.Text, jsondoc.Escape(said.text))
	if a.Stop = dialect.StopEnd; said.arguments != "" {
		call := a.Open(dialect.ToolCall, 0)
		call.ID, call.Name, call.Text, a.Stop = "call_1", "send", jsondoc.Escape(said.arguments), dialect.StopToolUse
	}
	return a, w.NewRenderer(must(w.inspect(w.ask("q"))), a)
}

func (w wire) plain(said saying) []byte {
	_, renderer := w.render(said)
	return renderer.Plain(nil)
}

// stream returns an answer as the writes of a stream in which each text comes in the pieces that cut makes.
func (w wire) stream(said saying, cut func(string) []string) (writes [][]byte) {
	a, renderer := w.render(said)
	writes = append(writes, renderer.Begin(nil))
	for b := range a.Visible {
		writes = append(writes, renderer.Open(nil, b))
		for _, piece := range cut(b.Text.String()) {
			writes = append(writes, renderer.Delta(nil, b, jsondoc.Escape(piece)))
		}
		writes = append(writes, renderer.Close(nil, b))
	}
	return append(writes, renderer.Finish(nil))
}

func cutAt(offsets ...int) func(string) []string {
	return func(text string) (pieces []string) {
		runes, at := []rune(text), 0
		for _, offset := range append(offsets, len(runes)) {
			if offset = min(offset, len(runes)); offset > at {
				pieces, at = append(pieces, string(runes[at:offset])), offset
			}
		}
		return pieces
	}
}

func letterByLetter(text string) []string { return strings.Split(text, "") }

func (w wire) relay(s *Session, writes [][]byte) (out []byte, err error) {
	stream := s.Stream(w.Name(), w.framing())
	for _, events := range writes {
		if out, err = stream.Append(out, dialect.Events(w.framing(), events)); err != nil {
			break
		}
	}
	return out, err
}

// read returns what a client makes of a body or a stream, and whether that was complete.
func (w wire) read(answer []byte) (said saying, complete bool) {
	x := must(dialect.NewExchange(w.Caller, w.Caller.(dialect.Provider), must(w.inspect(w.ask("q"))), dialect.Target{Model: "m"}, nil))
	must(x.Feed(nil, answer))
	_, err := x.End(nil)
	for b := range x.Answer.Visible {
		if b.Kind == dialect.ToolCall {
			said.arguments += b.Text.String()
		} else {
			said.text += b.Text.String()
		}
	}
	return said, err == nil
}

func (w wire) answer(s *Session, said saying) (saying, error) {
	_, restored, err := s.Answer(w.plain(said))
	if err != nil {
		return saying{}, err
	}
	got, _ := w.read(restored)
	return got, nil
}
