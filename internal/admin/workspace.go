package admin

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/gateway"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/workspace"
)

const inWorkspace = identity.Chat | identity.UseWorkspace

// A Review says who can read what the caller says in the workspace, on one gateway.
type Review struct {
	Reviewed bool `json:"reviewed" doc:"Those with payloads.read can, in the request log."`
}

// A member is a caller of the workspace's routes. They go by the user alone, so that no administrator's scope reaches content.
type member struct {
	*identity.User
	actor workspace.Actor
}

// asMember turns a handler for a tenant's user into one for handle or register.
func asMember[In, Out any](a *api, fn func(context.Context, member, *In) (Out, error)) func(context.Context, store.Scope, *In) (Out, error) {
	return func(ctx context.Context, _ store.Scope, in *In) (none Out, _ error) {
		c := callerOf(ctx)
		if c.User == nil || c.User.TenantID == "" || c.TenantID != c.User.TenantID {
			return none, identity.Forbidden("The workspace is for the users of a tenant.")
		}
		addr := gateway.ClientAddr(c.request, a.Gateway.TrustedProxies)
		return fn(ctx, member{c.User, workspace.Actor{TenantID: c.TenantID, UserID: c.User.ID, Addr: addr}}, in)
	}
}

// modelError keeps the code of the gateway's refusal, and its status unless that would speak of the session.
func modelError(refused *dialect.Error) *Error {
	e := newError(refused.Status, refused.Message)
	if e.Detail.Code = refused.Code; e.status == http.StatusUnauthorized {
		e.status = http.StatusBadGateway
	}
	return e
}

func (a *api) workspaceRoutes() {
	handle(a, inWorkspace, operation{route: "GET /me/models", summary: "List my models"}, asMember(a, a.myModels))
	type reviewQuery struct {
		GatewayID string `query:"gateway_id" required:"true"`
	}
	handle(a, inWorkspace, operation{route: "GET /me/review", summary: "Get my review"},
		asMember(a, func(_ context.Context, m member, in *reviewQuery) (Review, error) {
			return Review{a.Workspace.Reviewed(m.TenantID, in.GatewayID)}, nil
		}))
	type colleaguesQuery struct {
		Text string `query:"q" doc:"A whole e-mail address, or a group's whole name. The caller's own groups are always listed."`
	}
	handle(a, inWorkspace, operation{route: "GET /me/colleagues", summary: "Find colleagues"},
		asMember(a, func(ctx context.Context, m member, in *colleaguesQuery) (store.List[workspace.Grantee], error) {
			found, err := a.Workspace.Colleagues(ctx, m.User, in.Text)
			return store.List[workspace.Grantee]{Items: found}, err
		}))
}

type modelsQuery struct {
	GatewayID string          `query:"gateway_id" doc:"By default, all that the caller may use."`
	Level     workspace.Level `query:"level" enum:"open,pii_required,eu_only,hosted_only"`
}

func (a *api) myModels(ctx context.Context, m member, in *modelsQuery) (store.List[gateway.Offer], error) {
	if in.GatewayID != "" {
		offers, err := a.Workspace.Models(ctx, m.actor.On(in.GatewayID, in.Level))
		return store.List[gateway.Offer]{Items: append([]gateway.Offer{}, offers...)}, err
	}
	gateways, err := myGateways(ctx, callerOf(ctx).Scope, new(store.Page))
	offers := make([][]gateway.Offer, len(gateways.Items))
	var wg sync.WaitGroup
	for i, g := range gateways.Items {
		wg.Go(func() { offers[i], _ = a.Workspace.Models(ctx, m.actor.On(g.ID, in.Level)) }) // one that refuses offers nothing
	}
	wg.Wait()
	return store.List[gateway.Offer]{Items: append([]gateway.Offer{}, slices.Concat(offers...)...)}, err
}

// sharingRoutes let an object's owners read and replace its shares, with roles up to most. path is the object's, as in "/chats/{id}".
func sharingRoutes[T any, P workspace.Object[T]](a *api, needs identity.Permissions, path string, table *workspace.Table[T, P], most workspace.Role) {
	handle(a, needs, operation{route: "GET " + path + "/shares", summary: "Get " + table.Kind + " shares"},
		asMember(a, func(ctx context.Context, m member, in *byID) (sharing workspace.Sharing, err error) {
			object, _, err := table.Open(ctx, a.Workspace, m.User, in.ID, workspace.Owner)
			if err == nil {
				sharing, err = a.Workspace.Sharing(ctx, object.Metadata())
			}
			return sharing, err
		}))
	handle(a, needs, operation{route: "PUT " + path + "/shares", summary: "Set " + table.Kind + " shares"},
		asMember(a, func(ctx context.Context, m member, in *withBody[workspace.Sharing]) (sharing workspace.Sharing, err error) {
			object, _, err := table.Open(ctx, a.Workspace, m.User, in.ID, workspace.Owner)
			var before workspace.Sharing
			if err == nil {
				before, err = a.Workspace.Sharing(ctx, object.Metadata())
			}
			if err == nil {
				err = table.Share(ctx, a.Workspace, object, in.Body.Shares, most)
			}
			if err == nil {
				sharing, err = a.Workspace.Sharing(ctx, object.Metadata())
				page := strings.NewReplacer("/chats/", "/chat/", "{id}", object.Metadata().ID).Replace(path)
				a.Push.Invite(m.User, before.Shares, sharing.Shares, page)
			}
			return sharing, err
		}))
}
