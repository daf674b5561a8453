package cli

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"
)

const certificateRest = 5 * time.Second // between two readings of its files

// A certificate follows its files, so that a renewal needs no restart.
type certificate struct {
	chainFile, keyFile string
	log                *slog.Logger
	current            atomic.Pointer[tls.Certificate]
	readAt             atomic.Pointer[time.Time]
}

func (c *certificate) read() error {
	chain, chainErr := readSecretFile(c.chainFile)
	key, keyErr := readSecretFile(c.keyFile)
	if err := errors.Join(chainErr, keyErr); err != nil {
		return err
	}
	pair, err := tls.X509KeyPair([]byte(chain.Reveal()), []byte(key.Reveal()))
	if err == nil {
		c.current.Store(&pair)
	}
	return err
}

// get keeps to the last good pair, as when only one of the files has been replaced so far.
func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if last := c.readAt.Load(); (last == nil || time.Since(*last) > certificateRest) && c.readAt.CompareAndSwap(last, new(time.Now())) {
		if err := c.read(); err != nil {
			c.log.Warn("cannot read the TLS certificate again, so the last one stays in use", "error", err)
		}
	}
	return c.current.Load(), nil
}
