package route

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/provider"
)

// The endpoints that an allow-list can name, beside [provider.NativeEndpoints]. Token counts belong to their dialect's.
const (
	Chat            = "chat"
	Responses       = "responses"
	Messages        = "messages"
	GenerateContent = "generate_content"
	Embeddings      = "embeddings"
)

var endpoints = append([]string{Chat, Responses, Messages, GenerateContent, Embeddings}, provider.NativeEndpoints...)

// maxAllowed bounds a list that every name in a request is compared with.
const maxAllowed = 1000

// Allow holds the allow-lists of a token or gateway. An absent list allows all, and an empty one
// nothing. In models and tools, * stands for any run of characters.
type Allow struct {
	Models    []string `json:"models,omitzero" doc:"Models, as name or provider/name, and profiles. Absent allows all; * is a wildcard."`
	Endpoints []string `json:"endpoints,omitzero" doc:"chat, responses, messages, generate_content, embeddings, images, audio, moderations, realtime, files, batches. Absent allows all."`
	Tools     []string `json:"tools,omitzero" doc:"Names of functions and types of provider-side tools. Absent allows all; * is a wildcard."`
}

// Validate lists the mistakes in a.
func (a *Allow) Validate() (mistakes invalid.Fields) {
	mistakes.AtMost("models", len(a.Models), maxAllowed)
	mistakes.AtMost("tools", len(a.Tools), maxAllowed)
	for i, model := range a.Models {
		mistakes.Name(invalid.Index("models", i), model)
	}
	for i, endpoint := range a.Endpoints {
		invalid.OneOf(&mistakes, invalid.Index("endpoints", i), endpoint, endpoints...)
	}
	for i, tool := range a.Tools {
		mistakes.Name(invalid.Index("tools", i), tool)
	}
	return mistakes
}

// Access is the allow-lists that a caller is under: the token's, and the gateway's.
type Access struct {
	Token, Gateway *Allow
}

// refusal names the first owner whose lists do not permit the thing.
func (a Access) refusal(kind, name string, permits func(*Allow) bool) *dialect.Error {
	owner := "token"
	if permits(a.Token) {
		if owner = "gateway"; permits(a.Gateway) {
			return nil
		}
	}
	return &dialect.Error{Status: http.StatusForbidden, Code: "forbidden", Message: fmt.Sprintf("The %s's allow-list does not include the %s %.255q.", owner, kind, name)}
}

// Endpoint refuses an endpoint that is not allowed.
func (a Access) Endpoint(name string) *dialect.Error {
	return a.refusal("endpoint", name, func(l *Allow) bool { return listed(l.Endpoints, name) })
}

// Tools refuses the first tool that is not allowed.
func (a Access) Tools(names []string) *dialect.Error {
	for _, name := range names {
		if err := a.refusal("tool", name, func(l *Allow) bool { return listed(l.Tools, name) }); err != nil {
			return err
		}
	}
	return nil
}

// Model refuses a provider's model unless it is allowed, or the profile that chose it is.
func (a Access) Model(vendor, model, profile string) *dialect.Error {
	return a.refusal("model", model, func(l *Allow) bool {
		return l.Models == nil || slices.ContainsFunc(l.Models, func(pattern string) bool {
			// "openai/*" must not admit the models that OpenRouter calls openai/….
			if first, rest, ok := strings.Cut(pattern, "/"); ok && (first == "*" || provider.Find(first) != nil) {
				return matches(first, vendor) && (matches(rest, model) || pattern == model) // the latter for openrouter/auto
			}
			return matches(pattern, model) || profile != "" && matches(pattern, profile)
		})
	})
}

func listed(patterns []string, name string) bool {
	return patterns == nil || slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
}

// matches differs from path.Match in that a star also crosses the slashes in model names.
func matches(pattern, name string) bool {
	head, tail, wild := strings.Cut(pattern, "*")
	name, ok := strings.CutPrefix(name, head)
	if !ok || !wild {
		return ok && name == ""
	}
	for {
		var middle string
		if middle, tail, wild = strings.Cut(tail, "*"); !wild {
			return strings.HasSuffix(name, middle)
		}
		if _, name, ok = strings.Cut(name, middle); !ok {
			return false
		}
	}
}
