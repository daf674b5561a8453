package egress

import (
	"net"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// punycode spells a host, with or without a port, as name servers and certificates do. One that has no such
// spelling stays as it is, and is not found.
func punycode(address string) string {
	if !strings.ContainsFunc(address, func(r rune) bool { return r > unicode.MaxASCII }) {
		return address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = address
	}
	if host, err = idna.Lookup.ToASCII(host); err != nil || host == "" {
		return address
	} else if port == "" {
		return host
	}
	return net.JoinHostPort(host, port)
}
