package dialect

import "github.com/weir-gateway/weir/internal/jsondoc"

// An Embedder is a Provider that makes embeddings.
type Embedder interface {
	// ReadVectors returns the vectors in order, and puts the usage or the failure in a. Each is an
	// array of numbers or a string of base64.
	ReadVectors(a *Answer, body jsondoc.Value) []jsondoc.Value
}
