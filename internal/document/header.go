package document

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
)

const searchedRows, searchedBytes = 10, 64 << 10

// A shape is what a row near a table's top looks like.
type shape struct {
	text          string
	filled, width int // cells; the width ends at the last that is filled
	hasNumber     bool
}

var numberCell = regexp.MustCompile(`^[^\pL]*\d[^\pL]*$`)

func topRows(table string, separator rune) (rows []shape) {
	r := csv.NewReader(strings.NewReader(table[:min(len(table), searchedBytes)]))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes = separator, -1, true
	for range searchedRows {
		start := r.InputOffset()
		cells, _ := r.Read() // at the end there are none
		row := shape{text: strings.Trim(table[start:r.InputOffset()], "\n"), hasNumber: slices.ContainsFunc(cells, numberCell.MatchString)}
		for i, cell := range cells {
			if strings.TrimSpace(cell) != "" {
				row.filled, row.width = row.filled+1, i+1
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// separatorOf returns the mark that parts the most rows. A comma must lead clearly, since names and amounts hold it too.
func separatorOf(table string) (best rune) {
	most := -1
	for _, separator := range "\t;|," {
		parted := len(slices.DeleteFunc(topRows(table, separator), func(row shape) bool { return row.width < 2 }))
		if separator == ',' {
			parted = (parted + 1) / 2
		}
		if parted > most {
			best, most = separator, parted
		}
	}
	return best
}

// columnsOf returns a table's header: the first row that is nearly as full as any, since titles may stand above it and
// a column may have no name. A row that ends early is a title if the fullest, having no number, can be the header.
func columnsOf(table string, separator rune) string {
	rows := topRows(table, separator)
	fullest := slices.MaxFunc(rows, func(a, b shape) int { return a.filled - b.filled })
	rows = slices.DeleteFunc(rows, func(row shape) bool { return row.filled == 0 })
	for i, row := range rows {
		if row.width > 1 && row.filled >= (2*fullest.filled+1)/3 && (row.width >= fullest.width || fullest.hasNumber) && !isTitle(row, rows[i+1:]) {
			return row.text
		}
	}
	return ""
}

// isTitle reports whether a fuller row of words stands between this one and the numbers.
func isTitle(row shape, below []shape) bool {
	return len(below) > 1 && below[0].filled > row.filled && !below[0].hasNumber && below[1].hasNumber
}
