package tenancy

import (
	"context"
	"errors"

	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/store"
)

// Platform is the operator's settings for all tenants.
type Platform struct {
	store.Meta
	Prices []price.Entry `json:"prices"`
}

const platformID = "platform"

var platform = store.Table[Platform, *Platform]{Name: "platform", Kind: "platform"}

// GetPlatform returns the operator's settings, which have revision 0 until they are first set.
func GetPlatform(ctx context.Context, s store.Scope) (*Platform, error) {
	p, err := platform.Get(ctx, s, platformID)
	if errors.Is(err, store.ErrNotFound) {
		return &Platform{Meta: store.Meta{ID: platformID}}, nil
	}
	return p, err
}

// SetPrices replaces the prices that add to and override the catalogue.
func SetPrices(ctx context.Context, s store.Scope, prices []price.Entry) error {
	if err := ValidatePrices(prices).Err(); err != nil {
		return err
	}
	return platform.Put(ctx, s, "update", &Platform{store.Meta{ID: platformID}, prices})
}
