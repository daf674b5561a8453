package guard

import (
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/dialect/texts"
	"github.com/weir-gateway/weir/internal/guard/mask"
	"github.com/weir-gateway/weir/internal/guard/pii"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// replace scrubs and masks what the rules have marked, and every other place where a masked value stands.
func (s *Session) replace(patch *jsondoc.Patch, name dialect.Name, r *dialect.Request, passages []passage) {
	s.learnValues(passages)
	for i := range passages {
		s.markRepeats(&passages[i])
	}
	fresh := s.reservePlaceholders(r, passages)
	for i := range passages {
		s.choose(&passages[i])
	}
	s.storePlaceholders(fresh)
	for i := range passages {
		s.maskLookalikes(&passages[i])
		passages[i].Patch(patch, passages[i].edits)
	}
	s.dropStaleReasoning(patch, name, r.Body, passages)
}

// learnValues fills the dictionary, in the order of the turns.
func (s *Session) learnValues(passages []passage) {
	found := 0
	for i := range passages {
		p := &passages[i]
		p.marks = fit(&p.View, appendMarks(p.marks, s.chain.masker, p.restored))
		found += len(p.marks)
	}
	s.known = mask.NewDictionary[origin](found)
	s.masks.Expect(found)
	for i := range passages {
		p := &passages[i]
		for _, m := range p.marks {
			if m.rule.Action == Mask {
				s.known.Add(s.formsOf(m.Type, p.Plain[m.Start:m.End]), origin{m.rule, m.Type, p.Turn})
			}
		}
	}
}

func (s *Session) formsOf(kind pii.Type, value []byte) []mask.Form {
	d := digestOf(value)
	known, _ := s.recall(subjectForms, d)
	if known.kind != kind {
		known = result{kind: kind, forms: mask.Forms(string(kind), value)}
		s.memorize(subjectForms, d, known)
	}
	return known.forms
}

func (s *Session) markRepeats(p *passage) {
	if p.Kind == texts.Signed {
		return
	}
	own := len(p.marks)
	p.marks = s.repeats(p.marks, p.Plain)
	// Two values that a model wrote side by side stay two.
	repeats := slices.DeleteFunc(p.marks[own:], func(m mark) bool { return m.overlaps(p.restored) })
	p.marks = fit(&p.View, p.marks[:own+len(repeats)])
}

// choose turns marks into edits.
func (s *Session) choose(p *passage) {
	for _, m := range p.marks {
		with := m.rule.Replacement
		if m.rule.Action == Mask {
			with = s.masks.Mask(string(m.Type), p.Plain[m.Start:m.End])
		}
		p.edits = append(p.edits, texts.Edit{Start: m.Start, End: m.End, With: with})
		s.verdict(m.rule, Request).count(outcomes[m.rule.Action], string(m.Type))
	}
}

// maskLookalikes masks what the caller wrote that equals one of this request's placeholders, or it
// would come back as that one's value.
func (s *Session) maskLookalikes(p *passage) {
	if s.chain.masker == nil || p.Role == history.Model {
		return
	}
	for start, end := range mask.Placeholders(p.Plain) {
		text := p.Plain[start:end]
		i, _ := slices.BinarySearchFunc(p.edits, start+1, func(e texts.Edit, end int) int { return e.End - end })
		if _, taken := s.masks.Restore(text); taken && (i == len(p.edits) || end <= p.edits[i].Start) {
			p.edits = slices.Insert(p.edits, i, texts.Edit{Start: start, End: end, With: s.masks.Mask("TEXT", text)})
		}
	}
}
