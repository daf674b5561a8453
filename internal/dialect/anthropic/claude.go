package anthropic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/schema"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Claude is what a model's name says about the requests that it takes, on any host.
type Claude struct {
	number       int // 450 for 4.5
	known        bool
	alwaysThinks bool
	opus         bool
}

// ClaudeOf takes a name without a version for 4.6, which refuses the least.
func ClaudeOf(t *dialect.Target) Claude {
	name := t.Lineage()
	c := Claude{opus: strings.Contains(name, "opus")}
	if c.number, c.known = dialect.Version(name, "claude"); !c.known {
		c.number = 460
	}
	c.alwaysThinks = dialect.ContainsAny(name, "fable", "mythos") || c.number >= 550 && !strings.Contains(name, "haiku")
	return c
}

// Rules returns what Claude demands of a conversation.
func (c Claude) Rules(p *dialect.Prompt) dialect.Rules {
	return dialect.Rules{
		CallIDs: dialect.IDRule{Max: 64, Plain: true}, Takes: dialect.Signed, NoBlankText: true, UserFirst: true, Caches: true,
		TrimsPrefill: true, Signs: c.alwaysThinks || p.Thinking.Explicit() || c.number >= 500 && !p.Thinking.Off(),
	}
}

// KeepsCacheLong reports whether the model has the one-hour cache on every host.
func (c Claude) KeepsCacheLong() bool { return c.number >= 450 }

func (c Claude) adapts() bool        { return c.number >= 460 } // its thinking, with no budget
func (c Claude) takesSampling() bool { return c.number < 470 }
func (c Claude) takesXHigh() bool    { return c.number >= 470 }
func (c Claude) hidesThinking() bool { return c.number >= 470 } // unless a summary is asked for

// A Plan is the settings of one request, made to agree with the model and with each other.
type Plan struct {
	MaxTokens int64
	mode      string // of thinking
	budget    int64
	effort    dialect.Effort
	summary   bool
	samples   bool
}

const (
	leastBudget = 1024
	// usualOutput is the limit where neither the caller nor the catalogue gives one.
	usualOutput = 4096
)

// Plan settles the settings of p, and refuses what the model cannot do.
func (c Claude) Plan(p *dialect.Prompt, t *dialect.Target) Plan {
	plan := Plan{MaxTokens: cmp.Or(p.MaxOutput, t.MaxOutput)}
	forced := p.ToolUse.Mode == dialect.MustCall || p.ToolUse.Mode == dialect.MustSearch
	switch thinking := p.Thinking; {
	case c.adapts() && (c.known || thinking.Budget == 0):
		c.planEffort(&plan, p)
	case !thinking.Explicit():
		if thinking.Overall != 0 {
			p.Dropped.Add("reasoning effort " + thinking.Overall.String())
		}
	case c.number < 370, forced, p.Prefilled(), !startsWithThought(p), plan.MaxTokens > 0 && plan.MaxTokens <= leastBudget:
		p.Dropped.Add("reasoning") // each of these excludes thinking on a budget
	default:
		plan.mode, plan.budget = "enabled", max(leastBudget, thinking.Tokens())
		if plan.MaxTokens > 0 && plan.budget >= plan.MaxTokens {
			plan.budget = max(leastBudget, plan.MaxTokens/2)
		}
	}
	thinks := plan.mode == "enabled" || plan.mode == "adaptive" || c.alwaysThinks
	if plan.samples = !thinks && c.takesSampling(); plan.MaxTokens == 0 {
		if plan.MaxTokens = usualOutput; thinks {
			plan.MaxTokens += max(plan.budget, p.Thinking.Tokens())
		}
	}
	if forced && c.alwaysThinks && c.number > 500 {
		p.Refuse("forced tool choice", "the model always chooses for itself")
	}
	if c.known && c.number >= 460 && p.Prefilled() {
		p.Refuse("assistant prefill", "the conversation must end with the user's turn")
	}
	if slices.ContainsFunc(p.Stop, dialect.Blank) {
		p.Refuse("stop sequences", "it takes none that is only white space")
	}
	return plan
}

// planEffort is for the models that think adaptively.
func (c Claude) planEffort(plan *Plan, p *dialect.Prompt) {
	asked := cmp.Or(p.Thinking.Overall, p.Thinking.Level())
	switch {
	case p.Thinking.Off() && !c.alwaysThinks:
		plan.mode, asked = "disabled", p.Thinking.Overall
	case p.Thinking.Explicit(), p.Thinking.Shown && c.alwaysThinks:
		plan.mode, plan.summary = "adaptive", p.Thinking.Shown && c.hidesThinking()
	}
	if asked == 0 {
		return
	}
	if plan.effort = max(asked, dialect.EffortLow); asked == dialect.EffortXHigh && !c.takesXHigh() {
		plan.effort = dialect.EffortHigh
	}
	if plan.effort != asked {
		p.Dropped.Add("reasoning effort " + asked.String())
	}
}

// startsWithThought reports whether a tool loop in progress, if there is one, began with reasoning.
// One that another model began did not, and Claude cannot start to think in the middle.
func startsWithThought(p *dialect.Prompt) bool {
	var first *dialect.Message
	afterResults := false
	for i := range p.Messages {
		if m := &p.Messages[i]; m.Role == dialect.Assistant {
			first, afterResults = cmp.Or(first, m), len(m.Results) > 0
		} else if !afterResults {
			first = nil
		}
	}
	return first == nil || first.Parts[0].Kind == dialect.Reasoning
}

// WriteThinking writes the member "thinking", if there is one.
func (plan *Plan) WriteThinking(w *jsondoc.Writer) {
	if plan.mode == "" {
		return
	}
	if w.Key("thinking").Object().Key("type").Str(plan.mode); plan.budget > 0 {
		w.Key("budget_tokens").Int(plan.budget)
	}
	if plan.summary {
		w.Literal(`"display":"summarized"`)
	}
	w.EndObject()
}

// WriteOutputConfig writes the member "output_config" for an effort or a schema, if there is either.
func (plan *Plan) WriteOutputConfig(w *jsondoc.Writer, format []byte) {
	if plan.effort == 0 && format == nil {
		return
	}
	if w.Key("output_config").Object().Optional("effort", jsondoc.Text(plan.effort.String())); format != nil {
		w.Key("format").Object().Literal(`"type":"json_schema"`).Key("schema").Raw(format).EndObject()
	}
	w.EndObject()
}

// WriteSampling writes the temperature, or else top_p under that key: Claude takes only one.
func (plan *Plan) WriteSampling(w *jsondoc.Writer, p *dialect.Prompt, topP string) {
	switch {
	case !plan.samples:
	case p.Settings[dialect.Temperature].Present():
		p.WriteTemperature(w, 1)
	default:
		p.WriteSetting(w, topP, dialect.TopP)
	}
}

// WriteTopK writes top_k, if the model takes it.
func (plan *Plan) WriteTopK(w *jsondoc.Writer, p *dialect.Prompt) {
	if plan.samples {
		p.WriteSettings(w, dialect.TopK)
	}
}

func (c Claude) enforcesSchemas() bool { return c.number >= 450 || c.opus && c.number == 410 }

// JSONRemedy is what to tell a caller that asks for JSON without a schema.
const JSONRemedy = "it writes JSON only to a schema; give one, as with a format of type json_schema"

// Format returns the schema of the answer in a form that Claude enforces, or nil if there is none.
func (c Claude) Format(p *dialect.Prompt) []byte {
	switch {
	case !p.Format.JSON:
		return nil
	case !p.Format.Schema.Present():
		p.Refuse("json_mode", JSONRemedy)
	case !c.enforcesSchemas():
		p.Refuse("structured_output", "it is too old to enforce a schema")
	}
	closed, loosened, err := schema.ForClaude(p.Format.Schema)
	if err != nil {
		p.Refuse("structured_output", err.Error())
	} else if loosened {
		p.Dropped.Add("enforcement of a schema's bounds")
	}
	p.DropFormatDescription()
	return closed
}

// StrictSchema returns a tool's schema if it is to be enforced and Claude can, and otherwise nil.
// count is that of such tools so far.
func (c Claude) StrictSchema(p *dialect.Prompt, tool *dialect.Tool, count *int) []byte {
	const mostStrict = 20
	if !tool.Strict {
		return nil
	}
	closed, loosened, err := schema.ForClaude(tool.Schema)
	if err != nil || loosened || *count == mostStrict || !c.enforcesSchemas() || !tool.Schema.Get("type").Is("object") {
		p.Dropped.Add("strict")
		return nil
	}
	*count++
	return closed
}
