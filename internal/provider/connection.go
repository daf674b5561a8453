package provider

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/invalid"
)

// A Connection says where a key is used. It is fixed for each version of a credential.
type Connection struct {
	BaseURL string       `json:"base_url,omitempty" doc:"Replaces the provider's own base, version included."`
	Binding Binding      `json:"binding,omitzero"`
	Zone    string       `json:"zone,omitempty" doc:"Where calls are processed, such as eu, if that cannot be derived."`
	API     dialect.Name `json:"api,omitempty" enum:"chat,responses" doc:"For OpenAI-compatible providers: use only this API."`
}

// A Binding is the part of a provider's account that a key belongs to. None of it is secret.
type Binding struct {
	Organization   string `json:"organization,omitempty"`
	Project        string `json:"project,omitempty"`
	KeyType        string `json:"key_type,omitempty"`
	Workspace      string `json:"workspace,omitempty"`
	Restrictions   string `json:"restrictions,omitempty"`
	Deployment     string `json:"deployment,omitempty"`
	DeploymentType string `json:"deployment_type,omitempty"`
	APIVersion     string `json:"api_version,omitempty"`
	Region         string `json:"region,omitempty"`
	Subscription   string `json:"subscription,omitempty"`
}

var (
	identifier = regexp.MustCompile(`^[\w.:-]{0,128}$`)
	hostLabel  = regexp.MustCompile(`^[a-z0-9-]{0,40}$`)
	awsRegion  = regexp.MustCompile(`\.([a-z]{2}(?:-[a-z]+)+-\d)\.(?:vpce\.)?(?:amazonaws\.com|api\.aws)`)
)

// regionForms catch another cloud's region or a town's name, and let a new region pass.
var regionForms = map[string]struct {
	pattern *regexp.Regexp
	example string
}{
	Bedrock: {regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`), "eu-central-1"},
	Vertex:  {regexp.MustCompile(`^(global|[a-z]{2}|[a-z]+-[a-z]+\d+)$`), "europe-west4"},
}

// Validate lists the mistakes in a connection to v.
func (c *Connection) Validate(v *Vendor) (mistakes invalid.Fields) {
	b := &c.Binding
	// These end up in headers, paths and host names.
	for _, field := range [][2]string{
		{"organization", b.Organization}, {"project", b.Project}, {"workspace", b.Workspace},
		{"deployment", b.Deployment}, {"api_version", b.APIVersion},
	} {
		mistakes.Check(identifier.MatchString(field[1]), "binding."+field[0], "may hold only letters, digits and . _ : -")
	}
	for _, field := range [][2]string{
		{"key_type", b.KeyType}, {"restrictions", b.Restrictions}, {"deployment_type", b.DeploymentType},
		{"region", b.Region}, {"subscription", b.Subscription},
	} {
		mistakes.Line("binding."+field[0], field[1])
	}
	mistakes.Check(b.KeyType != multiWorkspace || b.Workspace != "", "binding.workspace", "is required for a key that spans workspaces")
	if form, known := regionForms[v.Name]; known && b.Region != "" {
		mistakes.Check(form.pattern.MatchString(b.Region), "binding.region", "must be the id of one of %s's regions, such as %s", v.Title, form.example)
	}
	mistakes.Check(hostLabel.MatchString(c.Zone), "zone", "must be a short name in lower case, such as eu")
	invalid.OneOf(&mistakes, "api", c.API, dialect.Chat, dialect.Responses)
	mistakes.Check(c.API == "" || v.Dialect == dialect.Chat, "api", "applies only to OpenAI-compatible providers")

	base := c.Base(v)
	own, _ := url.Parse(v.BaseURL) // a constant
	switch u, err := url.Parse(base); {
	case base == "" && (v.Name == Bedrock || v.Name == Vertex):
		mistakes.Add("binding.region", "is required for %s", v.Name)
	case base == "":
		mistakes.Add("base_url", "is required for %s", v.Name)
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		mistakes.Add("base_url", "must be a URL that starts with https://")
	case egress.CheckPort(u) != nil:
		mistakes.Add("base_url", "%v", egress.CheckPort(u))
	case u.User != nil || strings.ContainsAny(base, "?#"):
		mistakes.Add("base_url", "must hold no password, query or fragment; the key goes in secret")
	case u.Path == "" && own.Path != "" && !v.SelfHosted && c.isVendors(v): // as Anthropic's and Google's SDKs take it
		mistakes.Add("base_url", "must include the API's version, as in %s", base+own.Path)
	case v.Name == Azure && strings.Contains(u.Path, "/deployments/"):
		mistakes.Add("base_url", "must be the resource's endpoint, as in https://my-resource.openai.azure.com; the deployment goes in binding.deployment")
	case strings.HasSuffix(base, "/chat/completions") || strings.HasSuffix(base, "/responses") || strings.HasSuffix(base, "/messages"):
		mistakes.Add("base_url", "must end before the endpoint's own path, as in https://api.openai.com/v1")
	}
	return mistakes
}

// Base returns the URL that calls to v go to, or "" if the connection does not say.
func (c *Connection) Base(v *Vendor) string {
	base, region := strings.TrimRight(strings.TrimSpace(cmp.Or(c.BaseURL, v.BaseURL)), "/"), c.Binding.Region
	switch {
	case v.Name == Azure:
		return strings.TrimSuffix(strings.TrimSuffix(base, "/openai/v1"), "/openai")
	case base != "" || region == "":
		return base
	case v.Name == Bedrock:
		return "https://bedrock-runtime." + region + ".amazonaws.com"
	case v.Name != Vertex:
		return ""
	case region == Global:
		return "https://aiplatform.googleapis.com/v1"
	case region == "eu" || region == "us":
		return "https://aiplatform." + region + ".rep.googleapis.com/v1"
	}
	return "https://" + region + "-aiplatform.googleapis.com/v1"
}

// awsRegion returns the region that Bedrock calls are signed for: the address's, if it names one.
func (c *Connection) awsRegion() string {
	if match := awsRegion.FindStringSubmatch(strings.ToLower(c.BaseURL)); match != nil {
		return match[1]
	}
	return c.Binding.Region
}
