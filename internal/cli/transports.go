package cli

import (
	"errors"
	"net/netip"
	"net/url"

	"golang.org/x/net/http/httpproxy"

	"github.com/weir-gateway/weir/internal/egress"
)

// newTransports follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. A proxy that it cannot use is an
// error, where the usual behaviour would be to connect directly.
func newTransports(allowed []netip.Prefix) (egress.Transports, error) {
	env := httpproxy.FromEnvironment()
	for _, address := range []string{env.HTTPProxy, env.HTTPSProxy} {
		if u, err := url.Parse(address); address != "" && (err != nil || u.Scheme != "http" || u.Host == "") {
			return egress.Transports{}, errors.New("HTTPS_PROXY and HTTP_PROXY must look like http://[user:password@]host:port")
		}
	}
	proxy := env.ProxyFunc()
	return egress.Transports{
		Operator: &egress.Transport{Proxy: proxy},
		Tenant:   &egress.Transport{Proxy: proxy, Guard: &egress.Guard{Allowed: allowed}},
	}, nil
}
