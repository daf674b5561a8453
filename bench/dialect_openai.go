package main

import "fmt"

var chat = &dialect{
	name: "chat",
	path: fixedPath("/chat/completions"),
	request: func(c *conversation) string {
		steps := each(c.steps, func(s step) string {
			return fmt.Sprintf(`{"role":"assistant","content":"%s","tool_calls":[{"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]},`+
				`{"role":"tool","tool_call_id":%[2]q,"content":"%[5]s"}`, s.text, s.id, s.tool, s.arguments, s.result)
		})
		tools := list(c.tools, func(t tool) string { return `{"type":"function","function":{` + t.fields("parameters") + `}}` })
		return fmt.Sprintf(`{"model":%q,"max_tokens":%d%s,"messages":[{"role":"system","content":"%s"},{"role":"user","content":"%s"}%s]%s}`,
			c.model, outputLimit, when(c.stream, `,"stream":true`), c.system, c.question, steps, when(c.tools != nil, `,"tools":`+tools))
	},
	answer: withUsage(`{"id":"chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT","object":"chat.completion","created":1790000000,"model":"bench-model",` +
		`"choices":[{"index":0,"message":{"role":"assistant","content":"$text","refusal":null,"annotations":[]},"logprobs":null,"finish_reason":"stop"}],` +
		chatUsage + `,"service_tier":"default","system_fingerprint":"fp_01"}`),
	stream: stream{
		contentType: eventStream,
		opening:     []string{chatDelta(`{"role":"assistant","content":""}`, "null")},
		word:        func(w string) string { return chatDelta(`{"content":"`+w+`"}`, "null") },
		closing:     []string{chatDelta(`{}`, `"stop"`), chatChunk(`"choices":[],` + chatUsage), data("[DONE]")},
	},
}

const chatUsage = `"usage":{"prompt_tokens":$in,"completion_tokens":$out,"total_tokens":$total,` +
	`"prompt_tokens_details":{"cached_tokens":0,"audio_tokens":0},"completion_tokens_details":{"reasoning_tokens":0}}`

func chatChunk(fields string) string {
	return data(`{"id":"chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT","object":"chat.completion.chunk","created":1790000000,"model":"bench-model",` + fields + `}`)
}

func chatDelta(delta, finish string) string {
	return chatChunk(`"choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + finish + `}]`)
}

var responses = &dialect{
	name: "responses",
	path: fixedPath("/responses"),
	request: func(c *conversation) string {
		steps := each(c.steps, func(s step) string {
			return fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":"%s"}]},`+
				`{"type":"function_call","call_id":%q,"name":%q,"arguments":%q},`+
				`{"type":"function_call_output","call_id":%[2]q,"output":"%[5]s"}`, s.text, s.id, s.tool, s.arguments, s.result)
		})
		tools := list(c.tools, func(t tool) string { return `{"type":"function","strict":false,` + t.fields("parameters") + `}` })
		return fmt.Sprintf(`{"model":%q,"max_output_tokens":%d,"store":false%s,"instructions":"%s","input":[{"role":"user","content":"%s"}%s]%s}`,
			c.model, outputLimit, when(c.stream, `,"stream":true`), c.system, c.question, steps, when(c.tools != nil, `,"tools":`+tools))
	},
	answer: withUsage(responseDone),
	stream: stream{
		contentType: eventStream,
		opening: []string{
			event("response.created", `,"response":`+responseHead+`"status":"in_progress","output":[],"usage":null}`),
			event("response.output_item.added", `,"output_index":0,"item":`+itemHead+`"status":"in_progress","content":[]}`),
			event("response.content_part.added", inPart+`"part":{"type":"output_text","annotations":[],"text":""}`),
		},
		word: func(w string) string { return event("response.output_text.delta", inPart+`"delta":"`+w+`"`) },
		closing: []string{
			event("response.output_text.done", inPart+`"text":"$text"`),
			event("response.content_part.done", inPart+`"part":`+partDone),
			event("response.output_item.done", `,"output_index":0,"item":`+itemDone),
			event("response.completed", `,"response":`+responseDone),
		},
	},
}

const (
	inPart       = `,"item_id":"msg_67ccd2bf17f0819081ff3bb2","output_index":0,"content_index":0,`
	partDone     = `{"type":"output_text","annotations":[],"text":"$text"}`
	itemHead     = `{"id":"msg_67ccd2bf17f0819081ff3bb2","type":"message","role":"assistant",`
	itemDone     = itemHead + `"status":"completed","content":[` + partDone + `]}`
	responseHead = `{"id":"resp_67ccd2bed1ec8190b14f964a","object":"response","created_at":1790000000,"model":"bench-model","store":false,"error":null,`
	responseDone = responseHead + `"status":"completed","output":[` + itemDone + `],"usage":{"input_tokens":$in,"input_tokens_details":{"cached_tokens":0},` +
		`"output_tokens":$out,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":$total}}`
)
