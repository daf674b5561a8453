package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// CopyTo copies all rows of an embedded database into an empty one, all or none, and returns their number.
func (db *DB) CopyTo(ctx context.Context, target *DB) (rows int64, err error) {
	err = db.Read(ctx, func(from *Tx) error {
		// In the order of their making, a table comes after those that it refers to.
		tables, err := from.texts(ctx, "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'schema_steps' ORDER BY rowid")
		if err != nil {
			return err
		}
		return target.Write(ctx, func(to *Tx) error {
			for _, table := range tables {
				n, err := copyTable(ctx, from, to, table)
				if err != nil {
					return fmt.Errorf("table %s: %w", table, err)
				}
				rows += n
			}
			return nil
		})
	})
	return rows, err
}

func copyTable(ctx context.Context, from, to *Tx, table string) (rows int64, _ error) {
	const batchValues, batchBytes = 20_000, 8 << 20
	if taken, err := to.texts(ctx, "SELECT 'x' FROM "+table+" LIMIT 1"); err != nil {
		return 0, err
	} else if len(taken) > 0 {
		return 0, errors.New("it has rows already; give an empty database")
	}
	names, err := from.texts(ctx, "SELECT name FROM pragma_table_info(?)", table)
	if err != nil {
		return 0, err
	}
	columns, row, targets := strings.Join(names, ", "), make([]any, len(names)), make([]any, len(names))
	for i := range row {
		targets[i] = &row[i]
	}
	var batch []any
	var size int
	err = from.Each(ctx, "SELECT "+columns+" FROM "+table, nil, func(scan Row) error {
		if err := scan(targets...); err != nil {
			return err
		}
		for _, value := range row {
			if b, ok := value.([]byte); ok && b == nil {
				value = []byte{} // which the drivers would take for NULL
			}
			batch = append(batch, value)
		}
		if rows, size = rows+1, size+sizeOf(row); len(batch) < batchValues && size < batchBytes {
			return nil
		}
		err := to.Insert(ctx, table, columns, batch...)
		batch, size = batch[:0], 0
		return err
	})
	if err != nil {
		return 0, err
	}
	return rows, to.Insert(ctx, table, columns, batch...)
}

func (tx *Tx) texts(ctx context.Context, query string, args ...any) (texts []string, err error) {
	err = tx.Each(ctx, query, args, func(scan Row) error {
		texts = append(texts, "")
		return scan(&texts[len(texts)-1])
	})
	return texts, err
}
