// Package history reads and edits a request as a list of turns, in any caller's dialect, without
// translating it. The caches, compaction and the budget need no more than that.
package history

import (
	"slices"
	"strconv"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Role is what a turn is for.
type Role int

// The roles.
const (
	Instruction Role = iota // a system or developer message
	Question                // what the user says
	Model                   // text, reasoning or tool calls
	Result                  // of a tool
)

// A Turn is one entry of a request's history.
type Turn struct {
	jsondoc.Value
	Role Role
}

var listKeys = map[dialect.Name]string{
	dialect.Chat: "messages", dialect.Anthropic: "messages", dialect.Responses: "input", dialect.Gemini: "contents",
}

// Turns returns the history of a request to generate.
func Turns(name dialect.Name, body jsondoc.Value) (turns []Turn) {
	for item := range body.Get(listKeys[name]).Items() {
		turns = append(turns, Turn{item, roleOf(item)})
	}
	return turns
}

func content(turn jsondoc.Value) jsondoc.Value { return turn.Get("content").Or(turn.Get("parts")) }

func roleOf(turn jsondoc.Value) Role {
	switch role := turn.Get("role"); {
	case role.Is("system"), role.Is("developer"):
		return Instruction
	case role.Is("tool"), role.Is("function"), turn.Get("call_id").Present() && turn.Get("output").Present():
		return Result
	case !role.Is("user") && (role.Present() || !turn.Get("parts").Present()): // Gemini's role is optional
		return Model
	}
	for part := range content(turn).Items() {
		if part.Get("type").Is("tool_result") || part.Get("functionResponse").Or(part.Get("function_response")).Present() {
			return Result
		}
	}
	return Question
}

// LastQuestion returns the string with which the user ends a request, if it ends with one.
func LastQuestion(name dialect.Name, body jsondoc.Value) jsondoc.Value {
	text := body.Get(listKeys[name])
	if turns := Turns(name, body); len(turns) > 0 && turns[len(turns)-1].Role == Question {
		text = content(turns[len(turns)-1].Value)
		for part := range text.Items() {
			text = part.Get("text")
		}
	}
	if text.Kind() != jsondoc.String {
		return jsondoc.Value{}
	}
	return text
}

// Cuts returns the indexes of the turns before which the history can be cut without parting a tool
// call from its result, or reasoning from what follows it.
func Cuts(turns []Turn) (cuts []int) {
	begun := slices.IndexFunc(turns, func(t Turn) bool { return t.Role != Instruction })
	for i := begun + 1; begun >= 0 && i < len(turns); i++ {
		if turns[i].Role == Question || turns[i].Role == Model && turns[i-1].Role != Model {
			cuts = append(cuts, i)
		}
	}
	return cuts
}

// Replace puts one question with this text in the place of the turns. Instructions among them stay.
func Replace(name dialect.Name, patch *jsondoc.Patch, turns []Turn, text string) {
	var w jsondoc.Writer
	if w.Object().Key("role").Str("user"); name == dialect.Gemini {
		w.Key("parts").Array().Object().Key("text").Str(text).EndObject().EndArray()
	} else {
		w.Key("content").Str(text)
	}
	question := w.EndObject().Buf
	for _, turn := range turns {
		if turn.Role != Instruction {
			patch.Replace(turn.Value, question)
			question = nil // which removes the others
		}
	}
}

// opaque lists the members that hold no words.
var opaque = []string{"signature", "thoughtSignature", "thought_signature", "encrypted_content", "data", "file_data", "image_url", "cache_control"}

// AppendText appends a turn for a model to read: its JSON without signatures and media.
func (t Turn) AppendText(dst []byte) []byte {
	var patch jsondoc.Patch
	var strip func(v jsondoc.Value)
	strip = func(v jsondoc.Value) {
		for item := range v.Items() {
			strip(item)
		}
		for key, member := range v.Members() {
			if name := key.Str(); slices.Contains(opaque, name) {
				patch.Delete(v, name)
			} else {
				strip(member)
			}
		}
	}
	strip(t.Value)
	return append(patch.Append(dst, t.Value), '\n')
}

// LastSignature returns the last piece of signed or encrypted reasoning in a request or an answer.
// It looks only where turns and their parts stand, not into what tools were given or returned.
func LastSignature(v jsondoc.Value) (last jsondoc.Text) {
	for item := range v.Items() {
		if found := LastSignature(item); found != nil {
			last = found
		}
	}
	for key, member := range v.Members() {
		var found jsondoc.Text
		switch string(key.Bytes()) {
		case "signature", "thoughtSignature", "thought_signature", "encrypted_content":
			found = member.Text()
		case "messages", "input", "output", "contents", "candidates", "content", "parts":
			found = LastSignature(member)
		}
		if len(found) > 0 {
			last = found
		}
	}
	return last
}

// LimitOutput sets a request's output limit. It reports false if the request's budget for thinking
// would no longer fit in it.
func LimitOutput(name dialect.Name, patch *jsondoc.Patch, body jsondoc.Value, tokens int64) bool {
	limit := strconv.AppendInt(nil, tokens, 10)
	object, keys := body, []string{"max_tokens"}
	switch name {
	case dialect.Chat:
		keys = []string{"max_completion_tokens", "max_tokens"}
	case dialect.Responses:
		keys = []string{"max_output_tokens"}
	case dialect.Gemini:
		object, keys = body.Get("generationConfig").Or(body.Get("generation_config")), []string{"maxOutputTokens", "max_output_tokens"}
		if !object.Present() {
			patch.Set(body, "generationConfig", []byte(`{"maxOutputTokens":`+string(limit)+`}`))
			return true
		}
	}
	given := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !object.Get(key).Present() })
	if len(given) == 0 {
		given = keys[:1]
	}
	for _, key := range given {
		patch.Set(object, key, limit)
	}
	return body.Get("thinking").Get("budget_tokens").Int() < tokens
}
