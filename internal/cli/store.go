package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
)

type storeFlags struct {
	Data     string `env:"WEIR_DATA" default:"./weir-data" help:"Folder for the journal and SQLite."`
	Database string `env:"WEIR_DATABASE" placeholder:"URL" help:"mysql://user:password@host:port/name or postgres://…; SQLite by default."`
}

func (f *storeFlags) databaseURL() (string, error) { return secretFlag(f.Database, "WEIR_DATABASE") }

func holds(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// open opens the store, and makes an embedded one in a new folder. In a used one, that would hide a
// forgotten --database, and take in the calls that the journal has for the server.
func (f *storeFlags) open(ctx context.Context) (*store.DB, error) {
	url, err := f.databaseURL()
	if err != nil {
		return nil, err
	}
	if url == "" && !holds(f.Data, store.SQLiteName) && holds(f.Data, filepath.Join(record.JournalName, record.NodeName), movedName) {
		return nil, fmt.Errorf("%s has been in use, but holds no %s. If its records are on a server, name that with --database; to start afresh, give another --data", f.Data, store.SQLiteName)
	}
	return store.Open(ctx, url, f.Data)
}

// openExisting is open for a command that has no use for an empty store.
func (f *storeFlags) openExisting(ctx context.Context) (*store.DB, error) {
	if url, err := f.databaseURL(); url == "" && err == nil {
		if err := f.requireData(); err != nil {
			return nil, err
		}
	}
	return f.open(ctx)
}

func (f *storeFlags) requireEmbedded() error {
	url, err := f.databaseURL()
	if url != "" {
		return errors.New("this command is for the embedded store; with a database server use its own tools, such as pg_dump or mariadb-dump")
	}
	return err
}

// requireData keeps a mistyped folder from passing for an empty store.
func (f *storeFlags) requireData() error {
	if _, err := os.Stat(filepath.Join(f.Data, store.SQLiteName)); err != nil {
		return fmt.Errorf("no store found; check --data and --database: %w", err)
	}
	return nil
}

// lockFolder keeps a second process from the journal. The lock ends with the process.
func lockFolder(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if ok, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !ok {
		return nil, fmt.Errorf("another Weir is using %s; each needs a data folder of its own", dir)
	}
	return func() { _ = lock.Unlock() }, nil
}
