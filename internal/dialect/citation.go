package dialect

import "unicode/utf8"

// A Citation names a web page that a block of text draws on.
type Citation struct {
	URL, Title, Quote string
	Start, End        int64 // in characters; both 0 for the whole block
}

// Cite adds a citation, if the block is open text and there is a URL.
func (b *Block) Cite(c Citation) {
	if b != nil && b.Kind == Text && !b.Closed && c.URL != "" && len(b.Citations) < lookBack {
		b.Citations = append(b.Citations, c)
	}
}

// Spans returns the citations of a block that starts at offset, each with its start and end.
func (b *Block) Spans(offset int64) (citations []Citation) {
	if len(b.Citations) == 0 {
		return nil
	}
	length := b.characters()
	for _, c := range b.Citations {
		if c.End == 0 {
			c.End = length - b.lead
		}
		c.Start, c.End = offset+b.lead+c.Start, offset+b.lead+c.End
		citations = append(citations, c)
	}
	return citations
}

func (b *Block) characters() int64 { return int64(utf8.RuneCountInString(b.Text.String())) }

// Citations returns all citations, with their places in the whole text.
func (c *Choice) Citations() (citations []Citation) {
	offset, measured := int64(0), 0
	for i := range c.Blocks {
		if len(c.Blocks[i].Citations) == 0 {
			continue
		}
		for ; measured < i; measured++ {
			if b := &c.Blocks[measured]; b.Kind == Text {
				offset += b.characters()
			}
		}
		citations = append(citations, c.Blocks[i].Spans(offset)...)
	}
	return citations
}
