// Package meter admits calls against rate limits and budgets. A call holds an upper bound of its
// cost while it runs and settles the true cost afterwards, so parallel calls cannot overshoot.
package meter

import (
	"cmp"
	"time"

	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/price"
)

// Period is how often a budget starts afresh.
type Period string

// The periods.
const (
	Daily   Period = "daily"
	Monthly Period = "monthly"
	Total   Period = "total"
)

// A Budget caps spend. The settings of tokens, users, gateways and tenants embed one.
type Budget struct {
	BudgetUSD    *price.USD `json:"budget_usd,omitempty" doc:"Absent means no limit; 0 allows nothing."`
	BudgetPeriod Period     `json:"budget_period,omitempty" enum:"daily,monthly,total" doc:"Monthly by default, in the tenant's time zone."`
	WarnAt       []int64    `json:"budget_warn_percent,omitzero" doc:"The shares of the budget at which to warn; 80 by default."`
}

// Period returns the budget's period, or the default.
func (b Budget) Period() Period { return cmp.Or(b.BudgetPeriod, Monthly) }

// Validate lists the mistakes in b.
func (b Budget) Validate() (mistakes invalid.Fields) {
	invalid.OneOf(&mistakes, "budget_period", b.BudgetPeriod, Daily, Monthly, Total)
	for i := range b.WarnAt {
		mistakes.Range(invalid.Index("budget_warn_percent", i), &b.WarnAt[i], 1, 100)
	}
	return mistakes
}

var defaultWarnings = []int64{80}

// warning returns the highest threshold, in percent, that spent has reached, or 0.
func (b Budget) warning(spent price.USD) (reached int64) {
	thresholds := b.WarnAt
	if thresholds == nil {
		thresholds = defaultWarnings
	}
	for _, percent := range thresholds {
		if b.BudgetUSD != nil && spent > 0 && spent >= *b.BudgetUSD/100*price.USD(percent) {
			reached = max(reached, percent)
		}
	}
	return reached
}

// A Warning says that an account has spent a share of its budget.
type Warning struct {
	Account   string `json:"account" enum:"token,user,group,gateway,tenant"`
	AccountID string `json:"account_id,omitempty"`
	Percent   int64  `json:"percent"`
}

// A RateLimit caps requests and tokens in a sliding window, and calls in flight.
type RateLimit struct {
	Requests   *int64 `json:"requests,omitempty" doc:"Requests in a window."`
	Tokens     *int64 `json:"tokens,omitempty" doc:"Input and output tokens in a window."`
	Concurrent *int64 `json:"concurrent,omitempty" doc:"Calls in flight at once."`
	WindowSec  *int64 `json:"window_sec,omitempty" doc:"The window's length; 60 by default."`
}

// Validate lists the mistakes in r, which may be nil.
func (r *RateLimit) Validate() (mistakes invalid.Fields) {
	if r == nil {
		return nil
	}
	mistakes.Check(r.Requests != nil || r.Tokens != nil || r.Concurrent != nil, "", "needs requests, tokens or concurrent")
	mistakes.Range("requests", r.Requests, 0, 1e12)
	mistakes.Range("tokens", r.Tokens, 0, 1e12)
	mistakes.Range("concurrent", r.Concurrent, 0, 1e12)
	mistakes.Range("window_sec", r.WindowSec, 1, 31*24*60*60)
	return mistakes
}

// LimitsTokens reports whether r, which may be nil, caps tokens.
func (r *RateLimit) LimitsTokens() bool { return r != nil && r.Tokens != nil }

// Window returns the window's length, or the default.
func (r *RateLimit) Window() time.Duration {
	if r.WindowSec == nil {
		return time.Minute
	}
	return time.Duration(*r.WindowSec) * time.Second
}

// An Account is something that calls are counted against, with its limits as now configured.
type Account struct {
	Kind string // "token", "user", "group", "gateway" or "tenant"
	ID   string
	// TenantID is empty for a sandbox, whose key may serve several tenants.
	TenantID string
	Budget
	Rate  *RateLimit // may be nil
	Reset *Reset     // the latest; may be nil
}

// A Day is a date in a tenant's time zone, as 2006-01-02. Periods are computed from the day on which
// a call began, so nothing has to reset them.
type Day string

// DayOf returns the day of t in its own time zone.
func DayOf(t time.Time) Day { return Day(t.Format(time.DateOnly)) }

// In names the period of kind p that d lies in: "2027-01-02", "2027-01" or "total".
func (d Day) In(p Period) string {
	switch p {
	case Daily:
		return string(d)
	case Monthly:
		return string(d[:len("2006-01")])
	}
	return string(Total)
}

// Number returns d as 20060102.
func (d Day) Number() (n int64) {
	for _, digit := range []byte(d) {
		if digit != '-' {
			n = 10*n + int64(digit-'0')
		}
	}
	return n
}

// End returns when the period that t lies in is over, or the zero time if never.
func (p Period) End(t time.Time) time.Time {
	year, month, day := t.Date()
	switch p {
	case Daily:
		return midnight(year, month, day+1, t.Location())
	case Monthly:
		return midnight(year, month+1, 1, t.Location())
	}
	return time.Time{}
}

func midnight(year int, month time.Month, day int, zone *time.Location) time.Time {
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if t.Hour() == 23 { // the clocks skip it, and Date has picked the evening before
		_, t = t.ZoneBounds()
	}
	return t
}
