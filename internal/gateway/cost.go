package gateway

import (
	"cmp"
	"net/http"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/record"
)

// crashEstimate is what is charged for an attempt of which nothing more is ever heard.
func (a *attempt) crashEstimate() dialect.Usage {
	usage := dialect.Usage{Input: a.prompt.estimate}
	if a.request.Operation == dialect.Generate {
		usage.Output = min(cmp.Or(a.request.MaxOutput, crashOutput), crashOutput)
	}
	return usage
}

// chargeAnswer books what the provider counted or, where it did work and gave no final count, an
// estimate. Plain and streamed answers of every dialect end here.
func (a *attempt) chargeAnswer(succeeded bool) {
	answer := &a.exchange.Answer
	if !succeeded && !a.worked && !answer.Metered && !answer.HasContent() {
		return
	}
	usage := answer.Usage
	if !answer.Metered {
		if usage.Prompt() == 0 {
			usage.Input = a.prompt.estimate
		}
		if a.request.Operation == dialect.Generate {
			written := tokensIn(answer.OutputBytes() + a.unread)
			usage.Output = max(usage.Output, min(written, cmp.Or(a.request.MaxOutput*a.request.Choices, written)))
		}
	}
	a.charge(usage, !answer.Metered)
	for _, side := range answer.Side {
		name := cmp.Or(side.Model, a.target.Model)
		a.entry.SideCalls = append(a.entry.SideCalls, record.SideCall{Model: name, InputTokens: side.Usage.Prompt(), OutputTokens: side.Usage.Output})
		a.addCost(cmp.Or(a.priceAt(a.target.Key, name), a.price), &side.Usage)
	}
}

func (a *attempt) charge(usage dialect.Usage, estimated bool) {
	if a.claim.Free {
		return
	}
	u := &a.entry.Usage
	u.InputTokens += usage.Input
	u.OutputTokens += usage.Output
	u.CacheReadTokens += usage.CacheRead
	u.CacheWriteTokens += usage.CacheWrite + usage.CacheWriteLong
	u.ReasoningTokens += usage.Reasoning
	u.WebSearches += usage.WebSearches
	u.StatedCostUSD += price.FromFloat(usage.StatedCost)
	u.UsageEstimated = u.UsageEstimated || estimated
	a.addCost(a.price, &usage)
}

func (a *attempt) addCost(model *price.Model, usage *dialect.Usage) {
	u := &a.entry.Usage
	if model == nil {
		u.Unpriced = true
		return
	}
	cost, cautious := model.Cost(usage, a.terms)
	u.CostUSD = new(u.Cost() + cost)
	if model == a.price {
		u.PriceVersion = model.Version
	}
	u.CostCautious = u.CostCautious || cautious || model == a.gateway.FallbackPrice
}

// priceAt returns the price of a model with a key, or nil.
func (c *call) priceAt(key *credential.Key, model string) *price.Model {
	found := c.snapshot.PricesFor(c.gateway.Tenant, key).Find(key.Provider, key.KnownAs(model))
	if found == nil && !key.Shared { // a tenant does not price the operator's keys
		return c.gateway.FallbackPrice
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
