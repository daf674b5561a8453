package conformance

import "testing"

func TestACallThatTheLimitCutIsNotOfferedToBeRun(t *testing.T) {
	const ending = `{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`
	whole := fragment("0", "a", "f", `{"x":1}`)
	for name, test := range map[string]struct {
		to     target
		stream bool
		answer string
	}{
		"half the arguments": {toChat, true, sse(calling(whole), calling(fragment("1", "b", "g", `{"input":"rm -`)), finish("length"), "[DONE]")},
		"no arguments yet":   {toChat, true, sse(calling(whole), calling(fragment("1", "b", "g", "")), finish("length"), "[DONE]")},
		"closed before the reason comes": {toClaude, true, sse(
			`{"type":"content_block_start","content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}`, `{"type":"content_block_stop"}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"b","name":"g","input":{}}}`,
			`{"type":"content_block_delta","index":1,"delta":{"partial_json":"{\"input\":\"rm -"}}`, `{"type":"content_block_stop","index":1}`,
			ending, `{"type":"message_stop"}`)},
		"some of the arguments, as an object": {toClaude, false, `{"stop_reason":"max_tokens","content":[
			{"type":"tool_use","id":"a","name":"f","input":{}},{"type":"tool_use","id":"b","name":"g","input":{"path":"p"}}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := translated(t, hello(google, test.stream), test.to, test.answer); len(got.Calls) != 1 || got.Calls[0].Name != "f" || got.Stop != "length" {
				t.Errorf("a Gemini caller got %s", got)
			}
			a := hello(resp, test.stream)
			wantJSON(t, []byte(encode(translated(t, a, test.to, test.answer).echo)), "#.status", `["completed","incomplete"]`)
			custom := translated(t, a.plus(`"tools":[{"type":"custom","name":"g"}]`), test.to, test.answer)
			wantJSON(t, custom.echo[1], "[type,status,input]", `["custom_tool_call","incomplete",""]`)
		})
	}
}

func TestACallThatAFilterCutIsNotOfferedToBeRun(t *testing.T) {
	answer := sse(`{"type":"content_block_start","content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}`,
		`{"type":"content_block_delta","delta":{"partial_json":"{\"input\":\"rm -"}}`, `{"type":"content_block_stop"}`,
		`{"type":"message_delta","delta":{"stop_reason":"refusal"}}`, `{"type":"message_stop"}`)
	if got := translated(t, hello(google, true), toClaude, answer); len(got.Calls) != 0 || got.Stop != "filter" {
		t.Errorf("a Gemini caller got %s", got)
	}
	wantJSON(t, []byte(encode(translated(t, hello(resp, true), toClaude, answer).echo)), "#.status", `["incomplete"]`)
}
