package credential

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
)

// Inheritance returns what next may take over from the active version's connection. Where calls are processed was
// declared of one address, and does not hold for another.
func (c *Credential) Inheritance(next provider.Connection) provider.Connection {
	kept, vendor := c.Active().Connection, provider.Find(c.Provider)
	if next.Base(vendor) == kept.Base(vendor) {
		return kept
	}
	if kept.Zone = ""; vendor.Name == provider.Azure {
		kept.Binding.Region, kept.Binding.DeploymentType = "", ""
	}
	return kept
}

// advance does what the clock and the verdicts call for: it switches to a pending version that loses
// nothing, and ends a rollback window.
func (c *Credential) advance(cause Cause, now time.Time) (err error) {
	for _, v := range c.inUse() {
		err = errors.Join(err, c.settle(v, cause, now))
	}
	if v := c.Pending(); v != nil && v.works() && len(v.Regressions) == 0 {
		err = errors.Join(err, c.switchTo(v, now))
	}
	if v := c.kept(); v != nil && !now.Before(v.RollbackUntil) {
		err = errors.Join(err, c.retire(byRotation, now, v))
	}
	return err
}

func (c *Credential) switchTo(next *Version, now time.Time) error {
	old, doomed := c.Active(), c.kept()
	c.ActiveVersion, c.agenda.Suspects = next.Version, nil
	if window := seconds(c.RollbackWindowSec, 0); window > 0 {
		old.RollbackUntil = now.Add(window).UTC()
		return c.retire(byRotation, now, doomed)
	}
	return c.retire(byRotation, now, doomed, old)
}

// retire revokes those of the versions that are not nil, and destroys their secrets.
func (c *Credential) retire(cause Cause, now time.Time, versions ...*Version) (err error) {
	for _, v := range versions {
		if v != nil {
			delete(c.secrets, c.slot(v.Version, runtimeKey))
			delete(c.secrets, c.slot(v.Version, adminKey))
			v.RollbackUntil, v.Sandbox = time.Time{}, false
			err = errors.Join(err, v.move(Revoked, cause, now))
		}
	}
	return err
}

// Accept switches to the pending version despite its regressions.
func (svc *Service) Accept(ctx context.Context, s store.Scope, id string, version int) (*Credential, error) {
	return decide(ctx, s, id, "accept", version, func(c *Credential, v *Version, now time.Time) error {
		if !v.works() {
			return store.Conflict(fmt.Sprintf("version %d is %s; only one that has passed verification can take over", version, v.State))
		}
		return c.switchTo(v, now)
	})
}

// Discard revokes the pending version.
func (svc *Service) Discard(ctx context.Context, s store.Scope, id string, version int) (*Credential, error) {
	return decide(ctx, s, id, "discard", version, func(c *Credential, v *Version, now time.Time) error {
		return c.retire(byRevocation, now, v)
	})
}

func decide(ctx context.Context, s store.Scope, id, action string, version int, do func(*Credential, *Version, time.Time) error) (*Credential, error) {
	return Credentials.Update(ctx, s, id, action, func(_ store.Scope, c *Credential) error {
		v, now := c.Pending(), time.Now()
		if v == nil || v.Version != version {
			return store.Conflict(fmt.Sprintf("version %d is not waiting to take over", version))
		}
		defer c.ask(now.UnixMilli()) // which also schedules the end of a rollback window
		return do(c, v, now)
	})
}

// Rollback returns to the version before the last rotation, within its window, and revokes all later ones.
func (svc *Service) Rollback(ctx context.Context, s store.Scope, id string) (*Credential, error) {
	return Credentials.Update(ctx, s, id, "rollback", func(_ store.Scope, c *Credential) error {
		v, now := c.kept(), time.Now()
		if v == nil || !now.Before(v.RollbackUntil) {
			return store.Conflict("no earlier secret is kept; set rollback_window_sec before a rotation")
		}
		if !v.works() { // the active secret would be destroyed for nothing
			return store.Conflict(fmt.Sprintf("version %d is %s, and cannot take over again", v.Version, v.State))
		}
		c.ActiveVersion, v.RollbackUntil = v.Version, time.Time{}
		c.ask(now.UnixMilli())
		return c.retire(byRollback, now, c.Versions[v.Version:]...)
	})
}
