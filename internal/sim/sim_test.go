package sim_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/internal/sim"
)

const (
	key = "sk-test"

	chatPath      = "/openai/v1/chat/completions"
	responsesPath = "/openai/v1/responses"
	mistralPath   = "/mistral/v1/chat/completions"
	messagesPath  = "/anthropic/v1/messages"
	geminiPath    = "/gemini/v1beta/models/gemini-3-flash:generateContent"
	vertexModels  = "/vertex/v1/projects/p/locations/eu/publishers"
	conversePath  = "/bedrock/model/eu.anthropic.claude-haiku-4-5-v1:0/converse"

	hi           = `{"role":"user","content":"hi"}`
	chatBody     = `{"model":"m","messages":[` + hi + `]}`
	messagesBody = `{"model":"m","max_tokens":2000,"messages":[` + hi + `]}`
	geminiBody   = `{"contents":[{"role":"user","parts":[{"text":"hi"}]}]}`
	converseBody = `{"messages":[{"role":"user","content":[{"text":"hi"}]}]}`
)

// A target is one way to ask for an answer.
type target struct {
	path, body string
	text       string // where the answer's text is
	failure    string // where an error's message is
}

var targets = map[string]target{
	"openai":     {chatPath, chatBody, "choices.0.message.content", "error.message"},
	"compatible": {"/compatible/v1/chat/completions", chatBody, "choices.0.message.content", "error.message"},
	"mistral":    {mistralPath, chatBody, "choices.0.message.content", "[detail,message].0"},
	"openrouter": {"/openrouter/api/v1/chat/completions", chatBody, "choices.0.message.content", "error.message"},
	"azure":      {"/azure/openai/deployments/d/chat/completions?api-version=2024-10-21", chatBody, "choices.0.message.content", "error.message"},
	"responses":  {responsesPath, `{"model":"m","input":"hi"}`, "output.0.content.0.text", "error.message"},
	"anthropic":  {messagesPath, messagesBody, "content.0.text", "error.message"},
	"gemini":     {geminiPath, geminiBody, "candidates.0.content.parts.0.text", "error.message"},
	"vertex":     {vertexModels + "/google/models/m:generateContent", geminiBody, "candidates.0.content.parts.0.text", "error.message"},
	"vertex claude": {vertexModels + "/anthropic/models/m@1:rawPredict",
		`{"anthropic_version":"vertex-2023-10-16","max_tokens":99,"messages":[` + hi + `]}`, "content.0.text", "error.message"},
	"bedrock": {conversePath, converseBody, "output.message.content.0.text", "message"},
}

// streamed returns the target's path and body for a stream.
func (t target) streamed() (path, body string) {
	path = strings.NewReplacer(":generateContent", ":streamGenerateContent?alt=sse", "/converse", "/converse-stream").Replace(t.path)
	if path != t.path {
		return path, t.body
	}
	return path, with(t.body, `"stream":true`)
}

// with adds fields to a JSON object. They replace any of the same name.
func with(body, fields string) string { return body[:len(body)-1] + "," + fields + "}" }

// credentials gives the headers with which the provider on a path expects the key.
func credentials(path string) http.Header {
	switch strings.Split(path, "/")[1] {
	case "anthropic":
		return http.Header{"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}
	case "gemini":
		return http.Header{"X-Goog-Api-Key": {key}}
	case "azure":
		return http.Header{"Api-Key": {key}}
	}
	return http.Header{"Authorization": {"Bearer " + key}}
}

func request(method, path, body string) *http.Request {
	r := httptest.NewRequest(method, path, strings.NewReader(body))
	r.Header = credentials(path)
	return r
}

func do(s *sim.Server, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

func post(s *sim.Server, path, body string) *httptest.ResponseRecorder {
	return do(s, request(http.MethodPost, path, body))
}

func at(w *httptest.ResponseRecorder, path string) gjson.Result {
	return gjson.Get(w.Body.String(), path)
}

func listen(t *testing.T, s *sim.Server) string {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return server.URL
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestDefaultAnswerSaysThatItIsSimulated(t *testing.T) {
	for name, target := range targets {
		s := sim.New(sim.Options{})
		w := post(s, target.path, target.body)
		if got := at(w, target.text).Str; got != "This is a simulated answer. You said: hi" {
			t.Errorf("%s answered %d %s", name, w.Code, w.Body)
		}
		if c := s.Calls(); len(c) != 1 || c[0].UserText != "hi" || c[0].Key != key || c[0].Status != http.StatusOK {
			t.Errorf("%s recorded %+v", name, c)
		}
	}
}

func TestUnknownKeyIsRefusedWithoutTakingAReply(t *testing.T) {
	for name, target := range targets {
		s := sim.New(sim.Options{Keys: []string{"another"}})
		s.Respond(func(sim.Call) sim.Reply { t.Errorf("%s asked for a reply", name); return sim.Reply{} })
		want := cmp.Or(map[string]int{"gemini": 400, "bedrock": 403}[name], 401)
		if w := post(s, target.path, target.body); w.Code != want || at(w, target.failure).Str == "" {
			t.Errorf("%s answered %d %s, want %d", name, w.Code, w.Body, want)
		}
	}
}

func TestFaultsHaveTheProvidersStatusAndShape(t *testing.T) {
	faults := []sim.Fault{sim.NoCredit, sim.RateLimited, sim.Overloaded, sim.ModelNotFound, sim.ContextTooLong, sim.PermissionDenied, sim.ServerError}
	for name, want := range map[string][]int{
		"openai":        {429, 429, 503, 404, 400, 403, 500},
		"azure":         {429, 429, 429, 404, 400, 403, 500},
		"mistral":       {429, 429, 429, 400, 400, 403, 500},
		"openrouter":    {402, 429, 503, 400, 400, 403, 500},
		"anthropic":     {400, 429, 529, 404, 400, 403, 500},
		"gemini":        {402, 429, 503, 404, 400, 403, 500},
		"vertex":        {403, 429, 429, 404, 400, 403, 500},
		"vertex claude": {403, 429, 529, 404, 400, 403, 500},
		"bedrock":       {403, 429, 503, 400, 400, 403, 500},
	} {
		s, target := sim.New(sim.Options{}), targets[name]
		for i, fault := range faults {
			s.Script(sim.Reply{Fault: fault})
			if w := post(s, target.path, target.body); w.Code != want[i] || at(w, target.failure).Str == "" {
				t.Errorf("%s, %s: %d %s, want %d", name, fault, w.Code, w.Body, want[i])
			}
		}
	}
}

func TestErrorsRepeatTheKeyWhereProvidersDo(t *testing.T) {
	for name, fault := range map[string]sim.Fault{"openai": sim.BadKey, "gemini": sim.Suspended} {
		s := sim.New(sim.Options{})
		s.Script(sim.Reply{Fault: fault})
		if w := post(s, targets[name].path, targets[name].body); !strings.Contains(w.Body.String(), key) {
			t.Errorf("%s: %s", name, w.Body)
		}
	}
}

func TestFaultInsideAStream(t *testing.T) {
	for name, target := range targets {
		for after, want := range map[int]string{sim.BeforeContent: "", 2: "alpha beta", 99: "alpha beta gamma"} {
			s := sim.New(sim.Options{})
			s.Script(sim.Reply{Text: "alpha beta gamma", Fault: sim.Overloaded, FaultAfter: after})
			path, body := target.streamed()
			w := post(s, path, body)
			sent := slices.DeleteFunc([]string{"alpha", "beta", "gamma"}, func(word string) bool { return !strings.Contains(w.Body.String(), word) })
			failed := strings.Contains(w.Body.String(), `"error"`) || strings.Contains(w.Body.String(), "serviceUnavailableException")
			if w.Code != http.StatusOK || !failed || strings.Join(sent, " ") != want {
				t.Errorf("%s after %d: %d %s", name, after, w.Code, w.Body)
			}
		}
	}
}

func TestUsageIsCountedInEachProvidersManner(t *testing.T) {
	for name, tc := range map[string]struct{ fields, want string }{
		"openai":    {"usage.[prompt_tokens,prompt_tokens_details.cached_tokens,completion_tokens,completion_tokens_details.reasoning_tokens]", "[1050,900,30,10]"},
		"responses": {"usage.[input_tokens,input_tokens_details.cache_write_tokens,output_tokens,total_tokens]", "[1050,50,30,1080]"},
		"anthropic": {"usage.[input_tokens,cache_read_input_tokens,cache_creation_input_tokens,cache_creation.ephemeral_1h_input_tokens,output_tokens]", "[100,900,50,20,30]"},
		"gemini":    {"usageMetadata.[promptTokenCount,cachedContentTokenCount,candidatesTokenCount,thoughtsTokenCount]", "[1050,900,20,10]"},
		"bedrock":   {"usage.[inputTokens,cacheReadInputTokens,cacheWriteInputTokens,outputTokens,totalTokens]", "[100,900,50,30,1080]"},
	} {
		s := sim.New(sim.Options{})
		s.Script(sim.Reply{Usage: &sim.Usage{Input: 100, CacheRead: 900, CacheWrite: 50, CacheWriteHour: 20, Output: 30, Reasoning: 10}})
		if got := at(post(s, targets[name].path, targets[name].body), tc.fields).Raw; got != tc.want {
			t.Errorf("%s: %s, want %s", name, got, tc.want)
		}
	}
}

func TestChatStreamHasUsageOnlyWhereTheProviderSendsIt(t *testing.T) {
	for _, tc := range []struct {
		path, fields string
		want         bool
	}{
		{chatPath, `"stream":true`, false},
		{chatPath, `"stream":true,"stream_options":{"include_usage":true}`, true},
		{mistralPath, `"stream":true`, true},
		{targets["openrouter"].path, `"stream":true`, true},
	} {
		w := post(sim.New(sim.Options{}), tc.path, with(chatBody, tc.fields))
		if strings.Contains(w.Body.String(), "prompt_tokens") != tc.want || !strings.HasSuffix(w.Body.String(), "data: [DONE]\n\n") {
			t.Errorf("%s with %s: %s", tc.path, tc.fields, w.Body)
		}
	}
}

func TestDefaultAnswerRespectsTheOutputLimit(t *testing.T) {
	w := post(sim.New(sim.Options{}), messagesPath, with(messagesBody, `"max_tokens":1`))
	if got := at(w, "[content.0.text,stop_reason,usage.output_tokens]").Raw; got != `["This","max_tokens",1]` {
		t.Error(got)
	}
}

func TestForcedCallsAndStructuredAnswersFitTheirSchema(t *testing.T) {
	const (
		schema = `{"type":"object","$defs":{"unit":{"enum":["c","f"]}},"properties":{"days":{"type":"integer","minimum":3},
			"note":{"type":["string","null"],"maxLength":3},"units":{"type":"array","minItems":2,"items":{"$ref":"#/$defs/unit"}}}}`
		want = `{"days":4,"note":"sim","units":["c","c"]}`
	)
	for fields, path := range map[string]string{
		`"tool_choice":"required","tools":[{"type":"function","function":{"name":"f","parameters":` + schema + `}}]`: "tool_calls.0.function.arguments",
		`"response_format":{"type":"json_schema","json_schema":{"name":"f","schema":` + schema + `}}`:                "content",
	} {
		if w := post(sim.New(sim.Options{}), chatPath, with(chatBody, fields)); at(w, "choices.0.message."+path).Str != want {
			t.Errorf("%s: %s", path, w.Body)
		}
	}
}

func TestScriptComesBeforeTheResponder(t *testing.T) {
	s := sim.New(sim.Options{Keep: 2})
	s.Respond(func(c sim.Call) sim.Reply { return sim.Reply{Text: "for " + c.Model} })
	s.Script(sim.Reply{Text: "first"}, sim.Reply{Text: "second"})
	for _, want := range []string{"first", "second", "for m"} {
		if got := at(post(s, chatPath, chatBody), targets["openai"].text).Str; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	do(s, request(http.MethodGet, "/openai/v1/models", ""))
	if calls, requests := s.Calls(), s.Requests(); len(calls) != 2 || calls[1].Path != chatPath || requests[1].Method != http.MethodGet {
		t.Errorf("calls %+v, requests %+v", calls, requests)
	}
}

func TestProbes(t *testing.T) {
	s := sim.New(sim.Options{Models: []string{"a", "b", "c"}})
	for path, tc := range map[string]struct{ fields, want string }{
		"/openai/v1/models":                            {"data.#.id", `["a","b","c"]`},
		"/openai/v1/models/d":                          {"error.code", `"model_not_found"`},
		"/azure/openai/models":                         {"error.code", `"404"`},
		"/openrouter/api/v1/key":                       {"data.is_management_key", "false"},
		"/anthropic/v1/models?limit=1&after_id=a":      {"[data.#.id,has_more,last_id]", `[["b"],true,"b"]`},
		"/gemini/v1beta/models?pageSize=2":             {"[models.#.name,nextPageToken]", `[["models/a","models/b"],"b"]`},
		"/gemini/v1beta/models?pageSize=2&pageToken=b": {"[models.#.name,nextPageToken]", `[["models/c"]]`},
		"/bedrock/foundation-models":                   {"modelSummaries.#.modelId", `["a","b","c"]`},
	} {
		if got := at(do(s, request(http.MethodGet, path, "")), tc.fields).Raw; got != tc.want {
			t.Errorf("%s: %s, want %s", path, got, tc.want)
		}
	}
	s.RespondToProbes(func(sim.Call) sim.Reply { return sim.Reply{Fault: sim.PermissionDenied} })
	if w := do(s, request(http.MethodGet, "/openai/v1/models", "")); w.Code != http.StatusForbidden || len(s.Calls()) != 0 {
		t.Errorf("%d, with calls %+v", w.Code, s.Calls())
	}
}

func TestStoredResponsesBelongToTheirAccount(t *testing.T) {
	s := sim.New(sim.Options{Accounts: map[string]string{"stranger": "other"}})
	s.Script(sim.Reply{ToolCalls: []sim.ToolCall{{ID: "c1", Name: "patch", Arguments: "free text"}}})
	first := post(s, responsesPath, `{"model":"m","input":"hi","tools":[{"type":"custom","name":"patch"}]}`)
	if got := at(first, "output.0.[type,input]").Raw; got != `["custom_tool_call","free text"]` {
		t.Fatal(first.Body)
	}
	id := at(first, "id").Str
	path, next := responsesPath+"/"+id, `{"model":"m","previous_response_id":"`+id+`","input":[{"type":"custom_tool_call_output","call_id":"c1","output":"ok"}]}`
	for i, step := range []struct {
		key, method, path, body string
		want                    int
	}{
		{"stranger", http.MethodGet, path, "", 404},
		{"stranger", http.MethodPost, responsesPath, next, 400},
		{key, http.MethodPost, responsesPath, with(next, `"input":"no output for the call"`), 400},
		{key, http.MethodPost, responsesPath, next, 200},
		{key, http.MethodGet, path + "/input_items", "", 200},
		{key, http.MethodDelete, path, "", 200},
		{key, http.MethodGet, path, "", 404},
	} {
		r := request(step.method, step.path, step.body)
		r.Header.Set("Authorization", "Bearer "+step.key)
		if w := do(s, r); w.Code != step.want {
			t.Errorf("step %d: %d %s, want %d", i, w.Code, w.Body, step.want)
		}
	}
}

// A flushRecorder notes what each flush sent, and when.
type flushRecorder struct {
	*httptest.ResponseRecorder
	pieces []string
	times  []time.Time
}

func (f *flushRecorder) Flush() {
	f.pieces, f.times = append(f.pieces, string(f.Body.Next(f.Body.Len()))), append(f.times, time.Now())
}

func TestRawBytesArePacedAndSplitAsScripted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := sim.New(sim.Options{Pace: time.Second}), time.Now()
		s.Script(sim.Reply{Status: http.StatusTeapot, Raw: []byte("abcdef"), Splits: []int{1, 4}, Delay: time.Minute})
		w := &flushRecorder{ResponseRecorder: httptest.NewRecorder()}
		s.ServeHTTP(w, request(http.MethodPost, chatPath, "not JSON"))
		if w.Code != http.StatusTeapot || !slices.Equal(w.pieces, []string{"a", "bcd", "ef"}) || w.times[2].Sub(start) != 62*time.Second {
			t.Errorf("%d %q at %v", w.Code, w.pieces, w.times)
		}
	})
}

func TestOnlyAClientThatLeavesEarlyHasCancelled(t *testing.T) {
	for patience, want := range map[time.Duration]bool{2 * time.Second: true, time.Hour: false} {
		synctest.Test(t, func(t *testing.T) {
			s := sim.New(sim.Options{Pace: time.Second})
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			do(s, request(http.MethodPost, chatPath, with(chatBody, `"stream":true`)).WithContext(ctx))
			cancel()
			synctest.Wait()
			if got := s.Calls()[0].Cancelled; got != want {
				t.Errorf("after %v, cancelled is %v", patience, got)
			}
		})
	}
}

func TestCompressedStreamThatIsCut(t *testing.T) {
	s := sim.New(sim.Options{})
	s.Script(sim.Reply{Gzip: true, CutAfter: 3}, sim.Reply{Gzip: true})
	url := listen(t, s) + chatPath
	for _, want := range []struct {
		events int
		err    error
	}{{3, io.ErrUnexpectedEOF}, {11, nil}} {
		r := must(http.NewRequest(http.MethodPost, url, strings.NewReader(with(chatBody, `"stream":true`))))
		r.Header = credentials(chatPath)
		response := must(http.DefaultClient.Do(r))
		body, err := io.ReadAll(response.Body)
		if !response.Uncompressed || bytes.Count(body, []byte("data: ")) != want.events || !errors.Is(err, want.err) {
			t.Errorf("%v after %s", err, body)
		}
	}
}

func FuzzAnyBodyGetsAnAnswerOrARefusal(f *testing.F) {
	for _, tc := range refusals {
		f.Add(tc.body)
	}
	paths := []string{"/openai/v1/embeddings", "/gemini/v1beta/models/m:batchEmbedContents", "/gemini/v1beta/models/m:embedContent", "/bedrock/model/m/count-tokens"}
	for _, target := range targets {
		path, body := target.streamed()
		paths = append(paths, path, target.path)
		f.Add(body)
	}
	f.Add(`{"model":"m","input":[[1],"a"],"content":{"parts":[{"text":"a"}]}}`)
	s := sim.New(sim.Options{Keep: 1})
	f.Fuzz(func(t *testing.T, body string) {
		for _, path := range paths {
			if w := post(s, path, body); w.Code >= 500 || w.Body.Len() == 0 {
				t.Errorf("%s: %d %s", path, w.Code, w.Body)
			}
		}
	})
}
