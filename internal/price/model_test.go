package price

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
)

// The tests of arithmetic use their own table, so that new prices do not change them.
const testTable = `
date 2026-01-01
provider anthropic
claude context=1000000 max_output=64000 surcharged
	input=3 output=15 cache_read=0.3 cache_write=3.75 cache_write_1h=6 web_search=0.01
	above=200000 input=6 output=22.5 cache_read=0.6 cache_write=7.5 cache_write_1h=12 web_search=0.01
	tier=priority input=6 output=30 cache_read=0.6 cache_write=7.5 cache_write_1h=12 web_search=0.01
	tier=priority above=200000 input=12 output=45 cache_read=1.2 cache_write=15 cache_write_1h=24 web_search=0.01
	tier=flex input=1.5 output=7.5
provider openai
plain
	input=1 output=4
caching
	input=1 output=4 cache_read=0.1 cache_write=1.25
media
	input=1 output=4 audio_input=10 audio_output=20 image_output=30
embedding
	input=0.0001
searching
	input=1 output=1 request=0.005
timed
	input=1 output=1
	from=2027-01-01 input=2 output=2
	open=01h00m close=04h00m input=4 output=4
bulk
	input=10 output=10
	above=1000 input=1 output=1
`

func testList(t testing.TB) *List {
	t.Helper()
	l, err := parseCatalogue(testTable)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func testModel(t testing.TB, name string) *Model {
	if name == "claude" {
		return testList(t).Find("anthropic", name)
	}
	return testList(t).Find("openai", name)
}

func at(s string) Terms {
	when, _ := time.Parse(time.RFC3339, s)
	return Terms{At: when}
}

func TestCost(t *testing.T) {
	type usage = dialect.Usage
	for _, c := range []struct {
		name, model string
		usage       usage
		terms       Terms
		want        string
		cautious    bool
	}{
		{name: "cached tokens are charged once", model: "claude", usage: usage{Input: 100, CacheRead: 900}, want: "0.00057"},
		{name: "reasoning is part of output", model: "claude", usage: usage{Output: 1000, Reasoning: 900}, want: "0.015"},
		{name: "each cache lifetime has its rate", model: "claude", usage: usage{CacheWrite: 1000, CacheWriteLong: 1000}, want: "0.00975"},
		{name: "a prompt at the threshold is short", model: "claude", usage: usage{Input: 200_000}, want: "0.6"},
		{name: "cached tokens count towards the threshold", model: "claude", usage: usage{Input: 1, CacheRead: 200_000, Output: 1000}, want: "0.142506"},
		{
			name: "length, lifetime, tier and region combine, and tools stay apart", model: "claude", terms: Terms{Regional: true},
			usage: usage{Input: 100_000, CacheWriteLong: 200_000, Output: 10_000, WebSearches: 2, ServiceTier: "ON_DEMAND_PRIORITY"},
			want:  "7.115", // (1.2 + 4.8 + 0.45) * 1.1 + 0.02
		},
		{name: "geography and region do not stack", model: "claude", usage: usage{Input: 1000, Geography: "us"}, terms: Terms{Regional: true}, want: "0.0033"},
		{name: "not every model has a surcharge", model: "plain", usage: usage{Input: 1000, Geography: "global"}, terms: Terms{Regional: true}, want: "0.001"},
		{name: "flex", model: "claude", usage: usage{Input: 1000, ServiceTier: "flex"}, want: "0.0015"},
		{name: "the standard tier by another name", model: "plain", usage: usage{Input: 1000, ServiceTier: "on_demand"}, want: "0.001"},
		{name: "media are shares of their class", model: "media", usage: usage{Input: 1000, AudioInput: 100, Output: 1000, AudioOutput: 200, ImageOutput: 300}, want: "0.0169"},
		{name: "a share is no larger than its class", model: "media", usage: usage{Input: 100, AudioInput: 1000}, want: "0.001"},
		{name: "a fee for the call", model: "searching", usage: usage{Input: 1000}, want: "0.006"},
		{name: "no fee for a call that used nothing", model: "searching", want: "0"},
		{name: "before a change of price", model: "timed", usage: usage{Input: 1000}, terms: at("2026-12-31T23:59:59Z"), want: "0.001"},
		{name: "after it", model: "timed", usage: usage{Input: 1000}, terms: at("2027-01-01T00:00:00Z"), want: "0.002"},
		{name: "peak hours are in UTC", model: "timed", usage: usage{Input: 1000}, terms: at("2027-01-02T09:00:00+08:00"), want: "0.004"},
		{name: "and end", model: "timed", usage: usage{Input: 1000}, terms: at("2027-01-02T04:00:00Z"), want: "0.002"},
		{name: "a fraction rounds up", model: "embedding", usage: usage{Input: 11}, want: "0.000000002"},
		{name: "negative counts earn nothing", model: "plain", usage: usage{Input: 1000, Output: -1000, AudioInput: -5}, want: "0.001"},
		{name: "absurd counts saturate", model: "claude", usage: usage{Input: math.MaxInt64, CacheRead: math.MaxInt64, Output: math.MaxInt64, WebSearches: math.MaxInt64}, want: "1000000"},

		{name: "unknown cache reads", model: "plain", usage: usage{CacheRead: 1000}, want: "0.001", cautious: true},
		{name: "unknown cache writes", model: "plain", usage: usage{CacheWrite: 1000, CacheWriteLong: 1000}, want: "0.00325", cautious: true},
		{name: "unknown output", model: "embedding", usage: usage{Output: 1000}, want: "0.000001", cautious: true},
		{name: "unknown media", model: "plain", usage: usage{Input: 1000, AudioInput: 1000, Output: 2000, AudioOutput: 1000, ImageOutput: 1000}, want: "0.24", cautious: true},
		{name: "unknown tools", model: "plain", usage: usage{WebSearches: 1, FileSearches: 1, CodeSessions: 1}, want: "0.0675", cautious: true},
		{name: "an unlisted discount is not given", model: "plain", usage: usage{Input: 1000, ServiceTier: "batch"}, want: "0.001", cautious: true},
		{name: "an unlisted premium is assumed high", model: "plain", usage: usage{Input: 1000, ServiceTier: "priority"}, want: "0.0025", cautious: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			cost, cautious := testModel(t, c.model).Cost(&c.usage, c.terms)
			if cost.String() != c.want || cautious != c.cautious {
				t.Errorf("got %v, cautious %t; want %s, %t", cost, cautious, c.want, c.cautious)
			}
		})
	}
}

func TestBoundIsTheCostOfTheDearestUsage(t *testing.T) {
	for _, c := range []struct {
		name, model string
		demand      Demand
		want        string
	}{
		{"no markers, no cache write", "claude", Demand{Input: 1000, Output: 1000}, "0.018"},
		{"markers", "claude", Demand{Input: 1000, WritesCache: true}, "0.00375"},
		{"markers for an hour", "claude", Demand{Input: 1000, WritesCacheLong: true}, "0.006"},
		{"a cache that is written unasked", "caching", Demand{Input: 1000}, "0.00125"},
		{"flex may be served as standard", "claude", Demand{Input: 1000, ServiceTier: "flex"}, "0.003"},
		{"long, priority, in the US, searching", "claude", Demand{Input: 300_000, ServiceTier: "priority", Geography: "us", WebSearches: 5}, "4.01"},
		{"no cautious rate unless called for", "plain", Demand{Input: 1000, Output: 1000}, "0.005"},
		{"a model that draws may draw", "media", Demand{Input: 1000, Output: 1000}, "0.031"},
		{"audio", "media", Demand{Input: 1000, Audio: true}, "0.01"},
		{"a shorter prompt may cost more", "bulk", Demand{Input: 1001}, "0.01"},
	} {
		if got := testModel(t, c.model).Bound(c.demand, Terms{}); got.String() != c.want {
			t.Errorf("%s: got %v, want %s", c.name, got, c.want)
		}
	}
}

// eachDemand calls check with seeded demands on every built-in model and some extreme ones.
func eachDemand(t *testing.T, each int, check func(r *rand.Rand, k key, m *Model, d Demand, terms Terms)) {
	models := maps.Clone(Builtin().models)
	maps.Copy(models, testList(t).With([]Entry{
		{Provider: "custom", Model: "dearest", Input: new(maxDollars * Dollar)},
		{Provider: "custom", Model: "odd", Input: new(USD(1)), Output: new(USD(0)), CacheRead: new(USD(7))},
	}).models)
	maps.Copy(models, testList(t).models)
	r := rand.New(rand.NewPCG(1, 2))
	tiers := []string{"", "", "auto", "flex", "batch", "priority", "fast", "unheard-of"}
	for _, k := range slices.SortedFunc(maps.Keys(models), compareKeys) {
		for range each {
			d := Demand{
				Input: anySize(r), Output: anySize(r), ServiceTier: tiers[r.IntN(len(tiers))], Geography: []string{"", "us"}[r.IntN(2)],
				WritesCache: r.IntN(3) == 0, WritesCacheLong: r.IntN(4) == 0, Audio: r.IntN(4) == 0, Images: r.IntN(4) == 0,
				WebSearches: r.Int64N(3), FileSearches: r.Int64N(2), CodeSessions: r.Int64N(2),
			}
			terms := Terms{Regional: r.IntN(2) == 0, At: time.Unix(1_790_000_000+r.Int64N(2e7), 0)}
			check(r, k, models[k], d, terms)
		}
	}
}

func compareKeys(a, b key) int {
	return slices.Compare([]string{a.provider, a.model}, []string{b.provider, b.model})
}

func anySize(r *rand.Rand) int64 { return r.Int64N(1 << []int{4, 12, 19, 21, 62}[r.IntN(5)]) }

// usageWithin favours the extremes, where a bound would break.
func usageWithin(r *rand.Rand, m *Model, d Demand) dialect.Usage {
	take := func(from *int64, allowed bool) (n int64) {
		if allowed {
			n = []int64{0, *from, r.Int64N(*from + 1)}[r.IntN(3)]
		}
		*from -= n
		return n
	}
	u := dialect.Usage{
		CacheWriteLong: take(&d.Input, d.WritesCacheLong),
		CacheWrite:     take(&d.Input, d.WritesCache || d.WritesCacheLong || m.writesUnasked && m.cards[0].stated[cacheWrite]),
		CacheRead:      take(&d.Input, true),
		AudioInput:     take(&d.Input, d.Audio),
		AudioOutput:    take(&d.Output, d.Audio),
		ImageOutput:    take(&d.Output, d.Images || m.cards[0].stated[imageOutput]),
		WebSearches:    take(&d.WebSearches, true),
		FileSearches:   take(&d.FileSearches, true),
		CodeSessions:   take(&d.CodeSessions, true),
		ServiceTier:    []string{d.ServiceTier, "default"}[r.IntN(2)],
		Geography:      []string{d.Geography, "global"}[r.IntN(2)],
	}
	u.Input = u.AudioInput + take(&d.Input, true)
	u.Output = u.AudioOutput + u.ImageOutput + take(&d.Output, true)
	return u
}

func TestCostNeverExceedsBound(t *testing.T) {
	eachDemand(t, 100, func(r *rand.Rand, k key, m *Model, d Demand, terms Terms) {
		u := usageWithin(r, m, d)
		cost, _ := m.Cost(&u, terms)
		if bound := m.Bound(d, terms); cost < 0 || cost > bound || bound > ceiling {
			t.Fatalf("%v: cost %v, bound %v\n%+v\n%+v\n%+v", k, cost, bound, d, u, terms)
		}
	})
}

func TestOutputWithinIsTheLargestLimitThatFits(t *testing.T) {
	eachDemand(t, 5, func(r *rand.Rand, k key, m *Model, d Demand, terms Terms) {
		budget := USD(r.Int64N(int64(10 * Dollar)))
		d.Output = m.OutputWithin(budget, d, terms)
		if d.Output > 0 && m.Bound(d, terms) > budget {
			t.Fatalf("%v: %+v does not fit %v", k, d, budget)
		}
		if d.Output++; d.Output <= math.MaxInt32 && m.Bound(d, terms) <= budget {
			t.Fatalf("%v: %+v would also fit %v", k, d, budget)
		}
	})
}

func BenchmarkPricingACall(b *testing.B) {
	l, u, terms := Builtin(), dialect.Usage{Input: 900, CacheRead: 100, Output: 50}, Terms{At: time.Now()}
	for b.Loop() {
		m := l.Find("openai", "gpt-5.4")
		m.Bound(Demand{Input: 1000, Output: 100}, terms)
		m.Cost(&u, terms)
	}
}
