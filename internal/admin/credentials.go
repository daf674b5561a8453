package admin

import (
	"context"
	"net/http"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/store"
)

func (a *api) credentialRoutes() {
	service := a.Credentials
	credentials := expose(a, &credential.Credentials, (*credential.Credential).View)
	credentials.listUnder(ofGateway)
	createUnder(credentials, ofGateway, func(ctx context.Context, s store.Scope, gateway store.Meta, spec credential.Spec) (credential.View, error) {
		return credentials.show(service.Create(ctx, s, gateway, spec))
	})
	onPatch(credentials, func(c *credential.Credential) credential.Settings { return c.Settings }, service.Update)
	credentials.onDelete("Revoke", func(ctx context.Context, s store.Scope, id string) error {
		_, err := service.Revoke(ctx, s, id)
		return err
	})
	handle(a, operation{"POST /credentials/{id}/verify", "Verify a credential", http.StatusAccepted},
		func(ctx context.Context, s store.Scope, in *byID) (credential.View, error) {
			return credentials.show(service.Recheck(ctx, s, in.ID))
		})
	handle(a, operation{"POST /credentials/{id}/versions", "Rotate a credential", http.StatusCreated},
		func(ctx context.Context, s store.Scope, in *withBody[credential.Rotation]) (credential.View, error) {
			c, err := credential.Credentials.Get(ctx, s, in.ID)
			if err != nil {
				return credential.View{}, err
			}
			if in.Body.BaseURL == "" {
				in.Body.Connection = c.Active().Connection
			}
			return credentials.show(service.Rotate(ctx, s, in.ID, in.Body))
		})
}
