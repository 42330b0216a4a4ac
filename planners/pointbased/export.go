package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/graphs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// export makes the policy of a search that has paused. It holds the best vectors at the
// roots and all that they lead to, and taking the best vector at each step earns at
// least as much as following their links. The other active vectors come along if they
// are few, since they value the beliefs that other agents reach.
func (lb *lowerBound) export() *policy.Vectors {
	const fewBytes = 1 << 20
	groups := [][]*alphaVector{lb.best, lb.blindVectors}
	if lb.held < fewBytes {
		groups = append(groups, lb.activeVectors()...)
	}
	stages := make([][][]policy.Vector, max(lb.Horizon, 1))
	for stage := range stages {
		stages[stage] = make([][]policy.Vector, len(lb.Blocks))
	}
	for _, v := range lb.reachable(groups...) {
		vectors := &stages[max(v.where.remaining-1, 0)][v.where.block]
		*vectors = append(*vectors, policy.Vector{Action: v.action, Values: v.values})
	}
	return lb.Policy(stages)
}

// lowerOnly keeps the lower bound alone, less the rounding of some steps: away from
// the start, policies that were never tried may earn any amount more.
func lowerOnly(bounds policy.BeliefBounds, steps float64) policy.BeliefBounds {
	return func(b envs.Belief, remaining int) policy.Bounds {
		lower := bounds(b, remaining).Lower
		return policy.Bounds{Lower: lower - roundingPerStep*steps*math.Abs(lower), Upper: math.Inf(1)}
	}
}

// controllerOf follows the links of some vectors, one for each root. At discount 1 only that
// is sure to earn their values: taking the best vector at each step might wait for ever.
func (p *problem) controllerOf(roots []*alphaVector) *policy.Mealy {
	var nodes graphs.Numbering[*alphaVector]
	nodes.Add(nil) // for the time before the reset
	choicesOf := func(v *alphaVector) (choices []policy.Choice) {
		drawn := []*alphaVector{v}
		if v.isMixture {
			drawn = v.next
		}
		for _, v := range drawn {
			choices = append(choices, policy.Choice{Action: v.action, Next: nodes.Of(v), Prob: 1 / float64(len(drawn))})
		}
		return choices
	}
	c := &policy.Mealy{Nodes: []policy.MealyNode{{Choices: map[int][]policy.Choice{}}}}
	for i, start := range p.Starts() {
		c.Nodes[0].Choices[start.Observation] = choicesOf(roots[i])
	}
	for i := 1; i < nodes.Len(); i++ {
		v := nodes.Keys[i]
		choices := make(map[int][]policy.Choice, len(v.next))
		for branch, to := range p.dynamicsOf(v).Branches {
			choices[int(to.Observation)] = choicesOf(v.next[branch])
		}
		c.Nodes = append(c.Nodes, policy.MealyNode{Choices: choices})
	}
	return c
}
