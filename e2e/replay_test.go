package e2e

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

// recordedUsage finds the last usage in a recorded answer, sharing nothing with Weir's readers. It
// returns input, cache reads, cache writes and output, or false if there is none.
func recordedUsage(body string) (tokens [4]int64, found bool) {
	documents := []string{body}
	if !gjson.Valid(body) {
		documents = nil
		for line := range strings.Lines(body) {
			if data, ok := strings.CutPrefix(line, "data:"); ok {
				documents = append(documents, data)
			}
		}
	}
	for _, document := range documents {
		for _, path := range []string{"x_groq.usage", "message.usage", "usage"} {
			u := gjson.Get(document, path)
			if !u.IsObject() {
				continue
			}
			found = true
			if u.Get("total_tokens").Exists() {
				tokens = openAIUsage(u)
				continue
			}
			for i, name := range []string{"input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"} {
				if u.Get(name).Type == gjson.Number {
					tokens[i] = u.Get(name).Int()
				}
			}
		}
	}
	return tokens, found
}

func openAIUsage(u gjson.Result) [4]int64 {
	total, details := u.Get("total_tokens").Int(), u.Get("prompt_tokens_details")
	prompt, read := total, cmp.Or(details.Get("cached_tokens").Int(), u.Get("num_cached_tokens").Int())
	if u.Get("prompt_tokens").Exists() {
		prompt = u.Get("prompt_tokens").Int()
	}
	fresh := prompt - read
	if fresh < 0 { // Grok on Azure counts its cache apart
		fresh = prompt
	}
	written := min(fresh, details.Get("cache_write_tokens").Int())
	// Some leave reasoning out of the completion, and it shows only in the total.
	return [4]int64{fresh - written, read, written, max(u.Get("completion_tokens").Int(), total-prompt)}
}

func TestRecordedExchangesReplayWithTheirUsageHoweverTheNetworkCutsThem(t *testing.T) {
	t.Parallel()
	for file, path := range map[string]string{
		"openai.chat": "/custom/chat/completions", "openai.embeddings": "/custom/embeddings",
		"anthropic.messages": "/anthropic/v1/messages", "openai.models": "/custom/models",
	} {
		t.Run(file, func(t *testing.T) {
			recordings, err := os.ReadFile(rig.Shared(t, "traffic/"+file+".jsonl"))
			if err != nil {
				t.Fatal(err)
			}
			w, random := rig.Config{Gateway: `retry_count: 0, shared_objects: ["*"]`}.Run(t), rand.New(rand.NewPCG(7, 7))
			var checks []func()
			for line := range strings.Lines(string(recordings)) {
				recording := gjson.Parse(line)
				for _, cuts := range []int{0, 60} {
					answer := replay(w, path, recording, cuts, random)
					checks = append(checks, func() { checkReplay(t, w, recording, answer) })
				}
			}
			for _, check := range checks {
				check()
			}
			t.Logf("%d exchanges replayed", len(checks)/2)
		})
	}
}

func replay(w *rig.Weir, path string, recording gjson.Result, cuts int, random *rand.Rand) *rig.Response {
	body := recording.Get("response.body").String()
	reply := sim.Reply{
		Status: int(recording.Get("response.status").Int()), Raw: []byte(body),
		Header: http.Header{"Content-Type": {recording.Get("response.headers.content-type").String()}},
	}
	for range cuts {
		reply.Splits = append(reply.Splits, random.IntN(len(body)+1))
	}
	slices.Sort(reply.Splits)
	respond := func(sim.Call) sim.Reply { return reply }
	if recording.Get("request.method").String() == http.MethodGet {
		w.Sim.RespondToProbes(respond)
		return w.Get(path)
	}
	w.Sim.Respond(respond)
	return w.Post(path, recording.Get("request.body").String())
}

func checkReplay(t *testing.T, w *rig.Weir, recording gjson.Result, answer *rig.Response) {
	id, body, status := recording.Get("id"), recording.Get("response.body").String(), int(recording.Get("response.status").Int())
	entry := w.Entry(answer.Header)
	if strings.Contains(recording.Get("tags").Raw, `"error"`) {
		if entry.Get("status").Int() < 400 || status != 200 && answer.Status != status {
			t.Errorf("%s: the failure %d came out as %d and was logged as %s", id, status, answer.Status, entry.Get("status"))
		}
		return
	}
	askedForUsage := gjson.Get(recording.Get("request.body").String(), "stream_options.include_usage").Bool()
	if whole := askedForUsage || !recording.Get("stream").Bool(); answer.Status != 200 || whole && strings.TrimSpace(answer.Body) != strings.TrimSpace(body) {
		t.Errorf("%s: %d %.300s", id, answer.Status, answer.Body)
	}
	want, metered := recordedUsage(body)
	var got [4]int64
	for i, name := range []string{"input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens"} {
		got[i] = entry.Get(name).Int()
	}
	if entry.Get("status").Int() != 200 || metered && want != [4]int64{} && (got != want || entry.Get("usage_estimated").Bool()) {
		t.Errorf("%s: logged %v with status %s, want %v", id, got, entry.Get("status"), want)
	}
}
