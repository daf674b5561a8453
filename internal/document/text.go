package document

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// readText leaves a table's cells as they are written, so that no number or date can be misread.
func (d *Document) readText(name string, data []byte) error {
	text, _, err := transform.String(encoding.BOMOverride(transform.Nop), string(data))
	extension := strings.ToLower(path.Ext(name))
	switch binary := err != nil || isBinary(text); {
	case binary && slices.Contains([]string{".pdf", ".docx", ".pptx", ".xlsx"}, extension):
		return errDamaged
	case binary && slices.Contains([]string{".csv", ".tsv", ".txt", ".md"}, extension):
		return notUTF8("The file is not UTF-8 text; it may be UTF-16 without a byte order mark.")
	case binary:
		return errUnknown
	case !utf8.ValidString(text): // which of the older encodings it is, nothing in the file says
		return notUTF8(fmt.Sprintf("Line %d of the file is not UTF-8, so its letters could be misread.", firstInvalidLine(text)))
	case len(text) > maxText:
		return errLong
	case extension == ".csv" || extension == ".tsv":
		d.Kind, d.MediaType, text = CSV, "text/csv", tidy(text)
		return d.add(Section{Text: text, Columns: columnsOf(text, separatorOf(text))})
	}
	d.Kind, d.MediaType = Text, "text/plain"
	return d.add(Section{Text: text})
}

func firstInvalidLine(text string) (number int) {
	for line := range strings.Lines(lineEnds.Replace(text)) {
		if number++; !utf8.ValidString(line) {
			break
		}
	}
	return number
}

// isBinary allows for the stray control character that exports have. Of random bytes, one in nine is one.
func isBinary(text string) bool {
	controls := 0
	for i := range len(text) {
		if c := text[i]; c < ' ' && c != '\x1b' && !unicode.IsSpace(rune(c)) {
			controls++
		}
	}
	return controls*50 > len(text)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\f", "\n", "\v", "\n", "\u2028", "\n", "\u2029", "\n",
	"ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl")

// tidy gives text one form, and drops what nobody sees but would split a word for search and for masking.
func tidy(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\u00a0' || r == '\u202f':
			return ' '
		case unicode.IsControl(r) || r == '\u00ad' || r == '\u200b' || r == '\ufeff' || r == '\ufffe':
			return -1
		}
		return r
	}, lineEnds.Replace(text))
	return strings.TrimRightFunc(strings.TrimLeft(norm.NFC.String(text), "\n"), unicode.IsSpace)
}
