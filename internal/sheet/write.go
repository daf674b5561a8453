package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A Number is a decimal in Go's notation. The empty Number is an empty cell.
type Number string

// Int returns n as a Number.
func Int(n int64) Number { return Number(strconv.FormatInt(n, 10)) }

// A Table is what is written. Each cell is a string or a [Number].
type Table struct {
	Name    string
	Columns []string
	Rows    [][]any
}

// formula finds what a spreadsheet would run: at the start of a cell, or where one would start for
// a program that splits at another separator.
var (
	formula = regexp.MustCompile(`(^|[,;\t\r\n])([\pZ"]*[-=+@＝＋－＠])`)
	guarded = regexp.MustCompile(`(^|[,;\t\r\n])'([\pZ"]*[-=+@＝＋－＠])`)
)

func guard(text string) string   { return formula.ReplaceAllString(text, "$1'$2") }
func unguard(text string) string { return guarded.ReplaceAllString(text, "$1$2") }

// CSV writes t, with the mark by which Excel knows UTF-8. With semicolons it has decimal commas, as
// spreadsheets in most of Europe expect.
func (t *Table) CSV(semicolons bool) []byte {
	out := bytes.NewBufferString("\ufeff")
	w, spell := csv.NewWriter(out), func(n Number) string { return string(n) }
	if w.UseCRLF = true; semicolons {
		w.Comma, spell = ';', Number.withComma
	}
	records := [][]string{t.Columns}
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if number, ok := cell.(Number); ok {
				cells[i] = spell(number)
			} else {
				cells[i] = guard(fmt.Sprint(cell))
			}
		}
		records = append(records, cells)
	}
	_ = w.WriteAll(records) // a buffer cannot fail
	return out.Bytes()
}

// withComma adds a zero to such as 1,125, which could be read as a thousand and more.
func (n Number) withComma() string {
	text := strings.Replace(string(n), ".", ",", 1)
	if text != string(n) && withPoint.MatchString(text) {
		return text + "0"
	}
	return text
}

// XLSX writes a workbook with a sheet for each table. Its cells are typed, so text needs no guard.
func XLSX(tables ...*Table) ([]byte, error) {
	book := excelize.NewFile()
	defer book.Close()
	for _, t := range tables {
		if err := t.addTo(book); err != nil {
			return nil, err
		}
	}
	if err := book.DeleteSheet("Sheet1"); err != nil {
		return nil, err
	}
	out, err := book.WriteToBuffer()
	return out.Bytes(), err
}

func (t *Table) addTo(book *excelize.File) error {
	_, err := book.NewSheet(t.Name)
	bold, boldErr := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	// With this format a cell stays text even when someone edits it.
	text, textErr := book.NewStyle(&excelize.Style{NumFmt: 49})
	if err := errors.Join(err, boldErr, textErr); err != nil {
		return err
	}
	w, err := book.NewStreamWriter(t.Name)
	if err != nil {
		return err
	}
	cells := make([]any, len(t.Columns))
	for i, name := range t.Columns {
		cells[i] = excelize.Cell{StyleID: bold, Value: name}
	}
	err = errors.Join(w.SetColWidth(1, len(cells), 20), w.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}), w.SetRow("A1", cells))
	for i := 0; i < len(t.Rows) && err == nil; i++ {
		for j, cell := range t.Rows[i] {
			if number, ok := cell.(Number); !ok {
				cells[j] = excelize.Cell{StyleID: text, Value: fmt.Sprint(cell)}
			} else if cells[j] = nil; number != "" {
				cells[j], _ = strconv.ParseFloat(string(number), 64)
			}
		}
		err = w.SetRow("A"+strconv.Itoa(i+2), cells)
	}
	return errors.Join(err, w.Flush())
}
