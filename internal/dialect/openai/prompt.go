package openai

import (
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadPrompt reads a request for a chat completion.
func (Codec) ReadPrompt(p *dialect.Prompt, r *dialect.Request, _ *dialect.Target) {
	for key, v := range r.Body.Members() {
		if v.Present() {
			readField(p, key.Bytes(), v)
		}
	}
	p.Thinking.Shown = p.Thinking.On()
}

func readField(p *dialect.Prompt, key []byte, v jsondoc.Value) {
	switch string(key) {
	case "max_tokens", "n":
	case "max_completion_tokens": // it overrides a greater max_tokens
		if limit := v.Int(); limit > 0 {
			p.MaxOutput = min(p.MaxOutput, limit)
		}
	case "messages":
		p.Messages = make([]dialect.Message, 0, v.Len())
		for message := range v.Items() {
			readHistory(p, message)
		}
	case "tools":
		p.Tools = make([]dialect.Tool, 0, v.Len())
		for tool := range v.Items() {
			readTool(p, tool)
		}
	case "stop":
		p.ReadStop(string(key), v)
	case "response_format":
		p.Only(v, "type", "json_schema")
		ReadFormat(p, v.Get("type"), v.Get("json_schema"))
	case "reasoning_effort":
		p.Expect("reasoning_effort", v, jsondoc.String)
		p.ReadEffort(v.Str())
	case "reasoning", "thinking", "enable_thinking": // OpenRouter's, DeepSeek's and Qwen's
		readThinking(p, v)
	case "web_search_options":
		p.Only(v, "search_context_size", "user_location")
		p.Drop("search_context_size", v.Get("search_context_size"))
		p.Search = &dialect.Search{Location: v.Get("user_location").Get("approximate")}
	case "modalities":
		if v.Len() > 1 || !v.First().Is("text") {
			p.RefuseForeign("modalities other than text")
		}
	case "prediction", "reasoning_format", "clear_thinking":
		p.Dropped.Add(string(key))
	default:
		ReadShared(p, key, v)
	}
}

// ReadShared reads a top-level field that chat completions and Responses have in common.
func ReadShared(p *dialect.Prompt, key []byte, v jsondoc.Value) {
	switch string(key) {
	case "model", "stream", "stream_options", "store":
	case "tool_choice":
		readToolChoice(p, v)
	case "parallel_tool_calls":
		p.Expect("parallel_tool_calls", v, jsondoc.Bool)
		p.ToolUse.Serial = !v.Bool()
	case "cache_control":
		p.Cache = p.Mark(v)
	case "user", "safety_identifier", "metadata", "prompt_cache_retention", "prompt_cache_options":
		p.Dropped.Add(string(key))
	case "logprobs", "top_logprobs", "logit_bias", "background":
		if !v.Zero() {
			p.RefuseForeign(string(key))
		}
	default:
		if !p.Set(key, v) {
			p.Unknown(key, v)
		}
	}
}

// ReadFormat reads the type of an answer's format, and the object that describes its schema.
func ReadFormat(p *dialect.Prompt, kind, v jsondoc.Value) {
	switch {
	case kind.Is("json_object"):
		p.Format.JSON = true
	case kind.Is("json_schema"):
		p.Format = dialect.Format{
			JSON: true, Schema: v.Get("schema"), Strict: v.Get("strict").Bool(),
			Name: v.Get("name").Text(), Description: v.Get("description").Text(),
		}
	case !kind.Is("text"):
		p.RefuseForeign("the format " + kind.Str())
	}
}

func readThinking(p *dialect.Prompt, v jsondoc.Value) {
	p.Only(v, "effort", "max_tokens", "enabled", "type", "budget_tokens", "clear_thinking")
	p.ReadEffort(v.Get("effort").Str())
	p.Thinking.Budget, p.Thinking.Adaptive = v.Get("max_tokens").Or(v.Get("budget_tokens")).Int(), true
	if enabled := v.Get("enabled").Or(v); v.Get("type").Is("disabled") || enabled.Kind() == jsondoc.Bool && !enabled.Bool() {
		p.Thinking.Effort = dialect.EffortNone
	}
}

func readTool(p *dialect.Prompt, v jsondoc.Value) {
	kind := v.Get("type")
	if kind.Present() && !kind.Is("function") && !kind.Is("custom") {
		p.RefuseForeign("the tool " + kind.Str())
		return
	}
	p.Only(v, "type", "function", "custom", "cache_control", "eager_input_streaming")
	declared := declaration(v)
	tool := ReadTool(p, declared, kind.Is("custom"))
	tool.Cache = p.Mark(v.Get("cache_control").Or(declared.Get("cache_control")))
	p.Tools = append(p.Tools, tool)
}

// ReadTool reads a function or a custom tool. The latter's grammar goes into its description.
func ReadTool(p *dialect.Prompt, v jsondoc.Value, custom bool) dialect.Tool {
	p.Only(v, "type", "name", "description", "parameters", "strict", "format", "cache_control", "defer_loading", "output_schema")
	p.Expect("parameters", v.Get("parameters"), jsondoc.Object)
	p.Drop("output_schema", v.Get("output_schema"))
	tool := dialect.Tool{
		Name: v.Get("name").Str(), Description: v.Get("description").Text(),
		Schema: v.Get("parameters"), Strict: v.Get("strict").Bool(), Custom: custom,
	}
	if tool.Name == "" {
		p.Abort(dialect.Invalid("tools", "every tool needs a name"))
	}
	if grammar := v.Get("format").Get("grammar").Or(v.Get("format")); grammar.Get("definition").Present() {
		tool.Description = slices.Concat(tool.Description, jsondoc.Text(`\n\nThe input must match this `),
			grammar.Get("syntax").Text(), jsondoc.Text(` grammar:\n`), grammar.Get("definition").Text())
		p.Dropped.Add("enforcement of a tool's grammar")
	}
	return tool
}

func readToolChoice(p *dialect.Prompt, v jsondoc.Value) {
	use, kind := &p.ToolUse, v.Get("type").Or(v)
	switch {
	case kind.Is("auto"):
	case kind.Is("none"):
		use.Mode = dialect.MustNotCall
	case kind.Is("required"), kind.Is("any"):
		use.Mode = dialect.MustCall
	case kind.Is("allowed_tools"):
		allowed := v.Get("allowed_tools").Or(v)
		for tool := range allowed.Get("tools").Items() {
			allowTool(p, tool)
		}
		if allowed.Get("mode").Is("required") {
			use.Mode = dialect.MustCall
		} else if len(use.Only) == 0 {
			use.Mode = dialect.MustNotCall
		}
	case dialect.ContainsAny(kind.Str(), "web_search"):
		use.Mode = dialect.MustSearch
	default:
		use.Mode = dialect.MustCall
		allowTool(p, v)
	}
}

func allowTool(p *dialect.Prompt, v jsondoc.Value) {
	name := v.Get("function").Or(v.Get("custom")).Or(v).Get("name")
	if name.Zero() {
		p.RefuseForeign("tool_choice " + v.Get("type").Or(v).Str())
	}
	p.ToolUse.Only = append(p.ToolUse.Only, name.Str())
}

// RoleOf returns the role of a message that is not a tool's.
func RoleOf(p *dialect.Prompt, role jsondoc.Value) dialect.Role {
	switch {
	case role.Is("assistant"):
		return dialect.Assistant
	case role.Is("system"), role.Is("developer"):
		return dialect.System
	case !role.Is("user"):
		p.RefuseForeign("the role " + role.Str())
	}
	return dialect.User
}

func readHistory(p *dialect.Prompt, message jsondoc.Value) {
	// Clients send an answer's message back whole, so its members are known here too.
	p.Only(message, "role", "content", "tool_calls", "tool_call_id", "name", "refusal", "annotations", "cache_control",
		"prefix", "parsed", "reasoning", "reasoning_content", "reasoning_details", "images")
	var few [4]dialect.Part
	parts := readContent(p, readContent(p, few[:0], message.Get("content")), message.Get("refusal"))
	if mark := p.Mark(message.Get("cache_control")); mark != dialect.CacheNone && len(parts) > 0 {
		parts[len(parts)-1].Cache = mark
	}
	if message.Get("role").Is("tool") {
		p.AddResult(dialect.Part{ID: message.Get("tool_call_id").Str(), Content: slices.Clone(parts)})
		return
	}
	role := RoleOf(p, message.Get("role"))
	if name := message.Get("name"); role != dialect.User {
		p.Drop("name", name)
	} else if !name.Zero() { // tells speakers apart, which no other dialect can
		parts = slices.Insert(parts, 0, dialect.Part{Text: append(name.Text(), ':')})
	}
	if role != dialect.Assistant {
		p.Unknown([]byte("images"), message.Get("images"))
	} else {
		p.Continues = message.Get("prefix").Bool()
		p.Drop("reasoning_content", message.Get("reasoning_content").Or(message.Get("reasoning")).Or(message.Get("reasoning_details")))
		parts = readDrawings(p, parts, message.Get("images"))
		p.Expect("tool_calls", message.Get("tool_calls"), jsondoc.Array)
		for call := range message.Get("tool_calls").Items() {
			f, custom := call.Get("function"), call.Get("type").Is("custom")
			if custom {
				f = call.Get("custom")
			}
			parts = append(parts, ReadCall(p, call.Get("id"), f, custom))
		}
	}
	p.Add(role, parts...)
}

// ReadCall reads a call in a history from the object that has its name and arguments.
func ReadCall(p *dialect.Prompt, id, v jsondoc.Value, custom bool) dialect.Part {
	call := dialect.Part{Kind: dialect.ToolCall, ID: id.Str(), Name: v.Get("name").Str(), Namespace: v.Get("namespace").Str(), Custom: custom}
	switch arguments := v.Get("arguments"); {
	case custom:
		call.Text = v.Get("input").Text()
	case arguments.Kind() == jsondoc.Object:
		call.Object = arguments.Raw()
	default:
		p.Expect("arguments", arguments, jsondoc.String)
		call.Text = arguments.Text()
	}
	return call
}

func readContent(p *dialect.Prompt, parts []dialect.Part, content jsondoc.Value) []dialect.Part {
	if p.Expect("content", content, jsondoc.String, jsondoc.Array); content.Kind() == jsondoc.String {
		return append(parts, dialect.Part{Text: content.Text()})
	}
	for item := range content.Items() {
		kind := item.Get("type").Bytes()
		v := item.Get(string(kind))
		var part dialect.Part
		switch string(kind) {
		case "text", "refusal":
			p.Expect("text", v, jsondoc.String)
			part.Text = v.Text()
		case "thinking":
			p.Dropped.Add(dialect.ForeignReasoning)
		case "image_url":
			part = ReadImage(p, v.Get("url").Or(v), v.Get("detail"))
		case "input_audio":
			part = ReadAudio(p, v)
		case "video_url":
			part = p.FilePart(dialect.FileAt(v.Get("url").Or(v).Text(), "video/mp4"))
		case "document_url", "file_url":
			part = p.FilePart(dialect.FileAt(v.Get("url").Or(v).Text(), dialect.PDF))
		case "file":
			part = ReadFile(p, v)
		default:
			p.RefuseForeign("content of type " + string(kind))
		}
		part.Cache = p.Mark(CacheMarkOf(item))
		parts = append(parts, part)
	}
	return parts
}
