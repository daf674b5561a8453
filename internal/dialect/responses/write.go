package responses

import (
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Rules returns what the API demands of a conversation.
func (Codec) Rules(_ *dialect.Prompt, t *dialect.Target) dialect.Rules {
	rules := dialect.Rules{CallIDs: callIDs}
	if model := openai.ModelOf(t); model.Reasons || !model.Known {
		rules.Takes, rules.Signs = dialect.Signed, true
	}
	return rules
}

// writer writes one request.
type writer struct {
	jsondoc.Writer
	p *dialect.Prompt
	t *dialect.Target
}

// WritePrompt writes a request for a response or a token count. Nothing is stored at the provider,
// as the caller could not refer to it.
func (Codec) WritePrompt(out *dialect.Outbound, p *dialect.Prompt, t *dialect.Target) {
	w := writer{jsondoc.Writer{Buf: out.Body}, p, t}
	w.Object().Key("model").Str(t.Model)
	hasTools := w.tools()
	if w.input(); hasTools {
		w.toolUse()
	}
	if p.Operation == dialect.Generate {
		w.settings()
	}
	out.Path, out.Body = path(p.Operation), w.EndObject().Buf
}

func (w *writer) tools() bool {
	p := w.p
	if !openai.Official(w.t) && w.t.Vendor != "xai" {
		p.CannotSearch("the provider has no search tool")
	} else if p.Search != nil && !p.Search.Blocked.Zero() {
		p.CannotSearch("its search cannot block domains")
	}
	if len(p.Tools) == 0 && p.Search == nil {
		return false
	}
	w.Key("tools").Array()
	for i := range p.Tools {
		tool := &p.Tools[i]
		openai.WriteFunction(w.Object().Literal(`"type":"function"`), tool)
		w.Key("strict").Bool(openai.Strict(p, tool.Strict, tool.Schema)).EndObject() // it would default to true
	}
	if s := p.Search; s != nil {
		if w.Object().Literal(`"type":"web_search"`); !s.Allowed.Zero() {
			w.Key("filters").Object().Copy("allowed_domains", s.Allowed).EndObject()
		}
		s.WriteLocation(&w.Writer)
		w.EndObject()
	}
	w.EndArray()
	return true
}

func (w *writer) toolUse() {
	use := w.p.ToolUse
	switch {
	case len(use.Only) > 0:
		w.Key("tool_choice").Object().Literal(`"type":"function"`).Key("name").Str(use.Only[0]).EndObject()
	case use.Mode == dialect.MustSearch && len(w.p.Tools) > 0:
		w.Literal(`"tool_choice":{"type":"web_search"}`)
	case use.Mode == dialect.MustCall, use.Mode == dialect.MustSearch:
		w.Literal(`"tool_choice":"required"`)
	case use.Mode == dialect.MustNotCall:
		w.Literal(`"tool_choice":"none"`)
	}
	if use.Serial {
		w.Literal(`"parallel_tool_calls":false`)
	}
}

func (w *writer) input() {
	p := w.p
	// The input must not be empty, and a system prompt of several blocks keeps them only there.
	instructs := len(p.System) == 1 && p.System[0].Kind == dialect.Text && len(p.Messages) > 0
	if instructs {
		w.Key("instructions").Text(p.System[0].Text)
	}
	if w.Key("input").Array(); len(p.System) > 0 && !instructs {
		w.message("system", p.System)
	}
	for i := range p.Messages {
		switch m := &p.Messages[i]; m.Role {
		case dialect.Assistant:
			w.assistant(m)
		case dialect.System:
			w.message("system", m.Parts)
		default:
			w.message("user", m.Parts)
		}
	}
	if w.EndArray(); p.Continues && p.Prefilled() {
		p.Refuse("assistant prefill", "it would answer a closing assistant message, not continue it")
	}
}

func (w *writer) message(role string, parts []dialect.Part) {
	if w.Object().Key("role").Str(role).Key("content"); len(parts) == 1 && parts[0].Kind == dialect.Text {
		w.Text(parts[0].Text)
	} else {
		w.content(parts)
	}
	w.EndObject()
}

func (w *writer) content(parts []dialect.Part) {
	w.Array()
	for i := range parts {
		switch f := parts[i].File; {
		case f == nil:
			w.Object().Literal(`"type":"input_text"`).Key("text").Text(parts[i].Text)
		case f.Feature() == dialect.FeatureVision:
			f.WriteURL(w.Object().Literal(`"type":"input_image"`).Key("image_url"))
			if w.Copy("detail", f.Detail); !f.Detail.Present() {
				w.Literal(`"detail":"auto"`)
			}
		case f.Feature() == dialect.FeatureDocuments && f.URL != nil:
			w.Object().Literal(`"type":"input_file"`).Key("file_url").Text(f.URL)
		case f.MIME == dialect.PDF:
			openai.WriteFileName(w.Object().Literal(`"type":"input_file"`), f)
			f.WriteURL(w.Key("file_data"))
		default:
			w.p.RefuseFile(f)
		}
		w.EndObject()
	}
	w.EndArray()
}

// assistant writes a turn's items without ids, which would have the provider look for them.
func (w *writer) assistant(m *dialect.Message) {
	phase := w.phase(m)
	for i := range m.Parts {
		switch part := &m.Parts[i]; part.Kind {
		case dialect.Reasoning:
			w.Object().Literal(`"type":"reasoning","summary":[]`).Key("encrypted_content").Text(part.Thought.Data).EndObject()
		case dialect.ToolCall:
			part.WriteString(w.Object().Literal(`"type":"function_call"`).Key("call_id").Str(part.ID).Key("name").Str(part.Name).Key("arguments"))
			w.EndObject()
		case dialect.Media:
			w.p.Refuse(part.File.Feature().String(), "it takes no media in an assistant's turn")
		default:
			w.Object().Literal(`"role":"assistant"`).Optional("phase", phase).Key("content").Text(part.Text).EndObject()
		}
	}
	for i := range m.Results {
		var few [4]jsondoc.Text
		result := &m.Results[i]
		w.Object().Literal(`"type":"function_call_output"`).Key("call_id").Str(result.ID).Key("output")
		if slices.ContainsFunc(result.Content, func(p dialect.Part) bool { return p.Kind == dialect.Media }) {
			w.content(result.Flagged())
		} else {
			w.Text(result.Output(few[:0])...)
		}
		w.EndObject()
	}
}

// phase labels the words of a turn, which no other dialect does. Without it, GPT-5.3 and later may take
// the preamble to a tool call for a final answer, and stop early.
func (w *writer) phase(m *dialect.Message) jsondoc.Text {
	switch {
	case !openai.Official(w.t) || openai.ModelOf(w.t).Number < 530:
		return nil
	case slices.ContainsFunc(m.Parts, func(p dialect.Part) bool { return p.Kind == dialect.ToolCall }):
		return jsondoc.Text("commentary")
	}
	return jsondoc.Text("final_answer")
}

func (w *writer) settings() {
	const leastOutput = 16
	p, out, model := w.p, &w.Writer, openai.ModelOf(w.t)
	effort := model.Effort(p, w.t)
	reasons := model.Reasons || effort != 0
	if summary := reasons && p.Thinking.Shown && effort != dialect.EffortNone; summary || effort != 0 {
		if w.Key("reasoning").Object().Optional("effort", jsondoc.Text(effort.String())); summary {
			w.Literal(`"summary":"auto"`)
		}
		w.EndObject()
	}
	if reasons || w.t.Vendor == "xai" {
		w.Literal(`"include":["reasoning.encrypted_content"]`)
	}
	if model.Samples(effort) {
		p.WriteSettings(out, dialect.Temperature, dialect.TopP)
	}
	if p.MaxOutput > 0 {
		if w.Key("max_output_tokens").Int(max(p.MaxOutput, leastOutput)); p.MaxOutput < leastOutput {
			p.Dropped.Add("output limit below 16")
		}
	}
	if p.Search != nil && p.Search.MaxUses > 0 {
		w.Key("max_tool_calls").Int(p.Search.MaxUses)
	}
	w.text(model)
	openai.WriteHints(out, p, w.t)
	p.WriteStop(out, "", 0)
	w.Literal(`"store":false`).Key("stream").Bool(p.Stream)
}

func (w *writer) text(model openai.Model) {
	p := w.p
	verbose := model.TakesVerbosity() && p.Settings[dialect.Verbosity].Present()
	if !verbose && !p.Format.JSON {
		return
	}
	if w.Key("text").Object(); verbose {
		p.WriteSettings(&w.Writer, dialect.Verbosity)
	}
	if p.Format.Schema.Present() {
		openai.WriteSchema(w.Key("format").Object().Literal(`"type":"json_schema"`), p, w.t)
		w.EndObject()
	} else if p.Format.JSON {
		w.Literal(`"format":{"type":"json_object"}`)
	}
	w.EndObject()
}
