package strictjson_test

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

type study struct {
	Name  string    `json:"name"`
	Seed  uint64    `json:"seed"`
	Start []float64 `json:"start"`
	Parts []part    `json:"parts"`
	shared
}

type shared struct {
	Episodes int `json:"episodes" minimum:"1"`
}

// part decodes itself, as a type with several forms does.
type part struct {
	State envs.Ref `json:"state"`
	Depth int      `json:"depth"`
}

func (p *part) UnmarshalJSON(data []byte) error {
	type plain part
	return strictjson.Decode(data, (*plain)(p))
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		`{"episode": 1}`:                         `line 1: unknown field "episode" (did you mean "episodes"?): the fields here are episodes, name, parts, seed, start`,
		`{"Name": "a"}`:                          `line 1: unknown field "Name" (did you mean "name"?)`,
		"{\"parts\": [{},\n{\n\"dept\": 1}]}":    `line 3: parts[1]: unknown field "dept" (did you mean "depth"?)`,
		"{\"parts\": [{\n\"depth\":\n 1.5}]}":    `line 3: parts[0].depth: expected a whole number, found 1.5`,
		`{"parts": [{"state": true}]}`:           `line 1: parts[0].state: expected a name or an index, found true`,
		`{"seed": -1}`:                           `line 1: seed: expected a whole number from 0 to 18446744073709551615, found -1`,
		`{"start": {"a": [1]}}`:                  `line 1: start: expected a list, found {"a": [1]}`,
		`{"start": [1, "0"]}`:                    `line 1: start[1]: expected a number, found "0"`,
		"{\"start\": [1,\nnull]}":                `line 2: start[1]: expected a number, found null`,
		`{"start": [1e999]}`:                     `line 1: start[0]: 1e999 is out of range`,
		` [1]`:                                   `line 1: expected an object, found [1]`,
		"{\"name\": \"a\",\n \"name\": \"b\"}":   `line 2: "name" is given twice`,
		"{\"nome\": 1,\n\"seed\": 0,5, \"a\":1}": `line 2: malformed JSON at "\"seed\": 0,5, \"a\":1}": invalid character '5' at start of string (expecting '"') (a decimal comma`,
		`{"name": `:                              `line 1: malformed JSON at "{\"name\":": unexpected end`,
		`{} {}`:                                  `line 1: malformed JSON`,
		``:                                       `line 1: malformed JSON`,
	} {
		err := strictjson.WithLine([]byte(text), strictjson.Decode([]byte(text), new(study), strictjson.UniqueNames))
		if envs.CodeOf(err) != envs.InvalidRequest || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestTheLastNameCountsAndBadBytesAreReplaced(t *testing.T) {
	var got study
	if err := strictjson.Decode([]byte("{\"name\": \"a\", \"name\": \"\xff\"}"), &got); err != nil || got.Name != "\ufffd" {
		t.Errorf("got %q, %v", got.Name, err)
	}
}

func TestHandWrittenValues(t *testing.T) {
	var got study
	err := strictjson.Decode([]byte(`{"name": 2024, "seed": "18446744073709551615", "start": ["1/4", "0.75"], "episodes": "6/2"}`),
		&got, strictjson.HandWritten)
	want := study{Name: "2024", Seed: math.MaxUint64, Start: []float64{0.25, 0.75}, shared: shared{3}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, want := range map[string]string{
		`{"start": [1, null]}`: `start[1]: a value is missing`,
		`{"episodes": "1/2"}`:  `episodes: expected a whole number, found "1/2"`,
		`{"episodes": "null"}`: `episodes: expected a whole number, found "null"`,
		`{"start": ["inf"]}`:   `start[0]: expected a number, found "inf"`,
	} {
		if err := strictjson.Decode([]byte(text), new(study), strictjson.HandWritten); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestAGapIsNoWholeNumber(t *testing.T) {
	for _, option := range []json.Options{strictjson.UniqueNames, strictjson.DecimalPoints} {
		for _, into := range []any{new([]int), new([]int32), new([]int64)} {
			if err := strictjson.Decode([]byte(`[1, null]`), into, option); err == nil {
				t.Errorf("null was read into %T", into)
			}
		}
		if err := strictjson.Decode([]byte(`[1, null]`), new([]*int), option); err != nil {
			t.Errorf("an optional number: %v", err)
		}
	}
}

func TestOnlyAWrittenZeroIsRefused(t *testing.T) {
	for text, refused := range map[string]bool{`{"episodes": 0}`: true, `{"episodes": null}`: false, `{"seed": 0}`: false} {
		if err := strictjson.RefuseZeros([]byte(text), new(study)); (err != nil) != refused {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestBlankComments(t *testing.T) {
	for text, want := range map[string]string{
		"[1, // a \"b\n2,/* c\n*/]// d": "[1,        \n2     \n  ]    ",
		`{"a//\",]": [1 , ],}`:          `{"a//\",]": [1   ] }`,
		`[1] /*/ open`:                  `[1] /       `,
		`[1/2]`:                         `[1/2]`,
	} {
		if got := string(strictjson.BlankComments([]byte(text))); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

// walked decodes a value by walking it, and checks its offsets.
func walked(t *testing.T, document []byte, v strictjson.Value) any {
	if !bytes.HasPrefix(document[v.Offset:], v.Raw) {
		t.Fatalf("%s is not at %d", v.Raw, v.Offset)
	}
	list, object := []any{}, map[string]any{}
	for name, item := range v.All() {
		decoded := walked(t, document, item)
		list, object[name.Text()] = append(list, decoded), decoded
	}
	switch {
	case v.IsList():
		return list
	case v.IsObject():
		return object
	case v.IsText():
		return v.Text()
	case v.IsNumber():
		return v.Number()
	case v.IsBool():
		return v.Bool()
	}
	return nil
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(` {"name": "caf\u00e9", "parts": [{"state": 1}, {}], "start": [-1e2 , [true, null, false], []]} `))
	f.Add([]byte(`{"seed": "1/3", /* a */ "start": [1,],}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		blanked := strictjson.BlankComments(data)
		if err := strictjson.WithLine(data, strictjson.Decode(blanked, new(study), strictjson.HandWritten)); err != nil && envs.CodeOf(err) == "" {
			t.Errorf("an error has no code: %v", err)
		}
		var want any
		if json.Unmarshal(data, &want) != nil {
			return
		}
		if got := walked(t, data, strictjson.Parse(data)); !reflect.DeepEqual(got, want) || !bytes.Equal(blanked, data) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
