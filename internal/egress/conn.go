package egress

import (
	"bufio"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"sync"
	"time"
)

const maxHeaderBytes = 1 << 20

// Writers are borrowed for a moment only, so they can be large enough to send an agent's request
// in a few system calls.
var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

type conn struct {
	stream    net.Conn // the socket, or TLS over it
	socket    net.Conn
	limit     io.LimitedReader
	reader    *bufio.Reader
	idleSince time.Time
}

func newConn(stream, socket net.Conn) *conn {
	c := &conn{stream: stream, socket: socket, limit: io.LimitedReader{R: stream}}
	c.reader = bufio.NewReader(&c.limit)
	return c
}

func (c *conn) close() { _ = c.socket.Close() }

func (c *conn) roundTrip(req *http.Request) (*http.Response, error) {
	writeErr := c.write(req)
	if writeErr != nil {
		// A server may refuse a request and hang up before it has all of it. Its reason is
		// worth more than our broken pipe.
		_ = c.socket.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	}
	resp, err := c.read(req)
	switch {
	case err == nil:
		resp.Close = resp.Close || writeErr != nil
		return resp, nil
	case writeErr != nil:
		return nil, writeErr
	case c.limit.N <= 0:
		return nil, errors.New("the answer's headers are longer than 1 MiB")
	}
	return nil, err
}

func (c *conn) write(req *http.Request) error {
	w := writers.Get().(*bufio.Writer)
	defer writers.Put(w)
	defer w.Reset(nil)
	w.Reset(struct{ io.Writer }{c.stream}) // hides ReadFrom, which would bypass the buffer
	if err := req.Write(w); err != nil {
		return err
	}
	return w.Flush()
}

func (c *conn) read(req *http.Request) (*http.Response, error) {
	c.limit.N = maxHeaderBytes
	for {
		resp, err := http.ReadResponse(c.reader, req)
		if err != nil {
			return nil, err
		}
		if resp.StatusCode >= http.StatusOK { // not an interim answer
			c.limit.N = math.MaxInt64
			return resp, nil
		}
	}
}

// usable reports whether an idle connection is still open, with nothing unasked for waiting on it.
func (c *conn) usable() bool { return c.reader.Buffered() == 0 && quiet(c) }
