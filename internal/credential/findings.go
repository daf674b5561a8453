package credential

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/provider"
)

// findings are what an exam found out.
type findings struct {
	read     Result
	told     provider.Introduction
	results  []Result           // of the probes
	reports  []Result           // of the admin key
	resource *provider.Resource // nil unless Azure has described it
	starved  bool               // the budget did not reach to every probe
	barred   bool               // the address is one that tenants may not reach
}

func (f *findings) cost() (total price.USD) {
	for _, r := range f.results {
		total += r.CostUSD
	}
	return total
}

// foundNoAPI reports whether the read met an unknown path, or a web page in place of a list.
func (f *findings) foundNoAPI() bool {
	return f.read.Status == StatusUnknown && slices.Contains([]int{http.StatusOK, http.StatusNotFound, http.StatusMethodNotAllowed}, f.read.Evidence.Status)
}

// result returns the latest on a subject, or nil.
func (f *findings) result(s Subject) *Result {
	for i, r := range slices.Backward(f.results) {
		if r.Subject == s {
			return &f.results[i]
		}
	}
	return nil
}

// absorb turns an exam's findings into facts about v. What the exam could not judge stays as it was.
func (v *Version) absorb(f *findings, settings *Settings, wants Capabilities, report *Report) {
	v.Capabilities = wants.knowing(v.Capabilities)
	v.Capabilities.learn(f.results)
	v.Capabilities = v.Capabilities.telling()
	inferences := slices.DeleteFunc(slices.Clone(f.results), func(r Result) bool { return r.Step != stepInference })
	report.add(f, wants)
	if f.read.passing() && !slices.ContainsFunc(inferences, func(r Result) bool { return !r.passing() }) {
		if v.Confidence == "" {
			v.Outcome = f.read.Outcome
		}
		return
	}
	v.notice(addressBarred, f.barred)
	if v.Faults.Read == provider.AuthFailed && f.read.Status == StatusUnknown {
		v.Faults.Inference = provider.AuthFailed // a read that proves nothing leaves it to inference to clear the key
	}
	if v.Faults.Read = ""; f.read.Status == StatusFailed {
		v.Faults.Read = f.read.Outcome
		return
	}
	if report.leaks() {
		v.Faults.Read = provider.PermissionDenied
	}
	if f.read.Status == StatusVerified {
		v.remember(f.told)
	}
	v.judgeInference(inferences)
	v.LiveTrials = settings.probeBudget() == 0 || f.starved || v.beyondProbes()
	v.grade(report, settings)

	listed, region := f.told.Models, report.observed().Region
	if v.inspect(f.resource, settings); f.resource != nil {
		listed, region = nil, cmp.Or(region, f.resource.Region)
		for _, d := range f.resource.Deployments {
			listed = append(listed, d.Name)
		}
	}
	report.Unlisted, v.SeenRegion = v.Capabilities.missingFrom(listed), cmp.Or(region, v.SeenRegion)
	v.notice(nothingAtURL, v.BaseURL != "" && v.Confidence == CustomerDeclared && f.foundNoAPI())
	v.notice(modelUnnamed, settings.lackModel(wants))
	v.notice(quotaLow, slices.ContainsFunc(append(inferences, f.read), func(r Result) bool { return r.Evidence.NearLimit() }))
	v.notice(modelUnlisted, len(report.Unlisted) > 0)
	v.notice(budgetSpent, f.starved)
	v.notice(otherRegion, v.SeenRegion != "" && v.Binding.Region != "" && !provider.SameName(v.SeenRegion, v.Binding.Region))
	v.notice(adminRefused, slices.ContainsFunc(f.reports, func(r Result) bool { return r.Status == StatusFailed }))
}

// remember keeps the zones that were read earlier and not now, so that none falls back to what was declared.
func (v *Version) remember(told provider.Introduction) {
	v.ExpiresAt = told.ExpiresAt
	if len(told.Zones) > 0 && v.ProfileZones == nil {
		v.ProfileZones = map[string]string{}
	}
	maps.Copy(v.ProfileZones, told.Zones)
}

// grade says how much the report has shown.
func (v *Version) grade(report *Report, settings *Settings) {
	v.Confidence, v.UsageMode, v.QuotaSource = v.confidence(report), v.usageMode(report), quotaSource(report, settings)
}

// judgeInference fails as narrowly as the results allow. A refusal holds for the whole key only if
// it is of the key itself, or if no model is left.
func (v *Version) judgeInference(results []Result) {
	if slices.ContainsFunc(results, func(r Result) bool { return r.Status == StatusVerified }) {
		v.Faults.Inference = ""
		return
	}
	noneLeft := !v.Capabilities.inferences().any(func(c Capability) bool { return c.isBase() && !c.failed() })
	for _, r := range results {
		switch r.Outcome {
		case provider.AuthFailed, provider.WrongBinding:
			v.Faults.Inference = r.Outcome
		case provider.QuotaExhausted, provider.PermissionDenied, provider.RegionUnsupported:
			if noneLeft || provider.OutOfCredit(r.failure) || provider.Banned(r.failure) {
				v.Faults.Inference = r.Outcome
			}
		}
	}
}

// beyondProbes reports whether no probe could show the key repaired: there is no model to try, or
// each fails for a reason of its own.
func (v *Version) beyondProbes() bool {
	fault := v.Faults.Inference
	return !v.Capabilities.inferences().any(func(c Capability) bool { return c.isBase() && (fault == "" || !c.failed() || c.Outcome == fault) })
}

func (v *Version) confidence(report *Report) Confidence {
	inferred := v.Capabilities.inferences().any(Capability.verified)
	switch {
	case inferred && slices.ContainsFunc(report.Evidence, func(r Result) bool { return r.byAdmin() && r.Status == StatusVerified }):
		return Deep
	case inferred:
		return RuntimeOnly
	case report.passed(stepRead):
		return Shallow
	}
	return CustomerDeclared
}

func (v *Version) usageMode(report *Report) string {
	cells := v.Capabilities.inferences()
	counted := func(c Capability) bool { return c.verified() && c.Outcome == "" }
	identified := func(r Result) bool { return r.Step == stepInference && r.Evidence.RequestID != "" }
	switch {
	case report.passed(string(provider.UsageReport)):
		return usageReported
	case cells.any(Capability.verified) && !cells.any(counted):
		return usageUnsupported
	case cells.any(counted) && slices.ContainsFunc(report.Evidence, identified):
		return usagePartial
	}
	return usageMetered
}

func quotaSource(report *Report, settings *Settings) string {
	switch {
	case report.passed(string(provider.QuotaReport)), report.passed(string(provider.ResourceReport)):
		return quotaAdmin
	case len(report.RateLimits) > 0:
		return quotaHeaders
	case settings.Quota != nil:
		return quotaDeclared
	}
	return quotaUnknown
}

// unfinished reports whether the provider's own trouble kept the exam from an answer.
func (f *findings) unfinished() bool {
	return f.read.passing() || slices.ContainsFunc(f.results, func(r Result) bool {
		latest := f.result(r.Subject)
		return latest.Status == StatusUnknown && latest.passing()
	})
}
