package pii

import (
	"cmp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

// A long text is read in windows, so that memory does not grow with it. The margin on either side gives the values
// at a window's ends their context.
const (
	windowSize = 32 << 10
	margin     = 512
)

// Detect appends the values of the given types in text to dst, sorted and never overlapping. A value found once is
// found wherever else it stands in the text, a surname alone included. Detect is safe for concurrent use and takes
// time linear in the text. The model is loaded when Person is first asked for.
func Detect(dst []Span, text []byte, types Set) []Span {
	s := scanners.Get().(*scanner)
	defer s.release()
	s.text, s.withNames = text, types.Has(Person)
	for from := 0; from < len(text); from += windowSize {
		s.read(from)
		s.findFormats()
		s.findNames()
	}
	s.remember(types)
	s.layout = layout{}
	for from := 0; from < len(text) && len(s.known) > 0; from += windowSize {
		if len(text) > windowSize {
			s.read(from)
		}
		s.findRepeats()
	}
	return appendDisjoint(dst, s.found, types)
}

// scanner holds the state of one call of Detect.
type scanner struct {
	text      []byte
	withNames bool
	found     []Span           // in no order, and overlapping
	known     map[lex.Key]memo // what was found, to find it again
	layout

	// The current window.
	tokens      []lex.Token
	notes       []note // on each token
	first, last int    // the tokens that start inside it, last exclusive
	passage     names.Passage

	// Scratch space.
	run      run
	letters  []rune
	features []uint16
	value    []lex.Token
}

// layout is what one line hands on to the next.
type layout struct {
	table     table
	afterCode int // above zero while source code was seen lately
}

// note is what the scanner has learnt about a token.
type note struct {
	role    role    // of the word itself
	column  role    // of the heading above it, in a table
	score   float32 // log-odds of being a name, once scored
	scored  bool
	setting setting
	border  bool // between two cells of a table
	taken   bool // part of a value with a format
}

var scanners = sync.Pool{New: func() any { return &scanner{known: map[lex.Key]memo{}} }}

// release returns the scanner to the pool, unless a text full of values has made it large.
func (s *scanner) release() {
	if len(s.known) > 1<<12 || len(s.found) > 1<<16 {
		return
	}
	s.text, s.found, s.layout = nil, s.found[:0], layout{}
	s.passage.Reset()
	clear(s.known)
	scanners.Put(s)
}

// read makes the window that begins at from the current one.
func (s *scanner) read(from int) {
	to := from + windowSize
	s.tokens = lex.Split(s.tokens[:0], s.text[:s.runeStart(to+margin)], s.runeStart(from-margin))
	s.first, s.last = s.tokenAt(from), s.tokenAt(to)
	s.notes = slices.Grow(s.notes[:0], len(s.tokens))[:len(s.tokens)]
	for i := range s.tokens {
		s.notes[i] = note{role: roleOf(&s.tokens[i])}
	}
	s.readLines(from > 0)
	if s.withNames {
		s.passage.Read(lexicon, s.text, s.tokens)
	}
}

// runeStart returns the nearest offset from at on that is inside the text and cuts no rune.
func (s *scanner) runeStart(at int) int {
	if at <= 0 {
		return 0
	}
	for limit := at + utf8.UTFMax; at < min(limit, len(s.text)) && !utf8.RuneStart(s.text[at]); {
		at++
	}
	return min(at, len(s.text))
}

// tokenAt returns the index of the first token that starts at the offset or later.
func (s *scanner) tokenAt(offset int) int {
	i, _ := slices.BinarySearchFunc(s.tokens[lex.Pad:len(s.tokens)-lex.Pad], offset, func(t lex.Token, offset int) int {
		return cmp.Compare(t.Start, offset)
	})
	return lex.Pad + i
}

// A rule looks for a value around token i, and returns the zero Span if there is none.
type rule func(s *scanner, i int) Span

// rulesFor returns the rules that can apply at token i. The first that matches wins.
func (s *scanner) rulesFor(i int) []rule {
	switch t := &s.tokens[i]; {
	case t.Shape == lex.Digits:
		return numberRules
	case t.Shape == lex.Alnum:
		return codeRules
	case t.Shape == lex.Mark:
		return markRules[min(t.First, utf8.RuneSelf)]
	case t.IsWord() && (t.Len <= 2 && t.Shape != lex.Lower || t.Len >= 20 || s.is(i, month|keyPrefix|cuePassword)):
		return wordRules
	}
	return nil
}

var (
	numberRules = []rule{(*scanner).birthDate, (*scanner).ip, (*scanner).number, (*scanner).address}
	codeRules   = []rule{
		(*scanner).providerKey, (*scanner).iban, (*scanner).birthDate, (*scanner).ip, (*scanner).document, (*scanner).address,
	}
	wordRules = []rule{
		(*scanner).providerKey, (*scanner).detachedPassword, (*scanner).statedPassword, (*scanner).sqlPassword,
		(*scanner).iban, (*scanner).birthDate, (*scanner).document,
	}
	markRules = [utf8.RuneSelf + 1][]rule{
		'@': {(*scanner).email},
		'[': {(*scanner).email},
		'(': {(*scanner).email},
		'-': {(*scanner).privateKey, (*scanner).optionPassword},
		'/': {(*scanner).urlPassword},
		':': {(*scanner).assignedSecret},
		'=': {(*scanner).assignedSecret},
		'>': {(*scanner).assignedSecret},
	}
)

// findFormats runs every rule, whichever types were asked for: the digits of an IBAN are no phone number either way.
func (s *scanner) findFormats() {
	for i := s.first; i < s.last; i++ {
		for _, match := range s.rulesFor(i) {
			if span := match(s, i); span.Type != "" {
				s.found = append(s.found, span)
				i = max(i, s.take(span))
				break
			}
		}
	}
}

// take marks the tokens of a span as taken and returns the last.
func (s *scanner) take(span Span) int {
	i := s.tokenAt(span.Start)
	for ; s.tokens[i].Start < span.End && s.tokens[i].Shape != lex.Edge; i++ {
		s.notes[i].taken = true
	}
	return i - 1
}

// span covers the tokens from first to last, inclusive.
func (s *scanner) span(first, last int, t Type) Span {
	return Span{s.tokens[first].Start, s.tokens[last].End, t}
}

func (s *scanner) bytes(i int) []byte { return s.text[s.tokens[i].Start:s.tokens[i].End] }

// fold returns the folded characters of token i, which are valid until the next call.
func (s *scanner) fold(i int) []rune {
	s.letters = lex.Letters(s.letters[:0], s.text, &s.tokens[i])
	return s.letters
}

// appendDisjoint appends the spans of the wanted types in order. Overlapping ones become one, of the longer's type,
// so that no part of either leaks.
func appendDisjoint(dst, spans []Span, types Set) []Span {
	slices.SortFunc(spans, func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.Type, b.Type))
	})
	base := len(dst)
	for _, span := range spans {
		if !types.Has(span.Type) {
			continue
		}
		if len(dst) == base || dst[len(dst)-1].End <= span.Start {
			dst = append(dst, span)
			continue
		}
		last := &dst[len(dst)-1]
		if span.End-span.Start > last.End-last.Start {
			last.Type = span.Type
		}
		last.End = max(last.End, span.End)
	}
	return dst
}
