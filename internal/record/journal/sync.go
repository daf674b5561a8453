package journal

import (
	"errors"
	"io"
	"os"
)

var syncFile = (*os.File).Sync // tests make it fail

// Sync puts all that was appended so far on the disk, without holding up appends. After a failure
// appends fail too, until a Sync has succeeded.
func (j *Journal) Sync() (err error) {
	j.syncing.Lock()
	defer j.syncing.Unlock()
	unsynced := map[*segment]uint32{} // with their sizes
	j.mu.Lock()
	for _, s := range j.segments {
		if s.synced < s.size {
			unsynced[s] = s.size
		}
	}
	newFiles, again := j.newFiles, j.failure != nil
	j.newFiles = false
	j.mu.Unlock()

	for s, size := range unsynced {
		if syncErr := s.sync(size, again); !errors.Is(syncErr, os.ErrClosed) { // trimmed meanwhile
			err = errors.Join(err, syncErr)
		}
	}
	if newFiles {
		if dir, err := os.Open(string(j.dir)); err == nil {
			_ = dir.Sync() // not every platform can
			_ = dir.Close()
		}
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	if j.failure = err; err == nil {
		for s, size := range unsynced {
			s.synced = size
		}
	}
	return err
}

// sync first writes the bytes anew if it is trying again. Linux takes the pages that it failed to
// store for clean, so a second fsync alone would succeed and store nothing.
func (s *segment) sync(size uint32, again bool) error {
	if again {
		from := int64(s.synced)
		if _, err := io.Copy(io.NewOffsetWriter(s.file, from), io.NewSectionReader(s.file, from, int64(size)-from)); err != nil {
			return err
		}
	}
	return syncFile(s.file)
}
