// Package anthropic is the codec of Anthropic's Messages API, at Anthropic and on Vertex AI.
package anthropic

import (
	"net/http"
	"net/url"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Codec is the dialect as a caller and as a provider.
type Codec struct{}

// Name returns dialect.Anthropic.
func (Codec) Name() dialect.Name { return dialect.Anthropic }

// AppendError appends an error body.
func (Codec) AppendError(dst []byte, e *dialect.Error) []byte {
	w := jsondoc.Writer{Buf: dst}
	writeError(w.Object().Literal(`"type":"error"`), e)
	return w.EndObject().Buf
}

func writeError(w *jsondoc.Writer, e *dialect.Error) {
	w.Key("error").Object().Key("type").Str(errorType(e)).Key("message").Str(e.Wording("prompt is too long")).Key("code").Str(e.Code)
	e.WriteFields(w)
	w.EndObject()
}

const statusOverloaded = 529

func errorType(e *dialect.Error) string {
	switch e.Status {
	case http.StatusUnauthorized:
		return "authentication_error"
	case http.StatusPaymentRequired:
		return "billing_error"
	case http.StatusForbidden:
		return "permission_error"
	case http.StatusNotFound:
		return "not_found_error"
	case http.StatusRequestEntityTooLarge:
		if e.Code != "context_overflow" { // the type is about bytes, not tokens
			return "request_too_large"
		}
	case http.StatusTooManyRequests:
		return "rate_limit_error"
	case http.StatusGatewayTimeout:
		return "timeout_error"
	case http.StatusServiceUnavailable, statusOverloaded:
		return "overloaded_error"
	}
	if e.Status >= http.StatusInternalServerError {
		return "api_error"
	}
	return "invalid_request_error"
}

// Counts reports that every host of the API counts tokens.
func (Codec) Counts(*dialect.Target) bool { return true }

// ReadCount reads a token count.
func (Codec) ReadCount(body jsondoc.Value) jsondoc.Value { return body.Get("input_tokens") }

// AppendCount appends a token count.
func (Codec) AppendCount(dst []byte, tokens int64) []byte {
	w := jsondoc.Writer{Buf: dst}
	return w.Object().Key("input_tokens").Int(tokens).EndObject().Buf
}

// AppendModels appends a model list, as one page.
func (Codec) AppendModels(dst []byte, models []dialect.ModelInfo) []byte {
	w := jsondoc.Writer{Buf: dst}
	w.Object().Key("data").Array()
	for _, m := range models {
		writeModel(&w, m)
	}
	if w.EndArray().Literal(`"has_more":false`); len(models) == 0 {
		return w.Literal(`"first_id":null,"last_id":null`).EndObject().Buf
	}
	return w.Key("first_id").Str(models[0].ID).Key("last_id").Str(models[len(models)-1].ID).EndObject().Buf
}

// AppendModel appends one model.
func (Codec) AppendModel(dst []byte, m dialect.ModelInfo) []byte {
	w := jsondoc.Writer{Buf: dst}
	writeModel(&w, m)
	return w.Buf
}

func writeModel(w *jsondoc.Writer, m dialect.ModelInfo) {
	created := time.Unix(max(0, m.Created.Unix()), 0).UTC()
	w.Object().Literal(`"type":"model"`).Key("id").Str(m.ID).Key("display_name").Str(m.ID).Key("created_at").Str(created.Format(time.RFC3339))
	if m.ContextWindow > 0 {
		w.Key("max_input_tokens").Int(m.ContextWindow)
	}
	if m.MaxOutput > 0 {
		w.Key("max_tokens").Int(m.MaxOutput)
	}
	w.EndObject()
}

// ReadModels reads one page of the model list.
func (Codec) ReadModels(body jsondoc.Value) (models []dialect.ModelInfo, nextQuery string) {
	for v := range body.Get("data").Items() {
		created, _ := time.Parse(time.RFC3339, v.Get("created_at").Str()) // zero if unknown
		models = append(models, dialect.ModelInfo{
			ID: v.Get("id").Str(), Owner: "anthropic", Created: created,
			ContextWindow: v.Get("max_input_tokens").Int(), MaxOutput: v.Get("max_tokens").Int(),
		})
	}
	if last := body.Get("last_id").Str(); body.Get("has_more").Bool() && last != "" {
		nextQuery = "limit=1000&after_id=" + url.QueryEscape(last)
	}
	return models, nextQuery
}
