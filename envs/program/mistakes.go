package program

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/beliefgym/beliefgym/envs"
)

// place adds the function, the state and the action to an error, and the function's line if it has none.
func (c call) place(err *envs.Error) *envs.Error {
	if c.function == nil {
		return err
	}
	where := "in " + c.function.Name()
	if c.state != "" {
		where += fmt.Sprintf(", for state %.200q", c.state.name(c.fields))
	}
	if c.action != "" {
		where += fmt.Sprintf(" and action %.200q", c.action.name(nil))
	}
	err.Message, err.Line = where+": "+err.Message, cmp.Or(err.Line, int(c.function.Position().Line))
	return err
}

func mistakeAt(line int32, format string, args ...any) error {
	return &envs.Error{Code: envs.InvalidModel, Line: int(line), Message: fmt.Sprintf(format, args...)}
}

// brief shows a value in a message.
func brief(value starlark.Value) string { return fmt.Sprintf("%.60s", value.String()) }

// hints mend the habits of Python that Starlark does not share, by a part of its message.
var hints = [][2]string{
	{"frozen", "states and globals cannot be changed, so make a new one, as in dict(s, x = 1)"},
	{"duplicate key", "to give chance one value twice, pass it a list of (value, probability) pairs"},
	{"unhashable type: dict", "to give chance whole dicts, pass it a list of (value, probability) pairs"},
	{"got '**'", "use math.pow(x, y)"},
	{"got import", "there are no imports, and math is already at hand"},
	{"got from", "there are no imports, and math is already at hand"},
	{"got is", "use == or !="},
	{"does not associate", "write a < b and b < c"},
	{"got for, want", "a comprehension needs its square brackets"},
	{"got string literal, want", "add any missing comma, and write an f-string with % or format"},
	{"got '-', want ':'", "there are no type annotations"},
	{"got ':', want ')'", "there are no type annotations"},
	{"unexpected input character", "copied text can hold no-break spaces, curly quotes and Markdown fences, so retype or remove it"},
	{"undefined: round", "use math.round"},
	{"undefined: random", "return chance(...) or uniform(...) instead of drawing"},
}

// explain finds the line and the cause in any error from Starlark.
func explain(err error) *envs.Error {
	line, message := int32(0), err.Error()
	if bad, ok := errors.AsType[syntax.Error](err); ok {
		line, message = bad.Pos.Line, bad.Msg
	} else if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		line, message = list[0].Pos.Line, list[0].Msg
	} else if failed, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range failed.CallStack {
			if frame.Pos.Filename() == fileName {
				line = frame.Pos.Line
			}
		}
	}
	if known, ok := errors.AsType[*envs.Error](err); ok {
		known.Line = cmp.Or(known.Line, int(line))
		return known
	}
	message = fmt.Sprintf("%.500s", message)
	if i := slices.IndexFunc(hints, func(hint [2]string) bool { return strings.Contains(message, hint[0]) }); i >= 0 {
		message += ": " + hints[i][1]
	}
	return &envs.Error{Code: envs.InvalidModel, Line: int(line), Message: message}
}

func (s *script) explainPanic(failure any) *envs.Error {
	if known, ok := failure.(*envs.Error); ok { // see [distribution.refuse]
		return known
	}
	if strings.Contains(fmt.Sprint(failure), "makeslice") { // Go does not try to allocate a size beyond all reason
		return memoryExceeded(s.Limits)
	}
	return explain(fmt.Errorf("the interpreter failed: %v", failure))
}
