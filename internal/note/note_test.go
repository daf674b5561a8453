package note_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/note"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/store/storetest"
	"github.com/weir-gateway/weir/internal/tenancy"
	"github.com/weir-gateway/weir/internal/vault"
)

func open(t *testing.T, db *store.DB) *note.Store {
	master, _ := vault.ParseMasterKey(vault.GenerateMasterKey())
	v, err := vault.Open(t.Context(), db, master)
	if err != nil {
		t.Fatal(err)
	}
	return note.NewStore(db, v)
}

func TestNotesAreFoundAtOnceByTheirOwnerAloneUntilTheyExpire(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		notes, ada := open(t, storetest.Open(t, url)), note.Owner{TenantID: "t", GatewayID: "g", ID: "ada"}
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

func TestEndingAUserOrATokenErasesItsNotesAlone(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		ctx, db := t.Context(), storetest.Open(t, url)
		notes, s := open(t, db), db.Platform("test")
		user, userErr := identity.CreateUser(ctx, s, store.Meta{ID: "t"}, identity.UserSpec{Email: "ada@example.com"})
		token, tokenErr := tenancy.CreateToken(ctx, s, store.Meta{ID: "g", TenantID: "t"},
			tenancy.NewToken{TokenSpec: tenancy.TokenSpec{Label: "app"}, Secret: tenancy.GenerateSecret()})
		if err := errors.Join(userErr, tokenErr); err != nil {
			t.Fatal(err)
		}
		kept := map[string]int{user.ID: 0, token.ID: 0, "someone else": 1}
		for id := range kept {
			if err := notes.Put(note.Owner{TenantID: "t", ID: id}, []note.Note{{Key: "k"}}); err != nil {
				t.Fatal(err)
			}
		}
		if err := errors.Join(tenancy.DeleteUser(ctx, s, user.ID), tenancy.RevokeToken(ctx, s, token.ID)); err != nil {
			t.Fatal(err)
		}
		for id, want := range kept {
			if found, err := notes.Get(ctx, note.Owner{TenantID: "t", ID: id}, []string{"k"}); err != nil || len(found) != want {
				t.Errorf("%s has %v, %v", id, found, err)
			}
		}
	})
}
