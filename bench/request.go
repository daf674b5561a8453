package main

import (
	"fmt"
	"strings"
)

// The sizes of request bodies, in bytes.
const (
	smallSize = 283
	largeSize = 202_000
)

// A template is a request body with holes, which the load fills anew for every request.
type template string

// The holes. All that fills one kind has the same length.
const (
	idHole    = "{{id}}" // a number that no other request has
	proseHole = "{{prose}}"
	codeHole  = "{{code}}"

	idSize = 12
)

// size returns the length of the body once it is filled.
func (t template) size() int {
	size := len(t)
	for hole, filled := range map[string]int{idHole: idSize, proseHole: passageSize, codeHole: passageSize} {
		size += strings.Count(string(t), hole) * (filled - len(hole))
	}
	return size
}

// A conversation is a request in no dialect. Its texts are escaped for JSON.
type conversation struct {
	model            string
	stream           bool
	system, question string
	steps            []step
	tools            []tool
}

// A step is two messages: the model's call of a tool, and the result.
type step struct{ text, id, tool, arguments, result string }

type tool struct{ name, description string }

func (t tool) fields(schemaKey string) string {
	return fmt.Sprintf(`"name":%q,"description":"%s",%q:{"type":"object","properties":{`+
		`"path":{"type":"string","description":"Where to look, relative to the root of the project."},`+
		`"limit":{"type":"integer","description":"The most lines to return."}},"required":["path"]}`, t.name, t.description, schemaKey)
}

// template returns the scenario's request. Its question is as long as it takes for every dialect
// to send the same number of bytes.
func (s scenario) template(model string, text *corpus) template {
	c := conversation{model: model, stream: s.load.streaming(), system: "Answer briefly.", question: "Question " + idHole + ". "}
	size := smallSize
	if s.load == cached {
		c.question = "The same question. "
	}
	if s.load == large {
		c.addHistory(text)
		size = largeSize
	}
	missing := max(size-template(s.caller.request(&c)).size(), 0)
	filler := strings.Repeat("Why are some tides weaker than others, and how often does that happen? ", 6)
	c.question += strings.Repeat(proseHole, missing/passageSize) + filler[:missing%passageSize]
	return template(s.caller.request(&c))
}

// addHistory makes it a coding agent's request of 60 messages and 20 tools. Only the tools are
// the same from one request to the next.
func (c *conversation) addHistory(text *corpus) {
	for i := range 20 {
		c.tools = append(c.tools, tool{verbs[i%len(verbs)] + "_" + nouns[i], text.prose[i]})
	}
	c.system = "Session " + idHole + ". " + strings.Repeat(proseHole, 12)
	for i := range 29 {
		path := fmt.Sprintf("%s/%s%d.go", idHole, nouns[i%len(nouns)], i)
		c.steps = append(c.steps, step{
			text:      "Next is " + path + ". " + strings.Repeat(proseHole, 3),
			id:        fmt.Sprintf("call_%s%02d", idHole, i),
			tool:      c.tools[i%len(c.tools)].name,
			arguments: `{"path":"` + path + `","limit":200}`,
			result:    "// " + path + `\n` + strings.Repeat(codeHole, 11),
		})
	}
}
