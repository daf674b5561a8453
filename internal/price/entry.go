package price

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"
)

// Entry is a price as users write it in the config file and the admin API.
// A rate of zero is free; an absent one is unknown.
type Entry struct {
	Provider string `json:"provider" doc:"The provider that charges this price."`
	Model    string `json:"model" doc:"The model's name at that provider. Its dated snapshots are covered too."`

	Input          *USD `json:"input,omitempty" doc:"USD per million input tokens. Required, unless the model is priced by image, characters or audio_minute."`
	Output         *USD `json:"output,omitempty" doc:"USD per million output tokens, reasoning included. May be absent for an embedding model."`
	CacheRead      *USD `json:"cache_read,omitempty" doc:"USD per million tokens read from the provider's prompt cache."`
	CacheWrite     *USD `json:"cache_write,omitempty" doc:"USD per million tokens written to the prompt cache."`
	CacheWriteLong *USD `json:"cache_write_1h,omitempty" doc:"USD per million tokens written to the prompt cache for an hour."`
	AudioInput     *USD `json:"audio_input,omitempty" doc:"USD per million audio input tokens, if they are priced apart."`
	AudioOutput    *USD `json:"audio_output,omitempty" doc:"USD per million audio output tokens, if they are priced apart."`
	ImageInput     *USD `json:"image_input,omitempty" doc:"USD per million image input tokens of an image or realtime model, if they are priced apart."`
	ImageOutput    *USD `json:"image_output,omitempty" doc:"USD per million image output tokens, if they are priced apart."`

	Image       *USD `json:"image,omitempty" doc:"USD per image that is made or edited."`
	Characters  *USD `json:"characters,omitempty" doc:"USD per million characters that are spoken."`
	AudioMinute *USD `json:"audio_minute,omitempty" doc:"USD per minute of audio that is transcribed."`

	BatchPercent int64 `json:"batch_percent,omitempty" doc:"The share of these rates that a batch costs; 50 by default."`

	WebSearch   *USD `json:"web_search,omitempty" doc:"USD per web search that the provider runs."`
	FileSearch  *USD `json:"file_search,omitempty" doc:"USD per file search that the provider runs."`
	CodeSession *USD `json:"code_session,omitempty" doc:"USD per code execution session that the provider runs."`

	ContextWindow   int64 `json:"context_window,omitempty" doc:"The model's context window in tokens. By default the catalogue's."`
	MaxOutputTokens int64 `json:"max_output_tokens,omitempty" doc:"The most tokens that the model can write. By default the catalogue's."`
}

// Validate reports why the entry cannot be used, if it cannot.
func (e *Entry) Validate() error {
	switch {
	case e.Provider == "" || e.Model == "":
		return errors.New("a price needs a provider and a model")
	case cmp.Or(e.Input, e.Image, e.Characters, e.AudioMinute) == nil:
		return errors.New("a price needs input, in USD per million tokens, or else image, characters or audio_minute; write 0 for a free model")
	case e.BatchPercent < 0 || e.BatchPercent > 100:
		return errors.New("batch_percent must be from 1 to 100")
	case e.ContextWindow < 0 || e.MaxOutputTokens < 0:
		return errors.New("context_window and max_output_tokens must not be negative")
	}
	return nil
}

// model compiles the entry. What it leaves unsaid about limits, media, tools and regions comes
// from the model beneath it, which may be nil.
func (e *Entry) model(beneath *Model) *Model {
	if beneath == nil {
		beneath = &Model{cards: make([]card, 1)}
	}
	c := e.card(beneath.lastCard("", 0, time.Time{}))
	units := c.units()
	c.complete()
	return &Model{
		Version:       e.version(),
		ContextWindow: cmp.Or(e.ContextWindow, beneath.ContextWindow),
		MaxOutput:     cmp.Or(e.MaxOutputTokens, beneath.MaxOutput),
		cards:         []card{c},
		units:         units,
		batchPercent:  USD(cmp.Or(e.BatchPercent, usualBatchPercent)),
		surcharged:    beneath.surcharged,
		writesUnasked: writesUnasked(e.Provider, e.Model),
		reserves:      reservesPriority(e.Provider),
	}
}

func (e *Entry) card(beneath *card) card {
	var c card
	for k, rate := range [classes]*USD{
		input: e.Input, cacheRead: e.CacheRead, cacheWrite: e.CacheWrite, cacheWriteLong: e.CacheWriteLong,
		output: e.Output, audioInput: e.AudioInput, audioOutput: e.AudioOutput, imageOutput: e.ImageOutput,
		webSearch: e.WebSearch, fileSearch: e.FileSearch, codeSession: e.CodeSession,
		imageInput: e.ImageInput, image: e.Image, characters: e.Characters, audioSeconds: e.AudioMinute,
	} {
		if rate != nil {
			c.state(class(k), *rate)
		}
	}
	// Input and output cover all media, unless the model is known to charge more for one.
	for medium, whole := range map[class]class{audioInput: input, imageInput: input, audioCacheRead: cacheRead, audioOutput: output, imageOutput: output} {
		if !c.stated[medium] && c.stated[whole] {
			c.state(medium, c.rates[whole])
			if beneath.stated[medium] && beneath.rates[medium] > beneath.rates[whole] {
				c.state(medium, max(c.rates[whole], beneath.rates[medium]))
			}
		}
	}
	for k := webSearch; k < request; k++ {
		if !c.stated[k] && beneath.stated[k] {
			c.state(k, beneath.rates[k])
		}
	}
	return c
}

func (e *Entry) version() string {
	text, _ := json.Marshal(e) // strings and numbers cannot fail
	digest := sha256.Sum256(text)
	return "custom-" + hex.EncodeToString(digest[:4])
}
