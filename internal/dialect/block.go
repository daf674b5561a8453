package dialect

import (
	"bytes"
	"slices"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Kind is the type of a Block of an answer, or of a Part of a prompt.
type Kind uint8

// The kinds.
const (
	Text Kind = iota
	Refusal
	Reasoning
	ToolCall
	ToolResult
	Media
	Opaque // what only the provider's own dialect can express, such as a tool that it ran
)

// A Block is one piece of an answer.
type Block struct {
	Kind    Kind
	Closed  bool // nothing more will be added
	Custom  bool // a tool call whose Text is free text
	Builtin bool // a call to a Tool that is Builtin
	Cut     bool // a tool call that a limit or a filter broke off, and that is not to be run

	// Text is the words, a tool call's arguments as a string, or media in base64.
	Text      jsondoc.Text
	Signature Signature  // of Reasoning
	Citations []Citation // of Text

	ID, Name, Namespace string // of a ToolCall
	MIME                string // of Media
	Item                string // the Responses item that holds the block
	Phase               string // of that item, if it is a message: commentary or the final answer
	Raw                 []byte // of Opaque: compact JSON in the answer's Origin

	key  int64 // the provider's number for the block
	lead int64 // characters put before the provider's text, by which its citations move
}

// A Signature is the state that a provider wants back with its reasoning.
type Signature struct {
	Form string // tells apart the kinds that one dialect has
	Data jsondoc.Text
	// Optional says that the provider does not insist on getting it back.
	Optional bool
}

// Redacted is the Form of reasoning that comes only encrypted.
const Redacted = "redacted"

// Append adds to the text of a block that is there and still open.
func (b *Block) Append(t jsondoc.Text) {
	if b != nil && !b.Closed {
		b.Text = append(b.Text, t...)
	}
}

// AppendArguments adds a call's arguments, which are a piece of a string or a whole object.
func (b *Block) AppendArguments(v jsondoc.Value) {
	if v.Kind() == jsondoc.Object && !v.Zero() {
		b.Append(jsondoc.Escape(jsondoc.AppendCompact(nil, v.Raw())))
	}
	b.Append(v.Text())
}

// Sign adds to the signature of a block that is there and still open.
func (b *Block) Sign(data jsondoc.Text) {
	if b != nil && !b.Closed {
		b.Signature.Data = append(b.Signature.Data, data...)
	}
}

// Close ends a block. Clients choke on a call without arguments, so it gets an empty object.
func (b *Block) Close() {
	if b == nil || b.Closed {
		return
	}
	if b.Kind == ToolCall && !b.Custom && Blank(b.Text) {
		b.Text = append(b.Text, "{}"...)
	}
	b.Closed = true
}

// setApart starts a paragraph where text follows another message, or a tool that the provider ran.
// The caller sees neither boundary, and would join the sentences.
func (b *Block) setApart(earlier []Block) {
	ran := false
	for i := len(earlier) - 1; i >= 0 && !b.Empty(); i-- {
		before := &earlier[i]
		if ran = ran || before.Kind == Opaque; before.Kind != Text || before.Empty() {
			continue
		}
		if (ran || before.Item != b.Item) && !bytes.HasSuffix(before.Text, Newline) && !bytes.HasPrefix(b.Text, Newline) {
			b.Text, b.lead = slices.Concat(Paragraph, b.Text), int64(len("\n\n"))
		}
		return
	}
}

// Empty reports whether b has nothing to show yet.
func (b *Block) Empty() bool {
	switch b.Kind {
	case ToolCall:
		return b.Name == ""
	case Opaque:
		return len(b.Raw) == 0
	}
	return len(b.Text)+len(b.Signature.Data) == 0
}

func (b *Block) size() int {
	const overhead = 256
	n := overhead + len(b.Text) + len(b.Signature.Form) + len(b.Signature.Data) + len(b.Raw) +
		len(b.ID) + len(b.Name) + len(b.Namespace) + len(b.MIME) + len(b.Item)
	for _, c := range b.Citations {
		n += len(c.URL) + len(c.Title) + len(c.Quote)
	}
	return n
}

// Blank reports whether t is empty or only white space.
func Blank(t jsondoc.Text) bool {
	for t = bytes.TrimLeft(t, " "); len(t) > 0; t = bytes.TrimLeft(t[2:], " ") {
		if len(t) < 2 || t[0] != '\\' || t[1] != 'n' && t[1] != 'r' && t[1] != 't' {
			return false
		}
	}
	return true
}

// A Choice is one of the alternatives in an answer; nearly always the only one.
type Choice struct {
	Blocks       []Block
	Stop         Stop
	StopSequence string
}

// These bound the time and memory that a hostile provider can cost.
const (
	maxBlocks = 1 << 14
	lookBack  = 256
)

// NoKey is the key of a block that the provider does not number.
const NoKey = -1

// Open adds a block that Find knows by key. It ends running prose; a tool call may yet continue.
func (c *Choice) Open(kind Kind, key int64) *Block {
	if len(c.Blocks) >= maxBlocks {
		return new(Block) // the Exchange is about to fail
	}
	if last := c.Last(); last != nil && last.key == NoKey {
		last.Close()
	}
	c.Blocks = append(c.Blocks, Block{Kind: kind, key: key})
	return c.Last()
}

// Find returns the latest block that was opened with key, or nil.
func (c *Choice) Find(key int64) *Block {
	for i := len(c.Blocks) - 1; i >= max(0, len(c.Blocks)-lookBack); i-- {
		if c.Blocks[i].key == key {
			return &c.Blocks[i]
		}
	}
	return nil
}

// Last returns the latest block, or nil.
func (c *Choice) Last() *Block {
	if len(c.Blocks) == 0 {
		return nil
	}
	return &c.Blocks[len(c.Blocks)-1]
}

// Running returns the latest block if it is open and of that kind, and otherwise opens one.
func (c *Choice) Running(kind Kind) *Block {
	if last := c.Last(); last != nil && last.Kind == kind && !last.Closed {
		return last
	}
	return c.Open(kind, NoKey)
}

// Write adds t, if there is any, to the running block of that kind.
func (c *Choice) Write(kind Kind, t jsondoc.Text) {
	if len(t) > 0 {
		c.Running(kind).Append(t)
	}
}

// Visible iterates over the blocks that have something to show.
func (c *Choice) Visible(yield func(*Block) bool) {
	for i := range c.Blocks {
		if b := &c.Blocks[i]; !b.Empty() && !yield(b) {
			return
		}
	}
}

// StopWithRefusal returns the stop for a dialect that has no other way to tell a refusal from an answer.
func (c *Choice) StopWithRefusal() Stop {
	if c.Stop == StopEnd && slices.ContainsFunc(c.Blocks, func(b Block) bool { return b.Kind == Refusal }) {
		return StopFiltered
	}
	return c.Stop
}

// FirstCall returns the first tool call, or nil.
func (c *Choice) FirstCall() *Block {
	for b := range c.Visible {
		if b.Kind == ToolCall {
			return b
		}
	}
	return nil
}
