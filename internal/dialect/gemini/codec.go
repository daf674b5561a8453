// Package gemini is the codec of Google's Gemini API, and of the same models on Vertex AI.
package gemini

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Codec is the dialect as a caller and as a provider.
type Codec struct{}

// Name returns dialect.Gemini.
func (Codec) Name() dialect.Name { return dialect.Gemini }

var statusNames = map[int]string{
	http.StatusUnauthorized:        "UNAUTHENTICATED",
	http.StatusPaymentRequired:     "RESOURCE_EXHAUSTED",
	http.StatusForbidden:           "PERMISSION_DENIED",
	http.StatusNotFound:            "NOT_FOUND",
	http.StatusRequestTimeout:      "DEADLINE_EXCEEDED",
	http.StatusConflict:            "ABORTED",
	http.StatusFailedDependency:    "FAILED_PRECONDITION",
	http.StatusTooManyRequests:     "RESOURCE_EXHAUSTED",
	http.StatusInternalServerError: "INTERNAL",
	http.StatusNotImplemented:      "UNIMPLEMENTED",
	http.StatusGatewayTimeout:      "DEADLINE_EXCEEDED",
}

// AppendError appends an error body. Its code is a number here, so the stable one is the reason.
func (Codec) AppendError(dst []byte, e *dialect.Error) []byte {
	status := "INVALID_ARGUMENT"
	if e.Status >= http.StatusInternalServerError {
		status = "UNAVAILABLE"
	}
	w := jsondoc.Writer{Buf: dst}
	w.Object().Key("error").Object().Key("code").Int(int64(e.Status))
	w.Key("message").Str(e.Wording("the input exceeds the maximum number of tokens")).Key("status").Str(cmp.Or(statusNames[e.Status], status))
	w.Key("details").Array()
	w.Object().Literal(`"@type":"type.googleapis.com/google.rpc.ErrorInfo"`).Key("reason").Str(e.Code).Literal(`"domain":"weir"`).EndObject()
	if e.RetryAfter > 0 {
		seconds := int64((e.RetryAfter + time.Second - 1) / time.Second)
		w.Object().Literal(`"@type":"type.googleapis.com/google.rpc.RetryInfo"`).Key("retryDelay").Str(strconv.FormatInt(seconds, 10) + "s").EndObject()
	}
	e.WriteFields(w.EndArray())
	return w.EndObject().EndObject().Buf
}

// Counts reports that both hosts count tokens.
func (Codec) Counts(*dialect.Target) bool { return true }

// ReadCount reads a token count.
func (Codec) ReadCount(body jsondoc.Value) jsondoc.Value { return body.Get("totalTokens") }

// AppendCount appends a token count.
func (Codec) AppendCount(dst []byte, tokens int64) []byte {
	w := jsondoc.Writer{Buf: dst}
	return w.Object().Key("totalTokens").Int(tokens).EndObject().Buf
}

// AppendModels appends a model list, as one page.
func (Codec) AppendModels(dst []byte, models []dialect.ModelInfo) []byte {
	w := jsondoc.Writer{Buf: dst}
	w.Object().Key("models").Array()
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

const modelPrefix = "models/"

func writeModel(w *jsondoc.Writer, m dialect.ModelInfo) {
	w.Object().Key("name").Str(modelPrefix + m.ID).Key("displayName").Str(m.ID)
	if m.ContextWindow > 0 {
		w.Key("inputTokenLimit").Int(m.ContextWindow)
	}
	if m.MaxOutput > 0 {
		w.Key("outputTokenLimit").Int(m.MaxOutput)
	}
	if w.Key("supportedGenerationMethods"); m.Embeds {
		w.Literal(`["embedContent"]`)
	} else {
		w.Literal(`["generateContent","countTokens"]`)
	}
	w.EndObject()
}

// ReadModels reads one page of the model list, or of Vertex's catalogue.
func (Codec) ReadModels(body jsondoc.Value) (models []dialect.ModelInfo, nextQuery string) {
	for v := range body.Get("models").Or(body.Get("publisherModels")).Items() {
		name := v.Get("name").Str()
		m := dialect.ModelInfo{
			ID: name[strings.LastIndexByte(name, '/')+1:], Owner: "google", Embeds: strings.Contains(name, "embedding"),
			ContextWindow: v.Get("inputTokenLimit").Int(), MaxOutput: v.Get("outputTokenLimit").Int(),
		}
		for method := range v.Get("supportedGenerationMethods").Items() {
			m.Embeds = m.Embeds || method.Is("embedContent")
		}
		models = append(models, m)
	}
	if token := body.Get("nextPageToken").Str(); token != "" {
		nextQuery = "pageSize=1000&pageToken=" + url.QueryEscape(token)
	}
	return models, nextQuery
}
