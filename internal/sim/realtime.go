package sim

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// A conversation is one realtime session. Each of its responses is a [Call] that takes a [Reply].
type conversation struct {
	*exchange
	conn *websocket.Conn
	ctx  context.Context

	session   obj
	audio     []byte // in the input buffer
	heard     int    // audio tokens in the conversation
	responses sync.WaitGroup
	cancel    context.CancelFunc // of the latest response
	active    context.Context    // ends with it
}

var realtime = endpoint{upgrade: converse, read: func(x *exchange) {
	query := x.r.URL.Query()
	if x.Model = cmp.Or(query.Get("model"), query.Get("deployment")); x.Model == "" {
		x.body.refuseAs("missing_model", "You must provide a model parameter.")
	}
}}

func converse(x *exchange) {
	x.server.locked(func() { x.Status = http.StatusSwitchingProtocols })
	conn, err := websocket.Accept(x.w, x.r, nil)
	if err != nil {
		return
	}
	conn.SetReadLimit(maxBody)
	ctx, cancel := context.WithCancel(x.r.Context())
	c := &conversation{exchange: x, conn: conn, ctx: ctx, cancel: func() {}, session: obj{
		"id": newID("sess_", 21), "object": "realtime.session", "type": "realtime", "model": x.Model,
		"output_modalities": []any{"audio"}, "max_output_tokens": "inf",
		"audio": obj{"input": obj{
			"format": obj{"type": "audio/pcm", "rate": 24000}, "transcription": nil,
			"turn_detection": obj{"type": "server_vad", "create_response": true, "interrupt_response": true},
		}},
	}}
	defer conn.CloseNow() //nolint:errcheck // the peer may have gone first
	defer c.responses.Wait()
	defer cancel()
	c.emit("session.created", obj{"session": c.session})
	for {
		_, data, err := conn.Read(ctx)
		if err != nil {
			return
		}
		x.server.locked(func() {
			x.Events = keepLast(append(slices.Clone(x.Events), string(data)), x.server.options.Keep)
		})
		e := parse(data)
		if c.take(e); e.doc.flaw != nil {
			c.complain(refuseAsOpenAI(*e.doc.flaw), e)
		}
	}
}

func (c *conversation) emit(kind string, fields obj) {
	_ = c.conn.Write(c.ctx, websocket.MessageText, encode(merged(fields, obj{"type": kind, "event_id": newID("event_", 21)}))) // reading notices a closed connection
}

func (c *conversation) complain(p problem, cause node) {
	c.emit("error", obj{"error": merged(openAIError(p), obj{"event_id": cause.get("event_id").value})})
}

func (c *conversation) setting(path ...string) node {
	n := node{c.session, "", new(document)}
	for _, name := range path {
		n = n.get(name)
	}
	return n
}

func (c *conversation) take(e node) {
	switch e.need("type").oneOf(`session.update input_audio_buffer.append input_audio_buffer.commit input_audio_buffer.clear
		conversation.item.create response.create response.cancel`) {
	case "session.update":
		if detection := e.need("session").get("audio").get("input").get("turn_detection"); detection.exists() {
			detection.need("type").oneOf("server_vad semantic_vad")
		}
		if e.doc.flaw == nil {
			c.session = overlaid(c.session, e.get("session").object())
			c.emit("session.updated", obj{"session": c.session})
		}
	case "input_audio_buffer.append":
		audio, _ := decodeBase64(e.need("audio").str()) // damaged audio is silence
		for tenth := range slices.Chunk(audio, bytesPerSecond/10) {
			c.listen(tenth, e)
		}
	case "input_audio_buffer.commit":
		c.commit()
	case "input_audio_buffer.clear":
		c.audio = nil
		c.emit("input_audio_buffer.cleared", nil)
	case "conversation.item.create":
		for _, part := range e.need("item").get("content").list() {
			c.server.locked(func() { c.hear("user", part.get("text").str()) })
		}
		c.emit("conversation.item.added", obj{"item": merged(obj{"id": newID("item_", 21)}, e.get("item").object())})
	case "response.create":
		c.respond(e)
	case "response.cancel":
		c.cancel()
	}
}

func overlaid(base, over obj) obj {
	all := merged(base, over)
	for name, value := range over {
		inner, isObject := value.(obj)
		if earlier, was := base[name].(obj); isObject && was {
			all[name] = overlaid(earlier, inner)
		}
	}
	return all
}

// listen takes a tenth of a second of silence after any sound for the end of a turn.
func (c *conversation) listen(audio []byte, e node) {
	c.audio = append(c.audio, audio...)
	sound, detection := len(bytes.TrimRight(c.audio, "\x00")), c.setting("audio", "input", "turn_detection")
	if !detection.exists() || sound == 0 || len(c.audio)-sound < bytesPerSecond/10 {
		return
	}
	c.emit("input_audio_buffer.speech_started", nil)
	c.cancel()
	c.responses.Wait()
	c.emit("input_audio_buffer.speech_stopped", nil)
	if c.commit(); detection.get("create_response").value != false {
		c.respond(node{doc: e.doc})
	}
}

func (c *conversation) commit() {
	item, size := newID("item_", 21), len(c.audio)
	c.audio, c.heard = nil, c.heard+size*tokensPerSecond/bytesPerSecond
	c.emit("input_audio_buffer.committed", obj{"item_id": item})
	model := c.setting("audio", "input", "transcription", "model").str()
	transcribe := func() {
		c.emit("conversation.item.input_audio_transcription.completed", obj{
			"item_id": item, "content_index": 0, "transcript": heardText, "usage": transcriptionUsage(model, size, heardText),
		})
	}
	switch delay := c.server.options.TranscriptDelay; {
	case model == "":
	case delay > 0:
		time.AfterFunc(delay, transcribe)
	default:
		transcribe()
	}
}

func (c *conversation) respond(e node) {
	if c.active != nil && c.active.Err() == nil {
		e.refuseAs("conversation_already_has_active_response", "Conversation already has an active response in progress.")
		return
	}
	c.responses.Wait()
	options := overlaid(c.session, e.get("response").object())
	x := *c.exchange
	c.server.locked(func() { x.Call = new(*c.Call) })
	limit, _ := options["max_output_tokens"].(float64)
	x.MaxTokens, x.Body, x.Events = int(limit), []byte(e.json()), nil
	c.server.remember(x.Call, true)
	if x.reply = c.server.replyTo(x.Call, true); x.reply.Fault != "" {
		c.complain(x.problem(x.reply.Fault), e)
		return
	}
	x.answer = x.compose()
	ctx, cancel := context.WithCancel(c.ctx)
	c.active, c.cancel = ctx, cancel
	id, heard, speaks := newID("resp_", 21), c.heard, !bytes.Contains(encode(options["output_modalities"]), []byte("text"))
	c.emit("response.created", obj{"response": obj{"id": id, "object": "realtime.response", "status": "in_progress", "output": []obj{}}})
	c.responses.Go(func() {
		response := c.speak(ctx, &x, id, speaks)
		cancel()
		c.emit("response.done", obj{"response": x.withUsage(response, "usage", realtimeUsage(x.answer.usage, heard, speaks))})
	})
}

// speak sends the answer word by word, and returns the response as it has ended.
func (c *conversation) speak(ctx context.Context, x *exchange, id string, speaks bool) obj {
	status, said, item := "completed", "", newID("item_", 21)
	for word := range words(x.answer.text) {
		at := obj{"response_id": id, "item_id": item, "output_index": 0, "content_index": 0, "delta": word}
		if said += word; speaks {
			c.emit("response.output_audio_transcript.delta", at)
			c.emit("response.output_audio.delta", merged(at, obj{"delta": encodeBase64(make([]byte, bytesPerSecond/10))}))
		} else {
			c.emit("response.output_text.delta", at)
		}
		select {
		case <-time.After(x.reply.Pace):
			continue
		case <-ctx.Done():
			status = "cancelled"
		}
		break
	}
	part := obj{"type": "output_text", "text": said}
	if speaks {
		part = obj{"type": "output_audio", "transcript": said}
	}
	message := obj{"id": item, "type": "message", "role": "assistant", "content": []obj{part}}
	return obj{"id": id, "object": "realtime.response", "status": status, "output": []obj{message}}
}

func realtimeUsage(u Usage, heard int, speaks bool) obj {
	spoken := 0
	if speaks {
		spoken = u.Output
	}
	return obj{
		"input_tokens": u.prompt() + heard, "output_tokens": u.Output, "total_tokens": u.total() + heard,
		"input_token_details": obj{
			"text_tokens": u.prompt(), "audio_tokens": heard, "cached_tokens": u.CacheRead,
			"cached_tokens_details": obj{"text_tokens": u.CacheRead, "audio_tokens": 0},
		},
		"output_token_details": obj{"text_tokens": u.Output - spoken, "audio_tokens": spoken},
	}
}
