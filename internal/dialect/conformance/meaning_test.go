package conformance

import (
	"testing"

	"github.com/weir-gateway/weir/internal/dialect"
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

func TestTheChatModelsFromGPT51OnAreTakenForReasoningModels(t *testing.T) {
	a := hello(messages, false).plus(`"temperature":0.2,"output_config":{"effort":"high"}`)
	x, _ := newWorld().call(t, a, toChat.with("gpt-5.2-chat-latest"))
	wantJSON(t, x.Body, "temperature", "", "reasoning_effort", `"medium"`)
	x, _ = newWorld().call(t, a, toChat.with("gpt-5-chat-latest"))
	wantJSON(t, x.Body, "temperature", "0.2", "reasoning_effort", "")

	r, _ := hello(chat, false).plus(`"max_tokens":9,"temperature":0.2`).inspect()
	x, _ = dialect.NewExchange(chat, chat, r, dialect.Target{Vendor: "azure", Model: "gpt-5.1-chat", Substitute: true}, nil)
	wantJSON(t, x.Body, "max_tokens", "", "max_completion_tokens", "9", "temperature", "")
}

func TestAValueOfTheWrongTypeIsRefusedAndNotLeftOut(t *testing.T) {
	claude := func(block string) ask {
		return ask{from: messages, body: `{"model":"m","max_tokens":9,"messages":[{"role":"assistant","content":[` + block + `]}]}`}
	}
	gemini := func(content string) ask {
		return ask{from: google, body: `{"contents":[` + content + `,{"parts":{"text":"Hi"}}]}`}
	}
	for _, test := range []struct {
		naming string
		ask    ask
	}{
		{"tool_calls", chatting(`{"role":"assistant","content":"Hi","tool_calls":{"id":"a","function":{"name":"f"}}}`)},
		{"arguments", chatting(`{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f","arguments":[1]}}]}`)},
		{"stop", hello(chat, false).plus(`"stop":["a",5]`)},
		{"stop_sequences", hello(messages, false).plus(`"stop_sequences":5`)},
		{"reasoning_effort", hello(chat, false).plus(`"reasoning_effort":3`)},
		{"parallel_tool_calls", hello(chat, false).plus(`"parallel_tool_calls":"true"`)},
		{"parameters", hello(chat, false).plus(`"tools":[{"type":"function","function":{"name":"f","parameters":"{}"}}]`)},
		{"reasoning", hello(resp, false).plus(`"reasoning":"high"`)},
		{"text", hello(resp, false).plus(`"text":"json"`)},
		{"input", claude(`{"type":"tool_use","id":"a","name":"f","input":"{}"}`)},
		{"input_schema", hello(messages, false).plus(`"tools":[{"name":"f","input_schema":"{}"}]`)},
		{"contents", gemini(`"Hello"`)},
		{"parts", gemini(`{"parts":["Hello"]}`)},
		{"args", gemini(`{"role":"model","parts":{"functionCall":{"name":"f","args":"{}"}}}`)},
	} {
		_, err := prepare(test.ask, toBedrock)
		wantRefusal(t, err, dialect.CodeInvalid, `"`+test.naming+`" must be`)
	}
}

func TestAFileInBareBase64HasTheTypeOfItsName(t *testing.T) {
	file := func(name string) ask {
		return chatSaying(`{"type":"file","file":{"filename":"` + name + `","file_data":"YSxi"}}`)
	}
	wantJSON(t, mustPrepare(t, file("a.CSV"), toClaude).Body, "messages.0.content.0.text", `"a.CSV\n\na,b"`)
	for name, want := range map[string]string{"a.png": `"image/png"`, "Report 1.2": `"application/pdf"`, "": `"application/pdf"`} {
		wantJSON(t, mustPrepare(t, file(name), toGemini).Body, "contents.0.parts.0.inlineData.mimeType", want)
	}
	wantJSON(t, mustPrepare(t, file("a.docx"), toBedrock).Body, "messages.0.content.0.document.format", `"docx"`)
}

func TestGooglesQuotedNumbersInASchemaBecomeNumbers(t *testing.T) {
	a := hello(google, false).plus(`"generationConfig":{"responseSchema":{"type":"OBJECT","properties":{
		"n":{"type":"NUMBER","enum":["0.5","2","NaN"],"minimum":"-0.5","maximum":"1e3"},"s":{"type":"STRING","enum":["0.5"]}}}}`)
	wantJSON(t, mustPrepare(t, a, toChat).Body, "response_format.json_schema.schema.properties",
		`{"n":{"type":"number","enum":[0.5,2,"NaN"],"minimum":-0.5,"maximum":1e3},"s":{"type":"string","enum":["0.5"]}}`)
}

func TestAFailedResultThatClaudeWouldRefuseSaysSoInWords(t *testing.T) {
	failed := func(response string) ask {
		return ask{from: google, body: `{"tools":{"functionDeclarations":{"name":"f"}},"contents":[{"parts":{"text":"Go"}},
			{"role":"model","parts":{"functionCall":{"name":"f"}}},{"parts":{"functionResponse":{"name":"f",` + response + `}}}]}`}
	}
	for response, want := range map[string]string{
		`"response":{"error":"dark"}`: `["dark"]`,
		`"response":{"error":" "}`:    `["Error: "]`,
		`"response":{"error":"dark"},"parts":{"inlineData":{"mimeType":"image/png","data":"aW1n"}}`: `["Error: ","dark"]`,
	} {
		x, _ := newWorld().call(t, failed(response), toClaude)
		wantJSON(t, x.Body, "messages.2.content.0.content.#.text", want)
		x, _ = newWorld().call(t, failed(response), toBedrock)
		wantJSON(t, x.Body, "messages.2.content.0.toolResult.content.#.text", want)
	}
}
