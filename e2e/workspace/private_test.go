package workspace

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/sim"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

const administrator = `"role":"tenant_admin"`

// wholeLog waits for the log to hold all calls to models, and returns each entry as c may read it.
func (c client) wholeLog() string {
	c.t.Helper()
	var entries strings.Builder
	for _, id := range c.Entries(len(c.Sim.Calls())).Get("items.#.id").Array() {
		entries.WriteString(c.do("GET /logs/" + id.Str).Expect(http.StatusOK).Body)
	}
	return entries.String()
}

func TestWhatAUserSaysInTheWorkspaceOpensOnlyForThatUserAndOnTheServer(t *testing.T) {
	t.Parallel()
	outside := startHook(t)
	config := rig.Config{
		Top:     "destinations: [{name: siem, type: http, personal_data: true, url: " + outside.URL + "/siem}]",
		Gateway: "guardrails: [{type: regex, name: watch, patterns: ['question-\\w+'], action: flag}]",
	}
	s := start(t, rig.Options{Config: config.String(), Env: []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + outside.URL}})
	s.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Text: "answer-marker"} })
	ada, boss := s.person("ada", administrator), s.person("boss", administrator)
	project := ada.project(`"instructions":"instructions-marker"`)
	ada.upload(project+"/files", "knowledge.txt", "passage-marker").Expect(http.StatusCreated)
	ada.awaitEmbedding(project)
	attached := `"file_ids":["` + ada.upload("/files", "attached.txt", "attachment-marker").ID() + `"]`
	entry := "GET /logs/" + ada.answer(ada.begin("question-marker", within(project), attached)).Get("calls.0.log_id").Str
	ada.reaches(ada.startRun(ada.workflow(promptStep("ask", "workflow-marker")), ""), "succeeded")
	ada.do("POST /playground", `{"gateway_id":"`+s.gatewayID+`","model":"custom/m","messages":[{"role":"user","text":"playground-marker"}]}`).Expect(http.StatusOK)
	said := []string{"question-marker", "answer-marker", "instructions-marker", "passage-marker", "attachment-marker", "workflow-marker", "playground-marker"}
	file := base64.StdEncoding.EncodeToString([]byte("attachment-marker"))

	hersByToken := rig.Bearer(ada.do("POST /tenants/"+s.tenantID+"/admin-tokens", `{"label":"audit",`+administrator+`}`).Get("secret").Str)
	logged := boss.wholeLog()
	sealed := boss.do("GET /seal/export?payloads=true").Expect(http.StatusOK, "client_ip").Body
	for road, shown := range map[string]string{
		"the log":              logged,
		"the operator's token": s.Admin(entry).Has("private", true, "payloads_withheld", true).Body,
		"her own admin token":  s.Do("GET", s.AdminURL+"/admin/v1"+entry[4:], "", hersByToken...).Has("payloads_withheld", true).Body,
		"the sealed export":    sealed + boss.do("GET /seal/export?payloads=true").Expect(http.StatusOK).Body,
		"her data":             boss.do("GET /users/"+ada.id+"/data").Expect(http.StatusOK, "chat_messages", "request_log").Body,
		"the guardrail events": boss.do("GET /guardrail-events").Expect(http.StatusOK, "flagged").Body,
		"the audit trail":      boss.do("GET /audit").Expect(http.StatusOK).Body,
	} {
		mustLack(t, road, shown, append(said, file, "Zaunkönig", "attached.txt")...)
	}
	s.Do("GET", s.AdminURL+"/admin/v1/me/data", "", hersByToken...).Expect(http.StatusForbidden)
	export := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(export, []byte(sealed), 0o600); err != nil {
		t.Fatal(err)
	}
	s.onServer("log", "verify", export)

	mustHold(t, "her own log", ada.wholeLog(), said...)
	mustHold(t, "her own export", ada.do("GET /me/data").Body, append(said, file)...)
	mustHold(t, "the export on the server", s.onServer("personal-data", "export", "ada@example.com", "--tenant", "acme"), append(said, file)...)
	boss.do("GET /audit").Has("items.0.action", "user.export_with_workspace", "items.0.actor", "command_line", "items.0.object_id", ada.id)
	mustHold(t, "the log on the server", s.onServer("log", "export", "--payloads"), said...)

	sent := func() (all string) {
		for _, call := range outside.got() {
			all += call.URL.Path + call.body
		}
		return all
	}
	rig.Eventually(t, "the deliveries", func() bool { return strings.Contains(sent(), "playground") })
	s.Stop() // which sends the last spans
	mustHold(t, "what was sent out", sent(), "/v1/traces", "weir.guardrail")
	mustLack(t, "the SIEM, the traces and the server's own log", sent()+s.Output(), said...)
}

func TestAGatewayThatReviewsOpensOnlyLaterCalls(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{Args: mayCallLoopback})
	ada, boss := s.person("ada"), s.person("boss", administrator)
	s.gatewayID = s.Admin("POST /tenants/"+s.tenantID+"/gateways", `{"slug":"own"}`).Expect(http.StatusCreated).ID()
	gateway, review := "/gateways/"+s.gatewayID, "GET /me/review?gateway_id="+s.gatewayID
	key := s.Admin("POST "+gateway+"/credentials", fmt.Sprintf(`{"provider":"custom","secret":%q,"base_url":"%s/compatible/v1"}`, rig.Key, s.SimURL)).ID()
	rig.Eventually(t, "the key", func() bool { return s.Admin("GET /credentials/"+key).Get("state").Str == "verified" })

	// The requests share so much that the later one could be stored as a difference from the earlier.
	project := within(ada.project(`"instructions":"` + strings.Repeat("Be brief and exact. ", 200) + `"`))
	ada.answer(ada.begin("earlier-marker", project))
	ada.do(review).Has("reviewed", false)
	const switchOn = `{"config":{"review_workspace":true}}`
	s.person("kim", manager).do("PATCH "+gateway, switchOn).Expect(http.StatusForbidden, "tenant.manage")
	boss.do("PATCH "+gateway, switchOn).Expect(http.StatusOK)
	boss.do("GET /audit").Has("items.0.action", "gateway.update", "items.0.after.config.review_workspace", true)
	ada.do(review).Has("reviewed", true)
	chat := ada.begin("later-marker", project)
	ada.answer(chat)
	ada.do("POST /temporary-chat", `{"gateway_id":"`+s.gatewayID+`","model":"custom/m","messages":[{"role":"user","text":"Hello"}]}`).Expect(http.StatusForbidden, "review")

	log, sealed := boss.wholeLog(), boss.do("GET /seal/export?payloads=true").Body
	mustHold(t, "the log", log, "later-marker")
	mustHold(t, "the sealed export", sealed, "later-marker")
	mustLack(t, "what the reviewer reads", log+sealed, "earlier-marker", `"bases"`)
	boss.do("GET " + chat).Expect(http.StatusNotFound)
}

func TestOnlyATokenOfTheUsersOwnMakingReachesTheirAgents(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{Config: rig.Config{Tenant: "users: [{email: eve@example.com}]", Token: "user: eve@example.com"}.String()})
	ada, boss := s.person("ada"), s.person("boss", administrator)
	project := ada.project(`"embedding_model":"none"`)
	ada.upload(project+"/files", "knowledge.txt", "passage-marker").Expect(http.StatusCreated)
	ada.agent("Private", within(project))
	ada.shareAgentWithAll(ada.agent("Knowing", within(project)))
	ada.shareAgentWithAll(ada.agent("Public"))
	tokens := "POST /gateways/" + s.gatewayID + "/tokens"
	secretOf := func(made *rig.Response) []string {
		return rig.Bearer(made.Expect(http.StatusCreated).Get("secret").Str)
	}

	his := boss.do(tokens, `{"label":"his","user":"boss@example.com"}`).Has("personal", true)
	boss.do("PATCH /tokens/"+his.ID(), `{"user":"ada@example.com"}`).Expect(http.StatusOK)
	for _, token := range [][]string{secretOf(his), secretOf(boss.do(tokens, `{"label":"for her","user":"ada@example.com"}`))} {
		s.Chat("agent/private", token...).Refused(http.StatusNotFound, "not_found")
		s.Chat("agent/knowing", token...).Refused(http.StatusForbidden, "forbidden")
	}
	mustLack(t, "the provider", s.providerSaw(), "passage-marker")

	hers := secretOf(ada.do(tokens, `{"label":"hers"}`))
	for _, model := range []string{"agent/private", "agent/knowing"} {
		s.Chat(model, hers...).Expect(http.StatusOK)
	}
	for _, model := range []string{"agent/public", "custom/m"} {
		s.Post("/compat/chat/completions", `{"model":"`+model+`","messages":[{"role":"user","content":"open to `+model+`"}]}`, hers...).Expect(http.StatusOK)
	}
	s.Entries(11) // four refusals, three agents with a call each, and the plain call
	var log string
	for _, id := range boss.do("GET /logs").Get("items.#.id").Array() {
		log += boss.do("GET /logs/" + id.Str).Body
	}
	mustHold(t, "the provider", s.providerSaw(), "passage-marker")
	mustHold(t, "the log", log, "open to agent/public", "open to custom/m")
	mustLack(t, "the log", log, "passage-marker")

	eve := client{site: s, cookie: s.SignIn("eve@example.com")[1]}
	eve.agent("Declared")
	s.Chat("agent/declared").Expect(http.StatusOK)
	s.forgetWhichTokensArePersonal()
	s.Chat("agent/declared").Expect(http.StatusOK)
}

// forgetWhichTokensArePersonal leaves them as release 0.1.0 stored them.
func (s *site) forgetWhichTokensArePersonal() {
	db, err := store.Open(s.t.Context(), s.Database, s.Data)
	if err != nil {
		s.t.Fatal(err)
	}
	err = db.Write(s.t.Context(), func(tx *store.Tx) error {
		_, err := tx.Exec(s.t.Context(), `UPDATE tokens SET doc = REPLACE(doc, '"personal":true,', '')`)
		return err
	})
	if err := errors.Join(err, db.Close()); err != nil {
		s.t.Fatal(err)
	}
}

func TestALogEntrysIDLeadsToNothingThatIsKeptForAPrivateCallsNextTurn(t *testing.T) {
	s, _ := withAgents(t, rig.Config{Credentials: rig.Credential("custom", "") + rig.Credential("gemini", "")})
	ada, boss := s.person("ada"), s.person("boss", administrator)
	tokens := "POST /gateways/" + s.gatewayID + "/tokens"
	hers := rig.Bearer(ada.do(tokens, `{"label":"hers"}`).Get("secret").Str)
	his := rig.Bearer(boss.do(tokens, `{"label":"for her","user":"ada@example.com"}`).Get("secret").Str)

	ada.agent("Private")
	s.Sim.Script(sim.Reply{Text: "answer-marker"})
	asked := s.Post("/compat/responses", `{"model":"agent/private","input":"Hello"}`, hers...).Expect(http.StatusOK, "answer-marker")
	item := "msg_weir" + dialect.MakeID(asked.Header.Get("X-Request-Id"), 0) + "_0"
	s.Post("/compat/responses", `{"model":"custom/m","input":[{"type":"item_reference","id":"`+item+`"},{"role":"user","content":"Repeat that"}]}`, his...).
		Expect(http.StatusBadRequest, "unknown")

	const gemini = `"model":"gemini/gemini-2.5-flash"`
	s.Sim.Script(sim.Reply{Reasoning: "thought-marker", ToolCalls: []sim.ToolCall{{Name: "web_search", Arguments: `{"query":"weir"}`}}})
	entry := ada.answer(ada.begin("Define weir", gemini, `"web_search":true`)).Has("state", "done").Get("calls.0.log_id").Str
	mustHold(t, "her own tool loop", s.providerSaw(), "thoughtSignature")
	for n := range 4 {
		id := "call_" + dialect.MakeID(entry, n)
		s.Post("/compat/chat/completions", `{`+gemini+`,"messages":[{"role":"user","content":"What did you think?"},
			{"role":"assistant","tool_calls":[{"id":"`+id+`","type":"function","function":{"name":"web_search","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"`+id+`","content":"Nothing"}]}`, his...).Expect(http.StatusOK)
		calls := s.Sim.Calls()
		mustLack(t, "his call", string(calls[len(calls)-1].Body), "thoughtSignature")
	}
}

func TestNoCacheCarriesAnAnswerOutOfTheWorkspace(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{Config: rig.Config{Gateway: "cache_ttl: 600, cache_scope: gateway"}.String()})
	ada := s.person("ada")
	s.Sim.Script(sim.Reply{Text: "answer-marker"})
	ada.reaches(ada.startRun(ada.workflow(promptStep("ask", "Hello")), ""), "succeeded").Has("output", "answer-marker")
	mustLack(t, "another's answer", s.Post("/compat/chat/completions", `{"model":"custom/m","messages":[{"content":"Hello","role":"user"}]}`).Expect(http.StatusOK).Body, "answer-marker")
	ada.reaches(ada.startRun(ada.workflow(promptStep("ask", "Hello")), ""), "succeeded")
	if calls := len(s.Sim.Calls()); calls != 3 {
		t.Errorf("%d calls reached the model", calls)
	}
}

func TestAUsersWorkOutlastsTheMasterKeyButNotTheUser(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		s := start(t, rig.Options{Database: database})
		ada := s.person("ada")
		ada.answer(ada.begin("chat-marker"))
		ada.shareAgentWithAll(ada.agent("agent-marker"))
		flow := ada.workflow(promptStep("a", "step-marker"))
		ada.reaches(ada.startRun(flow, ""), "succeeded")
		ada.do("PUT "+flow+"/schedule", `{"cron":"0 0 1 1 *"}`).Expect(http.StatusOK)
		ada.upload(ada.project()+"/files", "file-marker.txt", "Notiz").Expect(http.StatusCreated)
		var stores []string
		for name := range strings.FieldsSeq("chats chat_messages agents shares workflows workflow_versions workflow_schedules workflow_runs workflow_steps projects files") {
			stores = append(stores, `{"store":"`+name+`"`)
		}

		s.Stop()
		fresh, _ := rig.Run(t, nil, "keygen")
		s.Env = []string{"WEIR_MASTER_KEY=" + fresh}
		both := append([]string{"WEIR_PREVIOUS_MASTER_KEY=" + rig.MasterKey}, s.Env...)
		if out, code := rig.Run(t, both, "master-key", "rotate", "--data", s.Data, "--database", s.Database); code != 0 {
			t.Fatal(out)
		}
		s.Start()
		ada.do("GET /me/data").Expect(http.StatusOK, append(stores, "chat-marker", "agent-marker", "step-marker", "file-marker", `"content":"Tm90aXo="`)...)

		s.Admin("POST /users/" + ada.id + "/erase").Expect(http.StatusOK)
		mustLack(t, "the export of an erased user", s.Admin("GET /users/"+ada.id+"/data").Expect(http.StatusOK).Body, stores...)
	})
}
