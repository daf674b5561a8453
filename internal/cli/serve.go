package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/admin"
	"github.com/weir-gateway/weir/internal/config"
	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/signin"
	"github.com/weir-gateway/weir/internal/tenancy"
	"github.com/weir-gateway/weir/internal/vault"
)

type serveCommand struct {
	Listen       string `env:"WEIR_LISTEN" default:"127.0.0.1:8080" help:"Address of the inference API."`
	AdminListen  string `env:"WEIR_ADMIN_LISTEN" default:"127.0.0.1:8081" help:"Address of the pages and the admin API."`
	InferenceURL origin `env:"WEIR_INFERENCE_URL" name:"inference-url" placeholder:"URL" help:"At which callers reach the inference API, for the pages to show; by default its own address."`
	Config       string `env:"WEIR_CONFIG" placeholder:"FILE" help:"Config file to apply."`
	storeFlags
	fileFlags
	searchFlags
	clusterFlags
	signInFlags
	TLSCert        string        `env:"WEIR_TLS_CERT" name:"tls-cert" and:"tls" placeholder:"FILE" help:"Certificate chain in PEM: serve TLS and HTTP/2 on both addresses."`
	TLSKey         string        `env:"WEIR_TLS_KEY" name:"tls-key" and:"tls" placeholder:"FILE" help:"Its private key."`
	AllowUpstream  ranges        `env:"WEIR_ALLOW_UPSTREAM" placeholder:"CIDR,…" help:"Private ranges that URLs from tenants may reach, also over plain HTTP."`
	TrustedProxies ranges        `env:"WEIR_TRUSTED_PROXIES" placeholder:"CIDR,…" help:"Proxies whose X-Forwarded-For is believed."`
	CacheMiB       int64         `env:"WEIR_CACHE_MIB" name:"cache-mib" default:"256" help:"Most memory for cached answers."`
	DrainTimeout   time.Duration `env:"WEIR_DRAIN_TIMEOUT" default:"10m" help:"How long calls in flight may go on after SIGTERM."`
	Demo           bool          `help:"Run a demo tenant on a simulated provider, with a master key of its own."`
}

// ranges is a comma-separated list of addresses and CIDR ranges.
type ranges []netip.Prefix

func (r *ranges) UnmarshalText(text []byte) error {
	for field := range strings.FieldsFuncSeq(string(text), func(c rune) bool { return c == ',' || c == ' ' }) {
		prefix, err := egress.ParseRange(field)
		if err != nil {
			return err
		}
		*r = append(*r, prefix)
	}
	return nil
}

// settings is all that a node is started with.
type settings struct {
	*serveCommand
	databaseURL    string
	masterKeys     []vault.MasterKey
	adminToken     vault.Secret
	signInSettings signin.Options
	site           admin.Site
	file           *config.File // nil if there is none
	transports     egress.Transports
	log            *slog.Logger
}

// Run listens at once, so that probes and callers are told to wait, and serves when it is ready.
func (c *serveCommand) Run(ctx context.Context, term console) error {
	s, demo, err := c.settings(term)
	if err != nil {
		return err
	}
	unlock, err := lockFolder(c.Data)
	if err != nil {
		return err
	}
	defer unlock()
	servers, err := listen(s)
	if err != nil {
		return err
	}
	defer servers.close()
	s.log.Info("listening", "inference", servers.inference.url, "admin", servers.admin.url)
	if s.site.InferenceURL = servers.inference.url; c.InferenceURL.URL != nil {
		s.site.InferenceURL = c.InferenceURL.String()
	}
	if err := demo.attach(s, servers); err != nil {
		return err
	}
	if s.signInSettings, err = s.signInOptions(servers.admin.url); err != nil {
		return err
	}

	n, err := startNode(ctx, s)
	switch {
	case ctx.Err() != nil && n == nil:
		return nil // asked to stop while starting
	case err != nil && !c.Demo && holds(c.Data, demoFile):
		return fmt.Errorf("%w; %s holds the demo, so give a real gateway another --data", err, c.Data)
	case err != nil:
		return err
	}
	demo.fill(ctx, n, servers)
	servers.ready(n)
	s.log.Info("ready")
	demo.greet(ctx, term.out, n, servers)

	select {
	case <-ctx.Done():
		servers.stepBack(n.drainDelay())
	case err = <-servers.failed:
	case err = <-n.displaced:
	}
	s.log.Info("draining")
	awaitSessions := n.gateway.Drain(c.DrainTimeout)
	servers.drain(c.DrainTimeout)
	awaitSessions()
	n.stop()
	return err
}

func (c *serveCommand) settings(term console) (s *settings, d *demoState, err error) {
	s = &settings{serveCommand: c, log: slog.New(slog.NewTextHandler(term.err, nil))}
	if c.Config != "" {
		if s.file, err = loadConfig(c.Config); err != nil {
			return nil, nil, err
		}
	}
	var demoKey vault.Secret
	if c.Demo {
		if d, err = openDemo(c.Data); err != nil {
			return nil, nil, err
		}
		demoKey = vault.NewSecret(d.MasterKey)
	}
	var errs [4]error
	s.masterKeys, errs[0] = masterKeys(demoKey)
	s.databaseURL, errs[1] = c.databaseURL()
	s.transports, errs[2] = newTransports(c.AllowUpstream)
	if s.adminToken, errs[3] = secretEnv("WEIR_ADMIN_TOKEN"); !s.adminToken.IsZero() && !isToken(s.adminToken.Reveal()) {
		errs[3] = fmt.Errorf("WEIR_ADMIN_TOKEN must be one line of %d characters or more", tenancy.MinSecretLength)
	}
	return s, d, errors.Join(errs[:]...)
}

// isToken turns down a file with a comment above the token, which no header could then match.
func isToken(text string) bool {
	return len(text) >= tenancy.MinSecretLength && !strings.ContainsAny(text, "\r\n")
}
