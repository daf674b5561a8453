package meter

import "time"

// A window estimates what was used in the last stretch of time from two counters: the current one
// whole, and the one before it by the share of it that still lies within the stretch. It assumes
// that the earlier use was spread evenly, and in exchange takes fixed memory.
type window struct {
	start             time.Time
	previous, current int64
}

// advance moves the counters on to the one that now lies in.
func (w *window) advance(now time.Time, size time.Duration) {
	switch age := now.Sub(w.start); {
	case age >= 2*size:
		*w = window{start: now}
	case age >= size:
		*w = window{start: w.start.Add(size), previous: w.current}
	}
}

func (w *window) used(now time.Time, size time.Duration) float64 {
	w.advance(now, size)
	elapsed := max(0, float64(now.Sub(w.start))/float64(size))
	return float64(w.previous)*(1-elapsed) + float64(w.current)
}

// wait returns how long it takes until n more fit under limit, which is zero if they do now.
func (w *window) wait(now time.Time, size time.Duration, n, limit int64) time.Duration {
	room := float64(limit - n)
	if w.used(now, size) <= room {
		return 0
	}
	windows := 1.0 // n alone is too much, and no wait helps
	switch current := float64(w.current); {
	case current <= room:
		windows = 1 - (room-current)/float64(w.previous)
	case room >= 0:
		windows = 2 - room/current
	}
	return max(time.Millisecond, w.start.Add(time.Duration(windows*float64(size))).Sub(now)+time.Millisecond)
}

// correct changes what was counted at an earlier time, unless that has left the window.
func (w *window) correct(counted time.Time, size time.Duration, by int64) {
	switch {
	case !counted.Before(w.start):
		w.current = max(0, w.current+by)
	case w.start.Sub(counted) <= size:
		w.previous = max(0, w.previous+by)
	}
}
