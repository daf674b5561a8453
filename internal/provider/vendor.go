// Package provider knows the AI providers: where they are, how a call to each is addressed and
// signed, and what their failures mean. A compatible vendor is one row of data.
package provider

import (
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
)

// A Vendor is a provider that Weir can call.
type Vendor struct {
	Name    string
	Title   string
	BaseURL string // empty if it has none of its own, or one that depends on the region
	Dialect dialect.Name
	// Responses says that it serves OpenAI's Responses API beside chat completions.
	Responses bool
	// SelfHosted says that it needs no key.
	SelfHosted bool
	// BillsOn says that it finishes and bills a stream whose caller has hung up.
	BillsOn bool
	// keyHeader carries the key as it is. Without one, the key is a bearer token.
	keyHeader string
	// prefixes are how its model names begin.
	prefixes []string
}

// The vendors that need more than a row.
const (
	OpenAI     = "openai"
	Anthropic  = "anthropic"
	Gemini     = "gemini"
	Vertex     = "vertex"
	Azure      = "azure"
	Bedrock    = "bedrock"
	OpenRouter = "openrouter"
	Mistral    = "mistral"
	Hosted     = "hosted"
)

// Vendors lists them all.
var Vendors = []*Vendor{
	{
		Name: OpenAI, Title: "OpenAI", BaseURL: "https://api.openai.com/v1", Dialect: dialect.Chat, Responses: true,
		prefixes: []string{
			"gpt-", "chatgpt-", "o1", "o3", "o4", "codex-", "computer-use-", "text-embedding-3", "text-embedding-ada", "ft:gpt-", "ft:o",
			"dall-e-", "tts-", "whisper-1", "omni-moderation-", "text-moderation-",
		},
	},
	{
		Name: Anthropic, Title: "Anthropic", BaseURL: "https://api.anthropic.com/v1", Dialect: dialect.Anthropic,
		keyHeader: "X-Api-Key", prefixes: []string{"claude-"},
	},
	{
		Name: Gemini, Title: "Gemini API", BaseURL: "https://generativelanguage.googleapis.com/v1beta", Dialect: dialect.Gemini, BillsOn: true,
		keyHeader: "X-Goog-Api-Key", prefixes: []string{"gemini-", "gemma-", "text-embedding-00"},
	},
	{Name: Vertex, Title: "Vertex AI", Dialect: dialect.Gemini, BillsOn: true, keyHeader: "X-Goog-Api-Key"},
	{Name: Azure, Title: "Azure OpenAI", Dialect: dialect.Chat, Responses: true, keyHeader: "Api-Key"},
	{
		Name: Bedrock, Title: "Amazon Bedrock", Dialect: dialect.Bedrock, BillsOn: true,
		prefixes: []string{"amazon.", "anthropic.", "meta.", "mistral.", "cohere.", "eu.", "us.", "apac.", "global.", "arn:aws:bedrock:"},
	},
	{Name: OpenRouter, Title: "OpenRouter", BaseURL: "https://openrouter.ai/api/v1", Dialect: dialect.Chat, Responses: true},
	{
		Name: Mistral, Title: "Mistral", BaseURL: "https://api.mistral.ai/v1", Dialect: dialect.Chat, BillsOn: true,
		prefixes: []string{"mistral-", "ministral-", "magistral-", "codestral-", "devstral-", "pixtral-", "voxtral-", "open-mistral-", "open-mixtral-"},
	},
	{Name: "groq", Title: "Groq", BaseURL: "https://api.groq.com/openai/v1", Dialect: dialect.Chat, BillsOn: true},
	{Name: "deepseek", Title: "DeepSeek", BaseURL: "https://api.deepseek.com", Dialect: dialect.Chat, Responses: true, prefixes: []string{"deepseek-"}},
	{Name: "xai", Title: "xAI", BaseURL: "https://api.x.ai/v1", Dialect: dialect.Chat, Responses: true, prefixes: []string{"grok-"}},
	{Name: "together", Title: "Together AI", BaseURL: "https://api.together.xyz/v1", Dialect: dialect.Chat},
	{Name: "fireworks", Title: "Fireworks AI", BaseURL: "https://api.fireworks.ai/inference/v1", Dialect: dialect.Chat, prefixes: []string{"accounts/fireworks/"}},
	{Name: "cerebras", Title: "Cerebras", BaseURL: "https://api.cerebras.ai/v1", Dialect: dialect.Chat},
	{Name: "cohere", Title: "Cohere", BaseURL: "https://api.cohere.ai/compatibility/v1", Dialect: dialect.Chat, prefixes: []string{"command-", "embed-"}},
	{Name: "perplexity", Title: "Perplexity", BaseURL: "https://api.perplexity.ai", Dialect: dialect.Chat, BillsOn: true, prefixes: []string{"sonar"}},
	{Name: "ollama", Title: "Ollama", BaseURL: "http://localhost:11434/v1", Dialect: dialect.Chat, SelfHosted: true},
	{Name: "vllm", Title: "vLLM", Dialect: dialect.Chat, SelfHosted: true},
	{Name: Hosted, Title: "The operator's models", Dialect: dialect.Chat, SelfHosted: true},
	{Name: "custom", Title: "Any OpenAI-compatible server", Dialect: dialect.Chat, SelfHosted: true},
}

// Find returns the vendor with this name, or nil.
func Find(name string) *Vendor {
	if i := slices.IndexFunc(Vendors, func(v *Vendor) bool { return v.Name == name }); i >= 0 {
		return Vendors[i]
	}
	return nil
}

// Names returns the names of all vendors.
func Names() []string {
	names := make([]string, len(Vendors))
	for i, v := range Vendors {
		names[i] = v.Name
	}
	return names
}

// routers are models of OpenRouter's own, which it knows only by their whole names.
var routers = []string{"openrouter/auto", "openrouter/auto-beta", "openrouter/free"}

// Resolve reads a model name on the compat path: "provider/model", or a name whose beginning tells
// the provider. Anything else is left to OpenRouter.
func Resolve(name string) (provider, model string) {
	if router, _, _ := strings.Cut(name, ":"); slices.Contains(routers, router) {
		return OpenRouter, name
	}
	if first, rest, ok := strings.Cut(name, "/"); ok && rest != "" && Find(first) != nil {
		return first, rest
	}
	for _, v := range Vendors {
		for _, prefix := range v.prefixes {
			// A slash after the prefix marks an author's name, as in "deepseek-ai/DeepSeek-V3".
			if rest, ok := strings.CutPrefix(name, prefix); ok && (v.Name == Bedrock || strings.HasSuffix(prefix, "/") || !strings.Contains(rest, "/")) {
				return v.Name, name
			}
		}
	}
	return OpenRouter, name
}
