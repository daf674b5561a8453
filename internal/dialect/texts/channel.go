package texts

import (
	"bytes"
	"unicode/utf8"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

const (
	// contextSize is how much of the prose that has gone out an editor still sees.
	contextSize = 64
	// Beyond longHold, held text is looked at only when it has grown by an eighth, which keeps the
	// work linear.
	longHold = 1 << 10
)

// A channel is one text that arrives in pieces.
type channel struct {
	place
	first []byte // the event that opened it

	raw   []byte // a lead-in that stands for what has gone out, then what is held
	from  int    // the length of the lead-in, decoded
	prose bool   // it is known not to be JSON
	seen  int    // the length of raw when it was last looked at
}

// write adds a piece and returns what may go out now.
func (c *channel) write(editor Editor, text jsondoc.Text, last bool) (jsondoc.Text, error) {
	if c.raw = append(c.raw, text...); !last && c.seen > longHold && len(c.raw) < c.seen+c.seen/8 {
		return nil, nil
	}
	v := c.view(last)
	edits, settled, err := editor.Edit(v)
	if err != nil {
		return nil, err
	}
	settled = max(settled, v.From)
	out := v.appendEdited(nil, edits, settled)
	lead := c.leadIn(v, settled)
	c.raw, c.from = append(jsondoc.Escape(lead), c.raw[v.source(settled):]...), len(lead)
	c.seen = len(c.raw)
	return out, nil
}

func (c *channel) view(last bool) *View {
	v := &View{Text: Text{Kind: c.kind, Role: history.Model}, From: c.from, Unfinished: !last, raw: c.raw}
	v.outer.Unescape(c.raw)
	v.readInner(c.kind == Arguments || !c.prose && startsAsJSON(v.outer.Text))
	if i := bytes.LastIndexByte(v.Plain, '\\'); !last && v.JSON && i >= 0 && len(v.Plain)-i < unitSize && v.inner.Source(i+1) == v.inner.Source(i)+1 {
		v.Plain = v.Plain[:i] // an escape that is still to be completed
	}
	return v
}

// leadIn returns a short text that leaves a reader in the state in which v.Plain[:end] does.
func (c *channel) leadIn(v *View, end int) []byte {
	gone := v.Plain[:end]
	switch {
	case v.inString(end):
		return []byte(`{"`)
	case v.quotesBefore(end) > 0:
		return []byte(`{""`)
	case c.kind == Arguments:
		return nil
	case !c.prose && end < opening && len(bytes.TrimLeft(gone, space+"{[")) == 0:
		return gone // it may yet turn out to be JSON
	}
	c.prose = true
	start := max(0, end-contextSize)
	for start < end && !utf8.RuneStart(gone[start]) {
		start++
	}
	return gone[start:]
}

// holdsWholeArguments reports whether the channel holds all of a call's arguments.
func (c *channel) holdsWholeArguments() bool {
	return c.kind == Arguments && dialect.WholeArguments(c.raw)
}
