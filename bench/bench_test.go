package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

func testBench(t *testing.T) *bench {
	b := must(newBench(&options{mock: "127.0.0.1:0", model: "bench-model", duration: time.Second, quiet: 20 * time.Millisecond, streams: 20}))
	t.Cleanup(b.close)
	return b
}

// loadWithWrk sends chat requests for a second to a handler, which takes them one at a time.
func loadWithWrk(t *testing.T, l load, handle func(w http.ResponseWriter, body []byte)) (tally, error) {
	if _, err := exec.LookPath("wrk"); err != nil {
		t.Skip("skipped for want of wrk")
	}
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			mu.Lock()
			defer mu.Unlock()
			handle(w, body)
		}
	}))
	defer server.Close()
	b := testBench(t)
	return b.wrk(t.Context(), b.call(&gateway{url: server.URL}, scenario{l, chat, toOpenAI}))
}

func TestWrkNeverSendsAMessageTwice(t *testing.T) {
	seen := make(map[string]bool)
	sent, err := loadWithWrk(t, large, func(_ http.ResponseWriter, body []byte) {
		var r struct {
			Messages []struct{ Content string }
			Tools    []struct{}
		}
		if err := json.Unmarshal(body, &r); err != nil || len(body) != largeSize || len(r.Messages) != 60 || len(r.Tools) != 20 {
			t.Errorf("%d bytes, %d messages, %d tools: %v", len(body), len(r.Messages), len(r.Tools), err)
		}
		for _, m := range r.Messages {
			seen[m.Content[40:]] = true // past its id
		}
	})
	if err != nil || len(seen)%60 != 0 || len(seen) < 60*sent.completed {
		t.Errorf("%d different messages in %d requests: %v", len(seen), sent.completed, err)
	}
}

func TestOneAnswerThatIsNot200FailsTheLoad(t *testing.T) {
	var once sync.Once
	_, err := loadWithWrk(t, small, func(w http.ResponseWriter, _ []byte) {
		once.Do(func() { http.Error(w, "not today", http.StatusAccepted) })
	})
	if err == nil || !strings.Contains(err.Error(), "202 not today") {
		t.Errorf("got %v", err)
	}
}

func TestAGatewayThatAnswersByItselfIsNotMeasured(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, "{}") }))
	defer server.Close()
	_, err := testBench(t).measureRunning(t.Context(), &gateway{url: server.URL, pids: []int{os.Getpid()}}, scenarios()[0])
	if err == nil || !strings.Contains(err.Error(), "not the mock's answer") {
		t.Errorf("got %v", err)
	}
}

func TestSpendMustMatchTheRequests(t *testing.T) {
	const each = inputTokens*inputPrice + outputTokens*outputPrice
	for _, c := range []struct {
		spend spend
		sent  tally
		ok    bool
	}{
		{spend{Spent: 1000 * each}, tally{completed: 1000}, true},
		{spend{Spent: 1000*each + 1}, tally{completed: 1000}, false},
		{spend{Spent: 1032 * each}, tally{completed: 1000, cut: 32}, true},
		{spend{Spent: 1200 * each}, tally{completed: 1000, cut: 32}, false},
		{spend{Spent: 999 * each}, tally{completed: 1000, cut: 32}, false},
		{spend{Spent: 1000 * each, Held: 1}, tally{completed: 1000, cut: 32}, false},
	} {
		if err := c.spend.check(c.sent); (err == nil) != c.ok {
			t.Errorf("%+v for %+v: got %v", c.spend, c.sent, err)
		}
	}
}

func TestTheTableJudgesMediansAgainstTheTargets(t *testing.T) {
	nginx := []sample{{10, 5}, {99, 5}, {20, 5}}
	for want, c := range map[string]struct {
		row    row
		missed bool
	}{
		"| small/chat-openai | 20.0 | 70.0 | 3.50 | 5 / 3.8 / 2.5 | tuned | 5 | 40 | 150 | required |": {
			row{scenario{small, chat, toOpenAI}, nginx, []sample{{900, 40}, {70, 30}, {60, 200}}}, false},
		"| 7.00 | 6 / 5 / 4 | **none** |":      {row{scenario{large, chat, toOpenAI}, nginx, []sample{{140, 1}}}, true},
		"| 7.00 | 8 / 6 / 5 | required |":      {row{scenario{large, chat, toBedrock}, nginx, []sample{{140, 1}}}, false},
		"| 401 | 400 / 270 / 170 | **none** |": {row{scenario{streams, chat, toOpenAI}, nginx, []sample{{20, 401}}}, true},
	} {
		if got := table("Weir", []row{c.row}); !strings.Contains(got, want) || c.row.missed() != c.missed {
			t.Errorf("missed is %t in\n%s\nwant %t and %s", c.row.missed(), got, c.missed, want)
		}
	}
}
