package exact

import (
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/partition"
)

// visitCost is the work of looking at one outcome, as a meter counts it.
const visitCost = 30

// findBlocks splits the reachable states into blocks that no belief straddles, whose
// vectors can be pruned on their own. Unless that at least halves the number of states,
// it returns a single block, and the solution is optimal at every belief, reachable or not.
func findBlocks(w *worker, m *envs.Model, starts []envs.Branch) [][]int32 {
	meter := func(visits int) bool { return w.spend(visitCost * visits) }
	if blocks := partition.Throughout(m, starts, m.States.Len()/2, meter); blocks != nil {
		return blocks
	}
	return [][]int32{vec.Indices(m.States.Len())}
}

// eachOutcome visits the ways in which an action can go on from some states.
func eachOutcome(w *worker, m *envs.Model, states []int32, action int, visit func(from int, next int32, observation int, prob float64)) {
	for from, state := range states {
		for _, t := range m.Transitions(int(state), action) {
			readings := m.Readings(t.Sensor())
			if !w.spend(visitCost * len(readings)) {
				return
			}
			if t.Terminated() {
				continue
			}
			for _, reading := range readings {
				visit(from, t.Next, reading.Observation, t.Prob*reading.Prob)
			}
		}
	}
}
