package sim

import (
	"regexp"
	"strconv"
	"strings"
)

const (
	generateFields = "model contents systemInstruction tools toolConfig generationConfig safetySettings cachedContent serviceTier "
	configFields   = `maxOutputTokens temperature topP topK seed candidateCount stopSequences presencePenalty frequencyPenalty
		responseMimeType responseSchema responseJsonSchema responseFormat responseModalities responseLogprobs logprobs
		thinkingConfig mediaResolution speechConfig imageConfig audioTimestamp enableEnhancedCivicAnswers`
	partData    = "text inlineData fileData functionCall functionResponse executableCode codeExecutionResult toolCall toolResponse"
	googleTools = `functionDeclarations googleSearch googleSearchRetrieval googleMaps urlContext codeExecution fileSearch
		computerUse retrieval enterpriseWebSearch mcpServers`
	openAPIFields = `type format title description nullable enum items minItems maxItems properties required minProperties
		maxProperties minimum maximum minLength maxLength pattern example anyOf propertyOrdering default`

	// signatureSubstitute stands in for the signature of a call that another model made.
	signatureSubstitute = "skip_thought_signature_validator"
)

var (
	geminiName     = regexp.MustCompile(`^gemini-(\d(?:\.\d)?)`)
	geminiToolName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}$`)
)

// geminiVersion is zero for a name that shows none.
func geminiVersion(model string) (version float64) {
	if m := geminiName.FindStringSubmatch(model); m != nil {
		version, _ = strconv.ParseFloat(m[1], 64)
	}
	return version
}

func readGenerate(x *exchange) { x.readGenerateRequest(x.body) }

func readGenerateStream(x *exchange) {
	x.Stream = true
	if x.r.URL.Query().Get("alt") != "sse" {
		x.prompt.streamType = typeJSON
	}
	readGenerate(x)
}

// readContentsToCount takes a whole request: Vertex as it is, the Gemini API wrapped.
func readContentsToCount(x *exchange) {
	b := x.body
	b.doc.proto = true
	if x.Provider == "gemini" && b.only("contents generateContentRequest").has("generateContentRequest") {
		b = b.get("generateContentRequest")
		b.need("model")
	}
	x.readGenerateRequest(b)
}

func (x *exchange) readGenerateRequest(b node) {
	b.doc.proto = true
	if x.Provider == "vertex" {
		b.only(generateFields + "labels modelArmorConfig")
	} else {
		b.only(generateFields + "store")
	}
	x.hear("system", x.partsText(b.get("systemInstruction").only("role parts").get("parts").list()))
	x.readContents(b.need("contents"))
	x.readGeminiTools(b.get("tools"))
	x.readCallingConfig(b.get("toolConfig").only("functionCallingConfig retrievalConfig includeServerSideToolInvocations"))
	x.readGenerationConfig(b.get("generationConfig").only(configFields))
}

// enum returns a protobuf enum's name, which may come in either case, or by number.
func enum(n node, names string) string {
	if _, numbered := n.value.(float64); numbered || !n.exists() {
		return ""
	}
	return node{strings.ToUpper(n.str()), n.path, n.doc}.oneOf(names)
}

func (x *exchange) readGenerationConfig(c node) {
	x.MaxTokens = c.get("maxOutputTokens").integer(1, unbounded)
	c.get("temperature").between(0, 2)
	c.get("topP").between(0, 1)
	c.get("candidateCount").integer(1, 8)
	c.get("stopSequences").items(0, 5)
	x.readThinkingConfig(c.get("thinkingConfig").only("includeThoughts thinkingBudget thinkingLevel"))

	schema := eitherSchema(c, "responseSchema", "responseJsonSchema")
	switch mime := c.get("responseMimeType").oneOf("text/plain application/json text/x.enum"); {
	case mime == typeJSON:
		x.wantJSON(schema)
	case schema.exists() && mime != "text/x.enum":
		schema.refuse("A response schema with a response mime type of 'text/plain' is unsupported.")
	}
}

func (x *exchange) readThinkingConfig(c node) {
	version, budget, level := geminiVersion(x.Model), c.get("thinkingBudget"), c.get("thinkingLevel")
	enum(level, "THINKING_LEVEL_UNSPECIFIED MINIMAL LOW MEDIUM HIGH")
	off := budget.exists() && budget.integer(-1, 32768) == 0
	byDefault := version >= 2.5 && !strings.Contains(x.Model, "-lite")
	x.Thinking = !off && (byDefault || len(c.keys()) > 0)
	x.prompt.showsThoughts = c.get("includeThoughts").bool()
	switch {
	case budget.exists() && level.exists():
		c.refuse("You can only set only one of thinking budget and thinking level.")
	case level.exists() && 0 < version && version < 3:
		level.refuse("Thinking level is not supported for this model.")
	case budget.exists() && version >= 4:
		budget.refuse("Thinking budget is not supported for this model.")
	case off && version >= 2.5 && strings.Contains(x.Model, "-pro"):
		budget.refuse("Budget 0 is invalid. This model only works in thinking mode.")
	}
}

// eitherSchema returns the schema that n gives in OpenAPI's subset or else as JSON Schema.
func eitherSchema(n node, openAPI, jsonSchema string) node {
	if !n.has(openAPI) {
		return n.get(jsonSchema)
	}
	if n.has(jsonSchema) {
		n.refuse("%s must not be set when %s is set.", snakeCase(jsonSchema), snakeCase(openAPI))
	}
	for s := range subschemas(n.get(openAPI)) {
		if enum(s.only(openAPIFields).get("type"), "STRING NUMBER INTEGER BOOLEAN ARRAY OBJECT NULL") == "ARRAY" {
			s.need("items")
		}
		for _, value := range s.get("enum").list() {
			value.str()
		}
		for _, name := range s.get("required").list() {
			if !s.get("properties").has(name.str()) {
				name.expected("a property that is defined")
			}
		}
	}
	return n.get(openAPI)
}

func (x *exchange) readGeminiTools(tools node) {
	for _, t := range tools.list() {
		for _, f := range t.only(googleTools).get("functionDeclarations").list() {
			f.only("name description parameters parametersJsonSchema response responseJsonSchema behavior")
			name, schema := f.need("name").matching(geminiToolName), eitherSchema(f, "parameters", "parametersJsonSchema")
			if !x.declare(tool{name: name, schema: schema.value}, f) {
				f.refuse("Duplicate function declaration found: %s", name)
			}
		}
	}
}

func (x *exchange) readCallingConfig(toolConfig node) {
	c := toolConfig.get("functionCallingConfig").only("mode allowedFunctionNames streamFunctionCallArguments")
	mode, allowed := enum(c.get("mode"), "MODE_UNSPECIFIED AUTO ANY NONE VALIDATED"), c.get("allowedFunctionNames").list()
	switch {
	case len(allowed) > 0 && !among(mode, "ANY VALIDATED"):
		c.refuse("Please set allowed_function_names only when function calling mode is ANY.")
	case mode != "ANY":
		return
	case len(x.Tools) == 0 && !x.body.has("cachedContent"):
		c.refuse("Function calling config is set without function_declarations.")
	case len(allowed) == 0:
		x.forceAny()
	}
	for _, name := range allowed {
		if !x.force(name.str()) {
			name.refuse("allowed_function_names should be a subset of function_declarations.")
		}
	}
}

func (x *exchange) readContents(contents node) {
	var unsigned node // the first call of the turn in progress that lacks its signature
	previous := ""
	for _, c := range contents.items(1, unbounded) {
		role, parts := c.only("role parts").get("role").str(), c.need("parts").items(1, unbounded)
		if role == "" && x.Provider == "gemini" {
			role = "user"
		}
		if !among(role, "user model") {
			c.refuse("Please use a valid role: user, model.")
		}
		responded := x.readResponses(parts)
		if role != "model" || previous != "model" { // the model's calls may span several contents
			x.checkResponded(c)
		}
		x.hear(role, x.partsText(parts))
		if role == "user" && !responded {
			unsigned = node{}
		}
		if first := x.readCalls(parts); first.exists() {
			if role != "model" || previous == "" {
				c.refuse("Please ensure that function call turn comes immediately after a user turn or after a function response turn.")
			}
			if !first.has("thoughtSignature") && !unsigned.exists() {
				unsigned = first
			}
		}
		previous = role
	}
	x.checkResponded(contents)
	if unsigned.exists() && geminiVersion(x.Model) >= 3 {
		unsigned.refuse("Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly.")
	}
}

// readResponses pairs the responses among parts with the calls before, and reports whether there were any.
func (x *exchange) readResponses(parts []node) (found bool) {
	for _, p := range parts {
		r := p.get("functionResponse").only("id name response parts willContinue scheduling")
		if !r.exists() {
			continue
		}
		found = true
		r.need("response").object()
		if !x.closeCall(ToolResult{ID: r.get("id").str(), Name: r.need("name").matching(nonEmpty), Content: r.get("response").json()}) {
			r.refuse("Please ensure that function response turn comes immediately after a function call turn, with the call's name and id.")
		}
	}
	return found
}

func (x *exchange) checkResponded(at node) {
	if len(x.prompt.open) > 0 {
		at.refuse("Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.")
	}
}

// readCalls returns the first of the parts that is a call.
func (x *exchange) readCalls(parts []node) (first node) {
	for _, p := range parts {
		c := p.get("functionCall").only("id name args")
		if !c.exists() {
			continue
		}
		if !first.exists() {
			first = p
		}
		c.get("args").object()
		x.openCall(ToolCall{ID: c.get("id").str(), Name: c.need("name").matching(nonEmpty), Arguments: c.get("args").json()})
	}
	return first
}

// partsText checks parts and returns their text, without that of thoughts.
func (x *exchange) partsText(parts []node) (text string) {
	for _, p := range parts {
		p.only(partData + " thought thoughtSignature videoMetadata mediaResolution partMetadata")
		kind := firstOf(p, partData)
		if _, others, _ := strings.Cut(partData, kind); kind == "" || firstOf(p, others) != "" {
			p.refuse("%s: required oneof field 'data' must have one initialized field", p.path)
		}
		x.checkThoughtSignature(p)
		switch data := p.get(kind); kind {
		case "text":
			if !p.get("thought").bool() {
				text = joinLines(text, data.str())
			}
		case "inlineData":
			data.only("mimeType data displayName").need("mimeType").matching(nonEmpty)
			checkBase64(data.need("data"))
			x.seeMedia()
		case "fileData":
			data.only("mimeType fileUri displayName").need("fileUri").matching(nonEmpty)
			x.seeMedia()
		}
	}
	return text
}

// checkThoughtSignature demands a signature that was issued for this part: for a call of this
// function, or for anything but a call.
func (x *exchange) checkThoughtSignature(part node) {
	signature := part.get("thoughtSignature")
	decoded, err := decodeBase64(signature.str())
	if !signature.exists() || signature.value == signatureSubstitute || string(decoded) == signatureSubstitute {
		return
	}
	if err != nil || !x.verify(encodeBase64(decoded), part.get("functionCall").get("name").str()) {
		signature.refuse("Corrupted thought signature.")
	}
}
