package texts

import (
	"bytes"
	"encoding/hex"
	"slices"
	"sort"
	"strings"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// A Decoding is a text with JSON's escapes decoded, and the way back to where each byte came from.
type Decoding struct {
	Text   []byte
	shifts []shift
	buffer []byte
}

// A shift gives the offsets, in the text and in its source, of the end of an escape.
type shift struct{ text, source int32 }

// Unescape decodes src, in the memory of the last decoding. A backslash that starts no escape stays.
func (d *Decoding) Unescape(src []byte) {
	d.keep(src)
	i := bytes.IndexByte(src, '\\')
	if i < 0 {
		return
	}
	text, at := slices.Grow(d.buffer[:0], len(src)), 0
	for ; i >= 0; i = bytes.IndexByte(src[at:], '\\') {
		end := at + i + escapeSize(src[at+i:])
		text = jsondoc.Text(src[at+i : end]).AppendDecoded(append(text, src[at:at+i]...))
		d.shifts, at = append(d.shifts, shift{int32(len(text)), int32(end)}), end
	}
	text = append(text, src[at:]...)
	d.Text, d.buffer = text, text
}

// keep makes d the decoding that changes nothing.
func (d *Decoding) keep(src []byte) { d.Text, d.shifts = src, d.shifts[:0] }

const unitSize = len(`\u0000`)

// escapeSize measures the escape that starts b. A surrogate pair is one.
func escapeSize(b []byte) int {
	if len(b) > 1 && strings.IndexByte(`n"\/bfrt`, b[1]) >= 0 {
		return 2
	}
	high, ok := highByte(b)
	if !ok {
		return 1
	}
	if low, _ := highByte(b[unitSize:]); high&0xfc == 0xd8 && low&0xfc == 0xdc {
		return 2 * unitSize
	}
	return unitSize
}

// highByte returns the upper half of the UTF-16 unit whose escape starts b.
func highByte(b []byte) (byte, bool) {
	var unit [2]byte
	if len(b) < unitSize || b[0] != '\\' || b[1] != 'u' {
		return 0, false
	}
	if _, err := hex.Decode(unit[:], b[2:unitSize]); err != nil {
		return 0, false
	}
	return unit[0], true
}

// Source returns the offset in the source of the character at this offset of the text.
func (d *Decoding) Source(at int) int {
	i := sort.Search(len(d.shifts), func(i int) bool { return int(d.shifts[i].text) > at })
	if i == 0 {
		return at
	}
	return int(d.shifts[i-1].source-d.shifts[i-1].text) + at
}
