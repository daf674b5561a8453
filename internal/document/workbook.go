package document

import (
	"bytes"
	"context"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/weir-gateway/weir/internal/invalid"
)

const (
	maxHeldElements = 3_000_000 // of the parts that the library holds whole: a million strings, and the styles
	// Excel itself allows 250 number formats of 255 characters. The library looks through them for every cell.
	maxFormats, maxFormatBytes = 4000, 1024
	// english is the library's default for dates too, but one that has it search all its languages for every cell.
	english = "[$-409]"
)

// readWorkbook takes the visible sheets, with each cell as Excel shows it.
func (d *Document) readWorkbook(ctx context.Context, o *office, data []byte) error {
	if err := o.surveyWorkbook(); err != nil {
		return err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		// With a lower limit for XML, the library would unpack into temporary files, unencrypted.
		UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked,
		// Excel shows its default dates in the reader's locale, and the library in America's.
		ShortDatePattern: english + "yyyy-mm-dd",
	})
	if err != nil {
		return err
	}
	defer book.Close()
	if err := prepareFormats(book); err != nil {
		return err
	}
	raiseInStrings(book)
	for _, name := range book.GetSheetList() {
		if visible, err := book.GetSheetVisible(name); err == nil && !visible {
			continue
		}
		text, err := readSheet(ctx, book, name)
		if err != nil {
			return err
		}
		if err := d.add(Section{Place{Sheet: tidy(name)}, text, columnsOf(text, '|')}); err != nil {
			return err
		}
	}
	return nil
}

// surveyWorkbook finds what the library would take gigabytes for, and the damage that it would pass over.
func (o *office) surveyWorkbook() error {
	held := 0
	for name, part := range o.parts {
		r, err := part.Open()
		if err != nil {
			return err
		}
		var c census
		if _, err := io.Copy(&c, r); err != nil {
			return err
		}
		if folder := path.Dir(name); folder != "xl/worksheets" && folder != "xl/pivotcache" {
			held += c.elements
		}
	}
	if held > maxHeldElements {
		return errIntricate
	}
	return nil
}

var plainDate = regexp.MustCompile(`^[dmyDMY]`)

// prepareFormats keeps the workbook's own number formats quick to apply, and gives a sign to amounts that only their
// colour shows to be negative.
func prepareFormats(book *excelize.File) error {
	if book.Styles == nil || book.Styles.NumFmts == nil {
		return nil
	}
	for i, f := range book.Styles.NumFmts.NumFmt {
		if i == maxFormats || len(f.FormatCode)+len(f.FormatCode16) > maxFormatBytes {
			return errIntricate
		}
		if positive, rest, _ := strings.Cut(f.FormatCode, ";[Red]"); strings.HasPrefix(rest+";", positive+";") && positive != "" {
			f.FormatCode = positive + ";-" + rest
		}
		if plainDate.MatchString(f.FormatCode) {
			f.FormatCode = english + f.FormatCode
		}
	}
	return nil
}

// raiseInStrings raises the superscripts in the shared strings, where Excel keeps the texts of all cells.
func raiseInStrings(book *excelize.File) {
	if rows, err := book.Rows(book.GetSheetName(0)); err == nil { // the library loads them only for a row
		_, _ = rows.Columns() // readSheet meets the same error
		_ = rows.Close()
	}
	if book.SharedStrings == nil {
		return
	}
	for _, text := range book.SharedStrings.SI {
		for _, run := range text.R {
			if run.T != nil && run.RPr != nil && run.RPr.VertAlign != nil && invalid.OrDefault(run.RPr.VertAlign.Val, "") == "superscript" {
				run.T.Val = raise.Replace(run.T.Val)
			}
		}
	}
}

func readSheet(ctx context.Context, book *excelize.File, name string) (string, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	var text strings.Builder
	for rows.Next() && ctx.Err() == nil {
		cells, err := rows.Columns()
		if err != nil {
			return "", err
		}
		size := text.Len()
		for _, cell := range cells {
			size += len(cell) // before they are joined: thousands may share one long string
		}
		if size > maxText {
			return "", errLong
		}
		if line := joinCells(cells); line != "" {
			text.WriteString(line + "\n")
		}
	}
	if err := rows.Error(); err != nil {
		return "", err
	}
	return tidy(text.String()), ctx.Err()
}
