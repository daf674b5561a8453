package openai

import (
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

type renderer struct {
	a          *dialect.Answer
	wantsUsage bool
	head       []byte // the members with which every chunk starts
	calls      int64  // closed so far
}

// NewRenderer returns what writes a as a chat completion.
func (Codec) NewRenderer(r *dialect.Request, a *dialect.Answer) dialect.Renderer {
	return &renderer{a: a, wantsUsage: wantsUsage(r)}
}

// Notes keeps signed reasoning, as chat clients drop the members that they do not know.
func (r *renderer) Notes() []dialect.Note { return r.a.ThoughtsNote() }

func (r *renderer) writeHead(w *jsondoc.Writer, object string) {
	w.Key("id").Str(r.a.IDOr("chatcmpl-")).Key("object").Str(object)
	w.Key("created").Int(max(0, r.a.Created.Unix())).Key("model").Str(r.a.Model)
}

func (r *renderer) Plain(dst []byte) []byte {
	w := jsondoc.Writer{Buf: dst}
	r.writeHead(w.Object(), "chat.completion")
	w.Key("choices").Array()
	for i, c := range r.a.Choices {
		w.Object().Key("index").Int(i).Key("message").Object().Literal(`"role":"assistant"`)
		writeMessage(&w, c)
		w.EndObject().Literal(`"logprobs":null`).Key("finish_reason").Literal(finishReason(c.Stop)).EndObject()
	}
	writeUsage(w.EndArray(), &r.a.Usage)
	return w.EndObject().Buf
}

// textKeys are the members of a message that hold each kind of prose.
var textKeys = [...]string{dialect.Text: "content", dialect.Refusal: "refusal", dialect.Reasoning: "reasoning_content"}

func writeMessage(w *jsondoc.Writer, c *dialect.Choice) {
	var texts [len(textKeys)][]jsondoc.Text
	var calls, images []*dialect.Block
	for b := range c.Visible {
		switch {
		case b.Kind == dialect.ToolCall:
			calls = append(calls, b)
		case b.Kind == dialect.Media:
			images = append(images, b)
		case b.Kind != dialect.Opaque && len(b.Text) > 0:
			texts[b.Kind] = append(texts[b.Kind], b.Text)
		}
	}
	for kind, key := range textKeys {
		switch kind := dialect.Kind(kind); {
		case len(texts[kind]) > 0, kind == dialect.Text && len(calls)+len(texts[dialect.Refusal]) == 0:
			w.Key(key).Text(texts[kind]...)
		case kind != dialect.Reasoning:
			w.Key(key).Null()
		}
	}
	writeAnnotations(w, c)
	writeImages(w, images...)
	if len(calls) > 0 {
		w.Key("tool_calls").Array()
		for _, b := range calls {
			writeCall(w.Object(), b, b.Text)
			w.EndObject()
		}
		w.EndArray()
	}
}

func writeCall(w *jsondoc.Writer, b *dialect.Block, arguments jsondoc.Text) {
	kind, key := callKeys(b)
	w.Key("id").Str(b.ID).Key("type").Str(kind).Key(kind).Object().Key("name").Str(b.Name).Key(key).Text(arguments).EndObject()
}

func callKeys(b *dialect.Block) (kind, arguments string) {
	if b.Custom {
		return "custom", "input"
	}
	return "function", "arguments"
}

// writeImages uses OpenRouter's member, as OpenAI has none for images in an answer.
func writeImages(w *jsondoc.Writer, images ...*dialect.Block) {
	if len(images) == 0 {
		return
	}
	w.Key("images").Array()
	for _, b := range images {
		w.Object().Literal(`"type":"image_url"`).Key("image_url").Object()
		dialect.WriteDataURL(w.Key("url"), b.MIME, b.Text)
		w.EndObject().EndObject()
	}
	w.EndArray()
}

func writeAnnotations(w *jsondoc.Writer, c *dialect.Choice) {
	citations := c.Citations()
	if len(citations) == 0 {
		return
	}
	w.Key("annotations").Array()
	for _, citation := range citations {
		WriteCitation(w.Object().Literal(`"type":"url_citation"`).Key("url_citation").Object(), citation)
		w.EndObject().EndObject()
	}
	w.EndArray()
}

// WriteCitation writes the members of a url_citation.
func WriteCitation(w *jsondoc.Writer, c dialect.Citation) {
	w.Key("url").Str(c.URL).Key("title").Str(c.Title).Key("start_index").Int(c.Start).Key("end_index").Int(c.End)
}

func finishReason(stop dialect.Stop) string {
	switch {
	case stop == "":
		return "null"
	case stop == dialect.StopToolUse:
		return `"tool_calls"`
	case stop == dialect.StopFiltered:
		return `"content_filter"`
	case stop.Truncated():
		return `"length"`
	}
	return `"stop"`
}

// beginDelta starts a chunk and the delta of its one choice.
func (r *renderer) beginDelta(dst []byte) jsondoc.Writer {
	return jsondoc.Writer{Buf: append(append(dst, r.head...), `,"choices":[{"index":0,"delta":{`...)}
}

func endDelta(w *jsondoc.Writer, stop dialect.Stop) []byte {
	return append(append(append(w.Buf, `},"finish_reason":`...), finishReason(stop)...), "}]}\n\n"...)
}

func (r *renderer) Begin(dst []byte) []byte {
	w := dialect.BeginEvent(make([]byte, 0, 160), "")
	r.writeHead(&w, "chat.completion.chunk")
	r.head = w.Buf
	w = r.beginDelta(dst)
	return endDelta(w.Literal(`"role":"assistant","content":""`), "")
}

func (r *renderer) Open(dst []byte, b *dialect.Block) []byte {
	if b.Kind != dialect.ToolCall && b.Kind != dialect.Media {
		return dst
	}
	w := r.beginDelta(dst)
	if b.Kind == dialect.Media {
		writeImages(&w, b)
	} else {
		writeCall(w.Key("tool_calls").Array().Object().Key("index").Int(r.calls), b, nil)
		w.EndObject().EndArray()
	}
	return endDelta(&w, "")
}

func (r *renderer) Delta(dst []byte, b *dialect.Block, text jsondoc.Text) []byte {
	w := r.beginDelta(dst)
	if b.Kind != dialect.ToolCall {
		return endDelta(w.Key(textKeys[b.Kind]).Text(text), "")
	}
	kind, key := callKeys(b)
	w.Key("tool_calls").Array().Object().Key("index").Int(r.calls).Key(kind).Object().Key(key).Text(text)
	return endDelta(w.EndObject().EndObject().EndArray(), "")
}

func (r *renderer) Close(dst []byte, b *dialect.Block) []byte {
	if b.Kind == dialect.ToolCall {
		r.calls++
	}
	return dst
}

func (r *renderer) Finish(dst []byte) []byte {
	w := r.beginDelta(dst)
	writeAnnotations(&w, &r.a.Choice)
	if dst = endDelta(&w, r.a.Stop); r.wantsUsage {
		w = jsondoc.Writer{Buf: append(append(dst, r.head...), `,"choices":[],`...)}
		writeUsage(&w, &r.a.Usage)
		dst = dialect.EndEvent(&w)
	}
	return append(dst, "data: [DONE]\n\n"...)
}

// Relay leaves out the chunk of usage that only Weir asked for: it has no choice, and a client that
// does not expect it would index into nothing.
func (r *renderer) Relay(dst []byte, e *dialect.Event) []byte {
	if !r.wantsUsage && e.JSON.Get("choices").Zero() && e.JSON.Get("usage").Present() {
		return dst
	}
	return append(dst, e.Raw...)
}

func (r *renderer) Fail(dst []byte, e *dialect.Error) []byte {
	w := dialect.BeginEvent(dst, "")
	WriteError(&w, e)
	return dialect.EndEvent(&w)
}

func (r *renderer) KeepAlive(dst []byte) []byte { return append(dst, ": keep-alive\n\n"...) }

func (r *renderer) ContentType() string { return dialect.EventStream }
