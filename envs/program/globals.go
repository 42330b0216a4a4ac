package program

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/beliefgym/beliefgym/envs"
)

const longestText = 1 << 16 // of a description, a picture, or a parameter in JSON

// global is a name that means something in a program.
type global struct {
	name      string
	arguments string // if it must be a function
	required  bool
}

var knownGlobals = []global{
	{name: "description"}, {name: "instructions"}, {name: "params"}, {name: "horizon"}, {name: "legend"},
	{name: "actions", required: true}, {name: "discount", required: true},
	{"start", "p", true}, {"step", "p, s, action", true}, {"observe", "p, action, s", false},
	{"first_observation", "p, s", false}, {"offered", "p, s", false}, {"render", "p, s", false},
}

// readGlobals checks what the file defines, and reads its header.
func (s *script) readGlobals(file *syntax.File, r *reply) (err error) {
	s.lines = map[string]int32{}
	for _, binding := range file.Module.(*resolve.Module).Globals {
		s.lines[binding.First.Name] = binding.First.NamePos.Line
	}
	unused := s.unusedGlobals(file)
	for _, g := range knownGlobals {
		value := s.globals[g.name]
		misspelt := slices.IndexFunc(unused, func(name string) bool { return resembles(name, g.name) })
		switch _, isFunction := value.(*starlark.Function); {
		case value == nil && g.required && misspelt >= 0:
			return mistakeAt(s.lines[unused[misspelt]], "the program defines %s, but no %s", unused[misspelt], g.name)
		case value == nil && g.required:
			return errors.New("the program defines no " + g.signature())
		case value == nil && misspelt >= 0:
			s.warnings = append(s.warnings, fmt.Sprintf("line %d: %s is never used (did you mean %q?)", s.lines[unused[misspelt]], unused[misspelt], g.name))
			unused = slices.Delete(unused, misspelt, misspelt+1)
		case value != nil && g.arguments != "" && !isFunction:
			return mistakeAt(s.lines[g.name], "%s must be a function, %s; found a %s", g.name, g.signature(), value.Type())
		}
	}
	if description := s.globals["description"]; description != nil {
		if r.Description, err = asText(description); err != nil {
			return mistakeAt(s.lines["description"], "description: %v", err)
		}
	}
	if r.Params, s.p, err = readParams(s.globals["params"], s.Values); err != nil {
		return mistakeAt(s.lines["params"], "%v", err)
	}
	return nil
}

func (g global) signature() string {
	if g.arguments == "" {
		return g.name
	}
	return g.name + "(" + g.arguments + ")"
}

// unusedGlobals lists the names that mean nothing to us and that the file mentions only once.
func (s *script) unusedGlobals(file *syntax.File) []string {
	mentions := map[string]int{}
	syntax.Walk(file, func(node syntax.Node) bool {
		if ident, ok := node.(*syntax.Ident); ok && ident.Binding != nil {
			mentions[ident.Name]++
		}
		return true
	})
	return slices.DeleteFunc(s.globals.Keys(), func(name string) bool {
		return mentions[name] > 1 || slices.ContainsFunc(knownGlobals, func(g global) bool { return g.name == name })
	})
}

func resembles(name, known string) bool {
	const stem = 5 // "observation" for "observe"
	return envs.Suggest(name, []string{known}) != "" || strings.HasPrefix(name, known[:min(len(known), stem)])
}

func (s *script) function(name string) *starlark.Function {
	function, _ := s.globals[name].(*starlark.Function)
	return function
}

// setting passes a global, or what it returns if it is a function of p, to read.
func (s *script) setting(name string, read func(starlark.Value) error) (err error) {
	value := s.globals[name]
	if function := s.function(name); function != nil {
		if value, err = s.call(call{function: function}); err != nil {
			return err
		}
	}
	s.enter(call{})
	if err := read(value); err != nil {
		known := explain(err)
		known.Line = int(s.lines[name])
		return known
	}
	return nil
}

func (t *tables) readDiscount(value starlark.Value) error {
	var ok bool
	if t.Discount, ok = starlark.AsFloat(value); !ok || !(t.Discount >= 0 && t.Discount <= 1) {
		return fmt.Errorf("the discount must be a number from 0 to 1, found %s", brief(value))
	}
	return nil
}

func (t *tables) readHorizon(value starlark.Value) error {
	if value == nil || value == starlark.None {
		return nil
	}
	steps, _ := starlark.AsFloat(value)
	if !(steps >= 1 && steps <= envs.MaxHorizon) || steps != math.Trunc(steps) {
		return fmt.Errorf("the horizon must be None or a whole number from 1 to %d, found %s", envs.MaxHorizon, brief(value))
	}
	t.Horizon = int(steps)
	return nil
}

func (t *tables) readInstructions(value starlark.Value) (err error) {
	if value != nil {
		t.Instructions, err = asText(value)
	}
	return err
}

func (t *tables) readLegend(value starlark.Value) error {
	if value == nil {
		return nil
	}
	marks, ok := value.(*starlark.Dict)
	if !ok {
		return fmt.Errorf(`the legend must be a dict such as {"K": "the key"}, found %s`, brief(value))
	}
	t.Legend = legend{}
	for mark, entry := range marks.Entries() {
		symbol, _ := starlark.AsString(mark)
		var role string
		if pair, ok := entry.(starlark.Tuple); ok && len(pair) == 2 && (pair[1] == starlark.String(envs.Goal) || pair[1] == starlark.String(envs.Hazard)) {
			entry = pair[0]
			role, _ = starlark.AsString(pair[1])
		}
		meaning, err := asText(entry)
		if err != nil || utf8.RuneCountInString(symbol) != 1 {
			return fmt.Errorf(`the legend maps one character to a text, or to (text, "goal") or (text, "hazard"); found %s: %s`, brief(mark), brief(entry))
		}
		t.Legend[symbol] = envs.Tile{Role: envs.Role(role), Meaning: meaning}
	}
	return nil
}

func asText(value starlark.Value) (string, error) {
	text, ok := starlark.AsString(value)
	switch {
	case !ok:
		return "", fmt.Errorf("expected a string, found %s", brief(value))
	case len(text) > longestText:
		return "", fmt.Errorf("the text is longer than %d bytes", longestText)
	}
	return strings.ToValidUTF8(text, "\uFFFD"), nil
}
