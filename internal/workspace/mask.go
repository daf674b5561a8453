package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/guard"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Masked is the values that a call kept from the provider.
type Masked []guard.MaskedValue

// Restore puts the values back in place of their placeholders.
func (m Masked) Restore(text string) string { return m.Restorer().Replace(text) }

// Restorer is Restore for many texts.
func (m Masked) Restorer() *strings.Replacer {
	pairs := make([]string, 0, 2*len(m))
	for _, v := range m {
		pairs = append(pairs, v.Placeholder, v.Value)
	}
	return strings.NewReplacer(pairs...)
}

// With returns m and the values of more that it lacks.
func (m Masked) With(more Masked) Masked {
	known := make(map[guard.MaskedValue]bool, len(m))
	for _, v := range m {
		known[v] = true
	}
	m = slices.Clip(m)
	for _, v := range more {
		if !known[v] {
			known[v], m = true, append(m, v)
		}
	}
	return m
}

// Mask returns text with all personal data masked, at any level, by the placeholders that the actor's calls
// use. It fails where a guardrail of the gateway would block the text. No model is called.
func (s *Service) Mask(ctx context.Context, as Actor, text string) (string, Masked, error) {
	body, _ := (&Request{Model: "none", Messages: []Message{{Role: User, Text: text}}}).body(false) // strings cannot fail
	as.Level = PIIRequired
	body, values, err := s.Gateway.Mask(ctx, as.inside(), body)
	if err != nil {
		return "", nil, err
	}
	request, err := jsondoc.Parse(body)
	return request.Get("messages").First().Get("content").Str(), values, err
}
