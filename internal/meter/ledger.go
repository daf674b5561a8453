package meter

import (
	"math"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/price"
)

// A Claim is what one call asks of its accounts.
type Claim struct {
	Accounts  []*Account
	At        time.Time // in the tenant's time zone
	Day       Day       // of At
	Hold      price.USD // an upper bound of the cost
	Tokens    int64     // an estimate, corrected when the call is settled
	Guessed   int64     // further tokens that are taken until then, but need not fit
	Free      bool      // costs nothing whatever the budget, like a model list
	Unlimited bool      // outside the rate limits, as part of a call that is within them
}

// An Allowance describes the tightest request limit of a call, if any applies.
type Allowance struct {
	Applies          bool
	Limit, Remaining int64
	Warning          Warning // about the budget that is most used up, if any has reached a threshold
}

// A Ledger keeps the counters of all accounts in this process. It is safe for concurrent use.
type Ledger struct {
	mu     sync.Mutex
	states map[string]*state
}

type state struct {
	requests, tokens window
	inFlight         int64
	held             price.USD
	// The two latest days and months, since a call may settle after its own has ended, and the total.
	spend [5]struct {
		period string
		spent  price.USD
	}
}

// NewLedger returns a ledger with nothing spent.
func NewLedger() *Ledger { return &Ledger{states: map[string]*state{}} }

func (l *Ledger) state(id string) *state {
	s := l.states[id]
	if s == nil {
		s = new(state)
		l.states[id] = s
	}
	return s
}

// spent returns the counter of a period, giving up the oldest of its kind if it is new.
func (s *state) spent(period string) *price.USD {
	slots := s.spend[4:]
	switch len(period) {
	case len("2006-01-02"):
		slots = s.spend[:2]
	case len("2006-01"):
		slots = s.spend[2:4]
	}
	oldest := &slots[0]
	for i := range slots {
		if slots[i].period == period {
			return &slots[i].spent
		}
		if slots[i].period < oldest.period {
			oldest = &slots[i]
		}
	}
	if period < oldest.period {
		return new(price.USD) // long past; only the records still count it
	}
	oldest.period, oldest.spent = period, 0
	return &oldest.spent
}

// counted returns what counts against the account's budget on a day.
func (s *state) counted(a *Account, day Day) price.USD {
	period := day.In(a.Period())
	return max(0, *s.spent(period)-a.Reset.forgiven(period))
}

func (s *state) book(day Day, cost price.USD) {
	for _, period := range [...]Period{Daily, Monthly, Total} {
		spent := s.spent(day.In(period))
		*spent = min(*spent+cost, maxSpend)
	}
}

// Restore books what the records say that an account spent on a day.
func (l *Ledger) Restore(account string, day Day, spent price.USD) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state(account).book(day, min(spent, maxSpend))
}

// Balance returns what an account has spent in its budget's period, and what calls in flight hold.
func (l *Ledger) Balance(a *Account, day Day) (spent, held price.USD) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.state(a.ID)
	return s.counted(a, day), s.held
}

// Check says whether the claim would be admitted, and takes nothing.
func (l *Ledger) Check(c *Claim) (Allowance, *Refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.allowance(c), l.refusal(c)
}

// Admit takes the claim's allowances and hold from all its accounts, or from none.
func (l *Ledger) Admit(c Claim) (*Ticket, Allowance, *Refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if refusal := l.refusal(&c); refusal != nil {
		return nil, l.allowance(&c), refusal
	}
	for _, a := range c.Accounts {
		s := l.state(a.ID)
		s.held += c.Hold
		if c.Unlimited {
			continue
		}
		s.inFlight++
		if a.Rate != nil {
			s.requests.advance(c.At, a.Rate.window())
			s.tokens.advance(c.At, a.Rate.window())
			s.requests.current++
			s.tokens.current += c.Tokens + c.Guessed
		}
	}
	return &Ticket{ledger: l, claim: c}, l.allowance(&c), nil
}

// refusal returns the obstacle that will last longest, or nil.
func (l *Ledger) refusal(c *Claim) (worst *Refusal) {
	for _, a := range c.Accounts {
		s := l.state(a.ID)
		worst = worst.or(s.rateRefusal(a, c)).or(s.budgetRefusal(a, c, c.Hold, 0))
	}
	return worst
}

func (l *Ledger) allowance(c *Claim) (tightest Allowance) {
	for _, a := range c.Accounts {
		s := l.state(a.ID)
		if percent := a.warning(s.counted(a, c.Day)); percent > tightest.Warning.Percent {
			tightest.Warning = Warning{a.Kind, percent}
		}
		if a.Rate == nil || a.Rate.Requests == nil {
			continue
		}
		used := s.requests.used(c.At, a.Rate.window())
		remaining := max(0, *a.Rate.Requests-int64(math.Ceil(used)))
		if !tightest.Applies || remaining < tightest.Remaining {
			tightest.Applies, tightest.Limit, tightest.Remaining = true, *a.Rate.Requests, remaining
		}
	}
	return tightest
}

// A Ticket is an admitted call's share of its accounts. It must be settled.
type Ticket struct {
	ledger  *Ledger
	claim   Claim
	settled bool
}

// Hold replaces the ticket's hold, for an attempt at another price. A refusal leaves it as it was.
func (t *Ticket) Hold(amount price.USD) (worst *Refusal) {
	l, c := t.ledger, &t.claim
	l.mu.Lock()
	defer l.mu.Unlock()
	if amount > c.Hold {
		for _, a := range c.Accounts {
			worst = worst.or(l.state(a.ID).budgetRefusal(a, c, amount, c.Hold))
		}
		if worst != nil {
			return worst
		}
	}
	for _, a := range c.Accounts {
		l.state(a.ID).held += amount - c.Hold
	}
	c.Hold = amount
	return nil
}

// Settle frees the hold and the call's slot, books what was really used, and returns the thresholds
// that this crossed. Only the first call counts, and a nil ticket has nothing to settle.
func (t *Ticket) Settle(cost price.USD, tokens int64) (crossed []Warning) {
	if t == nil || t.settled {
		return nil
	}
	t.settled = true
	l, c := t.ledger, &t.claim
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, a := range c.Accounts {
		s := l.state(a.ID)
		s.held -= c.Hold
		before := a.warning(s.counted(a, c.Day))
		s.book(c.Day, cost)
		if after := a.warning(s.counted(a, c.Day)); after > before {
			crossed = append(crossed, Warning{a.Kind, after})
		}
		if c.Unlimited {
			continue
		}
		s.inFlight--
		if a.Rate != nil {
			s.tokens.correct(c.At, a.Rate.window(), tokens-c.Tokens-c.Guessed)
		}
	}
	return crossed
}

// maxSpend is where sums of spend stop: far above any budget, and far from overflowing.
const maxSpend = 4e9 * price.Dollar
