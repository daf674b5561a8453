package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// aliases holds real names that genai-prices covers only by a pattern or at another endpoint, under the model's id there.
var aliases = map[string][]string{
	"computer-use":            {"computer-use-preview"},
	"moderation":              {"omni-moderation", "omni-moderation-latest", "text-moderation-latest"},
	"gemini-2.5-pro":          {"gemini-2.5-pro-preview-03-25", "gemini-2.5-pro-preview-05-06", "gemini-2.5-pro-preview-06-05"},
	"gemini-3.1-pro-preview":  {"gemini-3.1-pro-preview-customtools"},
	"magistral-medium":        {"magistral-medium-latest", "magistral-medium-2509"},
	"magistral-small":         {"magistral-small-latest", "magistral-small-2509"},
	"openai.gpt-oss-120b-1:0": {"openai.gpt-oss-120b"},
	"openai.gpt-oss-20b-1:0":  {"openai.gpt-oss-20b"},
}

// byThePiece returns OpenAI's models that genai-prices lacks. Their rates are those of tokencost, where
// DALL·E's are given by the pixel: these are for 1024 x 1024 pixels, to the cent.
func byThePiece() (models []*model) {
	for name, rates := range map[string]map[string]float64{
		"tts-1": {"characters": 15}, "tts-1-hd": {"characters": 30},
		"dall-e-2": {"image": 0.02}, "dall-e-3": {"image": 0.04, "image_upgrade": 0.04},
	} {
		models = append(models, &model{names: []string{name}, cards: []card{{rates: rates}}})
	}
	return models
}

// outputLimits holds the documented limits of model families, whoever serves them. Catwalk has
// only defaults, which are often lower, and a hold sized by one would be too small.
var outputLimits = []struct {
	family *regexp.Regexp
	tokens int64
}{
	{re(`gpt-5-pro`), 272_000},
	{re(`gpt-5(\.\d)?(-(mini|nano|pro|codex|sol|terra|luna)|$)`), 128_000},
	{re(`gpt-6(\.1)?-(astra|sol|terra|luna)$`), 128_000},
	{re(`claude-(fable|mythos|opus|sonnet)-5([-.][15])?$`), 128_000},
	{re(`gpt-4\.1`), 32_768},
	{re(`gpt-4o(-mini)?(-search-preview)?$`), 16_384},
	{re(`gpt-4-(turbo|vision)|gpt-4o-2024-05-13|gpt-3\.5-turbo(-1106)?$`), 4_096},
	{re(`claude-3-(haiku|sonnet|opus)`), 4_096},
	{re(`(^|/)(o1|o3|o3-mini|o3-pro|o4-mini)$`), 100_000},
	{re(`gemini-(2\.5|3(\.\d)?)-(pro|flash|flash-lite)(-preview)?$`), 65_536},
	{re(`gemini-2\.0-flash(-lite)?$`), 8_192},
	{re(`^deepseek-v4`), 384_000},
}

// supplement adds what the sources leave unsaid, and reports whether the model can be priced.
func (m *model) supplement() bool {
	name := m.names[0]
	has := func(part string) bool { return strings.Contains(name, part) }
	m.maxOutput = outputLimit(m.names)
	for _, c := range m.cards {
		// No prices at all may mean either free or unknown.
		if len(c.rates) == 0 && (has(":free") || has("moderation")) {
			c.rates["input"], c.rates["output"] = 0, 0
		}
		if has("gemini") { // one rate for all media unless another is listed
			if c.sameRate("audio_input", "input"); c.rates["audio_input"] == c.rates["input"] {
				c.sameRate("audio_cache_read", "cache_read")
			}
		}
		if has("tts") {
			c.sameRate("audio_output", "output")
		}
		if has("gpt-image") {
			c.sameRate("image_output", "output")
		}
		if _, ok := c.rates["request"]; ok { // the fee pays for the search
			c.rates["web_search"] = 0
		}
		priced := slices.ContainsFunc([]string{"input", "image", "characters", "audio_minute"}, func(class string) bool {
			_, ok := c.rates[class]
			return ok
		})
		_, imagesPriced := c.rates["image_output"]
		if !priced || has("image") && !imagesPriced {
			return false
		}
	}
	return true
}

// doubledWhenFast matches the models whose fast mode costs twice the standard rates. The sources list
// fast mode only as separate models at OpenRouter.
var doubledWhenFast = re(`^claude-opus-(4-8|5|5-5)$`)

func (m *model) addFastMode() {
	if !doubledWhenFast.MatchString(m.names[0]) {
		return
	}
	fast := card{conditions: []string{"tier=fast"}, rates: maps.Clone(m.cards[0].rates)}
	for _, class := range []string{"input", "output", "cache_read", "cache_write", "cache_write_1h"} {
		fast.rates[class] *= 2
	}
	m.cards = append(m.cards, fast)
}

// searchVariant returns, as a model of their own, the names of m that are OpenAI's search previews.
// The source gives them the fee of the search tool, which is lower, so the cautious one stands in.
func (m *model) searchVariant() *model {
	names := slices.DeleteFunc(slices.Clone(m.names), func(name string) bool { return !strings.Contains(name, "-search-preview") })
	standard := card{rates: maps.Clone(m.cards[0].rates)}
	delete(standard.rates, "web_search")
	return &model{names: names, context: m.context, cards: []card{standard}}
}

func outputLimit(names []string) int64 {
	for _, limit := range outputLimits {
		if slices.ContainsFunc(names, limit.family.MatchString) {
			return limit.tokens
		}
	}
	// For Anthropic, catwalk's default is the limit.
	for _, claude := range catwalkModels("anthropic") {
		if slices.ContainsFunc(names, func(name string) bool {
			return strings.HasSuffix(strings.ReplaceAll(undated(name), ".", "-"), undated(claude.ID))
		}) {
			return claude.DefaultMaxTokens
		}
	}
	return 0
}
