package pointbased

import "github.com/beliefgym/beliefgym/planners/policy"

// lastWalk differs from every walk of a search, which count up from 1.
const lastWalk = -1

// export makes the policy that holds some plans and all that they lead to. Taking
// the best vector at each step earns at least as much as following the plans.
func (sp *space) export(best []*plan, horizon int) *policy.Vectors {
	stages := make([][][]policy.Vector, max(horizon, 1))
	for stage := range stages {
		stages[stage] = make([][]policy.Vector, len(sp.blocks))
	}
	for _, p := range closure(best, lastWalk) {
		vectors := &stages[max(p.cell.remaining-1, 0)][p.cell.block]
		*vectors = append(*vectors, policy.Vector{Action: p.action, Values: p.values})
	}
	blocks := make([][]int32, len(sp.blocks))
	for i, b := range sp.blocks {
		blocks[i] = b.states
	}
	return policy.NewVectors(sp.model.States.Len(), blocks, stages)
}
