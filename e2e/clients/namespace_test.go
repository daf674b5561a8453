package clients

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
)

const inNamespace = "WEIR_TEST_IN_NAMESPACE"

// isolate runs f, the body of a top-level test, in a copy of this process that has no network but
// loopback, because agents also call their vendors directly.
func isolate(t *testing.T, f func()) {
	t.Helper()
	if os.Getenv(inNamespace) != "" {
		requireOnlyLoopback(t)
		f()
		return
	}
	if out, err := unshare(t, "true").CombinedOutput(); err != nil {
		t.Skipf("skipped for want of a network namespace: %v: %s", err, out)
	}
	_, subtests, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	cmd := unshare(t, os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$/"+subtests)
	cmd.Env = []string{inNamespace + "=1", "WEIR_TEST_BINARY=" + rig.Binary, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + os.TempDir()}
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	if err := cmd.Run(); err != nil {
		t.Error(err)
	}
}

func unshare(t *testing.T, command ...string) *exec.Cmd {
	flags := "-n"
	if os.Geteuid() != 0 {
		// Only root can bring loopback up. Then be the user again: Codex names a folder in /tmp by user id.
		flags = "-rn"
		command = append([]string{"unshare", fmt.Sprint("--map-user=", os.Geteuid()), fmt.Sprint("--map-group=", os.Getegid())}, command...)
	}
	return exec.CommandContext(t.Context(), "unshare", append([]string{flags, "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}, command...)...)
}

func requireOnlyLoopback(t *testing.T) {
	t.Helper()
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatalf("%s is up, so this is not a namespace of the test's own", i.Name)
		}
	}
}
