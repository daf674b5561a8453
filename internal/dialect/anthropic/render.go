package anthropic

import (
	"cmp"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

type renderer struct {
	a      *dialect.Answer
	thinks bool  // the caller expects to see reasoning
	index  int64 // of the open block
}

// NewRenderer returns what writes a as a message.
func (Codec) NewRenderer(r *dialect.Request, a *dialect.Answer) dialect.Renderer {
	return &renderer{a: a, thinks: showsThinking(r.Body.Get("thinking"))}
}

func (r *renderer) native() bool { return r.a.Origin == dialect.Anthropic }

// shows reports whether b is written in its place.
func (r *renderer) shows(b *dialect.Block) bool {
	return (b.Kind != dialect.Opaque || r.native()) && !r.defers(b)
}

// defers reports whether b is only a signature that its provider can do without. Gemini puts one on
// every text, where a caller that did not ask for thinking expects to find the text first.
func (r *renderer) defers(b *dialect.Block) bool {
	return b.Signature.Optional && len(b.Text) == 0 && !r.thinks
}

// deferred iterates over the signatures that end a turn of tool calls. Other turns lose them.
func (r *renderer) deferred(yield func(*dialect.Block) bool) {
	if r.a.Stop != dialect.StopToolUse {
		return
	}
	for b := range r.a.Visible {
		if !r.defers(b) {
			continue
		}
		shown := *b
		if shown.Signature.Optional = false; !yield(&shown) {
			return
		}
	}
}

func (r *renderer) writeHead(w *jsondoc.Writer) {
	w.Key("id").Str(r.a.IDOr("msg_")).Literal(`"type":"message","role":"assistant"`).Key("model").Str(r.a.Model)
}

func (r *renderer) Plain(dst []byte) []byte {
	w := jsondoc.Writer{Buf: dst}
	r.writeHead(w.Object())
	w.Key("content").Array()
	for b := range r.a.Visible {
		if r.shows(b) {
			r.writeBlock(&w, b, true)
		}
	}
	for b := range r.deferred {
		r.writeBlock(&w, b, true)
	}
	r.writeStop(w.EndArray())
	writeUsage(&w, &r.a.Usage)
	return w.EndObject().Buf
}

// writeBlock writes a block whole, or as the shell that a stream then fills.
func (r *renderer) writeBlock(w *jsondoc.Writer, b *dialect.Block, whole bool) {
	var text, signature jsondoc.Text
	if whole {
		text = b.Text
	}
	switch {
	case b.Kind == dialect.Opaque:
		w.Raw(b.Raw)
		return
	case b.Kind == dialect.Media:
		w.Object().Literal(`"type":"image"`)
		writeInline(w, b.MIME, b.Text)
	case b.Kind == dialect.ToolCall:
		w.Object().Literal(`"type":"tool_use"`).Key("id").Str(b.ID).Key("name").Str(b.Name)
		dialect.WriteArguments(w.Key("input"), text)
	case r.redacted(b):
		w.Object().Literal(`"type":"redacted_thinking"`).Key("data").Text(b.Signature.Data)
	case b.Kind == dialect.Reasoning:
		if whole {
			signature = r.signature(b)
		}
		w.Object().Literal(`"type":"thinking"`).Key("thinking").Text(text).Key("signature").Text(signature)
	default:
		if w.Object().Literal(`"type":"text"`).Key("text").Text(text); whole && len(b.Citations) > 0 {
			w.Key("citations").Array()
			for _, c := range b.Citations {
				writeCitation(w, c)
			}
			w.EndArray()
		}
	}
	w.EndObject()
}

func writeInline(w *jsondoc.Writer, mime string, data jsondoc.Text) {
	w.Key("source").Object().Literal(`"type":"base64"`).Key("media_type").Str(mime).Key("data").Text(data).EndObject()
}

func (r *renderer) redacted(b *dialect.Block) bool {
	return r.native() && b.Signature.Form == dialect.Redacted
}

// signature seals even unsigned reasoning from elsewhere, so that it is known as foreign later.
func (r *renderer) signature(b *dialect.Block) jsondoc.Text {
	if r.native() {
		return b.Signature.Data
	}
	return dialect.Seal(r.a.Origin, []dialect.Block{*b}, false)
}

// foreignIndex marks a citation that Anthropic did not sign.
const foreignIndex = "weir"

func writeCitation(w *jsondoc.Writer, c dialect.Citation) {
	w.Object().Literal(`"type":"web_search_result_location"`).Key("url").Str(c.URL).Key("title").Str(c.Title)
	w.Key("cited_text").Str(c.Quote).Key("encrypted_index").Str(foreignIndex).EndObject()
}

func (r *renderer) writeStop(w *jsondoc.Writer) {
	if w.Key("stop_reason"); r.a.Stop == "" {
		w.Null()
	} else {
		w.Str(cmp.Or(stopReasons[r.a.StopWithRefusal()], "end_turn"))
	}
	if w.Key("stop_sequence"); r.a.StopSequence == "" {
		w.Null()
	} else {
		w.Str(r.a.StopSequence)
	}
}

func writeUsage(w *jsondoc.Writer, u *dialect.Usage) {
	w.Key("usage").Object().Key("input_tokens").Int(u.Input).Key("output_tokens").Int(u.Output)
	w.Key("cache_read_input_tokens").Int(u.CacheRead).Key("cache_creation_input_tokens").Int(u.CacheWrite + u.CacheWriteLong)
	if u.CacheWriteLong > 0 {
		w.Key("cache_creation").Object().Key("ephemeral_5m_input_tokens").Int(u.CacheWrite).Key("ephemeral_1h_input_tokens").Int(u.CacheWriteLong).EndObject()
	}
	if u.Reasoning > 0 {
		w.Key("output_tokens_details").Object().Key("thinking_tokens").Int(u.Reasoning).EndObject()
	}
	if u.WebSearches > 0 {
		w.Key("server_tool_use").Object().Key("web_search_requests").Int(u.WebSearches).Literal(`"web_fetch_requests":0`).EndObject()
	}
	w.EndObject()
}

// Begin reports no usage. Most providers give it last, and some clients would keep an early figure
// that a later zero corrects.
func (r *renderer) Begin(dst []byte) []byte {
	w := dialect.BeginEvent(dst, "message_start")
	r.writeHead(w.Key("message").Object())
	w.Literal(`"content":[],"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":0,"output_tokens":0}`)
	return dialect.EndEvent(w.EndObject())
}

func (r *renderer) Open(dst []byte, b *dialect.Block) []byte {
	if !r.shows(b) {
		return dst
	}
	w := dialect.BeginEvent(dst, "content_block_start")
	r.writeBlock(w.Key("index").Int(r.index).Key("content_block"), b, false)
	return dialect.EndEvent(&w)
}

// beginDelta starts a delta, up to its one value.
func (r *renderer) beginDelta(dst []byte, kind, key string) jsondoc.Writer {
	w := dialect.BeginEvent(dst, "content_block_delta")
	w.Key("index").Int(r.index).Key("delta").Object().Key("type").Str(kind).Key(key)
	return w
}

func (r *renderer) Delta(dst []byte, b *dialect.Block, text jsondoc.Text) []byte {
	kind, key := "text_delta", "text"
	switch b.Kind {
	case dialect.Reasoning:
		kind, key = "thinking_delta", "thinking"
	case dialect.ToolCall:
		kind, key = "input_json_delta", "partial_json"
	}
	w := r.beginDelta(dst, kind, key)
	return dialect.EndEvent(w.Text(text).EndObject())
}

func (r *renderer) Close(dst []byte, b *dialect.Block) []byte {
	if !r.shows(b) {
		return dst
	}
	if b.Kind == dialect.Reasoning && !r.redacted(b) {
		w := r.beginDelta(dst, "signature_delta", "signature")
		dst = dialect.EndEvent(w.Text(r.signature(b)).EndObject())
	}
	for _, c := range b.Citations {
		w := r.beginDelta(dst, "citations_delta", "citation")
		writeCitation(&w, c)
		dst = dialect.EndEvent(w.EndObject())
	}
	w := dialect.BeginEvent(dst, "content_block_stop")
	w.Key("index").Int(r.index)
	r.index++
	return dialect.EndEvent(&w)
}

func (r *renderer) Finish(dst []byte) []byte {
	for b := range r.deferred {
		dst = r.Close(r.Open(dst, b), b)
	}
	w := dialect.BeginEvent(dst, "message_delta")
	r.writeStop(w.Key("delta").Object())
	writeUsage(w.EndObject(), &r.a.Usage)
	w = dialect.BeginEvent(dialect.EndEvent(&w), "message_stop")
	return dialect.EndEvent(&w)
}

func (r *renderer) Relay(dst []byte, e *dialect.Event) []byte { return append(dst, e.Raw...) }

func (r *renderer) Fail(dst []byte, e *dialect.Error) []byte {
	w := dialect.BeginEvent(dst, "error")
	writeError(&w, e)
	return dialect.EndEvent(&w)
}

func (r *renderer) KeepAlive(dst []byte) []byte {
	w := dialect.BeginEvent(dst, "ping")
	return dialect.EndEvent(&w)
}

func (r *renderer) ContentType() string { return dialect.EventStream }
