package openai

import "github.com/weir-gateway/weir/internal/dialect"

// quirks are the ways in which a vendor's chat completions differ. The zero value suits a server
// of which nothing is known.
type quirks struct {
	callIDs         dialect.IDRule
	noStreamOptions bool // it refuses stream_options, and reports usage unasked
	onlyMaxTokens   bool // it refuses max_completion_tokens
}

var vendors = map[string]quirks{
	"openai":  {callIDs: dialect.IDRule{Max: 40}},
	"azure":   {callIDs: dialect.IDRule{Max: 40}},
	"mistral": {callIDs: dialect.IDRule{Exact: 9}, noStreamOptions: true, onlyMaxTokens: true},
}
