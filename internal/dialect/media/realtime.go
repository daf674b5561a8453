package media

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/openai"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// The realtime events that Weir acts on.
const (
	UpdateSession  = "session.update"
	AppendAudio    = "input_audio_buffer.append"
	CommitAudio    = "input_audio_buffer.commit"
	CreateResponse = "response.create"

	SessionCreated  = "session.created"
	SessionUpdated  = "session.updated"
	ResponseCreated = "response.created"
	ResponseDone    = "response.done"
	SpeechStarted   = "input_audio_buffer.speech_started"
	SpeechStopped   = "input_audio_buffer.speech_stopped"
	FellSilent      = "input_audio_buffer.timeout_triggered"
	Committed       = "input_audio_buffer.committed"
	Transcribed     = "conversation.item.input_audio_transcription.completed"
	NotTranscribed  = "conversation.item.input_audio_transcription.failed"
	Failed          = "error"
)

const (
	// longestResponse is the highest output limit that a realtime model takes.
	longestResponse = 4096
	pcmRate         = 48_000 // in bytes a second
	telephoneRate   = 8_000
)

var eventFields = []dialect.Field{
	{Key: "type", Kind: jsondoc.String, Required: true}, {Key: "event_id", Kind: jsondoc.String}, {Key: "audio", Kind: jsondoc.String},
	{Key: "session", Kind: jsondoc.Object}, {Key: "response", Kind: jsondoc.Object}, {Key: "item", Kind: jsondoc.Object},
}

// Options returns the settings in an event about a session or a response.
func Options(event jsondoc.Value) jsondoc.Value {
	if event.Get("type").Is(CreateResponse) {
		return event.Get("response")
	}
	return event.Get("session")
}

// InspectEvent reads what policy needs from a client's event.
func InspectEvent(r *dialect.Request) error {
	if err := dialect.CheckFields(r.Body, eventFields); err != nil {
		return err
	}
	options := Options(r.Body)
	r.Model = options.Get("model").Str()
	r.AddModel(transcription(options).Get("model"))
	r.AddReference(options.Get("prompt").Get("id"))
	r.AddReference(options.Get("audio").Get("output").Get("voice").Get("id"))
	for tool := range options.Get("tools").Items() {
		if kind := tool.Get("type"); kind.Is("function") || !kind.Present() {
			r.AddFunction(tool.Get("name"))
		} else {
			r.AddServerTool(kind.Str())
		}
	}
	return nil
}

// input returns a setting of a session's audio input, from its place in the beta's events too.
func input(session jsondoc.Value, key, betaKey string) jsondoc.Value {
	if v := session.Get("audio").Get("input").Get(key); v.Kind() != jsondoc.Missing {
		return v
	}
	return session.Get(betaKey)
}

func transcription(session jsondoc.Value) jsondoc.Value {
	return input(session, "transcription", "input_audio_transcription")
}

// Detection returns a session's setting for detecting the end of a turn.
func Detection(session jsondoc.Value) jsondoc.Value {
	return input(session, "turn_detection", "turn_detection")
}

// SetAutomatic says in a session's settings whether the provider is to answer each turn that it detects.
func SetAutomatic(patch *jsondoc.Patch, session jsondoc.Value, automatic bool) {
	if detection := Detection(session); detection.Kind() == jsondoc.Object {
		patch.Set(detection, "create_response", strconv.AppendBool(nil, automatic))
	}
}

// Settings are those of a session that decide what it can cost.
type Settings struct {
	Automatic   bool   // the provider starts a response when it has heard a turn
	Impatient   bool   // and also when it has heard nothing for a while
	Transcriber string // the model that transcribes the input, if any
	Limit       int64  // on the output of a response
	TextOnly    bool
	Beta        bool // the events are those from before general availability
	audioRate   int64
	detection   string // as JSON
}

// UnknownSettings are the dearest, for a session that has yet to state its own.
var UnknownSettings = Settings{Automatic: true, Limit: longestResponse, audioRate: pcmRate, detection: `{"type":"server_vad"}`}

// With returns s with those options that are given.
func (s Settings) With(options jsondoc.Value) Settings {
	if detection := Detection(options); detection.Kind() != jsondoc.Missing {
		s.Automatic = detection.Kind() == jsondoc.Object && string(detection.Get("create_response").Raw()) != "false"
		s.Impatient, s.detection = detection.Get("idle_timeout_ms").Present(), string(detection.Raw())
	}
	if v := transcription(options); v.Kind() == jsondoc.Null || v.Get("model").Present() {
		s.Transcriber = v.Get("model").Str()
	}
	if format := input(options, "format", "input_audio_format"); format.Present() {
		if s.audioRate = telephoneRate; format.Get("type").Is("audio/pcm") || format.Is("pcm16") {
			s.audioRate = pcmRate
		}
	}
	if limit := options.Get("max_output_tokens").Or(options.Get("max_response_output_tokens")); limit.Present() {
		if s.Limit = limit.Int(); s.Limit <= 0 { // "inf"
			s.Limit = longestResponse
		}
	}
	if modalities := options.Get("output_modalities").Or(options.Get("modalities")); modalities.Present() {
		s.TextOnly = modalities.Len() == 1 && modalities.First().Is("text")
	}
	s.Beta = s.Beta || options.Get("max_response_output_tokens").Present()
	return s
}

// Or returns the dearer of each setting.
func (s Settings) Or(other Settings) Settings {
	s.Automatic, s.TextOnly = s.Automatic || other.Automatic, s.TextOnly && other.TextOnly
	s.Impatient = s.Impatient || other.Impatient
	s.Limit, s.audioRate = max(s.Limit, other.Limit), min(s.audioRate, other.audioRate)
	if other.Transcriber != "" {
		s.Transcriber = other.Transcriber
	}
	return s
}

// A Conversation is the most that a session's context can hold. It only ever grows.
type Conversation struct {
	Text, Audio int64 // in tokens
	HeardMillis int64
	Unbounded   bool // the provider adds what no event shows
	commits     int64
}

// shortestTurn is the audio, in milliseconds, in which a provider is taken to detect no more than one turn.
const shortestTurn = 500

// Transcripts returns the most that transcribing all turns can use, each of which is rounded up to seconds.
func (c *Conversation) Transcripts() dialect.Usage {
	u := Hearing((c.HeardMillis + 999) / 1000)
	u.Seconds += c.commits + c.HeardMillis/shortestTurn
	return u
}

// Hear adds a client's event.
func (c *Conversation) Hear(event jsondoc.Value, s Settings) {
	size := int64(len(event.Raw()))
	add := func(part jsondoc.Value) {
		encoded := int64(len(part.Get("audio").Text()))
		millis := (encoded*3/4*1000 + s.audioRate - 1) / s.audioRate
		c.Audio += (c.HeardMillis+millis)*heardSecond/1000 - c.HeardMillis*heardSecond/1000
		c.HeardMillis, size = c.HeardMillis+millis, size-encoded
		if image := part.Get("image_url"); image.Present() {
			size += seenImage - int64(len(image.Text()))
		}
	}
	if add(event); event.Get("type").Is(AppendAudio) {
		return
	} else if event.Get("type").Is(CommitAudio) {
		c.commits++
	}
	for _, item := range append(slices.Collect(event.Get("response").Get("input").Items()), event.Get("item")) {
		for part := range item.Get("content").Items() {
			add(part)
		}
	}
	c.Text += size
}

// Learn adds a response, and what its usage shows that the context held beyond the count so far.
func (c *Conversation) Learn(u *dialect.Usage) {
	audio := u.AudioInput + u.AudioCacheRead
	c.Audio = max(c.Audio, audio) + u.AudioOutput
	c.Text = max(c.Text, u.Prompt()-audio) + u.Output - u.AudioOutput + promptOverhead/4
}

// Most returns the most that the next response can use, with a context window of that size.
func (c *Conversation) Most(s Settings, window int64) dialect.Usage {
	u := dialect.Usage{Input: min(c.Text+c.Audio+promptOverhead, window), Output: s.Limit}
	if c.Unbounded {
		u.Input = window
	}
	if u.AudioInput = min(c.Audio, u.Input); !s.TextOnly {
		u.AudioOutput = u.Output
	}
	u.ImageInput = u.Input - u.AudioInput // which is never cheaper than text
	return u
}

// Likely returns what the next response is charged for its input, if the provider does not say.
func (c *Conversation) Likely(window int64) dialect.Usage {
	return dialect.Usage{Input: min(c.Text/4+c.Audio/3, window), AudioInput: min(c.Audio/3, window)}
}

// ReadTranscription reads what the event of a finished transcription says that it used.
func ReadTranscription(a *dialect.Answer, event jsondoc.Value) {
	Codec{Operation: dialect.Transcribe}.readUsage(a, event)
}

// CountDelta adds to u an estimate of the output in a provider's event, if it carries any.
func CountDelta(u *dialect.Usage, event jsondoc.Value) {
	const spokenSecond = 20 // in tokens
	size := int64(len(event.Get("delta").Text()))
	if strings.HasSuffix(event.Get("type").Str(), "audio.delta") {
		tokens := (size*3/4*spokenSecond + pcmRate - 1) / pcmRate
		u.Output, u.AudioOutput = u.Output+tokens, u.AudioOutput+tokens
	} else {
		u.Output += (size + 3) / 4
	}
}

// LimitSession returns the event that sets a session's output limit.
func LimitSession(id string, s Settings) []byte {
	w, key := beginUpdate(id, s), "max_output_tokens"
	if s.Beta {
		key = "max_response_output_tokens"
	}
	return w.Key(key).Int(s.Limit).EndObject().EndObject().Buf
}

// StopAutomatic returns the event after which the provider detects turns as before, and answers none by itself.
func StopAutomatic(id string, s Settings) []byte {
	var patch jsondoc.Patch
	detection, _ := jsondoc.Parse([]byte(s.detection)) // it has been read before
	patch.Set(detection, "create_response", []byte("false"))
	w, manual := beginUpdate(id, s), patch.Append(nil, detection)
	if s.Beta {
		w.Key("turn_detection").Raw(manual)
	} else {
		w.Key("audio").Object().Key("input").Object().Key("turn_detection").Raw(manual).EndObject().EndObject()
	}
	return w.EndObject().EndObject().Buf
}

func beginUpdate(id string, s Settings) *jsondoc.Writer {
	w := new(jsondoc.Writer).Object().Key("type").Str(UpdateSession).Key("event_id").Str(id).Key("session").Object()
	if !s.Beta {
		w.Literal(`"type":"realtime"`)
	}
	return w
}

// AskForResponse returns the event that starts a response with the session's settings.
func AskForResponse(id string) jsondoc.Value {
	event, _ := jsondoc.Parse(new(jsondoc.Writer).Object().Key("type").Str(CreateResponse).Key("event_id").Str(id).EndObject().Buf) // it is valid
	return event
}

// LimitResponse sets the output limit in an event that asks for a response.
func LimitResponse(patch *jsondoc.Patch, event jsondoc.Value, limit int64) {
	if options := event.Get("response"); options.Present() {
		patch.Set(options, "max_output_tokens", new(jsondoc.Writer).Int(limit).Buf)
	} else {
		patch.Set(event, "response", new(jsondoc.Writer).Object().Key("max_output_tokens").Int(limit).EndObject().Buf)
	}
}

// CancelResponse returns the event that ends a response early.
func CancelResponse(id string) []byte {
	return new(jsondoc.Writer).Object().Literal(`"type":"response.cancel"`).Key("response_id").Str(id).EndObject().Buf
}

// ErrorEvent returns the event that reports e. cause is the id of the client's event, if one is at fault.
func ErrorEvent(id string, e *dialect.Error, cause string) []byte {
	if cause != "" {
		e = new(*e)
		e.Fields = map[string]any{"event_id": cause}
	}
	var w jsondoc.Writer
	openai.WriteError(w.Object().Key("type").Str(Failed).Key("event_id").Str("event_"+id), e)
	return w.EndObject().Buf
}

// IsAudio reports whether a client's event carries audio and nothing else.
func IsAudio(event jsondoc.Value) bool {
	for key := range event.Members() {
		if !key.Is("type") && !key.Is("audio") && !key.Is("event_id") {
			return false
		}
	}
	return event.Get("type").Is(AppendAudio)
}
