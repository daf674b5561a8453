package evidence

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

// usage costs $0.01 on custom/m, $0.00021 on gpt-4o-mini and $0.0015 on claude-haiku-4-5.
var usage = sim.Usage{Input: 1000, Output: 100}

func start(t *testing.T, options rig.Options) *rig.Weir {
	w := rig.New(t, options)
	w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Usage: &usage} })
	w.Start()
	return w
}

func TestAMonthIsBrokenDownInDollarsAndEuros(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		w := start(t, rig.Options{Database: url, Config: twoTenants(rig.Config{
			Credentials: rig.Credential("custom", "") + rig.Credential("openai", "models: [gpt-4o-mini], probe_budget_usd: 1"),
			Tenant:      `groups: [{name: "=cmd|' /c calc'!A1"}, {name: Sales}], users: [{email: ada@example.com, groups: [Sales, "=cmd|' /c calc'!A1"]}]`,
			Token:       "user: ada@example.com",
		})})
		w.Chat("custom/m", "x-aig-meta-cost-centre", "=1+1").Expect(200)
		w.Chat("custom/m", "x-aig-meta-cost-centre", "=1+1", "x-aig-collect-log", "false").Expect(200)
		w.Chat("gpt-4o-mini", rig.Bearer(rig.Token2)...).Expect(200)
		w.Entry(chatAsOther(w).Header)

		finance := as(w, "finance")
		by := func(dimension string) *rig.Response {
			return finance("GET /reports/monthly?by=" + dimension).Expect(200)
		}
		gateways := by("gateway").Expect(200, "No exchange rate").Has("rows.#", 1, "rows.0.name", "main", "rows.0.requests", 3, "rows.0.cost_usd", w.Spend().Get("spent_usd"), "rows.0.cost_eur", "")
		probes := gateways.Get("probes.requests").Int()
		gateways.Has("rows.0.cost_usd", 0.02021, "total.requests", 3+probes, "probes.input_tokens", 1000*probes)
		if probes == 0 {
			t.Errorf("the probes should have a line of their own: %s", gateways.Body)
		}
		by("user").Has("rows.0.name", "ada@example.com", "rows.0.cost_usd", 0.02, "rows.1.id", "")
		by("group").Has("rows.#", 3, "rows.0.cost_usd", 0.02, "rows.1.cost_usd", 0.02, "total.requests", 3+probes)
		by("model").Has("rows.0.name", "custom/m", "rows.0.basis", "customer_declared", "rows.1.name", "openai/gpt-4o-mini", "rows.1.basis", "gateway_metered")
		by("cost_centre&limit=1").Has("rows.#", 1, "more_rows", 1, "rows.0.name", "=1+1", "rows.0.requests", 2)
		as(w, "viewer")("GET /reports/monthly?by=user").Expect(200).Has("rows.0.name", "", "rows.0.cost_usd", 0.02)
		w.Admin("GET /reports/monthly?by=tenant").Has("rows.#.name", `["acme","other"]`, "rows.1.cost_usd", 0.01)
		finance("GET /reports/monthly?month=2020-01").Expect(200).Has("rows.#", 0, "total.cost_usd", 0)
		finance("GET /reports/monthly?month=January").Expect(400, "month")

		month := time.Now().UTC().Format("2006-01")
		w.Admin("POST /rates/import", "Date,USD,JPY,\n2020-01-02,1.1,120,\n"+month+"-01,1.25,160,\n").Expect(200).Has("added", 2)
		by("user").Has("rate.date", month+"-01", "rows.0.cost_eur", 0.016)
		by("user&rate_date=2021-01-01").Has("rate.usd_per_eur", 1.1, "rows.0.cost_eur", 0.018182)
		finance("PUT /rates", `{"date":"`+month+`-02","usd_per_eur":2}`).Expect(200)
		by("user").Has("rows.0.cost_eur", 0.01)
		w.Admin("GET /rates?limit=1").Has("items.0.usd_per_eur", 1.25, "next_cursor", month+"-01")

		finance("GET /reports/monthly/export?by=cost_centre").Expect(200, ",acme,cost_centre,'=1+1,'=1+1,2,2000,200,0,0,0.02,0.01,2,"+month+"-02,customer_declared,", ",probes,")
		finance("GET /reports/monthly/export?by=group&format=csv_semicolon").Expect(200, ";'=cmd|", ";0,02;0,01;2;")
		book, err := excelize.OpenReader(strings.NewReader(finance("GET /reports/monthly/export?format=xlsx").Expect(200).Body))
		if err != nil {
			t.Fatal(err)
		}
		rows, _ := book.GetRows("Cost centres")
		if got := fmt.Sprint(book.GetSheetList(), rows[1][4], " ", rows[1][10:12]); got != "[Total Gateways Users Groups Models Cost centres Reconciliation Notes]=1+1 [0.02 0.01]" {
			t.Error(got)
		}
		finance("DELETE /rates?date="+month+"-02").Expect(200).Has("removed", 1)
		by("user").Has("rate.usd_per_eur", 1.25)
	})
}

func TestAFigureIsReconciledOnlyWhileTheProviderAgrees(t *testing.T) {
	t.Parallel()
	const adminKey = "sk-admin-marker-0123456789abcdef"
	w := start(t, rig.Options{Config: rig.Config{Credentials: rig.Credential("openai", "admin_secret: "+adminKey+", binding: {project: proj_a}") +
		rig.Credential("openai", "alias: again") + rig.Credential("custom", "") +
		`{provider: anthropic, secret: sk-ant-api03-0123456789abcdef, admin_secret: sk-ant-admin01-0123456789, base_url: "${SIM}/anthropic/v1"}`,
	}.String()})
	finance, credentials := as(w, "finance"), w.Admin("GET /gateways/"+w.GatewayID()+"/credentials").Get("items.#.id").Array()
	reconcile := func(i int) *rig.Response { return finance("POST /credentials/" + credentials[i].Str + "/reconcile") }
	call := func(model string, headers ...string) { w.Entry(w.Chat(model, headers...).Expect(200).Header) }
	bases := func(models, total string) {
		t.Helper()
		finance("GET /reports/monthly?by=model").Has("rows.#.basis", models, "total.basis", total)
	}
	openAI := sim.Charge{Provider: "openai", Key: rig.Key, Group: "proj_a", Day: time.Now(), Usage: sim.Usage{Input: 400, CacheRead: 600, Output: 100}, Dollars: 0.00021}
	anthropic := sim.Charge{Provider: "anthropic", Key: "sk-ant-api03-0123456789abcdef", Day: time.Now(), Usage: sim.Usage{Input: 700, CacheWrite: 300, CacheWriteHour: 100, Output: 100}, Dollars: 0.0015}
	foreign := func(c sim.Charge, group string) sim.Charge {
		c.Key, c.Group, c.Dollars = "sk-someone-else-in-"+group+"-00000000", group, 5
		return c
	}
	call("gpt-4o-mini")
	call("claude-haiku-4-5")
	w.Sim.Bill(openAI, anthropic, foreign(openAI, "proj_a"), foreign(anthropic, "wrkspc_b"))
	bases(`["gateway_metered","gateway_metered"]`, "gateway_metered")

	reconcile(0).Expect(200).Has("error", "", "basis", "provider_reconciled", "tokens_of", "key", "provider.cost_usd", 0.00021, "provider.input_tokens", 1000, "shared_with.0", credentials[1].Str)
	bases(`["gateway_metered","provider_reconciled"]`, "partial")
	reconcile(3).Expect(200).Has("error", "", "basis", "provider_reconciled", "costs_of", "key", "provider.cost_usd", 0.0015, "provider.input_tokens", 1000)
	bases(`["provider_reconciled","provider_reconciled"]`, "provider_reconciled")

	// A later call is unconfirmed until the provider has it too, also through another credential with the same key.
	call("gpt-4o-mini", "x-aig-byok-alias", "again")
	bases(`["provider_reconciled","partial"]`, "partial")
	reconcile(0).Expect(200, "may lag").Has("basis", "partial", "gateway.input_tokens", 2000)
	w.Sim.Bill(openAI)
	reconcile(0).Has("basis", "provider_reconciled")
	bases(`["provider_reconciled","provider_reconciled"]`, "provider_reconciled")

	w.Sim.Bill(foreign(anthropic, ""))
	reconcile(3).Expect(200, "which other keys use too").Has("basis", "partial", "tokens_of", "key", "costs_of", "workspace", "provider.cost_usd", 5.0015)
	w.Sim.RespondToProbes(func(sim.Call) sim.Reply { return sim.Reply{Fault: sim.BadKey} })
	reconcile(0).Expect(200, "401").Has("basis", "provider_reconciled", "provider.cost_usd", 0.00042)
	reconcile(1).Expect(409, "admin_secret")
	reconcile(2).Expect(409, "OpenAI and Anthropic")
	finance("GET /reconciliations").Expect(200).Has("items.#", 2)
	w.MustNotHold(adminKey, rig.Key)
}

func TestEditedAndImportedPricesAreChargedAndOutlastTheConfigFile(t *testing.T) {
	t.Parallel()
	w := start(t, rig.Options{Config: twoTenants(rig.Config{Tenant: "prices: [{provider: custom, model: fixed, input: 1}]"})})
	finance := as(w, "finance")
	costs := func(model string, usd float64) {
		t.Helper()
		w.Entry(w.Chat(model).Expect(200).Header).Has("cost_usd", usd)
	}
	finance("GET /prices?provider=openai&q=GPT-4O-MINI").Expect(200).Has("items.1.model", "gpt-4o-mini", "items.1.source", "catalogue", "items.1.input", 0.15, "items.1.image", "")
	finance("GET /prices?provider=openai&q=whisper-1").Has("items.0.audio_minute", 0.006, "items.0.input", "")
	w.Admin("PUT /prices", `{"provider":"openai","model":"gpt-4o-mini","input":1,"output":10}`).Expect(200).Has("added", 1)
	costs("gpt-4o-mini", 0.002)

	const file = "\ufeffProvider;Model;Input;Output;Context window\r\nopenai;gpt-4o-mini;2,5;10;128.000\r\ncustom;m;0,125;1,250;\r\n"
	finance("POST /prices/import?dry_run=true", file).Expect(200).Has("added", 2)
	finance("POST /prices/import", file+"custom;fixed;2;2;\r\n").Expect(409, "config file", "custom/fixed")
	finance("POST /prices/import", file+"custom;n;2 €;2;\r\n").Expect(400, "line 4, input")
	costs("gpt-4o-mini", 0.002)
	finance("POST /prices/import", file).Expect(200).Has("added", 2)
	w.Admin("PUT /prices", `{"provider":"custom","model":"m","input":0}`).Expect(409, "config file")

	w.Restart(strings.NewReplacer("input: 5,", "input: 6,", "slug: acme,", "slug: acme, name: Renamed,").Replace(w.Config))
	costs("gpt-4o-mini", 0.0035)
	costs("custom/m", 0.00025)
	w.Entry(chatAsOther(w).Header).Has("cost_usd", 0.011)
	finance("GET /prices?source=tenant").Has("items.#.model", `["fixed","m","gpt-4o-mini"]`, "items.0.managed_by", "config_file", "items.2.context_window", 128000)

	finance("POST /prices/import?replace=true", finance("GET /prices/export?format=csv_semicolon").Expect(200).Body).Expect(200).Has("unchanged", 3, "removed", 0)
	finance("DELETE /prices?provider=openai&model=gpt-4o-mini").Expect(200).Has("removed", 1)
	costs("gpt-4o-mini", 0.002)
	finance("POST /prices/import?replace=true", "provider,model,input\ncustom,n,1\n").Expect(200).Has("added", 1, "removed", 1)
	first := w.Admin("GET /prices?limit=1000").Has("items.#", 1000)
	w.Admin("GET /prices?limit=1&cursor="+first.Get("next_cursor").String()).Expect(200).Has("items.#", 1)
}
