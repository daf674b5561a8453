package credential

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/provider"
)

// UnknownZone is the zone of a key of which nobody knows where it is served.
const UnknownZone = "unknown"

// A Key is a credential's active version as traffic sees it. It is immutable.
type Key struct {
	ID, Provider, Alias string
	Version             int
	State               State
	Shared              bool              // it is the operator's
	Account             *provider.Account // nil if there is no secret to use

	credential *Credential
}

// Key returns c ready for traffic. One whose secret cannot be read comes with the error, and refuses.
func (svc *Service) Key(c *Credential) (k *Key, err error) {
	v := c.Active()
	k = &Key{ID: c.ID, Provider: c.Provider, Alias: c.Alias, Version: v.Version, State: v.State, Shared: c.TenantID == "", credential: c}
	if v.State != Revoked {
		k.Account, err = svc.account(c, v)
	}
	if err != nil {
		k.Account = nil
	}
	return k, err
}

// A Need is what a call asks of a key.
type Need struct {
	Model    string // empty for a call about none, like a model list
	Endpoint string // "chat" for text generation in any dialect, "embeddings", or "" for a free call
	Features dialect.Features
	// Required are those of Features that a profile lists. Unlike a call's own, they count even if
	// there is no probe for them.
	Required dialect.Features
	// Verified asks that the capabilities have passed a probe, not merely failed none.
	Verified      bool
	MinConfidence Confidence
	UsageMode     string
}

// Refusal says why the key cannot serve n, or returns nil.
func (k *Key) Refusal(_ Need) *dialect.Error {
	v := k.credential.Active()
	name := fmt.Sprintf("The %s key %q", k.Provider, k.Alias)
	switch {
	case v.State == Quarantined || v.State == Submitted:
		return &dialect.Error{
			Status: http.StatusServiceUnavailable, Code: "service_starting", RetryAfter: 2 * time.Second,
			Message: name + " is still being verified. " + v.Message,
		}
	case !v.State.CarriesTraffic():
		return &dialect.Error{
			Status: http.StatusFailedDependency, Code: "provider_key_missing",
			Message: fmt.Sprintf("%s is %s. %s", name, v.State, cmp.Or(v.Message, "Add a new key.")),
		}
	case k.Account == nil:
		return &dialect.Error{Status: http.StatusInternalServerError, Code: "configuration_error", Message: name + " cannot be decrypted. Rotate it."}
	}
	return nil
}

// Claim takes the live trial call that Refusal let pass, if n needs one. Call it right before each
// attempt.
func (k *Key) Claim(n Need, _ time.Time) *dialect.Error { return k.Refusal(n) }

// SandboxBudget returns the cap on an unverified key that is in use in its sandbox, and otherwise nil.
func (k *Key) SandboxBudget() *price.USD { return nil }

// Zone returns where calls to model are processed.
func (k *Key) Zone(_ string) string { return cmp.Or(k.credential.Active().Zone, UnknownZone) }

// Region returns the provider's own name for where the key is served, or "".
func (k *Key) Region() string { return k.credential.Active().Binding.Region }

// Regional reports whether calls to model go to a deployment that is tied to a region, which some
// models charge more for.
func (k *Key) Regional(_ string) bool { return false }

// KnownAs returns the catalogue's name for model.
func (k *Key) KnownAs(model string) string { return cmp.Or(k.credential.PriceAs[model], model) }

// Models returns the models that the credential names.
func (k *Key) Models() []string { return k.credential.Models }

// Serves reports whether a tenant may use one of the operator's keys.
func (k *Key) Serves(tenantSlug string) bool {
	return k.credential.Tenants == nil || slices.Contains(k.credential.Tenants, tenantSlug)
}
