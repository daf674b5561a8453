package telemetry

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
)

// A Span is a call, or one of its attempts. Attributes follow OpenTelemetry's conventions for HTTP
// servers and for generative AI. The latter have a repository of their own, and no Go package.
type Span struct {
	tracer *Tracer
	span   trace.Span
}

// StartCall opens the span of a call, within the caller's trace if r names one. A call of Weir's own
// has a parent instead. It returns nil if t is.
func (t *Tracer) StartCall(parent *Span, r *http.Request, start time.Time) *Span {
	switch {
	case t == nil:
		return nil
	case parent != nil:
		return parent.child(trace.SpanKindInternal, start)
	}
	ctx := t.propagator.Extract(context.Background(), propagation.HeaderCarrier(r.Header))
	_, span := t.tracer.Start(ctx, "call", trace.WithSpanKind(trace.SpanKindServer), trace.WithTimestamp(start))
	if r.Method != "" {
		span.SetAttributes(attribute.String("http.request.method", knownMethod(r.Method)))
	}
	return &Span{t, span}
}

// knownMethod keeps a caller's own words out of the attribute, as the conventions demand.
func knownMethod(method string) string {
	switch method {
	case "GET", "HEAD", "POST", "PUT", "DELETE", "CONNECT", "OPTIONS", "TRACE", "PATCH", "QUERY":
		return method
	}
	return "_OTHER"
}

// StartAttempt opens the span of a call to a provider.
func (s *Span) StartAttempt(start time.Time) *Span { return s.child(trace.SpanKindClient, start) }

func (s *Span) child(kind trace.SpanKind, start time.Time) *Span {
	_, span := s.tracer.tracer.Start(s.context(), "call", trace.WithSpanKind(kind), trace.WithTimestamp(start))
	return &Span{s.tracer, span}
}

func (s *Span) context() context.Context { return trace.ContextWithSpan(context.Background(), s.span) }

// PassOn returns a copy of header that names s as the parent of what the receiver does.
func (s *Span) PassOn(header http.Header) http.Header {
	if header = header.Clone(); header == nil {
		header = http.Header{}
	}
	s.tracer.propagator.Inject(s.context(), propagation.HeaderCarrier(header))
	return header
}

// EndCall closes a call's span. Tokens are on the attempts alone, or a sum would count them twice.
func (s *Span) EndCall(at Place, e *record.Entry) {
	if !s.span.IsRecording() {
		return
	}
	var a attributes
	a.text("weir.request.id", e.ID)
	a.text("weir.tenant", at.Tenant)
	a.text("weir.gateway", at.Gateway)
	a.text("weir.endpoint", e.Endpoint)
	a.text("weir.requested_model", cmp.Or(e.RequestedModel, e.Model))
	a.text("weir.cache", e.Cache)
	a.text("weir.error_code", e.ErrorCode)
	a.count("http.response.status_code", int64(e.Status))
	a.number("weir.cost_usd", dollars(e.Cost()))
	for _, v := range e.Guardrails {
		var event attributes
		event.text("weir.guardrail.name", v.Name)
		event.text("weir.guardrail.type", v.Type)
		event.text("weir.guardrail.phase", string(v.Phase))
		event.text("weir.guardrail.verdict", v.Verdict)
		event.count("weir.guardrail.matches", int64(v.Matches))
		s.span.AddEvent("weir.guardrail", trace.WithAttributes(event...))
	}
	var failure string
	if e.Status >= http.StatusInternalServerError { // a refusal is not the server's error
		failure = cmp.Or(e.ErrorCode, strconv.Itoa(e.Status))
	}
	s.end("weir "+cmp.Or(e.Endpoint, "unknown"), failure, a)
}

// An Attempt is what a span says about a call to a provider.
type Attempt struct {
	*record.Attempt
	Endpoint   string
	BaseURL    string
	Request    *dialect.Request
	Answer     *dialect.Answer
	FirstChunk time.Duration // 0 unless a stream had content
}

// EndAttempt closes an attempt's span.
func (s *Span) EndAttempt(t Attempt) {
	if !s.span.IsRecording() {
		return
	}
	var a attributes
	operation := t.operation()
	a.text("gen_ai.operation.name", operation)
	a.text("gen_ai.provider.name", cmp.Or(providerNames[t.Provider], t.Provider))
	a.text("gen_ai.request.model", t.Model)
	a.count("gen_ai.request.max_tokens", t.Request.MaxOutput)
	if t.Request.Choices > 1 {
		a.count("gen_ai.request.choice.count", t.Request.Choices)
	}
	if t.Request.Stream {
		a = append(a, attribute.Bool("gen_ai.request.stream", true))
	}
	a.server(t.BaseURL)
	a.answer(t.Answer)
	a.number("gen_ai.response.time_to_first_chunk", t.FirstChunk.Seconds())
	a.count("http.response.status_code", int64(t.Status))
	a.text("weir.zone", t.Zone)
	a.text("weir.credential.id", t.CredentialID)
	a.text("weir.provider_request_id", t.ProviderRequestID)
	s.end(operation+" "+store.Clean(t.Model), t.Outcome, a)
}

// end gives a failure only by its code, since a provider's message may quote the prompt.
func (s *Span) end(name, failure string, a attributes) {
	if failure != "" {
		a.text("error.type", failure)
		s.span.SetStatus(codes.Error, failure)
	}
	s.span.SetName(name)
	s.span.SetAttributes(a...)
	s.span.End()
}

func (t Attempt) operation() string {
	switch {
	case t.Request.Operation == dialect.Count:
		return "count_tokens"
	case t.Endpoint == "responses", t.Endpoint == "messages":
		return "chat"
	}
	return t.Endpoint // chat, generate_content and embeddings are the conventions' names too
}

// providerNames lists where the conventions' name is not Weir's.
var providerNames = map[string]string{
	"azure": "azure.ai.openai", "bedrock": "aws.bedrock", "gemini": "gcp.gemini", "vertex": "gcp.vertex_ai", "mistral": "mistral_ai", "xai": "x_ai",
}

// attributes leaves out what is empty or zero.
type attributes []attribute.KeyValue

// text cleans the value, because one that is not UTF-8 would cost a whole batch of spans.
func (a *attributes) text(key, value string) {
	if value != "" {
		*a = append(*a, attribute.String(key, store.Clean(value)))
	}
}

func (a *attributes) count(key string, value int64) {
	if value > 0 {
		*a = append(*a, attribute.Int64(key, value))
	}
}

func (a *attributes) number(key string, value float64) {
	if value > 0 {
		*a = append(*a, attribute.Float64(key, value))
	}
}

func (a *attributes) server(base string) {
	if u, err := url.Parse(base); err == nil {
		port, _ := strconv.ParseInt(u.Port(), 10, 64) // 0 if there is none
		if port == 0 {
			if port = 443; u.Scheme == "http" {
				port = 80
			}
		}
		a.text("server.address", u.Hostname())
		a.count("server.port", port)
	}
}

func (a *attributes) answer(answer *dialect.Answer) {
	a.text("gen_ai.response.id", answer.ID)
	if answer.ID != "" || answer.Metered { // otherwise it is only the model that was asked for
		a.text("gen_ai.response.model", answer.Model)
	}
	var reasons []string
	for _, choice := range answer.Choices {
		if choice.Stop != "" {
			reasons = append(reasons, cmp.Or(finishReasons[choice.Stop], string(choice.Stop)))
		}
	}
	if reasons != nil {
		*a = append(*a, attribute.StringSlice("gen_ai.response.finish_reasons", reasons))
	}
	u := &answer.Usage
	a.count("gen_ai.usage.input_tokens", u.Prompt()) // unlike in the log, with those of the cache
	a.count("gen_ai.usage.output_tokens", u.Output)
	a.count("gen_ai.usage.cache_read.input_tokens", u.CacheRead)
	a.count("gen_ai.usage.cache_write.input_tokens", u.CacheWrite+u.CacheWriteLong)
	a.count("gen_ai.usage.reasoning.output_tokens", u.Reasoning)
}

var finishReasons = map[dialect.Stop]string{
	dialect.StopEnd: "stop", dialect.StopSequence: "stop", dialect.StopToolUse: "tool_call", dialect.StopFiltered: "content_filter",
}
