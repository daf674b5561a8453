// Package price turns the usage of a call into dollars, and a request into the most that it can cost.
// Prices come from an embedded catalogue, which operators and tenants overlay with their own.
package price

import (
	"slices"
)

// List holds the prices of models. It is immutable and safe for concurrent use.
type List struct {
	models  map[key]*Model
	beneath *List
}

// A key holds a model's name in lower case.
type key struct{ provider, model string }

// With returns a list in which the entries add to and override those of l, which it shares.
// Of two entries for one model the later wins; those that fail Validate are left out.
func (l *List) With(entries []Entry) *List {
	if len(entries) == 0 {
		return l
	}
	overlay := &List{models: make(map[key]*Model, len(entries)), beneath: l}
	for _, e := range entries {
		if e.Validate() == nil {
			overlay.models[key{e.Provider, plainName(e.Provider, e.Model)}] = e.model(l.Find(e.Provider, e.Model))
		}
	}
	return overlay
}

// Find returns the price of a model's tokens, or nil if it has none. It tries the name as given, then
// without what only marks a snapshot or a region; it never matches by prefix or likeness.
func (l *List) Find(provider, model string) *Model { return l.FindFor(provider, model, Token) }

// FindFor is Find for a call that can be priced in unit as well as in tokens.
func (l *List) FindFor(provider, model string, unit Unit) *Model {
	if m := l.Listed(provider, model); m != nil && (m.PricedBy(Token) || m.PricedBy(unit)) {
		return m
	}
	return nil
}

// Listed is Find for a price in whichever unit.
func (l *List) Listed(provider, model string) *Model {
	for name := plainName(provider, model); name != ""; name = widerName(provider, name) {
		if m := l.exact(provider, name); m != nil {
			return m
		}
		if bare, ok := cutGeography(provider, name); ok {
			if m := l.exact(provider, bare); m != nil {
				return m
			}
		}
	}
	if provider == "ollama" || provider == "vllm" {
		return selfHosted
	}
	return nil
}

func (l *List) exact(provider, name string) *Model {
	for ; l != nil; l = l.beneath {
		if m := l.models[key{provider, name}]; m != nil {
			return m
		}
	}
	return nil
}

// Models returns the names that have a price of their own at a provider, sorted and in lower case.
func (l *List) Models(provider string) []string {
	var names []string
	for ; l != nil; l = l.beneath {
		for k := range l.models {
			if k.provider == provider {
				names = append(names, k.model)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// selfHosted is the price of a model on the user's own server.
var selfHosted = func() *Model {
	var free card
	for k := range classes {
		free.state(k, 0)
	}
	return &Model{Version: "self-hosted", cards: []card{free}, units: free.units(), batchPercent: usualBatchPercent}
}()
