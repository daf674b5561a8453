package release

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

func TestMigratingToAServerKeepsEverythingAndTheSeal(t *testing.T) {
	storetest.Servers(t, func(t *testing.T, server string) {
		t.Parallel()
		w := rig.Start(t, options)
		request, long := w.LongChat("custom/m")
		held, key := fill(t, w), w.Admin("GET /seal").Get("public_key").Str
		payloads := filepath.Join(w.Data, "payloads")
		migrate := []string{"migrate", "--data", w.Data, "--database", server}
		run(t, 1, "stop the server", migrate...)
		w.Stop()
		run(t, 1, "--database must name", migrate[:3]...)
		run(t, 0, "the seal verifies", migrate...)
		if err := errors.Join(os.RemoveAll(payloads), os.Remove(filepath.Join(w.Data, "weir.db.migrated"))); err != nil {
			t.Fatal(err)
		}
		run(t, 1, "name that with --database", "serve", "--data", w.Data, "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0")

		w.Database = server
		w.Start()
		mustHold(t, w, held)
		w.Entry(long.Header).Has("request", request)
		w.Entry(w.Chat("support").Expect(200).Header)
		w.Stop()
		run(t, 0, "intact", "log", "verify", "--data", w.Data, "--database", server, "--public-key", key)

		other := rig.Config{}.Run(t)
		call := other.Chat("custom/m").Expect(200)
		other.Kill()
		run(t, 1, "give an empty database", "migrate", "--data", other.Data, "--database", server)
		other.Start()
		other.Entry(call.Header)
	})
}

func TestMigratingFailsWhileLongRequestsAreMissing(t *testing.T) {
	storetest.Servers(t, func(t *testing.T, server string) {
		t.Parallel()
		w := rig.Config{}.Run(t)
		w.LongChat("custom/m")
		w.Stop()
		if err := os.RemoveAll(filepath.Join(w.Data, "payloads")); err != nil {
			t.Fatal(err)
		}
		run(t, 1, "held 1 of the long requests", "migrate", "--data", w.Data, "--database", server)
	})
}

func TestAJournalFolderThatWasMadeInAdvanceIsNoSignOfUse(t *testing.T) {
	t.Parallel()
	w := rig.New(t, options)
	if err := os.MkdirAll(filepath.Join(w.Data, "journal"), 0o700); err != nil {
		t.Fatal(err)
	}
	w.Start()
}
