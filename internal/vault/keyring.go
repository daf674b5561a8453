package vault

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/store"
)

const reloadTimeout = 10 * time.Second

// A keyring is the data keys as the database keeps them.
type keyring struct {
	db      *store.DB
	masters []MasterKey // the first wraps; all unwrap
}

type wrappedKey struct {
	master  string
	wrapped []byte
}

// Open unwraps the database's data keys, making the first if there is none. During a rotation, the
// previous master key follows the current one.
func Open(ctx context.Context, db *store.DB, masters ...MasterKey) (*Vault, error) {
	ring := keyring{db, masters}
	keys, _, err := ring.read(ctx)
	if err == nil && len(keys) == 0 {
		// A node that starts at the same moment may win; then both use its key.
		if err = ring.write(ctx, [][]byte{random(keySize)}, 0); err == nil || store.IsRefusal(err) {
			keys, _, err = ring.read(ctx)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open the vault: %w", err)
	}
	return newVault(keys, ring.reload)
}

// Rotate wraps all data keys with the first master key and starts a fresh one, in one transaction.
// When it is given a previous master key that nothing needs any more, it adds no further data key,
// so that an interrupted rotation can be run again.
func Rotate(ctx context.Context, db *store.DB, masters ...MasterKey) error {
	ring := keyring{db, masters}
	keys, stale, err := ring.read(ctx)
	if err != nil {
		return err
	}
	stored := len(keys)
	if stored == 0 {
		return errors.New("this database holds no keys; check --data and --database")
	}
	if stale || len(masters) == 1 {
		keys = append(keys, random(keySize))
	}
	return ring.write(ctx, keys, stored)
}

// read returns the data keys in the order of their versions, which count from 1, and whether any
// needed a previous master key.
func (r keyring) read(ctx context.Context) (keys [][]byte, stale bool, err error) {
	var rows []wrappedKey
	err = r.db.Read(ctx, func(tx *store.Tx) error {
		return tx.Each(ctx, "SELECT master_key, wrapped FROM data_keys ORDER BY version", nil, func(scan store.Row) error {
			var row wrappedKey
			err := scan(&row.master, &row.wrapped)
			rows = append(rows, row)
			return err
		})
	})
	if err != nil {
		return nil, false, err
	}
	for _, row := range rows {
		i := slices.IndexFunc(r.masters, func(m MasterKey) bool { return m.ID() == row.master })
		if i < 0 {
			return nil, false, fmt.Errorf("this data was encrypted under master key %s, but the given one is %s", row.master, r.masters[0].ID())
		}
		key, err := r.masters[i].Unwrap(ctx, row.wrapped)
		if err != nil {
			return nil, false, err
		}
		keys, stale = append(keys, key), stale || i > 0
	}
	return keys, stale, nil
}

// reload fetches the keys for a process that has met a ciphertext newer than all it has.
func (r keyring) reload() ([][]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), reloadTimeout)
	defer cancel()
	keys, _, err := r.read(ctx)
	return keys, err
}

// write replaces the first stored keys, and adds the rest.
func (r keyring) write(ctx context.Context, keys [][]byte, stored int) (err error) {
	master, wrapped := r.masters[0], make([][]byte, len(keys))
	for i, key := range keys {
		if wrapped[i], err = master.Wrap(ctx, key); err != nil {
			return err
		}
		// A key service may grant encryption alone, and the old wrapping is about to be lost.
		if _, err = master.Unwrap(ctx, wrapped[i]); err != nil {
			return err
		}
	}
	return r.db.Write(ctx, func(tx *store.Tx) (err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			if i < stored {
				_, err = tx.Exec(ctx, "UPDATE data_keys SET master_key = ?, wrapped = ? WHERE version = ?", master.ID(), wrapped[i], i+1)
			} else {
				err = tx.Insert(ctx, "data_keys", "version, master_key, wrapped", i+1, master.ID(), wrapped[i])
			}
		}
		return err
	})
}
