package clients

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A target is a model that reasons, and one way to reach it.
type target struct {
	name, provider, model string
	base                  string // at the simulator
	secret                string // an API key unless set
	more                  string // further members of the credential
}

var (
	toOpenAI    = target{name: "openai", provider: "openai", model: "gpt-5.4", base: "/openai/v1"}
	toResponses = target{name: "openai responses", provider: "openai", model: "gpt-5.4", base: "/openai/v1", more: "api: responses"}
	toAnthropic = target{name: "anthropic", provider: "anthropic", model: "claude-sonnet-4-6", base: "/anthropic/v1"}
	toGemini    = target{name: "gemini", provider: "gemini", model: "gemini-3-flash-preview", base: "/gemini/v1beta"}
	toBedrock   = target{
		name: "bedrock sigv4", provider: "bedrock", model: "eu.anthropic.claude-sonnet-4-5-20250929-v1:0", base: "/bedrock",
		secret: sim.AWSAccessKeyID + ":" + sim.AWSSecretAccessKey, more: "binding: {region: eu-central-1}",
	}

	// families has a target for each dialect that providers speak, and targets adds every other way in.
	families = []target{toOpenAI, toResponses, toAnthropic, toGemini, toBedrock}
	targets  = slices.Concat(families, []target{
		{name: "bedrock api key", provider: "bedrock", model: toBedrock.model, base: "/bedrock"},
		{name: "vertex", provider: "vertex", model: "gemini-2.5-pro", base: "/vertex/v1", secret: "${SERVICE_ACCOUNT}"},
		{name: "vertex claude", provider: "vertex", model: "claude-opus-4-6", base: "/vertex/v1", secret: "${SERVICE_ACCOUNT}"},
		{name: "azure v1", provider: "azure", model: "gpt-5.4", base: "/azure"},
		{name: "azure deployments", provider: "azure", model: "gpt-5.4", base: "/azure", more: "binding: {api_version: 2025-04-01-preview}"},
		{name: "mistral", provider: "mistral", model: "mistral-small-latest", base: "/mistral/v1"},
		{name: "custom", provider: "custom", model: "qwen3-32b", base: "/compatible/v1"},
	})
)

// id is the model's name on the compat path.
func (to target) id() string { return to.provider + "/" + to.model }

// start runs a Weir whose only credential is the target's.
func (to target) start(t *testing.T, config rig.Config) *rig.Weir {
	t.Helper()
	config.Credentials = fmt.Sprintf(`{provider: %s, secret: %q, base_url: "${SIM}%s", %s}`, to.provider, cmp.Or(to.secret, "${KEY}"), to.base, to.more)
	w := rig.New(t, rig.Options{Config: config.String(), Sim: sim.Options{Keys: []string{rig.Key}}})
	if to.provider == "vertex" {
		w.Env = []string{"SERVICE_ACCOUNT=" + string(w.Sim.ServiceAccount(w.SimURL))}
	}
	w.Start()
	return w
}

func compat(w *rig.Weir) string { return w.URL + rig.Gateway + "/compat" }

// The tool loop of every SDK: its tool answers with the weather in the city that it is given.
const (
	question = "What is the weather in Köln?"
	forecast = "Sunny in Köln"
	answer   = "Leave the umbrella at home."
)

var weatherCall = sim.ToolCall{Name: "weather", Arguments: `{"city":"Köln"}`}

// serveLoop starts a Weir whose model makes one tool call, and answers once it has the result. Its
// streams are slow enough to get keep-alives before and between their events.
func (to target) serveLoop(t *testing.T, call sim.ToolCall, rules ...string) *rig.Weir {
	t.Helper()
	w := to.start(t, rig.Config{Gateway: "keepalive_ms: 10", Rules: strings.Join(rules, ",")})
	w.Sim.Respond(func(c sim.Call) sim.Reply {
		if isSideCall(c) {
			return sim.Reply{}
		}
		if len(c.ToolResults) > 0 {
			return sim.Reply{Text: answer}
		}
		return sim.Reply{Text: "Looking.", ToolCalls: []sim.ToolCall{call}, Delay: 25 * time.Millisecond, Pace: 15 * time.Millisecond}
	})
	return w
}

// isSideCall tells what an agent asks for itself, such as a title, from the turns of its task.
func isSideCall(c sim.Call) bool { return len(c.Tools) == 0 }

// checkLoop expects calls to be the two turns of serveLoop, with reasoning, and the tool to have
// found the forecast.
func checkLoop(t *testing.T, calls []sim.Call) {
	t.Helper()
	checkAccepted(t, calls)
	if len(calls) != 2 {
		t.Fatalf("the provider got %d calls, want 2", len(calls))
	}
	second := calls[1]
	if results := second.ToolResults; len(results) != 1 || !strings.Contains(results[0].Content, forecast) {
		t.Errorf("the tool's results are %+v", results)
	} else if !slices.Contains(second.Tools, results[0].Name) {
		t.Errorf("%s is not among the declared tools, %q", results[0].Name, second.Tools)
	}
	signs := !strings.HasSuffix(second.Path, "/chat/completions")
	if signs && (!second.Thinking || second.Signatures == 0) {
		t.Errorf("reasoning is %t, and %d signatures came back, in %.3000s", second.Thinking, second.Signatures, second.Body)
	}
}

// checkAccepted expects the provider to have served each call, and to have seen no token of Weir's.
func checkAccepted(t *testing.T, calls []sim.Call) {
	t.Helper()
	for _, c := range calls {
		if c.Status != http.StatusOK {
			t.Errorf("%s got %d: %s", c.Path, c.Status, c.Refusal)
		}
		if strings.Contains(fmt.Sprint(c.Header, c.Query, string(c.Body)), rig.Token) {
			t.Errorf("%s was sent Weir's token", c.Path)
		}
	}
}
