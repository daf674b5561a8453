// Package object knows whose each file and batch at a provider is, and through which credential it
// was made. Callers may share a provider's key, so lists too come from here and not from the provider.
package object

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/note"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/vault"
)

// Kind is what an object is.
type Kind string

// The kinds.
const (
	File  Kind = "file"
	Batch Kind = "batch"
)

const (
	table = "objects"
	// cursorLifetime is how long a deleted object can still be named as the place to go on from.
	cursorLifetime = 24 * time.Hour
)

// An Object is a file or a batch.
type Object struct {
	ID           string // the provider's
	Kind         Kind
	Provider     string
	CredentialID string
	Purpose      string
	Expires      time.Time // zero if never
	Description  []byte    // as the provider last gave it
	Annex        []byte    // what Weir knows besides; lists leave it out
}

// Results is the purpose of the files in which OpenAI puts a batch's results. Their annex is its id.
const Results = "batch_output"

// BatchID returns that of the batch whose results the object holds, or "".
func (o *Object) BatchID() string {
	switch {
	case o.Kind == Batch:
		return o.ID
	case o.Purpose == Results:
		return string(o.Annex)
	}
	return ""
}

// A Store keeps objects in the database.
type Store struct {
	DB    *store.DB
	Vault *vault.Vault
}

func (s Store) scope(o note.Owner) store.Scope { return s.DB.Tenant(o.TenantID, o.ID) }

// Put records an object as the owner's, in place of any with the same id.
func (s Store) Put(ctx context.Context, o note.Owner, object *Object) error {
	id, expires := o.RowID(object.ID), int64(math.MaxInt64)
	if !object.Expires.IsZero() {
		expires = object.Expires.Unix()
	}
	changing := []any{
		string(object.Kind), object.Provider, object.CredentialID, store.Clean(object.Purpose), expires,
		s.Vault.Seal(nil, object.Description, []byte(id)), s.Vault.Seal(nil, object.Annex, []byte(id+"/annex")),
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		return tx.Upsert(ctx, table, "id", "tenant_id, owner_id, gateway_id, seq, remote_id, kind, provider, credential_id, purpose, expires, description, annex",
			"kind = ?, provider = ?, credential_id = ?, purpose = ?, expires = ?, description = ?, annex = ?",
			slices.Concat([]any{id, o.TenantID, o.ID, o.GatewayID, store.NewID(), store.Clean(object.ID)}, changing, changing)...)
	})
}

// Describe replaces the description of an object, if the owner still has it.
func (s Store) Describe(ctx context.Context, o note.Owner, id string, description []byte) error {
	id = o.RowID(id)
	_, err := s.DB.Exec(ctx, "UPDATE objects SET description = ? WHERE id = ? AND kind <> ''", s.Vault.Seal(nil, description, []byte(id)), id)
	return err
}

// Forget drops an object that the provider has deleted.
func (s Store) Forget(ctx context.Context, o note.Owner, id string) error {
	_, err := s.DB.Exec(ctx, "UPDATE objects SET kind = '', description = NULL, annex = NULL, expires = ? WHERE id = ?", time.Now().Add(cursorLifetime).Unix(), o.RowID(id))
	return err
}

func live(w store.Where) store.Where { return w.And("kind <> '' AND expires > ?", time.Now().Unix()) }

// Get returns one of the owner's objects, or nil.
func (s Store) Get(ctx context.Context, o note.Owner, id string) (found *Object, err error) {
	row := o.RowID(id)
	query := store.Query{Select: "kind, provider, credential_id, purpose, description, annex", From: table, Where: live(store.Is("id", row))}
	err = s.scope(o).Each(ctx, query, func(scan store.Row) (err error) {
		found = &Object{ID: id}
		if err = scan(&found.Kind, &found.Provider, &found.CredentialID, &found.Purpose, &found.Description, &found.Annex); err == nil {
			found.Description, err = s.Vault.Unseal(found.Description, []byte(row))
		}
		if err == nil {
			found.Annex, err = s.Vault.Unseal(found.Annex, []byte(row+"/annex"))
		}
		return err
	})
	return found, err
}

// Credentials returns, by their ids, the credentials of those objects that are the owner's.
func (s Store) Credentials(ctx context.Context, o note.Owner, ids []string) (map[string]string, error) {
	found := map[string]string{}
	for ids := range slices.Chunk(ids, 500) {
		query := store.Query{Select: "remote_id, credential_id", From: table, Where: live(store.Where{}.AndIn("id", rowIDs(o, ids)))}
		err := s.scope(o).Each(ctx, query, func(scan store.Row) error {
			var id, credential string
			err := scan(&id, &credential)
			found[id] = credential
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func rowIDs(o note.Owner, ids []string) []string {
	rows := make([]string, len(ids))
	for i, id := range ids {
		rows[i] = o.RowID(id)
	}
	return rows
}

// Known reports whether any caller of any tenant has made an object with this id.
func (s Store) Known(ctx context.Context, id string) (bool, error) {
	return s.DB.Platform("").Any(ctx, table, store.Is("remote_id", store.Clean(id)))
}

// AnyThrough reports whether a caller has an object that was made through this credential.
func AnyThrough(ctx context.Context, s store.Scope, credentialID string) (bool, error) {
	return s.Any(ctx, table, live(store.Is("credential_id", credentialID)))
}

// Erase deletes what is known of the objects of a token. The provider keeps its own.
func Erase(ctx context.Context, s store.Scope, ownerID string) error {
	return s.Erase(ctx, table, store.Is("owner_id", ownerID))
}

// Sweep deletes the objects that have expired by now.
func (s Store) Sweep(ctx context.Context, now time.Time) error {
	return s.DB.Sweep(ctx, table, now)
}
