package guard

import (
	"hash/maphash"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/weir-gateway/weir/internal/guard/mask"
	"github.com/weir-gateway/weir/internal/guard/pii"
)

const (
	memoBytes    = 32 << 20
	memoLifetime = 6 * time.Hour
)

// A Memo remembers what each rule found in each text, so that the history which an agent resends with
// every turn is examined once. It holds offsets, types and hashes, never values, and keeps callers apart, so
// that the time a call takes says nothing of what others have sent. The zero Memo is ready.
type Memo struct {
	once    sync.Once
	results *otter.Cache[memoKey, result]
}

type memoKey struct {
	caller, text digest
	subject      uint64 // a rule's id, or one of those below
}

const (
	subjectAnswer  = 1<<63 + iota // whether the text is a restored answer
	subjectStored                 // the type under which the value's placeholder has been stored
	subjectForms                  // the value's forms, as that type
	subjectOutcome                // how the history that ends so was masked
)

type result struct {
	spans    []span
	isAnswer bool
	kind     pii.Type
	forms    []mask.Form
	outcome  *outcome
}

// weight estimates the bytes that r takes in the memo.
func (r result) weight() uint32 {
	n := 256 + 32*(cap(r.spans)+cap(r.forms))
	if o := r.outcome; o != nil {
		n += o.known.Size() + 96*len(o.marks) + 8*len(o.counts)
	}
	return uint32(n)
}

// A digest is keyed with secrets of this process, so nobody can work out two texts that share one.
type digest [2]uint64

var seeds = [...]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func digestOf(text []byte) digest {
	return digest{maphash.Bytes(seeds[0], text), maphash.Bytes(seeds[1], text)}
}

func (m *Memo) cache() *otter.Cache[memoKey, result] {
	m.once.Do(func() {
		m.results = otter.Must(&otter.Options[memoKey, result]{
			MaximumWeight:    memoBytes,
			Weigher:          func(_ memoKey, r result) uint32 { return r.weight() },
			ExpiryCalculator: otter.ExpiryWriting[memoKey, result](memoLifetime),
		})
	})
	return m.results
}

func (s *Session) recall(subject uint64, text digest) (result, bool) {
	return s.Memo.cache().GetIfPresent(memoKey{s.callerID, text, subject})
}

func (s *Session) memorize(subject uint64, text digest, r result) {
	s.Memo.cache().Set(memoKey{s.callerID, text, subject}, r)
}
