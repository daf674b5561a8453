package workflow

import (
	"errors"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// As in cron itself, a day and a weekday that are both given each suffice.
var cronParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.DowOrDom)

// next returns the first time after now that an expression names, on the clocks of now's zone.
func next(expression string, now time.Time) (time.Time, error) {
	if strings.Contains(expression, "=") {
		return time.Time{}, errors.New("the time zone is the tenant's")
	}
	times, err := cronParser.Parse(expression)
	if err != nil {
		return time.Time{}, err
	}
	var at time.Time
	if strings.Fields(expression)[1] == "*" { // what runs in every hour just goes on when the clocks change
		at = times.Next(now)
	} else {
		at = nextTimeOfDay(times, now)
	}
	if at.IsZero() {
		return at, errors.New("that time never comes")
	}
	return at.UTC(), nil
}

// nextTimeOfDay looks for readings of the clock in UTC, where none is left out or comes twice. It begins a little
// before now, since one that was left out is due later.
func nextTimeOfDay(times cron.Schedule, now time.Time) time.Time {
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(now.Location()).Zone()
		return time.Duration(seconds) * time.Second
	}
	for reading := times.Next(now.UTC().Add(offset(now) - 3*time.Hour)); !reading.IsZero(); reading = times.Next(reading) {
		before, after := offset(reading.AddDate(0, 0, -1)), offset(reading.AddDate(0, 0, 1))
		at := reading.Add(-before)
		if changed := reading.Add(-after); offset(at) == after && offset(changed) == after {
			at = changed
		}
		if at.After(now) {
			return at
		}
	}
	return time.Time{}
}
