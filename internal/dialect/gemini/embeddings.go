package gemini

import (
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
