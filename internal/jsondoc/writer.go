package jsondoc

import "strconv"

// A Writer appends compact JSON to Buf, placing the commas itself. Its methods chain:
//
//	w.Object().Key("role").Str("user").Key("content").Text(t).EndObject()
type Writer struct {
	Buf   []byte
	comma bool
}

// begin separates a new value from the one before it.
func (w *Writer) begin() {
	if w.comma {
		w.Buf = append(w.Buf, ',')
	}
	w.comma = true
}

func (w *Writer) open(bracket byte) *Writer {
	w.begin()
	w.Buf, w.comma = append(w.Buf, bracket), false
	return w
}

func (w *Writer) close(bracket byte) *Writer {
	w.Buf, w.comma = append(w.Buf, bracket), true
	return w
}

// Object opens an object.
func (w *Writer) Object() *Writer { return w.open('{') }

// EndObject closes an object.
func (w *Writer) EndObject() *Writer { return w.close('}') }

// Array opens an array.
func (w *Writer) Array() *Writer { return w.open('[') }

// EndArray closes an array.
func (w *Writer) EndArray() *Writer { return w.close(']') }

// Key starts a member.
func (w *Writer) Key(key string) *Writer { return w.Str(key).colon() }

// TextKey starts a member whose key comes from another document.
func (w *Writer) TextKey(key Text) *Writer { return w.Text(key).colon() }

func (w *Writer) colon() *Writer {
	w.Buf, w.comma = append(w.Buf, ':'), false
	return w
}

// Str writes s as a string.
func (w *Writer) Str(s string) *Writer { return w.Bytes([]byte(s)) }

// Bytes writes s as a string.
func (w *Writer) Bytes(s []byte) *Writer {
	w.open('"')
	w.Buf = AppendEscaped(w.Buf, s)
	return w.close('"')
}

// Text writes the parts as one string.
func (w *Writer) Text(parts ...Text) *Writer {
	w.open('"')
	for _, part := range parts {
		w.Buf = append(w.Buf, part...)
	}
	return w.close('"')
}

// Raw writes a value that is JSON already.
func (w *Writer) Raw(value []byte) *Writer {
	w.begin()
	w.Buf = append(w.Buf, value...)
	return w
}

// Compact writes a value that is JSON already, without its white space.
func (w *Writer) Compact(value []byte) *Writer {
	w.begin()
	w.Buf = AppendCompact(w.Buf, value)
	return w
}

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
func (w *Writer) Literal(json string) *Writer { return w.Raw([]byte(json)) }

// Int writes a number.
func (w *Writer) Int(n int64) *Writer {
	w.begin()
	w.Buf = strconv.AppendInt(w.Buf, n, 10)
	return w
}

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
