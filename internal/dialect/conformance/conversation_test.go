package conformance

import (
	"encoding/json"
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
)

// A conversation is a request that can be put in every caller's dialect.
type conversation struct {
	system []string
	tools  []string
	turns  []turn
	stream bool
	thinks bool
}

// A turn is the user's, or the assistant's with the results of its calls.
type turn struct {
	user, assistant string
	calls           []call
	// echo, if set, stands for the assistant's part: what a client keeps of an answer.
	echo []json.RawMessage
}

type object = map[string]any

func encode(v any) string {
	b, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(b)
}

func mapped[T any](list []T, f func(T) any) []any {
	out := []any{}
	for _, v := range list {
		out = append(out, f(v))
	}
	return out
}

var parameters = json.RawMessage(`{"type":"object","properties":{"zone":{"type":"string"},"city":{"type":"string"}}}`)

func resultOf(c call) string { return "result of " + c.Name + " " + c.Arguments }

func (c conversation) in(from dialect.Caller) ask {
	body := map[dialect.Name]func() object{
		dialect.Chat: c.chat, dialect.Responses: c.responses, dialect.Anthropic: c.anthropic, dialect.Gemini: c.gemini,
	}[from.Name()]()
	if from != google {
		body["model"], body["stream"] = "m", c.stream
	}
	if len(c.tools) == 0 {
		delete(body, "tools")
	}
	return ask{from: from, body: encode(body), stream: c.stream}
}

// history lists the turns, given how a dialect writes the user, the assistant and results.
func (c conversation) history(start []any, user func(string) any, assistant, results func(turn) []any) []any {
	for _, t := range c.turns {
		switch {
		case t.user != "":
			start = append(start, user(t.user))
		case t.echo != nil:
			start = append(start, mapped(t.echo, func(m json.RawMessage) any { return m })...)
		default:
			start = append(start, assistant(t)...)
		}
		if len(t.calls) > 0 {
			start = append(start, results(t)...)
		}
	}
	return start
}

func said(role string) func(string) any {
	return func(text string) any { return object{"role": role, "content": text} }
}

func (c conversation) chat() object {
	body := object{
		"tools": mapped(c.tools, func(name string) any {
			return object{"type": "function", "function": object{"name": name, "parameters": parameters}}
		}),
		"messages": c.history(mapped(c.system, said("system")), said("user"), func(t turn) []any {
			message := object{"role": "assistant", "content": t.assistant}
			if len(t.calls) > 0 {
				message["tool_calls"] = mapped(t.calls, func(c call) any {
					return object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": c.Arguments}}
				})
			}
			return []any{message}
		}, func(t turn) []any {
			return mapped(t.calls, func(c call) any { return object{"role": "tool", "tool_call_id": c.ID, "content": resultOf(c)} })
		}),
	}
	if c.stream {
		body["stream_options"] = object{"include_usage": true}
	}
	if c.thinks {
		body["reasoning_effort"] = "high"
	}
	return body
}

func (c conversation) responses() object {
	body := object{
		"store": false,
		"tools": mapped(c.tools, func(name string) any {
			return object{"type": "function", "name": name, "parameters": parameters, "strict": false}
		}),
		"input": c.history(mapped(c.system, said("developer")), said("user"), func(t turn) []any {
			return slices.Insert(mapped(t.calls, func(c call) any {
				return object{"type": "function_call", "call_id": c.ID, "name": c.Name, "arguments": c.Arguments}
			}), 0, said("assistant")(t.assistant))
		}, func(t turn) []any {
			return mapped(t.calls, func(c call) any {
				return object{"type": "function_call_output", "call_id": c.ID, "output": resultOf(c)}
			})
		}),
	}
	if c.thinks {
		body["reasoning"] = object{"effort": "high", "summary": "auto"}
	}
	return body
}

func textBlock(text string) any { return object{"type": "text", "text": text} }

func (c conversation) anthropic() object {
	body := object{
		"max_tokens": 8000,
		"system":     mapped(c.system, textBlock),
		"tools":      mapped(c.tools, func(name string) any { return object{"name": name, "input_schema": parameters} }),
		"messages": c.history(nil, said("user"), func(t turn) []any {
			return []any{object{"role": "assistant", "content": slices.Insert(mapped(t.calls, func(c call) any {
				return object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": json.RawMessage(c.Arguments)}
			}), 0, textBlock(t.assistant))}}
		}, func(t turn) []any {
			return []any{object{"role": "user", "content": mapped(t.calls, func(c call) any {
				return object{"type": "tool_result", "tool_use_id": c.ID, "content": resultOf(c)}
			})}}
		}),
	}
	if c.thinks {
		body["thinking"] = object{"type": "enabled", "budget_tokens": 2000}
	}
	return body
}

func (c conversation) gemini() object {
	part := func(text string) any { return object{"text": text} }
	body := object{
		"tools": []any{object{"functionDeclarations": mapped(c.tools, func(name string) any {
			return object{"name": name, "parametersJsonSchema": parameters}
		})}},
		"contents": c.history(nil, func(text string) any { return object{"role": "user", "parts": []any{part(text)}} }, func(t turn) []any {
			return []any{object{"role": "model", "parts": slices.Insert(mapped(t.calls, func(c call) any {
				return object{"functionCall": object{"id": c.ID, "name": c.Name, "args": json.RawMessage(c.Arguments)}}
			}), 0, part(t.assistant))}}
		}, func(t turn) []any {
			return []any{object{"role": "user", "parts": mapped(t.calls, func(c call) any {
				return object{"functionResponse": object{"id": c.ID, "name": c.Name, "response": object{"output": resultOf(c)}}}
			})}}
		}),
	}
	if len(c.system) > 0 {
		body["systemInstruction"] = object{"parts": mapped(c.system, part)}
	}
	if c.thinks {
		body["generationConfig"] = object{"thinkingConfig": object{"includeThoughts": true, "thinkingBudget": 2000}}
	}
	return body
}
