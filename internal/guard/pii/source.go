package pii

import "github.com/weir-gateway/weir/internal/guard/pii/lex"

// setting is the kind of text that a token stands in. A masked identifier breaks the code that a model writes, so it
// takes more to find a name in source code than in prose.
type setting uint8

const (
	prose   setting = iota
	literal         // between quotes in source code
	remark          // in a comment or a documentation string
	code
)

// readLines notes the setting of each token, and the heading of its column if it stands in a table.
func (s *scanner) readLines(midLine bool) {
	for from := lex.Pad; s.tokens[from].Shape != lex.Edge; midLine = false {
		to := from
		for !s.tokens[to].IsBreak() {
			to++
		}
		if !midLine {
			s.readRow(from, to)
		}
		s.readSource(from, to)
		from = to + 1
	}
}

// readSource classifies one line. A line that could be either is taken for code if there was code just before it.
func (s *scanner) readSource(from, to int) {
	const memory = 12 // lines
	first := from
	for s.isMark(first, "\t") {
		first++
	}
	indented := first > from || s.tokens[from].Start-s.tokens[from-1].End > 1 && s.tokens[from-1].Shape == lex.Newline
	slashes := s.isMark(first, "/") && (s.tokens[first].Len > 1 || s.isMark(first+1, "*"))
	statement, sentence := s.lineShape(first, to)
	switch {
	case first == to:
	case s.isMark(first, "`") && s.tokens[first].Len >= 3: // a fence
		s.afterCode = 0
	case slashes, s.afterCode > 0 && s.isMark(first, "#*"):
		s.afterCode = memory
		s.mark(from, to, remark)
	case sentence && (!indented || s.afterCode == 0):
		s.afterCode = max(s.afterCode-memory/2, 0)
	case sentence:
		s.mark(from, to, remark)
	case statement:
		s.afterCode = memory
		s.mark(from, to, code)
	case s.afterCode > 0 && indented:
		s.mark(from, to, code)
	default:
		s.afterCode = max(s.afterCode-memory/4, 0)
	}
}

// lineShape reports whether a line has the marks of a statement, and whether it has a run of words like a sentence,
// in both cases outside quotes.
func (s *scanner) lineShape(from, to int) (statement, sentence bool) {
	t := s.tokens
	declared := to-from <= 3 || t[from+1].Is('(') || t[from+1].Shape != lex.Lower && t[from+2].Shape == lex.Mark
	opensBlock := to > from+1 && t[to-1].Is('{') && !t[from].Is('"')
	statement = opensBlock || declared && s.is(from, keyword) && t[from].Shape == lex.Lower
	words, quoted := 0, false
	for i := from; i < to; i++ {
		switch {
		case t[i].Is('"'):
			quoted = !quoted
		case quoted:
		case t[i].IsWord():
			words++
			sentence = sentence || words >= 6
			statement = statement || t[i].Len == 6 && s.is(i, keyword) && s.is(from, keyword) && i > from // from x import y
		case t[i].Shape == lex.Mark && !t[i].Is(','):
			words = 0
			assignment := t[i].First == '=' && t[i].Len <= 3 && !t[i+1].Glued
			statement = statement || s.opensCall(i) || assignment
		}
	}
	return statement, sentence
}

// opensCall tells the bracket in print(name) and os.Exit(code) from those in "Kunde(privat)" and "kind(en)".
func (s *scanner) opensCall(i int) bool {
	t := s.tokens
	if t[i].First != '(' || !t[i].Glued || t[i+1].Shape == lex.Lower && t[i+1].Len <= 2 && t[i+2].Is(')') {
		return false
	}
	return t[i-1].Shape == lex.Lower || t[i-1].Shape == lex.Mixed || t[i-1].IsWord() && s.joined(i-2, "._")
}

// mark gives the tokens of a line their setting, minding the strings and the comment in a line of code.
func (s *scanner) mark(from, to int, base setting) {
	var quote rune
	for i := from; i < to; i++ {
		switch t := &s.tokens[i]; {
		case base != code || t.Shape != lex.Mark:
		case quote == 0 && t.Len == 1 && s.isMark(i, "\"'`"):
			quote = t.First
		case t.First == quote:
			quote = 0
		case quote == 0 && !t.Glued && (t.First == '#' || t.First == '/' && t.Len > 1):
			base = remark
		}
		s.notes[i].setting = base
		if quote != 0 {
			s.notes[i].setting = literal
		}
	}
}
