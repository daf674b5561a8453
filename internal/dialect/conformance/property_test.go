package conformance

import (
	"bytes"
	"flag"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/sim"
)

// TestMain seeds the properties. The same flags on the command line override these.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	words     = rapid.StringMatching(`[a-z"\\é😀{}\]]{1,6}([ \n][a-z"\\é😀]{1,6}){0,5}`)
	toolNames = []string{"weather", "files.read"}
	arguments = rapid.Map(rapid.MapOfN(words, words, 0, 2), func(m map[string]string) string { return encode(m) })
	cuts      = rapid.SliceOfN(rapid.IntRange(1, 300), 1, 4)
)

func TestAReassembledStreamEqualsThePlainAnswer(t *testing.T) {
	w := newWorld()
	rapid.Check(t, func(t *rapid.T) {
		from, to := rapid.SampledFrom(callers).Draw(t, "from"), rapid.SampledFrom(families).Draw(t, "to")
		reply := sim.Reply{
			Text: words.Draw(t, "text"), Reasoning: words.Draw(t, "reasoning"), Stop: sim.Stop(rapid.IntRange(0, 1).Draw(t, "stop")),
			Usage: &sim.Usage{Input: 3, CacheRead: rapid.IntRange(0, 9).Draw(t, "cached"), Output: 7},
		}
		for i, a := range rapid.SliceOfN(arguments, 0, 3).Draw(t, "calls") {
			reply.ToolCalls = append(reply.ToolCalls, sim.ToolCall{ID: "call_" + strconv.Itoa(i), Name: "weather", Arguments: a})
		}
		c := asking(false)
		c.thinks = to != toChat
		w.Script(reply, reply)
		_, plain := w.call(t, c.in(from), to)

		c.stream = true
		x := mustPrepare(t, c.in(from), to)
		stream, err := deliver(x, true, w.send(x, to).Body.Bytes(), cuts.Draw(t, "cuts")...)
		r, _ := c.in(from).inspect()
		replayed := dialect.Replay(nil, from.NewRenderer(r, &x.Answer), &x.Answer)
		want := read(t, from.Name(), plain)
		lost := len(reply.ToolCalls) - len(want.Calls)
		if lost != 0 && (lost != 1 || from != google || want.Stop != "length") { // only a call that the limit cut
			t.Fatalf("got %s for %v", want, reply.ToolCalls)
		}
		for _, body := range [][]byte{stream, x.Transcript(nil), replayed} {
			if got := read(t, from.Name(), body); err != nil || !got.same(want) || got.Text != reply.Text {
				t.Fatalf("%v:\ngot  %s\nwant %s", err, got, want)
			}
		}
	})
}

func TestCallsInterleavedInAnyOrderComeOutWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			want   []call
			rest   [][]rune
			chunks []string
		)
		for i, a := range rapid.SliceOfN(arguments, 1, 4).Draw(t, "calls") {
			want, rest = append(want, call{"id" + strconv.Itoa(i), "f", a}), append(rest, []rune(a))
		}
		for started := 0; started < len(want) || slices.ContainsFunc(rest, func(r []rune) bool { return len(r) > 0 }); {
			i, id, name := rapid.IntRange(0, min(started, len(want)-1)).Draw(t, "call"), "", ""
			if i == started {
				id, name, started = want[i].ID, "f", started+1
			}
			n := min(len(rest[i]), rapid.IntRange(1, 9).Draw(t, "size"))
			chunks, rest[i] = append(chunks, calling(fragment(strconv.Itoa(i), id, name, string(rest[i][:n])))), rest[i][n:]
		}
		from := rapid.SampledFrom(callers[1:]).Draw(t, "from")
		if got := translated(t, hello(from, true), toChat, sse(append(chunks, "[DONE]")...)); !slices.Equal(got.Calls, want) {
			t.Fatalf("got %v, want %v", got.Calls, want)
		}
	})
}

var turns = rapid.Custom(func(t *rapid.T) turn {
	if rapid.Bool().Draw(t, "user") {
		return turn{user: words.Draw(t, "said")}
	}
	next := turn{assistant: words.Draw(t, "said")}
	for i, a := range rapid.SliceOfN(arguments, 1, 2).Draw(t, "calls") {
		id := rapid.SampledFrom([]string{"call_", "f.x:", "abcdefgh"}).Draw(t, "id") + strconv.Itoa(i)
		next.calls = append(next.calls, call{id, rapid.SampledFrom(toolNames).Draw(t, "tool"), a})
	}
	return next
})

func TestAnAppendedTurnLeavesEarlierBytesUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, to := rapid.SampledFrom(callers).Draw(t, "from"), rapid.SampledFrom(append(slices.Clip(families), toMistral, toOpenRouter, toVertex)).Draw(t, "to")
		c := conversation{system: rapid.SliceOfN(words, 0, 2).Draw(t, "system"), tools: toolNames, thinks: rapid.Bool().Draw(t, "thinks")}
		c.turns = rapid.SliceOfN(turns, 1, 5).Draw(t, "turns")
		before := mustPrepare(t, c.in(from), to).Body
		if again := mustPrepare(t, c.in(from), to).Body; !bytes.Equal(before, again) {
			t.Fatalf("equal input gave\n%s\n%s", before, again)
		}
		c.turns = append(c.turns, turns.Draw(t, "next"))
		after := mustPrepare(t, c.in(from), to).Body

		// Only the brackets that closed the history may move: a turn can join the message before it.
		history := first(gjson.ParseBytes(before), "messages", "input", "contents")
		if kept := bytes.TrimRight(before[:history.Index+len(history.Raw)], "]}"); !bytes.HasPrefix(after, kept) {
			t.Fatalf("before %s\nafter  %s", before, after)
		}
	})
}
