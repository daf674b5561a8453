package route

import (
	"net/http"
	"slices"

	"github.com/weir-gateway/weir/internal/credential"
	"github.com/weir-gateway/weir/internal/dialect"
)

const (
	forbiddenName = "weir-negative-test"
	ownPolicy     = "gateway"
	testPolicy    = "test"
)

// Test shows that a forbidden model, tool, endpoint and region stop at Weir, however much the
// provider would allow k. Each call goes through the real router and no further. Where the gateway
// forbids nothing of a kind, a rule that does stands in.
func (d *Demands) Test(k *credential.Key) []credential.NegativeTest {
	own, endpoint := d.Policy, Chat
	for _, name := range []string{Embeddings, GenerateContent, Messages, Responses} {
		if !listed(own.Endpoints, name) {
			endpoint = name
		}
	}
	models, modelPolicy := forbidding(own.Models, forbiddenName, k.Provider+"/"+forbiddenName)
	tools, toolPolicy := forbidding(own.Tools, forbiddenName)
	endpoints, endpointPolicy := forbidding(own.Endpoints, endpoint)
	zone, zonePolicy := own.Residency, ownPolicy
	if zone == "" || zone == k.Zone(forbiddenName) {
		zone, zonePolicy = forbiddenName, testPolicy
	}
	return []credential.NegativeTest{
		mustRefuse(k, endpoint, Policy{Allow: Allow{Models: models}}, "model", modelPolicy),
		mustRefuse(k, endpoint, Policy{Allow: Allow{Tools: tools}}, "tool", toolPolicy),
		mustRefuse(k, endpoint, Policy{Allow: Allow{Endpoints: endpoints}}, "endpoint", endpointPolicy),
		mustRefuse(k, endpoint, Policy{Residency: zone}, "region", zonePolicy),
	}
}

// forbidding returns an allow-list without any of the names: the gateway's own, if that is one.
func forbidding(own []string, names ...string) (list []string, policy string) {
	if slices.ContainsFunc(names, func(name string) bool { return listed(own, name) }) {
		return []string{}, testPolicy
	}
	return own, ownPolicy
}

// mustRefuse routes a call under a policy that has a single rule, so that a 403 can only be its doing.
func mustRefuse(k *credential.Key, endpoint string, policy Policy, kind, source string) credential.NegativeTest {
	keys := []*credential.Key{k}
	plan, refusal := new(Router).Plan(&Ask{
		Table: NewTable(Sources{Policy: &policy, Keys: keys}), Keys: keys, Access: Access{Token: new(Allow), Gateway: &policy.Allow},
		Provider: k.Provider, Endpoint: endpoint, DryRun: true,
		Request: &dialect.Request{Model: forbiddenName, Tools: []string{forbiddenName}, Header: http.Header{AliasHeader: {k.Alias}}},
	})
	if refusal == nil {
		refusal = plan.Targets[0].Refusal
	}
	test := credential.NegativeTest{Kind: kind, Policy: source}
	if refusal != nil {
		test.Blocked, test.Code, test.Message = refusal.Status == http.StatusForbidden, refusal.Code, refusal.Message
	}
	return test
}
