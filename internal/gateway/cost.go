package gateway

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/record"
)

// docs/budgets.md explains these figures, and what they cannot bound.
const (
	bytesPerToken  = 4       // for estimates; for bounds, a token may be a single byte
	toolPreamble   = 1_000   // tokens that a provider puts before declared tools
	imageBound     = 50_000  // the dearest image at any provider
	mediaEstimate  = 1_500   // a typical image or page
	unknownContext = 1 << 20 // assumed where a model's limits are not known
	unknownCeiling = 128_000
	crashOutput    = 4_096 // assumed to have been written for a call that a crash cut off
)

// promptSize is what can be said about a prompt's tokens without a tokenizer.
type promptSize struct {
	estimate int64
	bound    int64 // 0 if only the model's context window bounds it
}

func measurePrompt(r *dialect.Request) promptSize {
	text := int64(len(r.Body.Raw())) - r.MediaBytes
	size := promptSize{estimate: tokensIn(text) + r.Media*mediaEstimate}
	if r.Unbounded || r.Features&(dialect.FeatureDocuments|dialect.FeatureAudio|dialect.FeatureVideo) != 0 {
		return size
	}
	if size.bound = text + r.Media*imageBound; len(r.Tools) > 0 || r.Features.Has(dialect.FeatureStructuredOutput) {
		size.bound += toolPreamble
	}
	return size
}

func tokensIn(bytes int64) int64 { return (bytes + bytesPerToken - 1) / bytesPerToken }

// demand returns the most that the attempt can use.
func (a *attempt) demand() price.Demand {
	r := &a.request
	d := price.Demand{
		Input: a.prompt.bound, ServiceTier: r.ServiceTier, Geography: r.Geography, WebSearches: r.WebSearches,
		WritesCache: r.WritesCache, WritesCacheLong: r.WritesCacheLong, Audio: r.Features.Has(dialect.FeatureAudio),
	}
	window := cmp.Or(a.price.ContextWindow, unknownContext)
	if r.Operation == dialect.Embed { // the window holds for each input, not for the batch
		d.Input = cmp.Or(d.Input, window*max(1, r.Media)+int64(len(a.body.B)))
		return d
	}
	d.Input, d.Output = min(cmp.Or(d.Input, window), window), a.outputLimit()*min(r.Choices, 128)
	return d
}

// outputLimit returns the most tokens that one choice can have.
func (a *attempt) outputLimit() int64 {
	if a.request.MaxOutput > 0 {
		return min(a.request.MaxOutput, cmp.Or(a.price.ContextWindow, unknownContext))
	}
	return cmp.Or(a.price.MaxOutput, min(cmp.Or(a.price.ContextWindow, unknownCeiling), unknownCeiling))
}

// reserve holds the most that the attempt can cost, on top of what earlier ones did. The first
// reservation also admits the call.
func (a *attempt) reserve() error {
	hold := a.entry.Cost()
	switch {
	case a.claim.Free:
	case a.price != nil:
		hold += a.price.Bound(a.demand(), a.terms)
	case slices.ContainsFunc(a.claim.Accounts, func(account *meter.Account) bool { return account.BudgetUSD != nil }):
		return skipError{a.unpriced()}
	}
	refused := a.admit(hold)
	switch {
	case refused == nil:
		return nil
	case !refused.ForMoney():
		return limitError(refused)
	}
	return skipError{a.overBudget(refused)}
}

// admit takes the call's allowances and hold in one step, or moves the hold if it has them.
func (c *call) admit(hold price.USD) (refused *meter.Refusal) {
	if c.ticket != nil {
		return c.ticket.Hold(hold)
	}
	if !c.claim.Free {
		c.claim.Hold, c.claim.Tokens = hold, c.prompt.estimate+min(c.request.MaxOutput, unknownContext)
	}
	var allowance meter.Allowance
	c.ticket, allowance, refused = c.Ledger.Admit(c.claim)
	c.showAllowance(allowance)
	return refused
}

// admitFree admits a call that costs nothing.
func (c *call) admitFree() error {
	if refused := c.admit(0); refused != nil {
		return limitError(refused)
	}
	return nil
}

func (a *attempt) unpriced() *dialect.Error {
	return refusal(http.StatusBadRequest, "model_unpriced",
		"A budget applies to this call, and the %s model %q has no price. Add {provider: %[1]s, model: %[2]s, input: …, output: …} to prices, "+
			"in USD per million tokens, or name a model that has one in the credential's price_as.", a.target.Provider, a.target.Model)
}

// overBudget names the output limit that would fit, if any would.
func (a *attempt) overBudget(refused *meter.Refusal) *dialect.Error {
	err := limitError(refused)
	if refused.Obstacle != meter.TooCostly || a.request.Operation != dialect.Generate {
		return err
	}
	if fits := a.price.OutputWithin(refused.Left-a.entry.Cost(), a.demand(), a.terms) / a.request.Choices; fits > 0 {
		err.Message += fmt.Sprintf(" An output limit (max_tokens) of %d would fit.", fits)
		err.Fields = map[string]any{"max_output_tokens": fits}
	}
	return err
}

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
		a.addCost(cmp.Or(a.priceOf(name), a.price), &side.Usage)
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
	if u.CostUSD = new(u.Cost() + cost); model == a.price {
		u.PriceVersion = model.Version
	}
	u.CostCautious = u.CostCautious || cautious || model == a.gateway.FallbackPrice
}

// priceOf returns the price of a model at the attempt's provider, or nil.
func (a *attempt) priceOf(model string) *price.Model {
	key := a.target.Key
	found := a.snapshot.PricesFor(a.gateway.Tenant, key).Find(key.Provider, key.KnownAs(model))
	if found == nil && !key.Shared { // a tenant does not price the operator's keys
		return a.gateway.FallbackPrice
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
