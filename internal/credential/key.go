package credential

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/provider"
)

// A Key is a credential's active version as traffic sees it. It is immutable.
type Key struct {
	ID, Provider, Alias string
	Version             int
	State               State
	Shared              bool              // it is the operator's
	Account             *provider.Account // nil if there is no secret to use

	vendor     *provider.Vendor
	credential *Credential
	active     *Version
	site       provider.Site
	abilities  map[offering]ability
	live       *live
}

// An offering is a model on an endpoint.
type offering struct{ model, endpoint string }

// An ability is the cells of one offering, in a form that is quick to ask.
type ability struct {
	base             *Capability // nil if it has none
	verified, failed dialect.Features
}

// Key returns c ready for traffic. One whose secret cannot be read comes with the error, and refuses.
func (svc *Service) Key(c *Credential) (*Key, error) {
	k := c.key(c.Active())
	live, err := svc.liveState(c)
	k.live, k.Account = live, live.account
	return k, err
}

// key returns v as routing sees it, with no way to the provider.
func (c *Credential) key(v *Version) *Key {
	k := &Key{
		ID: c.ID, Provider: c.Provider, Alias: c.Alias, Version: v.Version, State: v.State, Shared: c.TenantID == "",
		vendor: provider.Find(c.Provider), credential: c, active: v, site: c.site(v), abilities: map[offering]ability{}, live: new(live),
	}
	for i, cell := range v.Capabilities {
		a := k.abilities[offering{cell.Model, cell.Endpoint}]
		switch {
		case cell.isBase():
			a.base = &v.Capabilities[i]
		case cell.verified():
			a.verified |= cell.features()
		case cell.failed():
			a.failed |= cell.features()
		}
		k.abilities[offering{cell.Model, cell.Endpoint}] = a
	}
	return k
}

// ability returns the cells of n's model, or else those that hold for any on its endpoint.
func (k *Key) ability(n Need) ability {
	a, ok := k.abilities[offering{n.Model, n.Endpoint}]
	if !ok && n.Endpoint != chat {
		return k.abilities[offering{"", n.Endpoint}]
	}
	return a
}

// A Need is what a call asks of a key.
type Need struct {
	Model    string // empty for a call about none, like a model list
	Endpoint string // "chat" for text generation in any dialect, "embeddings", a native endpoint, or "" for a free call
	Features dialect.Features
	// Verified asks that the capabilities have passed a probe, not merely failed none.
	Verified      bool
	MinConfidence Confidence
	UsageMode     string
}

// Refusal says why the key cannot serve n, or returns nil. A call that could be a live trial passes
// while one is due; [Key.Claim] decides which gets it.
func (k *Key) Refusal(n Need) *dialect.Error {
	refusal, repairable := k.judge(n)
	if repairable && k.trialDue(k.live.lastTrial.Load(), time.Now()) {
		return nil
	}
	return refusal
}

// Claim is Refusal for the moment before an attempt: if n needs a live trial, it takes it.
func (k *Key) Claim(n Need, now time.Time) *dialect.Error {
	refusal, repairable := k.judge(n)
	if repairable {
		if last := k.live.lastTrial.Load(); k.trialDue(last, now) && k.live.lastTrial.CompareAndSwap(last, now.UnixMilli()) {
			return nil
		}
	}
	return refusal
}

// trialDue spaces trials out as the trouble lasts. Each node keeps its own count.
func (k *Key) trialDue(lastTrial int64, now time.Time) bool {
	since := k.active.since()
	wait := min(max(now.Sub(since)/8, 10*time.Second), 5*time.Minute)
	return now.Sub(time.UnixMilli(max(lastTrial, since.UnixMilli()))) >= wait
}

// judge also reports whether nothing but a failure that a live call could disprove stands in the way.
func (k *Key) judge(n Need) (_ *dialect.Error, repairable bool) {
	v := k.active
	trials := v.LiveTrials && infers(n.Endpoint) && v.Faults.Read == ""
	suspended := v.State == Suspended
	open := v.State.CarriesTraffic() || v.Sandbox && !n.Verified || suspended && trials
	switch {
	case !open:
		return k.unusable(), false
	case k.Account == nil:
		return &dialect.Error{Status: http.StatusInternalServerError, Code: "configuration_error", Message: k.name() + " cannot be decrypted. Rotate it."}, false
	}
	refusal := k.lack(n)
	repairable = trials && (refusal == nil || !n.Verified && k.vendor.Offers(n.Endpoint))
	if suspended {
		return k.unusable(), repairable
	}
	return refusal, repairable && refusal != nil
}

func (k *Key) name() string { return fmt.Sprintf("The %s key %q", k.Provider, k.Alias) }

func (k *Key) unusable() *dialect.Error {
	v := k.active
	remedy := k.credential.explain(v).EN
	if v.State == Quarantined && !v.Sandbox {
		return &dialect.Error{
			Status: http.StatusServiceUnavailable, Code: "service_starting", RetryAfter: 2 * time.Second,
			Message: k.name() + " is quarantined. " + remedy,
		}
	}
	state := string(v.State)
	if v.State == Suspended {
		state += " (" + string(v.Outcome) + ")"
	}
	return &dialect.Error{Status: http.StatusFailedDependency, Code: "provider_key_missing", Message: fmt.Sprintf("%s is %s. %s", k.name(), state, remedy)}
}

// lack names the capability that n needs and the key does not have.
func (k *Key) lack(n Need) *dialect.Error {
	v := k.active
	switch {
	case n.MinConfidence != "" && v.Confidence.below(n.MinConfidence):
		return k.mismatch("", "has the confidence %s, and %s is required. Consent to probes with probe_budget_usd; deep also needs an admin_secret.", v.Confidence, n.MinConfidence)
	case n.UsageMode != "" && usageRanks[v.UsageMode] < usageRanks[n.UsageMode]:
		return k.mismatch("", "has the usage mode %s, and %s is required. %s", v.UsageMode, n.UsageMode, messages[string(UsageUnavailable)].EN)
	case n.Endpoint == "":
		return nil
	case n.Endpoint == chat:
	case !k.vendor.Offers(n.Endpoint):
		return k.mismatch(n.Endpoint, "cannot serve %s: Weir does not carry that endpoint to %s. Use another provider for it.", n.Endpoint, k.vendor.Title)
	default:
		n.Features = 0
	}
	a := k.ability(n)
	lacking, sound := n.Features&a.failed, a.base == nil || !a.base.failed()
	if n.Verified {
		lacking, sound = n.Features&^a.verified, a.base != nil && a.base.verified()
	}
	if sound && lacking == 0 {
		return nil
	}
	subject := k.credential.subjects(n)[0]
	if sound {
		subject.Feature, _, _ = strings.Cut(lacking.String(), ",")
	} else if a.base != nil && a.base.failed() {
		subject = a.base.Subject
	}
	switch cell := v.Capabilities.find(subject); {
	case cell != nil && cell.failed():
		return k.mismatch(subject.Feature, "failed its probe of %s (%s). %s", subject, cell.Outcome, remedy(k.Provider, subject, cell.Outcome).EN)
	case subject.Model == "":
		return k.mismatch(subject.Feature, "is not verified for %s. List that in the credential's features.", subject)
	}
	return k.mismatch(subject.Feature, "is not verified for %s. List it in the credential's models and features, and consent to probes with probe_budget_usd.", subject)
}

func (k *Key) mismatch(feature, format string, args ...any) *dialect.Error {
	return &dialect.Error{Status: http.StatusBadRequest, Code: dialect.CodeUnsupported, Param: feature, Message: k.name() + " " + fmt.Sprintf(format, args...)}
}

// SandboxBudget returns the cap on a key that has yet to leave its sandbox, and otherwise nil.
func (k *Key) SandboxBudget() *price.USD {
	if k.credential.InProduction {
		return nil
	}
	return k.credential.SandboxBudgetUSD
}

// Zone returns where calls to model are processed. model is empty for a call about none.
func (k *Key) Zone(model string) string { return k.site.Zone(model) }

// Region returns the provider's own name for where the key is served, or "".
func (k *Key) Region() string { return k.site.Region }

// Regional reports whether calls go to a deployment that is tied to a region, which some models
// charge more for.
func (k *Key) Regional(model string) bool { return k.site.Regional(model) }

// KnownAs returns the catalogue's name for model.
func (k *Key) KnownAs(model string) string { return k.credential.knownAs(model) }

// Models returns the models that the credential names.
func (k *Key) Models() []string { return k.credential.Models }

// Runs reports whether model has passed a probe or, unless verified is set, has at least failed none.
func (k *Key) Runs(model string, verified bool) bool {
	failed := false
	for offered, a := range k.abilities {
		if offered.model != model || a.base == nil {
			continue
		}
		if a.base.verified() {
			return true
		}
		failed = failed || a.base.failed()
	}
	return !verified && !failed
}

// Serves reports whether a tenant may use one of the operator's keys.
func (k *Key) Serves(tenantSlug string) bool {
	return k.credential.Tenants == nil || slices.Contains(k.credential.Tenants, tenantSlug)
}
