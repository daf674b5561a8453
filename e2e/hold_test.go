package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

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
