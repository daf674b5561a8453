package media

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

const respond = `{"type":"response.create"}`

var utterance = turns(1)

// turns returns an event with n seconds of audio, in each of which there is sound and the silence that ends a turn.
func turns(n int) string {
	second := append(bytes.Repeat([]byte{1}, 43_200), make([]byte, 4800)...)
	return `{"type":"input_audio_buffer.append","audio":"` + base64.StdEncoding.EncodeToString(bytes.Repeat(second, n)) + `"}`
}

type session struct {
	*websocket.Conn
	t      *testing.T
	header http.Header
}

// dial sends the token as a browser does.
func dial(t *testing.T, w *rig.Weir, token, model string) (*websocket.Conn, *http.Response, error) {
	options := &websocket.DialOptions{Subprotocols: []string{"realtime", "openai-insecure-api-key." + token}}
	return websocket.Dial(t.Context(), w.URL+rig.Gateway+"/compat/realtime?model="+model, options)
}

func connect(t *testing.T, w *rig.Weir, model string) *session {
	t.Helper()
	return connectAs(t, w, rig.Token, model)
}

func connectAs(t *testing.T, w *rig.Weir, token, model string) *session {
	t.Helper()
	conn, resp, err := dial(t, w, token, model)
	if err != nil {
		t.Fatal(resp, err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	return &session{conn, t, resp.Header}
}

func open(t *testing.T, w *rig.Weir, model string) *session {
	t.Helper()
	s := connect(t, w, model)
	s.await("session.created")
	return s
}

func refuseSession(t *testing.T, w *rig.Weir, model string, status int, code string) {
	t.Helper()
	if _, resp, err := dial(t, w, rig.Token, model); err == nil || resp.StatusCode != status || resp.Header.Get("X-Aig-Error") != code {
		t.Fatalf("want %d %s, got %v, %v", status, code, resp, err)
	}
}

func (s *session) say(events ...string) *session {
	for _, event := range events {
		_ = s.Write(s.t.Context(), websocket.MessageText, []byte(event)) // reading tells why it was closed
	}
	return s
}

func (s *session) next() (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	_, data, err := s.Read(ctx)
	return gjson.ParseBytes(data), err
}

// await returns the next event of one of the kinds. An error that it does not await fails the test.
func (s *session) await(kinds ...string) gjson.Result {
	s.t.Helper()
	for {
		switch event, err := s.next(); {
		case slices.Contains(kinds, event.Get("type").Str):
			return event
		case err != nil || event.Get("type").Str == "error":
			s.t.Fatalf("awaiting %v: %s, %v", kinds, event, err)
		}
	}
}

func (s *session) refused(code string) {
	s.t.Helper()
	if event := s.await("error"); event.Get("error.code").Str != code {
		s.t.Fatalf("want %s, got %s", code, event)
	}
}

func (s *session) closed(status websocket.StatusCode) {
	s.t.Helper()
	if event, err := s.next(); websocket.CloseStatus(err) != status {
		s.t.Fatalf("want the close status %d, got %s, %v", status, event, err)
	}
}

func TestEachResponseIsMeteredWhoeverStartsIt(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "budget_usd: 10, guardrails: [{type: keyword, keywords: [simulated], action: flag, target: response}]"}.Run(t)
	w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Usage: &sim.Usage{Input: 100, CacheRead: 1000, Output: 50}} })
	s := open(t, w, "openai/gpt-realtime")
	s.say(`{"type":"conversation.item.create","item":{"type":"message","role":"user","content":[{"type":"input_text","text":"Hello there"}]}}`, respond)
	id := s.await("response.done").Get("response.id").Str
	w.Spend().Has("spent_usd", 0.004, "held_usd", 0) // 100 at 4, 1000 at 0.4 and 50 at 64

	s.say(`{"type":"session.update","session":{"model":"openai/gpt-realtime","audio":{"input":{"transcription":{"model":"whisper-1"}}}}}`, utterance).await("response.done")
	if held := w.Spend().Has("spent_usd", 0.00842).Get("held_usd").Float(); held > 0.001 { // also 10 heard at 32, and a second of Whisper
		t.Errorf("%v is held while nothing runs", held)
	}
	if err := s.Close(websocket.StatusNormalClosure, ""); err != nil {
		t.Error(err)
	}
	awaitSpend(t, w, "0.00842")
	w.Entry(s.header).Has("status", 200, "endpoint", "realtime", "cost_usd", 0)
	entries := parts(t, w, s.header, 3)
	w.Admin("GET /logs/"+entries[0].Get("id").Str).Has("object_id", id, "guardrails.0.verdict", "flagged", "request.events.0.item.content.0.text", "Hello there").Expect(200, "You said: Hello there")
}

func TestATranscriptIsHeldAndChargedThoughTranscriptionIsSwitchedOffBeforeItComes(t *testing.T) {
	t.Parallel()
	const transcribe = `{"type":"session.update","session":{"audio":{"input":{"turn_detection":null,"transcription":%s}}}}`
	w := rig.Start(t, rig.Options{Config: rig.Config{Gateway: "budget_usd: 10"}.String(), Sim: sim.Options{TranscriptDelay: time.Second}})
	commitAndSwitchOff := func() *session {
		s := open(t, w, "gpt-realtime")
		s.say(fmt.Sprintf(transcribe, `{"model":"whisper-1"}`)).await("session.updated")
		s.say(turns(10), `{"type":"input_audio_buffer.commit"}`, fmt.Sprintf(transcribe, "null")).await("session.updated")
		return s
	}
	s := commitAndSwitchOff()
	if spend := w.Spend(); spend.Get("held_usd").Float()+spend.Get("spent_usd").Float() < 0.001 {
		t.Errorf("ten seconds of Whisper are not held: %s", spend.Body)
	}
	s.await("conversation.item.input_audio_transcription.completed")
	awaitSpend(t, w, "0.001")

	_ = commitAndSwitchOff().Close(websocket.StatusNormalClosure, "") // before the transcript
	awaitSpend(t, w, "0.002")
}

func TestASessionEndsCleanlyBeforeItsBudgetIsOvershot(t *testing.T) {
	t.Parallel()
	for name, event := range map[string]string{"asked for": respond, "to a spoken turn": utterance} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.Config{Gateway: "budget_usd: 0.1"}.Run(t)
			w.Sim.Respond(func(c sim.Call) sim.Reply { // all that it may, up to 500
				return sim.Reply{Usage: &sim.Usage{Input: 100, Output: min(cmp.Or(c.MaxTokens, 500), 500)}}
			})
			s, responses := open(t, w, "gpt-realtime"), 0
			for s.say(event).await("response.done", "error").Get("error.code").Str != "quota_exceeded" {
				responses++
			}
			s.closed(websocket.StatusPolicyViolation)
			if spent := w.Spend().Has("held_usd", 0).Get("spent_usd").Float(); responses < 2 || spent > 0.1 || spent < 0.05 {
				t.Errorf("%d responses cost %v", responses, spent)
			}
			w.Entry(s.header).Has("status", 429, "error_code", "quota_exceeded")
		})
	}
}

func TestTurnsThatAreSentFasterThanTheyAreSpokenDoNotOvershootTheBudget(t *testing.T) {
	t.Parallel()
	const detect = `{"type":"session.update","session":{"audio":{"input":{"turn_detection":%s}}}}`
	for name, first := range map[string][]string{
		"by default":                     nil,
		"as the caller has set it":       {fmt.Sprintf(detect, `{"type":"server_vad","create_response":true}`)},
		"after an update that is denied": {fmt.Sprintf(detect, `{"type":"telepathy","create_response":false}`)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.Config{Gateway: "budget_usd: 0.1"}.Run(t)
			w.Sim.Respond(func(c sim.Call) sim.Reply {
				return sim.Reply{Usage: &sim.Usage{Input: 100, Output: min(cmp.Or(c.MaxTokens, 500), 500)}}
			})
			s, speech := connect(t, w, "gpt-realtime").say(first...), turns(20)
			for code := ""; code != "quota_exceeded"; {
				code = s.say(speech).await("response.done", "error").Get("error.code").Str
			}
			s.closed(websocket.StatusPolicyViolation)
			if spent := w.Spend().Has("held_usd", 0).Get("spent_usd").Float(); spent > 0.1 || spent < 0.03 {
				t.Errorf("%d responses cost %v", len(w.Sim.Calls()), spent)
			}
		})
	}
}

func TestUnderABudgetTheCallerKeepsItsOwnWayOfTakingTurns(t *testing.T) {
	t.Parallel()
	const detect, detection = `{"type":"session.update","session":{"audio":{"input":{"turn_detection":{"type":"server_vad",%s}}}}}`, "session.audio.input.turn_detection"
	w := rig.Config{Gateway: "budget_usd: 10"}.Run(t)
	s := open(t, w, "gpt-realtime")
	if shown := s.say(fmt.Sprintf(detect, `"threshold":0.7`)).await("session.updated").Get(detection); !shown.Get("create_response").Bool() || shown.Get("threshold").Float() != 0.7 {
		t.Errorf("the caller is shown %s", shown)
	}
	s.say(utterance).await("response.done")
	s.say(`{"type":"input_audio_buffer.commit"}`).await("input_audio_buffer.committed")
	if shown := s.say(fmt.Sprintf(detect, `"create_response":false`)).await("session.updated").Get(detection); shown.Get("create_response").Bool() {
		t.Errorf("the caller is shown %s", shown)
	}
	s.say(utterance).await("input_audio_buffer.committed")
	if s.say(respond).await("response.done"); len(w.Sim.Calls()) != 2 {
		t.Errorf("there were %d responses: one to a detected turn and one that was asked for were due", len(w.Sim.Calls()))
	}
}

func slowAnswers(w *rig.Weir, pace time.Duration) {
	w.Sim.Respond(func(sim.Call) sim.Reply {
		return sim.Reply{Text: "One two three", Pace: pace, Usage: &sim.Usage{Input: 100, Output: 50}}
	})
}

func revokeToken(w *rig.Weir) {
	w.Admin("DELETE /tokens/" + w.Admin("GET /gateways/"+w.GatewayID()+"/tokens").Get(`items.#(label=="first").id`).String())
}

func TestARevokedTokenEndsItsSessionInTheMiddleOfAResponse(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	slowAnswers(w, time.Hour)
	s := open(t, w, "gpt-realtime")
	s.say(respond).await("response.output_audio.delta")
	revokeToken(w)
	s.refused("unauthorized")
	s.closed(websocket.StatusPolicyViolation)
	if spent := w.Spend().Has("held_usd", 0).Get("spent_usd").Float(); spent == 0 {
		t.Error("the cancelled response was free")
	}
	refuseSession(t, w, "gpt-realtime", 401, "unauthorized")
}

func TestShutdownLetsAResponseFinishAndACrashChargesIt(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	slowAnswers(w, 500*time.Millisecond)
	s := open(t, w, "gpt-realtime")
	s.say(respond).await("response.created")
	w.Terminate()
	if done := s.await("response.done"); done.Get("response.status").Str != "completed" {
		t.Errorf("got %s", done)
	}
	s.refused("interrupted")
	s.closed(websocket.StatusGoingAway)
	w.Wait()
	w.Start()
	w.Spend().Has("spent_usd", 0.0036)

	slowAnswers(w, time.Hour)
	s = open(t, w, "gpt-realtime")
	s.say(respond).await("response.created")
	w.Kill()
	w.Start()
	if entry := parts(t, w, s.header, 1)[0]; entry.Get("error_code").Str != "interrupted" || entry.Get("cost_usd").Float() == 0 {
		t.Errorf("the log has %s", entry)
	}
}

func TestASessionsEventsObeyPolicyAndLimits(t *testing.T) {
	t.Parallel()
	w := rig.Config{
		Gateway: "guardrails: [{type: keyword, keywords: [bluebird], action: block}, {type: pii_protector}], allow_uninspectable: true",
		Token:   "models: [gpt-realtime], tools: [], rate_limit: {requests: 12, concurrent: 1, window_sec: 3600}",
	}.Run(t)
	w.Get("/compat/realtime?model=gpt-realtime").Refused(426, "invalid_request")
	refuseSession(t, w, "gpt-realtime-2", 403, "forbidden")
	s := open(t, w, "gpt-realtime")
	refuseSession(t, w, "gpt-realtime", 429, "rate_limited")
	for session, code := range map[string]string{
		`{"instructions":"Bluebird"}`: "guardrail_blocked", `{"instructions":"Spell ` + address + `"}`: "guardrail_blocked",
		`{"tools":[{"type":"function","name":"f"}]}`: "forbidden", `{"audio":{"input":{"transcription":{"model":"whisper-1"}}}}`: "forbidden",
		`{"model":"gpt-realtime-2"}`: "invalid_request", `{"prompt":{"id":"pmpt_1"}}`: "not_found", `{`: "invalid_request",
	} {
		s.say(`{"type":"session.update","session":` + session + `}`).refused(code)
	}
	w.Sim.Script(sim.Reply{Fault: sim.BadKey})
	if event := s.say(respond).await("error"); strings.Contains(event.Raw, rig.Key) {
		t.Errorf("the caller got %s", event)
	}
	s.say(respond).await("response.done")
	s.say(respond).refused("rate_limited")
	w.Spend().Has("held_usd", 0)
	for _, call := range w.Sim.Requests() {
		if slices.ContainsFunc(call.Events, func(event string) bool { return strings.Contains(event, "session.update") }) {
			t.Errorf("the provider got %v", call.Events)
		}
	}
}

func TestASessionFallsBackBeforeItOpensAndIsRefusedWhereAnswersAreChecked(t *testing.T) {
	t.Parallel()
	w := rig.Config{
		Credentials: rig.Credential("openai", "") + rig.Credential("azure", "binding: {api_version: 2025-04-01-preview}"),
		Rules:       `{conditions: [{field: model, op: eq, value: gpt-realtime}], actions: {fallbacks: [{provider: azure, model: voice}]}}`,
	}.Run(t)
	w.Sim.RespondToProbes(func(c sim.Call) sim.Reply {
		return map[string]sim.Reply{"openai": {Fault: sim.ServerError}}[c.Provider]
	})
	s := open(t, w, "gpt-realtime")
	if s.say(respond).await("response.done"); s.header.Get("X-Aig-Provider") != "azure" || last(w.Sim.Calls()).Model != "voice" {
		t.Errorf("got %v", s.header)
	}
	w.Sim.RespondToProbes(func(sim.Call) sim.Reply { return sim.Reply{Fault: sim.ModelNotFound} })
	refuseSession(t, w, "gpt-realtime-2", 404, "model_unavailable")

	_ = s.CloseNow()
	w.Sim.RespondToProbes(nil)
	w.Restart(rig.Config{Gateway: "guardrails: [{type: keyword, keywords: [bluebird], action: block, target: response}]"}.String())
	refuseSession(t, w, "gpt-realtime", 400, "guardrail_blocked")
}

func TestASessionEndsWhenItsToolOrTranscriberIsNoLongerAllowed(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	const update = `{"type":"session.update","session":{"tools":%s,"audio":{"input":{"transcription":%s}}}}`
	for _, narrowed := range []string{`{"tools":[]}`, `{"models":["gpt-realtime"]}`} {
		token := w.Admin("POST /gateways/"+w.GatewayID()+"/tokens", `{"label":"voice"}`).Expect(http.StatusCreated)
		equipped := func() *session {
			s := connectAs(t, w, token.Get("secret").Str, "gpt-realtime")
			s.say(fmt.Sprintf(update, `[{"type":"function","name":"f"}]`, `{"model":"whisper-1"}`)).await("session.updated")
			return s
		}
		keeps, drops := equipped(), equipped()
		keeps.say(`{"type":"session.update","session":{"instructions":"Be brief."}}`).await("session.updated")
		drops.say(fmt.Sprintf(update, "[]", "null")).await("session.updated")
		w.Admin("PATCH /tokens/"+token.ID(), narrowed).Expect(http.StatusOK)
		drops.say(respond).await("response.done")
		if event := keeps.say(respond).await("error", "response.done"); event.Get("error.code").Str != "forbidden" {
			t.Fatalf("after %s: %s", narrowed, event)
		}
		keeps.closed(websocket.StatusPolicyViolation)
	}
}
