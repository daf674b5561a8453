package gateway

import (
	"errors"
	"slices"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/media"
	"github.com/weir-gateway/weir/internal/guard"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/price"
)

// What a realtime session does with its caller's events: each meets the policy that a request would.
// A response is admitted before the event that asks for it goes on; voice.go has those that nobody asks for.

// maxHeardBytes bounds the caller's events that wait to be logged with the next response.
const maxHeardBytes = 1 << 20

// hear takes an event of the caller's, and returns those for the provider or else one for the caller.
func (s *session) hear(doc *jsondoc.Doc, data []byte) (forward [][]byte, complaint []byte) {
	standing := s.currentStanding()
	event, _ := doc.ParseStrict(data)
	var c *call
	var err error
	if event.Get("type").Is(media.AppendAudio) {
		s.takeOverTurns()
	}
	if !media.IsAudio(event) { // which comes many times a second, and holds nothing for policy to read
		c = standing.part(eventEndpoint, data)
		defer c.release()
		if err = c.checkEvent(s.attempt); err == nil {
			event = c.request.Body
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ending != nil {
		return nil, nil
	}
	if err == nil {
		forward, err = s.admitEvent(c, event)
	}
	if err == nil {
		return forward, nil
	}
	refused := s.public(err)
	if c == nil || refused.Code == codeOverBudget && refused.RetryAfter > time.Second || errors.Is(err, errUnrecorded) {
		s.stop(refused, endPatience)
		return nil, nil
	}
	c.watch()
	c.claim.Within = true
	c.countRefused(refused)
	c.fail(refused)
	c.record()
	return nil, media.ErrorEvent(c.entry.ID, refused, event.Get("event_id").Str())
}

// checkEvent applies to an event the policy that a request meets before it is routed.
func (c *call) checkEvent(session *attempt) error {
	if err := c.inspect(); err != nil {
		return err
	}
	if _, err := c.guardRequest(); err != nil {
		return err
	}
	t, r := session.target, &c.request
	if refused := c.permitsMeans(t.Provider, means{r.Tools, r.OtherModels}); refused != nil {
		return refused
	}
	for _, model := range r.OtherModels {
		if priceIn(c.snapshot, c.gateway, t.Key, model, price.Second) == nil && hasBudget(withSandbox(c.claim.Accounts, t.Key)) {
			return unpriced(t.Provider, model, price.Second)
		}
	}
	if references := slices.DeleteFunc(r.References, c.gateway.Config.Shares); len(references) > 0 {
		if _, err := c.issuer(references); err != nil {
			return err
		}
	}
	switch r.Model {
	case "", t.Model:
		return nil
	case session.request.Model:
		var patch jsondoc.Patch
		dialect.SetModel(&patch, media.Options(r.Body), t.Model)
		return c.rewrite(&patch)
	}
	return dialect.Invalid("model", "The session's model is %q. Open another session for another model.", session.request.Model)
}

// admitEvent holds what an event can lead to. c is nil for audio.
func (s *session) admitEvent(c *call, event jsondoc.Value) (forward [][]byte, err error) {
	s.conversation.Hear(event, s.settings())
	data := event.Raw()
	if c != nil {
		data = slices.Clone(data)
		s.conversation.Unbounded = s.conversation.Unbounded || c.request.Unbounded
		if s.judged = guard.Sum(s.judged, c.entry.Guardrails); c.keepsContent() && len(s.heard) < maxHeardBytes {
			s.heard = append(append(s.heard, ','), media.Describe(data)...)
		}
	}
	switch kind := event.Get("type"); {
	case kind.Is(media.UpdateSession):
		data = s.updateSession(c)
	case kind.Is(media.CreateResponse):
		data, err = s.askForResponse(event, c.entry.ID)
		return [][]byte{data}, err
	}
	update, err := s.holdSpare()
	switch {
	case err != nil:
		s.stop(err, endPatience)
		return nil, nil
	case update == nil:
		return [][]byte{data}, nil
	case c == nil:
		return [][]byte{update, data}, nil
	}
	return [][]byte{data, update}, nil // the event may set a limit of its own
}

// updateSession notes what the caller wants, and returns the event for the provider.
func (s *session) updateSession(c *call) []byte {
	var patch jsondoc.Patch
	event, options := c.request.Body, media.Options(c.request.Body)
	s.wanted, s.imposed = s.wanted.With(options), 0
	if options.Get("tools").Present() {
		s.means.tools = slices.Clone(c.request.Tools)
	}
	if len(c.request.OtherModels) > 0 || s.wanted.Transcriber == "" {
		s.means.models = slices.Clone(c.request.OtherModels)
	}
	s.keepTurns(&patch, options)
	s.unconfirmed = append(s.unconfirmed, identify(&patch, event, c.entry.ID))
	return patch.Append(nil, event)
}

// identify returns the id by which an error would name an event, and gives it one if it has none.
func identify(patch *jsondoc.Patch, event jsondoc.Value, id string) string {
	if own := event.Get("event_id").Str(); own != "" {
		return own
	}
	patch.Set(event, "event_id", jsondoc.Quote("event_"+id))
	return "event_" + id
}

// askForResponse admits a response, with a lower output limit if only that fits, and returns its event.
func (s *session) askForResponse(event jsondoc.Value, id string) ([]byte, error) {
	var patch jsondoc.Patch
	settings := s.settings().With(media.Options(event))
	t := s.newResponse(settings)
	defer func() {
		if t.ticket == nil {
			t.leaveSandbox()
			t.release()
		}
	}()
	limit, least := s.fittingLimit(t, settings, t.room()), min(settings.Limit, leastOutput)
	if limit < least && s.spareHold > 0 { // the session would wait for ever for its own hold
		if limit = s.fittingLimit(t, settings, t.room()+s.spareHold); limit >= least {
			s.dropSpare()
		}
	}
	if limit < settings.Limit && limit >= leastOutput {
		settings.Limit = min(limit, s.wanted.With(media.Options(event)).Limit)
		t.media.most, t.entry.LoweredLimit = s.conversation.Most(settings, t.window()), settings.Limit
		media.LimitResponse(&patch, event, settings.Limit)
	}
	if err := t.reserve(); err != nil {
		s.refused = t.refused
		return nil, err
	}
	t.cause, t.aside = identify(&patch, event, id), media.Options(event).Get("conversation").Is("none")
	if err := s.begin(t); err != nil {
		t.finish(err, nil)
		return nil, err
	}
	s.asked = append(s.asked, t)
	return patch.Append(nil, event), nil
}
