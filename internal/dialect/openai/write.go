package openai

import (
	"cmp"
	"math"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/schema"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Rules returns what the vendor demands of a conversation.
func (Codec) Rules(_ *dialect.Prompt, t *dialect.Target) dialect.Rules {
	q := vendors[t.Vendor]
	rules := dialect.Rules{CallIDs: q.callIDs, Caches: q.caches, EndsInThought: true, UserFirst: q.alternates}
	if q.thoughts != thoughtNone {
		rules.Takes = func(*dialect.Thought) bool { return true }
	}
	return rules
}

// writer writes one request.
type writer struct {
	jsondoc.Writer
	quirks
	p     *dialect.Prompt
	t     *dialect.Target
	model Model
}

// WritePrompt writes a request for a chat completion.
func (Codec) WritePrompt(out *dialect.Outbound, p *dialect.Prompt, t *dialect.Target) {
	w := writer{Writer: jsondoc.Writer{Buf: out.Body}, quirks: vendors[t.Vendor], p: p, t: t, model: ModelOf(t)}
	w.Object().Key("model").Str(t.Model)
	w.tools()
	w.messages()
	w.toolUse()
	w.search()
	w.format()
	w.settings(w.reasoning())
	if p.Stream {
		if w.Literal(`"stream":true`); !w.noStreamOptions {
			w.Literal(`"stream_options":{"include_usage":true}`)
		}
	}
	out.Path, out.Body = chatPath, w.EndObject().Buf
}

func (w *writer) tools() {
	if len(w.p.Tools) == 0 {
		return
	}
	w.Key("tools").Array()
	for i := range w.p.Tools {
		tool := &w.p.Tools[i]
		if WriteFunction(w.Object().Literal(`"type":"function"`).Key("function").Object(), tool); Strict(w.p, tool.Strict, tool.Schema) {
			w.Literal(`"strict":true`)
		}
		w.EndObject()
		w.cacheMark(tool.Cache)
		w.EndObject()
	}
	w.EndArray()
}

// WriteFunction writes the members that declare a function.
func WriteFunction(w *jsondoc.Writer, tool *dialect.Tool) {
	schema.WriteParameters(w.Key("name").Str(tool.Name).Optional("description", tool.Description).Key("parameters"), tool.Schema)
}

// Strict reports whether a schema is to be enforced and can be.
func Strict(p *dialect.Prompt, asked bool, s jsondoc.Value) bool {
	if asked && !schema.StrictForOpenAI(s) {
		p.Dropped.Add("strict")
		return false
	}
	return asked
}

func (w *writer) cacheMark(mark dialect.CacheMark) {
	if w.caches {
		mark.Write(&w.Writer)
	}
}

func (w *writer) toolUse() {
	use := w.p.ToolUse
	switch {
	case use.Mode == dialect.MustSearch && w.t.Vendor == Searching: // to whose model the search is a function
		w.Literal(`"tool_choice":{"type":"function","function":{"name":"web_search"}}`)
	case len(w.p.Tools) == 0:
		return
	case len(use.Only) > 0:
		w.Key("tool_choice").Object().Literal(`"type":"function"`).Key("function").Object().Key("name").Str(use.Only[0]).EndObject().EndObject()
	case use.Mode == dialect.MustCall:
		w.Literal(`"tool_choice":"required"`)
	case use.Mode == dialect.MustNotCall:
		w.Literal(`"tool_choice":"none"`)
	}
	if use.Serial {
		w.Literal(`"parallel_tool_calls":false`)
	}
}

// search asks for a web search. Where chat has one it runs for every answer, so it is never added
// for a client that only offers it.
func (w *writer) search() {
	s := w.p.Search
	switch {
	case s == nil:
		return
	case s.Incidental || !s.Allowed.Zero() || !s.Blocked.Zero():
		w.p.CannotSearch("its chat API has no search that keeps to domains")
		return
	case w.plugins:
		w.Literal(`"plugins":[{"id":"web"}]`)
	case w.official && dialect.ContainsAny(w.t.Lineage(), "-search"):
		w.Literal(`"web_search_options":{}`)
	case !w.searches:
		w.p.CannotSearch("its chat API has no search tool")
	}
	w.p.Drop("user_location", s.Location)
}

func (w *writer) format() {
	switch f := &w.p.Format; {
	case f.Schema.Present() && w.noSchemas:
		w.p.Refuse("structured_output", "the provider takes no schema")
	case f.Schema.Present():
		WriteSchema(w.Key("response_format").Object().Literal(`"type":"json_schema"`).Key("json_schema").Object(), w.p, w.t)
		w.EndObject().EndObject()
	case f.JSON:
		w.Literal(`"response_format":{"type":"json_object"}`)
	}
}

// WriteSchema writes the members that describe the schema of an answer.
func WriteSchema(w *jsondoc.Writer, p *dialect.Prompt, t *dialect.Target) {
	f := &p.Format
	if Official(t) && !f.Schema.Get("type").Is("object") {
		p.Refuse("structured_output", "it takes only a schema whose root is an object")
	}
	if w.Key("name"); len(f.Name) == 0 {
		w.Str("answer")
	} else {
		w.Text(f.Name)
	}
	w.Optional("description", f.Description).Copy("schema", f.Schema).Key("strict").Bool(Strict(p, f.Strict, f.Schema))
}

// reasoning asks for reasoning in the vendor's way, and returns the effort that it named.
func (w *writer) reasoning() (effort dialect.Effort) {
	switch thinking := w.p.Thinking; {
	case w.official && w.model.reasonsOnlyWithoutTools() && len(w.p.Tools) > 0:
		if effort = dialect.EffortNone; w.model.least != dialect.EffortNone {
			w.p.Refuse("tools", "it takes them only through the Responses API")
		} else if thinking.On() {
			w.p.Dropped.Add(reasoningBesideTools)
		}
	case !thinking.On() && !thinking.Off():
	case thinking.On() && !thinking.Explicit() && dialect.ContainsAny(w.t.Lineage(), "claude"):
		w.p.Dropped.Add("reasoning effort " + thinking.Overall.String()) // here it would turn thinking on
	case w.effort == effortSwitch && thinking.Off():
		w.Literal(`"thinking":{"type":"disabled"}`)
	case w.effort == effortSwitch:
		w.Literal(`"thinking":{"type":"enabled"}`)
	case w.effort == effortObject && thinking.Effort != 0:
		w.Key("reasoning").Object().Key("effort").Str(min(thinking.Effort, dialect.EffortXHigh).String()).EndObject()
	case w.effort == effortObject && thinking.Budget > 0:
		w.Key("reasoning").Object().Key("max_tokens").Int(thinking.Budget).EndObject()
	case w.effort == effortObject:
		w.Literal(`"reasoning":{"enabled":true}`)
	default:
		if effort = w.model.Effort(w.p, w.t); effort != 0 && w.effort == effortOnOff {
			effort = dialect.EffortHigh
		}
	}
	if effort != 0 {
		w.Key("reasoning_effort").Str(effort.String())
	}
	return effort
}

func (w *writer) settings(effort dialect.Effort) {
	p, out := w.p, &w.Writer
	if p.MaxOutput > 0 && (w.official || w.model.Reasons) {
		w.Key("max_completion_tokens").Int(p.MaxOutput)
	} else if p.MaxOutput > 0 {
		w.Key("max_tokens").Int(p.MaxOutput)
	}
	if effort == 0 && w.effort == effortObject && p.Thinking.On() {
		effort = dialect.EffortMedium // asked for in the vendor's own form
	}
	if w.model.Samples(effort) {
		p.WriteSettings(out, dialect.Temperature, dialect.TopP, dialect.FrequencyPenalty, dialect.PresencePenalty)
	}
	if p.WriteSetting(out, cmp.Or(w.seedKey, "seed"), dialect.Seed); w.topK {
		p.WriteSettings(out, dialect.TopK)
	}
	w.cacheMark(p.Cache)
	if WriteHints(out, p, w.t); w.official && w.model.TakesVerbosity() {
		p.WriteSettings(out, dialect.Verbosity)
	}
	switch {
	case !w.official:
		p.WriteStop(out, "stop", math.MaxInt)
	case w.model.Reasons:
		p.WriteStop(out, "stop", 0)
	default:
		p.WriteStop(out, "stop", 4)
	}
}

// WriteHints writes the settings that only OpenAI's own service takes.
func WriteHints(w *jsondoc.Writer, p *dialect.Prompt, t *dialect.Target) {
	if Official(t) {
		p.WriteSettings(w, dialect.CacheKey, dialect.ServiceTier)
	}
}
