package texts

import (
	"bytes"
	"iter"
	"slices"
	"strconv"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// A Stream edits the texts in a stream of a caller's dialect. Events keep their order and go out at
// once; only the end of a text may be held back, to follow with its next piece.
type Stream struct {
	editor  Editor
	grammar grammar
	framing dialect.Framing
	newline string

	doc      jsondoc.Doc
	channels []*channel
	// The Responses API numbers its events.
	sequence, inserted int64
}

// NewStream returns the editor of one stream.
func NewStream(name dialect.Name, framing dialect.Framing, editor Editor) *Stream {
	return &Stream{editor: editor, grammar: grammars[name], framing: framing, newline: "\n"}
}

// Append appends events, edited. If the editor fails, it appends those before, to which the
// event that reports the failure can be added.
func (s *Stream) Append(dst []byte, events iter.Seq[*dialect.Event]) (_ []byte, err error) {
	defer s.doc.Release()
	for e := range events {
		whole := len(dst)
		if dst, err = s.event(dst, e); err != nil {
			if dst = dst[:whole]; s.framing == dialect.JSONArray && bytes.HasPrefix(bytes.TrimSpace(e.Raw), []byte{'['}) {
				dst = append(dst, "[{}"...)
			}
			return dst, err
		}
	}
	return dst, nil
}

// Close appends what is still held of a stream that has broken off.
func (s *Stream) Close(dst []byte) ([]byte, error) {
	events, err := s.finish(func(*channel) bool { return true })
	for _, data := range events {
		if s.framing == dialect.SSE {
			dst = s.appendSSE(dst, data)
		} else {
			dst = append(append(dst, ",\n"...), data...)
		}
	}
	return dst, err
}

func (s *Stream) event(dst []byte, e *dialect.Event) ([]byte, error) {
	if len(e.Data) == 0 {
		return append(dst, e.Raw...), nil
	}
	if e.JSON, _ = s.doc.Parse(e.Data); bytes.HasSuffix(e.Raw, []byte("\r\n")) { // [DONE] is no JSON, and holds no text
		s.newline = "\r\n"
	}
	pieces := slices.DeleteFunc(s.grammar.pieces(e.JSON), func(p piece) bool { return len(p.value.Text()) == 0 })
	opensCall := slices.ContainsFunc(pieces, func(p piece) bool { return p.kind == Arguments && s.find(p.place) < 0 })
	before, err := s.finish(func(c *channel) bool {
		// Chat clients take a call for complete when the next begins.
		return !slices.ContainsFunc(pieces, c.receives) && (s.grammar.ends(e, c.place) || opensCall && c.holdsWholeArguments())
	})
	if err != nil {
		return dst, err
	}
	var patch jsondoc.Patch
	silent, err := s.writePieces(&patch, e, pieces)
	if err == nil {
		err = s.editor.patch(&patch, e.JSON, pieces)
	}
	if err != nil {
		return dst, err
	}
	s.renumber(&patch, e.JSON.Get("sequence_number"))
	if silent && len(before) == 0 && s.framing == dialect.SSE && onlyText(e.JSON) {
		return dst, nil
	}
	return s.appendEvent(dst, e, before, &patch), nil
}

func (p place) receives(piece piece) bool { return piece.place == p }

func (s *Stream) find(p place) int {
	return slices.IndexFunc(s.channels, func(c *channel) bool { return c.place == p })
}

// writePieces passes an event's pieces through their channels. silent says that all were held back.
func (s *Stream) writePieces(patch *jsondoc.Patch, e *dialect.Event, pieces []piece) (silent bool, err error) {
	silent = len(pieces) > 0
	for i, p := range pieces {
		at := s.find(p.place)
		if at < 0 {
			at, s.channels = len(s.channels), append(s.channels, &channel{place: p.place, first: bytes.Clone(e.Data)})
		}
		last := s.grammar.ends(e, p.place) && !slices.ContainsFunc(pieces[i+1:], p.receives)
		text, err := s.channels[at].write(s.editor, p.value.Text(), last)
		if err != nil {
			return false, err
		}
		if last {
			s.channels = slices.Delete(s.channels, at, at+1)
		}
		if silent = silent && len(text) == 0; !bytes.Equal(text, p.value.Text()) {
			patch.Replace(p.value, new(jsondoc.Writer).Text(text).Buf)
		}
	}
	return silent, nil
}

// finish closes some channels, and returns the data of the events that carry what they held.
func (s *Stream) finish(ended func(*channel) bool) (events [][]byte, err error) {
	s.channels = slices.DeleteFunc(s.channels, func(c *channel) bool {
		if err != nil || !ended(c) {
			return false
		}
		var text jsondoc.Text
		if text, err = c.write(s.editor, nil, true); len(text) > 0 {
			var w jsondoc.Writer
			first, _ := jsondoc.Parse(c.first) // it has been read before
			if s.grammar.write(w.Object(), first, c.place, text); first.Get("sequence_number").Present() {
				s.sequence, s.inserted = s.sequence+1, s.inserted+1
				w.Key("sequence_number").Int(s.sequence)
			}
			events = append(events, w.EndObject().Buf)
		}
		return true
	})
	return events, err
}

func (s *Stream) renumber(patch *jsondoc.Patch, number jsondoc.Value) {
	if !number.Present() {
		return
	}
	if s.sequence = number.Int() + s.inserted; s.inserted > 0 {
		patch.Replace(number, strconv.AppendInt(nil, s.sequence, 10))
	}
}

// appendEvent appends the new events and then e, patched, in e's framing.
func (s *Stream) appendEvent(dst []byte, e *dialect.Event, before [][]byte, patch *jsondoc.Patch) []byte {
	data := e.Data
	if !patch.Empty() {
		data = patch.Append(nil, e.JSON)
	}
	if s.framing == dialect.JSONArray {
		return append(dst, bytes.Replace(e.Raw, e.Data, bytes.Join(append(before, data), []byte(",\n")), 1)...)
	}
	for _, data := range before {
		dst = s.appendSSE(dst, data)
	}
	if patch.Empty() {
		return append(dst, e.Raw...)
	}
	return s.appendNamed(dst, e.Name, jsondoc.AppendCompact(nil, data))
}

// appendSSE appends a new event, under the name of its type if it has one.
func (s *Stream) appendSSE(dst, data []byte) []byte {
	event, _ := jsondoc.Parse(data) // written here
	return s.appendNamed(dst, event.Get("type").Text(), data)
}

func (s *Stream) appendNamed(dst, name, data []byte) []byte {
	if len(name) > 0 {
		dst = append(append(append(dst, "event: "...), name...), s.newline...)
	}
	return append(append(append(append(dst, "data: "...), data...), s.newline...), s.newline...)
}
