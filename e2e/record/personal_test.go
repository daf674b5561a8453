package record

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

const people = `users: [{email: ada.marker@example.com, name: Ada Marker, groups: [staff]}, {email: boss@example.com, role: tenant_admin}], groups: [{name: staff}]`

func userID(w *rig.Weir, prefix string) string {
	return w.Admin("GET /tenants/" + w.TenantID() + "/users?email_prefix=" + prefix).Get("items.0.id").String()
}

// stores returns the stores that an export has lines of, and checks that it is whole.
func stores(t *testing.T, export *rig.Response) (names []string) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(export.Expect(200).Body), "\n")
	if last := lines[len(lines)-1]; last != fmt.Sprintf(`{"store":"end","data":%d}`, len(lines)-1) {
		t.Errorf("it ends in %s", last)
	}
	for _, line := range lines[:len(lines)-1] {
		names = append(names, gjson.Get(line, "store").Str)
	}
	return slices.Compact(names)
}

func TestAUserIsExportedFromEveryStoreAndErasedFromIt(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		config := rig.Config{Tenant: people, Token: "user: ada.marker@example.com", Gateway: "cache_ttl: 600, cache_scope: gateway"}
		w := rig.Start(t, rig.Options{Config: config.String(), Database: url})
		w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Text: "answer-marker", Usage: oneCent} })
		ada, other := userID(w, "ada"), rig.Bearer(rig.Token2)
		w.Admin("POST /gateways/"+w.GatewayID()+"/tokens", `{"label":"Ada Marker's laptop","user":"ada.marker@example.com"}`).Expect(201)
		hers := w.Post(chatPath, saying("prompt-marker", ""), "x-aig-meta-desk", "desk-marker").Expect(200)
		w.Post("/compat/responses", `{"model":"custom/m","input":"prompt-marker"}`).Expect(200) // which leaves a note
		w.Post(chatPath, saying("prompt-marker too", `"user":"ada.marker@example.com"`), other...).Expect(200)
		w.Sim.Script(sim.Reply{Text: "for the bystander", Usage: oneCent})
		bystander := w.Post(chatPath, saying("bystander", ""), other...).Expect(200)
		w.Entries(4)

		export := w.Admin("GET /users/"+ada+"/data").Expect(200, "Ada Marker's laptop", "prompt-marker too", "answer-marker", "desk-marker", "127.0.0.1")
		if got := strings.Join(stores(t, export), " "); got != "users memberships notes tokens spend totals audit_log request_log" {
			t.Errorf("it has lines of %s", got)
		}
		rig.MustLack(t, "the export", export.Body, "bystander", "boss@", rig.Token)
		_, officer := adminToken(w, "personal_data.manage")
		rig.MustLack(t, "an export without payloads.read", w.AdminAs(officer, "GET /users/"+ada+"/data").Expect(200, "desk-marker").Body, "prompt-marker")
		w.AdminAs(officer, "POST /users/"+userID(w, "boss")+"/erase").Expect(403)

		w.Admin("POST /users/"+ada+"/erase").Expect(200).Has("erased.users", 1, "erased.tokens", 2, "erased.request_log", 3, "erased.cache", 2,
			`kept.#(store=="spend").store`, "spend", `kept.#(store=="request_log").store`, "request_log")
		markers := []string{"ada.marker", "Ada Marker", "prompt-marker", "answer-marker", "desk-marker"}
		w.MustNotHold(markers...)
		w.Chat("custom/m").Refused(401, "unauthorized")
		w.Entry(hers.Header).Has("user_id", ada, "request", "", "client_ip", "", "cost_usd", 0.01)
		w.Entry(bystander.Header).Has("request.messages.0.content", "bystander")
		w.Admin("GET /logs?meta=desk:desk-marker").Has("items", "[]")
		w.Admin("POST /users/"+ada+"/erase").Expect(200).Has("erased.users", 0, "erased.request_log", 0, "erased.tokens", 0, "erased.audit_log", 0)

		w.Restart("")
		w.Spend().Has("spent_usd", 0.04)
		w.Admin("GET /users/" + ada).Expect(404)
		w.Admin("GET /audit?object_id="+ada).Has("items.0.action", "user.erase")
		rig.MustLack(t, "a later export", w.Admin("GET /users/"+ada+"/data").Expect(200).Body, markers...)
		w.Stop()
		rig.MustLack(t, "the sealed log", logCommand(t, w, "export", "--payloads"), markers...)
		logCommand(t, w, "verify")
	})
}

func TestAUsersAddressIsFoundHoweverAnApplicationCapitalisesIt(t *testing.T) {
	t.Parallel()
	w := rig.Config{Tenant: people, Gateway: "cache_ttl: 600"}.Run(t)
	ada := userID(w, "ada")
	hers := w.Post(chatPath, saying("prompt-marker", `"user":"Ada.Marker@Example.com"`)).Expect(200)
	w.Post(chatPath, saying("Hello", `"user":"aB3"`)).Expect(200)
	w.Entries(2)
	w.Admin("GET /logs?end_user=ab3").Has("items", "[]") // other names may differ by case alone
	w.Admin("GET /logs?end_user=Ada.Marker@Example.com").Has("items.#", 1)
	w.Admin("GET /users/"+ada+"/data").Expect(200, "prompt-marker")
	w.Admin("POST /tenants/"+w.TenantID()+"/end-users/export", `{"end_user":"ADA.marker@example.com"}`).Expect(200, `"data":1}`)
	logCommand(t, w, "verify")

	w.Admin("POST /users/"+ada+"/erase").Expect(200).Has("erased.request_log", 1, "erased.cache", 1)
	w.Entry(hers.Header).Has("request", "", "end_user", "")
	logCommand(t, w, "verify")
}

func TestAUserWhoWasDeletedAndAnEndUserCanBeErasedToo(t *testing.T) {
	t.Parallel()
	w := rig.Config{Tenant: people, Token: "user: ada.marker@example.com"}.Run(t)
	ada, endUsers := userID(w, "ada"), "POST /tenants/"+w.TenantID()+"/end-users/"
	hers := w.Chat("custom/m").Expect(200)
	ask := func(endUser string) *rig.Response {
		return w.Post(chatPath, saying(history+endUser, `"user":"`+endUser+`"`), rig.Bearer(rig.Token2)...).Expect(200)
	}
	ask("eve")
	eves, adams := ask("eve"), ask("adam")
	w.Entries(4)

	w.Admin("POST /users/" + ada + "/spend/reset").Expect(200)
	w.Admin("DELETE /users/" + ada).Expect(204)
	if left := stores(t, w.Admin("GET /users/"+ada+"/data")); strings.Join(left, " ") != "tokens spend totals audit_log request_log" {
		t.Errorf("deleting the account leaves %v", left)
	}
	w.Entry(hers.Header).Has("request.messages.0.content", "Hello")
	w.Admin("POST /users/"+ada+"/erase").Expect(200).Has("erased.request_log", 1)
	w.Entry(hers.Header).Has("request", "")
	w.MustNotHold("ada.marker")

	rig.MustLack(t, "the export", w.Admin(endUsers+"export", `{"end_user":"eve"}`).Expect(200, history+"eve", `"data":2}`).Body, "adam")
	w.Admin(endUsers+"erase", `{"end_user":""}`).Expect(400)
	w.Admin(endUsers+"erase", `{"end_user":"eve"}`).Expect(200).Has("erased.request_log", 2)
	w.Entry(eves.Header).Has("request", "", "end_user", "")
	w.Entry(adams.Header).Has("request.messages.0.content", history+"adam")
	w.Entry(ask("eve").Header).Has("request.messages.0.content", history+"eve")
}

func TestAnEndUserIsFoundWhoseNameIsANumberOrStandsBesideANull(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	w.Post(chatPath, saying("prompt-marker", `"user":4711`))
	w.Post(chatPath, saying("prompt-marker", `"user":"4711","safety_identifier":null`))
	w.Post("/anthropic/v1/messages", `{"model":"claude-haiku-4-5","max_tokens":9,"metadata":{"user_id":4711},"messages":[{"role":"user","content":"prompt-marker"}]}`)
	w.Entries(3)
	endUsers := "POST /tenants/" + w.TenantID() + "/end-users/"
	w.Admin(endUsers+"export", `{"end_user":"4711"}`).Expect(200, "prompt-marker", `"data":3}`)
	w.Admin(endUsers+"erase", `{"end_user":"4711"}`).Expect(200).Has("erased.request_log", 3)
}

func TestUserNamesTheEndUserAheadOfSafetyIdentifier(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	for _, names := range []string{`"user":"eve","safety_identifier":"hash"`, `"safety_identifier":"hash","user":"eve"`, `"user":"","safety_identifier":"eve"`} {
		w.Entry(w.Post(chatPath, saying("Hi", names)).Header).Has("end_user", "eve")
	}
}
