// Package schema adapts JSON Schemas to what each provider takes. Key order is kept, since models
// write properties in the order that they are declared.
package schema

import (
	"iter"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// nesting says how a keyword holds further schemas.
type nesting uint8

const (
	none   nesting = iota
	direct         // one, or a list of them
	named          // an object of them
)

func nestingOf(keyword []byte) nesting {
	switch string(keyword) {
	case "items", "prefixItems", "anyOf", "any_of", "oneOf", "allOf", "not", "additionalProperties":
		return direct
	case "properties", "$defs", "definitions", "defs":
		return named
	}
	return none
}

// all iterates over a schema and every schema within it.
func all(root jsondoc.Value) iter.Seq[jsondoc.Value] {
	return func(yield func(jsondoc.Value) bool) { walk(root, yield) }
}

func walk(s jsondoc.Value, yield func(jsondoc.Value) bool) bool {
	for item := range s.Items() {
		if !walk(item, yield) {
			return false
		}
	}
	if s.Kind() == jsondoc.Object && !yield(s) {
		return false
	}
	for key, v := range s.Members() {
		switch nestingOf(key.Bytes()) {
		case direct:
			if !walk(v, yield) {
				return false
			}
		case named:
			for _, member := range v.Members() {
				if !walk(member, yield) {
					return false
				}
			}
		}
	}
	return true
}

// writeNested writes a keyword's value, each schema in it by way of write.
func writeNested(w *jsondoc.Writer, how nesting, v jsondoc.Value, write func(*jsondoc.Writer, jsondoc.Value)) {
	switch {
	case how == direct && v.Kind() == jsondoc.Object:
		write(w, v)
	case how == direct && v.Kind() == jsondoc.Array:
		w.Array()
		for item := range v.Items() {
			writeNested(w, direct, item, write)
		}
		w.EndArray()
	case how == named && v.Kind() == jsondoc.Object:
		w.Object()
		for key, member := range v.Members() {
			writeNested(w.TextKey(key.Text()), direct, member, write)
		}
		w.EndObject()
	default:
		w.Raw(v.Raw())
	}
}

func isObject(s jsondoc.Value) bool {
	kind := s.Get("type")
	for alternative := range kind.Items() {
		if alternative.Is("object") {
			return true
		}
	}
	return kind.Is("object") || !kind.Present() && s.Get("properties").Present()
}

// WriteParameters writes the schema of a function's parameters, which may be missing. Providers
// demand that it say that it is an object, and OpenAI that it list properties.
func WriteParameters(w *jsondoc.Writer, s jsondoc.Value) {
	typed, listed := s.Get("type").Present(), s.Get("properties").Present()
	if typed && listed {
		w.Raw(s.Raw())
		return
	}
	if w.Object(); !typed {
		w.Literal(`"type":"object"`)
	}
	if !listed {
		w.Literal(`"properties":{}`)
	}
	for key, v := range s.Members() {
		if v.Present() {
			w.TextKey(key.Text()).Raw(v.Raw())
		}
	}
	w.EndObject()
}

// StrictForOpenAI reports whether OpenAI can enforce s: every object is closed and requires all its
// properties, and no keyword is one that it refuses.
func StrictForOpenAI(root jsondoc.Value) bool {
	for s := range all(root) {
		if s.Get("allOf").Or(s.Get("oneOf")).Or(s.Get("not")).Or(s.Get("if")).Present() {
			return false
		}
		if isObject(s) && (!isClosed(s) || !s.Get("properties").Present() || s.Get("required").Len() != s.Get("properties").Len()) {
			return false
		}
	}
	return root.Get("type").Is("object")
}

func isClosed(s jsondoc.Value) bool {
	extra := s.Get("additionalProperties")
	return extra.Kind() == jsondoc.Bool && !extra.Bool()
}
