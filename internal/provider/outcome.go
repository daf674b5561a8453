package provider

import (
	"net/http"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
)

// An Outcome is what a provider's failure means, whatever status it came with.
type Outcome string

// The outcomes.
const (
	AuthFailed        Outcome = "auth_failed"
	WrongBinding      Outcome = "wrong_project_or_workspace"
	PermissionDenied  Outcome = "permission_denied"
	ModelUnavailable  Outcome = "model_unavailable"
	QuotaExhausted    Outcome = "provider_quota_exhausted"
	RateLimited       Outcome = "provider_rate_limited"
	ContextTooLong    Outcome = "context_length_exceeded"
	ContentFiltered   Outcome = "content_filtered"
	RegionUnsupported Outcome = "region_unsupported"
	InvalidRequest    Outcome = "invalid_request"
	// Unavailable is an outage or overload that came as a 5xx, or as no answer at all. Overload that
	// comes as a 429 is RateLimited, since callers are to treat it the same.
	Unavailable Outcome = "provider_error"
)

// Refusals lists the outcomes of the 4xx class.
var Refusals = []Outcome{
	AuthFailed, WrongBinding, PermissionDenied, ModelUnavailable, QuotaExhausted, RateLimited,
	ContextTooLong, ContentFiltered, RegionUnsupported, InvalidRequest,
}

// codes are the error codes and types that mean one thing at every provider, in lower case.
var codes = invert(map[Outcome][]string{
	AuthFailed: {
		"invalid_api_key", "api_key_invalid", "consumer_suspended", "access_token_type_unsupported",
		"unrecognizedclientexception", "invalidsignatureexception", "expiredtokenexception",
	},
	WrongBinding:     {"mismatched_organization", "mismatched_project", "consumer_invalid", "user_project_denied"},
	PermissionDenied: {"ip_not_authorized", "service_disabled", "api_key_service_blocked", "api_key_ip_address_blocked", "api_key_http_referrer_blocked"},
	ModelUnavailable: {"model_not_found", "deploymentnotfound", "invalid_model", "tier_not_allowed", "no_endpoints", "model_deprecated", "privacy_restricted"},
	QuotaExhausted: {
		"insufficient_quota", "credit_balance_exhausted", "organization_spend_limit_exceeded", "project_spend_limit_exceeded",
		"organization_usage_limit_exceeded", "enforced_spend_limit_reached", "billing_disabled", "servicequotaexceededexception",
	},
	ContextTooLong:    {"context_length_exceeded"},
	ContentFiltered:   {"content_filter", "invalid_prompt", "content_policy_violation", "refusal"},
	RegionUnsupported: {"incorrect_hostname", "unsupported_country_region_territory", "location_policy_violated", "region_restricted"},
})

// A phrase recognises a failure that has no code of its own. Each holds for one status only, which
// keeps most text that a provider echoes from a prompt out of reach.
type phrase struct {
	status  int
	text    string // in lower case
	outcome Outcome
	inBody  bool // it is a member of the body, not part of the message
}

var phrases = []phrase{
	{400, "anthropic-workspace-id", WrongBinding, false},
	{400, "credit balance is too low", QuotaExhausted, false},
	{400, "reached your specified", QuotaExhausted, false},
	{400, "location is not supported", RegionUnsupported, false},
	{400, "free tier is not available", QuotaExhausted, false},
	{400, "model identifier is invalid", ModelUnavailable, false},
	{400, "on-demand throughput", ModelUnavailable, false},
	{400, "incorrect api key", AuthFailed, false},
	{400, "api key not valid", AuthFailed, false},
	{400, "prompt is too long", ContextTooLong, false},
	{400, "input is too long", ContextTooLong, false},
	{400, "exceeds the maximum number of tokens", ContextTooLong, false},
	{400, "maximum context length", ContextTooLong, false},
	{400, "too large for model", ContextTooLong, false},
	{401, "missing scopes", PermissionDenied, false},
	{401, "geography restrictions", RegionUnsupported, false},
	{402, "in_flight_budget_exhausted", RateLimited, true},
	{403, "reported as leaked", AuthFailed, false},
	{403, "api key is valid", AuthFailed, false},
	{403, "invalid api key format", AuthFailed, false},
	{403, "security token included in the request is", AuthFailed, false},
	{403, "invalid_payment_instrument", QuotaExhausted, false},
	{403, "key limit exceeded", QuotaExhausted, false},
	{403, "request not allowed", RegionUnsupported, false},
	{403, `"reasons"`, ContentFiltered, true},
	{403, `"patterns"`, ContentFiltered, true},
	{404, "workspace", WrongBinding, false},
	{429, "prepayment credits", QuotaExhausted, false},
	{429, "spending cap", QuotaExhausted, false},
	{429, "limit: 0", QuotaExhausted, false},
	{429, "tokens per day", QuotaExhausted, false},
	{429, "perday", QuotaExhausted, true},
}

var statuses = map[int]Outcome{
	http.StatusUnauthorized: AuthFailed, http.StatusPaymentRequired: QuotaExhausted, http.StatusForbidden: PermissionDenied,
	http.StatusNotFound: ModelUnavailable, http.StatusTooManyRequests: RateLimited,
}

// Classify says what a failure means: by its code, else by a known phrase, else by its status.
// header is that of the answer, and may be nil.
func Classify(f *dialect.Failure, header http.Header) Outcome {
	if f.Status >= http.StatusInternalServerError {
		return Unavailable
	}
	for _, name := range []string{f.Code, f.Type} {
		if outcome, ok := codes[strings.ToLower(name)]; ok {
			return outcome
		}
	}
	message, body := strings.ToLower(f.Message), strings.ToLower(string(f.Raw))
	if i := slices.IndexFunc(phrases, func(p phrase) bool {
		return p.status == f.Status && (strings.Contains(message, p.text) || p.inBody && strings.Contains(body, p.text))
	}); i >= 0 {
		return phrases[i].outcome
	}
	if f.Status == http.StatusTooManyRequests && header.Get("X-Ratelimit-Limit-Req-Minute") == "0" {
		return QuotaExhausted // Mistral: the plan allows nothing
	}
	if outcome, ok := statuses[f.Status]; ok {
		return outcome
	}
	return InvalidRequest
}

func invert(lists map[Outcome][]string) map[string]Outcome {
	byName := map[string]Outcome{}
	for outcome, names := range lists {
		for _, name := range names {
			byName[name] = outcome
		}
	}
	return byName
}
