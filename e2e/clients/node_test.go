package clients

import (
	"path/filepath"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

// A nodeSDK is a script in node/, the API that it is to use, and a provider of another family.
type nodeSDK struct {
	script, api string
	to          target
}

var nodeSDKs = []nodeSDK{
	{"openai", "chat", toAnthropic},
	{"openai", "responses", toGemini},
	{"anthropic", "messages", toResponses},
	{"google", "gemini", toAnthropic},
	{"vercel", "openai", toAnthropic},
	{"vercel", "anthropic", toGemini},
	{"vercel", "google", toBedrock},
}

func (n nodeSDK) run(t *testing.T, w *rig.Weir, mode string) outcome {
	t.Helper()
	env := []string{"WEIR_URL=" + compat(w), "WEIR_TOKEN=" + rig.Token, "WEIR_MODEL=" + n.to.id()}
	return runNode(t, t.TempDir(), env, filepath.Join("node", n.script+".js"), mode, n.api)
}

func forNodeSDKs(t *testing.T, f func(*testing.T, nodeSDK)) {
	requirePackages(t, "node")
	t.Parallel()
	for _, n := range nodeSDKs {
		t.Run(n.script+" "+n.api, func(t *testing.T) {
			t.Parallel()
			f(t, n)
		})
	}
}

func TestNodeSDKsFinishAToolLoopWithAnotherFamily(t *testing.T) {
	forNodeSDKs(t, func(t *testing.T, n nodeSDK) {
		w := n.to.serveLoop(t, weatherCall)
		for _, mode := range []string{"plain", "streamed"} {
			earlier := len(w.Sim.Calls())
			n.run(t, w, mode).expectAnswer(t)
			checkLoop(t, w.Sim.Calls()[earlier:])
		}
	})
}

func TestNodeSDKsRaiseAFaultInAStream(t *testing.T) {
	forNodeSDKs(t, func(t *testing.T, n nodeSDK) {
		w := n.to.start(t, rig.Config{})
		w.Sim.Script(sim.Reply{Text: answer, Fault: sim.ServerError, FaultAfter: 2})
		n.run(t, w, "streamed").expectFailure(t, " failed: ")
	})
}
