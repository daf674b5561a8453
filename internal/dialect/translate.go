package dialect

import (
	"slices"
)

// translate builds the provider's request by way of a Prompt.
func (x *Exchange) translate(r *Request, t *Target) error {
	p := &Prompt{Operation: r.Operation, Stream: r.Stream, MaxOutput: r.MaxOutput}
	if r.Method == Compact {
		p.Refuse("responses/compact", "only a provider that speaks the Responses API offers it")
	}
	if r.Choices > 1 {
		p.Refuse("multiple choices", "a translated request gives one")
	}
	x.caller.ReadPrompt(p, r, t)
	if p.checkInspected(r); p.err != nil {
		return p.err
	}
	rules := x.provider.Rules(p, t)
	if x.caller.Name() == Chat && rules.Signs && t.Recall != nil {
		p.recallThoughts(t) // chat has no slot for a seal
	}
	if x.aliases = p.fit(x.provider.Name(), &rules, t); p.err != nil {
		return p.err
	}
	x.provider.WritePrompt(&x.Outbound, p, t)
	for s, v := range p.Settings {
		p.Drop(Setting(s).String(), v) // the codec has cleared those that it wrote
	}
	x.Dropped = p.Dropped
	return p.err
}

// checkInspected refuses a tool that policy has not judged, should a codec's two readings differ.
func (p *Prompt) checkInspected(r *Request) {
	const unclear = "%.80q is not declared in a form that Weir can check"
	if p.Search != nil && !r.Features.Has(FeatureWebSearch) {
		p.Abort(Invalid("tools", unclear, "web_search"))
	}
	judged := slices.Clone(r.Tools)
	slices.Sort(judged)
	for i := range p.Tools {
		if _, ok := slices.BinarySearch(judged, p.Tools[i].Name); !ok {
			p.Abort(Invalid("tools", unclear, p.Tools[i].Name))
			return
		}
	}
}

// adopt gives new tool calls ids, and the names and forms that the caller declared, and sets
// new texts apart. It returns how many blocks are ready to be shown; a call that has to change is so
// only when it is whole.
func (x *Exchange) adopt() int {
	a := &x.Answer
	for ; x.adopted < len(a.Blocks); x.adopted++ {
		b := &a.Blocks[x.adopted]
		if b.Kind == Text && !x.Native {
			if b.Empty() && !b.Closed {
				break
			}
			b.setApart(a.Blocks[max(0, x.adopted-lookBack):x.adopted])
		}
		if b.Kind != ToolCall || x.Native {
			continue
		}
		alias, aliased := x.aliases[b.Name]
		if !a.settled(x.adopted) && (aliased || b.Empty() || b.ID == "") {
			break
		}
		earlier := a.Blocks[max(0, x.adopted-lookBack):x.adopted]
		if b.ID == "" || slices.ContainsFunc(earlier, func(other Block) bool { return other.ID == b.ID }) {
			b.ID = "call_" + MakeID(a.Seed, 1+x.adopted)
		}
		if aliased {
			alias.restore(b)
		}
	}
	return x.adopted
}
