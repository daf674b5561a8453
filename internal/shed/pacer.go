package shed

import "time"

const (
	// Pacing begins when a probe has been under way for slowProbe, and ends when for calm nobody has been held back.
	slowProbe = 50 * time.Millisecond
	calm      = time.Second

	// A round lets in roundWork for each core, and less once the calls that are in already make it last
	// longer than longRound.
	roundWork = 10 * time.Millisecond
	longRound = 50 * time.Millisecond
	// Refusing a flood makes rounds long too. Tenants that ask for little keep one part in so many of their time.
	modestPart = 10

	// No new call is refused while fewer than fewWaiting wait for each core: so few are a burst, or callers
	// that each wait for their answer. Beyond that a tenant's are once its line has stood for patience,
	// or manyWaiting take up the node's memory.
	fewWaiting  = 256
	manyWaiting = 8192
	patience    = 2 * time.Second
	longestWait = 30 * time.Second
)

// A pacer shares the processor out among tenants by deficit round robin. A round ends when a probe
// comes back, that is, when all that was let in has had the processor. So rounds follow each other at
// once on an idle node, and pacing needs to know no capacity and wastes none. That makes it harmless
// where it was not needed, as when another process has taken the processor for a moment.
type pacer struct {
	cores int

	on      bool
	delay   time.Duration // of the last probe
	cause   Cause
	pressed time.Time     // when there was last a reason to pace
	quantum time.Duration // the work that each line got in the last round
	lines   map[*tenant]*line
	waiting int // in all lines
	refused int // in this round
}

func newPacer(cores int) pacer { return pacer{cores: cores, cause: CPU, quantum: roundWork} }

// A line is the calls of a tenant that has used some of its quantum.
type line struct {
	credit  time.Duration // a call may go while it is positive, and leave a debt
	waiters []waiter
	refused time.Time // when one last was
}

type waiter struct {
	work  time.Duration
	since time.Time
	turn  chan Cause
}

// press begins pacing, or keeps it up.
func (p *pacer) press(now time.Time) {
	if p.pressed = now; !p.on {
		p.on, p.lines = true, map[*tenant]*line{}
	}
}

// arrive is [Pass.Queue].
func (p *pacer) arrive(t *tenant, work time.Duration, now time.Time) <-chan Cause {
	if !p.on {
		return nil
	}
	l := p.lines[t]
	if l == nil {
		l = &line{credit: p.quantum}
		p.lines[t] = l
	}
	if len(l.waiters) == 0 && l.credit > 0 {
		l.credit -= work
		return nil
	}
	turn := make(chan Cause, 1)
	if p.full(l, now) {
		l.refused, p.pressed, p.refused = now, now, p.refused+1
		turn <- p.cause
		if p.waiting > fewWaiting*p.cores { // a flood's callers open new connections until they have the old ones back
			l.waiters[0].turn <- p.cause
			l.waiters, p.waiting = l.waiters[1:], p.waiting-1
		}
	} else {
		l.waiters = append(l.waiters, waiter{work, now, turn})
		p.waiting++
	}
	return turn
}

// full reports whether a line takes no more. One that has begun to refuse is kept short from then on,
// so that the calls which it does take are served promptly.
func (p *pacer) full(l *line, now time.Time) bool {
	if p.waiting < fewWaiting*p.cores || len(l.waiters)*len(p.lines) < p.waiting { // shorter than the average
		return false
	}
	return l.refusing(now) || now.Sub(l.waiters[0].since) > patience || p.waiting >= manyWaiting
}

func (l *line) refusing(now time.Time) bool { return now.Sub(l.refused) < calm }

func (p *pacer) refund(t *tenant, work time.Duration) {
	if l := p.lines[t]; l != nil {
		l.credit = min(l.credit+work, p.quantum)
	}
}

// round begins the next one, after a probe that took delay.
func (p *pacer) round(delay time.Duration, logBehind bool, now time.Time) {
	if p.delay, p.cause = delay, CPU; logBehind {
		p.cause = Log
	}
	if delay >= slowProbe || logBehind {
		p.press(now)
	}
	lines, asked := max(len(p.lines), 1), p.waiting+p.refused
	p.quantum, p.refused = max(p.allowance()/time.Duration(lines), 1), 0
	for t, l := range p.lines {
		quantum := p.quantum
		if !l.refusing(now) && 2*len(l.waiters)*lines < asked { // under half of the average
			quantum = max(quantum, delay*time.Duration(p.cores)/time.Duration(modestPart*lines))
		}
		if p.serve(l, quantum, now); l.credit == quantum && !l.refusing(now) {
			delete(p.lines, t)
		}
	}
	if p.waiting > 0 {
		p.pressed = now
	} else if now.Sub(p.pressed) > calm {
		p.on, p.lines = false, nil
	}
}

// allowance returns the work that a round lets in.
func (p *pacer) allowance() time.Duration {
	part := float64(longRound) / float64(max(p.delay, longRound))
	return time.Duration(float64(roundWork) * float64(p.cores) * part * part)
}

// serve gives a line its quantum, and as many of its calls their turn as that pays for.
func (p *pacer) serve(l *line, quantum time.Duration, now time.Time) {
	l.credit = min(l.credit, 0) + quantum
	for ; len(l.waiters) > 0; l.waiters, p.waiting = l.waiters[1:], p.waiting-1 {
		switch w := l.waiters[0]; {
		case l.credit > 0:
			l.credit -= w.work
			close(w.turn)
		case now.Sub(w.since) > longestWait:
			w.turn <- p.cause
		default:
			return
		}
	}
}
