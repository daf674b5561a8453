package jsondoc

import (
	"bytes"
	"encoding/hex"
	"unicode/utf16"
	"unicode/utf8"
)

// Text is the inside of a JSON string, escapes intact. It moves between documents without being
// decoded, and two Texts are joined by appending.
type Text []byte

// Escape returns s as Text.
func Escape[S string | []byte](s S) Text { return AppendEscaped(make([]byte, 0, len(s)), []byte(s)) }

// AppendEscaped appends s to dst, escaping only what JSON demands.
func AppendEscaped(dst, s []byte) []byte {
	for {
		i := nextSpecial(s, 0)
		dst = append(dst, s[:i]...)
		if i == len(s) {
			return dst
		}
		if letter := escapes[s[i]]; letter != 0 {
			dst = append(dst, '\\', letter)
		} else {
			dst = hex.AppendEncode(append(dst, `\u00`...), s[i:i+1])
		}
		s = s[i+1:]
	}
}

// String decodes t.
func (t Text) String() string {
	if bytes.IndexByte(t, '\\') < 0 {
		return string(t)
	}
	return string(t.AppendDecoded(make([]byte, 0, len(t))))
}

// AppendDecoded appends the characters that t stands for. Half a surrogate pair becomes U+FFFD.
func (t Text) AppendDecoded(dst []byte) []byte {
	for {
		i := bytes.IndexByte(t, '\\')
		if i < 0 || i == len(t)-1 {
			return append(dst, t...)
		}
		dst, t = append(dst, t[:i]...), t[i:]
		r, ok := readHexEscape(t)
		if !ok {
			dst, t = append(dst, unescapes[t[1]]), t[2:]
			continue
		}
		t = t[hexEscapeSize:]
		if utf16.IsSurrogate(r) {
			low, _ := readHexEscape(t)
			if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
				t = t[hexEscapeSize:]
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
}

const hexEscapeSize = len(`\u0000`)

var (
	escapes   = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}
	unescapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}
)

func readHexEscape(b []byte) (rune, bool) {
	if len(b) < hexEscapeSize || b[0] != '\\' || b[1] != 'u' {
		return 0, false
	}
	var unit [2]byte
	_, err := hex.Decode(unit[:], b[2:hexEscapeSize])
	return rune(unit[0])<<8 | rune(unit[1]), err == nil
}
