package anthropic

import (
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// FilesHeader returns the header with which Weir itself calls the Files API.
func FilesHeader() http.Header { return http.Header{betaHeader: {"files-api-2025-04-14"}} }

// betas iterates over a request's beta flags.
func betas(header http.Header) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, line := range header[betaHeader] {
			for flag := range strings.SplitSeq(line, ",") {
				if flag = strings.TrimSpace(flag); flag != "" && !yield(flag) {
					return
				}
			}
		}
	}
}

// Vertex refuses flags and fields that it does not know. These are the flags that it does, without
// their dates, and the fields that it takes with them or without.
var (
	vertexBetas = []string{
		"claude-code", "compact", "computer-use", "context-1m", "context-management", "effort",
		"fine-grained-tool-streaming", "interleaved-thinking", "output-128k", "structured-outputs",
		"token-efficient-tools", "tool-search-tool", "web-search",
	}
	vertexFields = []string{
		"anthropic_version", "cache_control", "context_management", "max_tokens", "messages", "metadata",
		"model", "output_config", "output_format", "stop_sequences", "stream", "system", "temperature",
		"thinking", "tool_choice", "tools", "top_k", "top_p",
	}
)

// knownBetas are the flags that bring no field which ReadPrompt does not know.
var knownBetas = append([]string{
	"advanced-tool-use", "extended-cache-ttl", "fast-mode", "files-api", "mid-conversation-tool-changes",
	"oauth", "pdfs", "per-turn-control", "prompt-caching", "task-budgets", "thinking-token-count", "token-counting",
}, vertexBetas...)

// binding reports whether to lose a field would change the answer, or where it is made.
func binding(key []byte, v jsondoc.Value) bool {
	switch string(key) {
	case "container", "mcp_servers", "compaction", "inference_geo":
		return !v.Zero() && !v.Is("global")
	}
	return false
}

func undated(flag string) string {
	return strings.TrimRight(flag[:max(0, len(flag)-len("2025-01-01"))], "-")
}

// forwardToVertex moves the model into the path, and removes unknown flags together with the
// unknown fields that they go with: either alone gives a 400.
func forwardToVertex(out *dialect.Outbound, patch *jsondoc.Patch, r *dialect.Request, t *dialect.Target) error {
	var kept []string
	for flag := range betas(r.Header) {
		if slices.Contains(vertexBetas, undated(flag)) {
			kept = append(kept, flag)
		} else {
			out.Dropped.Add("anthropic-beta: " + flag)
		}
	}
	if len(kept) > 0 {
		out.Header = http.Header{betaHeader: {strings.Join(kept, ",")}}
	}
	for key, v := range r.Body.Members() {
		switch name := key.Str(); {
		case slices.Contains(vertexFields, name):
		case binding(key.Bytes(), v):
			return dialect.Unsupported(name, "Vertex AI does not offer it")
		default:
			patch.DeleteMember(v)
			out.Dropped.Add(name)
		}
	}
	if r.Operation == dialect.Count {
		dialect.SetModel(patch, r.Body, t.Model)
	} else {
		patch.Delete(r.Body, "model")
	}
	patch.Set(r.Body, "anthropic_version", []byte(vertexVersion))
	return nil
}
