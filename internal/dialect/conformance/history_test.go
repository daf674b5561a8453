package conformance

import (
	"slices"
	"testing"

	"github.com/weir-gateway/weir/internal/dialect"
)

// chatting returns a chat request in which the messages follow a user's turn.
func chatting(messages string) ask {
	return ask{from: chat, body: `{"model":"m","messages":[{"role":"user","content":"Hi"},` + messages + `]}`}
}

func TestAnEmptyLastTurnMakesNoPrefill(t *testing.T) {
	for _, content := range []string{`""`, `" "`, `[]`, `null`} {
		x, _ := newWorld().call(t, chatting(`{"role":"assistant","content":"Hello"},{"role":"user","content":`+content+`}`), toVertexClaude)
		wantJSON(t, x.Body, "messages.#.content.0.text", `["Hi","Hello","."]`)
	}
}

func TestClaudeGetsAPrefillWithoutWhiteSpaceAtItsEnd(t *testing.T) {
	a := chatting(`{"role":"assistant","content":"C:\\n \n\u0020"}`)
	for _, to := range []target{toClaude, toBedrock} {
		wantJSON(t, mustPrepare(t, a, to).Body, "messages.1.content.0.text", `"C:\\n"`)
	}
	wantJSON(t, mustPrepare(t, a, toGemini).Body, "contents.1.parts.0.text", `"C:\\n \n\u0020"`)
}

func TestAnAnswersImagesCanBeSentBack(t *testing.T) {
	a := chatting(`{"role":"assistant","content":"Here","images":[{"type":"image_url","image_url":{"url":"data:image/png;base64,aW1n"}}]},{"role":"user","content":"Bluer"}`)
	x, _ := newWorld().call(t, a, toGemini)
	wantJSON(t, x.Body, "contents.1.parts.1.inlineData.data", `"aW1n"`)
	for _, to := range []target{toResponses, toClaude, toBedrock} {
		if x, _ := newWorld().call(t, a, to); !slices.Contains(x.Dropped, dialect.EarlierImages) {
			t.Errorf("%s got %s, less %v", to, x.Body, x.Dropped)
		}
	}
}

func TestReasoningContentIsRemovedOnlyWhereItIsRefused(t *testing.T) {
	a := chatting(`{"role":"assistant","content":"Hello","reasoning_content":"hm"},{"role":"user","content":"Go on"}`)
	for vendor, want := range map[string]string{"groq": "", "cerebras": "", "mistral": "", "openai": `"hm"`, "deepseek": `"hm"`, "custom": `"hm"`} {
		wantJSON(t, mustPrepare(t, a, target{codec: chat, vendor: vendor, model: "m"}).Body, "messages.1.reasoning_content", want, "messages.1.content", `"Hello"`)
	}
}

func TestAnEffortAloneDoesNotMakeClaudeThink(t *testing.T) {
	a, opus := hello(messages, false).plus(`"output_config":{"effort":"low"}`), toBedrock.with("eu.anthropic.claude-opus-4-6-v1")
	const fields = "additionalModelRequestFields"
	for _, test := range []translation{
		{a, opus, []string{fields, `{"output_config":{"effort":"low"}}`}},
		{a.plus(`"thinking":{"type":"disabled"}`), opus, []string{fields, `{"thinking":{"type":"disabled"},"output_config":{"effort":"low"}}`}},
		{a.plus(`"thinking":{"type":"adaptive"}`), opus, []string{fields, `{"thinking":{"type":"adaptive"},"output_config":{"effort":"low"}}`}},
		{a, toBedrock, []string{fields, ""}},
		{a, toOpenRouter, []string{"reasoning", ""}},
		{a, toResponses, []string{"reasoning.effort", `"low"`}},
	} {
		x, _ := newWorld().call(t, test.ask, test.to)
		wantJSON(t, x.Body, test.want...)
	}
}
