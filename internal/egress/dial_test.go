package egress_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weir-gateway/weir/internal/egress"
)

func TestAPeerThatAcceptsAndStaysSilentIsGivenUpBeforeAnythingIsSent(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // stands for the call's own, far longer timeout
	defer cancel()
	var wg sync.WaitGroup // both wait out the same few seconds
	for _, peer := range []string{"server", "proxy"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		wg.Go(func() {
			conn, err := listener.Accept()
			if err == nil {
				defer conn.Close()
				_ = conn.SetDeadline(time.Now().Add(time.Minute))
				_, err = io.Copy(io.Discard, conn)
			}
			if err != nil {
				t.Errorf("the connection to the %s was not closed: %v", peer, err)
			}
		})
		transport, address := new(egress.Transport), listener.Addr().String()
		if peer == "proxy" {
			transport.Proxy = func(*url.URL) (*url.URL, error) { return url.Parse("http://" + address) }
		}
		wg.Go(func() {
			_, _, err := post(ctx, transport, "https://"+address, nil)
			if _, unsent := errors.AsType[*egress.DialError](err); !unsent || ctx.Err() != nil {
				t.Errorf("a silent %s: got %v, and of the call's own time %v", peer, err, ctx.Err())
			}
		})
	}
	wg.Wait()
}

func TestANameOutsideASCIIIsDialledInPunycode(t *testing.T) {
	var asked string
	server, transport, _ := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Host+" "+r.TLS.ServerName) })
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // leads every name to the server
		asked = r.RequestURI
		far, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Error(err)
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	t.Cleanup(proxy.Close)
	transport.Proxy = func(*url.URL) (*url.URL, error) { return url.Parse(proxy.URL) }
	const name = "xn--mller-kva.example.com"
	if _, got, err := post(t.Context(), transport, "https://MÜLLER.example.com", nil); err != nil || got != name+" "+name || asked != name+":443" {
		t.Errorf("the proxy was asked for %q, and the server saw %q: %v", asked, got, err)
	}

	// Full-width digits are the one such name that needs no name server.
	wide := strings.Replace(server.Listener.Addr().String(), "127", "１２７", 1)
	host, _, _ := net.SplitHostPort(wide)
	if conn, err := transport.Dial(t.Context(), "tcp", wide, &tls.Config{ServerName: host, RootCAs: transport.RootCAs}); err != nil {
		t.Error(err)
	} else {
		_ = conn.Close()
	}
	if _, _, err := post(t.Context(), &egress.Transport{Guard: new(egress.Guard)}, "https://"+wide, nil); !errors.Is(err, egress.ErrForbidden) {
		t.Errorf("behind the guard: %v", err)
	}
}
