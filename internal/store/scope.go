package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// ErrNotFound is returned for an object that does not exist or lies outside the scope.
var ErrNotFound = errors.New("not found")

// A Conflict is a change that the object's present state does not allow.
type Conflict string

func (c Conflict) Error() string { return string(c) }

// ConfigFile is the actor that applies the config file. Only it may edit what it made.
const ConfigFile = "config_file"

// A Scope is the database as one actor may see it. Every query through it is confined to its
// tenants, so no caller can forget the filter.
type Scope struct {
	db     *DB
	actor  string
	tenant *string // nil sees all tenants
	since  *int64  // sees only tenants changed after this revision
	tx     *Tx
	change *change
}

// Platform returns a scope that sees every tenant, and the operator's own objects.
func (db *DB) Platform(actor string) Scope { return Scope{db: db, actor: actor} }

// Tenant returns a scope that sees one tenant.
func (db *DB) Tenant(id, actor string) Scope { return Scope{db: db, actor: actor, tenant: &id} }

// Platform returns a scope that sees every tenant, for reading within tx.
func (tx *Tx) Platform() Scope { return Scope{tx: tx} }

// TenantID returns the tenant that s is confined to, if it is.
func (s Scope) TenantID() (id string, confined bool) {
	if s.tenant == nil {
		return "", false
	}
	return *s.tenant, true
}

// As returns the same scope for another actor.
func (s Scope) As(actor string) Scope {
	s.actor = actor
	return s
}

// Actor names who acts through s.
func (s Scope) Actor() string { return s.actor }

// Tx returns the transaction of the change that s is in, for a cascade that must write more than a scope can.
func (s Scope) Tx() *Tx { return s.tx }

// Where is a condition on a table's columns. The zero Where matches all.
type Where struct {
	terms []string
	args  []any
	index string
	byIDs bool // it lists ids
}

// Is matches the rows in which column has value.
func Is(column string, value any) Where { return Where{}.And(column+" = ?", value) }

// And narrows w by an SQL condition.
func (w Where) And(condition string, args ...any) Where {
	w.terms, w.args = append(slices.Clip(w.terms), condition), append(slices.Clip(w.args), args...)
	return w
}

// By names the index that finds the rows, where an engine might take another that fits more of the condition
// and leaves more rows. It holds for reading only.
func (w Where) By(index string) Where {
	w.index = index
	return w
}

// AndIs narrows w to the rows in which column has value, unless value is empty.
func (w Where) AndIs(column, value string) Where {
	if value == "" {
		return w
	}
	return w.And(column+" = ?", Clean(value))
}

// AndIn narrows w to the rows in which column has one of the values.
func (w Where) AndIn(column string, values []string) Where {
	if len(values) == 0 {
		return w.And("1 = 0")
	}
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = Clean(value)
	}
	w.byIDs = w.byIDs || column == "id"
	return w.And(column+" IN "+Placeholders(len(args)), args...)
}

// AndStarts narrows w to the rows in which column begins with prefix, in a way that an index serves.
func (w Where) AndStarts(column, prefix string) Where {
	if prefix == "" {
		return w
	}
	prefix = Clean(prefix)
	return w.And(column+" >= ? AND "+column+" < ?", prefix, prefix+string(unicode.MaxRune))
}

// confine renders w, with the scope's own conditions.
func (s Scope) confine(w Where) (string, []any) { return s.narrow(w).render() }

func (s Scope) narrow(w Where) Where {
	if s.tenant != nil {
		w = w.And("tenant_id = ?", *s.tenant)
	}
	if s.since != nil {
		w = w.And("tenant_id IN (SELECT tenant_id FROM revisions WHERE revision > ?)", *s.since)
	}
	return w
}

func (w Where) render() (string, []any) {
	if len(w.terms) == 0 {
		return "", nil
	}
	return " WHERE (" + strings.Join(w.terms, ") AND (") + ")", w.args
}

// A Query selects columns from a table that has a tenant_id.
type Query struct {
	Select, From string
	Where        Where
	GroupBy      string
	OrderBy      string
	Limit        int
	Offset       int // only with a limit
	// Listed says that an index begins with the first text column that Where sets equal, or else with the tenant,
	// and ends in the order.
	Listed bool
}

// Each calls fn for every row of q that lies in the scope.
func (s Scope) Each(ctx context.Context, q Query, fn func(Row) error) error {
	if q.Where = s.narrow(q.Where); q.Listed && s.engine() == postgresEngine {
		q = q.pinned()
	}
	where, args := q.Where.render()
	query := "SELECT " + q.Select + " FROM " + q.From + s.engine().hint(q) + where
	if q.GroupBy != "" {
		query += " GROUP BY " + q.GroupBy
	}
	if q.OrderBy != "" {
		query += " ORDER BY " + q.OrderBy
	}
	if q.Limit > 0 {
		query += fmt.Sprintf(" LIMIT %d OFFSET %d", q.Limit, q.Offset)
	}
	if s.tx != nil {
		return s.tx.Each(ctx, query, args, fn)
	}
	// One statement sees one state without a transaction, which would cost a server four more round trips.
	rows, err := s.db.reader.QueryContext(ctx, s.db.engine.rebind(query), args...)
	if err != nil {
		return err
	}
	return eachRow(rows, fn)
}

func (s Scope) engine() *engine {
	if s.tx != nil {
		return s.tx.engine
	}
	return s.db.engine
}

// Read runs fn on one consistent view of the database, or within the transaction that s is in.
func (s Scope) Read(ctx context.Context, fn func(Scope) error) error {
	if s.tx != nil {
		return fn(s)
	}
	return s.db.Read(ctx, func(tx *Tx) error {
		s.tx = tx
		return fn(s)
	})
}

// Add inserts a tenant's row into a table that holds no settings.
func (s Scope) Add(ctx context.Context, table, tenantID, columns string, values ...any) error {
	if err := s.reach(tenantID); err != nil {
		return err
	}
	return s.Change(ctx, func(s Scope) error {
		return s.tx.Insert(ctx, table, "tenant_id, "+columns, append([]any{tenantID}, values...)...)
	})
}

func (s Scope) reach(tenantID string) error {
	if s.tenant != nil && *s.tenant != tenantID {
		return fmt.Errorf("tenant %w", ErrNotFound)
	}
	return nil
}

// Erase deletes the rows that match and lie in the scope, from a table that holds no settings.
func (s Scope) Erase(ctx context.Context, table string, w Where) error {
	where, args := s.confine(w)
	return s.Change(ctx, func(s Scope) error {
		_, err := s.tx.Exec(ctx, "DELETE FROM "+table+where, args...)
		return err
	})
}

// Clean makes a string from outside fit for a column of any engine.
func Clean(s string) string {
	const width = 255
	if len(s) > width {
		s = s[:width]
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "?"), "\x00", "?")
}

// Any reports whether a row of a table matches.
func (s Scope) Any(ctx context.Context, table string, where Where) (found bool, err error) {
	err = s.Each(ctx, Query{Select: "id", From: table, Where: where, Limit: 1}, func(Row) error {
		found = true
		return nil
	})
	return found, err
}
