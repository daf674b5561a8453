package openai

import (
	"cmp"
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadVectors reads an answer of embeddings.
func (Codec) ReadVectors(a *dialect.Answer, body jsondoc.Value) []jsondoc.Value {
	if body.Get("data").Kind() != jsondoc.Array {
		a.Failure = dialect.FailureIn(body)
		return nil
	}
	a.Identify(body.Get("id"), body.Get("model"))
	ReadUsage(&a.Usage, body.Get("usage"))
	a.Metered = a.Usage.Prompt() > 0
	vectors := slices.Collect(body.Get("data").Items())
	slices.SortStableFunc(vectors, func(a, b jsondoc.Value) int { return cmp.Compare(a.Get("index").Int(), b.Get("index").Int()) })
	for i, v := range vectors {
		vectors[i] = v.Get("embedding")
	}
	return vectors
}
