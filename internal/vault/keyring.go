package vault

import (
	"context"
	"fmt"

	"github.com/weir-gateway/weir/internal/store"
)

// Open unwraps the database's data keys, making the first if there is none.
func Open(ctx context.Context, db *store.DB, master MasterKey) (*Vault, error) {
	keys, err := readKeys(ctx, db, master)
	if err == nil && len(keys) == 0 {
		// A node that starts at the same moment may win; then both use its key.
		if err = addKey(ctx, db, master, 1); err == nil || store.IsRefusal(err) {
			keys, err = readKeys(ctx, db, master)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open the vault: %w", err)
	}
	return newVault(keys)
}

// readKeys returns the data keys in the order of their versions, which count from 1.
func readKeys(ctx context.Context, db *store.DB, master MasterKey) (keys [][]byte, err error) {
	err = db.Read(ctx, func(tx *store.Tx) error {
		return tx.Each(ctx, "SELECT master_key, wrapped FROM data_keys ORDER BY version", nil, func(scan store.Row) error {
			var id string
			var wrapped []byte
			if err := scan(&id, &wrapped); err != nil {
				return err
			}
			if id != master.ID() {
				return fmt.Errorf("this data was encrypted under master key %s, but the given one is %s", id, master.ID())
			}
			key, err := master.Unwrap(ctx, wrapped)
			keys = append(keys, key)
			return err
		})
	})
	return keys, err
}

func addKey(ctx context.Context, db *store.DB, master MasterKey, version int) error {
	wrapped, err := master.Wrap(ctx, random(keySize))
	if err != nil {
		return err
	}
	return db.Write(ctx, func(tx *store.Tx) error {
		return tx.Insert(ctx, "data_keys", "version, master_key, wrapped", version, master.ID(), wrapped)
	})
}
