package instances

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
)

// Malformed is the failure of a body that is not JSON at all.
const Malformed envs.Code = "malformed_request"

// CheckFields refuses a body that is not a JSON object with only the known fields.
func CheckFields(body []byte, known []string) error {
	return eachField(body, func(name string, _ gjson.Result) error {
		if !slices.Contains(known, name) {
			return unknownField(name, known...)
		}
		return nil
	})
}

// eachField visits the members of a JSON object. An empty body has none.
func eachField(body []byte, visit func(name string, value gjson.Result) error) (err error) {
	body = bytes.TrimSpace(modelfile.Text(body))
	if len(body) == 0 {
		return nil
	}
	if !json.Valid(body) {
		return envs.Errorf(Malformed, "the body is not JSON: %v", json.Unmarshal(body, new(any)))
	}
	object := gjson.ParseBytes(body)
	if !object.IsObject() {
		return expected("the body", "a JSON object", object)
	}
	object.ForEach(func(name, value gjson.Result) bool {
		err = visit(name.Str, value)
		return err == nil
	})
	return err
}

func readList[T any](array gjson.Result, list []T, read func(gjson.Result) (T, error)) (_ []T, err error) {
	array.ForEach(func(_, value gjson.Result) bool {
		var item T
		if item, err = read(value); err != nil {
			err = fmt.Errorf("environment %d: %w", len(list), err)
		}
		list = append(list, item)
		return err == nil
	})
	return list, err
}

// readWhole reads digits exactly, and other forms of a number only where a float is exact.
func readWhole(what string, value gjson.Result) (uint64, error) {
	if number, err := strconv.ParseUint(value.Raw, 10, 64); err == nil {
		return number, nil
	}
	if value.Type == gjson.Number && value.Num >= 0 && value.Num < 1<<53 && value.Num == math.Trunc(value.Num) {
		return uint64(value.Num), nil
	}
	return 0, expected(what, fmt.Sprint("a whole number from 0 to ", uint64(math.MaxUint64)), value)
}

func expected(what, kind string, found gjson.Result) error {
	return envs.Invalidf("%s must be %s, found %.40s", what, kind, found.Raw)
}

func unknownField(name string, known ...string) error {
	return envs.Invalidf("unknown field %.100q%s: the fields are %q", name, envs.Suggest(name, known), known)
}
