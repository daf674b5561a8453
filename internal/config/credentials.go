package config

import (
	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

// credential starts a rotation when the file's secret or connection changes. A secret that the API
// has revoked or rotated away does not come back unless the file's own changes.
func (a *applier) credential(path string, gateway store.Meta, spec *credential.Spec) error {
	service, fingerprint := a.credentials, a.credentials.Vault.Fingerprint(spec.Secret)
	var admin string
	if !spec.AdminSecret.IsZero() {
		admin = service.Vault.Fingerprint(spec.AdminSecret)
	}
	o := object{path, "credential", gateway, credentialKey(spec), []any{spec.Connection, spec.Settings, admin}, fingerprint}
	_, err := a.declare(o, func(earlier *declaration) (string, error) {
		sameSecret := earlier != nil && !earlier.Removed && earlier.Secret == fingerprint
		c, err := credential.Find(a.ctx, a.scope, gateway.ID, spec.Provider, spec.Alias)
		switch {
		case err != nil && !missing(err):
			return "", err
		case err == nil && c.Active().State == credential.Revoked && sameSecret:
			return c.ID, nil
		case err != nil || c.Active().State == credential.Revoked:
			return idOf(service.Create(a.ctx, a.scope, gateway, *spec))
		}
		if _, err := service.Update(a.ctx, a.scope, c.ID, spec.Settings); err != nil {
			return "", err
		}
		latest, rotation := c.Versions[len(c.Versions)-1], spec.Rotation
		if latest.Connection == spec.Connection && latest.AdminFingerprint == admin && (sameSecret || latest.Fingerprint == fingerprint) {
			return c.ID, nil
		}
		if sameSecret && !c.Active().OperatorSecret {
			rotation.Secret = vault.Secret{}
		}
		return idOf(service.Rotate(a.ctx, a.scope, c.ID, rotation))
	})
	return err
}

// revokeCredential reports whether the file did it, and so may take it back.
func (a *applier) revokeCredential(id string) (bool, error) {
	c, err := credential.Credentials.Get(a.ctx, a.scope, id)
	if err != nil || c.Active().State == credential.Revoked {
		return false, err
	}
	_, err = a.credentials.Revoke(a.ctx, a.scope, id)
	return true, err
}
