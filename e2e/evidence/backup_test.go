package evidence

import (
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
)

// restore starts a Weir on a backup of w.
func restore(t *testing.T, w *rig.Weir, archive string) *rig.Weir {
	restored := rig.New(t, w.Options)
	run(t, nil, []string{"restore", archive, "--data", restored.Data}, 0)
	restored.Start()
	run(t, withKey, onStore(restored, "log", "verify", "--public-key", w.Admin("GET /seal").Get("public_key").String()), 0, "intact")
	return restored
}

func TestABackupUnderLoadHoldsEveryCallThatHadEnded(t *testing.T) {
	t.Parallel()
	w, archive := rig.Config{}.Run(t), filepath.Join(t.TempDir(), "weir.tar.gz")
	var ended atomic.Int64
	var done atomic.Bool
	var load sync.WaitGroup
	for range 3 {
		load.Go(func() {
			for i := 0; i < 300 && !done.Load() && w.Chat("custom/m").Status == 200; i++ {
				ended.Add(1)
			}
		})
	}
	rig.Eventually(t, "calls should be served", func() bool { return ended.Load() > 50 })
	before := ended.Load()
	run(t, nil, onStore(w, "backup", archive), 0)
	done.Store(true)
	load.Wait()

	restored := restore(t, w, archive)
	log, cost := restored.Entries(1), 0.0
	for _, entry := range log.Get("items.#.cost_usd").Array() {
		cost += entry.Float()
	}
	if served, spent := log.Get("items.#(status==200)#|#").Int(), restored.Spend().Get("spent_usd").Float(); served < before || served > ended.Load() || math.Abs(spent-cost) > 1e-9 {
		t.Errorf("%d calls for $%v are logged and $%v is spent; %d had ended before the backup and %d after it", served, cost, spent, before, ended.Load())
	}
}

func TestABackupHoldsCallsThatAreOnlyInTheJournal(t *testing.T) {
	t.Parallel()
	w, archive := rig.Config{}.Run(t), filepath.Join(t.TempDir(), "weir.tar.gz")
	storedRequest, stored := w.LongChat("custom/m")
	w.Entry(stored.Header)
	lock, err := openDatabase(t, w).Begin()
	if err != nil {
		t.Fatal(err)
	}
	call := w.Chat("custom/m").Expect(200)
	longRequest, long := w.LongChat("custom/m")
	run(t, nil, onStore(w, "backup", archive), 0)
	_ = lock.Rollback()
	restored := restore(t, w, archive)
	restored.Entry(call.Header).Has("status", 200, "request.messages.0.content", "Hello")
	restored.Entry(stored.Header).Has("request", storedRequest)
	restored.Entry(long.Header).Has("request", longRequest)

	whole, _ := os.ReadFile(archive)
	flipped := []byte(string(whole))
	flipped[len(flipped)-6] ^= 1
	empty := t.TempDir()
	for content, message := range map[string]string{string(whole[:len(whole)/2]): "damaged or incomplete", string(flipped): "damaged or incomplete", "text": "not a file that"} {
		run(t, nil, []string{"restore", save(t, content), "--data", empty}, 1, message)
	}
	if left, _ := os.ReadDir(empty); len(left) != 1 {
		t.Errorf("failed restores left more than the lock: %v", left)
	}
	run(t, nil, onStore(w, "backup", archive), 1, "exists already")
	run(t, nil, []string{"backup", archive + "2", "--database", "postgres://127.0.0.1/weir"}, 1, "pg_dump")
	run(t, nil, onStore(w, "restore", archive), 1, "another Weir is using")
	w.Stop()
	run(t, nil, onStore(w, "restore", archive), 1, "holds data already")
}

func TestABackupHoldsFoldersThatAreLinkedToAnotherDisk(t *testing.T) {
	t.Parallel()
	w, disk := rig.Config{}.Run(t), t.TempDir()
	request, long := w.LongChat("custom/m")
	w.Stop()
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	must(os.WriteFile(filepath.Join(w.Data, "files", "upload"), []byte("text"), 0o600))
	for _, folder := range []string{"files", "journal", "payloads"} {
		must(os.Rename(filepath.Join(w.Data, folder), filepath.Join(disk, folder)))
		must(os.Symlink(filepath.Join(disk, folder), filepath.Join(w.Data, folder)))
		must(os.Mkdir(filepath.Join(disk, folder, "lost+found"), 0))
	}
	must(os.WriteFile(filepath.Join(w.Data, "notes"), nil, 0o600))
	must(os.Symlink(save(t, rig.MasterKey), filepath.Join(w.Data, "key")))

	archive, copied := filepath.Join(disk, "weir.tar.gz"), t.TempDir()
	run(t, nil, onStore(w, "backup", archive), 0)
	run(t, nil, []string{"restore", archive, "--data", copied}, 0)
	for name, wanted := range map[string]bool{"files/upload": true, "notes": true, "key": false} {
		if _, err := os.Stat(filepath.Join(copied, name)); (err == nil) != wanted {
			t.Errorf("%s is restored: %t", name, !wanted)
		}
	}
	must(os.Rename(filepath.Join(disk, "files"), filepath.Join(disk, "away")))
	run(t, nil, onStore(w, "backup", archive+".2"), 1, "a link cannot be followed")
	must(os.Rename(filepath.Join(disk, "away"), filepath.Join(disk, "files")))
	w.Start()
	restore(t, w, archive).Entry(long.Header).Has("request", request)
}

func TestADashIsNotTakenForABackupsName(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"backup", "restore"} {
		run(t, nil, []string{command, "-", "--data", t.TempDir()}, 1, "not a pipe")
	}
}
