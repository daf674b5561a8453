package meter_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
)

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func claim(at time.Time, hold price.USD, accounts ...*meter.Account) meter.Claim {
	return meter.Claim{Accounts: accounts, At: at, Day: meter.DayOf(at), Hold: hold}
}

func budget(id string, limit price.USD, period meter.Period) *meter.Account {
	return &meter.Account{Kind: id, ID: id, Budget: meter.Budget{BudgetUSD: &limit, BudgetPeriod: period}}
}

// admitted counts how many of n instant calls get through.
func admitted(l *meter.Ledger, c meter.Claim, n int) (count int, last *meter.Refusal) {
	for range n {
		ticket, _, refusal := l.Admit(c)
		if ticket.Settle(c.Hold, c.Tokens); refusal == nil {
			count++
		}
		last = refusal
	}
	return count, last
}

func TestTheWindowWeighsThePreviousCounterByWhatIsLeftOfIt(t *testing.T) {
	l, a := meter.NewLedger(), &meter.Account{ID: "a", Rate: &meter.RateLimit{Requests: new(int64(100))}}
	for _, step := range []struct {
		after time.Duration
		want  int
	}{{0, 100}, {59 * time.Second, 0}, {75 * time.Second, 25}, {90 * time.Second, 25}, {5 * time.Minute, 100}} {
		if got, _ := admitted(l, claim(noon.Add(step.after), 0, a), 150); got != step.want {
			t.Errorf("after %s: %d admitted, want %d", step.after, got, step.want)
		}
	}
}

func TestRetryAfterIsWhenTheCallFirstFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		l, at := meter.NewLedger(), noon
		a := &meter.Account{ID: "a", Rate: &meter.RateLimit{Requests: new(1 + random.Int64N(20))}}
		for range 4 {
			_, refusal := admitted(l, claim(at, 0, a), 25)
			early := claim(at.Add(refusal.RetryAfter-3*time.Millisecond), 0, a)
			if _, still := l.Check(&early); still == nil {
				t.Fatalf("%s was longer than needed", refusal.RetryAfter)
			}
			at = at.Add(refusal.RetryAfter)
			if got, _ := admitted(l, claim(at, 0, a), 1); got != 1 {
				t.Fatalf("%s was too short", refusal.RetryAfter)
			}
			at = at.Add(time.Duration(random.Int64N(int64(90 * time.Second))))
		}
	}
}

func TestARefusalConsumesNoOtherAllowance(t *testing.T) {
	l := meter.NewLedger()
	wide := &meter.Account{ID: "gateway", Rate: &meter.RateLimit{Requests: new(int64(3))}}
	narrow := &meter.Account{ID: "token", Rate: &meter.RateLimit{Requests: new(int64(10)), Concurrent: new(int64(1))}}
	first, allowance, _ := l.Admit(claim(noon, 0, wide, narrow))
	if allowance != (meter.Allowance{Applies: true, Limit: 3, Remaining: 2}) {
		t.Errorf("allowance %+v", allowance)
	}
	if got, refusal := admitted(l, claim(noon, 0, wide, narrow), 5); got != 0 || refusal.Obstacle != meter.Concurrency {
		t.Fatalf("%d admitted, %v", got, refusal)
	}
	first.Settle(0, 0)
	first.Settle(0, 0) // must not free a second slot
	if _, _, refusal := l.Admit(claim(noon, 0, wide, narrow)); refusal != nil {
		t.Fatal(refusal)
	}
	if _, allowance, refusal := l.Admit(claim(noon, 0, wide, narrow)); refusal == nil || allowance.Remaining != 1 {
		t.Errorf("%+v, %v", allowance, refusal)
	}
}

func TestTokensAreHeldWhileACallRunsAndCountedFromItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, a := meter.NewLedger(), &meter.Account{ID: "a", Rate: &meter.RateLimit{Tokens: new(int64(1000))}}
		ask := func(tokens, most int64) (*meter.Ticket, *meter.Refusal) {
			c := claim(time.Now(), 0, a)
			c.Tokens, c.MostTokens = tokens, most
			ticket, _, refusal := l.Admit(c)
			return ticket, refusal
		}
		if _, refusal := ask(1001, 1001); refusal == nil || refusal.Obstacle != meter.TooManyTokens {
			t.Errorf("over the whole limit: %v", refusal)
		}
		long, refusal := ask(10, 5000)
		if refusal != nil {
			t.Fatalf("alone, only the estimate must fit: %v", refusal)
		}
		time.Sleep(10 * time.Minute)
		if _, refusal := ask(10, 10); refusal == nil || refusal.Obstacle != meter.OthersTokens || refusal.RetryAfter != time.Second {
			t.Errorf("beside a hold: %v", refusal)
		}
		long.Settle(0, 900)
		if _, refusal := ask(101, 101); refusal == nil || refusal.Obstacle != meter.Tokens || refusal.RetryAfter < time.Minute {
			t.Errorf("after a call that outlasted the window: %v", refusal)
		}
		if _, refusal := ask(100, 100); refusal != nil {
			t.Errorf("what is left: %v", refusal)
		}
	})
}

func TestParallelCallsPassALimitOnTokensByNoMoreThanOneCallsMargin(t *testing.T) {
	const limit, margin = 5000, 300
	for seed := range uint64(200) {
		random, l := rand.New(rand.NewPCG(seed, 1)), meter.NewLedger()
		c := claim(time.Now(), 0, &meter.Account{ID: "a", Rate: &meter.RateLimit{Tokens: new(int64(limit)), WindowSec: new(int64(86_400))}})
		var settle []func()
		var used int64
		for step := 0; step < 500 || len(settle) > 0; step++ {
			if step >= 500 || len(settle) > 0 && random.IntN(3) == 0 {
				i := random.IntN(len(settle))
				settle[i]()
				settle = slices.Delete(settle, i, i+1)
				continue
			}
			c.Tokens = 1 + random.Int64N(200)
			c.MostTokens = c.Tokens + random.Int64N(margin)
			ticket, _, refusal := l.Admit(c)
			if actual := random.Int64N(c.MostTokens + 1); ticket != nil {
				settle = append(settle, func() { ticket.Settle(0, actual); used += actual })
			} else if fits := used+c.Tokens <= limit; fits != (refusal.Obstacle == meter.OthersTokens) || fits && len(settle) == 0 {
				t.Fatalf("seed %d: with %d used, %d more got %v", seed, used, c.Tokens, refusal)
			}
		}
		if used > limit+margin {
			t.Fatalf("seed %d: %d tokens were used", seed, used)
		}
	}
}

func TestBudgetsRestartAtLocalMidnight(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for name, tt := range map[string]struct {
		period meter.Period
		spent  time.Time
		wait   time.Duration
	}{
		"a day that loses an hour": {meter.Daily, time.Date(2027, 3, 28, 0, 0, 0, 0, berlin), 23 * time.Hour},
		"a day that gains one":     {meter.Daily, time.Date(2027, 10, 31, 0, 0, 0, 0, berlin), 25 * time.Hour},
		"a leap February":          {meter.Monthly, time.Date(2028, 2, 28, 0, 0, 0, 0, berlin), 48 * time.Hour},
		"the end of a year":        {meter.Monthly, time.Date(2027, 12, 31, 23, 30, 0, 0, berlin), 30 * time.Minute},
	} {
		l, a := meter.NewLedger(), budget("a", 10, tt.period)
		_, refusal := admitted(l, claim(tt.spent, 10, a), 2)
		before, _ := admitted(l, claim(tt.spent.Add(tt.wait-1), 10, a), 1)
		after, _ := admitted(l, claim(tt.spent.Add(tt.wait), 10, a), 2)
		past, _, _ := l.Balance(a, meter.DayOf(tt.spent))
		if refusal.RetryAfter != tt.wait || before != 0 || after != 1 || past != 10 {
			t.Errorf("%s: retry after %s, %d before, %d after, %d in the past period", name, refusal.RetryAfter, before, after, past)
		}
	}
}

// Calls start, move to dearer or cheaper targets, fail and finish in random order.
func TestADayEndsWhenTheClocksSkipMidnight(t *testing.T) {
	santiago, _ := time.LoadLocation("America/Santiago")
	late := time.Date(2026, 9, 5, 23, 30, 0, 0, santiago)
	if left := meter.Daily.End(late).Sub(late); left != 30*time.Minute {
		t.Errorf("%v are left", left)
	}
}

func TestSpentPlusHeldStaysWithinEveryCapAndNoFittingCallIsRefused(t *testing.T) {
	type call struct {
		ticket   *meter.Ticket
		hold     price.USD
		accounts []*meter.Account
	}
	for seed := range uint64(200) {
		random, l := rand.New(rand.NewPCG(seed, 0)), meter.NewLedger()
		tenant := budget("tenant", 3000, meter.Monthly)
		tokens := []*meter.Account{budget("a", 500, meter.Daily), budget("b", 2000, meter.Total), {ID: "c"}}
		spent, held := map[string]price.USD{}, map[string]price.USD{}
		fits := func(c *call, hold price.USD) bool {
			for _, a := range c.accounts {
				if a.BudgetUSD != nil && spent[a.ID]+held[a.ID]-c.hold+hold > *a.BudgetUSD {
					return false
				}
			}
			return true
		}
		book := func(c *call, hold, cost price.USD) {
			for _, a := range c.accounts {
				held[a.ID] += hold - c.hold
				spent[a.ID] += cost
			}
			c.hold = hold
		}
		var open []*call
		for step := 0; step < 400 || len(open) > 0; step++ {
			amount, action := 1+price.USD(random.IntN(150)), random.IntN(4)
			switch {
			case step < 400 && (action < 2 || len(open) == 0):
				c := &call{accounts: []*meter.Account{tokens[random.IntN(3)], tenant}}
				if c.ticket, _, _ = l.Admit(claim(noon, amount, c.accounts...)); (c.ticket != nil) != fits(c, amount) {
					t.Fatalf("seed %d, step %d: admitted is %v", seed, step, c.ticket != nil)
				} else if c.ticket != nil {
					book(c, amount, 0)
					open = append(open, c)
				}
			case action == 2:
				c := open[random.IntN(len(open))]
				if ok := c.ticket.Hold(amount) == nil; ok != fits(c, amount) {
					t.Fatalf("seed %d, step %d: a new hold gave %v", seed, step, ok)
				} else if ok {
					book(c, amount, 0)
				}
			default:
				i := random.IntN(len(open))
				cost := min(open[i].hold, amount) * price.USD(random.IntN(2))
				open[i].ticket.Settle(cost, 0)
				book(open[i], 0, cost)
				open = append(open[:i], open[i+1:]...)
			}
			for _, a := range append(tokens, tenant) {
				s, h, _ := l.Balance(a, meter.DayOf(noon))
				if s != spent[a.ID] || h != held[a.ID] || a.BudgetUSD != nil && s+h > *a.BudgetUSD {
					t.Fatalf("seed %d, step %d: %s has spent %d and holds %d", seed, step, a.ID, s, h)
				}
			}
		}
	}
}

func TestACallAllocatesOnlyItsTicket(t *testing.T) {
	l, c := meter.NewLedger(), claim(noon, 1, budget("a", price.Dollar, meter.Daily), &meter.Account{ID: "b", Rate: &meter.RateLimit{Tokens: new(int64(1e9))}})
	if n := testing.AllocsPerRun(100, func() { _, _ = l.Check(&c); _, _ = admitted(l, c, 1) }); n > 1 {
		t.Errorf("%v allocations", n)
	}
}
