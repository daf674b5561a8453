// Package tokens bounds the number of tokens in a prompt: from above for a budget's hold, and from
// below to refuse a prompt that cannot fit. It reads a request body of any dialect.
//
// The text of OpenAI's models is counted with their tokenizers; for others, the bounds rest on what
// today's tokenizers have in common. What vendors add to a prompt is not published, so those figures
// come from recorded traffic, with room to spare. Both bounds trust the model's name.
package tokens

import "strings"

// A family is the models that count alike.
type family struct {
	prefixes   []string
	vocabulary *vocabulary // nil unless it is OpenAI's
	preamble   int64       // tokens that any request may gain
	tools      int64       // further tokens, if it has tools
}

// families is searched in order.
var families = []family{
	{[]string{"gpt-oss"}, o200k, 128, 300},
	{[]string{"gpt-4o", "gpt-4.", "gpt-5", "chatgpt-4o", "o1", "o3", "o4"}, o200k, 16, 300},
	{[]string{"gpt-4", "gpt-3.5", "gpt-35", "text-embedding-3", "text-embedding-ada"}, cl100k, 16, 300},
	{[]string{"claude"}, nil, 48, 1200},
	{[]string{"deepseek"}, nil, 128, 1000},
	{[]string{"grok"}, nil, 1000, 1000},
}

var unknown = family{preamble: 64, tools: 1000}

// qualifiers end what hosts put before a model's name.
var qualifiers = []string{"/", "ft:", "openai.", "openai-", "anthropic.", "xai."}

func familyOf(model string) *family {
	model = strings.ToLower(model)
	for _, qualifier := range qualifiers {
		if i := strings.LastIndex(model, qualifier); i >= 0 {
			model = model[i+len(qualifier):]
		}
	}
	for i := range families {
		for _, prefix := range families[i].prefixes {
			if strings.HasPrefix(model, prefix) {
				return &families[i]
			}
		}
	}
	return &unknown
}

// Overhead returns the most tokens that a provider adds to a request for model, in hidden system
// prompts and the like. A format for the answer and citations count as tools. The size of the body
// in bytes, plus Overhead, is a cheap and loose stand-in for AtMost.
func Overhead(model string, hasTools bool) int64 { return familyOf(model).overhead(hasTools) }

func (f *family) overhead(hasTools bool) int64 {
	if hasTools {
		return f.preamble + f.tools
	}
	return f.preamble
}
