package gemini

import (
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

type renderer struct {
	a *dialect.Answer
	framer
	tail   []byte // the members with which every chunk ends
	sealed int    // blocks whose reasoning has gone out in a signature
	next   int    // the block after the last one closed

	held     []byte // relayed events from the finishing one on
	verbatim bool   // they are in the caller's framing

	bareError bool // a failure is written without framing
}

// NewRenderer returns what writes a as a GenerateContentResponse.
func (Codec) NewRenderer(r *dialect.Request, a *dialect.Answer) dialect.Renderer {
	framing := dialect.JSONArray
	if _, value := encoding(r); value == "sse" {
		framing = dialect.SSE
	}
	cli := strings.HasPrefix(r.Header.Get("User-Agent"), "GeminiCLI")
	return &renderer{a: a, framer: framer{framing: framing}, bareError: cli && framing == dialect.SSE}
}

func (r *renderer) native() bool { return r.a.Origin == dialect.Gemini }

// hasPart reports whether b makes a part of its own. Nothing could tell a client not to run a cut call.
func (r *renderer) hasPart(b *dialect.Block) bool {
	if b.Kind == dialect.Opaque || b.Cut {
		return r.native()
	}
	return !b.Empty() && (b.Kind == dialect.ToolCall || len(b.Text) > 0)
}

// signature returns what to put on a part for the reasoning among blocks. Clients drop thoughts
// from their history but keep signatures, so a seal holds the words too. It is demanded for a call
// even without reasoning, so that a Gemini model is later told that the call is not its own.
func (r *renderer) signature(blocks []dialect.Block, demanded bool) (signature jsondoc.Text) {
	for i := range blocks {
		if data := blocks[i].Signature.Data; len(data) > 0 {
			signature = data
		}
	}
	if r.native() || signature == nil && !demanded {
		return signature
	}
	return dialect.Seal(r.a.Origin, blocks, true)
}

func writePart(w *jsondoc.Writer, b *dialect.Block, text, signature jsondoc.Text) {
	if b.Kind == dialect.Opaque {
		w.Raw(b.Raw)
		return
	}
	switch w.Object(); b.Kind {
	case dialect.ToolCall:
		w.Key("functionCall").Object().Optional("id", jsondoc.Escape(b.ID)).Key("name").Str(b.Name)
		dialect.WriteArguments(w.Key("args"), text)
		w.EndObject()
	case dialect.Media:
		w.Key("inlineData").Object().Key("mimeType").Str(b.MIME).Key("data").Text(text).EndObject()
	case dialect.Reasoning:
		w.Key("text").Text(text).Literal(`"thought":true`)
	default:
		w.Key("text").Text(text)
	}
	w.Optional("thoughtSignature", signature).EndObject()
}

func beginCandidate(w *jsondoc.Writer) {
	w.Object().Key("content").Object().Literal(`"role":"model"`).Key("parts").Array()
}

func (r *renderer) Plain(dst []byte) []byte {
	w := jsondoc.Writer{Buf: dst}
	w.Object().Key("candidates").Array()
	for i, c := range r.a.Choices {
		beginCandidate(&w)
		r.writeParts(&w, c.Blocks)
		endCandidate(&w, i, c)
	}
	writeUsage(w.EndArray(), &r.a.Usage)
	r.writeTail(&w)
	return w.EndObject().Buf
}

// writeParts signs each call for the reasoning before it, and the closing text for the rest.
func (r *renderer) writeParts(w *jsondoc.Writer, blocks []dialect.Block) {
	sealed, last := 0, len(blocks)-1
	for last >= 0 && !r.hasPart(&blocks[last]) {
		last--
	}
	for i := range blocks {
		var signature jsondoc.Text
		switch b := &blocks[i]; {
		case !r.hasPart(b):
			continue
		case b.Kind == dialect.ToolCall:
			signature, sealed = r.signature(blocks[sealed:i], true), i+1
		case i == last && b.Kind == dialect.Text:
			signature, sealed = r.signature(blocks[sealed:], false), len(blocks)
		}
		writePart(w, &blocks[i], blocks[i].Text, signature)
	}
	if signature := r.signature(blocks[sealed:], false); signature != nil {
		writePart(w, new(dialect.Block), nil, signature)
	}
}

func endCandidate(w *jsondoc.Writer, index int64, c *dialect.Choice) {
	w.EndArray().EndObject()
	if c.Stop != "" {
		w.Key("finishReason").Str(finishReason(c.StopWithRefusal()))
	}
	var urls []string
	for _, citation := range c.Citations() {
		if slices.Contains(urls[max(0, len(urls)-64):], citation.URL) {
			continue
		}
		if urls = append(urls, citation.URL); len(urls) == 1 {
			w.Key("groundingMetadata").Object().Key("groundingChunks").Array()
		}
		w.Object().Key("web").Object().Key("uri").Str(citation.URL).Key("title").Str(citation.Title).EndObject().EndObject()
	}
	if len(urls) > 0 {
		w.EndArray().EndObject()
	}
	w.Key("index").Int(index).EndObject()
}

func finishReason(stop dialect.Stop) string {
	switch {
	case stop.Truncated():
		return "MAX_TOKENS"
	case stop == dialect.StopFiltered:
		return "SAFETY"
	case stop == dialect.StopMalformed:
		return "MALFORMED_FUNCTION_CALL"
	}
	return "STOP"
}

func writeUsage(w *jsondoc.Writer, u *dialect.Usage) {
	w.Key("usageMetadata").Object().Key("promptTokenCount").Int(u.Prompt()).Key("candidatesTokenCount").Int(u.Output - u.Reasoning)
	if u.Reasoning > 0 {
		w.Key("thoughtsTokenCount").Int(u.Reasoning)
	}
	if u.CacheRead > 0 {
		w.Key("cachedContentTokenCount").Int(u.CacheRead)
	}
	w.Key("totalTokenCount").Int(u.Prompt() + u.Output).EndObject()
}

func (r *renderer) writeTail(w *jsondoc.Writer) {
	w.Key("modelVersion").Str(r.a.Model).Key("responseId").Str(r.a.IDOr(""))
}
