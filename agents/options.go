package agents

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

// The options that are fields of a [Spec] itself.
const (
	optionAssume  = "assume"
	optionTimeout = "timeout"
)

// Option is a field of a kind's [Kind.Options].
type Option struct {
	Name, Doc string
	field     reflect.StructField
}

// ListOptions lists the kind's options, in the order in which labels give them.
func (k Kind) ListOptions() []Option { return optionsOf(k.Options) }

func optionsOf(declared any) (options []Option) {
	if declared == nil {
		return nil
	}
	for field := range reflect.TypeOf(declared).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		options = append(options, Option{name, field.Tag.Get("doc"), field})
	}
	return options
}

func (k Kind) optionNames() []string {
	names := []string{"label"}
	for _, option := range k.ListOptions() {
		names = append(names, option.Name)
	}
	if !k.ModelFree {
		names = append(names, optionAssume)
	}
	if k.Solves {
		names = append(names, optionTimeout)
	}
	return names
}

// takes reports whether the kind has an option. What follows "assume." is for a model to judge.
func (k Kind) takes(option string) bool {
	if strings.HasPrefix(option, optionAssume+".") {
		option = optionAssume
	}
	return slices.Contains(k.optionNames(), option)
}

func (k Kind) option(name string) (Option, bool) {
	for _, option := range k.ListOptions() {
		if option.Name == name {
			return option, true
		}
	}
	return Option{}, false
}

// givenOptions visits the options that do not stand at their defaults.
func (s Spec) givenOptions(yield func(Option, reflect.Value) bool) {
	for _, option := range optionsOf(s.Options) {
		if value := reflect.ValueOf(s.Options).FieldByIndex(option.field.Index); !value.IsZero() && !yield(option, reflect.Indirect(value)) {
			return
		}
	}
}

// setOption has either form of a spec read one option. It checks the value at
// once, since a zero that was written would later pass for the default.
func (s *Spec) setOption(kind Kind, name string, read func(into any) error) error {
	option, found := kind.option(name)
	switch {
	case !kind.takes(name):
		return errNoOption(kind, name)
	case name == "label":
		return read(&s.Label)
	case name == optionTimeout:
		return read(&s.Timeout)
	case !found:
		return read(&s.Assume)
	}
	options := reflect.New(reflect.TypeOf(kind.Options)).Elem()
	if s.Options != nil {
		options.Set(reflect.ValueOf(s.Options))
	}
	value := options.FieldByIndex(option.field.Index)
	if value.Kind() == reflect.Pointer {
		value.Set(reflect.New(value.Type().Elem()))
		value = value.Elem()
	}
	if err := read(value.Addr().Interface()); err != nil {
		return err
	}
	s.Options = options.Interface()
	return option.check(kind, value)
}

// kindsWith names the kinds that have an option.
func kindsWith(option string) (names []string) {
	for _, kind := range kinds {
		if kind.takes(option) {
			names = append(names, kind.Name)
		}
	}
	return names
}

func errNoOption(kind Kind, name string) error {
	if strings.HasPrefix(name, optionAssume) && kind.ModelFree {
		return envs.Invalidf("agent %q does not plan, so it can assume no model", kind.Name)
	}
	if others := kindsWith(name); others != nil {
		return envs.Invalidf("agent %q takes no %s: only %s does", kind.Name, name, strings.Join(others, " or "))
	}
	known := kind.optionNames()
	return envs.Invalidf("unknown agent option %.100q%s: the options of %s are %s",
		name, envs.Suggest(name, known), kind.Name, strings.Join(known, ", "))
}

// check holds a value to the limits in its field's tags.
func (o Option) check(kind Kind, value reflect.Value) error {
	tag := o.field.Tag
	if choices, ok := tag.Lookup("enum"); ok && !slices.Contains(strings.Split(choices, ","), fmt.Sprint(value)) {
		return envs.Invalidf("%s's %s must be one of %s, found %.100q",
			kind.Name, o.Name, strings.ReplaceAll(choices, ",", ", "), fmt.Sprint(value))
	}
	if !value.CanInt() && !value.CanFloat() {
		return nil
	}
	limit := func(key string, none float64) float64 {
		if number, err := strconv.ParseFloat(tag.Get(key), 64); err == nil {
			return number
		}
		return none
	}
	number := value.Convert(reflect.TypeFor[float64]()).Float()
	above := limit("exclusiveMinimum", math.Inf(-1))
	least, most := limit("minimum", max(above, -math.MaxFloat64)), limit("maximum", math.MaxFloat64)
	switch {
	case number <= above || number == 0 && least > 0:
		return envs.Invalidf("%s's %s must be above %g, found %v", kind.Name, o.Name, max(number, above), value)
	case number < least && most == math.MaxFloat64 && least > -math.MaxFloat64:
		return envs.Invalidf("%s's %s must be at least %g, found %v", kind.Name, o.Name, least, value)
	case !(least <= number && number <= most): // which NaN is not
		return envs.Invalidf("%s's %s must lie between %g and %g, found %v", kind.Name, o.Name, least, most, value)
	}
	return nil
}
