package sim

import (
	"cmp"
	"maps"
	"slices"
)

var geminiStops = map[Stop]string{StopEnd: "STOP", StopLength: "MAX_TOKENS", StopFilter: "SAFETY", stopTools: "STOP"}

func contentTokens(x *exchange) any {
	n := x.answer.usage.prompt()
	return obj{"totalTokens": n, "promptTokensDetails": []obj{{"modality": "TEXT", "tokenCount": n}}}
}

func generated(x *exchange) any {
	var parts []obj
	if a := x.answer; a.reasoning != "" && x.prompt.showsThoughts {
		parts = append(parts, obj{"text": a.reasoning, "thought": true})
	}
	if text := x.answer.text; text != "" {
		parts = append(parts, x.lastTextPart(text))
	}
	return x.lastCandidate(newID("", 22), append(parts, x.callParts()...))
}

// generatedStream sends calls whole, and the signature of a text on an empty part after it.
func generatedStream(x *exchange) stream {
	id, a := newID("", 22), x.answer
	var events []event
	add := func(part obj) {
		chunk := x.candidate(id, []obj{part}, obj{})
		events = append(events, event{data: x.withUsage(chunk, "usageMetadata", x.earlyUsage()), content: true})
	}
	if x.prompt.showsThoughts {
		for word := range words(a.reasoning) {
			add(obj{"text": word, "thought": true})
		}
	}
	for word := range words(a.text) {
		add(obj{"text": word})
	}
	for _, part := range x.callParts() {
		add(part)
	}
	events = append(events, event{data: x.lastCandidate(id, []obj{x.lastTextPart("")})})

	abort := func(p problem, _ int) []event { return []event{{data: googleEnvelope(x, p)}} }
	if x.prompt.streamType == typeJSON {
		return stream{events: events, abort: abort, frame: jsonArray}
	}
	return stream{events: events, abort: abort, frame: sse("\r\n")}
}

func jsonArray(events []event) [][]byte {
	frames, before := make([][]byte, len(events)), "["
	for i, e := range events {
		frames[i], before = slices.Concat([]byte(before), indented(e.data), []byte("\n")), ",\r\n"
	}
	frames[len(frames)-1] = append(frames[len(frames)-1], ']')
	return frames
}

func (x *exchange) lastTextPart(text string) obj {
	part := obj{"text": text}
	if geminiVersion(x.Model) >= 3 && len(x.answer.calls) == 0 {
		part["thoughtSignature"] = x.sign("")
	}
	return part
}

// callParts gives ids only to the newer models' calls, and a signature only to the first.
func (x *exchange) callParts() (parts []obj) {
	newer := geminiVersion(x.Model) >= 3
	if newer {
		x.answer.identify("", 8)
	}
	for i, c := range x.answer.calls {
		call := obj{"name": c.Name, "args": c.input()}
		if c.ID != "" {
			call["id"] = c.ID
		}
		parts = append(parts, obj{"functionCall": call})
		if i == 0 && (newer || x.answer.reasoning != "") {
			parts[0]["thoughtSignature"] = x.sign(c.Name)
		}
	}
	return parts
}

func (x *exchange) candidate(id string, parts []obj, candidate obj) obj {
	content := obj{"role": "model"}
	if len(parts) > 0 {
		content["parts"] = parts
	}
	candidate["content"], candidate["index"] = content, 0
	return obj{"candidates": []obj{candidate}, "modelVersion": x.Model, "responseId": id}
}

func (x *exchange) lastCandidate(id string, parts []obj) obj {
	u := x.answer.usage
	usage := obj{
		"promptTokenCount": u.prompt(), "cachedContentTokenCount": u.CacheRead, "totalTokenCount": u.total(),
		"candidatesTokenCount": u.Output - u.Reasoning, "thoughtsTokenCount": u.Reasoning,
	}
	maps.DeleteFunc(usage, func(_ string, n any) bool { return n == 0 })
	return x.withUsage(x.candidate(id, parts, obj{"finishReason": geminiStops[x.answer.stop]}), "usageMetadata", usage)
}

// earlyUsage is what chunks before the last report. On Vertex it holds no counts.
func (x *exchange) earlyUsage() obj {
	if x.Provider == "vertex" {
		return obj{"trafficType": "ON_DEMAND"}
	}
	n := x.answer.usage.prompt()
	return obj{"promptTokenCount": n, "totalTokenCount": n}
}

// predictions answers Vertex's older form of embeddings.
func predictions(x *exchange) any {
	list := make([]obj, len(x.prompt.inputs))
	for i, text := range x.prompt.inputs {
		statistics := x.withUsage(obj{"truncated": false}, "token_count", tokens(text))
		list[i] = obj{"embeddings": obj{"values": embed(text, x.prompt.dimensions), "statistics": statistics}}
	}
	return obj{"predictions": list}
}

func readInstances(x *exchange) {
	b := x.body
	b.doc.proto = true
	x.prompt.dimensions = cmp.Or(b.only("instances parameters labels").get("parameters").get("outputDimensionality").integer(1, 3072), 768)
	for _, instance := range b.need("instances").items(1, 250) {
		x.toEmbed(instance.need("content").matching(nonEmpty))
	}
}
