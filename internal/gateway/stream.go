package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/buffer"
	"github.com/weir-gateway/weir/internal/chore"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/shed"
)

const (
	// endGrace is how long a provider gets to close a stream after its last event, which lets the
	// connection be used again.
	endGrace = 100 * time.Millisecond
	// maxHeld bounds the opening events that wait for the first content.
	maxHeld = 1 << 20
	// measureEvery is the bytes of events after which the answer that they add up to takes more room.
	measureEvery = 1 << 20
)

var errSilence = errors.New("the stream was silent for longer than timeout_ms")

// A relay carries one attempt's stream to the caller. It holds the opening events back until content
// arrives: until then the attempt can fail unseen and another take its place.
type relay struct {
	*attempt
	cancel context.CancelCauseFunc

	// mu guards the exchange, the reply and the writer against the keep-alive's timer.
	mu         sync.Mutex
	out        *buffer.Buffer // events not yet written; nil while there are none
	upstream   http.Header
	keepalive  *time.Timer
	lastWrite  time.Time
	unmeasured int
	flushed    bool
	ended      bool
	readsOn    bool // once the caller has left
	left       bool
}

func (a *attempt) stream(ctx context.Context) error {
	r := &relay{attempt: a, lastWrite: a.started, readsOn: a.outlastsCaller()}
	if r.readsOn {
		return r.runToTheEnd(ctx)
	}
	ctx, r.cancel = context.WithCancelCause(ctx)
	return r.run(ctx)
}

func (r *relay) run(ctx context.Context) error {
	defer r.cancel(nil)
	if r.reply.alive != nil {
		r.exchange.Continue(r.reply.alive)
	}
	r.mu.Lock()
	r.keepalive = time.AfterFunc(r.gateway.Config.Keepalive(), r.onTimer)
	r.mu.Unlock()
	defer r.stop()
	return r.end(r.pump(ctx))
}

// pump relays the provider's stream until it ends, and returns nil if it ended in good order.
func (r *relay) pump(ctx context.Context) error {
	patience := r.gateway.Config.Timeout()
	silence := time.AfterFunc(patience, func() { r.cancel(errSilence) })
	defer silence.Stop()
	resp, err := r.send(ctx)
	if err != nil {
		return err
	}
	defer resp.Body.Close()

	for done := false; ; {
		if !done {
			silence.Reset(patience)
		}
		piece, readErr := nextPiece(resp.Body)
		if !done {
			silence.Stop() // a slow caller is not the provider's silence
		}
		err := r.feed(piece.B, resp.Header, readErr == nil)
		if piece.Release(); err != nil {
			return err
		}
		if !done && r.exchange.Answer.Done {
			done = true
			silence.Reset(endGrace)
		}
		switch {
		case readErr == nil:
		case done || errors.Is(readErr, io.EOF):
			return nil
		default:
			r.worked = true // it had accepted the call
			return readErr
		}
	}
}

// nextPiece borrows a buffer only once there is something to put in it: an empty read of a chunked body
// waits for the next chunk. The body repeats any error.
func nextPiece(body io.Reader) (*buffer.Buffer, error) {
	_, _ = body.Read(nil)
	piece := buffer.Get(4 << 10)
	n, err := body.Read(piece.B[:4<<10])
	piece.B = piece.B[:n]
	return piece, err
}

// feed reads a piece of the stream, and writes what it completes in one go if more is to come.
func (r *relay) feed(piece []byte, header http.Header, more bool) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.upstream = header
	answer := &r.exchange.Answer
	out := r.pending()
	out.B, err = r.exchange.Feed(out.B, piece)
	r.keepNotes()
	if r.entry.FirstMS == 0 && answer.HasContent() {
		r.contentBegins()
		r.passed()
		r.commit()
	}
	if r.unmeasured += len(piece); r.unmeasured >= measureEvery && err == nil {
		r.unmeasured, err = 0, r.occupyAnswer(answer.OutputBytes())
	}
	if len(out.B) > maxHeld {
		r.commit()
	}
	// Clients hang up on the reason to stop, so that waits for the usage which follows it.
	if err != nil || r.reply.open == nil || answer.Done || answer.Complete && !answer.Metered || !more {
		return err
	}
	r.releaseScratch()
	r.releaseRequest()
	r.share.Hold(shed.Request, 0)
	return r.flush()
}

func (r *relay) pending() *buffer.Buffer {
	if r.out == nil {
		r.out = buffer.Get(0)
	}
	return r.out
}

// commit ties the caller to this attempt.
func (r *relay) commit() {
	if !r.reply.begun {
		r.showProvider(r.target, r.upstream)
		r.begin()
	}
	r.reply.open = r.exchange
}

func (r *relay) begin() { r.beginStream(r.exchange.ContentType()) }

func (c *call) beginStream(contentType string) {
	c.reply.begun = true
	h := c.w.Header()
	h["Content-Type"], h["Cache-Control"] = []string{contentType}, []string{"no-cache"}
	h["X-Accel-Buffering"] = []string{"no"} // asks an nginx in front not to gather events
	c.w.WriteHeader(http.StatusOK)
}

func (r *relay) flush() error {
	out := r.out
	defer out.Release()
	r.out = nil
	r.miss.record(out.B)
	events, blocked := r.guardEvents(out.B, r.exchange.ContentType())
	return cmp.Or(r.push(events), blocked)
}

func (r *relay) push(events []byte) error {
	if len(events) == 0 {
		return nil
	}
	r.lastWrite = time.Now()
	if !r.left && r.deliver(events) != nil {
		return r.leave()
	}
	return nil
}

func (r *relay) deliver(events []byte) error {
	if !r.flushed { // the header goes out with these
		r.flushed = true
		return chore.Aside(func() error { return r.deliver(events) })
	}
	if err := r.write(events); err != nil {
		return err
	}
	return http.NewResponseController(r.w).Flush()
}

// onTimer runs on the timer's own goroutine.
func (r *relay) onTimer() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended || r.exchange.Answer.Done {
		return
	}
	interval := r.gateway.Config.Keepalive()
	if time.Since(r.lastWrite) >= interval {
		if err := safely(r.keepAlive); err != nil {
			r.cancel(err)
			return
		}
	}
	r.keepalive.Reset(interval - time.Since(r.lastWrite))
}

// keepAlive leaves the way open for another attempt. It leaves the opening events held too, except in
// the Responses dialect, where it must follow them; there an item that they announce is like content.
func (r *relay) keepAlive() error {
	follows := r.path.endpoint.caller.Name() == dialect.Responses
	if follows && r.exchange.Native && len(r.exchange.Answer.Blocks) > 0 {
		r.commit()
	}
	if !r.reply.begun {
		if !r.manyTargets { // or it is too early to say who answers
			r.showProvider(r.target, r.upstream)
		}
		r.begin()
	}
	if r.reply.alive = r.exchange; r.reply.open == nil && !follows {
		return r.push(r.exchange.KeepAlive(nil))
	}
	out := r.pending()
	out.B = r.exchange.KeepAlive(out.B)
	return r.flush()
}

// stop ends the keep-alives. From then on the request's goroutine is alone again.
func (r *relay) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	r.keepalive.Stop()
}

// end leaves the stream's last events and its transcript in the reply, unless it failed unseen.
func (r *relay) end(err error) error {
	r.stop()
	out := r.pending()
	if err == nil {
		if out.B, err = r.exchange.End(out.B); err == nil {
			r.keepNotes(r.signatureNote(func() []byte { return r.exchange.Transcript(nil) })...)
			r.commit()
		}
	}
	if r.reply.open == nil {
		out.Release()
		return err
	}
	r.reply.status, r.reply.last, r.reply.buffers = http.StatusOK, out.B, append(r.reply.buffers, out)
	if r.keepsContent() || r.guardsAnswer() {
		r.reply.transcript = r.exchange.Transcript(r.borrow(0).B)
	}
	return err
}
