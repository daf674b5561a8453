package sim

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha512"
	"encoding/json"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	notice           = "This is a simulated answer."
	defaultReasoning = "This reasoning is simulated."
	quoteBytes       = 120
	argumentPiece    = 12 // characters of a tool call's arguments in one stream event
)

// An answer is a [Reply] with its gaps filled in, ready for any dialect.
type answer struct {
	text      string
	reasoning string
	hidden    bool // the reasoning is signed, but its text is withheld
	calls     []ToolCall
	stop      Stop
	usage     Usage
}

func (x *exchange) compose() answer {
	r := x.reply
	a := answer{text: r.Text, reasoning: r.Reasoning, calls: slices.Clone(r.ToolCalls), stop: r.Stop}
	if x.Thinking && !r.Empty {
		a.reasoning = cmp.Or(a.reasoning, defaultReasoning)
	}
	if a.text == "" && len(a.calls) == 0 && !r.Empty {
		a.text, a.calls = x.defaultContent()
		a.limit(x.MaxTokens)
	}
	for i := range a.calls {
		a.calls[i].Arguments = cmp.Or(a.calls[i].Arguments, "{}")
	}
	if a.stop == StopEnd && len(a.calls) > 0 {
		a.stop = stopTools
	}
	a.usage = Usage{Input: max(1, x.prompt.tokens), Output: a.tokens(), Reasoning: tokens(a.reasoning)}
	if r.Usage != nil {
		a.usage = *r.Usage
	}
	return a
}

func (x *exchange) defaultContent() (string, []ToolCall) {
	switch p := x.prompt; {
	case len(p.forced) > 0:
		t := p.tool(p.forced[0])
		if t.custom {
			return "", []ToolCall{{Name: t.name, Arguments: notice}}
		}
		return "", []ToolCall{{Name: t.name, Arguments: example(t.schema)}}
	case p.schema != nil:
		return example(p.schema), nil
	case p.structured:
		return `{"simulated":true}`, nil
	case x.UserText == "":
		return notice, nil
	}
	return notice + " You said: " + quote(x.UserText), nil
}

// quote gives the start of a text, ending on a whole word where it can, so that a placeholder in
// the text is not cut in two.
func quote(text string) string {
	start := clip(text, quoteBytes)
	if start == text {
		return text
	}
	if i := strings.LastIndexAny(start, " \n"); i > 0 {
		start = start[:i]
	}
	return start + " …"
}

func clip(s string, bytes int) string {
	if len(s) <= bytes {
		return s
	}
	return strings.ToValidUTF8(s[:bytes], "")
}

func (a *answer) tokens() int {
	n := tokens(a.reasoning) + tokens(a.text)
	for _, c := range a.calls {
		n += tokens(c.Name + c.Arguments)
	}
	return n
}

// limit cuts the answer to an output limit, which reasoning uses up first.
func (a *answer) limit(most int) {
	if most == 0 || a.tokens() <= most {
		return
	}
	a.reasoning = clip(a.reasoning, most*bytesPerToken)
	a.text = clip(a.text, (most-tokens(a.reasoning))*bytesPerToken)
	a.calls, a.stop = nil, StopLength
}

// identify gives an id to each call that lacks one.
func (a *answer) identify(prefix string, length int) {
	for i := range a.calls {
		a.calls[i].ID = cmp.Or(a.calls[i].ID, newID(prefix, length))
	}
}

// input gives the arguments for the dialects that carry them as an object, and so cannot carry
// broken ones.
func (c ToolCall) input() json.RawMessage {
	if !json.Valid([]byte(c.Arguments)) {
		return json.RawMessage("{}")
	}
	return json.RawMessage(c.Arguments)
}

func newID(prefix string, length int) string {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	id := []byte(prefix)
	for range length {
		id = append(id, alphabet[rand.N(len(alphabet))])
	}
	return string(id)
}

// words yields a text as models stream it: each word with the space before it.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			end := strings.IndexByte(rest[1:], ' ') + 1
			if end == 0 {
				end = len(rest)
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// fragments yields arguments in pieces that ignore their syntax.
func fragments(arguments string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for piece := range slices.Chunk([]rune(arguments), argumentPiece) {
			if !yield(string(piece)) {
				return
			}
		}
	}
}

func (x *exchange) account() string { return x.Provider + "/" + x.server.options.Accounts[x.Key] }

// sign vouches for a subject, such as the text of some reasoning, to the caller's account.
func (x *exchange) sign(subject string) string {
	mac := hmac.New(sha512.New, []byte(x.account()))
	mac.Write([]byte(subject))
	return encodeBase64(mac.Sum(nil))
}

// verify reports whether a signature is the one that sign gave for the subject.
func (x *exchange) verify(signature, subject string) bool {
	intact := signature == x.sign(subject) || signature != "" && x.server.options.ForeignSignatures
	if intact {
		x.Signatures++
	}
	return intact
}
