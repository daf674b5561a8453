package gateway

import (
	"cmp"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/tokens"
)

// docs/budgets.md explains these figures, and what they cannot bound.
const (
	bytesPerToken  = 4       // for estimates; for bounds, a token may be a single byte
	imageBound     = 50_000  // the dearest image at any provider
	mediaEstimate  = 1_500   // a typical image or page
	unknownContext = 1 << 20 // assumed where a model's limits are not known
	unknownCeiling = 128_000
	usualOutput    = 4_096   // held against limits on tokens by a call without an output limit: a minute's writing
	maxChoices     = 1 << 20 // beyond any server, and far from overflowing
	leastOutput    = 16      // the lowest limit that every provider accepts
	crashOutput    = 4_096   // assumed to have been written for a call that a crash cut off

	drawingHold = price.Dollar       // four large images of high quality
	mostHeld    = 1e6 * price.Dollar // beyond any budget, and far from overflowing
)

// promptSize is what can be said about a prompt's tokens without a tokenizer.
type promptSize struct {
	estimate int64
	text     int64 // in bytes
	bounded  bool  // by what the body shows, and not only by the model's context window
}

func measurePrompt(r *dialect.Request) promptSize {
	const anySize = dialect.FeatureDocuments | dialect.FeatureAudio | dialect.FeatureVideo
	text := int64(len(r.Body.Raw())) - r.MediaBytes
	return promptSize{tokensIn(text) + r.Media*mediaEstimate, text, !r.Unbounded && r.Features&anySize == 0}
}

func tokensIn(bytes int64) int64 { return (bytes + bytesPerToken - 1) / bytesPerToken }

// demand returns the most that the attempt can use. Unless it is to be tight, it counts a token for
// each byte, which takes no time.
func (a *attempt) demand(tight bool) price.Demand {
	if a.media != nil {
		return price.Demand{Classified: &a.media.most}
	}
	r, model := &a.request, a.target.Key.KnownAs(a.target.Model)
	d := price.Demand{
		ServiceTier: r.ServiceTier, Geography: r.Geography, WebSearches: r.WebSearches,
		WritesCache: r.WritesCache, WritesCacheLong: r.WritesCacheLong,
		Audio: r.Features.Has(dialect.FeatureAudio), Video: r.Features.Has(dialect.FeatureVideo),
	}
	window := a.window()
	for _, f := range r.Fallbacks {
		window = max(window, cmp.Or(a.fallbackPrice(f).ContextWindow, unknownContext))
	}
	d.Input = a.prompt.text + tokens.Overhead(model, instructed(r))
	if tight && a.prompt.bounded {
		d.Input = min(d.Input, tokens.AtMost(model, r.Body))
	}
	d.Input += r.Media * imageBound
	if !a.prompt.bounded {
		d.Input += window
	}
	if r.Operation == dialect.Generate { // for embeddings the window holds for each input, not for all
		d.Input, d.Output = min(d.Input, window), a.mostOutput(model, a.price, r.MaxOutput)
	}
	a.mostInput = min(cmp.Or(a.mostInput, d.Input), d.Input)
	return d
}

// bound returns the most that an attempt with this demand can cost.
func (a *attempt) bound(d price.Demand) price.USD {
	return a.price.Bound(d, a.terms) + a.othersBound(d)
}

// othersBound is the part of that for other models: the provider's own fallbacks, each of which may be
// billed, advisors, and an image tool.
func (a *attempt) othersBound(d price.Demand) price.USD {
	bound := a.adviceBound(a.price, d)
	for _, f := range a.request.Fallbacks {
		model, tried := a.fallbackPrice(f), d
		tried.Output, tried.ServiceTier = a.mostOutput(f.Model, model, cmp.Or(f.MaxOutput, a.request.MaxOutput)), cmp.Or(f.ServiceTier, d.ServiceTier)
		bound = min(bound+model.Bound(tried, a.terms)+a.adviceBound(model, tried), mostHeld)
	}
	if a.request.Draws {
		bound += drawingHold
	}
	return bound
}

func (a *attempt) fallbackPrice(f dialect.Fallback) *price.Model {
	return cmp.Or(a.priceAt(a.target.Key, f.Model), a.price)
}

// mostOutput returns the most tokens that the named model can write in all choices, under the limit asked.
func (a *attempt) mostOutput(name string, model *price.Model, asked int64) int64 {
	limit := max(outputLimit(model, asked), a.leastLimit())
	if reasonsPastLimit(name) {
		limit = cmp.Or(model.ContextWindow, unknownContext)
	}
	return limit * min(a.request.Choices, maxChoices)
}

// leastLimit returns the output limit to which a lower one is raised, in translation to Responses.
func (a *attempt) leastLimit() int64 {
	if !a.exchange.Native && a.exchange.Answer.Origin == dialect.Responses {
		return leastOutput
	}
	return 1
}

// reasonsPastLimit reports whether only its context window bounds a model's reasoning. At xAI the output
// limit is for the visible answer alone.
func reasonsPastLimit(model string) bool {
	_, name, grok := strings.Cut(model, "grok-")
	older := strings.HasPrefix(name, "2") || strings.HasPrefix(name, "3") && !strings.Contains(name, "mini")
	return grok && !older && !strings.Contains(name, "non-reasoning")
}

// instructed reports whether the provider adds its instructions for tools or formats to the prompt.
func instructed(r *dialect.Request) bool {
	return len(r.Tools) > 0 || r.Features&(dialect.FeatureStructuredOutput|dialect.FeatureJSONMode) != 0
}

// outputLimit returns the most tokens that one choice can have.
func (a *attempt) outputLimit() int64 { return outputLimit(a.price, a.request.MaxOutput) }

func outputLimit(model *price.Model, asked int64) int64 {
	if asked > 0 {
		return min(asked, cmp.Or(model.ContextWindow, unknownContext))
	}
	return cmp.Or(model.MaxOutput, min(cmp.Or(model.ContextWindow, unknownCeiling), unknownCeiling))
}
