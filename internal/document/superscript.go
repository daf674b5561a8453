package document

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// raise keeps 10⁶ from reading as 106.
var raise = strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹", "-", "⁻", "−", "⁻")

// withSuperscripts raises the numbers that stand above the beginning of their word. A PDF has only positions to tell
// that by, and each costs a call, so a number is asked about from its end and only for as long as it is raised.
// chars is how many the page has, which is more than the text's if that leaves some out.
func (p *pdf) withSuperscripts(page references.FPDF_TEXTPAGE, text string, chars int) string {
	units := utf16.Encode([]rune(text)) // as PDFium counts
	for word, next := 0, 0; word < len(units); word = next + 1 {
		numbered := false
		for next = word; next < len(units) && !unicode.IsSpace(rune(units[next])) && units[next] != '\ufffe'; next++ {
			numbered = numbered || next > word && digitAt(units, next)
		}
		if numbered && (len(units) != chars || !p.isOnePiece(page, word, next)) {
			p.raiseInWord(page, units[:next], word)
		}
	}
	return string(utf16.Decode(units))
}

// raiseInWord works on the last word of units.
func (p *pdf) raiseInWord(page references.FPDF_TEXTPAGE, units []uint16, word int) {
	for end := word; end < len(units); end++ {
		if !digitAt(units, end) || digitAt(units, end+1) {
			continue
		}
		for i := end; i > word && (digitAt(units, i) || units[i] == '-' || units[i] == '−') && p.standsAbove(page, i, word); i-- {
			units[i] = uint16([]rune(raise.Replace(string(rune(units[i]))))[0])
		}
	}
}

func digitAt(units []uint16, i int) bool { return i < len(units) && '0' <= units[i] && units[i] <= '9' }

// isOnePiece reports whether some characters were drawn at once, and so stand on one line.
func (p *pdf) isOnePiece(page references.FPDF_TEXTPAGE, from, to int) bool {
	pieces, err := p.FPDFText_CountRects(&requests.FPDFText_CountRects{TextPage: page, StartIndex: from, Count: to - from})
	return err == nil && pieces.Count == 1
}

// standsAbove compares the baselines at two places in a page's text, whichever way that is turned.
// A letter whose position PDFium cannot give stays as it is.
func (p *pdf) standsAbove(page references.FPDF_TEXTPAGE, place, base int) bool {
	var x, y [2]float64
	var char int
	for i, place := range []int{place, base} {
		found, err := p.FPDFText_GetCharIndexFromTextIndex(&requests.FPDFText_GetCharIndexFromTextIndex{TextPage: page, NTextIndex: place})
		if err != nil {
			return false
		}
		char = found.CharIndex
		origin, err := p.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: page, Index: char})
		if err != nil {
			return false
		}
		x[i], y[i] = origin.X, origin.Y
	}
	if x[0] == x[1] || y[0] == y[1] {
		return false
	}
	font, err := p.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: page, Index: char})
	if err != nil {
		return false
	}
	turned, err := p.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: page, Index: char})
	if err != nil {
		return false
	}
	a, b, c, d := float64(turned.Matrix.A), float64(turned.Matrix.B), float64(turned.Matrix.C), float64(turned.Matrix.D)
	rise := (a*(y[0]-y[1]) - b*(x[0]-x[1])) / (a*d - b*c) / font.FontSize // in the font's own heights
	return 0.2 < rise && rise < 0.8
}
