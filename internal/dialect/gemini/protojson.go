package gemini

import (
	"bytes"
	"iter"
	"strconv"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Google reads JSON as protocol buffers: a key may be in snake_case, a list of one may lack its
// brackets, a number may be quoted, and an enumeration may be a number.

// camel returns a key in camelCase.
func camel(key jsondoc.Value) []byte {
	name := key.Bytes()
	if bytes.IndexByte(name, '_') < 0 {
		return name
	}
	out, raise := make([]byte, 0, len(name)), false
	for _, c := range name {
		if raise && c-'a' < 26 {
			c -= 'a' - 'A'
		}
		if raise = c == '_'; !raise {
			out = append(out, c)
		}
	}
	return out
}

// get returns a member in either spelling.
func get(v jsondoc.Value, name string) jsondoc.Value {
	for key, member := range v.Members() {
		if string(camel(key)) == name {
			return member
		}
	}
	return jsondoc.Value{}
}

// each iterates over a repeated field.
func each(v jsondoc.Value) iter.Seq[jsondoc.Value] {
	return func(yield func(jsondoc.Value) bool) {
		if v.Present() && v.Kind() != jsondoc.Array {
			yield(v)
			return
		}
		for item := range v.Items() {
			if !yield(item) {
				return
			}
		}
	}
}

func integer(v jsondoc.Value) int64 {
	if v.Kind() != jsondoc.String {
		return v.Int()
	}
	n, _ := strconv.ParseFloat(v.Str(), 64) // what is no number, the provider refuses
	return int64(max(-1, min(n, 1<<53)))
}

// enum returns the name of a value. names lists those whose numbers matter, in order from 0.
func enum(v jsondoc.Value, names ...string) string {
	if n := v.Int(); v.Kind() == jsondoc.Number && n >= 0 && n < int64(len(names)) {
		return names[n]
	} else if v.Kind() == jsondoc.Number {
		return "OTHER"
	}
	return string(bytes.ToUpper(v.Bytes()))
}
