package egress

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"code.dny.dev/ssrf"
)

// ErrForbidden marks a destination that a tenant's URL may not reach.
var ErrForbidden = errors.New("destination not allowed")

var public = ssrf.New()

// A Guard keeps URLs that tenants supply off the operator's own networks.
type Guard struct {
	// Allowed lists the private ranges that they may reach all the same, also over plain HTTP.
	Allowed []netip.Prefix
	// Exempt is one private server that may be reached too: the demo's simulator.
	Exempt netip.AddrPort
}

// check judges the address that is about to be dialled, so no answer of a name server gets past it.
func (g *Guard) check(addr netip.Addr, scheme string) error {
	addr = addr.Unmap().WithZone("")
	switch {
	case slices.ContainsFunc(g.Allowed, func(p netip.Prefix) bool { return p.Contains(addr) }):
		return nil
	case public.SafeAddr(addr) != nil:
		return fmt.Errorf("%w: it is a private address, which the operator can permit with --allow-upstream", ErrForbidden)
	case scheme == "tcp", scheme == "udp":
		return fmt.Errorf("%w: a public address needs tls", ErrForbidden)
	case scheme != "https" && scheme != "tls":
		return fmt.Errorf("%w: a public address needs https", ErrForbidden)
	}
	return nil
}

// CheckURL gives an early answer for a URL's port, and for a host that is an address. Names are judged when dialled.
func (g *Guard) CheckURL(u *url.URL) error {
	if err := CheckPort(u); err != nil {
		return err
	}
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil && u.Host != g.Exempt.String() {
		return g.check(addr, u.Scheme)
	}
	return nil
}

// ParseRange reads a CIDR range or a single address, IPv4 or IPv6.
func ParseRange(s string) (netip.Prefix, error) {
	s = strings.TrimSpace(s)
	prefix, err := netip.ParsePrefix(s)
	if addr, addrErr := netip.ParseAddr(s); addrErr == nil {
		prefix, err = addr.Prefix(addr.BitLen())
	}
	if err != nil {
		return prefix, fmt.Errorf("%.64q is neither an IP address nor a CIDR range", s)
	}
	if addr := prefix.Addr(); addr.Is4In6() && prefix.Bits() >= 96 {
		prefix = netip.PrefixFrom(addr.Unmap(), prefix.Bits()-96)
	}
	return prefix.Masked(), nil
}
