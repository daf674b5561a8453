package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// conversation returns a chat request whose turns alternate, beginning with the user's.
func conversation(turns ...string) string {
	for i, text := range turns {
		turns[i] = fmt.Sprintf(`{"role":%q,"content":%s}`, []string{"user", "assistant"}[i%2], jsondoc.Quote(text))
	}
	return `{"model":"m","messages":[` + strings.Join(turns, ",") + `]}`
}

func turnOf(body string, n int) string {
	return slices.Collect(must(jsondoc.Parse([]byte(body))).Get("messages").Items())[n].Get("content").Str()
}

func TestAValueFoundOnceIsMaskedEverywhere(t *testing.T) {
	_, sent := newBench(t, protector).send(chat, conversation("ls: kunden/Oberhuber_2024.pdf", "Gut.", "Sehr geehrte Frau Annegret Oberhuber,", "Ja.", "Oberhubers Akte"))
	if strings.Contains(sent, "Oberhuber") || !strings.Contains(sent, "_2024.pdf") {
		t.Error(sent)
	}
}

func TestAValueIsKnownAgainInCapitalsAndBehindEscapes(t *testing.T) {
	for _, c := range []struct{ first, second, private string }{
		{"Sehr geehrte Frau Oberhuber,", "Anlage OBERHUBER_3.pdf", "OBERHUBER"},
		{"Sehr geehrte Frau Oberhuber,", `ls: "a.txt\nOberhuber_1.pdf"`, "Oberhuber"},
		{"Sehr geehrte Frau Grünwälder,", `ls: "Gr\u00fcnw\u00e4lder_2.pdf"`, "lder"},
		{`log: "Sehr geehrte Frau Gr\u00fcnw\u00e4lder,"`, "x_Grünwälder_2.pdf", "lder"},
		{"Hallo", `row: "card\t4111111111111111"`, "4111111"},
	} {
		s, sent := newBench(t, protector).send(chat, conversation(c.first, "Ja.", c.second))
		want := strings.ReplaceAll(c.second, `\u00fcnw\u00e4`, "ünwä")
		if strings.Contains(sent, c.private) || must(chat.answer(s, saying{text: turnOf(sent, 2)})).text != want {
			t.Error(sent)
		}
	}
}

func TestANameThatAPromptQuotesWithEscapesIsRestoredInLetters(t *testing.T) {
	const quoted = `Kunde: {"name": "J\u00fcrgen M\u00fcller"}`
	b := newBench(t, protector)
	s, sent := b.say(quoted)
	name := placeholders(sent)[0]
	got := must(chat.answer(s, saying{"Hallo " + name, `{"to":"` + name + `"}`}))
	if want := (saying{"Hallo Jürgen Müller", `{"to":"Jürgen Müller"}`}); got != want {
		t.Errorf("got %q", got)
	}
	if _, sent := b.send(chat, conversation(quoted, got.text, "Danke.")); turnOf(sent, 1) != "Hallo "+name {
		t.Errorf("the history went out as %s", sent)
	}

	s, sent = b.send(chat, strings.Replace(chat.ask(quoted), `"user"`, `"tool","tool_call_id":"a"`, 1))
	if got := must(chat.answer(s, saying{text: turnOf(sent, 0)})).text; got != quoted {
		t.Errorf("a tool's result came back as %s", got)
	}
}

func TestPlaceholdersAreStableForACallerAndTellNothingAcrossCallers(t *testing.T) {
	const text = "Mail ada@example.org, bob@example.org and ada@example.org"
	_, first := newBench(t, protector).say(text)
	own := placeholders(first)
	if len(own) != 3 || own[0] != own[2] || own[0] == own[1] || len(own[0]) != len("[EMAIL_a1b2c3d4e5f6]") {
		t.Fatal(first)
	}
	otherNode := newBench(t, protector)
	if _, later := otherNode.say("Ask cy@example.org. " + text); !strings.HasSuffix(later, first) {
		t.Errorf("%q, then %q", first, later)
	}
	otherNode.caller.ID = "eve"
	s, foreign := otherNode.say(text)
	if got := must(chat.answer(s, saying{text: own[0]})); strings.Contains(foreign, own[0]) || got.text != own[0] || s.Verdicts[1].Unresolved != 1 {
		t.Errorf("another caller sent %q and got %q: %+v", foreign, got.text, s.Verdicts)
	}
}

func TestTwoValuesNeverShareAPlaceholder(t *testing.T) {
	b := newBench(t, protector)
	const first, second = "u43790949@example.org", "u45089091@example.org" // found by trying them all
	if m := b.chain.Begin(context.Background(), b.caller).masks; m.Usual("EMAIL", []byte(first)) != m.Usual("EMAIL", []byte(second)) {
		t.Fatal("their usual placeholders differ")
	}
	text := first + " and " + second
	if s, sent := b.say(text); placeholders(sent)[0] == placeholders(sent)[1] || must(chat.answer(s, saying{text: sent})).text != text {
		t.Error(sent)
	}

	b = newBench(t, `{"type":"pii_protector","remember":true}`)
	_, one := b.say(first)
	for range 2 {
		_, other := b.say(second)
		if s, _ := b.say("who?"); must(chat.answer(s, saying{text: one + " and " + other})).text != text {
			t.Errorf("in separate requests they became %s and %s", one, other)
		}
	}
}

func TestTextThatLooksLikeOneOfThePlaceholdersComesBackAsItWas(t *testing.T) {
	b := newBench(t, protector)
	_, placeholder := b.say("ada@example.org")
	text := "Is " + placeholder + " the same as ada@example.org?"
	if s, sent := b.say(text); must(chat.answer(s, saying{text: sent})).text != text {
		t.Error(sent)
	}
}

func TestOverlappingFindingsAreReplacedOnce(t *testing.T) {
	const text = "Grüße: 4111 1111 1111 1111 über ABC-42!"
	s, sent := newBench(t, protector, `{"type":"custom_pii","patterns":["1111 über","1111 1111"]}`, `{"type":"regex","patterns":["ABC-\\d+"],"action":"scrub"}`).say(text)
	if own := placeholders(sent); len(own) != 1 || sent != "Grüße: "+own[0]+" [REDACTED]!" {
		t.Fatal(sent)
	}
	if got := must(chat.answer(s, saying{text: sent})).text; got != strings.Replace(text, "ABC-42", "[REDACTED]", 1) {
		t.Error(got)
	}
}

func TestEscapedJSONIsMaskedAndStaysJSON(t *testing.T) {
	arguments := `{"to":"j\u00fcrgen@example.org","card":4111111111111111,"log":"{\"mail\":\"ada\\u0040example.org\"}","by":{"bob@example.org":1}}`
	b := newBench(t, protector)
	s, sent := b.send(chat, `{"model":"m","messages":[{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"f","arguments":`+string(jsondoc.Quote(arguments))+`}}]}]}`)
	masked := must(jsondoc.Parse([]byte(sent))).Get("messages").First().Get("tool_calls").First().Get("function").Get("arguments")
	to := must(jsondoc.Parse(masked.Bytes())).Get("to").Str()
	if strings.Contains(sent, "example") || strings.Contains(sent, "4111111") || must(chat.answer(s, saying{text: to})).text != "jürgen@example.org" {
		t.Error(sent)
	}
	card := must(jsondoc.Parse(masked.Bytes())).Get("card").Str()
	if got := must(chat.answer(s, saying{arguments: `{"card":` + card + `}`})).arguments; got != `{"card":"4111111111111111"}` {
		t.Errorf("without quotes it became %s", got)
	}
	if _, object := b.send(messages, `{"model":"m","max_tokens":1,"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"f","input":`+arguments+`}]}]}`); !strings.Contains(object, masked.Str()) {
		t.Errorf("%s\nlacks %s", object, masked.Str())
	}
}

func TestMaskingARestoredAnswerGivesTheProvidersOwnBytes(t *testing.T) {
	const question = "Frau Annegret Oberhuber (ada@example.org) und Herr Kaltenbrunner"
	for _, form := range []string{"Ich schreibe an %[2]s.", "%[1]ss Akte, %[1]schen", "%[1]s %[3]s", "Dr. Angela Merkel grüßt Hans %[3]s, info@example.com"} {
		b := newBench(t, protector)
		s, sent := b.say(question)
		own := placeholders(sent)
		said := fmt.Sprintf(form+"%.0[3]s", own[0], own[1], own[2])
		restored := must(chat.answer(s, saying{text: said})).text
		for _, memo := range []*Memo{b.caller.Memo, new(Memo)} { // on this node and on another
			b.caller.Memo = memo
			if _, again := b.send(chat, conversation(question, restored, "Weiter")); turnOf(again, 1) != said || len(placeholders(restored)) > 0 {
				t.Errorf("%q was restored to %q and masked to %q", said, restored, turnOf(again, 1))
			}
		}
		if plain := strings.HasPrefix(form, "Ich"); plain != (b.store.writes == 0) {
			t.Errorf("%q took %d writes", said, b.store.writes)
		}
	}
}

func TestAValueInAnAnswerStaysMaskedOnceTheTurnWithItsCueIsDropped(t *testing.T) {
	b := newBench(t, protector)
	s, sent := b.say("Mein Passwort lautet Sommer2024!x")
	own := "Versuche es mit " + placeholders(sent)[0] + " noch einmal."
	answer := must(chat.answer(s, saying{text: own})).text
	b.caller.Memo = new(Memo) // another node
	if _, sent := b.send(chat, conversation("Weiter.", answer, "Sommer2024!x geht nicht.")); strings.Contains(sent, "Sommer") || turnOf(sent, 1) != own {
		t.Error(sent)
	}
}

func TestAnAddressRestoredWithEscapedLineBreaksKeepsItsPlaceholder(t *testing.T) {
	const question = "Bitte liefern an\nHauptstraße 5\n10115 Berlin"
	b := newBench(t, protector)
	s, sent := b.say(question)
	own := `So: {"an": "` + placeholders(sent)[0] + `"}`
	answer := must(chat.answer(s, saying{text: own})).text
	if _, sent := b.send(chat, conversation(question, answer, "Danke.")); turnOf(sent, 1) != own {
		t.Errorf("%s came back as %s", own, turnOf(sent, 1))
	}
}

func TestTheKeysOfADocumentsFieldsAreCues(t *testing.T) {
	const record = `{"dob":"1980-05-03","phone":5550132987}`
	for _, members := range []string{
		`"documents":[{"id":"a","data":%s}],"messages":[{"role":"user","content":"Hi"}]`,
		`"documents":[%s],"messages":[{"role":"user","content":"Hi"}]`,
		`"chat_template_kwargs":%s,"messages":[{"role":"user","content":"Hi"}]`,
	} {
		if _, sent := newBench(t, protector).send(chat, fmt.Sprintf(`{"model":"m",`+members+`}`, record)); len(placeholders(sent)) != 2 {
			t.Error(sent)
		}
	}
}

func TestWhatASearchLookedForInAPageIsMasked(t *testing.T) {
	_, sent := newBench(t, protector).send(items, `{"model":"m","store":false,"input":[{"role":"user","content":"Wer ist Frau Oberhuber?"},
		{"type":"web_search_call","id":"ws_1","action":{"type":"find_in_page","url":"https://example.org","pattern":"Oberhuber"}}]}`)
	if strings.Contains(sent, "Oberhuber") {
		t.Error(sent)
	}
}

func TestASpeakerWhoseNameIsMaskedInATextIsMaskedAndStaysAValidName(t *testing.T) {
	for name, person := range map[string]string{
		"Annegret_Oberhuber": "Annegret Oberhuber", "annegret-oberhuber": "Annegret Oberhuber", "AnnegretOberhuber": "Annegret Oberhuber",
		"Peter_Koch": "Peter Koch", "Oberhuber": "Oberhuber",
	} {
		const body = `{"model":"m","messages":[{"role":"user","name":"%s","content":"Ich bin Dr. %s."},{"role":"assistant","name":"help_desk","content":"Ja."}]}`
		_, sent := newBench(t, protector).send(chat, fmt.Sprintf(body, name, person))
		if own := placeholders(sent)[0]; sent != fmt.Sprintf(body, strings.Trim(own, "[]"), own) {
			t.Error(sent)
		}
	}
}

func TestASpeakersNameWithSpacesIsRestoredAsItWasWritten(t *testing.T) {
	const name = "Anna-Lena van Dijk"
	s, sent := newBench(t, protector).send(chat, `{"model":"m","messages":[{"role":"user","name":"`+name+`","content":"Ich bin Frau van Dijk."}]}`)
	if got := must(chat.answer(s, saying{text: placeholders(sent)[0]})).text; got != name {
		t.Errorf("%s came back as %s", sent, got)
	}
}

func TestReasoningIsLeftAloneUnlessANewValueChangesTheTurnsBeforeIt(t *testing.T) {
	thought := func(n int) string {
		return fmt.Sprintf(`{"type":"thinking","thinking":"Frau Oberhuber, ada@example.org","signature":"sig%d"}`, n)
	}
	turns := []string{"Hallo", "cat a_Oberhuber_x.txt", "weiter", "Sehr geehrte Frau Oberhuber,", "danke"}
	b := newBench(t, protector)
	for length, want := range map[int][]bool{3: {true, true}, 4: {true, false, false}, 5: {true, false, false, true}} {
		var list []string
		for i, text := range turns[:length] {
			list = append(list, fmt.Sprintf(`{"role":"user","content":%q}`, text), `{"role":"assistant","content":[`+thought(i)+`,{"type":"text","text":"Ja."}]}`)
		}
		s, sent := b.send(messages, `{"model":"m","max_tokens":1,"messages":[`+strings.Join(list[:len(list)-1], ",")+`]}`)
		dropped := 0
		for i, kept := range want {
			if !kept {
				dropped++
			}
			if strings.Contains(sent, thought(i)) != kept {
				t.Errorf("with %d questions, thought %d should be kept: %v, in %s", length, i, kept, sent)
			}
		}
		if s.Verdicts[0].DroppedReasoning != dropped {
			t.Errorf("%d were dropped: %+v", dropped, s.Verdicts)
		}
	}
}

func TestPlaceholdersAreStoredOnlyWhenTheHistoryOutlivesTheRequest(t *testing.T) {
	b := newBench(t, protector)
	if b.say("ada@example.org"); b.store.gets+b.store.writes > 0 {
		t.Errorf("a chat used the store: %+v", b.store)
	}
	const stored = `{"model":"m","input":"ada@example.org"}`
	_, sent := b.send(items, stored)
	if b.send(items, stored); b.store.writes != 1 {
		t.Errorf("%d writes", b.store.writes)
	}
	s, _ := b.send(items, `{"model":"m","input":"who?","previous_response_id":"resp_1"}`)
	if got, _ := items.read(must(items.relay(s, items.stream(saying{text: placeholders(sent)[0]}, letterByLetter)))); got.text != "ada@example.org" || s.Unresolved() > 0 {
		t.Error(got.text)
	}
}

func TestAStoredPlaceholderOfSixDigitsIsRestored(t *testing.T) {
	b := newBench(t, protector)
	b.store.data[placeholderPrefix+"[EMAIL_3f9a1c]"] = []byte("ada@example.org")
	s, sent := b.send(items, `{"model":"m","input":"ada@example.org","previous_response_id":"resp_1"}`)
	both := saying{text: "[EMAIL_3f9a1c] " + placeholders(sent)[0]}
	if got, _ := items.read(must(items.relay(s, items.stream(both, letterByLetter)))); got.text != "ada@example.org ada@example.org" {
		t.Error(got.text)
	}
}

func TestWhatAProviderIsToCompactIsStored(t *testing.T) {
	b, r := newBench(t, protector), must(items.inspect(items.ask("ada@example.org")))
	r.Method = dialect.Compact
	if _, _, err := b.guard(items, r, nil); err != nil || b.store.writes != 1 {
		t.Errorf("%d writes", b.store.writes)
	}
}

func TestHistoryIsExaminedOnceAndForEachCallerApart(t *testing.T) {
	b := newBench(t, protector)
	examined, find := 0, b.chain.request[0].find
	b.chain.request[0].find = func(text []byte) []span { examined++; return find(text) }
	b.send(chat, conversation("one", "two", "three"))
	if b.send(chat, conversation("one", "two", "three", "four", "five")); examined != 5 {
		t.Errorf("%d texts were examined", examined)
	}
	b.caller.ID = "eve"
	if b.say("one"); examined != 6 {
		t.Error("another caller's result was used")
	}
}

func TestANewValueIsMaskedBehindEscapesInALongHistoryToo(t *testing.T) {
	b, old := newBench(t, protector), `ls: "a.txt\nOberhuber_1.pdf"`
	for i := range minResumable {
		old += fmt.Sprintf(" u%d@example.org", i)
	}
	b.send(chat, conversation(old, "Ja.", "Weiter"))
	if _, sent := b.send(chat, conversation(old, "Ja.", "Sehr geehrte Frau Oberhuber,")); strings.Contains(sent, "Oberhuber") {
		t.Error(sent)
	}
}
