package egress

import (
	"errors"
	"net/netip"
	"testing"
)

// The addresses here are only judged, never dialled.
func TestGuardAllowsPublicHTTPSAndListedRangesOnly(t *testing.T) {
	listed, err := ParseRange(" 10.1.2.3/16 ")
	if err != nil {
		t.Fatal(err)
	}
	guard := Guard{Allowed: []netip.Prefix{listed}}
	for _, tt := range []struct {
		addr, scheme string
		allowed      bool
	}{
		{"8.8.8.8", "https", true}, {"2606:4700::1", "https", true}, {"8.8.8.8", "http", false},
		{"10.1.9.9", "http", true}, {"::ffff:10.1.9.9", "https", true}, {"10.2.0.1", "https", false},
		{"127.0.0.1", "https", false}, {"::1", "https", false}, {"::ffff:127.0.0.1", "https", false},
		{"0.0.0.0", "https", false}, {"169.254.0.1", "https", false}, {"100.64.0.1", "https", false},
		{"fd00::1", "https", false}, {"fe80::1%eth0", "https", false}, {"64:ff9b::7f00:1", "https", false},
	} {
		err := guard.check(netip.MustParseAddr(tt.addr), tt.scheme)
		if tt.allowed && err != nil || !tt.allowed && !errors.Is(err, ErrForbidden) {
			t.Errorf("%s://%s: %v", tt.scheme, tt.addr, err)
		}
	}
}
