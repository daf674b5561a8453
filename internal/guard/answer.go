package guard

import (
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/dialect/texts"
	"github.com/weir-gateway/weir/internal/guard/mask"
	"github.com/weir-gateway/weir/internal/guard/pii"
)

// ReadsAnswers reports whether the chain has anything to do with an answer.
func (s *Session) ReadsAnswers() bool { return s.chain.masker != nil || len(s.chain.response) > 0 }

// Answer runs the chain on a whole answer. It returns the answer as the log may keep it, scrubbed but
// still masked, and as the caller is to get it. The error is a *Blocked, unless body is not JSON.
//
// The verdicts on a stream come from this too, given the answer that the stream adds up to.
func (s *Session) Answer(body []byte) (masked, restored []byte, err error) {
	masked = body
	if rules := s.chain.response; len(rules) > 0 {
		for _, r := range rules {
			s.verdict(r, Response)
		}
		if masked, err = s.editor(&pass{rules: rules, counts: true}).Answer(body); err != nil {
			return nil, nil, err
		}
	}
	if s.chain.masker == nil {
		return masked, masked, nil
	}
	p := &pass{restores: true, counts: true, notes: map[string][]byte{}}
	restored, err = s.editor(p).Answer(masked)
	if s.verdict(s.chain.masker, Response).Unresolved = s.Unresolved(); len(p.notes) > 0 {
		s.Store.Put(p.notes)
	}
	return masked, restored, err
}

// Stream returns what blocks, scrubs and restores a stream as Answer does a whole.
func (s *Session) Stream(name dialect.Name, framing dialect.Framing) *texts.Stream {
	enforcing := slices.DeleteFunc(slices.Clone(s.chain.response), func(r *rule) bool { return !r.enforces() })
	return texts.NewStream(name, framing, s.editor(&pass{rules: enforcing, restores: s.chain.masker != nil}))
}

// Unresolved counts the placeholders in the answer that stand for no value of the caller's.
func (s *Session) Unresolved() int { return len(s.unresolved) }

// enforces reports whether r can keep a text from the caller.
func (r *rule) enforces() bool { return r.Action != Flag || r.ask != nil && !r.failsOpen() }

// A pass is one walk over an answer's texts.
type pass struct {
	*Session
	rules    []*rule
	restores bool
	counts   bool              // it adds to the verdicts
	notes    map[string][]byte // on the restored texts; nil if none are to be made
}

func (s *Session) editor(p *pass) texts.Editor {
	p.Session = s
	return texts.Editor{Edit: p.edit, DropTokens: slices.ContainsFunc(p.rules, (*rule).enforces)}
}

func (p *pass) edit(v *texts.View) (edits []texts.Edit, settled int, err error) {
	if settled = p.settled(v); settled <= v.From {
		return nil, v.From, nil
	}
	var placeholders []span
	if p.chain.masker != nil {
		for start, end := range mask.Placeholders(v.Plain) {
			placeholders = append(placeholders, span{Start: start, End: end})
		}
	}
	marks, err := p.find(v, placeholders)
	if err != nil {
		return nil, 0, err
	}
	marks = appendMarks(marks, p.chain.masker, placeholders)
	for _, m := range merge(slices.Clone(marks)) {
		if m.Start < settled && settled < m.End {
			settled = m.Start
		}
	}
	marks = slices.DeleteFunc(marks, func(m mark) bool { return m.End <= v.From || m.End > settled })
	if i := slices.IndexFunc(marks, func(m mark) bool { return m.rule.Action == Block }); i >= 0 {
		return nil, 0, &Blocked{Guardrail: marks[i].rule.Name, Phase: Response}
	}
	return p.replace(v, fit(v, marks)), settled, nil
}

func (p *pass) checks(r *rule, v *texts.View) bool {
	return v.Role == history.Model && r.concerns(&v.Text)
}

// settled returns how much of v nothing that follows can change.
func (p *pass) settled(v *texts.View) int {
	settled := len(v.Plain)
	if !v.Unfinished {
		return settled
	}
	if p.restores && v.Kind != texts.Signed {
		settled = mask.Unfinished(v.Plain)
	}
	for _, r := range p.rules {
		switch {
		case !p.checks(r, v):
		case r.settled == nil || v.JSON:
			return 0
		default:
			settled = min(settled, r.settled(v.Plain))
		}
	}
	return settled
}

// find returns what the rules would block or scrub. What lies inside a placeholder is not text.
func (p *pass) find(v *texts.View, placeholders []span) (marks []mark, err error) {
	for _, r := range p.rules {
		if !p.checks(r, v) {
			continue
		}
		spans, err := p.examineAnswer(r, r.textOf(v))
		if err != nil {
			if err := p.lack(r, Response, err); err != nil {
				return nil, err
			}
		}
		if len(spans) > maxFindings && r.edits() {
			return nil, p.overwhelmed(r, Response)
		}
		if !r.judges {
			spans = slices.DeleteFunc(slices.Clone(spans), func(found span) bool { return within(found, placeholders) })
		}
		if p.counts {
			p.tally(r, Response, spans)
		}
		if r.Action == Block && !v.Unfinished && slices.ContainsFunc(spans, func(found span) bool { return found.End > v.From }) {
			return nil, &Blocked{Guardrail: r.Name, Phase: Response} // at once, which spares the services
		}
		if r.Action != Flag {
			marks = appendMarks(marks, r, spans)
		}
	}
	return marks, nil
}

func within(inner span, spans []span) bool {
	i, _ := slices.BinarySearchFunc(spans, inner.End, func(s span, end int) int { return s.End - end })
	return i < len(spans) && spans[i].Start <= inner.Start
}

type reply struct {
	spans []span
	err   error
}

// examineAnswer asks a service once about a text, however often the events of a stream repeat it.
func (s *Session) examineAnswer(r *rule, text []byte) ([]span, error) {
	if r.ask == nil {
		return r.find(text), nil
	}
	key := memoKey{text: digestOf(text), subject: r.id}
	answer, ok := s.asked[key]
	if !ok {
		answer.err = r.askAll(s.ctx, []question{{sample: sample{text, true, s.question}}}, func(_ int, spans []span) { answer.spans = spans })
		if s.asked == nil {
			s.asked = map[memoKey]reply{}
		}
		s.asked[key] = answer
	}
	return answer.spans, answer.err
}

// replace turns marks into edits.
func (p *pass) replace(v *texts.View, marks []mark) (edits []texts.Edit) {
	if v.Kind == texts.Signed {
		return nil
	}
	if p.restores {
		p.lookUp(v, marks)
	}
	var kinds []pii.Type
	for _, m := range marks {
		text := v.Plain[m.Start:m.End]
		if m.rule.Action == Scrub {
			edits = append(edits, texts.Edit{Start: max(m.Start, v.From), End: m.End, With: m.rule.Replacement})
		} else if value, ok := p.masks.Restore(text); ok && p.restores {
			value = p.encoded.spell(v.Before(m.Start), value)
			edits, kinds = append(edits, texts.Edit{Start: m.Start, End: m.End, With: spelledFor(v, m.Start, value)}), append(kinds, pii.Type(mask.LabelOf(text)))
		}
	}
	if p.counts && v.Role == history.Model {
		for _, kind := range kinds {
			p.verdict(p.chain.masker, Response).count(restored, string(kind))
		}
	}
	if p.notes != nil && v.Role == history.Model {
		p.noteAnswer(p.notes, v, edits, kinds)
	}
	return edits
}

// lookUp seeks in the store the placeholders that the request did not give out.
func (s *Session) lookUp(v *texts.View, marks []mark) {
	var unknown []string
	for _, m := range marks {
		text := v.Plain[m.Start:m.End]
		if _, ok := s.masks.Restore(text); !ok && m.rule.Action == Mask && !s.unresolved[string(text)] && len(s.unresolved) < maxLookups {
			if s.unresolved == nil {
				s.unresolved = map[string]bool{}
			}
			s.unresolved[string(text)], unknown = true, append(unknown, string(text))
		}
	}
	s.learnPlaceholders(unknown)
	for _, placeholder := range unknown {
		if _, ok := s.masks.Restore([]byte(placeholder)); ok {
			delete(s.unresolved, placeholder)
		}
	}
}
