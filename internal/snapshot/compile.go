package snapshot

import (
	"cmp"
	"context"
	"time"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/guard"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/route"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/tenancy"
)

// settings is what the store holds about some tenants. All was validated when it was saved.
type settings struct {
	tenants  []*tenancy.Tenant
	users    map[string][]*identity.User // by tenant, as are the next three
	groups   map[string][]*identity.Group
	roles    map[string][]*identity.Role
	gateways map[string][]*tenancy.Gateway
	resets   map[string][]*meter.Reset   // by account
	tokens   map[string][]*tenancy.Token // by gateway, as are the rest
	keys     map[string][]*credential.Key
	rules    map[string][]*route.Rule
	profiles map[string][]*route.Profile
}

// load reads all but the tokens, which it is given.
func (src *Source) load(ctx context.Context, s store.Scope, tokens []*tenancy.Token) (*settings, error) {
	var errs [8]error
	var credentials map[string][]*credential.Credential
	c := &settings{keys: map[string][]*credential.Key{}, tokens: groupBy(tokens, func(t *tenancy.Token) string { return t.GatewayID })}
	c.tenants, errs[0] = tenancy.Tenants.All(ctx, s, store.Where{})
	errs[1] = c.loadOwners(ctx, s, tokens)
	c.roles, errs[2] = group(ctx, s, &identity.Roles, tenantOf)
	c.gateways, errs[3] = group(ctx, s, &tenancy.Gateways, tenantOf)
	c.rules, errs[4] = group(ctx, s, &route.Rules, func(r *route.Rule) string { return r.GatewayID })
	c.profiles, errs[5] = group(ctx, s, &route.Profiles, func(p *route.Profile) string { return p.GatewayID })
	c.resets, errs[6] = group(ctx, s, &meter.Resets, func(r *meter.Reset) string { return r.ID })
	credentials, errs[7] = group(ctx, s, &credential.Credentials, func(c *credential.Credential) string { return c.GatewayID })
	for gateway, list := range credentials {
		for _, stored := range list {
			key, err := src.credentials.Key(stored)
			if err != nil { // it refuses its own calls, and must not hold up anyone else's settings
				src.log.Error("cannot use a credential", "credential", stored.ID, "error", err)
			}
			c.keys[gateway] = append(c.keys[gateway], key)
		}
	}
	return c, cmp.Or(errs[:]...)
}

// loadOwners reads the tokens' users, and their groups. A directory may hold very many more, who cannot call.
func (c *settings) loadOwners(ctx context.Context, s store.Scope, tokens []*tenancy.Token) error {
	var userIDs, groupIDs []string
	for _, t := range tokens {
		if t.UserID != "" {
			userIDs = append(userIDs, t.UserID)
		}
	}
	users, err := identity.Users.Among(ctx, s, "id", userIDs)
	if err != nil {
		return err
	}
	for _, u := range users {
		groupIDs = append(groupIDs, u.GroupIDs...)
	}
	groups, err := identity.Groups.Among(ctx, s, "id", groupIDs)
	c.users, c.groups = groupBy(users, tenantOf), groupBy(groups, tenantOf)
	return err
}

func group[T any, P store.Object[T]](ctx context.Context, s store.Scope, table *store.Table[T, P], by func(P) string) (map[string][]P, error) {
	objects, err := table.All(ctx, s, store.Where{})
	if err != nil {
		return nil, err
	}
	return groupBy(objects, by), nil
}

func tenantOf[P interface{ Metadata() *store.Meta }](object P) string {
	return object.Metadata().TenantID
}

func groupBy[P any](objects []P, by func(P) string) map[string][]P {
	groups := map[string][]P{}
	for _, object := range objects {
		groups[by(object)] = append(groups[by(object)], object)
	}
	return groups
}

func (c *settings) compile(prices *price.List) (tenants []*Tenant) {
	zones := map[string]*time.Location{}
	for _, stored := range c.tenants {
		if zones[stored.TimeZone] == nil {
			zones[stored.TimeZone] = stored.Location()
		}
		t := &Tenant{Tenant: *stored, Zone: zones[stored.TimeZone], Prices: prices.With(stored.AddedPrices).With(stored.Prices)}
		t.Meta = bare(t.Meta, t.ID)
		t.account = c.account("tenant", t.Meta, t.Budget, nil)
		users := c.compileUsers(t.ID)
		for _, g := range c.gateways[t.ID] {
			t.gateways = append(t.gateways, c.compileGateway(t, g, users))
		}
		tenants = append(tenants, t)
	}
	return tenants
}

// bare returns what a call reads of m, with the tenant's own copy of its id.
func bare(m store.Meta, tenantID string) store.Meta {
	return store.Meta{ID: m.ID, TenantID: tenantID, Revision: m.Revision}
}

func (c *settings) compileUsers(tenantID string) map[string]*User {
	if len(c.users[tenantID]) == 0 {
		return nil
	}
	directory, groups := identity.NewDirectory(c.roles[tenantID], c.groups[tenantID]), map[string]*meter.Account{}
	for _, g := range c.groups[tenantID] {
		groups[g.ID] = new(c.account("group", g.Meta, g.Budget, nil))
	}
	users := map[string]*User{}
	for _, stored := range c.users[tenantID] {
		u := &User{stored, directory.Permissions(stored), []*meter.Account{new(c.account("user", stored.Meta, stored.Limit(), nil))}}
		for _, id := range stored.GroupIDs {
			if account := groups[id]; account != nil {
				u.accounts = append(u.accounts, account)
			}
		}
		users[u.ID] = u
	}
	return users
}

func (c *settings) compileGateway(t *Tenant, stored *tenancy.Gateway, users map[string]*User) *Gateway {
	g := &Gateway{Gateway: *stored, Tenant: t, account: c.account("gateway", bare(stored.Meta, t.ID), stored.Config.Budget, stored.Config.RateLimit)}
	g.Meta = bare(g.Meta, t.ID)
	g.Routes = route.NewTable(route.Sources{
		GatewayID: g.ID, TenantSlug: t.Slug, Spillover: t.AllowSpillover, Policy: &g.Config.Policy,
		Keys: c.keys[g.ID], Rules: c.rules[g.ID], Profiles: c.profiles[g.ID],
	})
	if p := g.Config.FallbackPrice; p != nil {
		const wildcard = "*"
		g.FallbackPrice = t.Prices.With([]price.Entry{{Provider: wildcard, Model: wildcard, Input: p.Input, Output: p.Output}}).Find(wildcard, wildcard)
	}
	for _, text := range g.Config.IPAllowlist {
		network, _ := egress.ParseRange(text) // an invalid range contains nothing
		g.networks = append(g.networks, network)
	}
	g.tokens = c.compileTokens(c.tokens[g.ID], users)
	return g
}

// compileGuards keeps the chains that have not changed since before, which may be nil, and with them all
// that their rules are remembered to have found.
func (src *Source) compileGuards(t, before *Tenant) {
	for _, g := range t.gateways {
		if old := before.Gateway(g.ID); old != nil && (old.Revision == g.Revision || g.GuardedLike(&old.Gateway)) {
			g.Guards = old.Guards
			continue
		}
		secrets, err := g.Secrets(src.credentials.Vault)
		if err != nil { // the services then refuse, and each guardrail's fail_open decides
			src.log.Error("cannot decrypt the secrets of guardrails", "gateway", g.ID, "error", err)
		}
		g.Guards = guard.Compile(g.Config.WithSecrets(secrets), src.credentials.Transports, g.OperatorURLs)
	}
}

func (c *settings) account(kind string, of store.Meta, budget meter.Budget, rate *meter.RateLimit) meter.Account {
	return meter.Account{Kind: kind, ID: of.ID, TenantID: of.TenantID, Budget: budget, Rate: rate, Reset: c.reset(of.ID)}
}

func (c *settings) reset(accountID string) *meter.Reset {
	if resets := c.resets[accountID]; resets != nil {
		return resets[0]
	}
	return nil
}
