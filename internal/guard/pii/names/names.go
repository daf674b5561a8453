// Package names is the trained model that tells how likely a word is part of a person's name.
//
// It has two parts. A lexicon condenses word vectors, word clusters and name lists into 64 bits a word. A small
// network weighs those traits, with spelling, for the word and its neighbours. The command in ../train makes both;
// NOTICE credits their sources.
package names

import (
	_ "embed" // for the model

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// The model is read in place, so it takes neither time nor memory until the system pages it in on first use.
var (
	//go:embed lexicon.bin
	lexicon []byte
	//go:embed network.bin
	network []byte
)

// Embedded returns the model that Weir ships with.
func Embedded() (Lexicon, Network) { return lexicon, network }

// Passage is a tokenised text with the traits of its words. The zero value is ready for Read.
type Passage struct {
	lexicon Lexicon
	text    []byte
	tokens  []lex.Token
	letters []rune

	// Traits holds those of each token.
	Traits []Traits
}

// Read replaces the passage by the tokens that lex.Split made of text.
func (p *Passage) Read(l Lexicon, text []byte, tokens []lex.Token) {
	p.lexicon, p.text, p.tokens, p.Traits = l, text, tokens, p.Traits[:0]
	for i := range tokens {
		var traits Traits
		if t := &tokens[i]; t.IsWord() {
			traits = l.Lookup(Form{t.Key, t.Shape != lex.Lower})
		}
		p.Traits = append(p.Traits, traits)
	}
}

// Reset lets go of the text.
func (p *Passage) Reset() { p.text = nil }

// IsCandidate reports whether token i can be part of a name at all. The network is trained on no others.
func (p *Passage) IsCandidate(i int) bool {
	t := &p.tokens[i]
	return t.Len <= 30 && (t.IsCapital() || t.Shape == lex.Lower && t.Len > 2 && p.Traits[i].isNameLike())
}
