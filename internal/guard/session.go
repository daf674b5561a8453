package guard

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"

	"github.com/weir-gateway/weir/internal/dialect/texts"
	"github.com/weir-gateway/weir/internal/guard/mask"
)

// A Caller is whom a session is for.
type Caller struct {
	ID    string // the same for all its calls, and for nobody else's
	Key   []byte // a secret that all nodes share
	Store Store
	Memo  *Memo
}

// A Store keeps a little for one caller, encrypted. It reports its own failures: without it a
// placeholder may stay unresolved or a request be blocked, but no value goes out unmasked.
type Store interface {
	// Get returns the data of those keys that have any. ok is false if it could not tell.
	Get(keys []string) (data map[string][]byte, ok bool)
	Put(data map[string][]byte) (ok bool)
}

// A Session is the guardrails' state for one call. It is for one goroutine at a time.
type Session struct {
	Caller
	Verdicts []Verdict

	chain    *Chain
	ctx      context.Context
	callerID digest
	judges   []judge // of each verdict
	masks    *mask.Map
	known    mask.Dictionary[origin]
	encoded  encodings
	stale    map[string]*rule // by the key of a note with invalid reasoning, the cause; nil once it is counted
	question []byte           // the last, masked, if a classifier is to judge the answer

	inherited    []MaskedValue // from the history that the provider holds
	conversation string        // the provider's id for that, if it has one

	asked      map[memoKey]reply // of services, about the answer
	unresolved map[string]bool
}

// Begin starts the session of a call.
func (c *Chain) Begin(ctx context.Context, caller Caller) *Session {
	mac := hmac.New(sha256.New, caller.Key)
	mac.Write([]byte(caller.ID))
	key := mac.Sum(nil)
	return &Session{Caller: caller, chain: c, ctx: ctx, callerID: digestOf(key), masks: mask.NewMap(key)}
}

// Conceal returns a short text from outside the body, such as a header's value, as the log may keep it.
func (s *Session) Conceal(text string) string {
	plain := []byte(text)
	marks := repeats(&s.known, plain)
	for _, r := range s.chain.request {
		if r.Action != Flag && r.find != nil && !r.judges {
			marks = appendMarks(marks, r, r.find(plain))
		}
	}
	var edits []texts.Edit
	for _, m := range merge(marks) {
		with := m.rule.Replacement
		if m.rule.Action == Mask {
			with = s.masks.Pseudonym(string(m.Type), plain[m.Start:m.End])
		}
		edits = append(edits, texts.Edit{Start: m.Start, End: m.End, With: with})
	}
	return string(texts.Apply(plain, edits))
}
