package conformance

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/sim"
)

func benchPairs(b *testing.B, f func(b *testing.B, from dialect.Caller, to target)) {
	for _, from := range callers {
		for _, to := range families {
			b.Run(string(from.Name())+"-"+string(to.codec.Name()), func(b *testing.B) {
				b.ReportAllocs()
				f(b, from, to)
			})
		}
	}
}

// benchExchange times all that follows the parse: Inspect, NewExchange and a plain answer.
func benchExchange(b *testing.B, c conversation) {
	benchPairs(b, func(b *testing.B, from dialect.Caller, to target) {
		w := newWorld()
		w.Script(sim.Reply{Text: "Paris is the capital of France."})
		answer := w.send(mustPrepare(b, hello(from, false), to), to).Body.Bytes()
		parsed, _ := c.in(from).inspect()
		scratch, out := make([]byte, 0, 1<<20), make([]byte, 0, 1<<12)
		for b.Loop() {
			r := dialect.Request{Body: parsed.Body, Model: "m"}
			_ = from.Inspect(&r)
			x, _ := dialect.NewExchange(from, to.codec, &r, dialect.Target{Vendor: to.vendor, Model: to.model, AnswerID: "id"}, scratch)
			if _, err := x.Whole(out, answer); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkSmallExchange(b *testing.B) {
	benchExchange(b, conversation{system: []string{"Be brief."}, turns: []turn{{user: "What is the capital of France?"}}})
}

// BenchmarkLargeExchange is an agent's request of 200 KB: 20 tools and 120 messages.
func BenchmarkLargeExchange(b *testing.B) {
	prose := strings.Repeat("The \"fee\" is due by the end of the month, as agreed.\n", 36)
	c := conversation{system: []string{prose}}
	for i := range 40 {
		name := "tool_" + strconv.Itoa(i%20)
		if i < 20 {
			c.tools = append(c.tools, name)
		}
		c.turns = append(c.turns, turn{user: prose}, turn{assistant: prose, calls: []call{{"call_" + strconv.Itoa(i), name, encode(object{"city": prose[:200]})}}})
	}
	benchExchange(b, c)
}

// BenchmarkStreamEvent times one event of text, in a Feed of its own.
func BenchmarkStreamEvent(b *testing.B) {
	benchPairs(b, func(b *testing.B, from dialect.Caller, to target) {
		w := newWorld()
		w.Script(sim.Reply{Text: "first marker last"})
		stream := w.send(mustPrepare(b, hello(from, true), to), to).Body.Bytes()
		at := bytes.Index(stream, []byte("marker"))
		start, end := bytes.LastIndex(stream[:at], []byte("\n\n"))+2, at+bytes.Index(stream[at:], []byte("\n\n"))+2
		switch to.codec {
		case google:
			start, end = bytes.LastIndex(stream[:at], []byte("data:")), at+bytes.Index(stream[at:], []byte("data:"))
		case converse:
			for start, end = 0, 0; end < at; {
				start, end = end, end+converse.FrameSize(stream[end:])
			}
		}
		r, _ := hello(from, true).inspect()
		var x *dialect.Exchange
		out := make([]byte, 0, 1<<12)
		for i := 0; b.Loop(); i++ {
			if i%1000 == 0 {
				x, _ = dialect.NewExchange(from, to.codec, r, dialect.Target{}, nil)
				_, _ = x.Feed(out, stream[:start])
			}
			if written, err := x.Feed(out, stream[start:end]); err != nil || len(written) == 0 {
				b.Fatal(err)
			}
		}
	})
}
