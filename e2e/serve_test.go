package e2e

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

func writeFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheDemoPrintsACurlLineThatWorksAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	w := rig.Start(t, rig.Options{Args: []string{"--demo"}, Env: []string{"WEIR_MASTER_KEY=", "WEIR_ADMIN_TOKEN="}})
	for round := 1; round <= 2; round++ {
		var lines []string
		rig.Eventually(t, "the line should be printed", func() bool {
			lines = regexp.MustCompile(`(?m)^curl .*\n`).FindAllString(w.Output(), -1)
			return len(lines) == round
		})
		for _, model := range []string{"gpt-4o-mini", "claude-sonnet-4-5", "gemini-2.5-flash"} {
			if out, err := exec.Command("sh", "-c", strings.Replace(lines[round-1], "gpt-4o-mini", model, 1)).Output(); !strings.Contains(string(out), "simulated answer") {
				t.Errorf("%s: %s, %v", model, out, err)
			}
		}
		w.Restart("")
	}
}

func TestServeSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	running, stopped := rig.Config{}.Run(t), rig.Config{}.Run(t)
	stopped.Stop()
	key, _ := rig.Run(t, nil, "keygen")
	master := "WEIR_MASTER_KEY_FILE=" + writeFile(t, "key", key)
	for _, tt := range []struct {
		env, args []string
		want      string
	}{
		{nil, nil, "weir keygen"},
		{[]string{"WEIR_MASTER_KEY=short"}, nil, "32 bytes in base64"},
		{[]string{master, "WEIR_ADMIN_TOKEN=short"}, nil, "32 characters"},
		{[]string{master, "HTTPS_PROXY=socks5://127.0.0.1:1"}, nil, "HTTPS_PROXY"},
		{[]string{master, "WEIR_ALLOW_UPSTREAM=10.0.0.0/33"}, nil, "CIDR"},
		{[]string{master}, []string{"--data", running.Data}, "another Weir"},
		{[]string{master}, []string{"--data", stopped.Data}, "master key"},
		{[]string{master}, []string{"--database", "oracle://x"}, "mysql://"},
		{[]string{master}, []string{"--config", writeFile(t, "weir.yaml", "tenants:\n  - slug: A\n")}, "weir.yaml:2: tenants[0].slug"},
		{nil, []string{"--demo", "--data", stopped.Data}, "real gateway"},
	} {
		out, code := rig.Run(t, tt.env, append([]string{"serve", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"}, tt.args...)...)
		if code == 0 || !strings.Contains(out, tt.want) {
			t.Errorf("%v %v: exit code %d, %s", tt.env, tt.args, code, out)
		}
	}
}

func TestCallersAreToldToWaitUntilNewKeysAreVerified(t *testing.T) {
	t.Parallel()
	w, release := rig.New(t, rig.Options{Config: rig.Config{}.String()}), make(chan struct{})
	w.Sim.RespondToProbes(func(c sim.Call) sim.Reply {
		select {
		case <-release:
		case <-c.Done:
		}
		return sim.Reply{}
	})
	w.Launch()
	for _, url := range []string{w.URL, w.AdminURL} {
		w.Do("GET", url+"/healthz", "").Expect(200)
		w.Do("GET", url+"/readyz", "").Expect(503, "service_starting")
	}
	if r := w.Post("/compat/messages", "{}").Refused(503, "service_starting").Has("type", "error"); r.Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	close(release)
	w.AwaitReady()
	w.Chat("custom/m").Expect(200)
}

func TestSIGTERMLetsStreamsFinishAndLogsThoseThatOutlastIt(t *testing.T) {
	t.Parallel()
	credential, words := lockstep(t)
	w := rig.Config{Credentials: credential}.Run(t)
	words <- "before"
	finished, events := openStream(t.Context(), t, w, "chat", "custom/m")
	w.Terminate()
	rig.Eventually(t, "new calls should be refused", func() bool { return w.Do("GET", w.URL+"/readyz", "").Status != 200 })
	words <- "after"
	words <- ""
	readUntil(t, events, "[DONE]")
	w.Wait()

	w.Args = []string{"--drain-timeout", "50ms"}
	w.Start()
	words <- "before"
	cut, events := openStream(t.Context(), t, w, "chat", "custom/m")
	w.Stop()
	if rest, _ := io.ReadAll(events); !strings.Contains(string(rest), "interrupted") {
		t.Errorf("the stream ended with %s", rest)
	}
	if left, _ := filepath.Glob(filepath.Join(w.Data, "journal", "*.seg")); len(left) != 0 {
		t.Errorf("the journal was not shipped: %v", left)
	}
	w.Start()
	w.Entry(finished.Header).Expect(200, "beforeafter").Has("status", 200)
	w.Entry(cut.Header).Has("status", 503, "usage_estimated", true)
}

func TestSIGHUPStopsAsGentlyAsSIGTERM(t *testing.T) {
	if t.Parallel(); signal.Ignored(syscall.SIGHUP) {
		t.Skip("the server would inherit that SIGHUP is ignored")
	}
	w := rig.Config{}.Run(t)
	process, _ := os.FindProcess(w.PID())
	if err := process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	w.Wait()
}

func TestBothListenersServeTLSWithHTTP2AndFollowARenewal(t *testing.T) {
	t.Parallel()
	donor := httptest.NewTLSServer(nil) // for its certificate
	donor.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	asPEM := func(kind string, der []byte) string {
		return writeFile(t, "x.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	chain := asPEM("CERTIFICATE", donor.Certificate().Raw)
	w := rig.New(t, rig.Options{Config: rig.Config{}.String(), Args: []string{"--tls-cert", chain, "--tls-key", asPEM("PRIVATE KEY", key)}})
	roots := x509.NewCertPool()
	roots.AddCert(donor.Certificate())
	w.Client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	w.Start()
	resp, events := openStream(t.Context(), t, w, "messages", "claude-sonnet-4-5")
	readUntil(t, events, "message_stop")
	if w.Entry(resp.Header).Has("status", 200); resp.ProtoMajor != 2 || !strings.HasPrefix(w.AdminURL, "https://") {
		t.Errorf("%s, and the admin API at %s", resp.Proto, w.AdminURL)
	}

	renewed, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: donor.Certificate().IPAddresses},
		donor.Certificate(), donor.Certificate().PublicKey, donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	shown := func(url string) []byte {
		conn, err := tls.Dial("tcp", strings.TrimPrefix(url, "https://"), &tls.Config{RootCAs: roots})
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		return conn.ConnectionState().PeerCertificates[0].Raw
	}
	if err := os.Remove(chain); err != nil {
		t.Fatal(err)
	}
	rig.Eventually(t, "the old one should outlast its file", func() bool { return shown(w.URL) != nil && strings.Contains(w.Output(), "stays in use") })
	if err := os.Rename(asPEM("CERTIFICATE", renewed), chain); err != nil {
		t.Fatal(err)
	}
	rig.Eventually(t, "the new one should be shown", func() bool { return bytes.Equal(shown(w.URL), renewed) && bytes.Equal(shown(w.AdminURL), renewed) })
}
