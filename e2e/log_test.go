package e2e

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

func TestTheLogKeepsWhatTheGatewayAndTheCallerAllow(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Text: "answer-marker", Usage: oneCent.Usage} })
	ask := func(headers ...string) *rig.Response {
		return w.Post(chatPath, strings.Replace(rig.ChatBody("custom/m", `"user":"u1"`), "Hello", "prompt-marker", 1), headers...).Expect(200)
	}
	bare := func(r *rig.Response) {
		t.Helper()
		w.Entry(r.Header).Has("request", "", "response", "", "cost_usd", 0.01)
	}

	unlogged := ask("x-aig-collect-log", "false")
	bare(ask("x-aig-collect-log-payload", "False"))
	w.Entry(ask("x-aig-meta-cost-centre", "4711", "X-Request-Id", "mine").Header).Has(
		"request.messages.0.content", "prompt-marker", "response.choices.0.message.content", "answer-marker",
		"meta.cost-centre", 4711, "end_user", "u1", "requested_model", "custom/m", "model", "m", "seq", 2)
	w.Admin("GET /logs/" + unlogged.Header.Get("X-Request-Id")).Expect(404)
	w.Spend().Has("spent_usd", 0.03)
	w.MustNotHold("prompt-marker", "answer-marker")

	w.Restart(rig.Config{Gateway: "require_log: true"}.String())
	w.Spend().Has("spent_usd", 0.03)
	bare(ask("x-aig-collect-log", "false"))
	w.Restart(rig.Config{Gateway: "log_payloads: false"}.String())
	bare(ask("x-aig-collect-log-payload", "true"))
}

func TestOddCharactersCostNoCallItsRecord(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		w := rig.Start(t, rig.Options{Config: rig.Config{}.String(), Database: url})
		w.Sim.Script(sim.Reply{Header: map[string][]string{"X-Request-Id": {"caf\xe9"}}})
		odd := w.Post(chatPath, rig.ChatBody("custom/🌊'; --", `"user":"nul\u0000 \ud800"`), "x-aig-meta-x", "\xff\xfe").Expect(200)
		w.Post(chatPath, rig.ChatBody("m", "")[:10]+`\u0000`+rig.ChatBody("m", "")[10:]).Refused(400, "invalid_request", "name")
		w.Chat("custom/m").Expect(200)
		w.Entries(3).Has("items.#.status", "[200,400,200]")
		w.Entry(odd.Header).Has("end_user", "nul\x00 \ufffd", "model", "🌊'; --")
		w.Admin("GET /logs?model=%00").Expect(200).Has("items.#", 0)
	})
}

// allEntries pages through the log.
func allEntries(w *rig.Weir) (entries []gjson.Result) {
	for query := ""; ; {
		page := w.Admin("GET /logs?limit=200" + query).Expect(200)
		entries = append(entries, page.Get("items").Array()...)
		if page.Get("next_cursor").String() == "" {
			return entries
		}
		query = "&cursor=" + page.Get("next_cursor").String()
	}
}

func TestAKilledProcessLosesNoCallAndCountsNoneTwice(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		w := rig.Start(t, rig.Options{Config: rig.Config{Gateway: "budget_usd: 10000"}.String(), Database: url, Sim: sim.Options{Keep: 1 << 20}})
		w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Usage: oneCent.Usage, Delay: 10 * time.Millisecond} })
		var served sync.Map
		random := rand.New(rand.NewPCG(1, 1))
		for range 3 {
			var wg sync.WaitGroup
			for i := range 8 {
				wg.Go(func() {
					for range 300 {
						r := w.Post(chatPath, rig.ChatBody("custom/m", []string{"", `"stream":true`}[i%2]))
						if r.Status != 200 {
							return
						}
						served.Store(r.Header.Get("X-Request-Id"), true)
					}
				})
			}
			target := len(w.Sim.Calls()) + 20 + random.IntN(200)
			rig.Eventually(t, "calls should be made", func() bool { return len(w.Sim.Calls()) >= target })
			w.Kill()
			wg.Wait()
			w.Start()
		}

		entries, spent, interrupted := allEntries(w), 0.0, 0
		for _, e := range entries {
			spent += e.Get("cost_usd").Float()
			_, wasServed := served.LoadAndDelete(e.Get("id").String())
			if e.Get("error_code").String() == "interrupted" {
				if interrupted++; wasServed || !e.Get("usage_estimated").Bool() || e.Get("cost_usd").Float() < 0.01 {
					t.Errorf("served is %v for %s", wasServed, e)
				}
			}
		}
		served.Range(func(id, _ any) bool { t.Errorf("%s was served but not logged", id); return true })
		if sent := len(w.Sim.Calls()); len(entries) < sent || len(entries) > sent+3*8 || interrupted == 0 {
			t.Errorf("%d entries, %d of them interrupted, for %d calls", len(entries), interrupted, sent)
		}
		if spend := w.Spend().Has("held_usd", 0).Get("spent_usd").Float(); math.Abs(spend-spent) > 1e-6 {
			t.Errorf("spend is %v, but the log adds up to %v", spend, spent)
		}
	})
}

func TestWithoutAJournalNothingIsServedUntilItIsBack(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "budget_usd: 1"}.Run(t)
	journal := filepath.Join(w.Data, "journal")
	if err := os.Rename(journal, journal+".away"); err != nil {
		t.Fatal(err)
	}
	w.Chat("custom/m").Refused(503, "log_unavailable")
	stream(w, "messages", "custom/m").Refused(503, "log_unavailable")
	if len(w.Sim.Calls()) != 0 {
		t.Error("an unrecorded call went upstream")
	}
	if err := os.Rename(journal+".away", journal); err != nil {
		t.Fatal(err)
	}
	w.Sim.Script(oneCent)
	w.Entry(w.Chat("custom/m").Expect(200).Header)
	w.Spend().Has("spent_usd", 0.01, "held_usd", 0)
}
