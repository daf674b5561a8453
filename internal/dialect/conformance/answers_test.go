package conformance

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/sim"
)

func chunk(delta string) string { return `{"id":"c","choices":[{"index":0,"delta":` + delta + `}]}` }

func finish(reason string) string {
	return `{"id":"c","choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`
}

func fragment(index, id, name, arguments string) string {
	return `{"index":` + index + `,"id":"` + id + `","function":{"name":"` + name + `","arguments":` + encode(arguments) + `}}`
}

func calling(fragments ...string) string {
	return chunk(`{"tool_calls":[` + strings.Join(fragments, ",") + `]}`)
}

func TestOddChatStreamsAreReadRightInEveryOtherDialect(t *testing.T) {
	both := []call{{"a", "f", `{"x":1}`}, {"b", "g", `{"y":2}`}}
	for name, test := range map[string]struct {
		stream string
		want   reading
	}{
		"interleaved calls": {
			sse(calling(fragment("0", "a", "f", `{"x"`), fragment("1", "b", "g", `{"y"`)), calling(fragment("1", "", "", `:2}`)),
				calling(fragment("0", "", "", `:1}`)), finish("tool_calls"), "[DONE]"),
			reading{Calls: both, Stop: "tools"},
		},
		"every call numbered 0": {
			sse(calling(fragment("0", "a", "f", `{"x":1}`)), calling(fragment("0", "b", "g", `{"y":2}`)), "[DONE]"), reading{Calls: both, Stop: "tools"},
		},
		"a plain stop after a call": {sse(calling(fragment("0", "a", "f", `{"x":1}`)), finish("stop")), reading{Calls: both[:1], Stop: "tools"}},
		"a limit after a call":      {sse(calling(fragment("0", "a", "f", `{"x":1}`)), finish("length")), reading{Calls: both[:1], Stop: "length"}},
		"words and a call in one chunk": {
			sse(chunk(`{"content":"Hi","tool_calls":[`+fragment("3", "a", "f", `{"x":1}`)+`]}`), "[DONE]"), reading{Text: "Hi", Calls: both[:1], Stop: "tools"},
		},
		"a call without id or arguments": {sse(calling(fragment("0", "", "f", "")), "[DONE]"), reading{Calls: []call{{"", "f", "{}"}}, Stop: "tools"}},
		"carriage returns and comments": {
			strings.ReplaceAll(": wait\n\n"+sse(chunk(`{"content":"Hi"}`), finish("content_filter")), "\n", "\r"), reading{Text: "Hi", Stop: "filter"},
		},
		"data on two lines, and no last blank one": {"data: {\"choices\":[{\"delta\":\r\ndata: {\"content\":\"Hi\"}}]}\r\n\r\ndata: [DONE]", reading{Text: "Hi", Stop: "end"}},
		"no stream at all":                         {"\n\n" + `{"choices":[{"message":{"content":"Hi \"}"},"finish_reason":"length"}]}`, reading{Text: `Hi "}`, Stop: "length"}},
	} {
		for _, from := range callers[1:] {
			got := translated(t, hello(from, true), toChat, test.stream)
			if !got.same(test.want) || slices.ContainsFunc(got.Calls, func(c call) bool { return c.ID == "" }) {
				t.Errorf("%s for %s:\ngot  %s\nwant %s", name, from.Name(), got, test.want)
			}
		}
	}
}

func TestAProviderThatIgnoresStreamStillGivesAStream(t *testing.T) {
	forPairs(t, families, func(t *testing.T, from dialect.Caller, to target) {
		w, c := newWorld(), asking(false)
		c.thinks = to != toChat
		w.Script(twoCalls)
		x := mustPrepare(t, c.in(from), to)
		plain := w.send(x, to).Body
		c.stream = true
		out, err := deliver(mustPrepare(t, c.in(from), to), true, plain.Bytes(), 50)
		if err != nil || !bytes.Contains(out, []byte("data: ")) || !read(t, from.Name(), out).same(read(t, to.codec.Name(), plain.Bytes())) {
			t.Errorf("%v: %s", err, out)
		}
	})
}

func TestWordsAreSentOnAsTheyCome(t *testing.T) {
	for _, from := range callers {
		x := mustPrepare(t, hello(from, true), toChat)
		if out, _ := x.Feed(nil, []byte(sse(chunk(`{"role":"assistant","content":""}`)))); x.Answer.HasContent() {
			t.Errorf("%s: an opening event counts as content: %s", from.Name(), out)
		}
		if out, _ := x.Feed(nil, []byte(sse(chunk(`{"content":"first"}`))+"data: {")); !bytes.Contains(out, []byte(`"first"`)) || x.Answer.OutputBytes() != 5 {
			t.Errorf("%s: got %s", from.Name(), out)
		}
	}
}

var terminalEvents = map[dialect.Name]string{
	dialect.Chat: "[DONE]", dialect.Responses: "response.completed", dialect.Anthropic: "message_stop", dialect.Gemini: "finishReason",
}

func TestTheLastEventWaitsUntilTheAnswerIsDone(t *testing.T) {
	forPairs(t, families, func(t *testing.T, from dialect.Caller, to target) {
		x := mustPrepare(t, hello(from, true), to)
		var out []byte
		for _, b := range newWorld().send(x, to).Body.Bytes() {
			if out, _ = x.Feed(out, []byte{b}); !x.Answer.Done && bytes.Contains(out, []byte(terminalEvents[from.Name()])) {
				t.Fatalf("too early: %s", out)
			}
		}
		if out, err := x.End(out); err != nil || !x.Answer.Done || !bytes.Contains(out, []byte(terminalEvents[from.Name()])) {
			t.Errorf("%v: %s", err, out)
		}
	})
}

func TestAnErrorInsideAStreamIsReturnedAndNotRelayed(t *testing.T) {
	forPairs(t, families, func(t *testing.T, from dialect.Caller, to target) {
		w := newWorld()
		w.Script(sim.Reply{Text: "one two three", Fault: sim.RateLimited, FaultAfter: 2})
		x := mustPrepare(t, hello(from, true), to)
		out, err := deliver(x, true, w.send(x, to).Body.Bytes())
		f, ok := errors.AsType[*dialect.Failure](err)
		if !ok || f.Status != http.StatusTooManyRequests || f != x.Answer.Failure || x.Answer.Done {
			t.Fatalf("got %v", err)
		}
		if r := read(t, from.Name(), out); r.Failed || !strings.HasPrefix(r.Text, "one") || bytes.Contains(out, []byte(terminalEvents[from.Name()])) {
			t.Errorf("the caller got %s", out)
		}
	})
}

func TestAStreamCutShortFails(t *testing.T) {
	forPairs(t, families, func(t *testing.T, from dialect.Caller, to target) {
		w := newWorld()
		w.Script(sim.Reply{Text: strings.Repeat("word ", 20)})
		whole := w.send(mustPrepare(t, hello(from, true), to), to).Body.Bytes()
		for size := 0; size < len(whole)/2; size += 37 {
			out, err := deliver(mustPrepare(t, hello(from, true), to), true, whole[:size])
			midEvent := len(out) > 0 && !bytes.HasSuffix(out, []byte("\n\n")) && !bytes.HasSuffix(out, []byte("\r\n\r\n"))
			if _, ok := errors.AsType[*dialect.Failure](err); !ok || midEvent || bytes.Contains(out, []byte(terminalEvents[from.Name()])) {
				t.Fatalf("after %d bytes: %v, %s", size, err, out)
			}
		}
	})
}

func TestFailuresInsideA200StandForAStatus(t *testing.T) {
	for _, test := range []struct {
		to      target
		body    string
		status  int
		message string
	}{
		{toResponses, sse(`{"type":"response.failed","response":{"status":"failed","error":null}}`, `{"type":"error","error":{"code":"too_many_requests","message":"slow"}}`), 429, "slow"},
		{toResponses, sse(`{"type":"response.failed","response":{"status":"failed"}}`, "[DONE]"), 502, "no reason"},
		{toResponses, `{"status":"failed","output":[],"error":{"code":"server_error","message":"oops"}}`, 500, "oops"},
		{toClaude, "event: error\n" + sse(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`), 529, "Overloaded"},
		{toGemini, sse(`{"candidates":[]}`) + "{\n \"error\": {\"code\": 503, \"message\": \"busy\"}\n}\n", 503, "busy"},
		{toGemini, `{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`, 502, "tool call"},
		{toMistral, sse(finish("error")), 502, "ended its answer"},
		{toOpenRouter, `{"error":{"code":402,"message":"no credit"}}`, 402, "no credit"},
		{toCustom, `<html><title>Sign in</title></html>`, 502, "Sign in"},
		{toCustom, sse("[DONE]"), 502, "ended before"},
		{toBedrock, `{}`, 502, "Bad Gateway"},
	} {
		from := dialect.Caller(chat)
		if test.to.codec == chat {
			from = messages
		}
		stream := strings.Contains(test.body, "data:")
		_, err := deliver(mustPrepare(t, hello(from, stream), test.to), stream, []byte(test.body))
		if f, ok := errors.AsType[*dialect.Failure](err); !ok || f.Status != test.status || !strings.Contains(f.Message, test.message) {
			t.Errorf("%s: got %v", test.body, err)
		}
	}
}

func TestAnEndlessEventOrAnswerHitsTheLimit(t *testing.T) {
	r, _ := hello(messages, true).inspect()
	for _, piece := range []string{"data: " + strings.Repeat("x", 1000), sse(chunk(`{"content":"` + strings.Repeat("x", 1000) + `"}`))} {
		x, err := dialect.NewExchange(messages, chat, r, dialect.Target{MaxAnswer: 100_000}, nil)
		for i := 0; err == nil && i < 200; i++ {
			_, err = x.Feed(nil, []byte(piece))
		}
		if err == nil || !strings.Contains(err.Error(), "limit of 100000 bytes") {
			t.Errorf("got %v", err)
		}
	}
}

func TestUsageIsSplitTheSameStreamedOrNot(t *testing.T) {
	forPairs(t, families, func(t *testing.T, from dialect.Caller, to target) {
		for _, stream := range []bool{false, true} {
			w := newWorld()
			w.Script(sim.Reply{Text: "Hi", Usage: &sim.Usage{Input: 100, CacheRead: 900, Output: 30, Reasoning: 20}})
			x, out := w.call(t, hello(from, stream), to)
			if u := x.Answer.Usage; u.Input != 100 || u.CacheRead != 900 || u.Output != 30 || !x.Answer.Metered {
				t.Errorf("got %+v", u)
			}
			if r := read(t, from.Name(), out); r.Prompt != 1000 || r.Cached != 900 || r.Output != 30 {
				t.Errorf("the caller got %s", r)
			}
		}
	})
}

func TestUsageIsAskedForButShownOnlyOnRequest(t *testing.T) {
	for _, to := range []target{toChat, toClaude} {
		x, out := newWorld().call(t, ask{from: chat, stream: true, body: `{"model":"m","stream":true,"messages":[{"role":"user","content":"Hi"}]}`}, to)
		if !x.Answer.Metered || x.Answer.Usage.Output == 0 || bytes.Contains(out, []byte(`"choices":[]`)) {
			t.Errorf("%s: %+v, %s", to, x.Answer.Usage, out)
		}
	}
}

func TestEveryClassOfUsageIsRead(t *testing.T) {
	for _, test := range []struct {
		to   target
		body string
		want dialect.Usage
	}{
		{toClaude, `{"content":[],"container":{"id":"c"},"usage":{"input_tokens":1,"output_tokens":2,"cache_creation_input_tokens":30,"inference_geo":"us",
			"cache_creation":{"ephemeral_1h_input_tokens":20},"service_tier":"priority","server_tool_use":{"web_search_requests":3}}}`,
			dialect.Usage{Input: 1, Output: 2, CacheWrite: 10, CacheWriteLong: 20, WebSearches: 3, CodeSessions: 1, ServiceTier: "priority", Geography: "us"}},
		{toResponses, `{"output":[{"type":"web_search_call","action":{"type":"search"}},{"type":"web_search_call","action":{"type":"open_page"}},{"type":"file_search_call"}],
			"service_tier":"flex","usage":{"input_tokens":10,"input_tokens_details":{"cache_write_tokens":4},"output_tokens":1,"cost_in_usd_ticks":5000000000}}`,
			dialect.Usage{Input: 6, CacheWrite: 4, Output: 1, WebSearches: 1, FileSearches: 1, ServiceTier: "flex", StatedCost: 0.5}},
		{toResponses, `{"output":[],"usage":{"input_tokens":10,"input_tokens_details":{"cache_write_tokens":4,"cache_write_tokens_details":{"ttl_12h_tokens":3}}}}`,
			dialect.Usage{Input: 6, CacheWrite: 1, CacheWriteLong: 3}},
		{toGemini, `{"candidates":[{"groundingMetadata":{"groundingChunks":[{"maps":{}}]}}],"usageMetadata":{"promptTokenCount":10,"cachedContentTokenCount":6,
			"promptTokensDetails":[{"modality":"AUDIO","tokenCount":7}],"cacheTokensDetails":[{"modality":"AUDIO","tokenCount":5}]}}`,
			dialect.Usage{Input: 4, AudioInput: 2, CacheRead: 6, AudioCacheRead: 5, WebSearches: 1}},
		{toOpenRouter, `{"choices":[],"usage":{"prompt_tokens":66,"completion_tokens":6,"total_tokens":100,"cost":0.25,
			"prompt_tokens_details":{"audio_tokens":60},"server_tool_use_details":{"web_search_requests":2}}}`,
			dialect.Usage{Input: 66, AudioInput: 60, Output: 34, Reasoning: 28, WebSearches: 2, StatedCost: 0.25}},
		{toCustom, `{"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":163}}}`, dialect.Usage{Input: 7, CacheRead: 163, Output: 1}},
		{toCustom, `{"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":9,"total_tokens":16,"citation_tokens":200,"reasoning_tokens":5000}}`, dialect.Usage{Input: 207, Output: 5009, Reasoning: 5000}},
		{toGemini, `{"candidates":[{"groundingMetadata":{"webSearchQueries":["a"],"imageSearchQueries":["b"]}}],"usageMetadata":{"promptTokenCount":10,"toolUsePromptTokenCount":5,
			"candidatesTokenCount":3,"thoughtsTokenCount":4,"candidatesTokensDetails":[{"modality":2,"tokenCount":2}],"trafficType":"ON_DEMAND_FLEX"}}`,
			dialect.Usage{Input: 15, Output: 7, Reasoning: 4, ImageOutput: 2, WebSearches: 2, ServiceTier: "flex"}},
		{toBedrock, `{"output":{},"usage":{"inputTokens":1,"outputTokens":2,"cacheWriteInputTokens":9,"cacheDetails":[{"ttl":"1h","inputTokens":5}]}}`,
			dialect.Usage{Input: 1, Output: 2, CacheWrite: 4, CacheWriteLong: 5}},
	} {
		x := mustPrepare(t, hello(chat, false), test.to)
		if _, err := x.Whole(nil, []byte(test.body)); err != nil || x.Answer.Usage != test.want {
			t.Errorf("%s: got %+v, %v", test.to, x.Answer.Usage, err)
		}
	}
}

func TestCompactionAndAdvisorsAreBilledBesideTheAnswer(t *testing.T) {
	x := mustPrepare(t, hello(messages, false), toClaude)
	_, err := x.Whole(nil, []byte(`{"content":[],"usage":{"input_tokens":1,"iterations":[{"type":"compaction","input_tokens":9},
		{"type":"message","input_tokens":1},{"type":"advisor_message","model":"opus","output_tokens":5}]}}`))
	if want := []dialect.SideUsage{{Usage: dialect.Usage{Input: 9}}, {Model: "opus", Usage: dialect.Usage{Output: 5}}}; err != nil || !slices.Equal(x.Answer.Side, want) {
		t.Errorf("got %+v, %v", x.Answer.Side, err)
	}
}

func TestAStreamThatIsRefusedBeforeAnyOutputIsWaived(t *testing.T) {
	x := mustPrepare(t, hello(chat, true), toClaude)
	_, err := x.Feed(nil, []byte(sse(`{"type":"message_start","message":{"id":"msg_1","usage":{"input_tokens":9,"output_tokens":1}}}`,
		`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"category":"cyber"}},"usage":{"output_tokens":0}}`)))
	if u := x.Answer.Usage; err != nil || !u.Waived || u.Input != 9 {
		t.Errorf("got %+v, %v", u, err)
	}
}

func TestCitationsAndImagesReachEveryCaller(t *testing.T) {
	const answer = `{"output":[{"type":"message","content":[{"type":"output_text","text":"Né ici",
		"annotations":[{"type":"url_citation","url":"https://a.example","title":"A"}]}]},{"type":"image_generation_call","result":"aW1n"}]}`
	for from, pairs := range map[dialect.Caller][]string{
		chat: {"choices.0.message.annotations.0.url_citation", `{"url":"https://a.example","title":"A","start_index":0,"end_index":6}`,
			"choices.0.message.images.0.image_url.url", `"data:image/png;base64,aW1n"`},
		messages: {"content.0.citations.0.url", `"https://a.example"`, "content.1.source.data", `"aW1n"`},
		google:   {"candidates.0.groundingMetadata.groundingChunks.0.web.uri", `"https://a.example"`, "candidates.0.content.parts.1.inlineData.data", `"aW1n"`},
	} {
		out, _ := mustPrepare(t, hello(from, false), toResponses).Whole(nil, []byte(answer))
		wantJSON(t, out, pairs...)
	}
}

func TestATranscriptKeepsEveryChoiceAndProviderSideTools(t *testing.T) {
	x := mustPrepare(t, hello(chat, true), toChat)
	_, _ = x.Feed(nil, []byte(sse(chunk(`{"content":"a"}`), `{"choices":[{"index":1,"delta":{"content":"b"},"finish_reason":"stop"}]}`, chunk(`{"content":"c"}`))))
	wantJSON(t, x.Transcript(nil), "choices.#.[message.content,finish_reason]", `[["ac",null],["b","stop"]]`)

	x = mustPrepare(t, hello(messages, true), toClaude)
	_, _ = x.Feed(nil, []byte(sse(`{"type":"content_block_start","content_block":{"type":"server_tool_use","name":"web_search","input":{}}}`,
		`{"type":"content_block_delta","delta":{"partial_json":"{\"query\": \"q\"}"}}`, `{"type":"content_block_stop"}`)))
	wantJSON(t, x.Transcript(nil), "content", `[{"type":"server_tool_use","name":"web_search","input":{"query":"q"}}]`)
}

func TestGeminiCallersGetTheFramingThatTheyAskedFor(t *testing.T) {
	chunks := []string{`{"candidates":[{"content":{"parts":[{"text":"a]"}]}}]}`, "{\"candidates\":[{\"finishReason\":\t\"STOP\"}]}"}
	for _, answer := range []string{sse(chunks...), "[" + strings.Join(chunks, ",\r\n") + "\n]"} {
		for _, array := range []bool{false, true} {
			a := hello(google, true)
			a.array = array
			x := mustPrepare(t, a, toGemini)
			out, err := deliver(x, true, []byte(answer), 3)
			if err != nil || gjson.ValidBytes(out) != array || (x.ContentType() == "application/json") != array || read(t, dialect.Gemini, out).Text != "a]" {
				t.Errorf("%v: %s", err, out)
			}
		}
	}
	a := hello(google, true)
	a.array = true
	x := mustPrepare(t, a, toChat)
	out, _ := x.Feed(x.KeepAlive(nil), []byte(sse(chunk(`{"content":"a"}`))))
	wantJSON(t, x.Fail(x.KeepAlive(out), dialect.Invalid("", "no")), "0.candidates.0.content.parts.0.text", `"a"`, "1.error.code", "400")
}

func TestADamagedBedrockFrameFailsTheStream(t *testing.T) {
	x := mustPrepare(t, hello(chat, true), toBedrock)
	frames := newWorld().send(x, toBedrock).Body.Bytes()
	frames[len(frames)-10] ^= 1
	if _, err := deliver(x, true, frames); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func TestAnAnswerNeedsNothingOfTheRequestsBytes(t *testing.T) {
	body := []byte(hello(resp, true).plus(`"tools":[` + codexTools + `]`).body)
	parsed, _ := jsondoc.Parse(body)
	r := &dialect.Request{Body: parsed}
	if err := resp.Inspect(r); err != nil {
		t.Fatal(err)
	}
	x, _ := dialect.NewExchange(resp, chat, r, dialect.Target{Model: "m"}, nil)
	clear(body)
	out, _ := deliver(x, true, []byte(sse(calling(fragment("0", "a", "mcp__git__log", "")), "[DONE]")))
	wantJSON(t, read(t, dialect.Responses, out).echo[0], "[namespace,name]", `["mcp__git__","log"]`)
}

func TestARefusalDoesNotReadAsAnAnswerWhereItCanOnlyBeText(t *testing.T) {
	for _, from := range []dialect.Caller{messages, google} {
		for stream, answer := range map[bool]string{
			true:  sse(chunk(`{"refusal":"No."}`), finish("stop"), "[DONE]"),
			false: `{"id":"c","choices":[{"message":{"content":null,"refusal":"No."},"finish_reason":"stop"}]}`,
		} {
			if got := translated(t, hello(from, stream), toChat, answer); got.Text != "No." || got.Stop != "filter" {
				t.Errorf("%s got %+v", from.Name(), got)
			}
		}
	}
}
