package gateway

import (
	"slices"
	"strings"
	"time"

	"github.com/weir-gateway/weir/internal/dialect/media"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/store"
)

// With voice detection a provider answers each turn unasked, and one piece of audio may hold any number
// of turns. No hold covers that. So under a budget the provider only detects turns, and Weir asks for each
// answer once it has admitted it. The caller is shown the settings that it chose.

const (
	// ownEvent begins the ids of the events that Weir makes up.
	ownEvent = "event_weir_"
	// confirmPatience is how long the first audio waits for the provider to state its settings.
	confirmPatience = 2 * time.Second
)

// voice is the state of the turns that Weir answers for the provider.
type voice struct {
	standsIn bool // the caller wants turns answered, and the provider has been told not to
	told     bool // by an update of Weir's own, which is not repeated
	ended    bool // a turn has, and is about to be committed
	owed     bool // a committed turn waits for its answer
	asking   bool // a goroutine is on its way to ask for that
}

func (s *session) budgeted() bool {
	return hasBudget(withSandbox(s.standing.claim.Accounts, s.target.Key))
}

// ownUpdate returns the id for an update that Weir is about to send.
func (s *session) ownUpdate() string {
	id := ownEvent + store.NewID()
	s.unconfirmed = append(s.unconfirmed, id)
	return id
}

// keepTurns keeps the caller's update from having the provider answer turns.
func (s *session) keepTurns(patch *jsondoc.Patch, options jsondoc.Value) {
	if media.Detection(options).Kind() == jsondoc.Missing {
		return
	}
	if s.standsIn, s.told = s.wanted.Automatic && s.budgeted(), false; s.standsIn {
		media.SetAutomatic(patch, options, false)
		s.wanted.Automatic = false
	}
}

// takeOverTurns comes before audio goes to a provider that may still answer by itself, as it does by default.
func (s *session) takeOverTurns() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.told || !s.settings().Automatic || !s.budgeted() {
		return
	}
	if s.awaitSettings(); !s.settings().Automatic {
		return
	}
	s.told, s.standsIn = true, true
	update := media.StopAutomatic(s.ownUpdate(), s.latest())
	s.mu.Unlock()
	_ = s.emit(s.upstream, update, writePatience) // reading finds out if the provider has gone
	s.mu.Lock()
	s.awaitSettings()
}

// latest returns the settings under which the provider answers by itself.
func (s *session) latest() media.Settings {
	if s.confirmed.Automatic {
		return s.confirmed
	}
	return s.wanted
}

// awaitSettings lets go of mu until the provider has answered every update, or seems not to answer any.
func (s *session) awaitSettings() {
	for timeout, late := time.After(confirmPatience), false; !late && (!s.greeted || len(s.unconfirmed) > 0); {
		s.mu.Unlock()
		select {
		case <-s.settled:
		case <-timeout:
			late = true
		}
		s.mu.Lock()
	}
}

// asChosen returns an event about the session with the setting that the caller takes it to have.
func (s *session) asChosen(event jsondoc.Value) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	var patch jsondoc.Patch
	if s.standsIn {
		media.SetAutomatic(&patch, event.Get("session"), true)
	}
	return patch.Append(nil, event)
}

// followSpeech notes when the provider would have answered. A turn that the caller commits is not answered, and
// nor is one after which it speaks on.
func (s *session) followSpeech(kind string) {
	switch kind {
	case media.SpeechStarted:
		s.ended, s.owed = false, false
	case media.Committed:
		s.ended, s.owed = false, s.owed || s.ended && s.standsIn && !s.confirmed.Automatic
	default:
		s.ended = true
	}
}

// answerIsDue waits for the conversation's other responses, as the provider takes one at a time.
func (s *session) answerIsDue() bool {
	return s.owed && s.ending == nil && !slices.ContainsFunc(s.open(), func(t *turn) bool { return !t.aside })
}

// answerSoon does not keep the provider's events waiting for the caller's to be sent.
func (s *session) answerSoon() {
	if s.asking || !s.answerIsDue() {
		return
	}
	s.asking = true
	s.sessions.Go(func() {
		if err := safely(s.answerTurn); err != nil {
			s.end(err, endPatience)
		}
	})
}

func (s *session) answerTurn() error {
	s.sending.Lock()
	defer s.sending.Unlock()
	s.currentStanding()
	event, err := s.admitAnswer()
	if event != nil {
		_ = s.emit(s.upstream, event, writePatience) // reading finds out if the provider has gone
	}
	return err
}

func (s *session) admitAnswer() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asking = false; !s.answerIsDue() {
		return nil, nil
	}
	s.owed = false
	return s.askForResponse(media.AskForResponse(ownEvent+store.NewID()), "")
}

// answeredAlready reports whether an error says no more than that Weir need not have asked.
func answeredAlready(event jsondoc.Value) bool {
	e := event.Get("error")
	return e.Get("code").Is("conversation_already_has_active_response") && strings.HasPrefix(e.Get("event_id").Str(), ownEvent)
}

// holdSpare holds what the provider may still do unasked: transcribe all that it has heard, and start a
// response after a long silence or because it ignores its settings. If it has to lower the session's output
// limit for that, it returns the event that does.
func (s *session) holdSpare() (update []byte, err error) {
	settings, c := s.settings(), s.standing
	accounts := withSandbox(c.claim.Accounts, s.target.Key)
	if !hasBudget(accounts) {
		return nil, nil
	}
	var hold price.USD
	for _, model := range s.transcribers() {
		t := s.newTurn(transcriptionEndpoint, model)
		hold = max(hold, t.bound(s.conversation.Transcripts())-s.transcribed)
		t.release()
	}
	if settings.Impatient || settings.Automatic && s.conversation.HeardMillis > 0 {
		t := s.newResponse(settings)
		defer t.release()
		if t.price == nil {
			return nil, unpriced(s.target.Provider, s.target.Model, price.Token)
		}
		// Half of what is left, so that the audio to come and the response after fit too.
		room := t.room() + s.spareHold - hold
		if limit := max(s.fittingLimit(t, settings, room/2), leastOutput); t.bound(t.media.most) > room && limit < settings.Limit && !s.deaf {
			settings.Limit = min(limit, s.wanted.Limit)
			s.imposed, update = settings.Limit, media.LimitSession(s.ownUpdate(), settings)
			s.confirmed.Limit, s.wanted.Limit = s.imposed, s.imposed
		}
		hold += t.bound(s.conversation.Most(settings, t.window()))
	}

	var refused *meter.Refusal
	if s.spareFor == accounts[0] && s.spareDay == c.claim.Day {
		refused = s.spare.Hold(hold)
	} else { // the settings or the day have changed, and with them perhaps the budgets
		s.dropSpare()
		if s.spare, _, refused = s.Ledger.Admit(meter.Claim{Accounts: accounts, At: c.claim.At, Day: c.claim.Day, Hold: hold, Unlimited: true}); refused == nil {
			s.spareFor, s.spareDay = accounts[0], c.claim.Day
		}
	}
	if s.refused = refused; refused != nil {
		return nil, limitError(refused)
	}
	s.spareHold = hold
	return update, nil
}

func (s *session) dropSpare() {
	s.spare.Settle(0, 0)
	s.spareFor, s.spareHold = nil, 0
}
