package agent

import (
	"context"
	"regexp"
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/vault"
	"github.com/weir-gateway/weir/internal/workspace"
	"github.com/weir-gateway/weir/internal/workspace/mcpclient"
)

const maxSecret = 8 << 10

// A Server is a remote MCP server whose tools an agent has.
type Server struct {
	Name         string        `json:"name" required:"true" doc:"Its tools are called {name}__{tool}, in allow-lists too."`
	URL          string        `json:"url" required:"true" doc:"Of its streamable HTTP endpoint. Those who only use the agent see just the host."`
	Secret       *vault.Secret `json:"secret,omitempty" doc:"Write-only; an empty one removes it. It is kept while the URL and the header stay the same."`
	SecretHeader string        `json:"secret_header,omitempty" doc:"By default the secret is sent as a bearer token."`
	HasSecret    bool          `json:"has_secret,omitempty"`
	Tools        []string      `json:"tools,omitzero" maxItems:"500" nullable:"false" doc:"Those that the agent may use. Absent allows all."`
	Trusted      []string      `json:"trusted_tools,omitempty" maxItems:"500" nullable:"false" doc:"Those that run without the user's approval. What a server says of its own tools does not count."`
}

var serverName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9-]{0,23}$`)

// lock is where a secret goes. A stored one never goes elsewhere, which would be a way to read it.
func (v Server) lock() string { return v.SecretHeader + " " + v.URL }

func (v Server) public() Server {
	address, _ := egress.ParseWebURL(v.URL) // it was checked
	return Server{Name: v.Name, URL: mcpclient.Origin(address), Tools: v.Tools, Trusted: v.Trusted}
}

func (v Server) offers(tool string) bool { return v.Tools == nil || slices.Contains(v.Tools, tool) }

func (v Server) trusts(tool string) bool { return slices.Contains(v.Trusted, tool) }

func (v Server) isAmong(servers []Server) bool {
	return v.Secret == nil && slices.ContainsFunc(servers, func(old Server) bool {
		return old.Name == v.Name && old.lock() == v.lock() && (old.Tools == nil) == (v.Tools == nil) &&
			slices.Equal(old.Tools, v.Tools) && slices.Equal(old.Trusted, v.Trusted)
	})
}

func (a *Agent) secretLocation(v Server) []byte { return []byte("agents/" + a.ID + "/" + v.lock()) }

// resolve checks v, and gives it the secret that it brings or else the one that a has for it.
func (s *Service) resolve(a *Agent, v Server) (target mcpclient.Server, mistakes invalid.Fields) {
	target = mcpclient.Server{Header: v.SecretHeader, Transport: s.outside}
	var err error
	if target.URL, err = egress.ParseWebURL(v.URL); err == nil {
		err = s.outside.Guard.CheckURL(target.URL)
	}
	mistakes.Check(err == nil, "url", "%v", err)
	mistakes.Check(serverName.MatchString(v.Name), "name", "must be a letter and at most 23 more letters, digits or hyphens")
	mistakes.Check(v.SecretHeader == "" || len(v.SecretHeader) <= invalid.MaxName && httpguts.ValidHeaderFieldName(v.SecretHeader), "secret_header", "is no header's name")
	if v.Secret != nil {
		target.Secret = *v.Secret
	} else if sealed, stored := a.Secrets[v.lock()]; stored || v.HasSecret {
		plain, err := s.ws.Vault.Unseal(sealed, a.secretLocation(v))
		mistakes.Check(err == nil, "secret", "must be given again when the URL or the header changes")
		target.Secret = vault.NewSecret(string(plain))
	}
	secret := target.Secret.Reveal()
	mistakes.Check(len(secret) <= maxSecret && httpguts.ValidHeaderFieldValue(secret), "secret", "must be one line of at most 8 KiB")
	return target, mistakes
}

func (s *Service) setServers(by Editor, a *Agent, servers []Server) error {
	var mistakes invalid.Fields
	var kept []Server
	secrets := map[string][]byte{}
	for i, v := range servers {
		if !by.Connects && !v.isAmong(a.Servers) {
			return identity.Forbidden("Adding or changing an MCP server needs the permission agents.manage.")
		}
		target, its := s.resolve(a, v)
		its.Check(!slices.ContainsFunc(kept, func(other Server) bool { return other.Name == v.Name }), "name", "is that of another server")
		its.Check(!slices.ContainsFunc(kept, func(other Server) bool { return other.lock() == v.lock() }), "url", "is that of another server")
		mistakes.Nest(invalid.Index("mcp_servers", i), its)
		if v.Secret, v.HasSecret = nil, !target.Secret.IsZero(); v.HasSecret {
			secrets[v.lock()] = s.ws.Vault.Seal(nil, []byte(target.Secret.Reveal()), a.secretLocation(v))
		}
		kept = append(kept, v)
	}
	a.Servers, a.Secrets = kept, secrets
	return mistakes.Err()
}

// A Trial asks whether a server can be reached.
type Trial struct {
	Server
	AgentID string `json:"agent_id,omitempty" doc:"An agent that the caller edits, whose stored secret for this server is to be used."`
}

// Contact is how a trial went.
type Contact struct {
	Tools   []mcpclient.Tool `json:"tools" nullable:"false"`
	Problem string           `json:"problem,omitempty" doc:"Why there was no connection."`
}

// Try connects to a server and lists its tools. It runs none.
func (s *Service) Try(ctx context.Context, u *identity.User, t Trial) (_ *Contact, err error) {
	a := new(Agent)
	if t.AgentID != "" {
		if a, _, err = Table.Open(ctx, s.ws, u, t.AgentID, workspace.Editor); err != nil {
			return nil, err
		}
	}
	target, mistakes := s.resolve(a, t.Server)
	if mistakes != nil {
		return nil, mistakes
	}
	session, problem := mcpclient.Connect(ctx, target)
	if problem != nil {
		return &Contact{Tools: []mcpclient.Tool{}, Problem: clip(problem.Error(), maxProblem)}, nil // the failure is the trial's result
	}
	defer session.Close()
	return &Contact{Tools: session.Tools}, nil
}
