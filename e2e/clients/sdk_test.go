package clients

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

// An sdk is a vendor's Go SDK, used as its own documentation has it.
type sdk struct {
	name string
	home target
	// converse asks the question with reasoning on, runs the tools that are called, and returns the
	// first answer that calls none.
	converse func(context.Context, settings) (string, error)
	// code reads the stable code from the SDK's own type of error.
	code   func(error) string
	models func(context.Context, settings) ([]string, error)
	embed  func(context.Context, settings) (dimensions int, err error) // nil if the API has no embeddings
}

// settings are all that a program changes to use Weir, and whether it streams.
type settings struct {
	url, token, model string
	stream            bool
}

var sdks = []sdk{
	{"chat", toOpenAI, chatConverse, openAICode, openAIModels, openAIEmbed},
	{"responses", toOpenAI, responsesConverse, openAICode, openAIModels, openAIEmbed},
	{"anthropic", toAnthropic, anthropicConverse, anthropicCode, anthropicModels, nil},
	{"google", toGemini, googleConverse, googleCode, googleModels, googleEmbed},
}

const dimensions = 8

var weatherSchema = map[string]any{"type": "object", "properties": map[string]any{"city": map[string]any{"type": "string"}}}

func weather(arguments string) string { return "Sunny in " + gjson.Get(arguments, "city").Str }

// atHome runs f for each SDK, with a Weir that serves the SDK's own vendor on that vendor's path.
func atHome(t *testing.T, config rig.Config, f func(*testing.T, sdk, *rig.Weir, settings)) {
	t.Parallel()
	for _, sdk := range sdks {
		t.Run(sdk.name, func(t *testing.T) {
			w := sdk.home.start(t, config)
			f(t, sdk, w, settings{url: w.URL + rig.Gateway + "/" + sdk.home.provider, token: rig.Token, model: sdk.home.model})
		})
	}
}

func streamedAndNot(t *testing.T, s settings, f func(*testing.T, settings)) {
	t.Run("plain", func(t *testing.T) { f(t, s) })
	s.stream = true
	t.Run("streamed", func(t *testing.T) { f(t, s) })
}

func TestGoSDKsReachTheirOwnVendor(t *testing.T) {
	atHome(t, rig.Config{}, func(t *testing.T, sdk sdk, w *rig.Weir, s settings) {
		streamedAndNot(t, s, func(t *testing.T, s settings) {
			if text, err := sdk.converse(t.Context(), s); err != nil || !strings.HasSuffix(text, "You said: "+question) {
				t.Errorf("got %q, %v", text, err)
			}
		})
		if sdk.embed != nil {
			s.model = map[target]string{toOpenAI: "text-embedding-3-small", toGemini: "gemini-embedding-001"}[sdk.home]
			if n, err := sdk.embed(t.Context(), s); err != nil || n != dimensions {
				t.Errorf("embedding: %d dimensions, %v", n, err)
			}
		}
		checkAccepted(t, w.Sim.Requests())
	})
}

func TestGoSDKsListModels(t *testing.T) {
	atHome(t, rig.Config{}, func(t *testing.T, sdk sdk, w *rig.Weir, s settings) {
		own, err := sdk.models(t.Context(), s)
		if err != nil || len(own) == 0 {
			t.Fatalf("on the vendor's path: %q, %v", own, err)
		}
		s.url = compat(w)
		if all, err := sdk.models(t.Context(), s); err != nil || !slices.Contains(all, sdk.home.provider+"/"+own[0]) {
			t.Errorf("on compat: %q, %v", all, err)
		}
		checkAccepted(t, w.Sim.Requests())
	})
}

func TestGoSDKsRaiseErrorsWithTheStableCode(t *testing.T) {
	config := rig.Config{Token: `models: ["gpt-*", "claude-*", "gemini-*"]`}
	atHome(t, config, func(t *testing.T, sdk sdk, w *rig.Weir, s settings) {
		expect := func(t *testing.T, s settings, code string) {
			t.Helper()
			if _, err := sdk.converse(t.Context(), s); sdk.code(err) != code {
				t.Errorf("want %s, got %q from %T: %[3]v", code, sdk.code(err), err)
			}
		}
		streamedAndNot(t, s, func(t *testing.T, s settings) {
			expect(t, settings{s.url, "wrong", s.model, s.stream}, "unauthorized")
			expect(t, settings{s.url, s.token, "other", s.stream}, "forbidden")
			expect(t, settings{compat(w), rig.Token2, "mistral/m", s.stream}, "provider_key_missing")
		})
		s.stream = true
		for name, reply := range map[string]sim.Reply{
			"fault in a stream": {Text: answer, Fault: sim.ServerError, FaultAfter: 2},
			"cut stream":        {Text: strings.Repeat("word ", 30), CutAfter: 20},
		} {
			t.Run(name, func(t *testing.T) {
				w.Sim.Script(reply)
				expect(t, s, "provider_error")
			})
		}
	})
}

func TestGoSDKsFinishAToolLoopWithEveryProvider(t *testing.T) {
	t.Parallel()
	for _, to := range targets {
		t.Run(to.name, func(t *testing.T) {
			t.Parallel()
			w := to.serveLoop(t, weatherCall)
			for _, sdk := range sdks {
				t.Run(sdk.name, func(t *testing.T) {
					streamedAndNot(t, settings{url: compat(w), token: rig.Token, model: to.id()}, func(t *testing.T, s settings) {
						earlier := len(w.Sim.Calls())
						text, err := sdk.converse(t.Context(), s)
						if sdk.name == "chat" && to.provider == "mistral" && strings.Contains(text, answer) {
							text = answer // chat is relayed untranslated, and Mistral puts its reasoning into the content
						}
						if err != nil || text != answer {
							t.Fatalf("got %q, %v", text, err)
						}
						checkLoop(t, w.Sim.Calls()[earlier:])
					})
				})
			}
		})
	}
}
