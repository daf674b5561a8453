package tokens

import (
	"bytes"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// sureTexts returns the texts of body that surely reach the model's context together. Whatever it
// does not know, it leaves out.
func sureTexts(body jsondoc.Value) [][]byte {
	if asksToShorten(body) {
		return nil
	}
	var c collector
	for key, v := range body.Members() {
		switch string(key.Bytes()) {
		case "messages", "contents", "system", "systemInstruction", "system_instruction", "instructions":
			c.content(v)
		case "input", "prompt":
			c.content(longestOfBatch(v))
		case "tools":
			if choice := body.Get("tool_choice").Or(body.Get("toolConfig")); !choice.Present() || choice.Is("auto") || choice.Get("type").Is("auto") {
				c.tools(v)
			}
		}
	}
	if c.compacted {
		return nil
	}
	return c.texts
}

// asksToShorten reports whether the provider is to truncate or edit a context that does not fit.
func asksToShorten(body jsondoc.Value) bool {
	for key, v := range body.Members() {
		switch string(key.Bytes()) {
		case "truncation", "truncate", "context_management", "compaction", "transforms", "truncate_prompt_tokens",
			"prompt_truncate_len", "context_length_exceeded_behavior":
			if !v.Zero() && !v.Is("disabled") && !v.Is("NONE") && !v.Is("error") {
				return true
			}
		case "plugins":
			for plugin := range v.Items() {
				if plugin.Get("id").Is("context-compression") {
					return true
				}
			}
		}
	}
	return false
}

// longestOfBatch picks from a list of strings, each of which has the context to itself.
func longestOfBatch(v jsondoc.Value) jsondoc.Value {
	longest := v.First()
	if longest.Kind() != jsondoc.String {
		return v
	}
	for item := range v.Items() {
		if len(item.Text()) > len(longest.Text()) {
			longest = item
		}
	}
	return longest
}

type collector struct {
	texts     [][]byte
	compacted bool // the provider drops what came before a compaction
}

// add keeps what is left after templates have dropped inline reasoning and surrounding space.
func (c *collector) add(text []byte) {
	for found := true; found; {
		var answer []byte
		if _, answer, found = bytes.Cut(text, []byte("</think>")); found {
			text = answer
		}
	}
	if text = bytes.TrimSpace(text); len(text) > 0 {
		c.texts = append(c.texts, text)
	}
}

func (c *collector) content(v jsondoc.Value) {
	c.add(v.Bytes())
	for item := range v.Items() {
		c.content(item)
	}
	switch string(v.Get("type").Bytes()) {
	case "compaction":
		c.compacted = true
	case "", "message", "text", "input_text", "output_text", "document", "function", "tool_use", "tool_result",
		"function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output":
		if !v.Get("thought").Bool() && !v.Get("clear_at").Present() {
			c.members(v)
		}
	}
}

func (c *collector) members(part jsondoc.Value) {
	for key, v := range part.Members() {
		switch string(key.Bytes()) {
		case "content", "parts", "text", "output", "tool_calls", "function", "toolUse", "toolResult",
			"functionCall", "function_call", "functionResponse", "function_response":
			c.content(v)
		case "source":
			if v.Get("type").Is("text") {
				c.add(v.Get("data").Bytes())
			}
		case "input", "args", "response", "json":
			c.strings(v)
		case "arguments": // the provider may parse them and write them its own way
			arguments, _ := jsondoc.Parse(v.Bytes())
			c.strings(arguments)
		}
	}
}

// strings adds the string values in v, which any notation shows.
func (c *collector) strings(v jsondoc.Value) {
	c.add(v.Bytes())
	for item := range v.Items() {
		c.strings(item)
	}
	for _, member := range v.Members() {
		c.strings(member)
	}
}

// tools adds descriptions only, as providers prune and rewrite schemas.
func (c *collector) tools(list jsondoc.Value) {
	for tool := range list.Items() {
		if function := tool.Get("function").Or(tool); !tool.Get("defer_loading").Bool() && !function.Get("defer_loading").Bool() {
			c.add(function.Get("description").Bytes())
			c.tools(tool.Get("functionDeclarations"))
		}
	}
}
