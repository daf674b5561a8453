package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/weir-gateway/weir/internal/dialect/media"
	"github.com/weir-gateway/weir/internal/price"
)

// ServeHTTP takes a call through the three phases.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := newCall(w, r, parsePath(r))
	c.Gateway = g
	defer c.release()
	_ = c.serve() // the caller has been sent it
}

func (c *call) serve() error {
	err := safely(c.access)
	if err == nil {
		err = safely(c.content)
		c.countRefused(err)
	}
	if err != nil {
		c.fail(err)
	}
	if !errors.Is(err, errShed) {
		c.record()
	}
	c.send()
	return err
}

// safely turns a panic into an error, so that even such a call is settled and recorded.
func safely(phase func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return phase()
}

// access runs before the body is read, so that a refusal costs little.
func (c *call) access() error {
	if err := c.findGateway(); err != nil {
		return err
	}
	if err := c.authenticate(); err != nil {
		return err
	}
	if err := c.enterNode(); err != nil {
		return err
	}
	c.watch()
	c.openEntry()
	c.claim.Unlimited = c.parent() != nil
	garbled := checkMetadata(c.entry.Details.Meta) // before it is masked
	c.openGuards()
	overLimit := c.checkLimits() // first, so that every refusal shows the allowance
	return cmp.Or(c.authorize(), c.path.check(), garbled, overLimit)
}

// content reads the request, decides where it may go, and obtains the answer. Of a stream it sends
// all but the last events; of anything else, nothing yet.
func (c *call) content() error {
	if serve := c.path.endpoint.serve; serve != nil {
		c.enter(&c.entry.Phases.Routing)
		return serve(c)
	}
	if err := c.read(); err != nil {
		return err
	}
	if err := c.inspect(); err != nil {
		return err
	}
	if c.mayBeErrand() {
		return c.answerOrDelegate()
	}
	if answered, err := c.guardRequest(); answered || err != nil {
		return err
	}
	return c.guardAnswer(c.answer())
}

// answer is where side calls join. Policy comes before the cache, so that a hit obeys it too.
func (c *call) answer() error {
	c.enter(&c.entry.Phases.Routing)
	targets, err := c.route()
	if err != nil {
		return err
	}
	if answered, err := c.tryCache(targets); answered || err != nil {
		return err
	}
	ctx, cancel := c.context()
	defer cancel()
	return c.forward(ctx, targets)
}

// record settles the call and journals its outcome, before the last byte goes back.
func (c *call) record() {
	if c.token == nil {
		c.Unauthenticated.Add(1)
		return
	}
	defer c.observe()
	e := &c.entry
	e.BudgetWarnings = c.ticket.Settle(e.Cost(), e.Tokens()+c.sideTokens)
	for _, w := range e.BudgetWarnings {
		c.Log.Warn("a budget is running out", "account", w.Account, "percent", w.Percent, "tenant", c.gateway.Tenant.Slug, "request", e.ID)
	}
	if e.CostUSD == nil && !e.Unpriced {
		e.CostUSD = new(price.USD)
	}
	e.Status, e.DurationMS = c.reply.status, c.enter(nil).Milliseconds()
	request, response := []byte(nil), c.reply.last // an attempt has announced the request
	if e.CachedFrom != "" {
		request = c.request.Body.Raw()
	}
	if c.reply.open != nil || c.reply.transcript != nil || c.reply.contentType != "" {
		response = c.reply.transcript
	}
	if c.path.endpoint.isMedia() && c.keepsContent() {
		response = media.Describe(response)
	}
	if err := c.Recorder.Finish(e, request, response); err != nil {
		c.fail(c.unrecorded(err))
		e.Status = c.reply.status
		c.Recorder.FinishLater(e)
	}
}
