package gateway

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/weir-gateway/weir/internal/buffer"
	"github.com/weir-gateway/weir/internal/chore"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/media"
	"github.com/weir-gateway/weir/internal/guard"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/provider"
)

// A realtime session is one call, whose attempt is the handshake and all that follows it. Each of the
// model's responses is a part of that call, with its own hold and entry: see hear.go and turns.go.

const (
	handshakeTimeout = 30 * time.Second
	reviewEvery      = time.Second
	// A session that is to end lets its response run for endPatience. One that must end at once cancels
	// it, and waits for its usage for usagePatience.
	endPatience, usagePatience = 30 * time.Second, 2 * time.Second
	maxEventBytes              = 32 << 20
	// keyProtocol begins the subprotocol in which a browser, which can set no header, sends its token.
	keyProtocol = "openai-insecure-api-key."
)

var (
	realtimeEndpoint = mediaEndpoint(provider.Realtime, dialect.Converse, "realtime")
	errHungUp        = errors.New("the caller has ended the session")
	errDraining      = &dialect.Error{Status: http.StatusServiceUnavailable, Code: "interrupted", Message: "The gateway is shutting down. Open a new session.", RetryAfter: time.Second}
)

func protocolToken(h http.Header) string {
	_, token, _ := strings.Cut(strings.Join(h["Sec-Websocket-Protocol"], ","), keyProtocol)
	token, _, _ = strings.Cut(token, ",")
	return strings.TrimSpace(token)
}

// readHandshake puts the query as a body.
func (c *call) readHandshake() error {
	query := c.r.URL.Query()
	switch model := cmp.Or(query.Get("model"), query.Get("deployment")); {
	case !strings.EqualFold(first(c.r.Header, "Upgrade"), "websocket"):
		return refusal(http.StatusUpgradeRequired, dialect.CodeInvalid, "This endpoint takes a WebSocket.")
	case query.Has("call_id"), query.Has("intent"):
		return dialect.Unsupported("realtime", "Weir carries conversations that begin on this WebSocket, and no call_id or intent")
	case model == "":
		return dialect.Invalid("model", "Name the model in the URL, as in /realtime?model=gpt-realtime.")
	default:
		c.body, c.received = &buffer.Buffer{B: new(jsondoc.Writer).Object().Key("model").Str(model).EndObject().Buf}, time.Now()
		return nil
	}
}

// Drain has the realtime sessions end, which an [http.Server] knows nothing of. Each first finishes
// its response, for patience at most. wait returns when all are recorded and closed.
func (g *Gateway) Drain(patience time.Duration) (wait func()) {
	g.drainBy.Store(new(time.Now().Add(patience)))
	return g.sessions.Wait
}

// A session relays events both ways, each on a goroutine of its own.
type session struct {
	*attempt
	client, upstream *websocket.Conn
	alive            context.Context // never ends: a read that is cancelled would break the connection
	changed, settled chan struct{}   // signals: of how it is to end; that no update is unconfirmed

	// sending keeps the order in which events were admitted, so that no response hears audio that its hold leaves out.
	sending sync.Mutex

	mu       sync.Mutex
	standing *call // what the access phase found when it last passed
	means    means // that the caller has given the session
	turns
	ending   error // why the session is to end; nil while it goes on
	deadline time.Time
	muted    bool // the caller is to hear nothing more from the provider
}

// converse opens the provider's socket before the caller's, so that a failure is an ordinary one.
func (a *attempt) converse(ctx context.Context) error {
	dialing, cancel := context.WithTimeoutCause(ctx, min(handshakeTimeout, a.gateway.Config.Timeout()), errSilence)
	defer cancel()
	upstream, header, err := a.target.Key.Account.Dial(dialing, a.target.Model, a.exchange.Header)
	if a.header = header; err != nil {
		if failure, refused := errors.AsType[*dialect.Failure](err); refused {
			return httpFailure{failure}
		}
		return err
	}
	defer upstream.CloseNow() //nolint:errcheck // it has been closed in good order, if that could be done
	a.passed()
	a.showProvider(a.target, header)
	a.sessions.Add(1)
	// Any origin will do, since a token and no cookie opens the session.
	client, err := websocket.Accept(a.w, a.r, &websocket.AcceptOptions{Subprotocols: []string{"realtime"}, InsecureSkipVerify: true})
	if a.reply.status = http.StatusOK; err != nil {
		a.reply.end = func(*dialect.Error) { a.sessions.Done() } // Accept has answered
		return dialect.Invalid("", "The WebSocket handshake is not valid.")
	}
	client.SetReadLimit(min(a.gateway.Config.RequestLimit(), maxEventBytes))
	upstream.SetReadLimit(maxEventBytes)
	s := &session{
		attempt: a, client: client, upstream: upstream, alive: context.WithoutCancel(ctx),
		changed: make(chan struct{}, 1), settled: make(chan struct{}, 1), standing: a.call, turns: newTurns(),
	}
	a.reply.end = s.close
	return s.run(ctx)
}

// run returns once every response is recorded.
func (s *session) run(ctx context.Context) error {
	var fromProvider sync.WaitGroup
	fromProvider.Go(func() { s.end(safely(s.relayProvider), 0) })
	s.sessions.Go(func() { s.end(safely(s.relayClient), usagePatience) })
	review := time.NewTicker(reviewEvery)
	defer review.Stop()
	for cutOff := ctx.Done(); !s.over(); {
		select {
		case <-s.changed:
		case <-review.C:
			s.review()
		case <-cutOff:
			s.end(interruption(ctx), usagePatience)
			cutOff = nil
		}
	}
	_ = s.upstream.Close(websocket.StatusNormalClosure, "") // it may have gone first
	fromProvider.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.abandonTurns()
	if errors.Is(s.ending, errHungUp) || websocket.CloseStatus(s.ending) == websocket.StatusNormalClosure {
		return nil
	}
	return s.ending
}

func (s *session) over() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ending != nil && (len(s.asked)+len(s.running) == 0 || !time.Now().Before(s.deadline))
}

// end has the session end when its responses have, or after patience. With no more than usagePatience
// they are cancelled, and the caller hears no more of them.
func (s *session) end(cause error, patience time.Duration) {
	s.mu.Lock()
	s.stop(cause, patience)
	var cancel []string
	if patience <= usagePatience && !s.muted {
		s.muted, cancel = true, slices.Collect(maps.Keys(s.running))
	}
	s.mu.Unlock()
	for _, id := range cancel {
		_ = s.emit(s.upstream, media.CancelResponse(id), usagePatience) // without an answer, its usage is estimated
	}
}

// stop is the part of end that needs mu.
func (s *session) stop(cause error, patience time.Duration) {
	if deadline := time.Now().Add(patience); s.ending == nil || deadline.Before(s.deadline) {
		s.ending, s.deadline = cmp.Or(s.ending, cause), deadline
	}
	chore.Nudge(s.changed)
}

func (s *session) emit(to *websocket.Conn, event []byte, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(s.alive, patience)
	defer cancel()
	return to.Write(ctx, websocket.MessageText, event)
}

func (s *session) relayClient() error {
	var doc jsondoc.Doc
	for {
		_, event, err := s.client.Read(s.alive)
		switch {
		case errors.Is(err, websocket.ErrMessageTooBig):
			return refusal(http.StatusRequestEntityTooLarge, "request_too_large", "An event is larger than this gateway's max_request_bytes, or than 32 MiB.")
		case websocket.CloseStatus(err) > 0:
			return errHungUp
		case err != nil:
			return errCallerLeft
		}
		if complaint := s.passOn(&doc, event); complaint != nil {
			_ = s.emit(s.client, complaint, writePatience) // the next read finds out if it has gone
		}
	}
}

func (s *session) passOn(doc *jsondoc.Doc, event []byte) (complaint []byte) {
	s.sending.Lock()
	defer s.sending.Unlock()
	forward, complaint := s.hear(doc, event)
	for _, event := range forward {
		_ = s.emit(s.upstream, event, writePatience) // reading finds out if the provider has gone
	}
	return complaint
}

func (s *session) relayProvider() error {
	var doc jsondoc.Doc
	for {
		_, data, err := s.upstream.Read(s.alive)
		if err != nil {
			return err
		}
		event, err := doc.Parse(data)
		if err != nil {
			return dialect.Broken("the provider has sent an event that is not JSON")
		}
		done := event.Get("type").Is(media.ResponseDone)
		var verdicts []guard.Verdict
		if done && s.guards != nil && s.guards.ReadsAnswers() { // they can only flag it
			verdicts = s.judge(data)
		}
		update, relay := s.observeEvent(event, verdicts)
		switch kind := event.Get("type"); {
		case kind.Is(media.Failed):
			data = []byte(s.target.Key.Account.Scrub(string(data)))
		case kind.Is(media.SessionUpdated):
			data = s.asChosen(event)
		}
		if update != nil {
			_ = s.emit(s.upstream, update, writePatience) // the next read finds out if it has gone
		}
		if relay && s.emit(s.client, data, writePatience) != nil {
			s.end(errCallerLeft, usagePatience)
		}
		if done {
			s.review()
			chore.Nudge(s.changed)
		}
	}
}

func (s *session) judge(response []byte) []guard.Verdict {
	c := s.part(eventEndpoint, nil)
	defer c.release()
	_, _, _ = c.guards.Answer(response) // nothing is held back or restored
	return c.guards.Verdicts
}

// close tells the caller why the session has ended, once that is recorded.
func (s *session) close(failure *dialect.Error) {
	defer s.sessions.Done()
	status, reason := websocket.StatusNormalClosure, ""
	if failure != nil {
		_ = s.emit(s.client, media.ErrorEvent(s.entry.ID, failure, ""), usagePatience) // it may have left
		switch status, reason = websocket.StatusPolicyViolation, failure.Code; {
		case failure.Code == errDraining.Code:
			status = websocket.StatusGoingAway
		case failure.Status >= http.StatusInternalServerError:
			status = websocket.StatusInternalError
		}
	}
	_ = s.client.Close(status, reason)
}
