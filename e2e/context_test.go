package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

const windows = `prices: [{provider: custom, model: small, input: 1, output: 1, context_window: 2000}, {provider: custom, model: large, input: 2, output: 2, context_window: 99000}]`

// conversation has turns of a hundred words each, and ends with a question.
func conversation(model string, turns int) string {
	var messages strings.Builder
	for i := range turns {
		fmt.Fprintf(&messages, `{"role":%q,"content":"turn-%d%s"},`, []string{"user", "assistant"}[i%2], i, strings.Repeat(" word", 100))
	}
	return `{"model":"` + model + `","max_tokens":50,"messages":[` + messages.String() + `{"role":"user","content":"And now?"}]}`
}

func TestAPromptThatCannotFitIsRefusedBeforeAnyProviderIsPaid(t *testing.T) {
	t.Parallel()
	w := rig.Config{Tenant: windows}.Run(t)
	r := w.Post("/compat/messages", conversation("custom/small", 60)).Refused(413, "context_overflow", "prompt is too long")
	if r.Has("error.limit", 2000, "error.suggested_model", "large", "error.can_compact_now", true); r.Get("error.estimated").Int() < 6000 {
		t.Errorf("got %s", r.Body)
	}
	w.Post(chatPath, strings.Replace(rig.ChatBody("custom/small", ""), "Hello", strings.Repeat("word ", 200_000), 1)).
		Refused(413, "context_overflow", `"suggested_model":null`).Has("error.can_compact_now", false)
	if len(w.Sim.Calls()) != 0 {
		t.Error("a provider was called")
	}
	w.Post(chatPath, conversation("custom/small", 16)).Expect(200) // more bytes than four to a token, and yet it fits

	w.Restart(rig.Config{Tenant: windows, Rules: "{actions: {fallbacks: [{provider: custom, model: large}]}}"}.String())
	servedBy(t, w.Post(chatPath, conversation("custom/small", 60)), "custom/large")
}

func TestCompactionSummarisesTheOldestTurnsOnceAndUnderTheSamePolicy(t *testing.T) {
	t.Parallel()
	w := rig.Config{Tenant: windows, Gateway: "compaction: {enabled: true}"}.Run(t)
	summaries := func() (n int) {
		for _, c := range w.Sim.Calls() {
			n += strings.Count(c.System, "Write a summary")
		}
		return n
	}
	w.Sim.Respond(func(c sim.Call) sim.Reply {
		if len(c.Body) > 8000 {
			return sim.Reply{Fault: sim.ContextTooLong}
		}
		return sim.Reply{Text: "the gist"}
	})
	r := w.Post("/compat/messages", conversation("custom/small", 60)).Expect(200)
	calls, made := w.Sim.Calls(), summaries()
	sent := string(calls[len(calls)-1].Body)
	if made < 2 || made != len(calls)-1 || strings.Contains(sent, "turn-0 ") || !strings.Contains(sent, "the gist") || !strings.Contains(sent, "And now?") {
		t.Errorf("after %d summaries in %d calls: %s", made, len(calls), sent)
	}
	w.Entry(r.Header).Has("compacted_turns", r.Header.Get("X-AIG-Compacted-Turns"), "request.messages.@reverse.0.content", "And now?")
	w.Entries(made+1).Has("items.0.parent_id", r.Header.Get("X-Request-Id"))

	if w.Post("/compat/messages", conversation("custom/small", 62)).Expect(200); summaries() > made+2 {
		t.Errorf("two more turns took %d more summaries", summaries()-made)
	}
	// Here only the provider knows that the prompt is too long.
	w.Entry(w.Post(chatPath, conversation("custom/m", 20)).Expect(200).Header).Expect(200, "the gist").Has("attempts.#.status", "[400,200]", `request.messages.#(content%"turn-0 *")`, "")

	w.Restart(rig.Config{Tenant: windows, Gateway: "compaction: {enabled: true, model: gpt-4o-mini}", Token: "models: [small]"}.String())
	w.Post(chatPath, conversation("custom/small", 60)).Refused(403, "forbidden", "gpt-4o-mini")
}

func TestAGatewayMayLowerTheOutputLimitToWhatTheBudgetHasLeft(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "budget_usd: 0.008, lower_output_limit: true"}.Run(t)
	w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Usage: &sim.Usage{Output: 1}} })
	answers := []*rig.Response{w.Post(chatPath, `{"model":"custom/m","messages":[{"role":"user","content":"Hi"}]}`)}
	for dialect := range streams {
		answers = append(answers, stream(w, dialect, "custom/m"))
	}
	for i, r := range answers {
		if sent := w.Sim.Calls()[i].MaxTokens; r.Expect(200).Header.Get("X-AIG-Output-Limit") != fmt.Sprint(sent) || sent < 100 || sent >= 160 {
			t.Errorf("call %d went out with a limit of %d: %v", i, sent, r.Header)
		}
	}
}

func TestNearTheCapAPromptIsCountedAndNotBoundedByItsBytes(t *testing.T) {
	t.Parallel()
	// 10,000 words at 2.50 USD a million are 2.5 cents. As 50,000 bytes they would be 12.5.
	w := rig.Config{Gateway: "budget_usd: 0.04"}.Run(t)
	w.Post(chatPath, strings.Replace(rig.ChatBody("gpt-4o", ""), "Hello", strings.Repeat(" word", 10_000), 1)).Expect(200)
}

func TestEncryptedReasoningGoesBackToTheAccountThatIssuedIt(t *testing.T) {
	t.Parallel()
	config := rig.Config{
		Gateway:     "retry_count: 0",
		Credentials: `{provider: openai, alias: a, secret: key-a, base_url: "${SIM}/openai/v1"}, {provider: openai, alias: b, secret: key-b, base_url: "${SIM}/openai/v1"}`,
		Rules:       `{actions: {load_balance: {strategy: round_robin, targets: [{provider: openai, alias: a}, {provider: openai, alias: b}]}}}`,
	}
	w := rig.Start(t, rig.Options{Config: config.String(), Sim: sim.Options{Accounts: map[string]string{"key-a": "A", "key-a2": "A", "key-b": "B"}}})
	ask := func(history string) *rig.Response {
		return w.Post("/compat/responses", `{"model":"gpt-5","store":false,"reasoning":{"effort":"low"},"include":["reasoning.encrypted_content"],
			"input":[{"role":"user","content":"Think"}`+history+`]}`)
	}
	output := ask("").Expect(200, "encrypted_content").Get("output").Raw
	history := "," + output[1:len(output)-1] + `,{"role":"user","content":"Go on"}`
	w.Restart(strings.Replace(w.Config, "key-a", "key-a2", 1))
	for range 4 {
		ask(history).Expect(200)
	}
	for _, call := range w.Sim.Calls()[1:] {
		if call.Key != "key-a2" || call.Signatures != 1 {
			t.Errorf("a turn went to %s with %d signatures", call.Key, call.Signatures)
		}
	}

	w.Sim.Script(down)
	w.Entry(ask(history).Expect(502).Header).Has("attempts.#", 1)
	allowed, sent := w.Config, len(w.Sim.Calls())
	w.Restart(strings.NewReplacer("retry_count: 0", "residency: eu", "alias: b, secret", "alias: b, zone: eu, secret").Replace(allowed))
	if ask(history).Refused(403, "data_residency_blocked"); len(w.Sim.Calls()) != sent {
		t.Error("the reasoning went to the other account")
	}
	w.Restart(allowed)
	w.Admin("DELETE /credentials/" + w.Admin("GET /gateways/"+w.GatewayID()+"/credentials").Get("items.0.id").String()).Expect(204)
	ask(history).Refused(424, "provider_key_missing", "revoked")
}
