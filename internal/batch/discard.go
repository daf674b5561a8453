package batch

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/anthropic"
	"github.com/weir-gateway/weir/internal/object"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
)

const (
	// A deletion is tried again after an eighth of its age, but within the hour, for this long.
	discardPatience = 30 * 24 * time.Hour
	discardLatest   = time.Hour
)

var errStillOpen = errors.New("a batch of the same owner is not charged yet")

// A KeyFinder returns the key that can delete a discard, or nil if the provider's copy is meant to stay.
type KeyFinder func(*object.Discard) (*credential.Key, error)

// Discard has providers delete the files and batches of deleted users, as far as those are due by now.
func (books *Books) Discard(ctx context.Context, now time.Time, keyOf KeyFinder) error {
	due, err := books.Objects.Due(ctx, now)
	if err != nil {
		return err
	}
	openOf := map[string][]row{} // by tenant. A deleted user starts no more
	silent := map[string]error{} // by credential, so that a provider that hangs holds up the others only once
	for _, d := range due {
		failure := silent[d.CredentialID]
		if failure == nil {
			failure = books.discard(ctx, &d, keyOf, openOf)
		}
		if errors.Is(failure, context.DeadlineExceeded) {
			silent[d.CredentialID] = failure
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := books.conclude(ctx, &d, now, failure); err != nil {
			return err
		}
	}
	return nil
}

// conclude ends a discard after an attempt, or sets the time of the next.
func (books *Books) conclude(ctx context.Context, d *object.Discard, now time.Time, failure error) error {
	age, log := now.Sub(d.Since), books.Log.With("provider", d.Provider, "credential", d.CredentialID, "object", d.ID, "error", failure)
	switch {
	case failure == nil:
		return books.Objects.Drop(ctx, d)
	case age > discardPatience:
		log.Error("giving up on a deleted user's file or batch; delete it at the provider")
		return books.Objects.Drop(ctx, d)
	case !errors.Is(failure, errStillOpen):
		log.Warn("cannot have a deleted user's file or batch deleted at the provider yet")
	}
	return books.Objects.Postpone(ctx, d, now.Add(min(max(age/8, soonest), discardLatest)))
}

func (books *Books) discard(ctx context.Context, d *object.Discard, keyOf KeyFinder, openOf map[string][]row) error {
	key, err := keyOf(d)
	if key == nil {
		return err
	}
	open, known := openOf[d.Owner.TenantID]
	if !known {
		if open, err = books.read(ctx, books.Objects.DB.Tenant(d.Owner.TenantID, ""), store.Where{}); err != nil {
			return err
		}
		openOf[d.Owner.TenantID] = open
	}
	switch {
	// A batch needs its input to run, and its results to be charged.
	case slices.ContainsFunc(open, func(r row) bool { return r.Owner == d.Owner && r.credentialID() == d.CredentialID }):
		return errStillOpen
	case d.Kind == object.File:
		return remove(ctx, key, "/files", d.ID)
	case key.Provider == provider.Anthropic:
		return remove(ctx, key, Path(Messages), d.ID)
	}
	// OpenAI's batches cannot be deleted. Their content is in files, which may be younger than the discard.
	description, err := describe(ctx, key, Path("")+"/"+url.PathEscape(d.ID))
	if err != nil {
		return unlessGone(err)
	}
	for _, id := range ReadStatus(description).Files {
		file := *d
		file.Kind, file.ID = object.File, id
		err = errors.Join(err, books.discard(ctx, &file, keyOf, openOf)) // which spares one that is shared
	}
	return err
}

func remove(ctx context.Context, key *credential.Key, collection, id string) error {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	out := &dialect.Outbound{Path: collection + "/" + url.PathEscape(id)}
	if key.Provider == provider.Anthropic && collection == "/files" {
		out.Header = anthropic.FilesHeader()
	}
	resp, err := key.Account.Send(ctx, http.MethodDelete, "", out)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	return unlessGone(key.Account.ScrubFailure(key.Account.ReadFailure(resp)))
}

func unlessGone(err error) error {
	if failure, ok := errors.AsType[*dialect.Failure](err); ok && failure.Status == http.StatusNotFound {
		return nil
	}
	return err
}
