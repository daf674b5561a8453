package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir-gateway/weir/internal/admin"
	"github.com/weir-gateway/weir/internal/gateway"
	"github.com/weir-gateway/weir/internal/pages"
	"github.com/weir-gateway/weir/internal/socket"
)

// servers are the two listeners.
type servers struct {
	inference, admin *server
	failed           chan error
	cutOff           context.CancelCauseFunc // ends the calls in flight
}

type server struct {
	*http.Server
	url      string
	loopback bool
	handler  atomic.Pointer[http.Handler]
	node     atomic.Pointer[node] // nil until it is ready
	leaving  atomic.Bool
}

func listen(s *settings) (_ *servers, err error) {
	var secure *tls.Config
	if s.TLSCert != "" {
		pair := &certificate{chainFile: s.TLSCert, keyFile: s.TLSKey, log: s.log}
		if err := pair.read(); err != nil {
			return nil, fmt.Errorf("read the TLS certificate: %w", err)
		}
		secure = &tls.Config{GetCertificate: pair.get, NextProtos: []string{"h2", "http/1.1"}}
	}
	calls, cutOff := context.WithCancelCause(context.Background())
	all := &servers{failed: make(chan error, 2), cutOff: cutOff}
	start := func(address string, starting http.HandlerFunc) (*server, error) {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, err
		}
		listener = socket.Listener(listener)
		srv := &server{url: "http://" + listener.Addr().String(), loopback: listener.Addr().(*net.TCPAddr).IP.IsLoopback()}
		if secure != nil {
			srv.url, listener = "https://"+listener.Addr().String(), tls.NewListener(listener, secure)
		}
		srv.serve(starting)
		srv.Server = &http.Server{
			Handler: srv, BaseContext: func(net.Listener) context.Context { return calls },
			ReadTimeout: gateway.ReadPatience, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
			ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
		}
		go func() { all.failed <- srv.Serve(listener) }()
		return srv, nil
	}
	if all.inference, err = start(s.Listen, gateway.Starting); err != nil {
		return nil, err
	}
	if all.admin, err = start(s.AdminListen, admin.Starting); err != nil {
		return nil, errors.Join(err, all.inference.Close())
	}
	return all, nil
}

func (s *server) serve(handler http.Handler) { s.handler.Store(&handler) }

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	leaving, n := s.leaving.Load(), s.node.Load()
	if leaving {
		w.Header().Set("Connection", "close")
	}
	switch readiness := r.URL.Path == "/readyz" && n != nil; {
	case readiness && leaving:
		http.Error(w, "stopping", http.StatusServiceUnavailable)
	case readiness && n.isolated():
		http.Error(w, "its settings may be outdated", http.StatusServiceUnavailable)
	case readiness, r.URL.Path == "/healthz":
		_, _ = io.WriteString(w, "ok\n")
	default:
		(*s.handler.Load()).ServeHTTP(w, r)
	}
}

func (all *servers) ready(n *node) {
	all.inference.serve(n.gateway)
	all.admin.serve(pages.Around(n.admin))
	all.inference.node.Store(n)
	all.admin.node.Store(n)
}

// stepBack goes on serving for a while, but fails /readyz and keeps no connection open.
func (all *servers) stepBack(delay time.Duration) {
	all.inference.leaving.Store(true)
	all.admin.leaving.Store(true)
	time.Sleep(delay)
}

// drain takes no more calls and waits for those in flight. Past the timeout they are cut off, and
// given a moment to say so and to record it.
func (all *servers) drain(timeout time.Duration) {
	cutOff := time.AfterFunc(timeout, func() { all.cutOff(gateway.ErrShutdown) })
	defer cutOff.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), timeout+5*time.Second)
	defer cancel()
	var wg sync.WaitGroup
	for _, s := range []*server{all.inference, all.admin} {
		wg.Go(func() { _ = s.Shutdown(ctx) }) // what is stuck even then is logged at the next start
	}
	wg.Wait()
}

func (all *servers) close() {
	all.cutOff(gateway.ErrShutdown)
	_, _ = all.inference.Close(), all.admin.Close()
}
