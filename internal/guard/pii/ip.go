package pii

import (
	"net/netip"
	"slices"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

var (
	documentation = prefixes("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32")
	// impersonal holds reserved ranges, netmasks and public resolvers.
	impersonal = prefixes("0.0.0.0/8", "240.0.0.0/4", "1.1.1.1/32", "1.0.0.1/32", "8.8.8.8/32", "8.8.4.4/32", "9.9.9.9/32",
		"1.2.3.4/32", "2001:4860:4860::/48", "2606:4700:4700::/48")
)

func prefixes(cidrs ...string) (list []netip.Prefix) {
	for _, cidr := range cidrs {
		list = append(list, netip.MustParsePrefix(cidr))
	}
	return list
}

func within(list []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(list, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// ip finds the addresses that can stand for a person. One from a range for private networks or for documentation counts
// only in a sentence or after "IP", and never in source code, so that configuration and examples stay readable.
func (s *scanner) ip(i int) Span {
	last := max(s.ipv4(i), s.ipv6(i))
	if last == 0 {
		return Span{}
	}
	span := s.span(i, last, IP)
	addr, err := netip.ParseAddr(string(s.text[span.Start:span.End]))
	if err != nil || !addr.IsGlobalUnicast() || within(impersonal, addr) {
		return Span{}
	}
	cued := s.cued(i, cueIP, 5)
	var personal bool
	switch bytes := addr.As16(); {
	case bytes[15] == 0 && (!cued || s.isMark(last+1, "/")): // a network
	case addr.IsPrivate(), within(documentation, addr):
		personal = (cued || s.inProse(i, last)) && s.notes[i].setting == prose
	case addr.Is4() && resemblesVersion(addr.As4()):
		personal = cued
	default:
		personal = cued || !s.cued(i, cueReference, 1)
	}
	if !personal {
		return Span{}
	}
	return span
}

// resemblesVersion recognises what is more often a version, a section number or an object identifier.
func resemblesVersion(a [4]byte) bool { return a[0] < 30 && a[1] < 30 && (a[2] < 30 || a[0] < 5) }

// ipv4 returns the last of four numbers with dots between them, or 0.
func (s *scanner) ipv4(i int) int {
	for j := i; j <= i+6; j += 2 {
		if s.tokens[j].Shape != lex.Digits || s.tokens[j].Len > 3 || j > i && !s.joined(j-1, ".") {
			return 0
		}
	}
	product := s.joined(i-1, "/") && s.tokens[i-2].IsWord() // Chrome/120.0.0.1
	if product || s.joined(i-1, "._") || s.joined(i+7, ".") {
		return 0
	}
	return i + 6
}

// ipv6 returns the last token of what may be a global or private IPv6 address, or 0.
func (s *scanner) ipv6(i int) int {
	t := s.tokens
	if t[i].Len != 4 || t[i].First != '2' && t[i].First != 'f' ||
		s.joined(i-1, ":") && t[i-2].Len <= 4 && !s.is(i-2, cueIP) {
		return 0
	}
	last, shortened := i, false
	for last-i < 14 && t[last+1].Glued && s.isMark(last+1, ":") && t[last+2].Glued && t[last+2].IsAlnum() &&
		t[last+2].Len <= 4 {
		shortened = shortened || t[last+1].Len == 2
		last += 2
	}
	if last-i < 14 && !shortened {
		return 0
	}
	return last
}
