package openai

import (
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Refit leaves alone the servers of which too little is known, as most ignore what they do not take.
func (Codec) Refit(out *dialect.Outbound, patch *jsondoc.Patch, r *dialect.Request, t *dialect.Target) {
	body, m := r.Body, ModelOf(t)
	if q := vendors[t.Vendor]; q.onlyKnownFields {
		q.keepKnownFields(out, patch, body)
	}
	if !Official(t) || !m.Known {
		return
	}
	const old, current = "max_tokens", "max_completion_tokens"
	switch {
	case body.Get(current).Present():
		patch.Delete(body, old)
		out.FitLimit(patch, body, current, current, t)
	case m.Reasons:
		out.FitLimit(patch, body, old, current, t)
	default:
		out.FitLimit(patch, body, old, old, t)
	}
	if !m.TakesVerbosity() {
		out.Omit(patch, body, "verbosity")
	}
	asked := body.Get("reasoning_effort")
	if m.reasonsOnlyWithoutTools() && m.least == dialect.EffortNone && body.Get("tools").First().Present() && !asked.Is("none") {
		patch.Set(body, "reasoning_effort", []byte(`"none"`))
		out.Dropped.Add(reasoningBesideTools)
		return
	}
	m.RefitEffort(out, patch, body, asked, t)
}

// RefitEffort makes the value asked the nearest effort that the model takes, and takes from body the
// sampling that it refuses at that effort.
func (m Model) RefitEffort(out *dialect.Outbound, patch *jsondoc.Patch, body, asked jsondoc.Value, t *dialect.Target) {
	var p dialect.Prompt
	p.ReadEffort(asked.Str())
	effort := m.Effort(&p, t)
	for _, loss := range p.Dropped {
		out.Dropped.Add(loss)
	}
	switch effort {
	case p.Thinking.Effort:
	case 0:
		patch.DeleteMember(asked)
	default:
		patch.Replace(asked, jsondoc.Quote(effort.String()))
	}
	if !m.Samples(effort) {
		out.Omit(patch, body, "temperature", "top_p", "frequency_penalty", "presence_penalty")
	}
}

func (q *quirks) keepKnownFields(out *dialect.Outbound, patch *jsondoc.Patch, body jsondoc.Value) {
	out.Omit(patch, body, "user", "safety_identifier", "store", "verbosity", "prompt_cache_retention", "prompt_cache_options")
	if seed := body.Get("seed"); seed.Kind() != jsondoc.Missing {
		patch.DeleteMember(seed)
		patch.Set(body, q.seedKey, seed.Raw())
	}
	for message := range body.Get("messages").Items() {
		if role := message.Get("role"); role.Is("developer") {
			patch.Replace(role, []byte(`"system"`))
		}
	}
}
