package shield

import (
	"encoding/binary"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// costOfOutcome is the work of following one outcome to its pair.
const costOfOutcome = 100

// supportGraph holds the supports that can be reached. A pair is a support and one of its states.
type supportGraph struct {
	model    *envs.Model
	meter    compute.Meter
	supports []*support
	roots    []observedSupport
	pairs    int
	outcomes int // of all pairs and actions
}

type support struct {
	states    []int32
	firstPair int
	next      [][]observedSupport // by action, then by rising observation
	safe      []bool              // by action
	free      []bool              // by action: it pays nothing, and the agent can go on so for ever
}

func (s *support) canRest() bool { return slices.Contains(s.free, true) }

func (s *support) isLost() bool { return !slices.Contains(s.safe, true) }

// substitute is what is done for an action of the shielded model.
func (s *support) substitute(action int) int {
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
		g.roots = append(g.roots, observedSupport{start.Observation, g.add(start.Belief.States)})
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
				from.next[action] = append(from.next[action], observedSupport{branch.Observation, numbers[string(key)]})
			}
			slices.SortFunc(from.next[action], func(x, y observedSupport) int { return x.observation - y.observation })
			for _, state := range from.states {
				g.eachOutcome(from, state, action, func(float64, observedSupport, int) { outcomes++ })
			}
		}
		if g.outcomes += outcomes; !budget.Require(int64(outcomeBytes*outcomes)) || !g.meter.Spend(costOfOutcome*outcomes) {
			return nil
		}
	}
	budget.Release(int64(outcomeBytes * g.outcomes))
	return g
}

func (g *supportGraph) add(states []int32) int32 {
	actions := g.model.Actions.Len()
	g.supports = append(g.supports, &support{slices.Clone(states), g.pairs, make([][]observedSupport, actions), slices.Repeat([]bool{true}, actions), make([]bool, actions)})
	g.pairs += len(states)
	return int32(len(g.supports) - 1)
}

// eachOutcome visits the pairs that a step may lead to, with -1 for termination.
func (g *supportGraph) eachOutcome(from *support, state int32, action int, visit func(prob float64, shown observedSupport, pair int)) {
	for _, t := range g.model.Transitions(int(state), action) {
		if t.Terminated() {
			visit(t.Prob, observedSupport{}, -1)
			continue
		}
		for _, r := range g.model.Readings(t.Sensor()) {
			i, _ := slices.BinarySearchFunc(from.next[action], r.Observation, func(x observedSupport, o int) int { return x.observation - o })
			to := g.supports[from.next[action][i].support]
			position, _ := slices.BinarySearch(to.states, t.Next)
			visit(t.Prob*r.Prob, from.next[action][i], to.firstPair+position)
		}
	}
}
