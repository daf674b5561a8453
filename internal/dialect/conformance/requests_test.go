package conformance

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/sim"
)

func TestANativeRequestKeepsItsBytesAndHeaders(t *testing.T) {
	const body = `{ "novel": {"b":1, "a":2}, "model":"alias", "max_tokens":1e2,"messages":[{"role":"user","content":"caf\u00e9"}] }`
	header := http.Header{
		"Anthropic-Beta": {"novel-2027-01-01"}, "Anthropic-Novel": {"1"}, "Anthropic-Version": {"2026-10-21"},
		"Anthropic-Workspace-Id": {"theirs"}, "X-Api-Key": {"token"},
	}
	x := mustPrepare(t, ask{from: messages, body: body, header: header}, toClaude)
	if want := strings.Replace(body, "alias", toClaude.model, 1); string(x.Body) != want || len(x.Dropped) > 0 {
		t.Errorf("got %s, less %v", x.Body, x.Dropped)
	}
	if got := encode(x.Header); got != `{"Anthropic-Beta":["novel-2027-01-01"],"Anthropic-Novel":["1"],"Anthropic-Version":["2026-10-21"]}` {
		t.Errorf("got %s", got)
	}
}

func TestAnUnknownFlagAndItsFieldStayBehindTogether(t *testing.T) {
	a := hello(messages, false).plus(`"novel":true`)
	_, err := prepare(a, toBedrock)
	wantRefusal(t, err, dialect.CodeUnsupported, "novel")

	a.header = http.Header{"Anthropic-Beta": {"novel-2027-01-01, context-1m-2025-08-07"}}
	for _, to := range []target{toBedrock, toVertexClaude, toGemini} {
		x, _ := newWorld().call(t, a, to)
		if strings.Contains(string(x.Body)+encode(x.Header), "novel") ||
			!slices.Contains(x.Dropped, "novel") || !slices.Contains(x.Dropped, "anthropic-beta: novel-2027-01-01") {
			t.Errorf("%s: sent %s with %v, less %v", to, x.Body, x.Header, x.Dropped)
		}
		_, err = prepare(a.plus(`"inference_geo":"us"`), to)
		wantRefusal(t, err, dialect.CodeUnsupported, "inference_geo")
	}
}

func TestIllegalIDsAndNamesAreMappedThereAndBack(t *testing.T) {
	long := "mcp__server__" + strings.Repeat("n", 60)
	names := []string{long + "1", long + "2", "files.read", "files_read", "9lives"}
	c := conversation{tools: names, turns: []turn{{user: "Go"}}}
	for _, id := range []string{strings.Repeat("i", 70) + "1", "functions.read:0", "functions.read:0"} {
		c.turns = append(c.turns, turn{calls: []call{{id, names[0], "{}"}, {id + "2", names[2], "{}"}}})
	}
	forPairs(t, append(slices.Clip(families), toMistral), func(t *testing.T, from dialect.Caller, to target) {
		if from.Name() == to.codec.Name() {
			t.Skip("natively, names are the provider's to judge")
		}
		w := newWorld()
		w.Respond(func(seen sim.Call) (reply sim.Reply) {
			for _, name := range seen.Tools {
				reply.ToolCalls = append(reply.ToolCalls, sim.ToolCall{Name: name})
			}
			return reply
		})
		_, out := w.call(t, c.in(from), to)
		if calls := read(t, from.Name(), out).Calls; !slices.EqualFunc(calls, names, func(c call, name string) bool { return c.Name == name }) {
			t.Errorf("got %v", calls)
		}
	})
}

func TestANativeRequestGetsIDsThatItsProviderAccepts(t *testing.T) {
	c := conversation{tools: []string{"f"}, turns: []turn{{user: "Go"}, {assistant: "Yes", calls: []call{{"functions.f:" + strings.Repeat("0", 60), "f", "{}"}}}}, stream: true}
	for _, to := range []target{toChat, toMistral, toResponses, toClaude} {
		w := newWorld()
		if w.call(t, c.in(to.codec.(dialect.Caller)), to); len(w.lastCall().ToolResults) != 1 {
			t.Errorf("%s got %s", to, w.lastCall().Body)
		}
	}
}

// codexTools are of each kind that Codex declares.
const codexTools = `{"type":"namespace","name":"functions","tools":[{"type":"custom","name":"apply_patch","description":"Edit.",
	"format":{"type":"grammar","syntax":"lark","definition":"start: patch"}}]},
	{"type":"namespace","name":"mcp__git__","description":"Git.","tools":[{"type":"function","name":"log"}]},
	{"type":"tool_search","execution":"client","parameters":{"type":"object"}},{"type":"web_search","external_web_access":false}`

func TestCodexsToolsComeBackAsTheItemsThatItDeclared(t *testing.T) {
	const patch = "*** Begin \"Patch\"\n+é"
	request := func(history string) ask {
		return ask{from: resp, stream: true, body: `{"model":"m","stream":true,"store":false,"parallel_tool_calls":false,"client_metadata":{"a":"b"},
			"reasoning":{"effort":"low","context":"all_turns"},"text":{"verbosity":"low"},"include":["reasoning.encrypted_content"],"prompt_cache_key":"k",
			"input":[{"type":"additional_tools","role":"developer","tools":[` + codexTools + `]},{"role":"user","content":"Go"}` + history + `]}`}
	}
	for _, to := range []target{toChat, toClaude, toGemini, toBedrock} {
		w := newWorld()
		w.Script(sim.Reply{ToolCalls: []sim.ToolCall{
			{Name: "apply_patch", Arguments: encode(object{"input": patch})}, {Name: "mcp__git__log"}, {Name: "tool_search", Arguments: `{"query":"q"}`},
		}})
		x, out := w.call(t, request(""), to)
		if body := string(x.Body); !strings.Contains(body, "start: patch") || !strings.Contains(body, "Git.") || !slices.Contains(x.Dropped, "web_search") {
			t.Errorf("%s got %s, less %v", to, body, x.Dropped)
		}
		items := encode(read(t, dialect.Responses, out).echo)
		wantJSON(t, []byte(items), `#(call_id)#.[type,namespace,name,input,arguments]`, `[["custom_tool_call","functions","apply_patch",`+encode(patch)+`],`+
			`["function_call","mcp__git__","log","{}"],["tool_search_call",{"query":"q"}]]`)

		ids := gjson.Get(items, "#.call_id").Array()
		x, _ = w.call(t, request(","+items[1:len(items)-1]+`,{"type":"custom_tool_call_output","call_id":`+ids[0].Raw+`,"output":"done"},
			{"type":"function_call_output","call_id":`+ids[1].Raw+`,"output":[]},
			{"type":"tool_search_output","execution":"client","call_id":`+ids[2].Raw+`,"tools":[{"type":"function","name":"found"}]}`), to)
		if last := w.lastCall(); len(last.ToolResults) != 3 || !slices.Contains(last.Tools, "found") || !strings.Contains(string(x.Body), "*** Begin") {
			t.Errorf("%s got %s", to, x.Body)
		}
	}
}

func TestWhatClaudeCodeAndGeminiCLIAlwaysSendSuitsEveryTarget(t *testing.T) {
	const mark = `"cache_control":{"type":"ephemeral"}`
	asks := []ask{
		{from: messages, stream: true, header: http.Header{"Anthropic-Beta": {"claude-code-20250219,context-management-2025-06-27"}}, body: `{
			"model":"m","max_tokens":32000,"stream":true,"metadata":{"user_id":"u"},"thinking":{"type":"adaptive","display":"omitted"},
			"output_config":{"effort":"xhigh"},"context_management":{"edits":[{"type":"clear_thinking_20251015","keep":"all"}]},
			"system":[{"type":"text","text":"x-anthropic-billing-header: cc_version=2"},{"type":"text","text":"You are an agent.",` + mark + `}],
			"tools":[{"name":"ToolSearch","input_schema":{"$schema":"s","type":"object"}},{"name":"Later","input_schema":{"type":"object"},"defer_loading":true}],
			"messages":[{"role":"user","content":"Go"},{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"ToolSearch","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":[{"type":"tool_reference","tool_name":"Later"}]}]},
			{"role":"system","content":[{"type":"text","text":"Today is Monday.",` + mark + `}],"output_config":{"effort":"medium"}}]}`},
		{from: google, body: `{"contents":[{"role":"user","parts":[{"text":"Context"}]},{"role":"user","parts":[{"text":"Go"}]}],
			"systemInstruction":{"role":"user","parts":[{"text":"You are an agent."}]},"generationConfig":{"temperature":1,"topP":0.95,"topK":64,
			"thinkingConfig":{"includeThoughts":true,"thinkingLevel":"HIGH"}},"tools":[{"functionDeclarations":[{"name":"ls","parametersJsonSchema":{"type":"object"}}]}]}`},
	}
	for _, a := range asks {
		for _, to := range targets {
			if w := newWorld(); a.from.Name() != to.codec.Name() {
				if w.call(t, a, to); !strings.HasPrefix(w.lastCall().System, "You are an agent.") {
					t.Errorf("%s got %s", to, w.lastCall().Body)
				}
			}
		}
	}
}

const (
	oneTool      = `"tools":[{"type":"function","function":{"name":"f"}},{"type":"function","function":{"name":"g"}}]`
	forcedSearch = `"tools":[{"type":"web_search_20250305","name":"web_search","max_uses":2}],"tool_choice":{"type":"tool","name":"web_search"}`
)

func chatSaying(content string) ask {
	return ask{from: chat, body: `{"model":"m","messages":[{"role":"user","content":[` + content + `]}]}`}
}

func answering(schema string) ask {
	return hello(chat, false).plus(`"response_format":{"type":"json_schema","json_schema":{"name":"n","strict":true,"schema":` + schema + `}}`)
}

// A translation is a request, and pairs of a path and the JSON that the target must find there.
type translation struct {
	ask  ask
	to   target
	want []string
}

func translations() []translation {
	var (
		plain  = hello(chat, false)
		effort = func(level string) ask { return plain.plus(`"reasoning_effort":"` + level + `"`) }
		budget = hello(messages, false).plus(`"thinking":{"type":"enabled","budget_tokens":5000}`)
		forced = plain.plus(oneTool + `,"tool_choice":{"type":"function","function":{"name":"g"}},"parallel_tool_calls":false`)
		media  = chatSaying(`{"type":"image_url","image_url":{"url":"data:image/png;base64,aW1n"}},{"type":"file","file":{"filename":"a_b.pdf","file_data":"data:application/pdf;base64,cGRm"}}`)
		system = conversation{system: []string{"One", "Two"}, turns: []turn{{assistant: "Welcome"}, {user: "Hi"}}}
		marked = ask{from: messages, body: `{"model":"m","max_tokens":9,"cache_control":{"type":"ephemeral"},"messages":[{"role":"user","content":"Hi"}],
			"system":[{"type":"text","text":"S","cache_control":{"type":"ephemeral","ttl":"1h"}}]}`}
		screenshot = ask{from: messages, body: `{"model":"m","max_tokens":99,"messages":[{"role":"user","content":"Go"},
			{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"shot","input":{}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"t",
			"is_error":true,"content":[{"type":"text","text":"dark"},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"aW1n"}}]}]}]}`}
		openAPI = hello(google, false).plus(`"generation_config":{"response_mime_type":"application/json","response_schema":{"type":"OBJECT",
			"properties":{"z":{"type":"INTEGER","nullable":true,"minimum":1},"type":{"type":1}},"propertyOrdering":["z","type"]}}`)
	)
	return []translation{
		{effort("low"), toClaude, []string{"thinking", `{"type":"enabled","budget_tokens":2048}`, "max_tokens", "6144"}},
		{effort("high").plus(`"max_tokens":3000,"temperature":0.2`), toClaude, []string{"thinking.budget_tokens", "1500", "temperature", ""}},
		{effort("xhigh"), toClaude.with("claude-opus-4-6"), []string{"thinking", `{"type":"adaptive"}`, "output_config.effort", `"high"`}},
		{effort("none"), toClaude.with("claude-opus-5-5"), []string{"thinking", "", "output_config.effort", `"low"`}},
		{effort("none"), toVertex, []string{"generationConfig.thinkingConfig", `{"thinkingBudget":128}`}},
		{effort("minimal"), toGemini.with("gemini-4-neon"), []string{"generationConfig.thinkingConfig.thinkingLevel", `"LOW"`}},
		{effort("minimal"), toResponses.with("gpt-5.6-sol"), []string{"reasoning.effort", `"low"`}},
		{budget, toResponses, []string{"reasoning", `{"effort":"medium","summary":"auto"}`, "store", "false"}},
		{budget, toChat, []string{"reasoning_effort", "", "max_completion_tokens", "8000"}},
		{budget, toOpenRouter, []string{"reasoning", `{"max_tokens":5000}`, "max_tokens", "8000"}},
		{budget, toBedrock, []string{"additionalModelRequestFields.thinking.budget_tokens", "5000"}},
		{plain.plus(`"temperature":1.7,"top_p":0.5,"stop":"END"`), toClaude, []string{"[temperature,top_p,stop_sequences]", `[1,["END"]]`}},
		{forced.plus(`"reasoning_effort":"low"`), toClaude, []string{"tool_choice", `{"type":"tool","name":"g","disable_parallel_tool_use":true}`, "thinking", ""}},
		{forced, toGemini, []string{"toolConfig.functionCallingConfig", `{"mode":"ANY","allowedFunctionNames":["g"]}`}},
		{forced, toResponses, []string{"tool_choice", `{"type":"function","name":"g"}`, "parallel_tool_calls", "false"}},
		{forced, toBedrock, []string{"toolConfig.toolChoice", `{"tool":{"name":"g"}}`}},
		{plain.plus(oneTool + `,"tool_choice":{"type":"allowed_tools","allowed_tools":{"mode":"auto","tools":[{"function":{"name":"g"}}]}}`), toClaude,
			[]string{"tools.#.name", `["g"]`, "tool_choice", ""}},
		{hello(messages, false).plus(forcedSearch), toResponses, []string{"[tools,tool_choice,max_tool_calls]", `[[{"type":"web_search"}],"required",2]`}},
		{hello(google, false).plus(`"tools":{"googleSearch":{}}`), toClaude, []string{"tools.0.name", `"web_search"`}},
		{media, toClaude, []string{"messages.0.content.#.[type,source.media_type,source.data]", `[["image","image/png","aW1n"],["document","application/pdf","cGRm"]]`}},
		{media, toGemini, []string{"contents.0.parts.#.inlineData.data", `["aW1n","cGRm"]`}},
		{media, toResponses, []string{"input.0.content.1", `{"type":"input_file","filename":"a_b.pdf","file_data":"data:application/pdf;base64,cGRm"}`}},
		{media, toBedrock, []string{"messages.0.content.1.document.name", `"a b pdf (1)"`}},
		{hello(google, false).plus(`"systemInstruction":{"parts":{"inline_data":{"mime_type":"text/plain","data":"Pz8_Pg"}}}`), toClaude, []string{"system.0.text", `"???>"`}},
		{system.in(chat), toClaude, []string{"system.#.text", `["One","Two"]`, "messages.#.role", `["user","assistant","user"]`}},
		{system.in(google), toChat, []string{"messages.0.content.#.text", `["One","Two"]`}},
		{system.in(resp), toGemini, []string{"systemInstruction.parts", `[{"text":"One"},{"text":"Two"}]`}},
		{marked, toBedrock, []string{"system.1.cachePoint.ttl", `"1h"`, "messages.0.content.1", `{"cachePoint":{"type":"default"}}`}},
		{marked, toOpenRouter, []string{"messages.0.content.0.cache_control.ttl", `"1h"`, "cache_control.type", `"ephemeral"`}},
		{chatSaying(`{"type":"text","text":"Hi","cache_control":{"type":"ephemeral"}}`), toClaude, []string{"messages.0.content.0.cache_control.type", `"ephemeral"`}},
		{screenshot, toChat, []string{"messages.2.content", `"Error: dark"`, "messages.3.content.1.type", `"image_url"`}},
		{screenshot, toGemini, []string{"contents.2.parts.0.functionResponse.[response,parts.0.inlineData.data]", `[{"error":"dark"},"aW1n"]`}},
		{screenshot, toBedrock, []string{"messages.1.content.0.text", `"[Called the tool shot with {}]"`, "toolConfig", ""}},
		{openAPI, toChat, []string{"response_format.json_schema.[schema.properties,strict]", `[{"z":{"type":["integer","null"],"minimum":1},"type":{"type":"string"}},false]`}},
		{openAPI, toClaude, []string{"output_config.format.schema.[properties.z.description,additionalProperties]", `[" (minimum: 1)",false]`}},
		{answering(`{"type":"object","additionalProperties":false}`), toClaude, []string{"output_config.format.schema.type", `"object"`}},
		{answering(`{"type":"object"}`), toGemini, []string{"generationConfig", `{"responseMimeType":"application/json","responseJsonSchema":{"type":"object"}}`}},
	}
}

func TestRequestsTranslateToTheTargetsOwnForm(t *testing.T) {
	for _, test := range translations() {
		x, _ := newWorld().call(t, test.ask, test.to)
		wantJSON(t, x.Body, test.want...)
	}
}

func TestWhatATargetCannotDoIsRefusedByName(t *testing.T) {
	plain := hello(chat, false)
	prefill := conversation{turns: []turn{{user: "Hi"}, {assistant: "Dear"}}}
	for _, test := range []struct {
		ask     ask
		to      target
		feature string
	}{
		{hello(messages, false).plus(`"tools":[{"type":"bash_20250124","name":"bash"}]`), toChat, "the tool bash_20250124"},
		{hello(resp, false).plus(`"previous_response_id":"resp_1"`), toClaude, "previous_response_id"},
		{hello(resp, false).plus(`"previous_response_id":"resp_weirabc"`), toResponses, "previous_response_id"},
		{hello(google, false).plus(`"cachedContent":"cachedContents/1"`), toChat, "cachedContent"},
		{hello(google, false).plus(`"safetySettings":[{"threshold":"BLOCK_LOW_AND_ABOVE"}]`), toChat, "safetySettings"},
		{plain.plus(`"n":2`), toGemini, "multiple choices"},
		{plain.plus(`"logprobs":true`), toClaude, "logprobs"},
		{plain.plus(`"stop":["x"]`), toResponses, "stop sequences"},
		{plain.plus(`"response_format":{"type":"json_object"}`), toClaude, "json_mode"},
		{plain.plus(`"response_format":{"type":"json_object"}`), toBedrock, "json_schema"},
		{answering(`{"type":"object","properties":{"meta":{"type":"object"}}}`), toClaude, "free-form object"},
		{plain.plus(oneTool + `,"tool_choice":"required"`), toClaude.with("claude-opus-5-5"), "forced tool choice"},
		{answering(`{"$defs":{"n":{"type":"array","items":{"$ref":"#/$defs/n"}}},"$ref":"#/$defs/n"}`), toClaude, "structured_output"},
		{prefill.in(messages), toChat, "assistant prefill"},
		{prefill.in(chat), toVertexClaude, "assistant prefill"},
		{chatSaying(`{"type":"input_audio","input_audio":{"data":"AA==","format":"wav"}}`), toClaude, "audio"},
		{chatSaying(`{"type":"image_url","image_url":{"url":"https://a.example/a.png"}}`), toBedrock, "vision"},
		{chatSaying(`{"type":"file","file":{"file_id":"file-1"}}`), toGemini, "documents"},
	} {
		_, err := prepare(test.ask, test.to)
		wantRefusal(t, err, dialect.CodeUnsupported, test.feature)
	}
	for _, to := range []target{toGemini, toChat, toBedrock} {
		_, err := prepare(hello(messages, false).plus(forcedSearch), to)
		wantRefusal(t, err, dialect.CodeNoSearch, "web_search")
	}
}

func TestABrokenConversationIsTheCallersMistake(t *testing.T) {
	for history, naming := range map[string]string{
		``: "empty",
		`{"role":"user","content":"Hi"},{"role":"tool","tool_call_id":"lost","content":"x"}`:                      "lost",
		`{"role":"assistant","tool_calls":[{"id":"open","function":{"name":"f"}}]},{"role":"user","content":"x"}`: "open",
		`{"role":"user","content":{"text":"Hi"}}`:                                                                 "content",
	} {
		_, err := prepare(ask{from: chat, body: `{"model":"m","messages":[` + history + `]}`}, toClaude)
		wantRefusal(t, err, dialect.CodeInvalid, naming)
	}
}

func TestDroppedSettingsAreRecorded(t *testing.T) {
	r, _ := hello(chat, false).plus(`"seed":1,"temperature":0.5,"user":"u","max_tokens":900000,"top_p":null`).inspect()
	x, err := dialect.NewExchange(chat, messages, r, dialect.Target{Model: "eu-deployment", KnownAs: "claude-opus-4-7", MaxOutput: 64000}, nil)
	if want := (dialect.Dropped{"user", "output limit above the model's", "temperature", "seed"}); err != nil || !slices.Equal(x.Dropped, want) {
		t.Fatalf("got %v, %v", x, err)
	}
	wantJSON(t, x.Body, "max_tokens", "64000")
}

func TestEveryDialectCountsAtEveryProviderThatCan(t *testing.T) {
	forPairs(t, append(slices.Clip(families), toVertex, toVertexClaude), func(t *testing.T, from dialect.Caller, to target) {
		c := asking(false)
		c.thinks = false
		a := c.in(from)
		if a.operation = dialect.Count; from == messages || from == resp { // their counts take no such settings
			a.body = strings.NewReplacer(`"max_tokens":8000,`, "", `"stream":false,`, "", `"store":false,`, "").Replace(a.body)
		}
		if to == toChat {
			if _, err := prepare(a, to); !errors.Is(err, dialect.ErrCannotCount) {
				t.Errorf("got %v", err)
			}
			return
		}
		x, out := newWorld().call(t, a, to)
		if n := first(gjson.ParseBytes(out), "input_tokens", "totalTokens").Int(); n < 20 || n != x.Answer.Tokens || x.Answer.Usage.Counted() {
			t.Errorf("got %s", out)
		}
	})
}

func TestAModelsNameCannotLeaveItsPlaceInThePath(t *testing.T) {
	const model = "../x?key=1#a:b"
	for to, want := range map[target]string{
		toGemini: "/models/..%2Fx%3Fkey=1%23a:b:generateContent", toVertexClaude: "/models/..%2Fx%3Fkey=1%23a:b:rawPredict",
		toBedrock: "/model/..%2Fx%3Fkey=1%23a%3Ab/converse",
	} {
		if got := mustPrepare(t, hello(chat, false), to.with(model)).Path; got != want {
			t.Errorf("got %s", got)
		}
	}
	r, _ := hello(google, true).inspect()
	r.Query = "key=secret&alt=sse"
	if x, _ := dialect.NewExchange(google, google, r, dialect.Target{Model: "m"}, nil); x.Path != "/models/m:streamGenerateContent?alt=sse" {
		t.Errorf("got %s", x.Path)
	}
}

func TestARefusalBesideEmptyContentStaysInTheHistory(t *testing.T) {
	a := ask{from: chat, body: `{"model":"m","messages":[{"role":"user","content":"A"},
		{"role":"assistant","content":"","refusal":"No."},{"role":"user","content":"B"}]}`}
	wantJSON(t, mustPrepare(t, a, toClaude).Body, "messages.#.content.#.text", `[["A"],["No."],["B"]]`)
}

func TestMaxCompletionTokensOverridesMaxTokens(t *testing.T) {
	a := chatSaying(`{"type":"text","text":"Hi"}`).plus(`"max_completion_tokens":20,"max_tokens":4000`)
	wantJSON(t, mustPrepare(t, a, toClaude).Body, "max_tokens", "20")
}
