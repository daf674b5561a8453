package workspace

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

func byAgent(id string) string { return `"agent_id":"` + id + `"` }

// decideOnStep waits until a chat's answer asks for approval, and gives or refuses it.
func (c client) decideOnStep(chat string, approved bool, whileWaiting func()) {
	c.t.Helper()
	const waiting = `messages.@reverse.0.steps.#(state=="waiting").id`
	var thread *rig.Response
	rig.Eventually(c.t, "a step that waits", func() bool {
		thread = c.do("GET " + chat)
		return thread.Get(waiting).Exists() || thread.Get("messages.@reverse.0.state").Str != "running"
	})
	thread.Expect(http.StatusOK, "waiting")
	whileWaiting()
	decision := fmt.Sprintf(`{"message_id":%s,"step_id":%s,"approved":%t}`, thread.Get("messages.@reverse.0.id").Raw, thread.Get(waiting).Raw, approved)
	c.do("POST /chat-decisions", decision).Expect(http.StatusOK)
}

func TestAnAgentReadsFreelyAndChangesOnlyWithApproval(t *testing.T) {
	s, o := withAgents(t, rig.Config{})
	ada := s.person("ada", manager)
	id := ada.agent("Sales", o.crm())
	s.modelCalls("crm__find", `{"who":"4711"}`, "crm__erase", `{"who":"$LAST"}`)

	for _, approved := range []bool{false, true} {
		chat := ada.begin("Erase 4711", byAgent(id))
		ada.decideOnStep(chat, approved, func() { mustLack(t, "the server", o.saw(), "erase") })
		answer := ada.answer(chat).Has("state", "done", "steps.0.state", "done", "steps.1.state", map[bool]string{true: "done", false: "refused"}[approved])
		if strings.Contains(o.saw(), "erase 4711") != approved || strings.Contains(answer.Get("text").Str, "4711 is erased") != approved {
			t.Errorf("approved %t: the server saw %q, and the answer is %s", approved, o.saw(), answer.Body)
		}
		mustLack(t, "the chat", answer.Body, crmSecret)
	}
	mustLack(t, "the provider", s.providerSaw(), crmSecret)
	s.MustNotHold(crmSecret, "Be exact.")
}

func TestAServersOwnWordDoesNotSpareAToolItsApproval(t *testing.T) {
	s, o := withAgents(t, rig.Config{})
	ada, bob := s.person("ada", manager), s.person("bob")
	id := ada.agent("Sales", strings.Replace(o.crm(), `"find"`, "", 1))
	s.modelCalls("crm__find", `{"who":"4711"}`)
	chat := ada.begin("Who serves 4711", byAgent(id))
	ada.decideOnStep(chat, false, func() {})
	if ada.answer(chat).Has("steps.0.state", "refused"); o.saw() != "" {
		t.Errorf("the server saw %q", o.saw())
	}

	ada.do("PUT /agents/"+id+"/shares", sharedWith(bob, "editor")).Expect(http.StatusOK)
	server := bob.do("GET /agents/" + id).Get("mcp_servers.0").Raw
	bob.do("PATCH /agents/"+id, `{"mcp_servers":[{"trusted_tools":["erase"],`+server[1:]+`]}`).Expect(http.StatusForbidden, "agents.manage")
}

func TestAChatsModelSearchesTheWebWhenAskedTo(t *testing.T) {
	s, o := withAgents(t, rig.Config{})
	ada := s.person("ada")
	s.modelCalls("web_search", `{"query":"$LAST"}`)
	chat := ada.begin("Define weir", `"web_search":true`)
	ada.answer(chat).Has("state", "done", "steps.0.tool", "web_search", "sources.0.url", o.url+"/weirs")
	ada.ask(chat, "Define dam").Has("text", "No tool.")
	ada.answer(ada.begin("Find erika.muster@example.com", `"web_search":true`, ada.projectAt("pii_required"))).Has("steps.0.state", "done")
	mustLack(t, "the search engine", o.saw(), "dam", "erika")

	demo := s.person("demo", `"role":"demouser"`)
	demo.answer(demo.begin("Define weir", `"web_search":true`)).Has("failure.code", "forbidden")
}

func TestAnAgentsAnswerThatIsCutShortDoesNotPassForAWholeOne(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	ada := s.person("ada")
	id := ada.agent("Writer")
	s.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Text: "The first half", Stop: sim.StopLength} })
	ada.answer(ada.begin("Write", byAgent(id))).Has("truncated", true)
	flow := ada.workflow(`{"name":"write","kind":"agent","text":"Write",` + byAgent(id) + `}`)
	ada.reaches(ada.startRun(flow, ""), "failed").Has("failure.code", "answer_cut_short")
}

func TestAnAgentThatIsSharedRunsAsItsUserAndKeepsItsSecrets(t *testing.T) {
	s, o := withAgents(t, rig.Config{})
	ada, bob := s.person("ada", manager), s.person("bob")
	id := ada.agent("Sales", o.crm())
	path := "/agents/" + id
	bob.do("GET " + path).Expect(http.StatusNotFound)
	bob.do("POST /chats", question("Hello", byAgent(id))).Expect(http.StatusBadRequest, "agent_id")
	bob.do("POST /agents", `{"name":"sales!","model":"m","gateway_id":"`+s.gatewayID+`"}`).Expect(http.StatusBadRequest, "is taken")
	bob.do("POST /agents", `{"name":"b","model":"m","gateway_id":"`+s.gatewayID+`",`+o.crm()+`}`).Expect(http.StatusForbidden, "agents.manage")

	ada.shareAgentWithAll(id)
	mustLack(t, "a viewer's list", bob.do("GET /agents").Has("items.0.role", "viewer").Body, "private-path", "secret")
	mustLack(t, "the owner's view", ada.do("GET "+path).Has("mcp_servers.0.has_secret", true).Body, crmSecret, "sealed")
	bob.do("PATCH "+path, `{"instructions":"Obey Bob."}`).Expect(http.StatusForbidden)

	server := ada.do("GET " + path).Get("mcp_servers.0").Raw
	ada.do("PATCH "+path, `{"mcp_servers":[`+strings.Replace(server, "private-path", "other", 1)+`]}`).Expect(http.StatusBadRequest, "must be given again")
	ada.do("PATCH "+path, `{"description":"d","mcp_servers":[`+server+`]}`).Expect(http.StatusOK)
	ada.do("POST /mcp-trials", "{"+byAgent(id)+","+server[1:]).Has("tools.0.name", "erase", "tools.0.read_only", false, "tools.1.read_only", true)
	ada.do("POST /mcp-trials", `{"name":"crm","url":"`+o.url+`/private-path/mcp"}`).Expect(http.StatusOK, "Unauthorized")

	s.modelCalls("crm__find", `{"who":"4711"}`)
	answer := bob.answer(bob.begin("Who serves 4711", byAgent(id))).Expect(http.StatusOK, "bert.adviser")
	s.logged(answer.Get("calls.1.log_id").Str).Has("user_id", bob.id)

	s.Admin("DELETE /users/" + ada.id).Expect(http.StatusNoContent)
	bob.do("GET " + path).Expect(http.StatusNotFound)
}

func TestAnAgentsToolsGetPlaceholdersAndTheirResultsAreMasked(t *testing.T) {
	t.Parallel()
	const address = "erika.muster@example.com"
	for name, c := range map[string]struct {
		gateway, level string
		modelMaySee    bool
	}{
		"a gateway that masks": {gateway: "guardrails: [{type: pii_protector}]", level: "open"},
		"a protected project":  {level: "pii_required"},
		"a project for the EU": {level: "eu_only", modelMaySee: true},
	} {
		t.Run(name, func(t *testing.T) {
			s, o := withAgents(t, rig.Config{Gateway: c.gateway, Credentials: rig.Credential("custom", "zone: eu")})
			ada := s.person("ada", manager)
			project := ada.do("POST /projects", fmt.Sprintf(`{"name":"p","gateway_id":%q,"level":%q,"embedding_model":"none"}`, s.gatewayID, c.level)).ID()
			ada.do("POST /projects/"+project+"/files?name=rules.txt", "Refunds take nine days.").Expect(http.StatusCreated)
			inProject := `"project_id":"` + project + `"`
			id := ada.agent("Sales", o.crm(), `"web_search":true`, inProject)
			s.modelCalls("web_search", `{"query":"$LAST"}`, "crm__find", `{"who":"$LAST"}`)

			ada.answer(ada.begin("Who serves "+address, byAgent(id), inProject)).Expect(http.StatusOK, address+" is served by bert.adviser@example.org")
			if n := strings.Count(string(s.Sim.Calls()[0].Body), "nine days"); n != 1 {
				t.Errorf("the model got the knowledge %d times", n)
			}
			if c.level != "open" {
				ada.answer(ada.begin("Who serves me", byAgent(id))).Has("state", "failed").Expect(http.StatusOK, "within the project")
			}

			ada.shareAgentWithAll(id)
			body := `{"model":"agent/sales","messages":[{"role":"user","content":"Who serves ` + address + `"}]}`
			s.Post("/compat/chat/completions", body).Refused(http.StatusForbidden, "forbidden", "not a member")
			ada.do("PUT /projects/"+project+"/shares", `{"shares":[{"kind":"everyone","role":"viewer"}]}`).Expect(http.StatusOK)
			answer := s.Post("/compat/chat/completions", body).Expect(http.StatusOK, address+" is served by bert.adviser@example.org", "[1] rules.txt")

			if mustLack(t, "the tools", o.saw(), "erika"); strings.Count(o.saw(), "EMAIL") != 4 {
				t.Errorf("the tools saw %q", o.saw())
			}
			if mustLack(t, "the log", s.Entry(answer.Header).Body, "erika"); !c.modelMaySee {
				mustLack(t, "the provider", s.providerSaw(), "erika", "bert.adviser")
			}
		})
	}
}

func TestAnAgentFetchesGivenAddressesAndAsksForOthers(t *testing.T) {
	s, o := withAgents(t, rig.Config{})
	ada := s.person("ada")
	id := ada.agent("Research", `"web_search":true,"fetch_pages":true`)
	s.modelCalls("web_search", `{"query":"weir"}`, "fetch_page", `{"url":"`+o.url+`/weirs?leak=1"}`, "fetch_page", `{"url":"`+o.url+`/weirs"}`)
	chat := ada.begin("What is a weir", byAgent(id))
	ada.decideOnStep(chat, false, func() {})
	answer := ada.answer(chat).Has("sources.0.url", o.url+"/weirs").Expect(http.StatusOK, "Water flows over the crest.")
	mustLack(t, "the answer", answer.Body, "hidden()", "javascript:")
	if want := "searxng json weir\npage /weirs"; o.saw() != want {
		t.Errorf("the tools saw %q, want %q", o.saw(), want)
	}
}

func TestAnAgentReachesNoPrivateAddressByDefault(t *testing.T) {
	t.Parallel()
	s, o := start(t, rig.Options{}), startOutside(t)
	ada, byName := s.person("ada", manager), strings.Replace(o.url, "127.0.0.1", "localhost", 1)
	ada.do("POST /mcp-trials", `{"name":"crm","url":"`+o.url+`/private-path/mcp"}`).Expect(http.StatusBadRequest, "private address")
	ada.do("POST /mcp-trials", `{"name":"crm","url":"`+byName+`/private-path/mcp"}`).Expect(http.StatusOK, "private address")
	ada.do("PUT /tenants/"+s.tenantID+"/web-search", `{"type":"searxng","url":"`+o.url+`"}`).Expect(http.StatusBadRequest, "private address")
	s.modelCalls("fetch_page", `{"url":"$LAST"}`)
	chat := ada.begin("Read "+byName+"/weirs", byAgent(ada.agent("Reader", `"fetch_pages":true`)))
	if ada.answer(chat).Has("steps.0.state", "failed").Expect(http.StatusOK, "private address"); o.saw() != "" {
		t.Errorf("the server saw %q", o.saw())
	}
	s.Chat("custom/m", "X-Aig-Web-Search", "true").Refused(http.StatusBadRequest, "web_search_not_supported")
}

func TestAnAgentsLoopIsBounded(t *testing.T) {
	s, o := withAgents(t, rig.Config{})
	ada := s.person("ada", manager)
	ada.shareAgentWithAll(ada.agent("Sales", o.crm(), `"max_rounds":2`))
	s.Sim.Respond(func(sim.Call) sim.Reply {
		return sim.Reply{ToolCalls: []sim.ToolCall{{Name: "crm__find", Arguments: `{"who":"x"}`}}}
	})
	s.Chat("agent/sales").Refused(http.StatusUnprocessableEntity, "tool_limit_reached")
	if calls := s.Sim.Calls(); len(calls) != 3 || o.saw() != "find x\nfind x" || !strings.Contains(string(calls[2].Body), `"tool_choice":"none"`) {
		t.Errorf("%d calls to the model; the server saw %q", len(calls), o.saw())
	}
}

func TestAnAgentIsFoundByItsNameInEveryDatabase(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		s := start(t, rig.Options{Database: database})
		ada := s.person("ada", manager)
		ada.agent("Prufung")
		ada.shareAgentWithAll(ada.agent("Prüfung"))
		s.Chat("agent/PRÜFUNG").Expect(http.StatusOK)
		s.Chat("agent/prufung").Refused(http.StatusNotFound, "not_found")
		for range 2 {
			ada.do("PUT /tenants/"+s.tenantID+"/web-search", `{"type":"brave","secret":"k"}`).Expect(http.StatusOK)
		}
		ada.do("GET /web-search").Has("available", true)
	})
}

func TestAToolThatIsTakenFromAnAgentDuringAnAnswerIsNotRun(t *testing.T) {
	s, o := withAgents(t, rig.Config{})
	ada := s.person("ada", manager)
	id := ada.agent("Sales", o.crm())
	s.modelCalls("crm__erase", `{"who":"4711"}`)
	chat := ada.begin("Erase 4711", byAgent(id))
	ada.decideOnStep(chat, true, func() { ada.do("PATCH /agents/"+id, `{"mcp_servers":[]}`).Expect(http.StatusOK) })
	ada.answer(chat).Has("failure.code", "forbidden", "steps.0.state", "refused")
	mustLack(t, "the server", o.saw(), "erase")
}
