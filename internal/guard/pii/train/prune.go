package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

// best returns the traits of the size most useful forms.
func (v vocabulary) best(size int) map[names.Form]names.Traits {
	type ranked struct {
		form  names.Form
		worth float64
	}
	var ranking []ranked
	for form, e := range v {
		if !v.isRedundant(form) {
			ranking = append(ranking, ranked{form, e.worth()})
		}
	}
	slices.SortFunc(ranking, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.worth, a.worth), cmp.Compare(a.form.Key, b.form.Key),
			cmp.Compare(v[a.form].traits, v[b.form].traits))
	})
	kept := map[names.Form]names.Traits{}
	for _, r := range ranking[:min(size, len(ranking))] {
		kept[r.form] = v[r.form].traits
	}
	return kept
}

// isRedundant reports whether a form is rare, and rarer than the word in the other case, which a look-up falls back to.
func (v vocabulary) isRedundant(form names.Form) bool {
	e, twin := v[form], v[names.Form{Key: form.Key, Capital: !form.Capital}]
	if twin == nil || e.frequency() > 3e-7 || e.traits.Get(names.Language) > 0 {
		return false
	}
	// What a word's vector says of its capitalised form is the point of the lexicon.
	if e.isNameLike() != twin.isNameLike() {
		return twin.isNameLike()
	}
	if e.isNameLike() || e.frequency() == twin.frequency() {
		return !form.Capital
	}
	return e.frequency() < twin.frequency()
}

func (e *entry) frequency() float64 { return e.probability[0] + e.probability[1] }

func (e *entry) isNameLike() bool {
	return max(e.traits.Get(names.German+names.PersonScore), e.traits.Get(names.English+names.PersonScore)) >= 9
}

// worth estimates on a logarithmic scale how much is lost without an entry. Frequent words and names count most. Long
// words count least, because they are compounds that their spelling gives away.
func (e *entry) worth() float64 {
	worth := math.Log(e.frequency()+1e-8) - 0.35*float64(max(e.length, 8))
	if e.isNameLike() || e.traits.Only(names.GivenLists, names.SurnameList, names.DutchName) != 0 {
		worth += 2
	}
	if e.traits.Only(names.German+names.PersonScore, names.English+names.PersonScore) != 0 {
		worth += 0.5
	}
	if e.traits.Get(names.DutchWord) > 0 {
		worth += 1.8 // no corpus gives their frequency
	}
	return worth
}
