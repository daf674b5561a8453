package responses

import (
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Refit knows only the models of OpenAI itself.
func (Codec) Refit(out *dialect.Outbound, patch *jsondoc.Patch, r *dialect.Request, t *dialect.Target) {
	body, m := r.Body, openai.ModelOf(t)
	if !openai.Official(t) || !m.Known {
		return
	}
	out.FitLimit(patch, body, "max_output_tokens", "max_output_tokens", t)
	if !m.TakesVerbosity() {
		out.Omit(patch, body.Get("text"), "verbosity")
	}
	if m.Reasons {
		m.RefitEffort(out, patch, body, body.Get("reasoning").Get("effort"), t)
		return
	}
	out.Omit(patch, body, "reasoning")
	for item := range body.Get("include").Items() {
		if item.Is("reasoning.encrypted_content") {
			patch.Remove(item)
		}
	}
}
