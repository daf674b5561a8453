package shed

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var ample = Limits{Memory: 2 << 30, Spool: 8 << 30, Descriptors: 1 << 20, Cores: 1}

// fill lets in a tenant's calls until one is refused, but no more than most.
func fill(g *Gate, tenant string, use Use, size int64, most int) (passes []Pass) {
	for range most {
		p, ok := g.Enter(tenant)
		if !ok || !p.Hold(use, size) {
			p.Leave()
			break
		}
		passes = append(passes, p)
	}
	return passes
}

func TestATenantThatTakesAllItCanLeavesRoomForAnother(t *testing.T) {
	few := ample
	few.Descriptors = 1024
	for name, c := range map[string]struct {
		Limits
		use         Use
		size        int64
		least, most int // calls that the first tenant gets
	}{
		"idle streams":       {ample, Request, 300, 25_000, 32_768},
		"descriptors":        {few, Request, 300, 390, 448},
		"large bodies":       {ample, Request, 16 << 20, 18, 21},
		"uploads":            {ample, Upload, 512 << 20, 6, 8},
		"more than there is": {ample, Request, 1 << 40, 2, 3},
	} {
		g := NewGate(c.Limits)
		passes := fill(g, "noisy", c.use, c.size, 100_000)
		quiet := fill(g, "quiet", Request, 200<<10, 30)
		if len(passes) < c.least || len(passes) > c.most || len(quiet) < 30 {
			t.Errorf("%s: one tenant got %d calls in, and then another %d", name, len(passes), len(quiet))
		}
		for _, p := range append(passes, quiet...) {
			p.Leave()
			p.Leave()
		}
		if room := g.State().Room; room != 0 {
			t.Errorf("%s: %v of the room is still taken", name, room)
		}
	}
}

func TestBusyTenantsComeToEqualSharesAsTheirCallsEnd(t *testing.T) {
	g, calls := NewGate(ample), make([][]Pass, 5)
	for range 2000 {
		for i := range calls {
			if len(calls[i]) > 1 {
				calls[i][0].Leave()
				calls[i] = calls[i][1:]
			}
			calls[i] = append(calls[i], fill(g, fmt.Sprint(i), Request, 1<<20, 1000)...)
		}
	}
	for i := range calls {
		if n := len(calls[i]); n < 55 || n > 75 {
			t.Errorf("tenant %d has %d of the 337 calls that fit", i, n)
		}
	}
}

func TestAnAnswerMayGrowWhereNoNewCallFitsButNotWithoutEnd(t *testing.T) {
	g := NewGate(ample)
	passes := fill(g, "noisy", Request, 1<<20, 1000)
	if !passes[0].Hold(Answer, 16<<20) || passes[1].Hold(Answer, 64<<20) {
		t.Error("an answer of 16 MiB is to fit, and a further one of 64 MiB is not")
	}
	for i := range passes {
		passes[i].Hold(Request, 0) // as when a stream has begun
	}
	if !passes[1].Hold(Answer, 64<<20) {
		t.Error("requests that were let go of still take room")
	}
}

func TestACallAllocatesNothingUnlessCallsArePaced(t *testing.T) {
	g, tenant, now := NewGate(ample), fmt.Sprint("tenant", 1), time.Now()
	if n := testing.AllocsPerRun(100, func() {
		p, _ := g.Enter(tenant)
		p.Queue(time.Millisecond, now)
		p.Hold(Request, 200<<10)
		p.Leave()
	}); n > 0 {
		t.Errorf("it allocates %v times", n)
	}
}

func TestPacingBeginsWhileALateProbeIsStillUnderWay(t *testing.T) {
	g, left := NewGate(ample), time.Now()
	g.probed.Store(&left)
	waits := func(after time.Duration) bool {
		p, _ := g.Enter("noisy")
		return p.Queue(time.Second, left.Add(after)) != nil
	}
	if waits(0) || waits(slowProbe-1) {
		t.Error("a call waits before the probe is late")
	}
	if waits(slowProbe) || !waits(slowProbe) {
		t.Error("a tenant's first call is to go, and its second to wait")
	}
}

// laggard is a journal whose database keeps taking a little, and is just too far behind.
type laggard struct{ shipped atomic.Int64 }

func (l *laggard) Progress() (written, shipped int64) {
	shipped = l.shipped.Add(1)
	return shipped + toleratedGrowth + 1<<20, shipped
}

func TestARunningGateGivesEveryWaitingCallItsTurn(t *testing.T) {
	g := NewGate(ample)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- g.Run(ctx, new(laggard)) }()
	for !g.pacing.Load() {
		time.Sleep(time.Millisecond)
	}
	var calls sync.WaitGroup
	var waited atomic.Int64
	for i := range 200 {
		calls.Go(func() {
			p, _ := g.Enter(fmt.Sprint(i % 3))
			defer p.Leave()
			if turn := p.Queue(roundWork/2, time.Now()); turn != nil {
				if waited.Add(1); <-turn != "" {
					t.Error("a call was refused")
				}
			}
		})
	}
	calls.Wait()
	stop()
	if err, state := <-ended, g.State(); err != nil || waited.Load() == 0 || state.Waiting != 0 || state.Room != 0 {
		t.Errorf("%d calls waited, and it ended with %v, %+v", waited.Load(), err, state)
	}
}

func BenchmarkPass(b *testing.B) {
	g, now := NewGate(ample), time.Now()
	for b.Loop() {
		p, _ := g.Enter("019b7f0e-5d2c-7c3a-9f43-2b1d6a8e4c70")
		p.Queue(time.Millisecond, now)
		p.Hold(Request, 283)
		p.Leave()
	}
}
