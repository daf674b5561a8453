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

// writePatience is how long a caller may take to accept a write before it counts as gone.
const writePatience = time.Minute

var jsonType = []string{"application/json"}

// showProvider names the provider in the answer, and passes on those of its headers that clients
// act on.
func (c *call) showProvider(t *route.Target, from http.Header) {
	h := c.w.Header()
	h["X-Aig-Provider"] = []string{t.Provider}
	if t.Model != "" {
		h["X-Aig-Model"] = []string{t.Model}
	}
	if !t.Key.State.CarriesTraffic() {
		h["X-Aig-Sandbox"] = []string{"true"}
	}
	for name, values := range from {
		if relayed(name) {
			h[name] = values
		}
	}
}

func relayed(header string) bool {
	switch header {
	case "Retry-After", "Retry-After-Ms", "X-Should-Retry", "Openai-Model", "X-Reasoning-Included", "X-Codex-Turn-State":
		return true
	case "X-Ratelimit-Limit", "X-Ratelimit-Remaining": // these describe Weir's own limits
		return false
	}
	return strings.HasPrefix(header, "X-Ratelimit-") || strings.HasPrefix(header, "Anthropic-Ratelimit-")
}

// fail makes err the reply: a body in the caller's dialect, or the last event of an open stream.
// It is the one place where errors are rendered.
func (c *call) fail(err error) {
	e, ok := errors.AsType[*dialect.Error](err)
	failure, fromProvider := errors.AsType[*providerError](err)
	switch {
	case fromProvider:
		e = failure.public()
	case !ok:
		c.Log.Error("internal error", "request", c.entry.ID, "error", err)
		e = refusal(http.StatusInternalServerError, "internal_error", "Something went wrong inside the gateway. Its operator can find the cause under the request id %s.", c.entry.ID)
	}
	r := &c.reply
	r.status, c.entry.ErrorCode = e.Status, e.Code
	if r.open != nil {
		if r.open.Answer.Done {
			r.last = nil // they would tell of success
		}
		r.last = r.open.Fail(r.last, e)
		return
	}

	h := c.w.Header()
	h["X-Aig-Error"] = []string{e.Code}
	if e.RetryAfter > 0 {
		h["Retry-After"] = []string{strconv.Itoa(int(math.Ceil(e.RetryAfter.Seconds())))}
	}
	if e.Code == codeOverBudget && (e.RetryAfter == 0 || e.RetryAfter > time.Minute) {
		h["X-Should-Retry"] = []string{"false"} // or the SDKs treat a spent budget as a brief throttle
	}
	if r.last, r.contentType = nil, ""; fromProvider {
		c.showProvider(failure.target, failure.header)
		r.last = failure.body()
	}
	if r.last == nil {
		r.last = c.path.endpoint.caller.AppendError(nil, e)
	}
}

// send writes what is left of the answer.
func (c *call) send() {
	r := &c.reply
	if r.open == nil {
		h := c.w.Header()
		h["Content-Type"], h["Content-Length"] = jsonType, []string{strconv.Itoa(len(r.last))}
		if r.contentType != "" {
			h["Content-Type"] = []string{r.contentType}
		}
		c.w.WriteHeader(r.status)
	}
	_ = c.write(r.last) // the call is recorded, and nobody is left to tell
}

// write gives a long body time in proportion.
func (c *call) write(b []byte) error {
	patience := writePatience + time.Duration(len(b))*time.Second/minReadRate
	_ = http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(patience)) // not every writer has one
	_, err := c.w.Write(b)
	return err
}
