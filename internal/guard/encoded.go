package guard

import (
	"bytes"
	"net/url"
	"strings"

	"github.com/weir-gateway/weir/internal/guard/pii"
)

// encodings holds, by their plain form, the addresses and phone numbers that a request has percent-encoded.
// One that it also spells so outside a URL, as a test's source may, is empty: it must keep its bytes.
type encodings map[string]string

// inURL goes by the last byte before a value, so that a stream is judged as its whole would be.
func inURL(before []byte) bool {
	return len(before) > 0 && strings.IndexByte("=/:,;", before[len(before)-1]) >= 0
}

func (e *encodings) note(kind pii.Type, before, value []byte) {
	if kind != pii.Email && kind != pii.Phone || bytes.IndexByte(value, '%') < 0 {
		return
	}
	plain, err := url.PathUnescape(string(value))
	if err != nil {
		return
	}
	if *e == nil {
		*e = encodings{}
	}
	if _, known := (*e)[plain]; !inURL(before) {
		(*e)[plain] = ""
	} else if !known {
		(*e)[plain] = string(value)
	}
}

// spell decodes a value that came from a URL and is to stand outside one.
func (e encodings) spell(before []byte, value string) string {
	if len(e) == 0 || inURL(before) {
		return value
	}
	if plain, _ := url.PathUnescape(value); e[plain] == value {
		return plain
	}
	return value
}
