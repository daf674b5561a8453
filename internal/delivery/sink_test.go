package delivery

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

const secretMarker = "secret-marker"

func events(n int) (list []Event) {
	for i := range n {
		list = append(list, Event{ID: fmt.Sprint("e", i), Type: Request, Time: time.Unix(1, 5e8), Data: []byte(`{"model":"<m>"}`), Details: []byte(`{"meta":{"a.b":"c"}}`)})
	}
	return list
}

// sinkTo returns a sink to a server of the test's.
func sinkTo(t *testing.T, settings Settings, handler http.HandlerFunc) sink {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	settings.URL = server.URL + settings.URL
	d, svc := &Destination{Meta: store.Meta{ID: store.NewID()}, Settings: settings}, newWorld(t, "").Service
	d.sealSecret(svc.Vault, vault.NewSecret(secretMarker))
	s, err := svc.open(d, "test")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestElasticsearchsVerdictOnEachItemIsObeyed(t *testing.T) {
	stored, busy := map[string]string{"e0": "from before"}, true
	s := sinkTo(t, Settings{Kind: Elasticsearch}, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/_bulk" || r.Header.Get("Authorization") != "ApiKey "+secretMarker || !strings.HasSuffix(string(body), "\n") {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		var items []string
		for lines := strings.Split(string(body), "\n"); len(lines) > 2; lines = lines[2:] {
			id, verdict := gjson.Get(lines[0], "create._id").Str, `"status":201`
			switch {
			case stored[id] != "":
				verdict = `"status":409,"error":{"type":"version_conflict_engine_exception"}`
			case id == "e1" && gjson.Get(lines[1], "weir").Exists():
				verdict = `"status":400,"error":{"type":"document_parsing_exception"}`
			case id == "e3" && busy:
				verdict = `"status":429,"error":{"type":"es_rejected_execution_exception","reason":"queue is full"}`
			default:
				stored[id] = lines[1]
			}
			items = append(items, `{"create":{`+verdict+`}}`)
		}
		fmt.Fprintf(w, `{"errors":true,"items":[%s]}`, strings.Join(items, ","))
	})
	all := events(5)
	if n, err := s.send(t.Context(), all); n != 3 || err == nil || !strings.Contains(err.Error(), "queue is full") {
		t.Fatalf("%d were accepted, with %v", n, err)
	}
	busy = false
	if n, err := s.send(t.Context(), all[3:]); n != 2 || err != nil || len(stored) != 5 {
		t.Fatalf("%d more were accepted, with %v: %v", n, err, stored)
	}
	if asText := gjson.Get(stored["e1"], "message").Str; gjson.Get(asText, "data.model").Str != "<m>" {
		t.Errorf("the misfit was stored as %s", stored["e1"])
	}
	if details := gjson.Get(stored["e2"], "weir.details"); details.Type != gjson.String {
		t.Errorf("a caller's keys became fields: %s", stored["e2"])
	}
}

func TestEachProtocolIsSpokenAsItsReceiverExpects(t *testing.T) {
	const event = `{"id":"e0","type":"request","timestamp":"1970-01-01T00:00:01.5Z","data":{"model":"<m>"},"details":{"meta":{"a.b":"c"}}}`
	for _, c := range []struct {
		settings                  Settings
		path, header, value, body string
	}{
		{Settings{Kind: Splunk, Index: "ai"}, "/services/collector/event", "Authorization", "Splunk " + secretMarker,
			`{"time":1.5,"source":"weir","sourcetype":"weir:request","index":"ai","event":` + event + "}\n"},
		{Settings{Kind: HTTP, URL: "/in?a=b"}, "/in?a=b", "Authorization", "Bearer " + secretMarker, "[" + event + "]"},
		{Settings{Kind: HTTP, Username: "u"}, "/", "Authorization", "Basic dTpzZWNyZXQtbWFya2Vy", "[" + event + "]"},
		{Settings{Kind: HTTP, SecretHeader: "x-api-key"}, "/", "X-Api-Key", secretMarker, "[" + event + "]"},
	} {
		s := sinkTo(t, c.settings, func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); r.RequestURI != c.path || r.Header.Get(c.header) != c.value || string(body) != c.body {
				t.Errorf("%+v: got %s with %v and %s", c.settings, r.RequestURI, r.Header, body)
			}
			fmt.Fprint(w, `{"text":"HEC queue is approaching its capacity limit","code":24}`)
		})
		one := events(1)
		one[0].Time = one[0].Time.UTC()
		if n, err := s.send(t.Context(), one); n != 1 || err != nil {
			t.Errorf("%+v: %d accepted, with %v", c.settings, n, err)
		}
	}
}

func TestOnlyARealSuccessCountsAndNoErrorShowsTheSecret(t *testing.T) {
	for _, c := range []struct {
		settings     Settings
		status       int
		answer, want string
	}{
		{Settings{Kind: Splunk}, 200, "<html>Sign in</html>", "not an event collector's"},
		{Settings{Kind: Splunk}, 403, `{"text":"Invalid token","code":4}`, "Invalid token"},
		{Settings{Kind: Elasticsearch}, 200, `{"tagline":"You Know, for Search"}`, "not that of the bulk API"},
		{Settings{Kind: HTTP}, 307, "", "307 Temporary Redirect"},
		{Settings{Kind: HTTP}, 401, "bad\nAUTH", "bad Bearer [secret]"},
		{Settings{Kind: HTTP, Username: "u"}, 401, "AUTH", "Basic [secret]"},
	} {
		s := sinkTo(t, c.settings, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, strings.ReplaceAll(c.answer, "AUTH", r.Header.Get("Authorization")))
		})
		if n, err := s.send(t.Context(), events(1)); n != 0 || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %d accepted, with %v", c, n, err)
		}
	}
}

func TestSyslogThatWasWrittenButNotReadIsNotDelivered(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = conn.Read(make([]byte, 1))
			_ = conn.Close() // as a daemon does that dies
		}
	}()
	s := &syslog{transport: new(egress.Transport), network: "tcp", address: listener.Addr().String()}
	if n, err := s.send(t.Context(), events(3)); n != 0 || err == nil {
		t.Errorf("%d accepted, with %v", n, err)
	}
}

func TestANameThatLeadsToAPrivateAddressIsNeverDialled(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was reached") }))
	defer server.Close()
	svc := newWorld(t, "").Service
	svc.Transports.Tenant.Guard.Allowed = nil
	for scheme, kind := range map[string]Kind{"http": HTTP, "tcp": Syslog, "tls": Syslog, "udp": Syslog} {
		s, err := svc.open(&Destination{Settings: Settings{Kind: kind, URL: strings.Replace(server.URL, "http://127.0.0.1", scheme+"://localhost", 1)}}, "test")
		if err == nil {
			_, err = s.send(t.Context(), events(1))
		}
		if err == nil || !strings.Contains(err.Error(), egress.ErrForbidden.Error()) {
			t.Errorf("%s: %v", scheme, err)
		}
	}
}

func TestRetryAfterMayBeADate(t *testing.T) {
	s := sinkTo(t, Settings{Kind: HTTP}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", time.Now().Add(5*time.Minute).UTC().Format(http.TimeFormat))
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if _, err := s.send(t.Context(), events(1)); backoff(0, err).Round(time.Minute) != 5*time.Minute {
		t.Errorf("the wait is %s after %v", backoff(0, err), err)
	}
}

func TestRetriesSlowDownAndHeedTheReceiver(t *testing.T) {
	down := errors.New("down")
	first, later := backoff(0, down), backoff(1000, down)
	asked, absurd := backoff(0, &refusal{retryAfter: 2 * time.Minute}), backoff(0, &refusal{retryAfter: 1000 * time.Hour})
	if first > firstRetry || later < slowestRetry/2 || later > slowestRetry || asked != 2*time.Minute || absurd != maxRetryAfter {
		t.Errorf("the waits are %s, %s, %s and %s", first, later, asked, absurd)
	}
}
