package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/buffer"
)

const (
	// endGrace is how long a provider gets to close a stream after its last event, which lets the
	// connection be used again.
	endGrace = 100 * time.Millisecond
	// maxHeld bounds the opening events that wait for the first content.
	maxHeld = 1 << 20
)

var errSilence = errors.New("the stream was silent for longer than timeout_ms")

var chunks = sync.Pool{New: func() any { return new([4 << 10]byte) }}

// A relay carries one attempt's stream to the caller. It holds the opening events back until content
// arrives or a keep-alive is due: until then the attempt can fail unseen and another take its place.
type relay struct {
	*attempt
	cancel context.CancelCauseFunc

	// mu guards the exchange, the reply and the writer against the keep-alive's timer.
	mu        sync.Mutex
	out       *buffer.Buffer // events not yet written; nil while there are none
	upstream  http.Header
	keepalive *time.Timer
	lastWrite time.Time
	ended     bool
}

func (a *attempt) stream(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r := &relay{attempt: a, cancel: cancel, lastWrite: a.started}
	r.mu.Lock()
	r.keepalive = time.AfterFunc(a.gateway.Config.Keepalive(), r.keepAlive)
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
	chunk := chunks.Get().(*[4 << 10]byte)
	defer chunks.Put(chunk)

	for done := false; ; {
		if !done {
			silence.Reset(patience)
		}
		n, readErr := resp.Body.Read(chunk[:])
		if !done {
			silence.Stop() // a slow caller is not the provider's silence
		}
		if err := r.feed(chunk[:n], resp.Header, readErr == nil); err != nil {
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
			r.worked = r.worked || ctx.Err() != nil
			return readErr
		}
	}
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
		r.entry.FirstMS = max(1, time.Since(r.start).Milliseconds())
		r.pass.Answered()
		r.open()
	}
	if len(out.B) > maxHeld {
		r.open()
	}
	if err != nil || r.reply.open == nil || answer.Done || !more {
		return err
	}
	r.releaseScratch()
	r.releaseRequest()
	return r.flush()
}

func (r *relay) pending() *buffer.Buffer {
	if r.out == nil {
		r.out = buffer.Get(0)
	}
	return r.out
}

// open commits the caller to this attempt.
func (r *relay) open() {
	if r.reply.open != nil {
		return
	}
	r.reply.open = r.exchange
	r.showProvider(r.target, r.upstream)
	h := r.w.Header()
	h["Content-Type"], h["Cache-Control"] = []string{r.exchange.ContentType()}, []string{"no-cache"}
	h["X-Accel-Buffering"] = []string{"no"} // asks an nginx in front not to gather events
	r.w.WriteHeader(http.StatusOK)
}

func (r *relay) flush() error {
	out := r.out
	defer out.Release()
	if r.out = nil; len(out.B) == 0 {
		return nil
	}
	r.lastWrite = time.Now()
	r.miss.record(out.B)
	if r.write(out.B) != nil || http.NewResponseController(r.w).Flush() != nil {
		r.cancel(errCallerLeft)
		return errCallerLeft
	}
	return nil
}

func (r *relay) keepAlive() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended || r.exchange.Answer.Done {
		return
	}
	interval := r.gateway.Config.Keepalive()
	if quiet := time.Since(r.lastWrite); quiet < interval {
		r.keepalive.Reset(interval - quiet)
		return
	}
	r.open()
	out := r.pending()
	out.B = r.exchange.KeepAlive(out.B)
	if r.flush() == nil {
		r.keepalive.Reset(interval)
	}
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
			r.open()
		}
	}
	if r.reply.open == nil {
		out.Release()
		return err
	}
	r.reply.status, r.reply.last, r.reply.buffers = http.StatusOK, out.B, append(r.reply.buffers, out)
	if r.keepsContent() {
		r.reply.transcript = r.exchange.Transcript(r.borrow(0).B)
	}
	return err
}
