package sheet

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

// amounts returns a file's column price, or its first mistake.
func amounts(file string) string {
	s, err := Read([]byte(file), nil, "model_name", "price")
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, row := range s.Rows {
		amount, err := s.Notation("price").Amount(s.Cell(row, "price"))
		if err != nil {
			return row.Place("price") + ": " + err.Error()
		}
		all = append(all, s.Cell(row, "model_name")+"="+amount)
	}
	return strings.Join(all, " ")
}

func TestAFileReadsTheSameHoweverASpreadsheetSavedIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("model_name\tprice\r\na\t1,250\r\nb\t0,5\r\n")
	for _, file := range []string{
		"model_name,price\na,1.250\nb,0.5",
		"\ufeffmodel_name;price\r\na;1,250\r\nb;0,5\r\n",
		"sep=;\rModel Name;Price;\ra;1.250;\r;;\rb;0.5;\r",
		"Our \"new\" prices\n,\n\nprice, Model-Name\n\"$1,250\", a \n\"0,5 USD\",b\n",
		utf16,
		strings.ReplaceAll("model_name,price\na,1.250\n\nb,0.5\n", "\n", strings.Repeat(",", 16_382)+"\n"),
	} {
		if got := amounts(file); got != "a=1.250 b=0.5" {
			t.Errorf("%q gives %s", file, got)
		}
	}
	if got := amounts("model_name;price\na;1.250\nb;1.000,5\nc;1\u202f000\nd;5E-05"); got != "a=1250 b=1000.5 c=1000 d=5E-05" {
		t.Errorf("with thousands: %s", got)
	}
}

func TestWhatIsInDoubtIsRefusedWithItsLine(t *testing.T) {
	for file, want := range map[string]string{
		"model_name;price\na;2\nb;1.250":           `line 3, price: "1.250" could have a decimal mark or a thousands`,
		"model_name;price\na;0,5\nb;0.5\nc;1,250":  `line 4, price: "1,250" could have`,
		"model_name,price\na,0,5":                  `line 2: "5" stands in a column that has no name`,
		"model_name,price\na,\"1,250\"":            `line 2, price: "1,250" could have`,
		"model_name,price\na,5 €":                  `"5 €" is not a number of US dollars`,
		"model_name,price\n\"a,1\nb,2\n":           "line 2",
		"model_name,price,Price\na,1,2":            `the column "price" twice`,
		"model_name,price,note\na,1,\x9f\nb\x9f,2": "line 3, model_name: \"b\ufffd\" is not UTF-8",
		"m\x00o\x00d\x00e\x00l\x00":                "UTF-16 without a byte order mark",
		"model,price\na,1":                         "no header row with the columns model_name, price",
		"PK\x03\x04":                               "save it as CSV",
	} {
		if got := amounts(file); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", file, got, want)
		}
	}
}

func TestTheOrderOfDayAndMonthIsTakenFromTheWholeColumn(t *testing.T) {
	for dates, want := range map[string]string{
		"2027-02-01": "Feb 1", "1.2.2027 00:00": "Feb 1", "01 February 2027": "Feb 1", "01/02/2027\n13/02/2027": "Feb 1", "1-2-2027\n1-13-2027": "Jan 2",
		"01/02/2027\n02/02/2027": "one way only", "01/02/2027\n13/02/2027\n02/13/2027": "one way only",
	} {
		s, _ := Read([]byte("date\n"+dates), nil, "date")
		if date, err := s.Calendar("date").Date(s.Rows[0].Cells[0]); !strings.Contains(fmt.Sprint(date.Format("Jan 2"), err), want) {
			t.Errorf("%q starts with %v, %v", dates, date, err)
		}
	}
}

var hostile = []string{"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", `x;=cmd|' /c calc'!A1`, `x,"=1`, "007", "Küche, 2. OG"}

func TestTextStaysText(t *testing.T) {
	table := &Table{Name: "T", Columns: []string{"name", "amount"}}
	for _, text := range hostile {
		table.Rows = append(table.Rows, []any{text, Number("-1.5")})
	}
	for _, semicolons := range []bool{false, true} {
		file := table.CSV(semicolons)
		// Whichever separator a program splits at, nothing but the amounts may start like a formula.
		for cell := range strings.FieldsFuncSeq(string(file), func(r rune) bool { return strings.ContainsRune(",;\t\n", r) }) {
			if cell = strings.TrimLeft(cell, `" `); strings.IndexAny(cell, "=+-@") == 0 && !strings.HasPrefix(cell, "-1") {
				t.Errorf("%q would run", cell)
			}
		}
		back, err := Read(file, nil, "name", "amount")
		if err != nil {
			t.Fatal(err)
		}
		for i, row := range back.Rows {
			if amount, _ := back.Notation("amount").Amount(row.Cells[1]); row.Cells[0] != strings.TrimSpace(hostile[i]) || amount != "-1.5" {
				t.Errorf("%q came back as %q", hostile[i], row.Cells)
			}
		}
	}

	file, err := XLSX(table)
	book, openErr := excelize.OpenReader(bytes.NewReader(file))
	if err != nil || openErr != nil || !slices.Equal(book.GetSheetList(), []string{"T"}) {
		t.Fatal(err, openErr)
	}
	for i, text := range hostile {
		cell := fmt.Sprint("A", i+2)
		value, _ := book.GetCellValue("T", cell)
		kind, _ := book.GetCellType("T", cell)
		amountKind, _ := book.GetCellType("T", fmt.Sprint("B", i+2))
		if formula, _ := book.GetCellFormula("T", cell); value != text || formula != "" || kind != excelize.CellTypeInlineString || amountKind != excelize.CellTypeUnset {
			t.Errorf("%q became %q, of type %d and with the formula %q", text, value, kind, formula)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("title\nmodel_name;price\na;1.000,5\n\"b\nc\";'-1\n")
	f.Fuzz(func(t *testing.T, file string) {
		s, err := Read([]byte(file), nil, "model_name", "price")
		for i := 0; err == nil && i < len(s.Rows); i++ {
			cell := s.Cell(s.Rows[i], "price")
			_, _ = Count(cell)
			_, _ = s.Calendar("price").Date(cell)
			if amount, err := s.Notation("price").Amount(cell); err == nil && (strings.Contains(amount, ",") || strings.Count(amount, ".") > 1) {
				t.Errorf("%q gives %q", cell, amount)
			}
		}
	})
}

func FuzzAWrittenTableIsReadBack(f *testing.F) {
	f.Add("=1;\"a\"\n@b", int64(-1250), uint16(5), true)
	f.Fuzz(func(t *testing.T, text string, whole int64, fraction uint16, semicolons bool) {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r'") { // line ends become one kind, and ' is the guard
			return
		}
		amount := fmt.Sprintf("%d.%05d", whole, fraction)
		table := &Table{Columns: []string{"name", "amount"}, Rows: [][]any{{text, Number(amount)}}}
		back, err := Read(table.CSV(semicolons), nil, table.Columns...)
		if err != nil || len(back.Rows) != 1 {
			t.Fatalf("%+v, %v", back, err)
		}
		got, err := back.Notation("amount").Amount(back.Cell(back.Rows[0], "amount"))
		if name := back.Cell(back.Rows[0], "name"); name != strings.TrimSpace(text) || got != amount {
			t.Errorf("%q and %s came back as %q and %s, %v", text, amount, name, got, err)
		}
	})
}

func TestAGapInANumberMustGroupThousands(t *testing.T) {
	for cell, want := range map[string]string{"1 25": "", "0'5": "", "1 2500": "", "1 250": "1250", "1'250'000.5 USD": "1250000.5", "$ 25": "25"} {
		if got, _ := Notation('.').Amount(cell); got != want {
			t.Errorf("%q is read as %q", cell, got)
		}
	}
}
