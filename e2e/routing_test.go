package e2e

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

const toOthers = `{actions: {fallbacks: [{provider: openai, model: gpt-4o}, {provider: anthropic, model: claude-sonnet-4-5}]}}`

// failing makes the named providers, as the simulator calls them, answer with a fault.
func failing(w *rig.Weir, faults map[string]sim.Reply) {
	w.Sim.Respond(func(c sim.Call) sim.Reply { return faults[c.Provider] })
}

var down = sim.Reply{Fault: sim.ServerError}

func servedBy(t *testing.T, r *rig.Response, want string) {
	t.Helper()
	if got := r.Expect(200).Header.Get("X-AIG-Provider") + "/" + r.Header.Get("X-AIG-Model"); got != want {
		t.Errorf("served by %s, want %s", got, want)
	}
}

func TestTheFirstMatchingRuleWins(t *testing.T) {
	t.Parallel()
	w := rig.Config{Rules: `
        {conditions: [{field: "meta:tier", op: eq, value: gold}, {field: model, op: prefix, value: gpt-}], actions: {provider: custom, model: gold}},
        {conditions: [{field: "header:x-team", op: regex, value: "^leg(al)?$"}], actions: {model: claude-sonnet-4-5}},
        {conditions: [{field: "header:x-team", op: exists}, {field: provider, op: neq, value: custom}], actions: {provider: custom}},
        {conditions: [{field: model, op: suffix, value: -mini}, {field: model, op: contains, value: 4o}], actions: {provider: custom, model: mini}}`,
	}.Run(t)
	servedBy(t, w.Chat("openai/gpt-4o-mini", "x-aig-meta-tier", "gold", "x-team", "legal"), "custom/gold")
	servedBy(t, w.Chat("gpt-4o-mini", "x-aig-meta-tier", "silver", "x-team", "legal"), "anthropic/claude-sonnet-4-5")
	servedBy(t, w.Chat("gpt-4o-mini", "x-team", "sales"), "custom/gpt-4o-mini")
	servedBy(t, w.Chat("gpt-4o-mini"), "custom/mini")
	servedBy(t, w.Chat("gpt-4o"), "openai/gpt-4o")
}

func TestARuleThatChangesOnlyTheModelKeepsTheProviderThatTheCallerChose(t *testing.T) {
	t.Parallel()
	w := rig.Config{
		Credentials: rig.Credential("openai", "") + rig.Credential("azure", "") + rig.Credential("ollama", "") + rig.Credential("openrouter", ""),
		Rules: `
        {conditions: [{field: model, op: eq, value: gpt-4o}], actions: {model: gpt-4o-mini}},
        {conditions: [{field: model, op: eq, value: llama2}], actions: {model: llama3}},
        {conditions: [{field: model, op: eq, value: any}], actions: {model: openrouter/auto}},
        {conditions: [{field: model, op: eq, value: retired}], actions: {model: openai/gpt-4o}}`,
	}.Run(t)
	servedBy(t, w.Chat("azure/gpt-4o"), "azure/gpt-4o-mini")
	servedBy(t, w.Chat("ollama/llama2"), "ollama/llama3")
	servedBy(t, w.Chat("gpt-4o"), "openai/gpt-4o-mini")
	servedBy(t, w.Chat("azure/retired"), "openai/gpt-4o")
	servedBy(t, w.Chat("azure/any"), "openrouter/openrouter/auto")
}

func TestADeploymentNamedProdIsNoProModel(t *testing.T) {
	t.Parallel()
	w := rig.Config{Credentials: rig.Credential("azure", "")}.Run(t)
	w.Post(chatPath, rig.ChatBody("azure/gpt-4o-prod", `"stop":["x"]`)).Expect(200)
	w.Post(chatPath, rig.ChatBody("azure/gpt-5-pro", `"stop":["x"]`)).Refused(400, "model_capability_mismatch", "stop sequences")
}

func TestOpenRoutersOwnRoutersKeepTheirWholeNames(t *testing.T) {
	t.Parallel()
	w := rig.Config{Credentials: rig.Credential("openrouter", ""), Token: `models: [openrouter/auto]`}.Run(t)
	servedBy(t, w.Chat("openrouter/auto"), "openrouter/openrouter/auto")
	servedBy(t, w.Chat("openrouter/openrouter/auto"), "openrouter/openrouter/auto")
	w.Chat("openrouter/free").Refused(403, "forbidden")
	servedBy(t, w.Chat("openrouter/free:online", rig.Bearer(rig.Token2)...), "openrouter/openrouter/free:online")
}

func TestAResponsesCallerReachesOpenRouterInItsOwnDialect(t *testing.T) {
	t.Parallel()
	w := rig.Config{Credentials: rig.Credential("openrouter", "")}.Run(t)
	for _, stream := range []bool{false, true} {
		r := w.Post("/openrouter/responses", fmt.Sprintf(`{"model":"openai/gpt-4o-mini","input":"Hello","stream":%t}`, stream))
		w.Entry(r.Expect(200, "output_text").Header).Has("status", 200, "usage_estimated", false)
	}
	if path := w.Sim.Calls()[0].Path; !strings.HasSuffix(path, "/responses") {
		t.Errorf("the call went to %s", path)
	}
}

func TestABadRuleIsRefusedAndTheRunningOnesStay(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	rules := "/gateways/" + w.GatewayID() + "/rules"
	first := "/rules/" + w.Admin("POST "+rules, `{"actions":{"model":"custom/first"}}`).Expect(201).ID()
	w.Admin("POST "+rules, `{"actions":{"model":"custom/second"}}`).Expect(201).Has("position", 2)
	for body, field := range map[string]string{
		`{"conditions":[{"field":"model","op":"regex","value":"(["}],"actions":{"model":"x"}}`:    "conditions[0].value",
		`{"conditions":[{"field":"colour","op":"eq","value":"x"}],"actions":{"model":"x"}}`:       "conditions[0].field",
		`{"conditions":[{"field":"provider","op":"eq","value":"opnai"}],"actions":{"model":"x"}}`: "conditions[0].value",
		`{"actions":{"provider":"nobody"}}`:                                                       "actions.provider",
		`{"actions":{"fallbacks":[{"model":"x"}]}}`:                                               "actions.fallbacks[0].provider",
		`{"actions":{"load_balance":{"targets":[]}}}`:                                             "actions.load_balance.targets",
	} {
		w.Admin("POST "+rules, body).Expect(400).Has("error.fields.0.field", field)
		w.Admin("PATCH "+first, body).Expect(400).Has("error.fields.0.field", field)
	}
	servedBy(t, w.Chat("any"), "custom/first")
	w.Admin("PATCH "+first, `{"position":3}`).Expect(200)
	servedBy(t, w.Chat("any"), "custom/second")
}

func TestTheChainIsWalkedAfterRetriesAndOnlyForChosenRefusals(t *testing.T) {
	t.Parallel()
	w := rig.Config{Rules: toOthers, Gateway: "retry_count: 1, failover_on: [provider_rate_limited], budget_usd: 5"}.Run(t)
	failing(w, map[string]sim.Reply{"compatible": down, "openai": {Fault: sim.RateLimited}})
	r := w.Chat("custom/m")
	servedBy(t, r, "anthropic/claude-sonnet-4-5")
	w.Entry(r.Header).Has("attempts.#.provider", `["custom","custom","openai","anthropic"]`, "attempts.#.status", "[500,500,429,200]", "model", "claude-sonnet-4-5")

	failing(w, map[string]sim.Reply{"compatible": {Fault: sim.ContentFiltered}})
	w.Entry(w.Chat("custom/m").Expect(400).Header).Has("attempts.#", 1)
	failing(w, map[string]sim.Reply{"compatible": down, "openai": down, "anthropic": {Fault: sim.Overloaded}})
	w.Entry(w.Chat("custom/m").Refused(502, "all_providers_failed", "custom", "openai", "anthropic").Header).Has("attempts.#", 6, "cost_usd", 0)
	w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Status: 413, Raw: []byte("too large")} })
	w.Entry(w.Chat("custom/m").Refused(413, "request_too_large").Header).Has("attempts.#", 3)
	w.Spend().Has("held_usd", 0)
}

func TestAStreamFailsOverUnseenUntilItsFirstContent(t *testing.T) {
	t.Parallel()
	w := rig.Config{Rules: toOthers, Gateway: "retry_count: 0"}.Run(t)
	early := sim.Reply{Fault: sim.Overloaded, FaultAfter: sim.BeforeContent}
	openings := regexp.MustCompile(`event: message_start|event: response.created|"delta":\{[^}]*"role":"assistant"`)
	for dialect := range streams {
		failing(w, map[string]sim.Reply{"compatible": early, "openai": {CutAfter: 1}})
		r := stream(w, dialect, "custom/m")
		if servedBy(t, r, "anthropic/claude-sonnet-4-5"); len(openings.FindAllString(r.Body, -1)) != 1 && dialect != "gemini" || strings.Contains(r.Body, "overloaded") {
			t.Errorf("%s: %s", dialect, r.Body)
		}
		failing(w, map[string]sim.Reply{"compatible": early, "openai": early, "anthropic": early})
		stream(w, dialect, "custom/m").Refused(502, "all_providers_failed")

		failing(w, map[string]sim.Reply{"compatible": {Fault: sim.Overloaded, FaultAfter: 1}})
		w.Entry(stream(w, dialect, "custom/m").Expect(200, "provider_error").Header).Has("attempts.#", 1)
	}
}

func TestKeepAlivesDoNotTieAStreamToAProviderThatThenFails(t *testing.T) {
	t.Parallel()
	w := rig.Config{Rules: toOthers, Gateway: "retry_count: 0, keepalive_ms: 10"}.Run(t)
	late := sim.Reply{Fault: sim.Overloaded, FaultAfter: sim.BeforeContent, Delay: 300 * time.Millisecond}
	for dialect := range streams {
		failing(w, map[string]sim.Reply{"compatible": late})
		r := stream(w, dialect, "custom/m").Expect(200, "simulated")
		if w.Entry(r.Header).Has("status", 200, "provider", "openai"); strings.Count(r.Body, "event: message_start")+strings.Count(r.Body, "event: response.created") > 1 {
			t.Errorf("%s: %s", dialect, r.Body)
		}
		failing(w, map[string]sim.Reply{"compatible": late, "openai": down, "anthropic": down})
		w.Entry(stream(w, dialect, "custom/m").Expect(200, "all_providers_failed").Header).Has("status", 502, "attempts.#", 3)
	}
}

func TestAResponseThatWasOnlyOpenedAndKeptAliveStillFailsOver(t *testing.T) {
	t.Parallel()
	w := rig.Config{Rules: "{actions: {fallbacks: [{provider: anthropic, model: claude-sonnet-4-5}]}}", Gateway: "retry_count: 0, keepalive_ms: 10"}.Run(t)
	failing(w, map[string]sim.Reply{"openai": {CutAfter: 2, Pace: 200 * time.Millisecond}})
	r := stream(w, "responses", "gpt-4o").Expect(200, "event: keepalive", "simulated", "event: response.completed")
	if w.Entry(r.Header).Has("status", 200, "provider", "anthropic"); strings.Count(r.Body, "event: response.created") != 1 {
		t.Errorf("got %s", r.Body)
	}
}

func TestAFallbackObeysTheAllowListAndTheBudget(t *testing.T) {
	t.Parallel()
	w := rig.Config{Rules: toOthers, Gateway: "retry_count: 0", Token: "models: [m, claude-sonnet-4-5]"}.Run(t)
	failing(w, map[string]sim.Reply{"compatible": down})
	w.Entry(w.Chat("custom/m").Expect(200).Header).Has("attempts.#.provider", `["custom","anthropic"]`)

	dear := "prices: [{provider: openai, model: gpt-4o, input: 1, output: 1000}]"
	w.Restart(rig.Config{Rules: toOthers, Gateway: "retry_count: 0", Token: "models: [m, gpt-4o], budget_usd: 0.1", Tenant: dear}.String())
	w.Entry(w.Chat("custom/m").Refused(502, "all_providers_failed").Header).Has("attempts.#.provider", `["custom"]`)
}

func TestWithTheEUProviderDownNoByteLeavesTheEU(t *testing.T) {
	t.Parallel()
	w := rig.Config{
		Gateway: "residency: eu, retry_count: 0", Rules: toOthers,
		Credentials: rig.Credential("custom", "zone: eu") + rig.Credential("openai", "zone: us") + rig.Credential("anthropic", ""),
	}.Run(t)
	probes := len(w.Sim.Requests())
	w.Entry(w.Chat("custom/m").Expect(200).Header).Has("attempts.0.zone", "eu")
	failing(w, map[string]sim.Reply{"compatible": down})
	w.Chat("custom/m").Expect(502)
	stream(w, "messages", "custom/m").Expect(502)
	w.Post("/compat/embeddings", `{"model":"custom/m","input":"a"}`).Expect(502)
	w.Chat("gpt-4o").Refused(403, "data_residency_blocked", "us")
	w.Post("/compat/messages/count_tokens", rig.ChatBody("claude-sonnet-4-5", "")).Refused(403, "data_residency_blocked", "unknown")
	w.Get("/openai/models").Refused(403, "data_residency_blocked")
	w.Get("/compat/models").Expect(200)
	for _, request := range w.Sim.Requests()[probes:] {
		if request.Provider != "compatible" {
			t.Errorf("%s was reached", request.Path)
		}
	}

	w.Admin("POST /gateways/"+w.GatewayID()+"/dry-run", `{"model":"custom/m"}`).Expect(200).Has(
		"candidates.#.eligible", "[true,false,false]", "candidates.#.zone", `["eu","us","unknown"]`, "candidates.1.refusal.code", "data_residency_blocked")
}

func TestTheOperatorsKeysServeOnlyAsTheTenantAndTheOperatorAllow(t *testing.T) {
	t.Parallel()
	config := rig.Config{Gateway: "retry_count: 0", Top: `providers:
  - {provider: hosted, base_url: "${SIM}/compatible/v1", secret: operators-key, tenants: [acme]}
  - {provider: openai, base_url: "${SIM}/openai/v1", secret: operators-key}
  - {provider: mistral, base_url: "${SIM}/mistral/v1", secret: operators-key, tenants: [others]}`}
	w := config.Run(t)
	w.Sim.Respond(func(c sim.Call) sim.Reply {
		if c.Key == rig.Key {
			return down
		}
		return oneCent
	})
	servedBy(t, w.Chat("hosted/llama"), "hosted/llama")
	w.Chat("gpt-4o").Refused(502, "provider_error")

	config.Tenant = "allow_spillover: true, prices: [{provider: openai, model: gpt-4o, input: 0, output: 0}]"
	w.Restart(config.String())
	w.Entry(w.Chat("gpt-4o").Expect(200).Header).Has("attempts.#.status", "[500,200]", "cost_usd", 0.002)
	w.Chat("mistral-small-latest").Refused(424, "provider_key_missing")
	w.Admin("GET /gateways/"+w.GatewayID()+"/credentials").Has("items.#", 3)
}

func TestBalancingFollowsWeightsAndSticksToSessions(t *testing.T) {
	t.Parallel()
	targets := `targets: [{provider: custom, model: a, weight: 0.75}, {provider: openai, model: b, weight: 0.25}, {provider: anthropic, model: standby, weight: 0}]`
	w := rig.Config{Gateway: "retry_count: 0", Rules: fmt.Sprintf(`
        {conditions: [{field: model, op: eq, value: turns}], actions: {load_balance: {strategy: round_robin, %s}}},
        {actions: {load_balance: {sticky: {field: "header:x-session", ttl: 600}, %[1]s}}}`, targets)}.Run(t)
	count := func(n int, model string, headers ...string) map[string]int {
		counts := map[string]int{}
		for range n {
			counts[w.Chat(model, headers...).Expect(200).Header.Get("X-AIG-Model")]++
		}
		return counts
	}
	if got := count(8, "turns"); got["a"] != 6 || got["b"] != 2 {
		t.Errorf("in turns: %v", got)
	}
	if got := count(200, "any"); got["a"] < 115 || got["b"] < 15 || len(got) != 2 { // five deviations from 150 and 50
		t.Errorf("at random: %v", got)
	}
	for session := range 10 {
		if got := count(8, "any", "x-session", fmt.Sprint(session)); len(got) != 1 {
			t.Errorf("session %d: %v", session, got)
		}
	}
	failing(w, map[string]sim.Reply{"compatible": down, "openai": down})
	servedBy(t, w.Chat("any", "x-session", "0"), "anthropic/standby")
}

func TestTheBreakerOpensOnFailuresNotOnDeparturesAndClosesOnOneTrial(t *testing.T) {
	t.Parallel()
	w := rig.Config{Rules: toOthers, Gateway: "retry_count: 0, circuit_breaker: {enabled: true, failure_threshold: 2, window_sec: 600, cooldown_ms: 2000}"}.Run(t)
	state := func() string {
		return w.Admin("GET /gateways/" + w.GatewayID() + "/circuit-breaker").Get(`items.#(provider=="custom").state`).String()
	}
	for range 3 {
		ctx, leave := context.WithCancel(t.Context())
		w.Sim.Respond(func(c sim.Call) sim.Reply { leave(); <-c.Done; return down })
		_, _ = w.Open(ctx, "POST", w.URL+rig.Gateway+chatPath, rig.ChatBody("custom/m", ""), rig.Bearer(rig.Token)...)
	}
	w.Entries(3)
	failing(w, map[string]sim.Reply{"compatible": down})
	for _, want := range []string{"closed", "open"} {
		if servedBy(t, w.Chat("custom/m"), "openai/gpt-4o"); state() != want {
			t.Fatalf("the breaker is %s, want %s", state(), want)
		}
	}

	rig.Eventually(t, "the cooldown should end", func() bool { return state() == "half_open" })
	trial, release := make(chan *rig.Response), make(chan struct{})
	w.Sim.Respond(func(c sim.Call) sim.Reply {
		if c.Provider == "compatible" {
			trial <- nil
			<-release
		}
		return sim.Reply{}
	})
	go func() { trial <- w.Chat("custom/m") }()
	<-trial
	for range 5 {
		servedBy(t, w.Chat("custom/m"), "openai/gpt-4o")
	}
	close(release)
	if servedBy(t, <-trial, "custom/m"); state() != "closed" {
		t.Errorf("after an answer the breaker is %s", state())
	}
}

func TestAWebSearchGoesOnlyToATargetThatCanRunIt(t *testing.T) {
	t.Parallel()
	w := rig.Config{Rules: `{conditions: [{field: model, op: eq, value: chain}], actions: {provider: custom, model: m, fallbacks: [{provider: anthropic, model: claude-sonnet-4-5}]}}`}.Run(t)
	const search = `"tools":[{"type":"web_search_20250305","name":"web_search"}]`
	w.Post("/compat/messages", rig.ChatBody("custom/m", search)).Refused(400, "web_search_not_supported")
	servedBy(t, w.Post("/compat/messages", rig.ChatBody("chain", search)), "anthropic/claude-sonnet-4-5")
}

func TestAGatewayMayDeclareAPriceForModelsThatHaveNone(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "budget_usd: 1, fallback_price: {input: 10, output: 100}"}.Run(t)
	w.Sim.Script(oneCent, oneCent)
	w.Entry(w.Chat("custom/mystery").Expect(200).Header).Has("cost_usd", 0.02, "cost_cautious", true)
	w.Entry(w.Chat("custom/m").Expect(200).Header).Has("cost_usd", 0.01, "cost_cautious", "")
}
