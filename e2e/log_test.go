package e2e

import (
	"strings"
	"testing"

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
		odd := w.Post(chatPath, rig.ChatBody("custom/🌊'; --", `"user":"nul\u0000 \ud800"`)).Expect(200)
		w.Post(chatPath, rig.ChatBody("m", "")[:10]+`\u0000`+rig.ChatBody("m", "")[10:]).Refused(400, "invalid_request", "name")
		w.Chat("custom/m").Expect(200)
		w.Entries(3).Has("items.#.status", "[200,400,200]")
		w.Entry(odd.Header).Has("end_user", "nul\x00 \ufffd", "model", "🌊'; --")
		w.Admin("GET /logs?model=%00").Expect(200).Has("items.#", 0)
	})
}

func TestMetadataThatIsNotUTF8IsRefusedAndStillLogged(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		w := rig.Start(t, rig.Options{Config: rig.Config{}.String(), Database: url})
		latin1 := w.Chat("custom/m", "x-aig-meta-cost-centre", "B\xfcro").Refused(400, "invalid_request", "x-aig-meta-cost-centre is not UTF-8")
		w.Entry(latin1.Header).Has("status", 400)
		w.Entry(w.Chat("custom/m", "x-aig-meta-cost-centre", "Büro").Expect(200).Header).Has("meta.cost-centre", "Büro")
	})
}

func TestALongCostCentreIsCutBetweenCharacters(t *testing.T) {
	t.Parallel()
	w, kept := rig.Config{}.Run(t), strings.Repeat("x", 63)
	w.Entry(w.Chat("custom/m", "x-aig-meta-cost-centre", kept+"ü").Expect(200).Header)
	w.Admin("GET /stats?by=cost_centre").Expect(200, `"`+kept+`"`)
}
