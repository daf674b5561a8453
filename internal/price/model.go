package price

import (
	"math"
	"sort"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
)

// Model is the price of one model at one provider. It must not be changed.
type Model struct {
	Version       string // "catalogue-<date>", "custom-<digest of the entry>" or "self-hosted"
	ContextWindow int64  // zero if unknown
	MaxOutput     int64  // zero if unknown

	cards         []card // the last that applies wins; the first always applies
	units         [units]bool
	batchPercent  USD  // of the standard rates, where no card is for batches; 100 is for want of knowing
	surcharged    bool // a regional deployment costs a tenth more
	writesUnasked bool // the provider may write its prompt cache for a request with no cache marker
	reserves      bool // its priority tier is reserved capacity, which serves calls unasked and at no premium
}

// A Unit is what a model's work is counted in.
type Unit int

// The units.
const (
	Token Unit = iota
	Image
	Character
	Second
	units
)

// usualBatchPercent is what OpenAI, Azure and Anthropic ask for a batch.
const usualBatchPercent = 50

// PricedBy reports whether the model has a rate for unit.
func (m *Model) PricedBy(unit Unit) bool { return m.units[unit] }

// writesUnasked reports whether a model's prompt cache works without markers, as all but Claude's do.
func writesUnasked(provider, model string) bool {
	return provider != "anthropic" && !strings.Contains(model, "claude")
}

func reservesPriority(provider string) bool { return provider == "anthropic" }

// Terms are the circumstances of a call that its usage does not show.
// A call's Bound and its Cost must be given the same ones.
type Terms struct {
	// Regional says that a deployment tied to a region serves the call. The model knows whether
	// that costs more; a Bedrock model id says so by itself.
	Regional bool
	// At is when the call began. Zero means now.
	At time.Time
	// Batch says that the call is part of a batch, whose rates apply whatever tier it names.
	Batch bool
}

// Demand is the most that a request can use.
type Demand struct {
	Input, Output   int64  // tokens: the whole prompt, cached or not, and the output limit
	ServiceTier     string // as requested; the provider may serve the standard tier instead
	Geography       string
	WritesCache     bool // the request has cache markers
	WritesCacheLong bool // some of them for an hour
	Audio           bool // it holds or asks for audio
	Video           bool // it holds video, whose sound counts as audio where the model has a rate for that
	Images          bool // it asks for images; implied for models that the catalogue knows to draw

	WebSearches, FileSearches, CodeSessions int64

	// Classified is the demand of a call whose classes are known beforehand, in place of all the above.
	Classified *dialect.Usage
}

// Cost returns the price of a call, and whether a cautious rate stood in for an unknown one.
func (m *Model) Cost(u *dialect.Usage, t Terms) (cost USD, cautious bool) {
	if u.Waived {
		return 0, false
	}
	audioIn := share(u.AudioInput, u.Input)
	imageIn := share(u.ImageInput, u.Input-audioIn)
	audioCached := share(u.AudioCacheRead, u.CacheRead)
	audioOut := share(u.AudioOutput, u.Output)
	imageOut := share(u.ImageOutput, u.Output-audioOut)
	n := counts{
		input: u.Input - audioIn - imageIn, audioInput: audioIn, imageInput: imageIn,
		cacheRead: u.CacheRead - audioCached, audioCacheRead: audioCached, cacheWrite: u.CacheWrite, cacheWriteLong: u.CacheWriteLong,
		output: u.Output - audioOut - imageOut, audioOutput: audioOut, imageOutput: imageOut,
		webSearch: u.WebSearches, fileSearch: u.FileSearches, codeSession: u.CodeSessions,
		image: u.Images, imageUpgrade: u.ImageUpgrades, characters: u.Characters, audioSeconds: u.Seconds,
	}
	if n != (counts{}) {
		n[request] = 1
	}
	c, percent, listed := m.card(u.ServiceTier, u.Prompt(), t)
	cost, cautious = c.charge(&n, percent*m.placePercent(u.Geography, t)/100)
	return cost, cautious || !listed
}

// share keeps a reported part within its whole.
func share(part, whole int64) int64 { return max(min(part, whole), 0) }

// Bound returns the most that Cost can be for any usage within the demand.
func (m *Model) Bound(d Demand, t Terms) USD {
	if d.Classified != nil {
		cost, _ := m.Cost(d.Classified, t)
		return cost
	}
	bound := m.boundInTier("", &d, t)
	if d.ServiceTier != "" {
		bound = max(bound, m.boundInTier(d.ServiceTier, &d, t))
	}
	return bound
}

// boundInTier tries the longest prompt of each context tier, since rates need not rise with length.
func (m *Model) boundInTier(tier string, d *Demand, t Terms) (bound USD) {
	for prompt := d.Input; ; {
		c, percent, _ := m.card(tier, prompt, t)
		n := m.dearest(c, prompt, d)
		cost, _ := c.charge(&n, percent*m.placePercent(d.Geography, t)/100)
		bound = max(bound, cost)
		if c.above == 0 {
			return bound
		}
		prompt = c.above
	}
}

// dearest puts all tokens into the dearest classes that the demand leaves open.
func (m *Model) dearest(c *card, prompt int64, d *Demand) counts {
	open := [webSearch]bool{
		cacheRead:      true,
		cacheWrite:     d.WritesCache || d.WritesCacheLong || m.writesUnasked && c.stated[cacheWrite],
		cacheWriteLong: d.WritesCacheLong,
		audioCacheRead: d.Audio,
		imageInput:     c.stated[imageInput],
		audioInput:     d.Audio || d.Video && c.stated[audioInput],
		audioOutput:    d.Audio,
		imageOutput:    d.Images || c.stated[imageOutput],
	}
	among := func(first, last class) class {
		best := first
		for k := first + 1; k <= last; k++ {
			if open[k] && c.rates[k] > c.rates[best] {
				best = k
			}
		}
		return best
	}
	n := counts{webSearch: d.WebSearches, fileSearch: d.FileSearches, codeSession: d.CodeSessions, request: 1}
	n[among(input, audioInput)] = prompt
	n[among(output, imageOutput)] = d.Output
	return n
}

// OutputWithin returns the largest output limit, in place of d.Output, whose Bound fits the budget:
// zero if none does, and never more than math.MaxInt32. It may exceed MaxOutput.
func (m *Model) OutputWithin(budget USD, d Demand, t Terms) int64 {
	return int64(sort.Search(math.MaxInt32, func(limit int) bool {
		d.Output = int64(limit) + 1
		return m.Bound(d, t) > budget
	}))
}

// card returns the rates for a call and the percentage of them to charge. For a service tier that
// is not listed, those are the standard rates at a cautious percentage.
func (m *Model) card(tierName string, prompt int64, t Terms) (c *card, percent USD, listed bool) {
	tier, percent := serviceTier(tierName)
	if tier == "priority" && m.reserves {
		percent = 100
	}
	if t.Batch {
		tier, percent = "batch", m.batchPercent
	}
	if c := m.lastCard(tier, prompt, t.At); c != nil {
		return c, 100, true
	}
	return m.lastCard("", prompt, t.At), percent, percent < 100
}

func (m *Model) lastCard(tier string, prompt int64, at time.Time) *card {
	for i := len(m.cards) - 1; i >= 0; i-- {
		if c := &m.cards[i]; c.tier == tier && (c.above == 0 || prompt > c.above) && c.inForce(at) {
			return c
		}
	}
	return nil
}

// placePercent returns what keeping a call in one place does to its token rates.
func (m *Model) placePercent(geography string, t Terms) USD {
	if geography == "us" || t.Regional && m.surcharged {
		return 110
	}
	return 100
}
