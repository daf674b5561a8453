package sso

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/weir-gateway/weir/internal/signin"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/tenancy"
)

const (
	maxForm       = 512 << 10 // of a SAML response
	storePatience = 10 * time.Second
)

// flow is the steps of a sign-in, as a browser takes them.
type flow struct {
	*Service
	db     *store.DB
	signIn *signin.Service
	log    *slog.Logger
}

// Handler returns the routes under [Path]. They are meant to be reached from other sites.
func (svc *Service) Handler(db *store.DB, signIn *signin.Service, log *slog.Logger) http.Handler {
	f, mux := flow{svc, db, signIn, log}, http.NewServeMux()
	const base = Path + "/{tenant}/{connection}"
	mux.Handle("GET "+base+"/start", f.step(f.start))
	mux.Handle("POST "+base+"/acs", f.step(f.consume))
	mux.Handle("GET "+base+"/callback", f.step(f.finish))
	mux.HandleFunc("GET "+base+"/metadata", f.metadata)
	return mux
}

// find returns the connection that a request's path names.
func (f flow) find(r *http.Request) (route, *tenancy.Tenant, error) {
	ctx, cancel := context.WithTimeout(r.Context(), storePatience)
	defer cancel()
	tenant, err := tenancy.Tenants.Find(ctx, f.db.Platform(""), store.Is("slug", store.Clean(r.PathValue("tenant"))))
	if err != nil {
		return route{}, nil, err
	}
	c, err := Connections.Find(ctx, f.db.Tenant(tenant.ID, ""), store.Is("slug", store.Clean(r.PathValue("connection"))))
	if err != nil {
		return route{}, nil, err
	}
	return f.route(tenant, c), tenant, nil
}

// step gives fn a connection that is in use, and sends the browser back to the sign-in page if it fails.
func (f flow) step(fn func(http.ResponseWriter, *http.Request, route) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "strict-origin") // queries hold codes and tickets
		at, tenant, err := f.find(r)
		switch {
		case errors.Is(err, store.ErrNotFound) || err == nil && (tenant.Disabled || at.Disabled):
			err = refuse(NotConfigured, "the connection or its tenant is disabled")
		case err == nil:
			err = fn(w, r, at)
		}
		if err == nil {
			return
		}
		back := func(code Code) string {
			return f.publicURL + signInPage + "?" + url.Values{"error": {string(code)}, "tenant": {r.PathValue("tenant")}}.Encode()
		}
		failure := failureOf(err)
		if failure == nil {
			f.unavailable(w, err)
			forward(w, http.StatusServiceUnavailable, back(storeUnavailable))
			return
		}
		if at.Connection != nil {
			f.failures.Set(at.ID, failure)
		}
		http.Redirect(w, r, back(failure.Code), http.StatusSeeOther)
	}
}

func (f flow) unavailable(w http.ResponseWriter, err error) {
	if !errors.Is(err, context.Canceled) {
		f.log.Error("cannot serve single sign-on", "error", err)
	}
	w.Header().Set("Retry-After", "5")
}

func (f flow) start(w http.ResponseWriter, r *http.Request, at route) error {
	p, err := f.party(r.Context(), at)
	if err != nil {
		return err
	}
	a := &attempt{ReturnTo: pageOf(r.URL.Query().Get("return_to")), Expires: time.Now().Add(attemptLifetime)}
	toProvider, err := p.begin(a)
	if err != nil {
		return refuse(ProviderUnavailable, "make the request: %v", err)
	}
	f.sealer(at).keep(w, a)
	toProvider.ServeHTTP(w, r)
	return nil
}

func (f flow) consume(w http.ResponseWriter, r *http.Request, at route) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	if err := r.ParseForm(); err != nil {
		return refuse(InvalidResponse, "read the form: %v", err)
	}
	p, err := f.party(r.Context(), at)
	if err != nil {
		return err
	}
	sp, ok := p.(*serviceProvider)
	if !ok {
		return refuse(InvalidResponse, "a SAML response was sent to a connection for OIDC")
	}
	query, err := sp.consume(r.PostForm)
	if err == nil {
		http.Redirect(w, r, at.origin+at.callbackPath()+"?"+query.Encode(), http.StatusSeeOther)
	}
	return err
}

func (f flow) finish(w http.ResponseWriter, r *http.Request, at route) error {
	a, err := f.sealer(at).take(w, r, time.Now())
	if err != nil {
		return err
	}
	p, err := f.party(r.Context(), at)
	if err != nil {
		return err
	}
	vouched, err := p.finish(r.Context(), a, r.URL.Query())
	if err != nil {
		return err
	}
	grant, err := f.admit(r, at.Connection, a, vouched)
	if err != nil {
		return err
	}
	http.SetCookie(w, &grant.Cookie)
	forward(w, http.StatusOK, f.publicURL+a.ReturnTo)
	return nil
}

// metadata is also served for a disabled connection, which is how one waits for its provider.
func (f flow) metadata(w http.ResponseWriter, r *http.Request) {
	at, _, err := f.find(r)
	if errors.Is(err, store.ErrNotFound) || err == nil && at.SAML == nil {
		http.NotFound(w, r)
		return
	}
	var text []byte
	if err == nil {
		text, err = ownMetadata(at.Connection, at.urls())
	}
	if err != nil {
		f.unavailable(w, fmt.Errorf("metadata: %w", err))
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/samlmetadata+xml")
	_, _ = w.Write(text)
}

// An Offer is a button on the sign-in page.
type Offer struct {
	Name     string `json:"name"`
	Protocol string `json:"protocol" enum:"oidc,saml"`
	URL      string `json:"url" doc:"To navigate to. It takes return_to, the path of one of Weir's pages."`
}

// Offers lists the connections in use of the tenant with this slug. Without one it lists those of the
// server's only tenant, so that a single organisation's people need not name it.
func (svc *Service) Offers(ctx context.Context, s store.Scope, slug string) ([]Offer, error) {
	offers := []Offer{}
	tenants, err := tenancy.Tenants.List(ctx, s, store.Where{}.AndIs("slug", slug), store.Page{Limit: 1})
	if err != nil || len(tenants.Items) == 0 || tenants.NextCursor != nil || tenants.Items[0].Disabled {
		return offers, err
	}
	tenant := tenants.Items[0]
	connections, err := Connections.All(ctx, s, store.Is("tenant_id", tenant.ID))
	for _, c := range connections {
		if !c.Disabled {
			offers = append(offers, Offer{c.Name, string(c.Protocol()), svc.URLs(tenant, c).Start})
		}
	}
	return offers, err
}
