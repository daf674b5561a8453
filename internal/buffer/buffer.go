// Package buffer lends out byte slices, so that request bodies do not feed the garbage collector.
package buffer

import "sync"

// Buffers are pooled in two sizes, so that a long stream does not sit on an agent's large one.
const (
	small   = 8 << 10
	largest = 4 << 20
)

// A Buffer holds a slice that its borrower may grow.
type Buffer struct {
	B []byte
}

var smallPool, largePool sync.Pool

// Get returns an empty buffer with room for at least size bytes.
func Get(size int) *Buffer {
	pool := &smallPool
	if size > small {
		pool = &largePool
	}
	b, _ := pool.Get().(*Buffer)
	if b == nil {
		b = new(Buffer)
	}
	if cap(b.B) < max(size, 1) {
		b.B = make([]byte, 0, roundUp(size))
	}
	return b
}

// roundUp leaves headroom, so that a slightly longer body fits the same buffer.
func roundUp(size int) int {
	if size <= small {
		return small
	}
	return size + size/8
}

// Release returns b, which may be nil. Nothing may use its bytes afterwards.
func (b *Buffer) Release() {
	if b == nil {
		return
	}
	b.B = b.B[:0]
	switch {
	case cap(b.B) <= small:
		smallPool.Put(b)
	case cap(b.B) <= largest:
		largePool.Put(b)
	}
}
