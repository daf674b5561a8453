package credential

import (
	"cmp"
	"slices"

	"github.com/weir-gateway/weir/internal/provider"
)

// A Message says what is the matter and how to repair it. Its wording is stable, and never quotes
// the provider; that is left to the evidence.
type Message struct {
	EN string `json:"en"`
	DE string `json:"de"`
	NL string `json:"nl"`
}

// In returns the message in a language, or in English.
func (m Message) In(language string) string {
	return cmp.Or(map[string]string{"de": m.DE, "nl": m.NL}[language], m.EN)
}

func (m Message) and(more Message) Message {
	if more == (Message{}) {
		return m
	}
	return Message{m.EN + " " + more.EN, m.DE + " " + more.DE, m.NL + " " + more.NL}
}

// A Notice is a warning on a version that does not change its state. The doubts of the static
// checks are notices too.
type Notice string

const (
	addressBarred Notice = "address_not_allowed"
	adminRefused  Notice = "admin_key_refused"
	budgetSpent   Notice = "probe_budget_spent"
	expiresSoon   Notice = "rotation_due_soon"
	modelUnlisted Notice = "model_not_listed"
	modelUnnamed  Notice = "model_not_named"
	nothingAtURL  Notice = "nothing_at_base_url"
	otherModel    Notice = "other_model"
	otherType     Notice = "other_deployment_type"
	quotaLow      Notice = "quota_low"
	otherRegion   Notice = "other_region"
)

func (v *Version) notice(n Notice, applies bool) {
	if has := slices.Contains(v.Notices, n); applies && !has {
		v.Notices = append(v.Notices, n)
	} else if !applies && has {
		v.Notices = slices.DeleteFunc(v.Notices, func(other Notice) bool { return other == n })
	}
}

// The situations that have a message, beside states, outcomes and notices.
const (
	inSandbox  = "sandbox"
	regressed  = "regressed"
	noEndpoint = "no_endpoint"
	lossOf     = "lost_" // before the kind of a regression
)

// remedy says what an outcome means for s, which is the zero Subject for the key as a whole.
func remedy(vendor string, s Subject, outcome Outcome) Message {
	if s.Endpoint != "" && s.Model == "" && (outcome == provider.ModelUnavailable || outcome == provider.InvalidRequest) {
		return messages[noEndpoint]
	}
	return messages[string(outcome)].and(hints[hint{vendor, outcome}])
}

// explain returns what the customer is told of v.
func (c *Credential) explain(v *Version) Message {
	state, outcome := messages[string(v.State)], remedy(c.Provider, Subject{}, v.Outcome)
	if cell := v.Capabilities.trouble(); v.State == Degraded {
		outcome = remedy(c.Provider, cell.Subject, cell.Outcome)
	}
	switch {
	case v.State == Revoked || v.State == RotationRequired:
		return state
	case slices.Contains(v.Notices, addressBarred):
		return messages[string(addressBarred)]
	case v.State == Suspended:
		for _, cause := range []provider.Doubt{provider.ForeignKey, provider.UnrestrictedKey} {
			if slices.Contains(v.Notices, Notice(cause)) {
				outcome = outcome.and(messages[string(cause)])
			}
		}
		return outcome
	case v.Version > c.ActiveVersion && v.works():
		return messages[regressed]
	case v.Sandbox:
		state = messages[inSandbox]
	}
	return state.and(outcome)
}
