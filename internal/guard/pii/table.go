package pii

import (
	"iter"
	"slices"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// table is the heading of the CSV or Markdown table being read. It serves as the cue for the cells below it.
type table struct {
	delimiter rune
	columns   int
	oddLines  int                  // since the last row: blank ones, or the parts of a cell with a line break in it
	headings  [maxColumns + 1]role // the last stays empty
}

const (
	maxColumns  = 63
	maxOddLines = 4
)

// readRow notes for each token of a line the roles of its column's heading, or takes the line for a heading.
func (s *scanner) readRow(from, to int) {
	if s.isRow(from, to) {
		previous := 0
		for i, column := range s.cells(from, to, s.table.delimiter) {
			s.notes[i].column, s.notes[i].border = s.table.headings[min(column, maxColumns)], column != previous
			previous = column
		}
		s.table.oddLines = 0
		return
	}
	if s.table.oddLines++; s.table.oddLines == maxOddLines {
		s.table = table{}
	}
	delimiter, words := s.headingShape(from, to)
	if delimiter == 0 || words > 2*s.columns(from, to, delimiter) {
		return
	}
	heading, cued := table{delimiter: delimiter, columns: s.columns(from, to, delimiter)}, false
	for i, column := range s.cells(from, to, delimiter) {
		if r := s.headingRole(i); column < maxColumns {
			heading.headings[column] |= r
			cued = cued || r&cues != 0
		}
	}
	if cued {
		s.table = heading
	}
}

// isRow reports whether a line belongs to the current table. The last line may be cut short by the window's end.
func (s *scanner) isRow(from, to int) bool {
	if s.table.columns == 0 {
		return false
	}
	columns := s.columns(from, to, s.table.delimiter)
	cut := s.tokens[to].Shape == lex.Edge && s.tokens[to].Start < len(s.text) && s.table.oddLines == 0
	if s.table.oddLines > 0 && !slices.ContainsFunc(s.tokens[from:to], func(t lex.Token) bool { return t.Shape == lex.Digits }) {
		return false // more likely the heading of the next table
	}
	return columns == s.table.columns || cut
}

func (s *scanner) headingRole(i int) role {
	switch {
	case s.isPhrase(i, idPhrases):
		return cueID
	case s.isNameLabel(i):
		return cueName
	case s.is(i, streetAfter|streetEnglish) && s.isWord(i, "straße", "strasse", "straat", "street"):
		return cueAddress
	}
	return s.notes[i].role & (cues | cueReference)
}

// headingShape returns the delimiter of a line that could be a heading, with only words in it, or else 0.
func (s *scanner) headingShape(from, to int) (delimiter rune, words int) {
	for i := from; i < to; i++ {
		switch t := &s.tokens[i]; {
		case t.IsWord() || t.Shape == lex.Alnum:
			words++
		case t.Shape == lex.Digits, s.isMark(i, "={}[]:<>"):
			return 0, 0
		case delimiter == 0 && words > 0 && s.isMark(i, ",;|\t"):
			if delimiter = t.First; s.isMark(to-1, ",;.") && !s.tokens[i+1].Glued {
				return 0, 0 // a sentence, or a list in code
			}
		}
	}
	return delimiter, words
}

// cells yields each token of a line with its column. A delimiter belongs to the column that it opens.
func (s *scanner) cells(from, to int, delimiter rune) iter.Seq2[int, int] {
	return func(yield func(i, column int) bool) {
		column, quoted := 0, false
		for i := from; i < to; i++ {
			if t := &s.tokens[i]; t.Is('"') {
				quoted = !quoted
			} else if t.First == delimiter && !quoted {
				column += int(t.Len)
			}
			if !yield(i, column) {
				return
			}
		}
	}
}

func (s *scanner) columns(from, to int, delimiter rune) (n int) {
	for _, column := range s.cells(from, to, delimiter) {
		n = column + 1
	}
	return n
}
