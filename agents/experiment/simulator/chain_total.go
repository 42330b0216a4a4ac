package simulator

import (
	"context"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// mostListed is how many beliefs an agent may reach in all, with an indefinite horizon.
const mostListed = 1 << 15

// chainTotal is [ChainValue] for an indefinite horizon. No belief may be dropped then, since
// the least likely one may lose without end. So all are listed, and solved as an MDP with
// one action, whose planner refuses a total that is not finite.
func chainTotal(ctx context.Context, m *envs.Model, agent *agents.Agent, merges bool) (value envs.Bounds, found bool, err error) {
	c := newChain(m, agent, merges)
	var listed []*vertex
	starts, indices := c.starts(), map[*vertex]int{}
	for _, start := range starts {
		listed = appendNew(listed, indices, start.at)
	}
	for i := 0; i < len(listed); i++ { // which grows meanwhile
		taken, err := c.move(ctx, listed[i], 0)
		if err != nil || len(listed) > mostListed || !agent.Stationary || c.vertices.size > largestChain {
			return value, false, err
		}
		for _, e := range taken.edges {
			listed = appendNew(listed, indices, e.to)
		}
	}
	product, err := c.asMDP(listed, indices, starts)
	if err != nil {
		return value, false, err
	}
	solution, err := mdp.EvaluateRandom(ctx, product, policy.Options{Precision: agents.ExactPrecision(m), Workers: 1})
	if err != nil {
		return value, false, err
	}
	return solution.Bounds, true, nil
}

func appendNew(listed []*vertex, indices map[*vertex]int, v *vertex) []*vertex {
	if _, known := indices[v]; known {
		return listed
	}
	indices[v] = len(listed)
	return append(listed, v)
}

// asMDP has a state for each vertex, which it names by its likeliest state.
func (c *chain) asMDP(listed []*vertex, indices map[*vertex]int, starts []visit) (*envs.Model, error) {
	name := func(i int) string { return c.model.States.Name(listed[i].world.MostLikely()) }
	spec := envs.Spec{States: envs.Generated(len(listed), name), Actions: envs.Numbered(1), Discount: 1}
	builder, start := envs.NewBuilder(spec, envs.Limits{}), make([]float64, len(listed))
	for _, v := range starts {
		start[indices[v.at]] += v.mass
	}
	builder.Start(start)
	for i, v := range listed {
		for _, e := range v.last.edges {
			builder.Add(i, 0, envs.Outcome{Next: indices[e.to], Prob: e.prob, Reward: v.last.reward})
		}
		builder.Add(i, 0, envs.Outcome{Next: i, Prob: c.endingChance(v), Reward: v.last.reward, Terminated: true})
	}
	return builder.Build()
}

// endingChance is summed, since what the edges leave of 1 may be rounding alone.
func (c *chain) endingChance(v *vertex) (chance float64) {
	for i, state := range v.world.States {
		for _, t := range c.model.Transitions(int(state), v.last.action) {
			if t.Terminated() {
				chance += v.world.Probs[i] * t.Prob
			}
		}
	}
	return min(chance, 1)
}
