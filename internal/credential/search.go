package credential

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/weir-gateway/weir/internal/store"
)

// One page of a search looks at the text of this many credentials, and reads this many of them in vain.
const (
	mostSeen   = 1000
	mostMissed = 200
)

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
		return !fits(f.Model, c.Model) || !fits(kindOf(f.Endpoint), c.Endpoint) || !fits(f.Feature, c.Feature) || !fits(f.Status, string(c.Status))
	})
	return (len(s.Capabilities) > 0 || f.Model+f.Endpoint+f.Feature+f.Status == "") &&
		fits(f.Provider, s.Provider) && fits(f.Environment, s.Environment) && fits(f.State, string(s.State)) &&
		fits(f.Confidence, string(s.Confidence)) && fits(f.UsageMode, s.UsageMode) && fits(f.Zone, s.Zone)
}

// marks returns texts that the document of a wanted credential must have. A zone is derived, and need not be there.
func (f *Filter) marks() (marks [][]byte) {
	for _, value := range []string{f.Provider, f.Environment, f.State, f.Confidence, f.UsageMode, f.Model, kindOf(f.Endpoint), f.Feature, f.Status} {
		if value != "" {
			mark, _ := json.Marshal(value) // no string fails
			marks = append(marks, mark)
		}
	}
	return marks
}

type document struct {
	id   string
	text []byte
}

// Search returns a page of the active versions that match, each with its matching capabilities. Among
// very many credentials, a page can be short or empty and still have a next.
func Search(ctx context.Context, s store.Scope, f Filter, page store.Page) (store.List[Summary], error) {
	q := store.Query{Select: "id, doc", From: Credentials.Name, Where: store.Where{}.AndIs("gateway_id", f.GatewayID).AndIs("tenant_id", f.TenantID)}
	marks, window := f.marks(), page
	if marks != nil || f.Zone != "" {
		window.Limit = mostSeen
	}
	seen, err := store.Paginate(ctx, s, q, store.OldestFirst, window, func(scan store.Row) (d document, _ string, err error) {
		err = scan(&d.id, &d.text)
		return d, d.id, err
	})
	found, missed := store.List[Summary]{Items: []Summary{}, NextCursor: seen.NextCursor}, 0
	for i, d := range seen.Items {
		if slices.ContainsFunc(marks, func(mark []byte) bool { return !bytes.Contains(d.text, mark) }) {
			continue
		}
		if len(found.Items) == page.Size() || missed == mostMissed {
			found.NextCursor = &seen.Items[i-1].id
			break
		}
		var c Credential
		if err := store.Decode(d.text, &c); err != nil {
			return found, err
		}
		if summary := c.summary(c.Active()); f.narrow(&summary) {
			found.Items = append(found.Items, summary)
		} else {
			missed++
		}
	}
	return found, err
}
