package guard

import (
	"slices"
	"sync"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/texts"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// A passage is one text of a request, with what has been found in it.
type passage struct {
	texts.View
	digest  digest
	history digest // of the request up to here
	// isAnswer says that Weir restored this text, and that restored are the values it put in.
	isAnswer bool
	restored []span

	marks []mark
	edits []texts.Edit
}

// A reading is the passages of one request. It is pooled, or a third of the time spent on a long
// conversation would go to the memory for its decoded text.
type reading struct {
	passages []passage
	size     int
}

var readings = sync.Pool{New: func() any { return new(reading) }}

const (
	maxPooledBody = 2 << 20
	// maxPassages bounds the memory of a reading: a passage takes some hundred bytes, however short.
	maxPassages = 200_000
)

// read decodes the texts of a request.
func read(name dialect.Name, body jsondoc.Value) (*reading, error) {
	found := texts.InRequest(name, body)
	if len(found) > maxPassages {
		return nil, dialect.Invalid("", "The request holds %d texts, and guardrails read at most %d.", len(found), maxPassages)
	}
	r := readings.Get().(*reading)
	r.passages, r.size = slices.Grow(r.passages[:0], len(found))[:len(found)], len(body.Raw())
	for i, t := range found {
		p := &r.passages[i]
		p.Read(t)
		p.digest, p.isAnswer, p.restored, p.marks, p.edits = digestOf(p.Plain), false, nil, p.marks[:0], p.edits[:0]
	}
	return r, nil
}

func (r *reading) release() {
	if r.size <= maxPooledBody {
		readings.Put(r)
	}
}
