package route

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/invalid"
)

// Balance spreads calls over targets. Those not chosen are the first fallbacks.
type Balance struct {
	Strategy string     `json:"strategy,omitempty" enum:"weighted,weighted_random,round_robin" doc:"weighted, also written weighted_random, is the default. Both strategies respect the weights."`
	Targets  []Weighted `json:"targets" required:"true"`
	Sticky   *Sticky    `json:"sticky,omitempty"`
}

// Weighted is a candidate with its share of the calls.
type Weighted struct {
	Candidate
	Weight *float64 `json:"weight,omitempty" doc:"1 by default; counted to three decimals. A target of weight 0 is only a fallback."`
}

// Sticky keeps calls that share a value on one target, which suits providers' prompt caches.
type Sticky struct {
	Field string `json:"field" required:"true" doc:"header:{name}, meta:{key}, token, or user for the end user that the body names."`
	TTL   *int64 `json:"ttl,omitempty" doc:"Seconds since the last such call; 3600 by default."`
}

func (b *Balance) validate() (mistakes invalid.Fields) {
	invalid.OneOf(&mistakes, "strategy", b.Strategy, "weighted", "weighted_random", "round_robin")
	mistakes.Check(0 < len(b.Targets) && len(b.Targets) <= maxCandidates, "targets", "needs 1 to %d entries", maxCandidates)
	for i, t := range b.Targets {
		path := invalid.Index("targets", i)
		mistakes.Nest(path, t.validate(true))
		mistakes.Check(t.Weight == nil || *t.Weight == 0 || 0.001 <= *t.Weight && *t.Weight <= 1e6, path+".weight", "must be 0, or from 0.001 to 1000000")
	}
	if s := b.Sticky; s != nil {
		known := s.Field == "token" || s.Field == "user" || conditionField.MatchString(s.Field) && headerOf(s.Field) != ""
		mistakes.Check(known, "sticky.field", "must be header:{name}, meta:{key}, token or user")
		mistakes.Range("sticky.ttl", s.TTL, 1, 30*24*60*60)
	}
	return mistakes
}

// balance moves the target that is to take the call to the front. targets are those of r's balance.
func (rt *Router) balance(r *rule, ask *Ask, targets []Target) {
	b := r.Actions.LoadBalance
	var chosen int
	if value := b.Sticky.value(ask); value == "" || ask.DryRun {
		chosen = rt.draw(r, ask, targets)
	} else {
		chosen = rt.stick(r, ask, targets, Session{r.ID, value})
	}
	first := targets[chosen]
	copy(targets[1:], targets[:chosen])
	targets[0] = first
	targets[0].Drawn, targets[0].Revision = true, r.Revision
}

// stick returns the session's target, or draws one if it has none that could take the call now.
func (rt *Router) stick(r *rule, ask *Ask, targets []Target, s Session) int {
	b := r.Actions.LoadBalance
	ttl := time.Duration(invalid.OrDefault(b.Sticky.TTL, 3600)) * time.Second
	for {
		old := rt.memory.Affinity(s, ttl)
		chosen := slices.IndexFunc(b.Targets, func(t Weighted) bool { return t.Candidate == old })
		if chosen >= 0 && rt.available(ask, &targets[chosen]) {
			return chosen
		}
		if chosen = rt.draw(r, ask, targets); rt.memory.SwapAffinity(s, old, b.Targets[chosen].Candidate, ttl) {
			return chosen
		}
	}
}

// draw chooses by weight among the targets that could take the call now.
func (rt *Router) draw(r *rule, ask *Ask, targets []Target) int {
	b := r.Actions.LoadBalance
	weights := make([]uint64, len(targets))
	var total, step uint64
	for i := range targets {
		if rt.available(ask, &targets[i]) {
			weights[i] = uint64(math.Round(1000 * invalid.OrDefault(b.Targets[i].Weight, 1)))
			total, step = total+weights[i], gcd(step, weights[i])
		}
	}
	if total == 0 {
		return 0
	}
	n := rand.Uint64N(total)
	if b.Strategy == "round_robin" && !ask.DryRun {
		n = (r.turn.Add(1) - 1) * step % total // so that 70 and 30 take turns as 7 and 3 do
	}
	for i, weight := range weights {
		if n < weight {
			return i
		}
		n -= weight
	}
	return 0
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (rt *Router) available(ask *Ask, t *Target) bool {
	return t.Refusal == nil && rt.Breakers.wouldAllow(ask.Table.circuit(t.Key), ask.Now)
}

func (s *Sticky) value(ask *Ask) string {
	switch {
	case s == nil:
		return ""
	case s.Field == "token":
		return ask.TokenID
	case s.Field == "user":
		return ask.Request.EndUser
	}
	return ask.Request.Header.Get(headerOf(s.Field))
}
