package credential

import (
	"cmp"
	"slices"

	"github.com/weir-gateway/weir/internal/provider"
)

// absorb turns an exam's findings into facts about v. What the exam could not judge stays as it was.
func (v *Version) absorb(f *findings, settings *Settings, wants Capabilities, report *Report) {
	v.Capabilities = wants.knowing(v.Capabilities)
	v.Capabilities.learn(f.results)
	report.add(f, wants)
	if f.read.passing() && !slices.ContainsFunc(f.results, func(r Result) bool { return !r.passing() }) {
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
	if slices.ContainsFunc(report.NegativeTests, func(t NegativeTest) bool { return !t.Blocked }) {
		v.Faults.Read = provider.PermissionDenied
	}
	v.judgeInference(f.results)
	v.LiveTrials = settings.probeBudget() == 0 || f.starved || v.beyondProbes()
	v.Confidence, v.UsageMode, v.QuotaSource = v.confidence(report), v.usageMode(report), quotaSource(report, settings)

	report.Unlisted = v.Capabilities.missingFrom(f.listed)
	v.SeenRegion = cmp.Or(report.observed().Region, v.SeenRegion)
	v.notice(modelUnlisted, len(report.Unlisted) > 0)
	v.notice(budgetSpent, f.starved)
	v.notice(otherRegion, v.SeenRegion != "" && v.Binding.Region != "" && !provider.SameRegion(v.SeenRegion, v.Binding.Region))
	v.notice(adminRefused, slices.ContainsFunc(f.reports, func(r Result) bool { return r.Status == StatusFailed }))
}

// judgeInference fails as narrowly as the results allow. A refusal holds for the whole key only if
// it is of the key itself, or if no model is left.
func (v *Version) judgeInference(results []Result) {
	if slices.ContainsFunc(results, func(r Result) bool { return r.Status == StatusVerified }) {
		v.Faults.Inference = ""
		return
	}
	noneLeft := !v.Capabilities.any(func(c Capability) bool { return c.isBase() && !c.failed() })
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
	return !v.Capabilities.any(func(c Capability) bool { return c.isBase() && (fault == "" || !c.failed() || c.Outcome == fault) })
}

func (v *Version) confidence(report *Report) Confidence {
	inferred := v.Capabilities.any(Capability.verified)
	switch {
	case inferred && (report.passed(string(provider.UsageReport)) || report.passed(string(provider.QuotaReport))):
		return Deep
	case inferred:
		return RuntimeOnly
	case report.passed(stepRead):
		return Shallow
	}
	return CustomerDeclared
}

func (v *Version) usageMode(report *Report) string {
	counted := func(c Capability) bool { return c.verified() && c.Outcome == "" }
	identified := func(r Result) bool { return r.Step == stepInference && r.Evidence.RequestID != "" }
	switch {
	case report.passed(string(provider.UsageReport)):
		return usageReported
	case v.Capabilities.any(Capability.verified) && !v.Capabilities.any(counted):
		return usageUnsupported
	case v.Capabilities.any(counted) && slices.ContainsFunc(report.Evidence, identified):
		return usagePartial
	}
	return usageMetered
}

func quotaSource(report *Report, settings *Settings) string {
	switch {
	case report.passed(string(provider.QuotaReport)):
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
	return f.read.passing() || slices.ContainsFunc(f.results, func(r Result) bool { return f.result(r.Subject).Status == StatusUnknown })
}
