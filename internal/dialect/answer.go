package dialect

import (
	"cmp"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Answer is what a provider has said so far, in no dialect. Readers only ever add to it, by the
// same steps for a stream as for a plain body, and it shares no memory with what they read.
type Answer struct {
	Origin  Name   // the dialect that it came in
	Seed    string // Target.AnswerID
	Created time.Time

	ID, Model string
	Choice             // the first
	Others    []Choice // further choices, which only a native request can ask for

	Usage    Usage
	Side     []SideUsage
	Tokens   int64 // the result of a Count
	Metered  bool  // Usage is final
	Complete bool  // the stream may end here
	Done     bool  // it has ended
	Failure  *Failure

	objects []object
}

// SideUsage is work that the provider bills beside Usage, such as compacting the history.
type SideUsage struct {
	Model     string // empty for the answer's own
	Usage     Usage
	Estimated bool
}

// object is a provider-side id that an answer made.
type object struct {
	id       string
	ifStored bool
}

// Stop is the reason why a model stopped.
type Stop string

// The reasons. An unfinished answer has none.
const (
	StopEnd         Stop = "end"
	StopSequence    Stop = "stop_sequence"
	StopToolUse     Stop = "tool_use"
	StopLength      Stop = "length"
	StopContextFull Stop = "context_full"
	StopFiltered    Stop = "filtered"
	StopPaused      Stop = "paused"    // a provider-side tool loop wants to be called again
	StopMalformed   Stop = "malformed" // the model wrote a tool call that the provider could not read
)

// Truncated reports whether the model had more to say.
func (s Stop) Truncated() bool { return s == StopLength || s == StopContextFull || s == StopPaused }

// Identify takes the answer's id and model from the first event that has them.
func (a *Answer) Identify(id, model jsondoc.Value) {
	if a.ID != "" {
		return
	}
	a.ID = id.Str()
	if !model.Zero() && !model.Is(a.Model) {
		a.Model = model.Str()
	}
}

// IDOr returns the provider's id, or else one made from the seed.
func (a *Answer) IDOr(prefix string) string {
	if a.ID != "" {
		return a.ID
	}
	return prefix + MakeID(a.Seed, 0)
}

// maxChoices is the most that any provider offers.
const maxChoices = 128

// ChoiceAt returns the choice with that index, adding it if it is new.
func (a *Answer) ChoiceAt(index int64) *Choice {
	if index <= 0 {
		return &a.Choice
	}
	index = min(index, maxChoices-1)
	for int64(len(a.Others)) < index {
		a.Others = append(a.Others, Choice{})
	}
	return &a.Others[index-1]
}

// Choices iterates over all choices.
func (a *Answer) Choices(yield func(index int64, c *Choice) bool) {
	for i := range int64(len(a.Others)) + 1 {
		if !yield(i, a.ChoiceAt(i)) {
			return
		}
	}
}

// Stopped reports whether every choice has its reason to stop.
func (a *Answer) Stopped() bool {
	return a.Stop != "" && !slices.ContainsFunc(a.Others, func(c Choice) bool { return c.Stop == "" })
}

// HasContent reports whether the model has produced anything yet.
func (a *Answer) HasContent() bool {
	for _, c := range a.Choices {
		for range c.Visible {
			return true
		}
	}
	return false
}

// OutputBytes returns the size of the text, reasoning and tool calls so far, to estimate usage by.
func (a *Answer) OutputBytes() (n int64) {
	for _, c := range a.Choices {
		for b := range c.Visible {
			if b.Kind != Media {
				n += int64(len(b.Text) + len(b.Name))
			}
		}
	}
	return n
}

// Own records that the answer made a provider-side object, and reports whether it is a new one.
func (a *Answer) Own(id jsondoc.Value) bool { return a.own(id, false) }

// OwnIfStored records an id that names something only if the request had its answer stored.
func (a *Answer) OwnIfStored(id jsondoc.Value) { a.own(id, true) }

func (a *Answer) own(id jsondoc.Value, ifStored bool) bool {
	recent := a.objects[max(0, len(a.objects)-lookBack):]
	if len(id.Text()) == 0 || len(a.objects) >= maxBlocks || slices.ContainsFunc(recent, func(o object) bool { return id.Is(o.id) }) {
		return false
	}
	a.objects = append(a.objects, object{id.Str(), ifStored})
	return true
}

// finish closes what is open, and judges each stop by the whole answer: providers say "stop" after
// a tool call, or nothing at all.
func (a *Answer) finish() {
	a.Done = true
	for _, c := range a.Choices {
		for i := range c.Blocks {
			c.Blocks[i].Cut = c.brokeOff(i, a.Origin)
			c.Blocks[i].Close()
		}
		if c.Stop = cmp.Or(c.Stop, StopEnd); c.Stop == StopEnd || c.Stop == StopToolUse {
			if c.Stop = StopEnd; c.FirstCall() != nil {
				c.Stop = StopToolUse
			}
		}
	}
}

// brokeOff reports whether a block is a tool call that a limit or a filter kept the model from finishing.
func (c *Choice) brokeOff(i int, origin Name) bool {
	b, last := &c.Blocks[i], i == len(c.Blocks)-1
	early := c.Stop == StopLength || c.Stop == StopContextFull || c.Stop == StopFiltered
	if b.Kind != ToolCall || !early || b.Closed && !last {
		return false
	}
	// Claude's hosts close the object around whatever arguments it had finished.
	if last && (origin == Anthropic || origin == Bedrock || string(b.Text) == "{}") {
		return true
	}
	return b.Custom || !WholeArguments(b.Text)
}

// settled reports whether a block of the first choice will change no more. Only what follows a call
// tells whether it was cut.
func (a *Answer) settled(i int) bool {
	b := &a.Blocks[i]
	return b.Closed && (b.Kind != ToolCall || a.Done || i < len(a.Blocks)-1)
}

// exceeds reports whether a holds more than limit bytes, or more blocks than it can keep.
func (a *Answer) exceeds(limit int) bool {
	for _, c := range a.Choices {
		if len(c.Blocks) >= maxBlocks {
			return true
		}
		for i := range c.Blocks {
			limit -= c.Blocks[i].size()
		}
	}
	return limit < 0
}
