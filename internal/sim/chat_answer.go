package sim

import "time"

var chatStops = map[Stop]string{StopEnd: "stop", StopLength: "length", StopFilter: "content_filter", stopTools: "tool_calls"}

// chatHead identifies the answer's tool calls and returns the fields that every chunk repeats.
func (x *exchange) chatHead(object string) obj {
	head := obj{"id": newID("chatcmpl-", 29), "object": object, "created": time.Now().Unix(), "model": x.Model}
	switch x.Provider {
	case "mistral":
		x.answer.identify("", 9)
	case "openrouter":
		head["id"], head["provider"] = newID("gen-", 31), "Simulated"
	case "openai", "azure":
		head["service_tier"], head["system_fingerprint"] = "default", "fp_simulated"
	}
	x.answer.identify("call_", 24)
	return head
}

func chatCompletion(x *exchange) any {
	head, a := x.chatHead("chat.completion"), x.answer
	message := obj{"role": "assistant", "content": a.text, "refusal": nil}
	if len(a.calls) > 0 {
		var calls []obj
		for _, c := range a.calls {
			calls = append(calls, x.chatCall(c, c.Arguments))
		}
		message["content"], message["tool_calls"] = orNull(a.text), calls
	}
	if a.reasoning != "" {
		message = merged(message, x.chatReasoning(a.reasoning, x.sign(a.reasoning)))
		if parts, ok := message["content"].([]obj); ok && a.text != "" {
			message["content"] = append(parts, obj{"type": "text", "text": a.text})
		}
	}
	choices := make([]obj, max(1, int(x.body.get("n").number())))
	for i := range choices {
		choices[i] = obj{"index": i, "message": message, "logprobs": nil, "finish_reason": chatStops[a.stop]}
	}
	head["choices"] = choices
	return x.withUsage(head, "usage", x.chatUsage())
}

// chatKind names the type of a call and the field for its arguments.
func (x *exchange) chatKind(c ToolCall) (kind, field string) {
	if x.prompt.tool(c.Name).custom {
		return "custom", "input"
	}
	return "function", "arguments"
}

func (x *exchange) chatCall(c ToolCall, arguments string) obj {
	kind, field := x.chatKind(c)
	return obj{"id": c.ID, "type": kind, kind: obj{"name": c.Name, field: arguments}}
}

// chatReasoning gives the fields in which this provider shows reasoning. OpenAI shows none.
func (x *exchange) chatReasoning(text, signature string) obj {
	switch x.Provider {
	case "compatible":
		return obj{"reasoning_content": text}
	case "mistral":
		return obj{"content": []obj{{"type": "thinking", "thinking": []obj{{"type": "text", "text": text}}}}}
	case "openrouter":
		detail := obj{"type": "reasoning.text", "text": text, "format": "anthropic-claude-v1", "index": 0}
		if signature != "" {
			detail["signature"] = signature
		}
		return obj{"reasoning": orNull(text), "reasoning_details": []obj{detail}}
	}
	return nil
}

func (x *exchange) chatUsage() obj {
	u := x.answer.usage
	cache := obj{"cached_tokens": u.CacheRead}
	usage := obj{"prompt_tokens": u.prompt(), "completion_tokens": u.Output, "total_tokens": u.total(), "prompt_tokens_details": cache}
	if x.Provider != "mistral" {
		cache["cache_write_tokens"] = u.CacheWrite
		usage["completion_tokens_details"] = obj{"reasoning_tokens": u.Reasoning}
	}
	if x.Provider == "openrouter" {
		usage["cost"] = float64(u.total()) / 1e6 // a dollar for a million tokens
	}
	return usage
}

// A chatStreamer collects the chunks of a stream.
type chatStreamer struct {
	*exchange
	head   obj
	events []event
}

func chatStream(x *exchange) stream {
	s := &chatStreamer{exchange: x, head: x.chatHead("chat.completion.chunk")}
	s.open()
	s.content()
	s.close()
	return stream{events: s.events, abort: s.abort, frame: sse("\n")}
}

func (s *chatStreamer) asksForUsage() bool {
	return s.body.get("stream_options").get("include_usage").bool()
}

func (s *chatStreamer) chunk(delta obj, finish string) obj {
	choice := obj{"index": 0, "delta": delta, "logprobs": nil, "finish_reason": orNull(finish)}
	chunk := merged(s.head, obj{"choices": []obj{choice}})
	if s.asksForUsage() {
		chunk["usage"] = nil
	}
	return chunk
}

func (s *chatStreamer) add(data any) { s.events = append(s.events, event{data: data}) }

func (s *chatStreamer) delta(delta obj) {
	if delta != nil {
		s.events = append(s.events, event{data: s.chunk(delta, ""), content: true})
	}
}

func (s *chatStreamer) open() {
	switch s.Provider {
	case "azure":
		filters := []obj{{"prompt_index": 0, "content_filter_results": obj{}}}
		s.add(obj{"id": "", "object": "", "model": "", "created": 0, "choices": []obj{}, "prompt_filter_results": filters})
	case "openrouter":
		s.events = append(s.events, event{name: "OPENROUTER PROCESSING"})
	}
	s.add(s.chunk(obj{"role": "assistant", "content": ""}, ""))
}

func (s *chatStreamer) content() {
	a := s.answer
	for word := range words(a.reasoning) {
		s.delta(s.chatReasoning(word, ""))
	}
	if a.reasoning != "" && s.Provider == "openrouter" {
		s.delta(s.chatReasoning("", s.sign(a.reasoning)))
	}
	for word := range words(a.text) {
		s.delta(obj{"content": word})
	}
	for i, c := range a.calls {
		call := func(o obj) { s.delta(obj{"tool_calls": []obj{merged(o, obj{"index": i})}}) }
		if s.Provider == "mistral" {
			call(s.chatCall(c, c.Arguments))
			continue
		}
		call(s.chatCall(c, ""))
		kind, field := s.chatKind(c)
		for piece := range fragments(c.Arguments) {
			call(obj{kind: obj{field: piece}})
		}
	}
}

func (s *chatStreamer) close() {
	finish := func() obj { return s.chunk(obj{}, chatStops[s.answer.stop]) }
	switch {
	case s.Provider == "mistral":
		s.add(s.withUsage(finish(), "usage", s.chatUsage()))
	case s.Provider == "openrouter":
		s.add(finish())
		s.add(s.withUsage(finish(), "usage", s.chatUsage()))
	case s.asksForUsage() && !s.reply.NoUsage:
		s.add(finish())
		s.add(merged(s.head, obj{"choices": []obj{}, "usage": s.chatUsage()}))
	default:
		s.add(finish())
	}
	s.add("[DONE]")
}

func (s *chatStreamer) abort(p problem, _ int) []event {
	failed := s.chunk(obj{"content": ""}, "error")
	switch s.Provider {
	case "openrouter":
		failed["error"] = openRouterError(p)
		fallthrough
	case "mistral":
		return []event{{data: failed}, {data: "[DONE]"}}
	}
	return []event{{data: s.family.envelope(s.exchange, p)}}
}
