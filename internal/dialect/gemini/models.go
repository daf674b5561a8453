package gemini

import (
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
)

// generation is what a model's name says about the settings that it takes.
type generation struct {
	number int // 250 for 2.5
	pro    bool
}

// generationOf takes a name without a number, such as gemini-flash-latest, for generation 3.
func generationOf(name string) generation {
	g := generation{number: 300, pro: strings.Contains(name, "-pro")}
	if number, ok := dialect.Version(name, "gemini-"); ok {
		g.number = number
	} else if strings.Contains(name, "gemma") {
		g.number = 100
	}
	return g
}
