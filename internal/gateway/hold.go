package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/tokens"
)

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
