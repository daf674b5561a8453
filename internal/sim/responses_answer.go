package sim

import (
	"cmp"
	"time"
)

var incompleteReasons = map[Stop]string{StopLength: "max_output_tokens", StopFilter: "content_filter"}

// A responseBuilder makes the output items of a response and the events that stream them.
type responseBuilder struct {
	*exchange
	begun  obj // the response as it is before any output
	output []obj
	events []event
}

func response(x *exchange) any { return newResponseBuilder(x).build() }

func responseStream(x *exchange) stream {
	b := newResponseBuilder(x)
	b.build()
	return stream{events: b.events, abort: b.abort, frame: sse("\n")}
}

func newResponseBuilder(x *exchange) *responseBuilder {
	x.answer.identify("call_", 24)
	begun := obj{
		"id": newID("resp_", 48), "object": "response", "created_at": time.Now().Unix(), "status": "in_progress",
		"model": x.Model, "output": []obj{}, "error": nil, "incomplete_details": nil, "usage": nil, "service_tier": "default",
	}
	echoed := obj{
		"instructions": nil, "max_output_tokens": nil, "previous_response_id": nil, "store": true, "metadata": obj{},
		"temperature": 1, "top_p": 1, "tools": []obj{}, "tool_choice": "auto", "parallel_tool_calls": true,
		"reasoning": obj{"effort": nil, "summary": nil}, "text": obj{"format": obj{"type": "text"}}, "truncation": "disabled",
	}
	for name, usual := range echoed {
		if begun[name] = x.body.get(name).value; begun[name] == nil {
			begun[name] = usual
		}
	}
	return &responseBuilder{exchange: x, begun: begun, output: []obj{}}
}

// build returns the finished response, having stored it if it is to be kept.
func (b *responseBuilder) build() obj {
	a := b.answer
	b.add("created", obj{"response": b.begun}, false)
	b.add("in_progress", obj{"response": b.begun}, false)
	if a.reasoning != "" {
		b.reasoning(a.reasoning)
	}
	if a.text != "" {
		b.message(a.text)
	}
	for _, c := range a.calls {
		b.call(c)
	}
	status, done := "completed", merged(b.begun, obj{"output": b.output})
	if reason := incompleteReasons[a.stop]; reason != "" {
		status, done["incomplete_details"] = "incomplete", obj{"reason": reason}
	}
	done["status"] = status
	b.withUsage(done, "usage", obj{
		"input_tokens": a.usage.prompt(), "output_tokens": a.usage.Output, "total_tokens": a.usage.total(),
		"input_tokens_details":  obj{"cached_tokens": a.usage.CacheRead, "cache_write_tokens": a.usage.CacheWrite},
		"output_tokens_details": obj{"reasoning_tokens": a.usage.Reasoning},
	})
	b.add(status, obj{"response": done}, false)
	if b.stores() && b.reply.Fault == "" {
		b.store(done, b.output)
	}
	return done
}

func (b *responseBuilder) add(name string, data obj, content bool) {
	name = "response." + name
	b.events = append(b.events, event{name, merged(data, obj{"type": name, "sequence_number": len(b.events)}), content})
}

// open announces an item, and returns the fields by which events refer to it.
func (b *responseBuilder) open(item obj) obj {
	b.add("output_item.added", obj{"output_index": len(b.output), "item": item}, item["call_id"] != nil)
	return obj{"output_index": len(b.output), "item_id": item["id"]}
}

func (b *responseBuilder) close(item, finished obj) {
	item = merged(item, finished)
	b.add("output_item.done", obj{"output_index": len(b.output), "item": item}, false)
	b.output = append(b.output, item)
}

// part streams the text of one part of an item, and returns the finished part.
func (b *responseBuilder) part(partEvent, textEvent string, at, part obj, text string) obj {
	b.add(partEvent+".added", merged(at, obj{"part": merged(part, obj{"text": ""})}), false)
	for word := range words(text) {
		b.add(textEvent+".delta", merged(at, obj{"delta": word}), true)
	}
	b.add(textEvent+".done", merged(at, obj{"text": text}), false)
	part["text"] = text
	b.add(partEvent+".done", merged(at, obj{"part": part}), false)
	return part
}

// reasoning adds a reasoning item, whose text is shown only to those who ask for a summary. The
// encrypted content that it is announced with is not yet usable.
func (b *responseBuilder) reasoning(text string) {
	id := newID("rs_", 48)
	item := obj{"id": id, "type": "reasoning", "summary": []obj{}, "encrypted_content": newID("gAAAAA", 32)}
	at, summary := b.open(item), []obj{}
	if b.body.get("reasoning").has("summary") {
		at["summary_index"] = 0
		summary = append(summary, b.part("reasoning_summary_part", "reasoning_summary_text", at, obj{"type": "summary_text"}, text))
	}
	b.close(item, obj{"summary": summary, "encrypted_content": b.seal(id)})
}

func (b *responseBuilder) message(text string) {
	item := obj{"id": newID("msg_", 48), "type": "message", "role": "assistant", "status": "in_progress", "content": []obj{}}
	at := merged(b.open(item), obj{"content_index": 0})
	part := b.part("content_part", "output_text", at, obj{"type": "output_text", "annotations": []obj{}, "logprobs": []obj{}}, text)
	status := "completed"
	if incompleteReasons[b.answer.stop] != "" {
		status = "incomplete"
	}
	b.close(item, obj{"status": status, "content": []obj{part}})
}

func (b *responseBuilder) call(c ToolCall) {
	kind, field := "function_call", "arguments"
	if b.prompt.tool(c.Name).custom {
		kind, field = "custom_tool_call", "input"
	}
	item := obj{"id": newID(itemPrefixes[kind]+"_", 48), "type": kind, "status": "in_progress", "call_id": c.ID, "name": c.Name, field: ""}
	at := b.open(item)
	for piece := range fragments(c.Arguments) {
		b.add(kind+"_"+field+".delta", merged(at, obj{"delta": piece}), true)
	}
	b.add(kind+"_"+field+".done", merged(at, obj{field: c.Arguments}), false)
	b.close(item, obj{"status": "completed", field: c.Arguments})
}

func (b *responseBuilder) abort(p problem, sent int) []event {
	failed := merged(b.begun, obj{"status": "failed", "error": obj{"code": cmp.Or(p.code, p.kind), "message": p.message}})
	return []event{
		{name: "error", data: obj{"type": "error", "sequence_number": sent, "error": openAIError(p)}},
		{name: "response.failed", data: obj{"type": "response.failed", "sequence_number": sent + 1, "response": failed}},
	}
}
