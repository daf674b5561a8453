package conformance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/smithy-go/eventstream"
	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/internal/dialect"
)

// A reading is an answer as a simple client sees it, taken without any of the codecs' code.
type reading struct {
	Text, Reasoning        string
	Calls                  []call
	Stop                   string // end, tools, length or filter
	Prompt, Cached, Output int64
	Failed                 bool

	// echo is what the most forgetful common client of the dialect puts in its history.
	echo []json.RawMessage
}

type call struct{ ID, Name, Arguments string }

// same reports whether two readings agree. Ids that one lacks are not compared.
func (r reading) same(other reading) bool {
	sameCall := func(a, b call) bool {
		return a.Name == b.Name && a.Arguments == b.Arguments && (a.ID == b.ID || a.ID == "" || b.ID == "")
	}
	calls := slices.EqualFunc(r.Calls, other.Calls, sameCall)
	r.Calls, other.Calls, r.echo, other.echo = nil, nil, nil, nil
	return calls && reflect.DeepEqual(r, other)
}

func (r reading) String() string {
	type plain reading
	return encode(plain(r))
}

// events cuts a body of any framing into JSON values. A binary frame becomes {name: payload}.
func events(t failer, body []byte) (list []gjson.Result) {
	if gjson.ValidBytes(body) {
		if whole := gjson.ParseBytes(body); !whole.IsArray() {
			return []gjson.Result{whole}
		}
		return gjson.ParseBytes(body).Array()
	}
	for frames := bytes.NewReader(body); len(body) > 0 && body[0] == 0 && frames.Len() > 0; {
		frame, err := eventstream.NewDecoder().Decode(frames, nil)
		if err != nil {
			t.Fatalf("bad frame: %v", err)
		}
		list = append(list, gjson.Parse(encode(object{frame.Headers.Get(":event-type").String(): json.RawMessage(frame.Payload)})))
	}
	for line := range strings.Lines(string(body)) {
		if data, ok := strings.CutPrefix(line, "data:"); ok && strings.TrimSpace(data) != "[DONE]" {
			if !gjson.Valid(data) {
				t.Fatalf("bad event: %s", data)
			}
			list = append(list, gjson.Parse(data))
		}
	}
	return list
}

func read(t failer, name dialect.Name, body []byte) reading {
	t.Helper()
	var r reading
	list := events(t, body)
	map[dialect.Name]func([]gjson.Result){
		dialect.Chat: r.chat, dialect.Responses: r.responses, dialect.Anthropic: r.anthropic, dialect.Gemini: r.gemini, dialect.Bedrock: r.bedrock,
	}[name](list)
	r.Failed = slices.ContainsFunc(list, func(e gjson.Result) bool { return e.Get("error").IsObject() })
	for i, c := range r.Calls {
		var arguments any
		if json.Unmarshal([]byte(cmp.Or(c.Arguments, "{}")), &arguments) == nil {
			r.Calls[i].Arguments = encode(arguments)
		}
	}
	if r.Stop = cmp.Or(r.Stop, "end"); r.Stop == "end" && len(r.Calls) > 0 {
		r.Stop = "tools"
	}
	r.Reasoning = strings.Join(strings.Fields(r.Reasoning), "") // summaries are parted differently
	return r
}

func first(v gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if found := v.Get(path); found.Type != gjson.Null {
			return found
		}
	}
	return gjson.Result{}
}

func joined(v gjson.Result) (text string) {
	for _, piece := range v.Array() {
		if piece.IsArray() {
			text += joined(piece)
		}
		text += piece.Str
	}
	return text
}

func (r *reading) stop(reason gjson.Result) {
	switch reason.String() {
	case "length", "max_tokens", "max_output_tokens", "MAX_TOKENS", "2":
		r.Stop = "length"
	case "content_filter", "refusal", "SAFETY", "content_filtered", "guardrail_intervened":
		r.Stop = "filter"
	}
}

func (r *reading) openAIUsage(usage gjson.Result) {
	if usage.IsObject() {
		r.Prompt = first(usage, "prompt_tokens", "input_tokens").Int()
		r.Cached = first(usage, "prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens", "num_cached_tokens", "cached_tokens").Int()
		r.Output = max(first(usage, "completion_tokens", "output_tokens").Int(), usage.Get("total_tokens").Int()-r.Prompt)
		if r.Cached > r.Prompt {
			r.Prompt += r.Cached
		}
	}
}

func (r *reading) chat(list []gjson.Result) {
	for _, e := range list {
		choice := first(e, "choices.#(index==0)")
		m, whole := choice.Get("delta"), !choice.Get("delta").Exists() || e.Get("object").Str == "chat.completion"
		if whole {
			m = choice.Get("message")
		}
		r.Text += m.Get("content").Str + joined(m.Get(`content.#(type=="text")#.text`)) + m.Get("refusal").Str + m.Get("audio.transcript").Str
		details := joined(m.Get("reasoning_details.#.text")) + joined(m.Get("reasoning_details.#.summary"))
		r.Reasoning += cmp.Or(first(m, "reasoning_content", "reasoning").Str, details) + joined(m.Get("content.#.thinking.#.text"))
		for _, c := range m.Get("tool_calls").Array() {
			i := int(c.Get("index").Int())
			if whole || i == len(r.Calls) {
				r.Calls, i = append(r.Calls, call{ID: c.Get("id").Str, Name: c.Get("function.name").Str}), len(r.Calls)
			}
			r.Calls[i].Arguments += c.Get("function.arguments").Str
		}
		r.stop(choice.Get("finish_reason"))
		r.openAIUsage(first(e, "usage", "x_groq.usage"))
	}
	r.echo = []json.RawMessage{[]byte(gjson.Get(encode(conversation{turns: []turn{{assistant: r.Text, calls: r.Calls}}}.chat()), "messages.0").Raw)}
}

func (r *reading) responses(list []gjson.Result) {
	for _, e := range list {
		switch response := first(e, "response", "@this"); e.Get("type").Str {
		case "response.output_text.delta", "response.refusal.delta":
			r.Text += e.Get("delta").Str
		case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
			r.Reasoning += e.Get("delta").Str
		case "response.output_item.done":
			r.item(e.Get("item"))
		case "":
			for _, item := range e.Get("output").Array() {
				if r.item(item); item.Get("type").Str == "message" {
					r.Text += joined(item.Get("content.#.text")) + joined(item.Get("content.#.refusal"))
				} else if item.Get("type").Str == "reasoning" {
					r.Reasoning += joined(item.Get("summary.#.text")) + joined(item.Get("content.#.text"))
				}
			}
			fallthrough
		default:
			r.stop(response.Get("incomplete_details.reason"))
			r.openAIUsage(response.Get("usage"))
		}
	}
}

func (r *reading) item(item gjson.Result) {
	r.echo = append(r.echo, []byte(item.Raw))
	if kind := item.Get("type").Str; kind == "function_call" || kind == "custom_tool_call" {
		r.Calls = append(r.Calls, call{item.Get("call_id").Str, item.Get("name").Str, first(item, "arguments", "input").Str})
	}
}

func (r *reading) anthropic(list []gjson.Result) {
	var blocks []object
	counts := map[string]int64{}
	for _, e := range list {
		for _, raw := range first(e, "content_block", "content").Array() {
			blocks = append(blocks, raw.Value().(object))
		}
		for _, key := range []string{"text", "thinking", "signature", "partial_json"} {
			if piece := e.Get("delta." + key); piece.Exists() {
				before, _ := blocks[e.Get("index").Int()][key].(string)
				blocks[e.Get("index").Int()][key] = before + piece.Str
			}
		}
		for key, n := range first(e, "usage", "message.usage").Map() {
			counts[key] = n.Int()
		}
		r.stop(first(e, "stop_reason", "delta.stop_reason"))
	}
	for _, block := range blocks {
		if streamed, _ := block["partial_json"].(string); gjson.Valid(streamed) {
			block["input"] = json.RawMessage(streamed)
		}
		delete(block, "partial_json")
		b := gjson.Parse(encode(block))
		if r.Text, r.Reasoning = r.Text+b.Get("text").Str, r.Reasoning+b.Get("thinking").Str; block["type"] == "tool_use" {
			r.Calls = append(r.Calls, call{b.Get("id").Str, b.Get("name").Str, b.Get("input").Raw})
		}
	}
	r.Cached, r.Output = counts["cache_read_input_tokens"], counts["output_tokens"]
	r.Prompt = counts["input_tokens"] + counts["cache_creation_input_tokens"] + r.Cached
	r.echo = []json.RawMessage{[]byte(encode(object{"role": "assistant", "content": blocks}))}
}

func (r *reading) gemini(list []gjson.Result) {
	for _, e := range list {
		for _, part := range e.Get("candidates.0.content.parts").Array() {
			if part.Get("thought").Bool() {
				r.Reasoning += part.Get("text").Str
				continue
			}
			if c := part.Get("functionCall"); c.Exists() {
				r.Calls = append(r.Calls, call{c.Get("id").Str, c.Get("name").Str, c.Get("args").Raw})
			}
			r.Text, r.echo = r.Text+part.Get("text").Str, append(r.echo, []byte(part.Raw))
		}
		r.stop(e.Get("candidates.0.finishReason"))
		if usage := e.Get("usageMetadata"); usage.Get("promptTokenCount").Exists() {
			r.Prompt = usage.Get("promptTokenCount").Int() + usage.Get("toolUsePromptTokenCount").Int()
			r.Cached, r.Output = usage.Get("cachedContentTokenCount").Int(), usage.Get("totalTokenCount").Int()-r.Prompt
		}
	}
	r.echo = []json.RawMessage{[]byte(encode(object{"role": "model", "parts": r.echo}))}
}

func (r *reading) bedrock(list []gjson.Result) {
	serverTool := false
	for _, e := range list {
		for _, block := range first(e, "output.message.content", "contentBlockStart.start", "contentBlockDelta.delta").Array() {
			r.Text += block.Get("text").Str + joined(block.Get("citationsContent.content.#.text"))
			r.Reasoning += first(block, "reasoningContent.text", "reasoningContent.reasoningText.text").Str
			use := block.Get("toolUse")
			if use.Get("name").Exists() {
				if serverTool = use.Get("type").Str == "server_tool_use"; !serverTool {
					r.Calls = append(r.Calls, call{ID: use.Get("toolUseId").Str, Name: use.Get("name").Str})
				}
			}
			if use.Exists() && !serverTool {
				r.Calls[len(r.Calls)-1].Arguments += use.Get("input").String()
			}
		}
		r.stop(first(e, "stopReason", "messageStop.stopReason"))
		if usage := first(e, "usage", "metadata.usage"); usage.Exists() {
			r.Cached, r.Output = usage.Get("cacheReadInputTokens").Int(), usage.Get("outputTokens").Int()
			r.Prompt = usage.Get("totalTokens").Int() - r.Output
		}
	}
}
