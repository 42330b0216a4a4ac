package mdp

import (
	"cmp"
	"math"

	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/graphs"
)

// relaxation is a system whose values are at least those of a reduction.
type relaxation struct {
	*solver
	node []int32 // by the reduction's node: the one that stands for it here
}

// aggregate makes one node of each group of nodes that are joined by rows which pay
// nothing, and whose values are all but equal.
//
// On a wide frozen lake an agent can wander for 10^15 steps before it runs any risk, so
// that the least bonus on every step would add up to more than the whole value. Letting
// it move within a group at will removes those steps, and can only raise the values.
// It returns the reduction as it is if there is no group, or no room or time.
func (s *undiscounted) aggregate(v []float64, stepCost float64) relaxation {
	const mostSteps = 1024 // leaving a group must lose well over one step's cost
	r, plain := s.reduced, relaxation{s.solver, vec.Indices(s.states)}
	if s.noAggregation {
		return plain
	}
	groups, joined := graphs.DisjointSets(vec.Indices(s.states)), false
	scanned := newChunks(r.rows(), len(r.target)).inOrder(s.budget, func(_, from, to int) {
		for row := int32(from); row < int32(to); row++ {
			for _, target := range r.targets(row) {
				if r.isZeroReward(row) && math.Abs(v[target]-v[r.owner[row]]) <= mostSteps*stepCost {
					joined = groups.Join(target, r.owner[row]) || joined
				}
			}
		}
	})
	if !scanned || !joined || !s.aggregated && cmp.Or(s.reserveSystem(), s.reserveSystem()) != nil {
		return plain
	}
	s.aggregated = true
	for node := range groups {
		groups[node] = groups.Find(int32(node))
	}
	inside := r.rowsWhere(func(row int32) bool { return r.isZeroReward(row) && !r.leaves(row, groups) })
	merged := r.collapse(groups, inside, false, true)
	// Aggregation can close new zero-reward cycles.
	zeroReward := merged.rowsWhere(merged.isZeroReward)
	cycle := merged.endComponents(s.budget, zeroReward)
	if cycle == nil || s.budget.Exhausted() {
		return plain
	}
	merged = merged.collapse(cycle, zeroReward, false, true)
	for node, representative := range groups {
		groups[node] = cycle[representative]
	}
	solver := s.newSolver(s.budget, merged, merged.attractor(nil, merged.exits).policyToGoal(nil, merged.exits))
	if solver == nil {
		return plain
	}
	return relaxation{solver, groups}
}
