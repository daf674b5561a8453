package gateway

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/route"
)

const (
	// writePatience is how long a caller may take to accept a write before it counts as gone.
	writePatience = time.Minute
	renewEvery    = 10 * time.Second
	writePiece    = 256 << 10
	// countedByServer is a length up to which net/http adds Content-Length itself, more cheaply.
	countedByServer = 1 << 10
)

var jsonType = []string{"application/json"}

// showProvider names the provider in the answer, and passes on those of its headers that clients
// act on.
func (c *call) showProvider(t *route.Target, from http.Header) {
	h := c.w.Header()
	h["X-Aig-Provider"] = []string{t.Provider}
	if t.Model != "" {
		h["X-Aig-Model"] = []string{t.Model}
	}
	if t.Key.SandboxBudget() != nil {
		h["X-Aig-Sandbox"] = []string{"true"}
	}
	for name, values := range from {
		if relayed(name, t.Key.Shared) {
			h[name] = values
		}
	}
}

// relayed keeps the state of the operator's own limits from tenants.
func relayed(header string, operators bool) bool {
	switch header {
	case "Retry-After", "Retry-After-Ms", "X-Should-Retry", "Openai-Model", "X-Reasoning-Included", "X-Codex-Turn-State":
		return true
	case "X-Ratelimit-Limit", "X-Ratelimit-Remaining": // these describe Weir's own limits
		return false
	}
	return !operators && (strings.HasPrefix(header, "X-Ratelimit-") || strings.HasPrefix(header, "Anthropic-Ratelimit-"))
}

// public returns what the caller is told of err. An unexpected cause goes to the server's log only.
func (c *call) public(err error) *dialect.Error {
	if failure, ok := errors.AsType[*providerError](err); ok {
		return failure.public()
	}
	if own, ok := errors.AsType[*dialect.Error](err); ok {
		return own
	}
	c.Log.Error("internal error", "request", c.entry.ID, "error", err)
	return refusal(http.StatusInternalServerError, "internal_error", "Something went wrong inside the gateway. Its operator can find the cause under the request id %s.", c.entry.ID)
}

// fail makes err the reply: a body in the caller's dialect, or the last event of a stream. It is the
// one place where errors are rendered.
func (c *call) fail(err error) {
	e := c.public(err)
	r, caller := &c.reply, c.path.endpoint.caller
	r.status, r.contentType, r.unwrap, c.entry.ErrorCode = e.Status, "", nil, e.Code
	switch {
	case r.end != nil:
		r.failure = e
	case r.open != nil && r.open.Answer.Done: // its last events would tell of success
		r.last = r.open.Fail(nil, e)
	case r.open != nil:
		r.last = r.open.Fail(r.last, e)
	case r.alive != nil:
		r.last = r.alive.Fail(nil, e)
	case r.begun:
		r.last = caller.NewRenderer(&c.request, new(dialect.Answer)).Fail(nil, e)
	default:
		c.showError(e)
		r.last = caller.AppendError(nil, e)
		if failure, ok := errors.AsType[*providerError](err); ok {
			c.showProvider(failure.target, failure.header)
			r.last = failure.bodyOr(r.last)
		}
	}
}

func (c *call) showError(e *dialect.Error) {
	h := c.w.Header()
	h["X-Aig-Error"] = []string{e.Code}
	if e.Status == http.StatusMethodNotAllowed && c.path.allow != "" {
		h["Allow"] = []string{c.path.allow}
	}
	if e.RetryAfter > 0 {
		h["Retry-After"] = []string{strconv.Itoa(int(math.Ceil(e.RetryAfter.Seconds())))}
	}
	if e.Code == codeOverBudget && e.RetryAfter > time.Minute || e.Code == codeRateLimited && e.RetryAfter == 0 {
		h["X-Should-Retry"] = []string{"false"} // or the SDKs treat it as a brief throttle
	}
}

// send writes what is left of the answer.
func (c *call) send() {
	r := &c.reply
	if r.end != nil {
		r.end(r.failure)
		return
	}
	if r.unwrap != nil {
		r.unwrap()
	}
	if !r.begun {
		h := c.w.Header()
		if h["Content-Type"] = jsonType; r.contentType != "" {
			h["Content-Type"] = []string{r.contentType}
		}
		if len(r.last) > countedByServer {
			h["Content-Length"] = []string{strconv.Itoa(len(r.last))}
		}
		c.w.WriteHeader(r.status)
	}
	_ = c.write(r.last) // the call is recorded, and nobody is left to tell
}

// write sends a long body in pieces, so that a caller earns more time only by accepting them.
func (c *call) write(b []byte) error {
	for ; len(b) > writePiece; b = b[writePiece:] {
		if err := c.writePiece(b[:writePiece]); err != nil {
			return err
		}
	}
	return c.writePiece(b)
}

// writePiece keeps a deadline that outlasts the wait for the next keep-alive, as HTTP/2 enforces it even
// while idle. It is not renewed for each of a stream's events.
func (c *call) writePiece(b []byte) error {
	if now := time.Since(c.start); now >= c.reply.renewAt {
		patience := writePatience + renewEvery
		if c.reply.begun {
			patience, c.reply.renewAt = patience+2*c.gateway.Config.Keepalive(), now+renewEvery
		}
		_ = http.NewResponseController(c.w).SetWriteDeadline(c.start.Add(now + patience)) // not every writer has one
	}
	_, err := c.w.Write(b)
	return err
}
