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
