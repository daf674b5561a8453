package sim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Its length is checked apart: with a count, the pattern takes 19 MB in every process.
var documentName = regexp.MustCompile(`^(?:[\pL\pN()\[\]-] ?)+$`)

// A converseReader reads a request to Bedrock's Converse. AWS ignores unknown fields, except in
// unions and in what it hands on to the model.
type converseReader struct {
	*exchange
	request   node
	loop      toolLoop
	documents []string
}

func (r *converseReader) isClaude() bool { return strings.Contains(r.Model, "claude") }

func readConverse(x *exchange) { x.readConverseRequest(x.body) }

func readConverseStream(x *exchange) {
	x.Stream, x.prompt.streamType = true, typeEventStream
	readConverse(x)
}

func readConverseToCount(x *exchange) {
	kind, input := member(x.body.need("input"), "converse invokeModel")
	if kind == "converse" {
		x.readConverseRequest(input)
		return
	}
	body, err := decodeBase64(input.need("body").str())
	if err != nil {
		input.get("body").expected("valid base64 data")
	}
	r := &messagesReader{exchange: x}
	request := node{parse(body).value, "", x.body.doc}
	r.tools(request.get("tools"))
	r.system(request.get("system"))
	r.messages(request.need("messages"))
}

// member returns the one field that a union has set.
func member(union node, names string) (string, node) {
	keys := union.keys()
	if len(keys) != 1 || !among(keys[0], names) {
		if union.exists() {
			union.refuse("The object at %s must set one of the following keys: %s.", dotted(union.path), strings.Join(strings.Fields(names), ", "))
		}
		return "", node{doc: union.doc}
	}
	return keys[0], union.need(keys[0])
}

func (x *exchange) readConverseRequest(b node) {
	r := &converseReader{exchange: x, request: b}
	config := b.get("inferenceConfig")
	x.MaxTokens = config.get("maxTokens").integer(1, unbounded)
	config.get("temperature").between(0, 1)
	config.get("topP").between(0, 1)
	for _, block := range b.get("system").list() {
		if kind, text := member(block, "text cachePoint guardContent"); kind == "text" {
			x.hear("system", text.matching(nonEmpty))
		}
	}
	prefill := r.messages(b.need("messages"))
	r.tools(b.get("toolConfig"))
	if format := b.get("outputConfig").get("textFormat"); format.need("type").oneOf("json_schema") != "" {
		text := format.need("structure").need("jsonSchema").need("schema")
		schema := parse([]byte(text.str()))
		if schema.doc.flaw != nil {
			text.expected("a JSON Schema in a string")
		}
		x.wantJSON(schema)
	}
	r.modelFields(prefill)
}

// modelFields applies the rules of the model behind Bedrock.
func (r *converseReader) modelFields(prefill bool) {
	x, b, config := r.exchange, r.request, r.request.get("inferenceConfig")
	extra := b.get("additionalModelRequestFields")
	if !r.isClaude() {
		x.Thinking = firstOf(extra, "thinking reasoningConfig reasoning_config reasoning_effort") != ""
		return
	}
	if !extra.has("anthropic_beta") {
		extra.only("thinking reasoning_config top_k output_config metadata tool_choice")
	}
	x.checkClaude(claudeRequest{
		thinking: extra.get(cmp.Or(firstOf(extra, "reasoning_config"), "thinking")), effort: extra.get("output_config").get("effort"),
		temperature: config.get("temperature"), topP: config.get("topP"), topK: extra.get("top_k"),
		toolChoice: b.get("toolConfig"), forced: len(x.prompt.forced) > 0, prefill: prefill, unthought: r.loop.unthought,
	})
}

func (r *converseReader) tools(config node) {
	for _, t := range config.need("tools").items(1, unbounded) {
		kind, spec := member(t, "toolSpec cachePoint systemTool")
		if kind != "toolSpec" {
			continue
		}
		spec.get("description").matching(nonEmpty)
		_, schema := member(spec.need("inputSchema"), "json")
		schema.need("type").oneOf("object")
		if name := spec.need("name").matching(plainName); !r.declare(tool{name: name, schema: schema.value}, t) {
			t.refuse("The tool %s is already defined at %s.", name, dotted(config.path))
		}
	}
	switch kind, choice := member(config.get("toolChoice"), "auto any tool"); kind {
	case "any":
		r.forceAny()
	case "tool":
		if name := choice.need("name").str(); !r.force(name) {
			choice.refuse("The tool named %s in toolChoice is not defined in toolConfig.", name)
		}
	}
}

// messages reports whether the assistant has the last word.
func (r *converseReader) messages(messages node) (prefill bool) {
	previous := ""
	for _, m := range messages.items(1, unbounded) {
		role := m.need("role").oneOf("user assistant")
		switch {
		case previous == "" && role != "user":
			m.refuse("A conversation must start with a user message. Try again with a conversation that starts with a user message.")
		case role == previous:
			m.refuse("A conversation must alternate between user and assistant roles.")
		}
		r.message(role, m.need("content"))
		previous = role
	}
	r.checkAnswered(messages)
	return previous == "assistant"
}

func (r *converseReader) checkAnswered(at node) {
	if len(r.prompt.open) > 0 {
		at.refuse("Expected toolResult blocks at %s for the following Ids: %s", dotted(at.path), r.unanswered())
	}
}

func (r *converseReader) message(role string, content node) {
	blocks := content.list()
	if len(blocks) == 0 {
		content.refuse("The content field in the Message object at %s is empty.", dotted(content.path))
		return
	}
	text, results, documents := "", len(r.ToolResults), len(r.documents)
	for _, block := range blocks {
		text = joinLines(text, r.block(role, block))
	}
	if text != "" && strings.TrimSpace(text) == "" {
		content.refuse("The model returned the following errors: text content blocks must contain non-whitespace text")
	}
	r.hear(role, text)
	if role == "assistant" {
		r.loop.assistant(blocks[0], blocks[0].has("reasoningContent"))
		return
	}
	r.checkAnswered(content)
	r.loop.user(len(r.ToolResults) > results)
	if text == "" && len(r.documents) > documents {
		content.refuse("A text block must be included when using documents.")
	}
}

// block checks a content block and returns its text, if it has any.
func (r *converseReader) block(role string, block node) string {
	kind, b := member(block, "text image document video audio toolUse toolResult reasoningContent cachePoint guardContent citationsContent searchResult")
	if among(kind, "toolUse toolResult") && !r.request.has("toolConfig") {
		block.refuse("The toolConfig field must be defined when using toolUse and toolResult content blocks.")
	}
	switch kind {
	case "text":
		if b.str() == "" {
			b.refuse("The text field in the ContentBlock object at %s is blank. Add text to the text field, and try again.", dotted(block.path))
		}
		return b.str()
	case "document":
		name := b.need("name").matching(documentName)
		if utf8.RuneCountInString(name) > 200 {
			b.need("name").expected("a string of at most 200 characters")
		}
		if slices.Contains(r.documents, name) {
			b.refuse("Messages can't contain duplicate document names. Rename the document and retry your request.")
		}
		r.documents = append(r.documents, name)
		r.media(kind, b)
	case "image", "video":
		r.media(kind, b)
	case "cachePoint":
		b.need("type").oneOf("default")
	case "toolUse":
		b.need("input").object()
		call := ToolCall{ID: b.need("toolUseId").matching(plainName), Name: b.need("name").matching(plainName), Arguments: b.get("input").json()}
		if !r.openCall(call) || role != "assistant" {
			b.refuse("The toolUse blocks at %s must be the assistant's and have distinct Ids.", dotted(block.path))
		}
	case "toolResult":
		r.result(b)
	case "reasoningContent":
		r.reasoning(b)
	}
	return ""
}

var mediaFormats = map[string]string{
	"image": "png jpeg gif webp", "document": "pdf csv doc docx xls xlsx html txt md",
	"video": "mkv mov mp4 webm flv mpeg mpg wmv three_gp video/mp4",
}

func (r *converseReader) media(kind string, b node) {
	r.seeMedia()
	b.need("format").oneOf(mediaFormats[kind])
	where, source := member(b.need("source"), "bytes s3Location text content")
	if where == "bytes" {
		checkBase64(source)
	}
	switch {
	case !r.isClaude():
	case kind == "video":
		b.refuse("This model doesn't support the video content block that you provided. Update the content block and try again.")
	case kind == "image" && where == "s3Location":
		b.refuse("This model doesn't support the s3Uri field. Remove s3Uri and try again.")
	}
}

func (r *converseReader) result(b node) {
	result := ToolResult{ID: b.need("toolUseId").matching(plainName)}
	if b.get("status").oneOf("success error") == "error" && len(b.need("content").list()) == 0 {
		b.refuse("The content field at %s cannot be empty when status value is error.", dotted(b.path))
	}
	for _, block := range b.need("content").list() {
		switch kind, value := member(block, "text json image document video searchResult"); kind {
		case "text":
			result.Content = joinLines(result.Content, value.str())
		case "json":
			result.Content = joinLines(result.Content, value.json())
		case "image", "document", "video":
			r.media(kind, value)
		}
	}
	if !r.closeCall(result) {
		b.refuse("The number of toolResult blocks at %s exceeds the number of toolUse blocks of previous turn.", dotted(b.path))
	}
}

// reasoning checks a signature. Only Claude insists on one.
func (r *converseReader) reasoning(b node) {
	kind, reasoning := member(b, "reasoningText redactedContent")
	if kind != "reasoningText" || !reasoning.has("signature") && !r.isClaude() {
		return
	}
	if !r.verify(reasoning.get("signature").str(), reasoning.need("text").str()) {
		b.refuse("The model returned the following errors: %s: Invalid `signature` in `thinking` block", dotted(b.path))
	}
}
