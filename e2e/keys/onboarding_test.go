package keys

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

func TestEveryProbeIsAcceptedByEveryProvider(t *testing.T) {
	t.Parallel()
	const features = "features: [streaming, tools, json_mode, structured_output, vision, prompt_caching], probe_budget_usd: 1, "
	var credentials string
	for provider, more := range map[string]string{
		"openai": "models: [gpt-4o-mini, gpt-5, gpt-5.6, text-embedding-3-small]", "anthropic": "models: [claude-sonnet-4-5]",
		"gemini": "models: [gemini-2.5-flash, gemini-embedding-001]", "mistral": "models: [mistral-small-latest]",
		"vertex":     "models: [gemini-2.5-flash], binding: {project: simulated-project, region: europe-west4}",
		"azure":      "binding: {deployment: support, api_version: '2024-10-21'}, price_as: {support: gpt-4o-mini}",
		"bedrock":    "models: [eu.anthropic.claude-sonnet-4-5-20250929-v1:0], binding: {region: eu-central-1}",
		"openrouter": "models: [openai/gpt-4o-mini]", "custom": "models: [unpriced]",
	} {
		if more = features + more; strings.Contains(more, "claude") { // it writes JSON only to a schema
			more = strings.Replace(more, "json_mode, ", "", 1)
		}
		credentials += rig.Credential(provider, more)
	}
	w := rig.Config{Credentials: credentials}.Run(t)
	for _, c := range w.Admin("GET /gateways/" + w.GatewayID() + "/credentials").Get("items").Array() {
		if c.Get("state").Str != "verified" || c.Get("confidence").Str != "runtime_only" || c.Get(`capabilities.#(status!="verified")`).Exists() {
			t.Errorf("%s is %s: %s", c.Get("provider"), c.Get("state"), w.Admin("GET /credentials/"+c.Get("id").Str+"/matrix").Get("last_failed_probe"))
		}
	}
	for _, c := range w.Sim.Calls() {
		if !strings.Contains(c.Model, "embed") && (c.MaxTokens < 1 || c.MaxTokens > 64) || strings.Contains(string(c.Body), "temperature") {
			t.Errorf("%s got the probe %s", c.Provider, c.Body)
		}
	}
}

func TestTheMatrixHoldsTheBindingLimitsEvidenceAndNegativeTests(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		config := rig.Config{
			Gateway:     "models: [gpt-*], residency: eu",
			Credentials: rig.Credential("openai", "models: [gpt-4o-mini, gpt-gone], features: [tools], probe_budget_usd: 1, environment: production"),
		}
		w := rig.Start(t, rig.Options{Config: config.String(), Database: database, Sim: sim.Options{Models: []string{"gpt-4o-mini"}}})
		k := first(t, w)
		k.do("GET", "/matrix").Expect(200, `"vault_ref":"`, `"request_id":"req_`).Has(
			"state", "degraded", "outcome", "model_unavailable", "confidence", "runtime_only", "environment", "production",
			"observed_binding.project", "proj_simulated", "quota_source", "runtime_headers", "usage_mode", "partial",
			"models", `["gpt-4o-mini"]`, "features", `["batches","files","text","tools"]`, "last_good_probe.feature", "tools",
			"last_failed_probe.model", "gpt-gone", "last_failed_probe.evidence.status", 404,
			"negative_tests.#.blocked", "[true,true,true,true]", "negative_tests.#.policy", `["gateway","test","test","gateway"]`,
			"negative_tests.3.code", "data_residency_blocked")
		k.get().Has("versions.0.transitions.#.to", `["quarantined","degraded"]`, "versions.0.transitions.1.cause", "probe").
			Expect(200, "Schreibweise", "spelling")
		if n := len(w.Sim.Requests()); n != 6 {
			t.Errorf("three lists, two models and one feature took %d requests", n)
		}
		w.Admin("GET /capabilities?status=failed").Has("items.#", 1, "items.0.capabilities.#.model", `["gpt-gone"]`)
		w.Admin("GET /capabilities?feature=vision").Has("items.#", 0)
	})
}

func TestWithoutConsentNothingIsBilledAndProfilesWait(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t, loopback...)
	k := add(t, w, `"models":["m"],"features":["streaming"]`)
	k.await("state", "verified", "confidence", "shallow", "outcome", "quota_unknown", status("streaming"), "declared")
	profile := `{"name":"support","features":["tools"],"candidates":[{"provider":"custom","model":"m","alias":"api"}]}`
	k.checked(func() { w.Admin("POST /gateways/"+w.GatewayID()+"/profiles", profile).Expect(201) }).Has(status("tools"), "unknown")
	w.Chat("support").Refused(400, "model_capability_mismatch", "probe_budget_usd")
	estimate := w.Admin("POST /gateways/"+w.GatewayID()+"/credentials/estimate",
		`{"provider":"custom","alias":"api","base_url":"https://example.invalid/v1","models":["m"]}`).Expect(200).Has("probes.#.feature", `["text","tools"]`)
	if len(w.Sim.Calls()) > 0 || estimate.Get("max_usd").Float() <= 0 {
		t.Fatalf("%d calls were billed, and the estimate is %s", len(w.Sim.Calls()), estimate.Body)
	}
	w.Chat("custom/m", viaAPIKey...).Expect(200)

	k.do("PATCH", "", `{"probe_budget_usd":0.05}`).Expect(200)
	k.await("confidence", "runtime_only", status("tools"), "verified")
	w.Chat("support").Expect(200)
	chat(w, "support", `"response_format":{"type":"json_object"}`).Refused(400, "model_capability_mismatch", "json_mode")
}

func TestProbesKeepToTheirBudgetAndTheirOwnLedgerLine(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", "models: [m], features: [streaming, tools], probe_budget_usd: 0.003")
	w.Sim.Respond(func(sim.Call) sim.Reply {
		return sim.Reply{Empty: true, Stop: sim.StopLength, Usage: &sim.Usage{Input: 20, Output: 16}} // 0.0009 USD
	})
	w.Start()
	k := first(t, w)
	k.get().Has("state", "verified", status("streaming"), "verified", status("tools"), "declared", "probe_spent_usd", 0.0018).Expect(200, "probe_budget_spent")
	k.recheck()
	w.Restart("")
	k.recheck().Has("probe_spent_usd", 0.0018)
	for _, call := range w.Sim.Calls() {
		if !strings.Contains(string(call.Body), `"max_tokens":16,`) {
			t.Errorf("a probe has no output limit: %s", call.Body)
		}
	}
	w.Entries(2).Has("items.#.endpoint", `["probe","probe"]`, "items.0.cost_usd", 0.0009, "items.0.token_id", k.get().ID())
	w.Spend().Has("spent_usd", 0)
	if n := len(w.Sim.Calls()); n != 2 {
		t.Errorf("%d probes were sent", n)
	}
}

func TestAModelThatComplainsOfTheOutputLimitHasPassed(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", "models: [m], probe_budget_usd: 1")
	w.Sim.Script(sim.Reply{Status: 400, Raw: []byte(`{"error":{"message":"Could not finish the message because max_tokens or model output limit was reached."}}`)})
	w.Start()
	first(t, w).get().Has("state", "verified", status("text"), "verified")
}

func TestFiveModelsWithFourFeaturesAreProbedEightAtATime(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t, loopback...)
	var mu sync.Mutex
	var running, most int
	slow := func(sim.Call) sim.Reply {
		step := func(by int) {
			mu.Lock()
			defer mu.Unlock()
			running += by
			most = max(most, running)
		}
		step(1)
		defer step(-1)
		time.Sleep(300 * time.Millisecond)
		return sim.Reply{}
	}
	w.Sim.Respond(slow)
	w.Sim.RespondToProbes(slow)
	start := time.Now()
	add(t, w, `"models":["a","b","c","d","e"],"features":["streaming","tools","json_mode","vision"],"probe_budget_usd":1`).
		await("state", "verified").Has(`capabilities.#(status=="verified")#|#`, 25)
	t.Logf("verified in %v", time.Since(start))
	mu.Lock()
	defer mu.Unlock()
	if n := len(w.Sim.Calls()); n != 25 || most != 8 {
		t.Errorf("%d probes, at most %d at once", n, most)
	}
}

func TestARefusedKeyIsSuspendedWithItsOutcomeAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	storetest.Each(t, refuseKeys)
}

func refuseKeys(t *testing.T, database string) {
	w := prepare(t, database, "")
	w.Start()
	var answers string
	for i, c := range []struct {
		provider, base string
		fault          sim.Fault
		onRead         bool
		outcome        string
	}{
		{"openai", "/openai/v1", sim.BadKey, true, "auth_failed"},
		{"openai", "/openai/v1", sim.WrongProject, true, "wrong_project_or_workspace"},
		{"openai", "/openai/v1", sim.WrongRegion, false, "region_unsupported"},
		{"openai", "/openai/v1", sim.NoCredit, false, "provider_quota_exhausted"},
		{"openai", "/openai/v1", sim.PermissionDenied, false, "permission_denied"},
		{"anthropic", "/anthropic/v1", sim.NoCredit, false, "provider_quota_exhausted"},
		{"gemini", "/gemini/v1beta", sim.BadKey, true, "auth_failed"},
		{"gemini", "/gemini/v1beta", sim.Suspended, true, "auth_failed"},
	} {
		w.Sim.Respond(failing(c.fault))
		w.Sim.RespondToProbes(failing(c.fault, func(sim.Call) bool { return c.onRead }))
		alias := fmt.Sprint("key", i)
		k := key{t, w, "/credentials/" + submit(w, c.provider, alias, c.base, " "+newKey+"\r\n", `"models":["x"],"probe_budget_usd":1`).Expect(201).ID()}
		answers += k.await("state", "suspended", "outcome", c.outcome).Body + k.do("GET", "/matrix").Body +
			w.Chat(c.provider+"/x", "X-AIG-BYOK-Alias", alias).Refused(424, "provider_key_missing", "suspended", c.outcome).Body
		k.do("DELETE", "").Expect(204)
	}
	if answers += w.Admin("GET /audit?limit=1000").Body + w.Entries(4).Body; strings.Contains(answers, "key-marker") || !strings.Contains(answers, "[redacted]") {
		t.Errorf("the API showed %s", answers)
	}
	if w.MustNotHold("key-marker"); database != "" && strings.Contains(dump(t, database), "key-marker") {
		t.Error("a table holds the key")
	}
}

// dump returns all that the tables of a database server hold.
func dump(t *testing.T, database string) string {
	var content []byte
	err := storetest.Open(t, database).Read(t.Context(), func(tx *store.Tx) error {
		var queries []string
		const columns = "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema IN ('public', ?)"
		err := tx.Each(t.Context(), columns, []any{path.Base(database)}, func(scan store.Row) error {
			var table, column string
			err := scan(&table, &column)
			queries = append(queries, fmt.Sprintf("SELECT t.%s FROM %s t", column, table))
			return err
		})
		for _, query := range queries {
			err = errors.Join(err, tx.Each(t.Context(), query, nil, func(scan store.Row) error {
				var value []byte
				err := scan(&value)
				content = append(content, value...)
				return err
			}))
		}
		return err
	})
	if err != nil || !strings.Contains(string(content), "[redacted]") {
		t.Fatalf("the evidence was not found: %v", err)
	}
	return string(content)
}

func TestAListThatIsMissingOrOutOfScopeProvesNothing(t *testing.T) {
	t.Parallel()
	for name, reply := range map[string]sim.Reply{
		"missing": {Status: 404, Raw: []byte("not found")}, "not JSON": {Status: 200, Raw: []byte("<html>")},
		"out of scope": {Status: 401, Raw: []byte(`{"error":{"message":"Missing scopes: api.model.read"}}`)},
	} {
		t.Run(name, func(t *testing.T) {
			w := prepare(t, "", "")
			w.Sim.RespondToProbes(func(sim.Call) sim.Reply { return reply })
			w.Start()
			first(t, w).get().Has("state", "verified", "confidence", "customer_declared")
		})
	}
}

func TestStaticChecksSayWhatWasPasted(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t, loopback...)
	before := len(w.Sim.Requests())
	submit(w, "openai", "a", "/openai/v1", "sk-ant-api03-key-marker", "").Expect(400, "is a key for Anthropic")
	submit(w, "anthropic", "a", "/anthropic/v1", "sk-ant-admin01-key-marker", "").Expect(400, "admin key")
	submit(w, "anthropic", "a", "/anthropic/v1", "sk-ant-api03-key-marker", `"binding":{"key_type":"multi_workspace"}`).Expect(400, "binding.workspace")
	submit(w, "azure", "a", "/azure/openai/deployments/x", rig.Key, "").Expect(400, "binding.deployment")
	submit(w, "openai", "a", "/openai/v1", rig.Key, `"features":["pictures"]`).Expect(400, "features[0]", "images")
	submit(w, "anthropic", "a", "/anthropic/v1", "sk-ant-api03-key-marker", `"features":["tools","images"]`).Expect(400, "features[1]", "does not carry images to Anthropic")
	submit(w, "azure", "a", "/azure", rig.Key, `"admin_secret":"a-plain-key"`).Expect(400, "admin_secret", "service principal")
	for lacking, more := range map[string]string{"images": `"endpoint":"images"`, "video": `"features":["video"]`} {
		w.Admin("POST /gateways/"+w.GatewayID()+"/profiles", `{"name":"p","candidates":[{"provider":"anthropic","model":"m"}],`+more+"}").
			Expect(400, "does not carry "+lacking)
	}
	if len(w.Sim.Requests()) != before {
		t.Error("a provider was called")
	}
	submit(w, "gemini", "a", "/gemini/v1beta", "AIzaKeyMarker", `"binding":{"restrictions":"none"}`).Expect(201).Has("warnings.0.code", "unrestricted_key")
	w.Admin("GET /providers").Expect(200).Has(`items.#(provider=="azure").fields.#(required==true)#.name`, `["base_url","secret"]`)
}

func TestAnAdminKeyOnlyReadsReportsAndMakesConfidenceDeep(t *testing.T) {
	t.Parallel()
	const adminKey = "sk-admin-key-marker-0123456789"
	w := rig.Config{}.Run(t, loopback...)
	provider := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		isReport := strings.Contains(r.URL.Path, "/organization/")
		if isReport != (r.Header.Get("Authorization") == "Bearer "+adminKey) {
			t.Errorf("%s came with the wrong key", r.URL.Path)
		}
		if isReport {
			fmt.Fprint(out, `{"data":[]}`)
		} else {
			w.Sim.ServeHTTP(out, r)
		}
	}))
	defer provider.Close()
	body := fmt.Sprintf(`{"provider":"openai","alias":"deep","base_url":%q,"secret":%q,"admin_secret":%q,"models":["gpt-4o-mini"],"probe_budget_usd":1}`,
		provider.URL+"/openai/v1", rig.Key, adminKey)
	k := key{t, w, "/credentials/" + w.Admin("POST /gateways/"+w.GatewayID()+"/credentials", body).Expect(201).ID()}
	k.await("confidence", "deep", "usage_mode", "provider_reported", "quota_source", "admin_api", "outcome", "")
	k.rotate(newKey, "").Expect(201)
	k.await("active_version", 2, "confidence", "deep")

	k.rotate(rig.Key, `"base_url":"`+w.SimURL+`/openai/v1"`).Expect(201).Has("versions.2.admin_fingerprint", "")
	k.await("versions.2.regressions.0.kind", "confidence", "active_version", 2).Expect(200, "min_confidence lehnen")
	k.rotate(rig.Key, `"admin_secret":null`).Expect(201).Has("versions.3.admin_fingerprint", "")
	k.do("DELETE", "/versions/4").Expect(200)

	k.do("DELETE", "/admin-secret").Expect(200).Has("active_version", 2, "state", "verified", "confidence", "runtime_only", "versions.1.admin_fingerprint", "")
	k.await("checking", false).Has("confidence", "runtime_only", "usage_mode", "partial", "quota_source", "runtime_headers")
	k.rotate(rig.Key, "").Expect(201).Has("versions.4.admin_fingerprint", "")
	w.MustNotHold(adminKey)
}

func TestAnOutageLeavesANewKeyWaiting(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", consent)
	w.Sim.RespondToProbes(failing(sim.Overloaded))
	w.Start()
	k := first(t, w)
	k.get().Has("state", "quarantined", "outcome", "provider_error")
	w.Chat("custom/m").Refused(503, "service_starting")
	w.Sim.RespondToProbes(nil)
	k.await("state", "verified")
}

func TestASandboxedKeyIsLabelledAndWaitsToBePromoted(t *testing.T) {
	t.Parallel()
	w := rig.Config{Profiles: "{name: support, candidates: [{provider: custom, model: m, alias: api}]}"}.Run(t, loopback...)
	k := add(t, w, `"probe_budget_usd":1,"sandbox_budget_usd":1`)
	k.await("confidence", "runtime_only").Has("state", "quarantined", "sandbox", true)
	if got := w.Chat("custom/m", viaAPIKey...).Expect(200).Header.Get("X-AIG-Sandbox"); got != "true" {
		t.Errorf("the label is %q", got)
	}
	w.Chat("support").Refused(424, "provider_key_missing", "sandbox")
	k.recheck().Has("state", "quarantined")
	k.do("PATCH", "", `{"sandbox_budget_usd":null}`).Expect(200).Has("state", "verified")
	w.Chat("support").Expect(200)
}

func TestTheOperatorsKeysAreListedApartFromAnyTenants(t *testing.T) {
	t.Parallel()
	w := rig.Config{Top: `providers: [{provider: hosted, base_url: "${SIM}/compatible/v1", secret: "${KEY}", zone: eu}]`}.Run(t)
	w.Admin("GET /operator/credentials").Has("items.#.provider", `["hosted"]`, "items.0.state", "verified", "items.0.zone", "eu")
	w.Admin("GET /capabilities?provider=hosted&tenant_id="+w.TenantID()).Has("items.#", 0)
}
