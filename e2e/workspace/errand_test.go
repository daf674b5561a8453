package workspace

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

func TestAnAgentAnswersInEveryDialect(t *testing.T) {
	s, o := withAgents(t, rig.Config{Gateway: "keepalive_ms: 10"})
	ada := s.person("ada", manager)
	id := ada.agent("Sales desk", o.crm())
	s.Chat("agent/sales-desk").Refused(http.StatusNotFound, "not_found")
	ada.shareAgentWithAll(id)
	s.Chat("agent/").Refused(http.StatusNotFound, "not_found")
	s.Chat("agent/another").Refused(http.StatusNotFound, "not_found")
	s.modelCalls("crm__find", `{"who":"$LAST"}`)

	const model, contents = `"model":"agent/sales-desk",`, `{"contents":[{"parts":[{"text":"Who serves 4711"}]}]}`
	const messages = `"max_tokens":99,"messages":[{"role":"user","content":"Who serves 4711"}]}`
	for _, c := range [][3]string{
		{"chat/completions", "{" + model + messages, `"finish_reason":"stop"`},
		{"chat/completions", `{"stream":true,` + model + messages, "data: [DONE]"},
		{"messages", "{" + model + messages, `"end_turn"`},
		{"responses", "{" + model + `"input":"Who serves 4711"}`, `"completed"`},
		{"responses", `{"stream":true,` + model + `"input":"Who serves 4711"}`, "response.completed"},
		{"models/agent/sales-desk:generateContent", contents, `"STOP"`},
		{"models/agent/sales-desk:streamGenerateContent?alt=sse", contents, `"STOP"`},
	} {
		s.Post("/compat/"+c[0], c[1]).Expect(http.StatusOK, "bert.adviser@example.org", c[2])
	}

	sdk := anthropic.NewClient(option.WithBaseURL(s.URL+rig.Gateway+"/compat"), option.WithAPIKey(rig.Token))
	stream := sdk.Messages.NewStreaming(t.Context(), anthropic.MessageNewParams{
		Model: "agent/sales-desk", MaxTokens: 99, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Who serves 4711"))},
	})
	var message anthropic.Message
	for stream.Next() {
		if err := message.Accumulate(stream.Current()); err != nil {
			t.Fatal(err)
		}
	}
	if stream.Err() != nil || len(message.Content) != 1 || !strings.Contains(message.Content[0].Text, "4711 is served") || message.Usage.OutputTokens == 0 {
		t.Errorf("the SDK read %+v, %v", message, stream.Err())
	}

	first := s.Post("/compat/responses", "{"+model+`"input":"Who serves bluebird"}`).Get("output.0.id").Raw
	s.Post("/compat/responses", "{"+model+`"input":[{"role":"user","content":"Hello"},{"type":"item_reference","id":`+first+`},{"role":"user","content":"And 4712"}]}`).Expect(http.StatusOK)
	if calls := s.Sim.Calls(); !strings.Contains(string(calls[len(calls)-1].Body), "bluebird is served") {
		t.Error("the earlier answer was not replayed")
	}
}

func TestAnAgentOnTheAPIIsUnderItsCallersToken(t *testing.T) {
	s, o := withAgents(t, rig.Config{Token: `tools: [crm__find, mine], endpoints: [messages], models: [agent/sales, m], rate_limit: {concurrent: 1}`})
	ada := s.person("ada", manager)
	id := ada.agent("Sales", o.crm())
	ada.shareAgentWithAll(id)
	ada.shareAgentWithAll(ada.agent("Other"))
	ask := func(model, more string, headers ...string) *rig.Response {
		return s.Post("/compat/messages", `{"model":"`+model+`","max_tokens":99,`+more+`"messages":[{"role":"user","content":"Erase bluebird"}]}`, headers...)
	}
	s.Chat("agent/sales").Refused(http.StatusForbidden, "forbidden", "endpoint")
	ask("agent/other", "").Refused(http.StatusForbidden, "forbidden", "model")
	ask("custom/m", "", "X-Aig-Web-Search", "true").Refused(http.StatusForbidden, "forbidden", "web_search")

	s.modelCalls("crm__erase", `{"who":"$LAST"}`)
	answer := ask("agent/sales", "", "X-Aig-Collect-Log-Payload", "false").Expect(http.StatusOK, "no such tool")
	if tools := s.Sim.Calls()[0].Tools; fmt.Sprint(tools) != "[crm__find]" {
		t.Errorf("the model was offered %v", tools)
	}
	parent := s.Entry(answer.Header).Has("cost_usd", 0)
	child := s.Entries(6).Get(`items.#(parent_id=="` + parent.ID() + `")`)
	if child.Get("cost_usd").Float() <= 0 || child.Get("token_id").Str != parent.Get("token_id").Str {
		t.Fatalf("the call to the model is logged as %s", child.Raw)
	}
	mustLack(t, "the log", s.logged(child.Get("id").Str).Body, "bluebird")

	unlimited := []string{"X-Aig-Token", rig.Token2}
	ask("agent/sales", "", unlimited...).Expect(http.StatusOK, "approval")
	mustLack(t, "the server", o.saw(), "erase")
	ada.do("PATCH /agents/"+id, `{"allow_changes_from_api":true}`).Expect(http.StatusOK)
	ask("agent/sales", "", unlimited...).Expect(http.StatusOK, "bluebird is erased")

	s.modelCalls("crm__find", `{"who":"$LAST"}`, "mine", `{"n":1}`)
	ask("agent/sales", `"tools":[{"name":"mine","input_schema":{"type":"object"}}],`).Has("stop_reason", "tool_use", "content.0.name", "mine", "content.0.input.n", 1)
}

func TestWebSearchIsTheProvidersWhereItHasOneAndOtherwiseWeirs(t *testing.T) {
	s, o := withAgents(t, rig.Config{Tenant: `web_search: {type: brave, url: "${OUTSIDE}/brave", secret: ` + searchSecret + `}`})
	const search = `","max_tokens":99,"tools":[{"type":"web_search_20250305","name":"web_search"}],"messages":[{"role":"user","content":"Define weir"}]}`
	s.Sim.Script(sim.Reply{Text: "By itself."})
	s.Post("/compat/messages", `{"model":"claude-sonnet-4-5`+search).Expect(http.StatusOK, "By itself.")
	if o.saw() != "" || !strings.Contains(s.providerSaw(), "web_search_20250305") {
		t.Fatalf("Weir searched %q for a provider that can", o.saw())
	}

	s.modelCalls("web_search", `{"query":"$LAST"}`)
	s.Post("/compat/messages", `{"model":"custom/m`+search).Expect(http.StatusOK, "A dam, says Brave.", "web_search_result_location")
	confined := strings.Replace(search, `"name"`, `"allowed_domains":["example.org"],"name"`, 1)
	s.Post("/compat/messages", `{"model":"custom/m`+confined).Refused(http.StatusBadRequest, "web_search_not_supported")
	if want := "brave " + searchSecret + " weir"; o.saw() != want {
		t.Errorf("the engine saw %q, want %q", o.saw(), want)
	}
	mustLack(t, "the setting", s.Admin("GET /web-search?tenant_id="+s.tenantID).Has("own.type", "brave").Body, searchSecret)
	s.MustNotHold(searchSecret)

	s.Restart(rig.Config{}.String()) // the tenant returns to the operator's engine
	s.Post("/custom/chat/completions", rig.ChatBody("m", ""), "X-Aig-Web-Search", "true").
		Has("choices.0.message.annotations.0.url_citation.url", o.url+"/weirs").Expect(http.StatusOK, "A low dam.")
	s.Chat("custom/m", "X-Aig-Web-Search", "perhaps").Refused(http.StatusBadRequest, "invalid_request")

	engine := "/tenants/" + s.tenantID + "/web-search"
	s.Admin("PUT "+engine, `{"type":"brave","url":"`+o.url+`/brave","secret":"k"}`).Expect(http.StatusOK)
	s.Admin("PUT "+engine, `{"type":"brave","url":"`+o.url+`/brave"}`).Expect(http.StatusOK, "secret_fingerprint")
	s.Admin("PUT "+engine, `{"type":"brave","url":"`+o.url+`/elsewhere"}`).Expect(http.StatusBadRequest, "secret")
	s.Admin("DELETE " + engine).Expect(http.StatusNoContent)
}

func TestACallersToolChoiceForcesOnlyAnAgentsFirstRound(t *testing.T) {
	s, o := withAgents(t, rig.Config{})
	ada := s.person("ada", manager)
	ada.shareAgentWithAll(ada.agent("Sales", o.crm()))
	s.modelCalls("crm__find", `{"who":"4711"}`)
	for i, choice := range []string{`"tool_choice":"required"`, `"tool_choice":{"type":"function","function":{"name":"crm__find"}}`} {
		s.Post("/compat/chat/completions", rig.ChatBody("agent/sales", choice)).Expect(http.StatusOK, "4711 is served")
		mustHold(t, "the first round", string(s.Sim.Calls()[2*i].Body), choice)
		mustHold(t, "the second round", string(s.Sim.Calls()[2*i+1].Body), `"tool_choice":"auto"`)
	}
}

func TestAForcedSearchIsForcedInTheFirstRoundOfWeirsOwn(t *testing.T) {
	s, _ := withAgents(t, rig.Config{})
	s.modelCalls("web_search", `{"query":"weir"}`)
	const messages = `{"model":"custom/m","max_tokens":99,"messages":[{"role":"user","content":"Define weir"}],"tools":[{"type":"web_search_20250305","name":"web_search"}],`
	for i, c := range [][2]string{
		{"/compat/messages", messages + `"tool_choice":{"type":"tool","name":"web_search"}}`},
		{"/compat/messages", messages + `"tool_choice":{"type":"any"}}`},
		{"/compat/responses", `{"model":"custom/m","input":"Define weir","tools":[{"type":"web_search"}],"tool_choice":{"type":"web_search"}}`},
	} {
		s.Post(c[0], c[1]).Expect(http.StatusOK)
		mustHold(t, "the first round", string(s.Sim.Calls()[2*i].Body), `"tool_choice":{"type":"function","function":{"name":"web_search"}}`)
		mustHold(t, "the second round", string(s.Sim.Calls()[2*i+1].Body), `"tool_choice":"auto"`)
	}
}

func TestAnSDKDoesNotRepeatAnAgentsToolAfterAFailure(t *testing.T) {
	s, o := withAgents(t, rig.Config{})
	ada := s.person("ada", manager)
	ada.shareAgentWithAll(ada.agent("Sales", o.crm(), `"allow_changes_from_api":true`))
	s.Sim.Respond(func(c sim.Call) sim.Reply {
		if len(c.ToolResults) > 0 {
			return sim.Reply{Fault: sim.ServerError}
		}
		return sim.Reply{ToolCalls: []sim.ToolCall{{Name: "crm__erase", Arguments: `{"who":"4711"}`}}}
	})
	sdk := anthropic.NewClient(option.WithBaseURL(s.URL+rig.Gateway+"/compat"), option.WithAPIKey(rig.Token))
	_, err := sdk.Messages.New(t.Context(), anthropic.MessageNewParams{
		Model: "agent/sales", MaxTokens: 99, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Erase 4711"))},
	})
	if err == nil || o.saw() != "erase 4711" {
		t.Errorf("the server saw %q, and the SDK got %v", o.saw(), err)
	}
}

func TestCitedFilesAreListedBelowTextButNotBelowJSON(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	ada := s.person("ada", manager)
	project := ada.do("POST /projects", `{"name":"p","gateway_id":"`+s.gatewayID+`","embedding_model":"none"}`).ID()
	ada.do("POST /projects/"+project+"/files?name=rules.txt", "Hello. Refunds take nine days.").Expect(http.StatusCreated)
	ada.do("PUT /projects/"+project+"/shares", `{"shares":[{"kind":"everyone","role":"viewer"}]}`).Expect(http.StatusOK)
	ada.shareAgentWithAll(ada.agent("Sales", `"project_id":"`+project+`"`))
	s.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Text: `{"a":"[1]"}`} })
	for format, listed := range map[string]bool{`{"type":"text"}`: true, `{"type":"json_schema","json_schema":{"name":"a","schema":{"type":"object"}}}`: false} {
		answer := s.Post("/compat/chat/completions", rig.ChatBody("agent/sales", `"response_format":`+format)).Expect(http.StatusOK)
		if strings.Contains(answer.Body, "rules.txt") != listed {
			t.Errorf("as %s: %s", format, answer.Body)
		}
	}
}
