package main

import (
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const connections = 32

//go:embed load.lua
var script string

func (b *bench) writeScript() error {
	for name, text := range map[string]string{
		"load.lua": script, "prose": strings.Join(b.corpus.prose, "\n"), "code": strings.Join(b.corpus.code, "\n"),
	} {
		if err := os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// wrk repeats the call as fast as it is answered. Any answer but 200 is an error.
func (b *bench) wrk(ctx context.Context, c call) (tally, error) {
	u, err := url.Parse(c.url)
	if err != nil {
		return tally{}, err
	}
	var request strings.Builder
	fmt.Fprintf(&request, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n", u.RequestURI(), u.Host, c.body.size())
	_ = c.header.Write(&request) // a Builder takes every write
	request.WriteString("\r\n" + string(c.body))
	if err := os.WriteFile(filepath.Join(b.dir, "template"), []byte(request.String()), 0o600); err != nil {
		return tally{}, err
	}
	out, err := exec.CommandContext(ctx, "wrk", "--threads", "1", "--connections", strconv.Itoa(connections),
		"--duration", fmt.Sprint(b.duration.Seconds()), "--timeout", fmt.Sprint(patience.Seconds()),
		"--script", filepath.Join(b.dir, "load.lua"), c.url, "--", b.dir, fmt.Sprint(b.nextID(1<<32)),
	).CombinedOutput()
	if err != nil {
		return tally{}, fmt.Errorf("wrk: %w: %s", err, out)
	}
	var completed, refused, broken int
	_, outcome, _ := strings.Cut(string(out), "outcome:")
	if _, err := fmt.Sscan(outcome, &completed, &refused, &broken); err != nil || completed == 0 || refused+broken > 0 {
		return tally{}, fmt.Errorf("of %d answers %d were not 200, and %d connections failed:\n%s", completed, refused, broken, out)
	}
	return tally{completed: completed, cut: connections}, nil
}
