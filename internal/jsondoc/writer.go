package jsondoc

import "strconv"

// A Writer appends compact JSON to Buf, placing the commas itself. Its methods chain:
//
//	w.Object().Key("role").Str("user").Key("content").Text(t).EndObject()
type Writer struct {
	Buf   []byte
	comma bool
}

// begin returns the buffer, with a comma if a value came before. Its callers store the buffer back
// just once, as each store costs a write barrier while the collector runs.
func (w *Writer) begin() []byte {
	if w.comma {
		return append(w.Buf, ',')
	}
	return w.Buf
}

// end stores the buffer after a whole value.
func (w *Writer) end(buf []byte) *Writer {
	w.Buf, w.comma = buf, true
	return w
}

// await stores the buffer where a value is to follow without a comma.
func (w *Writer) await(buf []byte) *Writer {
	w.Buf, w.comma = buf, false
	return w
}

// Object opens an object.
func (w *Writer) Object() *Writer { return w.await(append(w.begin(), '{')) }

// EndObject closes an object.
func (w *Writer) EndObject() *Writer { return w.end(append(w.Buf, '}')) }

// Array opens an array.
func (w *Writer) Array() *Writer { return w.await(append(w.begin(), '[')) }

// EndArray closes an array.
func (w *Writer) EndArray() *Writer { return w.end(append(w.Buf, ']')) }

// Key starts a member.
func (w *Writer) Key(key string) *Writer {
	return w.await(append(AppendEscaped(append(w.begin(), '"'), []byte(key)), '"', ':'))
}

// TextKey starts a member whose key comes from another document.
func (w *Writer) TextKey(key Text) *Writer {
	return w.await(append(append(append(w.begin(), '"'), key...), '"', ':'))
}

// Str writes s as a string.
func (w *Writer) Str(s string) *Writer { return w.Bytes([]byte(s)) }

// Bytes writes s as a string.
func (w *Writer) Bytes(s []byte) *Writer {
	return w.end(append(AppendEscaped(append(w.begin(), '"'), s), '"'))
}

// Text writes the parts as one string.
func (w *Writer) Text(parts ...Text) *Writer {
	buf := append(w.begin(), '"')
	for _, part := range parts {
		buf = append(buf, part...)
	}
	return w.end(append(buf, '"'))
}

// Raw writes a value that is JSON already.
func (w *Writer) Raw(value []byte) *Writer { return w.end(append(w.begin(), value...)) }

// Compact writes a value that is JSON already, without its white space.
func (w *Writer) Compact(value []byte) *Writer { return w.end(AppendCompact(w.begin(), value)) }

// Copy writes v as the member key, unless v is missing or null.
func (w *Writer) Copy(key string, v Value) *Writer {
	if v.Present() {
		w.Key(key).Raw(v.Raw())
	}
	return w
}

// Optional writes t as the member key, unless t is empty.
func (w *Writer) Optional(key string, t Text) *Writer {
	if len(t) > 0 {
		w.Key(key).Text(t)
	}
	return w
}

// Literal writes a value, or whole members, that the source code spells out.
func (w *Writer) Literal(json string) *Writer { return w.end(append(w.begin(), json...)) }

// Int writes a number.
func (w *Writer) Int(n int64) *Writer { return w.end(strconv.AppendInt(w.begin(), n, 10)) }

// Bool writes true or false.
func (w *Writer) Bool(b bool) *Writer { return w.Literal(strconv.FormatBool(b)) }

// Null writes null.
func (w *Writer) Null() *Writer { return w.Literal("null") }

// Quote returns s as a JSON string.
func Quote(s string) []byte {
	w := Writer{Buf: make([]byte, 0, len(s)+2)}
	return w.Str(s).Buf
}

// AppendCompact appends valid JSON without the white space between its tokens.
func AppendCompact(dst, src []byte) []byte {
	start := 0
	for i := 0; i < len(src); i++ {
		switch c := src[i]; {
		case c == '"':
			for i = nextSpecial(src, i+1); i < len(src) && src[i] != '"'; {
				i = nextSpecial(src, min(i+2, len(src)))
			}
		case isSpace(c):
			dst, start = append(dst, src[start:i]...), i+1
		}
	}
	return append(dst, src[start:]...)
}
