package identity

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

// short says of each list that cannot be filled why it stays so.
var short = map[string]string{
	"/auth/sso":                      "a tenant has at most 20",
	"/tenants/{id}/sso-connections":  "a tenant has at most 20",
	"/gateways/{id}/circuit-breaker": "a gateway's own keys",
	"/me/colleagues":                 "one's own groups, and what has exactly that name",
	"/me/models":                     "what the keys of one's first hundred gateways offer",
	"/providers":                     "built in",
	"/stats":                         "totals, cut off at a limit",
	"/workflow-templates":            "built in",
}

// filters gives the values to try for a parameter, or for that of one list. The first matches most of the
// crowd, and the last nothing.
func (c *crowd) filters() map[string][]string {
	or := func(value string) []string { return []string{value, "none"} }
	now := time.Now().UTC()
	around := func(layout string, days int) []string {
		return []string{now.AddDate(0, 0, -days).Format(layout), now.AddDate(0, 0, days).Format(layout)}
	}
	return map[string][]string{
		"tenant_id": {c.ids["tenants"], c.key("tenants", 0)}, "gateway_id": or(c.ids["gateways"]), "token_id": or(c.ids["tokens"]),
		"user_id": or(c.ids["users"]), "group_id": or(c.ids["groups"]), "credential_id": or(c.ids["credentials"]),
		"project_id": or(c.ids["projects"]), "object_id": or(c.key("audit_log", 0)), "tenant": or("acme"),
		"slug_prefix": or("0"), "email_prefix": or("0"), "role": or("member"), "q": or("words"), "shared": {"true"},
		"actor": or("config_file"), "action": {"user.create", "token.create", "none"}, "month": {now.Format("2006-01"), "2020-01"},
		"provider": or("openai"), "model": or("gpt-4o-mini"), "endpoint": or("chat"), "feature": or("tools"), "environment": {"none"},
		"state": or("verified"), "confidence": or("runtime_only"), "usage_mode": or("gateway_metered"), "zone": or("unknown"),
		"/capabilities status": or("verified"), "status": {"200", "5xx"}, "error_code": {"none"}, "guardrail": or("pii"),
		"end_user": or("ada"), "meta": {"cost-centre:4711", "cost-centre:none"}, "cost_centre": or("4711"),
		"from": around(time.RFC3339, 2), "to": around(time.RFC3339, -2), "/stats from": around(time.DateOnly, 2), "/stats to": around(time.DateOnly, -2),
	}
}

// A query is one way to ask for a list.
type query struct {
	kind    string // under which its time is reported
	asker   string
	url     string
	headers []string
}

// The kinds of query.
const (
	firstPage = "first"
	lastPage  = "last"
	filtered  = "filter"
	paired    = "pair"    // of filters
	largest   = "largest" // page that can be asked for
)

func (q query) with(kind string, pairs ...string) query {
	for pair := range slices.Chunk(pairs, 2) {
		q.url += operation{route: q.url}.separator() + pair[0] + "=" + url.QueryEscape(pair[1])
	}
	q.kind = kind
	return q
}

func (s *site) ask(q query) *rig.Response { return s.Do(http.MethodGet, q.url, "", q.headers...) }

// A survey has the queries of every list, by its name.
type survey struct {
	*crowd
	lists map[string][]query
}

// An asker is a caller, with the objects under which that caller's lists lie.
type asker struct {
	client
	name string
	ids  map[string]string
}

func newSurvey(t testing.TB, database string, size int) *survey {
	probed := rig.Credential("openai", "models: [gpt-4o-mini, gpt-4o], features: [streaming, tools], probe_budget_usd: 1")
	s := start(t, rig.Options{Database: database, Config: rig.Config{Credentials: rig.Credential("custom", "") + probed}.String()})
	root, boss, owner := s.person(s.tenant, "root", "admin"), s.person(s.tenant, "boss", "tenant_admin"), s.person(s.tenant, "owner", "member")
	stranger, ids := newStranger(s), furnish(s, owner)
	_, caller := owner.token(s.gateway, `{"label":"files"}`)
	directory := s.operator().do("POST "+s.tenant+"/scim-tokens", `{"label":"directory"}`).Expect(201).Get("secret").Str

	v := &survey{gather(s, owner, ids, size), map[string][]query{}}
	v.walk([]asker{{root, "root", ids}, {boss, "boss", ids}, {owner, "owner", ids}, stranger})
	v.addSCIM(rig.Bearer(directory))
	v.addInference(caller)
	return v
}

// newStranger returns the administrator of a tenant whose lists are short, in tables that are not.
func newStranger(s *site) asker {
	tenant := s.operator().create("", "tenants", `{"slug":"other"}`)
	c := s.person(tenant, "stranger", "tenant_admin")
	gateway := idOf(c.create(tenant, "gateways", `{"slug":"main"}`))
	workflow := c.create("", "workflows", `{"name":"w","gateway_id":"`+gateway+`","steps":[{"name":"a","kind":"approval","text":"?"}]}`)
	return asker{c, "stranger", map[string]string{
		"tenants": idOf(tenant), "gateways": gateway, "groups": idOf(c.create(tenant, "groups", `{"name":"g"}`)),
		"projects":  idOf(c.create("", "projects", `{"name":"p","gateway_id":"`+gateway+`"}`)),
		"workflows": idOf(workflow), "runs": idOf(c.create(workflow, "runs", "{}")),
	}}
}

// walk finds the lists in the OpenAPI document, and fails if the crowd does not fill one.
func (v *survey) walk(askers []asker) {
	document := v.nobody().do("GET /openapi.json").Expect(200)
	for path, item := range document.Get("paths").Map() {
		schema := idOf(item.Get("get.responses.200.content.application/json.schema.$ref").Str)
		if !document.Get("components.schemas." + schema + ".properties.items").Exists() {
			continue
		}
		parameters, filled := item.Get(`get.parameters.#(in=="query")#`), short[path] != ""
		for _, a := range askers {
			_, address := v.locate(operation{route: "GET " + path}.on(func(collection string) string { return a.ids[collection] }))
			q := query{firstPage, a.name, address, a.headers}
			if status := v.ask(q).Status; status == http.StatusForbidden || status == http.StatusNotFound {
				continue
			}
			v.lists[path] = append(append(v.lists[path], q), v.narrow(q, path, parameters)...)
			if last, ok := v.toLastPage(q); ok {
				v.lists[path], filled = append(v.lists[path], last, q.with(largest, "limit", "1000")), true
			}
		}
		if !filled || v.lists[path] == nil {
			v.t.Errorf("the crowd does not fill %s", path)
		}
	}
}

// toLastPage returns q for the far end of its list, if that is long.
func (v *survey) toLastPage(q query) (_ query, long bool) {
	cursor := v.ask(q).Expect(200).Get("next_cursor").Str
	if cursor == "" {
		return q, false
	}
	if far, ok := v.mirror(cursor); ok {
		q = q.with(lastPage, "cursor", far)
		return q, v.ask(q).Expect(200).Get("items.#").Int() == 100
	}
	for next := cursor; next != ""; next = v.ask(q.with("", "limit", "1000", "cursor", cursor)).Expect(200).Get("next_cursor").Str {
		cursor = next
	}
	return q.with(lastPage, "cursor", cursor), true
}

// narrow returns q with each value of each filter, and with each pair of a filter that matches much and another.
func (v *survey) narrow(q query, path string, parameters gjson.Result) (queries []query) {
	known, values := v.filters(), map[string][]string{}
	for _, parameter := range parameters.Array() {
		name := parameter.Get("name").Str
		for _, value := range slices.Concat(parameter.Get("schema.enum").Array(), parameter.Get("schema.items.enum").Array()) {
			values[name] = append(values[name], value.Str)
		}
		if name == "limit" || name == "cursor" || values[name] != nil {
			continue
		}
		if values[name] = known[path+" "+name]; values[name] == nil {
			values[name] = known[name]
		}
		if values[name] == nil {
			v.t.Errorf("there is no value to try for %s?%s", path, name)
		}
	}
	for name, own := range values {
		for i, value := range own {
			queries = append(queries, q.with(filtered, name, value))
			for other, others := range values {
				if other != name && others != nil && (len(own) <= 3 || i == len(own)-1) && (i > 0 || name < other) {
					queries = append(queries, q.with(paired, name, value, other, others[0]))
				}
			}
		}
	}
	return queries
}

func (v *survey) addSCIM(headers []string) {
	user, group := v.key("users", v.size/2), v.key("user_groups", v.size/2)
	for kind, filters := range map[string][][2]string{
		"Users":  {{"id", user}, {"externalId", user}, {"userName", user}, {"emails", user}},
		"Groups": {{"id", group}, {"externalId", group}, {"displayName", group}, {"members", user}},
	} {
		q := query{firstPage, "directory", v.AdminURL + "/scim/v2/" + kind, headers}
		v.ask(q).Expect(200).Has("itemsPerPage", 100)
		queries := []query{q, q.with(largest, "count", "1000", "excludedAttributes", "members")}
		for _, start := range []int{v.size / 2, v.size - 100} {
			queries = append(queries, q.with(lastPage, "startIndex", fmt.Sprint(start)))
		}
		for _, filter := range filters {
			by := func(value string) query { // as Entra ID asks, since one of the groups has everyone in it
				return q.with(filtered, "excludedAttributes", "members", "filter", fmt.Sprintf("%s eq %q", filter[0], value))
			}
			v.ask(by(filter[1])).Expect(200).Has("totalResults", 1)
			queries = append(queries, by(filter[1]), by("none"))
		}
		v.lists["/scim/"+kind] = queries
	}
}

func (v *survey) addInference(headers []string) {
	for path, kind := range map[string]string{"/files": "file", "/batches": "batch"} {
		at := func(provider string) query {
			return query{"", "owner", v.URL + rig.Gateway + "/" + provider + path, headers}.with(filtered, "limit", "100")
		}
		q := at("compat").with(firstPage)
		last := q.with(lastPage, "after", v.key(kind, 100))
		v.ask(last).Expect(200).Has("data.#", 100, "has_more", false)
		anthropic := at("compat")
		anthropic.headers = append([]string{"Anthropic-Version", "2023-06-01"}, headers...)
		v.lists["/v1"+path] = []query{
			q, last, {largest, "owner", v.URL + rig.Gateway + "/compat" + path + "?limit=10000", headers},
			q.with(filtered, "order", "asc"), q.with(filtered, "purpose", "batch"), q.with(filtered, "purpose", "none"),
			at("openai"), at("custom"), at("openai").with(paired, "purpose", "none"), at("custom").with(paired, "purpose", "batch"),
		}
		if kind == "file" {
			v.lists["/v1"+path] = append(v.lists["/v1"+path], anthropic)
		}
	}
}

// time sends q. Some callers may not ask for some values, and some filters exclude each other.
func (v *survey) time(t testing.TB, q query) (_ time.Duration, answered bool) {
	began := time.Now()
	answer := v.ask(q)
	took, refusable := time.Since(began), q.kind == filtered || q.kind == paired
	if answer.Status != http.StatusOK && (!refusable || answer.Status/100 != 4) {
		t.Fatalf("%s as %s: %d %.300s", q.url, q.asker, answer.Status, answer.Body)
	}
	return took, answer.Status == http.StatusOK
}

// collect follows a list to its end, in pages that do not divide the crowd.
func (v *survey) collect(q query) (items []string) {
	for cursor := ""; ; {
		page := v.ask(q.with("", "limit", "70", "cursor", cursor)).Expect(200)
		for _, item := range page.Get("items").Array() {
			items = append(items, item.Raw)
		}
		if cursor = page.Get("next_cursor").Str; cursor == "" {
			return items
		}
	}
}

func TestEveryListGivesEachItemOnceAndTakesEachFilter(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		t.Parallel()
		v := newSurvey(t, database, 220)
		once := func(q query, least int) {
			items := v.collect(q)
			if distinct := len(slices.Compact(slices.Sorted(slices.Values(items)))); distinct < least || distinct != len(items) {
				t.Errorf("%s gives %s %d items, of which %d differ", q.url, q.asker, len(items), distinct)
			}
		}
		for path, queries := range v.lists {
			taken, walked := map[string]bool{}, path == "/prices" // the catalogue is long
			for _, q := range queries {
				address, filter, _ := strings.Cut(q.url, "?")
				name, _, _ := strings.Cut(filter, "=")
				switch {
				case q.kind == filtered && !taken[name]:
					_, taken[name] = v.time(t, q)
				case name == "cursor" && !walked:
					once(query{"", q.asker, address, q.headers}, v.size)
					walked = true
				case filter == "q=words&shared=true" && q.asker == "boss":
					once(q, v.size/10)
				}
			}
			for name, ok := range taken {
				if !ok {
					t.Errorf("%s takes no value of %s", path, name)
				}
			}
		}
		once(v.lists["/capabilities"][0].with(filtered, "model", "gpt-4o"), v.size)
	})
}

// BenchmarkLists times every list through the binary with 100,000 rows behind it, as four callers. For each kind
// of query it reports the median of the slowest one, and it fails if that is above 50 ms.
// WEIR_BENCH_DATABASE may name a server, on which it makes a database of its own.
func BenchmarkLists(b *testing.B) {
	v := newSurvey(b, storetest.Bench(b), 100_000)
	for _, path := range slices.Sorted(maps.Keys(v.lists)) {
		b.Run(strings.NewReplacer("/{id}", "", "/", "_").Replace(path[1:]), func(b *testing.B) {
			queries := v.lists[path]
			times := make([][]time.Duration, len(queries))
			for b.Loop() {
				for i, q := range queries {
					took, _ := v.time(b, q)
					times[i] = append(times[i], took)
				}
			}
			slowest, median := map[string]int{}, func(i int) time.Duration { return times[i][len(times[i])/2] }
			for i, q := range queries {
				slices.Sort(times[i])
				if known, ok := slowest[q.kind]; !ok || median(i) > median(known) {
					slowest[q.kind] = i
				}
			}
			b.ReportMetric(0, "ns/op")
			for kind, i := range slowest {
				if b.ReportMetric(median(i).Seconds()*1000, "ms/"+kind); median(i) > 50*time.Millisecond {
					b.Errorf("%s as %s takes %v, and at best %v", queries[i].url, queries[i].asker, median(i), times[i][0])
				}
			}
		})
	}
}
