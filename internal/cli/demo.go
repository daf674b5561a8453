package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/config"
	"github.com/weir-gateway/weir/internal/demo"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/signin"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/tenancy"
	"github.com/weir-gateway/weir/internal/vault"
)

const demoFile = "demo.json"

// A demoState lies in the data folder, so that the demo's curl line and keys outlast a restart. Its
// methods attach, fill and greet do nothing on nil.
type demoState struct {
	MasterKey  string `json:"master_key"`
	Token      string `json:"token"`
	AdminToken string `json:"admin_token"`
	Simulator  string `json:"simulator,omitempty"` // the address that stored keys lead to
	Furnished  bool   `json:"furnished,omitempty"`

	file string
}

func openDemo(dir string) (*demoState, error) {
	d := &demoState{
		MasterKey: vault.GenerateMasterKey().Reveal(), Token: tenancy.GenerateSecret().Reveal(), AdminToken: tenancy.GenerateSecret().Reveal(),
		file: filepath.Join(dir, demoFile),
	}
	saved, err := os.ReadFile(d.file)
	if !errors.Is(err, fs.ErrNotExist) {
		return d, errors.Join(err, json.Unmarshal(saved, d))
	}
	if holds(dir, record.JournalName, store.SQLiteName) {
		return nil, errRealFolder(dir)
	}
	return d, nil
}

func errRealFolder(dir string) error {
	return fmt.Errorf("%s belongs to a real gateway; give the demo another --data", dir)
}

// checkDemoStore keeps the demo's settings from replacing those of a real gateway, in whose folder
// an earlier demo has left its file.
func (n *node) checkDemoStore(ctx context.Context) error {
	if !n.Demo {
		return nil
	}
	tenants, err := tenancy.Tenants.All(ctx, n.db.Platform("demo"), store.Where{})
	if len(tenants) > 0 && !slices.ContainsFunc(tenants, func(t *tenancy.Tenant) bool { return t.Slug == "demo" && !t.Disabled }) {
		return errRealFolder(n.Data)
	}
	return err
}

// save replaces the file whole: it holds the only copy of the master key.
func (d *demoState) save() error {
	text, err := json.Marshal(d)
	if err == nil {
		err = os.WriteFile(d.file+".new", text, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(d.file+".new", d.file)
}

// attach starts the simulated provider, which lasts as long as the process, and declares the tenant.
func (d *demoState) attach(s *settings, servers *servers) error {
	switch {
	case d == nil:
		return nil
	case !servers.inference.loopback || !servers.admin.loopback:
		return errors.New("--demo prints its secrets, so it listens only on loopback addresses")
	case s.file != nil || s.databaseURL != "":
		return errors.New("--demo brings its own settings and database; leave out --config and --database")
	}
	const anyPort = "127.0.0.1:0"
	listener, err := net.Listen("tcp", cmp.Or(d.Simulator, anyPort))
	if err != nil {
		s.log.Warn("the simulator must move, so keys that were added for it no longer work", "error", err)
		if listener, err = net.Listen("tcp", anyPort); err != nil {
			return err
		}
	}
	simulator := &http.Server{Handler: demo.NewSimulator(), ReadHeaderTimeout: time.Minute}
	go func() { _ = simulator.Serve(listener) }()
	d.Simulator, s.site.SimulatorURL = listener.Addr().String(), "http://"+listener.Addr().String()
	s.transports.Tenant.Guard.Exempt = listener.Addr().(*net.TCPAddr).AddrPort()

	if s.adminToken.IsZero() {
		s.adminToken = vault.NewSecret(d.AdminToken)
	}
	variables := map[string]string{"SIMULATOR": s.site.SimulatorURL, "TOKEN": d.Token}
	s.file, err = config.Parse("demo", []byte(demo.Config), func(name string) (string, bool) { return variables[name], true })
	return errors.Join(err, d.save())
}

// fill gives the pages something to show. It comes before readiness, so that the first call of
// whoever tries the demo is the newest in the log.
func (d *demoState) fill(ctx context.Context, n *node, servers *servers) {
	if d == nil {
		return
	}
	servers.inference.serve(n.gateway)
	actors := demo.Actors{Admin: n.admin, AdminToken: n.adminToken.Reveal(), Inference: servers.inference.url, Simulator: n.site.SimulatorURL, Secret: d.Token}
	if !d.Furnished {
		d.Furnished = true
		if err := errors.Join(d.save(), actors.Furnish(ctx)); err != nil {
			n.log.Warn("the demo is not fully furnished", "error", err)
		}
		actors.Rush(ctx)
	}
	n.run(func(context.Context) { actors.Trickle(ctx) }) // it ends with the signal, before the drain
}

func (d *demoState) greet(ctx context.Context, out io.Writer, n *node, servers *servers) {
	if d == nil {
		return
	}
	adminToken := "$WEIR_ADMIN_TOKEN"
	if n.adminToken.Reveal() == d.AdminToken {
		adminToken = d.AdminToken
	}
	link, err := demoLink(ctx, n)
	if err != nil {
		link = fmt.Sprintf("There is no link: %v", err)
	}
	fmt.Fprintf(out, `
Weir is running a demo. Its providers are simulated, and nothing leaves this machine. Ask it something:

curl %s/v1/demo/main/compat/chat/completions -H 'Authorization: Bearer %s' -H 'Content-Type: application/json' -d '{"model":"gpt-4o-mini","messages":[{"role":"user","content":"Hello"}]}'

Try "stream":true, or the model claude-sonnet-4-5 or gemini-2.5-flash.
The log: curl %s/admin/v1/logs -H "Authorization: Bearer %s"

Sign in to the console. The link works once, within an hour, and each start prints a new one:

%s

`, servers.inference.url, d.Token, servers.admin.url, adminToken, link)
}

func demoLink(ctx context.Context, n *node) (string, error) {
	scope := n.db.Platform("demo")
	user, err := identity.Users.Find(ctx, scope, store.Is("email", demo.Administrator))
	if err != nil {
		return "", err
	}
	return signin.NewLink(ctx, scope, user, n.signIn.PublicURL)
}
