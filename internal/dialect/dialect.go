// Package dialect holds what Weir's wire formats have in common: a request as policy sees it, one
// neutral form for prompts and one for answers, and the Exchange that carries an attempt from a
// caller's dialect to a provider's and back. Each sub-package is the codec of one format.
//
// Nothing here does I/O, equal input gives equal bytes, and long strings are never decoded.
package dialect

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Name identifies a wire format.
type Name string

// The wire formats.
const (
	Chat      Name = "chat"
	Responses Name = "responses"
	Anthropic Name = "anthropic"
	Gemini    Name = "gemini"
	Bedrock   Name = "bedrock"
	// Native is any of the formats that are never translated: images, audio, moderation and realtime.
	Native Name = "native"
)

// A Caller is a dialect in which Weir can be called.
type Caller interface {
	Name() Name
	// Inspect fills in what policy reads from a request's body, or returns an *Error.
	Inspect(r *Request) error
	// ReadPrompt reads an inspected request that is to be translated, and reports trouble in p.
	ReadPrompt(p *Prompt, r *Request, t *Target)
	// NewRenderer returns what writes a as the answer to r. It keeps nothing of r.
	NewRenderer(r *Request, a *Answer) Renderer

	AppendError(dst []byte, e *Error) []byte
	AppendModels(dst []byte, models []ModelInfo) []byte
	AppendModel(dst []byte, m ModelInfo) []byte
	AppendCount(dst []byte, tokens int64) []byte
}

// A Provider is a dialect in which Weir calls models.
type Provider interface {
	Name() Name
	// Rules says what t demands of a translated request, and WritePrompt writes one that obeys.
	Rules(p *Prompt, t *Target) Rules
	WritePrompt(out *Outbound, p *Prompt, t *Target)
	// ReadAnswer reads a whole answer into a, and ReadEvent one event of a stream. Both copy what
	// they keep, and report trouble in a.Failure.
	ReadAnswer(a *Answer, body jsondoc.Value)
	ReadEvent(a *Answer, e *Event)
	// ReadModels reads one page of a model list. nextQuery fetches the next, if there is one.
	ReadModels(body jsondoc.Value) (models []ModelInfo, nextQuery string)
}

// A Forwarder is a Provider that is a Caller too, and so can pass a request on as it came.
type Forwarder interface {
	// Forward sets the path and headers of out, and adds to patch the few edits that t needs.
	Forward(out *Outbound, patch *jsondoc.Patch, r *Request, t *Target) error
}

// A Refitter is a Forwarder whose models differ in the settings that they take.
type Refitter interface {
	// Refit adds to patch what a request that was written for another model needs at t.
	Refit(out *Outbound, patch *jsondoc.Patch, r *Request, t *Target)
}

// A Counter is a Provider that can count a prompt's tokens.
type Counter interface {
	Counts(t *Target) bool
	// ReadCount returns the number in the provider's answer.
	ReadCount(body jsondoc.Value) jsondoc.Value
}

// Target is where one attempt goes.
type Target struct {
	Vendor    string // the provider's name in the configuration, which picks its quirks
	Model     string
	KnownAs   string // the model's usual name, where Model is a deployment or an ARN
	MaxOutput int64  // the model's ceiling, 0 if unknown
	MaxAnswer int    // the most bytes of a stream to hold; 0 means DefaultMaxAnswer
	AnswerID  string // unique to the request: the seed of the ids that Weir makes
	Now       time.Time
	// Substitute says that a rule, profile or fallback chose the model, and not the caller.
	Substitute bool
	// Recall returns the Data of those of the caller's notes that exist. It may be nil.
	Recall func(keys []string) (map[string][]byte, error)
}

// DefaultMaxAnswer is the default of Target.MaxAnswer.
const DefaultMaxAnswer = 64 << 20

// Lineage returns the name that tells the model's generation.
func (t *Target) Lineage() string { return cmp.Or(t.KnownAs, t.Model) }

// maxRecalled bounds what notes can add to one request.
const maxRecalled = 32 << 20

// Notes recalls the notes with those keys, and refuses more than a request may draw on.
func (t *Target) Notes(keys []string) (map[string][]byte, error) {
	if len(keys) == 0 || t.Recall == nil {
		return nil, nil
	}
	notes, err := t.Recall(slices.Compact(slices.Sorted(slices.Values(keys))))
	if err != nil {
		return nil, fmt.Errorf("recalling notes: %w", err)
	}
	size := 0
	for _, note := range notes {
		size += len(note)
	}
	if size > maxRecalled {
		return nil, Invalid("", "the earlier answers that the request refers to exceed %d MiB; shorten the history", maxRecalled>>20)
	}
	return notes, nil
}

// OnVertex reports whether the model is served by Vertex AI.
func (t *Target) OnVertex() bool { return t.Vendor == "vertex" }

// Outbound is a request ready for a provider, but for its host and credential.
type Outbound struct {
	Path    string      // follows the provider's base URL; escaped, with its query
	Body    []byte      // built in the scratch buffer, or the caller's own bytes
	Content *Content    // if not nil, it is sent in place of Body
	Header  http.Header // may be nil, and may be shared: copy from it, never change it
	Dropped Dropped
	// MendAnswer, unless nil, edits a native answer or event where the provider strays from the dialect.
	MendAnswer func(patch *jsondoc.Patch, answer jsondoc.Value)
}

// Content is a body that is read while it is sent.
type Content struct {
	Type   string
	Length int64
	Open   func() io.Reader // reads it from its start
}

// ModelInfo is one entry of a model list.
type ModelInfo struct {
	ID, Owner     string
	Created       time.Time
	ContextWindow int64 // 0 if unknown
	MaxOutput     int64 // 0 if unknown
	Embeds        bool
}

// A Note is state that outlives a request, which the gateway keeps for the caller.
type Note struct {
	Key     string
	Data    []byte
	Object  bool // Key is a provider-side id that the caller now owns
	Content bool // Data holds text of the answer, not only signatures
}
