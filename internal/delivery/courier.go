package delivery

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/store"
)

// Status says how deliveries to a destination are going.
type Status struct {
	State         string    `json:"state" enum:"waiting,ok,failing,paused" doc:"waiting: nothing has been sent yet."`
	Backlog       int64     `json:"backlog" doc:"Records that are yet to be sent or, if they hold nothing for it, passed over."`
	Delivered     int64     `json:"delivered" doc:"Events that it has accepted."`
	Expired       int64     `json:"expired,omitempty" doc:"Records that retention removed before they could be sent."`
	LastSuccessAt time.Time `json:"last_success_at,omitzero"`
	LastError     string    `json:"last_error,omitempty" doc:"Stays after a success."`
	LastErrorAt   time.Time `json:"last_error_at,omitzero"`
	RetryAt       time.Time `json:"retry_at,omitzero"`
}

func (s Status) state(d *Destination) string {
	switch {
	case d.Paused:
		return "paused"
	case s.LastErrorAt.After(s.LastSuccessAt) && s.LastErrorAt.After(d.SkippedAt):
		return "failing"
	case s.LastSuccessAt.IsZero():
		return "waiting"
	}
	return "ok"
}

const (
	firstRetry    = 500 * time.Millisecond
	slowestRetry  = time.Minute
	maxRetryAfter = 10 * time.Minute
	shrunkFor     = time.Minute // one long event, or a proxy's passing fault, must not slow all that follows
)

// A courier serves one revision of a destination on a goroutine of its own, so that a slow receiver
// holds up nobody else.
type courier struct {
	*Dispatcher
	to        *Destination
	sink      sink
	maxEvents int
	shrunkAt  time.Time
	news      chan struct{} // a chain has grown
	hurry     chan struct{} // the receiver is known to be back
	cancel    context.CancelFunc
	running   sync.WaitGroup

	mu sync.Mutex
	progress
	unsaved positions // nil while all is saved, the status too
}

func (c *courier) load(ctx context.Context) error {
	return c.db.Read(ctx, func(tx *store.Tx) error {
		saved, err := loadProgress(ctx, tx, c.to.ID)
		if err != nil {
			return err
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.progress = saved
		return nil
	})
}

func (c *courier) stop() {
	c.cancel()
	c.running.Wait()
}

func (c *courier) run(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; {
		gaps := c.gaps()
		if len(gaps) == 0 {
			select {
			case <-ctx.Done():
			case <-c.news:
			}
			continue
		}
		delivered, err := c.deliver(ctx, gaps)
		if delivered > 0 || err == nil {
			failures = 0
		}
		if err == nil || ctx.Err() != nil {
			continue
		}
		wait := backoff(failures, err)
		c.failed(err, wait)
		failures++
		select {
		case <-ctx.Done():
		case <-c.hurry:
		case <-time.After(wait):
		}
	}
}

func backoff(failures int, err error) time.Duration {
	wait := min(firstRetry<<min(failures, 10), slowestRetry)
	wait -= rand.N(wait / 4) // or all of a receiver's destinations would return together
	if refused, ok := errors.AsType[*refusal](err); ok {
		wait = max(wait, min(refused.retryAfter, maxRetryAfter))
	}
	return wait
}

// gaps lists what is to be sent, by source and otherwise in a map's order, which gives all a turn.
func (c *courier) gaps() (gaps []gap) {
	ends := c.endsFor(c.to)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, src := range c.to.sources() {
		for chain, end := range ends {
			if chain.source == src.name && end > c.cursors[chain] {
				gaps = append(gaps, gap{src, chain, c.cursors[chain], end})
			}
		}
	}
	return gaps
}

// deliver sends one batch. After a failure it is read again, so that waiting takes no memory.
func (c *courier) deliver(ctx context.Context, gaps []gap) (delivered int, err error) {
	if time.Since(c.shrunkAt) > shrunkFor {
		c.maxEvents = batchSize(c.to)
	}
	b := &batch{to: c.to, log: c.requests, maxEvents: c.maxEvents}
	if err := c.read(ctx, b, gaps); err != nil {
		if ctx.Err() == nil {
			c.log.Error("cannot read the log for a destination", "destination", c.to.ID, "error", err)
		}
		return 0, errors.New("the log could not be read; the server's log has the cause")
	}
	var accepted int
	if len(b.events) > 0 {
		accepted, err = c.sink.send(ctx, b.events)
	}
	half := min(len(b.events), c.maxEvents) / 2
	if refused, ok := errors.AsType[*refusal](err); ok && refused.status == http.StatusRequestEntityTooLarge && half > 0 {
		c.maxEvents, c.shrunkAt, err = half, time.Now(), nil // the receiver is well, so there is nothing to wait for
	}
	return c.advance(b.marks, accepted), err
}

func (c *courier) read(ctx context.Context, b *batch, gaps []gap) error {
	if err := c.readers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.readers.Release(1)
	return b.fill(ctx, c.db, gaps)
}

// advance moves the cursors. It counts only the events of whole records, as the others will be sent again.
func (c *courier) advance(marks []mark, accepted int) (delivered int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.touch()
	for _, m := range marks {
		if m.upTo > accepted {
			break
		}
		c.cursors[m.chain], c.unsaved[m.chain] = m.seq, m.seq
		c.status.Expired += m.expired
		delivered = m.upTo
	}
	if delivered > 0 {
		if c.status.state(c.to) == "failing" {
			c.log.Info("can deliver again", "destination", c.to.ID, "name", c.to.Name)
		}
		c.status.Delivered += int64(delivered)
		c.status.LastSuccessAt = time.Now().UTC()
		c.counts[c.to.Kind].delivered.Add(int64(delivered))
	}
	c.status.RetryAt = time.Time{}
	return delivered
}

func (c *courier) failed(err error, wait time.Duration) {
	c.counts[c.to.Kind].failures.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.status.state(c.to) != "failing" {
		c.log.Warn("cannot deliver; still trying", "destination", c.to.ID, "name", c.to.Name, "error", err)
	}
	c.touch()
	now := time.Now().UTC()
	c.status.LastError, c.status.LastErrorAt, c.status.RetryAt = err.Error(), now, now.Add(wait)
}

func (c *courier) touch() {
	if c.unsaved == nil {
		c.unsaved = positions{}
	}
}

// takeUnsaved returns what has changed since it was last called, if anything.
func (c *courier) takeUnsaved() (_ progress, changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := progress{c.unsaved, c.status}
	c.unsaved = nil
	return p, p.cursors != nil
}

// putBack undoes takeUnsaved.
func (c *courier) putBack(p progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.touch()
	for chain := range p.cursors {
		c.unsaved[chain] = c.cursors[chain]
	}
}

func (c *courier) report() Status {
	gaps := c.gaps()
	c.mu.Lock()
	defer c.mu.Unlock()
	status := c.status
	for _, g := range gaps {
		status.Backlog += g.size()
	}
	return status
}
