package gemini

import (
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/schema"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadPrompt reads a request for content or a token count.
func (Codec) ReadPrompt(p *dialect.Prompt, r *dialect.Request, _ *dialect.Target) {
	for key, v := range prompted(r).Members() {
		if v.Present() {
			readField(p, camel(key), v)
		}
	}
	if p.Format.JSON && !p.Format.Schema.Present() { // OpenAI's JSON mode demands the word
		p.System = append(p.System, dialect.Part{Text: jsondoc.Text("Answer in JSON.")})
	}
}

func readField(p *dialect.Prompt, key []byte, v jsondoc.Value) {
	switch string(key) {
	case "model":
	case "contents":
		p.Messages = make([]dialect.Message, 0, v.Len())
		for content := range each(v) {
			readContent(p, content)
		}
	case "systemInstruction":
		p.Expect("systemInstruction", v, jsondoc.Object)
		for part := range each(v.Get("parts")) {
			p.System = append(p.System, readHistoryPart(p, part))
		}
	case "tools":
		for tool := range each(v) {
			readTool(p, tool)
		}
	case "toolConfig":
		readToolConfig(p, v)
	case "generationConfig":
		for key, setting := range v.Members() {
			if setting.Present() {
				readSetting(p, camel(key), setting)
			}
		}
	case "safetySettings":
		readSafety(p, v)
	case "labels", "serviceTier", "store":
		p.Dropped.Add(string(key))
	default:
		p.Unknown(key, v)
	}
}

// readSafety drops the settings that turn a filter off, and refuses those that rely on one.
func readSafety(p *dialect.Prompt, settings jsondoc.Value) {
	for setting := range each(settings) {
		p.Dropped.Add("safetySettings")
		if threshold := enum(setting.Get("threshold")); threshold != "BLOCK_NONE" && threshold != "OFF" {
			p.Refuse("safetySettings", "only Gemini models have these filters")
		}
	}
}

// settingKeys are the names of the settings that Gemini takes.
var settingKeys = [...]string{
	dialect.Temperature: "temperature", dialect.TopP: "topP", dialect.TopK: "topK", dialect.Seed: "seed",
	dialect.FrequencyPenalty: "frequencyPenalty", dialect.PresencePenalty: "presencePenalty",
}

func readSetting(p *dialect.Prompt, key []byte, v jsondoc.Value) {
	switch string(key) {
	case "maxOutputTokens", "candidateCount":
	case "stopSequences":
		p.ReadStop(string(key), v)
	case "thinkingConfig":
		readThinking(p, v)
	case "responseSchema", "responseJsonSchema":
		p.Format = dialect.Format{JSON: true, Schema: readSchema(v, string(key) == "responseSchema"), Strict: true}
	case "responseMimeType":
		if v.Is("application/json") {
			p.Format.JSON = true
		} else if !v.Is("text/plain") {
			p.RefuseForeign("responseMimeType " + v.Str())
		}
	case "responseModalities":
		for modality := range each(v) {
			if enum(modality, "", "TEXT") != "TEXT" {
				p.RefuseForeign("responseModalities other than text")
			}
		}
	case "responseLogprobs", "logprobs":
		if !v.Zero() {
			p.RefuseForeign("logprobs")
		}
	case "mediaResolution":
		p.Dropped.Add("mediaResolution")
	default:
		for s, name := range settingKeys {
			if name == string(key) {
				p.Settings[s] = v
				return
			}
		}
		p.Unknown(key, v)
	}
}

// readSchema reads a schema. Gemini CLI gives Google's variant even where JSON Schema is due.
func readSchema(v jsondoc.Value, openAPI bool) jsondoc.Value {
	if openAPI || schema.LooksGoogle(v) {
		return schema.FromGoogle(v)
	}
	return v
}

func readThinking(p *dialect.Prompt, config jsondoc.Value) {
	p.Thinking.Shown = get(config, "includeThoughts").Bool()
	if level := enum(get(config, "thinkingLevel")); !strings.HasSuffix(level, "UNSPECIFIED") {
		p.ReadEffort(strings.ToLower(level))
	}
	switch budget := get(config, "thinkingBudget"); {
	case !budget.Present():
	case integer(budget) == 0:
		p.Thinking.Effort = dialect.EffortNone
	default:
		p.Thinking.Adaptive, p.Thinking.Budget = true, max(0, integer(budget))
	}
}

func readTool(p *dialect.Prompt, tool jsondoc.Value) {
	for key, v := range tool.Members() {
		switch name := string(camel(key)); {
		case !v.Present():
		case name == "functionDeclarations":
			for function := range each(v) {
				readFunction(p, function)
			}
		case name == "googleSearch", name == "googleSearchRetrieval":
			p.Only(v, "excludeDomains", "exclude_domains")
			p.Search = &dialect.Search{Blocked: get(v, "excludeDomains")}
		default:
			p.RefuseForeign("the tool " + name)
		}
	}
}

func readFunction(p *dialect.Prompt, function jsondoc.Value) {
	var tool dialect.Tool
	for key, v := range function.Members() {
		switch name := camel(key); string(name) {
		case "name":
			tool.Name = v.Str()
		case "description":
			tool.Description = v.Text()
		case "parameters", "parametersJsonSchema":
			tool.Schema = readSchema(v, string(name) == "parameters").Or(tool.Schema)
		case "response", "responseJsonSchema":
			p.Drop("the schema of a function's response", v)
		default:
			p.Unknown(name, v)
		}
	}
	p.Tools = append(p.Tools, tool)
}

func readToolConfig(p *dialect.Prompt, config jsondoc.Value) {
	p.Only(config, "functionCallingConfig", "function_calling_config", "includeServerSideToolInvocations", "include_server_side_tool_invocations")
	calling := get(config, "functionCallingConfig")
	switch enum(calling.Get("mode"), "", "AUTO", "ANY", "NONE") {
	case "ANY":
		p.ToolUse.Mode = dialect.MustCall
	case "NONE":
		p.ToolUse.Mode = dialect.MustNotCall
	case "VALIDATED":
		p.Dropped.Add("strict")
	}
	for name := range each(get(calling, "allowedFunctionNames")) {
		p.ToolUse.Only = append(p.ToolUse.Only, name.Str())
	}
}
