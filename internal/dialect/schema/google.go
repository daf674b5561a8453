package schema

import (
	"cmp"
	"strings"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// FromGoogle returns Google's variant of OpenAPI as JSON Schema.
func FromGoogle(s jsondoc.Value) jsondoc.Value {
	if s.Kind() != jsondoc.Object {
		return s
	}
	w := jsondoc.Writer{Buf: make([]byte, 0, len(s.Raw()))}
	writeStandard(&w, s)
	standard, _ := jsondoc.Parse(w.Buf) // one that is now too deep reads as missing
	return standard.Or(s)
}

// LooksGoogle reports whether what claims to be JSON Schema has Google's types, in capitals.
func LooksGoogle(s jsondoc.Value) bool {
	kind := s.Get("type").Text()
	return len(kind) > 0 && kind[0] < 'a'
}

var standardKeywords = map[string]string{
	"any_of": "anyOf", "min_items": "minItems", "max_items": "maxItems", "min_length": "minLength", "max_length": "maxLength",
	"min_properties": "minProperties", "max_properties": "maxProperties", "additional_properties": "additionalProperties",
	"property_ordering": "propertyOrdering", "defs": "$defs", "ref": "$ref",
}

// typeNames are in the order of their numbers, by which a client may give them.
var typeNames = []string{"type_unspecified", "string", "number", "integer", "boolean", "array", "object", "null"}

func typeOf(s jsondoc.Value) string {
	kind := s.Get("type")
	if n := kind.Int(); kind.Kind() == jsondoc.Number && n >= 0 && n < int64(len(typeNames)) {
		return typeNames[n]
	}
	return strings.ToLower(kind.Str())
}

func writeStandard(w *jsondoc.Writer, s jsondoc.Value) {
	nullable, kind := s.Get("nullable").Bool(), typeOf(s)
	w.Object()
	for key, v := range s.Members() {
		switch keyword := cmp.Or(standardKeywords[string(key.Bytes())], key.Str()); {
		case keyword == "nullable", keyword == "propertyOrdering", keyword == "type" && kind == typeNames[0]:
		case keyword == "type" && kind != "" && nullable:
			w.Key(keyword).Array().Str(kind).Str("null").EndArray()
		case keyword == "type" && kind != "":
			w.Key(keyword).Str(kind)
		case keyword == "enum" && v.Kind() == jsondoc.Array:
			writeEnum(w.Key(keyword), s, nullable)
		case keyword == "anyOf" && nullable:
			w.Key(keyword).Array()
			for alternative := range v.Items() {
				writeNested(w, direct, alternative, writeStandard)
			}
			w.Literal(`{"type":"null"}`).EndArray()
		case keyword == "$ref":
			w.Key(keyword).Str(strings.Replace(v.Str(), "#/defs/", "#/$defs/", 1))
		case strings.HasPrefix(keyword, "min"), strings.HasPrefix(keyword, "max"):
			writeUnquoted(w.Key(keyword), v)
		default:
			writeNested(w.Key(keyword), nestingOf([]byte(keyword)), v, writeStandard)
		}
	}
	w.EndObject()
}

// writeEnum writes values that Google has as strings, whatever their type.
func writeEnum(w *jsondoc.Writer, s jsondoc.Value, nullable bool) {
	numbers := typeOf(s) == "integer" || typeOf(s) == "number"
	w.Array()
	for value := range s.Get("enum").Items() {
		if numbers {
			writeUnquoted(w, value)
		} else {
			w.Raw(value.Raw())
		}
	}
	if nullable {
		w.Null()
	}
	w.EndArray()
}

func writeUnquoted(w *jsondoc.Writer, v jsondoc.Value) {
	if n, _ := jsondoc.Parse(v.Bytes()); n.Kind() == jsondoc.Number {
		v = n
	}
	w.Raw(v.Raw())
}
