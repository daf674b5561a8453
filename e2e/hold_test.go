package e2e

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

var couldCost = regexp.MustCompile(`could cost up to ([\d.]+) USD`)

// costsNoMoreThanItsHold learns a request's hold from a refusal, and then has it answered with reply.
func costsNoMoreThanItsHold(t *testing.T, config rig.Config, reply sim.Reply, path, body string, headers ...string) {
	t.Helper()
	config.Token = "budget_usd: 0.000000001"
	w := config.Run(t)
	refused := w.Post(path, body, headers...).Refused(429, "quota_exceeded", "could cost")
	hold, _ := strconv.ParseFloat(couldCost.FindStringSubmatch(refused.Body)[1], 64)
	w.Sim.Script(reply)
	entry := w.Entry(w.Post(path, body, append(rig.Bearer(rig.Token2), headers...)...).Expect(200).Header)
	if cost := entry.Get("cost_usd").Float(); cost == 0 || cost > hold {
		t.Errorf("it cost %v USD, and its hold is %v", cost, hold)
	}
}

func asking(model, text, more string) string {
	return fmt.Sprintf(`{"model":%q,"messages":[{"role":"user","content":"%s"}],%s}`, model, text, more)
}

func TestAnEstimateIsNoMoreThanWasHeld(t *testing.T) {
	t.Parallel()
	// A word is a token or two, and takes 37 bytes as Python writes it.
	body := asking("gpt-4o", strings.Repeat(`\u043f\u0440\u0438\u0432\u0435\u0442 `, 5000), `"max_tokens":20`)
	w := rig.Config{Gateway: "budget_usd: 0.05"}.Run(t)
	w.Sim.Script(sim.Reply{NoUsage: true})
	w.Entry(w.Post(chatPath, body).Expect(200).Header).Has("usage_estimated", true)
	if spent := w.Spend().Get("spent_usd").Float(); spent == 0 || spent > 0.05 {
		t.Errorf("%v USD of 0.05 are spent", spent)
	}
}

func TestAContextThatAFlagWidensIsHeldInFull(t *testing.T) {
	t.Parallel()
	body := asking("claude-sonnet-4-5", strings.Repeat("word ", 300_000), `"max_tokens":200`)
	reply := sim.Reply{Usage: &sim.Usage{Input: 300_000, Output: 200}}
	costsNoMoreThanItsHold(t, rig.Config{}, reply, "/anthropic/messages", body, "Anthropic-Beta", "context-1m-2025-08-07")
}
