package keys

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

// answering returns a responder that gives each reply to the reads whose path ends in its key.
func answering(replies map[string]sim.Reply) func(sim.Call) sim.Reply {
	return func(c sim.Call) sim.Reply {
		for end, reply := range replies {
			if strings.HasSuffix(c.Path, end) {
				return reply
			}
		}
		return sim.Reply{}
	}
}

func document(format string, args ...any) sim.Reply {
	return sim.Reply{Status: 200, Raw: fmt.Appendf(nil, format, args...)}
}

func TestBedrocksFreeReadsNameTheModelsThatAKeyCannotCall(t *testing.T) {
	t.Parallel()
	const models = "models: [plain, needs-profile, eu.needs-profile, barred, eu.barred, eu.mistyped, eu.hidden, 'arn:aws:bedrock:eu-central-1:1:provisioned-model/x']"
	w := rig.New(t, rig.Options{Config: rig.Config{Credentials: rig.Credential("bedrock", models+", binding: {region: eu-central-1}")}.String()})
	w.Sim.RespondToProbes(answering(map[string]sim.Reply{
		"/foundation-models": document(`{"modelSummaries":[{"modelId":"plain","inferenceTypesSupported":["ON_DEMAND"]},` +
			`{"modelId":"barred","inferenceTypesSupported":["ON_DEMAND"]},{"modelId":"needs-profile","inferenceTypesSupported":["INFERENCE_PROFILE"]}]}`),
		"availability/barred":  document(`{"authorizationStatus":"NOT_AUTHORIZED"}`),
		"profiles/eu.mistyped": {Fault: sim.ModelNotFound},
		"profiles/eu.hidden":   {Fault: sim.PermissionDenied},
	}))
	w.Start()
	first(t, w).do("GET", "/matrix").Has("state", "verified", "confidence", "shallow", `warnings.#(code=="model_not_listed").code`, "model_not_listed",
		"unlisted_models", `["needs-profile","barred","eu.barred","eu.mistyped"]`)
}

func TestAnInferenceProfileIsInTheEUOnlyIfAllItsRegionsAre(t *testing.T) {
	t.Parallel()
	const own = "arn:aws:bedrock:eu-central-1:1:application-inference-profile/"
	profile := func(region string) sim.Reply {
		return document(`{"models":[{"modelArn":"arn:aws:bedrock:%s::foundation-model/m"},{"modelArn":"arn:aws:bedrock:eu-west-1::foundation-model/m"}]}`, region)
	}
	more := fmt.Sprintf("zone: eu, binding: {region: eu-central-1}, models: ['%[1]sparis', '%[1]slondon', '%[1]sworld']", own)
	w := rig.New(t, rig.Options{Config: rig.Config{Gateway: "residency: eu", Credentials: rig.Credential("bedrock", more)}.String()})
	w.Sim.RespondToProbes(answering(map[string]sim.Reply{"/paris": profile("eu-west-3"), "/london": profile("eu-west-2"), "/world": profile("")}))
	w.Start()
	for range 2 {
		w.Chat(own + "paris").Expect(200)
		w.Chat(own+"london").Refused(403, "data_residency_blocked", "non-eu")
		w.Chat(own+"world").Refused(403, "data_residency_blocked", "global")

		w.Sim.RespondToProbes(failing(sim.PermissionDenied, func(c sim.Call) bool { return strings.Contains(c.Path, own) }))
		first(t, w).recheck() // what was read stays
	}
}

func TestAKeyMustBeRotatedByTheExpiryThatOpenRouterTells(t *testing.T) {
	t.Parallel()
	w := rig.Config{Credentials: rig.Credential("openrouter", "max_age_sec: 7200")}.Run(t)
	k := first(t, w)
	byAge := k.get().Get("rotate_by").String()
	expiring := func(in time.Duration) string {
		at := time.Now().Add(in).UTC().Format(time.RFC3339)
		w.Sim.RespondToProbes(answering(map[string]sim.Reply{"/key": document(`{"data":{"expires_at":%q}}`, at)}))
		return at
	}
	sooner := expiring(time.Hour)
	k.recheck().Has("state", "verified", "rotate_by", sooner)
	expiring(-time.Hour)
	k.recheck().Has("state", "rotation_required")
	w.Chat("some/model").Refused(424, "provider_key_missing", "has expired")
	expiring(3 * time.Hour)
	k.recheck().Has("state", "verified", "rotate_by", byAge)
}

func TestABaseURLWithoutItsVersionGetsAWarning(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t, loopback...)
	for _, test := range []struct{ provider, alias, base, warnings string }{
		{"custom", "bare", "/compatible", `["nothing_at_base_url"]`},
		{"openai", "bare", "/openai", `["nothing_at_base_url"]`},
		{"custom", "whole", "/compatible/v1", "[]"},
	} {
		k := key{t, w, "/credentials/" + submit(w, test.provider, test.alias, test.base, newKey, "").Expect(201).ID()}
		k.await("state", "verified")
		k.do("GET", "/matrix").Has(`warnings.#(code=="nothing_at_base_url")#.code`, test.warnings)
	}
}
