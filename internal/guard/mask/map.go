package mask

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"iter"
	"maps"
)

// A Map holds the placeholders of one request. It is for one goroutine.
type Map struct {
	mac          hash.Hash
	sum          [sha256.Size]byte
	placeholders map[string]string // by value
	values       map[string]string // by placeholder
}

// NewMap returns an empty map for the caller that this key belongs to.
func NewMap(key []byte) *Map {
	return &Map{mac: hmac.New(sha256.New, key), placeholders: map[string]string{}, values: map[string]string{}}
}

// Expect makes room in an empty map for about n values.
func (m *Map) Expect(n int) {
	m.placeholders, m.values = make(map[string]string, n), make(map[string]string, n)
}

// Digest returns the caller's keyed hash of data, which is valid until the next call on m.
func (m *Map) Digest(data []byte) []byte {
	m.mac.Reset()
	m.mac.Write(data)
	return m.mac.Sum(m.sum[:0])
}

// Usual returns the placeholder that a value gets unless another value has it. It adds nothing to m.
func (m *Map) Usual(label string, value []byte) string { return m.spell(label, value, usualDigits) }

// Pseudonym returns the start of that, which names a value in the log and restores nothing.
func (m *Map) Pseudonym(label string, value []byte) string { return m.spell(label, value, shortDigits) }

func (m *Map) spell(label string, value []byte, digits int) string {
	text := append(append(append(make([]byte, 0, maxSize), '['), label...), '_')
	return string(append(hex.AppendEncode(text, m.Digest(value)[:digits/2]), ']'))
}

// Mask returns the placeholder of a value, which keeps the label that it first came with. Of two
// values whose hashes start alike, the later gets the longer placeholder, so that a conversation
// which grows keeps those that it has.
func (m *Map) Mask(label string, value []byte) string {
	if placeholder, ok := m.placeholders[string(value)]; ok {
		return placeholder
	}
	placeholder, own := m.Usual(label, value), string(value)
	if other, taken := m.values[placeholder]; taken && other != own {
		placeholder = m.spell(label, value, longDigits)
	}
	m.placeholders[own], m.values[placeholder] = placeholder, own
	return placeholder
}

// Keep gives a value the placeholder that Mask gave it when this conversation was last sent.
func (m *Map) Keep(placeholder string, value []byte) {
	if _, ok := m.placeholders[string(value)]; !ok {
		own := string(value)
		m.placeholders[own], m.values[placeholder] = placeholder, own
	}
}

// Learn adds a placeholder that an earlier request of the same caller gave out.
func (m *Map) Learn(placeholder, value string) {
	if _, taken := m.values[placeholder]; !taken {
		m.values[placeholder] = value
	}
}

// Restore returns the value of a placeholder.
func (m *Map) Restore(placeholder []byte) (value string, ok bool) {
	value, ok = m.values[string(placeholder)]
	return value, ok
}

// All iterates over the masked values and their placeholders.
func (m *Map) All() iter.Seq2[string, string] { return maps.All(m.placeholders) }

// Has reports whether a value has been masked.
func (m *Map) Has(value string) bool { return m.placeholders[value] != "" }
