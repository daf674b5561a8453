package pii

import "github.com/weir-gateway/weir/internal/guard/pii/lex"

// table is the heading of the CSV or Markdown table being read. It serves as the cue for the cells below it.
type table struct {
	delimiter rune
	columns   int
	headings  [32]role
}

// readRow notes for each token of a line the roles of its column's heading, or takes the line for a heading.
func (s *scanner) readRow(from, to int) {
	if s.table.columns > 0 {
		if s.cells(from, to, s.table.delimiter, nil) == s.table.columns || s.tokens[to].Shape == lex.Edge {
			s.cells(from, to, s.table.delimiter, func(i, column int) { s.notes[i].column = s.table.headings[column] })
			return
		}
		s.table = table{}
	}
	delimiter, words := s.headingShape(from, to)
	if delimiter == 0 {
		return
	}
	heading := table{delimiter: delimiter}
	heading.columns = s.cells(from, to, delimiter, func(i, column int) {
		heading.headings[column] |= s.notes[i].role & (cues | cueReference)
		if s.isPhrase(i, idPhrases) {
			heading.headings[column] |= cueID
		} else if s.isNameLabel(i) {
			heading.headings[column] |= cueName
		}
	})
	if words <= 2*heading.columns {
		s.table = heading
	}
}

// headingShape returns the delimiter of a line that could be a heading, with a cue and only words in it, or else 0.
func (s *scanner) headingShape(from, to int) (delimiter rune, words int) {
	var roles role
	for i := from; i < to; i++ {
		switch t := &s.tokens[i]; {
		case t.IsWord() || t.Shape == lex.Alnum:
			if roles |= s.notes[i].role; s.isNameLabel(i) {
				roles |= cueName
			}
			words++
		case t.Shape == lex.Digits, s.isMark(i, "={}[]:<>"):
			return 0, 0
		case delimiter == 0 && words > 0 && s.isMark(i, ",;|\t"):
			delimiter = t.First
		}
	}
	if roles&cues == 0 || s.isMark(to-1, ",;.") {
		return 0, 0
	}
	return delimiter, words
}

// cells returns the number of cells in a line, and visits the tokens in them if visit is not nil.
func (s *scanner) cells(from, to int, delimiter rune, visit func(i, column int)) int {
	column, quoted := 0, false
	for i := from; i < to; i++ {
		switch t := &s.tokens[i]; {
		case t.Is('"'):
			quoted = !quoted
		case t.First == delimiter && !quoted:
			column += int(t.Len)
		case visit != nil && column < len(s.table.headings):
			visit(i, column)
		}
	}
	return column + 1
}
