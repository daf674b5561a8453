package provider

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/anthropic"
	"github.com/weir-gateway/weir/internal/dialect/bedrock"
	"github.com/weir-gateway/weir/internal/dialect/gemini"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/dialect/responses"
	"github.com/weir-gateway/weir/internal/vault"
)

// An Account is a key at a vendor, ready for calls. It is safe for concurrent use.
type Account struct {
	Vendor *Vendor
	Connection

	base      string
	location  string      // on Vertex
	header    http.Header // sent with every call
	auth      authorizer
	transport http.RoundTripper
	evidence  *Evidence // nil but in a witnessed copy
}

// NewAccount prepares calls to v through transport. A key that names a URL of its own, as a Google
// service account does, reaches that through keyTransport. The error says what is wrong with the key.
func NewAccount(v *Vendor, c Connection, key vault.Secret, transport, keyTransport http.RoundTripper) (*Account, error) {
	a := &Account{Vendor: v, Connection: c, base: c.Base(v), header: commonHeader(), transport: transport}
	bound := map[string]map[string]string{
		OpenAI:    {"OpenAI-Organization": c.Binding.Organization, "OpenAI-Project": c.Binding.Project},
		Anthropic: {"Anthropic-Workspace-Id": c.Binding.Workspace, "Anthropic-Version": "2023-06-01"},
		Bedrock:   {"X-Amzn-Bedrock-ProjectIdentifier": c.Binding.Project},
	}
	for name, value := range bound[v.Name] {
		if value != "" {
			a.header.Set(name, value)
		}
	}
	if v.Name == Vertex {
		a.location = c.vertexLocation(v)
	}
	var err error
	a.auth, err = a.newAuthorizer(key, keyTransport)
	return a, err
}

func commonHeader() http.Header {
	return http.Header{"User-Agent": {"weir"}, "Accept-Encoding": {"identity"}}
}

var codecs = map[dialect.Name]dialect.Provider{
	dialect.Chat: openai.Codec{}, dialect.Responses: responses.Codec{}, dialect.Anthropic: anthropic.Codec{},
	dialect.Gemini: gemini.Codec{}, dialect.Bedrock: bedrock.Codec{},
}

// Codec picks the dialect in which a caller's request goes to model: its own, where the vendor
// speaks it.
func (a *Account) Codec(caller dialect.Name, r *dialect.Request, model string) dialect.Provider {
	switch v := a.Vendor; {
	case v.Name == Vertex && isClaude(model):
		return codecs[dialect.Anthropic]
	case v.Dialect != dialect.Chat || r.Operation == dialect.Embed:
		return codecs[v.Dialect]
	case a.API != "":
		return codecs[a.API]
	case !a.hasResponses():
	case caller == dialect.Responses, (v.Name == OpenAI || v.Name == Azure) && needsResponses(caller, r, model):
		return codecs[dialect.Responses]
	}
	return codecs[dialect.Chat]
}

// hasResponses knows that Azure added that API in March 2025. Its undated versions sort after all dates.
func (a *Account) hasResponses() bool {
	return a.Vendor.Responses && (a.Vendor.Name != Azure || cmp.Or(a.Binding.APIVersion, "v1") >= "2025-03-01")
}

// needsResponses knows what OpenAI offers only there: some models, web search for ordinary ones,
// and from GPT-5.6 on, tools together with reasoning. A chat caller chose that API, and is moved
// only if the model is not served on it at all.
func needsResponses(caller dialect.Name, r *dialect.Request, model string) bool {
	special := dialect.HasWord(model, "codex", "pro") || dialect.ContainsAny(model, "deep-research", "computer-use")
	if special && (strings.HasPrefix(model, "gpt-") || len(model) > 1 && model[0] == 'o' && model[1] <= '9') {
		return true
	}
	newer := strings.HasPrefix(model, "gpt-") && model >= "gpt-5.6" && model < "gpt-:"
	return caller != dialect.Chat && (r.Features.Has(dialect.FeatureWebSearch) || newer && r.Features.Has(dialect.FeatureTools))
}

func isClaude(model string) bool { return strings.HasPrefix(model, "claude") }

// Send makes one call about model, which is empty for a call about none. The caller closes the body.
func (a *Account) Send(ctx context.Context, method, model string, out *dialect.Outbound) (*http.Response, error) {
	return a.send(ctx, method, a.url(model, out.Path), out)
}

// send tries once more if a short-lived token is refused, as that may only have expired early.
func (a *Account) send(ctx context.Context, method, address string, out *dialect.Outbound) (*http.Response, error) {
	resp, err := a.sendOnce(ctx, method, address, out)
	if err != nil || !a.auth.tokenRefused(resp) {
		return resp, err
	}
	_ = resp.Body.Close() // the second answer is the one that counts
	return a.sendOnce(ctx, method, address, out)
}

func (a *Account) sendOnce(ctx context.Context, method, address string, out *dialect.Outbound) (*http.Response, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	header := make(http.Header, len(a.header)+len(out.Header)+2)
	maps.Copy(header, a.header)
	maps.Copy(header, out.Header)
	req := (&http.Request{Method: method, URL: u, Host: u.Host, Header: header}).WithContext(ctx)
	if c := out.Content; c != nil {
		req.Body, req.ContentLength = io.NopCloser(c.Open()), c.Length
		header["Content-Type"] = []string{c.Type}
	} else if len(out.Body) > 0 {
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(out.Body)), int64(len(out.Body))
		header["Content-Type"] = jsonType
	}
	return a.roundTrip(req, out.Body)
}

func (a *Account) roundTrip(req *http.Request, body []byte) (*http.Response, error) {
	if err := a.auth.authorize(req, body); err != nil {
		return nil, err
	}
	resp, err := a.transport.RoundTrip(req)
	if a.evidence != nil {
		a.witness(req, resp)
	}
	if err != nil {
		return nil, err
	}
	if a.auth.tokenRefused(resp) {
		a.auth.token.expire(req)
	}
	resp.Request = nil // lets go of the body, which a long stream would otherwise keep
	return resp, nil
}

var jsonType = []string{"application/json"}

// url places a codec's path under the account's base.
func (a *Account) url(model, path string) string {
	switch a.Vendor.Name {
	case Azure:
		return a.azureURL(model, path)
	case Vertex:
		return a.vertexURL(model, path)
	}
	return a.base + path
}

// classic reports whether the binding names a dated version of Azure's API, and not v1.
func (a *Account) classic() bool {
	version := a.Binding.APIVersion
	return version != "" && version != "v1" && version != "preview"
}

func (a *Account) azureURL(deployment, path string) string {
	if !a.classic() {
		return a.base + "/openai/v1" + path
	}
	if deployment != "" && !strings.HasPrefix(path, "/responses") {
		path = "/deployments/" + url.PathEscape(deployment) + path
	}
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	return a.base + "/openai" + path + separator + "api-version=" + a.Binding.APIVersion
}

func (a *Account) vertexURL(model, path string) string {
	base, publisher := a.base, "google"
	if isClaude(model) {
		publisher = "anthropic"
	}
	base, _, _ = strings.Cut(base, "/publishers/")
	if !strings.Contains(base, "/projects/") && a.Binding.Project != "" {
		base += "/projects/" + url.PathEscape(a.Binding.Project) + "/locations/" + cmp.Or(a.location, Global)
	}
	return base + "/publishers/" + publisher + path
}

// RequestID returns the provider's own id for the call that header answers.
func RequestID(header http.Header) string {
	for _, name := range [...]string{"X-Request-Id", "Request-Id", "X-Amzn-Requestid", "Apim-Request-Id", "Mistral-Correlation-Id", "X-Generation-Id"} {
		if ids := header[name]; len(ids) > 0 {
			return ids[0][:min(len(ids[0]), 128)]
		}
	}
	return ""
}
