package names

import (
	"slices"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// features collects rows of the network. Each call hashes its value with a new salt, so that equal values in different
// places select different rows; every token must therefore make the same calls in the same order.
type features struct {
	rows []uint16
	salt uint64
}

func (f *features) hash(value uint64) uint16 {
	f.salt += 0xd6e8feb86659fd93
	return uint16((value ^ f.salt) * spread >> (64 - rowBits))
}

// trait adds a feature that takes few values.
func (f *features) trait(value int) {
	f.rows = append(f.rows, f.hash(uint64(value)))
}

// word adds a feature that takes as many values as there are words.
func (f *features) word(key lex.Key) {
	f.rows = append(f.rows, traitRows+f.hash(uint64(key)))
}

// IsSpelling reports whether a feature stands for a word or a part of one.
func IsSpelling(feature uint16) bool { return feature >= traitRows }

// Features appends the features of token i to dst.
func (p *Passage) Features(dst []uint16, i int) []uint16 {
	f := features{rows: dst}
	language, capitals := p.surroundings(i)
	f.trait(language<<4 | int(p.tokens[i].Shape))
	f.trait(capitals<<8 | language<<4 | int(p.tokens[i].Shape))
	p.spelling(&f, i)
	p.closely(&f, i)
	f.trait(language<<16 | p.lists(i))
	for _, step := range [...]int{-1, 1} {
		near, joint := p.neighbour(i, step)
		far, farJoint := p.neighbour(near, step)
		f.trait(joint<<8 | p.shape(near))
		f.trait(joint<<8 | p.Traits[near].Get(German+PersonScore)>>1)
		f.trait(farJoint<<20 | p.shape(far)<<8 | p.shape(near))
		f.word(p.tokens[near].Key*spread ^ p.tokens[far].Key)
		p.closely(&f, near)
		p.broadly(&f, far)
		third, _ := p.neighbour(far, step)
		f.trait(p.Traits[third].Get(German + Cluster))
		f.trait(p.Traits[third].Get(English + Cluster))
		last, beyond, length := p.run(i, step)
		f.trait(length<<8 | p.shape(beyond))
		p.broadly(&f, last)
		p.broadly(&f, beyond)
		p.broadly(&f, p.acrossParticles(near, step))
	}
	return f.rows
}

// broadly describes a token further off.
func (p *Passage) broadly(f *features, i int) {
	w := p.Traits[i]
	f.word(p.tokens[i].Key)
	f.trait(w.Get(German + Cluster))
	f.trait(w.Get(English + Cluster))
	f.trait(max(w.Get(German+PersonScore), w.Get(English+PersonScore))<<4 | w.Get(GivenLists)<<1 | p.capital(i))
}

// closely describes the token itself or one next to it.
func (p *Passage) closely(f *features, i int) {
	w, capital := p.Traits[i], p.capital(i)
	f.word(p.tokens[i].Key)
	f.trait(p.lists(i))
	for _, language := range [...]Trait{German, English} {
		f.trait(w.Get(language + Cluster))
		f.trait(w.Get(language+Frequency)<<4 | w.Get(language+Capitals)<<1 | capital)
		for score := GivenScore; score <= PersonScore; score++ {
			f.trait(w.Get(language+score)<<1 | capital)
		}
	}
}

func (p *Passage) lists(i int) int {
	bits := int(p.Traits[i] >> shifts[GivenLists] & (1<<(shifts[Language]-shifts[GivenLists]) - 1))
	return bits<<1 | p.capital(i)
}

func (p *Passage) spelling(f *features, i int) {
	p.letters = lex.Letters(p.letters[:0], p.text, &p.tokens[i])
	n := len(p.letters)
	f.trait(min(n, 16)<<4 | int(p.tokens[i].Shape))
	var prefix, suffix lex.Key
	for k := range 5 {
		if k < n {
			prefix, suffix = prefix<<10^lex.Key(p.letters[k]), suffix<<10^lex.Key(p.letters[n-1-k])
		}
		f.word(suffix)
		if k == 2 {
			f.word(prefix)
		}
	}
	var stem Traits // Müller, for Müllers
	genitive := 0
	if p.letters[n-1] == 's' {
		stem, genitive = p.lexicon.Lookup(Form{p.tokens[i].Key.Stem(), true}), 1
	}
	f.trait(stem.Get(German+Cluster)<<1 | genitive)
	f.trait(stem.Get(German+PersonScore)<<2 | stem.Get(SurnameList)<<1 | genitive)
	head := p.head(i)
	f.trait(head.Get(German + Cluster))
	f.trait(head.Get(German+PersonScore)<<3 | head.Get(German+Frequency)<<1 | head.Get(DutchWord))
}

// head returns, for an unknown word, the traits of the longest ordinary word that it ends in: a Rekordspieler is a
// Spieler.
func (p *Passage) head(i int) Traits {
	t := &p.tokens[i]
	for at := t.Start + 3; p.Traits[i] == 0 && at <= t.End-5; at++ {
		if traits := p.lexicon.Lookup(Form{lex.KeyOf(string(p.text[at:t.End])), true}); traits.IsOrdinary() {
			return traits
		}
	}
	return 0
}

func (p *Passage) capital(i int) int {
	if p.tokens[i].IsCapital() {
		return 1
	}
	return 0
}

// shape refines a token's shape by whether it is short, like an initial, and whether it touches the token before.
func (p *Passage) shape(i int) int {
	t := &p.tokens[i]
	shape := int(t.Shape) << 2
	if t.Len == 1 {
		shape |= 2
	}
	if t.Glued {
		shape |= 1
	}
	return shape
}

// neighbour returns the token before (step -1) or after (step 1) token i. It passes over the marks inside names, as in
// Hans-Peter, O'Neill and J. Smith, and returns that joint too.
func (p *Passage) neighbour(i, step int) (next, joint int) {
	next = i + step
	if p.tokens[i].Shape == lex.Edge {
		return i, 0
	}
	mark, before, after := &p.tokens[next], &p.tokens[next-1], &p.tokens[next+1]
	if !mark.Glued || !before.IsWord() || !after.IsWord() {
		return next, 0
	}
	if (mark.Is('-') || mark.Is('\'')) && after.Glued || mark.Is('.') && before.Len == 1 {
		return next + step, int(mark.First)
	}
	return next, 0
}

// run follows the capitalised words from token i, at most four of them, and returns the last, the token beyond it and
// their number: "Dr." before or "GmbH" after a run tells about every word in it.
func (p *Passage) run(i, step int) (last, beyond, length int) {
	last = i
	beyond, _ = p.neighbour(i, step)
	for length < 4 && p.tokens[beyond].IsCapital() {
		last = beyond
		beyond, _ = p.neighbour(last, step)
		length++
	}
	return last, beyond, length
}

var particles = [...]lex.Key{
	lex.KeyOf("van"), lex.KeyOf("von"), lex.KeyOf("de"), lex.KeyOf("der"), lex.KeyOf("den"), lex.KeyOf("ten"),
	lex.KeyOf("ter"), lex.KeyOf("t"), lex.KeyOf("'"),
}

// acrossParticles returns the token beyond the particles that begin at token i, such as Jan from Dijk in Jan van Dijk.
// If there are none it returns an edge.
func (p *Passage) acrossParticles(i, step int) int {
	beyond := i
	for n := 0; n < 3 && slices.Contains(particles[:], p.tokens[beyond].Key); n++ {
		beyond, _ = p.neighbour(beyond, step)
	}
	if beyond == i {
		return 0
	}
	return beyond
}

// surroundings returns the language around token i, or 0, and on a scale of five how many of the words have a capital.
func (p *Passage) surroundings(i int) (language, capitals int) {
	var votes [4]int
	words := 1
	for j := i - lex.Pad; j <= i+lex.Pad; j++ {
		if p.tokens[j].IsWord() {
			votes[p.Traits[j].Get(Language)]++
			capitals += p.capital(j)
			words++
		}
	}
	votes[0] = 0
	for l, n := range votes {
		if n > votes[language] {
			language = l
		}
	}
	return language, (5*capitals + words - 1) / (words + 1)
}
