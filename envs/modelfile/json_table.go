package modelfile

import (
	"cmp"
	"slices"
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

// firstMatch returns the first result of find, on the member's own item and then on "*".
func firstMatch[T, U any](t *table[T], index int, find func(*T) *U) *U {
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
		switch {
		case v.IsList():
			err = t.readList(a, v, read)
		case v.IsObject():
			err = t.readObject(a, v, read)
		case !v.IsNull():
			err = expected("an object or a list, by "+a.kind, v)
		}
		return t, err
	}
}

func (t *table[T]) readList(a *axis, v value, read func(value) (T, error)) error {
	var room [8]value // spares most lists an allocation
	items := room[:0]
	for _, item := range v.All() {
		items = append(items, item)
	}
	if len(items) != a.Len() {
		return wrongLength(v, a, len(items))
	}
	t.entries = make([]entry[T], 0, len(items))
	for index, item := range items {
		if err := t.add(a, index, item, read); err != nil {
			return err
		}
	}
	return nil
}

// readObject reads the items by rising index, so that the order of the keys does
// not even change how sensors are numbered.
func (t *table[T]) readObject(a *axis, v value, read func(value) (T, error)) error {
	var items []entry[value]
	for key, item := range v.All() {
		index, err := a.lookup(key, false)
		if err != nil && key.Text() == "*" {
			index = every
		} else if err != nil {
			return err
		}
		items = append(items, entry[value]{index, key.Offset, item})
	}
	slices.SortStableFunc(items, func(x, y entry[value]) int { return x.index - y.index })
	t.entries = make([]entry[T], 0, len(items))
	for i, e := range items {
		if i > 0 && e.index == items[i-1].index {
			return atValue(value{Offset: e.offset}, invalidModel("%s is given twice", a.describe(e.index)))
		}
		if err := t.add(a, e.index, e.item, read); err != nil {
			return err
		}
	}
	return nil
}

func (t *table[T]) add(a *axis, index int, v value, read func(value) (T, error)) error {
	item, err := read(v)
	switch {
	case err != nil:
		return atValue(v, err, a.describe(index))
	case index == every:
		t.rest = new(item)
	default:
		t.entries = append(t.entries, entry[T]{index, v.Offset, item})
	}
	return nil
}

func wrongLength(list value, a *axis, count int) error {
	advice := ""
	if count > a.Len() && startsWithNumber(list) && !slices.Contains(list.Raw, '.') {
		advice = " (is there a decimal comma? write a decimal point)"
	}
	return atValue(list, invalidModel("expected %d items, one for each %s, found %d%s", a.Len(), a.kind, count, advice))
}
