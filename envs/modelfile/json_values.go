package modelfile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

type value = strictjson.Value

// PlainJSON blanks out comments and trailing commas, which files written by hand
// have. It returns the text in UTF-8, with an error if that is still not JSON.
func PlainJSON(data []byte) ([]byte, error) {
	if strictjson.Check(data) == nil {
		return AsUTF8(data), nil
	}
	data = AsUTF8(strictjson.BlankComments(data))
	err := strictjson.Check(data)
	if mistake, ok := errors.AsType[*strictjson.Error](err); ok {
		return data, atLine(lineAt(data, mistake.Offset), err)
	}
	return data, err
}

func lineAt(data []byte, offset int) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }

// valueError is an error in the value at an offset. It gathers that value's path on its way up.
type valueError struct {
	error
	offset int
	path   []string
}

// atValue ties an error to a value, unless it is tied to one inside it, and puts some
// steps before its path.
func atValue(v value, err error, steps ...string) error {
	if err == nil {
		return nil
	}
	tied, ok := errors.AsType[*valueError](err)
	if !ok {
		tied = &valueError{error: err, offset: v.Offset}
	}
	tied.path = slices.Concat(steps, tied.path)
	return tied
}

// withPathAndLine turns a valueError into the error that users see.
func withPathAndLine(data []byte, err error) error {
	tied, ok := errors.AsType[*valueError](err)
	if !ok {
		return err
	}
	message := tied.Error()
	if len(tied.path) > 0 {
		message = strings.Join(tied.path, ", ") + ": " + message
	}
	return atLine(lineAt(data, tied.offset), &envs.Error{Code: envs.CodeOf(tied.error), Message: message, Remedy: envs.RemedyOf(tied.error)})
}

func expected(what string, v value) error {
	found, advice := quote(v.Raw), ""
	if v.IsText() {
		found, advice = "the text "+quote(v.Text()), numberAdvice([]byte(v.Text()))
	}
	return atValue(v, invalidModel("expected %s, found %s%s", what, found, advice))
}

// startsWithNumber tells a list of numbers from a list of anything else.
func startsWithNumber(list value) bool {
	return strictjson.Parse(list.Raw[1:]).IsNumber()
}

// fields is an object whose keys are all known. A list is faster than a map this small.
type fields []field

type field struct {
	name string
	value
}

func (f fields) get(name string) value {
	for _, given := range f {
		if given.name == name {
			return given.value
		}
	}
	return value{}
}

// readFields takes keys in any case.
func readFields(v value, known ...string) (fields, error) {
	if !v.IsObject() {
		return nil, expected("an object", v)
	}
	found := make(fields, 0, 4)
	for key, item := range v.All() {
		name := strings.ToLower(key.Text())
		if !slices.Contains(known, name) {
			return nil, atValue(key, strictjson.UnknownField(key.Text(), known))
		}
		if found.get(name).Raw != nil {
			return nil, atValue(key, invalidModel("the key %s is given twice", quote(key.Text())))
		}
		found = append(found, field{name, item})
	}
	return found, nil
}

// readField reads a field into target, unless it is absent or null.
func readField[T any](f fields, name string, target *T, read func(value) (T, error)) (err error) {
	if v := f.get(name); !v.IsNull() {
		*target, err = read(v)
		return atValue(v, err, name)
	}
	return nil
}

func (q quantity) read(v value) (float64, error) {
	if !v.IsNumber() {
		return 0, expected(q.name, v)
	}
	number := v.Number()
	return number, atValue(v, q.check(number))
}

func readWhole(v value) (int, error) {
	const largestExact = 1 << 53
	if number := v.Number(); number >= 1 && number <= largestExact && number == math.Trunc(number) {
		return int(number), nil
	}
	return 0, expected("a whole number from 1 up", v)
}

func readText(v value) (string, error) {
	if !v.IsText() {
		return "", expected("text in quotes", v)
	}
	return v.Text(), nil
}

// readFlag also takes 0 and 1, which is what a flag becomes in an array of numbers.
func readFlag(v value) (bool, error) {
	if !v.IsBool() && (!v.IsNumber() || v.Number() != 0 && v.Number() != 1) {
		return false, expected("true or false", v)
	}
	return v.Bool() || v.Number() == 1, nil
}

// lookup finds the member that a key or a quoted value stands for.
func (a *axis) lookup(v value, isValue bool) (int, error) {
	member, err := a.resolve([]byte(v.Text()), place{offset: v.Offset + len(`"`), quoted: isValue})
	return member, atValue(v, err)
}

// member reads a name or an index.
func (a *axis) member(v value) (int, error) {
	switch {
	case v.IsText():
		return a.lookup(v, true)
	case v.IsNumber():
		if index := v.Number(); index >= 0 && index < float64(a.Len()) && index == math.Trunc(index) {
			return int(index), nil
		}
		return 0, atValue(v, invalidModel("unknown %s %.30s: indices run from 0 to %d", a.kind, v.Raw, a.Len()-1))
	}
	return 0, expected(fmt.Sprintf("the %s's name or index", a.kind), v)
}
