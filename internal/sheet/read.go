// Package sheet reads tables as spreadsheets save them, and writes tables in which text stays text.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weir-gateway/weir/internal/invalid"
)

const (
	maxPreamble = 20 // rows of titles above the header
	// The European Central Bank's rates of all years have 42 columns and 7,000 rows.
	maxColumns, maxRows = 250, 50_000
)

// A Sheet is a CSV file from its header on, without its empty rows.
type Sheet struct {
	Columns []string // in lower case, with _ between words
	Rows    []Row

	separator rune
}

// A Row has its trimmed cells, up to the last that is filled.
type Row struct {
	Line  int
	Cells []string
}

// Read finds the header, which is the first row that names all the required columns, with whichever
// separator. aliases gives other names for columns. Its errors are [invalid.Fields].
func Read(data []byte, aliases map[string]string, required ...string) (*Sheet, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, invalid.Error("", "this is a workbook; save it as CSV")
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if err != nil {
		return nil, invalid.Error("", "save the file as UTF-8: %v", err)
	}
	if strings.Count(text, "\x00") > len(text)/4 {
		return nil, invalid.Error("", "the file is not UTF-8 text, and may be UTF-16 without a byte order mark; save it as CSV UTF-8")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for _, separator := range ",;\t|" {
		r := csv.NewReader(strings.NewReader(text))
		r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
		for range maxPreamble {
			cells, _ := r.Read() // at the end there are none
			if cells = filled(cells); len(cells) > maxColumns {
				return nil, invalid.Error("", "the file has more than %d columns", maxColumns)
			}
			s := &Sheet{Columns: columnNames(cells, aliases), separator: separator}
			if !slices.ContainsFunc(required, func(name string) bool { return !slices.Contains(s.Columns, name) }) {
				r.LazyQuotes = false // from here on a stray quote would swallow rows
				return s, s.readRows(r, required)
			}
		}
	}
	return nil, invalid.Error("", "the file has no header row with the columns %s", strings.Join(required, ", "))
}

// filled drops the empty cells at a row's end, of which a spreadsheet may write thousands.
func filled(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

var betweenWords = regexp.MustCompile(`[\pZ\s_-]+`)

func columnNames(cells []string, aliases map[string]string) []string {
	for i, cell := range cells {
		cells[i] = betweenWords.ReplaceAllString(strings.ToLower(strings.TrimSpace(cell)), "_")
		if name, ok := aliases[cells[i]]; ok {
			cells[i] = name
		}
	}
	return cells
}

func (s *Sheet) readRows(r *csv.Reader, required []string) error {
	for i, name := range s.Columns {
		if name != "" && slices.Index(s.Columns, name) < i {
			return invalid.Error("", "the header names the column %.64q twice", name)
		}
	}
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return invalid.Error("", "%v", err)
		}
		row := Row{Cells: slices.Clone(filled(cells))}
		row.Line, _ = r.FieldPos(0)
		for i, cell := range row.Cells {
			if cell = strings.TrimSpace(unguard(cell)); cell != "" && (i >= len(s.Columns) || s.Columns[i] == "") {
				return invalid.Error(row.Place(""), "%.64q stands in a column that has no name; a number with a decimal comma needs quotes, or semicolons between the columns", cell)
			}
			if strings.Contains(cell, "\ufffd") && slices.Contains(required, s.Columns[i]) { // in a remark it does no harm
				return invalid.Error(row.Place(s.Columns[i]), "%.64q is not UTF-8; save the file as CSV UTF-8", cell)
			}
			row.Cells[i] = cell
		}
		if len(row.Cells) > 0 {
			s.Rows = append(s.Rows, row)
		}
		if len(s.Rows) > maxRows {
			return invalid.Error("", "the file has more than %d rows", maxRows)
		}
	}
}
