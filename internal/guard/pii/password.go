package pii

import (
	"bytes"
	"regexp"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// syntaxReach is how many bytes before and after a word are read for the syntax around it. It is within a window's margin.
const syntaxReach = 160

// detachments are the ways in which a key that ends in "password" stands apart from its value.
var detachments = []struct {
	before, between *regexp.Regexp
	bare            bool // the value needs no quotes, as it is not code
}{
	{regexp.MustCompile(`(?i:define|setenv|getenv|environ\.get)\( ?['"]\w*$`), regexp.MustCompile(`^['"], ?`), false},
	{regexp.MustCompile(`$`), regexp.MustCompile(`^: ?(?:&?str|[sS]tring|Optional\[str\]|str \| None) ?= ?`), false},
	{regexp.MustCompile(`^ENV +\w*$`), regexp.MustCompile(`^ +`), true},
	{regexp.MustCompile(`(?i:name|key)"?[:=] ?['"]?[\w.-]*$`), regexp.MustCompile(`^['"]?,?\s+"?(?i:value)"?[:=] ?|^","(?i:value)":`), true},
}

// detachedPassword finds the value in define('DB_PASSWORD', '…'), password: str = "…", ENV DB_PASSWORD … and a pair of name and value.
func (s *scanner) detachedPassword(i int) Span {
	if !s.isWord(i, "password") || s.isMark(i+1, "=") {
		return Span{}
	}
	end := s.tokens[i].End
	for _, d := range detachments {
		gap := d.between.Find(s.text[end:min(end+syntaxReach, len(s.text))])
		if gap == nil {
			continue
		}
		v := s.secretValue(s.tokenAt(end + len(gap)))
		if v.isPassword() && (v.quoted || d.bare && s.after(v).IsBreak()) && d.before.Match(s.lineBefore(i)) {
			return v.span()
		}
	}
	return Span{}
}

var identified = regexp.MustCompile(`IDENTIFIED (?:WITH \w+ )?$`)

// sqlPassword finds IDENTIFIED BY '…'.
func (s *scanner) sqlPassword(i int) Span {
	if s.tokens[i].Shape != lex.Upper || !s.isWord(i, "by") {
		return Span{}
	}
	if v := s.secretValue(i + 1); v.isPassword() && identified.Match(s.lineBefore(i)) {
		return v.span()
	}
	return Span{}
}

var (
	mysqlCommand = regexp.MustCompile(`\b(?:mysql|mariadb)(?:-?dump|-?admin)? (?:[^|;&]* )?$`)
	curlCommand  = regexp.MustCompile(`\bcurl (?:[^|;&]* )?$`)
	// Other programs' options begin alike: docker's -p3306:3306, find's -print.
	otherOption = regexp.MustCompile(`^(?:[\d.]+:[\d:]+(?:/\w+)?|[a-z-]+(?:=.*)?)$`)
)

// optionPassword finds mysql -p… and curl -u name:… by the dash at token i.
func (s *scanner) optionPassword(i int) Span {
	t := s.tokens
	if t[i].Glued || !t[i+1].Glued || !t[i+1].IsAlnum() {
		return Span{}
	}
	switch {
	case s.isWord(i+1, "u", "user") && !t[i+2].Glued:
		v := s.secretValue(i + 2)
		name, password, _ := bytes.Cut(v.text, []byte(":"))
		if v.start, v.text = v.start+len(name)+1, password; v.isPassword() && curlCommand.Match(s.lineBefore(i)) {
			return v.span()
		}
	case t[i].Len == 1 && t[i+1].First == 'p' && s.text[t[i+1].Start] == 'p':
		v := s.secretValue(i + 1)
		if t[i+1].Len == 1 && t[i+2].Glued {
			v = s.secretValue(i + 2)
		} else {
			v.start, v.text = v.start+1, v.text[1:]
		}
		if len(v.text) >= 6 && !isPlaceholder(v.text) && !otherOption.Match(v.text) && mysqlCommand.Match(s.lineBefore(i)) {
			return v.span()
		}
	}
	return Span{}
}

// lineBefore returns the end of what precedes token i on its line.
func (s *scanner) lineBefore(i int) []byte {
	before := s.text[max(0, s.tokens[i].Start-syntaxReach):s.tokens[i].Start]
	return before[bytes.LastIndexByte(before, '\n')+1:]
}
