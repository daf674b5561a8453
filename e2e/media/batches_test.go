package media

import (
	"net/http"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

// Each answer costs 0.01 USD at custom/m's batch price, and each line holds about 0.025.
func answerAlike(w *rig.Weir) {
	w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Usage: &sim.Usage{Input: 100, Output: 390}} })
}

var twoLines = line("a", "custom/m", "Hello") + line("b", "custom/m", "Goodbye")

func TestABatchIsChargedOnceHoweverOftenItIsPolled(t *testing.T) {
	t.Parallel()
	w := slow(t, rig.Config{Gateway: "budget_usd: 0.08"})
	answerAlike(w)
	file := upload(w, "batch", twoLines).Expect(200).ID()
	w.Spend().Has("held_usd", 0)
	created := startBatch(w, file).Expect(200)
	if held := w.Spend().Has("spent_usd", 0).Get("held_usd").Float(); held < 0.05 || held > 0.052 {
		t.Errorf("the batch holds %v", held)
	}
	startBatch(w, file).Refused(429, "quota_exceeded")

	w.Sim.FinishBatches()
	for range 3 {
		output := w.Get("/compat/batches/"+created.ID()).Expect(200).Has("status", "completed").Get("output_file_id").String()
		w.Spend().Has("spent_usd", 0.02, "held_usd", 0)
		w.Get("/compat/files/"+output+"/content").Expect(200, "You said: Goodbye")
		w.Kill()
		w.Start()
	}
	w.Spend().Has("spent_usd", 0.02, "held_usd", 0)
	if entries := parts(t, w, created.Header, 1); len(entries) != 1 || entries[0].Get("[cost_usd,batch_lines,output_tokens,model,object_id]").Raw != `[0.02,2,780,"m","`+created.ID()+`"]` {
		t.Errorf("the log has %s", entries)
	}
}

func TestABatchThatNobodyPollsKeepsItsHoldThroughACrashAndIsCharged(t *testing.T) {
	t.Parallel()
	w := slow(t, rig.Config{})
	answerAlike(w)
	startBatch(w, upload(w, "batch", twoLines).Expect(200).ID(), "X-Aig-Collect-Log", "false").Expect(200)
	messages := messageBatch(w, question("claude-haiku-4-5", "Hi"), question("claude-sonnet-4-5", "Hi"), question("anthropic/claude-haiku-4-5", "Hi")).Expect(200)
	held := w.Spend().Get("held_usd").Raw
	w.Kill()
	w.Start()
	w.Spend().Has("held_usd", held, "spent_usd", 0)

	token := w.Admin("GET /gateways/" + w.GatewayID() + "/tokens").Get(`items.#(label=="first").id`).String()
	w.Admin("DELETE /tokens/" + token)
	w.Sim.FinishBatches()
	awaitSpend(t, w, "0.025125") // and at half price, twice 0.001025 for Haiku and 0.003075 for Sonnet
	if entries := parts(t, w, messages.Header, 2); len(entries) != 2 || entries[0].Get("token_id").Str != token {
		t.Errorf("the log has %s", entries)
	}
	w.Restart("")
	w.Admin("GET /tokens/"+token+"/spend").Has("spent_usd", 0.025125, "held_usd", 0)
}

func TestABatchWhoseCreationWasCutOffIsFoundAndCharged(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	answerAlike(w)
	file := upload(w, "batch", twoLines).Expect(200).ID()
	reply := func(r sim.Reply) {
		w.Sim.RespondToProbes(func(c sim.Call) sim.Reply { return map[string]sim.Reply{http.MethodPost: r}[c.Method] })
	}
	reply(sim.Reply{Fault: sim.RateLimited})
	startBatch(w, file).Refused(429, "provider_rate_limited")
	w.Spend().Has("held_usd", 0)

	reply(sim.Reply{CutAfter: 1}) // the provider has made it
	startBatch(w, file).Refused(502, "provider_error")
	reply(sim.Reply{Raw: []byte("{"), CutAfter: 1}) // and has not
	startBatch(w, file).Refused(502, "provider_error")
	w.Kill()
	w.Start()
	awaitSpend(t, w, "0.02")
	w.Get("/compat/batches").Has("data.#", 1)
}

func TestUsageThatCannotBeReadIsChargedItsHold(t *testing.T) {
	t.Parallel()
	w := slow(t, rig.Config{})
	w.Sim.Script(sim.Reply{NoUsage: true}, sim.Reply{Fault: sim.ServerError})
	created := startBatch(w, upload(w, "batch", twoLines).Expect(200).ID()).Expect(200)
	held := w.Spend().Get("held_usd").Float()
	w.Sim.FinishBatches()
	entry := parts(t, w, created.Header, 1)[0]
	if cost := entry.Get("cost_usd").Float(); cost < held*0.49 || cost > held*0.51 || entry.Get("error_code").Str != "usage_unrecognised" {
		t.Errorf("of a hold of %v: %s", held, entry)
	}
}

func TestResultsCannotBeDeletedBeforeTheyAreCharged(t *testing.T) {
	t.Parallel()
	w := slow(t, rig.Config{})
	id := messageBatch(w, question("claude-haiku-4-5", "Hi")).Expect(200).ID()
	remove(w, "/anthropic/messages/batches/"+id).Refused(409, "batch_unsettled")
	answerAlike(w)
	w.Sim.FinishBatches()
	remove(w, "/anthropic/messages/batches/"+id).Expect(200)
	w.Spend().Has("spent_usd", 0.001025, "held_usd", 0)

	cancelled := startBatch(w, upload(w, "batch", twoLines).Expect(200).ID()).Expect(200).ID()
	w.Post("/compat/batches/"+cancelled+"/cancel", "").Expect(200).Has("status", "cancelled")
	w.Spend().Has("spent_usd", 0.001025, "held_usd", 0)
}

func TestEachLineObeysPolicyAndARefusalNamesIt(t *testing.T) {
	t.Parallel()
	config := rig.Config{
		Gateway: "residency: eu, guardrails: [{type: keyword, keywords: [bluebird], action: block}]", Token: "models: [m, gpt-4o, claude-*], tools: []",
		Credentials: rig.Credential("custom", "zone: eu") + rig.Credential("openai", "") + rig.Credential("anthropic", "zone: eu") + rig.Credential("groq", "zone: eu"),
	}
	w := config.Run(t)
	good := line("a", "custom/m", "Hello")
	for _, c := range []struct {
		second      string
		status      int
		code, words string
	}{
		{`{"custom_id":"b",`, 400, "invalid_request", "JSON"},
		{good, 400, "invalid_request", "custom_id"},
		{line("b", "custom/dear", "Hello"), 403, "forbidden", "dear"},
		{line("b", "gpt-4o", "Hello"), 403, "data_residency_blocked", "eu"},
		{line("b", "custom/m", "About Bluebird"), 400, "guardrail_blocked", "keyword"},
		{line("bluebird", "custom/m", "Hello"), 400, "guardrail_blocked", "custom_id"},
		{line("b", "groq/m", "Hello"), 400, "invalid_request", "one key"},
		{line("b", "claude-haiku-4-5", "Hello"), 400, "model_capability_mismatch", "batches"},
		{strings.Replace(line("b", "custom/m", "Hello"), `"max_tokens"`, `"tools":[{"type":"function","function":{"name":"f"}}],"max_tokens"`, 1), 403, "forbidden", "tool"},
	} {
		upload(w, "batch", good+"\n"+c.second).Refused(c.status, c.code, "line 3", c.words).Has("error.line", 3)
	}
	messageBatch(w, question("claude-haiku-4-5", "Hi"), question("claude-haiku-4-5", "Bluebird")).Refused(400, "guardrail_blocked", "request 2")
	if n := posts(w); n > 0 {
		t.Fatalf("%d refused batches reached the provider", n)
	}
	startBatch(w, send(w, "/custom/files", "file", good, []string{"purpose", "user_data"}).Expect(200).ID()).Refused(400, "invalid_request", "purpose")

	// What was allowed at the upload must still be when the batch is made.
	file := upload(w, "batch", good).Expect(200).ID()
	config.Token = "models: [gpt-4o]"
	w.Restart(config.String())
	startBatch(w, file).Refused(403, "forbidden", "model")
	config.Token, config.Gateway = "", masking
	w.Restart(config.String())
	startBatch(w, file).Refused(400, "guardrail_blocked", "Upload it again")
}

func TestABatchIsMaskedAndItsResultsAreCheckedAndRestored(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "guardrails: [{type: pii_protector}, {type: keyword, keywords: [bluebird], action: block, target: response}]"}.Run(t)
	file := upload(w, "batch", "\ufeff"+strings.ReplaceAll(line("a", "gpt-4o", "Write to "+address)+line("b", "gpt-4o", "Bluebird")+"\n", "\n", "\r\n")).Expect(200)
	w.Entry(file.Header).Has("batch_lines", 2, "guardrails.0.verdict", "masked")
	batch, messages := startBatch(w, file.ID()).Expect(200).ID(), messageBatch(w, question("claude-haiku-4-5", "Write to "+address)).Expect(200).ID()
	w.Restart("")

	output := w.Get("/compat/batches/" + batch).Expect(200).Get("output_file_id").String()
	w.Get("/compat/files/"+output+"/content").Expect(200, "You said: Write to "+address).Has("..1.response.body.error.code", "guardrail_blocked")
	results := w.Get("/compat/v1/messages/batches/" + messages).Expect(200).Get("results_url").String()
	w.Do("GET", results, "", rig.Bearer(rig.Token)...).Expect(200, "You said: Write to "+address)
	for _, call := range w.Sim.Requests() {
		if strings.Contains(string(call.Body), address) {
			t.Errorf("the provider got %s", call.Body)
		}
	}
	w.MustNotHold(address)
}

func TestBatchesForTheOtherEndpointsAreCharged(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "budget_usd: 10"}.Run(t)
	w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Usage: &sim.Usage{Input: 1000, Output: 100}} })
	for endpoint, c := range map[string][2]string{
		"responses":          {`{"model":"gpt-4o","input":"Hi"}`, "0.00175"},
		"embeddings":         {`{"model":"text-embedding-3-small","input":"Hi"}`, "0.00001"},
		"moderations":        {`{"input":"Hi"}`, "0"},
		"images/generations": {`{"model":"gpt-image-2","prompt":"Hi"}`, "0.004"},
	} {
		file := upload(w, "batch", `{"custom_id":"a","method":"POST","url":"/v1/`+endpoint+`","body":`+c[0]+"}").Expect(200).ID()
		created := w.Post("/compat/batches", `{"input_file_id":"`+file+`","endpoint":"/v1/`+endpoint+`","completion_window":"24h"}`).Expect(200)
		w.Get("/compat/batches/" + created.ID()).Expect(200)
		if entry := parts(t, w, created.Header, 1)[0]; entry.Get("cost_usd").Raw != c[1] || entry.Get("status").Int() != 200 {
			t.Errorf("%s: %s", endpoint, entry)
		}
	}
}

func TestARotationToAnotherProjectWaitsWhileCallersHaveBatches(t *testing.T) {
	t.Parallel()
	config := rig.Config{Credentials: rig.Credential("openai", "")}
	w := rig.Start(t, rig.Options{Config: config.String(), Sim: sim.Options{SlowBatches: true}, Args: []string{"--allow-upstream", "127.0.0.0/8"}})
	key := "/credentials/" + w.Admin("GET /gateways/"+w.GatewayID()+"/credentials").Get("items.0.id").String()
	rotate := func(project string) (view *rig.Response) {
		w.Admin("POST "+key+"/versions", `{"secret":"sk-proj-of-`+project+`-0123456789","binding":{"project":"`+project+`"}}`).Expect(201)
		rig.Eventually(t, "the new key should be verified", func() bool {
			view = w.Admin("GET " + key)
			return view.Get("versions.@reverse.0.state").Str == "verified"
		})
		return view
	}
	rotate("proj_a").Has("active_version", 2)
	startBatch(w, upload(w, "batch", line("a", "gpt-4o-mini", "Hello")).Expect(200).ID()).Expect(200)
	rotate("proj_a").Has("active_version", 3)
	rotate("proj_b").Has("active_version", 3, "versions.3.regressions.#.{kind,before,after}", `[{"kind":"account","before":"proj_a","after":"proj_b"}]`)
	w.Admin("POST "+key+"/versions/4/accept").Expect(200).Has("active_version", 4)
}
