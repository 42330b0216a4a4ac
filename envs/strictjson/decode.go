package strictjson

import (
	"bytes"
	"cmp"
	"errors"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beliefgym/beliefgym/envs"
)

var (
	syntax = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	strict = json.JoinOptions(syntax, json.RejectUnknownMembers(true))
)

// Options of [Decode].
var (
	// UniqueNames refuses an object that gives a name twice.
	UniqueNames = jsontext.AllowDuplicateNames(false)
	// Tolerant passes over unknown fields, and matches names in any case.
	Tolerant = json.JoinOptions(json.RejectUnknownMembers(false), json.MatchCaseInsensitiveNames(true))
	// HandWritten takes "3" and "1/3" for numbers and 2024 for text, and refuses a gap in a list.
	HandWritten = json.WithUnmarshalers(json.UnmarshalFromFunc(readHandWritten))
	// DecimalPoints takes 2.0 for the whole number 2.
	DecimalPoints = json.WithUnmarshalers(json.JoinUnmarshalers(noGaps,
		json.UnmarshalFunc(readWhole[int]), json.UnmarshalFunc(readWhole[int32]), json.UnmarshalFunc(readWhole[int64])))
)

// noGaps refuses null in a list of numbers. JavaScript and pandas write it for NaN, and the library would read 0.
var noGaps = json.JoinUnmarshalers(json.UnmarshalFromFunc(refuseGap[float64]),
	json.UnmarshalFromFunc(refuseGap[int]), json.UnmarshalFromFunc(refuseGap[int32]), json.UnmarshalFromFunc(refuseGap[int64]))

// Decode reads a user's JSON, and refuses an unknown field or a gap in a list of numbers. An error is an [*Error].
// An UnmarshalJSON method may call Decode in turn: the places of errors add up.
func Decode(data []byte, into any, options ...json.Options) error {
	defaults := []json.Options{strict}
	if bytes.Contains(data, []byte("null")) { // the check slows every number down
		defaults = append(defaults, json.WithUnmarshalers(noGaps))
	}
	err := json.Unmarshal(data, into, append(defaults, options...)...)
	if err == nil {
		return nil
	}
	return cmp.Or(Check(data), explain(data, err)) // bad syntax matters more, even further on
}

// Check refuses what is not JSON at all.
func Check(data []byte) error {
	if jsontext.Value(data).IsValid(syntax) {
		return nil
	}
	return explain(data, json.Unmarshal(data, new(jsontext.Value), syntax))
}

// Trusted reads JSON that beliefgym wrote, such as a stored row or a server's reply. It is
// [Tolerant], its errors blame no user, and it reads back the nulls of [Marshal].
func Trusted(data []byte, into any) error {
	return json.Unmarshal(data, into, syntax, Tolerant, openEnded)
}

// RefuseZeros refuses a 0 that data gave to a positive field of the struct that it was
// decoded into, since later code would take it for the default. Such a field is tagged
// minimum:"1" or exclusiveMinimum:"0", as for OpenAPI.
func RefuseZeros(data []byte, decoded any) error {
	object := reflect.Indirect(reflect.ValueOf(decoded))
	fields := FieldsOf(object.Type())
	for name, value := range Parse(data).All() {
		field := fields[name.Text()]
		positive := field.Tag.Get("minimum") == "1" || field.Tag.Get("exclusiveMinimum") == "0"
		if positive && !value.IsNull() && object.FieldByIndex(field.Index).IsZero() {
			return At(name.Text(), envs.Invalidf("expected a number above 0, found %.40s", value.Raw))
		}
	}
	return nil
}

// FieldsOf gives a struct's fields by their names in JSON.
func FieldsOf(object reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(object) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	return fields
}

func atGap(decoder *jsontext.Decoder) bool {
	parent, _ := decoder.StackIndex(decoder.StackDepth())
	return parent == '[' && decoder.PeekKind() == 'n'
}

func refuseGap[Number any](decoder *jsontext.Decoder, _ *Number) error {
	if atGap(decoder) {
		return envs.Invalidf("expected a number, found null")
	}
	return errors.ErrUnsupported
}

// readHandWritten sees every value first. ErrUnsupported leaves one to the library.
func readHandWritten(decoder *jsontext.Decoder, into any) error {
	target, kind := reflect.ValueOf(into).Elem(), decoder.PeekKind()
	_, decodesItself := into.(json.Unmarshaler)
	switch {
	case atGap(decoder):
		return envs.Invalidf("a value is missing")
	case decodesItself:
	case kind == '0' && target.Kind() == reflect.String:
		number, err := decoder.ReadValue()
		target.SetString(string(number))
		return err
	case kind == '"' && (target.CanInt() || target.CanUint() || target.CanFloat()):
		quoted, err := decoder.ReadValue()
		if err != nil || json.Unmarshal(asNumber(Parse(quoted).Text()), into) == nil {
			return err
		}
		return &json.SemanticError{GoType: target.Type()}
	}
	return errors.ErrUnsupported
}

func readWhole[T int | int32 | int64](text []byte, into *T) error {
	return json.Unmarshal(bytes.TrimSuffix(text, []byte(".0")), into)
}

// asNumber writes text as a JSON number. It is nil if the text is no number or fraction.
func asNumber(text string) []byte {
	number, ok := envs.ParseNumber(text)
	switch {
	case !ok:
		return nil
	case strings.Contains(text, "/"):
		return strconv.AppendFloat(nil, number, 'f', -1, 64)
	}
	return []byte(text) // a seed keeps all its digits
}
