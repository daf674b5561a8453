package egress_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weir-gateway/weir/internal/egress"
)

var loopback = &egress.Guard{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}}

// serve starts a TLS server, and returns a transport that trusts it and its count of connections.
func serve(t *testing.T, handler http.HandlerFunc) (*httptest.Server, *egress.Transport, *atomic.Int64) {
	server, conns := httptest.NewUnstartedServer(handler), new(atomic.Int64)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			conns.Add(1)
		}
	}
	server.StartTLS()
	transport := &egress.Transport{RootCAs: x509.NewCertPool()}
	transport.RootCAs.AddCert(server.Certificate())
	t.Cleanup(server.Close)
	t.Cleanup(transport.CloseIdleConnections)
	return server, transport, conns
}

func post(ctx context.Context, transport *egress.Transport, url string, body []byte) (int, string, error) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	resp, err := egress.NewClient(transport).Do(req)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(answer), err
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.WriteHeader(http.StatusEarlyHints)
	_, _ = w.Write(body)
}

func TestConnectionsAreReusedUntilTheServerClosesThem(t *testing.T) {
	server, transport, conns := serve(t, echo)
	large := bytes.Repeat([]byte("x"), 1<<20)
	for i, body := range [][]byte{nil, large, []byte("a"), []byte("b")} {
		if i == 3 {
			server.CloseClientConnections()
		}
		if _, got, err := post(t.Context(), transport, server.URL, body); err != nil || got != string(body) {
			t.Fatalf("call %d: %d bytes, %v", i, len(got), err)
		}
	}
	if conns.Load() != 2 {
		t.Errorf("%d connections, want 2", conns.Load())
	}
}

func TestCancellingEndsTheCallAtTheServerAndGivesTheCause(t *testing.T) {
	for _, midBody := range []bool{false, true} {
		ctx, cancel := context.WithCancelCause(t.Context())
		reason, noticed := errors.New("caller left"), make(chan struct{})
		server, transport, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if midBody {
				_ = http.NewResponseController(w).Flush()
			}
			cancel(reason)
			<-r.Context().Done()
			close(noticed)
		})
		if _, _, err := post(ctx, transport, server.URL, nil); !errors.Is(err, reason) {
			t.Errorf("got %v", err)
		}
		<-noticed
	}
}

func TestOddAnswers(t *testing.T) {
	var calls atomic.Int64
	server, transport, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		switch r.URL.Path {
		case "/redirect":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case "/gzip":
			w.Header().Set("Content-Encoding", "gzip")
			z := gzip.NewWriter(w)
			_, _ = io.WriteString(z, "plain")
			_ = z.Close()
		case "/headers":
			w.Header().Set("Long", strings.Repeat("x", 2<<20))
		case "/early":
			http.Error(w, "too large", http.StatusRequestEntityTooLarge)
		case "/hang-up":
			panic(http.ErrAbortHandler)
		}
	})
	call := func(path string, body []byte) (int, string, error) {
		return post(t.Context(), transport, server.URL+path, body)
	}
	if status, _, err := call("/redirect", nil); status != http.StatusTemporaryRedirect {
		t.Errorf("redirect: %d, %v", status, err)
	}
	if _, got, err := call("/gzip", nil); got != "plain" {
		t.Errorf("compressed: %q, %v", got, err)
	}
	if _, _, err := call("/hang-up", nil); err == nil {
		t.Error("a hang-up went unnoticed")
	}
	if _, _, err := call("/headers", nil); err == nil || !strings.Contains(err.Error(), "longer than") {
		t.Errorf("endless headers: %v", err)
	}
	if status, _, err := call("/early", make([]byte, 32<<20)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("refusal in mid-request: %d, %v", status, err)
	}
	if calls.Load() != 5 {
		t.Errorf("%d requests arrived for 5 calls", calls.Load())
	}
}

func TestTextCannotBreakOutOfAHeaderOrTheURL(t *testing.T) {
	var calls atomic.Int64
	server, transport, _ := serve(t, func(http.ResponseWriter, *http.Request) { calls.Add(1) })
	for _, spoil := range []func(*http.Request){
		func(r *http.Request) { r.Header["Beta"] = []string{"a\r\nInjected: 1"} },
		func(r *http.Request) { r.URL.RawQuery = "a HTTP/1.1\r\nInjected: 1\r\nX:" },
	} {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader("body"))
		spoil(req)
		if _, err := transport.RoundTrip(req); err == nil || calls.Load() != 0 {
			t.Errorf("%d requests arrived, %v", calls.Load(), err)
		}
	}
}

func TestGuardStopsANameThatResolvesToAPrivateAddress(t *testing.T) {
	server, transport, conns := serve(t, echo)
	transport.Guard = new(egress.Guard)
	_, _, err := post(t.Context(), transport, strings.Replace(server.URL, "127.0.0.1", "localhost", 1), nil)
	if !errors.Is(err, egress.ErrForbidden) || conns.Load() != 0 {
		t.Errorf("%d connections, %v", conns.Load(), err)
	}
	transport.Guard = loopback
	if _, _, err := post(t.Context(), transport, server.URL, nil); err != nil {
		t.Errorf("once allowed: %v", err)
	}
}

func TestAProxyCarriesCallsAndDoesNotLiftTheGuard(t *testing.T) {
	server, transport, _ := serve(t, echo)
	var tunnels atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic dTpw" || r.Host != server.Listener.Addr().String() {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		tunnels.Add(1)
		far, _ := net.Dial("tcp", r.Host)
		near, _, _ := http.NewResponseController(w).Hijack()
		defer far.Close()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	defer proxy.Close()
	transport.Proxy = func(*url.URL) (*url.URL, error) { return url.Parse("http://u:p@" + proxy.Listener.Addr().String()) }

	transport.Guard = new(egress.Guard)
	if _, _, err := post(t.Context(), transport, server.URL, nil); !errors.Is(err, egress.ErrForbidden) {
		t.Errorf("guarded: %v", err)
	}
	transport.Guard = loopback
	if _, got, err := post(t.Context(), transport, server.URL, []byte("hi")); got != "hi" || tunnels.Load() != 1 {
		t.Errorf("%q through %d tunnels, %v", got, tunnels.Load(), err)
	}
}
