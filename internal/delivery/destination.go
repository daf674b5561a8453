package delivery

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

// A Kind is the protocol that a destination speaks.
type Kind string

// The kinds.
const (
	Splunk        Kind = "splunk"
	Elasticsearch Kind = "elasticsearch"
	Syslog        Kind = "syslog"
	HTTP          Kind = "http"
	Webhook       Kind = "webhook"
)

// Kinds lists them all.
var Kinds = []Kind{Splunk, Elasticsearch, Syslog, HTTP, Webhook}

// Settings say where events go, and which.
type Settings struct {
	Name         string `json:"name"`
	Kind         Kind   `json:"type" enum:"splunk,elasticsearch,syslog,http,webhook"`
	URL          string `json:"url" doc:"For syslog, tls://, tcp:// or udp://host:port. It is not kept secret."`
	Events       []Type `json:"events,omitzero" enum:"request,audit,checkpoint,budget.warning,budget.exhausted,credential.state_changed,breaker.opened,breaker.closed,guardrail.triggered" doc:"By default the first three for a SIEM, and the others for a webhook."`
	PersonalData bool   `json:"personal_data,omitempty" doc:"Adds a call's address, end user and metadata, and what an audited change changed. Erasure does not reach what has been sent."`
	Backfill     bool   `json:"backfill,omitempty" doc:"Begin with the oldest records that are kept, and not with the next."`
	Paused       bool   `json:"paused,omitempty" doc:"Events wait, and are sent when it is resumed."`
	CACert       string `json:"ca_cert,omitempty" doc:"Certificates in PEM to trust in place of the system's."`

	Index        string `json:"index,omitempty" doc:"Splunk: the token's own by default. Elasticsearch: an index or data stream, weir by default."`
	Username     string `json:"username,omitempty" doc:"Elasticsearch and http: the secret is this user's password."`
	SecretHeader string `json:"secret_header,omitempty" doc:"http: the header whose value is the secret, in place of Authorization: Bearer."`
	Framing      string `json:"framing,omitempty" enum:"newline,octet_count" doc:"syslog: newline over tcp and octet_count over tls by default."`
}

// A Spec is settings with their secret.
type Spec struct {
	Settings
	Secret *vault.Secret `json:"secret,omitempty" doc:"Write-only; an empty one removes it. Splunk: the HEC token. Elasticsearch: an encoded API key. http: a bearer token. syslog: a client certificate and its key in PEM. webhook: whsec_ and base64, made if absent."`
}

// A Destination is a SIEM or webhook. The operator's has no tenant, and is sent every tenant's events.
type Destination struct {
	store.Meta
	Settings
	Fingerprint string    `json:"secret_fingerprint,omitempty"`
	SkippedAt   time.Time `json:"skipped_at,omitzero" doc:"When its backlog was last given up."`

	secret []byte // encrypted
}

// Destinations is the table of destinations.
var Destinations = store.Table[Destination, *Destination]{
	Name: "destinations", Kind: "destination", Unique: "name",
	Columns: []string{"name", "secret"}, Fields: func(d *Destination) []any { return []any{&d.Name, &d.secret} },
}

// Wants reports whether events of any of these types are sent.
func (s *Settings) Wants(types ...Type) bool {
	wanted := s.Events
	switch {
	case wanted != nil:
	case s.Kind == Webhook:
		wanted = alertTypes
	default:
		wanted = recordTypes
	}
	return slices.ContainsFunc(types, func(t Type) bool { return slices.Contains(wanted, t) })
}

// address returns the URL of settings that have been validated.
func (s *Settings) address() *url.URL {
	u, _ := url.Parse(strings.TrimSpace(s.URL))
	return u
}

const (
	maxURL    = 2048
	maxPEM    = 64 << 10
	maxSecret = 8 << 10
)

// indexName is what both Splunk and Elasticsearch allow, but for the latter's dots.
var indexName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,199}$`)

// Validate lists the mistakes in a spec that stands alone.
func (s *Spec) Validate() invalid.Fields {
	mistakes := s.validate()
	if len(mistakes) == 0 {
		if err := s.checkSecret(invalid.OrDefault(s.Secret, vault.Secret{})); err != nil {
			mistakes.Add("secret", "%v", err)
		}
	}
	return mistakes
}

func (s *Settings) validate() (mistakes invalid.Fields) {
	mistakes.Name("name", s.Name)
	mistakes.Check(s.Kind != "", "type", "is required")
	invalid.OneOf(&mistakes, "type", s.Kind, Kinds...)
	if problem := s.urlProblem(); problem != "" {
		mistakes.Add("url", "%s", problem)
	}
	mistakes.Check(s.Events == nil || len(s.Events) > 0, "events", "must name at least one; set paused to send none")
	for i, t := range s.Events {
		mistakes.Check(t != "", invalid.Index("events", i), "is empty")
		invalid.OneOf(&mistakes, invalid.Index("events", i), t, slices.Concat(recordTypes, alertTypes)...)
	}
	mistakes.Check(s.CACert == "" || len(s.CACert) <= maxPEM && s.roots() != nil,
		"ca_cert", "must be whole certificates in PEM, of at most %d KiB and with no private key", maxPEM>>10)

	option := func(field, value string, valid bool, rule string, kinds ...Kind) {
		if value != "" && !slices.Contains(kinds, s.Kind) {
			mistakes.Add(field, "is not a setting of the type %.64s", s.Kind)
		} else {
			mistakes.Check(value == "" || valid, field, "%s", rule)
		}
	}
	option("index", s.Index, indexName.MatchString(s.Index), "must be lower-case letters, digits, dots, hyphens or underscores", Splunk, Elasticsearch)
	option("username", s.Username, invalid.IsName(s.Username) && !strings.Contains(s.Username, ":"), "must be one line with no colon", Elasticsearch, HTTP)
	option("secret_header", s.SecretHeader, invalid.IsName(s.SecretHeader) && httpguts.ValidHeaderFieldName(s.SecretHeader) && s.Username == "",
		"must be a header's name, and excludes username", HTTP)
	option("framing", s.Framing, s.Framing == newline || s.Framing == octetCount, "must be newline or octet_count", Syslog)
	return mistakes
}

// urlProblem does not quote the URL, in which someone may have put a secret.
func (s *Settings) urlProblem() string {
	u, err := url.Parse(strings.TrimSpace(s.URL))
	switch {
	case s.URL == "":
		return "is required"
	case len(s.URL) > maxURL:
		return "is too long"
	case s.Kind == Syslog && (err != nil || syslogPorts[u.Scheme] == "" || u.Hostname() == "" || strings.Trim(u.Path, "/") != ""):
		return "must look like tls://host:port, tcp://host:port or udp://host:port"
	case s.Kind != Syslog && (err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == ""):
		return "must look like https://host/path"
	case egress.CheckPort(u) != nil:
		return egress.CheckPort(u).Error()
	case u.User != nil:
		return "must not hold a user or password; give these as username and secret"
	}
	return ""
}
