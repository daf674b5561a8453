package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

func raw(format string, args ...any) sim.Reply {
	return sim.Reply{Raw: fmt.Appendf(nil, format, args...)}
}

func TestAnImageThatAResponseDrawsIsHeldAndCharged(t *testing.T) {
	t.Parallel()
	w := rig.Config{Token: "budget_usd: 0.5"}.Run(t)
	const tools = `"tools":[{"type":"image_generation","model":"gpt-image-2"}]`
	draw := func(token string) *rig.Response {
		return w.Post("/compat/responses", `{"model":"gpt-5-nano","max_output_tokens":100,"input":"A cat",`+tools+`}`, rig.Bearer(token)...)
	}
	draw(rig.Token).Refused(429, "quota_exceeded")

	const response = `{"id":"resp_1","status":"completed",%s,"usage":{"input_tokens":0,"output_tokens":1000},
		"output":[{"type":"image_generation_call","id":"ig_1","quality":"medium","size":"1024x1024","result":"aW1n"}]%s}`
	w.Sim.Script(raw(response, tools, `,"tool_usage":{"image_gen":{"input_tokens":100,"output_tokens":1000,"total_tokens":1100}}`), raw(response, tools, ""))
	// The answer costs 0.40 USD a million, and the image model 5 in and 30 out.
	w.Entry(draw(rig.Token2).Expect(200).Header).Has("cost_usd", 0.0309, "usage_estimated", false, "side_calls.#.model", `["gpt-image-2"]`)
	w.Entry(draw(rig.Token2).Expect(200).Header).Has("cost_usd", 0.06184, "usage_estimated", true)
}

func TestAProvidersOwnFallbackIsAllowedHeldAndChargedAsTheModelThatItIs(t *testing.T) {
	t.Parallel()
	w := rig.Config{
		Credentials: rig.Credential("anthropic", "") + rig.Credential("openrouter", ""), Token: "budget_usd: 0.1, models: [cheap, dear]",
		Tenant: `prices: [{provider: anthropic, model: cheap, input: 0, output: 10}, {provider: anthropic, model: dear, input: 0, output: 1000},
			{provider: openrouter, model: cheap, input: 0, output: 10}, {provider: openrouter, model: dear, input: 0, output: 1000}]`,
	}.Run(t)
	ask := func(fallbacks, token string) *rig.Response {
		return w.Post("/anthropic/messages", rig.ChatBody("cheap", `"fallbacks":`+fallbacks), rig.Bearer(token)...)
	}
	ask(`"default"`, rig.Token).Refused(403, "forbidden", "claude-*")
	ask(`[{"model":"dear"}]`, rig.Token).Refused(429, "quota_exceeded")

	const message = `{"id":"msg_1","model":"cheap","content":[],"stop_reason":"end_turn","usage":{"output_tokens":100,"iterations":[
		{"type":"message","model":"cheap","output_tokens":%d},{"type":"fallback_message","model":"dear","output_tokens":100}]}}`
	w.Sim.Script(raw(message, 0), raw(message, 50))
	w.Entry(ask(`"default"`, rig.Token2).Expect(200).Header).Has("model", "dear", "requested_model", "cheap", "cost_usd", 0.1, "side_calls", "")
	w.Entry(ask(`"default"`, rig.Token2).Expect(200).Header).Has("cost_usd", 0.1005, "side_calls.#.model", `["cheap"]`)

	const completion = `{"id":"1","model":%q,"choices":[],"usage":{"prompt_tokens":0,"completion_tokens":100}}`
	for served, want := range map[string][]any{"dear": {"cost_usd", 0.1, "cost_cautious", ""}, "unpriced": {"cost_usd", 0.001, "cost_cautious", true}} {
		w.Sim.Script(raw(completion, served))
		r := w.Post("/openrouter/chat/completions", rig.ChatBody("cheap", `"models":["`+served+`"]`), rig.Bearer(rig.Token2)...)
		w.Entry(r.Expect(200).Header).Has(want...)
	}
}

const cheapAndDear = "prices: [{provider: anthropic, model: cheap, input: 1, output: 1}, {provider: anthropic, model: dear, input: 10, output: 100}]"

func TestAnAdvisorIsHeldForEachOfItsUses(t *testing.T) {
	t.Parallel()
	w := rig.Config{Token: "budget_usd: 1", Tenant: cheapAndDear}.Run(t)
	body := func(limits string) string {
		return rig.ChatBody("cheap", `"tools":[{"type":"advisor_20260301","name":"advisor","model":"dear"`+limits+`}]`)
	}
	ask := func(limits string) *rig.Response {
		return w.Post("/anthropic/messages", body(limits), "Anthropic-Beta", "advisor-tool-2026-03-01")
	}
	for _, limits := range []string{"", `,"max_uses":5,"max_tokens":2000`, `,"max_uses":9000000000000000000,"max_tokens":9000000000000000000`} {
		ask(limits).Refused(429, "quota_exceeded", "max_uses")
	}
	const twice, advice = `,"max_uses":2,"max_tokens":2000`, `{"type":"advisor_message","model":"dear","input_tokens":3000,"output_tokens":2000}`
	w.Post("/anthropic/messages/batches", `{"requests":[{"custom_id":"a","params":`+body(twice)+`}]}`).Refused(400, "invalid_request", "advisor")

	w.Sim.Script(raw(`{"id":"msg_1","content":[],"stop_reason":"end_turn","usage":{"output_tokens":100,"iterations":[%s,%[1]s]}}`, advice))
	w.Entry(ask(twice).Expect(200).Header).Has("cost_usd", 0.4601)
	ask(twice).Refused(429, "quota_exceeded")
	w.Spend().Has("spent_usd", 0.4601, "held_usd", 0)
}

func TestAnAdvisorGetsALimitOnItsUsesOnlyUnderABudget(t *testing.T) {
	t.Parallel()
	for token, uses := range map[string]string{"budget_usd: 100": `,"max_uses":3`, "": ""} {
		w := rig.Config{Token: token, Tenant: cheapAndDear}.Run(t)
		for asked, sent := range map[string]string{"": uses, `,"max_uses":4`: `,"max_uses":4`} {
			const tool = `"tools":[{"type":"advisor_20260301","name":"advisor","model":"dear","max_tokens":2000%s}]`
			w.Post("/anthropic/messages", rig.ChatBody("cheap", fmt.Sprintf(tool, asked)), "Anthropic-Beta", "advisor-tool-2026-03-01").Expect(200)
			calls := w.Sim.Calls()
			if got := string(calls[len(calls)-1].Body); !strings.Contains(got, fmt.Sprintf(tool, sent)) {
				t.Errorf("with %q the provider got %s", token, got)
			}
		}
	}
}

func TestClaudesRefusalIsChargedOnlyWhereAnthropicBillsIt(t *testing.T) {
	t.Parallel()
	w := rig.Config{Tenant: cheapAndDear}.Run(t)
	entry := func(more string, reply sim.Reply) *rig.Response {
		w.Sim.Script(reply)
		return w.Entry(w.Post("/anthropic/messages", rig.ChatBody("cheap", more)).Expect(200).Header)
	}
	const refusal = `{"id":"msg_1","content":[],"stop_reason":"refusal","stop_details":{"category":%s},"usage":{"input_tokens":1000,"output_tokens":%d}}`
	for category, cost := range map[string]float64{`"cyber"`: 0, "null": 0, `"bio"`: 0.001, `"of a later day"`: 0.001} {
		entry("", raw(refusal, category, 0)).Has("input_tokens", 1000, "cost_usd", cost)
	}
	entry("", raw(refusal, `"cyber"`, 100)).Has("cost_usd", 0.0011)
	entry("", raw(`{"id":"msg_1","content":[],"stop_reason":"refusal","usage":{"input_tokens":1000,"output_tokens":0}}`)).Has("cost_usd", 0.001)

	const fellBack = `{"id":"msg_1","content":[{"type":"fallback","trigger":{"type":"refusal","category":%q}}],"stop_reason":"end_turn",
		"usage":{"output_tokens":10,"iterations":[{"type":"message","model":"cheap","input_tokens":1000},{"type":"fallback_message","model":"dear"}]}}`
	for category, cost := range map[string]float64{"cyber": 0.001, "bio": 0.002} {
		entry(`"fallbacks":"default"`, raw(fellBack, category)).Has("model", "dear", "cost_usd", cost)
	}
}

func TestAnEstimateIsAtTheTierThatWasAskedFor(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	cost := func(tier string) float64 {
		w.Sim.Script(raw(`{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}`))
		return w.Entry(w.Post(chatPath, rig.ChatBody("custom/m", `"service_tier":"`+tier+`"`)).Header).Has("usage_estimated", true).Get("cost_usd").Float()
	}
	if standard, priority := cost("standard"), cost("priority"); priority < 2*standard {
		t.Errorf("priority costs %v, and the standard tier %v", priority, standard)
	}
}

func TestARegionalDeploymentIsChargedItsSurcharge(t *testing.T) {
	t.Parallel()
	w := rig.Config{
		Credentials: rig.Credential("azure", "binding: {region: swedencentral, deployment_type: DataZoneStandard}") +
			rig.Credential("azure", "alias: global, binding: {region: swedencentral, deployment_type: GlobalStandard}"),
	}.Run(t)
	w.Sim.Script(oneCent, oneCent)
	w.Entry(w.Chat("azure/gpt-4o").Expect(200).Header).Has("cost_usd", 0.0022)
	w.Entry(w.Chat("azure/gpt-4o", "x-aig-byok-alias", "global").Expect(200).Header).Has("cost_usd", 0.002)
}

func TestAnthropicsPriorityTierCostsTheStandardRates(t *testing.T) {
	t.Parallel()
	w := rig.Config{Tenant: cheapAndDear}.Run(t)
	for model, cost := range map[string]float64{"claude-sonnet-4-6": 0.003, "dear": 0.02} {
		w.Sim.Script(raw(`{"id":"msg_1","content":[],"stop_reason":"end_turn","usage":{"output_tokens":200,"service_tier":"priority"}}`))
		w.Entry(w.Post("/anthropic/messages", rig.ChatBody(model, "")).Expect(200).Header).Has("cost_usd", cost)
	}
}
