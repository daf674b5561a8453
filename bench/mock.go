package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// A mock is a provider that gives one canned answer, in the dialect that the path asks for.
type mock struct {
	model string
	words map[*dialect][]string // the events that carry the answer's text
	held  atomic.Pointer[context.Context]
}

// dialectsByEnding maps the end of a path to its dialect.
var dialectsByEnding = map[string]*dialect{
	"completions": chat, "responses": responses, "messages": messages,
	"generateContent": gemini, "streamGenerateContent": gemini,
	"converse": converse, "converse-stream": converse,
}

func newMock(model string) *mock {
	m := &mock{model: model, words: make(map[*dialect][]string)}
	for _, d := range dialectsByEnding {
		var events []string
		for word := range strings.SplitAfterSeq(answerText, " ") {
			events = append(events, d.stream.word(word))
		}
		m.words[d] = events
	}
	return m
}

// hold makes new streams send one word a second until release is called.
func (m *mock) hold() (release func()) {
	ctx, cancel := context.WithCancel(context.Background())
	m.held.Store(&ctx)
	return func() {
		m.held.Store(nil)
		cancel()
	}
}

var asksForStream = regexp.MustCompile(`"stream":\s*true`)

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Only small requests are streamed, so the start of a body tells.
	start, _ := io.ReadAll(io.LimitReader(r.Body, 4*smallSize))
	_, _ = io.Copy(io.Discard, r.Body)

	ending := r.URL.Path[strings.LastIndexAny(r.URL.Path, "/:")+1:]
	switch d := dialectsByEnding[ending]; {
	case ending == "models" || ending == "foundation-models":
		// One body has every dialect's list.
		writeJSON(w, fmt.Sprintf(`{"object":"list","has_more":false,"data":[{"id":%q,"object":"model","type":"model"}],`+
			`"models":[{"name":"models/%[1]s","supportedGenerationMethods":["generateContent"]}],"modelSummaries":[{"modelId":%[1]q}]}`, m.model))
	case d == nil:
		http.NotFound(w, r)
	case strings.Contains(ending, "stream") || asksForStream.Match(start):
		m.stream(r.Context(), w, d)
	default:
		writeJSON(w, d.answer)
	}
}

func writeJSON(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = io.WriteString(w, body) // the load cuts its last requests
}

func (m *mock) stream(ctx context.Context, w http.ResponseWriter, d *dialect) {
	send := func(events ...string) {
		for _, e := range events {
			_, _ = io.WriteString(w, e)
			w.(http.Flusher).Flush()
		}
	}
	w.Header().Set("Content-Type", d.stream.contentType)
	send(d.stream.opening...)
	defer send(d.stream.closing...)

	words, held := m.words[d], m.held.Load()
	if held == nil {
		send(words...)
		return
	}
	tick := time.Tick(time.Second)
	for i := 0; ; i++ {
		send(words[i%len(words)])
		select {
		case <-tick:
		case <-(*held).Done():
			return
		case <-ctx.Done():
			return
		}
	}
}
