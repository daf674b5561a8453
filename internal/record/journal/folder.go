package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Folder holds a journal's segments. Any process may read it.
type Folder string

func (f Folder) path(segment uint32) string {
	return filepath.Join(string(f), fmt.Sprintf("%010d.seg", segment))
}

// Segments returns the numbers of those that exist, in order.
func (f Folder) Segments() (numbers []uint32, err error) {
	names, err := fs.Glob(os.DirFS(string(f)), "*.seg")
	for _, name := range names {
		var number uint32
		if _, err := fmt.Sscanf(name, "%d.seg", &number); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers, err
}

// Stat describes a segment's file.
func (f Folder) Stat(segment uint32) (fs.FileInfo, error) { return os.Stat(f.path(segment)) }

// Remove deletes a segment that no [Journal] has open.
func (f Folder) Remove(segment uint32) error { return os.Remove(f.path(segment)) }

// Read returns the record at p. If its segment is gone, that counts as damage.
func (f Folder) Read(p Position) ([]byte, error) {
	s, err := f.open(p.Segment())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	} else if err != nil {
		return nil, err
	}
	defer s.file.Close()
	j := &Journal{segments: map[uint32]*segment{p.Segment(): s}}
	return j.NewReader().At(p)
}

func (f Folder) open(number uint32) (*segment, error) {
	file, err := os.Open(f.path(number))
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &segment{file: file, size: uint32(info.Size()), synced: uint32(info.Size())}, nil
}
