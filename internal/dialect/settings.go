package dialect

import (
	"slices"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// A Setting tunes how an answer is made without changing what is asked. One that the target does
// not take is dropped and recorded.
type Setting uint8

// The settings.
const (
	Temperature Setting = iota
	TopP
	TopK
	Seed
	FrequencyPenalty
	PresencePenalty
	CacheKey
	ServiceTier
	Verbosity
)

var settingNames = [...]string{
	"temperature", "top_p", "top_k", "seed", "frequency_penalty", "presence_penalty",
	"prompt_cache_key", "service_tier", "verbosity",
}

// String returns the setting's name in the APIs of OpenAI and Anthropic.
func (s Setting) String() string { return settingNames[s] }

// Set takes a member if its key is the name of a setting, and reports whether it is.
func (p *Prompt) Set(key []byte, v jsondoc.Value) bool {
	i := slices.IndexFunc(settingNames[:], func(name string) bool { return name == string(key) })
	if i >= 0 {
		p.Settings[i] = v
	}
	return i >= 0
}

// WriteSetting writes a setting as the member key, if the caller made it.
func (p *Prompt) WriteSetting(w *jsondoc.Writer, key string, s Setting) {
	w.Copy(key, p.Settings[s])
	p.Settings[s] = jsondoc.Value{}
}

// WriteSettings writes settings under their own names.
func (p *Prompt) WriteSettings(w *jsondoc.Writer, settings ...Setting) {
	for _, s := range settings {
		p.WriteSetting(w, s.String(), s)
	}
}

// WriteTemperature writes the temperature, lowered to the most that the provider takes.
func (p *Prompt) WriteTemperature(w *jsondoc.Writer, most int64) {
	if p.Settings[Temperature].Float() > float64(most) {
		w.Key("temperature").Int(most)
	} else {
		p.WriteSettings(w, Temperature)
	}
}

// WriteStop writes the stop sequences as the member key, or refuses more than most.
func (p *Prompt) WriteStop(w *jsondoc.Writer, key string, most int) {
	switch {
	case len(p.Stop) == 0:
	case most == 0:
		p.Refuse("stop sequences", "the model takes none")
	case len(p.Stop) > most:
		p.Refuse("stop sequences", "the model does not take so many")
	default:
		w.Key(key).Array()
		for _, stop := range p.Stop {
			w.Text(stop)
		}
		w.EndArray()
	}
}

// ReadStop reads one stop sequence, or a list of them.
func (p *Prompt) ReadStop(name string, v jsondoc.Value) {
	if p.Expect(name, v, jsondoc.String, jsondoc.Array); len(v.Text()) > 0 {
		p.Stop = append(p.Stop, v.Text())
	}
	for item := range v.Items() {
		p.ReadStop(name, item)
	}
}

// Format is the form that the answer is to have.
type Format struct {
	JSON              bool
	Schema            jsondoc.Value // may be missing
	Name, Description jsondoc.Text
	Strict            bool
}

// DropFormatDescription records the loss of what a schema's wrapper says of it.
func (p *Prompt) DropFormatDescription() {
	if len(p.Format.Description) > 0 {
		p.Dropped.Add("the description of the answer's format")
	}
}

// Effort is how hard a model is to reason.
type Effort uint8

// The efforts, in rising order. The zero Effort leaves it to the model.
const (
	EffortNone Effort = iota + 1
	EffortMinimal
	EffortLow
	EffortMedium
	EffortHigh
	EffortXHigh
	EffortMax
)

var (
	effortNames   = [...]string{"", "none", "minimal", "low", "medium", "high", "xhigh", "max"}
	effortBudgets = [...]int64{8192, 0, 1024, 2048, 8192, 24576, 32768, 65536}
)

func (e Effort) String() string { return effortNames[e] }

// ReadEffort takes the name of an effort, unless it is empty.
func (p *Prompt) ReadEffort(name string) {
	if i := slices.Index(effortNames[:], name); i < 0 {
		p.RefuseForeign("reasoning effort " + name)
	} else if i > 0 {
		p.Thinking.Effort = Effort(i)
	}
}

// Thinking is what a request asks of the model's reasoning: an effort, a budget, or only that it be on.
type Thinking struct {
	Effort   Effort
	Budget   int64 // in tokens
	Adaptive bool  // on, in a measure that the model chooses
	Shown    bool  // the caller wants to read it
	// Overall is Anthropic's effort, which governs the whole answer whether the model thinks or not.
	// For other models it stands in as the Effort, unless thinking is declined.
	Overall Effort
}

// Explicit reports whether reasoning is asked for by more than an Overall effort.
func (t Thinking) Explicit() bool { return t.On() && (t.Overall == 0 || t.Adaptive) }

// On reports whether reasoning is asked for.
func (t Thinking) On() bool { return t.Level() > EffortNone || t.Adaptive && !t.Off() }

// Off reports whether reasoning is declined.
func (t Thinking) Off() bool { return t.Effort == EffortNone }

// Level returns the effort, or the one that the budget stands for.
func (t Thinking) Level() Effort {
	switch {
	case t.Effort != 0 || t.Budget <= 0:
		return t.Effort
	case t.Budget < 4096:
		return EffortLow
	case t.Budget < 16384:
		return EffortMedium
	}
	return EffortHigh
}

// Tokens returns the budget, or the one that the effort stands for.
func (t Thinking) Tokens() int64 {
	if t.Budget > 0 && !t.Off() {
		return t.Budget
	}
	return effortBudgets[t.Effort]
}
