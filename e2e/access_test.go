package e2e

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

func TestTheFirstTokenHeaderCountsAndNoneGoesUpstream(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	order := []string{"x-aig-token", "Authorization", "x-api-key", "x-goog-api-key", "api-key"}
	value := func(header, token string) string {
		if header == "Authorization" {
			return "bearer " + token
		}
		return token
	}
	for i, header := range order {
		good, bad := []string{"Authorization", "", header, value(header, rig.Token)}, []string{"Authorization", "", header, value(header, "wrong")}
		for _, later := range order[i+1:] {
			good, bad = append(good, later, value(later, "wrong")), append(bad, later, value(later, rig.Token))
		}
		w.Chat("custom/m", append(good, "Cookie", "a=b", "x-aig-meta-team", "legal")...).Expect(200)
		w.Chat("custom/m", bad...).Refused(401, "unauthorized")
	}
	for _, call := range w.Sim.Calls() {
		for name, values := range call.Header {
			if strings.Contains(values[0], "weir_") || name == "Cookie" || strings.HasPrefix(name, "X-Aig") {
				t.Errorf("%s: %s went upstream", name, values[0])
			}
		}
		if call.Key != rig.Key {
			t.Errorf("the provider was given %q", call.Key)
		}
	}
}

func TestEachWayATokenCanBeWrongHasItsOwnWordingAndLeavesNoLogEntry(t *testing.T) {
	t.Parallel()
	w := rig.Config{Tenant: "users: [{email: ada@example.com}, {email: bo@example.com}]"}.Run(t)
	mint := func(gatewayID, body string) *rig.Response {
		return w.Admin("POST /gateways/"+gatewayID+"/tokens", body).Expect(201, `"secret":"weir_`)
	}
	use := func(token *rig.Response) *rig.Response {
		return w.Chat("custom/m", rig.Bearer(token.Get("secret").String())...)
	}
	main, staging := w.GatewayID(), w.Admin("POST /tenants/"+w.TenantID()+"/gateways", `{"slug":"staging"}`).Expect(201).ID()

	w.Chat("custom/m", "Authorization", "").Refused(401, "unauthorized", "missing").Has("error.code", "unauthorized")
	w.Chat("custom/m", rig.Bearer("nonsense")...).Refused(401, "unauthorized", "unknown")
	use(mint(staging, `{"label":"a"}`)).Refused(401, "unauthorized", "another gateway")
	use(mint(main, `{"label":"b","expires_at":"2020-01-01T00:00:00Z"}`)).Refused(401, "unauthorized", "expired")

	revoked, bound := mint(main, `{"label":"c"}`), mint(main, `{"label":"d","user":" Ada@Example.com"}`)
	use(revoked).Expect(200)
	last := use(bound).Expect(200)
	w.Admin("DELETE /tokens/" + revoked.ID()).Expect(204)
	w.Admin("DELETE /users/" + bound.Get("user_id").String()).Expect(204)
	use(revoked).Refused(401, "unauthorized", "revoked")
	use(bound).Refused(401, "unauthorized", "revoked")
	w.Do("POST", w.URL+"/v1/acme/nowhere"+chatPath, "{}").Refused(404, "tenant_not_found")
	w.Do("POST", w.URL+"/v1/chat/completions", "{}").Refused(404, "tenant_not_found", "/v1/{tenant}/{gateway}")

	w.Entry(last.Header).Has("user_id", bound.Get("user_id"))
	w.Entry(w.Chat("custom/m").Header)
	w.Entries(3).Has("items.#", 3)
	w.Admin("GET /status").Has("unauthenticated_requests", 8)
}

func TestOnlySomeRolesMayInfer(t *testing.T) {
	t.Parallel()
	w := rig.Config{Tenant: "users: [{email: ada@example.com, role: viewer}]", Token: "user: ada@example.com"}.Run(t)
	w.Chat("custom/m").Refused(403, "forbidden", "viewer")
	w.Restart(strings.Replace(w.Config, "viewer", "member", 1))
	w.Chat("custom/m").Expect(200)
}

func TestForwardedAddressesAreBelievedOnlyFromConfiguredProxies(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: `ip_allowlist: [192.0.2.0/24, "2001:db8::1"]`}.Run(t)
	from := func(forwarded string) *rig.Response { return w.Chat("custom/m", "X-Forwarded-For", forwarded) }
	from("192.0.2.7").Refused(403, "forbidden", "127.0.0.1")

	w.Args = []string{"--trusted-proxies", "127.0.0.1, 10.0.0.0/8"}
	w.Restart("")
	w.Entry(from("198.51.100.1, 192.0.2.7, 10.0.0.1").Expect(200).Header).Has("client_ip", "192.0.2.7")
	from("[2001:db8::1]:443").Expect(200)
	from("::ffff:192.0.2.7").Expect(200)
	for _, forwarded := range []string{"", "192.0.2.7, 198.51.100.1", "192.0.2.7, unknown", "2001:db8::2"} {
		from(forwarded).Refused(403, "forbidden")
	}
}

func TestTheAllowListWorksOverIPv6(t *testing.T) {
	t.Parallel()
	probe, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("skipped for want of IPv6 loopback")
	}
	_ = probe.Close()
	rig.Config{Gateway: `ip_allowlist: ["::1"]`}.Run(t, "--listen", "[::1]:0").Chat("custom/m").Expect(200)
	rig.Config{Gateway: `ip_allowlist: [127.0.0.1]`}.Run(t, "--listen", "[::1]:0").Chat("custom/m").Refused(403, "forbidden")
}

func TestAllowListsStopACallBeforeTheProvider(t *testing.T) {
	t.Parallel()
	w := rig.Config{
		Gateway: `models: ["gpt-4o*", custom/m, "claude-*"]`,
		Token:   `models: [gpt-4o-mini, gpt-5, "custom/*"], endpoints: [chat], tools: ["get_*"]`,
	}.Run(t)
	tool := func(name string) string {
		return rig.ChatBody("custom/m", `"tools":[{"type":"function","function":{"name":"`+name+`"}}]`)
	}
	w.Chat("gpt-4o").Refused(403, "forbidden", "token's allow-list", "gpt-4o")
	w.Chat("gpt-5").Refused(403, "forbidden", "gateway's allow-list")
	w.Chat("openrouter/custom/m").Refused(403, "forbidden")
	w.Post("/compat/embeddings", `{"model":"custom/m","input":"a"}`).Refused(403, "forbidden", "endpoint")
	w.Post(chatPath, tool("delete_all")).Refused(403, "forbidden", "delete_all")
	w.Post(chatPath, rig.ChatBody("custom/m", `"models":["other"]`)).Refused(403, "forbidden", "other")
	if calls := w.Sim.Calls(); len(calls) != 0 {
		t.Fatalf("%d calls reached the provider", len(calls))
	}
	w.Post(chatPath, tool("get_time")).Expect(200)
	w.Chat("openai/gpt-4o-mini").Expect(200)
	w.Get("/openai/models").Expect(200).Has(`data.#(id!="gpt-5")#.id`, `["gpt-4o-mini"]`)
	w.Get("/compat/models").Expect(200).Has(`data.#(id%"openai/*")#.id`, `["openai/gpt-4o-mini"]`)
	w.Get("/openai/models/gpt-4o").Refused(404, "model_unavailable")
}

func TestAnUnknownAliasNeverFallsBackToTheDefaultKey(t *testing.T) {
	t.Parallel()
	w := rig.Config{
		Credentials: rig.Credential("custom", "") + rig.Credential("openai", "") + `{provider: custom, alias: team, secret: team-key, base_url: "${SIM}/compatible/v1"}`,
		Rules:       `{actions: {fallbacks: [{provider: openai}]}}`,
	}.Run(t)
	w.Chat("custom/m", "x-aig-byok-alias", "nobody").Refused(424, "provider_key_missing", "nobody")
	w.Chat("custom/m", "x-aig-byok-alias", "team").Expect(200)
	if calls := w.Sim.Calls(); len(calls) != 1 || calls[0].Key != "team-key" {
		t.Errorf("calls: %+v", calls)
	}
}

func TestTheModelListLeavesOutWhatTheKeyWouldBeRefused(t *testing.T) {
	t.Parallel()
	config := rig.Config{Credentials: rig.Credential("openai", "models: [gpt-4o-mini, gpt-4o], probe_budget_usd: 1")}
	w := rig.New(t, rig.Options{Config: config.String(), Sim: sim.Options{Models: []string{"gpt-4o-mini", "gpt-4o", "gpt-4.1"}}})
	w.Sim.Respond(func(c sim.Call) sim.Reply { return map[string]sim.Reply{"gpt-4o": {Fault: sim.ModelNotFound}}[c.Model] })
	w.Start()
	w.Chat("gpt-4o").Refused(400, "model_capability_mismatch")
	w.Get("/openai/models").Has("data.#.id", `["gpt-4o-mini","gpt-4.1"]`)

	config.Gateway = "require_verified: true"
	w.Restart(config.String())
	w.Chat("gpt-4.1").Refused(400, "model_capability_mismatch")
	w.Get("/compat/models").Has("data.#.id", `["openai/gpt-4o-mini"]`)
}

func TestABaseURLMayEndInAVersionThoughTheSDKAddsItsOwn(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	for _, base := range []string{"/compat", "/compat/v1", "/compat/v1beta"} {
		servedBy(t, w.Post(base+"/v1/messages", rig.ChatBody("gpt-4o", "")), "openai/gpt-4o")
		for _, version := range []string{"/v1", "/v1beta", "/v1alpha"} {
			servedBy(t, w.Post(base+version+"/models/gpt-4o:generateContent", `{"contents":[{"parts":[{"text":"Hi"}]}]}`), "openai/gpt-4o")
		}
		w.Get(base+"/v1beta/models").Expect(200, `"models/openai/gpt-4o"`)
	}
}

func TestAModelNamePicksItsProviderOnlyOnCompat(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	w.Chat("meta-llama/llama-4").Refused(424, "provider_key_missing", "openrouter", "provider/model")
	w.Restart(rig.Config{Credentials: rig.Credential("openai", "") + rig.Credential("openrouter", "") + rig.Credential("groq", "")}.String())
	for _, tt := range [][4]string{
		{"compat", "gpt-4o-mini", "openai", "gpt-4o-mini"},
		{"compat/v1", "groq/openai/gpt-oss-20b", "groq", "openai/gpt-oss-20b"},
		{"compat", "deepseek-ai/DeepSeek-V3", "openrouter", "deepseek-ai/DeepSeek-V3"},
		{"openrouter/v1", "openai/gpt-4o", "openrouter", "openai/gpt-4o"},
	} {
		r := w.Post("/"+tt[0]+"/chat/completions", rig.ChatBody(tt[1], "")).Expect(200)
		calls := w.Sim.Calls()
		if r.Header.Get("X-AIG-Provider") != tt[2] || r.Header.Get("X-AIG-Model") != tt[3] || calls[len(calls)-1].Model != tt[3] {
			t.Errorf("%v: %v", tt, r.Header)
		}
	}
	w.Post("/opanai/chat/completions", "{}").Refused(404, "not_found", "opanai")
	w.Post("/compat/completions", "{}").Refused(404, "not_found")
	w.Get(chatPath).Refused(http.StatusMethodNotAllowed, "invalid_request", "POST")
}

func TestAWrongMethodIsToldWhichAreAllowed(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	for want, r := range map[string]*rig.Response{
		"POST": w.Get(chatPath), "GET": w.Post("/compat/models", "{}"), "GET, DELETE": w.Post("/compat/responses/resp_1", "{}"),
	} {
		if got := r.Expect(http.StatusMethodNotAllowed).Header.Get("Allow"); got != want {
			t.Errorf("Allow is %q, want %q", got, want)
		}
	}
}

func TestTheListOfModelsRefusesAnAliasThatNoKeyHas(t *testing.T) {
	t.Parallel()
	w := rig.Config{Credentials: rig.Credential("openai", "alias: second")}.Run(t)
	w.Get("/compat/models", "X-Aig-Byok-Alias", "second").Expect(200, "openai/gpt-4o")
	w.Get("/compat/models", "X-Aig-Byok-Alias", "secnod").Refused(http.StatusFailedDependency, "provider_key_missing", "secnod")
	w.Get("/compat/models").Expect(200)
}

func TestAnAddressWithAPortThatCannotBeIsRefused(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t, "--allow-upstream", "127.0.0.1")
	for _, host := range []string{"127.0.0.1:0", "127.0.0.1:99999"} {
		w.Admin("POST /gateways/"+w.GatewayID()+"/credentials/estimate", `{"provider":"custom","base_url":"http://`+host+`/v1"}`).Expect(400, "base_url", "65535")
		w.Admin("POST /tenants/"+w.TenantID()+"/destinations", `{"name":"Log","type":"syslog","paused":true,"url":"tcp://`+host+`"}`).Expect(400, "65535")
		w.Admin("PUT /tenants/"+w.TenantID()+"/web-search", `{"type":"searxng","url":"http://`+host+`"}`).Expect(400, "65535")
	}
}

func TestURLsFromTheAPIReachPrivateAddressesOnlyWhereAllowed(t *testing.T) {
	t.Parallel()
	w := rig.Config{Credentials: rig.Credential("openai", "")}.Run(t)
	add := func(alias, base string) *rig.Response {
		return w.Admin("POST /gateways/"+w.GatewayID()+"/credentials", `{"provider":"custom","alias":"`+alias+`","secret":"tenant-key","base_url":"`+base+`/compatible/v1"}`)
	}
	settled := func(credential *rig.Response, state string) {
		rig.Eventually(t, "the key should be "+state, func() bool { return w.Admin("GET /credentials/"+credential.ID()).Get("state").String() == state })
	}
	add("literal", w.SimURL).Expect(400, "base_url", "--allow-upstream")
	settled(add("named", strings.Replace(w.SimURL, "127.0.0.1", "localhost", 1)).Expect(201), "suspended")
	w.Chat("custom/m", "x-aig-byok-alias", "named").Refused(424, "provider_key_missing", "suspended")
	for _, request := range w.Sim.Requests() {
		if request.Provider == "compatible" {
			t.Fatalf("%s was reached", request.Path)
		}
	}

	w.Args = []string{"--allow-upstream", "127.0.0.0/8"}
	w.Restart("")
	settled(add("default", w.SimURL).Expect(201), "verified")
	w.Chat("custom/m").Expect(200)

	w.Args = nil // the address is judged at every connection, not only when it is saved
	w.Restart("")
	if w.Chat("custom/m").Status == 200 || len(w.Sim.Calls()) != 1 {
		t.Error("the private address is still reached")
	}
}
