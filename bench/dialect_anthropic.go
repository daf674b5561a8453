package main

import "fmt"

var messages = &dialect{
	name: "messages",
	path: fixedPath("/messages"),
	request: func(c *conversation) string {
		steps := each(c.steps, func(s step) string {
			return fmt.Sprintf(`{"role":"assistant","content":[{"type":"text","text":"%s"},{"type":"tool_use","id":%q,"name":%q,"input":%s}]},`+
				`{"role":"user","content":[{"type":"tool_result","tool_use_id":%[2]q,"content":"%[5]s"}]}`, s.text, s.id, s.tool, s.arguments, s.result)
		})
		tools := list(c.tools, func(t tool) string { return `{` + t.fields("input_schema") + `}` })
		return fmt.Sprintf(`{"model":%q,"max_tokens":%d%s,"system":"%s","messages":[{"role":"user","content":"%s"}%s]%s}`,
			c.model, outputLimit, when(c.stream, `,"stream":true`), c.system, c.question, steps, when(c.tools != nil, `,"tools":`+tools))
	},
	answer: withUsage(messageHead + `"content":[{"type":"text","text":"$text"}],"stop_reason":"end_turn",` + messageUsage + `$out}}`),
	stream: stream{
		contentType: eventStream,
		opening: []string{
			event("message_start", `,"message":`+messageHead+`"content":[],"stop_reason":null,`+messageUsage+`1}}`),
			event("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`),
		},
		word: func(w string) string {
			return event("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":"`+w+`"}`)
		},
		closing: []string{
			event("content_block_stop", `,"index":0`),
			event("message_delta", `,"delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"output_tokens":$out}`),
			event("message_stop", ""),
		},
	},
}

const (
	messageHead  = `{"id":"msg_01XFDUDYJgAACzvnptvVoYEL","type":"message","role":"assistant","model":"bench-model","stop_sequence":null,`
	messageUsage = `"usage":{"input_tokens":$in,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,` +
		`"cache_creation":{"ephemeral_5m_input_tokens":0,"ephemeral_1h_input_tokens":0},"service_tier":"standard","output_tokens":`
)
