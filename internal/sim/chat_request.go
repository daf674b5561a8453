package sim

import (
	"cmp"
	"regexp"
	"strings"
)

var chatCompletions = endpoint{inference: true, read: readChat, whole: chatCompletion, stream: chatStream}

const (
	chatFields = `model messages stream temperature top_p n stop frequency_penalty presence_penalty max_tokens
		tools tool_choice parallel_tool_calls response_format reasoning_effort prediction metadata prompt_cache_key service_tier `
	openAIChatFields = chatFields + `max_completion_tokens stream_options seed logprobs top_logprobs logit_bias user
		safety_identifier store audio modalities moderation verbosity functions function_call web_search_options
		prompt_cache_retention prompt_cache_options`
	mistralChatFields = chatFields + "random_seed safe_prompt prompt_mode guardrails"
)

var (
	chatCallID    = regexp.MustCompile(`^.{1,40}$`)
	mistralCallID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
)

func readChat(x *exchange) {
	b := x.body
	x.readModel()
	x.Stream = b.get("stream").bool()
	x.MaxTokens = max(b.get("max_tokens").integer(1, unbounded), b.get("max_completion_tokens").integer(1, unbounded))
	b.get("temperature").between(0, 2)
	b.get("top_p").between(0, 1)
	b.get("frequency_penalty").between(-2, 2)
	b.get("presence_penalty").between(-2, 2)
	b.get("n").integer(1, 128)
	b.get("stream_options").get("include_usage").bool()

	effort := b.get("reasoning_effort").oneOf(efforts)
	x.Thinking = effort != "" && effort != "none" || x.Provider == "openrouter" && b.has("reasoning")
	switch {
	case x.byOpenAI():
		x.checkOpenAIChat()
	case x.Provider == "mistral":
		x.checkMistralChat()
	}
	x.readChatMessages(b.need("messages"))
	x.readChatTools()
	format := b.get("response_format")
	if format.get("type").value == "json_schema" {
		format.need("json_schema")
	}
	x.readFormat(format.need("type"), format.get("json_schema"))
}

func (x *exchange) checkOpenAIChat() {
	b := x.body.only(openAIChatFields)
	x.readEffort(b.get("reasoning_effort"))
	b.get("stream_options").only("include_usage include_obfuscation")
	b.get("tools").items(1, 128)
	if stop := b.get("stop"); !stop.isString() {
		stop.items(0, 4)
	}
	switch generation, name := reasoningGeneration(x.Model), firstOf(b, "tool_choice parallel_tool_calls"); {
	case b.has("max_tokens") && generation > 0:
		b.get("max_tokens").refuseAs("unsupported_parameter",
			"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	case b.has("max_tokens") && b.has("max_completion_tokens"):
		b.get("max_tokens").refuseAs("invalid_parameter_combination",
			"Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.")
	case b.has("web_search_options") && !strings.Contains(x.Model, "search"):
		b.get("web_search_options").refuse("Web search options not supported with this model.")
	case b.has("stream_options") && !x.Stream:
		b.get("stream_options").refuse("The 'stream_options' parameter is only allowed when 'stream' is enabled.")
	case name != "" && !b.has("tools"):
		b.get(name).refuse("Invalid value for '%s': '%[1]s' is only allowed when 'tools' are specified.", name)
	case b.has("tools") && generation >= 5.6 && x.Thinking:
		b.get("reasoning_effort").refuse("Function tools with reasoning_effort are not supported for %s in /v1/chat/completions. "+
			"To use function tools, use /v1/responses or set reasoning_effort to 'none'.", x.Model)
	}
}

func (x *exchange) checkMistralChat() {
	b := x.body.only(mistralChatFields)
	b.get("temperature").between(0, 1.5)
	b.get("tools").items(0, 128)
	const order = "invalid_request_message_order"
	var last node
	previous := ""
	for _, last = range b.get("messages").list() {
		role := last.only("role content tool_calls tool_call_id name prefix").need("role").oneOf("system user assistant tool")
		if among(previous+">"+role, "tool>user tool>system assistant>system") {
			last.refuseAs(order, "Unexpected role '%s' after role '%s'", role, previous)
		}
		previous = role
	}
	if among(previous, "assistant system") && !last.get("prefix").bool() {
		last.refuseAs(order, "Expected last role User or Tool (or Assistant with prefix True) for serving but got %s", previous)
	}
}

func (x *exchange) readChatMessages(messages node) {
	checkAnswered := func() {
		if len(x.prompt.open) > 0 {
			messages.refuse("An assistant message with 'tool_calls' must be followed by tool messages responding to each "+
				"'tool_call_id'. The following tool_call_ids did not have response messages: %s", x.unanswered())
		}
	}
	for _, m := range messages.items(1, unbounded) {
		role := m.need("role").oneOf("system developer user assistant tool function")
		if role == "tool" {
			result := ToolResult{ID: x.chatCallID(m.need("tool_call_id")), Content: x.chatContent(role, m.need("content"))}
			if !x.closeCall(result) {
				m.get("role").refuse("Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.")
			}
			continue
		}
		checkAnswered()
		if role != "assistant" || firstOf(m, "tool_calls function_call refusal audio") == "" {
			m.need("content")
		}
		x.hear(role, x.chatContent(role, m.get("content")))
		if role == "assistant" {
			x.readChatAssistant(m)
		}
	}
	checkAnswered()
}

func (x *exchange) readChatAssistant(m node) {
	if x.byOpenAI() {
		m.get("tool_calls").items(1, 128)
	}
	for _, c := range m.get("tool_calls").list() {
		call := ToolCall{ID: x.chatCallID(c.need("id"))}
		if x.byOpenAI() {
			c.need("type")
		}
		if c.get("type").oneOf("function custom") == "custom" {
			call.Name, call.Arguments = c.need("custom").need("name").str(), c.get("custom").need("input").str()
		} else {
			f := c.need("function")
			call.Name, call.Arguments = f.need("name").matching(plainName), f.need("arguments").json()
			if x.Provider != "mistral" {
				f.get("arguments").str()
			}
		}
		x.openCall(call)
	}
	if x.Provider != "openrouter" {
		return
	}
	for _, d := range m.get("reasoning_details").list() {
		if d.has("signature") && !x.verify(d.get("signature").str(), d.get("text").str()) {
			d.refuse("Invalid `signature` in `thinking` block")
		}
	}
}

func (x *exchange) chatCallID(id node) string {
	switch {
	case x.byOpenAI():
		id.matching(chatCallID)
	case x.Provider == "mistral" && !mistralCallID.MatchString(id.str()):
		id.refuseAs("invalid_function_call", "Tool call id was %s but must be a-z, A-Z, 0-9, with a length of 9.", id.str())
	}
	return id.str()
}

// chatContent returns the text of a message's content.
func (x *exchange) chatContent(role string, content node) (text string) {
	if content.isString() {
		return content.str()
	}
	if x.byOpenAI() {
		content.items(1, unbounded)
	}
	for _, part := range content.list() {
		kind := x.chatPartType(role, part)
		switch value := part.get(kind); kind {
		case "text":
			text = joinLines(text, part.need(kind).str())
			continue
		case "thinking", "refusal":
			continue
		case "image_url":
			if x.byOpenAI() || !value.isString() {
				value = part.need(kind).need("url")
			}
			checkImageURL(value)
		case "file":
			if x.byOpenAI() && !part.need(kind).has("file_id") {
				value.need("filename")
				checkDataURL(value.need("file_data"))
			}
		case "input_audio":
			if x.byOpenAI() && strings.HasPrefix(x.Model, "gpt-") && !strings.Contains(x.Model, "audio") {
				content.expected("content blocks of either text or image_url type")
			}
		}
		x.seeMedia()
	}
	return text
}

func (x *exchange) chatPartType(role string, part node) string {
	kind := part.need("type")
	switch {
	case x.Provider == "mistral":
		part.only("type text image_url document_url document_name thinking closed signature file_id input_audio reference_ids")
		return kind.oneOf("text image_url document_url thinking file input_audio reference")
	case !x.byOpenAI():
		return kind.str()
	case role == "user":
		return kind.oneOf("text image_url input_audio file")
	case role == "assistant":
		return kind.oneOf("text refusal")
	}
	return kind.oneOf("text")
}

func (x *exchange) readChatTools() {
	for _, t := range x.body.get("tools").list() {
		if x.byOpenAI() {
			t.need("type").oneOf("function custom")
		} else if x.Provider != "openrouter" {
			t.get("type").oneOf("function")
		}
		switch t.get("type").str() {
		case "custom":
			x.declare(tool{name: t.need("custom").need("name").matching(plainName), custom: true}, t)
		case "function", "":
			x.readFunction(t.need("function"))
		}
	}
	choice := x.body.get("tool_choice")
	if choice.isString() {
		if x.Provider == "mistral" && choice.value == "any" || choice.oneOf("none auto required") == "required" {
			x.forceAny()
		}
		return
	}
	if x.byOpenAI() {
		choice.need("type")
	}
	choice.get("type").oneOf("function custom allowed_tools")
	if choice.exists() && !choice.has("allowed_tools") {
		kind := cmp.Or(choice.get("type").str(), "function")
		if name := choice.need(kind).need("name").str(); !x.force(name) {
			choice.refuse("Invalid value for 'tool_choice': no tool named '%s' was specified in 'tools'.", name)
		}
	}
}
