// Package credential keeps provider keys: their immutable versions, the states that these pass
// through, and the verification that lets one carry traffic.
package credential

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

// DefaultAlias names the key that a call uses unless it asks for another.
const DefaultAlias = "default"

// Spec is a new credential, as the config file and the admin API take it.
type Spec struct {
	Provider string       `json:"provider" required:"true"`
	Alias    string       `json:"alias,omitempty" doc:"Tells a provider's keys apart; default by default."`
	Secret   vault.Secret `json:"secret,omitzero" writeOnly:"true" doc:"Self-hosted providers need none."`
	provider.Connection
	Settings
}

// Settings are what can change without a new version.
type Settings struct {
	Models         []string          `json:"models,omitempty" doc:"What to verify; not an allow-list."`
	Features       []string          `json:"features,omitempty" doc:"What to verify."`
	PriceAs        map[string]string `json:"price_as,omitempty" doc:"Catalogue names for models that the catalogue lacks, such as Azure deployments."`
	ProbeBudgetUSD *price.USD        `json:"probe_budget_usd,omitempty" doc:"Consent to billable probes. Absent means free probes only."`
	Tenants        []string          `json:"tenants,omitzero" doc:"For the operator's own credentials: the slugs of the tenants that may use it. Absent means all."`
}

// Validate lists the mistakes in s.
func (s *Spec) Validate() invalid.Fields {
	mistakes := s.Settings.Validate()
	mistakes.Slug("alias", cmp.Or(s.Alias, DefaultAlias))
	vendor := provider.Find(s.Provider)
	if vendor == nil {
		mistakes.Check(s.Provider != "", "provider", "is required")
		invalid.OneOf(&mistakes, "provider", s.Provider, provider.Names()...)
		return mistakes
	}
	mistakes.Nest("", s.Connection.Validate(vendor))
	if _, err := provider.NewAccount(vendor, s.Connection, s.Secret, nil, nil); err != nil {
		mistakes.Add("secret", "%v", err)
	}
	return mistakes
}

// Validate lists the mistakes in s.
func (s *Settings) Validate() (mistakes invalid.Fields) {
	for i, model := range s.Models {
		mistakes.Name(invalid.Index("models", i), model)
	}
	for i, feature := range s.Features {
		_, ok := dialect.ParseFeature(feature)
		mistakes.Check(ok, invalid.Index("features", i), "%.64q is not one of %s", feature, ^dialect.Features(0))
	}
	return mistakes
}

// A Credential is a gateway's key for one provider and alias, through all its versions. The
// operator's own have no tenant and no gateway.
type Credential struct {
	store.Meta
	GatewayID string `json:"gateway_id,omitempty"`
	Provider  string `json:"provider"`
	Alias     string `json:"alias"`
	Settings
	ActiveVersion int       `json:"active_version" doc:"The version that calls use."`
	Versions      []Version `json:"versions"`

	secrets secrets
	due     int64 // when the verifier is to look at it next, in Unix milliseconds; 0 for never
}

// A Version is one secret with its connection. Only its verdict ever changes.
type Version struct {
	Version     int       `json:"version"`
	Fingerprint string    `json:"fingerprint"`
	CreatedAt   time.Time `json:"created_at"`
	provider.Connection
	// What the operator supplied may reach private addresses.
	OperatorURL    bool `json:"operator_url,omitempty"`
	OperatorSecret bool `json:"operator_secret,omitempty"`
	Verdict
}

// A Verdict is what is known about a version.
type Verdict struct {
	State      State            `json:"state"`
	Outcome    provider.Outcome `json:"outcome"`
	Confidence Confidence       `json:"confidence"`
	Message    string           `json:"message,omitempty"`
}

// Active returns the version that calls use, if its state lets them.
func (c *Credential) Active() *Version { return &c.Versions[c.ActiveVersion-1] }

// Credentials is the table of credentials.
var Credentials = store.Table[Credential, *Credential]{
	Name: "credentials", Kind: "credential", Unique: "provider and alias",
	Columns: []string{"gateway_id", "provider", "alias", "secrets", "due"},
	Fields:  func(c *Credential) []any { return []any{&c.GatewayID, &c.Provider, &c.Alias, &c.secrets, &c.due} },
}

// secrets holds the encrypted secret of each version that still has one.
type secrets map[int][]byte

// Value implements [driver.Valuer].
func (s *secrets) Value() (driver.Value, error) {
	text, err := json.Marshal(*s)
	return string(text), err
}

// Scan implements [sql.Scanner].
func (s *secrets) Scan(column any) error {
	text, ok := column.([]byte)
	if !ok {
		text = []byte(column.(string))
	}
	return json.Unmarshal(text, s)
}

// A View is a credential as the admin API shows it, with its active version's facts at the top.
type View struct {
	*Credential
	provider.Connection
	Verdict
}

// View returns c as the admin API shows it.
func (c *Credential) View() View { return View{c, c.Active().Connection, c.Active().Verdict} }
