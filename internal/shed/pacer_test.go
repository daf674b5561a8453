package shed

import (
	"slices"
	"testing"
	"time"
)

// A source is a tenant's load in a model of a node.
type source struct {
	tenant
	work, cost time.Duration // of a call: as it is estimated, and in truth if that differs
	every      time.Duration // between calls, whatever becomes of them
	callers    int           // that each send a call when they have the answer to their last
	burst      int           // calls that are sent once

	next            time.Time
	held            []sent // that wait for their turn
	served, refused int
	slowest         time.Duration // from sending a call to its turn
}

type sent struct {
	*source
	at   time.Time
	turn <-chan Cause
}

// A model is a node with one core, which takes all that is ready in order and then the probe.
type model struct {
	pacer
	sources []*source
	stall   func(now time.Time) time.Duration // for which something else has the core; may be nil

	now         time.Time
	ready       []sent
	mostWaiting int
}

// readCost is spent on every call, before it can be refused.
const readCost = 10 * time.Microsecond

func newModel(sources ...*source) *model {
	m := &model{pacer: newPacer(1), sources: sources, now: time.Unix(1e9, 0)}
	for _, s := range sources {
		s.next = m.now
		for range s.callers + s.burst {
			m.ready = append(m.ready, sent{source: s, at: m.now})
		}
	}
	return m
}

// run goes on for d, and counts only what happens in that time.
func (m *model) run(d time.Duration) {
	for _, s := range m.sources {
		s.served, s.refused, s.slowest = 0, 0, 0
	}
	m.mostWaiting = 0
	for end := m.now.Add(d); m.now.Before(end); {
		probed, calls := m.now, slices.Concat(m.ready, m.due())
		m.ready = nil
		for _, s := range m.sources {
			for len(s.held) > 0 && m.step(s.held[0]) {
				s.held = s.held[1:]
			}
		}
		for _, c := range calls {
			m.now = m.now.Add(readCost)
			if c.turn = m.arrive(&c.tenant, c.work, m.now); !m.step(c) {
				c.held = append(c.held, c)
			}
		}
		if m.now = m.now.Add(readCost); m.stall != nil {
			m.now = m.now.Add(m.stall(m.now))
		}
		m.mostWaiting = max(m.mostWaiting, m.waiting)
		if m.round(m.now.Sub(probed), false, m.now); len(calls)+m.waiting == 0 {
			m.now = m.now.Add(time.Millisecond)
		}
	}
}

func (m *model) due() (calls []sent) {
	for _, s := range m.sources {
		for ; s.every > 0 && !s.next.After(m.now); s.next = s.next.Add(s.every) {
			calls = append(calls, sent{source: s, at: s.next})
		}
	}
	slices.SortStableFunc(calls, func(a, b sent) int { return a.at.Compare(b.at) })
	return calls
}

// step serves or refuses a call, unless it has to wait.
func (m *model) step(c sent) bool {
	var cause Cause
	if c.turn != nil {
		select {
		case cause = <-c.turn:
		default:
			return false
		}
	}
	if cause != "" {
		c.refused++
	} else {
		c.served, c.slowest = c.served+1, max(c.slowest, m.now.Sub(c.at))
		m.now = m.now.Add(max(c.cost, c.work))
	}
	if c.callers > 0 {
		m.ready = append(m.ready, sent{source: c.source, at: m.now})
	}
	return true
}

func (s *source) busy() time.Duration { return time.Duration(s.served) * max(s.cost, s.work) }

func TestAtTwiceTheCapacityOnlyTheNoisyTenantIsRefused(t *testing.T) {
	for name, noisy := range map[string]*source{
		"small":           {work: 200 * time.Microsecond, every: 100 * time.Microsecond},
		"large":           {work: time.Millisecond, every: 500 * time.Microsecond},
		"on a slow core":  {work: time.Millisecond, cost: 4 * time.Millisecond, every: 2 * time.Millisecond},
		"with detection":  {work: 50 * time.Millisecond, every: 25 * time.Millisecond},
		"ten times of it": {work: time.Millisecond, every: 100 * time.Microsecond},
	} {
		t.Run(name, func(t *testing.T) {
			quiet := &source{work: 100 * time.Microsecond, every: 5 * time.Millisecond}
			m := newModel(noisy, quiet)
			if m.run(12*time.Second + 600*noisy.work); quiet.refused > 0 || m.mostWaiting > manyWaiting+fewWaiting {
				t.Errorf("as it began, the quiet tenant was refused %d times and %d calls waited", quiet.refused, m.mostWaiting)
			}
			m.run(3 * time.Second)
			if quiet.refused > 0 || quiet.slowest > 150*time.Millisecond {
				t.Errorf("the quiet tenant was refused %d times, and waited for up to %v", quiet.refused, quiet.slowest)
			}
			if noisy.refused == 0 || noisy.busy() < 2*time.Second || m.mostWaiting > 2*fewWaiting {
				t.Errorf("the noisy tenant was refused %d times and had the core for %v; %d calls waited", noisy.refused, noisy.busy(), m.mostWaiting)
			}

			noisy.every = 0
			if m.run(2*time.Second + 300*noisy.work); m.on || m.waiting > 0 {
				t.Errorf("calls are still paced after the load, and %d wait", m.waiting)
			}
		})
	}
}

func TestNoisyTenantsGetEqualWorkWhateverTheyOffer(t *testing.T) {
	small, large := &source{work: 200 * time.Microsecond, every: 200 * time.Microsecond}, &source{work: 2 * time.Millisecond, every: 400 * time.Microsecond}
	m := newModel(small, large)
	m.run(10 * time.Second)
	m.run(10 * time.Second)
	if ratio := float64(small.busy()) / float64(large.busy()); ratio < 0.9 || ratio > 1.1 {
		t.Errorf("small calls had the core for %v, and large ones for %v", small.busy(), large.busy())
	}
}

func TestAnOverloadThatManyTenantsShareKeepsTheLinesShort(t *testing.T) {
	var sources []*source
	for range 100 {
		sources = append(sources, &source{work: time.Millisecond, every: 50 * time.Millisecond})
	}
	m := newModel(sources...)
	m.run(15 * time.Second)
	m.run(10 * time.Second)
	for _, s := range sources {
		if s.served < 90 || s.slowest > patience+time.Second {
			t.Fatalf("a tenant had %d calls served, which waited for up to %v", s.served, s.slowest)
		}
	}
}

func TestLoadThatEndsOrWaitsForItsAnswersIsNeverRefused(t *testing.T) {
	stalls := map[string]func(time.Time) time.Duration{
		"alone": nil,
		"beside busy processes": func(now time.Time) time.Duration { // which leave it the first fifth of each second
			if past := time.Duration(now.Nanosecond()); past > time.Second/5 {
				return time.Second - past
			}
			return 0
		},
		"beside conversions": func(time.Time) time.Duration { return 40 * time.Millisecond },
	}
	loads := map[string]func() *source{
		"64 small in a loop":     func() *source { return &source{work: 60 * time.Microsecond, callers: 64} },
		"64 large in a loop":     func() *source { return &source{work: time.Millisecond, cost: 3 * time.Millisecond, callers: 64} },
		"64 to detect in a loop": func() *source { return &source{work: 50 * time.Millisecond, callers: 64} },
		"200 large in a loop":    func() *source { return &source{work: time.Millisecond, callers: 200} },
		"a burst of 5,000":       func() *source { return &source{work: 60 * time.Microsecond, cost: time.Millisecond, burst: 5000} },
		"a tenth of the core":    func() *source { return &source{work: 500 * time.Microsecond, every: 5 * time.Millisecond} },
	}
	for where, stall := range stalls {
		for what, load := range loads {
			s := load()
			m := newModel(s)
			m.stall = stall
			m.round(time.Second, false, m.now) // as if pacing had begun for no good reason
			m.round(time.Second, false, m.now)
			if m.run(30 * time.Second); s.refused > 0 || s.served < s.callers+s.burst {
				t.Errorf("%s, %s: %d were served and %d refused", what, where, s.served, s.refused)
			}
		}
	}
}

func TestAQuietTenantIsServedWhenRefusalsAloneNearlyFillTheProcessor(t *testing.T) {
	noisy := &source{work: 60 * time.Microsecond, every: readCost * 103 / 100}
	quiet := &source{work: 60 * time.Microsecond, every: 10 * time.Millisecond}
	m := newModel(noisy, quiet)
	m.stall = func(time.Time) time.Duration { return 15 * time.Millisecond } // as a collection does
	if m.run(20 * time.Second); quiet.refused > 0 || quiet.served < 1900 || quiet.slowest > 1500*time.Millisecond {
		t.Errorf("%d calls were served, after up to %v, and %d refused", quiet.served, quiet.slowest, quiet.refused)
	}
}

func TestALineThatRefusesLetsGoOfItsOldestCallsUntilItIsShort(t *testing.T) {
	p, now, noisy := newPacer(1), time.Now(), new(tenant)
	p.press(now)
	p.arrive(noisy, time.Hour, now)
	var turns []<-chan Cause
	for range 3 * manyWaiting {
		turns = append(turns, p.arrive(noisy, time.Millisecond, now))
	}
	waits := func(turn <-chan Cause) bool { return len(turn) == 0 }
	if oldest := slices.IndexFunc(turns, waits); p.waiting != fewWaiting || oldest != manyWaiting-fewWaiting {
		t.Errorf("%d calls wait, from call %d on", p.waiting, oldest)
	}
}

func TestACallThatNeverGetsItsTurnIsRefusedForWhatIsBehind(t *testing.T) {
	p, now, noisy := newPacer(1), time.Now(), new(tenant)
	p.round(0, true, now)
	if p.arrive(noisy, time.Hour, now) != nil {
		t.Fatal("a tenant's first call must wait")
	}
	turn := p.arrive(noisy, time.Millisecond, now)
	if p.round(0, true, now.Add(longestWait)); len(turn) > 0 {
		t.Fatal("it was refused early")
	}
	if p.round(0, true, now.Add(longestWait+1)); <-turn != Log || p.waiting != 0 {
		t.Error("it was not refused for the log")
	}
}

func TestWorkThatIsRefundedLetsTheNextCallGo(t *testing.T) {
	p, now, agent := newPacer(1), time.Now(), new(tenant)
	p.round(0, true, now)
	p.arrive(agent, time.Second, now)
	if p.refund(agent, time.Second-time.Millisecond); p.arrive(agent, time.Second, now) != nil {
		t.Error("the next call waits")
	}
	if p.arrive(agent, time.Second, now) == nil {
		t.Error("without a refund the next call goes too")
	}
}
