package dialect

import (
	"slices"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// A Prompt is a request in no dialect. Its long strings are slices of the caller's JSON.
type Prompt struct {
	Losses
	Operation Operation
	Stream    bool

	System   []Part
	Messages []Message
	// Continues says that a closing assistant message is to be continued, not answered.
	Continues bool

	Tools    []Tool
	ToolUse  ToolUse
	Search   *Search
	Format   Format
	Thinking Thinking

	MaxOutput int64
	Stop      []jsondoc.Text
	Settings  [len(settingNames)]jsondoc.Value

	Cache  CacheMark // of the whole prompt, wherever it ends
	Marked bool      // anything bears a CacheMark

	unanswered []callPlace
	withdrawn  map[string]bool // by the name of a tool
}

// Role is who speaks a Message.
type Role uint8

// The roles. No Message has ToolRole: it is that of the Results in Prompt.Parts.
const (
	User Role = iota
	Assistant
	System
	ToolRole
)

// A Message is one turn. An assistant's holds the results of its own calls, since every provider
// wants those to follow at once.
type Message struct {
	Role    Role
	Parts   []Part
	Results []Part
}

// A Part is one piece of a message.
type Part struct {
	Kind   Kind
	Cache  CacheMark
	Custom bool  // a ToolCall whose Text is free text
	Failed bool  // of a ToolResult
	Opens  bool  // Text with which one of the caller's assistant messages begins
	Call   int32 // of a ToolResult: which of the message's calls it answers

	Text                jsondoc.Text // the words, or a call's arguments as a string
	Object              []byte       // a call's arguments as JSON, in place of Text
	ID, Name, Namespace string       // of a ToolCall, and of a ToolResult's call
	Content             []Part       // of a ToolResult: Text and Media
	File                *File        // of Media
	Thought             *Thought     // of Reasoning
}

// WriteObject writes a call's arguments as an object.
func (p *Part) WriteObject(w *jsondoc.Writer) {
	if p.Object != nil {
		w.Raw(p.Object)
	} else {
		WriteArguments(w, p.Text)
	}
}

// WriteString writes a call's arguments as a string.
func (p *Part) WriteString(w *jsondoc.Writer) {
	switch {
	case p.Object != nil:
		w.Bytes(p.Object)
	case Blank(p.Text):
		w.Str("{}")
	default:
		w.Text(p.Text)
	}
}

// Words returns the Text parts with separator between them, to be written as one string. Those
// of different messages are a paragraph apart.
func Words(dst []jsondoc.Text, parts []Part, separator jsondoc.Text) []jsondoc.Text {
	first := true
	for i := range parts {
		if parts[i].Kind == Text {
			if !first && parts[i].Opens {
				dst = append(dst, Paragraph)
			} else if !first {
				dst = append(dst, separator)
			}
			dst, first = append(dst, parts[i].Text), false
		}
	}
	return dst
}

// Output returns the text of a result, for dialects that have no other way to say that it failed.
func (p *Part) Output(dst []jsondoc.Text) []jsondoc.Text {
	if p.Failed {
		dst = append(dst, failedFlag)
	}
	return Words(dst, p.Content, Newline)
}

// Flagged returns the content of a result, for the same dialects.
func (p *Part) Flagged() []Part {
	if p.Failed {
		return slices.Concat([]Part{{Text: failedFlag}}, p.Content)
	}
	return p.Content
}

// TakesFlag reports whether Anthropic and Bedrock accept a result that is marked as failed: it must
// hold text, and nothing else.
func (p *Part) TakesFlag() bool {
	return len(p.Content) > 0 && !slices.ContainsFunc(p.Content, func(part Part) bool { return part.Kind != Text })
}

var failedFlag = jsondoc.Text("Error: ")

// A line break and a blank line, as Text.
var (
	Newline   = jsondoc.Text(`\n`)
	Paragraph = jsondoc.Text(`\n\n`)
)

// Mark reads a cache_control object.
func (p *Prompt) Mark(v jsondoc.Value) CacheMark {
	p.Marked = p.Marked || v.Present()
	return ReadCacheMark(v)
}

// Add adds a message. System messages before any other are the system prompt, and an assistant's
// continues one that has had no results yet.
func (p *Prompt) Add(role Role, parts ...Part) {
	switch last := p.last(); {
	case role == System && last == nil:
		p.System = append(p.System, parts...)
	case role == Assistant:
		first := slices.IndexFunc(parts, func(part Part) bool { return part.Kind == Text && len(part.Text) > 0 })
		for i, part := range parts {
			part.Opens = i == first
			p.addAssistant(part)
		}
	case len(parts) > 0, role == User && p.Prefilled(): // even an empty turn ends the assistant's
		p.Messages = append(p.Messages, Message{Role: role, Parts: slices.Clone(parts)})
	}
}

func (p *Prompt) last() *Message {
	if len(p.Messages) == 0 {
		return nil
	}
	return &p.Messages[len(p.Messages)-1]
}

// assistant returns the assistant's message in progress, which it starts if need be.
func (p *Prompt) assistant() *Message {
	if last := p.last(); last == nil || last.Role != Assistant || len(last.Results) > 0 {
		p.Messages = append(p.Messages, Message{Role: Assistant})
	}
	return p.last()
}

// Extend adds to the text with which the assistant's message in progress ends, or else starts one.
func (p *Prompt) Extend(text jsondoc.Text) {
	if len(text) == 0 {
		return
	}
	if parts := p.assistant().Parts; len(parts) > 0 && parts[len(parts)-1].Kind == Text {
		last := &parts[len(parts)-1]
		last.Text = append(last.Text, text...)
	} else {
		p.addAssistant(Part{Text: text})
	}
}

// callPlace locates a call that awaits its result.
type callPlace struct {
	id, name string
	message  int
	call     int32
}

func (p *Prompt) addAssistant(part Part) {
	const mostParts = 1024 // bounds the searches among a message's parts and among open calls
	m := p.assistant()
	if len(m.Parts) >= mostParts || len(p.unanswered) >= mostParts {
		p.Abort(Invalid("", "an assistant's turn may have at most %d parts or unanswered tool calls", mostParts))
		return
	}
	if m.Parts == nil {
		m.Parts = make([]Part, 0, 2) // most turns are some words and a call
	}
	if m.Parts = append(m.Parts, part); part.Kind != ToolCall {
		return
	}
	place := callPlace{id: part.ID, name: part.Name, message: len(p.Messages) - 1}
	if n := len(p.unanswered); n > 0 && p.unanswered[n-1].message == place.message {
		place.call = p.unanswered[n-1].call + 1
	}
	p.unanswered = append(p.unanswered, place)
}

// AddResult files a tool's result with its call: the one with its id, or else the oldest with its
// name, as Gemini's calls may have no ids.
func (p *Prompt) AddResult(result Part) {
	i := slices.IndexFunc(p.unanswered, func(c callPlace) bool {
		return c.id == result.ID && (result.Name == "" || c.name == result.Name)
	})
	if i < 0 && result.Name != "" {
		i = slices.IndexFunc(p.unanswered, func(c callPlace) bool { return c.name == result.Name })
	}
	if i < 0 {
		p.Abort(Invalid("", "the tool result %.80q answers no earlier tool call", result.ID+result.Name))
		return
	}
	place := p.unanswered[i]
	p.unanswered = slices.Delete(p.unanswered, i, i+1)
	result.Kind, result.Call = ToolResult, place.call
	for _, part := range result.Content {
		result.Cache = max(result.Cache, part.Cache)
	}
	m := &p.Messages[place.message]
	m.Results = append(m.Results, result)
}

// Parts iterates over the whole conversation.
func (p *Prompt) Parts(yield func(Role, *Part) bool) {
	for i := range p.Messages {
		m := &p.Messages[i]
		for j := range m.Parts {
			if !yield(m.Role, &m.Parts[j]) {
				return
			}
		}
		for j := range m.Results {
			if !yield(ToolRole, &m.Results[j]) {
				return
			}
		}
	}
}

// Turns iterates over the conversation as turns of "user" and "assistant" that alternate. Results
// and later system messages are the user's. The slice is reused.
func (p *Prompt) Turns(yield func(role string, parts []*Part) bool) {
	parts, speaker := make([]*Part, 0, 8), "user"
	for role, part := range p.Parts {
		name := "user"
		switch role {
		case Assistant:
			name = "assistant"
		case System:
			p.Dropped.Add(LateSystemRole)
		}
		if name != speaker {
			if len(parts) > 0 && !yield(speaker, parts) {
				return
			}
			parts, speaker = parts[:0], name
		}
		parts = append(parts, part)
	}
	if len(parts) > 0 {
		yield(speaker, parts)
	}
}

// LastPart returns the part with which the conversation ends, or nil.
func (p *Prompt) LastPart() *Part {
	switch last := p.last(); {
	case last == nil:
		return nil
	case len(last.Results) > 0:
		return &last.Results[len(last.Results)-1]
	default:
		return &last.Parts[len(last.Parts)-1]
	}
}

// Prefilled reports whether the assistant has the last word.
func (p *Prompt) Prefilled() bool {
	last := p.last()
	return last != nil && last.Role == Assistant && len(last.Results) == 0
}
