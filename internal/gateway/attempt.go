package gateway

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/weir-gateway/weir/internal/buffer"
	"github.com/weir-gateway/weir/internal/chore"
	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/media"
	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/route"
)

// An attempt is one call to a provider.
type attempt struct {
	*call
	target     *route.Target
	price      *price.Model // nil if the model has none
	terms      price.Terms
	media      *mediaUsage // nil for text
	exchange   *dialect.Exchange
	scratch    *buffer.Buffer // behind the exchange's body
	pass       route.Pass
	sandbox    *meter.Ticket // against the cap of an unverified key
	costBefore price.USD     // of earlier attempts
	mostInput  int64         // the lowest bound that has been found on its prompt's tokens; 0 if none has

	header  http.Header // of the provider's answer; nil before there is one
	worked  bool        // the provider may bill it
	unread  int64       // bytes of a plain answer that broke off
	started time.Time
}

// attempt prepares, admits, announces, sends and accounts for one call to t.
func (c *call) attempt(ctx context.Context, t *route.Target) (step, error) {
	a := &attempt{call: c, target: t, costBefore: c.entry.Cost()}
	defer a.releaseScratch()
	switch err := a.prepare(); {
	case errors.Is(err, dialect.ErrCannotCount):
		return stop, c.estimateCount()
	case err != nil:
		return skip, err
	}
	var wait time.Duration
	if a.pass, wait = c.Router.Breakers.Enter(t.Circuit, time.Now()); wait > 0 {
		return skip, breakerOpen(t, wait)
	}
	defer a.pass.Close()
	defer a.leaveSandbox()
	if c.purse != nil && !c.claim.Free {
		reserved, err := a.draw()
		if err != nil {
			return skip, err
		}
		defer func() { c.purse.Settle(reserved, c.entry.Cost()-a.costBefore) }()
	}
	if err := a.reserve(); err != nil {
		return skip, err
	}
	if refused := t.Key.Claim(t.Need, time.Now()); refused != nil {
		return skip, refused
	}
	if err := a.announceLightly(); err != nil {
		return stop, err
	}
	defer a.endSpan(a.startSpan())
	err := a.conclude(ctx, a.receive(ctx))
	return c.after(err), err
}

func (a *attempt) receive(ctx context.Context) error {
	switch {
	case a.request.Operation == dialect.Converse:
		return a.converse(ctx)
	case a.request.Stream:
		return a.stream(ctx)
	}
	resp, err := a.send(ctx)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if a.media != nil {
		return a.receiveMedia(resp)
	}
	return a.whole(resp)
}

// prepare finds the price and puts the request into the target's dialect.
func (a *attempt) prepare() (err error) {
	t, caller := a.target, a.path.endpoint.caller
	knownAs := t.Key.KnownAs(t.Model)
	a.findPrice()
	if err := a.checkContext(); err != nil {
		return err
	}
	target := dialect.Target{
		Vendor: t.Provider, Model: t.Model, KnownAs: knownAs, MaxAnswer: int(a.gateway.Config.ResponseLimit()),
		AnswerID: a.entry.ID, Now: a.start, Recall: a.recall,
		Substitute: a.request.Model != t.Model && a.request.Model != t.Provider+"/"+t.Model,
	}
	if a.entry.Private {
		target.AnswerID = secretSeed()
	}
	if a.price != nil {
		target.MaxOutput = a.price.MaxOutput
	}
	a.releaseScratch()
	a.scratch = buffer.Get(len(a.body.B) + len(a.body.B)/16 + 512)
	if a.path.endpoint.isMedia() {
		return a.prepareMedia(target)
	}
	a.exchange, err = dialect.NewExchange(caller, t.Key.Account.Codec(caller.Name(), &a.request, knownAs), &a.request, target, a.scratch.B)
	if err == nil && a.exchange.Untouched {
		a.scratch.Release()
		a.scratch = nil
	}
	return err
}

func (a *attempt) findPrice() {
	t := a.target
	a.price, a.terms = a.priceAt(t.Key, t.Model), price.Terms{Regional: t.Key.Regional(t.Model), At: a.start}
}

func (a *attempt) releaseScratch() {
	if a.exchange != nil {
		a.exchange.Body = nil
	}
	a.scratch.Release()
	a.scratch = nil
}

// announceLightly spares a stream's stack.
func (a *attempt) announceLightly() error {
	if a.request.Stream {
		return chore.Aside(a.announce)
	}
	return a.announce()
}

// announce journals the attempt, as it is to be logged if the process dies before it ends.
func (a *attempt) announce() error {
	t, e := a.target, &a.entry
	e.Provider, e.Model, e.RequestedModel, e.Dropped = t.Provider, t.Model, "", a.exchange.Dropped
	if t.Model != a.request.Model {
		e.RequestedModel = a.request.Model
	}
	e.Attempts = append(e.Attempts, attemptAt(t))
	e.Attempts[len(e.Attempts)-1].StartMS = a.enter(&e.Phases.Provider).Milliseconds()
	soFar := e.Usage
	e.Status, e.ErrorCode = http.StatusInternalServerError, "interrupted"
	a.charge(a.crashEstimate(), true)
	var err error
	if a.media != nil && a.keepsContent() {
		err = a.Recorder.Announce(e, media.Describe(a.request.Body.Raw()))
	} else {
		err = a.Recorder.AnnounceJSON(e, a.request.Body)
	}
	e.Usage, e.ErrorCode, a.started = soFar, "", time.Now()
	if err != nil {
		e.Attempts = e.Attempts[:len(e.Attempts)-1]
		return a.unrecorded(err)
	}
	return nil
}

func attemptAt(t *route.Target) record.Attempt {
	return record.Attempt{
		Provider: t.Provider, Model: t.Model, Zone: t.Key.Zone(t.Model),
		CredentialID: t.Key.ID, CredentialVersion: t.Key.Version, Sandbox: t.Key.SandboxBudget() != nil,
	}
}

// send returns the provider's answer if its status is a success. The caller closes its body.
func (a *attempt) send(ctx context.Context) (*http.Response, error) {
	account := a.target.Key.Account
	resp, err := account.Send(ctx, http.MethodPost, a.target.Model, &a.exchange.Outbound)
	if err != nil {
		// A provider goes on working, and billing, for a while after we have hung up.
		_, unsent := errors.AsType[*egress.DialError](err)
		a.worked = !unsent && ctx.Err() != nil
		return nil, err
	}
	a.header = resp.Header
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		return nil, httpFailure{account.ReadFailure(resp)}
	}
	return resp, nil
}

// An httpFailure came with an error status of its own, and not inside a 200.
type httpFailure struct{ *dialect.Failure }

func (f httpFailure) Unwrap() error { return f.Failure }

func (a *attempt) readAnswer(resp *http.Response) ([]byte, error) {
	body, limit := a.borrow(expected(resp.ContentLength)), a.gateway.Config.ResponseLimit()
	err := readAll(body, resp.Body, limit, a.occupyAnswer)
	if err != nil {
		a.worked, a.unread = true, int64(len(body.B))
	}
	if errors.Is(err, errTooLong) {
		err = refusal(http.StatusBadGateway, "response_too_large", "The provider's answer is larger than this gateway's max_response_bytes of %d.", limit)
	}
	return body.B, err
}

func (a *attempt) whole(resp *http.Response) error {
	body, err := a.readAnswer(resp)
	if err != nil {
		return err
	}
	var out []byte
	if !a.exchange.Native {
		out = a.borrow(len(body)).B
	}
	if out, err = a.exchange.Whole(out, body); err != nil {
		return err
	}
	a.keepNotes(a.signatureNote(func() []byte { return out })...)
	a.showProvider(a.target, a.header)
	a.reply.status, a.reply.last = http.StatusOK, out
	return nil
}

// conclude charges the attempt, logs it, and names whose failure it was, if any.
func (a *attempt) conclude(ctx context.Context, err error) error {
	a.chargeAnswer(err == nil)
	log := &a.entry.Attempts[len(a.entry.Attempts)-1]
	log.DurationMS, log.ProviderRequestID = time.Since(a.started).Milliseconds(), provider.RequestID(a.header)
	observation := credential.Observation{Key: a.target.Key, Need: a.target.Need, Header: a.header}
	if err == nil {
		log.Status = http.StatusOK
		a.passed()
		a.Observe(observation)
		a.storeAnswer()
		return nil
	}

	if ctx.Err() != nil {
		err = interruption(ctx)
	}
	if own, ok := errors.AsType[*dialect.Error](err); ok {
		log.Status, log.Outcome = own.Status, own.Code
		if own == errTimeout {
			a.failed()
		}
		return own
	}
	failure := explain(a.target, err, a.header)
	if failure.status == 0 && a.header != nil {
		failure.status = http.StatusBadGateway // it answered, and broke off
	}
	_, refused := errors.AsType[httpFailure](err)
	failure.verbatim = refused && a.exchange.Native
	log.Status, log.Outcome, log.Error = failure.status, string(failure.outcome), failure.cause
	if failure.isOutage() {
		a.failed()
	}
	observation.Outcome, observation.Failure = failure.outcome, failure.source
	a.Observe(observation)
	return failure
}
