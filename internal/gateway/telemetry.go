package gateway

import (
	"time"

	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/telemetry"
)

// watch begins to observe a call whose owner is known. A stranger's gets no span, for the reason
// that it gets no log entry.
func (c *call) watch() {
	c.Metrics.Begin()
	c.span = c.Tracer.StartCall(c.span, c.r, c.start)
}

// observe reports a call that has been recorded.
func (c *call) observe() {
	e, at := &c.entry.Entry, telemetry.Place{Tenant: c.gateway.Tenant.Slug, Gateway: c.gateway.Slug}
	c.Metrics.End(at, e, time.Since(c.start))
	if c.span != nil {
		c.span.EndCall(at, e)
	}
	if e.ErrorCode == codeOverBudget && c.refused != nil {
		c.Alerts.BudgetExhausted(e, c.refused, c.entry.Day)
	}
	if c.entry.Level == record.CostOnly { // those of other calls are read from the log
		c.Alerts.BudgetWarnings(e)
	}
}

// startSpan returns nil unless traces are on. Only a server that the tenant or the operator has named
// is told the trace: a vendor could tie calls together by it, and has no spans to add.
func (a *attempt) startSpan() *telemetry.Span {
	if a.span == nil {
		return nil
	}
	span := a.span.StartAttempt(a.started)
	if a.target.Key.Account.Vendor.SelfHosted {
		a.exchange.Header = span.PassOn(a.exchange.Header)
	}
	return span
}

func (a *attempt) endSpan(span *telemetry.Span) {
	if span == nil {
		return
	}
	e, account := &a.entry, a.target.Key.Account
	span.EndAttempt(telemetry.Attempt{
		Attempt: &e.Attempts[len(e.Attempts)-1], Endpoint: e.Endpoint, BaseURL: account.Base(account.Vendor),
		Request: &a.request, Answer: &a.exchange.Answer, FirstChunk: max(0, a.stopwatch.content-a.started.Sub(a.start)),
	})
}

// passed tells the breaker that the provider has answered.
func (a *attempt) passed() {
	if a.pass.Answered() {
		a.Alerts.Breaker(a.gateway.Metadata(), a.target.Key, false)
	}
}

// failed counts the attempt against the provider.
func (a *attempt) failed() {
	if a.pass.Failed(time.Now()) {
		a.Metrics.BreakerOpened(a.target.Provider)
		a.Alerts.Breaker(a.gateway.Metadata(), a.target.Key, true)
	}
}
