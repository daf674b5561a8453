package main

import (
	"strings"

	"github.com/aws/smithy-go/eventstream"
)

var converse = &dialect{
	name: "converse",
	path: func(model string, stream bool) string {
		return "/model/" + model + "/converse" + when(stream, "-stream")
	},
	answer: withUsage(`{"output":{"message":{"role":"assistant","content":[{"text":"$text"}]}},"stopReason":"end_turn",` + converseUsage + `}`),
	stream: stream{
		contentType: "application/vnd.amazon.eventstream",
		opening:     []string{frame("messageStart", `{"role":"assistant"}`)},
		word: func(w string) string {
			return frame("contentBlockDelta", `{"contentBlockIndex":0,"delta":{"text":"`+w+`"},"p":"abcdefghijklmnop"}`)
		},
		closing: []string{
			frame("contentBlockStop", `{"contentBlockIndex":0}`),
			frame("messageStop", `{"stopReason":"end_turn"}`),
			frame("metadata", `{`+converseUsage+`}`),
		},
	},
}

const converseUsage = `"usage":{"inputTokens":$in,"outputTokens":$out,"totalTokens":$total},"metrics":{"latencyMs":1}`

// frame returns an event in AWS's binary framing.
func frame(name, payload string) string {
	var b strings.Builder
	_ = eventstream.NewEncoder().Encode(&b, eventstream.Message{ // a Builder takes every write
		Headers: eventstream.Headers{
			{Name: ":event-type", Value: eventstream.StringValue(name)},
			{Name: ":content-type", Value: eventstream.StringValue("application/json")},
			{Name: ":message-type", Value: eventstream.StringValue("event")},
		},
		Payload: []byte(withUsage(payload)),
	})
	return b.String()
}
