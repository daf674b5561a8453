package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/tokens"
)

// docs/budgets.md explains these figures, and what they cannot bound.
const (
	bytesPerToken  = 4       // for estimates; for bounds, a token may be a single byte
	imageBound     = 50_000  // the dearest image at any provider
	mediaEstimate  = 1_500   // a typical image or page
	unknownContext = 1 << 20 // assumed where a model's limits are not known
	unknownCeiling = 128_000
	usualOutput    = 4_096   // held against limits on tokens by a call without an output limit: a minute's writing
	maxChoices     = 1 << 20 // beyond any server, and far from overflowing
	leastOutput    = 16      // the lowest limit that every provider accepts
	crashOutput    = 4_096   // assumed to have been written for a call that a crash cut off

	drawingHold = price.Dollar       // four large images of high quality
	mostHeld    = 1e6 * price.Dollar // beyond any budget, and far from overflowing
)

// promptSize is what can be said about a prompt's tokens without a tokenizer.
type promptSize struct {
	estimate int64
	text     int64 // in bytes
	bounded  bool  // by what the body shows, and not only by the model's context window
}

func measurePrompt(r *dialect.Request) promptSize {
	const anySize = dialect.FeatureDocuments | dialect.FeatureAudio | dialect.FeatureVideo
	text := int64(len(r.Body.Raw())) - r.MediaBytes
	return promptSize{tokensIn(text) + r.Media*mediaEstimate, text, !r.Unbounded && r.Features&anySize == 0}
}

func tokensIn(bytes int64) int64 { return (bytes + bytesPerToken - 1) / bytesPerToken }

// demand returns the most that the attempt can use. Unless it is to be tight, it counts a token for
// each byte, which takes no time.
func (a *attempt) demand(tight bool) price.Demand {
	if a.media != nil {
		return price.Demand{Classified: &a.media.most}
	}
	r, model := &a.request, a.target.Key.KnownAs(a.target.Model)
	d := price.Demand{
		ServiceTier: r.ServiceTier, Geography: r.Geography, WebSearches: r.WebSearches,
		WritesCache: r.WritesCache, WritesCacheLong: r.WritesCacheLong,
		Audio: r.Features.Has(dialect.FeatureAudio), Video: r.Features.Has(dialect.FeatureVideo),
	}
	window := a.window()
	for _, f := range r.Fallbacks {
		window = max(window, cmp.Or(a.fallbackPrice(f).ContextWindow, unknownContext))
	}
	d.Input = a.prompt.text + tokens.Overhead(model, instructed(r))
	if tight && a.prompt.bounded {
		d.Input = min(d.Input, tokens.AtMost(model, r.Body))
	}
	d.Input += r.Media * imageBound
	if !a.prompt.bounded {
		d.Input += window
	}
	if r.Operation == dialect.Generate { // for embeddings the window holds for each input, not for all
		d.Input, d.Output = min(d.Input, window), a.mostOutput(model, a.price, r.MaxOutput)
	}
	a.mostInput = min(cmp.Or(a.mostInput, d.Input), d.Input)
	return d
}

// bound returns the most that an attempt with this demand can cost.
func (a *attempt) bound(d price.Demand) price.USD {
	return a.price.Bound(d, a.terms) + a.othersBound(d)
}

// othersBound is the part of that for other models: the provider's own fallbacks, each of which may be
// billed, advisors, and an image tool.
func (a *attempt) othersBound(d price.Demand) price.USD {
	bound := a.adviceBound(a.price, d)
	for _, f := range a.request.Fallbacks {
		model, tried := a.fallbackPrice(f), d
		tried.Output, tried.ServiceTier = a.mostOutput(f.Model, model, cmp.Or(f.MaxOutput, a.request.MaxOutput)), cmp.Or(f.ServiceTier, d.ServiceTier)
		bound = min(bound+model.Bound(tried, a.terms)+a.adviceBound(model, tried), mostHeld)
	}
	if a.request.Draws {
		bound += drawingHold
	}
	return bound
}

func (a *attempt) fallbackPrice(f dialect.Fallback) *price.Model {
	return cmp.Or(a.priceAt(a.target.Key, f.Model), a.price)
}

// mostOutput returns the most tokens that the named model can write in all choices, under the limit asked.
func (a *attempt) mostOutput(name string, model *price.Model, asked int64) int64 {
	limit := max(outputLimit(model, asked), a.leastLimit())
	if reasonsPastLimit(name) {
		limit = cmp.Or(model.ContextWindow, unknownContext)
	}
	return limit * min(a.request.Choices, maxChoices)
}

// leastLimit returns the output limit to which a lower one is raised, in translation to Responses.
func (a *attempt) leastLimit() int64 {
	if !a.exchange.Native && a.exchange.Answer.Origin == dialect.Responses {
		return leastOutput
	}
	return 1
}

// reasonsPastLimit reports whether only its context window bounds a model's reasoning. At xAI the output
// limit is for the visible answer alone.
func reasonsPastLimit(model string) bool {
	_, name, grok := strings.Cut(model, "grok-")
	older := strings.HasPrefix(name, "2") || strings.HasPrefix(name, "3") && !strings.Contains(name, "mini")
	return grok && !older && !strings.Contains(name, "non-reasoning")
}

// instructed reports whether the provider adds its instructions for tools or formats to the prompt.
func instructed(r *dialect.Request) bool {
	return len(r.Tools) > 0 || r.Features&(dialect.FeatureStructuredOutput|dialect.FeatureJSONMode) != 0
}

// outputLimit returns the most tokens that one choice can have.
func (a *attempt) outputLimit() int64 { return outputLimit(a.price, a.request.MaxOutput) }

func outputLimit(model *price.Model, asked int64) int64 {
	if asked > 0 {
		return min(asked, cmp.Or(model.ContextWindow, unknownContext))
	}
	return cmp.Or(model.MaxOutput, min(cmp.Or(model.ContextWindow, unknownCeiling), unknownCeiling))
}

// reserve holds the most that the attempt can cost, on top of what earlier ones did. The first
// reservation also admits the call.
func (a *attempt) reserve() error {
	budgeted := a.target.Key.SandboxBudget() != nil || hasBudget(a.claim.Accounts)
	switch {
	case a.claim.Free, a.price == nil && !budgeted:
		return a.admitFree()
	case a.price == nil:
		return unpriced(a.target.Provider, a.target.Model, a.path.endpoint.unit())
	case budgeted:
		if err := a.limitAdvisors(); err != nil {
			return err
		}
	}
	refused := a.hold(a.demand(false))
	if refused == nil {
		return nil
	} else if !refused.ForMoney() {
		return limitError(refused)
	}

	demand := a.demand(true)
	if refused = a.hold(demand); refused == nil {
		return nil
	}
	fits := a.fittingOutput(refused, demand)
	if lowered, err := a.lowerOutput(fits); err != nil {
		return err
	} else if lowered {
		return a.reserve()
	}
	err := limitError(refused)
	if fits >= a.leastLimit() {
		err.Message += fmt.Sprintf(" An output limit (max_tokens) of %d would fit.", fits)
		err.Fields = map[string]any{"max_output_tokens": fits}
	}
	if refused.Obstacle == meter.TooCostly && len(a.request.Advisors) > 0 {
		err.Message += adviceTooLarge
	}
	return err
}

// fittingOutput returns the output limit at which a call that is too costly would be admitted, or 0.
func (a *attempt) fittingOutput(refused *meter.Refusal, demand price.Demand) int64 {
	if refused.Obstacle != meter.TooCostly || a.request.Operation != dialect.Generate || reasonsPastLimit(a.target.Key.KnownAs(a.target.Model)) {
		return 0
	}
	demand.Input += int64(len(`,"generationConfig":{"maxOutputTokens":1000000}`)) // what saying so may add
	return a.price.OutputWithin(refused.Left-a.costBefore-a.othersBound(demand), demand, a.terms) / a.request.Choices
}

// lowerOutput prepares the attempt anew with a lower output limit, if the gateway says so.
func (a *attempt) lowerOutput(limit int64) (lowered bool, err error) {
	var patch jsondoc.Patch
	if !a.gateway.Config.LowerOutputLimit || limit < leastOutput || limit >= a.outputLimit() ||
		!history.LimitOutput(a.path.endpoint.caller.Name(), &patch, a.request.Body, limit) {
		return false, nil
	}
	a.entry.LoweredLimit, a.w.Header()["X-Aig-Output-Limit"] = limit, []string{strconv.FormatInt(limit, 10)}
	return true, a.amend(&patch)
}

// amend prepares the attempt anew for a request that asks for less, whose answer is not for the cache.
func (a *attempt) amend(patch *jsondoc.Patch) error {
	a.miss.spoil()
	if err := a.rewrite(patch); err != nil {
		return err
	}
	return a.prepare()
}

// hold takes the demand's price from the caller's budgets and, for an unverified key, from its cap.
func (a *attempt) hold(demand price.Demand) (refused *meter.Refusal) {
	amount, key := a.bound(demand), a.target.Key
	if sandbox := withSandbox(nil, key); sandbox != nil {
		a.leaveSandbox()
		if a.sandbox, _, refused = a.Ledger.Admit(meter.Claim{Accounts: sandbox, At: a.claim.At, Day: a.claim.Day, Hold: amount}); refused != nil {
			return refused
		}
	}
	return a.admit(a.costBefore + amount)
}

// withSandbox adds the cap of an unverified key to the accounts.
func withSandbox(accounts []*meter.Account, key *credential.Key) []*meter.Account {
	limit := key.SandboxBudget()
	if limit == nil {
		return accounts
	}
	return append(slices.Clip(accounts), &meter.Account{Kind: "sandbox", ID: key.ID + record.SandboxSuffix, Budget: meter.Budget{BudgetUSD: limit, BudgetPeriod: meter.Total}})
}

func hasBudget(accounts []*meter.Account) bool {
	return slices.ContainsFunc(accounts, func(a *meter.Account) bool { return a.BudgetUSD != nil })
}

func (a *attempt) leaveSandbox() { a.sandbox.Settle(a.entry.Cost()-a.costBefore, 0) }

// admit takes the call's allowances and hold in one step, or moves the hold if it has them.
func (c *call) admit(hold price.USD) *meter.Refusal {
	if c.ticket != nil {
		c.refused = c.ticket.Hold(hold)
		return c.refused
	}
	if !c.claim.Free {
		c.claim.Hold = hold
		c.claimTokens()
	}
	return c.take()
}

// take asks the ledger for the call's claim as it stands.
func (c *call) take() *meter.Refusal {
	var allowance meter.Allowance
	c.ticket, allowance, c.refused = c.Ledger.Admit(c.claim)
	c.showAllowance(allowance)
	return c.refused
}

// claimTokens sets what the call asks of limits on tokens. Unlike a budget's hold, it leaves out
// ceilings and context windows: they exceed most such limits, so calls would run one at a time.
func (c *call) claimTokens() {
	r := &c.request
	if !slices.ContainsFunc(c.claim.Accounts, func(a *meter.Account) bool { return a.Rate.LimitsTokens() }) {
		return
	}
	choices := min(r.Choices, maxChoices)
	c.claim.Tokens = c.prompt.estimate + min(r.MaxOutput, unknownContext)*choices
	c.claim.MostTokens = c.claim.Tokens - tokensIn(c.prompt.text) + c.prompt.text + tokens.Overhead(r.Model, instructed(r))
	if r.MaxOutput == 0 && r.Operation == dialect.Generate {
		c.claim.MostTokens += usualOutput * choices
	}
}

// admitFree admits a call with no hold beyond what it has cost already.
func (c *call) admitFree() error {
	if refused := c.admit(c.entry.Cost()); refused != nil {
		return limitError(refused)
	}
	return nil
}

// countRefused counts a request that was refused for its content against the limits on requests, or
// one token could fill the log without end. A refusal by a limit or a budget uses up nothing.
func (c *call) countRefused(err error) {
	if e, ok := errors.AsType[*dialect.Error](err); ok && c.ticket == nil && e.Status != http.StatusTooManyRequests {
		c.claim.Free = true
		_ = c.admitFree() // it has its answer either way
	}
}

func unpriced(provider, model string, unit price.Unit) *dialect.Error {
	rates := [...]string{
		price.Token: "input: …, output: …} to prices, in USD per million tokens", price.Image: "image: …} to prices, in USD per image",
		price.Character: "characters: …} to prices, in USD per million characters", price.Second: "audio_minute: …} to prices, in USD per minute",
	}
	return refusal(http.StatusBadRequest, "model_unpriced",
		"A budget applies to this call, and the %s model %q has no price. Add {provider: %[1]s, model: %[2]s, %[3]s, "+
			"or name a model that has one in the credential's price_as.", provider, model, rates[unit])
}
