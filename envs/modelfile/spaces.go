package modelfile

import (
	"fmt"
	"math"
	"strconv"

	"github.com/beliefgym/beliefgym/envs"
)

// axis is a space together with what messages call its members.
type axis struct {
	kind string
	*envs.Space
	notation notation // nil unless the names are confusable
}

// name gives the axis its members' names.
func (a *axis) name(names []string, limits envs.Limits, n notation) (err error) {
	if confusable(names) {
		a.notation = n
	}
	*a.Space, err = namedSpace(a.kind+"s", names, limits)
	return err
}

// resolve finds the member that a word names or numbers.
func (a *axis) resolve(word []byte, at place) (int, error) {
	member, found := a.Lookup(string(word))
	switch {
	case !found:
		return 0, a.unknownMember(string(word))
	case a.notation != nil:
		return a.notation.choose(reference{a, string(word), member, at})
	}
	return member, nil
}

// every is the index that stands for the wildcard.
const every = -1

func (a *axis) describe(index int) string {
	if index == every {
		return a.kind + ` "*"`
	}
	return a.kind + " " + label(*a.Space, index)
}

type axes struct{ states, actions, observations axis }

func axesOf(spec *envs.Spec) axes {
	return axes{
		axis{kind: "state", Space: &spec.States},
		axis{kind: "action", Space: &spec.Actions},
		axis{kind: "observation", Space: &spec.Observations},
	}
}

// label is a member of a space as messages show it: a quoted name or an index.
func label(space envs.Space, index int) string {
	if space.HasNames() {
		return quote(space.Name(index))
	}
	return strconv.Itoa(index)
}

// namedSpace makes a space of names, which must be distinct.
func namedSpace(things string, names []string, limits envs.Limits) (envs.Space, error) {
	if len(names) == 0 {
		return envs.Space{}, invalidModel("the list of %s is empty", things)
	}
	if err := limits.CheckCount(things, float64(len(names))); err != nil {
		return envs.Space{}, err
	}
	space := envs.Named(names...)
	for i, name := range names {
		if first, _ := space.Lookup(name); first != i {
			return envs.Space{}, invalidModel("%s is listed twice among the %s", quote(name), things)
		}
	}
	return space, nil
}

// countedSpace makes a space from the number of its members.
func countedSpace(things string, word []byte, limits envs.Limits) (envs.Space, error) {
	count, ok := parseNumber(word)
	if !ok || count < 1 || count != math.Trunc(count) {
		return envs.Space{}, invalidModel("the number of %s must be a whole number from 1 up, found %s", things, quote(word))
	}
	if err := limits.CheckCount(things, count); err != nil {
		return envs.Space{}, err
	}
	return envs.Numbered(int(count)), nil
}

func (a *axis) unknownMember(word string) error {
	const mostSearched = 5000
	advice := ""
	if _, isIndex := parseIndex([]byte(word)); isIndex || !a.HasNames() {
		advice = fmt.Sprintf(": indices run from 0 to %d", a.Len()-1)
	} else if a.Len() <= mostSearched {
		advice = envs.Suggest(word, a.Names())
	}
	return invalidModel("unknown %s %s%s", a.kind, quote(word), advice)
}

// distinctNames returns a space's names, passed through sanitise and made distinct.
// Those that need no change keep theirs.
func distinctNames(space envs.Space, sanitise func(string) string) []string {
	names := space.Names()
	taken := make(map[string]bool, len(names))
	var changed []int
	for i, name := range names {
		if sanitise(name) == name && !taken[name] {
			taken[name] = true
		} else {
			changed = append(changed, i)
		}
	}
	for _, i := range changed {
		name := sanitise(names[i])
		for taken[name] {
			name += "_" + strconv.Itoa(i)
		}
		names[i], taken[name] = name, true
	}
	return names
}
