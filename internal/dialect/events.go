package dialect

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Framing is the way in which a stream is cut into events.
type Framing uint8

// The framings.
const (
	undecided    Framing = iota
	SSE                  // server-sent events
	JSONArray            // the elements of one array
	JSONDocument         // no stream at all: the provider sent a plain answer
	Binary               // a Framer's own
)

// An Event is one piece of a provider's stream. It is valid only during the call that receives it.
type Event struct {
	Framing Framing
	Raw     []byte // the bytes as they came, separators included
	Name    []byte
	Data    []byte        // empty for a comment or a closing bracket
	JSON    jsondoc.Value // Data, if it is an object
}

// IsDone reports whether e is the marker with which OpenAI's streams end.
func (e *Event) IsDone() bool { return string(e.Data) == "[DONE]" }

// A Framer is a Provider whose streams are binary.
type Framer interface {
	// FrameSize returns the length of the frame that starts b, or 0 if b is too short to tell.
	FrameSize(b []byte) int
	// ReadFrame fills in the Name and Data of e from its Raw.
	ReadFrame(e *Event) error
}

// splitter finds the ends of events. It looks at each byte once, however the stream is cut.
type splitter struct {
	framer  Framer
	framing Framing
	scanned int // of the event being looked for

	depth    int // JSON only
	inString bool
}

// next returns the length of the event that starts b, or 0 if it is not all there yet. After 0, the
// next call must pass the same bytes and more.
func (s *splitter) next(b []byte) (n int) {
	if s.framing == undecided {
		s.decide(b)
	}
	switch s.framing {
	case SSE:
		n = s.nextSSE(b)
	case JSONArray, JSONDocument:
		n = s.nextJSON(b)
	case Binary:
		if n = s.framer.FrameSize(b); n > len(b) {
			n = 0
		}
	}
	if n > 0 {
		s.scanned = 0
	}
	return n
}

const space = " \t\r\n"

// decide tells the framing from the first byte, since content types are not to be trusted.
func (s *splitter) decide(b []byte) {
	rest := bytes.TrimLeft(b[s.scanned:], space)
	if s.scanned = len(b); len(rest) == 0 {
		return
	}
	switch s.scanned = 0; {
	case rest[0] == '{':
		s.framing = JSONDocument
	case s.framer != nil:
		s.framing = Binary
	case rest[0] == '[':
		s.framing, s.depth = JSONArray, -1 // so that the elements lie at depth 0
	default:
		s.framing = SSE
	}
}

func (s *splitter) nextSSE(b []byte) int {
	for {
		end := s.scanned + lineEnd(b[s.scanned:])
		if s.scanned = end; end == len(b) {
			return 0
		}
		next := end + 1
		if b[end] == '\r' && next < len(b) && b[next] == '\n' {
			next++
		} else if b[end] == '\r' && next == len(b) && (end == 0 || b[end-1] != '\r') {
			return 0 // a line feed may follow, unless the line before did without one
		}
		if end == 0 || b[end-1] == '\n' || b[end-1] == '\r' {
			return next
		}
		s.scanned = next
	}
}

// lineEnd returns the offset of the first CR or LF, or len(b). It searches in windows, or a stream
// with only one of the two would be searched to its end for every line.
func lineEnd(b []byte) int {
	const window = 512
	for at := 0; at < len(b); at += window {
		part := b[at:min(at+window, len(b))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return at + cr
		} else if lf >= 0 {
			return at + lf
		}
	}
	return len(b)
}

// nextJSON finds the end of the next outermost value, or of the array around them.
func (s *splitter) nextJSON(b []byte) int {
	for ; s.scanned < len(b); s.scanned++ {
		switch c := b[s.scanned]; {
		case c == '"':
			s.inString = !s.inString
		case s.inString:
			if c == '\\' {
				s.scanned++
			}
		case c == '{' || c == '[':
			s.depth++
		case c == '}' || c == ']':
			if s.depth--; s.depth <= 0 {
				return s.scanned + 1
			}
		}
	}
	return 0
}

// closed reports whether the stream is anything but an array that lacks its closing bracket.
func (s *splitter) closed() bool { return s.framing != JSONArray || s.depth < 0 }

// unwrap fills in the name and data of an event from its raw bytes.
func (s *splitter) unwrap(e *Event) error {
	switch e.Framing {
	case Binary:
		return s.framer.ReadFrame(e)
	case SSE:
		readFields(e)
	default:
		e.Data = bytes.Trim(e.Raw, space+"[,]")
	}
	return nil
}

func readFields(e *Event) {
	rest := bytes.TrimPrefix(e.Raw, []byte("\uFEFF"))
	for lines := 0; len(rest) > 0; {
		line := rest[:lineEnd(rest)]
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimSpace(value); string(bytes.TrimSpace(field)) {
		case "data":
			if lines++; lines == 1 {
				e.Data = slices.Clip(value)
			} else {
				e.Data = append(append(e.Data, '\n'), value...)
			}
		case "event":
			e.Name = value
		case "", "id", "retry":
		default:
			if lines == 0 && (line[0] == '{' || line[0] == '<') {
				// Google breaks off with a bare JSON error, and a proxy with a web page.
				e.Name, e.Data = []byte("error"), bytes.TrimSpace(rest)
				return
			}
		}
		rest = rest[min(len(line)+1, len(rest)):]
	}
}

// BeginEvent starts a server-sent event, whose name may be empty, and the object that is its data.
func BeginEvent(dst []byte, name string) jsondoc.Writer {
	if name != "" {
		dst = append(append(append(dst, "event: "...), name...), '\n')
	}
	w := jsondoc.Writer{Buf: append(dst, "data: "...)}
	if w.Object(); name != "" {
		w.Key("type").Str(name)
	}
	return w
}

// EndEvent ends what BeginEvent started.
func EndEvent(w *jsondoc.Writer) []byte { return append(w.EndObject().Buf, "\n\n"...) }

// EventStream is the content type of server-sent events.
const EventStream = "text/event-stream"

// Events iterates over whole events that are ready for a caller, without parsing their data.
func Events(framing Framing, b []byte) iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		s, e := splitter{framing: framing}, new(Event)
		if bytes.HasPrefix(bytes.TrimLeft(b, space), []byte{'['}) {
			s.depth = -1
		}
		for rest := b; len(rest) > 0; rest = rest[len(e.Raw):] {
			*e = Event{Framing: framing, Raw: rest[:cmp.Or(s.next(rest), len(rest))]}
			if _ = s.unwrap(e); !yield(e) { // only a binary frame can be damaged
				return
			}
		}
	}
}
