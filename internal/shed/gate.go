// Package shed keeps a node on its feet under more load than it can carry, at the cost of the tenants
// that cause it. Memory, descriptors and the spool are shared out as room. When the processor or the
// log falls behind, calls are paced: they take turns by tenant, and only an excess that lasts is refused.
package shed

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// A Cause is what a node was short of when it refused a call.
type Cause string

// The causes. The empty one stands for no refusal.
const (
	CPU  Cause = "cpu"
	Log  Cause = "log"
	Room Cause = "room"
)

// probeEvery is how often a node that holds nobody back looks at itself.
const probeEvery = 50 * time.Millisecond

// A Gate lets calls into a node. It is safe for concurrent use.
type Gate struct {
	room    room
	tenants sync.Map                  // of *tenant, by id. One that has called is remembered for good, in about 100 bytes
	pacing  atomic.Bool               // mirrors pacer.on, so that calls take no lock while it is off
	probed  atomic.Pointer[time.Time] // when the probe left, while it is under way
	arrived chan struct{}

	mu    sync.Mutex
	pacer pacer
}

type tenant struct{ held atomic.Int64 }

// NewGate returns the gate of a node. It paces calls only while it is run.
func NewGate(of Limits) *Gate {
	return &Gate{room: newRoom(of), arrived: make(chan struct{}, 1), pacer: newPacer(of.Cores)}
}

// A Pass is one call's share of the node. It is for one goroutine. The zero Pass takes no share, and is
// refused nothing.
type Pass struct {
	gate   *Gate
	tenant *tenant
	held   [uses]int64
	work   time.Duration // that its tenant's line has been charged
}

// Enter takes room for a call, unless its tenant has its share already. The call must leave.
func (g *Gate) Enter(tenantID string) (_ Pass, ok bool) {
	t, known := g.tenants.Load(tenantID)
	if !known {
		t, _ = g.tenants.LoadOrStore(tenantID, new(tenant))
	}
	p := Pass{gate: g, tenant: t.(*tenant)}
	ok = p.Hold(call, 1)
	return p, ok
}

// Hold sets how many bytes the call keeps for a use. It reports false, and changes nothing, if its
// tenant may not have that much more.
func (p *Pass) Hold(use Use, bytes int64) bool {
	if p.gate == nil {
		return true
	}
	size := p.gate.room.size(use, bytes)
	if size != p.held[use] && !p.gate.room.take(&p.tenant.held, use, size-p.held[use]) {
		return false
	}
	p.held[use] = size
	return true
}

// Leave gives back all the call's room.
func (p *Pass) Leave() {
	if p.gate == nil {
		return
	}
	var all int64
	for _, size := range p.held {
		all += size
	}
	p.gate.room.take(&p.tenant.held, call, -all)
	*p = Pass{}
}

// Queue asks for the processor, for about as long as work. It returns nil if the call may go on at once.
// Otherwise the channel yields the cause of its refusal, or none when its turn has come.
func (p *Pass) Queue(work time.Duration, now time.Time) <-chan Cause {
	g := p.gate
	if g == nil {
		return nil
	}
	// Pacing cannot wait for a late probe to come back: thousands would be let in, and each would dial a provider.
	probed := g.probed.Load()
	late := probed != nil && now.Sub(*probed) >= slowProbe
	if !late && !g.pacing.Load() {
		return nil
	}
	g.mu.Lock()
	if late {
		g.pacer.press(now)
		g.pacing.Store(true)
	}
	turn := g.pacer.arrive(p.tenant, work, now)
	g.mu.Unlock()
	if p.work = work; turn != nil {
		select {
		case g.arrived <- struct{}{}:
		default:
		}
	}
	return turn
}

// Paced reports whether the call has come while calls were paced.
func (p *Pass) Paced() bool { return p.work > 0 }

// Refund gives back a part of the work that the call was queued for, and has not needed.
func (p *Pass) Refund(work time.Duration) {
	if work = min(work, p.work); work > 0 {
		p.gate.mu.Lock()
		defer p.gate.mu.Unlock()
		p.gate.pacer.refund(p.tenant, work)
	}
}

// A Journal says how many bytes of the log have been written, and how many of these are in the database.
type Journal interface {
	Progress() (written, shipped int64)
}

// Run watches the node, and gives waiting calls their turns, until ctx ends. None may come after that.
func (g *Gate) Run(ctx context.Context, journal Journal) error {
	probe, err := newProbe()
	if err != nil {
		return err
	}
	defer probe.close()
	tick := time.NewTicker(probeEvery)
	defer tick.Stop()
	var log backlog
	for ctx.Err() == nil {
		g.probed.Store(new(time.Now()))
		probe.await()
		now := time.Now()
		delay := now.Sub(*g.probed.Swap(nil))
		written, shipped := journal.Progress()
		pause := log.pause(written, shipped, now)
		switch waiting := g.round(delay, pause > 0, now); {
		case pause > 0:
			time.Sleep(pause)
		case waiting == 0:
			select {
			case <-tick.C:
			case <-g.arrived:
			case <-ctx.Done():
			}
		}
	}
	return nil
}

func (g *Gate) round(delay time.Duration, logBehind bool, now time.Time) (waiting int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pacer.round(delay, logBehind, now)
	g.pacing.Store(g.pacer.on)
	return g.pacer.waiting
}

// A State is how hard pressed a node is.
type State struct {
	Delay   time.Duration // for which work that is ready waits for the processor
	Waiting int           // calls, for their turn
	Room    float64       // the part of it that is taken
}

// State returns the node's.
func (g *Gate) State() State {
	g.mu.Lock()
	defer g.mu.Unlock()
	return State{g.pacer.delay, g.pacer.waiting, float64(g.room.taken.Load()) / float64(g.room.capacity)}
}
