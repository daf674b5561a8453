package openai

import (
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

var chatFields = []dialect.Field{
	{Key: "model", Kind: jsondoc.String, Required: true},
	{Key: "messages", Kind: jsondoc.Array, Required: true},
	{Key: "stream", Kind: jsondoc.Bool},
	{Key: "stream_options", Kind: jsondoc.Object},
	{Key: "max_tokens", Kind: jsondoc.Number},
	{Key: "max_completion_tokens", Kind: jsondoc.Number},
	{Key: "n", Kind: jsondoc.Number},
	{Key: "tools", Kind: jsondoc.Array},
	{Key: "functions", Kind: jsondoc.Array},
	{Key: "models", Kind: jsondoc.Array},
	{Key: "plugins", Kind: jsondoc.Array},
	{Key: "service_tier", Kind: jsondoc.String},
	{Key: "web_search_options"},
	{Key: "response_format"},
	{Key: "user"},
}

var embeddingFields = []dialect.Field{
	{Key: "model", Kind: jsondoc.String, Required: true},
	{Key: "input", Required: true},
	{Key: "models", Kind: jsondoc.Array},
	{Key: "user"},
}

// searchMark is in the names of OpenAI's models that search the web for every answer.
const searchMark = "-search-"

// Inspect reads what policy needs from a request for a chat completion or for embeddings.
func (Codec) Inspect(r *dialect.Request) error {
	fields := chatFields
	if r.Operation == dialect.Embed {
		fields = embeddingFields
	}
	if err := dialect.CheckFields(r.Body, fields); err != nil {
		return err
	}
	for key, v := range r.Body.Members() {
		if v.Present() {
			inspectField(r, key.Bytes(), v)
		}
	}
	err := r.ReadCommon()
	r.Choices = max(1, r.Body.Get("n").Int())
	if r.WebSearches == 0 && dialect.ContainsAny(r.Model, searchMark, ":online") {
		r.AddWebSearch("web_search", 1)
	}
	return err
}

func inspectField(r *dialect.Request, key []byte, v jsondoc.Value) {
	switch string(key) {
	case "messages":
		for message := range v.Items() {
			inspectMessage(r, message)
		}
	case "tools", "functions":
		for tool := range v.Items() {
			inspectTool(r, tool)
		}
	case "plugins":
		for plugin := range v.Items() {
			if id := plugin.Get("id"); id.Is("web") {
				r.AddWebSearch("web_search", 1)
			} else {
				r.AddServerTool(id.Str())
			}
		}
	case "max_tokens", "max_completion_tokens":
		r.MaxOutput = max(r.MaxOutput, v.Int())
	case "response_format":
		InspectFormat(r, v)
	case "reasoning_effort", "reasoning", "thinking":
		if !v.Is("none") && !v.Get("effort").Is("none") && !v.Get("type").Is("disabled") {
			r.Features |= dialect.FeatureReasoning
		}
	case "audio":
		r.Features, r.Speaks = r.Features|dialect.FeatureAudio, true
	case "web_search_options":
		r.AddWebSearch("web_search", 1)
	default:
		InspectShared(r, key, v)
	}
}

// InspectShared reads a top-level field that chat completions and Responses have in common.
func InspectShared(r *dialect.Request, key []byte, v jsondoc.Value) {
	switch string(key) {
	case "models":
		for model := range v.Items() {
			r.AddFallback(dialect.Fallback{Model: model.Str()})
		}
	case "preset": // OpenRouter's stored prompt and settings
		r.AddReference(v)
	case "cache_control", "prompt_cache_options":
		r.AddCacheMark(v)
	case "service_tier":
		r.ServiceTier = v.Str()
	case "user", "safety_identifier":
		r.NameEndUser(r.Body.Get("user"), r.Body.Get("safety_identifier"))
	}
}

// InspectFormat reads the form that a request wants its answer in.
func InspectFormat(r *dialect.Request, format jsondoc.Value) {
	switch kind := format.Get("type"); {
	case kind.Is("json_object"):
		r.Features |= dialect.FeatureJSONMode
	case kind.Is("json_schema"):
		r.Features |= dialect.FeatureStructuredOutput
	}
}

// CacheMarkOf returns the cache marker of a part or a tool: OpenRouter's, or OpenAI's.
func CacheMarkOf(v jsondoc.Value) jsondoc.Value {
	return v.Get("cache_control").Or(v.Get("prompt_cache_breakpoint"))
}

func inspectMessage(r *dialect.Request, message jsondoc.Value) {
	r.AddReference(message.Get("audio").Get("id"))
	r.AddCacheMark(message.Get("cache_control"))
	for image := range message.Get("images").Items() {
		r.AddMedia(0, image.Get("image_url").Get("url").Text()) // a model without vision goes without it
	}
	for part := range message.Get("content").Items() {
		r.AddCacheMark(CacheMarkOf(part))
		kind := part.Get("type").Bytes()
		v := part.Get(string(kind))
		switch source := v.Get("url").Or(v.Get("data")).Or(v.Get("file_data")).Or(v).Text(); string(kind) {
		case "text", "refusal", "thinking":
		case "image_url":
			r.AddMedia(dialect.FeatureVision, source)
		case "input_audio", "audio_url":
			r.AddMedia(dialect.FeatureAudio, source)
		case "video_url":
			r.AddMedia(dialect.FeatureVideo, source)
		default:
			r.AddMedia(dialect.FeatureDocuments, source)
			r.AddReference(v.Get("file_id").Or(part.Get("file_id")))
		}
	}
}

// declaration returns the object that describes a tool of the caller's, which its type picks.
func declaration(tool jsondoc.Value) jsondoc.Value {
	if tool.Get("type").Is("custom") {
		return tool.Get("custom")
	}
	return tool.Get("function").Or(tool)
}

func inspectTool(r *dialect.Request, tool jsondoc.Value) {
	r.AddCacheMark(tool.Get("cache_control").Or(declaration(tool).Get("cache_control")))
	switch kind := tool.Get("type"); {
	case kind.Is("function"), kind.Is("custom"), !kind.Present():
		r.AddFunction(declaration(tool).Get("name"))
	case dialect.ContainsAny(kind.Str(), "search"):
		r.AddWebSearch(kind.Str(), 0)
	default:
		r.AddServerTool(kind.Str())
		r.AddModel(tool.Get("parameters").Get("model"))
	}
}
