package route

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/provider"
)

// Sources is what a gateway's routing is compiled from.
type Sources struct {
	GatewayID  string
	TenantSlug string
	Spillover  bool // the tenant may fall back to the operator's keys
	Policy     *Policy
	Keys       []*credential.Key
	Rules      []*Rule
	Profiles   []*Profile
}

// A Table is a gateway's compiled routing. It is safe for concurrent use.
type Table struct {
	Sources
	rules    *ruleSet
	profiles map[string]*Profile

	hostedOnly bool
}

// Confined returns t for calls that must stay in the EU, or with the operator's hosted models, or both.
func (t *Table) Confined(eu, hosted bool) *Table {
	confined, policy := *t, *t.Policy
	if eu {
		policy.Residency = "eu"
	}
	confined.Policy, confined.hostedOnly = &policy, hosted
	return &confined
}

// NewTable compiles settings that have been validated.
func NewTable(s Sources) *Table {
	t := &Table{Sources: s, rules: newRuleSet(s.Rules)}
	if len(s.Profiles) > 0 {
		t.profiles = map[string]*Profile{}
	}
	for _, p := range s.Profiles {
		t.profiles[p.Name] = p
	}
	// Default keys first, which is the order in which profiles try them.
	slices.SortStableFunc(t.Keys, func(a, b *credential.Key) int {
		return strings.Compare(aliasOrder(a), aliasOrder(b))
	})
	return t
}

func aliasOrder(k *credential.Key) string {
	if k.Alias == credential.DefaultAlias {
		return ""
	}
	return k.Alias
}

// ProfileNames returns the names of the gateway's profiles, sorted.
func (t *Table) ProfileNames() []string { return slices.Sorted(maps.Keys(t.profiles)) }

// Reachable returns the gateway's own keys, and then those of the operator's that it may use.
func (t *Table) Reachable(shared []*credential.Key) []*credential.Key {
	keys := slices.Clip(t.Keys)
	for _, k := range shared {
		if k.Serves(t.TenantSlug) && k.State != credential.Revoked && (k.Provider == provider.Hosted || t.Spillover) {
			keys = append(keys, k)
		}
	}
	return keys
}

// KeyFor returns the target of a call to a provider that is about no model, such as its model list.
func (t *Table) KeyFor(shared []*credential.Key, provider, alias string) (*Target, *dialect.Error) {
	alias = cmp.Or(alias, credential.DefaultAlias)
	return t.single(shared, missingKey(provider, alias), func(k *credential.Key) bool { return k.Provider == provider && k.Alias == alias })
}

// CheckAlias refuses an alias that no provider's key has.
func (t *Table) CheckAlias(shared []*credential.Key, alias string) *dialect.Error {
	if alias == "" || slices.ContainsFunc(t.Reachable(shared), func(k *credential.Key) bool { return k.Alias == alias }) {
		return nil
	}
	return missingKey("provider", alias)
}

// KeyByID is KeyFor for the key that made a provider-side object.
func (t *Table) KeyByID(shared []*credential.Key, id string) (*Target, *dialect.Error) {
	missing := &dialect.Error{Status: http.StatusFailedDependency, Code: codeKeyMissing, Message: "This gateway may no longer use the key that made this object."}
	return t.single(shared, missing, func(k *credential.Key) bool { return k.ID == id })
}

func (t *Table) single(shared []*credential.Key, missing *dialect.Error, match func(*credential.Key) bool) (*Target, *dialect.Error) {
	keys := t.Reachable(shared)
	i := slices.IndexFunc(keys, match)
	if i < 0 {
		return nil, missing
	}
	k := keys[i]
	if err := cmp.Or(t.Residency(k, ""), k.Refusal(credential.Need{})); err != nil {
		return nil, err
	}
	return &Target{Candidate: Candidate{Provider: k.Provider, Alias: k.Alias}, Key: k}, nil
}

func (t *Table) circuit(k *credential.Key) Circuit {
	return Circuit{CircuitID{t.GatewayID, k.ID}, &t.Policy.CircuitBreaker}
}
