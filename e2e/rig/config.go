package rig

import (
	"cmp"
	"fmt"
	"testing"
)

// A Config is a config file with the tenant acme and its gateway main. Each field holds YAML in flow
// style: further members of a mapping, or the entries of a list.
type Config struct {
	Top         string // whole lines
	Tenant      string
	Gateway     string // members of its config
	Credentials string // by default custom, openai and anthropic at the simulator
	Token       string // members of the token ${TOKEN}; ${TOKEN2} has no limits of its own
	Rules       string
	Profiles    string
}

// Credential returns an entry of Credentials for a provider at the simulator. more holds further members.
func Credential(provider, more string) string {
	base := map[string]string{
		"openai": "/openai/v1", "anthropic": "/anthropic/v1", "gemini": "/gemini/v1beta", "vertex": "/vertex/v1",
		"azure": "/azure", "bedrock": "/bedrock", "mistral": "/mistral/v1", "openrouter": "/openrouter/api/v1",
	}[provider]
	return fmt.Sprintf(`{provider: %s, secret: "${KEY}", base_url: "${SIM}%s", %s},`, provider, cmp.Or(base, "/compatible/v1"), more)
}

// String returns the file. The model custom/m costs 5 and 50 USD for a million tokens in and out.
func (c Config) String() string {
	credentials := cmp.Or(c.Credentials, Credential("custom", "")+Credential("openai", "")+Credential("anthropic", ""))
	return fmt.Sprintf(`%s
prices:
  - {provider: custom, model: m, input: 5, output: 50, cache_read: 0.5, cache_write: 6.25}
tenants:
  - {slug: acme, gateways: [{
      slug: main,
      config: {%s},
      credentials: [%s],
      tokens: [{label: first, secret: "${TOKEN}", %s}, {label: second, secret: "${TOKEN2}"}],
      rules: [%s],
      profiles: [%s]
    }], %s}
`, c.Top, c.Gateway, credentials, c.Token, c.Rules, c.Profiles, c.Tenant)
}

// Run starts a Weir with this config file.
func (c Config) Run(t testing.TB, args ...string) *Weir {
	t.Helper()
	return Start(t, Options{Config: c.String(), Args: args})
}
