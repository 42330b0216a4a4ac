package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

const (
	largestAmount = 1e9 // of a reward or a price
	largestSize   = 1e9 // envs.Limits sets the real bound on sizes; this one keeps integers safe
)

func probability(name string, byDefault float64, description string) envs.Param {
	return envs.Param{Name: name, Type: envs.NumberParam, Default: byDefault, Minimum: new(0.0), Maximum: new(1.0), Description: description}
}

func amount(name string, byDefault float64, description string) envs.Param {
	return envs.Param{Name: name, Type: envs.NumberParam, Default: byDefault,
		Minimum: new(-largestAmount), Maximum: new(largestAmount), Description: description}
}

func integer(name string, byDefault int, least, most float64, description string) envs.Param {
	return envs.Param{Name: name, Type: envs.IntegerParam, Default: byDefault, Minimum: &least, Maximum: &most, Description: description}
}

func boolean(name string, byDefault bool, description string) envs.Param {
	return envs.Param{Name: name, Type: envs.BooleanParam, Default: byDefault, Description: description}
}

func seed(description string) envs.Param { return integer("seed", 0, 0, 1<<53-1, description) }

// arguments holds a checked value for each parameter that has a default or was given.
type arguments map[string]any

func (a arguments) has(name string) bool          { return a[name] != nil }
func (a arguments) number(name string) float64    { return argument[float64](a, name) }
func (a arguments) integer(name string) int       { return argument[int](a, name) }
func (a arguments) boolean(name string) bool      { return argument[bool](a, name) }
func (a arguments) choice(name string) string     { return argument[string](a, name) }
func (a arguments) numbers(name string) []float64 { return argument[[]float64](a, name) }
func (a arguments) rows(name string) []string     { return argument[[]string](a, name) }

func argument[T any](a arguments, name string) T {
	value, ok := a[name].(T)
	if !ok {
		panic(fmt.Sprintf("catalog: parameter %q is not declared as %T", name, value))
	}
	return value
}

// Bind checks the values given for the parameters of an environment or a planner, which
// errors call by its name, and fills in the defaults. A null is as good as absent.
func Bind(owner string, params []envs.Param, given map[string]any) (map[string]any, error) {
	args, names := arguments{}, make([]string, len(params))
	for i, param := range params {
		args[param.Name], names[i] = param.Default, param.Name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := slices.Index(names, name)
		if len(params) == 0 {
			return nil, envs.Invalidf("%s has no parameter %q, nor any other", owner, name)
		} else if i < 0 {
			return nil, envs.Invalidf("%s has no parameter %q%s: its parameters are %s",
				owner, name, envs.Suggest(name, names), strings.Join(names, ", "))
		}
		if given[name] == nil {
			continue
		}
		text := asText(given[name])
		value, ok := parse(params[i], text)
		if !ok {
			return nil, envs.Invalidf("parameter %q of %s must be %s, found %.60q",
				name, owner, params[i].Accepts(), text)
		}
		args[name] = value
	}
	return args, nil
}

// asText lets one parser serve both JSON values and command lines.
func asText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	if encoded, err := json.Marshal(value); err == nil {
		return string(encoded)
	}
	return fmt.Sprint(value)
}

func parse(p envs.Param, text string) (value any, ok bool) {
	switch p.Type {
	case envs.RowsParam:
		return parseRows(text)
	case envs.TextParam:
		return text, true
	case envs.JSONParam:
		return text, json.Valid([]byte(text))
	}
	text = strings.TrimSpace(text)
	switch p.Type {
	case envs.NumberParam:
		return parseNumber(p, text)
	case envs.IntegerParam:
		number, ok := parseNumber(p, text)
		return int(number), ok && number == math.Trunc(number)
	case envs.BooleanParam:
		truth, err := strconv.ParseBool(text)
		return truth, err == nil
	case envs.ChoiceParam:
		return text, slices.Contains(p.Choices, text)
	default:
		return parseNumbers(p, text)
	}
}

func parseNumber(p envs.Param, text string) (float64, bool) {
	number, ok := envs.ParseNumber(text)
	least, most := p.Range()
	return number, ok && least <= number && number <= most
}

func parseNumbers(p envs.Param, text string) (numbers []float64, ok bool) {
	for field := range strings.SplitSeq(strings.Trim(text, "[]()"), ",") {
		number, ok := parseNumber(p, strings.Trim(field, `" `)) // JSON has a fraction in quotes
		if !ok {
			return nil, false
		}
		numbers = append(numbers, number)
	}
	return numbers, true
}
