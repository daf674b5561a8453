package workspace

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

const textInput = `"inputs":[{"name":"v","type":"text"}]`

func TestAValueStaysOnePartOfAPathThatHasAnUmlaut(t *testing.T) {
	t.Parallel()
	h := startHook(t)
	anna := start(t, rig.Options{Args: mayCallLoopback}).person("anna", manager)
	flow := anna.workflow(`{"name":"a","kind":"http","url":"`+h.URL+`/aufträge/{{inputs.v}}?ort=Köln"}`, textInput)
	anna.reaches(anna.startRun(flow, `"v":"../2027/17"`), "succeeded")
	if got, want := h.got()[0].RequestURI, "/auftr%C3%A4ge/..%2F2027%2F17?ort=K%C3%B6ln"; got != want {
		t.Errorf("the server got %s, want %s", got, want)
	}
}

func TestAnHTTPStepRestoresWhatAnEarlierOneMasked(t *testing.T) {
	t.Parallel()
	filed := make(chan []byte, 1)
	tickets := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			filed <- body
		} else {
			_, _ = w.Write(<-filed)
		}
	}))
	t.Cleanup(tickets.Close)
	anna := start(t, rig.Options{Args: mayCallLoopback}).person("anna", manager)
	flow := anna.workflow(`{"name":"file","kind":"http","method":"POST","url":"`+tickets.URL+`","body":"{\"from\":\"{{inputs.v}}\"}"},
		{"name":"read","kind":"http","url":"`+tickets.URL+`"}`, textInput, `"level":"pii_required"`)
	anna.reaches(anna.startRun(flow, `"v":"erika@example.org"`), "succeeded").Has("output.body.from", "erika@example.org")
}

func TestASpaceAfterItsReferenceDoesNotMakeAListOneItem(t *testing.T) {
	t.Parallel()
	anna := start(t, rig.Options{}).person("anna")
	flow := anna.workflow(`{"name":"each","kind":"for_each","value":"{{inputs.v}} \n","then":[`+promptStep("one", "{{item}}")+`]}`, `"inputs":[{"name":"v","type":"list"}]`)
	anna.reaches(anna.startRun(flow, `"v":["a","b"]`), "succeeded").Has("output.#", 2)
}

func TestAnAnswerMayBeFencedAsJSONInCapitals(t *testing.T) {
	t.Parallel()
	anna := start(t, rig.Options{}).person("anna")
	anna.Sim.Script(sim.Reply{Text: "```JSON\n{\"risk\":7}\n```"})
	flow := anna.workflow(`{"name":"a","kind":"prompt","model":"custom/m","text":"Rate it","json":true}`)
	anna.reaches(anna.startRun(flow, ""), "succeeded").Has("output.risk", 7)
}

func TestSavingAnEmptyListAgainMakesNoVersion(t *testing.T) {
	t.Parallel()
	anna := start(t, rig.Options{}).person("anna")
	anna.do("PATCH "+anna.workflow(promptStep("a", "A"), `"inputs":[]`), `{"name":"Renamed","inputs":[]}`).Has("version", 1)
}

func TestACostCapAsksNoModelForMoreThanItCanWrite(t *testing.T) {
	t.Parallel()
	anna := start(t, rig.Options{}).person("anna")
	flow := anna.workflow(`{"name":"small","kind":"prompt","model":"gpt-4","text":"A"},`+promptStep("large", "B")+
		`,{"name":"terse","kind":"prompt","model":"gpt-4-turbo","text":"C"}`, `"cost_cap_usd":5`)
	anna.reaches(anna.startRun(flow, ""), "succeeded")
	// The whole context of gpt-4 has 8,192 tokens, and gpt-4-turbo writes 4,096 at most.
	if calls := anna.Sim.Calls(); calls[0].MaxTokens != 0 || calls[1].MaxTokens != 8192 || calls[2].MaxTokens != 0 {
		t.Errorf("the output limits are %d, %d and %d", calls[0].MaxTokens, calls[1].MaxTokens, calls[2].MaxTokens)
	}
}

func TestAnApproverLosesTheQuestionWithTheShare(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	anna, boss := s.person("anna"), s.person("boss")
	flow := anna.workflow(`{"name":"ok","kind":"approval","text":"Send it?","approver_id":"` + boss.id + `"}`)
	anna.do("PUT "+flow+"/shares", sharedWith(boss, "viewer")).Expect(http.StatusOK)
	anna.reaches(anna.startRun(flow, ""), "waiting")
	boss.do("GET /approvals").Has("items.#", 1)
	anna.do("PUT "+flow+"/shares", `{"shares":[]}`).Expect(http.StatusOK)
	boss.do("GET /approvals").Has("items.#", 0)
}

func TestAViewerCannotSkipAnApprovalByAnEarlierVersion(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	anna, ben := s.person("anna"), s.person("ben")
	flow := anna.workflow(promptStep("a", "A"))
	anna.do("PUT "+flow+"/shares", sharedWith(ben, "viewer")).Expect(http.StatusOK)
	const once = `{"version":1,"idempotency_key":"once"}`
	early := ben.do("POST "+flow+"/runs", once).Expect(http.StatusCreated).ID()
	anna.do("PATCH "+flow, `{"steps":[{"name":"ok","kind":"approval","text":"May I?"},`+promptStep("a", "A")+`]}`).Has("version", 2)

	ben.do("POST "+flow+"/runs", `{"version":1}`).Expect(http.StatusForbidden, "newer version")
	ben.do("PUT "+flow+"/schedule", `{"cron":"0 0 1 1 *","version":1}`).Expect(http.StatusForbidden, "newer version")
	ben.do("POST "+flow+"/runs", once).Has("id", early)
	ben.do("POST "+flow+"/runs", `{"version":2}`).Expect(http.StatusCreated)
	anna.do("PUT "+flow+"/shares", sharedWith(ben, "editor")).Expect(http.StatusOK)
	ben.do("POST "+flow+"/runs", `{"version":1}`).Expect(http.StatusCreated)
}

func TestAViewersScheduleStartsNoEarlierVersion(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	anna, ben := s.person("anna"), s.person("ben")
	flow := anna.workflow(promptStep("a", "A"))
	anna.do("PUT "+flow+"/shares", sharedWith(ben, "editor")).Expect(http.StatusOK)
	anna.do("PATCH "+flow, `{"steps":[`+promptStep("b", "B")+`]}`).Has("version", 2)
	ben.do("PUT "+flow+"/schedule", `{"cron":"* * * * *","version":1}`).Expect(http.StatusOK)
	anna.do("PUT "+flow+"/shares", sharedWith(ben, "viewer")).Expect(http.StatusOK)

	due := ben.do("GET " + flow + "/schedule").Get("schedule.next_at")
	before := ben.do("GET " + flow + "/runs").Get("items.#").Int()
	time.Sleep(time.Until(due.Time()))
	rig.Eventually(t, "the schedule's turn", func() bool { return ben.do("GET "+flow+"/schedule").Get("schedule.next_at").Str != due.Str })
	ben.do("GET "+flow+"/schedule").Expect(http.StatusOK, "newer version")
	ben.do("GET "+flow+"/runs").Has("items.#", before)
}

func TestARunFailsOnceItsApproverCannotAnswer(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	anna := s.person("anna")
	asking := func(approver client) (flow, run string) {
		flow = anna.workflow(`{"name":"ok","kind":"approval","text":"Send it?","approver_id":"` + approver.id + `"}`)
		anna.do("PUT "+flow+"/shares", sharedWith(approver, "viewer")).Expect(http.StatusOK)
		run = anna.startRun(flow, "")
		anna.reaches(run, "waiting")
		return flow, run
	}
	boss, leaver := s.person("boss"), s.person("leaver")
	flow, unshared := asking(boss)
	_, orphaned := asking(leaver)
	_, sound := asking(boss)
	anna.do("PUT "+flow+"/shares", `{"shares":[]}`).Expect(http.StatusOK)
	s.Admin("DELETE /users/" + leaver.id).Expect(http.StatusNoContent)

	s.Restart(rig.Config{}.String()) // in place of a minute's wait
	for _, run := range []string{unshared, orphaned} {
		anna.reaches(run, "failed").Has("failure.code", "no_approver")
		anna.do("GET "+run+"/steps").Has("items.0.state", "failed")
	}
	boss.decide("approve")
	anna.reaches(sound, "succeeded")
}
