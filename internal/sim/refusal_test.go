package sim_test

import (
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/sim"
)

const (
	thinking = `"thinking":{"type":"enabled","budget_tokens":1024}`
	toolUse  = `{"type":"tool_use","id":"a","name":"f","input":{}}`
	result   = `{"type":"tool_result","tool_use_id":"a","content":"ok"}`
	object   = `{"type":"object","properties":{"a":{"type":"string"}}}`

	geminiCall     = `"functionCall":{"name":"f","args":{}}`
	geminiResponse = `{"functionResponse":{"name":"f","response":{}}}`

	converseTools  = `"toolConfig":{"tools":[{"toolSpec":{"name":"f","inputSchema":{"json":` + object + `}}}]}`
	converseUse    = `{"toolUse":{"toolUseId":"a","name":"f","input":{}}}`
	converseResult = `{"toolResult":{"toolUseId":"a","content":[{"text":"ok"}]}}`
)

func chatLoop(id, after string) string {
	return `{"model":"m","messages":[` + hi + `,{"role":"assistant","tool_calls":[{"id":"` + id +
		`","type":"function","function":{"name":"f","arguments":"{}"}}]},` + strings.ReplaceAll(after, "ID", id) + `]}`
}

func messagesLoop(assistant, user string) string {
	return with(messagesBody, `"messages":[`+hi+`,{"role":"assistant","content":[`+assistant+`]},{"role":"user","content":[`+user+`]}]`)
}

func geminiLoop(model, user string) string {
	return `{"contents":[{"parts":[{"text":"hi"}]},{"role":"model","parts":[` + model + `]},{"role":"user","parts":[` + user + `]}]}`
}

func converseLoop(assistant, user string) string {
	return `{"messages":[{"role":"user","content":[{"text":"hi"}]},{"role":"assistant","content":[` + assistant + `]},{"role":"user","content":[` + user + `]}]}`
}

func responsesInput(items string) string {
	return `{"model":"m","store":false,"input":[` + items + `]}`
}

const chatResult = `{"role":"tool","tool_call_id":"ID","content":"ok"}`

var refusals = []struct {
	path, body string
	status     int
	says       string
}{
	{chatPath, `{"model":`, 400, "could not parse"},
	{chatPath, `{"model":"m"}`, 400, "Missing required parameter: 'messages'"},
	{chatPath, with(chatBody, `"top_k":1`), 400, "Unknown parameter: 'top_k'"},
	{chatPath, with(chatBody, `"stream":"yes"`), 400, "invalid_type"},
	{chatPath, with(chatBody, `"stream_options":{"include_usage":true}`), 400, "only allowed when 'stream'"},
	{chatPath, with(chatBody, `"model":"gpt-5","max_tokens":9`), 400, "Use 'max_completion_tokens'"},
	{chatPath, with(chatBody, `"model":"gpt-5","temperature":0.2`), 400, "'temperature' is not supported"},
	{chatPath, with(chatBody, `"tools":[{"type":"function","function":{"name":"a.b"}}]`), 400, "tools[0].function.name"},
	{chatPath, with(chatBody, `"tools":[{"type":"function","function":{"name":"f","strict":true,"parameters":`+object+`}}]`), 400, "additionalProperties"},
	{chatPath, with(chatBody, `"response_format":{"type":"json_object"}`), 400, "the word 'json'"},
	{chatPath, chatLoop("a", hi), 400, "did not have response messages: a"},
	{chatPath, chatLoop("a", chatResult+","+chatResult), 400, "must be a response to a preceding"},
	{chatPath, chatLoop(strings.Repeat("a", 41), chatResult), 400, "tool_calls[0].id"},

	{mistralPath, with(chatBody, `"stream":true,"stream_options":{}`), 422, "extra_forbidden"},
	{mistralPath, with(chatBody, `"max_completion_tokens":9`), 422, "max_completion_tokens"},
	{mistralPath, chatLoop("call_1", chatResult), 400, "length of 9"},
	{mistralPath, chatLoop("abcdefghi", chatResult+","+hi), 400, "Unexpected role 'user' after role 'tool'"},
	{"/azure/openai/deployments/d/chat/completions", chatBody, 404, "Resource not found"},

	{responsesPath, `{"model":"m","input":"hi","max_output_tokens":15}`, 400, "max_output_tokens"},
	{responsesPath, responsesInput(`{"role":"assistant","content":[{"type":"input_text","text":"a"}]}`), 400, "output_text"},
	{responsesPath, responsesInput(`{"type":"function_call","id":"call_1","call_id":"a","name":"f","arguments":""}`), 400, "begins with 'fc'"},
	{responsesPath, responsesInput(`{"type":"function_call_output","call_id":"a","output":"ok"}`), 400, "No tool call found"},
	{responsesPath, responsesInput(`{"type":"reasoning","summary":[],"encrypted_content":"x"}`), 400, "invalid_encrypted_content"},
	{responsesPath, responsesInput(`{"type":"reasoning","id":"rs_1","summary":[]}`), 404, "not persisted"},

	{messagesPath, chatBody, 400, "max_tokens: Field required"},
	{messagesPath, with(messagesBody, `"context_management":{}`), 400, "context_management: Extra inputs are not permitted"},
	{messagesPath, with(messagesBody, thinking+`,"max_tokens":1024`), 400, "greater than `thinking.budget_tokens`"},
	{messagesPath, with(messagesBody, thinking+`,"temperature":0.5`), 400, "when thinking is enabled"},
	{messagesPath, with(messagesBody, thinking+`,"model":"claude-opus-4-7"`), 400, "not supported for this model"},
	{messagesPath, with(messagesBody, `"model":"claude-sonnet-4-20250514","thinking":{"type":"adaptive"}`), 400, "not supported for this model"},
	{messagesPath, with(messagesBody, `"tool_choice":{"type":"tool","name":"f"}`), 400, "not found in provided tools"},
	{messagesPath, messagesLoop(`{"type":"text","text":""},`+toolUse, result), 400, "messages.1.content.0.text: text content blocks must be non-empty"},
	{messagesPath, messagesLoop(toolUse, `{"type":"text","text":"a"},`+result), 400, "without `tool_result` blocks immediately after: a"},
	{messagesPath, messagesLoop(strings.Replace(toolUse, `"a"`, `"a:1"`, 1), result), 400, "pattern"},
	{messagesPath, with(messagesLoop(toolUse, result), thinking), 400, "must start with a thinking block"},
	{messagesPath, messagesLoop(`{"type":"thinking","thinking":"a","signature":"b"},`+toolUse, result), 400, "Invalid `signature`"},
	{targets["vertex claude"].path, with(targets["vertex claude"].body, `"model":"m"`), 400, "model: Extra inputs"},

	{geminiPath, with(geminiBody, `"generation_config":{"max_tokens":1}`), 400, `Unknown name \"max_tokens\" at 'generation_config'`},
	{geminiPath, with(geminiBody, `"generationConfig":{"thinkingConfig":{"thinkingBudget":1,"thinkingLevel":"low"}}`), 400, "only one of"},
	{geminiPath, with(geminiBody, `"tools":[{"functionDeclarations":[{"name":"1f"}]}]`), 400, "pattern"},
	{geminiPath, with(geminiBody, `"tools":[{"functionDeclarations":[{"name":"f","parameters":`+with(object, `"additionalProperties":false`)+`}]}]`), 400, "additionalProperties"},
	{geminiPath, geminiLoop(`{}`, `{"text":"a"}`), 400, "oneof"},
	{geminiPath, geminiLoop(`{`+geminiCall+`}`, geminiResponse), 400, "missing a thought_signature"},
	{geminiPath, geminiLoop(`{`+geminiCall+`,"thoughtSignature":"AAAA"}`, geminiResponse), 400, "Corrupted"},
	{geminiPath, geminiLoop(`{`+geminiCall+`},{`+geminiCall+`}`, geminiResponse), 400, "number of function response parts"},
	{geminiPath, geminiLoop(`{`+geminiCall+`,"thoughtSignature":"skip_thought_signature_validator"}`, geminiResponse), 200, "simulated"},

	{conversePath, converseLoop(converseUse, converseResult), 400, "toolConfig field must be defined"},
	{conversePath, converseLoop(`{"text":""}`, `{"text":"a"}`), 400, "is blank"},
	{conversePath, with(converseLoop(converseUse, `{"text":"a"}`), converseTools), 400, "Expected toolResult blocks"},
	{conversePath, with(converseLoop(`{"reasoningContent":{"reasoningText":{"text":"a"}}},`+converseUse, converseResult), converseTools), 400, "Invalid `signature`"},
	{conversePath, with(converseBody, `"additionalModelRequestFields":{"seed":1}`), 400, "seed"},
	{conversePath, with(converseLoop(converseUse, converseResult), converseTools), 200, "simulated"},
}

func TestRequestsAreHeldToTheProvidersRules(t *testing.T) {
	for _, tc := range refusals {
		w := post(sim.New(sim.Options{}), tc.path, tc.body)
		if w.Code != tc.status || !strings.Contains(w.Body.String(), tc.says) {
			t.Errorf("%s %s:\n got %d %s\nwant %d %s", tc.path, tc.body, w.Code, w.Body, tc.status, tc.says)
		}
	}
}
