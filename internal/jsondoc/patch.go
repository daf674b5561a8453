package jsondoc

import (
	"bytes"
	"cmp"
	"slices"
)

// A Patch collects edits to one document and leaves every other byte as it is. Edits must not
// overlap. The zero Patch is empty and ready.
type Patch struct {
	edits []edit
}

type edit struct {
	start, end uint32
	with       []byte // nil removes a member or element, and one comma with it
	added      bool   // a new member, which may need a comma before it
}

// Empty reports whether p changes nothing.
func (p *Patch) Empty() bool { return len(p.edits) == 0 }

// Replace puts the JSON value raw in the place of v.
func (p *Patch) Replace(v Value, raw []byte) {
	p.edits = append(p.edits, edit{start: v.node().start, end: v.node().end, with: raw})
}

// Set gives an object's member the JSON value raw, adding it at the end if it is new.
func (p *Patch) Set(object Value, key string, raw []byte) {
	if v := object.Get(key); v.Kind() != Missing {
		p.Replace(v, raw)
		return
	}
	var w Writer
	brace := object.node().end - 1
	p.edits = append(p.edits, edit{start: brace, end: brace, with: w.Key(key).Raw(raw).Buf, added: true})
}

// Delete removes an object's member, if it is there.
func (p *Patch) Delete(object Value, key string) {
	if v := object.Get(key); v.Kind() != Missing {
		p.DeleteMember(v)
	}
}

// DeleteMember removes the member whose value is v, without a search for it.
func (p *Patch) DeleteMember(v Value) {
	p.edits = append(p.edits, edit{start: v.doc.nodes[v.at-1].start, end: v.node().end})
}

// Remove takes an element out of its array.
func (p *Patch) Remove(element Value) { p.Replace(element, nil) }

// Append appends v to dst with the edits made. They must all lie within v.
func (p *Patch) Append(dst []byte, v Value) []byte {
	slices.SortStableFunc(p.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	doc, at := v.doc, int(v.node().start)
	for _, e := range p.edits {
		dst = append(dst, doc.src[at:e.start]...)
		at = int(e.end)
		written := bytes.TrimRight(dst, " \t\r\n")
		switch {
		case e.added && !bytes.HasSuffix(written, []byte("{")):
			dst = append(dst, ',')
		case e.with == nil && doc.peek(doc.skipSpace(at)) == ',':
			at = doc.skipSpace(at) + 1
		case e.with == nil:
			dst = bytes.TrimSuffix(written, []byte(","))
		}
		dst = append(dst, e.with...)
	}
	return append(dst, doc.src[at:v.node().end]...)
}
