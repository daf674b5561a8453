package anthropic

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadPrompt reads a request for a message or a token count.
func (Codec) ReadPrompt(p *dialect.Prompt, r *dialect.Request, _ *dialect.Target) {
	// Flags stay behind, so the unknown fields that come with unknown flags do too.
	for flag := range betas(r.Header) {
		p.Dropped.Add("anthropic-beta: " + flag)
		p.Lenient = p.Lenient || !slices.Contains(knownBetas, undated(flag))
	}
	for key, v := range r.Body.Members() {
		if v.Present() {
			readField(p, key.Bytes(), v)
		}
	}
	// These come last, whatever their place in the body: messages may change the tools and effort.
	messages := r.Body.Get("messages")
	p.Messages, p.Continues = make([]dialect.Message, 0, messages.Len()), true
	var parts []dialect.Part
	for message := range messages.Items() {
		role := readRole(p, message)
		parts = readBlocks(p, parts[:0], message.Get("content"))
		p.Add(role, parts...)
	}
	readThinking(p, r.Body.Get("thinking"))
	readToolChoice(p, r.Body.Get("tool_choice"))
}

func readField(p *dialect.Prompt, key []byte, v jsondoc.Value) {
	switch string(key) {
	case "model", "stream", "max_tokens", "messages", "thinking", "tool_choice":
	case "system":
		readSystem(p, v)
	case "tools":
		p.Tools = make([]dialect.Tool, 0, v.Len())
		for tool := range v.Items() {
			readTool(p, tool)
		}
	case "stop_sequences":
		p.ReadStop(string(key), v)
	case "temperature", "top_p", "top_k":
		p.Set(key, v)
	case "output_config":
		readOutputConfig(p, v)
	case "output_format":
		readFormat(p, v)
	case "cache_control":
		p.Cache = p.Mark(v)
	case "metadata", "service_tier", "speed", "context_management", "diagnostics":
		p.Dropped.Add(string(key))
	default:
		if binding(key, v) {
			p.RefuseForeign(string(key))
		}
		p.Unknown(key, v)
	}
}

// attribution starts the block in which Claude Code reports its version. Anthropic removes it, and
// since it changes from call to call it would spoil any other provider's cache.
const attribution = "x-anthropic-billing-header:"

func readSystem(p *dialect.Prompt, v jsondoc.Value) {
	if p.System = readBlocks(p, nil, v); len(p.System) > 0 && bytes.HasPrefix(p.System[0].Text, []byte(attribution)) {
		if _, rest, _ := bytes.Cut(p.System[0].Text, dialect.Newline); len(rest) == 0 {
			p.System = p.System[1:]
			p.Dropped.Add("the client's attribution block")
		}
	}
}

func readOutputConfig(p *dialect.Prompt, v jsondoc.Value) {
	p.Only(v, "effort", "format", "task_budget")
	p.Drop("task_budget", v.Get("task_budget")) // advice to the model, not a limit
	p.ReadEffort(v.Get("effort").Str())
	readFormat(p, v.Get("format"))
}

func readFormat(p *dialect.Prompt, v jsondoc.Value) {
	if v.Present() {
		p.Format = dialect.Format{JSON: true, Schema: v.Get("schema"), Strict: true}
	}
}

func readThinking(p *dialect.Prompt, v jsondoc.Value) {
	switch p.Thinking.Overall = p.Thinking.Effort; {
	case v.Get("type").Is("disabled"):
		p.Thinking.Effort = dialect.EffortNone
	case v.Present():
		p.Thinking.Adaptive, p.Thinking.Budget, p.Thinking.Shown = true, v.Get("budget_tokens").Int(), showsThinking(v)
		if kind := v.Get("type"); !kind.Is("enabled") && !kind.Is("adaptive") {
			p.Dropped.Add("thinking " + kind.Str())
		}
	}
}

func showsThinking(v jsondoc.Value) bool {
	return v.Present() && !v.Get("type").Is("disabled") && !v.Get("display").Is("omitted")
}

func readTool(p *dialect.Prompt, v jsondoc.Value) {
	switch kind := v.Get("type").Str(); {
	case kind == "" || kind == "custom":
		p.Only(v, "type", "name", "description", "input_schema", "strict", "cache_control", "input_examples", "defer_loading", "eager_input_streaming")
		p.Expect("input_schema", v.Get("input_schema"), jsondoc.Object)
		tool := dialect.Tool{
			Name: v.Get("name").Str(), Description: v.Get("description").Text(), Schema: v.Get("input_schema"),
			Strict: v.Get("strict").Bool(), Cache: p.Mark(v.Get("cache_control")),
		}
		if examples := v.Get("input_examples"); !examples.Zero() {
			tool.Description = slices.Concat(tool.Description, jsondoc.Text(`\n\nExamples of input: `), jsondoc.Escape(examples.Raw()))
		}
		if v.Get("defer_loading").Bool() {
			p.Dropped.Add("defer_loading")
		}
		p.Tools = append(p.Tools, tool)
	case strings.HasPrefix(kind, "web_search"):
		p.Only(v, "type", "name", "max_uses", "allowed_domains", "blocked_domains", "user_location", "cache_control", "allowed_callers",
			"defer_loading", "strict", "response_inclusion")
		p.Search = &dialect.Search{
			MaxUses: v.Get("max_uses").Int(), Allowed: v.Get("allowed_domains"), Blocked: v.Get("blocked_domains"), Location: v.Get("user_location"),
		}
	case strings.HasPrefix(kind, "tool_search"):
		p.Dropped.Add("tool_search") // every tool is declared from the start
	default:
		p.RefuseForeign("the tool " + kind)
	}
}

func readToolChoice(p *dialect.Prompt, v jsondoc.Value) {
	use := &p.ToolUse
	use.Serial = v.Get("disable_parallel_tool_use").Bool()
	switch kind := v.Get("type"); {
	case kind.Is("none"):
		use.Mode = dialect.MustNotCall
	case kind.Is("any"):
		use.Mode = dialect.MustCall
	case kind.Is("tool") && p.Search != nil && v.Get("name").Is("web_search"):
		use.Mode = dialect.MustSearch
	case kind.Is("tool"):
		use.Mode, use.Only = dialect.MustCall, []string{v.Get("name").Str()}
	case v.Present() && !kind.Is("auto"):
		p.RefuseForeign("tool_choice " + kind.Or(v).Str())
	}
}

// readRole reads all of a message but its content.
func readRole(p *dialect.Prompt, message jsondoc.Value) dialect.Role {
	p.Only(message, "role", "content", "output_config", "clear_at")
	p.Drop("clear_at", message.Get("clear_at"))
	readOutputConfig(p, message.Get("output_config"))
	switch v := message.Get("role"); {
	case v.Is("assistant"):
		return dialect.Assistant
	case v.Is("system"):
		return dialect.System
	case !v.Is("user"):
		p.RefuseForeign("the role " + v.Str())
	}
	return dialect.User
}

// readBlocks appends content to parts. Tools' results are filed with their calls at once.
func readBlocks(p *dialect.Prompt, parts []dialect.Part, content jsondoc.Value) []dialect.Part {
	if p.Expect("content", content, jsondoc.String, jsondoc.Array); content.Kind() == jsondoc.String {
		return append(parts, dialect.Part{Text: content.Text()})
	}
	for block := range content.Items() {
		mark, before := p.Mark(block.Get("cache_control")), len(parts)
		if block.Get("type").Is("tool_result") {
			p.AddResult(dialect.Part{
				ID: block.Get("tool_use_id").Str(), Failed: block.Get("is_error").Bool(), Cache: mark,
				Content: readBlocks(p, nil, block.Get("content")),
			})
		} else if parts = readBlock(p, parts, block); len(parts) > before {
			parts[len(parts)-1].Cache = mark
		}
	}
	return parts
}

func readBlock(p *dialect.Prompt, parts []dialect.Part, v jsondoc.Value) []dialect.Part {
	switch kind := v.Get("type").Bytes(); string(kind) {
	case "text":
		p.Expect("text", v.Get("text"), jsondoc.String)
		return append(parts, dialect.Part{Text: v.Get("text").Text()})
	case "tool_use":
		call := dialect.Part{Kind: dialect.ToolCall, ID: v.Get("id").Str(), Name: v.Get("name").Str()}
		p.Expect("input", v.Get("input"), jsondoc.Object)
		if input := v.Get("input"); input.Kind() == jsondoc.Object {
			call.Object = input.Raw()
		}
		return append(parts, call)
	case "thinking", "redacted_thinking":
		thoughts := p.Unseal(v.Get("signature"))
		if len(thoughts) == 1 {
			thoughts[0].Text = v.Get("thinking").Text()
		}
		return append(parts, thoughts...)
	case "image", "document":
		return readSource(p, parts, v)
	case "tool_reference":
		return append(parts, toolNews(v.Get("tool_name"), " is now available."))
	case "tool_addition":
		tool := v.Get("tool")
		if tool.Get("definition").Present() {
			tool = tool.Get("definition")
			readTool(p, tool)
		}
		p.Offer(tool.Get("name").Str(), true)
		return append(parts, toolNews(tool.Get("name"), " is now available."))
	case "tool_removal":
		p.Offer(v.Get("tool").Get("name").Str(), false)
		return append(parts, toolNews(v.Get("tool").Get("name"), " is no longer available."))
	default:
		// Only Anthropic can read the results of its searches; the answer that drew on them stays.
		if name := v.Get("name").Or(v.Get("type")).Str(); strings.HasPrefix(name, "web_search") || strings.HasPrefix(name, "tool_search") {
			p.Dropped.Add("earlier searches")
		} else {
			p.RefuseForeign("content of type " + string(kind))
		}
		return parts
	}
}

func toolNews(name jsondoc.Value, news string) dialect.Part {
	return dialect.Part{Text: slices.Concat(jsondoc.Text("The tool "), name.Text(), jsondoc.Text(news))}
}

func readSource(p *dialect.Prompt, parts []dialect.Part, block jsondoc.Value) []dialect.Part {
	if block.Get("citations").Get("enabled").Bool() {
		p.RefuseForeign("citations of documents")
	}
	if context := block.Get("context"); !context.Zero() {
		parts = append(parts, dialect.Part{Text: context.Text()})
	}
	source, title, usual := block.Get("source"), block.Get("title").Text(), dialect.PDF
	if block.Get("type").Is("image") {
		usual = "image/jpeg"
	}
	f := &dialect.File{MIME: source.Get("media_type").Str(), Data: source.Get("data").Text()}
	switch kind := source.Get("type"); {
	case kind.Is("text"):
		return append(parts, dialect.Document(title, f.Data))
	case kind.Is("content"):
		return append(append(parts, dialect.Part{Text: title}), readBlocks(p, nil, source.Get("content"))...)
	case !kind.Is("base64"):
		f = dialect.FileAt(source.Get("url").Text(), usual)
	}
	f.Name = title
	return append(parts, p.FilePart(f))
}
