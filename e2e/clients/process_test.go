package clients

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// requirePackages skips the test unless the npm packages of dir are installed.
func requirePackages(t *testing.T, dir string) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		t.Skipf("skipped for want of e2e/clients/%s/node_modules: run npm ci there", dir)
	}
}

// An outcome is what a program printed, and how it ended.
type outcome struct {
	stdout, stderr string
	err            error
}

// runNode runs a script in dir, with no environment but env.
func runNode(t *testing.T, dir string, env []string, script string, args ...string) outcome {
	t.Helper()
	script, err := filepath.Abs(script)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "node", append([]string{script}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, env, &stdout, &stderr, time.Second
	err = cmd.Run()
	return outcome{stdout.String(), stderr.String(), err}
}

// expectAnswer expects a program to have ended well, with the model's last words.
func (o outcome) expectAnswer(t *testing.T) {
	t.Helper()
	if o.err != nil || !strings.HasSuffix(strings.TrimSpace(o.stdout), answer) {
		t.Fatalf("ended with %v\nstdout: %s\nstderr: %s", o.err, o.stdout, o.stderr)
	}
}

// expectFailure expects a program to have failed with these words.
func (o outcome) expectFailure(t *testing.T, words string) {
	t.Helper()
	if o.err == nil || !strings.Contains(o.stderr, words) {
		t.Fatalf("want a failure with %q, ended with %v\nstdout: %s\nstderr: %s", words, o.err, o.stdout, o.stderr)
	}
}
