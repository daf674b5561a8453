package cli

import (
	"context"
	"errors"
	"time"

	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/tenancy"
)

// retainLog returns the task that deletes from the log what is due.
func (n *node) retainLog() func(context.Context) error {
	retention := &record.Retention{DB: n.db, Vault: n.vault, OnCut: n.sealer.Cut}
	return func(ctx context.Context) error {
		gateways, err := tenancy.Gateways.All(ctx, n.db.Platform(""), store.Where{})
		if err != nil {
			return err
		}
		keeps := map[string]record.Keep{}
		for _, g := range gateways {
			if keep := g.Config.Keeps(); keep != record.DefaultKeep {
				keeps[g.ID] = keep
			}
		}
		return errors.Join(retention.Sweep(ctx, time.Now(), keeps), n.gateway.Recorder.FreeAnnex(ctx, time.Now()))
	}
}
