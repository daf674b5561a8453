package rig

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Binary is the weir under test.
var Binary = os.Getenv("WEIR_TEST_BINARY")

// Main builds the binary, unless WEIR_TEST_BINARY names one, and runs the tests. Call it from TestMain.
func Main(m *testing.M) {
	if Binary == "" {
		dir, err := os.MkdirTemp("", "weir-test-")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		Binary = filepath.Join(dir, "weir")
		if out, err := exec.Command("go", "build", "-o", Binary, "github.com/weir-gateway/weir/cmd/weir").CombinedOutput(); err != nil {
			panic(fmt.Sprintf("%v\n%s", err, out))
		}
	}
	m.Run()
}

// Command prepares a run of the binary that sees none of the user's own settings.
func Command(t testing.TB, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(Binary, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(v), "=")
		return strings.HasPrefix(name, "WEIR_") || strings.HasSuffix(name, "_PROXY")
	}), env...)
	return cmd
}

// Run runs a command to its end, and returns all that it printed and its exit code.
func Run(t testing.TB, env []string, args ...string) (string, int) {
	t.Helper()
	var out bytes.Buffer
	cmd := Command(t, env, args...)
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return out.String(), cmd.ProcessState.ExitCode()
}

// Shared returns the path of a file in the shared data beside the checkout, and skips without it.
func Shared(t testing.TB, name string) string {
	t.Helper()
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(filepath.Dir(strings.TrimSpace(string(module))), "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("skipped for want of ../shared/data/%s", name)
	}
	return path
}
