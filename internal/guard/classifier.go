package guard

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/invalid"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type classification struct {
	Model       string    `json:"model"`
	Messages    []message `json:"messages"`
	Temperature int       `json:"temperature"`
	MaxTokens   int       `json:"max_tokens"`
}

var category = regexp.MustCompile(`^S\d{1,2}$`)

// classifierRules ask Llama Guard, over a chat endpoint.
func classifierRules(g *Guardrail, mistakes *invalid.Fields) []*rule {
	g.checkService(mistakes)
	for i, name := range g.Categories {
		mistakes.Check(category.MatchString(name), invalid.Index("categories", i), "must look like S1")
	}
	return []*rule{{judges: true, reads: said, ask: func(ctx context.Context, s *service, of sample) ([]span, error) {
		request := classification{Model: cmp.Or(g.Model, "llama-guard3"), Messages: []message{{"user", string(of.text)}}, MaxTokens: 32}
		if of.isAnswer { // it judges the last turn, and wants the turns to begin with a user's
			request.Messages = []message{{"user", cmp.Or(string(of.question), "…")}, {"assistant", string(of.text)}}
		}
		var reply struct{ Choices []struct{ Message message } }
		if err := s.post(ctx, request, &reply); err != nil {
			return nil, err
		} else if len(reply.Choices) == 0 {
			return nil, errGarbled
		}
		hazards, err := readHazards(reply.Choices[0].Message.Content, g.Categories)
		return verdictOn(of.text, hazards...), err
	}}}
}

// readHazards reads "safe", or "unsafe" and its categories. Of those it keeps the wanted, if any are.
func readHazards(verdict string, wanted []string) ([]string, error) {
	words := strings.Fields(strings.ReplaceAll(strings.ToUpper(verdict), ",", " "))
	switch {
	case len(words) > 0 && words[0] == "SAFE":
		return nil, nil
	case len(words) == 0 || words[0] != "UNSAFE":
		return nil, errGarbled
	}
	hazards := slices.DeleteFunc(words[1:], func(word string) bool { return !category.MatchString(word) })
	if len(hazards) == 0 {
		return []string{"unsafe"}, nil
	}
	return slices.DeleteFunc(hazards, func(name string) bool { return len(wanted) > 0 && !slices.Contains(wanted, name) }), nil
}
