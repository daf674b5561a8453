package sim

import (
	"bytes"
	"strings"

	"github.com/aws/smithy-go/eventstream"
)

const typeEventStream = "application/vnd.amazon.eventstream"

var converseStops = map[Stop]string{StopEnd: "end_turn", StopLength: "max_tokens", StopFilter: "content_filtered", stopTools: "tool_use"}

func converseOutput(x *exchange) any {
	x.answer.identify("tooluse_", 22)
	a, content := x.answer, []obj{}
	if a.reasoning != "" {
		content = append(content, obj{"reasoningContent": obj{"reasoningText": obj{"text": a.reasoning, "signature": x.sign(a.reasoning)}}})
	}
	if a.text != "" {
		content = append(content, obj{"text": a.text})
	}
	for _, c := range a.calls {
		content = append(content, obj{"toolUse": obj{"toolUseId": c.ID, "name": c.Name, "input": c.input()}})
	}
	output := obj{"message": obj{"role": "assistant", "content": content}}
	return merged(x.converseMetadata(), obj{"output": output, "stopReason": converseStops[a.stop]})
}

func (x *exchange) converseMetadata() obj {
	u := x.answer.usage
	usage := obj{"inputTokens": u.Input, "outputTokens": u.Output, "totalTokens": u.total()}
	if u.CacheRead+u.CacheWrite > 0 {
		usage["cacheReadInputTokens"], usage["cacheWriteInputTokens"] = u.CacheRead, u.CacheWrite
	}
	if u.CacheWriteHour > 0 {
		usage["cacheDetails"] = []obj{{"ttl": "1h", "inputTokens": u.CacheWriteHour}, {"ttl": "5m", "inputTokens": u.CacheWrite - u.CacheWriteHour}}
	}
	return x.withUsage(obj{"metrics": obj{"latencyMs": x.reply.Delay.Milliseconds()}}, "usage", usage)
}

// A converseStreamer collects the events of a stream.
type converseStreamer struct {
	events []event
	index  int
}

// converseStream announces only tool calls: other blocks begin with their first delta.
func converseStream(x *exchange) stream {
	x.answer.identify("tooluse_", 22)
	a := x.answer
	var s converseStreamer
	s.add("messageStart", obj{"role": "assistant"}, false)
	if a.reasoning != "" {
		for word := range words(a.reasoning) {
			s.delta(obj{"reasoningContent": obj{"text": word}})
		}
		s.delta(obj{"reasoningContent": obj{"signature": x.sign(a.reasoning)}})
		s.stop()
	}
	if a.text != "" {
		for word := range words(a.text) {
			s.delta(obj{"text": word})
		}
		s.stop()
	}
	for _, c := range a.calls {
		s.add("contentBlockStart", obj{"contentBlockIndex": s.index, "start": obj{"toolUse": obj{"toolUseId": c.ID, "name": c.Name}}}, true)
		for piece := range fragments(c.Arguments) {
			s.delta(obj{"toolUse": obj{"input": piece}})
		}
		s.stop()
	}
	s.add("messageStop", obj{"stopReason": converseStops[a.stop]}, false)
	s.add("metadata", x.converseMetadata(), false)
	return stream{events: s.events, abort: awsException, frame: awsFrames}
}

// add pads the event, as Bedrock does to hide the length of tokens.
func (s *converseStreamer) add(name string, data obj, content bool) {
	const padding = "abcdefghijklmnopqrstuvwxyz"
	data["p"] = padding[:1+len(s.events)%len(padding)]
	s.events = append(s.events, event{name, data, content})
}

func (s *converseStreamer) delta(delta obj) {
	s.add("contentBlockDelta", obj{"contentBlockIndex": s.index, "delta": delta}, true)
}

func (s *converseStreamer) stop() {
	s.add("contentBlockStop", obj{"contentBlockIndex": s.index}, false)
	s.index++
}

func awsException(p problem, _ int) []event {
	return []event{{name: strings.ToLower(p.kind[:1]) + p.kind[1:], data: obj{"message": p.message}}}
}

func awsFrames(events []event) [][]byte {
	frames, encoder := make([][]byte, len(events)), eventstream.NewEncoder()
	for i, e := range events {
		kind := "event"
		if strings.HasSuffix(e.name, "Exception") {
			kind = "exception"
		}
		var frame bytes.Buffer
		_ = encoder.Encode(&frame, eventstream.Message{Payload: encode(e.data), Headers: eventstream.Headers{ // a buffer takes everything
			{Name: ":" + kind + "-type", Value: eventstream.StringValue(e.name)},
			{Name: ":content-type", Value: eventstream.StringValue(typeJSON)},
			{Name: ":message-type", Value: eventstream.StringValue(kind)},
		}})
		frames[i] = frame.Bytes()
	}
	return frames
}
