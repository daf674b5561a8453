package note_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/weir-gateway/weir/internal/note"
	"github.com/weir-gateway/weir/internal/store/storetest"
	"github.com/weir-gateway/weir/internal/vault"
)

func TestNotesAreFoundAtOnceByTheirOwnerAloneUntilTheyExpire(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		db := storetest.Open(t, url)
		master, _ := vault.ParseMasterKey(vault.GenerateMasterKey())
		v, err := vault.Open(t.Context(), db, master)
		if err != nil {
			t.Fatal(err)
		}
		notes, ada := note.NewStore(db, v), note.Owner{TenantID: "t", GatewayID: "g", ID: "ada"}
		var wg sync.WaitGroup
		for i := range 40 {
			wg.Go(func() {
				key := fmt.Sprint("key\x00", i%20)
				putErr := notes.Put(ada, []note.Note{{Key: key, CredentialID: "c", Data: []byte("a/" + key)}})
				found, err := notes.Get(t.Context(), ada, []string{key, "absent"})
				if n := found[key]; len(found) != 1 || n.CredentialID != "c" || string(n.Data) != "a/"+key {
					t.Errorf("got %v (%v, %v)", found, putErr, err)
				}
			})
		}
		wg.Wait()

		count := func(o note.Owner, sweep time.Duration) int {
			if err := notes.Sweep(t.Context(), time.Now().Add(sweep)); err != nil {
				t.Fatal(err)
			}
			found, _ := notes.Get(t.Context(), o, []string{"key\x001"})
			return len(found)
		}
		if count(note.Owner{TenantID: "t", GatewayID: "g", ID: "eve"}, 0) != 0 {
			t.Error("another caller finds the note")
		}
		if count(ada, note.Lifetime-time.Hour) != 1 || count(ada, note.Lifetime) != 0 {
			t.Error("the note does not last for its lifetime")
		}
	})
}
