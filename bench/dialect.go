package main

import (
	"fmt"
	"strings"
)

// A dialect is a wire format, as far as the load and the mock need it. It shares no code with
// Weir's codecs, which are what is being measured.
type dialect struct {
	name    string
	path    func(model string, stream bool) string
	request func(c *conversation) string // nil if no caller speaks it
	answer  string
	stream  stream
}

// A stream is an answer in events, each of which the mock writes by itself.
type stream struct {
	contentType      string
	opening, closing []string
	word             func(string) string
}

// Every answer has this text, and reports this usage.
const (
	answerText = "Neap tides come twice a month, when the sun and the moon pull at right angles, " +
		"so little water leaves the " + lastWord + "."
	lastWord     = "harbour"
	inputTokens  = 60
	outputTokens = 22
	outputLimit  = 64
)

// withUsage fills in the text and the token counts of an answer.
var withUsage = strings.NewReplacer(
	"$text", answerText,
	"$in", fmt.Sprint(inputTokens), "$out", fmt.Sprint(outputTokens), "$total", fmt.Sprint(inputTokens+outputTokens),
).Replace

const eventStream = "text/event-stream"

func data(json string) string { return "data: " + withUsage(json) + "\n\n" }

// event returns a named event whose data repeats the name as its type, before the given fields.
func event(name, fields string) string {
	return "event: " + name + "\n" + data(`{"type":"`+name+`"`+fields+`}`)
}

func fixedPath(path string) func(string, bool) string {
	return func(string, bool) string { return path }
}

// when returns text, or nothing if the condition is false.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// each renders the items, with a comma before every one.
func each[T any](items []T, render func(T) string) string {
	var b strings.Builder
	for _, item := range items {
		b.WriteString("," + render(item))
	}
	return b.String()
}

// list renders the items as a JSON array.
func list[T any](items []T, render func(T) string) string {
	return "[" + strings.TrimPrefix(each(items, render), ",") + "]"
}
