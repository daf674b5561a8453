package openai

import (
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
)

// quirks are the ways in which a vendor's chat completions differ. The zero value suits a server
// of which nothing is known.
type quirks struct {
	official bool // it is OpenAI's own service, with all its hints and limits
	callIDs  dialect.IDRule

	noStreamOptions  bool   // it refuses stream_options, and reports usage unasked
	onlyMaxTokens    bool   // it refuses or ignores max_completion_tokens
	noThoughtContent bool   // it refuses reasoning_content in a history
	onlyKnownFields  bool   // it refuses OpenAI's hints and the role developer
	seedKey          string // if not "seed"
	topK             bool
	noSchemas        bool
	caches           bool // it takes cache_control

	documents  documentStyle
	video      bool
	searches   bool // every answer draws on the web
	plugins    bool // it searches the web when given the plugin
	continues  bool // it continues a closing assistant message
	prefix     bool // the same, if the message says "prefix"
	alternates bool // an assistant message must stand between a tool's result and the user

	effort    effortStyle
	reasoners []string // if not nil, the only models that take an effort, by parts of their names
	thoughts  thoughtStyle
}

type documentStyle uint8

const (
	inlineFiles documentStyle = iota
	anyFiles                  // a file part may hold a URL
	documentURLs
	noDocuments
)

type effortStyle uint8

const (
	effortLevel  effortStyle = iota // reasoning_effort
	effortOnOff                     // reasoning_effort, either none or high
	effortObject                    // reasoning, with an effort or a budget
	effortSwitch                    // thinking, enabled or disabled
)

// thoughtStyle is how a vendor takes back the reasoning in a history.
type thoughtStyle uint8

const (
	thoughtContent thoughtStyle = iota // reasoning_content
	thoughtDemand                      // the same, with every tool call
	thoughtDetails                     // reasoning_details
	thoughtChunks                      // parts of the content
	thoughtNone
)

var gptOSS = []string{"gpt-oss"}

// Searching is the vendor to name for a request whose web search Weir runs itself.
const Searching = "weir"

var vendors = map[string]quirks{
	Searching:    {searches: true},
	"openai":     {official: true, callIDs: dialect.IDRule{Max: 40}, thoughts: thoughtNone},
	"azure":      {official: true, callIDs: dialect.IDRule{Max: 40}, thoughts: thoughtNone},
	"openrouter": {topK: true, caches: true, documents: anyFiles, video: true, plugins: true, continues: true, effort: effortObject, thoughts: thoughtDetails},
	"mistral": {
		callIDs: dialect.IDRule{Exact: 9}, noStreamOptions: true, onlyMaxTokens: true, noThoughtContent: true, onlyKnownFields: true, seedKey: "random_seed",
		documents: documentURLs, prefix: true, alternates: true,
		effort: effortOnOff, reasoners: []string{"mistral-small-latest", "mistral-medium-latest"}, thoughts: thoughtChunks,
	},
	"deepseek":   {onlyMaxTokens: true, noSchemas: true, documents: noDocuments, effort: effortSwitch, thoughts: thoughtDemand},
	"groq":       {noThoughtContent: true, documents: noDocuments, reasoners: gptOSS, thoughts: thoughtNone},
	"cerebras":   {noThoughtContent: true, documents: noDocuments, reasoners: gptOSS, thoughts: thoughtNone},
	"cohere":     {documents: noDocuments, effort: effortOnOff, reasoners: []string{"reasoning"}, thoughts: thoughtNone},
	"xai":        {documents: noDocuments, reasoners: []string{"grok-3-mini", "grok-4.3"}},
	"together":   {onlyMaxTokens: true, topK: true, documents: noDocuments, reasoners: gptOSS},
	"fireworks":  {topK: true, documents: noDocuments, reasoners: gptOSS},
	"perplexity": {topK: true, documents: noDocuments, searches: true, reasoners: []string{"research"}, thoughts: thoughtNone},
	"ollama":     {onlyMaxTokens: true, documents: noDocuments, reasoners: []string{"gpt-oss", "qwen3", "deepseek-r1"}},
	"vllm":       {topK: true, documents: noDocuments, video: true},
}

// Official reports whether t is OpenAI's own service, at OpenAI or on Azure.
func Official(t *dialect.Target) bool { return vendors[t.Vendor].official }

// Model is what the name of one of OpenAI's models says about the settings that it takes.
type Model struct {
	Known   bool
	Reasons bool
	Number  int // 510 for GPT-5.1, and 0 for the o-series

	least, most dialect.Effort
}

// ModelOf returns what is known of the target's model. One that is not OpenAI's is given only the
// efforts that every server knows.
func ModelOf(t *dialect.Target) Model {
	name := t.Lineage()
	name = name[strings.LastIndexByte(name, '/')+1:]
	m := Model{least: dialect.EffortLow, most: dialect.EffortHigh}
	if len(name) > 1 && name[0] == 'o' && name[1]-'0' < 10 || strings.HasPrefix(name, "codex-") {
		m.Known, m.Reasons = true, true
		return m
	}
	if strings.HasPrefix(name, "gpt-oss") {
		return m
	}
	m.Number, m.Known = dialect.Version(name, "gpt-")
	if m.Number >= 510 && dialect.HasWord(name, "chat") {
		m.Reasons, m.least, m.most = true, dialect.EffortMedium, dialect.EffortMedium
		return m
	}
	m.Reasons = m.Number >= 500 && !dialect.HasWord(name, "chat", "search")
	switch {
	case m.Number >= 560:
		m.most = dialect.EffortMax
	case m.Number >= 520, strings.Contains(name, "-codex-max"):
		m.most = dialect.EffortXHigh
	}
	switch {
	case !m.Reasons, dialect.HasWord(name, "codex", "astra"), m.Number >= 610 && dialect.HasWord(name, "sol"):
	case dialect.HasWord(name, "pro") && m.Number >= 520:
		m.least = dialect.EffortMedium
	case dialect.HasWord(name, "pro"):
		m.least = dialect.EffortHigh
	case m.Number == 500:
		m.least = dialect.EffortMinimal
	default:
		m.least = dialect.EffortNone
	}
	return m
}

// Effort returns the nearest effort that the model takes, or 0 to send none.
func (m Model) Effort(p *dialect.Prompt, t *dialect.Target) dialect.Effort {
	asked, reasoners := p.Thinking.Level(), vendors[t.Vendor].reasoners
	effort := max(m.least, min(asked, m.most))
	switch {
	case asked == 0:
		return 0
	case m.Known && !m.Reasons, !m.Known && asked == dialect.EffortNone,
		reasoners != nil && !dialect.ContainsAny(t.Lineage(), reasoners...):
		effort = 0
	case effort == dialect.EffortMinimal && m.least != dialect.EffortMinimal:
		effort = dialect.EffortLow
	}
	if effort != asked {
		p.Dropped.Add("reasoning effort " + asked.String())
	}
	return effort
}

// Samples reports whether the model takes a temperature at that effort, or for 0 at its default.
func (m Model) Samples(effort dialect.Effort) bool {
	offByDefault := m.least == dialect.EffortNone && m.Number < 550
	return !m.Reasons || effort == dialect.EffortNone || effort == 0 && offByDefault
}

// TakesVerbosity reports whether the model has that setting.
func (m Model) TakesVerbosity() bool { return m.Number >= 500 }

const reasoningBesideTools = "reasoning beside tools"

// reasonsOnlyWithoutTools is true from GPT-5.6 on, whose chat completions have either tools or reasoning.
func (m Model) reasonsOnlyWithoutTools() bool { return m.Reasons && m.Number >= 560 }
