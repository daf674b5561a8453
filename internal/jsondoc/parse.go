// Package jsondoc reads a JSON document in one pass and hands out its values as slices of the
// original bytes. Policy, guardrails and translation all walk the same index, so a long prompt is
// scanned once and never decoded, and a patched request keeps the caller's bytes and key order.
package jsondoc

import (
	"fmt"
	"math"
	"unicode/utf8"

	simd "github.com/segmentio/asm/utf8"
)

// Limits on a document's shape. They lie far above real use and bound the index's memory.
const (
	MaxDepth  = 256
	MaxValues = 8 << 20
	// MaxStrictValues is more than any model's context has tokens.
	MaxStrictValues = 2 << 20
)

// A SyntaxError says what is wrong with a document, and where.
type SyntaxError struct {
	Offset int
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s at byte %d", e.Reason, e.Offset) }

// node locates one value or key. A container's children follow it directly.
type node struct {
	start, end uint32
	next       uint32 // the first node that is not a descendant
	kind       Kind
	escaped    bool // a string with a backslash in it
}

// A Doc is a reusable index over one document. Parsing again invalidates its earlier values.
type Doc struct {
	src    []byte
	nodes  []node
	strict bool
	sparse bool // arrays of numbers are not indexed
}

// Parse indexes src, which must stay unchanged while the values are in use.
func (d *Doc) Parse(src []byte) (Value, error) {
	d.strict, d.sparse = false, false
	return d.parse(src)
}

// ParseVectors is Parse for documents of embeddings, whose index would outweigh them. An array that
// starts with a number is checked, but has only its Raw bytes and no elements.
func (d *Doc) ParseVectors(src []byte) (Value, error) {
	d.strict, d.sparse = false, true
	return d.parse(src)
}

// ParseStrict is Parse for untrusted requests. It also refuses invalid UTF-8 and duplicate keys,
// which Weir and a provider might read differently.
func (d *Doc) ParseStrict(src []byte) (Value, error) {
	if !simd.Valid(src) {
		return Value{}, &SyntaxError{firstInvalidRune(src), "invalid UTF-8"}
	}
	d.strict, d.sparse = true, false
	return d.parse(src)
}

// Parse indexes src with a Doc of its own.
func Parse(src []byte) (Value, error) { return new(Doc).Parse(src) }

// Release drops the document and any outsized index, so that d can rest in a pool.
func (d *Doc) Release() {
	d.src = nil
	if cap(d.nodes) > 1<<14 {
		d.nodes = nil
	}
}

func (d *Doc) parse(src []byte) (Value, error) {
	if uint64(len(src)) > math.MaxUint32 {
		return Value{}, &SyntaxError{0, "document of more than 4 GiB"}
	}
	d.src, d.nodes = src, d.nodes[:0]
	i, err := d.value(d.skipSpace(0), 0)
	if err != nil {
		return Value{}, err
	}
	if i = d.skipSpace(i); i < len(src) {
		return Value{}, d.unexpected(i, "the end of the document")
	}
	return Value{d, 0}, nil
}

// value indexes the value that starts at i and returns the offset after it.
func (d *Doc) value(i, depth int) (end int, err error) {
	at := len(d.nodes)
	if at >= MaxStrictValues && (d.strict || at >= MaxValues) {
		return 0, &SyntaxError{i, fmt.Sprintf("more than %d values", at)}
	}
	d.nodes = append(d.nodes, node{})
	kind, escaped := Number, false
	switch d.peek(i) {
	case '"':
		kind = String
		end, escaped, err = d.scanString(i + 1)
	case '{':
		kind = Object
		end, err = d.container(i+1, depth+1, '}')
	case '[':
		kind = Array
		end, err = d.container(i+1, depth+1, ']')
		if d.sparse && len(d.nodes) > at+1 && d.nodes[at+1].kind == Number {
			d.nodes = d.nodes[:at+1]
		}
	case 't':
		kind = Bool
		end, err = d.scanWord(i, "true")
	case 'f':
		kind = Bool
		end, err = d.scanWord(i, "false")
	case 'n':
		kind = Null
		end, err = d.scanWord(i, "null")
	default:
		end, err = d.scanNumber(i)
	}
	n := &d.nodes[at] // set in place: copying a node that was just put together stalls the processor
	n.start, n.end, n.next, n.kind, n.escaped = uint32(i), uint32(end), uint32(len(d.nodes)), kind, escaped
	if err == nil && kind == Object && d.strict && !d.keysDiffer(uint32(at)) {
		err = Value{d, uint32(at)}.checkKeys()
	}
	return end, err
}

func (d *Doc) container(i, depth int, closer byte) (end int, err error) {
	if depth > MaxDepth {
		return 0, &SyntaxError{i - 1, fmt.Sprintf("nesting deeper than %d levels", MaxDepth)}
	}
	if i = d.skipSpace(i); d.peek(i) == closer {
		return i + 1, nil
	}
	for {
		if closer == '}' {
			if i, err = d.key(i); err != nil {
				return 0, err
			}
		}
		if i, err = d.value(i, depth); err != nil {
			return 0, err
		}
		switch i = d.skipSpace(i); d.peek(i) {
		case ',':
			i = d.skipSpace(i + 1)
		case closer:
			return i + 1, nil
		default:
			return 0, d.unexpected(i, fmt.Sprintf("',' or %q", closer))
		}
	}
}

// key indexes a member's name and returns the offset of its value.
func (d *Doc) key(i int) (int, error) {
	if d.peek(i) != '"' {
		return 0, d.unexpected(i, "a key in double quotes")
	}
	i, err := d.value(i, 0)
	if err != nil {
		return 0, err
	}
	if i = d.skipSpace(i); d.peek(i) != ':' {
		return 0, d.unexpected(i, "':'")
	}
	return d.skipSpace(i + 1), nil
}

// keysDiffer clears most objects at a glance, by each key's length and first byte. False proves nothing.
func (d *Doc) keysDiffer(object uint32) bool {
	var seen uint64
	for at, end := object+1, d.nodes[object].next; at < end; at = d.nodes[at+1].next {
		key := &d.nodes[at]
		bit := uint64(1) << ((7*(key.end-key.start) + uint32(d.src[key.start+1])) % 64)
		if key.escaped || seen&bit != 0 {
			return false
		}
		seen |= bit
	}
	return true
}

// checkKeys refuses an object that names a key twice, however the two are escaped.
func (v Value) checkKeys() error {
	var (
		few  [16][]byte // most objects are small enough to compare pairwise
		many map[string]bool
		n    int
	)
	for key := range v.Members() {
		name := key.Bytes()
		twice := many[string(name)]
		for _, earlier := range few[:n] {
			twice = twice || string(earlier) == string(name)
		}
		switch {
		case twice:
			return &SyntaxError{int(key.node().start), fmt.Sprintf("duplicate key %.64q", name)}
		case n < len(few):
			few[n] = name
			n++
		case many == nil:
			many = map[string]bool{string(name): true}
		default:
			many[string(name)] = true
		}
	}
	return nil
}

func (d *Doc) unexpected(i int, want string) error {
	if i >= len(d.src) {
		return &SyntaxError{len(d.src), "expected " + want + " but the document ends"}
	}
	r, _ := utf8.DecodeRune(d.src[i:])
	return &SyntaxError{i, fmt.Sprintf("expected %s but found %q", want, r)}
}

func firstInvalidRune(b []byte) int {
	i := 0
	for i < len(b) {
		r, size := utf8.DecodeRune(b[i:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		i += size
	}
	return i
}
