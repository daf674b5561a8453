package dialect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Rules are what a provider demands of a conversation. A Prompt is made to obey them before the
// provider's codec writes it.
type Rules struct {
	CallIDs IDRule
	// Takes reports whether the model takes back a thought of its own family. Nil takes none.
	Takes func(*Thought) bool
	// Signs says that the model may have signed its reasoning, so that a look-up is worth its cost.
	Signs bool
	// EndsInThought allows reasoning that nothing follows in its message.
	EndsInThought bool
	NoBlankText   bool
	UserFirst     bool
	Caches        bool // it takes cache marks
	Draws         bool // it takes back the images of its answers
	TrimsPrefill  bool // a prefill must not end in white space
}

// Signed is a Rules.Takes for a provider that refuses reasoning without its signature.
func Signed(t *Thought) bool { return len(t.Data) > 0 }

// fit makes p obey the rules of a provider, and returns how to undo that in the answer. Each step
// looks only backwards, so that a further turn leaves the earlier ones as they were.
func (p *Prompt) fit(family Name, rules *Rules, t *Target) aliases {
	if len(p.unanswered) > 0 && p.Operation == Generate {
		p.Abort(Invalid("", "the tool call %.80q has no result", p.unanswered[0].id+" "+p.unanswered[0].name))
	}
	if t.MaxOutput > 0 && p.MaxOutput > t.MaxOutput {
		p.MaxOutput = t.MaxOutput
		p.Dropped.Add(limitLowered)
	}
	if p.Marked && !rules.Caches {
		p.Dropped.Add("cache markers")
	}
	p.checkPlaces()
	p.prune(family, rules)
	p.removeEmptyTurns()
	if rules.TrimsPrefill && p.Prefilled() {
		p.trimPrefill()
	}
	if len(p.Messages) == 0 && len(p.System) == 0 {
		p.Abort(Invalid("", "the conversation is empty"))
	}
	if rules.UserFirst && (len(p.Messages) == 0 || p.Messages[0].Role == Assistant) {
		p.Messages = slices.Insert(p.Messages, 0, Message{Parts: []Part{{Text: Filler}}})
		p.Dropped.Add("a start without a user message")
	}
	p.narrowTools()
	back := p.renameTools()
	p.linkResults(rules.CallIDs)
	return back
}

// Filler is the text of a message that only a provider's grammar calls for.
var Filler = jsondoc.Text(".")

// checkPlaces refuses a call or a thought that is not the assistant's, and a result that is.
func (p *Prompt) checkPlaces() {
	misplaced := func(part Part) bool { return part.Kind != Text && part.Kind != Media }
	wrong := slices.ContainsFunc(p.System, misplaced)
	for role, part := range p.Parts {
		switch role {
		case Assistant:
			wrong = wrong || part.Kind == ToolResult
		case ToolRole:
			wrong = wrong || slices.ContainsFunc(part.Content, misplaced)
		default:
			wrong = wrong || misplaced(*part)
		}
	}
	if wrong {
		p.Abort(Invalid("", "tool calls and reasoning belong in the assistant's turns, and tool results outside them"))
	}
}

// prune removes empty text, and the reasoning and drawings that the model would refuse.
func (p *Prompt) prune(family Name, rules *Rules) {
	unfit := func(part Part) bool {
		if part.Kind == Media && part.File.Drawn && !rules.Draws {
			p.Dropped.Add(EarlierImages)
			return true
		}
		if part.Kind != Reasoning {
			return part.Kind == Text && (len(part.Text) == 0 || rules.NoBlankText && Blank(part.Text))
		}
		foreign := part.Thought.Origin != family || rules.Takes == nil || !rules.Takes(part.Thought)
		if foreign {
			p.Dropped.Add(ForeignReasoning)
		}
		return foreign
	}
	p.System = slices.DeleteFunc(p.System, unfit)
	for i := range p.Messages {
		m := &p.Messages[i]
		m.Parts = slices.DeleteFunc(m.Parts, unfit)
		end := len(m.Parts)
		for end > 0 && m.Parts[end-1].Kind == Reasoning {
			end--
		}
		if end == 0 || !rules.EndsInThought {
			m.Parts = m.Parts[:end]
		}
		for j := range m.Results {
			m.Results[j].Content = slices.DeleteFunc(m.Results[j].Content, unfit)
		}
	}
}

// removeEmptyTurns keeps, with Filler, only those without which the assistant would go on speaking.
func (p *Prompt) removeEmptyTurns() {
	all := p.Messages
	p.Messages = all[:0]
	for _, m := range all {
		if len(m.Parts) == 0 && m.Role == User && p.Prefilled() {
			m.Parts = []Part{{Text: Filler}}
			p.Dropped.Add("an empty user message")
		}
		if len(m.Parts) > 0 {
			p.Messages = append(p.Messages, m)
		}
	}
}

func (p *Prompt) trimPrefill() {
	last := p.LastPart()
	text := last.Text.String()
	if trimmed := strings.TrimRightFunc(text, unicode.IsSpace); last.Kind == Text && trimmed != text && trimmed != "" {
		last.Text = jsondoc.Escape(trimmed)
		p.Dropped.Add("white space at the end of a prefill")
	}
}

// linkResults gives each call a legal id that no other has, and each result its call's id and name.
func (p *Prompt) linkResults(rule IDRule) {
	var (
		uses  map[string]int
		calls []*Part
	)
	for i := range p.Messages {
		m := &p.Messages[i]
		calls = calls[:0]
		for j := range m.Parts {
			call := &m.Parts[j]
			if call.Kind != ToolCall {
				continue
			}
			if uses == nil {
				uses = make(map[string]int, len(p.Messages)-i)
			}
			n := uses[call.ID]
			if uses[call.ID]++; n > 0 || !rule.accepts(call.ID) {
				call.ID = rule.derive(call.ID, n)
			}
			calls = append(calls, call)
		}
		for j := range m.Results {
			result := &m.Results[j]
			result.ID, result.Name = calls[result.Call].ID, calls[result.Call].Name
		}
	}
}
