package gateway

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"net/http"
	"slices"
	"sort"
	"time"

	"github.com/weir-gateway/weir/internal/chore"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/media"
	"github.com/weir-gateway/weir/internal/guard"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
)

var (
	eventEndpoint         = &endpoint{name: provider.Realtime, caller: realtimeEndpoint.caller, operation: dialect.Converse, inspect: media.InspectEvent}
	transcriptionEndpoint = mediaEndpoint(provider.Realtime, dialect.Transcribe, "")
)

// turns is what a session knows of its costs. The session's mu guards it.
type turns struct {
	confirmed, wanted media.Settings // by the provider, and by the caller
	unconfirmed       []string       // the ids of updates that the provider has yet to answer
	greeted           bool           // it has stated its settings
	imposed           int64          // the output limit that Weir has last set, unless the caller has since
	deaf              bool           // the provider has confirmed such an update, and kept its limit
	conversation      media.Conversation
	voice

	asked   []*turn // by the caller, and not yet begun
	running map[string]*turn
	heard   []byte // the caller's events since the last response, without their media
	judged  []guard.Verdict

	spare       *meter.Ticket
	spareHold   price.USD
	spareFor    *meter.Account // the token's, as it was when the spare was admitted
	spareDay    meter.Day
	transcribed price.USD

	committedMillis int64             // of the audio that had been heard at the last commit
	untranscribed   map[string]speech // by the id of its item
}

// speech is a committed turn of the caller's. Its transcript may come after the settings have changed.
type speech struct {
	transcriber string
	millis      int64
}

func newTurns() turns {
	return turns{confirmed: media.UnknownSettings, wanted: media.UnknownSettings, running: map[string]*turn{}, untranscribed: map[string]speech{}}
}

// A turn is one response, or one transcription of the caller's speech.
type turn struct {
	*attempt
	cause  string // the id of the event that asked for it
	aside  bool   // it is outside the conversation
	output dialect.Usage
}

func (s *session) settings() media.Settings { return s.confirmed.Or(s.wanted) }

// newTurn returns one with its price, that has yet to be admitted.
func (s *session) newTurn(e *endpoint, model string) *turn {
	c, target := s.standing.part(e, nil), *s.target
	target.Model, c.request, c.entry.Stream, c.claim.Within = model, dialect.Request{Operation: e.operation, Model: model, Choices: 1}, true, true
	a := &attempt{call: c, target: &target, exchange: new(dialect.Exchange), media: new(mediaUsage)}
	a.findPrice()
	return &turn{attempt: a}
}

// newResponse returns a turn that is sized for the conversation so far.
func (s *session) newResponse(settings media.Settings) *turn {
	t := s.newTurn(realtimeEndpoint, s.target.Model)
	t.media.most, t.media.likely = s.conversation.Most(settings, t.window()), s.conversation.Likely(t.window())
	t.media.likely.Output, t.prompt.estimate = min(settings.Limit, crashOutput)/4, t.media.likely.Input // should it be cut off by a crash
	return t
}

// room returns how much more the call's budgets could hold.
func (a *attempt) room() price.USD {
	room := price.USD(math.MaxInt64 / 2)
	for _, account := range withSandbox(a.claim.Accounts, a.target.Key) {
		if account.BudgetUSD != nil {
			spent, held, _ := a.Ledger.Balance(account, a.claim.Day) // the hold that follows is refused for the same cause
			room = min(room, *account.BudgetUSD-spent-held)
		}
	}
	return room
}

func (t *turn) bound(most dialect.Usage) price.USD {
	if t.price == nil {
		return 0
	}
	return t.price.Bound(price.Demand{Classified: &most}, t.terms)
}

// fittingLimit returns the highest output limit, up to that of settings, at which a response costs no more than amount.
func (s *session) fittingLimit(t *turn, settings media.Settings, amount price.USD) int64 {
	return int64(sort.Search(int(min(settings.Limit, unknownCeiling)), func(limit int) bool {
		settings.Limit = int64(limit) + 1
		return t.bound(s.conversation.Most(settings, t.window())) > amount
	}))
}

// begin journals an admitted turn, with what the caller has said since the last.
func (s *session) begin(t *turn) error {
	t.watch()
	if t.path.endpoint == realtimeEndpoint {
		events := slices.Concat([]byte(`{"events":[`), s.heard[min(1, len(s.heard)):], []byte("]}"))
		t.request.Body, _ = jsondoc.Parse(events) // each has been read before
		t.entry.Guardrails, s.heard, s.judged = s.judged, nil, nil
	}
	return t.announce()
}

// accept admits what the provider has begun by itself, against the spare hold. No limit can refuse it,
// but one that would ends the session.
func (s *session) accept(t *turn) {
	claim := t.claim
	if _, refused := s.Ledger.Check(&claim); refused != nil && !refused.ForMoney() {
		s.stop(limitError(refused), endPatience)
	}
	claim.Accounts, claim.Hold, claim.Free = withSandbox(claim.Accounts, s.target.Key), t.bound(t.media.most), true
	if t.ticket, _, _ = s.Ledger.Admit(claim); t.ticket == nil {
		claim.Unlimited = true
		t.ticket, _, _ = s.Ledger.Admit(claim)
	}
	if err := s.begin(t); err != nil {
		s.stop(err, usagePatience)
	}
}

// observeEvent meters an event of the provider's. It returns an event for the provider if one is
// needed, and whether the caller is to have this one.
func (s *session) observeEvent(event jsondoc.Value, verdicts []guard.Verdict) (update []byte, relay bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	response, relay := event.Get("response"), !s.muted
	defer s.answerSoon()
	switch kind, id := event.Get("type").Str(), response.Get("id").Str(); kind {
	case media.SessionCreated, media.SessionUpdated:
		if s.confirmed, s.greeted = s.confirmed.With(event.Get("session")), true; kind == media.SessionUpdated && len(s.unconfirmed) > 0 {
			s.unconfirmed = s.unconfirmed[1:]
		}
		s.settleSettings()
	case media.ResponseCreated:
		unwanted := s.ending != nil && (len(s.asked) == 0 || s.muted) // nothing is held for it, or nobody listens
		if s.started(id); unwanted {
			update = media.CancelResponse(id)
		}
	case media.ResponseDone:
		t := s.started(id)
		delete(s.running, id)
		t.entry.Guardrails = guard.Sum(t.entry.Guardrails, verdicts)
		answer := &t.exchange.Answer
		media.ReadUsage(&answer.Usage, response.Get("usage"))
		answer.Metered = response.Get("usage").Get("output_tokens").Or(response.Get("usage").Get("input_tokens")).Present()
		s.conversation.Learn(new(cmp.Or(answer.Usage, t.output)))
		t.finish(nil, event.Raw())
	case media.SpeechStarted, media.SpeechStopped, media.FellSilent, media.Committed:
		if s.followSpeech(kind); kind == media.Committed {
			s.awaitTranscript(event.Get("item_id").Str())
		}
		return nil, relay
	case media.Transcribed:
		s.chargeTranscription(event.Get("item_id").Str(), event)
	case media.NotTranscribed:
		delete(s.untranscribed, event.Get("item_id").Str())
	case media.Failed:
		cause := event.Get("error").Get("event_id")
		if i := slices.IndexFunc(s.asked, func(t *turn) bool { return cause.Is(t.cause) }); i >= 0 {
			s.asked[i].finish(explain(s.target, dialect.FailureIn(event), nil), nil)
			s.asked = slices.Delete(s.asked, i, i+1)
		} else if i := slices.IndexFunc(s.unconfirmed, cause.Is); i >= 0 {
			s.unconfirmed = slices.Delete(s.unconfirmed, i, i+1)
			s.settleSettings()
		}
		relay = relay && !answeredAlready(event)
	default:
		if t := s.running[event.Get("response_id").Str()]; t != nil {
			media.CountDelta(&t.output, event)
		}
		return nil, relay
	}
	if s.ending == nil {
		var err error
		if update, err = s.holdSpare(); err != nil {
			s.stop(err, endPatience)
		}
	}
	return update, relay
}

// settleSettings takes the provider's word once it has answered every update.
func (s *session) settleSettings() {
	if len(s.unconfirmed) == 0 {
		s.wanted, s.deaf = s.confirmed, s.imposed > 0 && s.confirmed.Limit > s.imposed
		chore.Nudge(s.settled)
	}
}

// started returns the turn of a response: the one that was asked for first, or else a new one.
func (s *session) started(id string) *turn {
	switch {
	case s.running[id] != nil:
	case len(s.asked) > 0:
		s.running[id], s.asked = s.asked[0], s.asked[1:]
	default:
		s.running[id] = s.newResponse(s.settings())
		s.accept(s.running[id])
		s.dropSpare()
	}
	s.running[id].entry.ObjectID = store.Clean(id)
	return s.running[id]
}

// awaitTranscript notes which model is to transcribe an item that has been committed, if any is.
func (s *session) awaitTranscript(item string) {
	if model := cmp.Or(s.confirmed.Transcriber, s.wanted.Transcriber); model != "" {
		s.untranscribed[item] = speech{model, s.conversation.HeardMillis - s.committedMillis}
	}
	s.committedMillis = s.conversation.HeardMillis
}

// transcribers returns the models that may yet transcribe what has been heard.
func (s *session) transcribers() []string {
	models := []string{s.confirmed.Transcriber, s.wanted.Transcriber}
	for _, said := range s.untranscribed {
		models = append(models, said.transcriber)
	}
	slices.Sort(models)
	return slices.DeleteFunc(slices.Compact(models), func(model string) bool { return model == "" })
}

// chargeTranscription charges the event of one that has finished, or without an event, an estimate.
func (s *session) chargeTranscription(item string, event jsondoc.Value) {
	said := s.untranscribed[item]
	delete(s.untranscribed, item)
	t := s.newTurn(transcriptionEndpoint, cmp.Or(said.transcriber, s.settings().Transcriber))
	t.media.likely, t.claim.Unlimited = media.Heard((said.millis+999)/1000), true
	s.accept(t)
	media.ReadTranscription(&t.exchange.Answer, event)
	t.finish(nil, event.Raw())
	s.transcribed += t.entry.Cost()
}

// open returns the turns that have not ended.
func (s *session) open() []*turn {
	return slices.AppendSeq(slices.Clip(s.asked), maps.Values(s.running))
}

// abandonTurns records what the provider will now say no more about.
func (s *session) abandonTurns() {
	cause := error(errCallerLeft)
	if !errors.Is(s.ending, errHungUp) {
		cause = blame(s.alive, s.target, s.ending)
	}
	for _, t := range s.open() {
		t.worked = true
		t.finish(cause, nil)
	}
	for item := range s.untranscribed {
		s.chargeTranscription(item, jsondoc.Value{})
	}
	s.dropSpare()
}

// finish charges and records the turn. last is the event that has ended it, if one has.
func (t *turn) finish(err error, last []byte) {
	defer t.release()
	if t.path.endpoint == realtimeEndpoint {
		t.media.likely.Output, t.media.likely.AudioOutput = t.output.Output, t.output.AudioOutput
	}
	t.chargeAnswer(err == nil)
	t.leaveSandbox()
	if t.reply.status, t.reply.last = http.StatusOK, last; err != nil {
		t.fail(err)
	}
	if len(t.entry.Attempts) > 0 {
		t.entry.Attempts[0].Status, t.entry.Attempts[0].DurationMS = t.reply.status, time.Since(t.started).Milliseconds()
	}
	t.record()
}
