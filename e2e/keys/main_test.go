// Package keys tests the onboarding, re-checking and rotation of provider keys through the real binary.
package keys

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	newKey  = "sk-proj-second-key-marker-fedcba9876543210"
	consent = "models: [m], features: [streaming, tools], probe_budget_usd: 1,"
)

var loopback = []string{"--allow-upstream", "127.0.0.0/8"}

// prepare returns a Weir, not yet started, with one custom key that has these further members.
func prepare(t *testing.T, database, more string) *rig.Weir {
	return rig.New(t, rig.Options{Config: rig.Config{Credentials: rig.Credential("custom", more)}.String(), Database: database, Args: loopback})
}

// A key is a credential of a running Weir.
type key struct {
	t    *testing.T
	w    *rig.Weir
	path string
}

// first returns the first credential of the config file.
func first(t *testing.T, w *rig.Weir) key {
	t.Helper()
	return key{t, w, "/credentials/" + w.Admin("GET /gateways/"+w.GatewayID()+"/credentials").Expect(http.StatusOK).Get("items.0.id").String()}
}

// submit posts a credential at the simulator. more holds further JSON members.
func submit(w *rig.Weir, provider, alias, base, secret, more string) *rig.Response {
	body := fmt.Sprintf(`{"provider":%q,"alias":%q,"base_url":%q,"secret":%q%s}`, provider, alias, w.SimURL+base, secret, strings.TrimSuffix(","+more, ","))
	return w.Admin("POST /gateways/"+w.GatewayID()+"/credentials", body)
}

// add submits a custom key with the alias api.
func add(t *testing.T, w *rig.Weir, more string) key {
	t.Helper()
	return key{t, w, "/credentials/" + submit(w, "custom", "api", "/compatible/v1", rig.Key, more).Expect(http.StatusCreated).ID()}
}

func (k key) do(method, under string, body ...string) *rig.Response {
	return k.w.Admin(method+" "+k.path+under, body...)
}

func (k key) get() *rig.Response { return k.do("GET", "").Expect(http.StatusOK) }

// await waits until each gjson path gives the value that follows it.
func (k key) await(pathsAndValues ...any) (view *rig.Response) {
	k.t.Helper()
	defer func() {
		if k.t.Failed() {
			k.t.Logf("the credential: %s", view.Body)
		}
	}()
	rig.Eventually(k.t, fmt.Sprint("the credential should have ", pathsAndValues), func() bool {
		view = k.get()
		for pair := range slices.Chunk(pathsAndValues, 2) {
			if view.Get(pair[0].(string)).String() != fmt.Sprint(pair[1]) {
				return false
			}
		}
		return true
	})
	return view
}

// checked does something that leads to a check, and returns the credential after it.
func (k key) checked(trigger func()) (view *rig.Response) {
	k.t.Helper()
	before := k.get().Get("checked_at").String()
	trigger()
	rig.Eventually(k.t, "the credential should be checked", func() bool {
		view = k.get()
		return view.Get("checked_at").String() != before
	})
	return view
}

func (k key) recheck() *rig.Response {
	k.t.Helper()
	return k.checked(func() { k.do("POST", "/verify").Expect(http.StatusAccepted) })
}

func (k key) rotate(secret, more string) *rig.Response {
	return k.do("POST", "/versions", fmt.Sprintf(`{"secret":%q%s}`, secret, strings.TrimSuffix(","+more, ",")))
}

func status(feature string) string { return `capabilities.#(feature=="` + feature + `").status` }

func chat(w *rig.Weir, model, more string) *rig.Response {
	return w.Post("/compat/chat/completions", rig.ChatBody(model, more))
}

var viaAPIKey = []string{"X-AIG-BYOK-Alias", "api"}

// failing returns a responder that gives the fault to the calls that match, or to all.
func failing(fault sim.Fault, match ...func(sim.Call) bool) func(sim.Call) sim.Reply {
	return func(c sim.Call) sim.Reply {
		if len(match) > 0 && !match[0](c) {
			return sim.Reply{}
		}
		return sim.Reply{Fault: fault}
	}
}

func isProbe(c sim.Call) bool { return c.UserText != "Hello" }

func probes(w *rig.Weir) []sim.Call {
	return slices.DeleteFunc(w.Sim.Calls(), func(c sim.Call) bool { return !isProbe(c) })
}
