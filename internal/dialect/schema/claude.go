package schema

import (
	"errors"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ForClaude returns s as a schema that Claude can enforce. Objects are closed, and bounds that it
// cannot enforce move into the description; loosened reports whether any did.
func ForClaude(root jsondoc.Value) (closed []byte, loosened bool, err error) {
	for s := range all(root) {
		if extra := s.Get("additionalProperties"); extra.Present() && !isClosed(s) {
			return nil, false, errors.New("it cannot enforce a schema with additionalProperties")
		}
		if isObject(s) && !isClosed(s) && !s.Get("properties").Present() { // closed, it could only be empty
			return nil, false, errors.New("it cannot enforce a free-form object; list the object's properties")
		}
		for key, v := range s.Members() {
			loosened = loosened || isBound(key, v)
		}
	}
	if !(references{root, map[string]bool{}}).end(root, 0) {
		return nil, false, errors.New("it cannot enforce a schema with recursive or external references")
	}
	var w jsondoc.Writer
	writeClosed(&w, root)
	return w.Buf, loosened, nil
}

func isBound(key, v jsondoc.Value) bool {
	switch string(key.Bytes()) {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "maxItems", "uniqueItems", "minProperties", "maxProperties":
		return true
	case "minItems":
		return v.Int() > 1
	}
	return false
}

func writeClosed(w *jsondoc.Writer, s jsondoc.Value) {
	description := slices.Clip(s.Get("description").Text())
	w.Object()
	for key, v := range s.Members() {
		switch {
		case key.Is("description"), key.Is("additionalProperties"):
		case isBound(key, v):
			description = append(append(append(description, " ("...), key.Text()...), ": "...)
			description = append(jsondoc.AppendEscaped(description, v.Raw()), ')')
		case key.Is("oneOf") && !s.Get("anyOf").Present():
			writeNested(w.Key("anyOf"), direct, v, writeClosed)
		default:
			writeNested(w.TextKey(key.Text()), nestingOf(key.Bytes()), v, writeClosed)
		}
	}
	if w.Optional("description", description); isObject(s) {
		w.Literal(`"additionalProperties":false`)
	}
	w.EndObject()
}

// references follows the references of a schema.
type references struct {
	root  jsondoc.Value
	ended map[string]bool // false while a reference is being followed
}

// end reports whether every reference in s leads, within the schema, to an end.
func (r references) end(s jsondoc.Value, depth int) bool {
	const most = 1024 // bounds the stack, and the searches for definitions
	for inner := range all(s) {
		ref := inner.Get("$ref").Str()
		ended, seen := r.ended[ref]
		if ref == "" || ended {
			continue
		}
		path, local := strings.CutPrefix(ref, "#/")
		if seen || !local || depth+len(r.ended) > most {
			return false
		}
		target := r.root
		for name := range strings.SplitSeq(path, "/") {
			target = target.Get(name)
		}
		if r.ended[ref] = false; !r.end(target, depth+1) {
			return false
		}
		r.ended[ref] = true
	}
	return true
}
