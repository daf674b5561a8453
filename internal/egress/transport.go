// Package egress makes Weir's outbound HTTP calls: pooled, cancellable, through a proxy if one is
// set, never following a redirect, and off private addresses where a tenant supplied the URL.
package egress

import (
	"compress/gzip"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// A Transport is an [http.RoundTripper] for HTTP/1.1 that works on the caller's goroutine. That of
// net/http hands each call to two goroutines of its own, which costs a third of a small request's
// CPU and a good part of an open stream's memory. Parsing is still left to net/http.
//
// It never sends a request twice, since a provider may bill both. The zero Transport is ready.
type Transport struct {
	Guard   *Guard                           // nil reaches any address
	Proxy   func(*url.URL) (*url.URL, error) // returns an http:// proxy, or nil for none
	RootCAs *x509.CertPool                   // nil trusts the system's

	idle pool
}

// Transports keeps the two kinds of destination apart, so that a connection opened for the
// operator is never reused for a tenant.
type Transports struct {
	Operator *Transport // for URLs from the config file
	Tenant   *Transport // guarded
}

// For returns the transport for a URL that the operator did or did not supply.
func (t Transports) For(operators bool) *Transport {
	if operators {
		return t.Operator
	}
	return t.Tenant
}

// A DialError is a failure before any byte of the request was sent.
type DialError struct{ Err error }

func (e *DialError) Error() string { return e.Err.Error() }
func (e *DialError) Unwrap() error { return e.Err }

// RoundTrip implements [http.RoundTripper]. It decodes a compressed answer. After an upgrade the body
// is the connection, which can be written to and outlives the request's context.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if ascii := punycode(req.URL.Host); ascii != req.URL.Host {
		req = req.Clone(req.Context())
		req.URL.Host, req.Host = ascii, punycode(req.Host)
	}
	ctx, host := req.Context(), origin{req.URL.Scheme, req.URL.Host}
	c, err := t.idle.take(host), ctx.Err()
	if c == nil {
		c, err = t.dialAside(ctx, req.URL)
	} else if err != nil {
		t.idle.put(host, c)
	}
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, &DialError{cause(ctx, err)}
	}

	b := &body{ctx: ctx, pool: &t.idle, host: host, conn: c, stop: context.AfterFunc(ctx, c.close)}
	resp, err := c.roundTrip(req)
	if err != nil {
		_ = b.Close()
		return nil, cause(ctx, err)
	}
	if switches(req, resp) {
		b.stop()
		resp.Body = switched{c.reader, c.stream}
		return resp, nil
	}
	b.source, b.reusable, resp.Body = resp.Body, !resp.Close, b
	if err := decode(resp); err != nil {
		_ = b.Close()
		return nil, cause(ctx, err)
	}
	return resp, nil
}

// NewClient returns a client that follows no redirects, for libraries that want one.
func NewClient(t http.RoundTripper) *http.Client {
	return &http.Client{Transport: t, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// CloseIdleConnections empties the pool.
func (t *Transport) CloseIdleConnections() { t.idle.expire(0) }

// cause prefers the reason for a cancellation to the closed connection that it led to.
func cause(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// decode undoes a compression that we did not ask for, and corrects the headers.
func decode(resp *http.Response) error {
	switch encoding := strings.ToLower(resp.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
		return nil
	case "gzip":
		plain, err := gzip.NewReader(resp.Body)
		if err != nil {
			return err
		}
		resp.Body = struct {
			io.Reader
			io.Closer
		}{plain, resp.Body}
		resp.Header.Del("Content-Encoding")
		resp.Header.Del("Content-Length")
		resp.ContentLength = -1
		return nil
	default:
		return fmt.Errorf("the answer is in the encoding %.20q, which was not asked for", encoding)
	}
}

// body returns its connection to the pool once it has been read to the end.
type body struct {
	ctx      context.Context
	source   io.Reader
	pool     *pool
	host     origin
	conn     *conn
	stop     func() bool // detaches the connection from ctx
	reusable bool
	err      error
}

func (b *body) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	if n, err = b.source.Read(p); err != nil {
		if !errors.Is(err, io.EOF) {
			err = cause(b.ctx, err)
		}
		b.finish(err)
	}
	return n, err
}

// Close abandons what is unread, which the server sees as a cancellation.
func (b *body) Close() error {
	if b.err == nil {
		b.finish(http.ErrBodyReadAfterClose)
	}
	return nil
}

func (b *body) finish(err error) {
	b.err = err
	if b.stop() && b.reusable && errors.Is(err, io.EOF) {
		b.pool.put(b.host, b.conn)
	} else {
		b.conn.close()
	}
}
