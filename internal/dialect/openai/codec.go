// Package openai is the codec of OpenAI's chat completions and embeddings, which many vendors speak.
package openai

import (
	"net/http"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Codec is the dialect as a caller and as a provider.
type Codec struct{}

// Name returns dialect.Chat.
func (Codec) Name() dialect.Name { return dialect.Chat }

// AppendError appends an error body.
func (Codec) AppendError(dst []byte, e *dialect.Error) []byte {
	w := jsondoc.Writer{Buf: dst}
	WriteError(w.Object(), e)
	return w.EndObject().Buf
}

// WriteError writes the member "error".
func WriteError(w *jsondoc.Writer, e *dialect.Error) {
	w.Key("error").Object().Key("message").Str(e.Wording("maximum context length")).Key("type").Str(errorType(e))
	if w.Key("param"); e.Param == "" {
		w.Null()
	} else {
		w.Str(e.Param)
	}
	w.Key("code").Str(e.Code)
	e.WriteFields(w)
	w.EndObject()
}

// OutOfQuota reports whether e is about money, which no retry mends.
func OutOfQuota(e *dialect.Error) bool { return dialect.ContainsAny(e.Code, "quota", "budget") }

func errorType(e *dialect.Error) string {
	switch {
	case OutOfQuota(e):
		return "insufficient_quota"
	case e.Status == http.StatusUnauthorized:
		return "authentication_error"
	case e.Status == http.StatusForbidden:
		return "permission_error"
	case e.Status == http.StatusTooManyRequests:
		return "rate_limit_error"
	case e.Status >= http.StatusInternalServerError:
		return "server_error"
	}
	return "invalid_request_error"
}

// AppendCount appends a token count, in the only form that OpenAI has for one.
func (Codec) AppendCount(dst []byte, tokens int64) []byte {
	w := jsondoc.Writer{Buf: dst}
	return w.Object().Literal(`"object":"response.input_tokens"`).Key("input_tokens").Int(tokens).EndObject().Buf
}

// AppendModels appends a model list.
func (Codec) AppendModels(dst []byte, models []dialect.ModelInfo) []byte {
	w := jsondoc.Writer{Buf: dst}
	w.Object().Literal(`"object":"list"`).Key("data").Array()
	for _, m := range models {
		writeModel(&w, m)
	}
	return w.EndArray().EndObject().Buf
}

// AppendModel appends one model.
func (Codec) AppendModel(dst []byte, m dialect.ModelInfo) []byte {
	w := jsondoc.Writer{Buf: dst}
	writeModel(&w, m)
	return w.Buf
}

func writeModel(w *jsondoc.Writer, m dialect.ModelInfo) {
	w.Object().Key("id").Str(m.ID).Literal(`"object":"model"`)
	w.Key("created").Int(max(0, m.Created.Unix())).Key("owned_by").Str(m.Owner).EndObject()
}

// ReadModels reads a model list, which has no pages.
func (Codec) ReadModels(body jsondoc.Value) (models []dialect.ModelInfo, nextQuery string) {
	for v := range body.Get("data").Or(body).Items() { // Together sends a bare array
		m := dialect.ModelInfo{
			ID:            v.Get("id").Str(),
			Owner:         v.Get("owned_by").Str(),
			ContextWindow: v.Get("context_length").Or(v.Get("context_window")).Or(v.Get("max_context_length")).Or(v.Get("max_model_len")).Int(),
			MaxOutput:     v.Get("max_completion_tokens").Or(v.Get("top_provider").Get("max_completion_tokens")).Int(),
		}
		if created := v.Get("created").Int(); created > 0 {
			m.Created = time.Unix(created, 0).UTC()
		}
		if m.Embeds = strings.Contains(m.ID, "embed"); m.ID != "" {
			models = append(models, m)
		}
	}
	return models, ""
}
