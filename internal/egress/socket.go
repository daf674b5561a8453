package egress

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"syscall"
)

// Dial connects for a protocol other than HTTP, with TLS unless secure is nil. It obeys the guard,
// and uses no proxy.
func (t *Transport) Dial(ctx context.Context, network, address string, secure *tls.Config) (net.Conn, error) {
	if address = punycode(address); secure == nil {
		return t.dialer(network).DialContext(ctx, network, address)
	}
	secure = secure.Clone()
	secure.ServerName = punycode(secure.ServerName)
	return (&tls.Dialer{NetDialer: t.dialer("tls"), Config: secure}).DialContext(ctx, network, address)
}

func (t *Transport) dialer(scheme string) *net.Dialer {
	dialer := &net.Dialer{Timeout: connectTimeout}
	if t.Guard != nil {
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			addr, err := netip.ParseAddrPort(address)
			if err != nil || addr == t.Guard.Exempt {
				return err
			}
			return t.Guard.check(addr.Addr(), scheme)
		}
	}
	return dialer
}
