package dialect

import "slices"

// Dropped names what a request lost or had adjusted on its way, for the log.
type Dropped []string

// Add records a name once. The caller chooses some of the names, so their size is bounded.
func (d *Dropped) Add(name string) {
	const most, longest = 64, 128
	if len(name) > longest {
		name = string([]rune(name[:longest]))
	}
	if len(*d) < most && !slices.Contains(*d, name) {
		*d = append(*d, name)
	}
}

// ForeignReasoning is recorded when a history holds reasoning that another family signed.
const ForeignReasoning = "reasoning of another provider"
