package main

import (
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"
)

var catwalkProviders = sync.OnceValue(embedded.GetAll)

func catwalkVersion() string {
	info, _ := debug.ReadBuildInfo()
	i := slices.IndexFunc(info.Deps, func(m *debug.Module) bool { return m.Path == "charm.land/catwalk" })
	return info.Deps[i].Version
}

func catwalkModels(provider string) []catwalk.Model {
	for _, p := range catwalkProviders() {
		if string(p.ID) == provider {
			return p.Models
		}
	}
	return nil
}

// fromCatwalk converts a model of a provider for which catwalk's cached "input" rate is that of
// writing the cache and its "output" rate that of reading it. Zero there means unknown.
func fromCatwalk(m catwalk.Model) *model {
	rates := make(map[string]float64)
	for class, rate := range map[string]float64{
		"input": m.CostPer1MIn, "output": m.CostPer1MOut,
		"cache_write": m.CostPer1MInCached, "cache_read": m.CostPer1MOutCached,
	} {
		if rate > 0 {
			rates[class] = rate
		}
	}
	return &model{names: []string{strings.ToLower(m.ID)}, context: m.ContextWindow, cards: []card{{rates: rates}}}
}
