// Command train makes the two files of the model in package names. docs/detection.md lists the sources that the
// embedded ones were made from, and their formats. Equal input gives equal files.
package main

import (
	"github.com/alecthomas/kong"
)

func main() {
	var commands struct {
		Lexicon lexiconCommand `cmd:"" help:"Condense word vectors, word statistics and name lists into the lexicon."`
		Network networkCommand `cmd:"" help:"Train the network on labelled text."`
	}
	ctx := kong.Parse(&commands, kong.Description("Train Weir's model for names."))
	ctx.FatalIfErrorf(ctx.Run())
}
