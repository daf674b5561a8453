package record

import (
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/record/journal"
	"github.com/weir-gateway/weir/internal/store"
)

// The annex keeps long requests in files beside the embedded database, where they are written once: by way
// of the journal and SQLite they would be written three times. Each is encrypted under a key of its own,
// which is in its row of payloads. Deleting that row erases it, and its space is freed later.
const (
	// AnnexName is that of its folder, within the data folder.
	AnnexName = "payloads"

	annexAbove = 8 << 10 // bytes of a request, once compressed

	// A file is left alone for so long after its last write, since calls that are under way have no rows yet.
	annexRest = 24 * time.Hour
	// A file is given up when no more than one part in so many of it is still wanted.
	annexSparse = 4
	// firstAbsorbed numbers the rows of a request that has moved into the database, after all that it had.
	firstAbsorbed = 1 << 20
)

// AnnexOf returns the annex of a data folder.
func AnnexOf(data string) journal.Folder { return journal.Folder(filepath.Join(data, AnnexName)) }

// openAnnex returns nil for a database server, whose other nodes could not read this one's files.
func openAnnex(db *store.DB) (*journal.Journal, error) {
	if !db.Embedded() {
		return nil, nil
	}
	annex := AnnexOf(db.Dir())
	if err := os.MkdirAll(string(annex), 0o700); err != nil {
		return nil, err
	}
	return journal.Continue(annex)
}

// syncAnnex comes before anything that refers to the annex is synced.
func (s *shipper) syncAnnex() error {
	if s.annex == nil {
		return nil
	}
	return s.annex.Retire()
}

// A place is where the annex has a request. The zero place is none.
type place struct {
	at   journal.Position
	size int64
}

const placeSize = 16

func (p place) append(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, uint64(p.at)), uint64(p.size))
}

func readPlace(b []byte) place {
	return place{journal.Position(binary.LittleEndian.Uint64(b)), int64(binary.LittleEndian.Uint64(b[8:]))}
}

// reclaim takes the request of a frame from an earlier process out of the annex. A power cut may have
// cost it, and the database may be a server by now.
func (s *shipper) reclaim(f *frame) error {
	if f.annexed == (place{}) {
		return nil
	}
	body, err := AnnexOf(s.db.Dir()).Read(f.annexed.at)
	if f.request, f.annexed = slices.Concat(f.request, body), (place{}); err != nil {
		f.request = nil
	}
	return s.tolerate(err)
}

// FreeAnnex deletes the files of which little is still wanted, after moving that into the database.
func (r *Recorder) FreeAnnex(ctx context.Context, now time.Time) error {
	db, annex := r.shipper.db, AnnexOf(r.shipper.db.Dir())
	if r.shipper.annex == nil {
		return nil
	}
	segments, err := annex.Segments()
	errs := []error{err}
	for _, segment := range segments {
		info, err := annex.Stat(segment)
		if err == nil && !r.shipper.annex.Holds(segment) && now.Sub(info.ModTime()) > annexRest+r.Lag() {
			err = freeIfSparse(ctx, db, annex, segment, info.Size())
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func freeIfSparse(ctx context.Context, db *store.DB, annex journal.Folder, segment uint32, size int64) error {
	var wanted int64
	within := []any{int64(journal.Start(segment)), int64(journal.Start(segment + 1))}
	err := db.Read(ctx, func(tx *store.Tx) error {
		return tx.Scan(ctx, "SELECT COALESCE(SUM(size), 0) FROM annexed WHERE place >= ? AND place < ?", within, &wanted)
	})
	if err != nil || wanted > size/annexSparse {
		return err
	}
	if wanted > 0 {
		if err := absorb(ctx, db, annex, segment); err != nil {
			return err
		}
	}
	return annex.Remove(segment)
}

// AbsorbAnnex moves all requests that db has in the annex into db. The files stay as they are.
func AbsorbAnnex(ctx context.Context, db *store.DB, annex journal.Folder) error {
	segments, err := annex.Segments()
	for i := 0; i < len(segments) && err == nil; i++ {
		err = absorb(ctx, db, annex, segments[i])
	}
	return err
}

// Annexed returns how many requests db still expects to find in the annex.
func Annexed(ctx context.Context, db *store.DB) (requests int64, err error) {
	err = db.Read(ctx, func(tx *store.Tx) error { return tx.Scan(ctx, "SELECT COUNT(*) FROM annexed", nil, &requests) })
	return requests, err
}

// absorb needs no key: a request is the bytes of its rows and then those in the annex, wherever they lie.
func absorb(ctx context.Context, db *store.DB, annex journal.Folder, segment uint32) error {
	within := []any{int64(journal.Start(segment)), int64(journal.Start(segment + 1))}
	return db.Write(ctx, func(tx *store.Tx) error {
		var rows []any
		err := tx.Each(ctx, "SELECT entry_id, place FROM annexed WHERE place >= ? AND place < ?", within, func(scan store.Row) error {
			var id string
			var at journal.Position
			if err := scan(&id, &at); err != nil {
				return err
			}
			body, err := annex.Read(at)
			rows = appendPayloads(rows, id, firstAbsorbed, body, nil)
			return err
		})
		if err == nil {
			err = tx.Insert(ctx, "payloads", payloadColumns, rows...)
		}
		if err == nil {
			_, err = tx.Exec(ctx, "DELETE FROM annexed WHERE place >= ? AND place < ?", within...)
		}
		return err
	})
}
