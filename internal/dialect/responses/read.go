package responses

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadAnswer reads a response.
func (Codec) ReadAnswer(a *dialect.Answer, body jsondoc.Value) {
	if body.Get("output").Kind() != jsondoc.Array {
		a.Failure = dialect.FailureIn(body)
		return
	}
	if readResponse(a, body); a.Failure != nil {
		a.Failure.Message = cmp.Or(a.Failure.Message, "the response failed")
	}
}

// ReadEvent reads one event of a stream. Each output item becomes one block.
func (Codec) ReadEvent(a *dialect.Answer, e *dialect.Event) {
	v := e.JSON
	switch key := dialect.Amount(v.Get("output_index")); string(v.Get("type").Bytes()) {
	case "response.output_text.delta":
		blockAt(a, key, dialect.Text).Append(v.Get("delta").Text())
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		blockAt(a, key, dialect.Reasoning).Append(v.Get("delta").Text())
	case "response.function_call_arguments.delta", "response.custom_tool_call_input.delta":
		a.Find(key).Append(v.Get("delta").Text())
	case "response.refusal.delta":
		refuse(blockAt(a, key, dialect.Text), v.Get("delta").Text())
	case "response.reasoning_summary_part.added":
		if b := a.Find(key); b != nil && len(b.Text) > 0 {
			b.Append(dialect.Paragraph)
		}
	case "response.output_item.added":
		openItem(a, key, v.Get("item"))
	case "response.output_item.done":
		closeItem(a, key, v.Get("item"))
	case "response.created", "response.queued", "response.in_progress":
		identify(a, v.Get("response"))
	case "response.completed", "response.incomplete", "response.failed", "response.done":
		readResponse(a, v.Get("response"))
		a.Done = true
	default:
		if v.Get("type").Is("error") || v.Get("error").Present() {
			a.Failure = dialect.FailureIn(v)
		} else if e.IsDone() && a.Failure == nil {
			a.Failure = dialect.CutShort()
		}
	}
}

// blockAt returns the block of an item, even one that was never announced.
func blockAt(a *dialect.Answer, key int64, kind dialect.Kind) *dialect.Block {
	if b := a.Find(key); b != nil {
		return b
	}
	return a.Open(kind, key)
}

func refuse(b *dialect.Block, text jsondoc.Text) {
	if len(text) > 0 && b.Kind == dialect.Text && b.Empty() {
		b.Kind = dialect.Refusal
	}
	b.Append(text)
}

func identify(a *dialect.Answer, response jsondoc.Value) {
	if a.ID == "" {
		a.Identify(response.Get("id"), response.Get("model"))
		a.OwnIfStored(response.Get("id"))
	}
}

// readResponse reads a response in its last state, and those of its items that no event finished.
func readResponse(a *dialect.Answer, response jsondoc.Value) {
	identify(a, response)
	streamed, key := len(a.Blocks) > 0, int64(0)
	for item := range response.Get("output").Items() {
		if b := a.Find(key); !streamed || b != nil && item.Get("id").Is(b.Item) || b == nil && isNewCall(a, item) {
			closeItem(a, key, item)
		}
		key++
	}
	if usage := response.Get("usage"); !usage.Zero() {
		openai.ReadUsage(&a.Usage, usage)
		a.Metered = a.Usage.Counted()
		searches := response.Get("tool_usage").Get("web_search").Get("num_requests")
		xai := usage.Get("server_side_tool_usage_details")
		a.Usage.WebSearches = max(a.Usage.WebSearches, searches.Int(), xai.Get("web_search_calls").Int()+xai.Get("x_search_calls").Int())
	}
	readDrawings(a, response)
	a.Usage.ServiceTier = response.Get("service_tier").Str()
	switch status := response.Get("status"); {
	case !response.Get("error").Zero():
		a.Failure = dialect.FailureIn(response.Get("error"))
	case status.Is("failed"), status.Is("cancelled"):
		a.Failure = &dialect.Failure{Status: http.StatusBadGateway, Type: status.Str()}
	case response.Get("incomplete_details").Get("reason").Is("content_filter"):
		a.Stop = dialect.StopFiltered
	case status.Is("incomplete"):
		a.Stop = dialect.StopLength
	}
}

// isNewCall goes by the call's id, as some servers number and name items anew in their last event.
func isNewCall(a *dialect.Answer, item jsondoc.Value) bool {
	const most = 256 // bounds the search
	id := item.Get("call_id")
	return !id.Zero() && len(a.Blocks) < most && itemKinds[item.Get("type").Str()] == dialect.ToolCall &&
		!slices.ContainsFunc(a.Blocks, func(b dialect.Block) bool { return id.Is(b.ID) })
}

var itemKinds = map[string]dialect.Kind{
	"message":               dialect.Text,
	"reasoning":             dialect.Reasoning,
	"function_call":         dialect.ToolCall,
	"custom_tool_call":      dialect.ToolCall,
	"image_generation_call": dialect.Media,
}

func openItem(a *dialect.Answer, key int64, item jsondoc.Value) *dialect.Block {
	kind, known := itemKinds[string(item.Get("type").Bytes())]
	if !known {
		kind = dialect.Opaque
	}
	b := a.Open(kind, key)
	b.Item = item.Get("id").Str()
	if kind != dialect.Reasoning && isLookedUp(item) {
		a.Own(item.Get("id")) // so that even a stateless request can replay it unchanged
	} else {
		a.OwnIfStored(item.Get("id"))
	}
	describe(a, b, item)
	return b
}

// describe reads what is known of an item before its content, and again after it.
func describe(a *dialect.Answer, b *dialect.Block, item jsondoc.Value) {
	switch {
	case b.Kind == dialect.ToolCall && b.Name == "":
		b.ID, b.Name, b.Namespace = item.Get("call_id").Str(), item.Get("name").Str(), item.Get("namespace").Str()
		b.Custom = item.Get("type").Is("custom_tool_call")
	case isProse(b):
		b.Phase = cmp.Or(item.Get("phase").Str(), b.Phase)
	case b.Kind == dialect.Media:
		b.MIME = "image/" + cmp.Or(item.Get("output_format").Str(), "png")
	case b.Kind == dialect.Opaque:
		b.Raw = jsondoc.AppendCompact(b.Raw[:0], item.Raw())
		if a.Own(item.Get("container_id").Or(item.Get("environment").Get("container_id"))) {
			a.Usage.CodeSessions++
		}
	}
}

func closeItem(a *dialect.Answer, key int64, item jsondoc.Value) {
	b := a.Find(key)
	if b == nil || b.Closed && !item.Get("id").Zero() && !item.Get("id").Is(b.Item) {
		b = openItem(a, key, item)
	}
	if b.Closed {
		return
	}
	if describe(a, b, item); len(b.Text) == 0 && b.Kind != dialect.Opaque {
		readContent(b, item)
	}
	if b.Kind == dialect.Reasoning {
		b.Sign(item.Get("encrypted_content").Text()) // the value that came with the opening is not valid
	}
	for part := range item.Get("content").Items() {
		for annotation := range part.Get("annotations").Items() {
			b.Cite(openai.ReadCitation(annotation))
			if annotation.Get("type").Is("container_file_citation") {
				a.Own(annotation.Get("file_id"))
			}
		}
	}
	switch kind, action := item.Get("type"), item.Get("action").Get("type"); {
	case kind.Is("web_search_call") && (action.Is("search") || !action.Present()): // opening a page is free
		a.Usage.WebSearches++
	case kind.Is("file_search_call"):
		a.Usage.FileSearches++
	case b.Kind == dialect.Media && len(b.Text) > 0:
		estimateDrawing(a, item)
	}
	b.Close()
}

// readContent reads an item for which no delta came.
func readContent(b *dialect.Block, item jsondoc.Value) {
	for part := range item.Get("summary").Items() {
		if len(b.Text) > 0 {
			b.Append(dialect.Paragraph)
		}
		b.Append(part.Get("text").Text())
	}
	for part := range item.Get("content").Items() {
		b.Append(part.Get("text").Text())
		refuse(b, part.Get("refusal").Text())
	}
	b.AppendArguments(item.Get("arguments").Or(item.Get("input")).Or(item.Get("result")))
}
