package sim

import (
	"iter"
	"math"
	"slices"
	"strings"
)

const (
	exampleDepth  = 8    // below it optional properties and items are left out, which ends recursion
	exampleValues = 2000 // bounds the work that a schema can ask for

	longestSchemaPath = 2000 // bytes
)

var formatExamples = map[string]string{
	"date-time": "2027-01-01T00:00:00Z", "date": "2027-01-01", "time": "00:00:00Z", "duration": "PT1S",
	"email": "simulated@example.com", "uri": "https://example.com/simulated", "hostname": "example.com",
	"uuid": "00000000-0000-4000-8000-000000000000", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
}

// example returns JSON that fits a JSON Schema, or Google's variant of one. It does not attempt
// patterns.
func example(schema any) string {
	root := node{value: schema, doc: &document{proto: true}}
	g := generator{root: root, budget: exampleValues}
	v := g.value(root, 0)
	if s, ok := v.(string); ok {
		return strings.Trim(string(encode([]string{s})), "[]")
	}
	return string(encode(v))
}

type generator struct {
	root   node
	budget int
}

func (g *generator) value(s node, depth int) any {
	if g.budget--; g.budget < 0 {
		return nil
	}
	choices := slices.Concat(s.get("anyOf").list(), s.get("oneOf").list(), s.get("allOf").list())
	switch enum := s.get("enum").list(); {
	case s.has("$ref"):
		return g.value(g.resolve(s.get("$ref").str()), depth+1)
	case s.has("const"):
		return s.get("const").value
	case len(enum) > 0:
		return enum[0].value
	case len(choices) > 0 && depth > exampleDepth:
		return g.value(choices[len(choices)-1], depth+1) // by custom, the last is null
	case len(choices) > 0:
		return g.value(choices[0], depth+1)
	}
	switch schemaType(s) {
	case "string":
		return exampleString(s)
	case "integer":
		return math.Ceil(exampleNumber(s))
	case "number":
		return exampleNumber(s)
	case "boolean":
		return true
	case "null":
		return nil
	case "array":
		return g.array(s, depth+1)
	}
	return g.object(s, depth+1)
}

func (g *generator) resolve(ref string) node {
	n := g.root
	for _, name := range strings.Split(ref, "/")[1:] {
		n = n.get(name)
	}
	return n
}

func (g *generator) object(s node, depth int) obj {
	o, properties := obj{}, s.get("properties")
	for _, name := range properties.keys() {
		if depth <= exampleDepth || requires(s, name) {
			o[name] = g.value(properties.get(name), depth)
		}
	}
	return o
}

func (g *generator) array(s node, depth int) []any {
	items := []any{}
	for _, item := range s.get("prefixItems").list() {
		items = append(items, g.value(item, depth))
	}
	n := s.get("minItems").integer(0, exampleValues)
	if depth <= exampleDepth && (!s.has("maxItems") || s.get("maxItems").number() > 0) {
		n = max(n, 1)
	}
	for len(items) < n && g.budget > 0 {
		items = append(items, g.value(s.get("items"), depth))
	}
	return items
}

func exampleString(s node) string {
	if text, ok := formatExamples[s.get("format").str()]; ok {
		return text
	}
	text := "simulated"
	text += strings.Repeat(".", max(0, s.get("minLength").integer(0, exampleValues)-len(text)))
	if s.has("maxLength") {
		text = clip(text, s.get("maxLength").integer(0, unbounded))
	}
	return text
}

func exampleNumber(s node) float64 {
	least, most := math.Inf(-1), math.Inf(1)
	for _, name := range []string{"minimum", "exclusiveMinimum"} {
		if s.has(name) {
			least = s.get(name).number()
		}
	}
	for _, name := range []string{"maximum", "exclusiveMaximum"} {
		if s.has(name) {
			most = s.get(name).number()
		}
	}
	for _, n := range []float64{1, least + 1, most - 1} {
		if least < n && n < most {
			return n
		}
	}
	if middle := least/2 + most/2; !math.IsInf(middle, 0) && !math.IsNaN(middle) {
		return middle
	}
	return 0
}

// schemaType returns a schema's type in lower case, the first if it has several.
func schemaType(s node) string {
	t := s.get("type").value
	if several, ok := t.([]any); ok && len(several) > 0 {
		t = several[0]
	}
	name, _ := t.(string)
	return strings.ToLower(name)
}

func requires(s node, property string) bool {
	return slices.ContainsFunc(s.get("required").list(), func(n node) bool { return n.value == property })
}

// subschemas yields a schema and every schema within it.
func subschemas(root node) iter.Seq[node] {
	return func(yield func(node) bool) {
		for queue := []node{root}; len(queue) > 0; queue = queue[1:] {
			s := queue[0]
			if _, ok := s.value.(obj); !ok {
				continue
			}
			if len(s.path) > longestSchemaPath {
				root.refuse("The schema is nested too deeply.")
				return
			}
			if !yield(s) {
				return
			}
			for _, name := range []string{"properties", "$defs", "definitions"} {
				for _, key := range s.get(name).keys() {
					queue = append(queue, s.get(name).get(key))
				}
			}
			for _, name := range []string{"anyOf", "oneOf", "allOf"} {
				queue = append(queue, s.get(name).list()...)
			}
			queue = append(queue, s.get("items"))
		}
	}
}

// firstOf returns the first of the space-separated fields that n has.
func firstOf(n node, names string) string {
	for name := range strings.FieldsSeq(names) {
		if n.has(name) {
			return name
		}
	}
	return ""
}

// isOpen reports whether a schema is for an object that may have properties it does not name.
func isOpen(s node) bool {
	return schemaType(s) == "object" && s.get("additionalProperties").value != false
}
