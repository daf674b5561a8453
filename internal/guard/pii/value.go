package pii

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// maxSecret bounds the value of an assignment, in bytes.
const maxSecret = 512

// operand is the value in an assignment, without its quotes.
type operand struct {
	start  int
	text   []byte
	quoted bool
}

func (v operand) span() Span { return secretSpan(v.start, v.start+len(v.text)) }

// isPassword judges a value in a place that only its syntax marks as a password's.
func (v operand) isPassword() bool {
	return hasDigitAndMore(v.text) && !isPlaceholder(v.text) && (v.quoted || !isExpression(v.text))
}

// secretValue reads the value that begins at token i: up to the closing quote, or else up to a space.
func (s *scanner) secretValue(i int) operand {
	t := &s.tokens[i]
	if t.IsBreak() {
		return operand{start: t.Start}
	}
	v, closing := operand{start: t.Start}, ' '
	if s.isMark(i, "\"'`„“") {
		v.start, v.quoted, closing = t.End, true, t.First
	}
	if v.quoted && t.Len > 1 {
		return v // empty
	}
	if !v.quoted && s.isMark(i, openers) && s.closesOnItsLine(t.Start) {
		return v // a remark, such as (base64 encoded), or an expression
	}
	end := v.start
	for end < len(s.text) && end-v.start < maxSecret {
		r, size := lex.Rune(s.text, end)
		closes := r == closing && (!v.quoted || size <= t.End-t.Start) // and not with an escape that the opening quote lacks
		ends := closes || r < ' ' || closing > 127 && (r == '“' || r == '”') || !v.quoted && s.endsBareValue(r, end+size)
		if ends && !isInnerQuote(r, s.text[v.start:end], s.text[end+size:]) {
			break
		}
		end += size
	}
	v.text = s.text[v.start:end]
	if !v.quoted {
		v.text = bytes.TrimRight(v.text, ".,;)}")
	}
	return v
}

// isInnerQuote reports whether r is a quote in the middle of a word, where it closes nothing. SQL and YAML double it.
func isInnerQuote(r rune, before, after []byte) bool {
	if r != '\'' && r != '"' && r != '`' || !bytes.ContainsFunc(before, isAlnum) || bytes.ContainsAny(before, " ,") {
		return false
	}
	after = bytes.TrimLeft(after[:min(len(after), 4)], "'!#%^*@_-")
	return len(after) > 0 && isAlnum(rune(after[0]))
}

const openers = "([{"

// closesOnItsLine reports whether a closing bracket follows an offset soon, and before a line break.
func (s *scanner) closesOnItsLine(at int) bool {
	rest := s.text[at:min(at+128, len(s.text))]
	i := bytes.IndexAny(rest, ")]}\n")
	return i >= 0 && rest[i] != '\n'
}

// endsBareValue reports whether r, which ends at the offset, closes a string or begins the next setting of a URL's
// query or a connection string.
func (s *scanner) endsBareValue(r rune, offset int) bool {
	if r == '&' || r == ';' {
		rest := s.text[offset:min(offset+24, len(s.text))]
		n := keyLength(rest, "_ ")
		return n < len(rest) && rest[n] == '='
	}
	return r == '"' || r == '\'' || r == '`' || r == '<'
}

var placeholderWords = bytes.Fields([]byte(`your xxx *** ... … example placeholder redacted changeme dummy`))

var keyNames = []string{"pass", "secret", "kennwort", "wachtwoord"}

// isPlaceholder recognises ${PASSWORD}, <token>, %s, your-api-key and the word password itself.
func isPlaceholder(value []byte) bool {
	if len(value) == 0 || value[0] == '<' || bytes.Contains(value, []byte("${")) {
		return true
	}
	if strings.IndexByte(openers, value[0]) >= 0 && (bytes.ContainsAny(value, ")]} ") || !hasDigitAndMore(value)) {
		return true
	}
	if value[0] == '%' && (value[len(value)-1] == '%' || !isRandom(value, 8) || value[1] == '(') {
		return true
	}
	if value[0] == '$' && bytes.IndexFunc(value, unicode.IsLower) < 0 ||
		value[0] == '$' && !bytes.ContainsFunc(value, isDigit) {
		return true
	}
	var buffer [maxSecret + 8]byte
	lower := buffer[:copy(buffer[:], value)]
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	has := func(word []byte) bool { return bytes.Contains(lower, word) }
	selfDescribing := !bytes.ContainsFunc(value, isDigit) &&
		(has([]byte("passw")) || slices.Contains(keyNames, string(lower)))
	return selfDescribing || len(value) < 32 && slices.ContainsFunc(placeholderWords, has)
}

// isExpression recognises a call, an index, a field or a path where a bare value could stand.
func isExpression(value []byte) bool {
	if bytes.ContainsAny(value[1:], openers) || bytes.IndexByte([]byte("/~&*"), value[0]) >= 0 {
		return true
	}
	dot := bytes.IndexByte(value, '.')
	return dot > 0 && dot+1 < len(value) && isLetter(rune(value[dot+1])) && len(value) < 48 &&
		!bytes.ContainsFunc(value[:dot], isDigit)
}

// isMessage recognises a label or a message.
func isMessage(value []byte) bool {
	return bytes.ContainsAny(value, " ") && !bytes.ContainsFunc(value, isDigit)
}

// hasDigitAndMore reports whether a bare value looks like a password rather than a word or a variable.
func hasDigitAndMore(value []byte) bool {
	return len(value) >= 6 && (bytes.ContainsFunc(value, isDigit) || bytes.ContainsAny(value, "!@#$%^"))
}
