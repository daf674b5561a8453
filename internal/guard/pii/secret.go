package pii

import (
	"bytes"
	"strings"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// providerKey finds keys and tokens by the prefixes that their issuers give them.
func (s *scanner) providerKey(i int) Span {
	t := &s.tokens[i]
	if t.Glued && s.isMark(i-1, "-_.+") && s.tokens[i-1].Glued {
		return Span{}
	}
	rest := s.text[t.Start:]
	var n int
	switch {
	case s.is(i, keyPrefix) && s.tokens[i+1].Glued && s.isMark(i+1, "-_."):
		marks := "-_"
		if s.isMark(i+1, ".") {
			marks = "-_."
		}
		if n = keyLength(rest, marks); !isRandom(rest[t.End-t.Start:max(n, t.End-t.Start)], 22) {
			n = 0
		}
	case t.Len == 20 && (bytes.HasPrefix(rest, []byte("AKIA")) || bytes.HasPrefix(rest, []byte("ASIA"))): // AWS
		n = t.End - t.Start
	case bytes.HasPrefix(rest, []byte("AIza")): // Google
		if n = keyLength(rest, "-_"); n != 39 {
			n = 0
		}
	case bytes.HasPrefix(rest, []byte("eyJ")): // JSON Web Token
		if n = keyLength(rest, "-_."); n < 40 || bytes.Count(rest[:n], []byte(".")) < 2 {
			n = 0
		}
	}
	return secretSpan(t.Start, t.Start+n)
}

func secretSpan(start, end int) Span {
	if start == end {
		return Span{}
	}
	return Span{start, end, Secret}
}

// keyLength returns the length of the letters, digits and marks that text begins with, less a final full stop.
func keyLength(text []byte, marks string) int {
	n := 0
	for n < len(text) && (isAlnum(rune(text[n])) || strings.IndexByte(marks, text[n]) >= 0) {
		n++
	}
	return len(bytes.TrimRight(text[:n], "."))
}

// isRandom reports whether a value of at least the given length changes between lower case, upper case and digits more
// often than an identifier does.
func isRandom(value []byte, length int) bool {
	changes, digits, previous := 0, 0, byte(0)
	for _, c := range value {
		if isDigit(rune(c)) {
			digits++
		}
		class := c >> 5 // 1 for digits, 2 for upper case, 3 for lower case
		if isAlnum(rune(c)) {
			if previous != 0 && class != previous && (previous != 2 || class != 3) {
				changes++
			}
			previous = class
		}
	}
	return len(value) >= length && (digits >= 6 && changes > 0 || digits > 0 && 7*changes >= len(value) ||
		4*changes >= len(value))
}

// privateKey finds a private key in PEM or PGP armour, also one whose end was cut off.
func (s *scanner) privateKey(i int) Span {
	const dashes = "-----"
	if s.tokens[i].Len < 5 || !s.isWord(i+1, "begin") {
		return Span{}
	}
	start := s.tokens[i+1].Start
	label, rest, ok := bytes.Cut(s.text[start:min(start+64, len(s.text))], []byte(dashes))
	if !ok || !bytes.Contains(label, []byte("PRIVATE KEY")) {
		return Span{}
	}
	from := min(start+64, len(s.text)) - len(rest)
	body, after, _ := bytes.Cut(s.text[from:], []byte(dashes))
	end := from + len(body)
	if footer := "END" + string(label[len("BEGIN"):]) + dashes; bytes.HasPrefix(after, []byte(footer)) &&
		len(body) < 1<<14 {
		end += len(dashes) + len(footer)
	} else {
		end = from + len(bytes.TrimSpace(body[:keyLength(body, "+/=\\\r\n")]))
	}
	if !isRandom(s.text[from:min(end, from+256)], 48) && !isRandom(body, 32) || end == from {
		return Span{}
	}
	return secretSpan(s.tokens[i].Start, end)
}

var webhooks = bytes.Fields([]byte("hooks.slack.com/services/ discord.com/api/webhooks/"))

// urlPassword finds the password in scheme://user:password@host, and the path of a webhook, which serves as one.
func (s *scanner) urlPassword(i int) Span {
	if s.tokens[i].Len != 2 || !s.tokens[i-1].Is(':') {
		return Span{}
	}
	start := s.tokens[i].End
	for _, hook := range webhooks {
		if path, ok := bytes.CutPrefix(s.text[start:], hook); ok && isRandom(path[:keyLength(path, "/-_")], 24) {
			return secretSpan(start+len(hook), start+len(hook)+keyLength(path, "/-_"))
		}
	}
	authority := s.text[start:min(start+maxSecret, len(s.text))]
	for end, c := range authority {
		if strings.IndexByte("/\\ \t\r\n\"'`<>", c) >= 0 && !isInnerQuote(rune(c), authority[:end], authority[end+1:]) {
			authority = authority[:end]
			break
		}
	}
	colon, at := bytes.IndexByte(authority, ':'), bytes.LastIndexByte(authority, '@')
	if colon < 0 || at <= colon || isPlaceholder(authority[colon+1:at]) {
		return Span{}
	}
	return secretSpan(start+colon+1, start+at)
}

// statedPassword finds "mein Passwort lautet Sommer24!", "Bearer …", --password … and SQL's PASSWORD '…'.
func (s *scanner) statedPassword(i int) Span {
	if !s.is(i, cuePassword) {
		return Span{}
	}
	at := i + 1
	if s.precedesPassword(i) {
		if v := s.secretValue(at); v.isPassword() {
			return v.span()
		}
	}
	for at-i < 6 && s.tokens[at].IsWord() && !s.isWord(at-1, "is", "ist", "lautet", "luidt") && !s.isWord(i, "bearer") {
		at++
	}
	bearer := s.isWord(i, "bearer") && !s.tokens[at].Glued
	if !bearer && !s.isWord(at-1, "is", "ist", "lautet", "luidt") {
		return Span{}
	}
	v := s.secretValue(s.skip(at, ":"))
	if bearer && !isRandom(v.text, 16) || len(v.text) < 6 || !v.quoted && !hasDigitAndMore(v.text) ||
		isPlaceholder(v.text) {
		return Span{}
	}
	return v.span()
}

// precedesPassword recognises an option or a keyword of SQL, whose value follows after a space.
func (s *scanner) precedesPassword(i int) bool {
	t := s.tokens
	option := t[i].Glued && s.isMark(i-1, "-") && t[i-1].Len == 2 && !s.isMark(i+1, "-=")
	return s.isWord(i, "password") && !t[i+1].Glued && (option || t[i].Shape == lex.Upper && t[i+1].Is('\''))
}

var (
	passwordKeys = suffixList("password passwd pwd passphrase passwort kennwort wachtwoord")
	secretKeys   = suffixList("secret token apikey secretkey accesskey accountkey privatekey credential credentials authorization")
)

// assignedSecret finds the value in password = "…", API_KEY=…, "token": "…" and <secret>…</secret>.
func (s *scanner) assignedSecret(i int) Span {
	key, at := i-1, i+1
	for i-key < 3 && s.isMark(key, `"']*`) {
		key--
	}
	if !s.tokens[key].IsWord() || s.tokens[key].Len < 2 || s.tokens[i].Len > 1 ||
		s.tokens[i].Is('>') && !s.isMark(key-1, "<") {
		return Span{}
	}
	password := s.endsWith(key, passwordKeys) && !s.isWord(key, "pwd", "oldpwd") ||
		s.isWord(key, "pass", "pw", "pwd") && s.joined(key-1, "_")
	if !password && !s.endsWith(key, secretKeys) && !s.isKeyName(key) {
		return Span{}
	}
	for at-i < 3 && s.isMark(at, "=>*") && (s.tokens[at].Glued && !s.tokens[at+1].Glued) {
		at++ // :=, => and Markdown's **Passwort:**
	}
	v := s.secretValue(at)
	if scheme, _, _ := bytes.Cut(v.text, []byte(" ")); string(scheme) == "Basic" {
		v = s.secretValue(s.skip(at, `"'`) + 1)
	}
	if isPlaceholder(v.text) || !v.quoted && isExpression(v.text) && !s.isEnvSecret(i, v, password) {
		return Span{}
	}
	setting := s.tokens[i].Glued && !s.isMark(key-1, ".") && s.after(v).IsBreak()
	if password && len(v.text) >= 4 && (v.quoted && !isMessage(v.text) || hasDigitAndMore(v.text) ||
		setting && s.isPlainWord(at)) ||
		isRandom(v.text, 12) && !bytes.ContainsAny(v.text, " :") {
		return v.span()
	}
	return Span{}
}

// after returns the token that follows a value.
func (s *scanner) after(v operand) *lex.Token { return &s.tokens[s.tokenAt(v.start+len(v.text))] }

// isEnvSecret recognises a line such as DB_PASSWORD=aB3(x9 by its = at token i. It holds no code, though it may hold a path.
func (s *scanner) isEnvSecret(i int, v operand, password bool) bool {
	t, next := s.tokens, s.after(v)
	if t[i-1].Shape != lex.Upper || !t[i].Is('=') || !t[i].Glued || !t[i+1].Glued || !next.IsBreak() && !next.Is('#') {
		return false
	}
	if s.isWord(i+1, "args", "opts", "options", "self", "this", "cfg", "conf", "config", "settings", "env", "process") && s.isMark(i+2, ".") {
		return false // a keyword argument, or a constant that is set from a field
	}
	return password && hasDigitAndMore(v.text) && !s.isMark(i+1, "/~.") || isRandom(v.text, 32) && !bytes.ContainsAny(v.text, ".-")
}

// isKeyName recognises api_key, API-Key and their like.
func (s *scanner) isKeyName(i int) bool {
	if s.isWord(i, "base") && s.joined(i-1, "_") { // as in SECRET_KEY_BASE
		i -= 2
	}
	before := i - 1
	if s.joined(before, "_-") {
		before--
	}
	return s.isWord(i, "key", "schlüssel", "sleutel") &&
		s.isWord(before, "api", "secret", "access", "private", "master", "signing", "encryption", "license", "auth", "app")
}

// isPlainWord reports whether token i is a word that is neither camel case nor a type's name.
func (s *scanner) isPlainWord(i int) bool {
	return s.tokens[i].Shape <= lex.Title && s.tokens[i].Len >= 6 &&
		!s.isWord(i, "string", "boolean", "required", "optional")
}
