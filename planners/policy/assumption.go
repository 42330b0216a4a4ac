package policy

import (
	"slices"
	"strings"

	"github.com/beliefgym/beliefgym/envs"
)

// Assumption is a model that an agent takes to be true, matched by name with the world
// in which it acts. It is immutable.
type Assumption struct {
	Model *envs.Model

	worldActions []int // by action of Model
	actions      []int // by action of the world
	observations []int // by what the world shows, numbered as Model shows it; the start symbol has no entry
	states       []int // by state of the world; nil unless the agent sees that
}

// Assume matches the model that an agent plans with. The world must have all its actions, and
// some of its observations or, for an agent that sees the state, of its states.
func Assume(world, assumed *envs.Model, seesState bool) (*Assumption, error) {
	a, err := matchModels(world, assumed, seesState)
	if err != nil {
		return nil, err
	}
	if i := slices.Index(a.worldActions, Unmatched); i >= 0 {
		return nil, envs.Invalidf("the world lacks the assumed model's action %q: actions are matched by name", assumed.Actions.Name(i))
	}
	kind, matched := "observation", a.observations
	if a.states != nil {
		kind, matched = "state", a.states
	}
	if slices.Max(matched) == Unmatched {
		return nil, envs.Invalidf("the assumed model has none of the world's %ss, which are matched by name", kind)
	}
	return a, nil
}

func matchModels(world, assumed *envs.Model, seesState bool) (*Assumption, error) {
	a := &Assumption{Model: assumed, actions: slices.Repeat([]int{Unmatched}, world.Actions.Len())}
	var ok bool
	if a.worldActions, ok = MatchNames("action", assumed.Actions, world.Actions); !ok {
		return nil, errUnequalCounts("action", assumed.Actions, world.Actions)
	}
	for action, inWorld := range a.worldActions {
		if inWorld != Unmatched {
			a.actions[inWorld] = action
		}
	}
	switch {
	case world.IsMDP() && assumed.IsMDP(), seesState:
		if a.states, ok = MatchNames("state", world.States, assumed.States); !ok {
			return nil, errUnequalCounts("state", assumed.States, world.States)
		}
		if world.IsMDP() && assumed.IsMDP() {
			a.observations = a.states
		}
	default:
		if a.observations, ok = matchObservations(world, assumed); !ok {
			return nil, errUnequalCounts("observation", assumed.ShownByStep(), world.HidingRewards().ShownByStep())
		}
	}
	return a, nil
}

// NewAssumption matches the model of a saved policy with the world. It refuses a world whose
// steps can show an observation that the model lacks.
func NewAssumption(world, assumed *envs.Model) (*Assumption, error) {
	a, err := matchModels(world, assumed, false)
	if err != nil {
		return nil, err
	}
	if slices.Contains(a.observations, Unmatched) {
		_, shown := Reachable(world)
		for observation, index := range a.observations {
			if index == Unmatched && (world.IsMDP() || shown[observation]) {
				return nil, envs.Invalidf("this model's observation %q is unknown to the policy: observations are matched by name",
					world.Shown().Name(observation))
			}
		}
	}
	return a, nil
}

// observation gives the model's number for what the world shows.
func (a *Assumption) observation(shown int) int {
	if shown < 0 || shown >= len(a.observations) {
		return Unmatched
	}
	return a.observations[shown]
}

// matchObservations lets an agent that was not made to read its rewards ignore them.
func matchObservations(world, assumed *envs.Model) (indices []int, ok bool) {
	known, hiding := assumed.ShownByStep(), world.HidingRewards()
	indices, ok = MatchNames("observation", world.ShownByStep(), known)
	if hiding == world || known.HasNames() && slices.Max(indices) != Unmatched {
		return indices, ok
	}
	withoutReward, fits := MatchNames("observation", hiding.Observations, known)
	if !fits {
		return indices, ok && !known.HasNames()
	}
	indices = nil
	for _, name := range world.Observations.Names() {
		observation, _ := hiding.Observations.Lookup(name[:strings.LastIndex(name, envs.RewardSeparator)])
		indices = append(indices, withoutReward[observation])
	}
	return indices, true
}

func errUnequalCounts(kind string, assumed, world envs.Space) error {
	return envs.Invalidf("the policy is for a model with %d %ss, but this one has %d, and there are no names to match them by",
		assumed.Len(), kind, world.Len())
}

// Translate gives a belief over the world's states as one over the model's.
func (a *Assumption) Translate(b envs.Belief, world *envs.Model) (envs.Belief, error) {
	states, ok := MatchNames("state", world.States, a.Model.States)
	if !ok {
		return b, errUnequalCounts("state", a.Model.States, world.States)
	}
	probs := make([]float64, a.Model.States.Len())
	for i, state := range b.States {
		if states[state] == Unmatched {
			return b, envs.Invalidf("the state %q is unknown to the policy: give a history", world.States.Name(int(state)))
		}
		probs[states[state]] += b.Probs[i]
	}
	return envs.NewBelief(a.Model.States, probs)
}

// NumbersAlike reports whether actions and observations have the same numbers in both.
func (a *Assumption) NumbersAlike(world *envs.Model) bool {
	inOrder := func(indices []int) bool { return slices.IsSorted(indices) && indices[0] == 0 }
	observations := world.ShownByStep().Len()
	return len(a.actions) == len(a.worldActions) && inOrder(a.worldActions) &&
		observations == a.Model.ShownByStep().Len() && inOrder(a.observations[:observations]) && a.observations[observations-1] == observations-1
}

// IsWorld reports whether the model is the world, and is numbered as the world is.
func (a *Assumption) IsWorld(world *envs.Model) bool {
	inPlace := func(indices []int) bool { return slices.IsSorted(indices) && !slices.Contains(indices, Unmatched) }
	return a.Model.Hash() == world.Hash() && inPlace(a.worldActions) && inPlace(a.observations) && inPlace(a.states)
}

// givesSameBeliefs reports whether the model gives the very beliefs that the world does.
func (a *Assumption) givesSameBeliefs(world *envs.Model) bool {
	if !a.NumbersAlike(world) {
		return false
	}
	m := a.Model
	if m.Hash() != world.Hash() && world.HasDiscount() { // no belief depends on the objective
		m, _ = m.With(envs.Changes{Discount: &world.Discount, Horizon: &world.Horizon})
	}
	return m != nil && m.Hash() == world.Hash()
}
