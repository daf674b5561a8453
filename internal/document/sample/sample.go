// Package sample writes small documents, for tests and benchmarks.
package sample

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// Scan stands for a page that is one picture.
const Scan = "\x00scan"

// PDF returns a PDF with one page for each text, whose lines it keeps. What stands between two ^ is a superscript.
func PDF(pages ...string) []byte {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"}
	var kids strings.Builder
	for _, page := range pages {
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		_, _ = w.Write(draw(page)) // into memory
		_ = w.Close()
		objects = append(objects, fmt.Sprintf("<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream", packed.Len(), &packed))
		objects = append(objects, fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F1 3 0 R >> >> /Contents %d 0 R >>", len(objects)))
		fmt.Fprintf(&kids, "%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", &kids, len(pages))

	file, table := []byte("%PDF-1.4\n"), fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, len(file))
}

func draw(page string) (content []byte) {
	page, scanned := strings.CutPrefix(page, Scan)
	if scanned {
		content = []byte("q 595 0 0 842 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q\n")
	}
	content = append(content, "BT /F1 10 Tf 14 TL 56 790 Td\n"...)
	for line := range strings.Lines(page) {
		encoded, _ := charmap.Windows1252.NewEncoder().String(strings.TrimSuffix(line, "\n")) // other letters end the line
		for i, run := range strings.Split(encoded, "^") {
			content = fmt.Appendf(content, [...]string{"<%x> Tj ", "/F1 7 Tf 4 Ts <%x> Tj /F1 10 Tf 0 Ts "}[i%2], run)
		}
		content = append(content, "T*\n"...)
	}
	return append(content, "ET"...)
}

// Zip returns an archive of names, each followed by its content.
func Zip(namesAndContents ...string) []byte {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for i := 0; i < len(namesAndContents); i += 2 {
		part, _ := archive.Create(namesAndContents[i]) // into memory
		_, _ = part.Write([]byte(namesAndContents[i+1]))
	}
	_ = archive.Close()
	return b.Bytes()
}
