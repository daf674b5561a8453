package document

import (
	"bytes"
	"fmt"
	"regexp"
)

// A Refusal tells a person why a file cannot be read, and what to do about it.
type Refusal struct{ Code, Message string }

func (r *Refusal) Error() string { return r.Message }

// ErrLarge is the refusal of a file above [MaxSize].
var ErrLarge = tooLarge("The file is larger than %d MiB. Split it, or save it with smaller pictures.", MaxSize>>20)

var (
	errLong    = tooLarge("The file holds more than %d MiB of text. Split it.", maxText>>20)
	errSlow    = &Refusal{"file_too_complex", "The file took more than a minute to read. Split it, or save it again."}
	errEmpty   = &Refusal{"file_empty", "The file holds no text."}
	errDamaged = &Refusal{"file_damaged", "The file is damaged or incomplete. Open it, save it again, and upload the new copy."}
	errLocked  = &Refusal{"file_encrypted", "The file is encrypted, with a password or a sensitivity label. Upload a copy without that protection."}
	errScanned = &Refusal{"file_scanned", "The PDF is scanned, or otherwise holds pictures of pages and no text. Run text recognition (OCR) on it first."}
	errLegacy  = &Refusal{"file_legacy", "The file is in an old Office format (.doc, .xls, .ppt or .msg). Save it as .docx, .xlsx, .pptx or PDF."}
	errUnknown = unsupported("This kind of file cannot be read. PDF, DOCX, PPTX, XLSX, CSV, text, PNG, JPEG, GIF and WebP can.")
)

func tooLarge(format string, args ...any) *Refusal {
	return &Refusal{"file_too_large", fmt.Sprintf(format, args...)}
}

func unsupported(message string) *Refusal { return &Refusal{"file_unsupported", message} }

func notUTF8(cause string) *Refusal {
	return &Refusal{"file_encoding", cause + ` Save it as UTF-8; in Excel, as "CSV UTF-8" or .xlsx.`}
}

var otherPicture = regexp.MustCompile(`(?s)^(II\*\x00|MM\x00\*|BM.{1,4}\x00{4}|\x00{3}.ftyp(hei[cx]|mif1|avif))`)

// refuseKnown names the formats that people often bring and that cannot be read.
func refuseKnown(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		// Office puts an encrypted document into its old container, as a stream of this name.
		if bytes.Contains(data, []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00")) {
			return errLocked
		}
		return errLegacy
	case bytes.HasPrefix(data, []byte(`{\rtf`)):
		return &Refusal{errLegacy.Code, "The file is in Rich Text Format. Save it as .docx or PDF."}
	case otherPicture.Match(data[:min(len(data), 16)]):
		return unsupported("Pictures in HEIC, AVIF, TIFF or BMP cannot be read. Save it as JPEG or PNG.")
	}
	return nil
}
