package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A document is a request body under inspection. It keeps the first flaw that is found, so that
// checks can be written one after another without handling errors.
type document struct {
	flaw    *flaw
	lenient bool // unknown fields are let through
	proto   bool // protobuf's JSON: names in snake case too, numbers in strings, one item for a list
}

// A flaw is a reason to refuse a request. Each family words it in its own way.
type flaw struct {
	kind    flawKind
	path    string // such as messages[0].role
	message string
	code    string // where the provider has one for this flaw
	status  int    // if not the family's usual one
}

type flawKind int

const (
	brokenRule flawKind = iota // the message is the provider's own
	malformed
	missingField
	unknownField
	wrongType
	wrongValue
)

// A node is a value in a document. An absent or null one reads as zero and passes every check
// but need.
type node struct {
	value any
	path  string
	doc   *document
}

func parse(body []byte) node {
	n := node{doc: &document{}}
	var root obj
	if err := json.Unmarshal(body, &root); err != nil || root == nil {
		n.report(flaw{kind: malformed, message: "the body is not a JSON object"})
	}
	n.value = root
	return n
}

func (n node) report(f flaw) {
	if n.doc.flaw == nil {
		f.path = n.path
		n.doc.flaw = &f
	}
}

// refuse reports a broken rule in the provider's own words.
func (n node) refuse(format string, args ...any) { n.refuseAs("", format, args...) }

func (n node) refuseAs(code, format string, args ...any) {
	n.report(flaw{code: code, message: fmt.Sprintf(format, args...)})
}

func (n node) notFound(format string, args ...any) {
	n.report(flaw{status: 404, message: fmt.Sprintf(format, args...)})
}

func (n node) expected(format string, args ...any) {
	n.report(flaw{kind: wrongValue, message: "expected " + fmt.Sprintf(format, args...)})
}

func (n node) exists() bool { return n.value != nil }

func (n node) isString() bool {
	_, ok := n.value.(string)
	return ok
}

func as[T any](n node, name string) T {
	v, ok := n.value.(T)
	if !ok && n.exists() {
		n.report(flaw{kind: wrongType, message: "expected " + name})
	}
	return v
}

func (n node) object() obj { return as[obj](n, "an object") }
func (n node) str() string { return as[string](n, "a string") }
func (n node) bool() bool  { return as[bool](n, "a boolean") }

func (n node) number() float64 {
	if s, ok := n.value.(string); ok && n.doc.proto {
		if f, err := strconv.ParseFloat(s, 64); err == nil {
			return f
		}
	}
	return as[float64](n, "a number")
}

// json returns the value encoded, or nothing if it is absent.
func (n node) json() string {
	if !n.exists() {
		return ""
	}
	return string(encode(n.value))
}

func (n node) get(name string) node {
	fields := n.object()
	value, ok := fields[name]
	if !ok && n.doc.proto {
		value = fields[snakeCase(name)]
	}
	return node{value, strings.TrimPrefix(n.path+"."+name, "."), n.doc}
}

func (n node) has(name string) bool { return n.get(name).exists() }

// need is get for a field that must be there if n is.
func (n node) need(name string) node {
	field := n.get(name)
	if n.exists() && !field.exists() {
		field.report(flaw{kind: missingField, message: "field required"})
	}
	return field
}

func (n node) keys() []string { return slices.Sorted(maps.Keys(n.object())) }

// only refuses every field that is not among the space-separated names.
func (n node) only(names string) node {
	for _, key := range n.keys() {
		if !n.doc.lenient && !among(key, names) && (!n.doc.proto || !among(key, snakeCase(names))) {
			n.get(key).report(flaw{kind: unknownField, message: "unknown field"})
		}
	}
	return n
}

func (n node) list() []node {
	if _, single := n.value.(obj); single && n.doc.proto {
		return []node{n}
	}
	values := as[[]any](n, "an array")
	items := make([]node, len(values))
	for i, v := range values {
		items[i] = node{v, fmt.Sprintf("%s[%d]", n.path, i), n.doc}
		if v == nil {
			items[i].report(flaw{kind: wrongType, message: "expected a value, but got null"})
		}
	}
	return items
}

// items is list for an array of bounded length.
func (n node) items(least, most int) []node {
	items := n.list()
	switch {
	case n.exists() && len(items) < least:
		n.expected("an array with minimum length %d", least)
	case len(items) > most:
		n.expected("an array with maximum length %d", most)
	}
	return items
}

// oneOf returns a string that must be among the space-separated values.
func (n node) oneOf(values string) string {
	s := n.str()
	if n.exists() && !among(s, values) {
		n.expected("one of '%s', but got '%s'", strings.Join(strings.Fields(values), "', '"), s)
	}
	return s
}

func (n node) matching(pattern *regexp.Regexp) string {
	s := n.str()
	if n.exists() && !pattern.MatchString(s) {
		n.expected("a string that matches the pattern '%s'", pattern)
	}
	return s
}

func (n node) between(least, most float64) float64 {
	f := n.number()
	if n.exists() && (f < least || f > most) {
		n.expected("a value from %.10g to %.10g, but got %.10g", least, most, f)
		return 0
	}
	return f
}

const unbounded = math.MaxInt32

func (n node) integer(least, most int) int {
	f := n.between(float64(least), float64(most))
	if f != math.Trunc(f) {
		n.report(flaw{kind: wrongType, message: "expected an integer"})
	}
	return int(f)
}

func among(word, words string) bool {
	for w := range strings.FieldsSeq(words) {
		if w == word {
			return true
		}
	}
	return false
}

func snakeCase(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// dotted writes a path as Python's validators do: messages.0.role.
var dotted = strings.NewReplacer("[", ".", "]", "").Replace
