package shield

import (
	"encoding/binary"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/mdp"
)

// costOfOutcome is the work of following one outcome to its pair.
const costOfOutcome = 100

// supportGraph holds the supports that can be reached. A pair is a support and one of its states.
type supportGraph struct {
	model    *envs.Model
	meter    compute.Meter
	supports []*support
	roots    []showing
	pairs    int
	outcomes int // of all pairs and actions
}

type support struct {
	states    []int32
	firstPair int
	next      [][]showing // by action, then by rising observation
	safe      []bool      // by action
	free      []bool      // by action: it pays nothing, and the agent can go on so for ever
}

func (s *support) canRest() bool { return slices.Contains(s.free, true) }

func (s *support) isLost() bool { return !slices.Contains(s.safe, true) }

// done is what is done in place of an action of the shielded model.
func (s *support) done(action int) int {
	if action < len(s.safe) && s.safe[action] {
		return action
	}
	return max(slices.Index(s.safe, true), 0)
}

// explore returns nil if the budget stops. Each root has a support of its own, so that a
// start state of the shielded model tells what reset showed.
func explore(budget *compute.Budget, m *envs.Model) *supportGraph {
	const outcomeBytes = 200 // here, in the shielded model and in its planner
	g, numbers := &supportGraph{model: m, meter: compute.Meter{Budget: budget}}, map[string]int32{}
	for _, start := range m.Starts() {
		g.roots = append(g.roots, showing{start.Observation, g.add(start.Belief.States)})
	}
	forecaster := envs.NewForecaster(m)
	for i := 0; i < len(g.supports); i++ { //nolint:intrange // the list grows meanwhile
		from, outcomes := g.supports[i], 0
		even := envs.Belief{States: from.states, Probs: slices.Repeat([]float64{1}, len(from.states))}
		for action := range from.next {
			for _, branch := range forecaster.Branches(even, action) {
				key, _ := binary.Append(nil, binary.LittleEndian, branch.Belief.States)
				if _, known := numbers[string(key)]; !known {
					numbers[string(key)] = g.add(branch.Belief.States)
				}
				from.next[action] = append(from.next[action], showing{branch.Observation, numbers[string(key)]})
			}
			slices.SortFunc(from.next[action], func(x, y showing) int { return x.observation - y.observation })
			for _, state := range from.states {
				g.eachOutcome(from, state, action, func(float64, showing, int) { outcomes++ })
			}
		}
		if g.outcomes += outcomes; !budget.Reserve(int64(outcomeBytes * outcomes)) {
			budget.Stop(compute.ErrMemory)
		}
		if !g.meter.Spend(costOfOutcome * outcomes) {
			return nil
		}
	}
	budget.Release(int64(outcomeBytes * g.outcomes))
	return g
}

func (g *supportGraph) add(states []int32) int32 {
	actions := g.model.Actions.Len()
	g.supports = append(g.supports, &support{slices.Clone(states), g.pairs, make([][]showing, actions), slices.Repeat([]bool{true}, actions), make([]bool, actions)})
	g.pairs += len(states)
	return int32(len(g.supports) - 1)
}

// eachOutcome visits the pairs that a step may lead to, with -1 for termination.
func (g *supportGraph) eachOutcome(from *support, state int32, action int, visit func(prob float64, shown showing, pair int)) {
	for _, t := range g.model.Transitions(int(state), action) {
		if t.Terminated() {
			visit(t.Prob, showing{}, -1)
			continue
		}
		for _, r := range g.model.Readings(t.Sensor()) {
			i, _ := slices.BinarySearchFunc(from.next[action], r.Observation, func(x showing, o int) int { return x.observation - o })
			to := g.supports[from.next[action][i].support]
			position, _ := slices.BinarySearch(to.states, t.Next)
			visit(t.Prob*r.Prob, from.next[action][i], to.firstPair+position)
		}
	}
}

// keepSafeActions drops the actions that may lead to a lost support, until no more are. A support is
// lost if from one of its states the safe actions can neither end the episode nor reach a cycle that
// pays nothing. It reports false if the budget stops.
func (g *supportGraph) keepSafeActions() bool {
	isFree := statesInFreeCycles(g.meter.Budget, g.model)
	for changed := true; changed && isFree != nil; {
		if !g.meter.Spend(costOfOutcome * g.outcomes) {
			return false
		}
		changed = false
		canEnd := g.pairsThatCanEnd(isFree)
		for _, from := range g.supports {
			isStuck := slices.Contains(canEnd[from.firstPair:][:len(from.states)], false)
			for action, next := range from.next {
				if from.safe[action] && (isStuck || slices.ContainsFunc(next, func(to showing) bool { return g.supports[to.support].isLost() })) {
					from.safe[action], changed = false, true
				}
			}
		}
	}
	return isFree != nil
}

// findFreeActions is the greatest fixed point, and reports false if the budget stops.
func (g *supportGraph) findFreeActions() bool {
	for _, from := range g.supports {
		for action := range from.free {
			from.free[action] = !slices.ContainsFunc(from.states, func(state int32) bool { return g.model.Reward(int(state), action) != 0 })
		}
	}
	for changed := true; changed && g.meter.Spend(g.outcomes); {
		changed = false
		for _, from := range slices.Backward(g.supports) {
			for action, next := range from.next {
				if from.free[action] && slices.ContainsFunc(next, func(to showing) bool { return !g.supports[to.support].canRest() }) {
					from.free[action], changed = false, true
				}
			}
		}
	}
	return !g.meter.Stopped()
}

// pairsThatCanEnd searches backward along the safe actions.
func (g *supportGraph) pairsThatCanEnd(isFree []bool) []bool {
	end := g.pairs
	into := make([][]int, end+1)
	for _, from := range g.supports {
		for position, state := range from.states {
			if isFree[state] {
				into[end] = append(into[end], from.firstPair+position)
			}
			for action, safe := range from.safe {
				if safe {
					g.eachOutcome(from, state, action, func(_ float64, _ showing, pair int) {
						if pair < 0 {
							pair = end
						}
						into[pair] = append(into[pair], from.firstPair+position)
					})
				}
			}
		}
	}
	found, queue := make([]bool, end+1), []int{end}
	for i := 0; i < len(queue); i++ {
		for _, pair := range into[queue[i]] {
			if !found[pair] {
				found[pair], queue = true, append(queue, pair)
			}
		}
	}
	return found
}

// HasFreeCycle reports whether an agent that saw the state could stay anywhere for ever at no cost.
func HasFreeCycle(budget *compute.Budget, m *envs.Model) bool {
	return slices.Contains(statesInFreeCycles(budget, m), true)
}

// statesInFreeCycles marks those in which an agent that saw the state could stay for ever at no cost.
func statesInFreeCycles(budget *compute.Budget, m *envs.Model) []bool {
	free := make([][][]int32, m.States.Len())
	for state := range free {
		for action := range m.Actions.Len() {
			if transitions := m.Transitions(state, action); m.Reward(state, action) == 0 && !slices.ContainsFunc(transitions, envs.Transition.Terminated) {
				var targets []int32
				for _, t := range transitions {
					targets = append(targets, t.Next)
				}
				free[state] = append(free[state], targets)
			}
		}
	}
	component, inside := mdp.EndComponents(budget, free)
	if component == nil {
		return nil
	}
	isFree := make([]bool, len(free))
	for state, rows := range free {
		isFree[state], inside = slices.Contains(inside[:len(rows)], true), inside[len(rows):]
	}
	return isFree
}
