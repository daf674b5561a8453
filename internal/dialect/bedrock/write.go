package bedrock

import (
	"math"
	"net/url"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/anthropic"
	"github.com/weir-gateway/weir/internal/dialect/schema"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// family is whose model it is. Converse gives all one shape, but not the same abilities.
type family uint8

const (
	other family = iota
	claude
	nova
)

func familyOf(t *dialect.Target) family {
	switch name := t.Lineage(); {
	case strings.Contains(name, "claude"):
		return claude
	case strings.Contains(name, "amazon.nova"):
		return nova
	}
	return other
}

// usesTools reports whether the request can have a toolConfig, in which no choice forbids a call.
func usesTools(p *dialect.Prompt) bool {
	return len(p.Tools) > 0 && p.ToolUse.Mode != dialect.MustNotCall
}

// Rules returns what the model demands of a conversation.
func (Codec) Rules(p *dialect.Prompt, t *dialect.Target) dialect.Rules {
	rules := anthropic.ClaudeOf(t).Rules(p)
	if f := familyOf(t); f != claude {
		rules.Caches, rules.Signs = f == nova, p.Thinking.On() || strings.HasPrefix(t.Lineage(), "arn:")
		if !rules.Signs {
			rules.Takes = nil // most refuse reasoning in a history
		}
	}
	return rules
}

// writer writes one request.
type writer struct {
	jsondoc.Writer
	p         *dialect.Prompt
	t         *dialect.Target
	family    family
	claude    anthropic.Claude
	documents int
}

// WritePrompt writes a request to Converse, or for a token count.
func (Codec) WritePrompt(out *dialect.Outbound, p *dialect.Prompt, t *dialect.Target) {
	w := writer{Writer: jsondoc.Writer{Buf: out.Body}, p: p, t: t, family: familyOf(t), claude: anthropic.ClaudeOf(t)}
	action := "/converse"
	if w.Object(); p.Operation == dialect.Count {
		w.Key("input").Object().Key("converse").Object()
	}
	p.CannotSearch("Bedrock has no search tool for it")
	w.tools()
	w.system()
	w.messages()
	switch {
	case p.Operation == dialect.Count:
		action = "/count-tokens"
		w.EndObject().EndObject()
	case w.family == claude:
		w.claudeSettings()
	default:
		w.settings()
	}
	if p.Stream {
		action = "/converse-stream"
	}
	// AWS's own clients escape the colon, and signatures are made over the path as it is sent.
	out.Path = "/model/" + strings.ReplaceAll(url.PathEscape(t.Model), ":", "%3A") + action
	out.Body = w.EndObject().Buf
}

func (w *writer) tools() {
	p := w.p
	if !usesTools(p) {
		return
	}
	w.Key("toolConfig").Object().Key("tools").Array()
	strict := 0
	for i := range p.Tools {
		if w.tool(&p.Tools[i], &strict); w.family == claude {
			w.cachePoint(p.Tools[i].Cache)
		}
	}
	switch w.EndArray(); {
	case len(p.ToolUse.Only) > 0:
		w.Key("toolChoice").Object().Key("tool").Object().Key("name").Str(p.ToolUse.Only[0]).EndObject().EndObject()
	case p.ToolUse.Mode == dialect.MustCall:
		w.Literal(`"toolChoice":{"any":{}}`)
	}
	if w.EndObject(); p.ToolUse.Serial {
		p.Dropped.Add(dialect.SerialCalls)
	}
}

func (w *writer) tool(tool *dialect.Tool, strict *int) {
	var closed []byte
	if w.family == claude {
		closed = w.claude.StrictSchema(w.p, tool, strict)
	} else if tool.Strict {
		w.p.Dropped.Add("strict")
	}
	w.Object().Key("toolSpec").Object().Key("name").Str(tool.Name).Optional("description", tool.Description)
	if w.Key("inputSchema").Object().Key("json"); closed != nil {
		w.Raw(closed).EndObject().Literal(`"strict":true`)
	} else {
		schema.WriteParameters(&w.Writer, tool.Schema)
		w.EndObject()
	}
	w.EndObject().EndObject()
}

func (w *writer) cachePoint(mark dialect.CacheMark) {
	switch {
	case mark == dialect.CacheNone || w.family == other:
	case mark == dialect.CacheLong && w.family == claude && w.claude.KeepsCacheLong():
		w.Literal(`{"cachePoint":{"type":"default","ttl":"1h"}}`)
	case mark == dialect.CacheLong:
		w.p.Dropped.Add("the cache's lifetime of an hour")
		fallthrough
	default:
		w.Literal(`{"cachePoint":{"type":"default"}}`)
	}
}

func (w *writer) claudeSettings() {
	p, out := w.p, &w.Writer
	plan := w.claude.Plan(p, w.t)
	plan.WriteSampling(w.Key("inferenceConfig").Object().Key("maxTokens").Int(plan.MaxTokens), p, "topP")
	p.WriteStop(out, "stopSequences", math.MaxInt)
	w.EndObject()
	w.format(w.claude.Format(p))

	var extra jsondoc.Writer
	plan.WriteThinking(&extra)
	plan.WriteOutputConfig(&extra, nil)
	if plan.WriteTopK(&extra, p); extra.Buf != nil {
		w.Key("additionalModelRequestFields").Object().Raw(extra.Buf).EndObject()
	}
}

func (w *writer) settings() {
	p, out := w.p, &w.Writer
	if w.Key("inferenceConfig").Object(); p.MaxOutput > 0 {
		w.Key("maxTokens").Int(p.MaxOutput)
	}
	p.WriteTemperature(out, 1)
	p.WriteSetting(out, "topP", dialect.TopP)
	p.WriteStop(out, "stopSequences", math.MaxInt)
	w.EndObject()
	switch {
	case p.Format.JSON && !p.Format.Schema.Present():
		p.Refuse("json_mode", anthropic.JSONRemedy)
	case p.Format.JSON && w.family == nova:
		p.Refuse("structured_output", "it cannot enforce a schema")
	case p.Format.JSON:
		w.format(w.claude.Format(p)) // Bedrock takes the same subset for every model
	}
	w.reasoning()
}

func (w *writer) format(closed []byte) {
	if closed != nil {
		w.Key("outputConfig").Object().Key("textFormat").Object().Literal(`"type":"json_schema"`).Key("structure").Object()
		w.Key("jsonSchema").Object().Literal(`"name":"answer"`).Key("schema").Bytes(closed)
		w.EndObject().EndObject().EndObject().EndObject()
	}
}

// reasoning names an effort to the models that are known to take one, each in its own way.
func (w *writer) reasoning() {
	if !w.p.Thinking.On() {
		return
	}
	effort := max(dialect.EffortLow, min(w.p.Thinking.Level(), dialect.EffortHigh))
	switch name := w.t.Lineage(); {
	case strings.Contains(name, "gpt-oss"):
		w.Key("additionalModelRequestFields").Object().Key("reasoning_effort").Str(effort.String()).EndObject()
	case strings.Contains(name, "nova-2"):
		// At high effort it refuses an output limit and a temperature.
		w.Key("additionalModelRequestFields").Object().Key("reasoningConfig").Object().Literal(`"type":"enabled"`)
		w.Key("maxReasoningEffort").Str(min(effort, dialect.EffortMedium).String()).EndObject().EndObject()
	default:
		w.p.Dropped.Add("reasoning")
	}
}
