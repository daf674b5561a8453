package dialect

import (
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Dropped names what a request lost or had adjusted on its way, for the log.
type Dropped []string

// What several codecs record.
const (
	ForeignReasoning = "reasoning of another provider"
	LateSystemRole   = "the role of a later system message" // its text goes as the user's
	EarlierImages    = "the images of earlier answers"
	SerialCalls      = "the limit of one tool call in a turn"
	limitLowered     = "output limit above the model's"
)

// Add records a name once. The caller chooses some of the names, so their number is bounded.
func (d *Dropped) Add(name string) {
	const most = 64
	if name = clip(name); len(*d) < most && !slices.Contains(*d, name) {
		*d = append(*d, name)
	}
}

func clip(name string) string {
	const longest = 128
	if len(name) > longest {
		return strings.ToValidUTF8(name[:longest], "")
	}
	return name
}

// Losses collects what a translation cannot carry: what it drops, and the first thing that it must
// refuse. Codecs go on after a refusal, which spares them an error check at every step.
type Losses struct {
	Dropped Dropped
	// Lenient has unknown fields dropped and recorded, not refused.
	Lenient bool
	err     error
}

// Abort ends the translation with err, unless it is nil or there is an earlier one.
func (l *Losses) Abort(err error) {
	if l.err == nil {
		l.err = err
	}
}

// Refuse ends the translation for want of a feature.
func (l *Losses) Refuse(feature, why string) {
	if l.err == nil {
		l.err = Unsupported(clip(feature), "%s", why)
	}
}

// RefuseForeign ends the translation at something that only the caller's dialect can express.
func (l *Losses) RefuseForeign(what string) {
	l.Refuse(what, "it has no equivalent in the API through which the model is called")
}

// Drop records a field, if it is there.
func (l *Losses) Drop(name string, v jsondoc.Value) {
	if v.Present() {
		l.Dropped.Add(name)
	}
}

// Unknown deals with a field that the codec does not know, and that so may change the meaning.
func (l *Losses) Unknown(name []byte, v jsondoc.Value) {
	switch {
	case !v.Present(), v.Kind() == jsondoc.Array && v.Zero():
	case l.Lenient:
		l.Dropped.Add(string(name))
	default:
		l.RefuseForeign(string(name))
	}
}

// Only takes every member of an object as Unknown, but for those named.
func (l *Losses) Only(object jsondoc.Value, known ...string) {
	for key, v := range object.Members() {
		if name := key.Bytes(); !slices.ContainsFunc(known, func(k string) bool { return k == string(name) }) {
			l.Unknown(name, v)
		}
	}
}

// Expect refuses a field that is there with the wrong type, which would read as empty.
func (l *Losses) Expect(name string, v jsondoc.Value, kinds ...jsondoc.Kind) {
	if v.Present() && !slices.Contains(kinds, v.Kind()) {
		l.Abort(Invalid(name, "%q must be %s, not %s", name, kinds[0], v.Kind()))
	}
}
