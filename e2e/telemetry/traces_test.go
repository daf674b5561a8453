package telemetry

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

const (
	traceID  = "4bf92f3577b34da6a3ce929d0e0e4736"
	parentID = "00f067aa0ba902b7"
)

var traced = []string{"traceparent", "00-" + traceID + "-" + parentID + "-01", "tracestate", "ot=th:8", "baggage", "user=ada"}

// spans decodes what a collector has been sent, whose wire format is that of TracesData.
func spans(t *testing.T, collector *inbox) (all []*otlp.Span) {
	for _, p := range collector.all() {
		var data otlp.TracesData
		if err := proto.Unmarshal([]byte(p.body), &data); err != nil {
			t.Fatal(err)
		}
		for _, resource := range data.GetResourceSpans() {
			for _, scope := range resource.GetScopeSpans() {
				all = append(all, scope.GetSpans()...)
			}
		}
	}
	return all
}

func text(value *common.AnyValue) string {
	switch v := value.GetValue().(type) {
	case *common.AnyValue_IntValue:
		return fmt.Sprint(v.IntValue)
	case *common.AnyValue_DoubleValue:
		return fmt.Sprint(v.DoubleValue)
	case *common.AnyValue_BoolValue:
		return fmt.Sprint(v.BoolValue)
	case *common.AnyValue_ArrayValue:
		return text(v.ArrayValue.GetValues()[0])
	}
	return value.GetStringValue()
}

// expectSpan compares a span's name and parent, and attributes written as key=value.
func expectSpan(t *testing.T, span *otlp.Span, name, parent string, attributes ...string) {
	t.Helper()
	var has string
	for _, a := range span.GetAttributes() {
		has += " " + a.GetKey() + "=" + text(a.GetValue())
	}
	if span.GetName() != name || hex.EncodeToString(span.GetParentSpanId()) != parent || hex.EncodeToString(span.GetTraceId()) != traceID {
		t.Errorf("want %s under %s, got %v", name, parent, span)
	}
	for _, want := range attributes {
		if !strings.Contains(has, " "+want) {
			t.Errorf("%s lacks %s:%s", name, want, has)
		}
	}
}

func TestACallAndEachOfItsAttemptsJoinTheCallersTrace(t *testing.T) {
	t.Parallel()
	collector := newInbox(t, "")
	config := rig.Config{
		Gateway: "retry_count: 0",
		Rules:   "{conditions: [{field: model, op: eq, value: best}], actions: {provider: custom, model: m, fallbacks: [{provider: anthropic, model: claude-sonnet-4-5}]}}",
	}
	w := rig.Start(t, rig.Options{Config: config.String(), Env: []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.url, "OTEL_EXPORTER_OTLP_HEADERS=x-team=ai"}})
	w.Sim.Script(down, sim.Reply{Usage: &sim.Usage{Input: 10, CacheRead: 100, CacheWrite: 5, Output: 7}})
	id := requestID(w.Post(chatPath, rig.ChatBody("best", `"stream":true`), traced...).Expect(200))
	w.Chat("custom/m", append(traced, rig.Bearer("unknown")...)...).Expect(401)
	w.Chat("custom/m", "traceparent", "00-"+traceID+"-"+parentID+"-00").Expect(200) // not sampled
	w.Stop()

	got := spans(t, collector)
	if len(got) != 3 || collector.all()[0].header.Get("X-Team") != "ai" {
		t.Fatalf("got %v", got)
	}
	failed, served, call := got[0], got[1], got[2]
	expectSpan(t, call, "weir chat", parentID, "weir.request.id="+id, "weir.tenant=acme", "weir.requested_model=best", "http.response.status_code=200")
	under := hex.EncodeToString(call.GetSpanId())
	expectSpan(t, failed, "chat m", under, "gen_ai.provider.name=custom", "error.type=provider_error", "server.address=127.0.0.1")
	expectSpan(t, served, "chat claude-sonnet-4-5", under, "gen_ai.operation.name=chat", "gen_ai.provider.name=anthropic", "gen_ai.request.stream=true",
		"gen_ai.request.max_tokens=200", "gen_ai.usage.input_tokens=115", "gen_ai.usage.cache_read.input_tokens=100", "gen_ai.usage.cache_write.input_tokens=5",
		"gen_ai.usage.output_tokens=7", "gen_ai.response.finish_reasons=stop", "gen_ai.response.id=msg_", "gen_ai.response.time_to_first_chunk=")
	if call.GetKind() != otlp.Span_SPAN_KIND_SERVER || served.GetKind() != otlp.Span_SPAN_KIND_CLIENT ||
		failed.GetStatus().GetCode() != otlp.Status_STATUS_CODE_ERROR || call.GetStatus().GetCode() != otlp.Status_STATUS_CODE_UNSET {
		t.Errorf("kinds or statuses are wrong in %v", got)
	}

	own, vendor := w.Sim.Calls()[0].Header, w.Sim.Calls()[1].Header
	if own.Get("Traceparent") != fmt.Sprintf("00-%s-%x-01", traceID, failed.GetSpanId()) || own.Get("Baggage") != "" || vendor.Get("Traceparent") != "" {
		t.Errorf("the tenant's server was sent %v, and the vendor %v", own, vendor)
	}
	if got := [...]string{call.GetTraceState(), own.Get("Tracestate"), vendor.Get("Tracestate")}; got != [...]string{"ot=th:8", "ot=th:8", ""} {
		t.Errorf("the collector, the tenant's server and the vendor got the states %q", got)
	}
}

func TestWithoutUsableVariablesCallsAreServedAndNothingIsTraced(t *testing.T) {
	t.Parallel()
	collector := newInbox(t, "")
	w := rig.Start(t, rig.Options{Config: rig.Config{}.String(), Env: []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.url, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"}})
	w.Chat("custom/m", traced...).Expect(200)
	w.Stop()
	if len(collector.all()) > 0 || w.Sim.Calls()[0].Header.Get("Traceparent") != "" || !strings.Contains(w.Output(), "traces are off") {
		t.Errorf("the collector got %d posts, and the provider %v", len(collector.all()), w.Sim.Calls()[0].Header)
	}
}
