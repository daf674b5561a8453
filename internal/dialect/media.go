package dialect

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// SplitDataURL takes apart a data URL in base64.
func SplitDataURL(url jsondoc.Text) (mime string, data jsondoc.Text, ok bool) {
	const longestHead = 256
	head, _, found := bytes.Cut(url[:min(len(url), longestHead)], []byte(";base64,"))
	if !found || !bytes.HasPrefix(head, []byte("data:")) {
		return "", nil, false
	}
	kind, _, _ := bytes.Cut(head[len("data:"):], []byte(";"))
	return jsondoc.Text(kind).String(), url[len(head)+len(";base64,"):], true
}

// WriteDataURL writes data, which is base64, as a data URL.
func WriteDataURL(w *jsondoc.Writer, mime string, data jsondoc.Text) {
	w.Text(jsondoc.Escape("data:"+mime+";base64,"), data)
}

// A File is an image, a document, or a recording: inline or at a URL.
type File struct {
	MIME      string
	Data, URL jsondoc.Text // Data is base64
	Name      jsondoc.Text
	Detail    jsondoc.Value // OpenAI's hint at an image's resolution
	Drawn     bool          // it is an image from an earlier answer
}

// FileAt returns the file at a URL, which may be a data URL. usual is its type if nothing tells.
func FileAt(url jsondoc.Text, usual string) *File {
	if mime, data, ok := SplitDataURL(url); ok {
		return &File{MIME: cmp.Or(mime, usual), Data: data}
	}
	name, _, _ := bytes.Cut(url, []byte("?"))
	return &File{MIME: TypeByName(name, usual), URL: url}
}

// TypeByName returns the type that a file's name stands for, or else usual.
func TypeByName(name jsondoc.Text, usual string) string {
	return cmp.Or(extensionTypes[strings.ToLower(path.Ext(string(name)))], usual)
}

// extensionTypes is a table of its own since package mime reads the host's, and equal input is to
// give equal bytes on every node.
var extensionTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp",
	".pdf": PDF, ".txt": "text/plain", ".md": "text/markdown", ".csv": "text/csv", ".html": "text/html",
	".mp3": "audio/mpeg", ".wav": "audio/wav", ".mp4": "video/mp4", ".webm": "video/webm",
	".json": "application/json", ".doc": "application/msword", ".xls": "application/vnd.ms-excel",
	".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
	".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// PDF is the one type of document that every family reads.
const PDF = "application/pdf"

// Feature returns what a model needs to read f.
func (f *File) Feature() Features { return MediaFeature(f.MIME) }

// WriteURL writes f as a URL: its own, or a data URL.
func (f *File) WriteURL(w *jsondoc.Writer) {
	if f.URL != nil {
		w.Text(f.URL)
	} else {
		WriteDataURL(w, f.MIME, f.Data)
	}
}

// FilePart returns f as a part. An inline text file becomes text, which every model reads.
func (p *Prompt) FilePart(f *File) Part {
	if f.URL != nil && !bytes.HasPrefix(f.URL, []byte("http")) || len(f.URL)+len(f.Data) == 0 {
		p.Refuse(f.Feature().String(), "only inline data and web addresses can be sent to it, not files that a provider stores")
	}
	if f.Data != nil && (strings.HasPrefix(f.MIME, "text/") || f.MIME == "application/json") {
		if text, err := base64.StdEncoding.DecodeString(f.Data.String()); err == nil && utf8.Valid(text) {
			return Document(f.Name, jsondoc.Escape(text))
		}
	}
	return Part{Kind: Media, File: f}
}

// Document returns a text under its title, if it has one.
func Document(title, text jsondoc.Text) Part {
	if len(title) > 0 {
		text = slices.Concat(title, Paragraph, text)
	}
	return Part{Text: text}
}

// RefuseFile ends the translation at a file that the target cannot take.
func (p *Prompt) RefuseFile(f *File) {
	how := " inline"
	if f.URL != nil {
		how = " by URL"
	}
	p.Refuse(f.Feature().String(), "it does not take "+clip(f.MIME)+how)
}

// StandardBase64 returns data in the standard alphabet, with padding. Google's API takes both, and
// its Python SDK sends the other.
func StandardBase64(data []byte) []byte {
	if bytes.IndexByte(data, '\\') >= 0 {
		data = jsondoc.Text(data).AppendDecoded(nil)
		data = jsondoc.Escape(bytes.Join(bytes.Fields(data), nil))
	}
	if bytes.IndexByte(data, '-') >= 0 || bytes.IndexByte(data, '_') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("-"), []byte("+")), []byte("_"), []byte("/"))
	}
	return append(slices.Clip(data), "==="[:(4-len(data)%4)%4]...)
}
