package credential

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weir-gateway/weir/internal/chore"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
)

// A Verifier takes keys out of quarantine with a free read probe.
type Verifier struct {
	*Service
	DB  *store.DB
	Log *slog.Logger
}

// An Observation is how a live call with a key went.
type Observation struct {
	Key     *Key
	Need    Need
	Outcome provider.Outcome // empty for a success
	Failure *dialect.Failure // scrubbed; nil for a success, or if the provider never answered
	Header  http.Header      // may be nil
}

// Observe learns from live traffic. It is on the request's path, and must not block.
func (v *Verifier) Observe(Observation) {}

// Run verifies credentials as they fall due, until ctx ends.
func (v *Verifier) Run(ctx context.Context) {
	chore.Repeat(ctx, v.Log, "verify credentials", 250*time.Millisecond, v.VerifyDue)
}

// VerifyDue returns when each credential that is due now has had its turn.
func (v *Verifier) VerifyDue(ctx context.Context) error {
	due, err := Credentials.All(ctx, v.DB.Platform("verifier"), store.Where{}.And("due BETWEEN 1 AND ?", time.Now().UnixMilli()))
	var group errgroup.Group
	group.SetLimit(16)
	for _, c := range due {
		group.Go(func() error { return v.verify(ctx, c) })
	}
	return errors.Join(err, group.Wait())
}

func (v *Verifier) verify(ctx context.Context, c *Credential) error {
	number := len(c.Versions)
	if c.Versions[number-1].State == Revoked {
		number = c.ActiveVersion
	}
	verdict := v.probe(ctx, c, &c.Versions[number-1])
	_, err := Credentials.Update(ctx, v.DB.Platform("verifier"), c.ID, "verify", func(_ store.Scope, now *Credential) error {
		version := &now.Versions[number-1]
		switch {
		case now.Revision != c.Revision:
		case verdict.Outcome == provider.Unavailable:
			version.Message, now.due = verdict.Message, time.Now().Add(5*time.Second).UnixMilli()
		default:
			version.Verdict, now.due = verdict, 0
			if verdict.State == Verified && number != now.ActiveVersion {
				now.retire(now.Active())
				now.ActiveVersion = number
			}
		}
		return nil
	})
	return err
}

func (v *Verifier) probe(ctx context.Context, c *Credential, version *Version) Verdict {
	account, err := v.account(c, version)
	if err != nil {
		return Verdict{State: Suspended, Message: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	_, err = account.Introduce(ctx)
	failure, answered := errors.AsType[*dialect.Failure](err)
	switch {
	case err == nil:
		return Verdict{State: Verified, Confidence: Shallow}
	case errors.Is(err, egress.ErrForbidden):
		return Verdict{State: Suspended, Outcome: provider.PermissionDenied, Message: err.Error()}
	case !answered:
		return Verdict{Outcome: provider.Unavailable, Message: account.Scrub(err.Error())}
	}
	switch outcome := provider.Classify(failure, nil); outcome {
	case provider.Unavailable, provider.RateLimited:
		return Verdict{Outcome: provider.Unavailable, Message: failure.Message}
	case provider.PermissionDenied, provider.ModelUnavailable, provider.InvalidRequest:
		return Verdict{State: Verified, Confidence: CustomerDeclared}
	default:
		return Verdict{State: Suspended, Outcome: outcome, Message: failure.Message}
	}
}
