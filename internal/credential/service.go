package credential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

// A Service makes the changes to credentials that users ask for.
type Service struct {
	Vault      *vault.Vault
	Transports egress.Transports
}

// A Rotation is a new version of a credential. An empty secret keeps the active one, which only the
// config file may ask for: anyone else could use it to send a key that they never saw elsewhere.
type Rotation struct {
	Secret vault.Secret `json:"secret,omitzero" writeOnly:"true"`
	provider.Connection
}

// Create stores a credential in quarantine. gateway is the zero Meta for the operator's own. A
// revoked credential of the same provider and alias is taken up again, with a new version.
func (svc *Service) Create(ctx context.Context, s store.Scope, gateway store.Meta, spec Spec) (c *Credential, err error) {
	mistakes := spec.Validate()
	mistakes.Check(gateway.ID == "" || spec.Tenants == nil, "tenants", "applies only to the operator's own credentials")
	mistakes.Check(spec.Provider != provider.Hosted || gateway.ID == "" || s.Actor() == store.ConfigFile, "provider", "hosted is the operator's; use custom for a server of your own")
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	alias, first := cmp.Or(spec.Alias, DefaultAlias), Rotation{spec.Secret, spec.Connection}
	err = s.Change(ctx, func(s store.Scope) error {
		c, err = Find(ctx, s, gateway.ID, spec.Provider, alias)
		if err == nil && c.Active().State == Revoked {
			c, err = Credentials.Update(ctx, s, c.ID, "create", func(s store.Scope, c *Credential) error {
				c.Settings, c.ActiveVersion = spec.Settings, len(c.Versions)+1
				return svc.addVersion(s, c, first)
			})
			return err
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		c = &Credential{
			Meta: store.Meta{ID: store.NewID(), TenantID: gateway.TenantID}, GatewayID: gateway.ID,
			Provider: spec.Provider, Alias: alias, Settings: spec.Settings, ActiveVersion: 1, secrets: secrets{},
		}
		if err := svc.addVersion(s, c, first); err != nil {
			return err
		}
		return Credentials.Insert(ctx, s, c)
	})
	return c, err
}

// Find returns a gateway's credential for this provider and alias.
func Find(ctx context.Context, s store.Scope, gatewayID, provider, alias string) (*Credential, error) {
	return Credentials.Find(ctx, s, store.Is("gateway_id", gatewayID).AndIs("provider", provider).AndIs("alias", cmp.Or(alias, DefaultAlias)))
}

// Update changes a credential's settings.
func (svc *Service) Update(ctx context.Context, s store.Scope, id string, settings Settings) (*Credential, error) {
	return Credentials.Edit(ctx, s, id, func(_ store.Scope, c *Credential) error {
		c.Settings = settings
		return settings.Validate().Err()
	})
}

// Rotate adds a version, which takes over once it is verified.
func (svc *Service) Rotate(ctx context.Context, s store.Scope, id string, r Rotation) (*Credential, error) {
	return Credentials.Update(ctx, s, id, "rotate", func(s store.Scope, c *Credential) (err error) {
		if c.Active().State == Revoked {
			return store.Conflict("the credential is revoked; create it anew")
		}
		if r.Secret.IsZero() && s.Actor() == store.ConfigFile {
			if r.Secret, err = svc.secret(c, c.ActiveVersion); err != nil {
				return err
			}
		}
		if err := (&Spec{Provider: c.Provider, Secret: r.Secret, Connection: r.Connection}).Validate().Err(); err != nil {
			return err
		}
		return svc.addVersion(s, c, r)
	})
}

// Recheck has the verifier look at a credential now.
func (svc *Service) Recheck(ctx context.Context, s store.Scope, id string) (*Credential, error) {
	return Credentials.Update(ctx, s, id, "recheck", func(_ store.Scope, c *Credential) error {
		c.due = time.Now().UnixMilli()
		return nil
	})
}

// Revoke takes a credential out of use and destroys its secrets.
func (svc *Service) Revoke(ctx context.Context, s store.Scope, id string) (*Credential, error) {
	return Credentials.Update(ctx, s, id, "revoke", func(_ store.Scope, c *Credential) error {
		for i := range c.Versions {
			c.retire(&c.Versions[i])
		}
		c.due = 0
		return nil
	})
}

func (c *Credential) retire(v *Version) {
	v.State = Revoked
	delete(c.secrets, v.Version)
}

func (svc *Service) addVersion(s store.Scope, c *Credential, r Rotation) error {
	byOperator := s.Actor() == store.ConfigFile
	v := Version{
		Version: len(c.Versions) + 1, Fingerprint: svc.Vault.Fingerprint(r.Secret), CreatedAt: time.Now().UTC(),
		Connection: r.Connection, OperatorURL: byOperator, OperatorSecret: byOperator, Verdict: Verdict{State: Quarantined},
	}
	if c.ActiveVersion < v.Version {
		v.OperatorURL = byOperator || c.Active().OperatorURL && c.Active().BaseURL == r.BaseURL
	}
	if base, err := url.Parse(r.Base(provider.Find(c.Provider))); err == nil && !v.OperatorURL {
		if err := svc.Transports.Tenant.Guard.CheckURL(base); err != nil {
			return invalid.Error("base_url", "%v", err)
		}
	}
	for i := c.ActiveVersion; i < len(c.Versions); i++ {
		c.retire(&c.Versions[i]) // an earlier candidate, now overtaken
	}
	c.Versions, c.due = append(c.Versions, v), time.Now().UnixMilli()
	c.secrets[v.Version] = svc.Vault.Seal(nil, []byte(r.Secret.Reveal()), c.location(v.Version))
	return nil
}

func (c *Credential) location(version int) []byte {
	return fmt.Appendf(nil, "credential:%s:%d", c.ID, version)
}

func (svc *Service) secret(c *Credential, version int) (vault.Secret, error) {
	plain, err := svc.Vault.Unseal(c.secrets[version], c.location(version))
	return vault.NewSecret(string(plain)), err
}

// account decrypts a version's secret and makes it ready for calls.
func (svc *Service) account(c *Credential, v *Version) (*provider.Account, error) {
	secret, err := svc.secret(c, v.Version)
	if err != nil {
		return nil, err
	}
	return provider.NewAccount(provider.Find(c.Provider), v.Connection, secret, svc.Transports.For(v.OperatorURL), svc.Transports.For(v.OperatorSecret))
}
