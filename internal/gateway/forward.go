package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/route"
)

// forward tries the targets in order until one answers. A target that policy, budget or its dialect
// rules out is skipped; one that is down is tried again and then left for the next.
func (c *call) forward(targets []route.Target) error {
	ctx := c.r.Context()
	if !c.request.Stream {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.gateway.Config.Timeout(), errTimeout)
		defer cancel()
	}
	var skipped error
	var failures []*providerError
	for i := range targets {
		err := c.tryTarget(ctx, &targets[i])
		if tooLong(err) && c.mayCompact() {
			if compacted, compactErr := c.compact(ctx, &targets[i]); compactErr != nil {
				return compactErr
			} else if compacted {
				err = c.tryTarget(ctx, &targets[i])
			}
		}
		if skip, ok := errors.AsType[skipError](err); ok {
			skipped = cmp.Or(skipped, skip.error)
			continue
		}
		failure, ok := errors.AsType[*providerError](err)
		if !ok || c.reply.open != nil || !c.movesOn(failure) {
			return err
		}
		failures = append(failures, failure)
	}
	if len(failures) == 0 {
		return skipped
	}
	return spent(failures, len(targets))
}

// A skipError rules one target out before any byte goes to it.
type skipError struct{ error }

func (s skipError) Unwrap() error { return s.error }

func (c *call) movesOn(f *providerError) bool {
	return f.isOutage() || f.status == http.StatusRequestEntityTooLarge || slices.Contains(c.gateway.Config.FailoverOn, f.outcome)
}

// spent returns the error of a call whose targets have all been tried or skipped.
func spent(failures []*providerError, targets int) error {
	last := failures[len(failures)-1]
	if targets == 1 || len(failures) == 1 && !last.isOutage() ||
		!slices.ContainsFunc(failures, func(f *providerError) bool { return f.status != http.StatusRequestEntityTooLarge }) {
		return last
	}
	reasons := make([]string, len(failures))
	for i, f := range failures {
		reasons[i] = fmt.Sprintf("%s: %s", f.target.Provider, f.message)
	}
	if skipped := targets - len(failures); skipped > 0 {
		reasons = append(reasons, fmt.Sprintf("%d more may not or cannot serve this call", skipped))
	}
	err := refusal(http.StatusBadGateway, "all_providers_failed", "No provider in the chain answered. %s", strings.Join(reasons, "; "))
	err.RetryAfter = last.retryAfter()
	return err
}

// tryTarget calls one target, again after an outage as often as the gateway says.
func (c *call) tryTarget(ctx context.Context, t *route.Target) error {
	if t.Refusal != nil {
		return skipError{t.Refusal}
	}
	var last *providerError
	for retry := 0; ; retry++ {
		err := c.attempt(ctx, t)
		if _, skipped := errors.AsType[skipError](err); skipped && last != nil {
			return last // the budget has no room for another try
		}
		failure, ok := errors.AsType[*providerError](err)
		if ok && failure.breakerOpen {
			return cmp.Or(last, failure)
		}
		if !ok || c.reply.open != nil || retry >= c.gateway.Config.Retries() || !failure.worthRetrying() {
			return err
		}
		last = failure
		select {
		case <-time.After(max(backoff(retry), failure.retryAfter())):
		case <-ctx.Done():
			return interruption(ctx)
		}
	}
}

// backoff doubles from a tenth of a second, with jitter so that callers do not return together.
func backoff(retry int) time.Duration {
	wait := min(100*time.Millisecond<<retry, 2*time.Second)
	return wait/2 + rand.N(wait)
}

// ErrShutdown is the cause to cancel calls with when the server can wait no longer for them.
var ErrShutdown error = &dialect.Error{
	Status: http.StatusServiceUnavailable, Code: "interrupted", Message: "The gateway shut down before the answer was complete.", RetryAfter: time.Second,
}

// interruption says why ctx has ended.
func interruption(ctx context.Context) error {
	if cause, ok := errors.AsType[*dialect.Error](context.Cause(ctx)); ok {
		return cause
	}
	return errCallerLeft
}
