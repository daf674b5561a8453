package gateway

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/route"
)

const (
	listTimeout = 30 * time.Second
	// mergedListTimeout is below the three seconds that Claude Code waits for the list.
	mergedListTimeout = 2500 * time.Millisecond
)

// listModels answers with the models that the caller may use, or with the one that the path names.
func (c *call) listModels() error {
	if err := c.admitFree(); err != nil {
		return err
	}
	alias := first(c.r.Header, route.AliasHeader)
	if c.path.provider == "" {
		if refused := c.gateway.Routes.CheckAlias(c.snapshot.Shared, alias); refused != nil {
			return refused
		}
		return c.showModels(c.allModels(alias))
	}
	target, refused := c.gateway.Routes.KeyFor(c.snapshot.Shared, c.path.provider, alias)
	if refused != nil {
		return refused
	}
	ctx, cancel := context.WithTimeoutCause(c.r.Context(), listTimeout, errTimeout)
	defer cancel()
	c.entry.Provider = target.Provider
	c.showProvider(target, nil)
	if err := c.showProviderModels(ctx, target.Key); err != nil {
		return blame(ctx, target, err)
	}
	return nil
}

func (c *call) showProviderModels(ctx context.Context, key *credential.Key) error {
	vendor := key.Account.Vendor
	if vendor.Dialect != c.path.endpoint.caller.Name() || vendor.Name == provider.Vertex || c.path.object != "" {
		models, err := key.Account.Models(ctx)
		if err != nil {
			return err
		}
		return c.showModels(slices.DeleteFunc(models, func(m dialect.ModelInfo) bool { return !c.mayUse(key, m.ID) }))
	}

	// In the provider's own dialect the list keeps its fields and paging, less what is not allowed.
	query, paging := c.r.URL.Query(), url.Values{}
	for _, name := range []string{"limit", "after_id", "before_id", "pageSize", "pageToken"} {
		if query.Has(name) {
			paging[name] = query[name]
		}
	}
	page, err := key.Account.ModelPage(ctx, paging.Encode())
	if err != nil {
		return err
	}
	var patch jsondoc.Patch
	for model := range page.Get("data").Or(page.Get("models")).Or(page).Items() {
		if !c.mayUse(key, strings.TrimPrefix(model.Get("id").Or(model.Get("name")).Str(), "models/")) {
			patch.Remove(model)
		}
	}
	c.reply.status, c.reply.last = http.StatusOK, patch.Append(nil, page)
	return nil
}

func (c *call) mayUse(key *credential.Key, model string) bool {
	return c.allowLists().Model(key.Provider, model, "") == nil && c.gateway.Routes.Residency(key, model) == nil &&
		key.Runs(model, c.gateway.Config.RequireVerified)
}

// allModels lists the profiles and, as provider/model, what each provider offers. Where one does
// not answer in time, the models that its credential names stand in.
func (c *call) allModels(alias string) (models []dialect.ModelInfo) {
	for _, name := range c.gateway.Routes.ProfileNames() {
		if c.allowLists().Model("", name, name) == nil {
			models = append(models, dialect.ModelInfo{ID: name, Owner: "weir"})
		}
	}
	ctx, cancel := context.WithTimeout(c.r.Context(), mergedListTimeout)
	defer cancel()
	lists := make([][]dialect.ModelInfo, len(provider.Vendors))
	var wg sync.WaitGroup
	for i, vendor := range provider.Vendors {
		if target, refused := c.gateway.Routes.KeyFor(c.snapshot.Shared, vendor.Name, alias); refused == nil {
			wg.Go(func() { lists[i] = c.modelsOf(ctx, target.Key) })
		}
	}
	wg.Wait()
	return append(models, slices.Concat(lists...)...)
}

func (c *call) modelsOf(ctx context.Context, key *credential.Key) []dialect.ModelInfo {
	models, _ := key.Account.Models(ctx) // one provider's trouble must not empty the list
	for _, name := range key.Models() {
		if !slices.ContainsFunc(models, func(m dialect.ModelInfo) bool { return m.ID == name }) {
			models = append(models, dialect.ModelInfo{ID: name})
		}
	}
	models = slices.DeleteFunc(models, func(m dialect.ModelInfo) bool { return !c.mayUse(key, m.ID) })
	for i, m := range models {
		models[i].ID, models[i].Owner = key.Provider+"/"+m.ID, cmp.Or(m.Owner, key.Provider)
	}
	return models
}

func (c *call) showModels(models []dialect.ModelInfo) error {
	caller, name := c.path.endpoint.caller, c.path.object
	c.reply.status = http.StatusOK
	if name == "" {
		c.reply.last = caller.AppendModels(nil, models)
		return nil
	}
	vendor, model := provider.Resolve(name)
	i := slices.IndexFunc(models, func(m dialect.ModelInfo) bool { return m.ID == name || m.ID == vendor+"/"+model })
	if i < 0 {
		return refusal(http.StatusNotFound, string(provider.ModelUnavailable), "The model %.255q does not exist, or this token may not use it.", name)
	}
	models[i].ID = name
	c.reply.last = caller.AppendModel(nil, models[i])
	return nil
}
