package policyfile

import (
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// wildcard is the key of the entry that serves every member that has none.
const wildcard = "*"

// eachEntry walks a list with one entry for each member of a space, or an object with members
// as its keys. It skips nulls, and a list's entries for members that the model lacks. It
// returns the wildcard's entry if there is one.
func eachEntry(raw strictjson.Value, space members, visit func(int, strictjson.Value) error) (rest strictjson.Value, err error) {
	byIndex, err := keysAreIndices(raw, space)
	if err != nil {
		return rest, err
	}
	seen, count := map[int]bool{}, 0
	for key, entry := range raw.All() {
		index := space.atPosition(count)
		count++
		if name := key.Text(); raw.IsObject() {
			if name == wildcard && !space.IsName(name) {
				rest = entry
				continue
			}
			ref := envs.Ref{Name: name, Index: -1}
			if position, isIndex := space.asIndex(name); byIndex && isIndex {
				ref = envs.Ref{Index: position}
			}
			if index, err = space.find(ref); err != nil {
				return rest, err
			}
			if seen[index] {
				return rest, envs.Invalidf("%s %q is given twice", space.kind, space.Name(index))
			}
			seen[index] = true
		}
		if entry.IsNull() || index == policy.Unmatched {
			continue
		}
		if err := visit(index, entry); err != nil {
			return rest, within(err, "%s %q", space.kind, space.Name(index))
		}
	}
	if saved := space.saved; raw.IsList() && count != saved.Len() {
		return rest, envs.Invalidf("the list has %d entries, but needs one for each of the %d %ss, from %q to %q",
			count, saved.Len(), space.kind, saved.Name(0), saved.Name(saved.Len()-1))
	}
	return rest, checkCollection(raw)
}

// keysAreIndices takes one reading for all of an object's keys, where a member's name is
// another's index: indices if some key can be nothing else, and otherwise names.
func keysAreIndices(raw strictjson.Value, space members) (bool, error) {
	if !raw.IsObject() || !space.saved.HasNames() {
		return false, nil
	}
	var onlyIndex, onlyName, both string
	for key := range raw.All() {
		word := key.Text()
		member, found := space.saved.Lookup(word)
		switch index, isIndex := space.asIndex(word); {
		case !found:
		case space.saved.Name(member) != word:
			onlyIndex = word
		case !isIndex:
			onlyName = word
		case index != member:
			both = word
		}
	}
	if onlyIndex != "" && onlyName != "" && both != "" {
		return false, envs.Invalidf("%q can only be an index and %q only a name, so %q may be either %s: use names alone, or a list",
			onlyIndex, onlyName, both, space.kind)
	}
	return onlyIndex != "", nil
}

func checkCollection(raw strictjson.Value) error {
	if !raw.IsCollection() {
		return envs.Invalidf("expected a list or an object, found %.40s", raw.Raw)
	}
	return nil
}

// resolve reads the name or index of a member of a space.
func resolve(raw strictjson.Value, space members) (int, error) {
	var ref envs.Ref
	if err := ref.UnmarshalJSON(raw.Raw); err != nil {
		return 0, err
	}
	return space.find(ref)
}

// sparseEntries is what [eachEntry] reads: an object by name where few members have an entry, as in
// a large controller, and otherwise a list with nulls.
func sparseEntries[T any](entries map[int]T, space envs.Space) any {
	const sparse = 4
	byName := map[string]T{}
	for index, entry := range entries {
		if name := space.Name(index); sparse*len(entries) < space.Len() && name != wildcard && name != envs.StartSymbol {
			byName[name] = entry
		}
	}
	if len(byName) == len(entries) {
		return byName
	}
	list := make([]any, space.Len())
	for index, entry := range entries {
		list[index] = entry
	}
	return list
}
