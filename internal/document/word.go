package document

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"strings"
)

const maxHeading = 200 // bytes; a longer one is a clause in a heading's style

// word reads a document as it looks with its tracked changes accepted, in one section for each heading.
type word struct {
	prose
	document *Document
	styles   styles
	lists    *numbering
	formats  []format // of the open paragraphs
	heading  string
	hasBody  bool // whether more than headings has come since the section began
	inBody   bool
	inRun    bool
	hidden   bool // the run is
	ticked   bool // the open check box is

	unconverted bool // it embeds another file, which Word would show as part of it
}

func (d *Document) readWord(ctx context.Context, o *office, main string) error {
	links, err := o.links(main)
	w := &word{document: d, lists: new(numbering), inBody: true}
	if err := errors.Join(err, o.decode(links.first("styles"), &w.styles), o.decode(links.first("numbering"), w.lists)); err != nil {
		return err
	}
	w.styles.index()
	w.lists.index()
	if err := cmp.Or(o.walk(ctx, main, w), w.endSection()); err != nil {
		return err
	}
	if w.unconverted {
		return unsupported("The document embeds HTML or another file that Word converts on opening. Open it in Word, save it again, and upload the new copy.")
	}
	w.inBody, w.heading = false, ""
	seen := map[string]bool{} // each section of a document may bring the same footer
	for _, part := range links.to("footnotes", "endnotes", "header", "footer") {
		if err := o.walk(ctx, part, w); err != nil {
			return err
		}
		if text := w.take(); !seen[text] {
			seen[text] = true
			if err := d.add(Section{Text: text}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *word) endSection() error {
	w.hasBody = false
	return w.document.add(Section{Place: Place{Heading: w.heading}, Text: w.take()})
}

func (w *word) start(e xml.StartElement) bool {
	value := attribute(e, "val")
	on := value != "0" && value != "false"
	switch name := e.Name.Local; name {
	case "del", "moveFrom", "pPrChange", "rPrChange", "tcPrChange", "trPrChange":
		return false
	case "p":
		w.formats, w.inRun = append(w.formats, format{}), false
	case "r":
		w.inRun, w.hidden, w.raised = true, false, false
	case "altChunk":
		w.unconverted = true
	case "vanish":
		w.hidden = w.inRun && on
	case "vertAlign":
		w.raised = w.inRun && value == "superscript"
	case "checkBox", "default", "checked": // each overrides the one before
		w.ticked = name != "checkBox" && on
	case "sym":
		if !w.hidden {
			w.write(cmp.Or(symbols[attribute(e, "font")+" "+strings.ToUpper(attribute(e, "char"))], "\ufffd"))
		}
	case "t":
		if w.hidden {
			return false
		}
	case "footnoteReference", "endnoteReference":
		w.write("[^" + attribute(e, "id") + "]")
	case "footnote", "endnote":
		if t := attribute(e, "type"); t != "" && t != "normal" { // the line above the notes
			return false
		}
		w.out.WriteString("[^" + attribute(e, "id") + "]: ")
	default:
		if len(w.formats) > 0 {
			w.formats[len(w.formats)-1].set(name, value)
		}
	}
	return w.prose.start(e)
}

// symbols are those of Word's picture fonts without which a form or an amount would read differently.
var symbols = map[string]string{
	"Wingdings F0A8": "☐", "Wingdings F06F": "☐", "Wingdings F0FE": "☒", "Wingdings F0FD": "☒", "Wingdings F078": "☒",
	"Wingdings F0FC": "✓", "Wingdings F0FB": "✗", "Wingdings F0E0": "→",
	"Symbol F06D": "µ", "Symbol F0B0": "°", "Symbol F0B1": "±", "Symbol F0B4": "×", "Symbol F02D": "-", "Symbol F0A3": "≤", "Symbol F0B3": "≥",
}

func (w *word) end(name string) error {
	switch {
	case name == "r":
		w.inRun, w.hidden, w.raised = false, false, false
	case name == "checkBox" && w.ticked:
		w.write("☒")
	case name == "checkBox":
		w.write("☐")
	}
	if name != "p" {
		return w.prose.end(name)
	}
	f, text := w.styles.resolve(pop(&w.formats)), strings.TrimSpace(pop(&w.open).String())
	if text == "" {
		return nil
	}
	text = w.lists.next(f) + text
	if !f.isHeading() || !w.inBody || len(w.open)+len(w.rows) > 0 || len(text) > maxHeading {
		w.hasBody = true
		return w.emit(text)
	}
	if w.hasBody {
		if err := w.endSection(); err != nil {
			return err
		}
	}
	w.heading = strings.Join(strings.Fields(tidy(text)), " ")
	return w.emit(text)
}
