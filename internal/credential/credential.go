// Package credential keeps provider keys: their immutable versions, the states that these pass
// through, and the verification that lets one carry traffic.
//
// An exam probes one version and knows nothing of the database. Its findings become facts on the
// version, and settle derives the state from those. The Verifier decides when an exam is due.
package credential

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"time"

	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
)

// A Credential is a gateway's key for one provider and alias, through all its versions. The
// operator's own have no tenant and no gateway.
type Credential struct {
	store.Meta
	GatewayID string `json:"gateway_id,omitempty"`
	Provider  string `json:"provider"`
	Alias     string `json:"alias"`
	Settings
	ActiveVersion int        `json:"active_version" doc:"The version that calls use."`
	Versions      []*Version `json:"versions"`
	InProduction  bool       `json:"in_production,omitempty" doc:"It has carried traffic, so the sandbox no longer applies."`

	secrets map[string][]byte // encrypted, by slot
	due     int64             // when the verifier is to look at it next, in Unix milliseconds
	policy  string            // a digest of what its gateway asked of it at the last check
	agenda  agenda
}

// Two values of due that are not times.
const (
	never  = 0
	urgent = 1 // before all others; readiness waits for these
)

// A Version is one secret with its connection. Only its verdict ever changes.
type Version struct {
	Version          int       `json:"version"`
	Fingerprint      string    `json:"fingerprint"`
	AdminFingerprint string    `json:"admin_fingerprint,omitempty"`
	CreatedAt        time.Time `json:"created_at"`
	KeySince         time.Time `json:"key_since" doc:"When its secret was first given, from which its age counts."`
	Source           string    `json:"source" doc:"Who submitted it."`
	provider.Connection
	// What the operator supplied may reach private addresses.
	OperatorURL    bool `json:"operator_url,omitempty"`
	OperatorSecret bool `json:"operator_secret,omitempty"`

	Verdict
	SeenRegion    string             `json:"observed_region,omitempty" doc:"As the provider's answers show it."`
	Resource      *provider.Resource `json:"resource,omitempty" doc:"As Azure describes it to the admin key."`
	ProfileZones  map[string]string  `json:"profile_zones,omitempty" doc:"Where Bedrock says that each inference profile sends calls."`
	ExpiresAt     time.Time          `json:"expires_at,omitzero" doc:"As the provider tells it."`
	Faults        Faults             `json:"faults,omitzero"`
	Notices       []Notice           `json:"notices,omitempty"`
	Regressions   []Regression       `json:"regressions" nullable:"false" doc:"What it lacks that the version before it had."`
	RollbackUntil time.Time          `json:"rollback_until,omitzero" doc:"It has been replaced, and its secret is kept until then."`
	Transitions   []Transition       `json:"transitions"`
}

// Active returns the version that calls use, if its state lets them.
func (c *Credential) Active() *Version { return c.Versions[c.ActiveVersion-1] }

// site returns where calls with v are processed.
func (c *Credential) site(v *Version) provider.Site {
	site := v.Site(provider.Find(c.Provider))
	if v.Resource != nil {
		site.Inspected(v.Resource, v.Binding.Deployment)
	}
	site.Routed(v.ProfileZones)
	site.Seen(v.SeenRegion)
	return site
}

// Pending returns the version that is to take over, or nil.
func (c *Credential) Pending() *Version {
	if v := c.Versions[len(c.Versions)-1]; v.Version > c.ActiveVersion && v.State != Revoked {
		return v
	}
	return nil
}

// kept returns the version that a rollback would return to, or nil.
func (c *Credential) kept() *Version {
	for _, v := range c.Versions[:c.ActiveVersion-1] {
		if v.State != Revoked {
			return v
		}
	}
	return nil
}

// inUse returns the active version and the pending one, as far as they exist.
func (c *Credential) inUse() []*Version {
	switch active, pending := c.Active(), c.Pending(); {
	case active.State == Revoked:
		return nil
	case pending != nil:
		return []*Version{active, pending}
	default:
		return []*Version{active}
	}
}

// Credentials is the table of credentials.
var Credentials = store.Table[Credential, *Credential]{
	Name: "credentials", Kind: "credential", Unique: "provider and alias",
	Columns: []string{"gateway_id", "provider", "alias", "secrets", "due", "policy", "agenda"},
	Fields: func(c *Credential) []any {
		return []any{&c.GatewayID, &c.Provider, &c.Alias, jsonColumn{&c.secrets}, &c.due, &c.policy, jsonColumn{&c.agenda}}
	},
}

// amend applies edit to a stored credential. Unless that changes what users and traffic see, it
// leaves no audit entry and builds no snapshot.
func amend(ctx context.Context, s store.Scope, id, action string, edit func(store.Scope, *Credential) error) error {
	return s.Change(ctx, func(s store.Scope) error {
		table := Credentials
		_, err := table.Update(ctx, s, id, action, func(s store.Scope, c *Credential) error {
			before := store.Digest(c)
			err := edit(s, c)
			table.Quiet = store.Digest(c) == before
			return err
		})
		return err
	})
}

// A jsonColumn stores what Target points to.
type jsonColumn struct{ Target any }

// Value implements [driver.Valuer].
func (c jsonColumn) Value() (driver.Value, error) {
	text, err := json.Marshal(c.Target)
	return string(text), err
}

// Scan implements [sql.Scanner].
func (c jsonColumn) Scan(column any) error {
	text, ok := column.([]byte)
	if !ok {
		text = []byte(column.(string))
	}
	return store.Decode(text, c.Target)
}
