package telemetry

import (
	"net/http"
	"testing"
	"time"

	"go.opentelemetry.io/otel/propagation"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/weir-gateway/weir/internal/dialect"
)

func tracerTo(processor sdk.SpanProcessor) *Tracer {
	provider := sdk.NewTracerProvider(sdk.WithSpanProcessor(processor))
	return &Tracer{provider, provider.Tracer(""), propagation.TraceContext{}}
}

func TestACallOfWeirsOwnLiesUnderTheCallThatCausedIt(t *testing.T) {
	recorder := tracetest.NewSpanRecorder()
	tracer, r := tracerTo(recorder), &http.Request{Header: http.Header{"Traceparent": {"not one"}}}
	call := tracer.StartCall(nil, r, time.Now())
	tracer.StartCall(call, r, time.Now()).EndCall(Place{}, entry("\xff", 502))
	call.EndCall(Place{}, entry("m", 429))

	own, cause := recorder.Ended()[0], recorder.Ended()[1]
	if !own.Parent().Equal(cause.SpanContext()) || cause.Parent().IsValid() {
		t.Errorf("their parents are %v and %v", own.Parent(), cause.Parent())
	}
	if own.Status().Description != "502" || cause.Status().Description != "" {
		t.Errorf("their statuses are %v and %v", own.Status(), cause.Status())
	}
	for _, a := range own.Attributes() {
		if a.Value.AsString() == "\xff" {
			t.Errorf("%s is not UTF-8", a.Key)
		}
	}
}

func TestAMethodOfTheCallersOwnIsTracedAsOther(t *testing.T) {
	for method, want := range map[string]string{"POST": "POST", "post": "_OTHER", "ada.lovelace": "_OTHER"} {
		recorder := tracetest.NewSpanRecorder()
		tracerTo(recorder).StartCall(nil, &http.Request{Method: method}, time.Now()).EndCall(Place{}, entry("m", 405))
		if got := recorder.Ended()[0].Attributes()[0]; got.Key != "http.request.method" || got.Value.AsString() != want {
			t.Errorf("%s is traced as %s=%s", method, got.Key, got.Value.AsString())
		}
	}
}

// BenchmarkTraceACall leaves out the encoding and sending, which happen beside the call.
func BenchmarkTraceACall(b *testing.B) {
	tracer, r, e := tracerTo(sdk.NewSimpleSpanProcessor(tracetest.NewNoopExporter())), &http.Request{Method: http.MethodPost}, entry("m", 200)
	attempt := Attempt{Attempt: &e.Attempts[0], BaseURL: "https://api.openai.com/v1", Request: new(dialect.Request), Answer: &dialect.Answer{ID: "id"}}
	for b.Loop() {
		call := tracer.StartCall(nil, r, time.Now())
		call.StartAttempt(time.Now()).EndAttempt(attempt)
		call.EndCall(Place{"acme", "main"}, e)
	}
}
