package gemini

import (
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/schema"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Rules returns what the model demands of a conversation.
func (Codec) Rules(_ *dialect.Prompt, t *dialect.Target) dialect.Rules {
	rules := dialect.Rules{UserFirst: true, EndsInThought: true, Draws: true}
	if generationOf(t.Lineage()).thinks() {
		rules.Takes, rules.Signs = dialect.Signed, true
	}
	return rules
}

// writer writes one request.
type writer struct {
	jsondoc.Writer
	p     *dialect.Prompt
	t     *dialect.Target
	model generation
}

// WritePrompt writes a request for content or a token count.
func (Codec) WritePrompt(out *dialect.Outbound, p *dialect.Prompt, t *dialect.Target) {
	w := writer{jsondoc.Writer{Buf: out.Body}, p, t, generationOf(t.Lineage())}
	wrapped := p.Operation == dialect.Count && !t.OnVertex()
	if w.Object(); wrapped {
		w.Key("generateContentRequest").Object().Key("model").Str(qualifiedModel(t))
	}
	w.system()
	w.tools()
	w.contents()
	if p.Operation == dialect.Generate {
		w.toolUse()
		w.settings()
	}
	if wrapped {
		w.EndObject()
	}
	if out.Path, out.Body = modelPath(t, method(p.Operation, p.Stream)), w.EndObject().Buf; p.Stream {
		out.Path += "?alt=sse"
	}
}

func (w *writer) tools() {
	p := w.p
	switch s := p.Search; {
	case s == nil:
	case len(p.Tools) > 0:
		p.CannotSearch("beside functions, its search needs a history that only its own dialect can hold")
	case !s.Allowed.Zero() || !s.Blocked.Zero():
		p.CannotSearch("its search cannot keep to domains")
	case p.ToolUse.Mode == dialect.MustSearch:
		p.CannotSearch("its search cannot be forced")
	default:
		w.Literal(`"tools":[{"googleSearch":{}}]`)
		if p.Drop("user_location", s.Location); s.MaxUses > 0 {
			p.Dropped.Add("the limit on web searches")
		}
	}
	if len(p.Tools) == 0 {
		return
	}
	w.Key("tools").Array().Object().Key("functionDeclarations").Array()
	for i := range p.Tools {
		tool := &p.Tools[i]
		schema.WriteParameters(w.Object().Key("name").Str(tool.Name).Optional("description", tool.Description).Key("parametersJsonSchema"), tool.Schema)
		if w.EndObject(); tool.Strict {
			p.Dropped.Add("strict")
		}
	}
	w.EndArray().EndObject().EndArray()
}

func (w *writer) toolUse() {
	use := w.p.ToolUse
	switch {
	case len(w.p.Tools) == 0:
		return
	case len(use.Only) > 0:
		w.Key("toolConfig").Object().Key("functionCallingConfig").Object().Literal(`"mode":"ANY"`)
		w.Key("allowedFunctionNames").Array().Str(use.Only[0]).EndArray().EndObject().EndObject()
	case use.Mode == dialect.MustCall:
		w.Literal(`"toolConfig":{"functionCallingConfig":{"mode":"ANY"}}`)
	case use.Mode == dialect.MustNotCall:
		w.Literal(`"toolConfig":{"functionCallingConfig":{"mode":"NONE"}}`)
	}
	if use.Serial {
		w.p.Dropped.Add(dialect.SerialCalls)
	}
}

func (w *writer) settings() {
	const mostStops = 5
	p, out := w.p, &w.Writer
	if w.Key("generationConfig").Object(); p.MaxOutput > 0 {
		w.Key("maxOutputTokens").Int(p.MaxOutput)
	}
	for s, key := range settingKeys {
		// Of the models that think, most refuse penalties.
		if s := dialect.Setting(s); !w.model.thinks() || s != dialect.FrequencyPenalty && s != dialect.PresencePenalty {
			p.WriteSetting(out, key, s)
		}
	}
	p.WriteStop(out, "stopSequences", mostStops)
	if p.Format.JSON {
		w.Literal(`"responseMimeType":"application/json"`).Copy("responseJsonSchema", p.Format.Schema)
		if p.DropFormatDescription(); len(p.Tools) > 0 && w.model.number < 300 {
			p.Refuse("structured_output", "before Gemini 3 it cannot be combined with tools")
		}
	}
	w.thinking()
	w.EndObject()
}

func (w *writer) thinking() {
	switch thinking := w.p.Thinking; {
	case !w.model.thinks():
		if thinking.On() {
			w.p.Dropped.Add("reasoning")
		}
	case thinking.On() || thinking.Off() || thinking.Shown:
		if w.Key("thinkingConfig").Object(); thinking.Shown {
			w.Literal(`"includeThoughts":true`)
		}
		if asked := thinking.Level(); w.model.number >= 300 && asked != 0 {
			level := w.model.level(asked)
			if w.Key("thinkingLevel").Str(levelNames[level]); level != asked {
				w.p.Dropped.Add("reasoning effort " + asked.String())
			}
		} else if w.model.number < 300 && (thinking.On() || thinking.Off()) {
			w.Key("thinkingBudget").Int(w.model.budget(thinking))
		}
		w.EndObject()
	}
}
