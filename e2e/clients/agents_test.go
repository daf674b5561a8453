package clients

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

// declare adds a subtest.
type declare func(name string, body func(*testing.T))

// withAgents runs each of the tests that f declares, in parallel, where agents may be started.
func withAgents(t *testing.T, f func(test declare)) {
	requirePackages(t, "agents")
	isolate(t, func() {
		f(func(name string, body func(*testing.T)) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				body(t)
			})
		})
	})
}

func TestAgentsFinishATaskWithEveryFamily(t *testing.T) {
	withAgents(t, func(test declare) {
		for _, a := range []agent{claudeCode, codex, geminiCLI} {
			for _, to := range families {
				test(a.name+" to "+to.name, func(t *testing.T) {
					w := to.serveLoop(t, a.read)
					a.run(t, w, to.id()).expectAnswer(t)
					checkLoop(t, w.Sim.Calls())
				})
			}
		}
	})
}

func TestAgentsKeepTheirDefaultModels(t *testing.T) {
	// For its default model Codex declares a free-text tool, which other families get as a function.
	const script = `text(await tools.exec_command({cmd: "cat forecast.txt", login: false}))`
	freeText := sim.ToolCall{Name: "exec", Arguments: script}
	function := sim.ToolCall{Name: "exec", Arguments: fmt.Sprintf(`{"input":%q}`, script)}
	move := func(prefix string, to target) string {
		return fmt.Sprintf("{conditions: [{field: model, op: prefix, value: %s}], actions: {provider: %s, model: %s}}", prefix, to.provider, to.model)
	}

	withAgents(t, func(test declare) {
		for _, tt := range []struct {
			agent
			to   target
			call sim.ToolCall
			rule string
		}{
			{claudeCode, toAnthropic, claudeCode.read, ""},
			{claudeCode, toResponses, claudeCode.read, move("claude-", toResponses)},
			{codex, toOpenAI, freeText, ""},
			{codex, toAnthropic, function, move("gpt-", toAnthropic)},
			{geminiCLI, toGemini, geminiCLI.read, ""},
			{geminiCLI, toAnthropic, geminiCLI.read, move("gemini-", toAnthropic)},
		} {
			test(tt.name+" to "+tt.to.name, func(t *testing.T) {
				w := tt.to.serveLoop(t, tt.call, tt.rule)
				tt.run(t, w, "").expectAnswer(t)
				checkAccepted(t, w.Sim.Calls())
				checkLoop(t, slices.DeleteFunc(w.Sim.Calls(), isSideCall))
			})
		}
	})
}

func TestAgentsRecogniseAnotherProvidersPromptThatIsTooLong(t *testing.T) {
	tooLong := sim.Reply{Fault: sim.ContextTooLong}
	withAgents(t, func(test declare) {
		test("claude code compacts and goes on", func(t *testing.T) {
			w := toOpenAI.start(t, rig.Config{})
			w.Sim.Script(sim.Reply{ToolCalls: []sim.ToolCall{claudeCode.read}}, tooLong)
			w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Text: answer} })
			claudeCode.run(t, w, toOpenAI.id()).expectAnswer(t)
			if calls := w.Sim.Calls(); !strings.Contains(calls[2].UserText, "summary") || len(calls[len(calls)-1].ToolResults) > 0 {
				t.Errorf("the history was not summarised: %.300s", calls[2].UserText)
			}
		})
		for name, delay := range map[string]time.Duration{"at once": 0, "after a keep-alive": time.Second} {
			test("codex says so "+name, func(t *testing.T) {
				w, reply := toAnthropic.start(t, rig.Config{Gateway: "keepalive_ms: 500"}), tooLong
				reply.Delay = delay
				w.Sim.Script(reply)
				codex.run(t, w, toAnthropic.id()).expectFailure(t, "ran out of room in the model's context window")
			})
		}
	})
}

func TestGeminiCLIReportsARefusalAfterAKeepAlive(t *testing.T) {
	requirePackages(t, "agents")
	isolate(t, func() {
		w := toAnthropic.start(t, rig.Config{Gateway: "keepalive_ms: 500"})
		w.Sim.Respond(func(sim.Call) sim.Reply { return sim.Reply{Fault: sim.ContextTooLong, Delay: 750 * time.Millisecond} })
		geminiCLI.run(t, w, toAnthropic.id()).expectFailure(t, "prompt is too long")
	})
}

func TestCodexCountsKeepAlivesAsActivity(t *testing.T) {
	waitOut := func(t *testing.T, gateway string) outcome {
		w := toAnthropic.start(t, rig.Config{Gateway: gateway})
		w.Sim.Script(sim.Reply{Text: answer, Delay: 3 * time.Second})
		return codex.run(t, w, toAnthropic.id(),
			"-c", "model_providers.weir.stream_idle_timeout_ms=1000", "-c", "model_providers.weir.stream_max_retries=0")
	}
	withAgents(t, func(test declare) {
		test("often enough", func(t *testing.T) { waitOut(t, "keepalive_ms: 50").expectAnswer(t) })
		test("too seldom", func(t *testing.T) { waitOut(t, "keepalive_ms: 1500").expectFailure(t, "idle timeout") })
	})
}

func TestAgentsOwnKindsOfToolSurviveTranslation(t *testing.T) {
	withAgents(t, func(test declare) {
		test("claude code loads a deferred tool", func(t *testing.T) {
			w := toGemini.serveLoop(t, sim.ToolCall{Name: "ToolSearch", Arguments: `{"query":"select:NotebookEdit"}`})
			claudeCode.run(t, w, toGemini.id()).expectAnswer(t)
			if calls := w.Sim.Calls(); slices.Contains(calls[0].Tools, "NotebookEdit") || !slices.Contains(calls[1].Tools, "NotebookEdit") {
				t.Errorf("the tools were %q, and then %q", calls[0].Tools, calls[1].Tools)
			}
		})
		test("codex runs a tool in a namespace", func(t *testing.T) {
			w := toBedrock.serveLoop(t, sim.ToolCall{Name: "goals__get_goal"})
			codex.run(t, w, toBedrock.id()).expectAnswer(t)
			if result := w.Sim.Calls()[1].ToolResults[0]; !strings.Contains(result.Content, `"goal":null`) {
				t.Errorf("the result is %+v", result)
			}
		})
	})
}
