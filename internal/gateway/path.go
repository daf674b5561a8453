package gateway

import (
	"net/http"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/anthropic"
	"github.com/weir-gateway/weir/internal/dialect/gemini"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/dialect/responses"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/route"
)

// An endpoint is one route of the inference API.
type endpoint struct {
	name       string // in allow-lists and the log
	caller     dialect.Caller
	operation  dialect.Operation
	method     string            // what the codec is told, where one operation has several paths
	stream     bool              // the path itself asks for a stream
	serve      func(*call) error // for a route that runs no model; nil for the others
	takesForms bool
	// inspect takes the place of the caller's for a body that need name no model. It may be nil.
	inspect func(*dialect.Request) error
}

// isMedia reports whether calls run a model that is not one of text, and are never translated.
func (e *endpoint) isMedia() bool {
	return e.operation >= dialect.Draw && e.operation <= dialect.Converse
}

// free reports whether calls cost nothing.
func (e *endpoint) free() bool { return e.serve != nil || e.operation == dialect.Count }

var (
	postEndpoints = map[string]*endpoint{
		"chat/completions":       {name: route.Chat, caller: openai.Codec{}},
		"embeddings":             {name: route.Embeddings, caller: openai.Codec{}, operation: dialect.Embed},
		"responses":              {name: route.Responses, caller: responses.Codec{}},
		"responses/input_tokens": {name: route.Responses, caller: responses.Codec{}, operation: dialect.Count},
		"responses/compact":      {name: route.Responses, caller: responses.Codec{}, method: dialect.Compact},
		"messages":               {name: route.Messages, caller: anthropic.Codec{}},
		"messages/count_tokens":  {name: route.Messages, caller: anthropic.Codec{}, operation: dialect.Count},
		"images/generations":     mediaEndpoint(provider.Images, dialect.Draw, "images/generations"),
		"images/edits":           mediaEndpoint(provider.Images, dialect.Draw, "images/edits"),
		"images/variations":      mediaEndpoint(provider.Images, dialect.Draw, "images/variations"),
		"audio/speech":           mediaEndpoint(provider.Audio, dialect.Speak, "audio/speech"),
		"audio/transcriptions":   mediaEndpoint(provider.Audio, dialect.Transcribe, "audio/transcriptions"),
		"audio/translations":     mediaEndpoint(provider.Audio, dialect.Transcribe, "audio/translations"),
		"moderations":            mediaEndpoint(provider.Moderations, dialect.Moderate, "moderations"),
	}
	geminiMethods = map[string]*endpoint{
		"generateContent":       {name: route.GenerateContent, caller: gemini.Codec{}},
		"streamGenerateContent": {name: route.GenerateContent, caller: gemini.Codec{}, stream: true},
		"countTokens":           {name: route.GenerateContent, caller: gemini.Codec{}, operation: dialect.Count},
		"embedContent":          {name: route.Embeddings, caller: gemini.Codec{}, operation: dialect.Embed},
		"batchEmbedContents":    {name: route.Embeddings, caller: gemini.Codec{}, operation: dialect.Embed},
	}
)

// A path is /v1/{tenant}/{gateway}/{compat or provider}/{rest}, taken apart.
type path struct {
	tenant, gateway string
	provider        string // empty on compat
	rest            string
	endpoint        *endpoint // never nil, so that even a refusal has a dialect
	object          string    // the model, stored response, file or batch that the path names
	method          string    // Gemini's, or what is asked of an object, or the path of an endpoint for media
	problem         *dialect.Error
	allow           string // the methods that it takes, if the request has another
}

func parsePath(r *http.Request) (p path) {
	rest, ok := strings.CutPrefix(r.URL.Path, "/v1/")
	p.tenant, rest, _ = strings.Cut(rest, "/")
	p.gateway, rest, _ = strings.Cut(rest, "/")
	p.provider, rest, _ = strings.Cut(rest, "/")
	// A base URL may end in a version, and the SDK adds its own.
	var beta bool
	for p.rest = strings.Trim(rest, "/"); ; {
		version, below, _ := strings.Cut(p.rest, "/")
		if version != "v1" && version != "v1beta" && version != "v1alpha" {
			break
		}
		p.rest, beta = below, version != "v1"
	}
	p.findEndpoint(r, beta)

	switch {
	case !ok || p.provider == "":
		p.tenant, p.problem = "", refusal(http.StatusNotFound, "tenant_not_found", "Inference URLs begin with /v1/{tenant}/{gateway}/compat or /v1/{tenant}/{gateway}/{provider}.")
	case p.provider == "compat":
		p.provider = ""
	case provider.Find(p.provider) == nil:
		p.problem = refusal(http.StatusNotFound, "not_found", "%.64q is neither compat nor a provider.", p.provider)
	}
	return p
}

func (p *path) findEndpoint(r *http.Request, beta bool) {
	first, below, _ := strings.Cut(p.rest, "/")
	methods := http.MethodPost
	colon := strings.LastIndexByte(p.rest, ':')
	switch {
	case postEndpoints[p.rest] != nil:
		p.endpoint = postEndpoints[p.rest]
		p.method = p.endpoint.method
	case colon > 0 && geminiMethods[p.rest[colon+1:]] != nil: // some SDKs omit models/ before a name with a slash
		p.object, p.method = strings.TrimPrefix(p.rest[:colon], "models/"), p.rest[colon+1:]
		p.endpoint = geminiMethods[p.method]
	case first == "models":
		methods, p.object = http.MethodGet, below
		p.endpoint = &endpoint{name: "models", caller: guessCaller(r, beta), serve: (*call).listModels}
	case p.rest == "realtime":
		methods, p.endpoint = http.MethodGet, realtimeEndpoint
	default:
		if methods = p.findObjectRoute(r); methods != "" {
			break
		}
		p.object, p.method, _ = strings.Cut(below, "/")
		if methods = storedMethods[p.method]; first == "responses" && methods != "" {
			p.endpoint = &endpoint{name: route.Responses, caller: responses.Codec{}, serve: (*call).storedResponse}
			break
		}
		p.endpoint = &endpoint{caller: guessCaller(r, beta)}
		p.problem = refusal(http.StatusNotFound, "not_found", "Weir has no endpoint %.100q.", "/"+p.rest)
		return
	}
	if methods != r.Method && !slices.Contains(strings.Split(methods, " or "), r.Method) {
		p.problem = refusal(http.StatusMethodNotAllowed, dialect.CodeInvalid, "This endpoint takes %s.", methods)
		p.allow = strings.ReplaceAll(methods, " or ", ", ")
	}
}

// guessCaller tells the dialect of a path that all of them share by what each SDK always sends.
func guessCaller(r *http.Request, beta bool) dialect.Caller {
	switch {
	case beta || r.Header["X-Goog-Api-Key"] != nil:
		return gemini.Codec{}
	case r.Header["Anthropic-Version"] != nil:
		return anthropic.Codec{}
	}
	return openai.Codec{}
}

func (p *path) check() error { return orNil(p.problem) }
