package gateway

import (
	"errors"
	"net/http"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/tokens"
)

const codeOverflow = "context_overflow"

// window returns the most tokens that the model's context can take.
func (a *attempt) window() int64 {
	switch {
	case a.price == nil || a.price.ContextWindow == 0:
		return unknownContext
	case a.widensWindow():
		return max(a.price.ContextWindow, 1_000_000)
	}
	return a.price.ContextWindow
}

func (a *attempt) widensWindow() bool {
	return strings.Contains(strings.Join(a.r.Header["Anthropic-Beta"], ","), "context-1m")
}

// checkContext refuses a prompt that cannot fit, by a lower bound, so that none that would is refused.
func (a *attempt) checkContext() error {
	if a.price == nil || a.price.ContextWindow == 0 || a.request.Operation != dialect.Generate {
		return nil
	}
	t, window := a.target, a.price.ContextWindow
	least := tokens.AtLeast(t.Key.KnownAs(t.Model), a.request.Body, window)
	if least <= window || a.widensWindow() {
		return nil
	}
	estimate := max(least, a.prompt.estimate)
	err := refusal(http.StatusRequestEntityTooLarge, codeOverflow, "%d tokens > %d maximum for %s. Shorten the prompt, or use a model with a larger context window.", estimate, window, t.Model)
	turns := history.Turns(a.path.endpoint.caller.Name(), a.request.Body)
	cuts := history.Cuts(turns)
	err.Fields = map[string]any{
		"estimated": estimate, "limit": window, "suggested_model": a.suggestModel(estimate),
		"can_compact_now": len(cuts) > 0 && tokensIn(int64(len(a.request.Body.Raw())-sizeOf(turns[:cuts[len(cuts)-1]]))) < window,
	}
	return err
}

// suggestModel returns the model of the same provider that has room, is allowed and is closest in
// price, or nil.
func (a *attempt) suggestModel(need int64) any {
	key, demand := a.target.Key, price.Demand{Input: 1000, Output: 1000}
	own := a.price.Bound(demand, a.terms)
	var best any
	var bestGap price.USD
	for _, name := range a.snapshot.PricesFor(a.gateway.Tenant, key).Models(key.Provider) {
		if model := a.priceAt(key, name); model != nil && model.ContextWindow >= need && a.mayUse(key, name) {
			cost := model.Bound(demand, a.terms)
			if gap := max(cost-own, own-cost); best == nil || gap < bestGap {
				best, bestGap = name, gap
			}
		}
	}
	return best
}

func sizeOf(turns []history.Turn) (bytes int) {
	for _, turn := range turns {
		if turn.Role != history.Instruction {
			bytes += len(turn.Raw())
		}
	}
	return bytes
}

// tooLong reports whether Weir or the provider found that the prompt does not fit.
func tooLong(err error) bool {
	if failure, ok := errors.AsType[*providerError](err); ok {
		return failure.outcome == provider.ContextTooLong
	}
	own, ok := errors.AsType[*dialect.Error](err)
	return ok && own.Code == codeOverflow
}
