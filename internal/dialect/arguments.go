package dialect

import (
	"slices"
	"sync"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// docs holds indexes between uses, so that an open stream keeps none.
var docs = sync.Pool{New: func() any { return new(jsondoc.Doc) }}

func release(doc *jsondoc.Doc) {
	doc.Release()
	docs.Put(doc)
}

func isObject(src []byte) bool {
	doc := docs.Get().(*jsondoc.Doc)
	defer release(doc)
	v, _ := doc.Parse(src)
	return v.Kind() == jsondoc.Object
}

// WholeArguments reports whether a call's arguments so far are a complete object.
func WholeArguments(arguments jsondoc.Text) bool { return isObject(arguments.AppendDecoded(nil)) }

// WriteArguments writes as an object the arguments that a string holds. Models do write broken
// JSON, and a token limit cuts it: that is passed on under a key which says so.
func WriteArguments(w *jsondoc.Writer, arguments jsondoc.Text) {
	// Decoding into the spare room of the buffer, past where a comma may go, spares an allocation.
	w.Buf = slices.Grow(w.Buf, 1+len(arguments))
	switch decoded := arguments.AppendDecoded(w.Buf[len(w.Buf)+1 : len(w.Buf)+1]); {
	case isObject(decoded):
		w.Compact(decoded)
	case Blank(arguments):
		w.Literal("{}")
	default:
		w.Object().Key("malformed_arguments").Text(arguments).EndObject()
	}
}
