// Package responses is the codec of OpenAI's Responses API.
package responses

import (
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Codec is the dialect as a caller and as a provider. Its errors and model lists are those of chat.
type Codec struct{}

var chat openai.Codec

// Name returns dialect.Responses.
func (Codec) Name() dialect.Name { return dialect.Responses }

// AppendError appends an error body.
func (Codec) AppendError(dst []byte, e *dialect.Error) []byte { return chat.AppendError(dst, e) }

// AppendModels appends a model list.
func (Codec) AppendModels(dst []byte, models []dialect.ModelInfo) []byte {
	return chat.AppendModels(dst, models)
}

// AppendModel appends one model.
func (Codec) AppendModel(dst []byte, m dialect.ModelInfo) []byte { return chat.AppendModel(dst, m) }

// ReadModels reads a model list.
func (Codec) ReadModels(body jsondoc.Value) (models []dialect.ModelInfo, nextQuery string) {
	return chat.ReadModels(body)
}

// AppendCount appends a token count.
func (Codec) AppendCount(dst []byte, tokens int64) []byte { return chat.AppendCount(dst, tokens) }

// Counts reports whether the vendor is known to count tokens.
func (Codec) Counts(t *dialect.Target) bool { return t.Vendor == "openai" }

// ReadCount reads a token count.
func (Codec) ReadCount(body jsondoc.Value) jsondoc.Value { return body.Get("input_tokens") }
