package guard

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

const clause = "Der Versicherer leistet nach Maßgabe der folgenden Bestimmungen, wenn der Schaden während der Laufzeit eintritt und unverzüglich gemeldet wird. " +
	"The parties agree that any notice under this agreement must be given in writing and takes effect when it is received.\n"

// turn returns about a kilobyte of a contract. Every other one names a person and an address.
func turn(n int) string {
	text := fmt.Sprintf("§ %d\n%s", n, strings.Repeat(clause, 4))
	if names := strings.Fields("Annegret Jürgen Anouk Pieter Sabine Oberhuber Kaltenbrunner Vermeulen Schneider Lindqvist"); n%2 == 0 {
		text += fmt.Sprintf("Ansprechpartner ist Dr. %s %s, erreichbar unter kunde%d@example.org.", names[n/2%5], names[5+n/10%5], n)
	}
	return text
}

// BenchmarkResentConversation measures all that masking adds to a request, its second parse included.
// Each has 200 KB that were sent before, and one turn with a new value that has never been seen.
func BenchmarkResentConversation(b *testing.B) {
	var turns []string
	for size := 0; size < 200_000 || len(turns)%2 == 1; size += len(turns[len(turns)-1]) {
		turns = append(turns, turn(len(turns)))
	}
	bench, body := newBench(b, protector), conversation(append(turns, turn(999_999_998))...)
	request, room, doc := must(chat.inspect(body)), make([]byte, 0, 2*len(body)), new(jsondoc.Doc)
	counter := request.Body.Raw()[strings.LastIndex(body, "999999998"):]
	bench.send(chat, body)
	b.ReportAllocs()
	for n := 0; b.Loop(); n++ {
		copy(counter, fmt.Sprintf("%09d", n))
		_, sent, err := bench.guard(chat, request, room)
		must(doc.ParseStrict(must(sent, err)))
	}
}

// BenchmarkKeywords searches 100 KB that it has not seen, for words made of the text's own syllables.
func BenchmarkKeywords(b *testing.B) {
	text, letters := []byte(strings.Repeat(clause, 100_000/len(clause))), []rune(strings.Join(strings.Fields(clause), ""))
	for _, count := range []int{10, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			random, words := rand.New(rand.NewPCG(6, 1)), make([]string, count)
			for i := range words {
				for range 4 {
					words[i] += string(letters[random.IntN(len(letters)-3):][:3])
				}
			}
			find := newBench(b, fmt.Sprintf(`{"type":"keyword","keywords":%s}`, must(json.Marshal(words)))).chain.request[0].find
			find(text) // builds the automaton
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				find(text)
			}
		})
	}
}
