package dialect

import (
	"bytes"
	"cmp"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Operation is what a request asks for.
type Operation int

// The operations.
const (
	Generate Operation = iota
	Count
	Embed
	Draw // or edit an image
	Speak
	Transcribe
	Moderate
	Converse // in realtime
	Keep     // a file or a batch, at the provider
)

// Compact is the Method of a request that has OpenAI shorten a Responses history.
const Compact = "compact"

// DefaultWebSearches is the number of searches assumed for a request that does not cap them.
const DefaultWebSearches = 10

// Request is a caller's request as policy sees it. The gateway sets the first group of fields and
// Caller.Inspect the rest.
type Request struct {
	Operation Operation
	Body      jsondoc.Value
	Header    http.Header
	Query     string
	Method    string // Gemini: what follows the colon; there the gateway sets Model and Stream too. Or Compact
	Provider  string // the one that the URL names, if any
	// LostReasoning says that the gateway has taken signed reasoning out of the history.
	LostReasoning bool
	Form          *Form // nil unless Body stands for a multipart form

	Model     string
	Stream    bool
	MaxOutput int64    // 0 if there is no limit; the largest, if several fields give one
	Choices   int64    // at least 1
	Tools     []string // names of functions, and types of provider-side tools
	Features  Features

	Media      int64 // parts whose tokens their bytes do not bound: images, files, audio
	MediaBytes int64 // of those that are inline, as they stand in the body
	Unbounded  bool  // the provider adds input that the body does not show
	Draws      bool  // a provider-side tool may make images
	Speaks     bool  // the answer is to be audio

	WritesCache, WritesCacheLong bool
	WebSearches                  int64 // the most that the request allows
	ServiceTier, Geography       string

	Background  bool     // the provider is to work on after the call has ended
	Stored      bool     // the answer is to be kept, so that later requests can name it
	References  []string // provider-side ids that the request names
	OtherModels []string // further models that the provider would use
	Fallbacks   []Fallback
	Advisors    []Advisor
	EndUser     string
}

// A Fallback is a model that the provider may try by itself, in place of the request's.
type Fallback struct {
	Model       string
	MaxOutput   int64  // 0 for the request's
	ServiceTier string // empty for the request's
}

// An Advisor is a model that the request's own may consult, at the provider.
type Advisor struct {
	Model     string
	MaxUses   int64 // 0 if there is no limit
	MaxOutput int64 // of one use; likewise
	Caches    bool  // its prompt is written to a cache
}

// A Form is what policy knows of the files in a multipart request.
type Form struct {
	Files int64
	// The length of its recording: as the file says or its size suggests, and at most.
	Seconds, MostSeconds int64
}

// AddMedia counts one part of the given kind. Its source is inline data, or a URL.
func (r *Request) AddMedia(kind Features, source jsondoc.Text) {
	r.Features |= kind
	r.Media++
	// Callers send documents and video as images too, which a translation passes on as what they are.
	remote := bytes.HasPrefix(source, []byte("http"))
	if kind == FeatureVision && (remote || bytes.HasPrefix(source, []byte("data:"))) {
		r.Unbounded = r.Unbounded || FileAt(source, "image/jpeg").Feature() != FeatureVision
	}
	if !remote {
		r.MediaBytes += int64(len(source))
	}
}

// NameEndUser takes as the end user's name the first of ids that is neither null nor empty. What is not a
// string, such as a customer's number, stands as its JSON, so that an erasure can find the call.
func (r *Request) NameEndUser(ids ...jsondoc.Value) {
	for _, id := range ids {
		if id.Kind() == jsondoc.String {
			r.EndUser = cmp.Or(r.EndUser, id.Str())
		} else if id.Present() {
			r.EndUser = cmp.Or(r.EndUser, string(id.Raw()))
		}
	}
}

// AddReference records a provider-side id, if id is one. What it stands for is of unknown size.
func (r *Request) AddReference(id jsondoc.Value) {
	if len(id.Text()) > 0 {
		r.References = append(r.References, id.Str())
		r.Unbounded = true
	}
}

// AddModel records a further model, if name is one.
func (r *Request) AddModel(name jsondoc.Value) {
	if len(name.Text()) > 0 {
		r.OtherModels = append(r.OtherModels, name.Str())
	}
}

// AddFallback records a fallback, if it names a model.
func (r *Request) AddFallback(f Fallback) {
	if f.Model != "" {
		r.OtherModels, r.Fallbacks = append(r.OtherModels, f.Model), append(r.Fallbacks, f)
	}
}

// AddAdvisor records the tool by which an advisor is consulted.
func (r *Request) AddAdvisor(tool string, a Advisor) {
	r.Tools, r.OtherModels, r.Advisors = append(r.Tools, tool), append(r.OtherModels, a.Model), append(r.Advisors, a)
}

// AddServerTool records a tool that the provider runs itself.
func (r *Request) AddServerTool(name string) {
	r.Tools = append(r.Tools, name)
	r.Unbounded = true
}

// AddWebSearch records a search tool that may run up to limit times, 0 being no limit.
func (r *Request) AddWebSearch(name string, limit int64) {
	if limit <= 0 {
		limit = DefaultWebSearches
	}
	r.AddServerTool(name)
	r.Features |= FeatureWebSearch
	r.WebSearches += limit
}

// AddFunction records a tool that the caller runs.
func (r *Request) AddFunction(name jsondoc.Value) {
	r.Tools = append(r.Tools, name.Str())
	r.Features |= FeatureTools
}

// AddCacheMark records a cache marker, if mark is one.
func (r *Request) AddCacheMark(mark jsondoc.Value) {
	if mark.Present() {
		r.Features |= FeaturePromptCaching
		r.WritesCache = true
		r.WritesCacheLong = r.WritesCacheLong || ReadCacheMark(mark) == CacheLong
	}
}

// A Field is a top-level member that policy reads.
type Field struct {
	Key      string
	Kind     jsondoc.Kind // Missing allows any
	Required bool
}

// CheckFields refuses a body in which one of the fields is missing, mistyped, or spelled in another
// case, as some providers would then read what policy did not.
func CheckFields(body jsondoc.Value, fields []Field) error {
	if body.Kind() != jsondoc.Object {
		return Invalid("", "the request body must be a JSON object")
	}
	var seen uint64
	for key, v := range body.Members() {
		name := key.Bytes()
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Key == string(name) })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f Field) bool { return bytes.EqualFold(name, []byte(f.Key)) })
			if i >= 0 {
				return Invalid(string(name), "%q must be spelled %q", name, fields[i].Key)
			}
			continue
		}
		if f := fields[i]; v.Present() {
			if f.Kind != jsondoc.Missing && f.Kind != v.Kind() {
				return Invalid(f.Key, "%q must be %s, not %s", f.Key, f.Kind, v.Kind())
			}
			seen |= 1 << i
		}
	}
	for i, f := range fields {
		if f.Required && seen&(1<<i) == 0 {
			return Invalid(f.Key, "%q is required", f.Key)
		}
	}
	return nil
}

// ReadCommon fills in the model and the wish for a stream, where the body holds them.
func (r *Request) ReadCommon() error {
	if r.Model = r.Body.Get("model").Str(); r.Model == "" {
		return Invalid("model", `"model" must not be empty`)
	}
	r.Choices = 1
	if r.Stream = r.Operation == Generate && r.Body.Get("stream").Bool(); r.Stream {
		r.Features |= FeatureStreaming
	}
	return nil
}

// Features is a set of abilities that a request needs.
type Features uint16

// The features.
const (
	FeatureStreaming Features = 1 << iota
	FeatureTools
	FeatureJSONMode
	FeatureStructuredOutput
	FeatureVision
	FeatureAudio
	FeaturePromptCaching
	FeatureDocuments
	FeatureReasoning
	FeatureWebSearch
	FeatureVideo
)

var featureNames = []string{
	"streaming", "tools", "json_mode", "structured_output", "vision", "audio",
	"prompt_caching", "documents", "reasoning", "web_search", "video",
}

// ParseFeature returns the feature of that name.
func ParseFeature(name string) (Features, bool) {
	if i := slices.Index(featureNames, name); i >= 0 {
		return 1 << i, true
	}
	return 0, false
}

// Has reports whether f includes all of other.
func (f Features) Has(other Features) bool { return f&other == other }

// Names iterates over the names of the features in f.
func (f Features) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i, name := range featureNames {
			if f.Has(1<<i) && !yield(name) {
				return
			}
		}
	}
}

func (f Features) String() string { return strings.Join(slices.Collect(f.Names()), ",") }

// MediaFeature returns the feature that content of a MIME type needs.
func MediaFeature(mime string) Features {
	switch class, _, _ := strings.Cut(mime, "/"); class {
	case "image":
		return FeatureVision
	case "audio":
		return FeatureAudio
	case "video":
		return FeatureVideo
	}
	return FeatureDocuments
}

// CacheMark asks the provider to cache the prompt up to and including what bears it.
type CacheMark uint8

// The lifetimes of a cached prompt.
const (
	CacheNone CacheMark = iota
	CacheShort
	CacheLong // an hour or more
)

// ReadCacheMark reads a cache_control object.
func ReadCacheMark(v jsondoc.Value) CacheMark {
	switch {
	case !v.Present():
		return CacheNone
	case v.Get("ttl").Is("1h"), v.Get("ttl").Is("12h"):
		return CacheLong
	}
	return CacheShort
}

// Write writes the member cache_control, if there is a mark.
func (m CacheMark) Write(w *jsondoc.Writer) {
	switch m {
	case CacheShort:
		w.Literal(`"cache_control":{"type":"ephemeral"}`)
	case CacheLong:
		w.Literal(`"cache_control":{"type":"ephemeral","ttl":"1h"}`)
	}
}
