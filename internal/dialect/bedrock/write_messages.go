package bedrock

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/anthropic"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

func (w *writer) system() {
	if len(w.p.System) == 0 {
		return
	}
	w.Key("system").Array()
	for i := range w.p.System {
		w.block(&w.p.System[i])
		w.cachePoint(w.p.System[i].Cache)
	}
	w.EndArray()
}

func (w *writer) messages() {
	p := w.p
	if last := p.LastPart(); last != nil {
		last.Cache = max(last.Cache, p.Cache)
	}
	w.Key("messages").Array()
	for role, parts := range p.Turns {
		w.Object().Key("role").Str(role).Key("content").Array()
		documents := w.documents
		for _, part := range parts {
			w.block(part)
			w.cachePoint(part.Cache)
		}
		if w.documents > documents && !slices.ContainsFunc(parts, func(p *dialect.Part) bool { return p.Kind == dialect.Text }) {
			w.text(dialect.Filler) // a document must come with text
		}
		w.EndArray().EndObject()
	}
	w.EndArray()
}

func (w *writer) text(text ...jsondoc.Text) { w.Object().Key("text").Text(text...).EndObject() }

func (w *writer) block(part *dialect.Part) {
	switch {
	case part.Kind == dialect.Text:
		w.text(part.Text)
	case part.Kind == dialect.Media:
		w.file(part.File)
	case part.Kind == dialect.Reasoning:
		w.thought(part)
	case !usesTools(w.p):
		w.retell(part)
	case part.Kind == dialect.ToolCall:
		part.WriteObject(w.Object().Key("toolUse").Object().Key("toolUseId").Str(part.ID).Key("name").Str(part.Name).Key("input"))
		w.EndObject().EndObject()
	default:
		w.result(part)
	}
}

func (w *writer) thought(part *dialect.Part) {
	if w.Object().Key("reasoningContent").Object(); part.Thought.Form == dialect.Redacted {
		w.Key("redactedContent").Text(part.Thought.Data)
	} else {
		w.Key("reasoningText").Object().Key("text").Text(part.Text).Key("signature").Text(part.Thought.Data).EndObject()
	}
	w.EndObject().EndObject()
}

func (w *writer) result(part *dialect.Part) {
	content := part.Content
	if w.Object().Key("toolResult").Object().Key("toolUseId").Str(part.ID); w.family == other || !part.TakesFlag() {
		content = part.Flagged()
	} else if part.Failed {
		w.Literal(`"status":"error"`)
	}
	w.Key("content").Array()
	for i := range content {
		w.block(&content[i])
	}
	w.EndArray().EndObject().EndObject()
}

// retell writes a call or a result as text. Bedrock takes neither unless tools may be called, and
// agents do send their history without tools, to have it summarised.
func (w *writer) retell(part *dialect.Part) {
	w.p.Dropped.Add("the form of earlier tool calls")
	if part.Kind == dialect.ToolCall {
		var arguments jsondoc.Writer
		part.WriteObject(&arguments)
		w.text(jsondoc.Escape("[Called the tool "+part.Name+" with "), jsondoc.Escape(arguments.Buf), jsondoc.Text("]"))
		return
	}
	w.text(jsondoc.Escape("[The tool " + part.Name + " returned:]"))
	for _, inner := range part.Flagged() {
		w.block(&inner)
	}
}

var documentFormats = map[string]string{
	dialect.PDF: "pdf", "application/msword": "doc", "application/vnd.ms-excel": "xls",
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":       "xlsx",
}

func (w *writer) file(f *dialect.File) {
	_, subtype, _ := strings.Cut(f.MIME, "/")
	switch w.Object(); {
	case f.URL != nil:
		w.p.RefuseFile(f)
	case slices.Contains(anthropic.ImageTypes, f.MIME):
		w.Key("image").Object().Key("format").Str(subtype)
		w.p.Drop("detail", f.Detail)
	case documentFormats[f.MIME] != "":
		w.documents++
		w.Key("document").Object().Key("format").Str(documentFormats[f.MIME]).Key("name").Str(documentName(f, w.documents))
	case w.family == nova && (f.MIME == "video/mp4" || f.MIME == "video/webm"):
		w.Key("video").Object().Key("format").Str(subtype)
	default:
		w.p.RefuseFile(f)
	}
	w.Key("source").Object().Key("bytes").Text(f.Data).EndObject().EndObject().EndObject()
}

// documentName returns a name of the few characters that Bedrock allows, and unlike any other.
func documentName(f *dialect.File, number int) string {
	const longest = 100
	name := f.Name.String()
	words := strings.FieldsFunc(name[:min(len(name), longest)], func(r rune) bool { return uint32(r|0x20)-'a' >= 26 && uint32(r)-'0' >= 10 })
	if len(words) == 0 {
		words = []string{"Document"}
	}
	return strings.Join(words, " ") + " (" + strconv.Itoa(number) + ")"
}
