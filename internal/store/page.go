package store

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A Page asks for part of a list. Lists are ordered by id, which is the order of creation.
type Page struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
}

// A List is one page of results.
type List[T any] struct {
	Items      []T     `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
}

// Order is the direction of a list.
type Order struct{ orderBy, after string }

// The directions.
var (
	OldestFirst = Order{"id", "id > ?"}
	NewestFirst = Order{"id DESC", "id < ?"}
)

// Paginate returns a page of q. read turns a row into an item and its id.
func Paginate[T any](ctx context.Context, s Scope, q Query, order Order, page Page, read func(Row) (T, string, error)) (List[T], error) {
	return paginate(ctx, s, q, order, page, read, func() bool { return false })
}

var errPageFull = errors.New("the page is full")

// paginate ends the page early once it is heavy.
func paginate[T any](ctx context.Context, s Scope, q Query, order Order, page Page, read func(Row) (T, string, error), heavy func() bool) (List[T], error) {
	limit := page.Size()
	q.OrderBy, q.Limit, q.Listed = order.orderBy, limit+1, true
	if page.Cursor != "" {
		q.Where = q.Where.And(order.after, Clean(page.Cursor))
	}
	list, last := List[T]{Items: []T{}}, ""
	err := s.Each(ctx, q, func(row Row) error {
		if len(list.Items) == limit || heavy() {
			return errPageFull
		}
		item, id, err := read(row)
		list.Items, last = append(list.Items, item), id
		return err
	})
	if errors.Is(err, errPageFull) {
		list.NextCursor, err = &last, nil
	}
	return list, err
}

var equality = regexp.MustCompile(`^\w+ = \?$`)

// pinned keeps PostgreSQL to a list's own index. It takes the rows of a large tenant to lie evenly among the
// others, and would walk the primary key past all that came before or since. It cannot if the order begins
// with the index's first column, and it keeps that column in the order if it does not see that it is constant.
func (q Query) pinned() Query {
	i := slices.IndexFunc(q.Where.terms, equality.MatchString)
	if i < 0 {
		return q
	}
	first, column := q.Where.terms[i], strings.TrimSuffix(q.Where.terms[i], " = ?")
	q.Where.terms = slices.Clone(q.Where.terms)
	for i, term := range q.Where.terms {
		if term == first {
			q.Where.terms[i] = column + " = ANY(ARRAY[?])"
		}
	}
	if strings.HasSuffix(q.OrderBy, " DESC") {
		column += " DESC"
	}
	q.OrderBy = column + ", " + q.OrderBy
	return q
}

// MapList converts a page's items.
func MapList[T, U any](list List[T], convert func(T) U) List[U] {
	out := List[U]{Items: make([]U, len(list.Items)), NextCursor: list.NextCursor}
	for i, item := range list.Items {
		out.Items[i] = convert(item)
	}
	return out
}
