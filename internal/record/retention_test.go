package record

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/weir-gateway/weir/internal/seal"
	"github.com/weir-gateway/weir/internal/store"
)

func daysAgo(days int) time.Time { return noon.AddDate(0, 0, -days) }

// state says what is left of a call.
func (f *fixture) state(c *Call) string {
	e, err := f.reader.Get(f.Context(), f.db.Platform(""), c.ID)
	listed := slices.Contains(f.found(f.db.Platform(""), Filter{}, 1000), c.ID)
	switch {
	case errors.Is(err, store.ErrNotFound) && !listed:
		return "nothing"
	case err != nil || !listed:
		return "a part"
	case e.Request == nil && e.Response == nil:
		return "entry"
	}
	return "all"
}

func TestRetentionGoesByEachGatewaysDays(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		keeps := map[string]Keep{"brief": {7, 30}, "long": {1000, 500}}
		type kept struct {
			gateway string
			days    int
			want    string
		}
		calls := map[*Call]kept{}
		for _, k := range []kept{
			{"long", 1001, "nothing"}, {"long", 501, "entry"}, {"long", 401, "all"},
			{"g", 401, "nothing"}, {"g", 400, "entry"}, {"g", 31, "entry"}, {"g", 30, "all"}, {"g", 8, "all"},
			{"brief", 8, "nothing"}, {"brief", 7, "all"},
		} {
			c := call(daysAgo(k.days))
			c.GatewayID, c.KeptDays = k.gateway, keeps[k.gateway].EntryDays
			calls[f.serve(c, "{}", "{}")] = k
		}
		f.ship()
		r := &Retention{DB: f.db, Vault: f.reader.Vault}
		check(r.Sweep(f.Context(), noon, keeps))
		for c, k := range calls {
			if got := f.state(c); got != k.want {
				f.Errorf("%+v: %s is left", k, got)
			}
		}

		check(r.Sweep(f.Context(), noon, map[string]Keep{"g": {400, 7}, "brief": {7, 30}, "long": {1000, 500}}))
		if n := f.number("SELECT COUNT(*) FROM payloads"); n != 2 {
			f.Errorf("%d payloads are left after their time was shortened", n)
		}
		fresh := f.serve(call(noon), "{}", "{}")
		if f.ship(); f.state(fresh) != "all" {
			f.Error("an entry is lost after a sweep")
		}
	})
}

func TestDetailsGoWhenDueThoughTheirEntryWaitsInItsChain(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		of := func(gateway string, days int) *Call {
			c := call(daysAgo(days))
			c.GatewayID, c.Details = gateway, Details{ClientIP: "192.0.2.1", EndUser: "eve", Meta: map[string]string{"who": "eve"}}
			return f.serve(c, "{}", "{}")
		}
		raised, heldUp, young, lowered, recent := of("raised", 500), of("g", 401), of("g", 399), of("lowered", 8), of("lowered", 7)
		f.ship()
		r, keeps := &Retention{DB: f.db, Vault: f.reader.Vault}, map[string]Keep{"raised": {1000, 30}, "lowered": {7, 30}}
		expect := func(now time.Time, detailed ...*Call) {
			check(r.Sweep(f.Context(), now, keeps))
			scope := f.db.Platform("")
			found := slices.Concat(f.found(scope, Filter{EndUser: "eve"}, 10), f.found(scope, Filter{Meta: []string{"who:eve"}}, 10))
			for i, c := range []*Call{raised, heldUp, young, lowered, recent} {
				if want := slices.Contains(detailed, c); (f.get(c).ClientIP != "") != want || slices.Contains(found, c.ID) != want {
					f.Errorf("on %v, that call %d has its details should be %t", now, i, want)
				}
			}
		}
		expect(noon, raised, young, recent)
		expect(noon.AddDate(0, 0, 1), raised, young)
		keeps = map[string]Keep{"raised": {1000, 30}, "g": {7, 30}}
		expect(noon.AddDate(0, 0, 1), raised)
		if entries, _ := f.audit("a"); entries != 5 {
			f.Errorf("%d entries are left", entries)
		}
	})
}

func TestAGatewayWithFewDaysDoesNotHaveTheOthersEntriesRead(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		other, waiting := call(daysAgo(300)), call(daysAgo(10))
		waiting.GatewayID = "lowered"
		f.serve(other, "{}", "{}")
		f.serve(waiting, "{}", "{}")
		f.ship()
		r := &Retention{DB: f.db, Vault: f.reader.Vault, keeps: map[string]Keep{"brief": {3, 3}, "lowered": {7, 7}, "idle": {7, 7}}}
		if after := must(r.firstWaiting(f.Context(), noon)); after[3] < waiting.ID || after[7] >= waiting.ID {
			f.Errorf("reading begins after %v, and %s waits", after, waiting.ID)
		}
	})
}

func TestPayloadsThatArriveAfterTheirTimeGoToo(t *testing.T) {
	f := newFixture(t, "")
	r := &Retention{DB: f.db, Vault: f.reader.Vault}
	f.serve(call(daysAgo(31)), "{}", "{}")
	f.ship()
	check(r.Sweep(t.Context(), noon, nil))
	late := f.serve(call(daysAgo(32)), "{}", "{}")
	f.ship()
	if check(r.Sweep(t.Context(), noon.Add(25*time.Hour), nil)); f.state(late) != "entry" {
		t.Errorf("%s is left", f.state(late))
	}
}

func TestRetentionLeavesNoSideTableBehindAndFreesTheDisk(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		size := func() int64 {
			info, err := os.Stat(filepath.Join(f.dir, "weir.db"))
			if err != nil {
				return 0 // a server
			}
			return info.Size()
		}
		r := traffic{rand.New(rand.NewPCG(1, 1)), 4, 2}
		must(f.Erase(f.Context(), "a", "nobody", ""))
		check(f.db.Scrub(f.Context()))
		empty := size()
		for i := range stepRows + 200 {
			f.serve(r.call(daysAgo(500).Add(time.Duration(i)*time.Second)), `"`+noise(r.Rand, annexAbove-1000+i%1050)+`"`, "{}")
		}
		f.ship()
		must(f.Erase(f.Context(), "a", "nobody", ""))
		check(f.db.Scrub(f.Context()))
		before, totals := size(), f.sum(f.db.Platform(""), Question{Span: Days("2000-01-01", "2100-01-01")})

		var reached int64
		retention := &Retention{DB: f.db, Vault: f.reader.Vault, OnCut: func(_ context.Context, _ *store.Tx, _ ChainID, last int64, _ time.Time) error {
			if last <= reached || last > reached+stepRows {
				f.Errorf("a step from %d to %d", reached, last)
			}
			reached = last
			return nil
		}}
		check(retention.Sweep(f.Context(), time.Now().Add(erasuresKept+time.Hour), nil))
		for _, table := range []string{"request_log", "payloads", "annexed", "log_blocks", "log_terms", "log_erasures", "totals WHERE cut NOT LIKE 'day%'"} {
			if n := f.number("SELECT COUNT(*) FROM " + table); n != 0 {
				f.Errorf("%d rows are left in %s", n, table)
			}
		}
		if after := size(); after-empty > (before-empty)/10 {
			f.Errorf("the file has shrunk from %d to %d bytes", before, after)
		}
		if got := f.sum(f.db.Platform(""), Question{Span: Days("2000-01-01", "2100-01-01")}); got[Key{}] != totals[Key{}] || reached != stepRows+200 {
			f.Errorf("after cuts up to %d the totals are %v, and were %v", reached, got, totals)
		}
	})
}

func TestACutThatIsNotVouchedForDeletesNothing(t *testing.T) {
	f := newFixture(t, "")
	unsigned, broken, sound := call(daysAgo(500)), call(daysAgo(500)), call(daysAgo(500))
	broken.TenantID, sound.TenantID = "b", "c"
	for _, c := range []*Call{unsigned, broken, sound} {
		f.serve(c, "{}", "{}")
	}
	f.ship()
	errBroken := errors.New("broken")
	err := (&Retention{DB: f.db, Vault: f.reader.Vault, OnCut: func(_ context.Context, _ *store.Tx, id ChainID, _ int64, _ time.Time) error {
		return map[string]error{"a": seal.ErrUnsigned, "b": errBroken}[id.TenantID]
	}}).Sweep(t.Context(), noon, nil)
	if got := []string{f.state(unsigned), f.state(broken), f.state(sound)}; !errors.Is(err, errBroken) || !slices.Equal(got, []string{"entry", "entry", "nothing"}) {
		t.Errorf("%v are left: %v", got, err)
	}
}

func TestARequestCanBeReadForAllItsDaysThoughItsBaseIsOlder(t *testing.T) {
	f, s := newFixture(t, ""), newSession(1, 2000, 100, 100)
	request, answer := s.next()
	base := f.serve(call(daysAgo(30).Add(-threadSpan+time.Second)), request, answer)
	request, answer = s.next()
	last := f.serve(call(daysAgo(30)), request, answer)
	f.ship()
	r := &Retention{DB: f.db, Vault: f.reader.Vault}
	if check(r.Sweep(t.Context(), noon, nil)); f.base(last) != base.ID || string(f.get(last).Request) != request {
		t.Error("it is gone early")
	}
	if check(r.Sweep(t.Context(), noon.Add(time.Hour), nil)); f.get(last).Request != nil {
		t.Error("it outlasts its base")
	}
}

func TestErasureTakesOnePersonsPartsAndLeavesTheChain(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		s := newSession(1, 2000, 100, 100)
		of := func(tenant, user, endUser string) *Call {
			c := call(time.Now())
			c.TenantID, c.UserID, c.Details = tenant, user, Details{ClientIP: "192.0.2.1", EndUser: endUser, Meta: map[string]string{"who": user + endUser}}
			return c
		}
		serve := func(c *Call) *Call {
			request, answer := s.next()
			return f.serve(c, request, answer)
		}
		erased := []*Call{serve(of("a", "ada", "")), serve(of("a", "ada", "")), serve(of("a", "", "eve"))}
		kept := []*Call{serve(of("a", "bob", "")), serve(of("a", "", "evelyn")), serve(of("b", "", "eve"))}
		f.ship()
		unshipped, underWay := serve(of("a", "ada", "")), of("a", "", "eve")
		if n, m := must(f.Erase(f.Context(), "a", "ada", "")), must(f.Erase(f.Context(), "a", "", "eve")); n != 2 || m != 1 {
			f.Errorf("erased %d and %d entries", n, m)
		}
		erased = append(erased, unshipped, serve(underWay))
		time.Sleep(2 * time.Millisecond) // ids and erasures go by milliseconds
		returned := serve(of("a", "", "eve"))
		f.ship()

		for i, c := range erased {
			if e := f.get(c); e.Request != nil || e.Response != nil || e.ClientIP != "" || e.Meta != nil {
				f.Errorf("left of call %d: %+v", i, e)
			}
		}
		for i, c := range append(kept, returned) {
			if e := f.get(c); e.Request == nil || e.ClientIP == "" {
				f.Errorf("left of bystander %d: %+v", i, e)
			}
		}
		scope := f.db.Tenant("a", "")
		if got := slices.Concat(f.found(scope, Filter{EndUser: "eve"}, 10), f.found(scope, Filter{Meta: []string{"who:ada"}}, 10)); !slices.Equal(got, []string{returned.ID}) {
			f.Errorf("the index still knows %v", got)
		}
		if entries, _ := f.audit("a"); entries != 8 || len(f.found(scope, Filter{UserID: "ada"}, 10)) != 3 {
			f.Errorf("%d entries are left", entries)
		}
	})
}
