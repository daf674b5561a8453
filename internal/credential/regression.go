package credential

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-gateway/weir/internal/object"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
)

// A Regression is something that the active version has and a new one lacks.
type Regression struct {
	Kind     string `json:"kind" enum:"capability,confidence,usage_mode,quota_source,quota,zone,account"`
	Model    string `json:"model,omitempty"`
	Endpoint string `json:"endpoint,omitempty"`
	Feature  string `json:"feature,omitempty"`
	Before   string `json:"before"`
	After    string `json:"after"`
}

// compare lists what would be lost by going from one version to the next.
func (c *Credential) compare(old, next *Version, oldReport, nextReport *Report) []Regression {
	lost := []Regression{}
	note := func(worse bool, kind string, s Subject, before, after string) {
		if worse {
			lost = append(lost, Regression{kind, s.Model, s.Endpoint, s.Feature, before, after})
		}
	}
	// Without probes, the providers' lists are all there is to compare.
	delisted := func(model string) bool {
		return oldReport.passed(stepRead) && !slices.Contains(oldReport.Unlisted, model) && slices.Contains(nextReport.Unlisted, model)
	}
	oldSite, nextSite := c.site(old), c.site(next)
	for _, now := range next.Capabilities {
		if was := old.Capabilities.find(now.Subject); was != nil {
			note(was.verified() && !now.verified() || !was.failed() && now.failed(), "capability", now.Subject, string(was.Status), string(now.Status))
			note(was.Status == StatusDeclared && now.isBase() && delisted(now.Model), "capability", now.Subject, "listed", "unlisted")
			note(now.isBase() && oldSite.Zone(now.Model) == provider.EU && nextSite.Zone(now.Model) != provider.EU && nextSite.Zone("") == oldSite.Zone(""),
				"zone", now.Subject, provider.EU, nextSite.Zone(now.Model))
			note(was.verified() && was.Outcome == "" && now.Outcome == UsageUnavailable, "usage_mode", now.Subject, usageMetered, usageUnsupported)
		}
	}
	for _, was := range old.Capabilities {
		note(was.Unasked && was.verified() && next.Capabilities.find(was.Subject) == nil, "capability", was.Subject, string(was.Status), string(StatusUnknown))
	}
	for _, now := range nextReport.Evidence {
		i := slices.IndexFunc(oldReport.Evidence, now.sameStep)
		if i < 0 || !now.isBase() || now.Step != stepInference {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(now.Evidence.RateLimits())) {
			before, after := oldReport.Evidence[i].Evidence.Headers[name], now.Evidence.Headers[name]
			note(isCeiling(name) && less(after, before), "quota", now.Subject, name+": "+before, name+": "+after)
		}
	}
	var key Subject
	note(next.Confidence.below(old.Confidence), "confidence", key, string(old.Confidence), string(next.Confidence))
	note(usageRanks[next.UsageMode] < usageRanks[old.UsageMode], "usage_mode", key, old.UsageMode, next.UsageMode)
	// Headers that the old key showed only to live calls do not count, as the new one has had none.
	probed := slices.ContainsFunc(oldReport.Evidence, func(r Result) bool {
		return (r.Step == stepRead || r.Step == stepInference) && r.Status == StatusVerified && len(r.Evidence.RateLimits()) > 0
	})
	note(probed && next.QuotaSource == quotaUnknown || old.QuotaSource == quotaAdmin && next.QuotaSource != quotaAdmin,
		"quota_source", key, old.QuotaSource, next.QuotaSource)
	note(oldSite.Zone("") == provider.EU && nextSite.Zone("") != provider.EU, "zone", key, provider.EU, nextSite.Zone(""))
	return lost
}

// strands returns the regression of a version that cannot reach the files and batches that callers have.
func (c *Credential) strands(ctx context.Context, s store.Scope, next *Version, oldReport, nextReport *Report) ([]Regression, error) {
	before, after := c.whereabouts(c.Active(), oldReport), c.whereabouts(next, nextReport)
	for i := range before {
		if before[i] == "" || after[i] == "" {
			continue
		}
		if before[i] == after[i] {
			break
		}
		if held, err := object.AnyThrough(ctx, s, c.ID); !held {
			return nil, err
		}
		return []Regression{{Kind: "account", Before: before[i], After: after[i]}}, nil
	}
	return nil, nil
}

// whereabouts returns what is known of where a version's objects are kept, the most telling first.
func (c *Credential) whereabouts(v *Version, report *Report) [4]string {
	seen := report.observed()
	return [...]string{cmp.Or(seen.Project, v.Binding.Project), cmp.Or(seen.Workspace, v.Binding.Workspace), seen.Organization, v.Base(provider.Find(c.Provider))}
}

// isCeiling tells a limit's header from those of its remainder and its reset.
func isCeiling(header string) bool {
	return strings.Contains(header, "ratelimit-limit") || strings.HasSuffix(header, "-limit")
}

func less(a, b string) bool {
	x, errA := strconv.Atoi(a)
	y, errB := strconv.Atoi(b)
	return errA == nil && errB == nil && x < y
}
