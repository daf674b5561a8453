package delivery

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/egress"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/store/storetest"
	"github.com/weir-gateway/weir/internal/tenancy"
	"github.com/weir-gateway/weir/internal/vault"
)

// A world is a database, and a dispatcher that can be started and stopped.
type world struct {
	Service
	t      testing.TB
	db     *store.DB
	alerts *Alerts
	*Dispatcher
	stop func()
}

func newWorld(t testing.TB, url string) *world {
	w := &world{t: t, db: storetest.Open(t, url), alerts: new(Alerts)}
	master, _ := vault.ParseMasterKey(vault.GenerateMasterKey())
	v, err := vault.Open(t.Context(), w.db, master)
	w.must(err)
	guard := &egress.Guard{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}
	w.Service = Service{v, egress.Transports{Operator: new(egress.Transport), Tenant: &egress.Transport{Guard: guard}}}
	for _, id := range []string{"a", "b"} {
		w.must(tenancy.Tenants.Insert(t.Context(), w.db.Platform("test"), &tenancy.Tenant{Meta: store.Meta{ID: id, TenantID: id}, TenantSpec: tenancy.TenantSpec{Slug: id}}))
	}
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) start() {
	w.Dispatcher = w.idleDispatcher()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { w.Run(ctx) })
	running.Go(func() { w.Deliver(ctx) })
	w.stop = func() { cancel(); running.Wait() }
	w.t.Cleanup(w.stop)
}

// audit adds entries whose objects are named by the numbers from first to last.
func (w *world) audit(tenant string, first, last int) {
	w.must(w.db.Platform("test").Change(w.t.Context(), func(s store.Scope) (err error) {
		for i := first; i <= last && err == nil; i++ {
			err = s.Witness(w.t.Context(), "test.act", tenant, fmt.Sprint(tenant, i))
		}
		return err
	}))
}

func (w *world) await(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("timed out: %s", what)
		}
	}
}

// A receiver is a destination with its server.
type receiver struct {
	*world
	to     *Destination
	refuse atomic.Pointer[func(batch []Event) (status int)]

	mu  sync.Mutex
	got []Event
}

func (w *world) receiver(tenant string, types ...Type) *receiver {
	r := &receiver{world: w}
	r.answer(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, req *http.Request) {
		var batch []Event
		if err := json.NewDecoder(req.Body).Decode(&batch); err != nil {
			return // the courier was stopped
		}
		if status := (*r.refuse.Load())(batch); status != http.StatusOK {
			out.WriteHeader(status)
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.got = append(r.got, batch...)
	}))
	w.t.Cleanup(server.Close)
	var err error
	spec := Spec{Settings: Settings{Name: server.URL, Kind: HTTP, URL: server.URL, Events: types}}
	r.to, err = w.Create(w.t.Context(), w.db.Platform("test"), store.Meta{ID: tenant}, spec)
	w.must(err)
	return r
}

func (r *receiver) answer(status int) { r.refuse.Store(new(func([]Event) int { return status })) }

func (r *receiver) events() []Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.got)
}

func (r *receiver) status() Status { return r.View(r.to).Status }

// expect waits until all is delivered, and compares the objects of the audit entries.
func (r *receiver) expect(want ...string) {
	r.t.Helper()
	var got []string
	r.await(fmt.Sprint(len(want), " events should arrive"), func() bool {
		got = nil
		for _, e := range r.events() {
			var facts store.AuditFacts
			if _ = json.Unmarshal(e.Data, &facts); facts.Action == "test.act" {
				got = append(got, facts.ObjectID)
			}
		}
		return len(got) >= len(want) && r.status().Backlog == 0
	})
	if !slices.Equal(got, want) {
		r.t.Errorf("got %.300s, want %.300s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func objects(tenant string, first, last int) (names []string) {
	for i := first; i <= last; i++ {
		names = append(names, fmt.Sprint(tenant, i))
	}
	return names
}

func TestDeliveryBeginsAtCreationAndResumesInOrderAfterAnOutageAndARestart(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		w := newWorld(t, url)
		w.audit("a", -3, 0)
		r := w.receiver("a", Audit)
		w.audit("a", 1, 3)
		w.audit("b", 1, 3)
		w.start()
		r.expect(objects("a", 1, 3)...)

		r.answer(http.StatusServiceUnavailable)
		w.audit("a", 4, 603)
		w.await("the status should show the outage", func() bool { s := r.status(); return s.State == "failing" && s.Backlog == 600 })
		w.stop()
		r.answer(http.StatusOK)
		w.start()
		r.expect(objects("a", 1, 603)...)
		if s := r.status(); s.State != "ok" || s.Delivered != 603 || s.LastError != "it answered 503 Service Unavailable" {
			t.Errorf("the status is %+v", s)
		}
	})
}

func TestAReceiverThatHangsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w, hung := newWorld(t, ""), make(chan struct{})
	defer close(hung)
	var waiting atomic.Int64
	for range 2 * readersAtOnce {
		w.receiver("a", Audit).refuse.Store(new(func([]Event) int { waiting.Add(1); <-hung; return http.StatusOK }))
	}
	own, operators := w.receiver("a", Audit), w.receiver("", Audit)
	w.start()
	w.audit("a", 1, 1)
	w.await("the slow ones should be called", func() bool { return waiting.Load() == 2*readersAtOnce })
	w.audit("a", 2, 2)
	own.expect("a1", "a2")
	operators.expect("a1", "a2")
	if waiting.Load() != 2*readersAtOnce || w.Failures(HTTP) != 0 {
		t.Error("the others were served only once the slow ones had timed out")
	}
}

func TestACursorPassesARecordOnlyWithAllItsEvents(t *testing.T) {
	at := chain{source: "requests"}
	c := &courier{Dispatcher: newWorld(t, "").idleDispatcher(), to: &Destination{Settings: Settings{Kind: Webhook}}, progress: progress{cursors: positions{}}}
	delivered := c.advance([]mark{{chain: at, seq: 1, upTo: 1}, {chain: at, seq: 2, upTo: 1}, {chain: at, seq: 3, upTo: 3}}, 2)
	if delivered != 1 || c.cursors[at] != 2 {
		t.Errorf("%d were delivered, and the cursor is at %d", delivered, c.cursors[at])
	}
}

func TestBatchesShrinkToWhatTheReceiverTakes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	r := w.receiver("a", Audit)
	r.refuse.Store(new(func(batch []Event) int {
		if len(batch) > 10 {
			return http.StatusRequestEntityTooLarge
		}
		return http.StatusOK
	}))
	w.audit("a", 1, 40)
	w.start()
	if r.expect(objects("a", 1, 40)...); r.status().LastError != "" {
		t.Errorf("that counted as a failure: %+v", r.status())
	}
}

func TestBatchesGrowAgainAfterAWhile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	r := w.receiver("a", Audit)
	w.audit("a", 1, 40)
	c, err := w.idleDispatcher().start(t.Context(), r.to)
	w.must(err)
	c.maxEvents, c.shrunkAt = 1, time.Now().Add(-2*shrunkFor)
	if delivered, err := c.deliver(t.Context(), []gap{{auditSource, chain{"audit", "a", ""}, 0, 40}}); delivered < 40 {
		t.Errorf("%d were sent at once: %v", delivered, err)
	}
}

func TestADestinationWhoseBacklogIsSkippedIsNoLongerFailing(t *testing.T) {
	failed := time.Now()
	status := Status{LastSuccessAt: failed.Add(-time.Hour), LastErrorAt: failed}
	before, after := status.state(&Destination{SkippedAt: failed.Add(-time.Second)}), status.state(&Destination{SkippedAt: failed.Add(time.Second)})
	if before != "failing" || after != "ok" {
		t.Errorf("it is %s after a skip before the failure, and %s after a later one", before, after)
	}
}

func TestABacklogCanBePausedSkippedAndOutlivedByItsRecords(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		w := newWorld(t, url)
		r, s := w.receiver("a", Audit), w.db.Tenant("a", "test")
		pause := func(paused bool) {
			spec := Spec{Settings: r.to.Settings}
			spec.Paused = paused
			_, err := w.Update(t.Context(), s, r.to.ID, spec)
			w.must(err)
		}
		pause(true)
		w.start()
		w.audit("a", 1, 5)
		w.await("there should be a backlog", func() bool { return r.status().Backlog == 6 })
		_, err := w.Skip(t.Context(), s, r.to.ID)
		w.must(err)
		w.audit("a", 6, 9)
		w.must(s.Erase(t.Context(), "audit_log", store.Where{}.And("object_id IN ('a6', 'a7')")))
		pause(false)
		if r.expect("a8", "a9"); r.status().Expired != 2 {
			t.Errorf("the status is %+v", r.status())
		}

		w.must(w.Delete(t.Context(), s, r.to.ID))
		w.stop()
		w.must(s.Each(t.Context(), store.Query{Select: "seq", From: "delivery_cursors"}, func(store.Row) error { return store.Conflict("a cursor is left") }))
	})
}

func TestAnExhaustedBudgetIsToldOnceEvenAcrossARestart(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		w := newWorld(t, url)
		r := w.receiver("a", alertTypes...)
		account := &meter.Account{Kind: "gateway", ID: "g", Budget: meter.Budget{BudgetUSD: new(100 * price.Dollar)}}
		refuse := func(day meter.Day, left price.USD) {
			w.alerts.BudgetExhausted(&record.Entry{ID: store.NewID(), TenantID: "a"}, &meter.Refusal{Obstacle: meter.TooCostly, Account: account, Left: left}, day)
		}
		for round := range 2 {
			w.start()
			for range 100 {
				refuse("2027-01-02", 50*price.Dollar) // for one large call
				refuse("2027-01-03", price.Dollar)
				refuse("2027-02-01", 0)
			}
			w.alerts.Breaker(&store.Meta{ID: "h", TenantID: "b"}, &credential.Key{}, true)
			w.alerts.Breaker(&store.Meta{ID: "g", TenantID: "a"}, &credential.Key{}, true)
			w.await("the alerts should arrive", func() bool { return r.status().Delivered >= int64(4+round) })
			w.stop()
		}
		var got []Type
		for _, e := range r.events() {
			got = append(got, e.Type)
		}
		if want := []Type{BudgetExhausted, BudgetExhausted, BudgetExhausted, BreakerOpened, BreakerOpened}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		w.must(sweepAlerts(t.Context(), w.db, time.Now().Add(keepAlerts+time.Hour)))
		w.must(w.db.Platform("").Each(t.Context(), store.Query{Select: "id", From: "alerts"}, func(store.Row) error { return store.Conflict("an old alert is left") }))
	})
}
