package conformance

import (
	"testing"
)

func TestGeminisDraftOfAnImageIsShownOnlyIfNoOtherFollows(t *testing.T) {
	const draft = `{"thought":true,"inlineData":{"mimeType":"image/png","data":"ZHJh"}},{"thought":true,"text":"Good."}`
	for parts, want := range map[string]string{
		draft: "ZHJh",
		draft + "," + draft + `,{"inlineData":{"mimeType":"image/png","data":"Zmlu"}}`: "Zmlu",
	} {
		answer := `{"candidates":[{"content":{"parts":[` + parts + `]},"finishReason":"STOP"}]}`
		out, _ := deliver(mustPrepare(t, hello(chat, false), toGemini), false, []byte(answer))
		wantJSON(t, out, "choices.0.message.images.#.image_url.url", `["data:image/png;base64,`+want+`"]`)
	}
}

func TestACallThatOnlyTheLastEventOfAResponseHasIsKept(t *testing.T) {
	const thought, call = `{"type":"reasoning","id":"rs","summary":[{"text":"hm"}]}`, `{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}`
	for _, streamed := range []string{thought, call} {
		got := translated(t, hello(chat, true), toResponses, sse(`{"type":"response.output_item.done","item":`+streamed+`}`,
			`{"type":"response.completed","response":{"status":"completed","output":[`+thought+`,`+call+`]}}`))
		if len(got.Calls) != 1 {
			t.Errorf("after %s: got %s", streamed, got)
		}
	}
}
