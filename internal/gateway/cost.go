package gateway

import (
	"cmp"
	"net/http"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/snapshot"
)

// crashEstimate is what is charged for an attempt of which nothing more is ever heard.
func (a *attempt) crashEstimate() dialect.Usage {
	if a.media != nil {
		return a.media.likely
	}
	usage := dialect.Usage{Input: a.likelyInput()}
	a.assumeTerms(&usage)
	if a.request.Operation == dialect.Generate {
		usage.Output = min(cmp.Or(a.request.MaxOutput, crashOutput), crashOutput)
	}
	return usage
}

// likelyInput keeps the estimate within what was held. Escapes and white space take many bytes for a token.
func (a *attempt) likelyInput() int64 {
	return min(a.prompt.estimate, cmp.Or(a.mostInput, a.prompt.estimate))
}

// assumeTerms fills in the tier and place that the request asked for, where no final count names them.
func (a *attempt) assumeTerms(u *dialect.Usage) {
	if a.exchange.Native {
		u.ServiceTier, u.Geography = cmp.Or(u.ServiceTier, a.request.ServiceTier), cmp.Or(u.Geography, a.request.Geography)
	}
}

// chargeAnswer books what the provider counted or, where it did work and gave no final count, an
// estimate. Plain and streamed answers of every dialect end here.
func (a *attempt) chargeAnswer(succeeded bool) {
	answer := &a.exchange.Answer
	if !succeeded && !a.worked && !answer.Metered && !answer.HasContent() {
		return
	}
	for _, side := range answer.Side {
		name := cmp.Or(side.Model, a.target.Model)
		a.entry.SideCalls = append(a.entry.SideCalls, record.SideCall{Model: name, InputTokens: side.Usage.Prompt(), OutputTokens: side.Usage.Output})
		a.sideTokens += side.Usage.Prompt() + side.Usage.Output
		a.entry.ChargeSide(a.priceAt(a.target.Key, name), a.price, &side, a.terms)
	}
	a.followFallback()
	if a.media != nil {
		a.chargeMedia()
		return
	}
	usage := answer.Usage
	if !answer.Metered {
		a.assumeTerms(&usage)
		if usage.Prompt() == 0 {
			usage.Input = a.likelyInput()
		}
		if a.request.Operation == dialect.Generate {
			written := tokensIn(answer.OutputBytes() + a.unread)
			usage.Output = max(usage.Output, min(written, cmp.Or(a.request.MaxOutput*a.request.Choices, written)))
		}
	}
	a.charge(usage, !answer.Metered)
}

// followFallback names and prices the model that answered, where the provider could pick another.
func (a *attempt) followFallback() {
	e, served := &a.entry, a.exchange.Answer.Model
	if len(a.request.Fallbacks) == 0 || served == a.target.Model || !invalid.IsName(served) {
		return
	}
	switch found := a.priceAt(a.target.Key, served); found {
	case a.price: // a snapshot of the same model
	case nil:
		e.CostCautious = true
	default:
		a.price, e.Model, e.RequestedModel = found, served, a.request.Model
	}
}

func (a *attempt) charge(usage dialect.Usage, estimated bool) {
	if a.claim.Free {
		return
	}
	u := &a.entry.Usage
	u.Count(&usage)
	u.UsageEstimated = u.UsageEstimated || estimated
	u.Charge(a.price, &usage, a.terms)
	u.CostCautious = u.CostCautious || a.price != nil && a.price == a.gateway.FallbackPrice
}

// priceAt returns the price of a model with a key, or nil.
func (c *call) priceAt(key *credential.Key, model string) *price.Model {
	return priceIn(c.snapshot, c.gateway, key, model, c.path.endpoint.unit())
}

func priceIn(s *snapshot.Snapshot, g *snapshot.Gateway, key *credential.Key, model string, unit price.Unit) *price.Model {
	found := s.PricesFor(g.Tenant, key).FindFor(key.Provider, key.KnownAs(model), unit)
	if found == nil && !key.Shared { // a tenant does not price the operator's keys
		return g.FallbackPrice
	}
	return found
}

// estimateCount answers a token count for a provider that cannot give one.
func (c *call) estimateCount() error {
	if err := c.admitFree(); err != nil {
		return err
	}
	c.w.Header()["X-Aig-Estimated"], c.entry.UsageEstimated = []string{"true"}, true
	c.reply.status, c.reply.last = http.StatusOK, c.path.endpoint.caller.AppendCount(nil, c.prompt.estimate)
	return nil
}
