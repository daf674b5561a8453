package gateway

import "time"

// A stopwatch shares a call's time out among the phases of its entry.
type stopwatch struct {
	phase   *int64        // that is running; nil if none is
	since   time.Duration // from the start of the call
	content time.Duration // likewise, to a stream's first content
}

// enter ends the phase that is running and starts another, or none. It returns the time so far.
func (c *call) enter(phase *int64) time.Duration {
	w, now := &c.stopwatch, time.Since(c.start)
	if w.phase != nil {
		*w.phase += (now - w.since).Microseconds()
	}
	w.phase, w.since = phase, now
	return now
}

// contentBegins notes the time of a stream's first content.
func (c *call) contentBegins() {
	c.stopwatch.content = time.Since(c.start)
	c.entry.FirstMS = max(1, c.stopwatch.content.Milliseconds())
}
