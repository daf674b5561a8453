package document

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weir-gateway/weir/internal/document/sample"
)

// BenchmarkLedger reads 10,000 rows, each with a text, a date and an amount.
func BenchmarkLedger(b *testing.B) {
	book := excelize.NewFile()
	date, dateErr := book.NewStyle(&excelize.Style{NumFmt: 14})
	money, moneyErr := book.NewStyle(&excelize.Style{NumFmt: 4})
	err := errors.Join(dateErr, moneyErr, book.SetColStyle("Sheet1", "B", date), book.SetColStyle("Sheet1", "C", money))
	for row := 1; row <= 10_000 && err == nil; row++ {
		err = book.SetSheetRow("Sheet1", fmt.Sprint("A", row), &[]any{fmt.Sprint("Beleg ", row), 46_000 + row/30, float64(row) * 1.37})
	}
	var file bytes.Buffer
	if err := errors.Join(err, book.Write(&file)); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := convert(b.Context(), "a.xlsx", file.Bytes()); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkAmounts reads a PDF of 60 pages, each with 500 numbers that might be raised.
func BenchmarkAmounts(b *testing.B) {
	page := strings.Repeat(strings.Repeat("12.345,67 ", 10)+"\n", 50)
	file := sample.PDF(slices.Repeat([]string{page}, 60)...)
	for b.Loop() {
		if _, err := convert(b.Context(), "a.pdf", file); err != nil {
			b.Fatal(err)
		}
	}
}
