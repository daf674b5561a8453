package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Meta is what every stored object has. Objects embed it.
type Meta struct {
	ID        string    `json:"id"`
	TenantID  string    `json:"tenant_id,omitempty"`
	Revision  int64     `json:"revision" doc:"Rises with every change."`
	ManagedBy string    `json:"managed_by,omitempty" doc:"config_file for an object that the config file declares."`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Metadata returns m itself, so that generic code reaches it through the object.
func (m *Meta) Metadata() *Meta { return m }

// CheckEditable refuses an ordinary edit of an object that the config file declares, since the
// file would no longer say what is true. Revoking, rotating and deleting a user do not ask. What the
// file itself edits becomes its own.
func (m *Meta) CheckEditable(s Scope) error {
	if s.actor == ConfigFile {
		m.ManagedBy = ConfigFile
	} else if m.ManagedBy == ConfigFile {
		return Conflict("the config file declares this object; change it there")
	}
	return nil
}

// An Object is a pointer to a struct that embeds [Meta].
type Object[T any] interface {
	*T
	Metadata() *Meta
}

// A Table stores objects as JSON documents. The audit trail shows that JSON, so a field that must
// stay out of it is tagged `json:"-"` and given a column.
type Table[T any, P Object[T]] struct {
	Name    string
	Kind    string        // one object, in messages and the audit trail
	Unique  string        // what must differ between two objects, for the message
	Columns []string      // beside id, tenant_id and doc
	Fields  func(P) []any // pointers to the values of Columns
	Quiet   bool          // bookkeeping, not settings: no audit entry and no new snapshot
	Relayed bool          // the action "revoke" can be a [Revocation]
}

func (t *Table[T, P]) fields(object P) []any {
	if t.Fields == nil {
		return nil
	}
	return t.Fields(object)
}

func (t *Table[T, P]) query(where Where) Query {
	return Query{Select: strings.Join(append([]string{"doc"}, t.Columns...), ", "), From: t.Name, Where: where, OrderBy: "id"}
}

// read returns an object and the size of its document.
func (t *Table[T, P]) read(scan Row) (P, int, error) {
	object, doc := P(new(T)), []byte(nil)
	err := scan(append([]any{&doc}, t.fields(object)...)...)
	if err == nil {
		err = Decode(doc, object)
	}
	return object, len(doc), err
}

// All returns the objects that match, oldest first.
func (t *Table[T, P]) All(ctx context.Context, s Scope, where Where) ([]P, error) {
	return t.collect(ctx, s, t.query(where))
}

func (t *Table[T, P]) collect(ctx context.Context, s Scope, q Query) (objects []P, err error) {
	err = s.Each(ctx, q, func(row Row) error {
		object, _, err := t.read(row)
		objects = append(objects, object)
		return err
	})
	return objects, err
}

// Among returns the objects in which column has one of any number of values, in no order.
func (t *Table[T, P]) Among(ctx context.Context, s Scope, column string, values []string) (objects []P, _ error) {
	const perQuery = 500
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(values))), perQuery) {
		q := t.query(Where{}.AndIn(column, some))
		q.OrderBy = ""
		found, err := t.collect(ctx, s, q)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// Find returns the object that matches, or [ErrNotFound].
func (t *Table[T, P]) Find(ctx context.Context, s Scope, where Where) (P, error) {
	objects, err := t.All(ctx, s, where)
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("%s %w", t.Kind, ErrNotFound)
	}
	return objects[0], nil
}

// Any reports whether an object matches.
func (t *Table[T, P]) Any(ctx context.Context, s Scope, where Where) (bool, error) {
	return s.Any(ctx, t.Name, where)
}

// Get returns the object with this id, or [ErrNotFound].
func (t *Table[T, P]) Get(ctx context.Context, s Scope, id string) (P, error) {
	return t.Find(ctx, s, Is("id", Clean(id)))
}

// List returns a page of the objects that match, oldest first.
func (t *Table[T, P]) List(ctx context.Context, s Scope, where Where, page Page) (List[P], error) {
	return t.page(ctx, s, where, OldestFirst, func(object P) string { return object.Metadata().ID }, page)
}

// Search is List for the objects whose unique column begins with prefix, in the order of that column, which
// key returns. Its index then serves however many match.
func (t *Table[T, P]) Search(ctx context.Context, s Scope, where Where, column, prefix string, key func(P) string, page Page) (List[P], error) {
	if prefix == "" {
		return t.List(ctx, s, where, page)
	}
	return t.page(ctx, s, where.AndStarts(column, prefix), Order{column, column + " > ?"}, key, page)
}

// pageBytes bounds the time and memory that a page takes, since a credential or a tenant may be of any size.
const pageBytes = 1 << 20

func (t *Table[T, P]) page(ctx context.Context, s Scope, where Where, order Order, key func(P) string, page Page) (List[P], error) {
	bytes := 0
	return paginate(ctx, s, t.query(where), order, page, func(row Row) (P, string, error) {
		object, size, err := t.read(row)
		bytes += size
		return object, key(object), err
	}, func() bool { return bytes >= pageBytes })
}

// Insert stores a new object, giving it an id unless it has one.
func (t *Table[T, P]) Insert(ctx context.Context, s Scope, object P) error {
	return t.insert(ctx, s, "create", object)
}

func (t *Table[T, P]) insert(ctx context.Context, s Scope, action string, object P) error {
	m := object.Metadata()
	if err := s.reach(m.TenantID); err != nil {
		return err
	}
	if m.ID == "" {
		m.ID = NewID()
	}
	if s.actor == ConfigFile {
		m.ManagedBy = ConfigFile
	}
	m.Revision, m.CreatedAt = 1, now()
	m.UpdatedAt = m.CreatedAt
	doc, err := json.Marshal(object)
	if err != nil {
		return err
	}
	return s.Change(ctx, func(s Scope) error {
		columns := strings.Join(append([]string{"id", "tenant_id", "doc"}, t.Columns...), ", ")
		if err := s.tx.Insert(ctx, t.Name, columns, append([]any{m.ID, m.TenantID, string(doc)}, t.fields(object)...)...); err != nil {
			return t.explain(err)
		}
		return t.changed(ctx, s, action, m, nil, doc)
	})
}

// Update applies edit to the stored object, within the change that it passes on, and returns the
// result. The audit trail calls it by action. An edit that changes nothing writes nothing.
func (t *Table[T, P]) Update(ctx context.Context, s Scope, id, action string, edit func(Scope, P) error) (object P, err error) {
	err = s.Change(ctx, func(s Scope) error {
		if object, err = t.Get(ctx, s, id); err != nil {
			return err
		}
		before, err := json.Marshal(object)
		if err != nil {
			return err
		}
		unedited := t.state(object)
		if err := edit(s, object); err != nil || t.state(object) == unedited {
			return err
		}
		m := object.Metadata()
		m.Revision, m.UpdatedAt = m.Revision+1, now()
		after, err := json.Marshal(object)
		if err != nil {
			return err
		}
		set := strings.Join(append([]string{"doc"}, t.Columns...), " = ?, ") + " = ?"
		args := append(append([]any{string(after)}, t.fields(object)...), m.ID)
		if _, err := s.tx.Exec(ctx, "UPDATE "+t.Name+" SET "+set+" WHERE id = ?", args...); err != nil {
			return t.explain(err)
		}
		return t.changed(ctx, s, action, m, before, after)
	})
	return object, err
}

// Edit is Update for an ordinary change of settings, which an object of the config file refuses.
func (t *Table[T, P]) Edit(ctx context.Context, s Scope, id string, edit func(Scope, P) error) (P, error) {
	return t.Update(ctx, s, id, "update", func(s Scope, object P) error {
		if err := object.Metadata().CheckEditable(s); err != nil {
			return err
		}
		return edit(s, object)
	})
}

// Put stores an object under its id, in place of the one that is there, if any.
func (t *Table[T, P]) Put(ctx context.Context, s Scope, action string, object P) error {
	return s.Change(ctx, func(s Scope) error {
		_, err := t.Update(ctx, s, object.Metadata().ID, action, func(_ Scope, stored P) error {
			*object.Metadata() = *stored.Metadata()
			*stored = *object
			return nil
		})
		if errors.Is(err, ErrNotFound) {
			return t.insert(ctx, s, action, object)
		}
		return err
	})
}

// A Cascade deletes what hangs on an object, in the change that deletes it and before any foreign key does.
type Cascade func(ctx context.Context, s Scope, object Meta) error

// OnDelete gives the table its cascade, which may lie in a package that the table's own cannot import.
// Call it before db is shared.
func (t *Table[T, P]) OnDelete(db *DB, cascade Cascade) {
	if db.cascades == nil {
		db.cascades = map[string]Cascade{}
	}
	db.cascades[t.Name] = cascade
}

// Delete removes the object with this id.
func (t *Table[T, P]) Delete(ctx context.Context, s Scope, id string) error {
	return s.Change(ctx, func(s Scope) error {
		object, err := t.Get(ctx, s, id)
		if err != nil {
			return err
		}
		before, err := json.Marshal(object)
		if err != nil {
			return err
		}
		if cascade := s.db.cascades[t.Name]; cascade != nil {
			if err := cascade(ctx, s, *object.Metadata()); err != nil {
				return err
			}
		}
		if _, err := s.tx.Exec(ctx, "DELETE FROM "+t.Name+" WHERE id = ?", id); err != nil {
			return err
		}
		return t.changed(ctx, s, "delete", object.Metadata(), before, nil)
	})
}

// state returns all that is stored of an object, to compare.
func (t *Table[T, P]) state(object P) string {
	state, _ := json.Marshal(append(t.fields(object), object)) // Update reports what cannot be encoded
	return string(state)
}

func (t *Table[T, P]) changed(ctx context.Context, s Scope, action string, m *Meta, before, after []byte) error {
	if t.Quiet {
		return nil
	}
	s.change.touch(m, t.Relayed && action == "revoke")
	return s.audit(ctx, t.Kind+"."+action, m, before, after)
}

func (t *Table[T, P]) explain(err error) error {
	if isDuplicate(err) {
		return Conflict(fmt.Sprintf("a %s with this %s exists already", t.Kind, t.Unique))
	}
	return err
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
