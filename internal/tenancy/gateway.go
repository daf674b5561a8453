package tenancy

import (
	"bytes"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/cache"
	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/guard"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/route"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

// GatewaySpec is what a tenant says about a gateway.
type GatewaySpec struct {
	Slug     string        `json:"slug" required:"true" doc:"Its name in inference URLs."`
	Name     string        `json:"name,omitempty"`
	Disabled bool          `json:"disabled,omitempty"`
	Config   GatewayConfig `json:"config" required:"false"`
}

// GatewayConfig is a gateway's policy.
type GatewayConfig struct {
	route.Policy
	meter.Budget
	cache.Settings
	guard.Rails
	RateLimit   *meter.RateLimit `json:"rate_limit,omitempty"`
	IPAllowlist []string         `json:"ip_allowlist,omitzero" doc:"Addresses and CIDR ranges. Absent allows all."`
	Groups      []string         `json:"groups,omitzero" doc:"Only users in these groups may use the gateway. Given by id or by name, and shown by id. Absent admits all."`

	LowerOutputLimit bool           `json:"lower_output_limit,omitempty" doc:"Lower a call's output limit to what the budget has left, in place of refusing it."`
	Compaction       Compaction     `json:"compaction,omitzero"`
	FallbackPrice    *FallbackPrice `json:"fallback_price,omitempty" doc:"For models that have no price."`

	TimeoutMS        *int64 `json:"timeout_ms,omitempty" doc:"For a whole plain call, or for silence in a stream; 600000 by default."`
	KeepaliveMS      *int64 `json:"keepalive_ms,omitempty" doc:"Silence after which a stream gets a keep-alive; 10000 by default."`
	MaxRequestBytes  *int64 `json:"max_request_bytes,omitempty" doc:"64 MiB by default."`
	MaxUploadBytes   *int64 `json:"max_upload_bytes,omitempty" doc:"Of a form or a batch, which wait on disk; max_request_bytes if that is set, and otherwise 512 MiB."`
	MaxResponseBytes *int64 `json:"max_response_bytes,omitempty" doc:"Of a plain answer, or of a stream's content; 256 MiB by default."`

	LogPayloads          *bool  `json:"log_payloads,omitempty" doc:"true by default."`
	RequireLog           bool   `json:"require_log,omitempty" doc:"x-aig-collect-log: false drops only the payloads."`
	ReviewWorkspace      bool   `json:"review_workspace,omitempty" doc:"Opens the payloads of later calls from the workspace to payloads.read. Its pages say so."`
	PayloadRetentionDays *int64 `json:"payload_retention_days,omitempty" doc:"After which requests and answers are deleted; 30 by default."`
	LogRetentionDays     *int64 `json:"log_retention_days,omitempty" doc:"After which log entries are deleted; 400 by default."`
}

// Compaction has the oldest turns of a prompt that is too long replaced by summaries.
type Compaction struct {
	Enabled bool   `json:"enabled,omitempty"`
	Model   string `json:"model,omitempty" doc:"That writes them, named as on the compat path. By default the call's own."`
}

// FallbackPrice is in USD per million tokens.
type FallbackPrice struct {
	Input  *price.USD `json:"input"`
	Output *price.USD `json:"output"`
}

// Validate lists the mistakes in s.
func (s *GatewaySpec) Validate() (mistakes invalid.Fields) {
	mistakes.Slug("slug", s.Slug)
	mistakes.Check(invalid.IsName(s.Name), "name", "must be one short line")
	mistakes.Nest("config", s.Config.validate())
	return mistakes
}

func (c *GatewayConfig) validate() invalid.Fields {
	mistakes := slices.Concat(c.Policy.Validate(), c.Budget.Validate(), c.Settings.Validate(), c.Rails.Validate())
	mistakes.Check(invalid.IsName(c.Compaction.Model), "compaction.model", "must be one short line")
	mistakes.Nest("rate_limit", c.RateLimit.Validate())
	mistakes.AtMost("ip_allowlist", len(c.IPAllowlist), maxRanges)
	for i, text := range c.IPAllowlist {
		if _, err := egress.ParseRange(text); err != nil {
			mistakes.Add(invalid.Index("ip_allowlist", i), "%v", err)
		}
	}
	mistakes.Check(c.FallbackPrice == nil || c.FallbackPrice.Input != nil && c.FallbackPrice.Output != nil, "fallback_price", "needs input and output")
	mistakes.Range("timeout_ms", c.TimeoutMS, 1, 24*60*60*1000)
	mistakes.Range("keepalive_ms", c.KeepaliveMS, 10, 24*60*60*1000)
	mistakes.Range("max_request_bytes", c.MaxRequestBytes, 1, 1<<30)
	mistakes.Range("max_upload_bytes", c.MaxUploadBytes, 1, 2<<30)
	mistakes.Range("max_response_bytes", c.MaxResponseBytes, 1, 1<<30)
	mistakes.Range("payload_retention_days", c.PayloadRetentionDays, 1, maxRetentionDays)
	mistakes.Range("log_retention_days", c.LogRetentionDays, 1, maxRetentionDays)
	return mistakes
}

const maxRetentionDays, maxRanges = 36_500, 10_000

// Keeps says how long the gateway's calls stay in the log.
func (c *GatewayConfig) Keeps() record.Keep {
	return record.Keep{
		EntryDays:   invalid.OrDefault(c.LogRetentionDays, record.DefaultKeep.EntryDays),
		PayloadDays: invalid.OrDefault(c.PayloadRetentionDays, record.DefaultKeep.PayloadDays),
	}
}

// Timeout bounds a whole plain call, or the silence in a stream.
func (c *GatewayConfig) Timeout() time.Duration {
	return time.Duration(invalid.OrDefault(c.TimeoutMS, 600_000)) * time.Millisecond
}

// Keepalive is the silence after which a stream gets a keep-alive.
func (c *GatewayConfig) Keepalive() time.Duration {
	return time.Duration(invalid.OrDefault(c.KeepaliveMS, 10_000)) * time.Millisecond
}

// RequestLimit is the size of the largest request.
func (c *GatewayConfig) RequestLimit() int64 { return invalid.OrDefault(c.MaxRequestBytes, 64<<20) }

// UploadLimit is the size of the largest form or batch.
func (c *GatewayConfig) UploadLimit() int64 {
	return invalid.OrDefault(c.MaxUploadBytes, invalid.OrDefault(c.MaxRequestBytes, 512<<20))
}

// ResponseLimit is the size of the largest answer.
func (c *GatewayConfig) ResponseLimit() int64 { return invalid.OrDefault(c.MaxResponseBytes, 256<<20) }

// LogsPayloads reports whether requests and answers are kept.
func (c *GatewayConfig) LogsPayloads() bool { return invalid.OrDefault(c.LogPayloads, true) }

// ReviewsWorkspace reports whether the log shows others what a user says in the workspace.
func (c *GatewayConfig) ReviewsWorkspace() bool { return c.ReviewWorkspace && c.LogsPayloads() }

// A Gateway is one installation within a tenant, with keys, tokens, limits and rules of its own.
type Gateway struct {
	store.Meta
	GatewaySpec
	OperatorURLs       []string          `json:"operator_urls,omitempty" readOnly:"true" doc:"The guardrail services that the config file names. They may be on private addresses."`
	SecretFingerprints map[string]string `json:"secret_fingerprints,omitempty" readOnly:"true" doc:"Of the guardrail services that have a secret, by URL."`

	secrets []byte // encrypted
}

// set replaces the settings. Only the config file makes a URL the operator's own, and it inherits no secret.
func (g *Gateway) set(ctx context.Context, s store.Scope, v *vault.Vault, spec GatewaySpec) (err error) {
	if spec.Config.Groups, err = identity.ResolveGroups(ctx, s, g.TenantID, "config.groups", spec.Config.Groups, g.Config.Groups); err != nil {
		return err
	}
	if err := spec.Validate().Err(); err != nil {
		return err
	}
	var kept guard.Secrets
	if s.Actor() == store.ConfigFile {
		g.OperatorURLs = spec.Config.Endpoints()
	} else if kept, err = g.Secrets(v); err != nil {
		return err
	}
	g.GatewaySpec = spec
	return g.setSecrets(v, g.Config.TakeSecrets(kept))
}

// Welcomes reports whether a user may use the gateway.
func (g *Gateway) Welcomes(u *identity.User) bool {
	return g.Config.Groups == nil || slices.ContainsFunc(u.GroupIDs, func(id string) bool { return slices.Contains(g.Config.Groups, id) })
}

// GuardedLike reports whether two versions of a gateway are known to have the same guardrails.
func (g *Gateway) GuardedLike(other *Gateway) bool {
	return reflect.DeepEqual(g.Config.Rails, other.Config.Rails) && slices.Equal(g.OperatorURLs, other.OperatorURLs) && bytes.Equal(g.secrets, other.secrets)
}

// Gateways is the table of gateways.
var Gateways = store.Table[Gateway, *Gateway]{
	Name: "gateways", Kind: "gateway", Unique: "slug",
	Columns: []string{"slug", "secrets"}, Fields: func(g *Gateway) []any { return []any{&g.Slug, &g.secrets} },
}

// CreateGateway adds a gateway to a tenant.
func CreateGateway(ctx context.Context, s store.Scope, v *vault.Vault, tenant store.Meta, spec GatewaySpec) (*Gateway, error) {
	g := &Gateway{Meta: store.Meta{ID: store.NewID(), TenantID: tenant.ID}}
	if err := g.set(ctx, s, v, spec); err != nil {
		return nil, err
	}
	return g, Gateways.Insert(ctx, s, g)
}

// UpdateGateway replaces a gateway's settings.
func UpdateGateway(ctx context.Context, s store.Scope, v *vault.Vault, id string, spec GatewaySpec) (*Gateway, error) {
	return Gateways.Edit(ctx, s, id, func(s store.Scope, g *Gateway) error { return g.set(ctx, s, v, spec) })
}

// DisableGateway stops serving a gateway.
func DisableGateway(ctx context.Context, s store.Scope, id string) error {
	_, err := Gateways.Edit(ctx, s, id, func(_ store.Scope, g *Gateway) error {
		g.Disabled = true
		return nil
	})
	return err
}
