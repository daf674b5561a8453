package route

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/provider"
)

// AliasHeader picks one of a provider's keys.
const AliasHeader = "X-Aig-Byok-Alias"

// A Router plans calls, and holds what outlasts a gateway's table: breakers and sticky sessions.
type Router struct {
	Breakers Breakers
	memory   Memory
}

// NewRouter returns a router that remembers nothing yet.
func NewRouter() *Router { return NewSharedRouter(NewMemory()) }

// NewSharedRouter returns one that keeps them in m.
func NewSharedRouter(m Memory) *Router { return &Router{Breakers{m}, m} }

// An Ask is a call as routing sees it.
type Ask struct {
	Table     *Table
	Keys      []*credential.Key // from Table.Reachable
	Access    Access
	TokenID   string
	Provider  string // from the path; empty on compat
	Endpoint  string
	Request   *dialect.Request
	Now       time.Time
	SkipRules bool
	DryRun    bool // leave no trace in the balancing
}

// A Target is a candidate with the verdict on it.
type Target struct {
	Candidate
	Key      *credential.Key // nil if the gateway has none
	Need     credential.Need
	Circuit  Circuit
	Refusal  *dialect.Error // nil if the call may go there
	Drawn    bool           // balancing has put it first, and may put another there next time
	Revision int64          // of the rule that has drawn it
}

// A Plan lists a call's targets in the order in which to try them.
type Plan struct {
	RuleID  string
	Profile string
	Targets []Target
}

// Plan finds the candidates for a call and judges each. An error refuses the call as a whole.
func (rt *Router) Plan(ask *Ask) (Plan, *dialect.Error) {
	if err := cmp.Or(ask.Access.Endpoint(ask.Endpoint), ask.Access.Tools(ask.Request.Tools)); err != nil {
		return Plan{}, err
	}
	p := planner{Ask: ask, alias: ask.Request.Header.Get(AliasHeader)}
	p.need = credential.Need{Features: ask.Request.Features, Verified: ask.Table.Policy.RequireVerified}
	switch {
	case provider.IsNative(ask.Endpoint):
		p.need.Endpoint = ask.Endpoint
	case ask.Request.Operation == dialect.Generate:
		p.need.Endpoint = Chat
	case ask.Request.Operation == dialect.Embed:
		p.need.Endpoint = Embeddings
	}
	if profile := ask.Table.profiles[ask.Request.Model]; profile != nil && ask.Provider == "" {
		return p.byProfile(profile)
	}
	return p.byRules(rt)
}

type planner struct {
	*Ask
	alias   string // that the caller asked for
	need    credential.Need
	profile *Profile
	plan    Plan
}

func (p *planner) byProfile(profile *Profile) (Plan, *dialect.Error) {
	need := profile.Need()
	if asked := cmp.Or(p.need.Endpoint, Chat); asked != need.Endpoint {
		return Plan{}, dialect.Unsupported(asked, "the profile %q is for %s", profile.Name, need.Endpoint)
	}
	need.Features |= p.need.Features
	p.need, p.profile, p.plan.Profile = need, profile, profile.Name
	for _, c := range profile.Candidates {
		c.Alias = cmp.Or(p.alias, c.Alias)
		before := len(p.plan.Targets)
		for _, key := range p.Keys {
			if key.Provider == c.Provider && (c.Alias == "" || c.Alias == key.Alias) {
				p.add(c, key)
			}
		}
		if len(p.plan.Targets) == before {
			p.add(c, nil)
		}
	}
	return p.plan, nil
}

func (p *planner) byRules(rt *Router) (Plan, *dialect.Error) {
	asked := p.resolve(p.Request.Model)
	actions := new(Actions)
	var rule *rule
	if !p.SkipRules {
		rule = p.Table.rules.match(subject{p.Request.Model, asked.Model, asked.Provider, p.Endpoint}, p.Request.Header)
	}
	if rule != nil {
		p.plan.RuleID, actions = rule.ID, &rule.Actions
	}
	if actions.Provider == "" && actions.Model != "" && !p.staysWith(asked, actions.Model) {
		asked = p.resolve(actions.Model)
	} else {
		asked = Candidate{Provider: cmp.Or(actions.Provider, asked.Provider), Model: cmp.Or(actions.Model, asked.Model)}
	}

	if actions.LoadBalance == nil {
		p.addNamed(Candidate{asked.Provider, asked.Model, cmp.Or(p.alias, actions.Alias)})
	} else {
		for _, t := range actions.LoadBalance.Targets {
			p.addNamed(Candidate{t.Provider, cmp.Or(t.Model, asked.Model), cmp.Or(p.alias, t.Alias)})
		}
		rt.balance(rule, p.Ask, p.plan.Targets)
	}
	// A caller who names a key that does not exist is told so, not served by another.
	if p.alias != "" && !slices.ContainsFunc(p.plan.Targets, func(t Target) bool { return t.Key != nil }) {
		return Plan{}, p.plan.Targets[0].Refusal
	}
	first := p.plan.Targets[0].Provider
	for _, c := range actions.Fallbacks {
		if c.Alias == "" && c.Provider == first {
			c.Alias = p.alias
		}
		p.addNamed(Candidate{c.Provider, cmp.Or(c.Model, asked.Model), c.Alias})
	}
	p.addSpillover()
	return p.plan, nil
}

func (p *planner) resolve(model string) (c Candidate) {
	if c.Provider, c.Model = p.Provider, model; c.Provider == "" {
		c.Provider, c.Model = provider.Resolve(model)
	}
	return c
}

// staysWith reports whether a rule's model is to run at the provider that was asked for. It is if the
// rule names none, and the caller chose one that its own model's name does not tell, as in azure/gpt-4o.
func (p *planner) staysWith(asked Candidate, model string) bool {
	namesOne := strings.HasPrefix(model, p.resolve(model).Provider+"/")
	return asked.Model != p.Request.Model && p.resolve(asked.Model).Provider != asked.Provider && !namesOne
}

// addNamed adds c with its key: the gateway's own, or else the operator's.
func (p *planner) addNamed(c Candidate) {
	alias := cmp.Or(c.Alias, credential.DefaultAlias)
	for _, key := range p.Keys {
		if key.Provider == c.Provider && key.Alias == alias {
			p.add(c, key)
			return
		}
	}
	p.add(c, nil)
}

// addSpillover puts the operator's keys behind all of the tenant's own.
func (p *planner) addSpillover() {
	if p.alias != "" {
		return
	}
	for _, t := range p.plan.Targets {
		for _, key := range p.Keys {
			taken := func(other Target) bool { return other.Key == key && other.Model == t.Model }
			if key.Shared && key.Provider == t.Provider && !slices.ContainsFunc(p.plan.Targets, taken) {
				p.add(t.Candidate, key)
			}
		}
	}
}

func (p *planner) add(c Candidate, key *credential.Key) {
	t := Target{Candidate: c, Key: key, Need: p.need}
	if t.Need.Model = c.Model; key != nil {
		t.Alias, t.Circuit = key.Alias, p.Table.circuit(key)
	}
	t.Refusal = p.judge(&t)
	p.plan.Targets = append(p.plan.Targets, t)
}

// judge applies the policy that holds for every attempt.
func (p *planner) judge(t *Target) *dialect.Error {
	if err := p.Access.Model(t.Provider, t.Model, p.plan.Profile); err != nil {
		return err
	}
	for _, model := range p.Request.OtherModels {
		if err := p.Access.Model(t.Provider, model, ""); err != nil {
			return err
		}
	}
	if t.Key == nil {
		return p.missingKey(t.Candidate)
	}
	if err := p.Table.Residency(t.Key, t.Model); err != nil {
		return err
	}
	if zone := t.Key.Zone(t.Model); p.profile != nil && !listed(p.profile.Regions, zone) && !listed(p.profile.Regions, t.Key.Region()) {
		return outOfZone(t.Key, zone, fmt.Sprintf("the profile %q allows only %v", p.profile.Name, p.profile.Regions))
	}
	return t.Key.Refusal(t.Need)
}

// Residency refuses a key that would take a call about model out of the gateway's zone.
func (t *Table) Residency(k *credential.Key, model string) *dialect.Error {
	if t.hostedOnly && k.Provider != provider.Hosted {
		return outOfZone(k, k.Zone(model), "only hosted models may be used here")
	}
	if floor := t.Policy.Residency; floor != "" && k.Zone(model) != floor {
		return outOfZone(k, k.Zone(model), "this gateway or project requires "+floor)
	}
	return nil
}

func outOfZone(k *credential.Key, zone, demand string) *dialect.Error {
	return &dialect.Error{
		Status: http.StatusForbidden, Code: "data_residency_blocked",
		Message: fmt.Sprintf("The zone of the %s key %q is %s for this model, and %s.", k.Provider, k.Alias, zone, demand),
	}
}

const codeKeyMissing = "provider_key_missing"

func missingKey(provider, alias string) *dialect.Error {
	return &dialect.Error{
		Status: http.StatusFailedDependency, Code: codeKeyMissing,
		Message: fmt.Sprintf("This gateway has no %s key with the alias %.64q.", provider, cmp.Or(alias, credential.DefaultAlias)),
	}
}

func (p *planner) missingKey(c Candidate) *dialect.Error {
	err := missingKey(c.Provider, c.Alias)
	if c.Provider == provider.OpenRouter && p.Provider == "" && p.plan.RuleID == "" && p.profile == nil {
		err.Message += fmt.Sprintf(" A model whose name tells no provider goes there; if %q is another's, write it as provider/model.", c.Model)
	}
	return err
}

// BreakerStatus describes the circuit to each of the keys.
func (rt *Router) BreakerStatus(t *Table, keys []*credential.Key, now time.Time) []BreakerStatus {
	statuses := make([]BreakerStatus, len(keys))
	for i, k := range keys {
		statuses[i] = rt.Breakers.status(t.circuit(k), now)
		statuses[i].Provider, statuses[i].Alias = k.Provider, k.Alias
	}
	return statuses
}
