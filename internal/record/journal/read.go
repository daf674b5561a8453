package journal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// ErrDamaged marks bytes that are not a whole record, such as the last write before a power cut.
var ErrDamaged = errors.New("damaged journal record")

// A Record is what was appended, without its header.
type Record struct {
	Position Position
	Data     []byte
}

// A Reader reads a journal through a buffer of its own.
type Reader struct {
	journal *Journal
	buf     []byte
}

// NewReader returns a reader of j.
func (j *Journal) NewReader() *Reader { return &Reader{journal: j} }

// Read returns the records from p on that fit in limit bytes, but at least one if there is any, and
// where to go on. They are valid until the next Read. With ErrDamaged there are no records, and
// next lies past the damage.
func (r *Reader) Read(p Position, limit int) (records []Record, next Position, err error) {
	s, p, ok := r.journal.unread(p)
	if !ok {
		return nil, p, nil
	}
	length, err := s.lengthAt(p)
	if err != nil {
		return nil, at(p.Segment(), s.size), err
	}
	size := min(max(limit, length), int(s.size-p.offset()))
	if cap(r.buf) > 2*max(limit, size) {
		r.buf = nil // grown for one outsized record
	}
	r.buf = slices.Grow(r.buf[:0], size)[:size]
	if _, err := s.file.ReadAt(r.buf, int64(p.offset())); err != nil {
		return nil, p, err
	}
	for rest := r.buf; ; {
		data, ok := cut(rest)
		if !ok {
			break
		}
		records = append(records, Record{p, data})
		p, rest = p+Position(HeaderSize+len(data)), rest[HeaderSize+len(data):]
	}
	if len(records) == 0 {
		return nil, p + Position(length), damagedAt(p)
	}
	return records, p, nil
}

// At returns the record at p, in memory of its own.
func (r *Reader) At(p Position) ([]byte, error) {
	records, _, err := r.journal.NewReader().Read(p, 0)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 || records[0].Position != p {
		return nil, damagedAt(p)
	}
	return records[0].Data, nil
}

func (s *segment) lengthAt(p Position) (int, error) {
	var header [HeaderSize]byte
	left := s.size - p.offset()
	if left < HeaderSize {
		return 0, damagedAt(p)
	}
	if _, err := s.file.ReadAt(header[:], int64(p.offset())); err != nil {
		return 0, err
	}
	length := binary.LittleEndian.Uint32(header[:])
	if length <= HeaderSize || length > left {
		return 0, damagedAt(p)
	}
	return int(length), nil
}

// cut returns the data of the record that b starts with, if it is whole and intact.
func cut(b []byte) ([]byte, bool) {
	if len(b) < HeaderSize {
		return nil, false
	}
	length := uint64(binary.LittleEndian.Uint32(b))
	if length <= HeaderSize || length > uint64(len(b)) {
		return nil, false
	}
	data := b[HeaderSize:length:length]
	return data, crc32.Checksum(data, castagnoli) == binary.LittleEndian.Uint32(b[4:])
}

func damagedAt(p Position) error {
	return fmt.Errorf("%w in segment %d at byte %d", ErrDamaged, p.Segment(), p.offset())
}
