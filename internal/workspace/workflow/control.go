package workflow

import (
	"context"
	"encoding/json"
	"maps"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const maxItems = 100

// test returns whether a condition holds.
func (e *execution) test(step *Step, values scope, r *StepRun) (any, error) {
	value, err := values.value(step.Value)
	if err != nil {
		return nil, err
	}
	operand, err := values.text(step.Operand)
	if err != nil {
		return nil, err
	}
	r.Input = encode(map[string]any{"value": value, "operator": step.Operator, "operand": operand})
	return compare(value, step.Operator, operand)
}

// compare minds neither case nor the space around texts, since models are careless of both. Only a value that is a
// number equals another spelling of it, as the texts 1.1 and 1.10 may be two versions.
func compare(value any, operator, operand string) (bool, error) {
	text, other := plain(asText(value)), plain(operand)
	a, b := numberIn(text), numberIn(other)
	switch operator {
	case "equals", "not_equals":
		_, isNumber := value.(json.Number)
		equal := text == other || isNumber && a != nil && b != nil && a.Cmp(b) == 0
		return equal == (operator == "equals"), nil
	case "contains":
		return strings.Contains(text, other), nil
	case "empty":
		return text == "" || text == "[]" || text == "{}", nil
	}
	if a == nil || b == nil {
		return false, fail("not_a_number", "%.40q and %.40q are not both numbers.", asText(value), operand)
	}
	return operator == "greater" && a.Cmp(b) > 0 || operator == "less" && a.Cmp(b) < 0, nil
}

func plain(text string) string { return norm.NFC.String(cases.Fold().String(strings.TrimSpace(text))) }

// decimal is bounded, since numbers are compared with all their digits.
var decimal = regexp.MustCompile(`^[+-]?\d{0,400}(\.\d{0,400})?(e[+-]?\d{1,3})?$`)

// numberIn returns nil for a text that is none.
func numberIn(text string) (number *big.Rat) {
	if decimal.MatchString(text) {
		number, _ = new(big.Rat).SetString(text)
	}
	return number
}

// loop takes a step's own steps for each item in turn, and returns the result of each round.
func (e *execution) loop(ctx context.Context, step *Step, values scope, r *StepRun) (any, error) {
	list, err := values.value(strings.TrimSpace(step.Value))
	if err != nil {
		return nil, err
	}
	items, err := itemsOf(list)
	if err != nil {
		return nil, err
	}
	if err := e.begin(r, items); err != nil {
		return nil, err
	}
	results := make([]any, len(items))
	for i, item := range items {
		round := maps.Clone(values)
		round["item"], round["index"] = item, json.Number(strconv.Itoa(i+1))
		if err := e.walk(ctx, step.Then, round, r.Path+"/"+strconv.Itoa(i+1)+"/", &results[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// itemsOf takes a text for the list of its lines.
func itemsOf(list any) (items []any, err error) {
	switch list := list.(type) {
	case nil:
	case []any:
		items = list
	case string:
		for line := range strings.Lines(list) {
			if line = strings.TrimSpace(line); line != "" {
				items = append(items, line)
			}
		}
	default:
		return nil, fail("not_a_list", "The loop needs a list, or a text with an item on each line.")
	}
	if len(items) > maxItems {
		return nil, fail("too_large", "The list has %d items, and a loop takes at most %d.", len(items), maxItems)
	}
	return items, nil
}
