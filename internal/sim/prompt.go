package sim

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

const (
	bytesPerToken  = 4
	tokensPerMedia = 256
)

var (
	plainName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	nonEmpty  = regexp.MustCompile(`(?s)^.`)
	dataURL   = regexp.MustCompile(`^data:([\w.+-]+/[\w.+-]+)(?:;[\w-]+=[\w-]+)*;base64,`)
)

// A prompt is what an answer depends on, beyond what a [Call] shows.
type prompt struct {
	tokens        int
	tools         []tool
	forced        []string   // one of these tools must be called
	open          []ToolCall // calls that await their results
	structured    bool       // the answer must be JSON
	schema        any        // and fit this, if there is one
	inputs        []string   // to embed
	dimensions    int
	showsThoughts bool
	streamType    string // if not server-sent events
}

type tool struct {
	name   string
	schema any
	custom bool // it takes free text
}

func tokens(s string) int { return (len(s) + bytesPerToken - 1) / bytesPerToken }

// hear takes in the text of one message.
func (x *exchange) hear(role, text string) {
	x.prompt.tokens += tokens(text)
	switch {
	case text == "":
	case role == "user":
		x.UserText = text
	case role == "system" || role == "developer":
		x.System = joinLines(x.System, text)
	}
}

func joinLines(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}

func (x *exchange) seeMedia() { x.prompt.tokens += tokensPerMedia }

// declare adds a tool, and reports whether its name is new.
func (x *exchange) declare(t tool, definition node) bool {
	fresh := !slices.Contains(x.Tools, t.name)
	x.Tools = append(x.Tools, t.name)
	x.prompt.tools = append(x.prompt.tools, t)
	x.prompt.tokens += tokens(definition.json())
	return fresh
}

// force obliges the model to call a tool, and reports whether it was declared.
func (x *exchange) force(name string) bool {
	x.prompt.forced = append(x.prompt.forced, name)
	return slices.Contains(x.Tools, name)
}

func (x *exchange) forceAny() { x.prompt.forced = x.Tools }

func (x *exchange) wantJSON(schema node) {
	x.prompt.structured, x.prompt.schema = true, schema.value
}

func (p *prompt) tool(name string) tool {
	if i := slices.IndexFunc(p.tools, func(t tool) bool { return t.name == name }); i >= 0 {
		return p.tools[i]
	}
	return tool{name: name}
}

// openCall notes an earlier tool call, and reports whether no other that is open has its id.
func (x *exchange) openCall(c ToolCall) bool {
	fresh := !slices.ContainsFunc(x.prompt.open, func(o ToolCall) bool { return o.ID == c.ID })
	x.prompt.open = append(x.prompt.open, c)
	x.prompt.tokens += tokens(c.Name + c.Arguments)
	return fresh
}

// closeCall notes a tool result, and reports whether a call was waiting for it.
func (x *exchange) closeCall(r ToolResult) bool {
	i := slices.IndexFunc(x.prompt.open, func(c ToolCall) bool {
		return c.ID == r.ID && cmp.Or(r.Name, c.Name) == c.Name
	})
	if i >= 0 {
		r.Name = x.prompt.open[i].Name
		x.prompt.open = slices.Delete(x.prompt.open, i, i+1)
	}
	x.ToolResults = append(x.ToolResults, r)
	x.prompt.tokens += tokens(r.Content)
	return i >= 0
}

// unanswered lists the ids of the calls that await their results.
func (x *exchange) unanswered() string {
	ids := make([]string, len(x.prompt.open))
	for i, c := range x.prompt.open {
		ids[i] = c.ID
	}
	return strings.Join(ids, ", ")
}

var encodeBase64 = base64.StdEncoding.EncodeToString

// decodeBase64 takes either alphabet, with or without padding.
func decodeBase64(s string) ([]byte, error) {
	s = strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(s, "=\n"))
	return base64.RawStdEncoding.DecodeString(s)
}

func checkBase64(n node) {
	if _, err := decodeBase64(n.str()); err != nil {
		n.expected("valid base64 data")
	}
}

// checkDataURL returns the media type of a base64 data URL.
func checkDataURL(n node) string {
	m := dataURL.FindStringSubmatch(n.str())
	if m == nil {
		n.expected("a base64-encoded data URL with a valid MIME type")
		return ""
	}
	checkBase64(node{n.str()[len(m[0]):], n.path, n.doc})
	return m[1]
}

func checkImageURL(n node) {
	if url := n.str(); strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://") {
		return
	}
	if !strings.HasPrefix(checkDataURL(n), "image/") {
		n.refuseAs("invalid_image_format", "Invalid MIME type. Only image types are supported.")
	}
}
