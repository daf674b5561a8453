package main

import (
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

type networkCommand struct {
	Lexicon  []byte   `required:"" type:"filecontent" help:"The lexicon that the network will be used with."`
	Epochs   int      `default:"10" help:"Passes over the text."`
	Rate     float32  `default:"0.02" help:"The learning rate at the start."`
	Dropout  float32  `default:"0.15" help:"The share of features hidden at each step."`
	Spelling float32  `default:"0.4" help:"The same for words and their parts, which are easily learnt by heart."`
	Out      string   `required:"" help:"The file to write."`
	Texts    []string `arg:"" type:"existingfile" help:"Labelled text as JSON Lines."`
}

// sample is one candidate token.
type sample struct {
	features       []uint16
	target, weight float32
}

func (c *networkCommand) Run() error {
	documents, err := readDocuments(c.Texts)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 2))
	n := newNetwork(random)
	for epoch := range c.Epochs {
		samples := sampleTokens(c.Lexicon, documents, random)
		var loss float64
		for i, s := range samples {
			progress := (float32(epoch) + float32(i)/float32(len(samples))) / float32(c.Epochs)
			loss += n.learn(c.thin(s.features, random), s.target, s.weight*c.Rate*(1-progress))
		}
		log.Printf("epoch %d: %d tokens, loss %.4f", epoch+1, len(samples), loss/float64(len(samples)))
	}
	c.compensate(n)
	return os.WriteFile(c.Out, names.NewNetwork(&n.rows, &n.output), 0o644)
}

// sampleTokens returns the candidates of all documents, shuffled. Some words lose their traits, so that the network
// learns what to make of a word that the lexicon lacks from its spelling and its context.
func sampleTokens(lexicon names.Lexicon, documents []document, random *rand.Rand) []sample {
	var samples []sample
	var passage names.Passage
	var features []uint16
	for _, d := range documents {
		tokens := d.tokens()
		passage.Read(lexicon, []byte(d.Text), tokens)
		for i := range tokens {
			if tokens[i].IsCapital() && tokens[i].Len > 3 && random.Float32() < 0.02 {
				passage.Traits[i] = 0
			}
		}
		for i := range tokens {
			if label := d.label(&tokens[i]); passage.IsCandidate(i) && label != unsure {
				features = passage.Features(features[:0], i)
				samples = append(samples, sample{append([]uint16(nil), features...), float32(label), d.Weight})
			}
		}
	}
	random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
	return samples
}

func (c *networkCommand) dropout(feature uint16) float32 {
	if names.IsSpelling(feature) {
		return c.Spelling
	}
	return c.Dropout
}

// thin drops some of the features, in place.
func (c *networkCommand) thin(features []uint16, random *rand.Rand) []uint16 {
	kept := features[:0]
	for _, f := range features {
		if random.Float32() >= c.dropout(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// compensate scales the rows for use without dropout.
func (c *networkCommand) compensate(n *network) {
	for f := range n.rows {
		addScaled(n.rows[f][:], n.rows[f][:], -c.dropout(uint16(f)))
	}
}

// network is names.Network before it is quantised.
type network struct {
	rows   [names.Rows][names.Width]float32
	output [names.Width]float32
}

func newNetwork(random *rand.Rand) *network {
	n := new(network)
	for j := range n.output {
		n.output[j] = float32(j%2) - 0.5
		for f := range n.rows {
			if !names.IsSpelling(uint16(f)) {
				n.rows[f][j] = 0.01 * float32(random.NormFloat64())
			}
		}
	}
	return n
}

// learn takes one step of gradient descent and returns the loss before it.
func (n *network) learn(features []uint16, target, rate float32) float64 {
	var hidden, change [names.Width]float32
	for _, f := range features {
		add(&hidden, &n.rows[f])
	}
	for j := range hidden {
		hidden[j] = max(hidden[j], 0)
	}
	miss := target - sigmoid(dot(hidden[:], n.output[:]))
	loss := -math.Log(1 - math.Abs(float64(miss)) + 1e-6)
	if math.Abs(float64(miss)) < 1e-3 {
		return loss // most tokens are easy, and this halves the time
	}
	for j, h := range hidden {
		if h > 0 {
			change[j] = rate * miss * n.output[j]
		}
	}
	addScaled(n.output[:], hidden[:], rate*miss/10)
	for _, f := range features {
		add(&n.rows[f], &change)
	}
	return loss
}

// add is where training spends its time.
func add(dst, src *[names.Width]float32) {
	for j := 0; j < names.Width; j += 4 {
		dst[j], dst[j+1], dst[j+2], dst[j+3] = dst[j]+src[j], dst[j+1]+src[j+1], dst[j+2]+src[j+2], dst[j+3]+src[j+3]
	}
}
