package openai

import (
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadUsage reads the usage of a chat completion, a Responses answer or embeddings. It leaves alone
// the counts of provider-side tools that the usage does not give.
func ReadUsage(u *dialect.Usage, v jsondoc.Value) {
	total := v.Get("total_tokens")
	prompt := v.Get("prompt_tokens").Or(v.Get("input_tokens")).Or(total).Int()
	output := v.Get("completion_tokens").Or(v.Get("output_tokens")).Int()
	in := v.Get("prompt_tokens_details").Or(v.Get("input_tokens_details"))
	out := v.Get("completion_tokens_details").Or(v.Get("output_tokens_details"))

	cached := in.Get("cached_tokens").Or(v.Get("prompt_cache_hit_tokens")).Or(v.Get("num_cached_tokens")).Or(v.Get("cached_tokens"))
	prompt = max(0, prompt)
	// A count above the whole prompt, as from Grok on Azure, can only be in addition to it.
	if u.Input, u.CacheRead = prompt, dialect.Amount(cached); u.CacheRead <= prompt {
		u.Input -= u.CacheRead
	}
	written := dialect.Share(in.Get("cache_write_tokens"), u.Input)
	u.CacheWriteLong = dialect.Share(in.Get("cache_write_tokens_details").Get("ttl_12h_tokens"), written)
	u.Input, u.CacheWrite = u.Input-written, written-u.CacheWriteLong
	u.AudioInput = dialect.Share(in.Get("audio_tokens"), u.Input)

	// Google and xAI leave reasoning out of the output, though not out of the total or the bill.
	u.Output = max(0, output, total.Int()-prompt)
	u.Reasoning = max(dialect.Share(out.Get("reasoning_tokens"), u.Output), u.Output-max(0, output))
	u.AudioOutput = dialect.Share(out.Get("audio_tokens"), u.Output)
	u.ImageOutput = dialect.Share(out.Get("image_tokens"), u.Output)
	if cited := v.Get("citation_tokens"); cited.Present() { // Perplexity's research bills both beside the total
		u.Reasoning = dialect.Amount(v.Get("reasoning_tokens"))
		u.Input, u.Output = u.Input+dialect.Amount(cited), u.Output+u.Reasoning
	}

	searches := v.Get("server_tool_use_details").Or(v.Get("server_tool_use")).Get("web_search_requests")
	if searches = searches.Or(v.Get("num_search_queries")); searches.Present() {
		u.WebSearches = max(0, searches.Int())
	}
	const ticksPerUSD = 1e10
	cost := v.Get("cost")
	u.StatedCost = max(0, cost.Get("total_cost").Or(cost).Float(), v.Get("cost_in_usd_ticks").Float()/ticksPerUSD)
}

func writeUsage(w *jsondoc.Writer, u *dialect.Usage) { WriteUsage(w, u, &chatUsage) }

// UsageKeys are the names under which an API reports tokens.
type UsageKeys struct{ Input, InputDetails, Output, OutputDetails string }

var chatUsage = UsageKeys{"prompt_tokens", "prompt_tokens_details", "completion_tokens", "completion_tokens_details"}

// WriteUsage writes the member "usage", whose input includes the cached tokens.
func WriteUsage(w *jsondoc.Writer, u *dialect.Usage, keys *UsageKeys) {
	w.Key("usage").Object().Key(keys.Input).Int(u.Prompt()).Key(keys.Output).Int(u.Output).Key("total_tokens").Int(u.Prompt() + u.Output)
	w.Key(keys.InputDetails).Object().Key("cached_tokens").Int(u.CacheRead).Key("cache_write_tokens").Int(u.CacheWrite + u.CacheWriteLong).EndObject()
	w.Key(keys.OutputDetails).Object().Key("reasoning_tokens").Int(u.Reasoning).EndObject().EndObject()
}
