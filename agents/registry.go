package agents

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

// kinds is the registry, in the order in which help lists it.
var kinds = []Kind{
	beliefKind,
	qmdpKind,
	mlsKind,
	fibKind,
	votingKind,
	dualModeKind,
	entropyWeightedKind,
	lookaheadKind,
	pomcpKind,
	bestKind,
	oracleKind,
	randomKind,
	policyKind,
	runKind,
}

// Kind is an entry of the registry. Specs, their checks and labels, the command's help, the
// OpenAPI schema and the page's list are all derived from it. Name, Help and New are required.
type Kind struct {
	Name string
	// Help is a short sentence that follows the name, such as "sees the state".
	Help string
	// Options is the zero value of a struct with a field for each option: an int, float64,
	// string or bool, whose zero stands for its default, or a pointer to one if zero is a value.
	// Tags declare it as for OpenAPI: json, doc, enum, minimum, exclusiveMinimum and maximum.
	// New finds the struct in [Spec.Options].
	Options any
	// Argument, if set, is what follows the colon in place of options, such as "FILE".
	Argument string
	// DefaultOn lists the kinds of model on which it is compared if the user names no agent.
	DefaultOn []string
	// NeedsMDP says that the underlying MDP's solution defines it, so that a caller
	// with a deadline solves that first.
	NeedsMDP bool
	// ModelFree says that it does not plan, and so can assume no model.
	ModelFree bool
	// Solves says that it follows a planner's policy, and so takes a time-out or a saved policy.
	Solves bool

	// Check, if set, refuses what the options' own limits do not.
	Check func(Spec) error
	New   Constructor
}

// Constructor makes an agent for the model of some solutions, from a spec that has been checked.
type Constructor func(context.Context, Spec, *Solutions) (*Agent, error)

// Kinds lists the registry.
func Kinds() []Kind { return slices.Clone(kinds) }

// Lookup finds the kind of a spec, or suggests the nearest.
func Lookup(spec Spec) (Kind, error) {
	var names []string
	for _, kind := range kinds {
		if kind.Name == spec.Kind() {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	if spec.Name == "" {
		return Kind{}, envs.Invalidf(`an agent needs a name, as in "qmdp", "policy:FILE" or {"name": "pomcp"}`)
	}
	return Kind{}, envs.Invalidf("unknown agent %q%s: use %s", spec.Kind(), envs.Suggest(spec.Kind(), names), Usage())
}

// Usage is the kind's name, with its argument if it takes one.
func (k Kind) Usage() string {
	if k.Argument == "" {
		return k.Name
	}
	return k.Name + ":" + k.Argument
}

// Usage lists all the kinds, for a sentence.
func Usage() string {
	var forms []string
	for _, kind := range kinds {
		forms = append(forms, kind.Usage())
	}
	last := len(forms) - 1
	return strings.Join(forms[:last], ", ") + " or " + forms[last]
}

// Help gives a line to each kind and to each of its options.
func Help() string {
	var lines []string
	for _, kind := range kinds {
		lines = append(lines, kind.Usage()+" "+kind.Help)
		for _, option := range kind.ListOptions() {
			lines = append(lines, "  :"+option.Name+"= "+option.Doc)
		}
	}
	return strings.Join(append(lines,
		"any that plans takes :assume=FILE or :assume.NAME=VALUE, to plan with another model than the world",
		strings.Join(kindsWith(optionTimeout), " and ")+" take :timeout=DURATION, a planning time of their own"), "\n")
}

// Defaults are the agents that are compared on a kind of model when the user names none.
func Defaults(modelKind string) (specs []Spec) {
	for _, kind := range kinds {
		if slices.Contains(kind.DefaultOn, modelKind) {
			specs = append(specs, Spec{Name: kind.Name})
		}
	}
	return specs
}

// New makes the agent that a spec names, and solves whatever it needs that is not solved yet.
func New(ctx context.Context, spec Spec, solutions *Solutions) (*Agent, error) {
	kind, err := Lookup(spec)
	if err = cmp.Or(err, spec.Check()); err != nil {
		return nil, err
	}
	if spec.PlansAlone() {
		return newAlone(ctx, kind, spec, solutions)
	}
	return kind.New(ctx, spec, solutions)
}
