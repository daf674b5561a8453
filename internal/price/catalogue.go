package price

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

//go:generate go run -C gen . ../catalogue.txt

//go:embed catalogue.txt
var catalogue string

// Builtin returns the embedded catalogue.
func Builtin() *List { return builtin() }

var builtin = sync.OnceValue(func() *List {
	l, err := parseCatalogue(catalogue)
	if err != nil {
		panic(err) // the table is part of the program, and a test reads it
	}
	return l
})

// parseCatalogue reads the table that the generator writes; its head describes the format.
func parseCatalogue(text string) (*List, error) {
	p := parser{models: make(map[key]*Model)}
	for line := range strings.Lines(text) {
		if err := p.line(line); err != nil {
			return nil, fmt.Errorf("price catalogue: %q: %w", line, err)
		}
	}
	for k, m := range p.models {
		if len(m.cards) == 0 {
			return nil, fmt.Errorf("price catalogue: %s has no rates", k.model)
		}
	}
	return &List{models: p.models}, nil
}

type parser struct {
	models            map[key]*Model
	version, provider string
	model             *Model // whose cards are being read
}

func (p *parser) line(line string) error {
	word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	switch {
	case word == "" || word == "#":
	case line[0] == '\t':
		return p.card(line)
	case word == "date":
		p.version = "catalogue-" + rest
	case word == "provider":
		p.provider = rest
	default:
		p.model = &Model{Version: p.version, writesUnasked: writesUnasked(p.provider, word), reserves: reservesPriority(p.provider), batchPercent: 100}
		if p.provider == "openai" || p.provider == "azure" || p.provider == "anthropic" {
			p.model.batchPercent = usualBatchPercent
		}
		for name := range strings.SplitSeq(word, ",") {
			p.models[key{p.provider, name}] = p.model
		}
		return eachField(rest, p.model.set)
	}
	return nil
}

func (p *parser) card(line string) error {
	var c card
	if err := eachField(line, c.set); err != nil {
		return err
	}
	if p.model == nil || c.units() == [units]bool{} {
		return errors.New("rates need a model and an input rate, or one for another unit")
	}
	p.model.units = c.units()
	if len(p.model.cards) == 0 && (c != card{rates: c.rates, stated: c.stated}) {
		return errors.New("a model's first rates can have no conditions")
	}
	c.complete()
	p.model.cards = append(p.model.cards, c)
	return nil
}

func eachField(fields string, set func(name, value string) error) error {
	for field := range strings.FieldsSeq(fields) {
		name, value, _ := strings.Cut(field, "=")
		if err := set(name, value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (m *Model) set(name, value string) (err error) {
	switch name {
	case "context":
		m.ContextWindow, err = strconv.ParseInt(value, 10, 64)
	case "max_output":
		m.MaxOutput, err = strconv.ParseInt(value, 10, 64)
	case "surcharged":
		m.surcharged = true
	default:
		err = errors.ErrUnsupported
	}
	return err
}

var classNames = [classes]string{
	input: "input", cacheRead: "cache_read", cacheWrite: "cache_write", cacheWriteLong: "cache_write_1h",
	output: "output", audioInput: "audio_input", audioOutput: "audio_output", imageOutput: "image_output",
	webSearch: "web_search", fileSearch: "file_search", codeSession: "code_session", request: "request",
	imageInput: "image_input", audioCacheRead: "audio_cache_read",
	image: "image", imageUpgrade: "image_upgrade", characters: "characters", audioSeconds: "audio_minute",
}

func (c *card) set(name, value string) (err error) {
	switch name {
	case "tier":
		c.tier = value
	case "above":
		var tokens uint64
		tokens, err = strconv.ParseUint(value, 10, 32)
		c.above = int64(tokens)
	case "from":
		c.from, err = time.Parse(time.DateOnly, value)
	case "open":
		c.open, err = time.ParseDuration(value)
	case "close":
		c.close, err = time.ParseDuration(value)
	default:
		k := slices.Index(classNames[:], name)
		if k < 0 {
			return errors.ErrUnsupported
		}
		var dollars float64 // exact to the nano-dollar at the size of a rate
		dollars, err = strconv.ParseFloat(value, 64)
		c.state(class(k), FromFloat(dollars))
	}
	return err
}
