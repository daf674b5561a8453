package guard

import "slices"

// A Verdict is what one guardrail made of a request or of its answer. It holds counts and types, and
// never the text that matched.
type Verdict struct {
	Name    string         `json:"name"`
	Type    string         `json:"type"`
	Phase   Phase          `json:"phase" enum:"request,response"`
	Verdict string         `json:"verdict" enum:"passed,flagged,scrubbed,masked,restored,blocked,missing,skipped" doc:"missing: its service gave none. skipped: an earlier guardrail blocked."`
	Matches int            `json:"matches,omitempty"`
	Types   map[string]int `json:"types,omitempty" doc:"The matches by their type."`
	Error   string         `json:"error,omitempty" doc:"Why the verdict is missing."`

	DroppedReasoning int `json:"dropped_reasoning,omitempty" doc:"Signed reasoning that was left out, because a newly found value changed the turns before it."`
	Unresolved       int `json:"unresolved_placeholders,omitempty" doc:"Those in the answer that stand for no value of this caller's."`
}

// Verdicts that no action names.
const (
	passed   = "passed"
	restored = "restored"
	missing  = "missing"
	skipped  = "skipped"
)

var outcomes = map[Action]string{Block: "blocked", Scrub: "scrubbed", Flag: "flagged", Mask: "masked"}

// A judge is the source of one verdict. Names need not be unique.
type judge struct {
	*Guardrail
	phase Phase
}

// verdict returns that of r's guardrail, which is added as passed if there is none yet.
func (s *Session) verdict(r *rule, phase Phase) *Verdict {
	i := slices.Index(s.judges, judge{r.Guardrail, phase})
	if i < 0 {
		i, s.judges = len(s.judges), append(s.judges, judge{r.Guardrail, phase})
		s.Verdicts = append(s.Verdicts, Verdict{Name: r.Name, Type: r.Type, Phase: phase, Verdict: passed})
	}
	return &s.Verdicts[i]
}

func (v *Verdict) count(outcome, kind string) {
	if v.Verdict != missing {
		v.Verdict = outcome
	}
	if v.Matches++; v.Types == nil {
		v.Types = map[string]int{}
	}
	v.Types[kind]++
}

// tally counts what r has found.
func (s *Session) tally(r *rule, phase Phase, spans []span) {
	for _, found := range spans {
		s.verdict(r, phase).count(outcomes[r.Action], string(found.Type))
	}
}

// lack notes that r's service has failed, and returns the error that ends the call, if it must end.
func (s *Session) lack(r *rule, phase Phase, cause error) error {
	v := s.verdict(r, phase)
	if v.Verdict, v.Error = missing, cause.Error(); r.failsOpen() {
		return nil
	}
	return &Blocked{r.Name, phase, "The service that it relies on gave no verdict."}
}

// overwhelmed notes that r has more than maxFindings, and returns the error that ends the call.
func (s *Session) overwhelmed(r *rule, phase Phase) error {
	s.verdict(r, phase).Verdict = outcomes[Block]
	return &Blocked{r.Name, phase, "It holds too many matches to replace."}
}

// skip notes the guardrails that a block has left no turn.
func (s *Session) skip(rules []*rule, phase Phase) {
	for _, r := range rules {
		if v := s.verdict(r, phase); v.Verdict == passed {
			v.Verdict = skipped
		}
	}
}
