package history_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Each is: a question, a signed call, its result, an answer, and the question "last".
var conversations = map[dialect.Name]string{
	dialect.Chat: `{"messages":[{"role":"system","content":"rules"},{"role":"user","content":"first"},{"role":"assistant","signature":"sig","tool_calls":[]},
		{"role":"tool","content":"result"},{"role":"assistant","content":"answer"},{"role":"user","content":"last"}],"max_tokens":900}`,
	dialect.Anthropic: `{"system":"rules","messages":[{"role":"user","content":"first"},{"role":"assistant","content":[{"signature":"sig"},{"type":"tool_use"}]},
		{"role":"user","content":[{"type":"tool_result","content":"result"}]},{"role":"assistant","content":"answer"},{"role":"user","content":[{"type":"text","text":"last"}]}],"max_tokens":900}`,
	dialect.Responses: `{"input":[{"role":"developer","content":"rules"},{"role":"user","content":"first"},{"type":"reasoning","encrypted_content":"sig"},{"type":"function_call","call_id":"1"},
		{"type":"function_call_output","call_id":"1","output":"result"},{"role":"assistant","content":"answer"},{"role":"user","content":[{"type":"input_text","text":"last"}]}]}`,
	dialect.Gemini: `{"systemInstruction":"rules","contents":[{"parts":[{"text":"first"}]},{"role":"model","parts":[{"functionCall":{},"thoughtSignature":"sig"}]},
		{"role":"user","parts":[{"functionResponse":{"response":{"signature":"result"}}}]},{"role":"model","parts":[{"text":"answer"}]},{"role":"user","parts":[{"text":"last"}]}]}`,
}

func parse(t *testing.T, text string) jsondoc.Value {
	v, err := new(jsondoc.Doc).ParseStrict([]byte(text))
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

func TestAHistoryIsCutOnlyWhereNoCallLosesItsResult(t *testing.T) {
	for name, text := range conversations {
		body := parse(t, text)
		turns := history.Turns(name, body)
		cuts := history.Cuts(turns)
		if want := []int{slices.IndexFunc(turns, func(t history.Turn) bool { return t.Role == history.Model }), len(turns) - 2, len(turns) - 1}; !slices.Equal(cuts, want) {
			t.Fatalf("%s: cuts at %v, want %v", name, cuts, want)
		}
		var patch jsondoc.Patch
		history.Replace(name, &patch, turns[:cuts[1]], "summary")
		shorter := string(parse(t, string(patch.Append(nil, body))).Raw())
		for word, want := range map[string]bool{"rules": true, "summary": true, "answer": true, "first": false, "result": false} {
			if strings.Contains(shorter, word) != want {
				t.Errorf("%s: %s", name, shorter)
			}
		}
		if got := string(turns[cuts[0]].AppendText(nil)); strings.Contains(got, `"sig"`) {
			t.Errorf("%s: a signature is read as text: %s", name, got)
		}
	}
}

func TestTheLastQuestionAndSignatureAreFoundInEveryDialect(t *testing.T) {
	for name, text := range conversations {
		body := parse(t, text)
		if question, signature := history.LastQuestion(name, body).Str(), history.LastSignature(body).String(); question != "last" || signature != "sig" {
			t.Errorf("%s: %q, %q", name, question, signature)
		}
	}
	if !history.LastQuestion(dialect.Responses, parse(t, `{"input":"bare"}`)).Is("bare") ||
		history.LastQuestion(dialect.Chat, parse(t, `{"messages":[{"role":"tool","content":"result"}]}`)).Present() {
		t.Error("a bare input is a question, and a tool's result is none")
	}
}

func TestTheOutputLimitGoesWhereEachDialectKeepsIt(t *testing.T) {
	for name, want := range map[dialect.Name]string{
		dialect.Chat: `],"max_tokens":50}`, dialect.Anthropic: `],"max_tokens":50}`,
		dialect.Responses: `],"max_output_tokens":50}`, dialect.Gemini: `],"generationConfig":{"maxOutputTokens":50}}`,
	} {
		var patch jsondoc.Patch
		body := parse(t, conversations[name])
		if !history.LimitOutput(name, &patch, body, 50) || !strings.HasSuffix(string(patch.Append(nil, body)), want) {
			t.Errorf("%s: %s", name, patch.Append(nil, body))
		}
	}
	if history.LimitOutput(dialect.Anthropic, new(jsondoc.Patch), parse(t, `{"thinking":{"budget_tokens":1024}}`), 50) {
		t.Error("a limit below the budget for thinking was accepted")
	}
}
