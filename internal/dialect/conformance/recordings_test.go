package conformance

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/sim"
	"github.com/weir-gateway/weir/internal/sim/recorded"
)

// recordedAPIs are in the order of families.
var recordedAPIs = []string{"openai.chat", "openai.responses", "anthropic.messages", "gemini.generate", "bedrock.converse"}

func TestRecordedAnswersReadTheSameInEveryDialect(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i, api := range recordedAPIs {
		all := recorded.Of(t, api)
		for _, r := range all {
			t.Run(r.ID, func(t *testing.T) {
				for _, from := range callers {
					checkRecordedAnswer(t, r, from, families[i], 1+random.IntN(7), 1+random.IntN(900))
				}
			})
		}
		t.Logf("%s: %d answers", api, len(all))
	}
}

func checkRecordedAnswer(t *testing.T, r recorded.Exchange, from dialect.Caller, to target, cuts ...int) {
	if r.Response.Status != http.StatusOK {
		checkRecordedError(t, r)
		return
	}
	a, want := hello(from, r.Stream), read(t, to.codec.Name(), r.Answer())
	a.array = strings.HasPrefix(r.Response.Body, "[")
	x := mustPrepare(t, a, to)
	out, err := deliver(x, r.Stream, r.Answer(), cuts...)
	if want.Failed {
		if f, ok := errors.AsType[*dialect.Failure](err); !ok || f.Status != http.StatusBadRequest || read(t, from.Name(), out).Failed {
			t.Errorf("%s: got %v, and the error event must not be relayed", from.Name(), err)
		}
		return
	}
	if err != nil {
		t.Fatalf("%s: %v", from.Name(), err)
	}
	if x.Native && !bytes.Equal(out, r.Answer()) {
		t.Errorf("the native answer changed to %s", out)
	}
	for what, body := range map[string][]byte{"answer": out, "transcript": x.Transcript(nil)} {
		got, joined := read(t, from.Name(), body), strings.NewReplacer("\n\n", "").Replace
		if !x.Native && len(got.Text) > len(want.Text) && joined(got.Text) == joined(want.Text) {
			got.Text = want.Text // a translation may add paragraph breaks
		}
		if !got.same(want) {
			t.Errorf("%s %s:\ngot  %s\nwant %s", from.Name(), what, got, want)
		}
	}
	if u := x.Answer.Usage; u.Prompt() != want.Prompt || u.CacheRead != want.Cached || u.Output != want.Output || x.Answer.Metered != (want.Prompt+want.Output > 0) {
		t.Errorf("usage is %+v, metered %v, want %s", u, x.Answer.Metered, want)
	}
}

func checkRecordedError(t *testing.T, r recorded.Exchange) {
	f := dialect.ReadFailure(r.Response.Status, r.Answer())
	want := first(gjson.Parse(r.Response.Body), "error.message", "0.error.message", "message", "Message", "detail", "error").Str
	if f.Status != r.Response.Status || f.Message != want {
		t.Errorf("got %d %q, want %q", f.Status, f.Message, want)
	}
}

func askAs(r recorded.Exchange, from dialect.Caller, operation dialect.Operation) ask {
	_, method, _ := strings.Cut(r.Request.Path, ":")
	return ask{from: from, operation: operation, body: r.Request.Body, stream: r.Stream, method: method}
}

func TestRecordedRequestsAreAcceptedOrRefusedByName(t *testing.T) {
	w := newWorld()
	w.Server = sim.New(sim.Options{Keep: 1, ForeignSignatures: true})
	for i, from := range callers {
		all := recorded.Of(t, recordedAPIs[i])
		for _, to := range targets {
			if to.codec.Name() != from.Name() {
				checkRecordedRequests(t, w, all, from, dialect.Generate, to)
			}
		}
	}
	for api, from := range map[string]dialect.Caller{"openai.count_tokens": resp, "anthropic.count_tokens": messages, "gemini.count_tokens": google} {
		for _, to := range []target{toResponses, toClaude, toGemini, toBedrock, toVertex, toVertexClaude} {
			if to.codec.Name() != from.Name() || to.vendor == "vertex" && from == google {
				checkRecordedRequests(t, w, recorded.Of(t, api), from, dialect.Count, to)
			}
		}
	}
	checkRecordedRequests(t, w, recorded.Of(t, "openai.embeddings"), chat, dialect.Embed, toGemini.with("gemini-embedding-001"))
	checkRecordedRequests(t, w, recorded.Of(t, "openai.embeddings"), chat, dialect.Embed, toVertex.with("text-embedding-005"))
	checkRecordedRequests(t, w, recorded.Of(t, "gemini.embeddings"), google, dialect.Embed, toChat.with("text-embedding-3-small"))
}

func checkRecordedRequests(t *testing.T, w *world, all []recorded.Exchange, from dialect.Caller, operation dialect.Operation, to target) {
	accepted, faulty, refused := 0, 0, map[string]int{}
	for _, r := range all {
		x, err := w.prepare(askAs(r, from, operation), to)
		if e, ok := errors.AsType[*dialect.Error](err); ok && (e.Code == dialect.CodeUnsupported || e.Code == dialect.CodeNoSearch) && e.Param != "" {
			refused[e.Param]++
			continue
		}
		if err == nil {
			if answer := w.send(x, to); answer.Code != http.StatusOK {
				err = errors.New(answer.Body.String())
			}
		}
		switch {
		case err == nil:
			accepted++
		case r.Response.Status == http.StatusBadRequest, slices.Contains(r.Tags, "placeholder"), strings.HasSuffix(r.Request.Path, ":predict"):
			faulty++ // its own provider refused it too, or it is not what a caller can send
		default:
			t.Errorf("%s to %s: %.400v", r.ID, to, err)
		}
	}
	t.Logf("%s %s to %s: %d accepted, %d refused by name, %d faulty", from.Name(), []string{"requests", "counts", "embeddings"}[operation], to,
		accepted, len(all)-accepted-faulty, faulty)
	if slices.Contains(families, to) && operation == dialect.Generate {
		t.Logf("  refused: %v", refused)
	}
}

func TestRecordedRequestsGoToTheirOwnProviderUnchanged(t *testing.T) {
	for i, from := range callers {
		for _, r := range recorded.Of(t, recordedAPIs[i]) {
			body := gjson.Parse(r.Request.Body)
			to := target{codec: families[i].codec, vendor: r.Provider, model: cmp.Or(body.Get("model").Str, "m")}
			w := world{notes: map[string]dialect.Note{}}
			for _, id := range body.Get("input.#.id").Array() {
				w.notes[id.Str] = dialect.Note{Object: true} // as the answer that it replays would have left
			}
			x, err := w.prepare(askAs(r, from, dialect.Generate), to)
			if err != nil {
				t.Errorf("%s: %v", r.ID, err)
				continue
			}
			got := strings.Replace(string(x.Body), `,"stream_options":{"include_usage":true}}`, "}", 1)
			if want := strings.TrimSpace(r.Request.Body); got != want && string(x.Body) != want {
				t.Errorf("%s became %s", r.ID, x.Body)
			}
		}
	}
}

func TestRecordedCountsReadTheSameInEveryDialect(t *testing.T) {
	const paths = "[input_tokens,totalTokens,inputTokens].0"
	for api, to := range map[string]target{
		"openai.count_tokens": toResponses, "anthropic.count_tokens": toClaude, "gemini.count_tokens": toGemini, "bedrock.count_tokens": toBedrock,
	} {
		for _, r := range recorded.Of(t, api) {
			if r.Response.Status != http.StatusOK {
				checkRecordedError(t, r)
				continue
			}
			for _, from := range callers {
				a := hello(from, false)
				a.operation = dialect.Count
				out, _ := mustPrepare(t, a, to).Whole(nil, r.Answer())
				wantJSON(t, out, paths, gjson.Get(r.Response.Body, paths).Raw)
			}
		}
	}
}

func TestRecordedEmbeddingsReadTheSameInBothDialects(t *testing.T) {
	for api, to := range map[string]target{"openai.embeddings": toChat, "gemini.embeddings": toGemini} {
		for _, r := range recorded.Of(t, api) {
			if r.Response.Status != http.StatusOK {
				checkRecordedError(t, r)
				continue
			}
			want := vectorsIn(t, r.Answer())
			for _, a := range embeddingAsks(len(want)) {
				out, err := mustPrepare(t, a, to).Whole(nil, r.Answer())
				if err != nil || len(want) == 0 || !slices.EqualFunc(vectorsIn(t, out), want, slices.Equal) {
					t.Errorf("%s for %s: %v %.200s", r.ID, a.body, err, out)
				}
			}
		}
	}
}

func TestRecordedModelListsAreRead(t *testing.T) {
	for api, codec := range map[string]dialect.Provider{"openai.models": chat, "gemini.models": google} {
		for _, r := range recorded.Of(t, api) {
			body, _ := jsondoc.Parse(r.Answer())
			models, _ := codec.ReadModels(body)
			want := first(gjson.Parse(r.Response.Body), "data.#.id", "models.#.name").Array()
			if len(want) == 0 || !slices.EqualFunc(models, want, func(m dialect.ModelInfo, id gjson.Result) bool {
				return m.ID == strings.TrimPrefix(id.Str, "models/")
			}) {
				t.Errorf("%s: got %v", r.ID, models)
			}
		}
	}
}
