package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

func cached(t *testing.T, r *rig.Response, want string) *rig.Response {
	t.Helper()
	if got := r.Expect(200).Header.Get("X-AIG-Cache"); got != want {
		t.Errorf("X-AIG-Cache is %q, want %q", got, want)
	}
	return r
}

func TestAnEqualRequestIsAnsweredFromTheCacheAndTheSavingIsLogged(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "cache_ttl: 600, rate_limit: {requests: 100}"}.Run(t)
	w.Sim.Script(down, down, down, oneCent)
	w.Chat("custom/m").Expect(502)
	first := cached(t, w.Chat("custom/m"), "MISS")
	hit := cached(t, w.Post(chatPath, `{"messages": [{"content": "Hell\u006f", "role": "user"}], "max_tokens": 200, "model": "custom/m"}`), "HIT")
	if hit.Body != first.Body || hit.Header.Get("X-RateLimit-Remaining") != "97" {
		t.Errorf("%v: %s", hit.Header, hit.Body)
	}
	w.Entry(hit.Header).Has("cost_usd", 0, "saved_usd", 0.01, "cached_from", first.Header.Get("X-Request-Id"), "attempts.#", 0, "request.messages.0.content", "Hello", "response.id", first.ID())
	w.Spend().Has("spent_usd", 0.01)
	once, twice := cached(t, w.Chat("custom/m"), "HIT"), cached(t, w.Chat("custom/m"), "HIT")
	w.Entry(twice.Header).Has("payloads_of", once.Header.Get("X-Request-Id"), "request.messages.0.content", "Hello", "response.id", first.ID())

	cached(t, w.Post(chatPath, rig.ChatBody("custom/m", `"temperature":0.5`)), "MISS")
	cached(t, w.Chat("custom/m", "x-aig-skip-cache", "true"), "")
	cached(t, w.Chat("custom/m", "Cache-Control", "max-age=0, No-Cache"), "")
	for dialect := range streams {
		first := cached(t, stream(w, dialect, "claude-sonnet-4-5"), "MISS")
		again := cached(t, stream(w, dialect, "claude-sonnet-4-5"), "HIT")
		if again.Body != first.Body || again.Header.Get("Content-Type") != first.Header.Get("Content-Type") {
			t.Errorf("%s was replayed as %s", dialect, again.Body)
		}
		w.Entry(again.Header).Expect(200, "simulated answer")
	}

	w.Sim.Script(sim.Reply{Fault: sim.ServerError, FaultAfter: 1})
	stream(w, "chat", "custom/m").Expect(200, "provider_error")
	cached(t, stream(w, "chat", "custom/m"), "MISS")
}

func TestAnEmptyOrFilteredAnswerIsNotGivenAgain(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "cache_ttl: 600"}.Run(t)
	w.Sim.Script(sim.Reply{Empty: true}, sim.Reply{Stop: sim.StopFilter})
	for _, want := range []string{"MISS", "MISS", "MISS", "HIT"} {
		cached(t, w.Chat("custom/m"), want)
	}
}

func TestCachedAnswersAreSharedOnlyWhenTheGatewaySaysSoAndPolicyAllows(t *testing.T) {
	t.Parallel()
	config, second := rig.Config{Gateway: "cache_ttl: 600, retry_count: 0", Rules: toOthers, Token: "models: [m]"}, rig.Bearer(rig.Token2)
	w := config.Run(t)
	cached(t, w.Chat("custom/m", second...), "MISS")
	cached(t, w.Chat("custom/m"), "MISS")
	cached(t, w.Chat("custom/m", second...), "HIT")

	config.Gateway += ", cache_scope: gateway"
	w.Restart(config.String())
	cached(t, w.Chat("custom/m", second...), "MISS")
	cached(t, w.Chat("custom/m"), "HIT")
	w.Chat("gpt-4o", second...).Expect(200)
	w.Chat("gpt-4o").Refused(403, "forbidden")

	w.Sim.Script(down) // so this answer is the fallback's, which the first token may not use
	other := rig.ChatBody("custom/m", `"seed":1`)
	servedBy(t, w.Post(chatPath, other, second...), "openai/gpt-4o")
	servedBy(t, cached(t, w.Post(chatPath, other), "MISS"), "custom/m")
}

func TestNoCachedAnswerLeavesItsGateway(t *testing.T) {
	t.Parallel()
	gateway := func(slug, token string) string {
		return fmt.Sprintf(`{slug: %s, credentials: [%s], tokens: [{label: a, secret: "${TOKEN}%s"}],
      config: {cache_ttl: 600, cache_scope: gateway, semantic_cache: {enabled: true, embedding_model: text-embedding-3-small}}}`, slug, rig.Credential("openai", ""), token)
	}
	w := rig.Start(t, rig.Options{Config: fmt.Sprintf("tenants: [{slug: a, gateways: [%s, %s]}, {slug: b, gateways: [%s]}]", gateway("x", "a/x"), gateway("y", "a/y"), gateway("x", "b/x"))})
	for _, place := range []string{"a/x", "a/y", "b/x"} {
		for _, want := range []string{"MISS", "HIT"} {
			cached(t, w.Do("POST", w.URL+"/v1/"+place+chatPath, rig.ChatBody("gpt-4o", ""), rig.Bearer(rig.Token+place)...), want)
		}
	}
}

func TestIdenticalCallsInFlightShareOneUpstreamCall(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "cache_ttl: 600"}.Run(t)
	w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Usage: oneCent.Usage, Delay: 300 * time.Millisecond} })
	served := burst(t, 40, func() *rig.Response { return w.Chat("custom/m") }) + burst(t, 40, func() *rig.Response { return stream(w, "chat", "custom/m") })
	if calls := len(w.Sim.Calls()); served != 80 || calls != 2 {
		t.Errorf("%d served by %d calls", served, calls)
	}
	w.Spend().Has("spent_usd", 0.02)
}

func TestASimilarQuestionHitsOnlyIfAllElseIsEqual(t *testing.T) {
	t.Parallel()
	config := rig.Config{Gateway: "semantic_cache: {enabled: true, embedding_model: text-embedding-3-small}", Token: "rate_limit: {concurrent: 1}"}
	w := config.Run(t)
	w.Sim.Respond(func(c sim.Call) sim.Reply {
		if !strings.HasSuffix(c.Path, "/embeddings") {
			return sim.Reply{}
		}
		vector := "[0,1,0]"
		if body := string(c.Body); strings.Contains(body, "safe") { // as close as real embeddings put these
			vector = fmt.Sprintf("[1,0,0.0%d]", len(body))
		}
		return sim.Reply{Raw: []byte(`{"data":[{"index":0,"embedding":` + vector + `}],"usage":{"prompt_tokens":50,"total_tokens":50}}`)}
	})
	ask := func(question, more string, headers ...string) *rig.Response {
		return w.Post(chatPath, strings.Replace(rig.ChatBody("custom/m", more), "Hello", question, 1), headers...)
	}
	first := cached(t, ask("Is 5 mg safe?", ""), "MISS")
	hit := cached(t, ask("Would you say that 5 mg is safe?", ""), "SEMANTIC_HIT")
	if hit.Body != first.Body || !strings.HasPrefix(hit.Header.Get("X-AIG-Similarity"), "0.99") {
		t.Errorf("%v: %s", hit.Header, hit.Body)
	}
	w.Entry(hit.Header)
	w.Entries(4).Has("items.0.endpoint", "embeddings", "items.0.parent_id", hit.Header.Get("X-Request-Id"), "items.0.cost_usd", "0.000001")

	for _, question := range []string{"What is 5 squared?", "Is 5 mg not safe?", "Is 50 mg safe?"} {
		cached(t, ask(question, ""), "MISS")
	}
	cached(t, ask("Is 5 mg safe?", `"temperature":1`), "MISS")
	cached(t, ask("Is 5 mg safe?", `"stream":true`), "MISS")
	cached(t, ask("Is 5 mg safe?", "", rig.Bearer(rig.Token2)...), "MISS")
	same := strings.Replace(rig.ChatBody("custom/m", ""), "Hello", "Is 5 mg safe?", 1)
	for _, change := range [][2]string{
		{"custom/m", "custom/other"},
		{"[", `[{"role":"system","content":"You are a vet."},`},
		{"[", `[{"role":"user","content":"It is for a cat."},{"role":"assistant","content":"I see."},`},
		{"[", `[{"role":"user","content":"It is for a horse."},{"role":"assistant","content":"I see."},`},
	} {
		cached(t, w.Post(chatPath, strings.Replace(same, change[0], change[1], 1)), "MISS")
	}
	cached(t, w.Post(chatPath, same), "SEMANTIC_HIT")

	w.Restart(rig.Config{Gateway: config.Gateway + ", rate_limit: {requests: 2}"}.String())
	paid := len(w.Sim.Calls())
	if burst(t, 20, func() *rig.Response { return ask("Hello", "") }); len(w.Sim.Calls()) > paid+4 {
		t.Errorf("two admitted calls made %d upstream calls", len(w.Sim.Calls())-paid)
	}

	config.Gateway += ", residency: eu"
	config.Credentials = rig.Credential("custom", "zone: eu") + rig.Credential("openai", "")
	w.Restart(config.String())
	before := len(w.Sim.Calls())
	cached(t, ask("Is 5 mg safe?", ""), "MISS")
	if calls := w.Sim.Calls()[before:]; len(calls) != 1 || calls[0].Provider != "compatible" {
		t.Errorf("the embedding escaped the residency rule: %+v", calls)
	}
}

func TestRulesThatPreferOtherModelsShareNoAnswers(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "cache_ttl: 600", Rules: `
      {conditions: [{field: "header:x-tier", op: eq, value: gold}], actions: {provider: custom, model: large, fallbacks: [{provider: custom, model: small}]}},
      {conditions: [{field: "header:x-tier", op: eq, value: free}], actions: {provider: custom, model: small, fallbacks: [{provider: custom, model: large}]}},
      {conditions: [{field: model, op: eq, value: any}], actions: {load_balance: {strategy: round_robin, targets: [{provider: custom, model: small}, {provider: custom, model: large}]}}}`}.Run(t)
	servedBy(t, cached(t, w.Chat("any", "X-Tier", "free"), "MISS"), "custom/small")
	servedBy(t, cached(t, w.Chat("any", "X-Tier", "gold"), "MISS"), "custom/large")
	for _, want := range []string{"MISS", "HIT", "HIT"} {
		cached(t, w.Chat("any"), want)
	}
}

func TestATargetWhoseWeightIsTakenAwayAnswersNoMoreFromTheCache(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "cache_ttl: 600"}.Run(t)
	const balance = `{"actions":{"load_balance":{"targets":[{"provider":"custom","model":"old","weight":%d},{"provider":"custom","model":"new","weight":%d}]}}}`
	rule := w.Admin("POST /gateways/"+w.GatewayID()+"/rules", fmt.Sprintf(balance, 1, 0)).Expect(201).ID()
	servedBy(t, cached(t, w.Chat("any"), "MISS"), "custom/old")
	w.Admin("PATCH /rules/"+rule, fmt.Sprintf(balance, 0, 1)).Expect(200)
	servedBy(t, cached(t, w.Chat("any"), "MISS"), "custom/new")
}

func TestHeadersThatReachTheProviderTellRequestsApart(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "cache_ttl: 600"}.Run(t)
	ask := func(headers ...string) *rig.Response {
		return w.Post("/anthropic/v1/messages", rig.ChatBody("claude-sonnet-4-5", ""), headers...)
	}
	cached(t, ask(), "MISS")
	cached(t, ask("Anthropic-Novelty", "on"), "MISS")
	cached(t, ask("Anthropic-Novelty", "on", "X-Stainless-Retry-Count", "1"), "HIT")
}

func TestTheAnswerOfACallThatAnErasureOvertookIsNotKept(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "cache_ttl: 600"}.Run(t)
	erasure, request := "POST /tenants/"+w.TenantID()+"/end-users/erase", rig.ChatBody("custom/m", `"user":"ada"`)
	erase := sync.OnceValue(func() *rig.Response { return w.Admin(erasure, `{"end_user":"ada"}`) })
	w.Sim.Respond(func(sim.Call) sim.Reply {
		erase()
		return sim.Reply{}
	})
	for _, want := range []string{"MISS", "MISS", "HIT"} {
		cached(t, w.Post(chatPath, request), want)
	}
	erase().Expect(200)
}
