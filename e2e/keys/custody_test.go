package keys

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

// moveTo rotates w's data from the rig's master key to the one in env, and starts w with that alone.
func moveTo(t *testing.T, w *rig.Weir, env ...string) {
	t.Helper()
	call := w.Chat("custom/m").Expect(200)
	w.Entry(call.Header)
	both := append([]string{"WEIR_PREVIOUS_MASTER_KEY=" + rig.MasterKey}, env...)
	rotate := func(env []string, code int, fragment string) {
		t.Helper()
		if out, got := rig.Run(t, env, "master-key", "rotate", "--data", w.Data, "--database", w.Database); got != code || !strings.Contains(out, fragment) {
			t.Fatalf("exit %d: %s", got, out)
		}
	}
	rotate(env, 1, "encrypted under master key local:")

	w.Env = both
	w.Restart("")
	rotate(both, 0, "1 were moved")
	first(t, w).recheck().Has("state", "verified") // the running node finds the new data key
	rotate(both, 0, "0 were moved")

	w.Env = env
	w.Restart("")
	w.Chat("custom/m").Expect(200)
	w.Entry(call.Header).Expect(200, "Hello")
	first(t, w).get().Has("versions.#", 1) // fingerprints still match the config file's
	rotate([]string{"WEIR_MASTER_KEY=" + rig.MasterKey}, 1, "encrypted under master key")
}

func TestAfterAMasterKeyRotationNothingNeedsTheOldKey(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		w := prepare(t, database, "")
		w.Start()
		fresh, _ := rig.Run(t, nil, "keygen")
		moveTo(t, w, "WEIR_MASTER_KEY="+fresh)
	})
}

func TestATransitEngineCanHoldTheMasterKey(t *testing.T) {
	t.Parallel()
	program, err := exec.LookPath(cmp.Or(os.Getenv("WEIR_TEST_VAULT"), "vault"))
	if err != nil {
		t.Skip("skipped for want of Vault or OpenBao: put vault on PATH, or name it in WEIR_TEST_VAULT")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_ = listener.Close()
	const token = "vault-token-marker"
	server := exec.CommandContext(t.Context(), program, "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+token, "-dev-listen-address="+address)
	server.Env = []string{"HOME=" + t.TempDir()}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the context has ended it

	w := prepare(t, "", "")
	api := func(path, body string) int {
		return w.Do("POST", fmt.Sprintf("http://%s/v1/%s", address, path), body, "X-Vault-Token", token).Status
	}
	rig.Eventually(t, "the transit engine should be mounted", func() bool { return api("sys/mounts/transit", `{"type":"transit"}`)/100 == 2 })
	api("transit/keys/weir", "{}")
	w.Start()
	key := "WEIR_MASTER_KEY=http://" + address + "/v1/transit/keys/weir"
	moveTo(t, w, key, "WEIR_VAULT_TOKEN="+token)

	// After the engine's own rotation, its older key versions can be shut out.
	api("transit/keys/weir/rotate", "{}")
	if out, code := rig.Run(t, w.Env, "master-key", "rotate", "--data", w.Data); code != 0 || api("transit/keys/weir/config", `{"min_decryption_version":2}`)/100 != 2 {
		t.Fatal(out)
	}
	w.Restart("")
	w.Chat("custom/m").Expect(200)
	if out, code := rig.Run(t, []string{key, "WEIR_VAULT_TOKEN=wrong"}, "master-key", "rotate", "--data", w.Data); code != 1 || !strings.Contains(out, "403") {
		t.Errorf("with a wrong token, exit %d: %s", code, out)
	}
	w.MustNotHold(token)
}
