package e2e

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/document/sample"
)

// list returns n entries for a JSON array or object. A # in entry stands for its number.
func list(n int, entry string) string {
	entries := make([]string, n)
	for i := range entries {
		entries[i] = strings.ReplaceAll(entry, "#", strconv.Itoa(i))
	}
	return strings.Join(entries, ",")
}

// Each row is a line of docs/limits.md. send makes an input of size n, which passes at the limit and is
// refused just beyond. With once, only the refusal is tried: the input would be slow, or wrong in other ways.
func TestAnInputPassesAtItsLimitAndIsRefusedBeyondWithTheCause(t *testing.T) {
	t.Parallel()
	w := rig.Config{Tenant: "users: [{email: ada@example.com, role: tenant_admin}]"}.Run(t)
	tenant, gateway, session := "/tenants/"+w.TenantID(), w.GatewayID(), w.SignIn("ada@example.com")
	directory := rig.Bearer(w.Admin("POST "+tenant+"/scim-tokens", `{"label":"a"}`).Get("secret").String())

	type send func(n int) *rig.Response
	x := func(n int) string { return strings.Repeat("x", n) }
	chat := func(more string) *rig.Response { return w.Post(chatPath, rig.ChatBody("custom/m", more)) }
	form := func(path, parts string) *rig.Response {
		return w.Post(path, parts+"--b--\r\n", "Content-Type", "multipart/form-data; boundary=b")
	}
	part := func(name, value string) string {
		return "--b\r\nContent-Disposition: form-data; name=" + name + "\r\n\r\n" + value + "\r\n"
	}
	batch := func(n int, model string) *rig.Response {
		lines := list(n, `{"custom_id":"#","method":"POST","url":"/v1/embeddings","body":{"model":"`+model+`","input":"a"}}`)
		return form("/openai/files", part("purpose", "batch")+part("file; filename=a.jsonl", strings.ReplaceAll(lines, "},{", "}\n{")))
	}
	slugs := 0
	configured := func(format string, args ...any) *rig.Response {
		slugs++
		return w.Admin("POST "+tenant+"/gateways", fmt.Sprintf(`{"slug":"g%d","config":{%s}}`, slugs, fmt.Sprintf(format, args...)))
	}
	entries := func(format, entry string) send {
		return func(n int) *rig.Response { return configured(format, list(n, entry)) }
	}
	const patterns = `"guardrails":[{"type":"regex","patterns":[%s]}]`
	imported := func(what, file string) *rig.Response {
		return w.Do("POST", w.AdminURL+"/admin/v1/"+what+"/import", file, append(rig.Bearer(rig.AdminToken), "Content-Type", "text/csv")...)
	}
	rows := func(n int, row string) string { return strings.ReplaceAll(list(n, row), ",", "\n") }
	asUser := func(path, body string) *rig.Response {
		return w.Do("POST", w.AdminURL+"/admin/v1"+path, body, session...)
	}

	for name, c := range map[string]struct {
		limit  int
		status int
		cause  string
		once   bool
		send   send
	}{
		"headers": {limit: 80 << 10, status: 431, once: true, send: func(n int) *rig.Response { return w.Chat("custom/m", "X-Aig-Meta-A", x(n)) }},
		"nesting": {256, 400, "deeper than 256", false, func(n int) *rig.Response {
			return chat(`"metadata":{"a":` + strings.Repeat("[", n-2) + strings.Repeat("]", n-2) + "}")
		}},
		"entries of lists": {250_000, 413, "more than 250000", false, func(n int) *rig.Response { return chat(`"metadata":{"a":[` + list(n-1, "{}") + "]}") }},
		"a model's name":   {255, 400, "255 bytes", true, func(n int) *rig.Response { return w.Chat(x(n)) }},
		"parts of a form": {1000, 400, "1000 parts", true, func(n int) *rig.Response {
			return form("/openai/audio/transcriptions", strings.Repeat(part("a", "b"), n))
		}},
		"fields of a form":  {16 << 20, 400, "16 MiB", true, func(n int) *rig.Response { return form("/openai/audio/transcriptions", part("a", x(n))) }},
		"lines of a batch":  {100_000, 400, "100000 requests", true, func(n int) *rig.Response { return batch(n, "m") }},
		"models of a batch": {32, 400, "32 models", false, func(n int) *rig.Response { return batch(n, "m#") }},

		"an admin request":  {1 << 20, 413, "1 MiB", true, func(n int) *rig.Response { return w.Admin("POST /tenants", x(n)) }},
		"mistakes named":    {100, 400, "and 1 more", true, entries(`"endpoints":[%s]`, `"x"`)},
		"an allow-list":     {1000, 400, "at most 1000", false, entries(`"models":[%s]`, `"m#"`)},
		"addresses":         {10_000, 400, "at most 10000", false, entries(`"ip_allowlist":[%s]`, `"::#"`)},
		"guardrails":        {64, 400, "64 entries", false, entries(`"guardrails":[%s]`, `{"type":"jailbreak"}`)},
		"keywords":          {4096, 400, "524288 bytes", false, entries(`"guardrails":[{"type":"keyword","keywords":[%s]}]`, `"`+x(128)+`"`)},
		"patterns":          {200, 400, "200 entries", false, entries(patterns, `"a#"`)},
		"steps of patterns": {50, 400, "50000 steps", false, entries(patterns, `".{1000}"`)},
		"steps of a pattern": {499, 400, "2500 steps", false, func(n int) *rig.Response {
			return configured(patterns, fmt.Sprintf(`"a{1000}b{1000}c{%d}"`, n))
		}},
		"bytes of patterns": {32, 400, "128 KiB", false, entries(`"guardrails":[%s]`, `{"type":"regex","patterns":[`+list(2, `"`+x(2048)+`"`)+`]}`)},
		"a rule's pattern": {499, 400, "2500 steps", false, func(n int) *rig.Response {
			return w.Admin("POST /gateways/"+gateway+"/rules", fmt.Sprintf(`{"conditions":[{"field":"model","op":"regex","value":"a{1000}b{1000}c{%d}"}],"actions":{"model":"m"}}`, n))
		}},

		"a CSV file": {4 << 20, 413, "4 MiB", true, func(n int) *rig.Response { return imported("rates", x(n)) }},
		"its columns": {250, 400, "250 columns", false, func(n int) *rig.Response {
			return imported("rates", "date,usd,"+list(n-2, "c#")+"\n2026-01-02,1.1")
		}},
		"its rows": {50_000, 400, "50000 rows", true, func(n int) *rig.Response { return imported("rates", "date;usd\n"+rows(n, "1;1")) }},
		"prices": {5000, 400, "5000 prices", false, func(n int) *rig.Response {
			return imported("prices", "provider;model;input\n"+rows(n, "groq;m#;1"))
		}},

		"a SCIM filter": {2048, 400, "2048 bytes", false, func(n int) *rig.Response {
			return w.Do("GET", w.AdminURL+"/scim/v2/Users?filter="+url.QueryEscape(`id eq "`+x(n-len(`id eq ""`))+`"`), "", directory...)
		}},
		"a SCIM patch": {10_000, 400, "10000 changes", true, func(n int) *rig.Response {
			return w.Do("PATCH", w.AdminURL+"/scim/v2/Users/a", `{"Operations":[`+list(n, `{"op":"remove","path":"a"}`)+"]}", directory...)
		}},

		"steps of a workflow": {100, 400, "100 steps", false, func(n int) *rig.Response {
			return asUser("/workflows", fmt.Sprintf(`{"name":"w","gateway_id":%q,"steps":[%s]}`, gateway, list(n, `{"name":"s#","kind":"approval","text":"a"}`)))
		}},
		"a file's text": {16 << 20, 413, "16 MiB of text", true, func(n int) *rig.Response { return asUser("/files?name=a.txt", x(n)) }},
		"a file's markup": {200_000, 413, "more pieces", true, func(n int) *rig.Response {
			return asUser("/files?name=a.docx", string(sample.Zip("_rels/.rels", "<a"+strings.Repeat(` a=""`, n/2+1)+"/>")))
		}},
	} {
		if !c.once {
			if r := c.send(c.limit); r.Status/100 != 2 {
				t.Errorf("%s, at the limit: %d %.300s", name, r.Status, r.Body)
			}
		}
		if r := c.send(c.limit + 1); r.Status != c.status || !strings.Contains(r.Body, c.cause) {
			t.Errorf("%s, beyond the limit: %d %.300s", name, r.Status, r.Body)
		}
	}
}
