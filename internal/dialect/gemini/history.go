package gemini

import (
	"cmp"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

func readContent(p *dialect.Prompt, content jsondoc.Value) {
	p.Expect("contents", content, jsondoc.Object)
	p.Only(content, "role", "parts")
	role := content.Get("role")
	if role.Is("model") {
		for part := range each(content.Get("parts")) {
			readModelPart(p, part)
		}
		return
	}
	if !role.Zero() && !role.Is("user") && !role.Is("function") && !role.Is("tool") {
		p.RefuseForeign("the role " + role.Str())
	}
	var few [4]dialect.Part
	parts := few[:0]
	for v := range each(content.Get("parts")) {
		if part := readHistoryPart(p, v); part.Kind == dialect.ToolResult {
			p.AddResult(part)
		} else {
			parts = append(parts, part)
		}
	}
	p.Add(dialect.User, parts...)
}

// readModelPart restores the reasoning that a part's seal holds. A thought's own text adds nothing.
func readModelPart(p *dialect.Prompt, v jsondoc.Value) {
	var thoughts []dialect.Part
	if signature := get(v, "thoughtSignature"); !signature.Zero() {
		thoughts = p.Unseal(signature)
	}
	switch part := readHistoryPart(p, v); {
	case part.Kind == dialect.ToolCall:
		p.Restore(thoughts)
		p.Add(dialect.Assistant, part)
		return
	case v.Get("thought").Bool():
	case part.Kind == dialect.Text:
		p.Extend(part.Text) // the SDKs keep each chunk of a stream as a part
	default:
		p.Add(dialect.Assistant, part)
	}
	p.Restore(thoughts)
}

func readHistoryPart(p *dialect.Prompt, object jsondoc.Value) (part dialect.Part) {
	p.Expect("parts", object, jsondoc.Object)
	for key, v := range object.Members() {
		if !v.Present() {
			continue
		}
		switch name := camel(key); string(name) {
		case "thought", "thoughtSignature":
		case "text":
			p.Expect("text", v, jsondoc.String)
			part.Text = v.Text()
		case "inlineData":
			part = p.FilePart(&dialect.File{MIME: get(v, "mimeType").Str(), Data: dialect.StandardBase64(v.Get("data").Text())})
		case "fileData":
			part = readFileData(p, v)
		case "functionCall":
			part = dialect.Part{Kind: dialect.ToolCall, ID: v.Get("id").Str(), Name: v.Get("name").Str()}
			p.Expect("args", v.Get("args"), jsondoc.Object)
			if args := v.Get("args"); args.Kind() == jsondoc.Object {
				part.Object = args.Raw()
			}
		case "functionResponse":
			part = readResponse(p, v)
		case "mediaResolution", "partMetadata":
			p.Dropped.Add(string(name))
		default:
			p.Unknown(name, v)
		}
	}
	return part
}

func readFileData(p *dialect.Prompt, v jsondoc.Value) dialect.Part {
	uri, mime := get(v, "fileUri"), get(v, "mimeType").Str()
	f := dialect.FileAt(uri.Text(), "application/octet-stream")
	if f.MIME = cmp.Or(mime, f.MIME); isUpload(uri.Str()) {
		f.URL = nil // only Google can fetch it
	}
	return p.FilePart(f)
}

// readResponse reads a function's result: the text that a conventional wrapper holds, or else the
// whole object as text.
func readResponse(p *dialect.Prompt, v jsondoc.Value) dialect.Part {
	response := v.Get("response")
	result := dialect.Part{Kind: dialect.ToolResult, ID: v.Get("id").Str(), Name: v.Get("name").Str()}
	wrapped := response.Get("output").Or(response.Get("result")).Or(response.Get("error"))
	text := wrapped.Text()
	if wrapped.Kind() != jsondoc.String || response.Len() > 1 {
		text = jsondoc.Escape(response.Raw())
	}
	result.Failed = response.Len() == 1 && response.Get("error").Present()
	result.Content = []dialect.Part{{Text: text}}
	for part := range each(v.Get("parts")) {
		result.Content = append(result.Content, readHistoryPart(p, part))
	}
	return result
}
