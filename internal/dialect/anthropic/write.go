package anthropic

import (
	"math"
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/schema"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Rules returns what the API demands of a conversation.
func (Codec) Rules(p *dialect.Prompt, t *dialect.Target) dialect.Rules { return ClaudeOf(t).Rules(p) }

// writer writes one request.
type writer struct {
	jsondoc.Writer
	p     *dialect.Prompt
	t     *dialect.Target
	model Claude
}

// WritePrompt writes a request for a message or a token count.
func (Codec) WritePrompt(out *dialect.Outbound, p *dialect.Prompt, t *dialect.Target) {
	w := writer{jsondoc.Writer{Buf: out.Body}, p, t, ClaudeOf(t)}
	if w.Object(); t.OnVertex() {
		w.Key("anthropic_version").Literal(vertexVersion)
	} else {
		out.Header = defaultHeader
	}
	if !t.OnVertex() || p.Operation == dialect.Count {
		w.Key("model").Str(t.Model)
	}
	w.tools()
	w.system()
	w.messages()
	if p.Operation == dialect.Generate {
		w.toolUse()
		w.settings()
	}
	out.Path, out.Body = path(p.Operation, p.Stream, t), w.EndObject().Buf
}

func (w *writer) tools() {
	p := w.p
	if slices.ContainsFunc(p.Tools, func(t dialect.Tool) bool { return t.Name == "web_search" }) {
		p.CannotSearch("a function has the same name")
	}
	if len(p.Tools) == 0 && p.Search == nil {
		return
	}
	w.Key("tools").Array()
	strict := 0
	for i := range p.Tools {
		tool := &p.Tools[i]
		w.Object().Key("name").Str(tool.Name).Optional("description", tool.Description).Key("input_schema")
		if closed := w.model.StrictSchema(p, tool, &strict); closed != nil {
			w.Raw(closed).Literal(`"strict":true`)
		} else {
			schema.WriteParameters(&w.Writer, tool.Schema)
		}
		tool.Cache.Write(&w.Writer)
		w.EndObject()
	}
	if s := p.Search; s != nil {
		w.Object().Literal(`"type":"web_search_20250305","name":"web_search"`).Copy("allowed_domains", s.Allowed).Copy("blocked_domains", s.Blocked)
		if s.WriteLocation(&w.Writer); s.MaxUses > 0 {
			w.Key("max_uses").Int(s.MaxUses)
		}
		w.EndObject()
	}
	w.EndArray()
}

func (w *writer) toolUse() {
	use := w.p.ToolUse
	if len(w.p.Tools) == 0 && w.p.Search == nil || use.Mode == dialect.MayCall && !use.Serial {
		return
	}
	switch w.Key("tool_choice").Object(); {
	case len(use.Only) > 0:
		w.Literal(`"type":"tool"`).Key("name").Str(use.Only[0])
	case use.Mode == dialect.MustSearch:
		w.Literal(`"type":"tool","name":"web_search"`)
	case use.Mode == dialect.MustCall:
		w.Literal(`"type":"any"`)
	case use.Mode == dialect.MustNotCall:
		w.Literal(`"type":"none"`)
	default:
		w.Literal(`"type":"auto"`)
	}
	if use.Serial && use.Mode != dialect.MustNotCall {
		w.Literal(`"disable_parallel_tool_use":true`)
	}
	w.EndObject()
}

func (w *writer) system() {
	if len(w.p.System) == 0 {
		return
	}
	w.Key("system").Array()
	for i := range w.p.System {
		w.block(&w.p.System[i], true)
	}
	w.EndArray()
}

func (w *writer) messages() {
	w.Key("messages").Array()
	for role, parts := range w.p.Turns {
		w.Object().Key("role").Str(role).Key("content").Array()
		for _, part := range parts {
			w.block(part, true)
		}
		w.EndArray().EndObject()
	}
	w.EndArray()
}

// block writes a part. One within a tool's result bears no cache mark of its own.
func (w *writer) block(part *dialect.Part, marked bool) {
	switch w.Object(); {
	case part.Kind == dialect.Text:
		w.Literal(`"type":"text"`).Key("text").Text(part.Text)
	case part.Kind == dialect.Media:
		w.file(part.File)
	case part.Kind == dialect.ToolCall:
		part.WriteObject(w.Literal(`"type":"tool_use"`).Key("id").Str(part.ID).Key("name").Str(part.Name).Key("input"))
	case part.Kind == dialect.ToolResult:
		w.result(part)
	case part.Thought.Form == dialect.Redacted:
		w.Literal(`"type":"redacted_thinking"`).Key("data").Text(part.Thought.Data)
	default:
		w.Literal(`"type":"thinking"`).Key("thinking").Text(part.Text).Key("signature").Text(part.Thought.Data)
	}
	if marked {
		part.Cache.Write(&w.Writer)
	}
	w.EndObject()
}

func (w *writer) result(part *dialect.Part) {
	content := part.Content
	if w.Literal(`"type":"tool_result"`).Key("tool_use_id").Str(part.ID); !part.TakesFlag() {
		content = part.Flagged()
	} else if part.Failed {
		w.Literal(`"is_error":true`)
	}
	if len(content) == 0 {
		return
	}
	w.Key("content").Array()
	for i := range content {
		w.block(&content[i], false)
	}
	w.EndArray()
}

// ImageTypes are those that Claude reads.
var ImageTypes = []string{"image/jpeg", "image/png", "image/gif", "image/webp"}

func (w *writer) file(f *dialect.File) {
	switch {
	case f.URL != nil && w.t.OnVertex():
		w.p.RefuseFile(f)
	case slices.Contains(ImageTypes, f.MIME):
		w.Literal(`"type":"image"`)
		w.p.Drop("detail", f.Detail)
	case f.MIME == dialect.PDF:
		w.Literal(`"type":"document"`).Optional("title", f.Name)
	default:
		w.p.RefuseFile(f)
	}
	if f.URL != nil {
		w.Key("source").Object().Literal(`"type":"url"`).Key("url").Text(f.URL).EndObject()
	} else {
		writeInline(&w.Writer, f.MIME, f.Data)
	}
}

func (w *writer) settings() {
	p, out := w.p, &w.Writer
	plan := w.model.Plan(p, w.t)
	w.Key("max_tokens").Int(plan.MaxTokens)
	plan.WriteThinking(out)
	plan.WriteOutputConfig(out, w.model.Format(p))
	plan.WriteSampling(out, p, "top_p")
	plan.WriteTopK(out, p)
	p.WriteStop(out, "stop_sequences", math.MaxInt)
	if p.Cache.Write(out); p.Stream {
		w.Literal(`"stream":true`)
	}
}
