package gateway

import (
	"cmp"
	"net/http"
	"time"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/provider"
)

// currentStanding reviews the session first if the settings have changed, so that no event gets by on a
// token that has just been revoked.
func (s *session) currentStanding() *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ending == nil && s.standing.snapshot != s.Snapshots.Current() {
		s.mu.Unlock()
		s.review()
		s.mu.Lock()
	}
	return s.standing
}

// review takes the session through the access phase again.
func (s *session) review() {
	c := newCall(unheard{http.Header{}}, s.r, s.path)
	c.Gateway, c.span = s.Gateway, s.span
	err := c.findGateway()
	if err == nil {
		err = c.authenticate()
	}
	if err == nil {
		s.mu.Lock()
		given := s.means
		s.mu.Unlock()
		err = cmp.Or(c.authorize(), c.permitsSession(s.attempt), orNil(c.permitsMeans(s.target.Provider, given)))
	}
	if err != nil {
		s.end(err, usagePatience)
		return
	}
	c.openEntry()
	c.entry.ID, c.entry.Details = s.entry.ID, s.entry.Details
	s.mu.Lock()
	s.standing = c
	s.mu.Unlock()
	c.claim.Unlimited = true
	if _, refused := s.Ledger.Check(&c.claim); refused != nil && refused.Obstacle == meter.Spent {
		s.end(limitError(refused), endPatience)
	} else if by := s.drainBy.Load(); by != nil {
		s.end(errDraining, min(time.Until(*by), endPatience))
	}
}

// permitsSession judges a session's key and model by the policy in c.
func (c *call) permitsSession(a *attempt) error {
	t := a.target
	_, unusable := c.gateway.Routes.KeyByID(c.snapshot.Shared, t.Key.ID)
	if refused := cmp.Or(c.allowLists().Endpoint(provider.Realtime), c.permitsAgain(t.Key, t.Model, a.request.Model), unusable); refused != nil {
		return refused
	}
	if c.gateway.Guards != nil && c.gateway.Guards != a.gateway.Guards && c.gateway.Config.Fingerprint() != a.gateway.Config.Fingerprint() {
		return refusal(http.StatusBadRequest, codeBlocked, "The gateway's guardrails have changed. Open a new session.")
	}
	return nil
}

// means are the tools and further models that an event or a session names.
type means struct{ tools, models []string }

func (c *call) permitsMeans(vendor string, m means) *dialect.Error {
	lists := c.allowLists()
	refused := lists.Tools(m.tools)
	for _, model := range m.models {
		refused = cmp.Or(refused, lists.Model(vendor, model, ""))
	}
	return refused
}
