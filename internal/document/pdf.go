package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	sandboxMemory = 512 << 20
	// A page with less text than this, under a picture of half its size, is a scan with a stamp or a page number.
	stampLength = 100
)

// compiled holds PDFium's machine code, from the first PDF on.
var compiled = sync.OnceValue(wazero.NewCompilationCache)

// Some programs write a few lines before a PDF's header. A text that mentions the header has no objects.
var pdfHeader = regexp.MustCompile(`(?s)^%PDF-|%PDF-\d\.\d.*\d+ 0 obj`)

func isPDF(data []byte) bool {
	return pdfHeader.Match(data[:min(len(data), 1024)]) && !bytes.HasPrefix(data, []byte("PK\x03\x04"))
}

// readPDF runs PDFium in a WebAssembly sandbox of its own, which sees no files and stops when ctx ends.
func (d *Document) readPDF(ctx context.Context, data []byte) error {
	d.Kind, d.MediaType = PDF, "application/pdf"
	sandbox, err := webassembly.Init(webassembly.Config{
		Context: experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), MaxTotal: 1,
		FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCompilationCache(compiled()).WithMemoryLimitPages(sandboxMemory >> 16).WithCloseOnContextDone(true),
	})
	if err != nil {
		return fmt.Errorf("start PDFium: %w", err)
	}
	defer sandbox.Close()
	engine, err := sandbox.GetInstanceWithContext(ctx)
	if err != nil {
		return fmt.Errorf("start PDFium: %w", err)
	}
	err = d.readPages(&pdf{Pdfium: engine}, data)
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return errLocked
	}
	return blameFile(ctx, err)
}

// blameFile takes a parser's failure for damage, unless time ran out or the cause has been named.
func blameFile(ctx context.Context, err error) error {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	return errDamaged
}

func (d *Document) readPages(p *pdf, data []byte) (err error) {
	if d.Pages, err = p.open(data); err != nil {
		return err
	}
	if d.Pages > maxPages {
		return tooLarge("The PDF has more than %d pages. Split it.", maxPages)
	}
	for i := range d.Pages {
		text, legible, err := p.readPage(i)
		if err != nil {
			return err
		}
		if !legible {
			d.Unread = append(d.Unread, i+1)
		}
		if err := d.add(Section{Place: Place{Page: i + 1}, Text: reflow(text)}); err != nil {
			return err
		}
	}
	if len(d.Unread) > 0 && !slices.ContainsFunc(d.Sections, func(s Section) bool { return !slices.Contains(d.Unread, s.Place.Page) }) {
		return errScanned
	}
	return nil
}

type pdf struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
	isForm   bool
}

func (p *pdf) open(data []byte) (pages int, err error) {
	opened, err := p.OpenDocument(&requests.OpenDocument{File: &data})
	if err != nil {
		return 0, err
	}
	p.document = opened.Document
	form, err := p.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: p.document})
	if err != nil {
		return 0, err
	}
	if form.FormType == enums.FPDF_FORMTYPE_XFA_FULL {
		return 0, unsupported("The PDF is a dynamic (XFA) form, which only Adobe's programs show. Print it to a new PDF.")
	}
	p.isForm = form.FormType != enums.FPDF_FORMTYPE_NONE
	count, err := p.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: p.document})
	if err != nil {
		return 0, err
	}
	return count.PageCount, nil
}

// readPage returns a page's text, and whether that is all that the page has to say.
func (p *pdf) readPage(index int) (text string, legible bool, err error) {
	if p.isForm {
		if err := p.flatten(index); err != nil {
			return "", false, err
		}
	}
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: p.document, Index: index}}
	if text, err = p.text(page); err != nil {
		return "", false, err
	}
	if isGarbled(text) {
		return "", false, nil
	}
	if text = tidy(keepHyphens(text)); len(text) >= stampLength {
		return text, true, nil
	}
	pictured, err := p.isPicture(page, text == "")
	return text, !pictured, err
}

// flatten makes what was typed into a form's fields part of the page, from its next loading on.
func (p *pdf) flatten(index int) error {
	loaded, err := p.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: p.document, Index: index})
	if err != nil {
		return err
	}
	if _, err := p.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: requests.Page{ByReference: &loaded.Page}}); err != nil {
		return err
	}
	_, err = p.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: loaded.Page})
	return err
}

// text fetches a page in one call, where the library's helper makes one for each character.
func (p *pdf) text(page requests.Page) (string, error) {
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	count, err := p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return "", err
	}
	text, err := p.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: max(count.Count, 0)})
	if err != nil {
		return "", err
	}
	raised := p.withSuperscripts(loaded.TextPage, text.Text, count.Count)
	_, err = p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return raised, err
}

// isPicture reports whether one picture covers half the page or, on a page without text, anything is drawn.
func (p *pdf) isPicture(page requests.Page, textless bool) (bool, error) {
	objects, err := p.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil || textless {
		return err == nil && objects.Count > 0, err
	}
	size, err := p.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return false, err
	}
	for i := range min(objects.Count, 20) {
		object, err := p.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			return false, err
		}
		kind, err := p.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil {
			return false, err
		}
		if kind.Type != enums.FPDF_PAGEOBJ_IMAGE {
			continue
		}
		box, err := p.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
		if err != nil || float64((box.Right-box.Left)*(box.Top-box.Bottom)) > size.Width*size.Height/2 {
			return true, err
		}
	}
	return false, nil
}

// isGarbled finds the text of fonts that do not say which letters their glyphs are.
func isGarbled(text string) bool {
	odd := 0
	for _, r := range strings.TrimRight(text, "\x00") {
		if r == utf8.RuneError || unicode.Is(unicode.Co, r) || unicode.IsControl(r) && !unicode.IsSpace(r) {
			odd++
		}
	}
	return odd*3 > utf8.RuneCountInString(text)
}

var (
	brokenWord = regexp.MustCompile(`\S*\x{fffe}\S*`) // PDFium's mark for a hyphen at a line's end
	compound   = regexp.MustCompile(`\x{fffe}\p{Lu}\p{Ll}|@|://`)
	lastAmount = regexp.MustCompile(`\d[.,]\d\d( ?(\p{Sc}|%|[A-Z]{3}))?$`)
)

// keepHyphens puts back those that belong to a double name or an address, and did not come with the line's end.
func keepHyphens(text string) string {
	if !strings.Contains(text, "\ufffe") { // the pattern is slow to find nothing
		return text
	}
	return brokenWord.ReplaceAllStringFunc(text, func(word string) string {
		if compound.MatchString(word) {
			return strings.ReplaceAll(word, "\ufffe", "-")
		}
		return word
	})
}

// reflow joins the lines that only the page's width has parted, so that a name or an account number at a
// line's end is whole again. A line that ends in an amount is likely a table's row.
func reflow(text string) string {
	lines, width := strings.Split(text, "\n"), 0
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
		width = max(width, len(lines[i]))
	}
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(line)
		if len(line) >= max(30, width*2/3) && !strings.ContainsAny(line[len(line)-1:], ".:;!?") && !lastAmount.MatchString(line[len(line)-10:]) {
			b.WriteByte(' ')
		} else {
			b.WriteByte('\n')
		}
	}
	return b.String()
}
