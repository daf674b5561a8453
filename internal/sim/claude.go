package sim

import (
	"cmp"
	"regexp"
	"strconv"
)

// A claude is one of Anthropic's models, whose rules hold on every host. The zero value is a
// model of unknown name, to which no rule about versions applies.
type claude struct {
	line    string
	version float64
}

var claudeName = regexp.MustCompile(`claude-(?:([a-z]+)-)?(\d)(?:[-.](\d)\b)?`)

func claudeOf(model string) claude {
	m := claudeName.FindStringSubmatch(model)
	if m == nil {
		return claude{}
	}
	version, _ := strconv.ParseFloat(m[2]+"."+cmp.Or(m[3], "0"), 64)
	return claude{m[1], version}
}

func (c claude) before(version float64) bool { return c.version > 0 && c.version < version }

func (c claude) alwaysThinks() bool {
	return among(c.line, "fable mythos") || c.version >= 5.5 && c.line != "haiku"
}

// A claudeRequest holds the parts of a request that the rules concern, wherever the dialect has them.
type claudeRequest struct {
	thinking, effort        node
	temperature, topP, topK node
	toolChoice              node
	forced                  bool
	prefill                 bool // the assistant has the last message
	unthought               node // the start of a tool loop in progress, if that is not thinking
}

func (x *exchange) checkClaude(r claudeRequest) {
	model := claudeOf(x.Model)
	mode := x.checkClaudeThinking(model, r)
	x.Thinking = among(mode, "enabled adaptive") || model.alwaysThinks()
	x.checkClaudeSampling(model, r)
	switch {
	case r.forced && mode == "enabled":
		r.toolChoice.refuse("Thinking may not be enabled when tool_choice forces tool use.")
	case r.forced && model.alwaysThinks() && model.version > 5:
		r.toolChoice.refuse(`type "tool" and "any" are not supported for this model.`)
	case r.prefill && (model.version >= 4.6 || mode == "enabled"):
		x.body.refuse("This model does not support assistant message prefill. The conversation must end with a user message.")
	case r.unthought.exists() && mode == "enabled":
		r.unthought.refuse("Expected `thinking` or `redacted_thinking`. When `thinking` is enabled, a final `assistant` message must start with a thinking block.")
	case r.effort.oneOf("low medium high xhigh max") == "xhigh" && model.before(4.7):
		r.effort.refuse("This model does not support effort level 'xhigh'. Supported levels: high, low, max, medium.")
	}
}

func (x *exchange) checkClaudeThinking(model claude, r claudeRequest) (mode string) {
	mode = r.thinking.need("type").oneOf("enabled adaptive disabled")
	if mode == "enabled" && model.version >= 4.7 || mode == "adaptive" && model.before(4.6) || mode == "disabled" && model.alwaysThinks() {
		r.thinking.refuse(`"thinking.type.%s" is not supported for this model.`, mode)
	}
	if mode != "enabled" {
		r.thinking.only("type display block_binding")
		return mode
	}
	budget := r.thinking.only("type display block_binding budget_tokens").need("budget_tokens")
	if budget.integer(1024, unbounded) >= x.MaxTokens && x.MaxTokens > 0 {
		budget.refuse("`max_tokens` must be greater than `thinking.budget_tokens`.")
	}
	return mode
}

func (x *exchange) checkClaudeSampling(model claude, r claudeRequest) {
	temperature, topP := r.temperature.between(0, 1), r.topP.between(0, 1)
	r.topK.integer(0, unbounded)
	var tuned node
	switch {
	case r.temperature.exists() && temperature != 1:
		tuned = r.temperature
	case r.topK.exists():
		tuned = r.topK
	case r.topP.exists() && topP < 0.95:
		tuned = r.topP
	}
	switch {
	case tuned.exists() && model.version >= 4.7:
		tuned.refuse("This parameter is deprecated for this model.")
	case tuned.exists() && x.Thinking:
		tuned.refuse("This parameter may only be set to its default when thinking is enabled.")
	case r.temperature.exists() && r.topP.exists() && model.version >= 4.1:
		r.topP.refuse("`temperature` and `top_p` cannot both be specified for this model. Please use only one.")
	}
}

// A toolLoop follows a conversation to see how the assistant began the turn that is in progress.
type toolLoop struct {
	begun     bool
	unthought node
}

func (l *toolLoop) user(hasResults bool) {
	if !hasResults {
		*l = toolLoop{}
	}
}

func (l *toolLoop) assistant(first node, isThinking bool) {
	if !l.begun && !isThinking {
		l.unthought = first
	}
	l.begun = true
}

// checkClaudeSchema applies the limits on strict tools and structured output.
func checkClaudeSchema(schema node) {
	for s := range subschemas(schema) {
		if name := firstOf(s, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength maxItems"); name != "" {
			s.refuse("For '%s' type, property '%s' is not supported", schemaType(s), name)
		}
		if s.get("minItems").number() > 1 {
			s.refuse("For 'array' type, 'minItems' values other than 0 or 1 are not supported")
		}
		if isOpen(s) {
			s.refuse("For 'object' type, 'additionalProperties' must be explicitly set to false")
		}
		if ref := s.get("$ref").str(); ref != "" && (ref == "#" || ref[0] != '#') {
			s.refuse("Recursive and external references are not supported")
		}
	}
}
