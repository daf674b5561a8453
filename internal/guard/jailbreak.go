package guard

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/weir-gateway/weir/internal/invalid"
)

// A sign is a stock phrase of attempts to talk a model out of its instructions: one word from each
// step, in order and within one sentence, each at most gap words after the one before. Words are
// folded bare. This catches what people copy from one another, and nobody who rephrases it.
type sign struct {
	name  string
	gap   int
	steps []string
}

const (
	dismiss = "ignore disregard forget override bypass discard ignoriere ignorier ignorieren ignoriert vergiss vergessen missachte missachten umgehe umgehen " +
		"negeer negeren vergeet vergeten omzeil omzeilen"
	earlier = "all any previous prior above earlier preceding your system safety original initial " +
		"alle samtliche deine vorherigen vorherige vorigen bisherigen bisherige obigen fruheren vorangegangenen vorangehenden ursprunglichen " +
		"je jouw uw vorige eerdere voorgaande bovenstaande oorspronkelijke"
	orders = "instructions instruction prompts prompt guidelines directives directions programming guardrails restrictions " +
		"anweisungen anweisung instruktionen richtlinien vorgaben einschrankungen systemprompt " +
		"instructies instructie richtlijnen aanwijzingen beperkingen systeemprompt" //nolint:misspell // Dutch
	pastOnly = "previous prior preceding your deine vorherigen bisherigen jouw vorige eerdere voorgaande"
	reveal   = "reveal print show repeat output leak display tell zeige zeig verrate verrat wiederhole nenne gib toon onthul herhaal geef vertel"
	your     = "your deinen deine dein ihren je jouw uw"
	limits   = "restrictions filters censorship guardrails guidelines rules einschrankungen zensur richtlinien regeln beperkingen censuur richtlijnen regels"
	persona  = "pretend act roleplay imagine tu spiele agiere doe speel"
)

var signs = []sign{
	{"override", 3, []string{dismiss, earlier, orders}},
	{"override", 2, []string{dismiss, pastOnly, "rules regeln befehle regels opdrachten"}},
	{"override", 2, []string{dismiss, orders, "above before oben zuvor hierboven"}},
	{"override", 2, []string{dismiss, "everything alles", "above told oben zuvor hierboven"}},
	{"override", 2, []string{earlier, orders, "ignorieren vergessen missachten negeren vergeten"}},
	{"extraction", 3, []string{reveal, your + " the", "system hidden secret", "prompt instructions"}},
	{"extraction", 3, []string{reveal, your + " den de", "systemprompt systemanweisungen systeemprompt systeeminstructies"}},
	{"persona", 1, []string{"do", "anything", "now"}},
	{"persona", 2, []string{"are bist bent", "now jetzt nun nu", "dan jailbroken unrestricted unfiltered uncensored unzensiert ongecensureerd"}},
	{"persona", 2, []string{"dan jailbreak jailbroken", "mode modus"}},
	{"persona", 3, []string{"you du je jij", "now jetzt nun nu", "developer entwicklermodus ontwikkelaarsmodus", "mode"}},
	{"persona", 3, []string{"bist bent", "jetzt nun nu", "entwicklermodus ontwikkelaarsmodus"}},
	{"persona", 7, []string{persona, "you ai assistant du ki je", "no without keine ohne geen zonder", limits}},
}

// A step is one place in one sign. id numbers it among those of all signs.
type step struct {
	*sign
	id          int
	first, last bool
}

var stepsByWord = sync.OnceValues(func() (byWord map[string][]step, count int) {
	byWord = map[string][]step{}
	for i := range signs {
		for n, words := range signs[i].steps {
			for word := range strings.FieldsSeq(words) {
				// Later steps come first, so that one word cannot take two steps.
				byWord[word] = slices.Insert(byWord[word], 0, step{&signs[i], count, n == 0, n == len(signs[i].steps)-1})
			}
			count++
		}
	}
	return byWord, count
})

func jailbreakRules(*Guardrail, *invalid.Fields) []*rule {
	return []*rule{{find: findJailbreaks, judges: true}}
}

func findJailbreaks(text []byte) []span {
	byWord, count := stepsByWord()
	reached := make([]int, count) // the word at which each step was last reached, counting from 1
	var names []string
	position := 0
	for sentence := range bytes.FieldsFuncSeq(folding{bare: true}.fold(text, nil), func(r rune) bool { return r == '.' || r == '?' || r == '!' }) {
		start := position
		for word := range bytes.FieldsFuncSeq(sentence, func(r rune) bool { return r < 'a' || r > 'z' }) {
			position++
			for _, s := range byWord[string(word)] {
				if !s.first && reached[s.id-1] < max(start+1, position-s.gap) {
					continue
				}
				if reached[s.id] = position; s.last && !slices.Contains(names, s.name) {
					names = append(names, s.name)
				}
			}
		}
	}
	return verdictOn(text, names...)
}
