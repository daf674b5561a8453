package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
)

const (
	// headroom is the least that the heap may grow between two collections, under traffic.
	headroom = 36 << 20
	// traffic is the fewest calls that can be what has caused a collection.
	traffic = 8
	// quietPercent keeps a small heap small without traffic. Collecting it takes a few milliseconds.
	quietPercent = 50
)

// paceCollector spaces out the collections of a small heap, which would otherwise run many times a second,
// without multiplying a large one as a higher GOGC would. That spends memory on the speed of calls, so other
// work on a quiet node, such as checking a batch, does not get it. An operator's own GOGC stands.
func paceCollector(callsSoFar func() int64) {
	if !strings.Contains(os.Getenv("GODEBUG"), "memprofilerate=") {
		runtime.MemProfileRate = 16 << 20 // sampling at the usual rate takes one part in 200 of a call's time
	}
	if os.Getenv("GOGC") == "" {
		(&collector{callsSoFar: callsSoFar, percent: 100}).adjust()
	}
}

type collector struct {
	callsSoFar func() int64
	calls      int64 // at the last collection
	percent    uint64
}

// adjust runs again after each collection.
func (c *collector) adjust() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := max(100, 100*headroom/max(live[0].Value.Uint64(), 4<<20)/25*25) // in steps, since a change stops the world
	calls := c.callsSoFar()
	if calls-c.calls < traffic && live[0].Value.Uint64() < headroom {
		percent = quietPercent
	}
	if percent != c.percent {
		debug.SetGCPercent(int(percent))
	}
	c.calls, c.percent = calls, percent
	runtime.AddCleanup(new([32]byte), (*collector).adjust, c)
}
