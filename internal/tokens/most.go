package tokens

import "github.com/weir-gateway/weir/internal/jsondoc"

// What a chat template may write around the things that it renders, in tokens.
const (
	perMessage = 4 // or part of one
	perValue   = 2 // or key, in a schema or other JSON that the model reads
)

// proMode is allowed for the input that OpenAI's pro mode adds: 1,500 tokens were seen on a short prompt.
const proMode = 2000

// AtMost returns an upper bound on the tokens that the provider counts for the text of body: its
// messages, tools and schemas, and Overhead. The caller adds media, and whatever the provider brings
// in itself, such as stored state and the definitions and results of its own tools.
func AtMost(model string, body jsondoc.Value) int64 {
	f, u := familyOf(model), upper{}
	if f.vocabulary != nil {
		u.tokenizer = f.vocabulary.tokenizer()
	}
	for key, v := range body.Members() {
		if !isSetting(key, v) {
			u.member(key, v)
		}
	}
	overhead := f.overhead(u.hasTools)
	for fallback := range body.Get("models").Items() { // OpenRouter may answer with any of them
		overhead = max(overhead, Overhead(fallback.Str(), u.hasTools))
	}
	if body.Get("reasoning").Get("mode").Is("pro") {
		overhead += proMode
	}
	return u.total + overhead
}

// isSetting reports whether a member of the request stays out of the prompt. Unknown ones may not.
func isSetting(key, v jsondoc.Value) bool {
	switch string(key.Bytes()) {
	case "model", "metadata", "user", "stream_options", "stop", "stop_sequences", "include", "service_tier",
		"prompt_cache_key", "safety_identifier", "safetySettings", "encoding_format", "logit_bias":
		return true
	}
	return v.Kind() < jsondoc.String
}

// upper adds up an upper bound.
type upper struct {
	tokenizer *tokenizer // without one, each byte may be a token
	total     int64
	hasTools  bool
}

// content adds messages or their parts, of which the model reads the values but not the JSON.
func (u *upper) content(v jsondoc.Value) {
	switch v.Kind() {
	case jsondoc.Array:
		for item := range v.Items() {
			u.content(item)
		}
	case jsondoc.Object:
		u.total += perMessage
		for key, member := range v.Members() {
			if !isMedia(v, key) {
				u.member(key, member)
			}
		}
	case jsondoc.String:
		u.text(v.Bytes())
	default:
		u.total++ // a token, given by its number
	}
}

func (u *upper) member(key, v jsondoc.Value) {
	switch string(key.Bytes()) {
	case "cache_control":
	case "messages", "contents", "system", "systemInstruction", "system_instruction", "instructions", "prompt",
		"role", "content", "parts", "output", "source", "document", "image", "video", "requests", "generateContentRequest":
		u.content(v)
	case "functionResponse", "function_response", "toolResult": // may hold media
		u.content(v)
	case "type":
		u.total++
	case "input", "text": // as objects, these are a tool's arguments and the answer's format
		if v.Kind() == jsondoc.Object {
			u.field(key, v)
		} else {
			u.content(v)
		}
	default:
		u.field(key, v)
	}
}

// isMedia reports whether a member of part holds or names an image, a recording or a file.
func isMedia(part, key jsondoc.Value) bool {
	switch string(key.Bytes()) {
	case "image_url", "audio_url", "video_url", "file_url", "document_url", "input_audio", "file", "file_data", "fileData",
		"inline_data", "inlineData", "bytes":
		return true
	case "data":
		return part.Get("type").Is("base64")
	case "result":
		return part.Get("type").Is("image_generation_call")
	}
	return false
}

// field adds a member that the model may read as JSON, escapes and all, or in a notation like it.
func (u *upper) field(key, v jsondoc.Value) {
	switch string(key.Bytes()) {
	case "tools", "functions", "toolConfig", "citations", "response_format", "schema",
		"responseSchema", "response_schema", "responseJsonSchema", "response_json_schema":
		u.hasTools = u.hasTools || !v.Zero()
	}
	u.json(key)
	u.json(v)
}

func (u *upper) json(v jsondoc.Value) {
	u.total += perValue
	switch v.Kind() {
	case jsondoc.Array:
		for item := range v.Items() {
			u.json(item)
		}
	case jsondoc.Object:
		for key, member := range v.Members() {
			u.field(key, member)
		}
	case jsondoc.String:
		u.text(v.Text())
	default:
		u.text(v.Raw())
	}
}

func (u *upper) text(text []byte) {
	if u.tokenizer == nil {
		u.total += int64(len(text))
		return
	}
	for piece, whole := range pieces(text) {
		if whole {
			u.total += u.tokenizer.atMost(piece)
		} else {
			u.total += int64(len(piece))
		}
	}
}
