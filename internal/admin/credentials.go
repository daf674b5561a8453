package admin

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
)

type credentials = collection[credential.Credential, *credential.Credential, credential.View]

func (a *api) credentialRoutes() {
	a.huma.UseMiddleware(a.hideOperatorsKeys)
	service := a.Credentials
	c := expose(a, &credential.Credentials, (*credential.Credential).View, identity.ReadSettings, identity.ManageCredentials)
	c.listUnder(ofGateway)
	create := func(ctx context.Context, s store.Scope, gateway store.Meta, spec credential.Spec) (credential.View, error) {
		return c.show(service.Create(ctx, s, gateway, spec))
	}
	createUnder(c, ofGateway, create)
	operatorRoutes(c, "the operator's credential", ofNoTenant, create)
	onPatch(c, func(c *credential.Credential) credential.Settings { return c.Settings }, service.Update)
	c.onDelete("Revoke", func(ctx context.Context, s store.Scope, id string) error {
		_, err := service.Revoke(ctx, s, id)
		return err
	})
	handle(a, identity.ManageCredentials, operation{route: "POST /gateways/{id}/credentials/estimate", summary: "Estimate a credential's probes"},
		func(ctx context.Context, s store.Scope, in *withBody[credential.Spec]) (*credential.Estimate, error) {
			gateway, err := ofGateway.find(ctx, s, in.ID)
			if err != nil {
				return nil, err
			}
			return service.Estimate(ctx, s, gateway, in.Body)
		})
	handle(a, identity.ManageCredentials, operation{"POST /credentials/{id}/verify", "Verify a credential", http.StatusAccepted},
		func(ctx context.Context, s store.Scope, in *byID) (credential.View, error) {
			return c.show(service.Recheck(ctx, s, in.ID))
		})
	handle(a, identity.ManageCredentials, operation{"DELETE /credentials/{id}/admin-secret", "Remove a credential's admin key", http.StatusOK},
		func(ctx context.Context, s store.Scope, in *byID) (credential.View, error) {
			return c.show(service.RemoveAdmin(ctx, s, in.ID))
		})
	a.rotationRoutes(c)
	a.matrixRoutes()
	handle(a, identity.ReadSettings, operation{route: "GET /providers", summary: "List providers"}, providerForms)
}

func (a *api) rotationRoutes(c credentials) {
	type byVersion struct {
		ID      string `path:"id"`
		Version int    `path:"version"`
	}
	service := a.Credentials
	handle(a, identity.ManageCredentials, operation{"POST /credentials/{id}/versions", "Rotate a credential", http.StatusCreated},
		func(ctx context.Context, s store.Scope, in *withBody[patch[credential.Rotation]]) (credential.View, error) {
			return c.show(a.rotate(ctx, s, in.ID, in.Body))
		})
	handle(a, identity.ManageCredentials, operation{route: "POST /credentials/{id}/versions/{version}/accept", summary: "Accept a version"},
		func(ctx context.Context, s store.Scope, in *byVersion) (credential.View, error) {
			return c.show(service.Accept(ctx, s, in.ID, in.Version))
		})
	handle(a, identity.ManageCredentials, operation{"DELETE /credentials/{id}/versions/{version}", "Discard a version", http.StatusOK},
		func(ctx context.Context, s store.Scope, in *byVersion) (credential.View, error) {
			return c.show(service.Discard(ctx, s, in.ID, in.Version))
		})
	handle(a, identity.ManageCredentials, operation{route: "POST /credentials/{id}/rollback", summary: "Roll back a rotation"},
		func(ctx context.Context, s store.Scope, in *byID) (credential.View, error) {
			return c.show(service.Rollback(ctx, s, in.ID))
		})
}

// rotate lays the changes over the active version.
func (a *api) rotate(ctx context.Context, s store.Scope, id string, changes patch[credential.Rotation]) (c *credential.Credential, err error) {
	err = s.Change(ctx, func(s store.Scope) error {
		if c, err = credential.Credentials.Get(ctx, s, id); err != nil {
			return err
		}
		active := credential.Rotation{Connection: c.Active().Connection, Settings: c.Settings}
		rotation, err := changes.apply(a.schemas(), active, c.View())
		if kept := c.Inheritance(rotation.Connection); err == nil && kept != active.Connection {
			active.Connection = kept
			rotation, err = changes.apply(a.schemas(), active, c.View())
		}
		if _, rotation.WithoutAdmin = changes["admin_secret"]; err == nil { // null and "" leave the old one behind
			c, err = a.Credentials.Rotate(ctx, s, id, rotation)
		}
		return err
	})
	return c, err
}

func (a *api) matrixRoutes() {
	type ofVersion struct {
		ID      string `path:"id"`
		Version int    `query:"version" doc:"The active one by default."`
	}
	handle(a, identity.ReadSettings, operation{route: "GET /credentials/{id}/matrix", summary: "Get a credential's matrix"},
		func(ctx context.Context, s store.Scope, in *ofVersion) (*credential.Matrix, error) {
			return a.Credentials.Matrix(ctx, s, in.ID, in.Version)
		})
	type search struct {
		credential.Filter
		store.Page
	}
	handle(a, identity.ReadSettings, operation{route: "GET /capabilities", summary: "Search capabilities"},
		func(ctx context.Context, s store.Scope, in *search) (store.List[credential.Summary], error) {
			found, err := credential.Search(ctx, s, in.Filter, in.Page)
			if !callerOf(ctx).may(identity.ManagePlatform) {
				found.Items = slices.DeleteFunc(found.Items, func(key credential.Summary) bool { return key.TenantID == "" })
			}
			return found, err
		})
}

func providerForms(context.Context, store.Scope, *struct{}) (list store.List[credential.Form], _ error) {
	for _, vendor := range provider.Vendors {
		list.Items = append(list.Items, credential.FormOf(vendor))
	}
	return list, nil
}

// hideOperatorsKeys keeps every route about one credential from a platform's token that is narrowed to
// tenants' permissions, whose scope reaches the operator's keys too.
func (a *api) hideOperatorsKeys(ctx huma.Context, next func(huma.Context)) {
	c, op := callerOf(ctx.Context()), ctx.Operation()
	if _, confined := c.Scope.TenantID(); !confined && !c.may(identity.ManagePlatform) && strings.HasPrefix(op.Path, "/credentials/{id}") {
		where := store.Is("id", store.Clean(ctx.Param("id"))).And("tenant_id <> ''")
		if _, err := credential.Credentials.Find(ctx.Context(), c.Scope, where); err != nil {
			_, w := humago.Unwrap(ctx)
			writeError(w, a.public(op.OperationID, err))
			return
		}
	}
	next(ctx)
}
