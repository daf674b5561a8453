package anthropic

import (
	"strconv"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Refit leaves alone a model whose name tells no version.
func (Codec) Refit(out *dialect.Outbound, patch *jsondoc.Patch, r *dialect.Request, t *dialect.Target) {
	body, c := r.Body, ClaudeOf(t)
	if !c.known {
		return
	}
	out.FitLimit(patch, body, "max_tokens", "max_tokens", t)
	if !c.takesSampling() || c.alwaysThinks {
		out.Omit(patch, body, "temperature", "top_p", "top_k")
	} else if c.number >= 410 && body.Get("temperature").Present() {
		out.Omit(patch, body, "top_p") // it takes only one
	}
	config := body.Get("output_config")
	switch effort := config.Get("effort"); {
	case c.number < 460 && (!c.opus || c.number < 450):
		out.Omit(patch, config, "effort")
	case !c.takesXHigh() && effort.Is("xhigh"), c.number < 460 && effort.Is("max"):
		patch.Replace(effort, []byte(`"high"`))
		out.Dropped.Add("reasoning effort " + effort.Str())
	}
	c.refitThinking(out, patch, r, t.MaxOutput)
}

func (c Claude) refitThinking(out *dialect.Outbound, patch *jsondoc.Patch, r *dialect.Request, ceiling int64) {
	thinking := r.Body.Get("thinking")
	switch mode, budget := thinking.Get("type"), thinking.Get("budget_tokens"); {
	case mode.Is("disabled") && c.alwaysThinks:
		out.Omit(patch, r.Body, "thinking")
	case mode.Is("adaptive") && !c.adapts():
		stopThinking(out, patch, r.Body)
	case !mode.Is("enabled") || inForeignLoop(r): // there Forward has stopped it
	case c.number >= 470:
		patch.Replace(mode, []byte(`"adaptive"`))
		out.Omit(patch, thinking, "budget_tokens")
		if c.hidesThinking() && !thinking.Get("display").Present() { // the model that was asked for shows it
			patch.Set(thinking, "display", []byte(`"summarized"`))
		}
	case ceiling > 0 && budget.Int() >= ceiling:
		patch.Replace(budget, strconv.AppendInt(nil, ceiling/2, 10))
	}
}
