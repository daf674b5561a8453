package keys

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

func lastKey(w *rig.Weir, headers ...string) string {
	w.Chat("custom/m", headers...).Expect(200)
	calls := w.Sim.Calls()
	for i := len(calls) - 1; ; i-- {
		if !isProbe(calls[i]) {
			return calls[i].Key
		}
	}
}

func TestRotationsUnderLoadFailNoRequest(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		w := prepare(t, database, consent)
		w.Start()
		k := first(t, w)
		var calls atomic.Int64
		var done atomic.Bool
		var load sync.WaitGroup
		defer load.Wait()
		defer done.Store(true)
		for i := range 4 {
			load.Go(func() {
				for !done.Load() {
					if r := chat(w, "custom/m", fmt.Sprintf(`"stream":%t`, i%2 == 0)); r.Status != 200 {
						t.Errorf("a call got %d: %s", r.Status, r.Body)
						return
					}
					calls.Add(1)
				}
			})
		}
		for version := 2; version <= 6; version++ {
			k.rotate(fmt.Sprint(newKey, version), "").Expect(201)
			k.await("active_version", version, fmt.Sprintf("versions.%d.state", version-2), "revoked")
		}
		done.Store(true)
		load.Wait()
		if got := lastKey(w); got != newKey+"6" || calls.Load() == 0 {
			t.Errorf("after %d calls the provider is given %s", calls.Load(), got)
		}
		t.Logf("%d calls during 5 rotations", calls.Load())
		k.do("GET", "/matrix?version=5").Has("vault_ref", "")
		w.MustNotHold("key-marker")
	})
}

func TestARegressionWaitsForAcceptanceAndABadKeyNeverTakesOver(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", consent)
	w.Start()
	k := first(t, w)
	w.Sim.Respond(failing(sim.PermissionDenied, func(c sim.Call) bool { return c.Key == newKey && len(c.Tools) > 0 }))
	w.Sim.RespondToProbes(failing(sim.BadKey, func(c sim.Call) bool { return c.Key == "mistyped-key" }))

	k.rotate("mistyped-key", "").Expect(201)
	k.await("versions.1.state", "suspended").Has("state", "verified", "active_version", 1)
	k.do("POST", "/versions/2/accept").Expect(409)

	k.rotate(newKey, "").Expect(201)
	k.await("versions.2.state", "degraded").Has("active_version", 1, "pending_version", 3, "versions.1.state", "revoked",
		"versions.2.regressions.#.{kind,model,endpoint,feature,before,after}", `[{"kind":"capability","model":"m","endpoint":"chat","feature":"tools","before":"verified","after":"failed"}]`)
	if got := lastKey(w); got != rig.Key {
		t.Errorf("before acceptance the provider is given %s", got)
	}
	k.do("POST", "/versions/3/accept").Expect(200).Has("active_version", 3, "state", "degraded", "versions.0.state", "revoked")
	k.do("POST", "/rollback").Expect(409)

	k.rotate("mistyped-key", "").Expect(201)
	k.do("DELETE", "/versions/4").Expect(200).Has("pending_version", "", "versions.3.state", "revoked")
}

func TestAReplacedSecretIsKeptOnlyForTheRollbackWindow(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t, loopback...)
	k := add(t, w, "")
	k.await("state", "verified")
	k.rotate(newKey, `"rollback_window_sec":3600`).Expect(201)
	k.await("active_version", 2).Has("versions.0.state", "verified")
	k.do("POST", "/rollback").Expect(200).Has("active_version", 1, "versions.1.state", "revoked")
	if got := lastKey(w, viaAPIKey...); got != rig.Key {
		t.Errorf("after the rollback the provider is given %s", got)
	}
	k.rotate(newKey, `"rollback_window_sec":1`).Expect(201)
	k.await("active_version", 3, "versions.0.state", "revoked")
	k.do("POST", "/rollback").Expect(409)
}

func TestNoRollbackReturnsToAKeyThatWasRefused(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t, loopback...)
	w.Sim.RespondToProbes(failing(sim.BadKey, func(c sim.Call) bool { return c.Key == rig.Key }))
	k := add(t, w, `"rollback_window_sec":3600`)
	k.await("state", "suspended")
	k.rotate(newKey, "").Expect(201)
	k.await("active_version", 2)
	k.do("POST", "/rollback").Expect(409, "suspended")
	k.get().Has("active_version", 2, "state", "verified")
}

func TestWithoutConsentAModelThatLeavesTheListIsARegression(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", "models: [m, never-listed]")
	w.Sim.RespondToProbes(func(c sim.Call) sim.Reply {
		if c.Key == newKey {
			return sim.Reply{Status: 200, Raw: []byte(`{"data":[{"id":"other"}]}`)}
		}
		return sim.Reply{Status: 200, Raw: []byte(`{"data":[{"id":"m"}]}`)}
	})
	w.Start()
	k := first(t, w)
	k.rotate(newKey, "").Expect(201)
	k.await("versions.1.state", "verified").Has("active_version", 1, "versions.1.regressions.#.model", `["m"]`)
}

func TestARevokedKeyIsProbedNoFurther(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t, loopback...)
	revoked := make(chan struct{})
	w.Sim.RespondToProbes(func(sim.Call) sim.Reply { <-revoked; return sim.Reply{} })
	before := len(w.Sim.Requests())
	k := add(t, w, `"models":["m"],"probe_budget_usd":1`)
	rig.Eventually(t, "the list should be asked for", func() bool { return len(w.Sim.Requests()) > before })
	k.checked(func() {
		defer close(revoked)
		k.do("DELETE", "").Expect(204)
	}).Has("state", "revoked")
	if n := len(w.Sim.Calls()); n != 0 {
		t.Errorf("%d probes were billed", n)
	}
}

func TestLimitsThatOnlyLiveCallsShowedAreNoRegression(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", "")
	w.Start()
	k := first(t, w)
	w.Sim.Script(sim.Reply{Header: http.Header{"X-Ratelimit-Limit-Requests": {"50"}}})
	w.Chat("custom/m").Expect(200)
	rig.Eventually(t, "the limits should be noted", func() bool { return k.recheck().Get("quota_source").Str == "runtime_headers" })
	k.rotate(newKey, "").Expect(201)
	k.await("active_version", 2)
}

func TestAnOldKeyIsWarnedOfAndThenMustBeRotated(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t, loopback...)
	k := add(t, w, `"max_age_sec":8`)
	k.await("state", "rotation_required")
	w.Admin("GET /audit").Expect(200, "rotation_due_soon")
	w.Chat("custom/m", viaAPIKey...).Refused(424, "provider_key_missing", "rotation_required")
	k.rotate(rig.Key, "").Expect(201).Has("versions.1.state", "rotation_required")
	k.rotate(newKey, `"max_age_sec":3600`).Expect(201)
	k.await("state", "verified", "active_version", 3)
}

func TestVerificationAndRotationResumeAfterACrash(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		w := prepare(t, database, consent)
		crashDuring := func(begin func()) {
			before := len(probes(w))
			w.Sim.Respond(func(c sim.Call) sim.Reply {
				if isProbe(c) {
					<-c.Done
				}
				return sim.Reply{}
			})
			begin()
			rig.Eventually(t, "a probe should be under way", func() bool { return len(probes(w)) > before })
			w.Kill()
			w.Sim.Respond(nil)
			w.Start()
		}
		crashDuring(w.Launch)
		k := first(t, w)
		k.get().Has("state", "verified", "confidence", "runtime_only")
		crashDuring(func() {
			k.rotate(newKey, "").Expect(201)
			w.Chat("custom/m").Expect(200)
		})
		k.get().Has("state", "verified", "active_version", 2)
		w.Entries(9).Has(`items.#(error_code=="interrupted")#|#`, 2)
	})
}

func TestAChangedSecretInTheFileRotatesAndNoRestartUndoesARotation(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", "")
	w.Start()
	w.Env = []string{"KEY=" + newKey}
	w.Restart("")
	k := first(t, w)
	k.get().Has("active_version", 2)
	k.rotate("a-third-key", "").Expect(201)
	k.await("active_version", 3)
	w.Restart("")
	if got := lastKey(w); got != "a-third-key" {
		t.Errorf("the provider is given %s", got)
	}
}

func TestNoEditOfTheFileBringsBackARotatedSecretOrConnection(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", "")
	edit := func(more string) { w.Restart(rig.Config{Credentials: rig.Credential("custom", more)}.String()) }
	w.Start()
	k := first(t, w)
	k.rotate(newKey, `"zone":"east"`).Expect(201)
	k.await("active_version", 2)
	edit("description: edited")
	k.get().Has("versions.#", 2, "description", "edited", "zone", "east")
	for i, zone := range []string{"north", "south"} {
		edit("zone: " + zone)
		if k.await("active_version", 3+i, "zone", zone); lastKey(w) != newKey {
			t.Errorf("in the zone %s the provider is given %s", zone, lastKey(w))
		}
	}
}

func TestASecretTakenOutOfTheFileIsNotSentToItsNewAddress(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", "")
	w.Start()
	before := len(w.Sim.Requests())
	w.Restart(rig.Config{Credentials: `{provider: custom, base_url: "${SIM}/openai/v1"}`}.String())
	if sent := fmt.Sprint(w.Sim.Requests()[before:]); sent == "[]" || strings.Contains(sent, rig.Key) {
		t.Errorf("the new address got %s", sent)
	}
}

func TestASecretChangesOnlyThroughRotationAndNeverToAMask(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		w := prepare(t, database, "")
		w.Start()
		k := add(t, w, `"description":"old","models":["m"]`)
		read := k.await("state", "verified").Body
		k.do("PATCH", "", strings.Replace(read, `"old"`, `"new"`, 1)).Expect(200).Has("description", "new", "models", `["m"]`)
		k.do("PATCH", "", `{"secret":"********"}`).Expect(400, "secret")
		k.do("PATCH", "", `{"base_url":"`+w.SimURL+`/openai/v1"}`).Expect(400, "base_url")
		k.do("POST", "/versions", `{"base_url":"`+w.SimURL+`/openai/v1"}`).Expect(400, "secret")
		for _, mask := range []string{"********", "sk-proj-****cdef", "sk-…cdef", "[secret]"} {
			k.rotate(mask, "").Expect(400, "masked")
		}
		if k.get().Has("versions.#", 1); lastKey(w, viaAPIKey...) != rig.Key {
			t.Error("the secret changed")
		}
	})
}

func TestOnlyAnotherKeyEndsASuspensionForBillingWithoutAnInference(t *testing.T) {
	t.Parallel()
	w := rig.Config{Credentials: rig.Credential("openai", "")}.Run(t)
	path := "/credentials/" + w.Admin("GET /gateways/"+w.GatewayID()+"/credentials").Get("items.0.id").String()
	until := func(field, value string) {
		rig.Eventually(t, field+" should be "+value, func() bool { return w.Admin("GET "+path).Get(field).String() == value })
	}
	w.Sim.Script(sim.Reply{Fault: sim.NoCredit})
	w.Chat("gpt-4o").Refused(429, "provider_quota_exhausted")
	until("state", "suspended")

	w.Admin("POST "+path+"/versions", `{"secret":"`+rig.Key+`"}`)
	until("versions.1.confidence", "shallow")
	w.Admin("GET "+path).Has("state", "suspended", "versions.1.state", "suspended")

	w.Admin("POST "+path+"/versions", `{"secret":"`+rig.Key+`-other"}`)
	until("active_version", "3")
	w.Chat("gpt-4o").Expect(200)
}

func TestADeclaredZoneDoesNotPassToANewAddress(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "residency: eu"}.Run(t, loopback...)
	k := add(t, w, `"zone":"eu"`)
	k.await("state", "verified")
	k.rotate(newKey, "").Expect(201)
	k.await("active_version", 2).Has("versions.1.zone", "eu")

	elsewhere := fmt.Sprintf(`"base_url":%q`, w.SimURL+"/openai/v1")
	k.rotate(newKey, elsewhere).Expect(201)
	k.await("versions.2.state", "verified").Has("active_version", 2, "versions.2.zone", "", "versions.2.regressions.#.kind", `["zone"]`)
	k.rotate(newKey, elsewhere+`,"zone":"eu"`).Expect(201)
	k.await("active_version", 4).Has("versions.3.zone", "eu")
}

func TestAnAzureResourcesRegionAndTypeDoNotPassToANewAddress(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "residency: eu"}.Run(t, loopback...)
	const facts = `"region":"swedencentral","deployment_type":"DataZoneStandard"`
	k := key{t, w, "/credentials/" + submit(w, "azure", "default", "/azure", rig.Key, `"binding":{"deployment":"support",`+facts+`}`).Expect(201).ID()}
	k.await("state", "verified", "zone", "eu")
	k.rotate(newKey, "").Expect(201)
	k.await("active_version", 2).Has("zone", "eu")

	elsewhere := fmt.Sprintf(`"base_url":%q`, strings.Replace(w.SimURL, "127.0.0.1", "localhost", 1)+"/azure")
	k.rotate(newKey, elsewhere).Expect(201).Has("versions.2.binding", `{"deployment":"support"}`)
	k.await("versions.2.state", "verified").Has("active_version", 2, "versions.2.regressions.#.kind", `["zone"]`)
	k.rotate(newKey, elsewhere+`,"binding":{`+facts+`}`).Expect(201)
	k.await("active_version", 4).Has("zone", "eu")
}
