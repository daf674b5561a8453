package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/store"
)

// Seal returns v as encrypted JSON, which opens only as that row of that table.
func (s *Service) Seal(table, id string, v any) ([]byte, error) {
	plain, err := json.Marshal(v)
	return s.Vault.Seal(nil, plain, []byte(table+"/"+id)), err
}

// Unseal reads into v what Seal has made.
func (s *Service) Unseal(table, id string, sealed []byte, v any) error {
	plain, err := s.Vault.Unseal(sealed, []byte(table+"/"+id))
	if err != nil {
		return fmt.Errorf("%s %s: %w", table, id, err)
	}
	return store.Decode(plain, v)
}

// Meta is what every object of a [Table] has.
type Meta struct {
	ID        string    `json:"id"`
	TenantID  string    `json:"tenant_id"`
	OwnerID   string    `json:"owner_id"`
	Revision  int64     `json:"revision" doc:"Rises with every change."`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Metadata returns m itself, so that generic code reaches it through the object.
func (m *Meta) Metadata() *Meta { return m }

// An Object is a pointer to a struct that embeds [Meta].
type Object[T any] interface {
	*T
	Metadata() *Meta
}

// A Table stores a user's objects. It knows of tenants, but not of who may see what: see [Table.Open].
// Beside its Columns, which are in the clear, its SQL has:
//
//	id        {id} PRIMARY KEY,
//	tenant_id {id} NOT NULL,
//	owner_id  {id} NOT NULL,
//	revision  BIGINT NOT NULL,
//	content   {bytes} NOT NULL,
//	FOREIGN KEY (owner_id) REFERENCES users (id) ON DELETE CASCADE
type Table[T any, P Object[T]] struct {
	Name    string
	Kind    string        // one object, in messages
	Columns []string      // by which objects are found and ordered
	Values  func(P) []any // of Columns, taken from the object whenever it is written
}

func (t *Table[T, P]) values(object P) []any {
	if t.Values == nil {
		return nil
	}
	return t.Values(object)
}

func (t *Table[T, P]) notFound() error { return fmt.Errorf("%s %w", t.Kind, store.ErrNotFound) }

func (t *Table[T, P]) read(s *Service, scan store.Row) (P, string, error) {
	object, id, sealed := P(new(T)), "", []byte(nil)
	if err := scan(&id, &sealed); err != nil {
		return nil, "", err
	}
	return object, id, s.Unseal(t.Name, id, sealed, object)
}

// Select returns the tenant's objects that q finds. It fills in q's Select and From.
func (t *Table[T, P]) Select(ctx context.Context, s *Service, tenantID string, q store.Query) (objects []P, err error) {
	q.Select, q.From = "id, content", t.Name
	err = s.DB.Tenant(tenantID, "").Each(ctx, q, func(row store.Row) error {
		object, _, err := t.read(s, row)
		objects = append(objects, object)
		return err
	})
	return objects, err
}

// All returns the tenant's objects that match, oldest first.
func (t *Table[T, P]) All(ctx context.Context, s *Service, tenantID string, where store.Where) ([]P, error) {
	return t.Select(ctx, s, tenantID, store.Query{Where: where, OrderBy: "id"})
}

// Get returns the tenant's object with this id, or [store.ErrNotFound].
func (t *Table[T, P]) Get(ctx context.Context, s *Service, tenantID, id string) (P, error) {
	objects, err := t.All(ctx, s, tenantID, store.Is("id", store.Clean(id)))
	if err != nil {
		return nil, err
	} else if len(objects) == 0 {
		return nil, t.notFound()
	}
	return objects[0], nil
}

// List returns a page of the tenant's objects that match.
func (t *Table[T, P]) List(ctx context.Context, s *Service, tenantID string, where store.Where, order store.Order, page store.Page) (store.List[P], error) {
	q := store.Query{Select: "id, content", From: t.Name, Where: where}
	return store.Paginate(ctx, s.DB.Tenant(tenantID, ""), q, order, page, func(row store.Row) (P, string, error) { return t.read(s, row) })
}

// Insert stores a new object, which names its tenant and owner, and gives it an id unless it has one.
func (t *Table[T, P]) Insert(ctx context.Context, s *Service, object P) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error { return t.InsertIn(ctx, s, tx, object) })
}

// InsertIn is Insert within a transaction.
func (t *Table[T, P]) InsertIn(ctx context.Context, s *Service, tx *store.Tx, object P) error {
	m := object.Metadata()
	if m.ID == "" {
		m.ID = store.NewID()
	}
	m.Revision, m.CreatedAt = 1, now()
	m.UpdatedAt = m.CreatedAt
	sealed, err := s.Seal(t.Name, m.ID, object)
	if err != nil {
		return err
	}
	columns := strings.Join(append([]string{"id, tenant_id, owner_id, revision, content"}, t.Columns...), ", ")
	return tx.Insert(ctx, t.Name, columns, append([]any{m.ID, m.TenantID, m.OwnerID, m.Revision, sealed}, t.values(object)...)...)
}

// Update applies edit to the stored object and returns the result. If another change comes between, edit
// runs again on what that left, so it must do nothing but edit. It may read the database.
func (t *Table[T, P]) Update(ctx context.Context, s *Service, tenantID, id string, edit func(P) error) (P, error) {
	for {
		object, err := t.Get(ctx, s, tenantID, id)
		if err != nil {
			return nil, err
		}
		if err := edit(object); err != nil {
			return nil, err
		}
		var saved bool
		err = s.DB.Write(ctx, func(tx *store.Tx) (err error) {
			saved, err = t.SaveIn(ctx, s, tx, object)
			return err
		})
		if saved || err != nil {
			return object, err
		}
	}
}

// SaveIn writes an object back within a transaction, unless it has changed or gone since it was read.
func (t *Table[T, P]) SaveIn(ctx context.Context, s *Service, tx *store.Tx, object P) (saved bool, err error) {
	m := object.Metadata()
	m.Revision, m.UpdatedAt = m.Revision+1, now()
	sealed, err := s.Seal(t.Name, m.ID, object)
	if err != nil {
		return false, err
	}
	set := strings.Join(append([]string{"revision", "content"}, t.Columns...), " = ?, ") + " = ?"
	args := append(append([]any{m.Revision, sealed}, t.values(object)...), m.ID, m.Revision-1)
	rows, err := tx.Exec(ctx, "UPDATE "+t.Name+" SET "+set+" WHERE id = ? AND revision = ?", args...)
	return rows == 1, err
}

// Delete removes an object and its shares.
func (t *Table[T, P]) Delete(ctx context.Context, s *Service, object P) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		id := object.Metadata().ID
		if _, err := tx.Exec(ctx, "DELETE FROM "+t.Name+" WHERE id = ?", id); err != nil {
			return err
		}
		return unshare(ctx, tx, id)
	})
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
