// Package journal is an append-only file of records in numbered segments. A record is in the
// kernel's hands when Append returns, so a killed process loses none, and on the disk after the
// next Sync.
package journal

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
)

// HeaderSize is the room that a record leaves at its start for its length and checksum.
const HeaderSize = 8

const (
	segmentSize = 16 << 20
	maxGroup    = 512 << 10 // bytes of one write; the kernel takes long ones in large pages, at half the cost
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Position is where a record starts: its segment in the high half and its offset in the low.
// Positions rise, and zero is before the first.
type Position uint64

func at(segment, offset uint32) Position { return Position(segment)<<32 | Position(offset) }

// Start returns the first position of a segment.
func Start(segment uint32) Position { return at(segment, 0) }

// Segment returns the number of the segment that p lies in.
func (p Position) Segment() uint32 { return uint32(p >> 32) }

// Bytes returns about how much was written before p. A segment counts as full, and as no more than that.
func (p Position) Bytes() int64 {
	return int64(p.Segment())*segmentSize + int64(min(p.offset(), segmentSize))
}

func (p Position) offset() uint32 { return uint32(p) }

// A Journal takes appends from any goroutine. Reading and Trim belong to a single one.
type Journal struct {
	dir     Folder
	syncing sync.Mutex // so that no Sync returns while another is still at work for it

	mu       sync.Mutex
	segments map[uint32]*segment
	active   *segment // nil until the next append starts one
	last     uint32   // the highest number so far
	newFiles bool     // the directory needs syncing
	failure  error    // of the last Sync
	pending  []byte   // records that wait for their write
	group    *group   // theirs; nil if there are none
}

// A group is the outcome of one write of several records.
type group struct {
	start Position
	err   error
}

type segment struct {
	file   *os.File
	size   uint32 // of its whole records
	synced uint32 // how much of that is on the disk
}

// Open opens the journal in dir. New records go into a fresh segment that sorts after reached, even
// if a power cut took the segments up to there.
func Open(dir string, reached Position) (*Journal, error) {
	j := &Journal{dir: Folder(dir), segments: map[uint32]*segment{}, last: reached.Segment()}
	numbers, err := j.dir.Segments()
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		s, err := j.dir.open(number)
		if errors.Is(err, fs.ErrNotExist) { // trimmed by the process that writes it
			continue
		} else if err != nil {
			return nil, errors.Join(err, j.Close())
		}
		j.segments[number], j.last = s, max(j.last, number)
	}
	return j, nil
}

// Continue returns a journal that only appends to dir, after the segments that are there.
func Continue(dir Folder) (*Journal, error) {
	numbers, err := dir.Segments()
	return &Journal{dir: dir, segments: map[uint32]*segment{}, last: slices.Max(append(numbers, 0))}, err
}

// Append writes a record, whose first HeaderSize bytes it overwrites. After a failure, such as a
// full disk, the journal is as it was and later appends may succeed.
func (j *Journal) Append(record []byte) (Position, error) { return j.Add(record).Wait() }

// A Receipt stands for a record that may not have been written yet.
type Receipt struct {
	journal *Journal
	group   *group
	offset  int
}

// Add is the first half of Append, after which the record's memory is free for other use.
func (j *Journal) Add(record []byte) Receipt {
	binary.LittleEndian.PutUint32(record, uint32(len(record)))
	binary.LittleEndian.PutUint32(record[4:], crc32.Checksum(record[HeaderSize:], castagnoli))

	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.pending)+len(record) > maxGroup {
		j.flush()
	}
	if len(record) > maxGroup {
		start, err := j.write(record)
		return Receipt{j, &group{start, err}, 0}
	}
	if j.group == nil {
		j.group = new(group)
	}
	r := Receipt{j, j.group, len(j.pending)}
	j.pending = append(j.pending, record...)
	return r
}

// Wait is the second half of Append.
func (r Receipt) Wait() (Position, error) {
	// Under load this lets the other calls that are ready add their records to the same write. They
	// then also take their next steps together, which suits the processor's caches. Idle, it is free.
	runtime.Gosched()

	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	if r.journal.group == r.group {
		r.journal.flush()
	}
	return r.group.start + Position(r.offset), r.group.err
}

func (j *Journal) flush() {
	if g := j.group; g != nil {
		g.start, g.err = j.write(j.pending)
		j.group, j.pending = nil, j.pending[:0]
	}
}

func (j *Journal) write(records []byte) (Position, error) {
	if j.failure != nil {
		return 0, j.failure
	}
	if j.active == nil || j.active.size >= segmentSize {
		if err := j.startSegment(); err != nil {
			return 0, err
		}
	}
	s := j.active
	if _, err := s.file.WriteAt(records, int64(s.size)); err != nil {
		return 0, errors.Join(err, s.file.Truncate(int64(s.size)))
	}
	position := at(j.last, s.size)
	s.size += uint32(len(records))
	return position, nil
}

func (j *Journal) startSegment() error {
	file, err := os.OpenFile(j.dir.path(j.last+1), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	j.last++
	j.active, j.newFiles = &segment{file: file}, true
	j.segments[j.last] = j.active
	return nil
}

// End returns the position after the last record so far.
func (j *Journal) End() (end Position) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for number, s := range j.segments {
		if s.size > 0 {
			end = max(end, at(number, s.size))
		}
	}
	return end
}

// Trim deletes the segments that lie wholly before reached, except those that keep wants.
func (j *Journal) Trim(reached Position, keep func(segment uint32) bool) (err error) {
	for _, s := range j.remove(func(number uint32, s *segment) bool { return at(number, s.size) <= reached && !keep(number) }) {
		err = errors.Join(err, s.file.Close(), os.Remove(s.file.Name()))
	}
	return err
}

// Retire syncs the journal and lets go of its full segments, which stay in its [Folder].
func (j *Journal) Retire() error {
	j.mu.Lock()
	active := j.last
	j.mu.Unlock()
	err := j.Sync()
	if err != nil {
		return err // the kernel's cache may have the only copy
	}
	for _, s := range j.remove(func(number uint32, _ *segment) bool { return number < active }) {
		uncache(s.file)
		err = errors.Join(err, s.file.Close())
	}
	return err
}

// remove takes segments out of the journal. The caller closes them, which holds up no append.
func (j *Journal) remove(spent func(number uint32, s *segment) bool) (removed []*segment) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for number, s := range j.segments {
		if spent(number, s) {
			removed = append(removed, s)
			delete(j.segments, number)
			if s == j.active {
				j.active = nil
			}
		}
	}
	return removed
}

// Holds reports whether a segment is open.
func (j *Journal) Holds(segment uint32) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.segments[segment] != nil
}

// Close syncs and closes the journal.
func (j *Journal) Close() error {
	err := j.Sync()
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, s := range j.segments {
		err = errors.Join(err, s.file.Close())
	}
	return err
}

// unread returns the first segment with bytes at or after p, as it is now, and where they start.
func (j *Journal) unread(p Position) (segment, Position, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, number := range slices.Sorted(maps.Keys(j.segments)) {
		if s, start := j.segments[number], max(p, at(number, 0)); start < at(number, s.size) {
			return *s, start, true
		}
	}
	return segment{}, p, false
}
