package price

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/dialect"
)

func TestFindKnowsAModelByItsOtherNames(t *testing.T) {
	for _, c := range [][3]string{
		{"openai", "gpt-4o-mini-2024-07-18", "gpt-4o-mini"},
		{"openai", "GPT-4o", "gpt-4o"},
		{"openai", "gpt-4o-2024-05-13", "gpt-4o-2024-05-13"}, // dearer than its family
		{"anthropic", "claude-sonnet-4-5-20250929", "claude-sonnet-4-5"},
		{"anthropic", "claude-sonnet-4-0", "claude-sonnet-4"},
		{"azure", "gpt-5.4-2026-03-05", "gpt-5.4"},
		{"gemini", "models/gemini-2.0-flash-001", "gemini-2.0-flash"},
		{"vertex", "claude-opus-4-5@20251101", "claude-opus-4-5"},
		{"vertex", "projects/p/locations/eu/publishers/google/models/gemini-2.5-pro", "gemini-2.5-pro"},
		{"bedrock", "eu.anthropic.claude-opus-4-5-20251101-v1:0", "anthropic.claude-opus-4-5"},
		{"bedrock", "global.anthropic.claude-opus-4-5-20251101-v1:0", "global.anthropic.claude-opus-4-5"},
		{"bedrock", "global.amazon.nova-pro-v1:0", "amazon.nova-pro"},
		{"bedrock", "arn:aws:bedrock:us-east-1:1:inference-profile/us.amazon.nova-pro-v1:0", "amazon.nova-pro"},
	} {
		if got, want := Builtin().Find(c[0], c[1]), Builtin().exact(c[0], c[2]); got == nil || got != want {
			t.Errorf("%s %s is not priced as %s", c[0], c[1], c[2])
		}
	}
}

func TestFindLeavesLookalikesUnpriced(t *testing.T) {
	for _, c := range [][2]string{
		{"openai", ""}, {"openai", "-20250101"}, {"openai", "gpt-4o-pro"}, {"openai", "gpt-5-nano-max"},
		{"openai", "gpt-4o-mini-99999999"}, {"openai", "ft:gpt-4.1:acme::x"}, {"openai", "whisper-1"},
		{"anthropic", "claude-sonnet-4-9"}, {"anthropic", "claude-opus-4-6-fast"}, {"gemini", "tunedModels/mine"},
		{"bedrock", "amazon.nova-pro-v2:0"}, {"bedrock", "us-gov.amazon.nova-pro-v1:0"},
		{"bedrock", "arn:aws:bedrock:us-east-1:1:custom-model/amazon.nova-pro-v1:0"},
		{"openrouter", "openai/gpt-4o-mini:online"}, {"openrouter", "openrouter/auto"},
		{"custom", "gpt-4o"}, {"hosted", "llama"},
	} {
		if Builtin().Find(c[0], c[1]) != nil {
			t.Errorf("%s %q has a price", c[0], c[1])
		}
	}
}

func TestFindDoesNotAllocate(t *testing.T) {
	l := Builtin().With(entries(t, `[{"provider":"openai","model":"mine","input":1}]`))
	if n := testing.AllocsPerRun(10, func() {
		l.Find("openai", "gpt-4o-2024-08-06")
		l.Find("bedrock", "eu.anthropic.claude-opus-4-5-20251101-v1:0")
		l.Find("ollama", "qwen3")
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func entries(t *testing.T, text string) (list []Entry) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &list); err != nil {
		t.Fatal(err)
	}
	return list
}

func wantCost(t *testing.T, m *Model, u dialect.Usage, want string, wantCautious bool) {
	t.Helper()
	if cost, cautious := m.Cost(&u, Terms{}); cost.String() != want || cautious != wantCautious {
		t.Errorf("%+v: got %v, cautious %t; want %s, %t", u, cost, cautious, want, wantCautious)
	}
}

func TestSelfHostedModelsAreFreeUnlessPriced(t *testing.T) {
	l := Builtin().With(entries(t, `[{"provider":"vllm","model":"Qwen/Big","input":1,"output":2}]`))
	wantCost(t, l.Find("ollama", "qwen3"), dialect.Usage{Input: 9, CacheRead: 9, AudioInput: 9, Output: 9, ServiceTier: "default"}, "0", false)
	wantCost(t, l.Find("vllm", "Qwen/Big"), dialect.Usage{Input: 1000, Output: 1000}, "0.003", false)
}

func TestAnOverlayOverridesAndLeavesTheListBeneathAlone(t *testing.T) {
	base := testList(t)
	operator := base.With(entries(t, `[{"provider":"anthropic","model":"claude","input":2,"output":10,"max_output_tokens":100}]`))
	tenant := operator.With(entries(t, `[{"provider":"anthropic","model":"claude","input":1,"output":5,"cache_read":0},
		{"provider":"anthropic","model":"added","input":1},{"provider":"anthropic","model":"no-input"}]`))

	for l, want := range map[*List]string{base: "0.003", operator: "0.002", tenant: "0.001"} {
		wantCost(t, l.Find("anthropic", "claude-20260101"), dialect.Usage{Input: 1000}, want, false)
	}
	m := tenant.Find("anthropic", "claude")
	if m.ContextWindow != 1_000_000 || m.MaxOutput != 100 {
		t.Errorf("inherited limits are %d and %d", m.ContextWindow, m.MaxOutput)
	}
	wantCost(t, m, dialect.Usage{WebSearches: 1}, "0.01", false)
	wantCost(t, m, dialect.Usage{CacheRead: 1000}, "0", false)
	wantCost(t, operator.Find("anthropic", "claude"), dialect.Usage{CacheRead: 1000}, "0.002", true)
	if got := tenant.Models("anthropic"); !slices.Equal(got, []string{"added", "claude"}) {
		t.Errorf("models are %q", got)
	}
}

func TestAnEntryCoversMediaUnlessTheyAreKnownToCostMore(t *testing.T) {
	l := testList(t).With(entries(t, `[{"provider":"openai","model":"plain","input":2},{"provider":"openai","model":"media","input":2},
		{"provider":"openai","model":"mine","input":2,"audio_input":3}]`))
	for model, want := range map[string]string{"plain": "0.002", "media": "0.01", "mine": "0.003"} {
		wantCost(t, l.Find("openai", model), dialect.Usage{Input: 1000, AudioInput: 1000}, want, false)
	}
}

func TestVersionNamesThePriceUsed(t *testing.T) {
	version := func(rates string) string {
		return testList(t).With(entries(t, `[{"provider":"p","model":"m",`+rates+`}]`)).Find("p", "m").Version
	}
	one := version(`"input":1`)
	if !strings.HasPrefix(one, "custom-") || one != version(`"input":1.0`) || one == version(`"input":1,"output":0`) {
		t.Errorf("%s does not follow the entry's meaning", one)
	}
	if got := testModel(t, "plain").Version; got != "catalogue-2026-01-01" {
		t.Errorf("the catalogue's version is %s", got)
	}
}

func TestValidateNamesWhatIsMissing(t *testing.T) {
	for want, e := range map[string]Entry{
		"provider":       {Model: "m", Input: new(Dollar)},
		"needs input":    {Provider: "p", Model: "m", Output: new(Dollar)},
		"context_window": {Provider: "p", Model: "m", Input: new(Dollar), ContextWindow: -1},
	} {
		if err := e.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
