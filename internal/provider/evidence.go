package provider

import (
	"net/http"
	"strings"
)

const (
	maxEvidenceHeaders = 64
	maxHeaderBytes     = 256
	maxBodyBytes       = 2 << 10
)

// Evidence is what a provider answered, scrubbed and cut to size.
type Evidence struct {
	Request   string            `json:"request,omitempty" example:"GET /v1/models"`
	Status    int               `json:"status" doc:"0 if the provider never answered."`
	RequestID string            `json:"request_id,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	Body      string            `json:"body,omitempty"`
}

// Witnessed returns a copy of a that notes its latest answer in e. The copy is for one goroutine.
func (a *Account) Witnessed(e *Evidence) *Account {
	witnessed := *a
	witnessed.evidence = e
	return &witnessed
}

func (a *Account) witness(req *http.Request, resp *http.Response) {
	e := a.evidence
	*e = Evidence{Request: req.Method + " " + req.URL.Path}
	if resp == nil {
		return
	}
	e.Status, e.RequestID, e.Headers = resp.StatusCode, a.Scrub(RequestID(resp.Header)), map[string]string{}
	for name, values := range resp.Header {
		if name != "Set-Cookie" && len(name) <= maxHeaderBytes && len(e.Headers) < maxEvidenceHeaders {
			e.Headers[strings.ToLower(a.Scrub(name))] = a.excerpt(values[0], maxHeaderBytes)
		}
	}
}

// Excerpt returns the beginning of a body, as evidence keeps it.
func (a *Account) Excerpt(body string) string { return a.excerpt(body, maxBodyBytes) }

// excerpt scrubs before it cuts, since half a secret might not be recognised.
func (a *Account) excerpt(text string, limit int) string {
	text = a.Scrub(text)
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// Header returns the headers in the form that [Classify] takes.
func (e *Evidence) Header() http.Header {
	header := http.Header{}
	for name, value := range e.Headers {
		header.Set(name, value)
	}
	return header
}

// RateLimits returns the headers that tell of limits and retries.
func (e *Evidence) RateLimits() map[string]string {
	limits := map[string]string{}
	for name, value := range e.Headers {
		// Azure writes -1 for a limit that it does not know.
		if (strings.Contains(name, "ratelimit") || strings.HasPrefix(name, "retry-after")) && value != "-1" {
			limits[name] = value
		}
	}
	return limits
}

// Binding returns what the answer shows of the account behind the key.
func (e *Evidence) Binding() Binding {
	h := e.Headers
	return Binding{
		Organization: h["openai-organization"] + h["anthropic-organization-id"], Project: h["openai-project"],
		Workspace: h["anthropic-workspace-id"], Region: h["x-ms-region"],
	}
}

// Contradicts reports whether the answer shows another project or workspace than the intended one.
// Organisations are not compared, because OpenAI may answer an id with a slug.
func (e *Evidence) Contradicts(intended Binding) bool {
	seen := e.Binding()
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(seen.Project, intended.Project) || differ(seen.Workspace, intended.Workspace)
}
