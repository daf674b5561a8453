package guard

import (
	"bytes"
	"errors"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/weir-gateway/weir/internal/invalid"
)

const maxSchemaBytes = 64 << 10

func schemaRules(g *Guardrail, mistakes *invalid.Fields) []*rule {
	schema, err := compileSchema(g.Schema)
	if err != nil {
		mistakes.Add("schema", "%.300s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return []*rule{{judges: true, verbatim: true, reads: spoken, find: func(text []byte) []span {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			return verdictOn(text, "not_json")
		}
		if schema.Validate(document) != nil { // its message quotes the text
			return verdictOn(text, "mismatch")
		}
		return nil
	}}}
}

func compileSchema(source []byte) (*jsonschema.Schema, error) {
	if len(source) == 0 || len(source) > maxSchemaBytes {
		return nil, errors.New("is required, and may be 64 KiB long")
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if quoted, ok := document.(string); ok {
		document, err = jsonschema.UnmarshalJSON(strings.NewReader(quoted))
	}
	if err != nil {
		return nil, err
	}
	const location = "weir:///schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // of no scheme, so that a $ref reads neither files nor the network
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}
