package responses

import (
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadPrompt reads a request for a response or a token count.
func (Codec) ReadPrompt(p *dialect.Prompt, r *dialect.Request, t *dialect.Target) {
	for key, v := range r.Body.Members() {
		if v.Present() {
			readField(p, key.Bytes(), v)
		}
	}
	if p.Search != nil {
		p.Search.MaxUses = r.Body.Get("max_tool_calls").Int()
	}
	// The input comes last, whatever its place in the body: it adds to the tools and instructions.
	input := r.Body.Get("input")
	if input.Kind() == jsondoc.String {
		p.Add(dialect.User, dialect.Part{Text: input.Text()})
		return
	}
	stored, err := recallItems(input, t)
	p.Abort(err)
	p.Messages = make([]dialect.Message, 0, input.Len())
	for item := range input.Items() {
		if id := item.Get("id"); isOurs(id) && isReference(item) {
			item, err = stored.take(id)
			p.Abort(err)
		}
		readItem(p, item)
	}
}

func readField(p *dialect.Prompt, key []byte, v jsondoc.Value) {
	switch string(key) {
	case "input", "max_output_tokens", "max_tool_calls":
	case "instructions":
		p.Expect("instructions", v, jsondoc.String)
		p.Add(dialect.System, dialect.Part{Text: v.Text()})
	case "tools":
		p.Tools = make([]dialect.Tool, 0, v.Len())
		readTools(p, v, "")
	case "text":
		p.Expect("text", v, jsondoc.Object)
		p.Only(v, "format", "verbosity")
		if p.Settings[dialect.Verbosity] = v.Get("verbosity"); v.Get("format").Present() {
			openai.ReadFormat(p, v.Get("format").Get("type"), v.Get("format"))
		}
	case "reasoning":
		p.Expect("reasoning", v, jsondoc.Object)
		p.Only(v, "effort", "summary", "generate_summary", "context")
		p.ReadEffort(v.Get("effort").Str())
		p.Thinking.Shown = v.Get("summary").Or(v.Get("generate_summary")).Present()
		p.Drop("reasoning.context", v.Get("context"))
	case "include":
		for name := range v.Items() {
			if name.Is("message.output_text.logprobs") {
				p.RefuseForeign("logprobs")
			}
		}
	case "previous_response_id", "conversation":
		p.Abort(errNoConversations(string(key)))
	case "client_metadata", "context_management", "truncation":
		p.Dropped.Add(string(key))
	default:
		openai.ReadShared(p, key, v)
	}
}

// toolSearch names the function that stands for a search among tools that the client runs.
const toolSearch = "tool_search"

// longestNamespace bounds a name that is worked into that of every tool under it.
const longestNamespace = 256

func readTools(p *dialect.Prompt, tools jsondoc.Value, namespace string) {
	if len(namespace) > longestNamespace {
		p.Abort(dialect.Invalid("tools", "the name of a namespace may have at most %d bytes", longestNamespace))
		return
	}
	for v := range tools.Items() {
		switch kind := v.Get("type"); {
		case kind.Is("function"), kind.Is("custom"):
			tool := openai.ReadTool(p, v, kind.Is("custom"))
			tool.Namespace = namespace
			p.Tools = append(p.Tools, tool)
		case kind.Is("namespace"):
			first := len(p.Tools)
			if readTools(p, v.Get("tools"), v.Get("name").Str()); first < len(p.Tools) && !v.Get("description").Zero() {
				tool := &p.Tools[first] // speaks for its namespace
				tool.Description = slices.Concat(v.Get("description").Text(), dialect.Paragraph, tool.Description)
			}
		case kind.Is(toolSearch) && v.Get("execution").Is("client"):
			p.Tools = append(p.Tools, dialect.Tool{Name: toolSearch, Description: v.Get("description").Text(), Schema: v.Get("parameters"), Builtin: true})
		case kind.Is(toolSearch):
			p.Dropped.Add(toolSearch) // every tool is declared from the start
		case dialect.ContainsAny(kind.Str(), "web_search"):
			readSearch(p, v)
		default:
			p.RefuseForeign("the tool " + kind.Str())
		}
	}
}

// readSearch reads a web search. Codex offers one with every request, which it tells by saying
// whether the live web is allowed. If it is not, no other provider's search would keep to that.
func readSearch(p *dialect.Prompt, v jsondoc.Value) {
	p.Only(v, "type", "filters", "user_location", "search_context_size", "search_content_types", "external_web_access", "indexed_web_access")
	p.Only(v.Get("filters"), "allowed_domains", "blocked_domains")
	p.Drop("search_context_size", v.Get("search_context_size"))
	live := v.Get("external_web_access")
	p.Search = &dialect.Search{
		Allowed: v.Get("filters").Get("allowed_domains"), Blocked: v.Get("filters").Get("blocked_domains"),
		Location: v.Get("user_location"), Incidental: live.Present() && len(p.Tools) > 0,
	}
	if live.Present() && !live.Bool() || v.Get("indexed_web_access").Bool() {
		p.CannotSearch("no other provider has a search that keeps off the live web")
	}
}

func readItem(p *dialect.Prompt, item jsondoc.Value) {
	switch kind := item.Get("type"); {
	case isReference(item):
		p.Abort(errNoConversations("item_reference"))
	case !kind.Present(), kind.Is("message"):
		p.Only(item, "type", "role", "content", "id", "status", "phase", "internal_chat_message_metadata_passthrough")
		var few [4]dialect.Part
		p.Add(openai.RoleOf(p, item.Get("role")), readParts(p, few[:0], item.Get("content"))...)
	case kind.Is("function_call"), kind.Is("custom_tool_call"):
		p.Add(dialect.Assistant, openai.ReadCall(p, item.Get("call_id"), item, kind.Is("custom_tool_call")))
	case kind.Is("function_call_output"), kind.Is("custom_tool_call_output"):
		p.AddResult(dialect.Part{ID: item.Get("call_id").Str(), Content: readParts(p, nil, item.Get("output"))})
	case kind.Is("reasoning"):
		p.Add(dialect.Assistant, p.Unseal(item.Get("encrypted_content"))...)
	case kind.Is("configuration_update"): // holds for the answer to come
		p.ReadEffort(item.Get("reasoning").Get("effort").Str())
		if format := item.Get("text").Get("format"); format.Present() {
			p.Format = dialect.Format{}
			openai.ReadFormat(p, format.Get("type"), format)
		}
		p.Settings[dialect.Verbosity] = item.Get("text").Get("verbosity").Or(p.Settings[dialect.Verbosity])
	case kind.Is("additional_tools"):
		readTools(p, item.Get("tools"), "")
	case kind.Is("tool_search_call"), kind.Is("tool_search_output"):
		readToolSearch(p, item)
	case kind.Is("web_search_call"):
		p.Dropped.Add("earlier web searches") // the item holds no results
	case kind.Is("image_generation_call") && isOurs(item.Get("id")):
		p.Add(dialect.Assistant, p.FilePart(&dialect.File{MIME: "image/" + item.Get("output_format").Str(), Data: item.Get("result").Text()}))
	default:
		p.RefuseForeign("the item " + kind.Str())
	}
}

// readToolSearch declares the tools that a search found. One that the client ran stays in the
// history as a call whose result names them.
func readToolSearch(p *dialect.Prompt, item jsondoc.Value) {
	known, isCall := len(p.Tools), item.Get("type").Is("tool_search_call")
	if !isCall {
		readTools(p, item.Get("tools"), "")
	}
	switch {
	case !item.Get("execution").Is("client"):
	case isCall:
		call := openai.ReadCall(p, item.Get("call_id"), item, false)
		call.Name = toolSearch
		p.Add(dialect.Assistant, call)
	default:
		names := []byte("Tools now available:")
		for _, tool := range p.Tools[known:] {
			names = append(append(names, ' '), tool.Name...)
		}
		p.AddResult(dialect.Part{ID: item.Get("call_id").Str(), Content: []dialect.Part{{Text: jsondoc.Escape(names)}}})
	}
}

func readParts(p *dialect.Prompt, parts []dialect.Part, content jsondoc.Value) []dialect.Part {
	if p.Expect("content", content, jsondoc.String, jsondoc.Array); content.Kind() == jsondoc.String {
		return append(parts, dialect.Part{Text: content.Text()})
	}
	for v := range content.Items() {
		var part dialect.Part
		switch kind := v.Get("type").Bytes(); string(kind) {
		case "input_text", "output_text", "text", "refusal":
			text := v.Get("text").Or(v.Get("refusal"))
			p.Expect("text", text, jsondoc.String)
			part.Text = text.Text()
		case "input_image":
			part = openai.ReadImage(p, v.Get("image_url"), v.Get("detail"))
		case "input_file":
			part = openai.ReadFile(p, v)
		case "input_audio":
			part = openai.ReadAudio(p, v.Get("input_audio"))
		default:
			p.RefuseForeign("content of type " + string(kind))
		}
		part.Cache = p.Mark(openai.CacheMarkOf(v))
		parts = append(parts, part)
	}
	return parts
}
