package guard

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

func TestTheProviderSeesPlaceholdersAndTheCallerItsOwnWordsAlsoFromTheCache(t *testing.T) {
	t.Parallel()
	w := config(protector, "cache_ttl: 600").Run(t)
	w.Sim.Respond(echo)
	for _, model := range models {
		everyWay(func(name string, c caller, stream bool) {
			for _, cache := range []string{"MISS", "HIT"} {
				r := c.ask(w, model, letter, stream).Expect(200)
				if got := c.text(r); got != letter || placeholder.MatchString(r.Body) || r.Header.Get("X-AIG-Cache") != cache {
					t.Errorf("%s to %s, %s: %q in %s", name, model, r.Header.Get("X-AIG-Cache"), got, r.Body)
				}
			}
			rig.MustLack(t, name, string(lastCall(w).Body), private...)
		})
	}
}

func chunk(delta string) string { return `data: {"choices":[{"index":0,"delta":` + delta + "}]}\n\n" }

// spelledOut answers with a chat stream that has one event for each letter of text.
func spelledOut(text string) sim.Reply {
	var reply sim.Reply
	for _, r := range text {
		reply.Raw = append(reply.Raw, chunk(`{"content":`+strconv.Quote(string(r))+`}`)...)
		reply.Splits = append(reply.Splits, len(reply.Raw))
	}
	reply.Raw = append(reply.Raw, chunk(`{},"finish_reason":"stop"`)+"data: [DONE]\n\n"...)
	return reply
}

func TestAPlaceholderCutIntoLettersIsRestoredAndATailIsFlushed(t *testing.T) {
	t.Parallel()
	w := config(protector, "").Run(t)
	w.Sim.Respond(func(c sim.Call) sim.Reply { return spelledOut(c.UserText + " [PERSON_") })
	for name, c := range callers {
		if got := c.text(c.ask(w, "custom/m", letter, true)); got != letter+" [PERSON_" {
			t.Errorf("%s: %q", name, got)
		}
	}
	array := w.Post("/compat/models/custom/m:streamGenerateContent", `{"contents":[{"parts":[{"text":"`+letter+`"}]}]}`)
	var got string
	for _, text := range array.Get("#.candidates.0.content.parts.0.text").Array() {
		got += text.String()
	}
	if got != letter+" [PERSON_" {
		t.Errorf("as an array: %s", array.Body)
	}

	w.Sim.Script(sim.Reply{Raw: []byte(chunk(`{"content":"cut [PERS"}`))})
	if r := callers["chat"].ask(w, "custom/m", letter, true).Expect(200, "provider_error"); callers["chat"].text(r) != "cut [PERS" {
		t.Errorf("a stream that broke off: %s", r.Body)
	}
}

func TestAMaskedStreamIsNotGathered(t *testing.T) {
	t.Parallel()
	w := config(protector+", {type: keyword, keywords: [bluebird], target: response}", "").Run(t)
	w.Sim.Respond(func(c sim.Call) sim.Reply {
		return sim.Reply{Text: c.UserText + strings.Repeat(" word", 5000), Pace: 20 * time.Millisecond}
	})
	body := `{"model":"custom/m","stream":true,"messages":[{"role":"user","content":"ada@example.org"}]}`
	resp, err := w.Open(t.Context(), http.MethodPost, w.URL+rig.Gateway+chatPath, body, rig.Bearer(rig.Token)...)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	start, _ := io.ReadAll(io.LimitReader(resp.Body, 1000))
	select {
	case <-lastCall(w).Done:
		t.Error("the provider had finished before the first words came")
	default:
		if !strings.Contains(string(start), "ada@example.org") {
			t.Errorf("%s", start)
		}
	}
}

func TestToolCallsResultsCountsAndEmbeddingsAreMaskedToo(t *testing.T) {
	t.Parallel()
	w := config(protector, "").Run(t)
	const card, quoted = "4111 1111 1111 1111", `"{\"card\":\"4111 1111 1111 1111\"}"`
	const history = `"messages":[{"role":"user","content":"Pay"},{"role":"assistant","content":[{"type":"tool_use","id":"toolu_1","name":"pay","input":{"card":4111111111111111}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_1","content":` + quoted + `}]}]}`
	for path, body := range map[string]string{
		chatPath: `{"model":"custom/m","messages":[{"role":"system","content":"` + card + `"},{"role":"user","content":"Pay"},
			{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"pay","arguments":` + quoted + `}}]},{"role":"tool","tool_call_id":"c","content":"` + card + `"}]}`,
		"/compat/messages":              `{"model":"claude-sonnet-4-5","max_tokens":99,` + history,
		"/compat/messages/count_tokens": `{"model":"claude-sonnet-4-5",` + history,
		"/compat/responses": `{"model":"gpt-4o","instructions":"` + card + `","input":[{"type":"function_call","call_id":"c","name":"pay","arguments":` + quoted + `},
			{"type":"function_call_output","call_id":"c","output":` + quoted + `}]}`,
		"/compat/models/gemini-2.5-flash:generateContent": `{"contents":[{"role":"user","parts":[{"text":"Pay"}]},{"role":"model","parts":[{"functionCall":{"name":"pay","args":{"card":"` + card + `"}}}]},
			{"role":"user","parts":[{"functionResponse":{"name":"pay","response":{"card":"` + card + `"}}}]}]}`,
		"/compat/embeddings": `{"model":"text-embedding-3-small","input":["a","` + card + `"]}`,
		"/compat/models/gemini-embedding-001:embedContent": `{"content":{"parts":[{"text":"` + card + `"}]}}`,
	} {
		w.Post(path, body).Expect(200)
		requests := w.Sim.Requests()
		sent := string(requests[len(requests)-1].Body)
		if rig.MustLack(t, path, sent, "4111 ", "41111111"); !strings.Contains(sent, "[CREDIT_CARD_") {
			t.Errorf("%s: %s", path, sent)
		}
	}
}

func TestWhatCannotBeInspectedIsRefusedUnlessTheGatewayAllowsIt(t *testing.T) {
	t.Parallel()
	const image = `{"model":"custom/m","messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]}]}`
	w := config(protector, "").Run(t)
	w.Post(chatPath, image).Refused(200, "guardrail_blocked", "allow_uninspectable")
	w.Post("/compat/embeddings", `{"model":"text-embedding-3-small","input":[[1,2]]}`).Refused(400, "guardrail_blocked")
	if calls := w.Sim.Calls(); len(calls) > 0 {
		t.Errorf("%s", calls[0].Body)
	}
	w.Restart(config(protector, "allow_uninspectable: true").String())
	w.Post(chatPath, image).Expect(200, "simulated")
}

func TestPeopleKeepTheirPlaceholdersAcrossTurnsAndRestartsAndNobodyElseCanUseThem(t *testing.T) {
	t.Parallel()
	w := config("{type: pii_protector, remember: true}", "").Run(t)
	w.Post(chatPath, `{"model":"custom/m","messages":[{"role":"user","content":"ada@example.org"},{"role":"assistant","content":"bob@example.org"},{"role":"user","content":"ada@example.org"}]}`).Expect(200)
	own := placeholder.FindAllString(string(lastCall(w).Body), -1)
	if len(own) != 3 || own[0] != own[2] || own[0] == own[1] {
		t.Fatal(own)
	}
	w.Restart("")
	w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Text: own[0] + " " + own[1]} })
	say(w, "cy@example.org, bob@example.org").Has("choices.0.message.content", "ada@example.org bob@example.org")
	if sent := lastCall(w).UserText; !strings.HasSuffix(sent, own[1]) {
		t.Errorf("%s is now %s", own[1], sent)
	}

	other := say(w, "bob@example.org", rig.Bearer(rig.Token2)...).Has("choices.0.message.content", own[0]+" "+own[1])
	if rig.MustLack(t, "another caller's request", lastCall(w).UserText, own[1]); other.Header.Get("X-AIG-Unresolved-Placeholders") != "2" {
		t.Error(other.Header)
	}
	w.Entry(other.Header).Has("guardrails.1.unresolved_placeholders", 2)
}

func TestOverlappingMatchesComeBackExactly(t *testing.T) {
	t.Parallel()
	w := config(protector+`, {type: custom_pii, label: ACCOUNT, patterns: ['\d{8} für'], terms: [Eisvogel]}`, "").Run(t)
	w.Sim.Respond(echo)
	const text = "Größe 😀: Tel. +49 30 12345678 fürs Projekt EISVOGEL…"
	say(w, text).Has("choices.0.message.content", text)
	if sent := placeholder.ReplaceAllString(lastCall(w).UserText, "_"); sent != "Größe 😀: Tel. _s Projekt _…" {
		t.Error(lastCall(w).UserText)
	}
}

func TestHistoryAtTheProviderIsRestoredFromTheStoredMap(t *testing.T) {
	t.Parallel()
	w := config(protector, "").Run(t)
	w.Sim.Script(sim.Reply{Text: "Noted."})
	c := callers["responses"]
	first := c.ask(w, "gpt-4o", letter, false).Expect(200)
	w.Sim.Script(sim.Reply{Text: lastCall(w).UserText})
	w.Restart("")
	second := w.Post(c.path, `{"model":"gpt-4o","input":"Repeat it.","previous_response_id":"`+first.ID()+`"}`).Has(c.plain, letter)
	w.Get(c.path+"/"+second.ID()).Has(c.plain, letter)
	w.MustNotHold(private...)
}

func TestAValueInHistoryAtTheProviderStaysMaskedWithoutItsCue(t *testing.T) {
	t.Parallel()
	w := config(protector, "").Run(t)
	c, bare := callers["responses"], "Repeat 4711081542 for me."
	if c.ask(w, "gpt-4o", bare, false); lastCall(w).UserText != bare {
		t.Fatalf("the number needs no cue: %s", lastCall(w).UserText)
	}
	id := regexp.MustCompile(`resp_\w+`).FindString(c.ask(w, "gpt-4o", "Tel. 4711081542", true).Body)
	w.Restart("")
	w.Sim.Respond(echo)
	for _, text := range []string{"Nothing personal.", bare, bare} {
		id = w.Post(c.path, `{"model":"gpt-4o","input":"`+text+`","previous_response_id":"`+id+`"}`).Expect(200, text).ID()
		rig.MustLack(t, "a later turn", string(lastCall(w).Body), "4711081542")
	}
	w.MustNotHold("4711081542")
}

func TestAPlaceholderCutAcrossMistralsChunksIsRestored(t *testing.T) {
	t.Parallel()
	w := config(protector, "").Run(t)
	w.Sim.Respond(func(c sim.Call) sim.Reply {
		start := chunk(`{"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"` + c.UserText[:4] + `"}]}`)
		return sim.Reply{Raw: append([]byte(start), spelledOut(c.UserText[4:]).Raw...)}
	})
	callers["chat"].ask(w, "custom/m", "ada@example.org", true).Expect(200, "ada@example.org")
}

func TestACompactedHistoryIsSummarisedMaskedAndStillRestored(t *testing.T) {
	t.Parallel()
	c := config(protector, "compaction: {enabled: true}")
	c.Tenant = "prices: [{provider: custom, model: small, input: 1, output: 1, context_window: 2000}]"
	w := c.Run(t)
	w.Sim.Respond(func(c sim.Call) sim.Reply { return sim.Reply{Text: "About " + placeholder.FindString(string(c.Body))} })
	turn := `{"role":"assistant","content":"` + strings.Repeat("and so on ", 100) + `"},{"role":"user","content":"More"},`
	r := w.Post(chatPath, `{"model":"custom/small","messages":[{"role":"user","content":"`+letter+`"},`+strings.Repeat(turn, 20)+`{"role":"user","content":"Who?"}]}`)
	if r.Has("choices.0.message.content", "About Annegret Oberhuber"); r.Header.Get("X-AIG-Compacted-Turns") == "" {
		t.Error("nothing was compacted")
	}
	for _, call := range w.Sim.Calls() {
		rig.MustLack(t, "a call", string(call.Body), private...)
	}
}

func TestReasoningThatANewValueInvalidatesIsDroppedAndLogged(t *testing.T) {
	t.Parallel()
	w := config(protector, "").Run(t)
	for name, form := range map[string]struct{ settings, answer, result string }{
		"messages": {
			`"thinking":{"type":"enabled","budget_tokens":1024},"tools":[{"name":"cat","input_schema":{"type":"object"}}]`, "{role,content}",
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_%s","content":%q}]}`,
		},
		"chat": {
			`"reasoning_effort":"low","tools":[{"type":"function","function":{"name":"cat","parameters":{"type":"object"}}}]`, "choices.0.message",
			`{"role":"tool","tool_call_id":"toolu_%s","content":%q}`,
		},
	} {
		ask := func(turns string) *rig.Response {
			return w.Post(callers[name].path, `{"model":"claude-sonnet-4-5","max_tokens":4000,`+form.settings+`,"messages":[{"role":"user","content":"cat a_Oberhuber_x.txt"}`+turns+`]}`).Expect(200)
		}
		w.Sim.Script(sim.Reply{ToolCalls: []sim.ToolCall{{ID: "toolu_" + name, Name: "cat"}}})
		called := "," + ask("").Get(form.answer).Raw + ","
		if ask(called + fmt.Sprintf(form.result, name, "Mail ada@example.org")); lastCall(w).Signatures != 1 {
			t.Errorf("%s: valid reasoning was lost: %s", name, lastCall(w).Body)
		}
		r := ask(called + fmt.Sprintf(form.result, name, "Sehr geehrte Frau Oberhuber,"))
		rig.MustLack(t, name, string(lastCall(w).Body), "Oberhuber", `"signature"`)
		w.Entry(r.Header).Has("guardrails.0.dropped_reasoning", 1)
	}
}

func TestNoValueReachesTheLogOrASideCall(t *testing.T) {
	t.Parallel()
	guardrails := protector + `, {type: keyword, keywords: [bluebird]}, {type: regex, patterns: ['tok-\d+'], action: scrub, target: both}`
	w := config(guardrails, "semantic_cache: {enabled: true, embedding_model: text-embedding-3-small}").Run(t)
	w.Sim.Respond(func(c sim.Call) sim.Reply { return sim.Reply{Text: c.UserText + " tok-424242"} })
	markers := append([]string{"tok-424242", "bluebird"}, private...)
	for _, more := range []string{`"}],"stream":true`, `"}]`, ` bluebird"}]`, `"}],"n":"one"`} {
		r := w.Post(chatPath, `{"model":"custom/m","user":"annegret@example.org","messages":[{"role":"user","content":"tok-424242 `+letter+more+`}`, "x-aig-meta-for", "annegret@example.org")
		rig.MustLack(t, "the entry", w.Entry(r.Header).Expect(200, "[EMAIL_").Body, markers...)
	}
	early := w.Post(chatPath, rig.ChatBody("custom/m", `"user":"annegret@example.org"`), "x-aig-web-search", "yes").Expect(400)
	rig.MustLack(t, "the entry of a call refused before its guardrails", w.Entry(early.Header).Body, markers...)
	for _, id := range w.Entries(6).Get("items.#.id").Array() {
		rig.MustLack(t, "an entry", w.Admin("GET /logs/"+id.String()).Body, markers...)
	}
	for _, call := range w.Sim.Requests() {
		rig.MustLack(t, call.Path, string(call.Body), markers...)
	}
	r := say(w, letter)
	w.Entry(r.Header).Has("guardrails.0.verdict", "masked", "guardrails.0.types.PERSON", 1, "guardrails.1.verdict", "passed", "guardrails.3.verdict", "scrubbed", "guardrails.4.verdict", "restored")
	w.MustNotHold(markers[0], private[0], private[1])
}

func TestOneEndUserCannotGuessWhatIsStoredOfAnother(t *testing.T) {
	t.Parallel()
	w := config("{type: pii_protector, remember: true}", "").Run(t)
	w.Sim.Respond(echo)
	say(w, "ada@example.org")
	own := lastCall(w).UserText
	guess := own[:len("[EMAIL_a1b2c3")] + "]" // one in 16 million, for each value that the token has sent
	say(w, guess).Has("choices.0.message.content", guess)
	say(w, own).Has("choices.0.message.content", "ada@example.org")
}

func TestAValueFromAURLIsDecodedOutsideURLs(t *testing.T) {
	t.Parallel()
	w := config(protector, "").Run(t)
	w.Sim.Respond(func(c sim.Call) sim.Reply {
		own := placeholder.FindAllString(string(c.Body), 2)
		return sim.Reply{Text: "Write to " + own[0] + " or call " + own[1] + " or open /in?mail=" + own[0] + "&tel=" + own[1]}
	})
	const query = "/in?mail=ada%40example.org&tel=%2B4915112345678"
	const answer = "Write to ada@example.org or call +4915112345678 or open " + query
	everyWay(func(name string, c caller, stream bool) {
		if got := c.text(c.ask(w, "custom/m", "GET "+query, stream).Expect(200)); got != answer {
			t.Errorf("%s: %s", name, got)
		}
	})

	w.Post(chatPath, `{"model":"custom/m","messages":[{"role":"user","content":"GET `+query+`"},{"role":"assistant","content":"`+answer+`"},{"role":"user","content":"Go on"}]}`).Expect(200)
	if own := placeholder.FindAllString(string(lastCall(w).Body), -1); len(own) != 6 || own[2] != own[0] || own[3] != own[1] {
		t.Errorf("the answer goes back with %v", own)
	}
	say(w, "GET "+query+` gives "ada%40example.org"`).Expect(200, "Write to ada%40example.org")
}
