package conformance

import (
	"testing"
)

func TestAssistantMessagesInARowStayApartAndTheBlocksOfOneDoNot(t *testing.T) {
	for want, a := range map[string]ask{
		`"Looking.\n\nSunny."`: {from: resp, body: `{"model":"m","input":[{"role":"user","content":"Weather?"},
			{"role":"assistant","content":"Looking."},{"role":"assistant","content":"Sunny."},{"role":"user","content":"Thanks"}]}`},
		`"Looking.\n\nIt is sunny."`: {from: messages, body: `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":"Weather?"},
			{"role":"assistant","content":"Looking."},
			{"role":"assistant","content":[{"type":"text","text":""},{"type":"text","text":"It is "},{"type":"text","text":"sunny."}]},{"role":"user","content":"Thanks"}]}`},
	} {
		wantJSON(t, mustPrepare(t, a, toChat).Body, "messages.1.content", want)
	}
}

func TestSamplingReachesTheModelsThatTakeItAtTheirDefaultEffort(t *testing.T) {
	for model, want := range map[string]string{"gpt-5": "", "gpt-5.1": "0.2", "gpt-5.4-mini": "0.2", "gpt-5.2-pro": "", "gpt-5.3-codex": "", "gpt-5.5": ""} {
		for _, to := range []target{toChat.with(model), toResponses.with(model)} {
			a := hello(messages, false).plus(`"temperature":0.2`)
			x, _ := newWorld().call(t, a, to)
			wantJSON(t, x.Body, "temperature", want)
			wantJSON(t, mustPrepare(t, a.plus(`"output_config":{"effort":"low"}`), to).Body, "temperature", "")
		}
	}
	thinking := hello(messages, false).plus(`"temperature":0.2,"thinking":{"type":"adaptive"}`)
	wantJSON(t, mustPrepare(t, thinking, toOpenRouter.with("openai/gpt-5.1")).Body, "temperature", "")
}
