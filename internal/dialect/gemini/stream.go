package gemini

import (
	"bytes"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// framer writes chunks as server-sent events or, without alt=sse, as the elements of one array.
type framer struct {
	framing dialect.Framing
	opened  bool // the array's bracket has been written
	crlf    bool // relayed events end their lines so
}

func (f *framer) begin(dst []byte) []byte {
	switch {
	case f.framing == dialect.SSE:
		return append(dst, "data: "...)
	case f.opened:
		return append(dst, ",\n"...)
	}
	f.opened = true
	return append(dst, '[')
}

func (f *framer) end(dst []byte) []byte {
	if f.framing == dialect.SSE {
		return f.KeepAlive(dst)
	}
	return dst
}

func (f *framer) close(dst []byte) []byte {
	if f.framing == dialect.SSE {
		return dst
	}
	return append(dst, ']')
}

func (f *framer) ContentType() string {
	if f.framing == dialect.SSE {
		return dialect.EventStream
	}
	return "application/json"
}

// KeepAlive writes blank lines, which suit both framings. Google's Go SDK fails on a comment, and
// on a stream that mixes two kinds of line end.
func (f *framer) KeepAlive(dst []byte) []byte {
	if f.crlf {
		return append(dst, "\r\n\r\n"...)
	}
	return append(dst, "\n\n"...)
}

func (r *renderer) Begin(dst []byte) []byte {
	var w jsondoc.Writer
	r.writeTail(&w)
	r.tail = w.Buf
	return dst
}

func (r *renderer) Open(dst []byte, _ *dialect.Block) []byte { return dst }

// beginChunk starts a chunk with one part.
func (r *renderer) beginChunk(dst []byte, b *dialect.Block, text, signature jsondoc.Text) jsondoc.Writer {
	w := jsondoc.Writer{Buf: append(r.begin(dst), `{"candidates":[`...)}
	beginCandidate(&w)
	writePart(&w, b, text, signature)
	return w
}

func (r *renderer) chunk(dst []byte, b *dialect.Block, text, signature jsondoc.Text) []byte {
	w := r.beginChunk(dst, b, text, signature)
	endCandidate(&w, 0, new(dialect.Choice))
	return r.end(w.EndArray().Raw(r.tail).EndObject().Buf)
}

func (r *renderer) Delta(dst []byte, b *dialect.Block, text jsondoc.Text) []byte {
	if b.Kind == dialect.ToolCall {
		return dst // a call comes whole
	}
	return r.chunk(dst, b, text, nil)
}

func (r *renderer) Close(dst []byte, b *dialect.Block) []byte {
	for r.next++; &r.a.Blocks[r.next-1] != b; {
		r.next++
	}
	switch {
	case !r.hasPart(b):
	case b.Kind == dialect.ToolCall:
		dst = r.chunk(dst, b, b.Text, r.signature(r.a.Blocks[r.sealed:r.next-1], true))
		r.sealed = r.next
	case b.Kind == dialect.Media, b.Kind == dialect.Opaque:
		dst = r.chunk(dst, b, b.Text, nil)
	}
	return dst
}

func (r *renderer) Finish(dst []byte) []byte {
	w := r.beginChunk(dst, new(dialect.Block), nil, r.signature(r.a.Blocks[r.sealed:], false))
	endCandidate(&w, 0, &r.a.Choice)
	writeUsage(w.EndArray(), &r.a.Usage)
	return r.close(r.end(w.Raw(r.tail).EndObject().Buf))
}

// Relay keeps back the events from the finishing one on, and reframes those of a provider that did
// not use the caller's framing.
func (r *renderer) Relay(dst []byte, e *dialect.Event) []byte {
	if r.a.Complete {
		r.held = r.reframe(r.held, e)
		return dst
	}
	dst, r.held = append(dst, r.held...), nil // a further candidate has begun
	return r.reframe(dst, e)
}

func (r *renderer) reframe(dst []byte, e *dialect.Event) []byte {
	if e.Framing == r.framing {
		r.opened, r.verbatim = r.opened || e.JSON.Present(), true
		r.crlf = r.crlf || bytes.HasSuffix(e.Raw, []byte("\r\n"))
		return append(dst, e.Raw...)
	}
	if !e.JSON.Present() {
		return dst
	}
	return r.end(jsondoc.AppendCompact(r.begin(dst), e.Data))
}

// Release writes what Relay kept back.
func (r *renderer) Release(dst []byte) []byte {
	if len(r.held) == 0 {
		return dst
	}
	if dst, r.held = append(dst, r.held...), nil; r.verbatim {
		return dst
	}
	return r.close(dst)
}

// Fail writes the error as a last chunk. Gemini CLI takes such an event for an empty answer, and
// raises only bare JSON.
func (r *renderer) Fail(dst []byte, e *dialect.Error) []byte {
	if r.bareError {
		return Codec{}.AppendError(dst, e)
	}
	if bytes.HasPrefix(bytes.TrimSpace(r.held), []byte("[")) {
		r.opened = false // the bracket never went out
	}
	return r.close(r.end(Codec{}.AppendError(r.begin(dst), e)))
}
