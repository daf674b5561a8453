package gemini

import (
	"cmp"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadAnswer reads a GenerateContentResponse.
func (Codec) ReadAnswer(a *dialect.Answer, body jsondoc.Value) {
	if !body.Get("candidates").Or(body.Get("promptFeedback")).Or(body.Get("usageMetadata")).Present() {
		a.Failure = dialect.FailureIn(body)
		return
	}
	readChunk(a, body)
	a.Metered = a.Usage.Prompt() > 0
}

// ReadEvent reads one chunk of a stream. None says that it is the last.
func (Codec) ReadEvent(a *dialect.Answer, e *dialect.Event) {
	readChunk(a, e.JSON)
	a.Complete = a.Stopped()
	a.Metered = a.Complete && a.Usage.Prompt() > 0
}

func readChunk(a *dialect.Answer, chunk jsondoc.Value) {
	if chunk.Get("error").Present() {
		a.Failure = dialect.FailureIn(chunk)
		return
	}
	a.Identify(chunk.Get("responseId"), chunk.Get("modelVersion"))
	for candidate := range chunk.Get("candidates").Items() {
		readCandidate(a, a.ChoiceAt(candidate.Get("index").Int()), candidate)
	}
	if chunk.Get("promptFeedback").Get("blockReason").Present() {
		a.Stop = dialect.StopFiltered
	}
	if usage := chunk.Get("usageMetadata"); usage.Get("promptTokenCount").Present() {
		readUsage(&a.Usage, usage)
	}
}

// The forms of a signature say which part it goes back on.
const (
	onCall  = "call"  // the next function call
	onNext  = "next"  // the next text or image
	onEmpty = "empty" // an empty text of its own
)

func readCandidate(a *dialect.Answer, c *dialect.Choice, candidate jsondoc.Value) {
	var trailing jsondoc.Text // held back, since it closes the text that grounding refers to
	for part := range candidate.Get("content").Get("parts").Items() {
		sign(c, onEmpty, trailing)
		trailing = readPart(c, part)
	}
	if grounding := candidate.Get("groundingMetadata"); grounding.Present() {
		for chunk := range grounding.Get("groundingChunks").Items() {
			c.Last().Cite(dialect.Citation{URL: chunk.Get("web").Get("uri").Str(), Title: chunk.Get("web").Get("title").Str()})
		}
		a.Usage.WebSearches = max(a.Usage.WebSearches, searchesIn(grounding, a.Model))
	}
	sign(c, onEmpty, trailing)
	if reason := candidate.Get("finishReason"); !reason.Zero() {
		c.Stop = stopOf(enum(reason, finishReasons...), c.FirstCall() != nil)
	}
}

// searchesIn counts the billable queries, of the web, for images and of Google Maps.
func searchesIn(grounding jsondoc.Value, model string) int64 {
	searches := grounding.Get("webSearchQueries").Len() + grounding.Get("imageSearchQueries").Len()
	for chunk := range grounding.Get("groundingChunks").Items() {
		if chunk.Get("maps").Present() {
			searches = max(searches, 1)
		}
	}
	if generationOf(model).number < 300 {
		searches = min(searches, 1) // billed by the prompt, not the query
	}
	return int64(searches)
}

// readPart returns a signature that belongs after the part.
func readPart(c *dialect.Choice, part jsondoc.Value) (trailing jsondoc.Text) {
	signature, text := part.Get("thoughtSignature").Text(), part.Get("text")
	call, inline := part.Get("functionCall"), part.Get("inlineData")
	switch last := c.Last(); {
	case call.Present():
		sign(c, onCall, signature)
		b := c.Open(dialect.ToolCall, dialect.NoKey)
		b.ID, b.Name = call.Get("id").Str(), call.Get("name").Str()
		b.AppendArguments(call.Get("args"))
		b.Close()
	case inline.Present():
		sign(c, onNext, signature)
		readImage(c, inline, part.Get("thought").Bool())
	case !text.Present() && part.Len() > min(1, len(signature)) && !part.Get("thought").Bool():
		b := c.Open(dialect.Opaque, dialect.NoKey)
		b.Raw = jsondoc.AppendCompact(nil, part.Raw())
		b.Close()
	case part.Get("thought").Bool():
		c.Write(dialect.Reasoning, text.Text())
		return signature
	case text.Zero(), last != nil && last.Kind == dialect.Text:
		c.Write(dialect.Text, text.Text())
		return signature
	default:
		sign(c, onNext, signature)
		c.Write(dialect.Text, text.Text())
	}
	return nil
}

// readImage keeps a draft from the model's reasoning open, and so unshown, for the next image to
// replace. Sometimes none follows.
func readImage(c *dialect.Choice, inline jsondoc.Value, draft bool) {
	const key = 0
	if earlier := c.Find(key); earlier != nil && !earlier.Closed {
		earlier.Text, earlier.Closed = nil, true
	}
	b := c.Open(dialect.Media, key)
	b.MIME = inline.Get("mimeType").Str()
	b.Append(inline.Get("data").Text())
	b.Closed = !draft
}

// sign ends the running thought, or an empty one, with a signature.
func sign(c *dialect.Choice, form string, signature jsondoc.Text) {
	if len(signature) > 0 {
		b := c.Running(dialect.Reasoning)
		b.Signature = dialect.Signature{Form: form, Optional: form != onCall}
		b.Sign(signature)
		b.Close()
	}
}

var finishReasons = []string{
	"", "STOP", "MAX_TOKENS", "SAFETY", "RECITATION", "OTHER", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII",
	"MALFORMED_FUNCTION_CALL", "MODEL_ARMOR",
}

func stopOf(reason string, called bool) dialect.Stop {
	switch {
	case reason == "FINISH_REASON_UNSPECIFIED":
		return ""
	case reason == "MAX_TOKENS", reason == "CONTINUATION", reason == "TOO_MANY_TOOL_CALLS":
		return dialect.StopLength
	case reason == "UNEXPECTED_TOOL_CALL" && called: // of an undeclared tool, which other providers leave to the caller too
		return dialect.StopToolUse
	case dialect.ContainsAny(reason, "MALFORMED", "MISSING_THOUGHT_SIGNATURE", "UNEXPECTED_TOOL_CALL"):
		return dialect.StopMalformed
	case dialect.ContainsAny(reason, "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED", "SPII", "MODEL_ARMOR", "LANGUAGE", "ESCALATION", "PUP_"):
		return dialect.StopFiltered
	case strings.HasSuffix(reason, "OTHER"): // Google ended the answer, and does not say why
		return dialect.StopFiltered
	}
	return dialect.StopEnd
}

func readUsage(u *dialect.Usage, v jsondoc.Value) {
	prompt := dialect.Amount(v.Get("promptTokenCount"))
	u.CacheRead = dialect.Share(v.Get("cachedContentTokenCount"), prompt)
	u.Input = prompt - u.CacheRead + dialect.Amount(v.Get("toolUsePromptTokenCount"))
	u.Reasoning = dialect.Amount(v.Get("thoughtsTokenCount"))
	u.Output = dialect.Amount(v.Get("candidatesTokenCount")) + u.Reasoning

	u.AudioCacheRead = dialect.Share(tokensOf("AUDIO", v.Get("cacheTokensDetails")), u.CacheRead)
	u.AudioInput = max(0, min(tokensOf("AUDIO", v.Get("promptTokensDetails")).Int()-u.AudioCacheRead, u.Input))
	u.AudioOutput = dialect.Share(tokensOf("AUDIO", v.Get("candidatesTokensDetails")), u.Output)
	u.ImageOutput = dialect.Share(tokensOf("IMAGE", v.Get("candidatesTokensDetails")), u.Output)

	if tier, ok := strings.CutPrefix(v.Get("trafficType").Str(), "ON_DEMAND_"); ok {
		u.ServiceTier = strings.ToLower(tier)
	} else if tier := v.Get("serviceTier"); !tier.Is(u.ServiceTier) {
		u.ServiceTier = cmp.Or(strings.ToLower(tier.Str()), u.ServiceTier)
	}
}

func tokensOf(modality string, details jsondoc.Value) jsondoc.Value {
	for detail := range details.Items() {
		if v := detail.Get("modality"); v.Is(modality) || v.Kind() == jsondoc.Number && enum(v, "", "TEXT", "IMAGE", "VIDEO", "AUDIO") == modality {
			return detail.Get("tokenCount")
		}
	}
	return jsondoc.Value{}
}
