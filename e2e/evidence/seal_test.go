package evidence

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

func openDatabase(t *testing.T, w *rig.Weir) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(w.Data, "weir.db")+"?_pragma=busy_timeout(60000)&_txlock=immediate")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestAnAuditorVerifiesAnExportWithOnlyThePublicKey(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		w := rig.Start(t, rig.Options{Config: twoTenants(rig.Config{}), Database: url})
		early := w.Entry(w.Chat("custom/m").Expect(200).Header).ID()
		start := time.Now().Format(time.RFC3339Nano)
		id := w.Entry(w.Post("/compat/chat/completions", strings.Replace(rig.ChatBody("custom/m", ""), "Hello", strings.Repeat("long ", 300), 1)).Expect(200).Header).ID()
		stranger := w.Entry(chatAsOther(w).Header)
		key := w.Admin("GET /seal").Expect(200).Get("public_key").String()

		run(t, withKey, onStore(w, "log", "verify"), 0, "consistent, unanchored", key)
		first := export(t, w, withKey)
		part := export(t, w, withKey, "--tenant", "acme", "--from", start, "--payloads")
		if !strings.Contains(part, id) || !strings.Contains(part, "long long") || strings.Contains(first, "long long") {
			t.Errorf("the payloads are missing, or were not asked for:\n%s", part)
		}
		for _, hidden := range []string{early, stranger.ID(), stranger.Get("tenant_id").String(), rig.Key, rig.Token} {
			if strings.Contains(part, hidden) {
				t.Errorf("the export shows %s", hidden)
			}
		}
		w.Chat("custom/m").Expect(200)
		w.Stop()
		last := export(t, w, nil)

		for _, text := range []string{first, part, last} {
			run(t, nil, []string{"log", "verify", save(t, text), "--public-key", key}, 0, "intact, anchored")
			if entries, parts, err := audit(text, key); err != nil || entries != strings.Count(text, `"entry":`) || parts != strings.Count(text, `"salt":`) {
				t.Errorf("the auditor's own verifier: %d entries, %d parts, %v in\n%s", entries, parts, err, text)
			}
			at := strings.Index(text, `"entry":{"id":"`+id)
			edited := text[:at] + strings.Replace(text[at:], `"status":200`, `"status":201`, 1)
			run(t, nil, []string{"log", "verify", save(t, edited)}, 1, id, "was edited")
			if _, _, err := audit(edited, key); err == nil {
				t.Error("the auditor's own verifier passes an edit")
			}
		}
		checkpoint := first[strings.LastIndex(first, `{"checkpoint"`):]
		run(t, nil, []string{"log", "verify", save(t, last), "--checkpoint", checkpoint}, 0, "intact, anchored")
		run(t, nil, onStore(w, "log", "verify", "--checkpoint", save(t, checkpoint)), 0, "intact, anchored", "Payloads and the search index were not checked")
		run(t, nil, []string{"log", "verify", save(t, first), "--checkpoint", save(t, last)}, 1, "the given checkpoint counts")
		run(t, nil, []string{"log", "verify", save(t, last), "--public-key", strings.Repeat("ab", 32)}, 1, "not with the given one")
	})
}

func TestAnEmptyAnchorIsRefused(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--public-key", "--checkpoint"} {
		run(t, nil, []string{"log", "verify", save(t, ""), flag, ""}, 1, flag+" is empty")
	}
}

func TestAnEmptyTenantIsNotTakenForAllOrNone(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	for _, command := range [][]string{{"log", "export"}, {"personal-data", "export", "ada", "--end-user"}} {
		run(t, []string{"WEIR_MASTER_KEY=" + rig.MasterKey}, onStore(w, append(command, "--tenant", "")...), 1, "--tenant is empty")
	}
}

func TestAServerSignsByItselfAndAfterACrash(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	id := w.Entry(w.Chat("custom/m").Expect(200).Header).ID()
	if text := export(t, w, nil); !strings.Contains(text, id) {
		t.Errorf("without the master key, an export should wait for the server's signature:\n%s", text)
	}
	kept := w.Admin("GET /seal").Expect(200).Has("unsigned", 0).Get("checkpoint").String()
	w.Chat("custom/m").Expect(200)
	w.Kill()
	run(t, withKey, onStore(w, "log", "verify"), 0, "consistent")
	w.Start()
	w.Admin("GET /seal").Has("unsigned", 0, "faults.#", 0)
	w.Admin("POST /seal/verify", fmt.Sprintf(`{"checkpoint":%q}`, kept)).Expect(200).Has("verdict", "intact, anchored", "unsigned", 0)

	key, _ := rig.Run(t, withKey, onStore(w, "log", "rekey")...)
	w.Entry(w.Chat("custom/m").Expect(200).Header)
	run(t, nil, []string{"log", "verify", save(t, w.Admin("GET /seal/export").Expect(200).Body), "--public-key", key, "--checkpoint", kept}, 0, "intact, anchored")
	for _, command := range [][]string{{"log", "verify"}, {"admin", "link", "ada@example.com"}, {"master-key", "rotate"}} {
		run(t, withKey, append(command, "--data", t.TempDir()), 1, "no store found")
	}
}

func TestATenantSeesTheSealOfItsOwnLogOnly(t *testing.T) {
	t.Parallel()
	w := rig.Start(t, rig.Options{Config: twoTenants(rig.Config{})})
	own, stranger, admin := w.Entry(w.Chat("custom/m").Expect(200).Header), w.Entry(chatAsOther(w).Header), as(w, "tenant_admin")
	other := stranger.Get("tenant_id").String()
	if _, err := openDatabase(t, w).Exec("UPDATE request_log SET model = 'cheaper' WHERE id = ?", stranger.ID()); err != nil {
		t.Fatal(err)
	}
	w.Admin("POST /seal/verify").Expect(200).Has("verdict", "broken", "faults.0.entry_id", stranger.ID(), "faults.0.harm", "edited")
	run(t, withKey, onStore(w, "log", "verify"), 1, stranger.ID(), "column model")
	run(t, withKey, onStore(w, "log", "export"), 1, stranger.ID(), "the seal is broken")
	admin("POST /seal/verify").Expect(200).Has("verdict", "consistent, unanchored", "chains", 2)

	file := admin("GET /seal/export?payloads=true").Expect(200, own.ID(), "Hello", "log.export_payloads")
	if body := file.Body + admin("GET /seal").Expect(200).Body; strings.Contains(body, other) || !strings.Contains(file.Header.Get("Content-Disposition"), "weir-log-acme.jsonl") {
		t.Errorf("%v\n%s", file.Header, body)
	}
	run(t, nil, []string{"log", "verify", save(t, file.Body)}, 0, "Only tenant "+w.TenantID())
	admin("GET /seal/export?tenant_id=" + other).Expect(404)
	admin("GET /seal/export?from=yesterday").Expect(400, "from")
	admin("POST /seal/verify", `{"checkpoint":"{}"}`).Expect(400, "not a checkpoint")

	auditor := w.Admin("POST /tenants/"+w.TenantID()+"/admin-tokens", `{"label":"a","role":"tenant_admin","permissions":["audit.read"]}`).Expect(201).Get("secret").String()
	w.Do("GET", w.AdminURL+"/admin/v1/seal/export?payloads=true", "", rig.Bearer(auditor)...).Expect(403, "payloads.read")
}

func TestAnExportHoldsTheCallsThatAreStillInTheJournal(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	call := func() string { return w.Chat("custom/m").Expect(200).Header.Get("X-Request-Id") }
	for range 3 {
		if id := call(); !strings.Contains(export(t, w, withKey), id) {
			t.Error("a call that has just ended is missing")
		}
	}

	blocker, err := openDatabase(t, w).Begin()
	if err != nil {
		t.Fatal(err)
	}
	id := call()
	w.Kill()
	_ = blocker.Rollback()
	run(t, nil, onStore(w, "log", "export"), 0, "still in the journal")
	if !strings.Contains(export(t, w, withKey), id) {
		t.Error("the last call before the kill is missing")
	}
	w.Start()
	w.Admin("GET /stats").Has("total.requests", 4)
	run(t, withKey, onStore(w, "log", "verify"), 0)
}

func TestTheAuditTrailIsSearchedByActorAndAction(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		w := rig.Start(t, rig.Options{Config: twoTenants(rig.Config{}), Database: url})
		boss, id := as(w, "tenant_admin"), w.Entry(w.Chat("custom/m").Expect(200).Header).ID()
		w.Entry(chatAsOther(w).Header)
		boss("GET /logs/" + id).Expect(200)

		readings := boss("GET /audit?action=payloads.read").Has("items.#", 2, "items.0.object_id", id, "items.1.actor", "admin_token")
		boss("GET /audit?actor="+readings.Get("items.0.actor").Str).Has("items.#", 1, "items.0.action", "payloads.read")
		w.Admin("GET /audit?actor=admin_token&action=payloads.read").Has("items.#", 2)
	})
}
