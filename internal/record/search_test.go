package record

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir-gateway/weir/internal/guard"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/store"
)

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// traffic makes calls of many kinds. In each field, the first value is the commonest.
type traffic struct {
	*rand.Rand
	tokens, models int
}

func (r traffic) skewed(n int) int { return r.IntN(1 + r.IntN(n)) }

func (r traffic) call(at time.Time) *Call {
	c, token, model := call(at), r.skewed(r.tokens), r.skewed(r.models)
	c.TenantID = "ab"[token%7/6:][:1]
	c.GatewayID, c.TokenID, c.Endpoint = fmt.Sprint("g", c.TenantID, token%3), fmt.Sprint("t", token), "chat"
	if token%2 == 0 {
		c.UserID, c.GroupIDs = fmt.Sprint("u", token/4), []string{"staff", "team"}[:token/4%3]
	}
	c.Provider, c.Model = fmt.Sprint("p", model%3), fmt.Sprint("m", model)
	c.Attempts = []Attempt{{Provider: c.Provider, Model: c.Model, CredentialID: "c" + c.Provider}}
	c.InputTokens, c.OutputTokens, c.DurationMS = r.Int64N(9000), r.Int64N(900), 1+r.Int64N(4000)
	c.CostUSD = new(price.USD(c.InputTokens + 10*c.OutputTokens))
	c.Unpriced, c.CostCautious, c.UsageEstimated = model == 3, model == 2, token == 1
	if n := r.IntN(60); n < 3 && model > 0 {
		c.Status, c.ErrorCode = []int{400, 429, 502}[n], "failed"
	}
	if n := r.IntN(30); n < 3 {
		c.Guardrails = []guard.Verdict{{Name: "pii", Verdict: []string{"passed", "masked", "blocked"}[n]}, {Name: "words", Verdict: "passed"}}
	}
	if r.IntN(4) == 0 {
		c.Details = Details{EndUser: fmt.Sprint("e", r.skewed(50)), Meta: map[string]string{"cost-centre": fmt.Sprint(token % 5), "trace": c.ID}}
	}
	return c
}

// fill logs n calls that end in another order than they began, with restarts between.
func (f *fixture) fill(n int) (calls []*Call) {
	r := traffic{rand.New(rand.NewPCG(1, 2)), 20, 6}
	for i := range n {
		c := r.call(noon.Add(time.Duration(i-r.skewed(1500)) * 20 * time.Second))
		if c.Level = WithoutPayloads; r.IntN(20) == 0 {
			c.Level = CostOnly
		}
		check(f.Finish(c, nil, nil))
		if calls = append(calls, c); i == n/10 {
			f.crash()
		} else if r.IntN(400) == 0 {
			f.ship()
		}
	}
	f.ship()
	return calls
}

func TestASearchFindsWhatAScanWould(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		calls := f.fill(blockSize + 600)
		slices.SortFunc(calls, func(a, b *Call) int { return strings.Compare(b.ID, a.ID) })
		traced := calls[slices.IndexFunc(calls, func(c *Call) bool { return c.Level > CostOnly && c.TenantID == "a" && c.Details.Meta != nil })]
		verdict := func(c *Call, name string, verdicts ...string) bool {
			return slices.ContainsFunc(c.Guardrails, func(v guard.Verdict) bool { return v.Name == name && slices.Contains(verdicts, v.Verdict) })
		}
		from, to := noon.Add(time.Hour), noon.Add(3*time.Hour)
		for _, test := range []struct {
			filter  Filter
			matches func(*Call) bool // nil if none does
		}{
			{Filter{}, func(*Call) bool { return true }},
			{Filter{From: from, To: to}, func(c *Call) bool { return !c.Time.Before(from) && c.Time.Before(to) }},
			{Filter{TokenID: "t3", Model: "m1"}, func(c *Call) bool { return c.TokenID == "t3" && c.Model == "m1" }},
			{Filter{UserID: "u1", CredentialID: "cp2"}, func(c *Call) bool { return c.UserID == "u1" && c.Provider == "p2" }},
			{Filter{Status: "429", GatewayID: "ga1"}, func(c *Call) bool { return c.Status == 429 && c.GatewayID == "ga1" }},
			{Filter{Status: "4xx", Endpoint: "chat"}, func(c *Call) bool { return c.Status/100 == 4 }},
			{Filter{Status: "error", ErrorCode: "failed"}, func(c *Call) bool { return c.Status >= 400 }},
			{Filter{Verdict: "blocked"}, func(c *Call) bool { return verdict(c, "pii", "blocked") }},
			{Filter{Guardrail: "pii"}, func(c *Call) bool { return verdict(c, "pii", "blocked", "masked") }},
			{Filter{Guardrail: "pii", Verdict: "passed"}, func(c *Call) bool { return verdict(c, "pii", "passed") }},
			{Filter{EndUser: "e1", Meta: []string{"Cost-Centre:0"}}, func(c *Call) bool { return c.Details.EndUser == "e1" && c.Details.Meta["cost-centre"] == "0" }},
			{Filter{Meta: []string{"trace:" + traced.ID}}, func(c *Call) bool { return c == traced }},
			{Filter{Cost: "unpriced"}, func(c *Call) bool { return c.Unpriced }},
			{Filter{Cost: "cautious"}, func(c *Call) bool { return c.CostCautious }},
			{Filter{Cost: "estimated"}, func(c *Call) bool { return c.UsageEstimated }},
			{Filter{Guardrail: "words"}, nil},
			{Filter{Model: "m0", Status: "error"}, nil},
			{Filter{Model: "absent"}, nil},
			{Filter{TenantID: "a", GatewayID: "gb0"}, nil},
		} {
			for tenant, scope := range map[string]store.Scope{"": f.db.Platform(""), "a": f.db.Tenant("a", "")} {
				var want []string
				for _, c := range calls {
					if c.Level > CostOnly && strings.HasPrefix(c.TenantID, tenant) && test.matches != nil && test.matches(c) {
						want = append(want, c.ID)
					}
				}
				if got := f.found(scope, test.filter, 1+len(want)/3); !slices.Equal(got, want) || test.matches != nil && len(want) == 0 {
					f.Errorf("%+v in tenant %q: found %d of %d", test.filter, tenant, len(got), len(want))
				}
			}
		}
		if got := f.found(f.db.Tenant("a", ""), Filter{TenantID: "b"}, 10); got != nil {
			f.Errorf("another tenant's entries: %v", got)
		}
	})
}

func TestEntriesIndexedByAnEarlierReleaseStillVerify(t *testing.T) {
	f := newFixture(t, "")
	c := call(noon)
	c.Unpriced, c.Details.EndUser = true, "Eve@example.com"
	f.serve(c, "{}", "{}")
	f.ship()
	misindexedWithout := func(t term) bool {
		if must(f.db.Exec(f.Context(), "DELETE FROM log_terms WHERE term = ?", must(newTermKey(f.reader.Vault)).hash(t))) != 1 {
			f.Fatalf("%v was not indexed", t)
		}
		return must(f.reader.Misindexed(f.Context(), "")) != nil
	}
	if misindexedWithout(term{costTerm, "unpriced"}) || misindexedWithout(term{endUserTerm, "eve@example.com"}) || !misindexedWithout(term{statusTerm, "200"}) {
		t.Error("the terms of cost and of an address in lower case, and no others, may be missing")
	}
}

func TestASearchThatMakesNoSenseIsRefused(t *testing.T) {
	f := newFixture(t, "")
	for cursor, filter := range map[string]Filter{"nonsense": {}, "": {Status: "4x"}, store.NewID(): {Meta: []string{"no value"}}} {
		_, err := f.reader.List(t.Context(), f.db.Platform(""), filter, store.Page{Cursor: cursor})
		if _, ok := errors.AsType[invalid.Fields](err); !ok {
			t.Errorf("%+v after %q: %v", filter, cursor, err)
		}
	}
}

func TestATailShowsEachNewMatchOnceHoweverLongItsCallTook(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		f.serve(call(noon), "{}", "{}")
		f.ship()
		tail := must(f.reader.Follow(f.Context(), f.db.Tenant("a", ""), Filter{Status: "200"}))
		var want, got []string
		for i := range tailStep + 50 {
			c := call(noon.Add(-time.Duration(i) * time.Second))
			switch i % 50 {
			case 1:
				c.TenantID = "b"
			case 2:
				c.Status = 500
			default:
				want = append(want, c.ID)
			}
			check(f.Finish(c, nil, nil))
		}
		f.ship()
		for range 3 {
			entries, _, err := tail.Next(f.Context())
			check(err)
			for _, e := range entries {
				got = append(got, e.ID)
			}
		}
		if !slices.Equal(got, want) {
			f.Errorf("got %d entries of %d", len(got), len(want))
		}
	})
}

func TestAnAddressWithCapitalsIsErasedFromEntriesOfAnEarlierRelease(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		serve := func(tenant, endUser string) *Call {
			c := call(time.Now())
			c.TenantID, c.Details.EndUser = tenant, endUser
			defer f.ship()
			return f.serve(c, "{}", "{}")
		}
		serve("a", "Eve@example.com")
		serve("a", "EVE@example.com")
		kept := []*Call{serve("a", "Bob@example.com"), serve("b", "Eve@example.com")}
		must(f.db.Exec(f.Context(), "DELETE FROM log_terms WHERE term = ?", must(newTermKey(f.reader.Vault)).hash(term{endUserTerm, "eve@example.com"})))
		must(f.db.Exec(f.Context(), "INSERT INTO log_unfolded (last_id) SELECT last_id FROM log_blocks"))
		f.crash()
		serve("a", "Eve@example.com")
		serve("a", "eVe@example.com")

		reported := 0
		check(f.reader.WalkPerson(f.Context(), f.db.Tenant("a", ""), "a", "", "eve@example.com", func(LogEntry) error {
			reported++
			return nil
		}))
		if erased := must(f.Erase(f.Context(), "a", "", "eve@example.com")); reported != 4 || erased != 4 {
			f.Errorf("of 4 entries, %d are reported and %d erased", reported, erased)
		}
		for _, c := range kept {
			if f.get(c).EndUser == "" {
				f.Errorf("%s of tenant %s was erased", c.Details.EndUser, c.TenantID)
			}
		}
	})
}
