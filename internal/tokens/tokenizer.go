package tokens

import (
	"iter"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

const (
	pieceSize = 2 << 10
	// maxTokenized bounds the work for one request. It is more than the largest context holds of prose.
	maxTokenized = 6 << 20
	// seam is the most tokens that are taken to appear or vanish where a text is cut or joined.
	seam = 4
)

// A vocabulary is loaded when it is first used.
type vocabulary struct{ load func() *codec.Codec }

var (
	o200k  = &vocabulary{sync.OnceValue(codec.NewO200kBase)}
	cl100k = &vocabulary{sync.OnceValue(codec.NewCl100kBase)}
)

// A tokenizer counts the text of one request.
type tokenizer struct {
	codec *codec.Codec
	seen  map[string]int64
	spent int
}

func (v *vocabulary) tokenizer() *tokenizer {
	return &tokenizer{codec: v.load(), seen: map[string]int64{}}
}

// count returns the tokens of a piece, or false once the request has had its share of work.
func (t *tokenizer) count(piece []byte) (int64, bool) {
	if n, ok := t.seen[string(piece)]; ok {
		return n, true
	}
	if t.spent += len(piece); t.spent > maxTokenized {
		return 0, false
	}
	text := string(piece)
	n, err := t.codec.Count(text)
	if err != nil {
		return 0, false
	}
	t.seen[text] = int64(n)
	return int64(n), true
}

func (t *tokenizer) atLeast(piece []byte) int64 {
	n, _ := t.count(piece)
	return n
}

func (t *tokenizer) atMost(piece []byte) int64 {
	if n, ok := t.count(piece); ok {
		return n
	}
	return int64(len(piece))
}

// pieces cuts text into short pieces, after a word where there is one: no token spans such a cut.
// A piece is whole if both its ends are of that kind, and then has the tokens that it has in text.
func pieces(text []byte) iter.Seq2[[]byte, bool] {
	return func(yield func(piece []byte, whole bool) bool) {
		for rest, cleanStart := text, true; len(rest) > 0; {
			end, cleanEnd := cut(rest)
			if !yield(rest[:end], cleanStart && cleanEnd) {
				return
			}
			rest, cleanStart = rest[end:], cleanEnd
		}
	}
}

func cut(text []byte) (at int, clean bool) {
	if len(text) <= pieceSize {
		return len(text), true
	}
	last := pieceSize
	for last > pieceSize-utf8.UTFMax && !utf8.RuneStart(text[last]) {
		last--
	}
	next, _ := utf8.DecodeRune(text[last:])
	for at = last; at > pieceSize/2; {
		previous, size := utf8.DecodeLastRune(text[:at])
		if !inWord(next) && !unicode.IsNumber(next) && (unicode.IsLetter(previous) || unicode.IsNumber(previous)) {
			return at, true
		}
		at, next = at-size, previous
	}
	return last, false
}

// inWord reports whether r may continue a word.
func inWord(r rune) bool {
	return unicode.IsLetter(r) || r == '\'' || r >= utf8.RuneSelf && unicode.IsMark(r)
}
