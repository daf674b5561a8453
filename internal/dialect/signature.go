package dialect

import (
	"bytes"
	"encoding/base64"
	"slices"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// A seal carries one provider's reasoning in the signature slot of another dialect, with its origin,
// so that it goes back only there. It is base64, as Google's clients decode that slot. Seals are no
// secret and prove nothing: the provider checks its own signature.
const (
	sealMagic  = "weir1:"
	sealPrefix = "d2VpcjE6" // sealMagic in base64
)

// IsSeal reports whether a signature is one of Weir's seals.
func IsSeal(signature jsondoc.Value) bool {
	return bytes.HasPrefix(signature.Text(), []byte(sealPrefix))
}

// Seal returns a seal of the reasoning among blocks. withText includes the words of the reasoning,
// for callers that may not bring them back.
func Seal(origin Name, blocks []Block, withText bool) jsondoc.Text {
	return base64.StdEncoding.AppendEncode(nil, appendThoughts([]byte(sealMagic), origin, blocks, withText))
}

// appendThoughts writes each piece of reasoning with its place among the tool calls and the text.
func appendThoughts(dst []byte, origin Name, blocks []Block, withText bool) []byte {
	withText = withText && signsWords(origin)
	w := jsondoc.Writer{Buf: dst}
	w.Object().Key("origin").Str(string(origin)).Key("thoughts").Array()
	calls, afterText := int64(0), false
	for i := range blocks {
		switch b := &blocks[i]; {
		case b.Empty():
		case b.Kind == ToolCall:
			calls, afterText = calls+1, false
		case b.Kind == Text:
			afterText = true
		case b.Kind == Reasoning:
			w.Object().Key("calls").Int(calls).Key("after_text").Bool(afterText)
			w.Key("form").Str(b.Signature.Form).Optional("data", b.Signature.Data)
			if withText {
				w.Optional("text", b.Text)
			}
			w.EndObject()
		}
	}
	return w.EndArray().EndObject().Buf
}

// A Thought is reasoning in a history: where it came from, and where in its message it stood.
type Thought struct {
	Origin Name
	Signature
	calls     int64 // before it
	afterText bool
}

// Unseal returns the reasoning in a seal. Any other signature is the caller's own family's, and is
// dropped.
func (p *Prompt) Unseal(signature jsondoc.Value) []Part {
	if !IsSeal(signature) {
		p.Dropped.Add(ForeignReasoning)
		return nil
	}
	data, err := base64.StdEncoding.AppendDecode(nil, StandardBase64(signature.Bytes()))
	if err != nil {
		p.Dropped.Add(ForeignReasoning)
		return nil
	}
	return readThoughts(data[len(sealMagic):])
}

// readThoughts reads what appendThoughts wrote. A seal comes from the caller, so its strings reach
// the provider's JSON only by way of the parser.
func readThoughts(data []byte) (parts []Part) {
	v, _ := new(jsondoc.Doc).ParseStrict(data)
	origin := Name(v.Get("origin").Str())
	for t := range v.Get("thoughts").Items() {
		parts = append(parts, Part{Kind: Reasoning, Text: t.Get("text").Text(), Thought: &Thought{
			Origin: origin, Signature: Signature{Form: t.Get("form").Str(), Data: t.Get("data").Text()},
			calls: t.Get("calls").Int(), afterText: t.Get("after_text").Bool(),
		}})
	}
	return parts
}

// Restore puts reasoning back into the assistant's message in progress, ahead of the text that it
// came before. It is for dialects that keep it in another place.
func (p *Prompt) Restore(thoughts []Part) {
	for _, thought := range thoughts {
		p.addAssistant(thought)
		if m := p.last(); p.err == nil {
			sink(m.Parts)
		}
	}
}

// sink moves the last of parts, a thought, ahead of the text that it came before.
func sink(parts []Part) {
	last := len(parts) - 1
	for i := last; i > 0 && parts[i-1].Kind == Text && !parts[i].Thought.afterText; i-- {
		parts[i-1], parts[i] = parts[i], parts[i-1]
	}
}

// ThoughtsKey is the key of the note of an answer, by the id of its first call.
func ThoughtsKey(id string) string { return "thoughts:" + MakeID(id, 0) }

// ThoughtsNote returns the note that keeps an answer's signed reasoning for a caller that has no
// place for it. Only a tool loop needs one.
func (a *Answer) ThoughtsNote() []Note {
	call := a.FirstCall()
	if call == nil || !slices.ContainsFunc(a.Blocks, func(b Block) bool { return len(b.Signature.Data) > 0 }) {
		return nil
	}
	return []Note{{Key: ThoughtsKey(call.ID), Data: appendThoughts(nil, a.Origin, a.Blocks, true), Content: signsWords(a.Origin)}}
}

// signsWords reports whether a family wants the words of its reasoning back beside the signature.
// Gemini and OpenAI have them inside it.
func signsWords(origin Name) bool { return origin != Gemini && origin != Responses }

// recallThoughts fetches, in one look-up, the reasoning that went with each turn of tool calls. Of turns
// that share an id, the note is the latest one's.
func (p *Prompt) recallThoughts(t *Target) {
	var (
		keys     []string
		messages []*Message
	)
	for i := range p.Messages {
		m := &p.Messages[i]
		if at := slices.IndexFunc(m.Parts, func(p Part) bool { return p.Kind == ToolCall }); at >= 0 {
			keys, messages = append(keys, ThoughtsKey(m.Parts[at].ID)), append(messages, m)
		}
	}
	notes, err := t.Notes(keys)
	p.Abort(err)
	for i, m := range slices.Backward(messages) {
		if note, ok := notes[keys[i]]; ok {
			m.Parts = interleave(m.Parts, readThoughts(note))
			delete(notes, keys[i])
		}
	}
}

// interleave puts thoughts in their places among the parts of a message.
func interleave(parts, thoughts []Part) []Part {
	merged, calls := make([]Part, 0, len(parts)+len(thoughts)), int64(0)
	for _, part := range parts {
		if part.Kind == ToolCall {
			for ; len(thoughts) > 0 && thoughts[0].Thought.calls <= calls; thoughts = thoughts[1:] {
				merged = append(merged, thoughts[0])
				sink(merged)
			}
			calls++
		}
		merged = append(merged, part)
	}
	return append(merged, thoughts...)
}
