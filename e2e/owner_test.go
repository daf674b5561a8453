package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

func TestAProviderSideIDIsUsableOnlyByTheCallerThatMadeIt(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	other := rig.Bearer(rig.Token2)
	follow := func(model, id string, headers ...string) *rig.Response {
		return w.Post("/compat/responses", `{"model":"`+model+`","input":"More","previous_response_id":"`+id+`"}`, headers...)
	}
	plain := w.Post("/compat/responses", `{"model":"gpt-4o","input":"Hello"}`).Expect(200)
	streamed := regexp.MustCompile(`resp_\w+`).FindString(stream(w, "responses", "gpt-4o").Body)
	w.Restart("")

	before := len(w.Sim.Requests())
	for _, id := range []string{plain.ID(), streamed, "resp_never_seen"} {
		follow("gpt-4o", id, other...).Refused(404, "not_found", id)
		w.Get("/openai/responses/"+id, other...).Refused(404, "not_found")
		w.Get("/openai/v1/responses/"+id+"/input_items", other...).Refused(404, "not_found")
		w.Do("DELETE", w.URL+rig.Gateway+"/compat/responses/"+id, "", other...).Refused(404, "not_found")
		w.Post("/compat/responses/input_tokens", `{"model":"gpt-4o","previous_response_id":"`+id+`"}`, other...).Refused(404, "not_found")
	}
	w.Post("/compat/responses", `{"model":"gpt-4o","input":[{"type":"item_reference","id":"`+plain.Get("output.0.id").String()+`"}]}`, other...).Refused(404, "not_found")
	w.Post(chatPath, `{"model":"gpt-4o","messages":[{"role":"user","content":[{"type":"file","file":{"file_id":"file-1"}}]}]}`).Refused(404, "not_found", "shared_objects")
	follow("claude-sonnet-4-5", plain.ID()).Refused(400, "model_capability_mismatch", "previous_response_id")
	if len(w.Sim.Requests()) != before {
		t.Error("a refused reference reached the provider")
	}

	for _, id := range []string{plain.ID(), streamed} {
		follow("gpt-4o", id).Expect(200)
		w.Get("/compat/responses/"+id).Expect(200).Has("id", id)
		w.Do("DELETE", w.URL+rig.Gateway+"/compat/responses/"+id, "", rig.Bearer(rig.Token)...).Expect(200)
		w.Get("/compat/responses/" + id).Expect(404)
	}
}

func TestWhatOnlyTheResponsesAPIOffersIsMeteredOrRefusedByName(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	w.Post("/compat/responses", `{"model":"gpt-4o","input":"Hi","background":true}`).Refused(400, "model_capability_mismatch", "background")
	w.Post("/compat/responses/compact", `{"model":"custom/m","input":"Hi"}`).Refused(400, "model_capability_mismatch", "compact")

	const compacted = `{"id":"resp_1","object":"response.compaction","output":[{"type":"compaction","id":"cmp_1","encrypted_content":"abc"}],"usage":{"input_tokens":9,"output_tokens":4}}`
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/responses/compact" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, compacted)
	}))
	defer provider.Close()
	w.Restart(rig.Config{Credentials: `{provider: openai, alias: other, secret: "${KEY}", base_url: "` + provider.URL + `"}`}.String())
	r := w.Post("/compat/responses/compact", `{"model":"gpt-4o","input":"Hi"}`, "x-aig-byok-alias", "other").Expect(200, compacted)
	w.Entry(r.Header).Has("input_tokens", 9, "output_tokens", 4)
}

func TestSignedReasoningSurvivesAChatClientsToolLoopWithoutPayloadsInTheLog(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "log_payloads: false"}.Run(t)
	ask := func(history string) *rig.Response {
		return w.Post(chatPath, `{"model":"claude-sonnet-4-5","reasoning_effort":"low","tools":[{"type":"function","function":{"name":"now"}}],
			"messages":[{"role":"user","content":"When?"}`+history+`]}`).Expect(200)
	}
	w.Sim.Script(sim.Reply{Reasoning: "thought-marker", ToolCalls: []sim.ToolCall{{Name: "now"}}})
	calls := ask("").Get("choices.0.message.tool_calls")
	ask(`,{"role":"assistant","tool_calls":` + calls.Raw + `},{"role":"tool","content":"noon","tool_call_id":` + calls.Get("0.id").Raw + `}`)
	if second := w.Sim.Calls()[1]; second.Signatures != 1 || !second.Thinking {
		t.Errorf("the second turn was %s", second.Body)
	}
	w.MustNotHold("thought-marker")
}

func TestEveryDialectCountsTokensThroughAnyProvider(t *testing.T) {
	t.Parallel()
	w := rig.Config{
		Rules: `{conditions: [{field: model, op: eq, value: alias}], actions: {model: claude-sonnet-4-5}}`,
		Token: "models: [claude-*, m]", Gateway: "budget_usd: 0",
	}.Run(t)
	for model, estimated := range map[string]string{"alias": "", "custom/m": "true", "gpt-4o": "refused"} {
		for field, r := range map[string]*rig.Response{
			"input_tokens":     w.Post("/compat/v1/messages/count_tokens", `{"model":"`+model+`","messages":[{"role":"user","content":"Hello there"}]}`),
			"..0.input_tokens": w.Post("/compat/responses/input_tokens", `{"model":"`+model+`","input":"Hello there"}`),
			"totalTokens":      w.Post("/compat/v1beta/models/"+model+":countTokens", `{"contents":[{"parts":[{"text":"Hello there"}]}]}`),
		} {
			if estimated == "refused" {
				r.Refused(403, "forbidden")
			} else if r.Expect(200).Get(field).Int() == 0 || r.Header.Get("X-AIG-Estimated") != estimated {
				t.Errorf("%s: %v %s", model, r.Header, r.Body)
			}
		}
	}
	w.Spend().Has("spent_usd", 0)
}

func TestTheLogCombinesContextTierCacheLifetimeAndSearches(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	w.Sim.Script(sim.Reply{Raw: []byte(`{"id":"msg_1","type":"message","role":"assistant","content":[{"type":"text","text":"a"}],"stop_reason":"end_turn",
		"usage":{"input_tokens":200000,"output_tokens":1000,"cache_creation_input_tokens":10000,
		"cache_creation":{"ephemeral_5m_input_tokens":0,"ephemeral_1h_input_tokens":10000},"server_tool_use":{"web_search_requests":3}}}`)})
	// Above 200,000 tokens: 6 in, 12 for an hour's cache and 22.50 out a million, and a cent a search.
	entry := w.Entry(w.Chat("claude-sonnet-4-5").Expect(200).Header).Has("cost_usd", 1.3725, "cache_write_tokens", 10000, "web_searches", 3)
	entry.Expect(200, `"price_version":"catalogue-`)

	w.Sim.Script(sim.Reply{Raw: []byte(`{"choices":[{"message":{"content":"a"},"finish_reason":"stop"}],"usage":{"prompt_tokens":0,"completion_tokens":200,"cost":0.03}}`)})
	w.Entry(w.Chat("custom/m").Expect(200).Header).Has("cost_usd", 0.01, "stated_cost_usd", 0.03)
}
