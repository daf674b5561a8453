package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weir-gateway/weir/internal/blob"
	"github.com/weir-gateway/weir/internal/evidence"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
)

// movedName is what the embedded database is called once its records are on a server.
const movedName = store.SQLiteName + ".migrated"

type migrateCommand struct {
	storeFlags
	fileFlags
}

// Run leaves the embedded store in use until all is copied and checked, so a failure loses nothing.
func (c *migrateCommand) Run(ctx context.Context, term console) error {
	url, err := c.databaseURL()
	if err == nil && url == "" {
		err = errors.New("--database must name the empty database to move to")
	}
	if err := errors.Join(err, c.requireData()); err != nil {
		return err
	}
	unlock, err := lockFolder(c.Data)
	if err != nil {
		return fmt.Errorf("stop the server first: %w", err)
	}
	defer unlock()
	if err := c.copyFiles(ctx); err != nil {
		return fmt.Errorf("copy the files: %w", err)
	}
	rows, err := c.copyRecords(ctx, url)
	if err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(c.Data, store.SQLiteName), filepath.Join(c.Data, movedName)); err != nil {
		return err
	}
	flags, left := "--database", movedName+" and "+record.AnnexName
	if c.Files != "" {
		flags, left = flags+" and --files", filesFolder+", "+left
	}
	_, err = fmt.Fprintf(term.out, "Copied %d rows, and the seal verifies on the server. Serve with the same --data and master key, and with %s.\n"+
		"In %s, %s are no longer kept up or erased from; delete them once Weir has started and you are content.\n", rows, flags, c.Data, left)
	return err
}

func (c *migrateCommand) copyRecords(ctx context.Context, url string) (rows int64, err error) {
	embedded, err := store.Open(ctx, "", c.Data)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, embedded.Scrub(ctx), embedded.Close()) }() // leaves one whole file
	server, err := store.Open(ctx, url, "")
	if err != nil {
		return 0, err
	}
	defer server.Close()
	if rows, err = embedded.CopyTo(ctx, server); err != nil {
		return 0, fmt.Errorf("nothing was copied: %w", err)
	}
	if err := completeCopy(ctx, server, c.Data); err != nil {
		return 0, fmt.Errorf("the copy is not complete, so the embedded store stays in use; empty the server's database before you try again: %w", err)
	}
	return rows, nil
}

// completeCopy brings in the requests that lie beside the embedded database, and checks the seal.
func completeCopy(ctx context.Context, server *store.DB, data string) error {
	if err := record.AbsorbAnnex(ctx, server, record.AnnexOf(data)); err != nil {
		return fmt.Errorf("copy the long requests: %w", err)
	}
	if missing, err := record.Annexed(ctx, server); err != nil {
		return err
	} else if missing > 0 {
		return fmt.Errorf("files are missing from %s, which held %d of the long requests", record.AnnexOf(data), missing)
	}
	v, err := evidence.Archive{DB: server}.Verify(ctx, evidence.Check{})
	if err != nil {
		return err
	}
	return broken(v)
}

// copyFiles needs no key: blobs are encrypted alike wherever they lie.
func (c *migrateCommand) copyFiles(ctx context.Context) error {
	dir := filepath.Join(c.Data, filesFolder)
	if _, err := os.Stat(dir); c.Files == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	bucket, err := c.openBucket(c.Data)
	if err != nil {
		return err
	}
	return blob.CopyFolder(ctx, bucket, os.DirFS(dir))
}
