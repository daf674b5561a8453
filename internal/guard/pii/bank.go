package pii

import (
	"strconv"
	"strings"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
)

// ibanLengths holds the length of each country's IBANs.
var ibanLengths = func() map[[2]rune]int {
	lengths := map[[2]rune]int{}
	for entry := range strings.FieldsSeq(`ad24 ae23 al28 at20 az28 ba20 be16 bg22 bh22 br29 by28 ch21 cr22 cy28 cz24
		de22 dk18 do28 ee20 eg29 es24 fi18 fo18 fr27 gb22 ge22 gi23 gl18 gr27 gt28 hr21 hu28 ie22 il23 iq23 is26 it27
		jo30 kw30 kz20 lb28 lc32 li21 lt20 lu20 lv21 mc27 md24 me22 mk19 mr27 mt31 mu30 nl18 no15 pk24 pl28 ps29 pt25
		qa29 ro24 rs22 ru33 sa24 sc31 se24 si19 sk24 sm27 st25 sv28 tl23 tn24 tr26 ua29 va22 vg24 xk20`) {
		lengths[[2]rune{rune(entry[0]), rune(entry[1])}], _ = strconv.Atoi(entry[2:])
	}
	return lengths
}()

// iban finds an IBAN by its checksum. After a cue the length is enough, since a mistyped one still tells the account.
func (s *scanner) iban(i int) Span {
	if t := &s.tokens[i]; !isLetter(t.First) || t.Len < 2 || t.IsWord() && s.tokens[i+1].Shape != lex.Digits {
		return Span{}
	}
	r := s.readRun(i, lex.Lower, lex.Alnum, "-.\n")
	if len(r.chars) < 15 || !matches(r.chars[:4], "aa99") {
		return Span{}
	}
	r, ok := r.sized(ibanLengths[[2]rune(r.chars)])
	if !ok || !mod97(r.chars) && !s.cued(i, cueIBAN, 3) {
		return Span{}
	}
	return s.span(i, r.last(), IBAN)
}

// isCard asks the more of a number the less its surroundings say: one long integer in ten passes the Luhn check.
func (s *scanner) isCard(r run) bool {
	if len(r.chars) < 12 || len(r.chars) > 19 || s.isMark(r.first()-1, "+") {
		return false
	}
	grouped := (r.separatedBy(' ') || r.separatedBy('-') || r.separatedBy('.')) &&
		(r.hasLayout(4, 4, 4, 4) || r.hasLayout(4, 6, 5) || r.hasLayout(4, 6, 4) || r.hasLayout(4, 4, 4, 3) ||
			r.hasLayout(4, 4, 4, 4, 3))
	switch {
	case !grouped && len(r.groups) > 1:
		return false
	case !luhn(r.chars):
		return r.hasLayout(4, 4, 4, 4) && s.cued(r.first(), cueCard, 2)
	case s.cued(r.first(), cueCard, 8) || s.cuedAfter(r.last(), cueCard, 4):
		return true
	case !hasIssuer(r.chars) || s.cued(r.first(), cueReference, 1):
		return false
	}
	// Only a bare number in source code is left alone. In a string or a cell it is data.
	return grouped || s.notes[r.first()].setting != code || s.inProse(r.first(), r.last()) || s.isField(r.first(), r.last())
}

// hasIssuer reports whether a card network issues numbers of this length and beginning.
func hasIssuer(digits []rune) bool {
	two, four := decimal(digits[:2]), decimal(digits[:4])
	switch len(digits) {
	case 14: // Diners Club
		return two == 30 || two == 36 || two == 38
	case 15: // American Express
		return two == 34 || two == 37
	case 16: // Visa, Mastercard, JCB, Discover, UnionPay, Maestro
		return two >= 40 && two <= 58 || four >= 2221 && four <= 2720 || two == 35 || two >= 60 && two <= 67
	}
	return false
}

// isField reports whether the tokens from first to last fill a cell of CSV that follows one with text.
func (s *scanner) isField(first, last int) bool {
	return s.joined(first-1, ",;") && s.tokens[first-2].IsWord() && (s.isMark(last+1, ",;") || s.tokens[last+1].IsBreak())
}
