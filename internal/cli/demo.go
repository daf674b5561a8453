package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/weir-gateway/weir/internal/config"
	"github.com/weir-gateway/weir/internal/sim"
	"github.com/weir-gateway/weir/internal/tenancy"
	"github.com/weir-gateway/weir/internal/vault"
)

// A demo's secrets lie in the data folder, so that its curl line outlasts a restart. All its methods
// do nothing on a nil demo.
type demo struct {
	MasterKey  string `json:"master_key"`
	Token      string `json:"token"`
	AdminToken string `json:"admin_token"`
}

const demoConfig = `
tenants:
  - slug: demo
    gateways:
      - slug: main
        config: {budget_usd: 100, rate_limit: {requests: 600, window_sec: 60}}
        credentials:
          - {provider: openai, secret: sk-proj-simulated, base_url: "${SIMULATOR}/openai/v1"}
          - {provider: anthropic, secret: sk-ant-api03-simulated, base_url: "${SIMULATOR}/anthropic/v1"}
          - {provider: gemini, secret: AQ.simulated, base_url: "${SIMULATOR}/gemini/v1beta"}
        tokens:
          - {label: demo, secret: "${TOKEN}"}
`

func openDemo(dir string) (*demo, error) {
	name := filepath.Join(dir, "demo.json")
	d := &demo{vault.GenerateMasterKey().Reveal(), tenancy.GenerateSecret().Reveal(), tenancy.GenerateSecret().Reveal()}
	saved, err := os.ReadFile(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return d, errors.Join(err, json.Unmarshal(saved, d))
	}
	if _, err := os.Stat(filepath.Join(dir, "journal")); err == nil {
		return nil, fmt.Errorf("%s belongs to a real gateway; give the demo another --data", dir)
	}
	if saved, err = json.Marshal(d); err != nil {
		return nil, err
	}
	return d, errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(name, saved, 0o600))
}

// attach starts the simulated provider, which lasts as long as the process, and declares the tenant.
func (d *demo) attach(s *settings, servers *servers) error {
	switch {
	case d == nil:
		return nil
	case !servers.inference.loopback || !servers.admin.loopback:
		return errors.New("--demo prints its secrets, so it listens only on loopback addresses")
	case s.file != nil || s.databaseURL != "":
		return errors.New("--demo brings its own settings and database; leave out --config and --database")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	simulator := &http.Server{Handler: sim.New(sim.Options{Pace: 20 * time.Millisecond, Keep: 100}), ReadHeaderTimeout: time.Minute}
	go func() { _ = simulator.Serve(listener) }()

	if s.adminToken.IsZero() {
		s.adminToken = vault.NewSecret(d.AdminToken)
	}
	variables := map[string]string{"SIMULATOR": "http://" + listener.Addr().String(), "TOKEN": d.Token}
	s.file, err = config.Parse("demo", []byte(demoConfig), func(name string) (string, bool) { return variables[name], true })
	return err
}

func (d *demo) greet(out io.Writer, s *settings, servers *servers) {
	if d == nil {
		return
	}
	adminToken := "$WEIR_ADMIN_TOKEN"
	if s.adminToken.Reveal() == d.AdminToken {
		adminToken = d.AdminToken
	}
	fmt.Fprintf(out, `
Weir is running a demo. Its providers are simulated, and nothing leaves this machine. Ask it something:

curl %s/v1/demo/main/compat/chat/completions -H 'Authorization: Bearer %s' -H 'Content-Type: application/json' -d '{"model":"gpt-4o-mini","messages":[{"role":"user","content":"Hello"}]}'

Try "stream":true, or the model claude-sonnet-4-5 or gemini-2.5-flash.
The log: curl %s/admin/v1/logs -H "Authorization: Bearer %s"

`, servers.inference.url, d.Token, servers.admin.url, adminToken)
}
