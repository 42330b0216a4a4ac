package envs

import (
	"encoding/json"

	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Space is a finite set of states, actions or observations, numbered from 0.
// The zero Space is empty.
type Space struct {
	size    int
	name    func(int) string
	indices func() map[string]int

	variables []Variable
}

// Numbered returns a space whose members have no names but their indices.
func Numbered(size int) Space { return Space{size: size} }

// Named returns the space of the given distinct names.
func Named(names ...string) Space {
	return Generated(len(names), func(i int) string { return names[i] })
}

// Generated returns a space whose names are made only when someone asks for them.
func Generated(size int, name func(index int) string) Space {
	return Space{size: size, name: name, indices: sync.OnceValue(func() map[string]int {
		indices := make(map[string]int, size)
		for i := size - 1; i >= 0; i-- {
			indices[name(i)] = i
		}
		return indices
	})}
}

// Len is the number of members.
func (s Space) Len() int { return s.size }

// HasNames reports whether the members have names other than their indices.
func (s Space) HasNames() bool { return s.name != nil }

// Name returns the name of a member.
func (s Space) Name(index int) string {
	if s.name == nil {
		return strconv.Itoa(index)
	}
	return s.name(index)
}

// Names returns the names of all members in order.
func (s Space) Names() []string {
	names := make([]string, s.size)
	for i := range names {
		names[i] = s.Name(i)
	}
	return names
}

// Lookup finds a member by its name or, failing that, by its index in digits.
func (s Space) Lookup(text string) (index int, ok bool) {
	if s.name != nil {
		if index, ok = s.indices()[text]; ok {
			return index, true
		}
	}
	index, err := strconv.Atoi(text)
	return index, err == nil && index >= 0 && index < s.size
}

// IsName reports whether a word is a member's name, and not only its index.
func (s Space) IsName(word string) bool {
	index, found := s.Lookup(word)
	return found && s.HasNames() && s.Name(index) == word
}

// Resolve finds the member that a user refers to. Its error calls the member a
// kind, such as "action".
func (s Space) Resolve(kind string, ref Ref) (int, error) {
	index, ok := ref.Index, ref.Index >= 0 && ref.Index < s.size
	if ref.Name != "" {
		index, ok = s.Lookup(ref.Name)
	}
	if ok {
		return index, nil
	}
	const maxListed, maxSearched = 12, 5000
	switch {
	case s.name != nil && s.size <= maxListed:
		return 0, Invalidf("unknown %s %s: use one of %q, or an index from 0 to %d",
			kind, ref, s.Names(), s.size-1)
	case s.name != nil && s.size <= maxSearched:
		return 0, Invalidf("unknown %s %s%s: use a name, or an index from 0 to %d",
			kind, ref, Suggest(ref.Name, s.Names()), s.size-1)
	}
	return 0, Invalidf("unknown %s %s: indices run from 0 to %d", kind, ref, s.size-1)
}

// Ref refers to a member of a [Space]: by Name if that is set, else by Index.
// In JSON it is a string or an integer.
type Ref struct {
	Name  string
	Index int
}

func (r Ref) String() string {
	if r.Name != "" {
		return strconv.Quote(r.Name)
	}
	return strconv.Itoa(r.Index)
}

// MarshalJSON writes the name or the index.
func (r Ref) MarshalJSON() ([]byte, error) {
	if r.Name != "" {
		return json.Marshal(r.Name)
	}
	return json.Marshal(r.Index)
}

// UnmarshalJSON reads a name or an index.
func (r *Ref) UnmarshalJSON(data []byte) error {
	*r = Ref{}
	if number, err := strconv.ParseFloat(string(data), 64); err == nil && number == float64(int32(number)) {
		r.Index = int(number)
		return nil
	}
	name, _ := jsontext.AppendUnquote(nil, data) // empty unless it is a string
	if len(name) == 0 {
		return Invalidf("expected a name or an index, found %.40s", data)
	}
	r.Name = string(name)
	return nil
}
