package policytree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"maps"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Two probabilities count as equal without these lowest bits, which leaves 11 digits.
const ignoredBits = 16

// situation is where an episode stands when the policy has picked an action.
type situation struct {
	belief, assumed       envs.Belief
	action, memory, steps int
}

// situationKey is equal for two situations from which the policy does the same, with the same chances.
type situationKey struct {
	beliefs               [sha256.Size]byte
	action, memory, steps int
}

// successor is a situation that may come next, after any of some observations.
type successor struct {
	situation
	key          situationKey
	prob         float64
	observations map[int]float64 // the chance of each, whatever action follows it
}

// follower finds the situations that a policy can get into.
type follower struct {
	world      *envs.Model
	behaviour  policy.Behaviour
	seesState  bool
	forecaster *envs.Forecaster
	updater    *policy.BeliefUpdater // nil unless the policy assumes another model
	// countsSteps keeps the situations of different steps apart: the policy may act on the clock, or the tree reaches the horizon.
	countsSteps bool
	text        []byte
}

func newFollower(world *envs.Model, b policy.Behaviour, depth int) *follower {
	f := &follower{world: world, behaviour: b, seesState: world.IsMDP() || b.Input == policy.TrueState, forecaster: envs.NewForecaster(world)}
	f.countsSteps = world.Horizon > 0 && (b.MayReadClock() || world.Horizon <= depth)
	if b.Assumption != nil {
		f.updater = b.Assumption.NewUpdater()
	}
	return f
}

// successors lists what may follow a situation, or with nil the reset, likeliest first.
func (f *follower) successors(ctx context.Context, from *situation) ([]*successor, error) {
	// Observations stay apart if the policy draws the action with other chances after them.
	type drawKey struct {
		situationKey
		chance uint64
	}
	var all []*successor
	byKey := map[drawKey]*successor{}
	for _, branch := range f.branches(from) {
		view, memory := f.viewAfter(from, branch)
		choices, err := f.behaviour.Choices(ctx, f.world, &view, memory)
		if err := cmp.Or(err, compute.Err(ctx)); err != nil {
			return nil, err
		}
		for _, choice := range choices {
			next := situation{view.Belief, view.Assumed, choice.Action, choice.Next, view.Steps}
			key := drawKey{f.keyOf(next), roundedBits(choice.Prob)}
			if byKey[key] == nil {
				byKey[key] = &successor{situation: next, key: key.situationKey, observations: map[int]float64{}}
				all = append(all, byKey[key])
			}
			byKey[key].prob += branch.Prob * choice.Prob
			byKey[key].observations[branch.Observation] = branch.Prob
		}
	}
	slices.SortStableFunc(all, func(x, y *successor) int { return likelierFirst(x.prob, y.prob) })
	return all, nil
}

// branches lists what the policy may be shown next, by rising observation.
func (f *follower) branches(from *situation) (branches []envs.Branch) {
	states := map[int]float64{}
	switch m := f.world; {
	case !f.seesState && from == nil:
		return m.Starts()
	case !f.seesState:
		branches = f.forecaster.Branches(from.belief, from.action)
		slices.SortFunc(branches, func(x, y envs.Branch) int { return x.Observation - y.Observation })
		return branches
	case from == nil:
		for i, state := range m.Start().States {
			states[int(state)] = m.Start().Probs[i]
		}
	default:
		for _, t := range m.Transitions(int(from.belief.States[0]), from.action) {
			if !t.Terminated() {
				states[int(t.Next)] += t.Prob
			}
		}
	}
	for _, state := range slices.Sorted(maps.Keys(states)) {
		branches = append(branches, envs.Branch{Observation: state, Prob: states[state], Belief: envs.Certain(state)})
	}
	return branches
}

func (f *follower) viewAfter(from *situation, branch envs.Branch) (view policy.View, memory int) {
	view.Observation = branch.Observation
	view.Belief.Set(branch.Belief)
	if from == nil {
		if f.updater != nil {
			f.updater.First(&view.Assumed, branch.Observation)
		}
		return view, policy.NoNode
	}
	if f.updater != nil {
		view.Assumed.Set(from.assumed)
		f.updater.Update(&view.Assumed, from.action, branch.Observation)
	}
	view.Steps = from.steps + 1
	return view, from.memory
}

func (f *follower) keyOf(s situation) situationKey {
	f.text = s.assumed.AppendKey(s.belief.AppendKey(f.text[:0], ignoredBits), ignoredBits)
	key := situationKey{beliefs: sha256.Sum256(f.text), action: s.action, memory: s.memory}
	if f.countsSteps {
		key.steps = s.steps
	}
	return key
}

// ends is the chance that a situation's action ends the episode.
func (f *follower) ends(s *situation) (prob float64) {
	if s.steps+1 == f.world.Horizon {
		return 1
	}
	goesOn := false
	for i, state := range s.belief.States {
		for _, t := range f.world.Transitions(int(state), s.action) {
			if t.Terminated() {
				prob += s.belief.Probs[i] * t.Prob
			} else {
				goesOn = true
			}
		}
	}
	if !goesOn {
		return 1
	}
	return min(prob, math.Nextafter(1, 0))
}

func roundedBits(prob float64) uint64 { return envs.RoundedBits(prob, ignoredBits) }

// likelierFirst lets no rounding error decide an order.
func likelierFirst(x, y float64) int { return cmp.Compare(roundedBits(y), roundedBits(x)) }

// likeliest orders the keys of some probabilities, with ties by rising key.
func likeliest[Key cmp.Ordered](probs map[Key]float64) []Key {
	return slices.SortedFunc(maps.Keys(probs), func(x, y Key) int { return cmp.Or(likelierFirst(probs[x], probs[y]), cmp.Compare(x, y)) })
}
