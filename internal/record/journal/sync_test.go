package journal

import (
	"errors"
	"os"
	"syscall"
	"testing"
	"time"
)

func TestWhatFailedToSyncIsWrittenAgainBeforeMoreIsTaken(t *testing.T) {
	dir := Folder(t.TempDir())
	j, _ := Continue(dir)
	defer j.Close()
	full, _ := j.Append(make([]byte, segmentSize))
	if _, err := j.Append(make([]byte, 2*HeaderSize)); err != nil {
		t.Fatal(err)
	}
	syncFile = func(*os.File) error { return syscall.EIO }
	defer func() { syncFile = (*os.File).Sync }()
	for range 2 {
		if err := j.Retire(); !errors.Is(err, syscall.EIO) || !j.Holds(full.Segment()) {
			t.Fatalf("a segment that is not on the disk was given up, or passed for synced: %v", err)
		}
	}
	if _, err := j.Append(make([]byte, 2*HeaderSize)); !errors.Is(err, syscall.EIO) {
		t.Errorf("an append meanwhile got %v", err)
	}

	syncFile = (*os.File).Sync
	earlier := time.Now().Add(-time.Hour)
	if err := errors.Join(os.Chtimes(dir.path(full.Segment()), earlier, earlier), j.Retire()); err != nil {
		t.Fatal(err)
	}
	if info, err := dir.Stat(full.Segment()); err != nil || time.Since(info.ModTime()) > time.Minute {
		t.Errorf("it was not written again: %v", err)
	}
	_, readErr := dir.Read(full)
	if _, err := j.Append(make([]byte, 2*HeaderSize)); err != nil || readErr != nil {
		t.Errorf("afterwards: %v, %v", err, readErr)
	}
}
