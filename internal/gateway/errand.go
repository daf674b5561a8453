package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/note"
)

type members = map[string]any

// An errandAnswer writes an errand's answer as a chat completion, which its exchange turns into the caller's.
type errandAnswer struct {
	*call
	errand   *Errand
	exchange *dialect.Exchange
	cancel   context.CancelCauseFunc

	text, reasoning strings.Builder // of a plain answer
	mu              sync.Mutex      // guards a stream's exchange, reply and writer against the keep-alives
}

func (c *call) runErrand(e *Errand, exchange *dialect.Exchange) error {
	ctx, release := c.context()
	defer release()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a := &errandAnswer{call: c, errand: e, exchange: exchange, cancel: cancel}
	e.Say = a.say
	err := a.serve(ctx)
	if e.Acted && !c.reply.begun && (err != nil || ctx.Err() != nil) {
		c.w.Header()["X-Should-Retry"] = []string{"false"} // or the SDKs would have the tool run again
	}
	if ctx.Err() != nil {
		return interruption(ctx)
	} else if err != nil {
		return err
	}
	last, err := a.end()
	if err != nil {
		return untranslatable(err)
	}
	var notes []note.Note
	for _, n := range exchange.TakeNotes() {
		notes = append(notes, note.Note{Key: n.Key, Data: n.Data, Brief: n.Content && !c.keepsContent()})
	}
	if len(notes) > 0 {
		c.putNotes(notes)
	}
	c.reply.status, c.reply.last = http.StatusOK, last
	return nil
}

// serve keeps a stream alive while tools run.
func (a *errandAnswer) serve(ctx context.Context) error {
	if a.errand.Stream {
		var wg sync.WaitGroup
		done := make(chan struct{})
		defer wg.Wait()
		defer close(done)
		wg.Go(func() {
			for ticks := time.Tick(a.gateway.Config.Keepalive()); ; {
				select {
				case <-done:
					return
				case <-ticks:
					a.push(func() ([]byte, error) { return a.exchange.KeepAlive(nil), nil })
				}
			}
		})
	}
	return a.Agents.Serve(ctx, a.errand)
}

func (a *errandAnswer) say(text, reasoning string) {
	if !a.errand.Stream {
		a.text.WriteString(text)
		a.reasoning.WriteString(reasoning)
	} else if text != "" || reasoning != "" {
		a.push(func() ([]byte, error) { return a.feed(nil, words(text, reasoning), nil) })
	}
}

// push sends events, after the stream's opening if they are its first.
func (a *errandAnswer) push(events func() ([]byte, error)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	opening := a.begin()
	more, err := events()
	if err != nil {
		a.cancel(untranslatable(err))
	} else if a.write(append(opening, more...)) != nil || http.NewResponseController(a.w).Flush() != nil {
		a.cancel(errCallerLeft)
	}
}

// begin sends a stream's header, unless that has gone out, and returns its opening events.
func (a *errandAnswer) begin() []byte {
	if a.reply.begun {
		return nil
	}
	a.beginStream(a.exchange.ContentType())
	a.reply.open = a.exchange
	a.contentBegins()
	opening, _ := a.feed(nil, members{"role": "assistant", "content": ""}, nil) // it holds nothing that could fail
	return opening
}

func (a *errandAnswer) feed(dst []byte, delta members, finish any) ([]byte, error) {
	return a.feedChunk(dst, members{"choices": []members{{"index": 0, "delta": delta, "finish_reason": finish}}})
}

func (a *errandAnswer) feedChunk(dst []byte, chunk members) ([]byte, error) {
	return a.exchange.Feed(dst, append(append([]byte("data: "), a.completion("chat.completion.chunk", chunk)...), "\n\n"...))
}

func (a *errandAnswer) completion(kind string, m members) []byte {
	m["id"], m["object"], m["created"], m["model"] = "chatcmpl-"+a.entry.ID, kind, a.start.Unix(), a.errand.Model
	body, _ := json.Marshal(m) // strings and numbers cannot fail
	return body
}

func words(text, reasoning string) members {
	m := members{"content": text}
	if reasoning != "" {
		m["reasoning_content"] = reasoning
	}
	return m
}

// end returns the answer's body, or the last events of its stream.
func (a *errandAnswer) end() (last []byte, err error) {
	e, message := a.errand, words(a.text.String(), a.reasoning.String())
	var calls, annotations []members
	for i, call := range e.Calls {
		calls = append(calls, members{"index": i, "id": call.ID, "type": "function", "function": members{"name": call.Name, "arguments": call.Arguments}})
	}
	for _, c := range e.Citations {
		annotations = append(annotations, members{"type": "url_citation", "url_citation": members{"url": c.URL, "title": c.Title, "start_index": c.Start, "end_index": c.End}})
	}
	finish := cmp.Or(e.Finish, "stop")
	if calls != nil {
		message["tool_calls"], finish = calls, "tool_calls"
	}
	if annotations != nil {
		message["annotations"] = annotations
	}
	usage := members{"prompt_tokens": e.InputTokens, "completion_tokens": e.OutputTokens, "total_tokens": e.InputTokens + e.OutputTokens}
	if !e.Stream {
		message["role"] = "assistant"
		choices := []members{{"index": 0, "message": message, "finish_reason": finish}}
		return a.exchange.Whole(nil, a.completion("chat.completion", members{"choices": choices, "usage": usage}))
	}
	if last, err = a.feed(a.begin(), message, finish); err != nil {
		return nil, err
	}
	if last, err = a.feedChunk(last, members{"choices": []members{}, "usage": usage}); err != nil {
		return nil, err
	}
	if last, err = a.exchange.Feed(last, []byte("data: [DONE]\n\n")); err != nil {
		return nil, err
	}
	return a.exchange.End(last)
}

func untranslatable(cause error) error {
	return refusal(http.StatusBadGateway, "provider_error", "The answer cannot be passed on: %v.", cause)
}
