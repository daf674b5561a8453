package guard

import (
	"cmp"
	"slices"

	"github.com/weir-gateway/weir/internal/dialect/texts"
	"github.com/weir-gateway/weir/internal/guard/mask"
	"github.com/weir-gateway/weir/internal/guard/pii"
)

// A mark is a span that is to be replaced.
type mark struct {
	span
	rule *rule
	// since is the turn in which the value was first found, if it was not found here.
	since int
	with  string // once that is chosen
}

// An origin is where a value was first found.
type origin struct {
	rule *rule
	kind pii.Type
	turn int
}

func appendMarks(marks []mark, r *rule, spans []span) []mark {
	for _, found := range spans {
		marks = append(marks, mark{span: found, rule: r})
	}
	return marks
}

// repeats returns the places where text holds one of the known values.
func repeats(known *mask.Dictionary[origin], text []byte) []mark {
	if known.Empty() {
		return nil
	}
	find := func(text []byte) (marks []mark) {
		for m := range known.Matches(text) {
			marks = append(marks, mark{span: span{Start: m.Start, End: m.End, Type: m.Origin.kind}, rule: m.Origin.rule, since: m.Origin.turn})
			if len(marks) > maxFindings {
				break
			}
		}
		return marks
	}
	return findEscaped(find, func(m *mark) *span { return &m.span }, text, maxEscaping)
}

// merge sorts marks and joins those that overlap, so that each byte is replaced once and none that
// any rule found is left. The first and longest names the whole, but what is scrubbed stays scrubbed.
func merge(marks []mark) []mark {
	slices.SortStableFunc(marks, func(a, b mark) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.since, b.since))
	})
	merged := marks[:0]
	for _, m := range marks {
		if len(merged) == 0 || merged[len(merged)-1].End <= m.Start {
			merged = append(merged, m)
			continue
		}
		last := &merged[len(merged)-1]
		if m.End > last.End {
			last.End, last.since = m.End, max(last.since, m.since)
		}
		if m.rule.Action == Scrub && last.rule.Action != Scrub {
			last.rule, last.Type = m.rule, m.Type
		}
	}
	return merged
}

// fit returns marks merged, and cut to what can be replaced in v.
func fit(v *texts.View, marks []mark) []mark {
	if marks = merge(marks); !v.JSON {
		return marks
	}
	var fitted []mark
	reach := 0 // the end of what has been fitted
	for _, m := range marks {
		// A mark without a type is a placeholder, which a model may write without quotes where a number
		// stood. One within reach lies in a word that it would take long to measure again and again.
		if m.Type == "" || m.End <= reach {
			fitted = append(fitted, m)
			continue
		}
		for m.Start, m.End = range v.Editable(m.Start, m.End) {
			fitted, reach = append(fitted, m), m.End
		}
	}
	return merge(fitted) // two may have grown to the same number
}

// overlaps reports whether m shares a byte with one of spans, which are in order.
func (m mark) overlaps(spans []span) bool {
	i, _ := slices.BinarySearchFunc(spans, m.Start+1, func(s span, end int) int { return cmp.Compare(s.End, end) })
	return i < len(spans) && spans[i].Start < m.End
}
