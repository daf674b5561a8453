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

func TestTextsThatTheProviderKeptApartDoNotRunTogether(t *testing.T) {
	const want = "Looking.\n\nIt is sunny."
	for to, answer := range map[target]string{
		toClaude: sse(`{"type":"content_block_start","content_block":{"type":"text","text":"Looking."}}`, `{"type":"content_block_stop"}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"server_tool_use"}}`, `{"type":"content_block_stop","index":1}`,
			`{"type":"content_block_start","index":2,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":2,"delta":{"text":"It is "}}`, `{"type":"content_block_stop","index":2}`,
			`{"type":"content_block_start","index":3,"content_block":{"type":"text","text":"sunny."}}`, `{"type":"message_stop"}`),
		toResponses: twoMessages,
	} {
		for _, from := range callers {
			if got := translated(t, hello(from, true), to, answer); from.Name() != to.codec.Name() && got.Text != want {
				t.Errorf("%s from %s: got %q", from.Name(), to, got.Text)
			}
		}
	}
	out, _ := deliver(mustPrepare(t, hello(chat, false), toResponses), false, []byte(twoMessages))
	wantJSON(t, out, "choices.0.message.annotations.0.url_citation.[start_index,end_index]", "[16,21]")
}

const twoMessages = `{"status":"completed","output":[{"type":"message","id":"a","content":[{"text":"Looking."}]},{"type":"message","id":"b",
	"content":[{"text":"It is sunny.","annotations":[{"type":"url_citation","url":"https://a.example","start_index":6,"end_index":11}]}]}]}`
