package dialect

import (
	"bytes"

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
