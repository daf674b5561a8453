package guard

import (
	"iter"
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/dialect/texts"
	"github.com/weir-gateway/weir/internal/guard/mask"
	"github.com/weir-gateway/weir/internal/guard/pii"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// replace scrubs and masks what the rules have marked, and every other place where a masked value stands.
func (s *Session) replace(patch *jsondoc.Patch, name dialect.Name, r *dialect.Request, passages []passage) error {
	unkept, err := s.markAll(passages, s.outlives(r))
	if err != nil {
		return err
	}
	s.masks.Expect(countMarks(passages))
	fresh := s.reservePlaceholders(r, passages)
	for i := range passages {
		s.choose(&passages[i])
	}
	s.storePlaceholders(fresh)
	if unkept != nil {
		s.keep(unkept, passages)
	}
	for i := range passages {
		s.maskLookalikes(&passages[i])
		passages[i].Patch(patch, passages[i].edits)
	}
	s.dropStaleReasoning(patch, name, r.Body, passages)
	return nil
}

// markAll leaves in each passage the marks of all that is to be replaced, in order and disjoint.
func (s *Session) markAll(passages []passage, stored bool) (unkept *outcome, err error) {
	for i := range passages {
		p := &passages[i]
		p.marks = fit(&p.View, appendMarks(p.marks, s.chain.masker, p.restored))
	}
	s.fingerprint(passages, stored)
	done := s.resume(passages)
	if done == 0 {
		unkept = s.begin(passages)
	}
	for i, total := done, 0; i < len(passages); i++ {
		if total += s.markRepeats(&passages[i]); total > maxFindings {
			return nil, s.overwhelmed(s.chain.masker, Request)
		}
	}
	return unkept, nil
}

// values iterates over the values that are to be masked, in the order of the turns.
func (s *Session) values(passages []passage) iter.Seq2[[]mask.Form, origin] {
	return func(yield func([]mask.Form, origin) bool) {
		for i := range passages {
			p := &passages[i]
			for _, m := range p.marks {
				if m.rule.Action == Mask && !yield(s.formsOf(m.Type, p.Plain[m.Start:m.End]), origin{m.rule, m.Type, p.Turn}) {
					return
				}
			}
		}
	}
}

func (s *Session) formsOf(kind pii.Type, value []byte) []mask.Form {
	d := digestOf(value)
	known, _ := s.recall(subjectForms, d)
	if known.kind != kind {
		known = result{kind: kind, forms: mask.Forms(string(kind), unescaped(value))}
		s.memorize(subjectForms, d, known)
	}
	return known.forms
}

// markRepeats returns how many it has found.
func (s *Session) markRepeats(p *passage) int {
	if p.Kind == texts.Signed {
		return 0
	}
	found := p.repeats(&s.known)
	// Two values that a model wrote side by side stay two.
	p.marks = fit(&p.View, append(p.marks, slices.DeleteFunc(found, func(m mark) bool { return m.overlaps(p.restored) })...))
	return len(found)
}

// choose turns marks into edits.
func (s *Session) choose(p *passage) {
	for i := range p.marks {
		m := &p.marks[i]
		value := p.value(m)
		s.encoded.note(m.Type, p.Plain[:m.Start], value)
		switch value = s.asRestored(p, value); {
		case m.rule.Action != Mask:
			m.with = m.rule.Replacement
		case m.with == "":
			m.with = s.masks.Mask(string(m.Type), value)
		default:
			s.masks.Keep(m.with, value)
		}
		p.edits = append(p.edits, texts.Edit{Start: m.Start, End: m.End, With: p.spell(m.with)})
		s.verdict(m.rule, Request).count(outcomes[m.rule.Action], string(m.Type))
	}
}

// maskLookalikes masks what the caller wrote that equals one of this request's placeholders, or it
// would come back as that one's value.
func (s *Session) maskLookalikes(p *passage) {
	if s.chain.masker == nil || p.Role == history.Model {
		return
	}
	masked := p.edits
	for start, end := range mask.Placeholders(p.Plain) {
		text := p.Plain[start:end]
		i, _ := slices.BinarySearchFunc(masked, start+1, func(e texts.Edit, end int) int { return e.End - end })
		if _, taken := s.masks.Restore(text); taken && (i == len(masked) || end <= masked[i].Start) {
			p.edits = append(p.edits, texts.Edit{Start: start, End: end, With: s.masks.Mask("TEXT", text)})
		}
	}
	slices.SortFunc(p.edits, func(a, b texts.Edit) int { return a.Start - b.Start })
}
