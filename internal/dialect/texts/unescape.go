package texts

import (
	"bytes"
	"encoding/hex"
	"sort"
	"strings"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// A Decoding is a text with JSON's escapes decoded, and the way back to where each byte came from.
type Decoding struct {
	Text   []byte
	shifts []shift
}

// A shift gives the offsets, in the text and in its source, of the end of an escape.
type shift struct{ text, source int32 }

// Unescape decodes src. A backslash that starts no escape stays.
func Unescape(src []byte) Decoding {
	escapes := bytes.Count(src, []byte{'\\'})
	if escapes == 0 {
		return Decoding{Text: src}
	}
	d := Decoding{make([]byte, 0, len(src)), make([]shift, 0, escapes)}
	for at := 0; ; {
		i := bytes.IndexByte(src[at:], '\\')
		if i < 0 {
			d.Text = append(d.Text, src[at:]...)
			return d
		}
		end := at + i + escapeSize(src[at+i:])
		d.Text = jsondoc.Text(src[at+i : end]).AppendDecoded(append(d.Text, src[at:at+i]...))
		d.shifts, at = append(d.shifts, shift{int32(len(d.Text)), int32(end)}), end
	}
}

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
