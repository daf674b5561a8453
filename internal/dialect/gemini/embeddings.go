package gemini

import (
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadVectors reads the answer to embedContent, to batchEmbedContents, or to Vertex's predict.
func (Codec) ReadVectors(a *dialect.Answer, body jsondoc.Value) (vectors []jsondoc.Value) {
	a.Usage.Input = dialect.Amount(body.Get("usageMetadata").Get("promptTokenCount"))
	for v := range each(body.Get("embeddings").Or(body.Get("embedding")).Or(body.Get("predictions"))) {
		v = v.Get("embeddings").Or(v)
		a.Usage.Input += dialect.Amount(v.Get("statistics").Get("token_count"))
		vectors = append(vectors, v.Get("values"))
	}
	if a.Metered = a.Usage.Input > 0; len(vectors) == 0 {
		a.Failure = dialect.FailureIn(body)
	}
	return vectors
}

// predicts reports whether t is one of the older models on Vertex, which have a call of their own.
func predicts(t *dialect.Target) bool {
	name := t.Lineage()
	return t.OnVertex() && (!strings.Contains(name, "gemini-embedding") || strings.HasSuffix(name, "-001"))
}

// ForwardsEmbedding reports whether the host has the call that r makes. Vertex has no batches.
func (Codec) ForwardsEmbedding(r *dialect.Request, t *dialect.Target) bool {
	return !t.OnVertex() || !predicts(t) && r.Method != batchMethod
}

// ReadEmbedding reads a request to embedContent or batchEmbedContents.
func (Codec) ReadEmbedding(e *dialect.Embedding, r *dialect.Request) {
	if e.Form.Lone = r.Method != batchMethod; e.Form.Lone {
		readInput(e, r.Body)
		return
	}
	e.Only(r.Body, "requests", "model")
	for request := range each(r.Body.Get("requests")) {
		readInput(e, request)
	}
}

func readInput(e *dialect.Embedding, request jsondoc.Value) {
	e.Only(request, "model", "content", "title", "taskType", "task_type", "outputDimensionality", "output_dimensionality")
	dimensions := integer(get(request, "outputDimensionality"))
	if len(e.Inputs) > 0 && dimensions != e.Dimensions {
		e.Refuse("outputDimensionality", "it takes one size for the whole batch")
	}
	e.Dimensions = dimensions
	input := dialect.Input{Task: get(request, "taskType"), Title: request.Get("title")}
	for part := range each(request.Get("content").Get("parts")) {
		if e.Only(part, "text"); input.Text == nil {
			input.Text = part.Get("text").Text()
		} else {
			input.Text = append(append(input.Text, dialect.Newline...), part.Get("text").Text()...)
		}
	}
	e.Inputs = append(e.Inputs, input)
}

// WriteEmbedding writes a request for embeddings, to whichever call the host has.
func (Codec) WriteEmbedding(out *dialect.Outbound, e *dialect.Embedding, t *dialect.Target) {
	w := jsondoc.Writer{Buf: out.Body}
	switch w.Object(); {
	case predicts(t):
		out.Path = modelPath(t, "predict")
		w.Key("instances").Array()
		for _, input := range e.Inputs {
			w.Object().Key("content").Text(input.Text).Copy("task_type", input.Task).Copy("title", input.Title).EndObject()
		}
		writeDimensions(w.EndArray().Key("parameters").Object(), e)
		w.EndObject()
	case t.OnVertex():
		if out.Path = modelPath(t, "embedContent"); len(e.Inputs) > 1 {
			e.Refuse("several inputs", "on Vertex AI it embeds one text in a call")
		}
		writeInput(&w, e, e.Inputs[0])
	default:
		out.Path = modelPath(t, batchMethod)
		w.Key("requests").Array()
		for _, input := range e.Inputs {
			writeInput(w.Object().Key("model").Str(qualifiedModel(t)), e, input)
			w.EndObject()
		}
		w.EndArray()
	}
	out.Body = w.EndObject().Buf
}

func writeInput(w *jsondoc.Writer, e *dialect.Embedding, input dialect.Input) {
	w.Key("content").Object().Key("parts").Array().Object().Key("text").Text(input.Text).EndObject().EndArray().EndObject()
	writeDimensions(w.Copy("taskType", input.Task).Copy("title", input.Title), e)
}

func writeDimensions(w *jsondoc.Writer, e *dialect.Embedding) {
	if e.Dimensions != 0 {
		w.Key("outputDimensionality").Int(e.Dimensions)
	}
}

// AppendVectors appends the answer to embedContent or batchEmbedContents.
func (Codec) AppendVectors(dst []byte, a *dialect.Answer, form dialect.VectorForm, vectors [][]byte) []byte {
	w := jsondoc.Writer{Buf: dst}
	if w.Object(); form.Lone {
		w.Key("embedding").Object().Key("values").Raw(vectors[0]).EndObject()
	} else {
		w.Key("embeddings").Array()
		for _, vector := range vectors {
			w.Object().Key("values").Raw(vector).EndObject()
		}
		w.EndArray()
	}
	if a.Metered {
		w.Key("usageMetadata").Object().Key("promptTokenCount").Int(a.Usage.Prompt()).EndObject()
	}
	return w.EndObject().Buf
}
