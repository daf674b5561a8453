// Package backup copies a data folder with the embedded store into one archive, and back. The archive
// is a gzipped tar file: the database first, then the folder's other files.
package backup

import (
	"archive/tar"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
)

const (
	database = store.SQLiteName
	journal  = record.JournalName
	lock     = "lock"
)

// Create writes an archive of the data folder dir, which may be in use, to a new file called name.
// It holds every call that had ended when Create began.
func Create(ctx context.Context, dir, name string) error {
	if _, err := os.Lstat(name); err == nil {
		return fmt.Errorf("%s exists already", name)
	}
	if inside(dir, name) {
		return errors.New("a backup must lie outside the data folder")
	}
	scratch, err := os.MkdirTemp(filepath.Dir(name), ".weir-backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	// A segment is deleted once the database has what is wanted of it. So whatever the copy of the database
	// lacks is in the segments that are opened before it is made, and these stay readable when deleted.
	segments, err := openAll(dir, journal, record.AnnexName)
	defer closeAll(segments)
	if err != nil {
		return err
	}
	copied := filepath.Join(scratch, database)
	if err := copyDatabase(ctx, dir, copied); err != nil {
		return fmt.Errorf("copy the database: %w", err)
	}

	out, err := os.OpenFile(filepath.Join(scratch, "archive"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(pack(ctx, out, dir, copied, segments), out.Sync(), out.Close()); err != nil {
		return err
	}
	return os.Rename(out.Name(), name)
}

func inside(dir, name string) bool {
	dir, _ = filepath.Abs(dir)
	name, _ = filepath.Abs(name)
	return strings.HasPrefix(name, dir+string(filepath.Separator))
}

// A segment is an open file, with its name in the archive.
type segment struct {
	name string
	file *os.File
}

func openAll(dir string, folders ...string) (segments []segment, err error) {
	for _, folder := range folders {
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return segments, err
		}
		for _, entry := range entries {
			if entry.Name() == lostAndFound {
				continue
			}
			file, err := os.Open(filepath.Join(dir, folder, entry.Name()))
			if err == nil {
				segments = append(segments, segment{folder + "/" + entry.Name(), file})
			} else if !errors.Is(err, fs.ErrNotExist) {
				return segments, err
			}
		}
	}
	return segments, nil
}

func closeAll(segments []segment) {
	for _, s := range segments {
		_ = s.file.Close() // only read
	}
}

// copyDatabase goes around [store.Open], which would migrate the database of an older Weir that is running.
func copyDatabase(ctx context.Context, dir, to string) error {
	address, err := store.SQLiteURL(dir)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", address+"&mode=ro")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "VACUUM INTO ?", to)
	return errors.Join(err, db.Close())
}

func pack(ctx context.Context, out io.Writer, dir, copied string, segments []segment) error {
	zipped, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // a valid level
	a := archive{tar.NewWriter(zipped)}
	if err := a.addPath(database, copied); err != nil {
		return err
	}
	leftOut := map[string]bool{lock: true}
	for _, s := range segments {
		if err := a.add(s.name, s.file); err != nil {
			return err
		}
		leftOut[s.name] = true
	}
	var visit fs.WalkDirFunc
	visit = func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.Type() == fs.ModeSymlink:
			// A folder may lie on another disk. A linked file is not Weir's, and may be the master key.
			var target fs.FileInfo
			if target, err = os.Stat(filepath.Join(dir, name)); err != nil {
				return fmt.Errorf("a link cannot be followed, so the backup may lack a folder: %w", err)
			} else if target.IsDir() {
				err = fs.WalkDir(os.DirFS(dir), name, visit)
			}
		case name == journal || path.Base(name) == lostAndFound:
			return fs.SkipDir
		case err == nil && entry.Type().IsRegular() && !leftOut[name] && !strings.HasPrefix(name, database):
			err = a.addPath(name, filepath.Join(dir, name))
		}
		if errors.Is(err, fs.ErrNotExist) { // deleted meanwhile
			err = nil
		}
		return errors.Join(err, ctx.Err())
	}
	return errors.Join(fs.WalkDir(os.DirFS(dir), ".", visit), a.Close(), zipped.Close())
}

type archive struct{ *tar.Writer }

func (a archive) addPath(name, from string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return a.add(name, file)
}

// add takes a file as long as it is now, since a segment may still grow.
func (a archive) add(name string, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := a.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: info.Size(), ModTime: info.ModTime()}); err != nil {
		return err
	}
	_, err = io.CopyN(a, file, info.Size())
	return err
}
