package modelfile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

// role is the part of a step that a variable describes.
type role int

const (
	previousState role = iota
	action
	nextState
	observation
	reward
	roles = iota
)

func (r role) String() string {
	return [roles]string{
		"a state variable's previous name", "an action variable", "a state variable's current name",
		"an observation variable", "a reward variable",
	}[r]
}

// variable is one digit of a flat state, action or observation.
type variable struct {
	name    string
	line    int
	role    role
	values  axis
	visible bool // a fully observed state variable
	stride  int  // what one step of its value adds to the flat index
}

// variables is the <Variable> section.
type variables struct {
	byName   map[string]*variable
	byRole   [roles][]*variable // most significant first
	sizes    [roles]int         // of each role's flat space
	visible  int                // the joint values of the fully observed variables
	notation notation
}

func readVariables(section *element, limits envs.Limits, n notation) (*variables, error) {
	if err := section.allow("StateVar", "ObsVar", "ActionVar", "RewardVar"); err != nil {
		return nil, err
	}
	vs := &variables{byName: map[string]*variable{}, visible: 1, notation: n}
	for _, e := range section.children {
		if err := vs.declare(e, limits); err != nil {
			return nil, atLine(e.line, err)
		}
	}
	if len(vs.byRole[previousState]) == 0 || len(vs.byRole[action]) == 0 {
		return nil, errorAt(section.line, "<Variable> needs at least one <StateVar> and one <ActionVar>")
	}
	return vs, atLine(section.line, vs.number(limits))
}

func (vs *variables) declare(e *element, limits envs.Limits) error {
	switch {
	case e.is("RewardVar"):
		return vs.add(e, "vname", variable{role: reward}, envs.Numbered(1))
	case e.is("ObsVar"):
		values, err := readDomain(e, "o", limits)
		return cmp.Or(err, vs.add(e, "vname", variable{role: observation}, values))
	case e.is("ActionVar"):
		values, err := readDomain(e, "a", limits)
		return cmp.Or(err, vs.add(e, "vname", variable{role: action}, values))
	}
	for _, a := range e.attributes { // a misspelt fullyObs would silently hide the variable
		known := []string{"vnamePrev", "vnameCurr", "fullyObs"}
		if !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, a.Name.Local) }) {
			return invalidModel("unknown attribute %s of <StateVar>: use one of %q", quote(a.Name.Local), known)
		}
	}
	visible, err := strconv.ParseBool(cmp.Or(e.attribute("fullyObs"), "false"))
	if err != nil {
		return invalidModel("fullyObs must be true or false, found %s", quote(e.attribute("fullyObs")))
	}
	values, err := readDomain(e, "s", limits)
	return cmp.Or(err,
		vs.add(e, "vnamePrev", variable{role: previousState, visible: visible}, values),
		vs.add(e, "vnameCurr", variable{role: nextState, visible: visible}, values))
}

func (vs *variables) add(e *element, attribute string, v variable, values envs.Space) error {
	v.name, v.line = e.attribute(attribute), e.line
	v.values = axis{kind: "value of " + quote(v.name) + ",", Space: &values}
	if v.name == "" {
		return invalidModel("<%s> has no %s", e.name, attribute)
	}
	if other := vs.byName[v.name]; other != nil {
		return invalidModel("the variable %s is declared twice, here and on line %d", quote(v.name), other.line)
	}
	listed := func(domain *element) bool { return domain.is("ValueEnum") }
	if slices.ContainsFunc(e.children, listed) && confusable(values.Names()) {
		v.values.notation = vs.notation
	}
	vs.byName[v.name], vs.byRole[v.role] = &v, append(vs.byRole[v.role], &v)
	return nil
}

// readDomain reads a variable's values. Counted ones are named by a prefix and their index.
func readDomain(e *element, prefix string, limits envs.Limits) (envs.Space, error) {
	if err := e.allow("ValueEnum", "NumValues"); err != nil {
		return envs.Space{}, err
	}
	if len(e.children) != 1 {
		return envs.Space{}, invalidModel("<%s> needs one <ValueEnum> or one <NumValues>", e.name)
	}
	domain, things := e.children[0], "values of this <"+e.name+">"
	if domain.is("ValueEnum") {
		values, err := namedSpace(things, strings.Fields(string(domain.text)), limits)
		return values, atLine(domain.line, err)
	}
	counted, err := countedSpace(things, domain.content(), limits)
	return envs.Generated(counted.Len(), func(i int) string { return prefix + strconv.Itoa(i) }), atLine(domain.line, err)
}

// number lays out the flat spaces as APPL does, since its policy files depend on
// it: fully observed variables first, and the last variable changing fastest.
func (vs *variables) number(limits envs.Limits) error {
	for r, things := range [roles]string{"states", "actions", "states", "joint values of the observation variables", "rewards"} {
		shown := slices.DeleteFunc(slices.Clone(vs.byRole[r]), func(v *variable) bool { return !v.visible })
		hidden := slices.DeleteFunc(vs.byRole[r], func(v *variable) bool { return v.visible })
		vs.byRole[r] = append(shown, hidden...)
		if err := limits.CheckCount(things, jointSize(vs.byRole[r])); err != nil {
			return err
		}
		vs.sizes[r] = 1
		for _, v := range slices.Backward(vs.byRole[r]) {
			v.stride = vs.sizes[r]
			vs.sizes[r] *= v.values.Len()
		}
	}
	vs.visible = int(jointSize(vs.visibleVariables()))
	return limits.CheckRows(vs.sizes[nextState], vs.sizes[action])
}

func jointSize(list []*variable) float64 {
	size := 1.0
	for _, v := range list {
		size *= float64(v.values.Len())
	}
	return size
}

// visibleVariables lists the fully observed state variables.
func (vs *variables) visibleVariables() []*variable {
	all := vs.byRole[nextState]
	if hidden := slices.IndexFunc(all, func(v *variable) bool { return !v.visible }); hidden >= 0 {
		return all[:hidden]
	}
	return all
}

func (vs *variables) fullyObserved() bool {
	return len(vs.visibleVariables()) == len(vs.byRole[nextState])
}

func (vs *variables) find(name string) (*variable, error) {
	if v := vs.byName[name]; v != nil {
		return v, nil
	}
	return nil, invalidModel("unknown variable %s%s", quote(name), envs.Suggest(name, slices.Sorted(maps.Keys(vs.byName))))
}

// jointSpace names each combination of values, as in "s03/good/bad".
func jointSpace(list []*variable) envs.Space {
	size := int(jointSize(list))
	var digits []envs.Variable
	stride := size
	for _, v := range list {
		stride /= v.values.Len()
		if v.values.Len() > 1 || len(list) == 1 {
			digits = append(digits, envs.DigitVariable(v.name, *v.values.Space, stride))
		}
	}
	if len(digits) == 0 {
		return envs.Numbered(1)
	}
	return envs.Generated(size, func(flat int) string {
		names := make([]string, len(digits))
		for i, digit := range digits {
			names[i] = digit.Values.Name(digit.Of(flat))
		}
		return strings.Join(names, "/")
	}).WithVariables(digits...)
}
