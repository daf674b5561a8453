package cluster

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weir-gateway/weir/internal/cache"
	"github.com/weir-gateway/weir/internal/cluster/redistest"
	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
	"github.com/weir-gateway/weir/internal/route"
)

// A view is the hot state as one node has it.
type view struct {
	ledger  *meter.Ledger
	routing route.Memory
	cache   *cache.Cache
}

func sharedViews(s *site) (views [2]view) {
	for i := range views {
		m := s.start(fmt.Sprint("node", i))
		views[i] = view{m.Ledger, m.redis.Routing(), cache.NewShared(1<<20, m.redis.Answers())}
	}
	return views
}

// Two nodes that share Redis must behave as two goroutines in one process do.
func TestHotStateKeepsOneContract(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) [2]view{
		"in process": func(*testing.T) [2]view {
			v := view{meter.NewLedger(), route.NewMemory(), cache.New(1 << 20)}
			return [2]view{v, v}
		},
		"redis":         func(t *testing.T) [2]view { return sharedViews(newSite(t)) },
		"redis cluster": func(t *testing.T) [2]view { return sharedViews(newSite(t, redistest.StartCluster(t)...)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nodes := start(t)
			for _, clause := range []struct {
				name string
				test func(*testing.T, [2]view)
			}{
				{"random calls are judged as one ledger would", randomCalls},
				{"parallel calls fill each limit exactly", parallelCalls},
				{"one of many swaps wins", swaps},
				{"one call fetches an answer for all", exactAnswers},
				{"similar questions find an answer until it is erased", similarAnswers},
			} {
				t.Run(clause.name, func(t *testing.T) { clause.test(t, nodes) })
			}
		})
	}
}

func randomAccount(random *rand.Rand, id, tenant string) *meter.Account {
	sometimes := func(most int64) *int64 {
		if random.IntN(2) == 0 {
			return nil
		}
		return new(random.Int64N(most))
	}
	a := &meter.Account{Kind: "token", ID: id, TenantID: tenant}
	a.BudgetUSD, a.BudgetPeriod = (*price.USD)(sometimes(3000)), []meter.Period{meter.Daily, meter.Monthly, meter.Total}[random.IntN(3)]
	if random.IntN(4) == 0 {
		a.Reset = &meter.Reset{Period: meter.Day("2027-01-31").In(a.Period()), ForgivenUSD: 200}
	}
	if random.IntN(4) > 0 {
		a.Rate = &meter.RateLimit{Requests: sometimes(15), Tokens: sometimes(700), Concurrent: new(1 + random.Int64N(12)), WindowSec: sometimes(100)}
		if a.Rate.WindowSec != nil {
			*a.Rate.WindowSec++
		}
	}
	return a
}

// randomCalls starts, moves and settles calls across days and months, and compares every verdict and counter.
func randomCalls(t *testing.T, nodes [2]view) {
	type call struct {
		meter.Claim
		store meter.Store
	}
	obstacles := map[meter.Obstacle]bool{}
	for seed := range uint64(25) {
		random, model, tenant := rand.New(rand.NewPCG(seed, 12)), meter.NewLedger(), fmt.Sprint("tenant", seed)
		var accounts []*meter.Account
		for i := range 4 {
			accounts = append(accounts, randomAccount(random, fmt.Sprint(tenant, "-", i), tenant))
		}
		var open []*call
		now := time.Date(2027, 1, 31, 20, 0, 0, 0, time.UTC)
		for step := range 160 {
			same := func(got, want any) {
				t.Helper()
				if !reflect.DeepEqual(got, want) {
					t.Fatalf("seed %d, step %d: got %+v, want %+v", seed, step, got, want)
				}
			}
			if now = now.Add(time.Duration(random.Int64N(int64(4 * time.Second)))); random.IntN(50) == 0 {
				now = now.Add(17 * time.Hour)
			}
			amount, i := price.USD(random.IntN(150)), random.IntN(max(1, len(open)))
			switch action := random.IntN(7); {
			case action < 4 || len(open) == 0:
				at := now.Add(-time.Duration(random.Int64N(int64(time.Second)))) // clocks differ
				c := &call{meter.Claim{
					Accounts: []*meter.Account{accounts[random.IntN(3)], accounts[3]}, At: at, Day: meter.DayOf(at), Hold: amount, Tokens: random.Int64N(200),
					Free: random.IntN(10) == 0, Unlimited: random.IntN(10) == 0, Within: random.IntN(10) == 0,
				}, nodes[random.IntN(2)].ledger}
				c.MostTokens = c.Tokens + random.Int64N(200)
				if _, early := c.store.Check(&c.Claim); early != nil {
					_, want := model.Check(&c.Claim)
					same(early, want)
				}
				allowance, refusal := c.store.Take(&c.Claim)
				wantAllowance, wantRefusal := model.Take(&c.Claim)
				same(refusal, wantRefusal)
				if same(allowance, wantAllowance); refusal == nil {
					open = append(open, c)
				} else {
					obstacles[refusal.Obstacle] = true
				}
			case action == 4:
				refusal := open[i].store.Move(&open[i].Claim, amount)
				if same(refusal, model.Move(&open[i].Claim, amount)); refusal == nil {
					open[i].Hold = amount
				}
			default:
				used := meter.Use{Cost: min(amount, open[i].Hold), Tokens: random.Int64N(200), At: now}
				same(open[i].store.Settle(&open[i].Claim, used), model.Settle(&open[i].Claim, used))
				open = slices.Delete(open, i, i+1)
			}
			a := accounts[step%len(accounts)]
			got, err := nodes[step%2].ledger.Read(a)
			want, _ := model.Read(a)
			same(err, nil)
			same(got, want)
		}
	}
	if len(obstacles) != int(meter.Spent) { // all but Unavailable
		t.Errorf("the calls met only these obstacles: %v", obstacles)
	}
}

func parallelCalls(t *testing.T, nodes [2]view) {
	rated := func(id string, r meter.RateLimit) *meter.Account {
		return &meter.Account{ID: id, TenantID: "acme", Rate: &r}
	}
	sandbox := budget("key/sandbox", 700)
	sandbox.TenantID = ""
	for _, accounts := range [][]*meter.Account{
		{rated("requests", meter.RateLimit{Requests: new(int64(100))})},
		{rated("slots", meter.RateLimit{Concurrent: new(int64(100))})},
		{rated("tokens", meter.RateLimit{Tokens: new(int64(300))})},
		{budget("wide", 9000), budget("narrow", 700)},
		{budget("beside a sandbox", 9000), sandbox},
	} {
		var passed atomic.Int64
		var wg sync.WaitGroup
		for i := range 250 {
			wg.Go(func() {
				c := claim(7, accounts...)
				c.Tokens = 3
				if ticket, _, _ := nodes[i%2].ledger.Admit(c); ticket != nil {
					passed.Add(1)
				}
			})
		}
		wg.Wait()
		if _, held, _ := nodes[0].ledger.Balance(accounts[0], today); passed.Load() != 100 || held != 700 {
			t.Errorf("%s: %d passed, and hold %d", accounts[0].ID, passed.Load(), held)
		}
	}
}

func swaps(t *testing.T, nodes [2]view) {
	id, session := route.CircuitID{Gateway: "g", Credential: "k"}, route.Session{Rule: "r", Value: "ada"}
	var breakers, sessions atomic.Int64
	var wg sync.WaitGroup
	for i := range 20 {
		wg.Go(func() {
			m := nodes[i%2].routing
			breakers.Add(oneIf(m.SwapBreaker(id, route.Breaker{}, route.Breaker{Version: 1<<63 + 1, Failures: []time.Time{noon}, RetryAt: noon, OnTrial: true})))
			sessions.Add(oneIf(m.SwapAffinity(session, route.Candidate{}, route.Candidate{Provider: "p", Model: fmt.Sprint(i)}, time.Hour)))
		})
	}
	wg.Wait()
	if breakers.Load() != 1 || sessions.Load() != 1 {
		t.Fatalf("%d trials began, and %d targets were chosen", breakers.Load(), sessions.Load())
	}
	a, b := nodes[0].routing, nodes[1].routing
	if got := a.Breaker(id); !got.OnTrial || !got.RetryAt.Equal(noon) || len(got.Failures) != 1 || !b.SwapBreaker(id, got, route.Breaker{Version: 2}) || a.Breaker(id).OnTrial {
		t.Errorf("the breaker was %+v, and is %+v", got, a.Breaker(id))
	}
	if got := a.Affinity(session, time.Hour); got.Provider != "p" || !b.SwapAffinity(session, got, route.Candidate{Provider: "q"}, time.Hour) || a.Affinity(session, time.Hour).Provider != "q" {
		t.Errorf("the session had %+v", got)
	}
}

func exactAnswers(t *testing.T, nodes [2]view) {
	answer := &cache.Answer{Body: []byte("body \xff"), Transcript: []byte("transcript"), Model: "m", Cost: 5, For: cache.Person{TenantID: "acme", UserID: "bob"}}
	var flights atomic.Int64
	var wg sync.WaitGroup
	for i := range 20 {
		wg.Go(func() {
			got, flight, err := nodes[i%2].cache.Get(t.Context(), cache.Key{1})
			if flight != nil {
				flights.Add(1)
				time.Sleep(50 * time.Millisecond) // so that most find it under way
				flight.Put(answer, time.Hour)
			} else if err != nil || !reflect.DeepEqual(got, answer) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
	if wg.Wait(); flights.Load() != 1 {
		t.Errorf("%d calls fetched the answer", flights.Load())
	}
	dropped, err := nodes[0].cache.Forget(t.Context(), answer.For)
	for _, node := range nodes { // and a flight that fails holds up nobody
		got, flight, _ := node.cache.Get(t.Context(), cache.Key{1})
		if flight.Close(); got != nil || dropped != 1 || err != nil {
			t.Errorf("%d were erased, and %+v is left; %v", dropped, got, err)
		}
	}
}

func similarAnswers(t *testing.T, nodes [2]view) {
	ada := cache.Person{TenantID: "acme", EndUser: "ada"}
	ask := func(scope byte, text string, vector ...float32) string {
		got, _ := nodes[1].cache.Similar(cache.Key{scope}, cache.Question{Text: text, Vector: vector}, 0.95)
		return string(cmp.Or(got, new(cache.Answer)).Body)
	}
	for i, body := range []string{"east", "north"} {
		vector := []float32{float32(1 - i), float32(i)}
		nodes[0].cache.Remember(cache.Key{2}, cache.Question{Text: "where", Vector: vector}, &cache.Answer{Body: []byte(body), For: ada}, time.Hour)
		if got := ask(2, "whither", vector[0]+0.1, vector[1]+0.1); got != body {
			t.Errorf("got %q, want %q", got, body)
		}
	}
	if got := ask(2, "where", 1, 1) + ask(3, "where", 1, 0) + ask(2, "where not", 1, 0); got != "" {
		t.Errorf("another question got %q", got)
	}
	if dropped, err := nodes[0].cache.Forget(t.Context(), ada); dropped != 2 || err != nil || ask(2, "where", 1, 0) != "" {
		t.Errorf("%d were erased; %v", dropped, err)
	}
}

func TestAnAnswerThatErasureCouldNotFindIsNotGiven(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	c := sharedViews(newSite(t, server))[0].cache
	answer, question := &cache.Answer{For: cache.Person{TenantID: "acme", EndUser: "ada"}}, cache.Question{Vector: []float32{1}}
	_, flight, _ := c.Get(t.Context(), cache.Key{1})
	flight.Put(answer, time.Hour)
	c.Remember(cache.Key{2}, question, answer, time.Hour)
	lists, _ := server.Do("KEYS", "*:person:*").AsStrSlice()
	server.Do("DEL", lists[0]) // as Redis does when it is full

	exact, flight, _ := c.Get(t.Context(), cache.Key{1})
	flight.Close()
	similar, _ := c.Similar(cache.Key{2}, question, 1)
	if left, _ := server.Do("KEYS", "*:answer:*").AsStrSlice(); exact != nil || similar != nil || len(left) > 0 {
		t.Errorf("got %v and %v, and %d are left", exact, similar, len(left))
	}
}

func TestRedisHoldsNothingReadableAndTwoDatabasesDoNotMix(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, "--rdbcompression", "no")
	ours, theirs := sharedViews(newSite(t, server))[0], sharedViews(newSite(t, server))[0]
	const marker = "confidential"
	answer := &cache.Answer{Body: []byte(marker), Transcript: []byte(marker), For: cache.Person{TenantID: "acme", EndUser: marker}}
	for _, v := range []view{ours, theirs} {
		got, flight, _ := v.cache.Get(t.Context(), cache.Key{1})
		flight.Put(answer, time.Hour)
		v.cache.Remember(cache.Key{2}, cache.Question{Text: marker, Vector: []float32{1}}, answer, time.Hour)
		stuck := v.routing.SwapAffinity(route.Session{Value: marker}, route.Candidate{}, route.Candidate{Provider: "p"}, time.Hour)
		if _, _, refusal := v.ledger.Admit(claim(10, budget("same id", 10))); got != nil || !stuck || refusal != nil {
			t.Errorf("the other database's state shows: %v, %v, %v", got, stuck, refusal)
		}
	}
	keys, _ := server.Do("KEYS", "*").AsStrSlice()
	for _, key := range keys {
		if dump, _ := server.Do("DUMP", key).ToString(); strings.Contains(key+dump, marker) {
			t.Errorf("%s is readable", key)
		}
	}
}
