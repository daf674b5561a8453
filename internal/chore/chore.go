// Package chore repeats background work.
package chore

import (
	"context"
	"log/slog"
	"time"
)

// Repeat runs fn at each interval until ctx ends. It logs when the task starts to fail and when it
// recovers, not every failure between.
func Repeat(ctx context.Context, log *slog.Logger, task string, interval time.Duration, fn func(context.Context) error) {
	ticker, failing := time.NewTicker(interval), false
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		switch err := fn(ctx); {
		case err != nil && !failing && ctx.Err() == nil:
			failing = true
			log.Error("cannot "+task+"; still trying", "error", err)
		case err == nil && failing:
			failing = false
			log.Info("can " + task + " again")
		}
	}
}
