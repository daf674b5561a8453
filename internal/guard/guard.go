// Package guard runs a gateway's guardrails on requests and answers: first those that run in the
// process, then those that ask a service. docs/guardrails.md describes each.
//
// A request's personal data is masked before anything else sees it. Answers are checked while they
// are still masked, and restored last, on their way to the caller.
package guard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir-gateway/weir/internal/egress"
)

// A Chain is a gateway's guardrails, compiled. It is safe for concurrent use.
type Chain struct {
	*Rails
	request, response []*rule // in the order in which they run
	masker            *rule   // the first that masks; nil if none does
	remembers         bool
	broken            error
}

// Compile returns the chain of s, or nil if it has no guardrails. The services at the trusted
// endpoints are the operator's own; all others are reached through the tenants' transport.
func Compile(s *Rails, transports egress.Transports, trusted []string) *Chain {
	if len(s.Guardrails) == 0 {
		return nil
	}
	c := &Chain{Rails: s}
	var all []*rule
	for _, g := range s.Guardrails {
		rules, mistakes := s.compile(g)
		if mistakes != nil { // saved by another version; to skip it would leave the gateway unguarded
			c.broken = fmt.Errorf("the guardrail %s cannot be used: %w", g.Type, mistakes)
			return c
		}
		all = append(all, rules...)
	}
	slices.SortStableFunc(all, func(a, b *rule) int { return cmp.Compare(a.stage(), b.stage()) })
	for _, r := range all {
		if r.ask != nil {
			r.service = newService(r.Guardrail, transports.For(slices.Contains(trusted, r.endpoint())))
		}
		if r.applies(Request) {
			c.request = append(c.request, r)
		}
		if r.applies(Response) {
			c.response = append(c.response, r)
		}
		if r.Action == Mask {
			c.masker, c.remembers = cmp.Or(c.masker, r), c.remembers || r.Remember
		}
	}
	return c
}

// Blocked is the error of a request or an answer that a guardrail has stopped.
type Blocked struct {
	Guardrail string // its name
	Phase     Phase
	Reason    string // a sentence, if the cause is not what the guardrail found
}

func (b *Blocked) Error() string {
	text := fmt.Sprintf("This %s was blocked by the guardrail %q.", b.Phase, b.Guardrail)
	if b.Reason != "" {
		text += " " + b.Reason
	}
	return text
}
