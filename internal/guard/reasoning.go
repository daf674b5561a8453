package guard

import (
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/dialect/texts"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// dropStaleReasoning removes the reasoning that was signed while a value in the turns before it was
// not yet known, and so went out as it stood. The request alone says which that is, so later turns
// drop the same, and the reasoning that comes after stays valid.
func (s *Session) dropStaleReasoning(patch *jsondoc.Patch, name dialect.Name, body jsondoc.Value, passages []passage) {
	var turns []history.Turn
	done := 0 // the last turn that has been looked at
	for i := range passages {
		p := &passages[i]
		for _, m := range p.marks {
			if turns == nil && m.since > p.Turn {
				turns, s.stale = history.Turns(name, body), map[string]*rule{}
			}
			for done = max(done, p.Turn); done < m.since; done++ {
				if turns[done].Role == history.Model {
					s.dropReasoning(patch, turns[done], m.rule)
				}
			}
		}
	}
}

func (s *Session) dropReasoning(patch *jsondoc.Patch, turn history.Turn, cause *rule) {
	s.verdict(cause, Request).DroppedReasoning += texts.DropReasoning(patch, turn)
	if id := turn.Get("tool_calls").First().Get("id"); id.Present() {
		s.stale[dialect.ThoughtsKey(id.Str())] = cause
	}
}

// DroppedReasoning reports whether any has been left out.
func (s *Session) DroppedReasoning() bool {
	return slices.ContainsFunc(s.Verdicts, func(v Verdict) bool { return v.DroppedReasoning > 0 })
}

// DropsNote reports whether the reasoning that Weir has kept for a chat caller under this key is
// invalid too, and then counts it as dropped.
func (s *Session) DropsNote(key string) bool {
	cause, stale := s.stale[key]
	if cause != nil {
		s.verdict(cause, Request).DroppedReasoning++
		s.stale[key] = nil
	}
	return stale
}
