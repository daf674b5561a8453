package admin

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"reflect"
	"slices"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/sso"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/tenancy"
)

var (
	ofTenant  = parentOf(&tenancy.Tenants)
	ofGateway = parentOf(&tenancy.Gateways)

	tenantRights = fieldRights{
		"": identity.ManageTenants, "name": identity.ManageTenant, "time_zone": identity.ManageTenant, "prices": identity.ManageBudgets,
		"require_sso": identity.ManageSignIn,
	}.withBudget("")

	gatewayRights = fieldRights{
		"":                      identity.ManageGateways,
		"config.groups":         identity.ManageUsers,
		"config.fallback_price": identity.ManageBudgets, "config.lower_output_limit": identity.ManageBudgets,
		"config.ip_allowlist": identity.ManageTenant, "config.shared_objects": identity.ManageTenant,
		"config.log_payloads": identity.ManageTenant, "config.require_log": identity.ManageTenant, "config.review_workspace": identity.ManageTenant,
		"config.payload_retention_days": identity.ManageTenant, "config.log_retention_days": identity.ManageTenant,
	}.withBudget("config.")
)

func tenantSpec(t *tenancy.Tenant) tenancy.TenantSpec    { return t.TenantSpec }
func gatewaySpec(g *tenancy.Gateway) tenancy.GatewaySpec { return g.GatewaySpec }

func (a *api) tenancyRoutes() {
	tenants := collection[tenancy.Tenant, *tenancy.Tenant, *tenancy.Tenant]{
		api: a, table: &tenancy.Tenants, view: same[*tenancy.Tenant],
		read: identity.ReadSettings | identity.ManageTenants, write: identity.ManageTenants, edit: tenantRights.anyone(),
		judges: []judge[*tenancy.Tenant]{byField(tenantRights, tenantSpec), judgeTenantBudget, judgeRequiredSSO},
	}.exposed()
	type search struct {
		Prefix string `query:"slug_prefix"`
		store.Page
	}
	handle(a, tenants.read, operation{route: "GET /tenants", summary: "List tenants"}, func(ctx context.Context, s store.Scope, in *search) (store.List[*tenancy.Tenant], error) {
		return tenants.table.Search(ctx, s, store.Where{}, "slug", in.Prefix, func(t *tenancy.Tenant) string { return t.Slug }, in.Page)
	})
	// Who may add a tenant gives it its first settings: there is nobody yet whose choices they could override.
	founded := tenants
	founded.judges = []judge[*tenancy.Tenant]{judgeRequiredSSO}
	handle(a, tenants.write, operation{"POST /tenants", "Create a tenant", http.StatusCreated}, func(ctx context.Context, s store.Scope, in *struct{ Body tenancy.TenantSpec }) (*tenancy.Tenant, error) {
		return founded.judged(ctx, s, "", func(s store.Scope, _ *tenancy.Tenant) (*tenancy.Tenant, error) {
			return tenancy.CreateTenant(ctx, s, in.Body)
		})
	})
	onPatch(tenants, tenantSpec, tenancy.UpdateTenant)
	tenants.onDelete("Disable", tenancy.DisableTenant)

	gateways := collection[tenancy.Gateway, *tenancy.Gateway, *tenancy.Gateway]{
		api: a, table: &tenancy.Gateways, view: same[*tenancy.Gateway],
		read: identity.ReadSettings, write: identity.ManageGateways, edit: gatewayRights.anyone(),
		judges: []judge[*tenancy.Gateway]{byField(gatewayRights, gatewaySpec), judgeGuardServices},
	}.exposed()
	gateways.listUnder(ofTenant)
	createUnder(gateways, ofTenant, func(ctx context.Context, s store.Scope, tenant store.Meta, spec tenancy.GatewaySpec) (*tenancy.Gateway, error) {
		return tenancy.CreateGateway(ctx, s, a.Credentials.Vault, tenant, spec)
	})
	onPatch(gateways, gatewaySpec, func(ctx context.Context, s store.Scope, id string, spec tenancy.GatewaySpec) (*tenancy.Gateway, error) {
		return tenancy.UpdateGateway(ctx, s, a.Credentials.Vault, id, spec)
	})
	gateways.onDelete("Disable", tenancy.DisableGateway)
}

// judgeGuardServices keeps those who may not read prompts from having them sent to an address of their choice.
func judgeGuardServices(ctx context.Context, _ store.Scope, before, after *tenancy.Gateway) error {
	if after == nil {
		return nil
	}
	before = cmp.Or(before, new(tenancy.Gateway))
	if !maps.Equal(before.SecretFingerprints, after.SecretFingerprints) { // which no field shows
		if err := callerOf(ctx).need("Setting a guardrail's secret", identity.ManageGateways); err != nil {
			return err
		}
	}
	known := before.Config.Endpoints()
	for _, url := range after.Config.Endpoints() {
		if !slices.Contains(known, url) {
			return callerOf(ctx).need("Sending prompts to another guardrail service", identity.ReadPayloads)
		}
	}
	return nil
}

// judgeRequiredSSO keeps a tenant from shutting itself out.
func judgeRequiredSSO(ctx context.Context, s store.Scope, before, after *tenancy.Tenant) error {
	if after == nil || before != nil && before.RequireSSO || !after.RequireSSO {
		return nil
	}
	connections, err := sso.Connections.All(ctx, s, store.Is("tenant_id", after.ID))
	switch c := callerOf(ctx); {
	case err != nil:
		return err
	case !slices.ContainsFunc(connections, func(c *sso.Connection) bool { return !c.Disabled }):
		return invalid.Error("require_sso", "needs a connection for single sign-on that is enabled")
	case c.ReliesOnMail():
		return invalid.Error("require_sso", "would end your own session; sign in by single sign-on first, which shows that it works")
	}
	return nil
}

func judgeTenantBudget(ctx context.Context, _ store.Scope, before, after *tenancy.Tenant) error {
	if after == nil || reflect.DeepEqual(before.Budget, after.Budget) && before.TimeZone == after.TimeZone {
		return nil
	}
	if before.TimeZone != after.TimeZone { // another date starts every budget afresh
		if err := callerOf(ctx).need("Setting time_zone", identity.ManageBudgets); err != nil {
			return err
		}
	}
	return checkSpillover(ctx, before)
}

// checkSpillover leaves a budget to the platform where it is what caps the spending of the operator's money.
func checkSpillover(ctx context.Context, t *tenancy.Tenant) error {
	if !t.AllowSpillover || t.BudgetUSD == nil {
		return nil
	}
	return callerOf(ctx).need("The budget of a tenant that may use the operator's keys", identity.ManageTenants)
}
