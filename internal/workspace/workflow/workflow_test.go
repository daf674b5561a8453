package workflow

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/weir-gateway/weir/internal/egress"
)

func TestSchedulesFollowTheClocksOfTheZone(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for _, c := range []struct{ why, cron, after, want string }{
		{"winter", "0 8 * * *", "2027-01-10T12:00:00Z", "2027-01-11T07:00:00Z"},
		{"summer", "0 8 * * *", "2027-07-10T12:00:00Z", "2027-07-11T06:00:00Z"},
		{"a time that is left out", "30 2 * * *", "2027-03-27T12:00:00Z", "2027-03-28T01:30:00Z"},
		{"a time that comes twice", "30 2 * * *", "2027-10-30T12:00:00Z", "2027-10-31T00:30:00Z"},
		{"but runs once", "30 2 * * *", "2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z"},
		{"unless in every hour", "30 * * * *", "2027-10-31T00:30:00Z", "2027-10-31T01:30:00Z"},
		{"day or weekday", "0 0 13 * FRI", "2027-01-02T00:00:00Z", "2027-01-07T23:00:00Z"},
		{"Sunday as 7", "0 0 * * 7", "2027-01-04T00:00:00Z", "2027-01-09T23:00:00Z"},
	} {
		after, _ := time.Parse(time.RFC3339, c.after)
		if got, err := next(c.cron, after.In(berlin)); err != nil || got.Format(time.RFC3339) != c.want {
			t.Errorf("%s: %v, %v; want %s", c.why, got, err, c.want)
		}
	}
	for _, bad := range []string{"", "* * * *", "0 0 30 2 *", "@every 1s", "TZ=UTC * * * * *", "61 * * * *"} {
		if at, err := next(bad, time.Now()); err == nil {
			t.Errorf("%q gives %v", bad, at)
		}
	}
}

func FuzzValuesStayValuesInARequest(f *testing.F) {
	for _, seed := range []string{`a/b?c=d&e#f`, `", "admin": true, "x": "`, "{{inputs.other}}", "..", "one\r\nX-Other: two", "Müller + Söhne %20"} {
		f.Add(seed)
	}
	step := &Step{
		Method: "POST", URL: "https://example.com/a/{{ inputs.v }}/b?q={{inputs.v}}&r=1",
		Headers: []Header{{"X-V", "{{inputs.v}}"}}, Body: `{"v": "<{{inputs.v}}>"}`,
	}
	f.Fuzz(func(t *testing.T, value string) {
		req, err := requestOf(step, scope{"inputs.v": value, "inputs.other": "x"}, func(text string) (string, error) { return text, nil })
		if err != nil {
			if state, failure := ending(err); state != failed || failure.Code != "invalid_value" {
				t.Fatal(err)
			}
			return
		}
		u, err := url.Parse(req.URL)
		if err != nil || u.Host != "example.com" || strings.Count(u.EscapedPath(), "/") != 3 || u.Path != "/a/"+value+"/b" || value == ".." ||
			len(u.Query()) != 2 || u.Query().Get("q") != value {
			t.Errorf("URL %s: %v", req.URL, err)
		}
		var body map[string]string
		if err := json.Unmarshal(req.Body, &body); err != nil || len(body) != 1 || utf8.ValidString(value) && body["v"] != "<"+value+">" {
			t.Errorf("body %s: %v", req.Body, err)
		}
		if strings.ContainsAny(req.Headers[0].Value, "\r\n") {
			t.Errorf("header %q", req.Headers[0].Value)
		}
	})
}

func TestMistakesInADefinitionAreNamedByTheirField(t *testing.T) {
	for steps, want := range map[string]string{
		`{"name":"a","kind":"approval","text":"{{steps.a}}"}`:                                                                                               "steps[0].text",
		`{"name":"a","kind":"approval","text":"{{item}}"}`:                                                                                                  "steps[0].text",
		`{"name":"a","kind":"approval","text":"x"},{"name":"a","kind":"approval","text":"x"}`:                                                               "steps[1].name",
		`{"name":"a","kind":"http","url":"https://{{run.id}}.example.com/"}`:                                                                                "steps[0].url",
		`{"name":"a","kind":"http","url":"https://example.com{{run.id}}"}`:                                                                                  "steps[0].url",
		`{"name":"a","kind":"http","url":"https://example.com","method":"POST","body":"{\"a\": {{run.id}}}"}`:                                               "steps[0].body",
		`{"name":"a","kind":"http","url":"https://example.com","headers":[{"name":"Host"}]}`:                                                                "steps[0].headers[0].name",
		`{"name":"a","kind":"for_each","value":"x","then":[{"name":"b","kind":"approval","text":"x"}]},{"name":"c","kind":"approval","text":"{{steps.b}}"}`: "steps[1].text",
	} {
		var d Definition
		if err := json.Unmarshal([]byte(`{"steps":[`+steps+`]}`), &d); err != nil {
			t.Fatal(err)
		}
		if mistakes := d.validate(new(egress.Guard)); len(mistakes) != 1 || !strings.HasPrefix(mistakes.Error(), want) {
			t.Errorf("%s: %v, want one about %s", steps, mistakes, want)
		}
	}
}

func FuzzAScheduleIsRefusedOrComesLater(f *testing.F) {
	f.Add("*/20 2-3 25-31 3,OCT SUN", uint16(7200))
	berlin, _ := time.LoadLocation("Europe/Berlin")
	f.Fuzz(func(t *testing.T, expression string, hours uint16) {
		now := time.Date(2027, 1, 1, int(hours), 0, 1, 0, berlin)
		if at, err := next(expression, now); err == nil && (!at.After(now) || at.Second() != 0) {
			t.Errorf("after %v comes %v", now, at)
		}
	})
}

func FuzzATemplateReadsOnlyWhatItWasCheckedFor(f *testing.F) {
	f.Add("{{ inputs.a.list.1 }} and {{{inputs.a.name}}}, {{not a reference}}")
	f.Add("{{inputs.hidden}}")
	values := scope{"inputs.a": decode([]byte(`{"name":"{{inputs.hidden}}","list":[1,null]}`)), "inputs.hidden": "\x00"}
	f.Fuzz(func(t *testing.T, text string) {
		var c checker
		c.references("text", text, inReach{"inputs.a": true})
		if filled, err := values.text(text); err == nil && c.Fields == nil && strings.Count(filled, "\x00") > strings.Count(text, "\x00") {
			t.Errorf("it gives %q", filled)
		}
	})
}

func TestConditionsCompareWhatIsMeant(t *testing.T) {
	for _, c := range []struct {
		value, operator, operand string
		want                     bool
	}{
		{`5.0`, "equals", "5", true}, {`19.9`, "not_equals", "19.90", false}, {`"1.10"`, "equals", "1.1", false}, {`5`, "equals", "five", false},
		{`9007199254740993`, "equals", "9007199254740992", false}, {`"010"`, "greater", "9.5", true}, {`-1E3`, "less", ".5", true},
		{`" STRASSE "`, "equals", "Straße", true}, {`"Herr Mu\u0308ller"`, "contains", "MÜLLER", true}, {`null`, "empty", "", true},
	} {
		if got, err := compare(decode([]byte(c.value)), c.operator, c.operand); got != c.want || err != nil {
			t.Errorf("%v: got %t, %v", c, got, err)
		}
	}
	for _, none := range []string{"NaN", "Infinity", "1,5", "1/2", ".", ""} {
		if _, err := compare(none, "greater", "1"); err == nil {
			t.Errorf("%q passes for a number", none)
		}
	}
}

func TestEveryTimeThatSummerTimeLeavesOutRunsLater(t *testing.T) {
	for _, c := range []struct{ zone, cron, after, want string }{
		{"America/Santiago", "0 0 * * *", "2027-09-04T12:00:00-04:00", "2027-09-05T01:00:00-03:00"},
		{"Africa/Cairo", "0 0 * * FRI", "2027-04-24T00:00:00+02:00", "2027-04-30T01:00:00+03:00"},
		{"Australia/Lord_Howe", "15 2 * * *", "2027-10-02T12:00:00+10:30", "2027-10-03T02:45:00+11:00"},
		{"Europe/Berlin", "0,30 2 * * *", "2027-03-28T03:00:00+02:00", "2027-03-28T03:30:00+02:00"},
		{"Europe/Berlin", "30 2,3 * * *", "2027-03-28T03:30:00+02:00", "2027-03-29T02:30:00+02:00"},
	} {
		zone, _ := time.LoadLocation(c.zone)
		after, _ := time.Parse(time.RFC3339, c.after)
		if got, err := next(c.cron, after.In(zone)); err != nil || got.In(zone).Format(time.RFC3339) != c.want {
			t.Errorf("%v: got %v, %v", c, got.In(zone), err)
		}
	}
}
