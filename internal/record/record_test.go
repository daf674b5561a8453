package record

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/seal"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/store/storetest"
	"github.com/weir-gateway/weir/internal/vault"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type fixture struct {
	testing.TB
	*Recorder
	db     *store.DB
	reader Log
	dir    string
}

func onEachEngine(t *testing.T, test func(*fixture)) {
	storetest.Each(t, func(t *testing.T, url string) { test(newFixture(t, url)) })
}

func newFixture(t testing.TB, url string) *fixture {
	f := &fixture{TB: t, dir: t.TempDir()}
	f.db = must(store.Open(t.Context(), url, f.dir))
	v := must(vault.Open(t.Context(), f.db, must(vault.ParseMasterKey(vault.GenerateMasterKey()))))
	f.Recorder, f.reader = must(Open(t.Context(), f.dir, f.db, v, slog.New(slog.DiscardHandler))), Log{f.db, v}
	t.Cleanup(func() { _, _ = f.closeFiles(), f.db.Close() })
	return f
}

func (f *fixture) ship() { check(f.flush(f.Context())) }

// call returns a call of tenant a that began at some time and succeeded.
func call(at time.Time) *Call {
	id := uuid.Must(uuid.NewV7())
	first := firstIDAt(at)
	copy(id[:6], first[:])
	return &Call{Day: meter.DayOf(at), Level: WithPayloads, Entry: Entry{
		ID: id.String(), Time: at.UTC(), TenantID: "a", GatewayID: "g", TokenID: "t", Status: 200, Usage: Usage{CostUSD: new(price.USD(1))},
	}}
}

// serve journals c as the gateway does.
func (f *fixture) serve(c *Call, request, response string) *Call {
	check(f.AnnounceJSON(c, must(jsondoc.Parse([]byte(request)))))
	check(f.Finish(c, nil, []byte(response)))
	return c
}

func (f *fixture) number(query string) (n int64) {
	check(f.db.Read(f.Context(), func(tx *store.Tx) error { return tx.Scan(f.Context(), query, nil, &n) }))
	return n
}

// found pages through a search, and returns the ids.
func (f *fixture) found(s store.Scope, filter Filter, limit int) (ids []string) {
	for page := (store.Page{Limit: limit}); ; {
		list := must(f.reader.List(f.Context(), s, filter, page))
		for _, e := range list.Items {
			ids = append(ids, e.ID)
		}
		if list.NextCursor == nil {
			return ids
		}
		page.Cursor = *list.NextCursor
	}
}

// crash drops the recorder with whatever it has not shipped, and starts another.
func (f *fixture) crash() {
	check(f.closeFiles())
	f.Recorder = must(Open(f.Context(), f.dir, f.db, f.vault, f.log))
}

func (f *fixture) begin(tenant, request string) *Call {
	c := &Call{Day: "2027-01-02", Level: WithPayloads}
	c.Entry = Entry{ID: store.NewID(), TenantID: tenant, GatewayID: "g" + tenant, TokenID: "t" + tenant, Status: 500, ErrorCode: "interrupted"}
	c.CostUSD = new(price.USD(100))
	check(f.Announce(c, []byte(request)))
	return c
}

func (f *fixture) end(c *Call, response string) {
	c.Status, c.ErrorCode, c.CostUSD = 200, "", new(price.USD(1))
	check(f.Finish(c, nil, []byte(response)))
}

func (f *fixture) get(c *Call) *FullEntry {
	return must(f.reader.Get(f.Context(), f.db.Tenant(c.TenantID, ""), c.ID))
}

// audit checks the tenant's chain from the stored bytes, and returns its length and the spend.
func (f *fixture) audit(tenant string) (entries int64, spent price.USD) {
	var chain seal.Chain
	q := store.Query{Select: "seq, entry, hash", From: "request_log", OrderBy: "seq"}
	check(f.db.Tenant(tenant, "").Each(f.Context(), q, func(scan store.Row) error {
		var seq int64
		var entry, hash []byte
		check(scan(&seq, &entry, &hash))
		if chain.Append(entry); seq != chain.Length || !bytes.Equal(hash, chain.Head[:]) {
			f.Errorf("the chain breaks at %d", seq)
		}
		return nil
	}))
	ledger := meter.NewLedger()
	check(RestoreSpend(f.Context(), f.db.Platform(""), ledger, time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)))
	spent, _, _ = ledger.Balance(&meter.Account{ID: tenant}, "2027-01-02")
	return chain.Length, spent
}

func TestEveryCallIsLoggedOnceWhereverTheProcessDies(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		long, cut, moved := f.begin("a", `"long"`), f.begin("a", `"cut"`), f.begin("a", `"moved"`)
		shortened := f.begin("b", `"too long"`)
		for i := range 70 {
			f.end(f.begin("ab"[i%2:][:1], `"short"`), `"ok"`)
		}
		check(f.flush(f.Context()))
		moved.Provider = "fallback"
		check(f.Announce(moved, []byte(`"moved"`)))
		check(f.flush(f.Context()))
		shortened.RequestChanged()
		check(f.Announce(shortened, []byte(`"short"`)))
		f.end(long, `"done"`)
		f.crash()
		f.crash()

		if e := f.get(long); e.Status != 200 || string(e.Request) != `"long"` || string(e.Response) != `"done"` {
			f.Errorf("finished but not shipped: %+v", e)
		}
		if e := f.get(cut); e.ErrorCode != "interrupted" || string(e.Request) != `"cut"` || e.Response != nil {
			f.Errorf("interrupted: %+v", e)
		}
		if e := f.get(moved); e.Provider != "fallback" || string(e.Request) != `"moved"` {
			f.Errorf("interrupted in its second attempt: %+v", e)
		}
		if e := f.get(shortened); string(e.Request) != `"short"` {
			f.Errorf("with a request that was rewritten: %+v", e)
		}
		if entries, spent := f.audit("b"); entries != 36 || spent != 135 {
			f.Errorf("%d entries, %d spent", entries, spent)
		}
		if entries, spent := f.audit("a"); entries != 38 || spent != 236 {
			f.Errorf("%d entries, %d spent", entries, spent)
		}
		if left, _ := filepath.Glob(filepath.Join(f.dir, "*.seg")); len(left) != 0 {
			f.Errorf("shipped segments remain: %v", left)
		}
		if _, err := f.reader.Get(f.Context(), f.db.Tenant("b", ""), long.ID); !errors.Is(err, store.ErrNotFound) {
			f.Errorf("from another tenant: %v", err)
		}
	})
}

func TestAFailedCommitIsRepeatedWithoutCountingTwice(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		f.end(f.begin("a", "1"), "1")
		check(f.flush(f.Context()))
		f.end(f.begin("a", "2"), "2")
		cancelled, cancel := context.WithCancel(f.Context())
		cancel()
		if f.flush(cancelled) == nil {
			f.Fatal("the commit did not fail")
		}
		check(f.flush(f.Context()))
		f.shipper.progress.Reached, f.shipper.stale = 0, true // as if that commit's answer was lost
		check(f.flush(f.Context()))
		if entries, spent := f.audit("a"); entries != 2 || spent != 2 {
			f.Errorf("%d entries, %d spent", entries, spent)
		}
	})
}

func TestOneCallNeverCostsAnotherItsRecord(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		odd, huge := f.begin("a", "not JSON \x00\xff"), make([]byte, 9<<20)
		odd.Model = "nul\x00\xff" + strings.Repeat("é", 300)
		f.end(odd, "")
		_, _ = rand.Read(huge)
		large := f.begin("a", `"`+hex.EncodeToString(huge)+`"`)
		f.end(large, "{}")
		refused := f.begin("a", "{}")
		refused.ID = odd.ID // the database will not have it twice
		f.end(refused, "{}")
		f.end(f.begin("a", "{}"), "{}")
		check(f.flush(f.Context()))

		if entries, spent := f.audit("a"); entries != 3 || spent != 4 {
			f.Errorf("%d entries, %d spent", entries, spent)
		}
		if got := f.get(odd).Request; string(got) != `"not JSON \u0000\ufffd"` || len(f.get(large).Request) != 2*len(huge)+2 {
			f.Errorf("got %s", got)
		}
		if _, err := os.Stat(filepath.Join(f.dir, odd.ID+".refused")); err != nil {
			f.Error(err)
		}
	})
}

func TestTheJournalHoldsNoMoreThanTheLevelAllows(t *testing.T) {
	onEachEngine(t, func(f *fixture) {
		calls := map[Level]*Call{}
		for _, level := range []Level{CostOnly, WithoutPayloads, WithPayloads} {
			c := &Call{Day: "2026-06-30", Level: level, Details: Details{EndUser: "marker"}}
			c.Entry = Entry{ID: store.NewID(), TenantID: "a", GatewayID: "g", Model: fmt.Sprint("model", level)}
			check(f.Announce(c, []byte(`"marker"`)))
			f.end(c, `"marker"`)
			calls[level] = c
		}
		raw := string(must(os.ReadFile(filepath.Join(f.dir, "0000000001.seg"))))
		if strings.Contains(raw, "marker") || strings.Contains(raw, calls[CostOnly].ID) {
			f.Errorf("the journal holds %q", raw)
		}
		check(f.flush(f.Context()))
		if e := f.get(calls[WithoutPayloads]); e.Request != nil || e.Response != nil || e.EndUser != "marker" {
			f.Errorf("without payloads: %+v", e)
		}

		ledger := meter.NewLedger()
		check(RestoreSpend(f.Context(), f.db.Platform(""), ledger, time.Now()))
		total, _, _ := ledger.Balance(&meter.Account{ID: "a", Budget: meter.Budget{BudgetPeriod: meter.Total}}, "2027-01-02")
		if entries, month := f.audit("a"); entries != 2 || month != 0 || total != 3 {
			f.Errorf("%d entries, %d spent this month and %d in total", entries, month, total)
		}
	})
}

func (f *frame) marshal() []byte {
	dst := f.appendHead(nil)
	for _, part := range [...][]byte{f.details, f.request, f.response} {
		dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(part))), part...)
	}
	return append(dst, f.entry...)
}

func FuzzFramesSurviveTheirEncoding(f *testing.F) {
	f.Add((&frame{final: true, first: 7, cost: 9, id: "id", entry: []byte("{}")}).marshal())
	f.Add(new(frame).marshal())
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := parseFrame(data)
		if err != nil {
			return
		}
		if again, err := parseFrame(parsed.marshal()); err != nil || !bytes.Equal(again.marshal(), parsed.marshal()) {
			t.Errorf("read as %+v, and then as %+v", parsed, again)
		}
	})
}

func TestManyCallsGatherForAWhileAndAFewDoNot(t *testing.T) {
	f := newFixture(t, "")
	shipped := func(calls int, lag time.Duration) int64 {
		for range calls {
			f.serve(call(time.Now()), `{}`, `{}`)
		}
		f.shipper.caughtUp.Store(new(time.Now().Add(-lag)))
		check(f.gatherOrFlush(t.Context()))
		return f.number("SELECT COUNT(*) FROM request_log")
	}
	const none = -time.Hour // however slowly this runs
	f.begin("a", `{}`)      // a call in flight keeps the segment, as on a busy node
	f.ship()
	if few, many, later := shipped(3, none), shipped(300, none), shipped(0, gatherFor); few != 3 || many != 3 || later != 303 {
		t.Errorf("%d, %d and %d calls were shipped", few, many, later)
	}
}
