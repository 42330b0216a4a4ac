package shield

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/graphs"
	"github.com/beliefgym/beliefgym/planners/mdp"
)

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
				if from.safe[action] && (isStuck || slices.ContainsFunc(next, func(to observedSupport) bool { return g.supports[to.support].isLost() })) {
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
				if from.free[action] && slices.ContainsFunc(next, func(to observedSupport) bool { return !g.supports[to.support].canRest() }) {
					from.free[action], changed = false, true
				}
			}
		}
	}
	return !g.meter.Stopped()
}

// pairsThatCanEnd searches backward along the safe actions.
func (g *supportGraph) pairsThatCanEnd(isFree []bool) []bool {
	predecessors, ends := make([][]int, g.pairs), []int{}
	for _, from := range g.supports {
		for position, state := range from.states {
			pair := from.firstPair + position
			if isFree[state] {
				ends = append(ends, pair)
			}
			for action, safe := range from.safe {
				if safe {
					g.eachOutcome(from, state, action, func(_ float64, _ observedSupport, next int) {
						if next < 0 {
							ends = append(ends, pair)
						} else {
							predecessors[next] = append(predecessors[next], pair)
						}
					})
				}
			}
		}
	}
	return graphs.Ancestors(predecessors, ends)
}

// HasFreeCycle reports whether an agent that saw the state could stay anywhere for ever at no cost.
func HasFreeCycle(budget *compute.Budget, m *envs.Model) bool {
	return slices.Contains(statesInFreeCycles(budget, m), true)
}

// statesInFreeCycles marks those in which an agent that saw the state could stay for ever at no cost.
// It returns nil if the budget stops.
func statesInFreeCycles(budget *compute.Budget, m *envs.Model) (isFree []bool) {
	actions := m.Actions.Len()
	_, inside := mdp.EndComponents(budget, m.States.Len(), actions, func(row int) (targets []int32) {
		for _, t := range m.Transitions(row/actions, row%actions) {
			if t.Terminated() || m.Reward(row/actions, row%actions) != 0 {
				return nil
			}
			targets = append(targets, t.Next)
		}
		return targets
	})
	for ofState := range slices.Chunk(inside, actions) {
		isFree = append(isFree, slices.Contains(ofState, true))
	}
	return isFree
}
