package document

import (
	"encoding/xml"
	"strconv"
	"strings"
)

// prose gathers paragraphs and tables, for which Word and PowerPoint use the same names.
type prose struct {
	out    strings.Builder
	open   []*strings.Builder // paragraphs; one in a text box lies inside another
	rows   []row              // open ones
	inText bool
	raised bool // the open run is
	size   int
}

// A row is one of a table, as far as it has been read.
type row struct {
	cells []string
	cell  []byte // the open one
	span  int    // of the open one, in columns
}

const maxColumns = 63 // Word's own limit

// skip leaves columns empty, so that the cells after them stay under their headers.
func (r *row) skip(columns int) {
	for range min(columns, maxColumns-len(r.cells)) {
		r.cells = append(r.cells, "")
	}
}

func (p *prose) start(e xml.StartElement) bool {
	switch e.Name.Local {
	case "Fallback", "tabs", "tabLst": // a second rendering of the same thing, and tab stops
		return false
	case "fld":
		return attribute(e, "type") != "slidenum"
	case "p":
		p.open = append(p.open, new(strings.Builder))
	case "tr":
		p.rows = append(p.rows, row{})
	case "t":
		p.inText = true
	case "r":
		p.raised = false
	case "rPr": // PowerPoint's; Word has an element inside it
		baseline, _ := strconv.ParseFloat(strings.TrimSuffix(attribute(e, "baseline"), "%"), 64) // or none
		p.raised = baseline > 0
	case "gridBefore":
		if r := p.row(); r != nil {
			r.skip(columns(e))
		}
	case "gridSpan":
		if r := p.row(); r != nil {
			r.span = columns(e)
		}
	case "tab", "ptab":
		p.write("\t")
	case "br", "cr":
		p.write("\n")
	case "noBreakHyphen":
		p.write("-")
	}
	return true
}

func columns(e xml.StartElement) int {
	n, _ := strconv.Atoi(attribute(e, "val")) // or none
	return n
}

func (p *prose) text(text []byte) {
	switch {
	case p.inText && p.raised:
		p.write(raise.Replace(string(text)))
	case p.inText:
		p.write(string(text))
	}
}

func (p *prose) write(text string) {
	if len(p.open) > 0 {
		p.open[len(p.open)-1].WriteString(text)
	}
}

func (p *prose) end(name string) error {
	switch name {
	case "t":
		p.inText = false
	case "p":
		return p.emit(pop(&p.open).String())
	case "tc":
		if r := p.row(); r != nil {
			r.cells, r.cell = append(r.cells, string(r.cell)), r.cell[:0]
			r.skip(r.span - 1)
			r.span = 0
		}
	case "tr":
		return p.emit(joinCells(pop(&p.rows).cells))
	}
	return nil
}

// row returns the innermost open row, or nil.
func (p *prose) row() *row {
	if len(p.rows) == 0 {
		return nil
	}
	return &p.rows[len(p.rows)-1]
}

// emit adds a line to the open cell, or else to the text.
func (p *prose) emit(line string) error {
	if strings.TrimSpace(line) == "" {
		return nil
	}
	if p.size += len(line); p.size > 2*maxText { // a table's text passes here twice
		return errLong
	}
	if r := p.row(); r != nil {
		r.cell = append(append(r.cell, ' '), line...)
	} else {
		p.out.WriteString(line + "\n")
	}
	return nil
}

// take returns the text so far, and begins anew.
func (p *prose) take() string {
	defer p.out.Reset()
	return p.out.String()
}

// joinCells writes a row as one line. Empty cells before a filled one keep their places.
func joinCells(cells []string) string {
	filled := 0
	for i, cell := range cells {
		if cells[i] = strings.Join(strings.Fields(cell), " "); cells[i] != "" {
			filled = i + 1
		}
	}
	return strings.Join(cells[:filled], " | ")
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
