package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
)

func TestTheDemoHasTrafficToShowAndKeysThatOutlastARestart(t *testing.T) {
	t.Parallel()
	w := rig.Start(t, rig.Options{Args: []string{"--demo"}})
	rig.Eventually(t, "each kind of figure should have something to show", func() bool {
		total := w.Admin("GET /stats").Get("total")
		return total.Get("errors").Int() > 0 && total.Get("cache_hits").Int() > 0 && total.Get("blocked").Int() > 0 && total.Get("cost_usd").Float() > 0
	})
	simulator := w.Admin("GET /site").Has("inference_url", w.URL).Get("simulator_url").String()

	w.Restart("")
	w.Admin("GET /site").Has("simulator_url", simulator)
	w.Admin("GET /tenants/"+w.TenantID()+"/gateways").Has("items.#", 2)
	if strings.Contains(w.Output(), "furnished") {
		t.Error(w.Output())
	}
}

func TestTheDemoLetsKeysReachItsSimulatorAndNoOtherPrivateServer(t *testing.T) {
	t.Parallel()
	w := rig.Start(t, rig.Options{Args: []string{"--demo"}, Env: []string{"WEIR_ALLOW_UPSTREAM="}})
	add := func(alias, server string) *rig.Response {
		return w.Admin("POST /gateways/"+w.GatewayID()+"/credentials", fmt.Sprintf(`{"provider":"custom","alias":%q,"secret":"any","base_url":"%s/compatible/v1"}`, alias, server))
	}
	id := add("own", w.Admin("GET /site").Get("simulator_url").String()).Expect(http.StatusCreated).ID()
	rig.Eventually(t, "the key should be verified", func() bool { return w.Admin("GET /credentials/"+id).Get("state").String() == "verified" })
	add("other", w.SimURL).Expect(http.StatusBadRequest, "private address")
}

func TestTheDemosLinkSignsInOnce(t *testing.T) {
	t.Parallel()
	w := rig.Start(t, rig.Options{Args: []string{"--demo", "--inference-url", "https://ai.example.com/"}})
	w.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	var link string
	rig.Eventually(t, "the link should be printed", func() bool {
		link = regexp.MustCompile(`(?m)^http\S+$`).FindString(w.Output())
		return link != ""
	})
	cookie, _, _ := strings.Cut(w.Do(http.MethodGet, link, "").Header.Get("Set-Cookie"), ";")
	w.Do(http.MethodGet, w.AdminURL+"/admin/auth/visitor", "", "Cookie", cookie).Has("me.role", "admin", "me.tenant.slug", "demo")
	w.Do(http.MethodGet, w.AdminURL+"/admin/v1/site", "", "Cookie", cookie).Has("inference_url", "https://ai.example.com")
	if again := w.Do(http.MethodGet, link, "").Header; again.Get("Set-Cookie") != "" {
		t.Errorf("the link worked twice: %v", again)
	}
	if nobody := w.Do(http.MethodGet, w.AdminURL+"/admin/auth/visitor", "").Expect(http.StatusOK); nobody.Get("me").Exists() {
		t.Error(nobody.Body)
	}
}

func TestTheDemoKeepsItsOwnMasterKeyWhateverTheShellExports(t *testing.T) {
	t.Parallel()
	w := rig.Start(t, rig.Options{Args: []string{"--demo"}})
	for _, key := range []string{"", strings.Replace(rig.MasterKey, "M", "N", 1)} {
		w.Env = []string{"WEIR_MASTER_KEY=" + key}
		w.Restart("")
		if said, code := rig.Run(t, w.Env, "log", "verify", "--data", w.Data); code != 0 {
			t.Errorf("exit %d: %s", code, said)
		}
	}
}

func TestARealGatewayInTheDemosFolderIsToldWhatItFound(t *testing.T) {
	t.Parallel()
	w := rig.Start(t, rig.Options{Args: []string{"--demo"}, Env: []string{"WEIR_MASTER_KEY="}})
	w.Stop()
	said, code := rig.Run(t, []string{"WEIR_MASTER_KEY=" + rig.MasterKey}, "serve", "--data", w.Data, "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0")
	if code != 1 || !strings.Contains(said, "holds the demo") {
		t.Errorf("exit %d: %s", code, said)
	}
}

func TestTheDemoDoesNotTakeBackAFolderThatARealGatewayHasTakenOver(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Args: []string{"--demo"}})
	if err := errors.Join(os.MkdirAll(w.Data, 0o700), os.WriteFile(filepath.Join(w.Data, "demo.json"), []byte(`{"master_key":"`+rig.MasterKey+`"}`), 0o600)); err != nil {
		t.Fatal(err)
	}
	w.Start()
	w.Admin("DELETE /tenants/" + w.TenantID()).Expect(http.StatusConflict)
	w.Args = nil
	w.Restart(rig.Config{}.String())
	w.Stop()
	if said, code := rig.Run(t, nil, "serve", "--demo", "--data", w.Data, "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"); code != 1 || !strings.Contains(said, "belongs to a real gateway") {
		t.Errorf("exit %d: %s", code, said)
	}
}

func TestTheDemoLeavesARealGatewaysFolderAlone(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Config: rig.Config{}.String()})
	run := func(want int, text string, args ...string) {
		t.Helper()
		if said, code := rig.Run(t, []string{"WEIR_MASTER_KEY=" + rig.MasterKey}, append(args, "--data", w.Data)...); code != want || !strings.Contains(said, text) {
			t.Fatalf("%s: exit %d: %s", args, code, said)
		}
	}
	demo := []string{"serve", "--demo", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"}
	run(1, "leave out", append(demo, "--database", "postgres://127.0.0.1/unused")...)
	run(0, "link", "admin", "create", "ada@example.com")
	run(1, "belongs to a real gateway", demo...)

	w.Start()
	w.Stop()
	if err := os.WriteFile(filepath.Join(w.Data, "demo.json"), []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	run(1, "belongs to a real gateway", demo...)
}
