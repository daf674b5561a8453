package admin

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/store"
)

// WorkspaceTokenSpec asks for an admin token that reaches its maker's workflows, projects and agents, and nothing else.
type WorkspaceTokenSpec struct {
	Label     string    `json:"label" required:"true"`
	ExpiresAt time.Time `json:"expires_at,omitzero" doc:"In 90 days by default, and within two years."`
}

// workspaceTokenRoutes let a member's program start a workflow, for which an administrator's token would run as the wrong user.
func (a *api) workspaceTokenRoutes() {
	const needs = identity.OwnTokens
	handle(a, needs, operation{route: "GET /me/workspace-tokens", summary: "List my workspace tokens"},
		func(ctx context.Context, s store.Scope, page *store.Page) (store.List[*identity.AdminToken], error) {
			list, err := identity.AdminTokens.List(ctx, s, mine(ctx).By("admin_tokens_by_tenant_user"), *page)
			list.Items = slices.DeleteFunc(list.Items, func(t *identity.AdminToken) bool { return t.Role != identity.Member })
			return list, err
		})
	handle(a, needs, operation{"POST /me/workspace-tokens", "Create my workspace token", http.StatusCreated},
		asMember(a, func(ctx context.Context, m member, in *struct{ Body WorkspaceTokenSpec }) (CreatedAdminToken, error) {
			c := callerOf(ctx)
			if err := c.grantor().Check(identity.UseWorkspace); err != nil {
				return CreatedAdminToken{}, err
			}
			spec := identity.AdminTokenSpec{Label: in.Body.Label, Role: identity.Member, Permissions: identity.UseWorkspace.Names(), ExpiresAt: in.Body.ExpiresAt}
			return createAdminToken(ctx, c.Scope, store.Meta{ID: m.TenantID}, spec)
		}))
	register(a, needs, operation{route: "DELETE /me/workspace-tokens/{id}", summary: "Revoke my workspace token"},
		func(ctx context.Context, s store.Scope, in *byID) (*struct{}, error) {
			t, err := identity.AdminTokens.Find(ctx, s, mine(ctx).And("id = ?", store.Clean(in.ID)))
			if err != nil {
				return nil, err
			}
			if err := callerOf(ctx).grantor().CheckAdminToken(ctx, s, t, nil); err != nil {
				return nil, err
			}
			return nil, identity.RevokeAdminToken(ctx, s, t.ID)
		})
}
