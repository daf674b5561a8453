package gemini

import (
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
)

// generation is what a model's name says about the settings that it takes.
type generation struct {
	number    int // 250 for 2.5
	pro, lite bool
}

// generationOf takes a name without a number, such as gemini-flash-latest, for generation 3.
func generationOf(name string) generation {
	g := generation{number: 300, pro: strings.Contains(name, "-pro"), lite: strings.Contains(name, "-lite")}
	if number, ok := dialect.Version(name, "gemini-"); ok {
		g.number = number
	} else if strings.Contains(name, "gemma") {
		g.number = 100
	}
	return g
}

func (g generation) thinks() bool { return g.number >= 250 }

var levelNames = [...]string{dialect.EffortMinimal: "MINIMAL", dialect.EffortLow: "LOW", dialect.EffortMedium: "MEDIUM", dialect.EffortHigh: "HIGH"}

// level returns the nearest level that a model of generation 3 or later takes. None can stop thinking.
func (g generation) level(asked dialect.Effort) dialect.Effort {
	switch {
	case asked < dialect.EffortLow && (g.pro || g.number >= 400):
		return dialect.EffortLow
	case asked == dialect.EffortMedium && g.pro && g.number == 300:
		return dialect.EffortHigh
	}
	return max(dialect.EffortMinimal, min(asked, dialect.EffortHigh))
}

// budget returns the nearest budget that a model of generation 2.5 takes.
func (g generation) budget(t dialect.Thinking) int64 {
	const dynamic = -1
	switch {
	case t.Level() == 0:
		return dynamic
	case g.pro:
		return max(128, min(t.Tokens(), 32768))
	case g.lite && !t.Off():
		return max(512, min(t.Tokens(), 24576))
	}
	return min(t.Tokens(), 24576)
}
