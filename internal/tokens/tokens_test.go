package tokens

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

const (
	english = "The river keeper opened the gate at dawn, and the water, which had stood all night, ran down to the mill. "
	chinese = "清晨，守河人打开了闸门，积了一夜的河水顺着渠道流向磨坊。"
)

// samples are kinds of text, with the least share of OpenAI's count that the bound for other models reaches.
var samples = []struct {
	name, unit string
	share      float64
}{
	{"English", english, 0.85},
	{"German", "Der Schleusenwärter öffnete im Morgengrauen das Wehr, und das Wasser floss zur Mühle hinab. ", 0.55},
	{"code", "func (s *Server) handle(w http.ResponseWriter, r *http.Request) {\n\tif err := s.check(r); err != nil {\n\t\treturn\n\t}\n}\n", 0.6},
	{"one word", "word ", 0.9},
	{"one letter", "a", 0.4},
	{"digits", "1234567890", 0.65},
	{"Chinese", chinese, 0.15},
	{"Japanese", "夜明けに番人が水門を開けると、水は水車小屋へ流れていきました。", 0.12},
	{"Russian", "На рассвете сторож открыл шлюз, и вода потекла к мельнице. ", 0.5},
}

func chat(t testing.TB, text string) jsondoc.Value {
	return parse(t, `{"messages":[{"role":"user","content":"`+string(jsondoc.Escape(text))+`"}]}`)
}

func exactly(t testing.TB, v *vocabulary, text string) int64 {
	t.Helper()
	n, err := v.load().Count(text)
	if err != nil {
		t.Fatal(err)
	}
	return int64(n)
}

func TestBoundsEncloseOrdinaryTextClosely(t *testing.T) {
	for _, s := range samples {
		text := strings.Repeat(s.unit, 60_000/len(s.unit))
		body, n := chat(t, text), exactly(t, o200k, text)
		for model, share := range map[string]float64{"gpt-4o": 0.98, "claude-sonnet-4-5": s.share} {
			least, most := bestLowerBound(model, body), AtMost(model, body)
			t.Logf("%s, %s: %.2f to %.2f of OpenAI's count", s.name, model, float64(least)/float64(n), float64(most)/float64(n))
			if least > n || most < n || float64(least) < share*float64(n) {
				t.Errorf("%s, %s: %d to %d for %d tokens", s.name, model, least, most, n)
			}
		}
		if most := AtMost("gpt-4o", body); strings.ContainsAny(text, " 。") && most > n+32 {
			t.Errorf("%s: at most %d for %d tokens", s.name, most, n)
		}
	}
}

func TestCuttingTextKeepsItsCount(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	parts := []string{"the", "Word", "I", "'s", "'", " ", "  ", "\n", "\t", ".", "/", "(", "7", "2024", "é", "e\u0301", "水", "。", "😀", "\u00a0", "कि"}
	for range 40 {
		var text string
		for len(text) < 3*pieceSize {
			text += strings.Repeat(parts[r.IntN(len(parts))], 1+r.IntN(2)+r.IntN(100)/99*r.IntN(pieceSize)*r.IntN(2))
		}
		for _, model := range []string{"gpt-4o", "gpt-4"} {
			v, body := familyOf(model).vocabulary, chat(t, text)
			n, sum, allWhole := exactly(t, v, text), int64(0), true
			for piece, whole := range pieces([]byte(text)) {
				sum, allWhole = sum+exactly(t, v, string(piece)), allWhole && whole
			}
			if allWhole && sum != n || AtLeast(model, body, n) > n || AtMost(model, body) < n {
				t.Fatalf("%s: %d tokens, %d in pieces: %q", model, n, sum, text)
			}
		}
	}
}

func TestNoRepeatedTokenIsOverstatedByFar(t *testing.T) {
	const repeats = 16
	for v, size := range map[*vocabulary]uint{o200k: 199_998, cl100k: 100_256} {
		for id := range size {
			unit, err := v.load().Decode([]uint{id})
			if err != nil {
				t.Fatal(err)
			}
			if n := fewestTokens([]byte(strings.Repeat(unit, repeats))); n > farBeyond*repeats {
				t.Errorf("%q counts as %d tokens", unit, n/repeats)
			}
		}
	}
}

// fill puts a thousand words in place of each %s.
func fill(t *testing.T, template string) jsondoc.Value {
	return parse(t, strings.ReplaceAll(template, "%s", strings.Repeat("word ", 1000)))
}

func TestTextCountsInEveryDialect(t *testing.T) {
	for _, template := range []string{
		`{"messages":[{"role":"user","content":[{"type":"text","text":"%s"}]}],"transforms":[]}`,
		`{"messages":[{"role":"assistant","tool_calls":[{"type":"function","function":{"arguments":"{\"a\":\"%s\"}"}}]}]}`,
		`{"tools":[{"type":"function","function":{"description":"%s"}}]}`,
		`{"instructions":"%s","truncation":"disabled"}`,
		`{"input":"%s"}`,
		`{"input":["short","%s"]}`,
		`{"input":[{"type":"function_call_output","output":"%s"}]}`,
		`{"system":[{"type":"text","text":"%s"}]}`,
		`{"messages":[{"content":[{"type":"tool_use","input":{"file":{"bytes":"%s"}}}]}]}`,
		`{"messages":[{"content":[{"type":"tool_result","content":[{"type":"text","text":"%s"}]}]}]}`,
		`{"messages":[{"content":[{"type":"document","source":{"type":"text","data":"%s"}}]}]}`,
		`{"systemInstruction":{"parts":[{"text":"%s"}]}}`,
		`{"contents":[{"parts":[{"functionResponse":{"response":{"inlineData":"%s"}}}]}]}`,
	} {
		for _, model := range []string{"gpt-5", "my-model"} {
			body := fill(t, template)
			if least, most := AtLeast(model, body, 900), AtMost(model, body); least <= 900 || least > 1000 || most < 1000 {
				t.Errorf("%s, %s: %d to %d", template, model, least, most)
			}
		}
	}
}

func TestWhatMayMissTheContextCountsOnlyTowardsTheUpperBound(t *testing.T) {
	for _, template := range []string{
		`{"input":"%s","truncation":"auto"}`,
		`{"system":"%s","context_management":{"edits":[{}]}}`,
		`{"messages":[{"content":"%s"}],"transforms":["middle-out"]}`,
		`{"messages":[{"content":"%s"}],"plugins":[{"id":"context-compression"}]}`,
		`{"messages":[{"content":"%s"},{"content":[{"type":"compaction"}]}]}`,
		`{"messages":[{"content":"%s","clear_at":"next_user_message"}]}`,
		`{"messages":[{"content":[{"type":"thinking","thinking":"%s","signature":"%s"}]}]}`,
		`{"messages":[{"content":"<think>%s</think>","reasoning_content":"%s","tool_call_id":"%s"}]}`,
		`{"input":[{"type":"reasoning","content":[{"text":"%s"}],"encrypted_content":"%s"}]}`,
		`{"contents":[{"parts":[{"thought":true,"text":"%s"},{"thoughtSignature":"%s"}]}]}`,
		`{"tools":[{"description":"%s","defer_loading":true}]}`,
		`{"tools":[{"description":"%s"}],"tool_choice":"none"}`,
		`{"tools":[{"parameters":{"properties":{"%s":{}}}}]}`,
		`{"unheard_of":{"text":"%s"}}`,
	} {
		body := fill(t, template)
		if least, most := AtLeast("gpt-5", body, 10), AtMost("gpt-5", body); least != 0 || most < 1000 {
			t.Errorf("%s: %d to %d", template, least, most)
		}
	}
}

func TestMediaAndSettingsCountTowardsNeitherBound(t *testing.T) {
	for _, template := range []string{
		`{"metadata":{"note":"%s"},"user":"%s"}`,
		`{"messages":[{"content":[{"type":"image_url","image_url":{"url":"data:%s"}},{"input_audio":{"data":"%s"}}]}]}`,
		`{"input":[{"type":"function_call_output","output":[{"type":"input_file","file_data":"%s"}]}]}`,
		`{"messages":[{"content":[{"type":"tool_result","content":[{"type":"image","source":{"type":"base64","data":"%s"}}]}]}]}`,
		`{"contents":[{"parts":[{"inlineData":{"data":"%s"}},{"functionResponse":{"parts":[{"inline_data":{"data":"%s"}}]}}]}]}`,
		`{"messages":[{"content":[{"image":{"source":{"bytes":"%s"}}}]}]}`,
		`["%s"]`,
	} {
		body := fill(t, template)
		if least, most := AtLeast("my-model", body, 10), AtMost("my-model", body); least != 0 || most > 100 {
			t.Errorf("%s: %d to %d", template, least, most)
		}
	}
}

func TestShortBodyCostsNothing(t *testing.T) {
	body := chat(t, strings.Repeat(english+"\n", 2000))
	if allocs := testing.AllocsPerRun(1, func() { AtLeast("gpt-4o", body, 128_000) }); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestHostsNamesForAModelShareItsFamily(t *testing.T) {
	for name, plain := range map[string]string{
		"openai/o3": "gpt-4o", "ft:gpt-4o-mini:acme::id": "gpt-4o", "us.openai.gpt-oss-120b-1:0": "gpt-oss", "gpt-35-turbo": "gpt-4",
		"eu.anthropic.claude-haiku-4-5": "claude", "x-ai/Grok-4": "grok", "marco-o1": "", "not-gpt-4o": "",
	} {
		if familyOf(name) != familyOf(plain) {
			t.Errorf("%s is not counted like %q", name, plain)
		}
	}
}

func BenchmarkBounds(b *testing.B) {
	r, words := rand.New(rand.NewPCG(1, 2)), strings.Fields(english)
	var prose strings.Builder
	for prose.Len() < 64<<20 {
		prose.WriteString(words[r.IntN(len(words))] + " ")
	}
	for _, model := range []string{"gpt-4o", "claude-sonnet-4-5"} {
		for _, size := range []int{200 << 10, 350 << 10, 1 << 20, 64 << 20} {
			body, name := chat(b, prose.String()[:size]), fmt.Sprintf("%s/%dKiB", model, size>>10)
			b.Run("AtLeast/"+name, func(b *testing.B) {
				for b.Loop() {
					AtLeast(model, body, 128_000)
				}
			})
			b.Run("AtMost/"+name, func(b *testing.B) {
				for b.Loop() {
					AtMost(model, body)
				}
			})
		}
	}
}
