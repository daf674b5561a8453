package gateway

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/route"
)

// An Offer is a model or a profile that a caller from inside may name.
type Offer struct {
	ID            string `json:"id" doc:"A profile's name, or provider/model."`
	GatewayID     string `json:"gateway_id"`
	Provider      string `json:"provider,omitempty" doc:"Absent for a profile."`
	Endpoint      string `json:"endpoint" enum:"chat,embeddings,images"`
	Zone          string `json:"zone,omitempty"`
	ContextWindow int64  `json:"context_window,omitempty"`
	Preferred     bool   `json:"preferred,omitempty" doc:"An administrator has named it: as a profile, or among a key's models."`
}

// Providers' lists do not say what a model is for, so its name must.
var (
	embeds    = regexp.MustCompile(`(?i)embed|\bbge-|\be5-`)
	draws     = regexp.MustCompile(`(?i)gpt-image|dall-e|imagen|flux|stable-diffusion|grok.*-image`)
	doesOther = regexp.MustCompile(`(?i)whisper|tts|transcribe|realtime|audio|moderation|rerank|sora|veo-|ocr`)
)

// Offers lists what the caller may use now, the preferred first. A profile is left out if policy refuses all its candidates.
func (g *Gateway) Offers(ctx context.Context, in *Inside) ([]Offer, error) {
	c := g.callFrom(ctx, in, http.MethodGet, "models", nil, io.Discard)
	defer c.release()
	if err := c.steps(); err != nil {
		return nil, err
	}
	var preferred, rest []Offer
	for _, m := range c.allModels("") {
		switch offer := c.offer(m); {
		case offer.Endpoint == "" || c.allowLists().Endpoint(offer.Endpoint) != nil:
		case offer.Preferred:
			preferred = append(preferred, offer)
		default:
			rest = append(rest, offer)
		}
	}
	return slices.Concat(preferred, rest), nil
}

// offer leaves the endpoint empty if the workspace has no use for m.
func (c *call) offer(m dialect.ModelInfo) Offer {
	if i := slices.IndexFunc(c.gateway.Routes.Profiles, func(p *route.Profile) bool { return p.Name == m.ID }); i >= 0 {
		return c.profileOffer(c.gateway.Routes.Profiles[i])
	}
	var vendor string
	vendor, m.ID, _ = strings.Cut(m.ID, "/")
	t, refused := c.gateway.Routes.KeyFor(c.snapshot.Shared, vendor, "")
	if refused != nil {
		return Offer{}
	}
	offer := c.describe(t.Key, m)
	switch name := t.Key.KnownAs(m.ID); {
	case m.Embeds || embeds.MatchString(name):
		offer.Endpoint = route.Embeddings
	case draws.MatchString(name):
		offer.Endpoint = provider.Images
	case !doesOther.MatchString(name):
		offer.Endpoint = route.Chat
	}
	return offer
}

func (c *call) profileOffer(p *route.Profile) Offer {
	offer := Offer{ID: p.Name, GatewayID: c.gateway.ID, Preferred: true}
	for _, key := range c.gateway.Routes.Reachable(c.snapshot.Shared) {
		for _, to := range p.Candidates {
			if to.Provider != key.Provider || c.gateway.Routes.Residency(key, to.Model) != nil {
				continue
			}
			if endpoint := p.Need().Endpoint; slices.Contains([]string{route.Chat, route.Embeddings, provider.Images}, endpoint) {
				offer.Endpoint = endpoint
			}
			if window := c.describe(key, dialect.ModelInfo{ID: to.Model}).ContextWindow; window > 0 {
				offer.ContextWindow = min(window, cmp.Or(offer.ContextWindow, window))
			}
		}
	}
	return offer
}

func (c *call) describe(key *credential.Key, m dialect.ModelInfo) Offer {
	offer := Offer{
		ID: key.Provider + "/" + m.ID, GatewayID: c.gateway.ID, Provider: key.Provider, Zone: key.Zone(m.ID), ContextWindow: m.ContextWindow,
		Preferred: slices.Contains(key.Models(), m.ID),
	}
	if model := c.priceAt(key, m.ID); model != nil {
		offer.ContextWindow = cmp.Or(model.ContextWindow, m.ContextWindow)
	}
	return offer
}
