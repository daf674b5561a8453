package sim

import (
	"regexp"
	"strings"
)

const (
	countFields   = "model messages system tools tool_choice thinking output_config cache_control speed "
	messageFields = countFields + `max_tokens stream temperature top_p top_k stop_sequences metadata service_tier
		container inference_geo diagnostics`
	maxCacheMarkers = 4
	maxStrictTools  = 20
)

var anthropicCallID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func readMessages(x *exchange) {
	x.readAnthropicHead(messageFields)
	x.readMessageLimits()
	x.readConversation()
}

func readMessagesToCount(x *exchange) {
	x.readAnthropicHead(countFields)
	x.readConversation()
}

func (x *exchange) readAnthropicHead(fields string) {
	b := x.body
	checkAnthropicVersion(x)
	// A beta flag unlocks fields, and new flags appear every month.
	b.doc.lenient = x.Header.Get("Anthropic-Beta") != ""
	b.only(fields)
	x.readModel()
	if name := firstOf(b, "temperature top_p top_k"); name != "" && x.Header.Get("Anthropic-Version") == currentAnthropicVersion {
		b.get(name).refuse("This parameter is not supported in API version %s.", currentAnthropicVersion)
	}
}

func (x *exchange) readMessageLimits() {
	b := x.body
	x.Stream = b.get("stream").bool()
	x.MaxTokens = b.need("max_tokens").integer(0, 128000)
	if x.MaxTokens == 0 && x.Stream {
		b.get("max_tokens").refuse("must be greater than 0 when streaming")
	}
	b.get("metadata").only("user_id")
	for _, stop := range b.get("stop_sequences").list() {
		if strings.TrimSpace(stop.str()) == "" {
			stop.refuse("each stop sequence must contain non-whitespace")
		}
	}
}

// A messagesReader reads the conversation of a request in Anthropic's dialect.
type messagesReader struct {
	*exchange
	loop    toolLoop
	markers int
}

func (x *exchange) readConversation() {
	b, r := x.body, &messagesReader{exchange: x}
	r.tools(b.get("tools"))
	r.system(b.get("system"))
	prefill := r.messages(b.need("messages"))
	r.marker(b)
	if r.markers > maxCacheMarkers {
		b.refuse("A maximum of %d blocks with cache_control may be provided. Found %d.", maxCacheMarkers, r.markers)
	}
	config := b.get("output_config").only("effort format task_budget")
	if format := config.get("format").only("type schema"); format.need("type").oneOf("json_schema") != "" {
		checkClaudeSchema(format.need("schema"))
		x.wantJSON(format.get("schema"))
	}
	x.checkClaude(claudeRequest{
		thinking: b.get("thinking"), effort: config.get("effort"),
		temperature: b.get("temperature"), topP: b.get("top_p"), topK: b.get("top_k"),
		toolChoice: b.get("tool_choice"), forced: r.toolChoice(b.get("tool_choice")),
		prefill: prefill, unthought: r.loop.unthought,
	})
}

func (r *messagesReader) marker(n node) {
	if c := n.get("cache_control").only("type ttl"); c.exists() {
		c.need("type").oneOf("ephemeral")
		c.get("ttl").oneOf("5m 1h")
		r.markers++
	}
}

func (r *messagesReader) tools(tools node) {
	strict := 0
	for _, t := range tools.list() {
		r.marker(t)
		if kind := t.get("type").str(); kind != "" && kind != "custom" {
			t.get("type").matching(datedTool)
			if r.Provider == "bedrock" && strings.HasPrefix(kind, "web_") {
				t.get("type").expected("a tool that does not run on Anthropic's servers")
			}
			r.declare(tool{name: t.get("name").str()}, t)
			continue
		}
		t.only("type name description input_schema strict cache_control defer_loading eager_input_streaming allowed_callers input_examples")
		schema := t.need("input_schema")
		schema.need("type").oneOf("object")
		if firstOf(schema, "oneOf allOf anyOf") != "" {
			schema.refuse("input_schema does not support oneOf, allOf, or anyOf at the top level")
		}
		if t.get("strict").bool() {
			checkClaudeSchema(schema)
			strict++
		}
		if !r.declare(tool{name: t.need("name").matching(plainName), schema: schema.value}, t) {
			tools.refuse("Tool names must be unique.")
		}
	}
	if strict > maxStrictTools {
		tools.refuse("Too many strict tools (%d). The maximum is %d.", strict, maxStrictTools)
	}
}

// datedTool matches the types of the tools that Anthropic defines.
var datedTool = regexp.MustCompile(`_\d{8}$|^mcp_toolset$|^tool_search_tool_`)

// toolChoice reports whether the choice forces a call.
func (r *messagesReader) toolChoice(choice node) bool {
	switch choice.need("type").oneOf("auto any tool none") {
	case "any":
		if r.forceAny(); len(r.Tools) == 0 {
			choice.refuse("tool_choice.any may only be specified while providing tools")
		}
		choice.only("type disable_parallel_tool_use")
	case "tool":
		if name := choice.only("type name disable_parallel_tool_use").need("name").str(); !r.force(name) {
			choice.refuse("Tool '%s' not found in provided tools", name)
		}
	case "auto":
		choice.only("type disable_parallel_tool_use")
	default:
		choice.only("type")
	}
	return len(r.prompt.forced) > 0
}

func (r *messagesReader) system(system node) {
	if system.isString() {
		r.hear("system", system.str())
		return
	}
	for _, block := range system.list() {
		block.need("type").oneOf("text")
		r.hear("system", r.block(block))
	}
}

// messages reports whether the assistant has the last word. Neighbours of one role make one turn.
func (r *messagesReader) messages(messages node) (prefill bool) {
	list := messages.items(1, 100000)
	var blocks []node
	for i, m := range list {
		role, content := m.only("role content").need("role").oneOf("user assistant system"), m.need("content")
		last := i == len(list)-1
		if role == "system" && i == 0 {
			m.refuse(`Unexpected role "system". The Messages API accepts a top-level "system" parameter.`)
		}
		own := contentBlocks(content)
		if prefill = last && role == "assistant"; len(own) == 0 && !prefill {
			m.refuse("all messages must have non-empty content except for the optional final assistant message")
		}
		blocks = append(blocks, own...)
		if last || list[i+1].get("role").value != role {
			r.turn(m, role, blocks)
			blocks = nil
		}
	}
	r.checkAnswered(messages)
	return prefill
}

// contentBlocks reads a string as the one block of text that it is short for.
func contentBlocks(content node) []node {
	switch {
	case content.value == "":
		return nil
	case content.isString():
		return []node{{obj{"type": "text", "text": content.value}, content.path, content.doc}}
	}
	return content.list()
}

func (r *messagesReader) checkAnswered(at node) {
	if len(r.prompt.open) > 0 {
		at.refuse("`tool_use` ids were found without `tool_result` blocks immediately after: %s. "+
			"Each `tool_use` block must have a corresponding `tool_result` block in the next message.", r.unanswered())
	}
}

func (r *messagesReader) turn(m node, role string, blocks []node) {
	results := 0
	for ; role == "user" && results < len(blocks) && blocks[results].get("type").value == "tool_result"; results++ {
		r.result(blocks[results])
	}
	r.checkAnswered(m)
	text := ""
	for _, b := range blocks[results:] {
		switch kind := b.get("type").str(); {
		case kind == "tool_result":
			b.refuse("`tool_result` blocks must come first in a `user` message, right after their `tool_use`")
		case role != "assistant" && among(kind, "tool_use thinking redacted_thinking"), role == "assistant" && among(kind, "image document"):
			b.refuse("`%s` blocks are not permitted in `%s` messages", kind, role)
		}
		text = joinLines(text, r.block(b))
	}
	if text != "" && strings.TrimSpace(text) == "" {
		m.refuse("text content blocks must contain non-whitespace text")
	}
	r.hear(role, text)
	if role == "user" {
		r.loop.user(results > 0)
	} else if role == "assistant" && len(blocks) > 0 {
		r.loop.assistant(blocks[0], among(blocks[0].get("type").str(), "thinking redacted_thinking"))
	}
}

func (r *messagesReader) result(b node) {
	r.marker(b.only("type tool_use_id content is_error cache_control"))
	result := ToolResult{ID: b.need("tool_use_id").matching(anthropicCallID)}
	if content := b.get("content"); content.isString() {
		result.Content = content.str()
	} else {
		for _, part := range content.list() {
			part.need("type").oneOf("text image document search_result tool_reference")
			result.Content = joinLines(result.Content, r.block(part))
		}
	}
	if b.get("is_error").bool() && result.Content == "" {
		b.refuse("%s.tool_result: content cannot be empty if `is_error` is true", dotted(b.path))
	}
	if !r.closeCall(result) {
		b.refuse("unexpected `tool_use_id` found in `tool_result` blocks: %s. "+
			"Each `tool_result` block must have a corresponding `tool_use` block in the previous message.", result.ID)
	}
}

// block checks a content block and returns its text, if it has any.
func (r *messagesReader) block(b node) string {
	r.marker(b)
	switch kind := b.need("type").str(); kind {
	case "text":
		text := b.only("type text cache_control citations").need("text")
		if text.value == "" {
			text.refuse("text content blocks must be non-empty")
		}
		return text.str()
	case "image":
		r.source(b.only("type source cache_control").need("source"), "base64 url file", "image/jpeg image/png image/gif image/webp")
	case "document":
		r.source(b.only("type source title context citations cache_control").need("source"), "base64 url file text content", "application/pdf")
	case "tool_use":
		b.only("type id name input caller cache_control").need("input").object()
		call := ToolCall{ID: b.need("id").matching(anthropicCallID), Name: b.need("name").matching(nonEmpty), Arguments: b.get("input").json()}
		if !r.openCall(call) {
			b.refuse("`tool_use` ids must be unique")
		}
	case "thinking":
		if !r.verify(b.only("type thinking signature").need("signature").str(), b.need("thinking").str()) {
			b.refuse("Invalid `signature` in `thinking` block")
		}
	case "redacted_thinking":
		if !r.verify(b.only("type data").need("data").str(), "") {
			b.refuse("Invalid `data` in `redacted_thinking` block")
		}
	default:
		if !strings.HasSuffix(kind, "_tool_result") && !b.doc.lenient {
			b.get("type").oneOf("search_result server_tool_use container_upload tool_reference")
		}
	}
	return ""
}

func (r *messagesReader) source(source node, kinds, mediaTypes string) {
	r.seeMedia()
	switch source.need("type").oneOf(kinds) {
	case "base64":
		source.only("type media_type data").need("media_type").oneOf(mediaTypes)
		checkBase64(source.need("data"))
	case "text":
		source.need("media_type").oneOf("text/plain")
		source.need("data").str()
	case "url":
		if !strings.HasPrefix(source.need("url").str(), "https://") || r.Provider != "anthropic" {
			source.refuse("Only HTTPS URLs are supported, and only by Anthropic's own API.")
		}
	case "file":
		source.need("file_id")
	}
}
