package sim

var messageStops = map[Stop]string{StopEnd: "end_turn", StopLength: "max_tokens", StopFilter: "refusal", stopTools: "tool_use"}

func messageTokens(x *exchange) any { return obj{"input_tokens": x.answer.usage.prompt()} }

// messageHead identifies the answer's tool calls and returns a message without content.
func (x *exchange) messageHead() obj {
	if x.MaxTokens == 0 { // legal here, to warm the cache
		x.answer = answer{stop: StopLength, usage: Usage{Input: x.answer.usage.Input}}
	}
	if x.body.get("thinking").get("display").value == "omitted" && x.answer.reasoning != "" {
		x.answer.reasoning, x.answer.hidden = "", true
	}
	x.answer.identify("toolu_", 24)
	return obj{
		"id": newID("msg_", 24), "type": "message", "role": "assistant", "model": x.Model,
		"content": []obj{}, "stop_reason": nil, "stop_sequence": nil,
	}
}

func message(x *exchange) any {
	m, a := x.messageHead(), x.answer
	content := []obj{}
	if a.reasoning != "" || a.hidden {
		content = append(content, obj{"type": "thinking", "thinking": a.reasoning, "signature": x.sign(a.reasoning)})
	}
	if a.text != "" {
		content = append(content, obj{"type": "text", "text": a.text})
	}
	for _, c := range a.calls {
		content = append(content, obj{"type": "tool_use", "id": c.ID, "name": c.Name, "input": c.input()})
	}
	m["content"], m["stop_reason"] = content, messageStops[a.stop]
	return x.withUsage(m, "usage", merged(messageUsage(a.usage), messageBilling(a.usage)))
}

func messageUsage(u Usage) obj {
	usage := obj{
		"input_tokens": u.Input, "cache_creation_input_tokens": u.CacheWrite,
		"cache_read_input_tokens": u.CacheRead, "output_tokens": u.Output,
	}
	if u.Reasoning > 0 {
		usage["output_tokens_details"] = obj{"thinking_tokens": u.Reasoning}
	}
	return usage
}

// messageBilling is the part of usage that a stream gives only at its start.
func messageBilling(u Usage) obj {
	return obj{"service_tier": "standard", "cache_creation": obj{
		"ephemeral_5m_input_tokens": u.CacheWrite - u.CacheWriteHour, "ephemeral_1h_input_tokens": u.CacheWriteHour,
	}}
}

// A messageStreamer collects the events of a stream.
type messageStreamer struct {
	events []event
	index  int
}

func messageStream(x *exchange) stream {
	head, a := x.messageHead(), x.answer
	early := a.usage
	early.Output, early.Reasoning = min(1, early.Output), 0

	var s messageStreamer
	s.add("message_start", obj{"message": x.withUsage(head, "usage", merged(messageUsage(early), messageBilling(early)))}, false)
	s.add("ping", obj{}, false)
	if a.reasoning != "" || a.hidden {
		s.start(obj{"type": "thinking", "thinking": "", "signature": ""})
		for word := range words(a.reasoning) {
			s.delta("thinking_delta", "thinking", word)
		}
		s.delta("signature_delta", "signature", x.sign(a.reasoning))
		s.stop()
	}
	if a.text != "" {
		s.start(obj{"type": "text", "text": ""})
		for word := range words(a.text) {
			s.delta("text_delta", "text", word)
		}
		s.stop()
	}
	for _, c := range a.calls {
		s.call(c)
	}
	end := obj{"delta": obj{"stop_reason": messageStops[a.stop], "stop_sequence": nil}}
	s.add("message_delta", x.withUsage(end, "usage", messageUsage(a.usage)), false)
	s.add("message_stop", obj{}, false)

	abort := func(p problem, _ int) []event { return []event{{name: "error", data: anthropicEnvelope(x, p)}} }
	return stream{events: s.events, abort: abort, frame: sse("\n")}
}

func (s *messageStreamer) add(name string, data obj, content bool) {
	data["type"] = name
	s.events = append(s.events, event{name, data, content})
}

func (s *messageStreamer) start(block obj) {
	s.add("content_block_start", obj{"index": s.index, "content_block": block}, block["type"] == "tool_use")
}

func (s *messageStreamer) delta(kind, field, value string) {
	s.add("content_block_delta", obj{"index": s.index, "delta": obj{"type": kind, field: value}}, true)
}

func (s *messageStreamer) stop() {
	s.add("content_block_stop", obj{"index": s.index}, false)
	s.index++
}

// call streams a tool call. One without arguments has a single, empty delta.
func (s *messageStreamer) call(c ToolCall) {
	s.start(obj{"type": "tool_use", "id": c.ID, "name": c.Name, "input": obj{}})
	s.delta("input_json_delta", "partial_json", "")
	if c.Arguments != "{}" {
		for piece := range fragments(c.Arguments) {
			s.delta("input_json_delta", "partial_json", piece)
		}
	}
	s.stop()
}
