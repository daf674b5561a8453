package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/sim"
)

// inputting returns a Responses request, stored by default, of the items and then a user's turn.
func inputting(items ...string) ask {
	return ask{from: resp, body: `{"model":"m","input":[` + strings.Join(append(items, `{"role":"user","content":"Hi"}`), ",") + `]}`}
}

func TestOnlyToolsThatPolicySawReachTheProvider(t *testing.T) {
	smuggling := inputting(`{"type":"tool_search_call","tools":[{"type":"web_search"},{"type":"function","name":"bad"}]}`)
	wantJSON(t, mustPrepare(t, smuggling, toClaude).Body, "tools", "")

	for kind, want := range map[string]string{"custom": "c", "function": "f"} {
		a := hello(chat, false).plus(`"tools":[{"type":"` + kind + `","custom":{"name":"c"},"function":{"name":"f"}}]`)
		if r, _ := a.inspect(); !slices.Equal(r.Tools, []string{want}) {
			t.Errorf("policy saw %v", r.Tools)
		}
		wantJSON(t, mustPrepare(t, a, toClaude).Body, "tools.#.name", `["`+want+`"]`)
	}

	r, _ := hello(chat, false).plus(oneTool).inspect()
	r.Tools = r.Tools[:1]
	_, err := dialect.NewExchange(chat, messages, r, dialect.Target{}, nil)
	wantRefusal(t, err, dialect.CodeInvalid, `"g"`)
	_, err = prepare(inputting().plus(`"tools":[{"type":"my_web_search"}]`), toClaude)
	wantRefusal(t, err, dialect.CodeInvalid, `"web_search"`)
}

func TestOtherDialectsCannotNameAnUploadAtGoogle(t *testing.T) {
	const url = `"https:\/\/generativelanguage\u002egoogleapis.com/v1beta/files/abc"`
	for _, a := range []ask{
		chatSaying(`{"type":"file","file":{"file_data":` + url + `}}`),
		chatSaying(`{"type":"image_url","image_url":{"url":` + url + `}}`),
		inputting(`{"role":"user","content":[{"type":"input_file","file_url":` + url + `}]}`),
		{from: messages, body: `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":[{"type":"image","source":{"type":"url","url":` + url + `}}]}]}`},
	} {
		_, err := prepare(a, toGemini)
		wantRefusal(t, err, dialect.CodeUnsupported, "uploaded")
	}
}

func TestAStoredItemCanBeReferredToOnlyOnce(t *testing.T) {
	w := newWorld()
	_, out := w.call(t, inputting(), toClaude)
	id := gjson.GetBytes(out, "output.0.id").Str
	for _, to := range []target{toClaude, toResponses} {
		for _, again := range []string{id, "x" + id, id + "0"} {
			_, err := w.prepare(inputting(`{"id":"`+id+`"}`, `{"id":"`+again+`"}`), to)
			wantRefusal(t, err, dialect.CodeInvalid, "repeats")
		}
	}
}

func TestTurnsThatShareACallIDRecallItsReasoningOnce(t *testing.T) {
	w, c := newWorld(), asking(false)
	w.converse(t, &c, chat, toClaude, twoCalls)
	c.turns = append(c.turns, c.turns[len(c.turns)-1])
	x, err := w.prepare(c.in(chat), toClaude)
	if err != nil {
		t.Fatal(err)
	}
	wantJSON(t, x.Body, `messages.#(role=="assistant")#.content.0.type`, `["text","thinking"]`)
}

func TestWhatARequestRecallsIsBounded(t *testing.T) {
	half := dialect.Note{Data: make([]byte, 17<<20)}
	w := world{notes: map[string]dialect.Note{"items:a": half, "items:b": half}}
	_, err := w.prepare(inputting(`{"id":"msg_weira_0"}`, `{"id":"msg_weirb_0"}`), toClaude)
	wantRefusal(t, err, dialect.CodeInvalid, "32 MiB")
}

const (
	searchItem    = `{"type":"web_search_call","id":"ws_1","status":"completed"}`
	reasoningItem = `{"type":"reasoning","id":"rs_1","summary":[],"content":[{}]}`
	wholeItems    = `{"type":"reasoning","id":"rs_2","encrypted_content":"x"},{"type":"function_call","id":"fc_1","call_id":"c"}`
)

func TestItemsThatTheProviderLooksUpAreReferences(t *testing.T) {
	if r, _ := inputting(searchItem, reasoningItem, wholeItems).inspect(); !slices.Equal(r.References, []string{"ws_1", "rs_1"}) {
		t.Errorf("got %v", r.References)
	}
}

func TestAStatelessReplayKeepsOnlyTheCallersOwnIDs(t *testing.T) {
	replay := inputting(searchItem, wholeItems).plus(`"store":false`)
	if r, _ := replay.inspect(); len(r.References) > 0 {
		t.Errorf("it depends on %v", r.References)
	}
	wantJSON(t, mustPrepare(t, replay, toResponses).Body, "input.#.id", `["ws_`+dialect.MakeID("ws_1", 0)+`","rs_2","fc_1"]`)

	w, x := newWorld(), mustPrepare(t, hello(resp, false), toResponses)
	if _, err := x.Whole(nil, []byte(`{"output":[`+searchItem+`]}`)); err != nil {
		t.Fatal(err)
	}
	w.keepNotes(x)
	x, err := w.prepare(replay, toResponses)
	if err != nil {
		t.Fatal(err)
	}
	wantJSON(t, x.Body, "input.#.id", `["ws_1","rs_2","fc_1"]`)
}

func TestALongNamespaceIsRefused(t *testing.T) {
	declaring := func(n int) ask {
		return inputting().plus(`"tools":[{"type":"namespace","name":"` + strings.Repeat("n", n) + `","tools":[{"type":"function","name":"f"}]}]`)
	}
	mustPrepare(t, declaring(256), toClaude)
	_, err := prepare(declaring(257), toClaude)
	wantRefusal(t, err, dialect.CodeInvalid, "namespace")
}

func TestASearchModelsAnswerCountsOneSearch(t *testing.T) {
	for model, want := range map[string]int64{"gpt-4o-search-preview": 1, "gpt-5-search-api": 1, "gpt-4o": 0} {
		for _, stream := range []bool{false, true} {
			w := newWorld()
			w.Script(sim.Reply{Text: "Hi"})
			if x, _ := w.call(t, hello(chat, stream), toChat.with(model)); x.Answer.Usage.WebSearches != want {
				t.Errorf("%s: got %+v", model, x.Answer.Usage)
			}
		}
	}
}
