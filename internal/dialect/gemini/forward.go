package gemini

import (
	"net/url"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// substitute is what Google has callers put in place of the signature of another model's call.
const substitute = "skip_thought_signature_validator"

func modelPath(t *dialect.Target, method string) string {
	return "/models/" + url.PathEscape(strings.TrimPrefix(t.Model, modelPrefix)) + ":" + method
}

func qualifiedModel(t *dialect.Target) string {
	return modelPrefix + strings.TrimPrefix(t.Model, modelPrefix)
}

func method(operation dialect.Operation, stream bool) string {
	switch {
	case operation == dialect.Count:
		return "countTokens"
	case operation == dialect.Embed:
		return "embedContent"
	case stream:
		return "streamGenerateContent"
	}
	return "generateContent"
}

// encoding returns the parameter that picks the answer's form. No other is passed on: one is a key.
func encoding(r *dialect.Request) (name, value string) {
	for pair := range strings.SplitSeq(r.Query, "&") {
		if name, value, _ = strings.Cut(pair, "="); name == "alt" || name == "$alt" || name == "%24alt" {
			value, _ = url.QueryUnescape(value) // a broken value is as good as none
			return name, value
		}
	}
	return "", ""
}

// Forward passes a request on as it came, but for the model and what other providers left in its
// history.
func (Codec) Forward(out *dialect.Outbound, patch *jsondoc.Patch, r *dialect.Request, t *dialect.Target) error {
	if out.Path = modelPath(t, method(r.Operation, r.Stream)); r.Method == batchMethod {
		out.Path = modelPath(t, batchMethod)
	}
	if name, value := encoding(r); value == "sse" && r.Stream || strings.HasPrefix(value, "json") {
		out.Path += "?" + name + "=" + url.QueryEscape(value)
	}
	request := prompted(r)
	if r.Operation == dialect.Count {
		forwardCount(out, patch, r, t)
		return nil
	}
	renameModel(patch, request, r, t)
	for inner := range each(request.Get("requests")) {
		renameModel(patch, inner, r, t)
	}
	mendSignatures(out, patch, request)
	return nil
}

// renameModel makes a model that the body repeats agree with the path.
func renameModel(patch *jsondoc.Patch, request jsondoc.Value, r *dialect.Request, t *dialect.Target) {
	if v := request.Get("model"); v.Present() && (r.OtherModels == nil || strings.TrimPrefix(v.Str(), modelPrefix) == r.Model) {
		dialect.SetModel(patch, request, qualifiedModel(t))
	}
}

// forwardCount reshapes a count for its host. Vertex wants the prompt bare; the Gemini API wants
// it wrapped, with the model, unless it is only contents.
func forwardCount(out *dialect.Outbound, patch *jsondoc.Patch, r *dialect.Request, t *dialect.Target) {
	request := prompted(r)
	wrapped, wrap := request != r.Body, !t.OnVertex() && request.Len() > 1
	if wrapped == wrap {
		renameModel(patch, request, r, t)
		mendSignatures(out, patch, request)
		return
	}
	var inner jsondoc.Patch
	mendSignatures(out, &inner, request)
	if wrap {
		dialect.SetModel(&inner, request, qualifiedModel(t))
		patch.Replace(r.Body, append(inner.Append([]byte(`{"generateContentRequest":`), request), '}'))
		return
	}
	for key, v := range request.Members() {
		if !slices.Contains(countedFields, string(camel(key))) {
			inner.DeleteMember(v)
		}
	}
	patch.Replace(r.Body, inner.Append(nil, request))
}

// countedFields are those that a count on Vertex takes.
var countedFields = []string{"contents", "systemInstruction", "tools", "generationConfig"}

func mendSignatures(out *dialect.Outbound, patch *jsondoc.Patch, request jsondoc.Value) {
	for content := range each(request.Get("contents")) {
		for part := range each(content.Get("parts")) {
			if signature := get(part, "thoughtSignature"); dialect.IsSeal(signature) {
				patch.Replace(signature, jsondoc.Quote(substitute))
				out.Dropped.Add(dialect.ForeignReasoning)
			}
		}
	}
}
