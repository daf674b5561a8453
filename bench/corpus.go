package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// passageSize is the length of every passage, once escaped for JSON.
const passageSize = 400

// A corpus holds the made-up passages that requests are put together from. It is far larger than
// a request, so that two requests share few passages and no message.
type corpus struct{ prose, code []string }

func newCorpus() *corpus {
	r := rand.New(rand.NewPCG(1, 1))
	var c corpus
	for range 10_000 {
		c.prose = append(c.prose, passage(r, sentences))
		c.code = append(c.code, passage(r, statements))
	}
	return &c
}

var holes = regexp.MustCompile(`\{\{\w+\}\}`)

// fill makes a body from a template, as load.lua does for wrk.
func (c *corpus) fill(t template, id uint64) string {
	r := rand.New(rand.NewPCG(id, 0))
	return holes.ReplaceAllStringFunc(string(t), func(hole string) string {
		switch hole {
		case proseHole:
			return c.prose[r.IntN(len(c.prose))]
		case codeHole:
			return c.code[r.IntN(len(c.code))]
		default:
			return fmt.Sprintf("%0*x", idSize, id)
		}
	})
}

// passage strings patterns together, and cuts the last between two words.
func passage(r *rand.Rand, patterns []string) string {
	var b strings.Builder
	for b.Len() <= passageSize {
		quoted := strconv.Quote(expand(r, patterns[r.IntN(len(patterns))]))
		b.WriteString(quoted[1 : len(quoted)-1])
	}
	text := b.String()[:strings.LastIndexByte(b.String()[:passageSize], ' ')]
	return text + strings.Repeat(" ", passageSize-len(text))
}

// expand replaces $N and $M by a noun each, $V by a verb and $D by a number.
func expand(r *rand.Rand, pattern string) string {
	for _, slot := range [][2]string{
		{"$N", nouns[r.IntN(len(nouns))]}, {"$M", nouns[r.IntN(len(nouns))]},
		{"$V", verbs[r.IntN(len(verbs))]}, {"$D", strconv.Itoa(r.IntN(500))},
	} {
		pattern = strings.ReplaceAll(pattern, slot[0], slot[1])
	}
	return pattern
}

var (
	nouns = strings.Fields(`account address archive balance basket buffer calendar carrier channel client column
		contract counter customer delivery discount document entry export filter folder index invoice journal label
		ledger message order parcel payment profile queue receipt record refund report route schedule session shipment`)
	verbs = strings.Fields(`check close copy create delete fetch find load merge open parse read render resolve save
		search send sort update validate`)

	sentences = []string{
		"I will $V the $N first, because the $M depends on it. ",
		"The test fails on line $D: it expects a $N but gets an empty $M. ",
		"Note that `$V_$N` is called twice — once for each $M.\n",
		"The customer wrote: “we can’t $V the $N since the last release”. ",
		"\n\n## How to $V a $N\n\n",
		"- Never $V a $N without asking, unless its $M is marked \"draft\".\n",
		"There are $D rows in the $N table, and none of them has a $M. ",
		"It’s safer to $V the $M here and leave the $N as it is. ",
		"The office in Zürich reports €$D for one $N, which looks wrong. ",
		"If the $N is missing, we $V the $M and try again. ",
		"That explains the warning, but not why the $N changes. ",
		"Let me see where else we $V the $N.\n",
	}
	statements = []string{
		"func $V_$N(ctx context.Context, id string) (*$M, error) {\n",
		"\t$N, err := store.$V(ctx, $M.ID)\n",
		"\tif err != nil {\n\t\treturn nil, fmt.Errorf(\"$V $N: %w\", err)\n\t}\n",
		"\tfor _, $N := range $M.Items {\n\t\ttotal += $N.Amount * $D\n\t}\n",
		"\t// We $V the $N before the $M → no lock is needed.\n",
		"\tif len($N.Lines) > $D && !$M.Closed {\n\t\treturn nil, ErrTooLong\n\t}\n",
		"\tlog.Info(\"$V\", \"$N\", $N.Name, \"$M\", $M.Name)\n",
		"\treturn &$N, nil\n}\n\n",
		"type $N struct {\n\tID string `json:\"id\"`\n\tOwner *$M `json:\"$M,omitempty\"`\n}\n\n",
		"\tpattern := regexp.MustCompile(`^$N-\\d+\\.$M$`)\n",
		"\tdefer $N.Close()\n",
		"\trows, err := db.Query(\"SELECT id, $N FROM $M WHERE age < $D\")\n",
	}
)
