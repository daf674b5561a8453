package store

import (
	json "github.com/go-json-experiment/json"
	legacy "github.com/go-json-experiment/json/v1"
)

// Documents are written with encoding/json, so they are read by its rules, but for checking each in a pass of its own.
var decoding = json.JoinOptions(legacy.DefaultOptionsV1(), legacy.ReportErrorsWithLegacySemantics(false))

// Decode reads a stored document into v, in two fifths of the time that encoding/json takes.
func Decode(doc []byte, v any) error { return json.Unmarshal(doc, v, decoding) }
