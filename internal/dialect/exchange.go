package dialect

import (
	"cmp"
	"net/http"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Exchange is one attempt: the caller's request made fit for one provider, and the answer brought
// back. Within one dialect the body is patched only where needed, and the answer is read while it
// is relayed byte for byte. Otherwise both are translated.
//
// Only Body refers to the request's bytes: drop it once it is sent. Whole, Feed and End return a
// *Failure for an error inside a 200, which they never relay. An Exchange is for one goroutine.
type Exchange struct {
	Outbound
	Native    bool
	Untouched bool // Body is the request's own, and not in scratch
	Answer    Answer

	caller    Caller
	provider  Provider
	renderer  Renderer
	operation Operation
	stored    bool
	limit     int

	aliases    aliases
	adopted    int // blocks that have been made the caller's
	vectorForm VectorForm
	inputs     int // to embed

	notes []Note
	noted int // of the answer's objects
	stream
}

// NewExchange prepares r for t, building the body in scratch. It refuses with an *Error, and returns
// ErrCannotCount for a Count that the provider cannot do.
func NewExchange(c Caller, p Provider, r *Request, t Target, scratch []byte) (*Exchange, error) {
	if counter, ok := p.(Counter); r.Operation == Count && (!ok || !counter.Counts(&t)) {
		return nil, ErrCannotCount
	}
	x := &Exchange{
		Outbound: Outbound{Body: scratch[:0]},
		Native:   c.Name() == p.Name(),
		Answer:   Answer{Origin: p.Name(), Seed: t.AnswerID, Created: t.Now, Model: t.Model},
		caller:   c, provider: p, operation: r.Operation, stored: r.Stored,
		limit: cmp.Or(t.MaxAnswer, DefaultMaxAnswer),
	}
	x.framer, _ = p.(Framer)
	x.renderer = c.NewRenderer(r, &x.Answer)
	if err := x.prepare(r, &t); err != nil {
		return nil, err
	}
	return x, nil
}

func (x *Exchange) prepare(r *Request, t *Target) error {
	if r.Operation == Embed {
		_, asks := x.caller.(Embedder)
		embedder, embeds := x.provider.(Embedder)
		if !asks || !embeds {
			return Unsupported("embeddings", "Weir has them only from the APIs of OpenAI and Gemini")
		}
		if x.Native = x.Native && embedder.ForwardsEmbedding(r, t); !x.Native {
			return x.translateEmbedding(r, t)
		}
	}
	if x.Native {
		return x.forward(r, t)
	}
	return x.translate(r, t)
}

func (x *Exchange) forward(r *Request, t *Target) error {
	var patch jsondoc.Patch
	if err := x.provider.(Forwarder).Forward(&x.Outbound, &patch, r, t); err != nil {
		return err
	}
	if refitter, ok := x.provider.(Refitter); ok && t.Substitute && r.Operation == Generate {
		refitter.Refit(&x.Outbound, &patch, r, t)
	}
	if x.Untouched = patch.Empty(); x.Untouched {
		x.Body = r.Body.Raw()
	} else {
		x.Body = patch.Append(x.Body, r.Body)
	}
	return nil
}

// SetModel names the target's model in a body that names another.
func SetModel(patch *jsondoc.Patch, body jsondoc.Value, model string) {
	if !body.Get("model").Is(model) {
		patch.Set(body, "model", jsondoc.Quote(model))
	}
}

// Whole takes the body of a 200 that is not a stream, and returns the caller's: body itself if the
// exchange is native, and otherwise appended to dst.
func (x *Exchange) Whole(dst, body []byte) ([]byte, error) {
	doc := docs.Get().(*jsondoc.Doc)
	defer release(doc)
	a := &x.Answer
	parse := doc.Parse
	if x.operation == Embed {
		parse = doc.ParseVectors
	}
	v, _ := parse(body)
	switch {
	case v.Kind() != jsondoc.Object:
		a.Failure = ReadFailure(http.StatusOK, body)
	case x.operation == Count:
		x.readCount(v)
	case x.operation == Embed:
		dst = x.readVectors(dst, v)
	default:
		x.readAnswer(v)
	}
	switch {
	case a.Failure != nil:
		return dst, a.Failure
	case x.Native && x.MendAnswer != nil:
		return x.mended(dst, v), nil
	case x.Native:
		return body, nil
	case x.operation == Embed:
		return dst, nil
	case x.operation == Count:
		return x.caller.AppendCount(dst, a.Tokens), nil
	}
	return x.renderer.Plain(dst), nil
}

func (x *Exchange) mended(dst []byte, answer jsondoc.Value) []byte {
	var patch jsondoc.Patch
	x.MendAnswer(&patch, answer)
	return patch.Append(dst, answer)
}

func (x *Exchange) readCount(body jsondoc.Value) {
	a := &x.Answer
	if n := x.provider.(Counter).ReadCount(body); n.Kind() == jsondoc.Number {
		a.Tokens, a.Metered, a.Done = n.Int(), true, true
	} else {
		a.Failure = FailureIn(body)
	}
}

func (x *Exchange) readAnswer(body jsondoc.Value) {
	if x.provider.ReadAnswer(&x.Answer, body); x.Answer.Failure == nil {
		x.finish()
	}
}

// finish completes an answer that has ended without a failure.
func (x *Exchange) finish() {
	a := &x.Answer
	if a.exceeds(x.limit) {
		a.Failure = x.tooLarge()
		return
	}
	if !x.Native && a.Stop == StopMalformed { // no other dialect can say so, and a retry may do better
		a.Failure = Broken("the model wrote a tool call that the provider could not read")
		return
	}
	a.finish()
	x.adopt()
	if noter, ok := x.renderer.(Noter); ok && !x.Native {
		x.notes = noter.Notes()
	}
}

func (x *Exchange) tooLarge() *Failure {
	return Broken("the provider's answer exceeds the limit of %d bytes or %d blocks", x.limit, maxBlocks)
}

// Fail appends the event that tells the caller that its stream has failed.
func (x *Exchange) Fail(dst []byte, e *Error) []byte { return x.renderer.Fail(dst, e) }

// KeepAlive appends what the caller's clients count as activity. All that Feed has returned must be
// written before it.
func (x *Exchange) KeepAlive(dst []byte) []byte { return x.renderer.KeepAlive(dst) }

// Continue has x write on in the stream that an earlier attempt has only kept alive.
func (x *Exchange) Continue(earlier *Exchange) {
	if c, ok := x.renderer.(Continuer); ok {
		c.Continue(earlier.renderer)
	}
}

// ContentType returns that of the caller's stream.
func (x *Exchange) ContentType() string { return x.renderer.ContentType() }

// Transcript appends the answer so far as a plain answer in the caller's dialect.
func (x *Exchange) Transcript(dst []byte) []byte { return x.renderer.Plain(dst) }

// TakeNotes drains what the gateway must store before it writes the bytes just produced.
func (x *Exchange) TakeNotes() []Note {
	notes := x.notes
	for _, o := range x.Answer.objects[x.noted:] {
		if x.Native && (x.stored || !o.ifStored) {
			notes = append(notes, Note{Key: o.id, Object: true})
		}
	}
	x.notes, x.noted = nil, len(x.Answer.objects)
	return notes
}
