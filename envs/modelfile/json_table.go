package modelfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// table holds something for members of a space. In JSON it is a list with an item
// for each member, or an object whose key "*" stands for those that it leaves out.
type table[T any] struct {
	entries []entry[T] // by rising index
	rest    *T
}

type entry[T any] struct {
	index  int
	offset int
	item   T
}

// own is the item given for this very member, or nil.
func (t *table[T]) own(index int) *T {
	if index < len(t.entries) && t.entries[index].index == index {
		return &t.entries[index].item
	}
	if i, found := slices.BinarySearchFunc(t.entries, index, func(e entry[T], index int) int { return e.index - index }); found {
		return &t.entries[i].item
	}
	return nil
}

// get is the item that applies to a member, or nil.
func (t *table[T]) get(index int) *T { return cmp.Or(t.own(index), t.rest) }

// search returns the first result of find, on the member's own item and then on "*".
func search[T, U any](t *table[T], index int, find func(*T) *U) *U {
	for _, item := range [2]*T{t.own(index), t.rest} {
		if item == nil {
			continue
		}
		if found := find(item); found != nil {
			return found
		}
	}
	return nil
}

// tableOf makes the reader of a table from the reader of its items.
func tableOf[T any](a *axis, read func(value) (T, error)) func(value) (table[T], error) {
	return func(v value) (t table[T], err error) {
		if absent(v) {
			return t, nil
		}
		if v.Type != gjson.JSON {
			return t, expected("an object or a list, by "+a.kind, v)
		}
		if v.IsArray() {
			if count := int(v.Get("#").Int()); count != a.Len() {
				return t, wrongLength(v, a, count)
			}
			t.entries = make([]entry[T], 0, a.Len())
		}
		if err := each(v, func(key, item value) error { return t.add(a, key, item, read) }); err != nil {
			return t, err
		}
		slices.SortStableFunc(t.entries, func(x, y entry[T]) int { return x.index - y.index })
		for i := 1; i < len(t.entries); i++ {
			if e := t.entries[i]; e.index == t.entries[i-1].index {
				return t, about(value{Index: e.offset}, errorAt(0, "%s %s is given twice", a.kind, label(*a.Space, e.index)))
			}
		}
		return t, nil
	}
}

func (t *table[T]) add(a *axis, key, v value, read func(value) (T, error)) error {
	index, unknown := a.member(key)
	if unknown != nil && key.Str != "*" {
		return unknown
	}
	item, err := read(v)
	switch {
	case err != nil && unknown != nil:
		return within(a.kind+` "*"`, v, err)
	case err != nil:
		return within(a.kind+" "+label(*a.Space, index), v, err)
	case unknown == nil:
		t.entries = append(t.entries, entry[T]{index, v.Index, item})
	case t.rest != nil:
		return about(key, errorAt(0, `the key "*" is given twice`))
	default:
		t.rest = new(item)
	}
	return nil
}

func wrongLength(list value, a *axis, count int) error {
	advice := ""
	if count > a.Len() && startsWithNumber(list) && !strings.Contains(list.Raw, ".") {
		advice = " (is there a decimal comma? write a decimal point)"
	}
	return about(list, errorAt(0, "expected %d items, one for each %s, found %d%s", a.Len(), a.kind, count, advice))
}
