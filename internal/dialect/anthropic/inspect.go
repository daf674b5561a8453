package anthropic

import (
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

var policyFields = []dialect.Field{
	{Key: "model", Kind: jsondoc.String, Required: true},
	{Key: "messages", Kind: jsondoc.Array, Required: true},
	{Key: "max_tokens", Kind: jsondoc.Number},
	{Key: "stream", Kind: jsondoc.Bool},
	{Key: "tools", Kind: jsondoc.Array},
	{Key: "mcp_servers", Kind: jsondoc.Array},
	{Key: "service_tier", Kind: jsondoc.String},
	{Key: "inference_geo", Kind: jsondoc.String},
	{Key: "system"},
	{Key: "container"},
	{Key: "fallbacks"},
	{Key: "speed"},
}

// Inspect reads what policy needs from a request for a message or a token count.
func (Codec) Inspect(r *dialect.Request) error {
	if err := dialect.CheckFields(r.Body, policyFields); err != nil {
		return err
	}
	if r.Operation == dialect.Generate && !r.Body.Get("max_tokens").Present() {
		return dialect.Invalid("max_tokens", `"max_tokens" is required`)
	}
	for key, v := range r.Body.Members() {
		if v.Present() {
			inspectField(r, key.Bytes(), v)
		}
	}
	if r.Body.Get("speed").Is("fast") {
		r.ServiceTier = "fast"
	}
	return r.ReadCommon()
}

func inspectField(r *dialect.Request, key []byte, v jsondoc.Value) {
	switch string(key) {
	case "system":
		inspectBlocks(r, v)
	case "messages":
		for message := range v.Items() {
			inspectBlocks(r, message.Get("content"))
		}
	case "tools":
		for tool := range v.Items() {
			inspectTool(r, tool)
		}
	case "max_tokens":
		r.MaxOutput = max(1, v.Int()) // 0 is a limit here, and the tightest
	case "thinking":
		if !v.Get("type").Is("disabled") {
			r.Features |= dialect.FeatureReasoning
		}
	case "output_config", "output_format":
		if v.Get("format").Or(v).Get("schema").Present() {
			r.Features |= dialect.FeatureStructuredOutput
		}
	case "mcp_servers":
		if !v.Zero() {
			r.AddServerTool("mcp")
		}
	case "container":
		r.AddReference(v.Get("id").Or(v))
		for skill := range v.Get("skills").Items() {
			if r.Unbounded = true; !skill.Get("type").Is("anthropic") {
				r.AddReference(skill.Get("skill_id"))
			}
		}
	case "fallbacks":
		inspectFallbacks(r, v)
	case "cache_control":
		r.AddCacheMark(v)
	case "service_tier":
		r.ServiceTier = v.Str()
	case "inference_geo":
		r.Geography = v.Str()
	case "metadata":
		r.NameEndUser(v.Get("user_id"))
	}
}

// anyClaude stands for the model that Anthropic picks itself. Only an allow-list with every Claude admits it.
const anyClaude = "claude-*"

func inspectFallbacks(r *dialect.Request, fallbacks jsondoc.Value) {
	if fallbacks.Kind() != jsondoc.Array {
		r.AddFallback(dialect.Fallback{Model: anyClaude})
	}
	for v := range fallbacks.Items() {
		r.AddFallback(dialect.Fallback{Model: v.Get("model").Or(v).Str(), MaxOutput: v.Get("max_tokens").Int(), ServiceTier: v.Get("speed").Str()})
	}
}

func inspectBlocks(r *dialect.Request, blocks jsondoc.Value) {
	for block := range blocks.Items() {
		r.AddCacheMark(block.Get("cache_control"))
		switch source := block.Get("source"); string(block.Get("type").Bytes()) {
		case "image":
			inspectSource(r, dialect.FeatureVision, source)
		case "document":
			inspectSource(r, dialect.FeatureDocuments, source)
		case "container_upload":
			r.AddReference(block.Get("file_id"))
		case "tool_result", "mcp_tool_result":
			inspectBlocks(r, block.Get("content"))
		case "tool_addition":
			if tool := block.Get("tool").Get("definition"); tool.Present() {
				inspectTool(r, tool)
			}
		}
	}
}

func inspectSource(r *dialect.Request, kind dialect.Features, source jsondoc.Value) {
	switch string(source.Get("type").Bytes()) {
	case "text":
	case "content":
		inspectBlocks(r, source.Get("content"))
	default:
		r.AddMedia(kind, source.Get("data").Text())
		r.AddReference(source.Get("file_id"))
	}
}

func inspectTool(r *dialect.Request, tool jsondoc.Value) {
	r.AddCacheMark(tool.Get("cache_control"))
	switch kind := tool.Get("type").Str(); {
	case kind == "" || kind == "custom":
		r.AddFunction(tool.Get("name"))
	case strings.HasPrefix(kind, "web_search"):
		r.AddWebSearch(kind, tool.Get("max_uses").Int())
	case isAdvisor(kind):
		r.AddAdvisor(kind, dialect.Advisor{
			Model: tool.Get("model").Str(), Caches: tool.Get("caching").Present(),
			MaxUses: dialect.Amount(tool.Get("max_uses")), MaxOutput: dialect.Amount(tool.Get("max_tokens")),
		})
	default:
		r.AddServerTool(kind)
		r.AddModel(tool.Get("model"))
	}
}
