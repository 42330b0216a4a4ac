package problem

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// Option is one way to vary a model. Its value is the field of [Problem] that has
// its name in JSON, and its help is that field's doc tag.
type Option struct {
	Name     string // as in JSON; its flag has dashes
	Argument string // what help calls its value, such as "number"; empty for a boolean
	Example  string // a value as text, which changes at least one built-in environment
	Kind     string // the only kind of model that it changes; empty for both

	Repeatable bool // a flag or a query may give it several times, and each adds to the value
	Sweepable  bool // an experiment may sweep it

	// Parse sets the field from the text of a flag, a query or a sweep.
	Parse func(p *Problem, text string) error
	// Apply returns the changed model. It is called only if the field is not zero.
	Apply func(p Problem, m *envs.Model, limits envs.Limits) (*envs.Model, error)
}

var problemFields = strictjson.FieldsOf(reflect.TypeFor[Problem]())

// Field is the option's field of [Problem].
func (o Option) Field() reflect.StructField { return problemFields[o.Name] }

// Help is the first sentence of the field's doc tag.
func (o Option) Help() string {
	help, _, _ := strings.Cut(o.Field().Tag.Get("doc"), ". ")
	return help
}

// IsSet reports whether a problem gives the option.
func (o Option) IsSet(p Problem) bool {
	return !reflect.ValueOf(p).FieldByIndex(o.Field().Index).IsZero()
}

func parseBool(into *bool, text string) (err error) {
	if *into, err = strconv.ParseBool(text); err != nil {
		return envs.Invalidf("expected true or false, found %.40q", text)
	}
	return nil
}

// parseStates keeps a list whole, since only the model can tell which commas are within names.
func parseStates(into *[]envs.Ref, text string) error {
	if text == "" {
		return envs.Invalidf("a state's name is empty")
	}
	*into = append(*into, envs.Ref{Name: text})
	return nil
}

func resolveStates(m *envs.Model, option string, refs []envs.Ref) (states []int, err error) {
	for _, ref := range refs {
		listed, err := m.States.ResolveList("state", ref)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", option, err)
		}
		states = append(states, listed...)
	}
	return states, nil
}
