package credential

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
)

// A Summary is one version's matrix without its evidence.
type Summary struct {
	CredentialID string `json:"credential_id,omitempty"`
	TenantID     string `json:"tenant_id,omitempty"`
	GatewayID    string `json:"gateway_id,omitempty"`
	Provider     string `json:"provider"`
	Alias        string `json:"alias,omitempty"`
	Environment  string `json:"environment,omitempty"`
	Version      int    `json:"version"`
	Zone         string `json:"zone"`
	Verdict
}

// A Matrix is all that is known of one version.
type Matrix struct {
	Summary
	Advice
	Fingerprint     string           `json:"fingerprint,omitempty"`
	VaultRef        string           `json:"vault_ref,omitempty" doc:"Where its secret is, until that is destroyed."`
	BaseURL         string           `json:"base_url"`
	Binding         provider.Binding `json:"binding" doc:"As the customer gave it."`
	Observed        provider.Binding `json:"observed_binding" doc:"As the provider's answers show it."`
	WorkspaceHeader string           `json:"workspace_header,omitempty" enum:"sent,required,not_needed" doc:"For Anthropic: how calls stand with anthropic-workspace-id."`
	Endpoints       []string         `json:"endpoints" nullable:"false" doc:"That a verified capability serves."`
	Models          []string         `json:"models" nullable:"false" doc:"The verified models and deployments."`
	Features        []string         `json:"features" nullable:"false" doc:"Verified for at least one model."`
	Quota           *Quota           `json:"declared_quota,omitempty"`
	Report
}

func (c *Credential) summary(v *Version) Summary {
	site := c.site(v)
	return Summary{c.ID, c.TenantID, c.GatewayID, c.Provider, c.Alias, c.Environment, v.Version, site.Zone(""), v.Verdict}
}

// served are the callers' endpoints that each kind of capability serves, through translation.
var served = map[string][]string{chat: {chat, "responses", "messages", "generate_content"}, embeddings: {embeddings}}

func (c *Credential) matrix(v *Version, report *Report) *Matrix {
	m := &Matrix{
		Summary: c.summary(v), Advice: c.advise(v), Fingerprint: v.Fingerprint, BaseURL: v.Base(provider.Find(c.Provider)),
		Binding: v.Binding, Observed: report.observed(), Quota: c.Quota, Report: *report,
	}
	if c.Provider == provider.Anthropic {
		m.WorkspaceHeader = v.workspaceHeader()
	}
	if slot := c.slot(v.Version, runtimeKey); c.secrets[slot] != nil {
		m.VaultRef = slot
	}
	for _, cell := range v.Capabilities {
		if cell.verified() {
			m.Endpoints, m.Models, m.Features = append(m.Endpoints, served[cell.Endpoint]...), append(m.Models, cell.Model), append(m.Features, cell.Feature)
		}
	}
	for _, list := range []*[]string{&m.Endpoints, &m.Models, &m.Features} {
		*list = append([]string{}, slices.Compact(slices.Sorted(slices.Values(*list)))...)
	}
	return m
}

func (v *Version) workspaceHeader() string {
	switch {
	case v.Binding.Workspace != "":
		return "sent"
	case v.Outcome == provider.WrongBinding:
		return "required"
	case v.Capabilities.any(Capability.verified):
		return "not_needed"
	}
	return ""
}

// ReadMatrix returns the matrix of a version, or of the active one if version is 0.
func ReadMatrix(ctx context.Context, s store.Scope, id string, version int) (*Matrix, error) {
	c, err := Credentials.Get(ctx, s, id)
	if err != nil {
		return nil, err
	}
	if version = cmp.Or(version, c.ActiveVersion); version < 1 || version > len(c.Versions) {
		return nil, fmt.Errorf("version %w", store.ErrNotFound)
	}
	report, err := c.loadReport(ctx, s, c.Versions[version-1])
	if err != nil {
		return nil, err
	}
	return c.matrix(c.Versions[version-1], &report.Report), nil
}

// A Filter narrows a search of the matrices. Empty fields match all.
type Filter struct {
	TenantID    string `query:"tenant_id"`
	GatewayID   string `query:"gateway_id"`
	Provider    string `query:"provider"`
	Environment string `query:"environment"`
	State       string `query:"state"`
	Confidence  string `query:"confidence"`
	UsageMode   string `query:"usage_mode"`
	Zone        string `query:"zone"`
	Model       string `query:"model"`
	Endpoint    string `query:"endpoint"`
	Feature     string `query:"feature"`
	Status      string `query:"status"`
}

// narrow cuts s down to the cells that match, and reports whether it is wanted.
func (f *Filter) narrow(s *Summary) bool {
	fits := func(want, have string) bool { return want == "" || want == have }
	s.Capabilities = slices.DeleteFunc(s.Capabilities, func(c Capability) bool {
		return !fits(f.Model, c.Model) || !fits(f.Endpoint, c.Endpoint) || !fits(f.Feature, c.Feature) || !fits(f.Status, string(c.Status))
	})
	return (len(s.Capabilities) > 0 || f.Model+f.Endpoint+f.Feature+f.Status == "") && fits(f.Environment, s.Environment) &&
		fits(f.State, string(s.State)) && fits(f.Confidence, string(s.Confidence)) && fits(f.UsageMode, s.UsageMode) && fits(f.Zone, s.Zone)
}

// Search returns a page of the active versions that match, each with its matching capabilities.
func Search(ctx context.Context, s store.Scope, f Filter, page store.Page) (store.List[Summary], error) {
	where := store.Where{}.AndIs("tenant_id", f.TenantID).AndIs("gateway_id", f.GatewayID).AndIs("provider", f.Provider)
	found := store.List[Summary]{Items: []Summary{}}
	for cursor := &page.Cursor; cursor != nil; {
		batch, err := Credentials.List(ctx, s, where, store.Page{Limit: 500, Cursor: *cursor})
		if err != nil {
			return found, err
		}
		for _, c := range batch.Items {
			summary := c.summary(c.Active())
			switch {
			case !f.narrow(&summary):
			case len(found.Items) == cmp.Or(page.Limit, 100):
				found.NextCursor = &found.Items[len(found.Items)-1].CredentialID
				return found, nil
			default:
				found.Items = append(found.Items, summary)
			}
		}
		cursor = batch.NextCursor
	}
	return found, nil
}
