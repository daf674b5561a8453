package identity

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

func TestAMemberCannotGiveATokenMoreThanALabelAndAShorterLife(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{Config: withAda})
	bob := s.person(s.tenant, "bob", "member")
	issued, _ := s.operator().token(s.gateway, `{"label":"issued","user":"bob@example.com","budget_usd":1,"models":["m"],"rate_limit":{"requests":1},"expires_at":"2100-01-01T00:00:00Z"}`)
	others, _ := s.operator().token(s.gateway, `{"label":"other","user":"ada@example.com"}`)
	for _, field := range []string{
		`"budget_usd":1000`, `"budget_period":"daily"`, `"models":["*"]`, `"tools":["*"]`, `"endpoints":["chat"]`, `"rate_limit":{"requests":9}`, `"user":"ada@example.com"`,
	} {
		bob.do("PATCH "+issued, "{"+field+"}").Expect(403)
		bob.do("POST "+s.gateway+"/tokens", `{"label":"x",`+field+"}").Expect(403)
	}
	for _, field := range []string{`"budget_usd":null`, `"models":null`, `"user":null`, `"expires_at":null`, `"expires_at":"2101-01-01T00:00:00Z"`} {
		bob.do("PATCH "+issued, "{"+field+"}").Expect(403)
	}
	bob.do("PATCH "+issued, `{"user_id":"x"}`).Expect(400)
	bob.do("POST "+s.gateway+"/tokens", `{"label":"x","secret":"`+strings.Repeat("a", 40)+`"}`).Expect(403)
	bob.do("GET "+issued).Has("revision", 1)

	bob.do("PATCH "+issued, `{"label":"laptop","expires_at":"2099-01-01T00:00:00Z"}`).Expect(200).Has("budget_usd", 1)
	own, secret := bob.token(s.gateway, `{"label":"own"}`)
	s.Entry(s.Chat("custom/m", secret...).Expect(200).Header).Has("user_id", idOf(bob.path))
	bob.do("GET "+s.gateway+"/tokens").Has("items.#.label", `["laptop","own"]`)
	for _, method := range []string{"GET ", "PATCH ", "DELETE "} {
		bob.do(method+others, "{}").Expect(404)
	}
	bob.do("DELETE " + own).Expect(204)

	// Who sees all tokens still changes only their own.
	manager := s.person(s.tenant, "kim", "ki_manager")
	manager.do("GET " + others).Expect(200)
	manager.do("PATCH "+others, `{"label":"x"}`).Expect(403)
	manager.do("DELETE " + others).Expect(403)
}

func TestEachFieldIsChangedOnlyByTheRoleThatAnswersForIt(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	op := s.operator()
	tenant := op.create("", "tenants", `{"slug":"other"}`)
	gateway, group := op.create(tenant, "gateways", `{"slug":"g"}`), op.create(tenant, "groups", `{"name":"Legal"}`)
	user := op.create(tenant, "users", `{"email":"u@example.com"}`)
	token, _ := op.token(gateway, `{"label":"t"}`)
	people := map[string]client{}
	for _, role := range []string{"tenant_admin", "ki_manager", "finance"} {
		people[role] = s.person(tenant, role, role)
	}
	for _, c := range []struct{ path, patch, undo, allowed string }{
		{gateway, `{"config":{"models":["m"]}}`, `{"config":null}`, "tenant_admin ki_manager"},
		{gateway, `{"config":{"guardrails":[{"type":"pii_protector"}]}}`, `{"config":null}`, "tenant_admin ki_manager"},
		{gateway, `{"config":{"guardrails":[{"type":"prompt_guard","url":"https://guard.invalid/v1"}]}}`, `{"config":null}`, "tenant_admin"},
		{gateway, `{"config":{"budget_usd":5}}`, `{"config":null}`, "tenant_admin finance"},
		{gateway, `{"config":{"fallback_price":{"input":0,"output":0}}}`, `{"config":null}`, "tenant_admin finance"},
		{gateway, `{"config":{"log_payloads":false}}`, `{"config":null}`, "tenant_admin"},
		{gateway, `{"config":{"groups":["Legal"]}}`, `{"config":null}`, "tenant_admin"},
		{gateway, `{"config":{"budget_usd":5,"models":["m"]}}`, `{"config":null}`, "tenant_admin"},
		{tenant, `{"budget_usd":5}`, `{"budget_usd":null}`, "tenant_admin finance"},
		{tenant, `{"name":"x"}`, `{"name":null}`, "tenant_admin"},
		{tenant, `{"allow_spillover":true}`, `{}`, ""},
		{tenant, `{"status":"trial"}`, `{}`, ""},
		{tenant, `{"slug":"acme2"}`, `{}`, ""},
		{user, `{"budget_usd":5}`, `{"budget_usd":null}`, "tenant_admin finance"},
		{user, `{"role":"viewer"}`, `{"role":null}`, "tenant_admin"},
		{user, `{"role":"admin"}`, `{}`, ""},
		{group, `{"budget_usd":5}`, `{"budget_usd":null}`, "tenant_admin finance"},
		{group, `{"roles":["finance"]}`, `{"roles":null}`, "tenant_admin"},
		{token, `{"budget_usd":5}`, `{"budget_usd":null}`, "tenant_admin finance"},
		{token, `{"models":["m"]}`, `{"models":null}`, "tenant_admin"},
	} {
		for role, person := range people {
			want := 403
			if strings.Contains(c.allowed, role) {
				want = 200
			}
			if r := person.do("PATCH "+c.path, c.patch); r.Status != want {
				t.Errorf("%s patching %s: %d %s", role, c.patch, r.Status, r.Body)
			}
			op.do("PATCH "+c.path, c.undo).Expect(200)
		}
	}
	people["ki_manager"].do("POST "+tenant+"/gateways", `{"slug":"h","config":{"budget_usd":1}}`).Expect(403, "budget_usd")
	people["ki_manager"].create(tenant, "gateways", `{"slug":"h"}`)

	op.do("PATCH "+tenant, `{"allow_spillover":true,"budget_usd":10}`).Expect(200)
	people["tenant_admin"].do("PATCH "+tenant, `{"budget_usd":null}`).Expect(403, "operator's keys")
	people["finance"].do("POST "+tenant+"/spend/reset").Expect(403, "operator's keys")
}

func TestNobodyGrantsMoreThanTheyHoldOrActsOnSomeoneWhoHoldsMore(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	boss, root := s.person(s.tenant, "boss", "tenant_admin"), s.person(s.tenant, "root", "admin")
	boss.do("POST "+s.tenant+"/roles", `{"name":"x","permissions":["platform.tenants"]}`).Expect(400).Has("error.fields.0.field", "permissions[0]")
	root.do("POST "+s.tenant+"/roles", `{"name":"x","permissions":["platform.manage"]}`).Expect(400)
	root.do("POST "+s.tenant+"/roles", `{"name":"admin","permissions":[]}`).Expect(400)
	root.do("POST "+s.tenant+"/groups", `{"name":"x","roles":["admin"]}`).Expect(400)
	root.do("POST "+s.tenant+"/admin-tokens", `{"label":"x","role":"admin"}`).Expect(400)
	for _, patch := range []string{`{"email":"boss2@example.com"}`, `{"role":"member"}`, `{"disabled":true}`} {
		boss.do("PATCH "+root.path, patch).Expect(403)
	}
	boss.do("DELETE " + root.path).Expect(403)
	boss.do("DELETE " + root.path + "/sessions").Expect(403)

	role := boss.create(s.tenant, "roles", `{"name":"hr","permissions":["users.read","users.manage","sign_in.manage","chat.use"]}`)
	strong, weak := boss.create(s.tenant, "groups", `{"name":"Money","roles":["finance"]}`), boss.create(s.tenant, "groups", `{"name":"Plain"}`)
	hr := s.person(s.tenant, "hr", "hr")
	for route, body := range map[string]string{
		"PATCH " + hr.path: `{"groups":["Money"]}`,
		"PUT " + strong + "/members/" + idOf(hr.path): ``,
		"PATCH " + role:                      `{"permissions":["users.manage","payloads.read"]}`,
		"PATCH " + weak:                      `{"roles":["viewer"]}`,
		"DELETE " + strong:                   ``,
		"PATCH " + boss.path:                 `{"email":"hr2@example.com"}`,
		"POST " + s.tenant + "/users":        `{"email":"x@example.com","role":"member"}`,
		"POST " + s.tenant + "/roles":        `{"name":"x","permissions":["logs.read"]}`,
		"POST " + s.tenant + "/admin-tokens": `{"label":"x","role":"viewer"}`,
	} {
		hr.do(route, body).Expect(403, "do not hold")
	}
	hr.create(s.tenant, "users", `{"email":"guest@example.com","role":"demouser","groups":["Plain"]}`)
	hr.do("GET "+weak+"/members").Has("items.#.email", `["guest@example.com"]`)
	hr.do("GET "+strong+"/members").Has("items.#", 0)
	boss.do("DELETE "+role).Expect(409, "still have")
}

func TestATenantKeepsItsLastAdministrator(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	first := s.person(s.tenant, "first", "tenant_admin")
	second := first.create(s.tenant, "users", `{"email":"second@example.com","role":"tenant_admin","disabled":true}`)
	first.do("DELETE "+first.path).Expect(409, "last administrator")
	first.do("PATCH "+first.path, `{"role":"member"}`).Expect(409)
	first.do("PATCH "+first.path, `{"disabled":true}`).Expect(409)
	first.do("PATCH "+second, `{"disabled":false}`).Expect(200)
	first.do("DELETE " + first.path).Expect(204)
	s.operator().do("DELETE " + second).Expect(204) // the platform can appoint the next
}

func TestOnlyThePlatformErasesATenantsLastAdministratorAndAppointsTheNext(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	last, root := s.person(s.tenant, "last", "tenant_admin"), s.person(s.tenant, "root", "admin")
	last.do("POST "+last.path+"/erase").Expect(409, "last administrator")
	root.do("POST "+root.path+"/erase").Expect(409, "last administrator")
	root.do("POST " + last.path + "/erase").Expect(200)
	root.create(s.tenant, "users", `{"email":"next@example.com","role":"tenant_admin"}`)
	s.signIn("next@example.com").create(s.tenant, "gateways", `{"slug":"staging"}`)
}

func TestAnAdminTokenHasItsRoleUntilItExpires(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{Config: withAda})
	mint := func(c client, parent, body string) (client, *rig.Response) {
		made := c.do("POST "+parent+"/admin-tokens", body).Expect(201)
		return s.bearer(made.Get("secret").String()), made
	}
	token, made := mint(s.signIn(ada), s.tenant, `{"label":"ci","role":"tenant_admin"}`)
	if days := time.Until(made.Get("expires_at").Time()).Hours() / 24; days < 89 || days > 90 {
		t.Errorf("it expires in %f days", days)
	}
	token.create(s.tenant, "gateways", `{"slug":"staging"}`)
	token.do("GET /audit").Has("items.0.actor", "admin_token:"+made.ID(), "items.0.after.slug", "staging")
	token.do("POST /tenants", `{"slug":"x"}`).Expect(403)
	token.do("POST "+s.tenant+"/admin-tokens", `{"label":"x","role":"viewer"}`).Expect(403)
	s.Chat("custom/m", token.headers...).Refused(401, "unauthorized")
	s.operator().do("POST "+s.tenant+"/admin-tokens", `{"label":"x","role":"viewer","expires_at":"2020-01-01T00:00:00Z"}`).Expect(400, "expires_at")

	narrow, _ := mint(s.operator(), "/operator", `{"label":"scraper","role":"admin","permissions":["platform.metrics"]}`)
	narrow.do("GET /status").Expect(200)
	narrow.do("GET /tenants").Expect(403)

	root := s.person(s.tenant, "root", "admin")
	platforms, _ := mint(root, "/operator", `{"label":"x","role":"admin"}`)
	platforms.do("GET /tenants").Expect(200)
	s.operator().do("PATCH "+root.path, `{"role":"tenant_admin"}`).Expect(200)
	platforms.do("GET /tenants").Expect(401)

	brief, _ := mint(s.operator(), s.tenant, fmt.Sprintf(`{"label":"x","role":"viewer","expires_at":%q}`, time.Now().Add(4*time.Second).Format(time.RFC3339)))
	rig.Eventually(t, "the token should expire", func() bool { return brief.do("GET /tenants").Status == 401 })
	s.MustNotHold(made.Get("secret").String())
}

func TestAPlatformsTokenReachesTheOperatorsKeysOnlyWithThePlatformsPermission(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{Config: rig.Config{Top: `providers: [{provider: hosted, secret: operators-key, base_url: "${SIM}/compatible/v1"}]`}.String()})
	made := s.operator().do("POST /operator/admin-tokens", `{"label":"keys","role":"admin","permissions":["credentials.manage","settings.read"]}`)
	narrow := s.bearer(made.Expect(201).Get("secret").String())
	id := s.operator().do("GET /operator/credentials").Get("items.0.id").String()

	s.operator().do("GET /capabilities").Expect(200, id)
	narrow.do("GET /capabilities").Has("items.#", 3)
	narrow.do("POST /credentials/" + narrow.do("GET "+s.gateway+"/credentials").Get("items.0.id").String() + "/verify").Expect(202)
	routes := 0
	for path, methods := range s.operator().do("GET /openapi.json").Get("paths").Map() {
		if rest, ok := strings.CutPrefix(path, "/credentials/{id}"); ok {
			for method := range methods.Map() {
				narrow.do(strings.ToUpper(method)+" /credentials/"+id+strings.Replace(rest, "{version}", "1", 1), "{}").Expect(404)
				routes++
			}
		}
	}
	if s.operator().do("GET /credentials/"+id).Has("state", "verified"); routes < 10 {
		t.Errorf("only %d routes were tried", routes)
	}
}

func TestATokenFollowsItsUserToANewAddressAndCanBeGivenToTheNextAtTheOld(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	op, bob := s.operator(), s.person(s.tenant, "bob", "member")
	token, secret := bob.token(s.gateway, `{"label":"mine"}`)
	op.do("PATCH "+bob.path, `{"email":"robert@example.com"}`).Expect(200)
	op.do("GET "+token).Has("user", "robert@example.com", "user_id", idOf(bob.path), "personal", true)

	next := op.create(s.tenant, "users", `{"email":"bob@example.com"}`)
	op.do("PATCH "+token, `{"user":"bob@example.com"}`).Expect(200)
	s.Entry(s.Chat("custom/m", secret...).Expect(200).Header).Has("user_id", idOf(next))
}

func TestWhoMayAddATenantGivesItItsFirstSettingsButCannotShutItOut(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	made := s.operator().do("POST /operator/admin-tokens", `{"label":"shop","role":"admin","permissions":["platform.tenants"]}`)
	narrow := s.bearer(made.Expect(201).Get("secret").String())
	narrow.do("POST /tenants", `{"slug":"new","require_sso":true}`).Expect(400, "needs a connection")
	tenant := narrow.create("", "tenants", `{"slug":"new","name":"New","status":"trial","time_zone":"Europe/Berlin","budget_usd":5}`)
	narrow.do("PATCH "+tenant, `{"name":"Old"}`).Expect(403, "tenant.manage")
	narrow.do("PATCH "+tenant, `{"budget_usd":6}`).Expect(403, "budgets.manage")
}

func TestOnlyWhoMayResetSpendMovesTheDayOnWhichBudgetsBegin(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	op := s.operator()
	tenant := op.create("", "tenants", `{"slug":"new","budget_usd":5,"budget_period":"daily"}`)
	for permissions, status := range map[string]int{`"tenant.manage"`: 403, `"budgets.manage"`: 403, `"tenant.manage","budgets.manage"`: 200} {
		made := op.do("POST "+tenant+"/admin-tokens", `{"label":"x","role":"tenant_admin","permissions":[`+permissions+`]}`).Expect(201)
		op.do("PATCH "+tenant, `{"time_zone":"UTC"}`).Expect(200)
		s.bearer(made.Get("secret").String()).do("PATCH "+tenant, `{"time_zone":"Pacific/Kiritimati"}`).Expect(status)
	}
}

func TestARoleCanBeDeletedOnceItsLastTokenHasExpired(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	op := s.operator()
	role := op.create(s.tenant, "roles", `{"name":"brief","permissions":["logs.read"]}`)
	op.create(s.tenant, "admin-tokens", fmt.Sprintf(`{"label":"x","role":"brief","expires_at":%q}`, time.Now().Add(4*time.Second).Format(time.RFC3339)))
	op.do("DELETE " + role).Expect(409)
	rig.Eventually(t, "the role should be free", func() bool { return op.do("DELETE "+role).Status == 204 })
}

func TestAWorkspaceTokenDoesNotListItsMakersTokens(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	bob := s.person(s.tenant, "bob", "member")
	bob.token(s.gateway, `{"label":"mine"}`)
	bob.do("GET /me/tokens").Has("items.#", 1)
	made := bob.do("POST /me/workspace-tokens", `{"label":"script"}`).Expect(201)
	s.bearer(made.Get("secret").String()).do("GET /me/tokens").Expect(200).Has("items.#", 0)
}

func TestARoleIsNamedExactlyOnEveryDatabase(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		s := start(t, rig.Options{Database: database})
		s.operator().create(s.tenant, "roles", `{"name":"auditor","permissions":["logs.read"]}`)
		s.operator().do("POST "+s.tenant+"/users", `{"email":"u@example.com","role":"auditor "}`).Expect(400).Has("error.fields.0.field", "role")
	})
}

func TestAGroupIsDeletedOnlyBySomeoneWhoMayRemoveEachMember(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	op := s.operator()
	op.create(s.tenant, "roles", `{"name":"hr","permissions":["users.read","users.manage","chat.use"]}`)
	op.create(s.tenant, "groups", `{"name":"Money","roles":["finance"]}`)
	hr, group := s.person(s.tenant, "hr", "hr"), op.create(s.tenant, "groups", `{"name":"Capped","budget_usd":5}`)
	op.create(s.tenant, "users", `{"email":"guest@example.com","role":"demouser","groups":["Capped"]}`)
	for _, higher := range []string{`"role":"tenant_admin","groups":["Capped"]`, `"role":"demouser","groups":["Capped","Money"]`} {
		user := op.create(s.tenant, "users", `{"email":"higher@example.com",`+higher+`}`)
		hr.do("DELETE "+group).Expect(403, "do not hold")
		hr.do("GET "+group+"/members").Has("items.#", 2)
		op.do("DELETE " + user).Expect(204)
	}
	hr.do("DELETE " + group).Expect(204)
}

func TestAnIDThatEndsInASpaceFindsNothingOnAnyDatabase(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		s := start(t, rig.Options{Database: database})
		op := s.operator()
		group, user := op.create(s.tenant, "groups", `{"name":"Lab"}`), op.create(s.tenant, "users", `{"email":"u@example.com"}`)
		for _, route := range []string{"GET " + s.tenant + "%20/users", "PUT " + group + "/members/" + idOf(user) + "%20", "DELETE " + group + "%20"} {
			op.do(route).Expect(404)
		}
	})
}
