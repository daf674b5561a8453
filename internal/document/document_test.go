package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/weir-gateway/weir/internal/document/sample"
)

func convert(ctx context.Context, name string, data []byte) (*Document, error) {
	return Convert(ctx, "acme", name, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func expectText(t *testing.T, name string, data []byte, kind Kind, want string) *Document {
	t.Helper()
	d, err := convert(t.Context(), name, data)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if d.Kind != kind || d.Text() != want {
		t.Errorf("%s is a %s with\n%s\nwant a %s with\n%s", name, d.Kind, d.Text(), kind, want)
	}
	return d
}

func rels(typesAndTargets ...string) string {
	var b strings.Builder
	for i := 0; i < len(typesAndTargets); i += 2 {
		fmt.Fprintf(&b, `<Relationship Id="r%d" Type="urn:x/%s" Target="%s"/>`, i/2, typesAndTargets[i], typesAndTargets[i+1])
	}
	return "<Relationships>" + b.String() + "</Relationships>"
}

const (
	wordStyles = `<w:styles><w:style w:styleId="berschrift1"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr><w:outlineLvl w:val="0"/></w:pPr></w:style>
		<w:style w:styleId="Klausel"><w:basedOn w:val="berschrift1"/></w:style></w:styles>`
	wordLists = `<w:numbering><w:abstractNum w:abstractNumId="0">
		<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="§ %1"/></w:lvl>
		<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1.%2)"/></w:lvl></w:abstractNum>
		<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
		<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="1"><w:startOverride w:val="9"/></w:lvlOverride></w:num></w:numbering>`
	contract = `<w:p><w:pPr><w:pStyle w:val="berschrift1"/><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Parteien</w:t></w:r></w:p>
		<w:p><w:pPr><w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>Erika Mus</w:t></w:r><w:r><w:t>ter&#173;mann</w:t><w:footnoteReference w:id="2"/></w:r></w:p>
		<w:p><w:pPr><w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr></w:pPr><w:del><w:r><w:delText>drei</w:delText></w:r></w:del><w:ins><w:r><w:t>sechs</w:t></w:r></w:ins>
			<w:r><w:rPr><w:vanish/></w:rPr><w:t>verborgen</w:t></w:r><w:r><w:instrText>PAGE</w:instrText><w:t xml:space="preserve"> Monate</w:t></w:r></w:p>
		<w:p><w:pPr><w:pStyle w:val="Klausel"/></w:pPr><w:r><w:t>Miete</w:t></w:r></w:p>
		<w:p><w:pPr><w:numPr><w:ilvl w:val="1"/><w:numId w:val="2"/></w:numPr></w:pPr><w:r><w:t>Beträge</w:t>
			<mc:AlternateContent><mc:Choice><w:p><w:r><w:t>Kasten</w:t></w:r></w:p></mc:Choice><mc:Fallback><w:p><w:r><w:t>Kasten</w:t></w:r></w:p></mc:Fallback></mc:AlternateContent></w:r></w:p>
		<w:tbl><w:tr><w:tc><w:p><w:r><w:t>Kalt</w:t></w:r></w:p></w:tc><w:tc><w:p/></w:tc><w:tc><w:p><w:r><w:t>1.200</w:t></w:r></w:p><w:p><w:r><w:t>EUR</w:t></w:r></w:p></w:tc></w:tr></w:tbl>`
)

func docx(body, styles, lists string) []byte {
	return sample.Zip("_rels/.rels", rels("officeDocument", "/word/document2.xml"), "word/document2.xml", "<w:document><w:body>"+body+"</w:body></w:document>",
		"word/_rels/document2.xml.rels", rels("styles", "styles.xml", "numbering", "numbering.xml", "footnotes", "footnotes.xml"),
		"word/styles.xml", styles, "word/numbering.xml", lists,
		"word/footnotes.xml", `<w:footnotes><w:footnote w:type="separator" w:id="0"><w:p/></w:footnote><w:footnote w:id="2"><w:p><w:r><w:t>geb. Gabler</w:t></w:r></w:p></w:footnote></w:footnotes>`)
}

func TestAWordFileReadsAsWordShowsIt(t *testing.T) {
	d := expectText(t, "misnamed.doc", docx(contract, wordStyles, wordLists), DOCX,
		"§ 1 Parteien\n1.i) Erika Mustermann[^2]\n1.ii) sechs Monate\n\n§ 2 Miete\nKasten\n2.ix) Beträge\nKalt |  | 1.200 EUR\n\n[^2]: geb. Gabler")
	if d.Sections[1].Place.Heading != "§ 2 Miete" {
		t.Errorf("the second section is at %q", d.Sections[1].Place)
	}
}

func TestMergedCellsKeepTheOthersUnderTheirHeaders(t *testing.T) {
	cell := func(text string) string { return `<w:tc><w:p><w:r><w:t>` + text + `</w:t></w:r></w:p></w:tc>` }
	table := `<w:tbl><w:tr>` + cell("Posten") + cell("Menge") + cell("Netto") + `</w:tr>
		<w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p><w:r><w:t>Summe</w:t></w:r></w:p></w:tc>` + cell("100") + `</w:tr>
		<w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>` + cell("2") + cell("50") + `</w:tr></w:tbl>`
	expectText(t, "a.docx", docx(table, wordStyles, wordLists), DOCX, "Posten | Menge | Netto\nSumme |  | 100\n | 2 | 50\n\n[^2]: geb. Gabler")
}

func TestTicksSymbolsAndPowersKeepTheirMeaning(t *testing.T) {
	const form = `<w:p><w:r><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox><w:t>Ja </w:t></w:r>
		<w:r><w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox><w:t>Nein </w:t><w:sym w:font="Wingdings" w:char="F0FE"/></w:r></w:p>
		<w:p><w:r><w:t>10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>
		<w:r><w:ptab/><w:t>5 </w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r></w:p>`
	expectText(t, "a.docx", docx(form, wordStyles, wordLists), DOCX, "☒Ja ☐Nein ☒\n10⁶\t5 µg\n\n[^2]: geb. Gabler")
}

const slideOrder = `<p:sldId id="256" r:id="r1"/><p:sldId r:id="r0" id="257"/>`

func pptx(order, last string) []byte {
	slide := func(text string) string {
		return `<p:sld><a:p><a:r><a:t>` + text + `</a:t></a:r><a:fld type="slidenum"><a:t>7</a:t></a:fld></a:p></p:sld>`
	}
	return sample.Zip("_rels/.rels", rels("officeDocument", "ppt/presentation.xml"),
		"ppt/presentation.xml", "<p:presentation><p:sldIdLst>"+order+"</p:sldIdLst></p:presentation>",
		"ppt/_rels/presentation.xml.rels", rels("slide", "slides/slide1.xml", "slide", "slides/slide2.xml"),
		"ppt/slides/slide1.xml", slide(last), "ppt/slides/slide2.xml", slide("Anfang"),
		"ppt/slides/_rels/slide2.xml.rels", rels("notesSlide", "../notesSlides/n.xml"), "ppt/notesSlides/n.xml", slide("Notiz"),
	)
}

func TestSlidesComeInTheirShownOrderWithNotes(t *testing.T) {
	expectText(t, "a.pptx", pptx(slideOrder, "Schluss"), PPTX, "[slide 1]\nAnfang\nNotiz\n\n[slide 2]\nSchluss")
}

func workbook(t testing.TB, options ...excelize.Options) []byte {
	book := excelize.NewFile()
	date, dateErr := book.NewStyle(&excelize.Style{NumFmt: 14})
	own, ownErr := book.NewStyle(&excelize.Style{CustomNumFmt: new(`d\.\ mmm\ yyyy;@`)})
	_, sheetErr := book.NewSheet("Geheim")
	var out bytes.Buffer
	if err := errors.Join(dateErr, ownErr, sheetErr,
		book.SetCellStr("Sheet1", "A1", "Mieten 2026"), book.SetSheetRow("Sheet1", "A3", &[]any{"Mieter", "Beginn", "Betrag"}),
		book.SetSheetRow("Sheet1", "A4", &[]any{"Jan de Vries", time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC), 1200.5}), book.SetCellStyle("Sheet1", "B4", "B4", date),
		book.SetCellInt("Sheet1", "B5", 46_387), book.SetCellStyle("Sheet1", "B5", "B5", own),
		book.SetCellStr("Geheim", "A1", "verborgen"), book.SetSheetVisible("Geheim", false), book.Write(&out, options...),
	); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestAWorkbookGivesItsVisibleSheetsWithUnambiguousDates(t *testing.T) {
	d := expectText(t, "a.xlsx", workbook(t), XLSX, "[sheet Sheet1]\nMieten 2026\nMieter | Beginn | Betrag\nJan de Vries | 2026-02-01 | 1200.5\n | 31. Dec 2026")
	if got := d.Sections[0].Columns; got != "Mieter | Beginn | Betrag" {
		t.Errorf("the columns are %q", got)
	}
}

func TestAnAmountThatOnlyRedShowsToBeNegativeGetsItsSign(t *testing.T) {
	book := excelize.NewFile()
	red, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`#,##0.00\ "€";[Red]#,##0.00\ "€"`)})
	var file bytes.Buffer
	if err := errors.Join(err, book.SetSheetRow("Sheet1", "A1", &[]any{5, -7}), book.SetCellStyle("Sheet1", "A1", "B1", red), book.Write(&file)); err != nil {
		t.Fatal(err)
	}
	expectText(t, "a.xlsx", file.Bytes(), XLSX, "[sheet Sheet1]\n5.00 € | -7.00 €")
}

func TestATableReadsTheSameHoweverItWasSaved(t *testing.T) {
	const table = "Mieten 2026;;\nMieter;Größe;Betrag\nMüller, Jörg;80,5;1.200,50 €"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(table)
	for _, saved := range []string{table, table + "\x00", wide, "\ufeff" + strings.ReplaceAll(table, "\n", "\r\n") + "\r\n", strings.ReplaceAll(table, "ü", "u\u0308")} {
		if d := expectText(t, "MIETEN.CSV", []byte(saved), CSV, table); d.Sections[0].Columns != "Mieter;Größe;Betrag" {
			t.Errorf("the columns are %q", d.Sections[0].Columns)
		}
	}
}

func TestAHeaderIsFoundThoughAColumnHasNoName(t *testing.T) {
	for _, c := range []struct{ above, header, rows string }{
		{"", ",Name,Ort", "0,Ada,Bonn\n1,Jan,Ulm"},
		{"", ",Betrag", "Ada,5"},
		{"", "Name;;Ort", "Ada;Frau;Bonn"},
		{"", "Name,Betrag,", "Ada,5,\nJan,7,offen"},
		{"Umsatz;;\n\n", ";2025;2026", "Nord;1,5;2,5"},
		{"", "\tMenge\t\"Preis\nnetto\"", "Mehl, fein\t5\t1,20"},
		{"Kunde;Müller\n", "Posten;Menge;Preis", "Mehl;5;1,20"},
		{"Kunde;Müller;;\n", "Posten;2024;2025;2026", "Mehl;5;6;7"},
		{"Mieten;;Stand\n", "Mieter;Beginn;Betrag", "Jan;2026-02-01;1200"},
		{"Mieten;;31.12.2026\n;;\n", "Mieter;Ort;Betrag", "Jan;Ulm;1200"},
		{"", "Name;;Betrag", "Ada;;5\nJan;Herr;offen\nEva;;7"},
		{"", "Name,Notiz", "Ada,erst; dann\nJan,gut\nEva,gut"},
		{"", "", "Name\nAda"},
	} {
		d, err := convert(t.Context(), "a.csv", []byte(c.above+c.header+"\n"+c.rows))
		if err != nil {
			t.Fatal(err)
		}
		if got := d.Sections[0].Columns; got != c.header {
			t.Errorf("the columns are %q, want %q", got, c.header)
		}
	}
}

func TestATextInAnEncodingThatItDoesNotNameIsRefusedAndNotGarbled(t *testing.T) {
	const table = "Name;Ort\rMüller;Köln\r"
	windows, _ := charmap.Windows1252.NewEncoder().String(table)
	mac, _ := charmap.Macintosh.NewEncoder().String(table)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(table)
	for saved, cause := range map[string]string{
		windows: "Line 2 ", mac: "Line 2 ", table + "\xa0": "Line 3 ", "\ufeff" + table + "\xa0": "Line 3 ", wide: "UTF-16",
	} {
		_, err := convert(t.Context(), "a.csv", []byte(saved))
		if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Code != "file_encoding" || !strings.Contains(refusal.Message, cause) {
			t.Errorf("%q: %v, want %q named", saved, err, cause)
		}
	}
}

func TestAPDFGivesItsPagesWithWrappedLinesJoinedAndScansNamed(t *testing.T) {
	d := expectText(t, "a.pdf", append([]byte("junk\n"), sample.PDF(
		"§ 1 Parteien\nDieser Vertrag über Geschäftsräume wird geschlossen mit Erika\nMustermann und gilt für die Dauer der gesetzlichen Kündigungs-\nfrist.", sample.Scan, "", "Ende",
	)...), PDF, "[page 1]\n§ 1 Parteien\nDieser Vertrag über Geschäftsräume wird geschlossen mit Erika Mustermann und gilt für die Dauer der gesetzlichen Kündigungsfrist.\n\n[page 4]\nEnde")
	if d.Pages != 4 || !slices.Equal(d.Unread, []int{2}) {
		t.Errorf("%d pages, of which %v are unread", d.Pages, d.Unread)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := convert(ctx, "long.pdf", sample.PDF(strings.Repeat("Eine lange Zeile von Text\n", 300_000))); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a conversion out of time ends with %v", err)
	}
}

func TestAPDFKeepsRowsOfAmountsApartAndHyphensThatBelong(t *testing.T) {
	const rows = "Beratung zur Einführung der Software 2 1.428,00 €\nReise nach Köln und zurück mit der Bahn 1 95,20\nSumme 1.523,20"
	expectText(t, "a.pdf", sample.PDF(rows, "Frau Müller-\nLüdenscheidt, anna.mueller-\nluedenscheidt@example.com"), PDF,
		"[page 1]\n"+rows+"\n\n[page 2]\nFrau Müller-Lüdenscheidt, anna.mueller-luedenscheidt@example.com")
}

func TestAPowerKeepsItsMeaningInACell(t *testing.T) {
	book := excelize.NewFile()
	power := []excelize.RichTextRun{{Text: "10"}, {Text: "6", Font: &excelize.Font{VertAlign: "superscript"}}, {Text: " 7", Font: &excelize.Font{Bold: true}}}
	var file bytes.Buffer
	if err := errors.Join(book.SetCellRichText("Sheet1", "A1", power), book.Write(&file)); err != nil {
		t.Fatal(err)
	}
	expectText(t, "a.xlsx", file.Bytes(), XLSX, "[sheet Sheet1]\n10⁶ 7")
}

func TestAPowerKeepsItsMeaningInAPDFAndOnASlide(t *testing.T) {
	expectText(t, "a.pdf", sample.PDF("106 ist nicht 10^6^", "4,5·10^-12^", "2026-01-31"), PDF,
		"[page 1]\n106 ist nicht 10⁶\n\n[page 2]\n4,5·10⁻¹²\n\n[page 3]\n2026-01-31")
	const power = `10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r><a:r><a:t> 7`
	expectText(t, "a.pptx", pptx(slideOrder, power), PPTX, "[slide 1]\nAnfang\nNotiz\n\n[slide 2]\n10⁶ 7")
}

func TestWhatWasTypedIntoAFormIsRead(t *testing.T) {
	const field = `90 0 obj << /Type /Annot /Subtype /Widget /FT /Tx /T (name) /V (Erika) /F 4 /Rect [56 700 256 720] /AP << /N 91 0 R >> >> endobj
91 0 obj << /Subtype /Form /BBox [0 0 200 20] /Resources << /Font << /F1 3 0 R >> >> /Length 34 >> stream
BT /F1 10 Tf 2 5 Td (Erika) Tj ET
endstream endobj
`
	form := strings.NewReplacer("/Catalog", "/Catalog /AcroForm << /Fields [90 0 R] >>", "/Contents", "/Annots [90 0 R] /Contents", "xref\n0", field+"xref\n0")
	expectText(t, "form.pdf", []byte(form.Replace(string(sample.PDF("Name:")))), PDF, "[page 1]\nName:\nErika")
}

func picture() []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, 2, 2)))
	return b.Bytes()
}

func TestOnlyARealPictureIsOne(t *testing.T) {
	if d := expectText(t, "a.jpg", picture(), Image, ""); d.MediaType != "image/png" {
		t.Errorf("a PNG is %s", d.MediaType)
	}
	if d := expectText(t, "a.png", []byte("<svg onload='x()'/>"), Text, "<svg onload='x()'/>"); d.MediaType != "text/plain" {
		t.Errorf("an SVG is %s", d.MediaType)
	}
}

func TestWhatCannotBeReadIsRefusedWithItsCause(t *testing.T) {
	word, pdf := docx(contract, wordStyles, wordLists), sample.PDF("Text")
	hex := "<" + strings.Repeat("ab", 32) + ">"
	locked := bytes.Replace(pdf, []byte("/Root"), []byte("/ID ["+hex+hex+"] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O "+hex+" /U "+hex+" >> /Root"), 1)
	for name, c := range map[string]struct {
		data []byte
		code string
	}{
		"empty.txt":     {nil, "file_empty"},
		"blank.pdf":     {sample.PDF(""), "file_empty"},
		"scan.pdf":      {sample.PDF(sample.Scan, sample.Scan+"Eingegangen am 3. Mai"), "file_scanned"},
		"locked.pdf":    {locked, "file_encrypted"},
		"locked.xlsx":   {workbook(t, excelize.Options{Password: "secret"}), "file_encrypted"},
		"old.doc":       {[]byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00"), "file_legacy"},
		"rich.doc":      {[]byte(`{\rtf1\ansi Text}`), "file_legacy"},
		"half.pdf":      {pdf[:60], "file_damaged"},
		"half.docx":     {word[:len(word)/2], "file_damaged"},
		"half.png":      {picture()[:12], "file_damaged"},
		"zeros.docx":    {make([]byte, 100), "file_damaged"},
		"unclosed.docx": {docx("<w:p>", wordStyles, wordLists), "file_damaged"},
		"deep.docx":     {docx(strings.Repeat("<a>", 1000)+strings.Repeat("</a>", 1000), wordStyles, wordLists), "file_damaged"},
		"export.docx":   {docx(contract+`<w:altChunk r:id="r9"/>`, wordStyles, wordLists), "file_unsupported"},
		"open.odt":      {sample.Zip("content.xml", "<a/>"), "file_unsupported"},
		"archive.zip":   {sample.Zip("a.txt", "text"), "file_unsupported"},
		"photo.heic":    {[]byte("\x00\x00\x00\x18ftypheic"), "file_unsupported"},
		"program.exe":   {[]byte("MZ\x90\x00"), "file_unsupported"},
		"large.txt":     {make([]byte, MaxSize+1), "file_too_large"},
		"long.txt":      {bytes.Repeat([]byte("a"), maxText+1), "file_too_large"},
		"tag.docx":      {docx("<w:p"+strings.Repeat(` a=""`, maxQuotes)+"/>", wordStyles, wordLists), "file_too_large"},
		"styles.xlsx":   {sample.Zip("_rels/.rels", rels("officeDocument", "xl/workbook.xml"), "xl/styles.xml", strings.Repeat("<xf/>", maxHeldElements)), "file_too_large"},
		"bomb.docx":     {docx(strings.Repeat(" ", maxXML), wordStyles, wordLists), "file_too_large"},
	} {
		_, err := convert(t.Context(), name, c.data)
		if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Code != c.code {
			t.Errorf("%s: %v, want %s", name, err, c.code)
		}
	}
}

func TestAWorkbookWithADamagedSheetIsRefusedAndNotReadInPart(t *testing.T) {
	file := workbook(t)
	file[bytes.Index(file, []byte("xl/worksheets/sheet1.xml"))+200] ^= 0xff
	if _, err := convert(t.Context(), "a.xlsx", file); !errors.Is(err, errDamaged) {
		t.Error(err)
	}
}

// The fuzzers go round readSafely, so that a panic of ours shows.
func fuzzed(t *testing.T, name string, data []byte) {
	d := new(Document)
	err := d.read(t.Context(), name, data)
	if _, refused := errors.AsType[*Refusal](err); err != nil && !refused {
		t.Errorf("an error without a cause: %v", err)
	}
	for _, s := range d.Sections {
		if s.Text == "" || strings.ToValidUTF8(s.Text, "") != s.Text || strings.ContainsAny(s.Text, "\x00\r") {
			t.Errorf("the section %q", s.Text)
		}
	}
}

func FuzzWord(f *testing.F) {
	f.Add(contract, wordStyles, wordLists)
	f.Fuzz(func(t *testing.T, body, styles, lists string) { fuzzed(t, "a.docx", docx(body, styles, lists)) })
}

func FuzzSlides(f *testing.F) {
	f.Add(slideOrder, "a</a:t><a:tr><a:tc><a:p><a:t>b</a:t></a:p></a:tc></a:tr><a:t>")
	f.Fuzz(func(t *testing.T, order, text string) { fuzzed(t, "a.pptx", pptx(order, text)) })
}

func FuzzAnyFile(f *testing.F) {
	for _, seed := range [][]byte{picture(), []byte("a;b\r\n1;\xfc"), []byte("\xff\xfea\x00"), []byte("RIFF\x00\x00\x00\x00WEBPVP8 "), docx(contract, wordStyles, wordLists)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) { fuzzed(t, "a.csv", data) })
}
