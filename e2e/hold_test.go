package e2e

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

var couldCost = regexp.MustCompile(`could cost up to ([\d.]+) USD`)

// costsNoMoreThanItsHold learns a request's hold from a refusal, and then has it answered with reply.
func costsNoMoreThanItsHold(t *testing.T, config rig.Config, reply sim.Reply, path, body string, headers ...string) {
	t.Helper()
	config.Token = "budget_usd: 0.000000001"
	w := config.Run(t)
	refused := w.Post(path, body, headers...).Refused(429, "quota_exceeded", "could cost")
	hold, _ := strconv.ParseFloat(couldCost.FindStringSubmatch(refused.Body)[1], 64)
	w.Sim.Script(reply)
	entry := w.Entry(w.Post(path, body, append(rig.Bearer(rig.Token2), headers...)...).Expect(200).Header)
	if cost := entry.Get("cost_usd").Float(); cost == 0 || cost > hold {
		t.Errorf("it cost %v USD, and its hold is %v", cost, hold)
	}
}

func chatUsage(model string, input, output int) sim.Reply {
	return raw(`{"id":"1","model":%q,"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, model, input, output)
}

func asking(model, text, more string) string {
	return fmt.Sprintf(`{"model":%q,"messages":[{"role":"user","content":"%s"}],%s}`, model, text, more)
}

func TestAnEstimateIsNoMoreThanWasHeld(t *testing.T) {
	t.Parallel()
	// A word is a token or two, and takes 37 bytes as Python writes it.
	body := asking("gpt-4o", strings.Repeat(`\u043f\u0440\u0438\u0432\u0435\u0442 `, 5000), `"max_tokens":20`)
	w := rig.Config{Gateway: "budget_usd: 0.05"}.Run(t)
	w.Sim.Script(sim.Reply{NoUsage: true})
	w.Entry(w.Post(chatPath, body).Expect(200).Header).Has("usage_estimated", true)
	if spent := w.Spend().Get("spent_usd").Float(); spent == 0 || spent > 0.05 {
		t.Errorf("%v USD of 0.05 are spent", spent)
	}
}

func TestAContextThatAFlagWidensIsHeldInFull(t *testing.T) {
	t.Parallel()
	body := asking("claude-sonnet-4-5", strings.Repeat("word ", 300_000), `"max_tokens":200`)
	reply := sim.Reply{Usage: &sim.Usage{Input: 300_000, Output: 200}}
	costsNoMoreThanItsHold(t, rig.Config{}, reply, "/anthropic/messages", body, "Anthropic-Beta", "context-1m-2025-08-07")
}

func TestAProvidersOwnFallbackIsHeldByItsOwnLimits(t *testing.T) {
	t.Parallel()
	config := rig.Config{Credentials: rig.Credential("openrouter", ""), Tenant: `prices: [
		{provider: openrouter, model: small, input: 1, output: 1, context_window: 1000, max_output_tokens: 100},
		{provider: openrouter, model: large, input: 10, output: 10, context_window: 100000, max_output_tokens: 10000}]`}
	const path, document = "/openrouter/chat/completions", `{"type":"file","file":{"filename":"a.pdf","file_data":"https://example.com/a.pdf"}}`
	costsNoMoreThanItsHold(t, config, chatUsage("large", 10, 10_000), path, asking("small", "Hi", `"models":["large"]`))
	costsNoMoreThanItsHold(t, config, chatUsage("large", 90_000, 10), path,
		`{"model":"small","models":["large"],"max_tokens":10,"messages":[{"role":"user","content":[`+document+`]}]}`)
}

func TestEveryChoiceIsHeld(t *testing.T) {
	t.Parallel()
	costsNoMoreThanItsHold(t, rig.Config{}, chatUsage("m", 10, 500*100), chatPath, asking("custom/m", "Hi", `"n":500,"max_tokens":100`))
}

func TestALimitThatIsRaisedForTheResponsesAPIIsHeldAsItIsSent(t *testing.T) {
	t.Parallel()
	reply := sim.Reply{Usage: &sim.Usage{Input: 8, Output: 16}}
	costsNoMoreThanItsHold(t, rig.Config{}, reply, chatPath, asking("gpt-5-pro", "Hi", `"max_tokens":1`))
}

func TestTheSoundOfAVideoIsHeldAtTheRateForAudio(t *testing.T) {
	t.Parallel()
	reply := raw(`{"candidates":[{"content":{"parts":[{"text":"A cat."}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":900000,
		"candidatesTokenCount":20,"promptTokensDetails":[{"modality":"VIDEO","tokenCount":620000},{"modality":"AUDIO","tokenCount":280000}]}}`)
	costsNoMoreThanItsHold(t, rig.Config{Credentials: rig.Credential("gemini", "")}, reply, "/gemini/models/gemini-2.5-flash:generateContent",
		`{"generationConfig":{"maxOutputTokens":20},"contents":[{"parts":[{"fileData":{"mimeType":"video/mp4","fileUri":"https://example.com/a.mp4"}}]}]}`)
}

func TestTheLimitThatIsHeldReachesAProviderUnderTheNameThatItReads(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "budget_usd: 0.01, lower_output_limit: true", Credentials: rig.Credential("deepseek", "")}.Run(t)
	for _, limit := range []string{`"max_completion_tokens":50`, `"stream":false`} {
		w.Post(chatPath, asking("deepseek/deepseek-v4-pro", "Hi", limit)).Expect(200)
	}
	for _, call := range w.Sim.Calls() {
		if !strings.Contains(string(call.Body), `"max_tokens":`) {
			t.Errorf("it was sent %s", call.Body)
		}
	}
}

func TestADocumentThatIsSentAsAnImageIsHeldAsADocument(t *testing.T) {
	t.Parallel()
	const document = `{"type":"image_url","image_url":{"url":"data:application/pdf;base64,JVBERi0xLjQK"}}`
	costsNoMoreThanItsHold(t, rig.Config{Credentials: rig.Credential("gemini", "")}, sim.Reply{Usage: &sim.Usage{Input: 258_000, Output: 20}},
		chatPath, `{"model":"gemini-2.5-pro","max_tokens":20,"messages":[{"role":"user","content":[`+document+`]}]}`)
}
