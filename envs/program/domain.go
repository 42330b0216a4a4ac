package program

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/beliefgym/beliefgym/envs"
)

const longestKey = 4096 // bytes

// domain numbers the states, the actions or the observations in the order in which the
// program mentions them. Some may never occur.
type domain struct {
	kind string
	keys []key
	ids  map[key]int32

	// The first dict decides the fields that all must have, and their order.
	fields      []string
	fieldValues []starlark.Value

	// The dict that was handed out last, which many outcomes hand back as it is.
	lastDict *starlark.Dict
	last     []possibility

	partial []partialKey // scratch
	places  []int32      // scratch, by ID: where it was last put in a list of possibilities
}

// possibility is a member of a domain, with its probability.
type possibility struct {
	ID   int32
	Prob float64
}

// partialKey is the start of a key, with the probability of the draws in it.
type partialKey struct {
	bytes []byte
	prob  float64
}

func newDomain(kind string) domain {
	return domain{kind: kind, ids: map[key]int32{}, partial: make([]partialKey, 1)}
}

func (d *domain) value(id int32) starlark.Value {
	value := d.keys[id].value(d.fieldValues)
	d.lastDict, _ = value.(*starlark.Dict)
	d.last = []possibility{{id, 1}}
	return value
}

// possibilities lists all that a value may turn out to be, once each chance in it is drawn.
// Each member is listed once.
func (d *domain) possibilities(value starlark.Value) ([]possibility, error) {
	if dict, ok := value.(*starlark.Dict); ok && dict == d.lastDict {
		return d.last, nil
	}
	d.partial = append(d.partial[:0], partialKey{d.partial[0].bytes[:0], 1})
	if err := d.extend(0, value, true); err != nil {
		return nil, err
	}
	found := make([]possibility, 0, len(d.partial))
	for _, k := range d.partial {
		id, known := d.ids[key(k.bytes)]
		if !known {
			id = int32(len(d.keys))
			d.keys, d.places = append(d.keys, key(k.bytes)), append(d.places, 0)
			d.ids[d.keys[id]] = id
		}
		if place := int(d.places[id]); place < len(found) && found[place].ID == id {
			found[place].Prob += k.prob
		} else {
			d.places[id] = int32(len(found))
			found = append(found, possibility{id, k.prob})
		}
	}
	return found, nil
}

// extend appends a value to each of d.partial[from:]. Chance multiplies them. A whole value is
// a member itself, and not a field or an item of one.
func (d *domain) extend(from int, value starlark.Value, whole bool) error {
	var scratch [64]byte
	switch value := value.(type) {
	case *distribution:
		return d.branch(from, value, whole)
	case *starlark.Dict:
		if whole {
			return d.extendByFields(from, value)
		}
	case starlark.Tuple:
		err := d.append(from, tagTuple)
		for i := 0; i < len(value) && err == nil; i++ {
			err = d.extend(from, value[i], false)
		}
		return cmp.Or(err, d.append(from, tagEnd))
	case starlark.NoneType:
		if !whole {
			return d.append(from, tagNone)
		}
		return fmt.Errorf("the %s is None: is a return missing?", d.kind)
	case starlark.Bool:
		if value {
			return d.append(from, tagTrue)
		}
		return d.append(from, tagFalse)
	case starlark.Int, starlark.Float:
		x, _ := starlark.AsFloat(value)
		if !(math.Abs(x) < largestInteger) {
			return fmt.Errorf("a number in the %s must be finite and smaller than 2^53, found %s", d.kind, brief(value))
		}
		return d.append(from, appendNumber(scratch[:0], x)...)
	case starlark.String:
		if whole && value == "" || strings.IndexByte(string(value), tagEnd) >= 0 || !utf8.ValidString(string(value)) {
			return fmt.Errorf("the string %s cannot name the %s", brief(value), d.kind)
		}
		return d.append(from, append(append(append(scratch[:0], tagString), value...), tagEnd)...)
	}
	return fmt.Errorf("the %s cannot hold a %s: use a number, a string, a boolean or a tuple, or one dict of such fields", d.kind, value.Type())
}

func (d *domain) append(from int, bytes ...byte) error {
	for i := from; i < len(d.partial); i++ {
		d.partial[i].bytes = append(d.partial[i].bytes, bytes...)
		if len(d.partial[i].bytes) > longestKey {
			return limitExceeded("", "the %s exceeds the limit of %d bytes: does it grow without end?", d.kind, longestKey)
		}
	}
	return nil
}

func (d *domain) branch(from int, chance *distribution, whole bool) error {
	stems := slices.Clone(d.partial[from:])
	d.partial = d.partial[:from]
	for i, value := range chance.values {
		first := len(d.partial)
		for _, stem := range stems {
			d.partial = append(d.partial, partialKey{append(make([]byte, 0, cap(stem.bytes)), stem.bytes...), stem.prob * chance.probs[i]})
		}
		if err := d.extend(first, value, whole); err != nil {
			return err
		}
	}
	return nil
}

func (d *domain) extendByFields(from int, dict *starlark.Dict) error {
	if d.fields == nil {
		if err := d.setFields(dict); err != nil {
			return err
		}
	}
	err := d.append(from, tagDict)
	for i := 0; i < len(d.fields) && err == nil; i++ {
		value, found, _ := dict.Get(d.fieldValues[i])
		if !found || dict.Len() != len(d.fields) {
			return fmt.Errorf("the %s has the fields %.200s, but an earlier one had %.200s: give all the same fields, with None for what is absent",
				d.kind, starlark.NewList(dict.Keys()), starlark.NewList(d.fieldValues))
		}
		err = d.extend(from, value, false)
	}
	return err
}

func (d *domain) setFields(dict *starlark.Dict) error {
	if dict.Len() == 0 || dict.Len() > envs.MaxVariables {
		return fmt.Errorf("the %s has %d fields, but needs from 1 to %d", d.kind, dict.Len(), envs.MaxVariables)
	}
	room := longestKey // the fields' names are part of every member's name
	for _, field := range dict.Keys() {
		name, _ := starlark.AsString(field)
		room -= len(name)
		if name == "" || room < 0 || !utf8.ValidString(name) {
			return fmt.Errorf("a field of the %s must be named by a short string, found %s", d.kind, brief(field))
		}
		d.fields, d.fieldValues = append(d.fields, name), append(d.fieldValues, field)
	}
	return nil
}
