package delivery

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/weir-gateway/weir/internal/chore"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
)

const (
	lookEvery     = 250 * time.Millisecond
	slowestLook   = 5 * time.Second
	saveEvery     = time.Second // what was sent since is sent again after a crash
	finalSave     = 5 * time.Second
	readersAtOnce = 2 // leaves the database's other connections to calls and the admin API
)

// A Dispatcher keeps a courier for each destination, tells them how far the chains have grown, and
// saves their progress.
type Dispatcher struct {
	Service
	db       *store.DB
	requests record.Log
	alerts   *Alerts
	version  string
	log      *slog.Logger
	readers  *semaphore.Weighted
	counts   map[Kind]*counts

	ends     atomic.Pointer[map[string]positions] // by tenant; under "" are all
	couriers atomic.Pointer[map[string]*courier]  // by destination

	sending atomic.Bool // otherwise another node is, and the couriers only show its progress

	turn               sync.Mutex // held for a step, and guards the rest
	revision           int64
	nextLook, nextSave time.Time
}

type counts struct{ delivered, failures atomic.Int64 }

// NewDispatcher returns one that has yet to run.
func NewDispatcher(svc Service, db *store.DB, requests record.Log, alerts *Alerts, version string, log *slog.Logger) *Dispatcher {
	d := &Dispatcher{
		Service: svc, db: db, requests: requests, alerts: alerts, version: version, log: log,
		readers: semaphore.NewWeighted(readersAtOnce), counts: map[Kind]*counts{},
	}
	for _, kind := range Kinds {
		d.counts[kind] = new(counts)
	}
	d.ends.Store(&map[string]positions{})
	d.couriers.Store(&map[string]*courier{})
	return d
}

// Run follows the destinations and stores this node's alerts, until ctx ends.
func (d *Dispatcher) Run(ctx context.Context) {
	chore.Repeat(ctx, d.log, "follow the log for destinations", lookEvery, d.step)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalSave)
	defer cancel()
	d.turn.Lock()
	defer d.turn.Unlock()
	if err := d.keepAlerts(ctx); err != nil {
		d.log.Error("the latest alerts are lost", "error", err)
	}
	d.dismiss(ctx)
}

// Deliver has a running dispatcher send, until ctx ends. Only one node of a cluster should at a time.
func (d *Dispatcher) Deliver(ctx context.Context) {
	d.setSending(ctx, true)
	defer d.setSending(ctx, false)
	chore.RepeatFromNow(ctx, d.log, "delete old alerts", time.Hour, func(ctx context.Context) error { return sweepAlerts(ctx, d.db, time.Now()) })
}

func (d *Dispatcher) setSending(ctx context.Context, sending bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalSave)
	defer cancel()
	d.turn.Lock()
	defer d.turn.Unlock()
	d.sending.Store(sending)
	d.dismiss(ctx)
}

// dismiss retires all couriers. The next step starts new ones, from the saved progress.
func (d *Dispatcher) dismiss(ctx context.Context) {
	if err := d.retire(ctx, d.all()); err != nil {
		d.log.Warn("the latest deliveries will be made again", "error", err)
	}
	d.revision = 0
	d.couriers.Store(&map[string]*courier{})
}

func (d *Dispatcher) step(ctx context.Context) error {
	d.turn.Lock()
	defer d.turn.Unlock()
	if err := d.follow(ctx); err != nil {
		return err
	}
	if err := d.keepAlerts(ctx); err != nil {
		return err
	}
	now := time.Now()
	if now.After(d.nextLook) {
		if err := d.look(ctx); err != nil {
			return err
		}
		// With very many tenants a look takes a while. This keeps looking to a fiftieth of a core.
		d.nextLook = now.Add(min(50*time.Since(now), slowestLook))
	}
	if now.Before(d.nextSave) {
		return nil
	}
	d.nextSave = now.Add(saveEvery)
	if !d.sending.Load() {
		return d.reload(ctx)
	}
	return d.save(ctx, d.all())
}

// reload reads the progress that another node has saved.
func (d *Dispatcher) reload(ctx context.Context) error {
	for _, c := range d.all() {
		if err := c.load(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dispatcher) all() []*courier { return slices.Collect(maps.Values(*d.couriers.Load())) }

// follow replaces the couriers of the destinations that have changed.
func (d *Dispatcher) follow(ctx context.Context) error {
	var stored []*Destination
	changed := map[string]bool{}
	revision, err := d.db.ReadChanged(ctx, d.revision, func(s store.Scope, tenants []string) (err error) {
		for _, tenant := range tenants {
			changed[tenant] = true
		}
		stored, err = Destinations.All(ctx, s, store.Where{})
		return err
	})
	if err != nil || len(changed) == 0 {
		return err
	}
	couriers, fresh := maps.Clone(*d.couriers.Load()), map[string]*Destination{}
	for _, to := range stored {
		fresh[to.ID] = to
	}
	var outdated []*courier
	for id, c := range couriers {
		if to := fresh[id]; to != nil && to.Revision == c.to.Revision {
			delete(fresh, id)
		} else if changed[c.to.TenantID] {
			outdated = append(outdated, c)
			delete(couriers, id)
		}
	}
	defer d.couriers.Store(&couriers) // also after a failure, when the next step starts the rest
	if err := d.retire(ctx, outdated); err != nil {
		return err
	}
	for id, to := range fresh {
		c, err := d.start(ctx, to)
		if err != nil {
			return err
		}
		couriers[id], d.nextLook = c, time.Time{}
	}
	d.revision = revision
	return nil
}

func (d *Dispatcher) start(ctx context.Context, to *Destination) (*courier, error) {
	c := &courier{Dispatcher: d, to: to, news: make(chan struct{}, 1), hurry: make(chan struct{}, 1)}
	err := c.load(ctx)
	if err != nil {
		return nil, err
	}
	ctx, c.cancel = context.WithCancel(ctx)
	c.status.RetryAt = time.Time{}
	if c.sink, err = d.open(to, d.version); err != nil {
		c.sink = broken{err}
	}
	if !to.Paused && d.sending.Load() {
		c.running.Go(func() { c.run(ctx) })
	}
	return c, nil
}

func (d *Dispatcher) retire(ctx context.Context, couriers []*courier) error {
	for _, c := range couriers {
		c.stop()
	}
	return d.save(ctx, couriers)
}

// save uses one commit for all, since each waits for the disk.
func (d *Dispatcher) save(ctx context.Context, couriers []*courier) error {
	taken := map[*courier]progress{}
	for _, c := range couriers {
		if p, changed := c.takeUnsaved(); changed {
			taken[c] = p
		}
	}
	if len(taken) == 0 {
		return nil
	}
	err := d.db.Write(ctx, func(tx *store.Tx) error {
		for c, p := range taken {
			if err := p.save(ctx, tx, c.to.ID); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		for c, p := range taken {
			c.putBack(p)
		}
	}
	return err
}

// keepAlerts stores the alerts that some destination is waiting for.
func (d *Dispatcher) keepAlerts(ctx context.Context) error {
	return d.alerts.drain(func(events []Event) error {
		if err := d.follow(ctx); err != nil { // a destination may be only just older than the alerts
			return err
		}
		listening := map[string]bool{}
		for _, c := range d.all() {
			listening[c.to.TenantID] = listening[c.to.TenantID] || c.to.Wants(alertSource.types...)
		}
		events = slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return !listening[""] && !listening[e.TenantID] })
		if len(events) == 0 {
			return nil
		}
		return d.db.Write(ctx, func(tx *store.Tx) error {
			for _, e := range events {
				if err := storeAlert(ctx, tx, e); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// look reads the ends of the chains once for all couriers.
func (d *Dispatcher) look(ctx context.Context) error {
	couriers, all := d.all(), positions{}
	for _, src := range sources {
		if slices.ContainsFunc(couriers, func(c *courier) bool { return c.to.Wants(src.types...) }) {
			if err := src.readEnds(ctx, d.db.Platform(""), "", all); err != nil {
				return err
			}
		}
	}
	ends := map[string]positions{}
	for _, c := range couriers {
		ends[c.to.TenantID] = positions{}
	}
	for chain, end := range all {
		if own := ends[chain.tenant]; own != nil {
			own[chain] = end
		}
	}
	ends[""] = all
	d.ends.Store(&ends)
	for _, c := range couriers {
		chore.Nudge(c.news)
	}
	return nil
}

func (d *Dispatcher) endsFor(to *Destination) positions { return (*d.ends.Load())[to.TenantID] }
