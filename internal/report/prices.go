package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/provider"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/tenancy"
)

// maxPrices bounds an owner's list, which is stored and audited as one document.
const maxPrices = 5000

// A Price is the one that a model has, with where it comes from.
type Price struct {
	price.Entry
	Source      string `json:"source" enum:"catalogue,operator,tenant"`
	ManagedBy   string `json:"managed_by,omitempty" doc:"config_file if only that can change it."`
	Version     string `json:"version" doc:"As log entries name it."`
	Conditional bool   `json:"conditional,omitempty" doc:"Other rates apply to long prompts, service tiers or times of day. A price of one's own replaces those too."`
}

// A PriceFilter narrows a list of prices. Empty fields match all.
type PriceFilter struct {
	Provider string `query:"provider"`
	Text     string `query:"q" doc:"Part of the model's name."`
	Source   string `query:"source" enum:"catalogue,operator,tenant"`
}

func priceKey(e *price.Entry) string { return e.Provider + "/" + e.Name() }

// Prices returns a page of those that apply to a tenant's own keys or, for the zero tenant, to the operator's.
func (r *Reporter) Prices(ctx context.Context, tenant *tenancy.Tenant, f PriceFilter, page store.Page) (store.List[Price], error) {
	platform, err := tenancy.GetPlatform(ctx, r.DB.Platform(""))
	if err != nil {
		return store.List[Price]{}, err
	}
	found, list := map[string]Price{}, price.Builtin()
	for _, name := range provider.Names() {
		for _, model := range list.Models(name) {
			found[name+"/"+model] = Price{Entry: price.Entry{Provider: name, Model: model}, Source: "catalogue"}
		}
	}
	overlay := func(entries []price.Entry, source, managedBy string) {
		list = list.With(entries)
		for _, e := range entries {
			found[priceKey(&e)] = Price{Entry: e, Source: source, ManagedBy: managedBy}
		}
	}
	overlay(platform.OwnPrices().Editable, "operator", "")
	overlay(platform.OwnPrices().Declared, "operator", store.ConfigFile)
	overlay(tenant.OwnPrices().Editable, "tenant", "")
	overlay(tenant.OwnPrices().Declared, "tenant", store.ConfigFile)

	maps.DeleteFunc(found, func(key string, p Price) bool {
		return key <= page.Cursor || cmp.Or(f.Provider, p.Provider) != p.Provider || cmp.Or(f.Source, p.Source) != p.Source ||
			!strings.Contains(strings.ToLower(p.Model), strings.ToLower(f.Text))
	})
	keys := store.FirstPage(slices.Sorted(maps.Keys(found)), page, func(key string) string { return key })
	return store.MapList(keys, func(key string) Price {
		p := found[key]
		if model := list.Listed(p.Provider, p.Model); model != nil {
			if p.Version = model.Version; p.Source == "catalogue" {
				entry, plain := model.Entry(p.Provider, p.Model)
				p.Entry, p.Conditional = entry, !plain
			}
		}
		return p
	}), nil
}

// A PriceEdit is a change to the editable prices of a tenant, or of the operator.
type PriceEdit struct {
	Set     []price.Entry
	Remove  []price.Entry // by provider and model
	Replace bool          // remove all that are not set
	DryRun  bool
}

var errDryRun = errors.New("dry run")

// Apply makes all of the edit, or none of it.
func (e PriceEdit) Apply(ctx context.Context, s store.Scope, tenantID string) (changes Changes, err error) {
	var mistakes invalid.Fields
	for _, entry := range e.Set {
		mistakes = append(mistakes, validatePrice(entry)...)
	}
	if err := mistakes.First(maxMistakes).Err(); err != nil {
		return changes, err
	}
	err = tenancy.EditPrices(ctx, s, tenantID, func(own tenancy.OwnPrices) ([]price.Entry, error) {
		edited, err := e.edit(own, &changes)
		if err == nil && e.DryRun {
			err = errDryRun
		}
		return edited, err
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return changes, err
}

func validatePrice(e price.Entry) (mistakes invalid.Fields) {
	for _, mistake := range tenancy.ValidatePrices([]price.Entry{e}) {
		_, field, _ := strings.Cut(mistake.Path, ".")
		mistakes.Add(field, "%s", mistake.Message)
	}
	mistakes.Check(invalid.IsName(e.Model) && !strings.Contains(e.Model, "\ufffd"), "model", "must be one short line of UTF-8")
	return mistakes
}

func (e PriceEdit) edit(own tenancy.OwnPrices, changes *Changes) ([]price.Entry, error) {
	declared, before, after := byKey(own.Declared), byKey(own.Editable), byKey(own.Editable)
	if e.Replace {
		clear(after)
	}
	for _, entry := range e.Remove {
		if _, hidden := before[priceKey(&entry)]; !hidden && declared[priceKey(&entry)].Model != "" {
			return nil, declaredByFile(entry)
		}
		delete(after, priceKey(&entry))
	}
	for _, entry := range e.Set {
		key := priceKey(&entry)
		old, existed := before[key]
		if fixed, ok := declared[key]; !ok {
			after[key] = entry
			changes.count(existed, reflect.DeepEqual(old, entry))
		} else if reflect.DeepEqual(fixed, entry) { // an export comes back
			changes.Unchanged++
		} else {
			return nil, declaredByFile(entry)
		}
	}
	if changes.Removed = len(before) + changes.Added - len(after); len(after) > maxPrices {
		return nil, invalid.Error("", "a list may hold at most %d prices", maxPrices)
	}
	if reflect.DeepEqual(before, after) {
		return own.Editable, nil
	}
	return sortedPrices(after), nil
}

func declaredByFile(e price.Entry) error {
	return store.Conflict(fmt.Sprintf("the config file declares the price of %s/%s; change it there", e.Provider, e.Model))
}

func byKey(entries []price.Entry) map[string]price.Entry {
	keyed := make(map[string]price.Entry, len(entries))
	for _, e := range entries {
		keyed[priceKey(&e)] = e
	}
	return keyed
}

func sortedPrices(keyed map[string]price.Entry) (entries []price.Entry) {
	for _, key := range slices.Sorted(maps.Keys(keyed)) {
		entries = append(entries, keyed[key])
	}
	return entries
}
