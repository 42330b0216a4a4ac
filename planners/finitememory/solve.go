package finitememory

import (
	"context"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Name is the planner's name in solutions.
const Name = "finite-memory"

// Solve looks for the best policy within a limit on its memory, until the bounds meet or the
// context ends. The solution's policy, a [policy.Mealy] or a [policy.Window], earns the lower
// bound, and no policy within the limit earns more than the upper. The policy may be smaller
// than the limit allows. The planner, if not nil, caps the upper bound by the unlimited optimum.
func Solve(ctx context.Context, m *envs.Model, limit Limit, o policy.Options, planner Planner) (_ *policy.Solution, err error) {
	defer compute.Recover(&err)
	if err := limit.checkSize(); err != nil {
		return nil, err
	}
	if err := m.CheckObjective(); err != nil {
		return nil, err
	}
	began, o, simpler := time.Now(), o.WithDefaults(), withoutRedundantHorizon(m)
	if m.IsMDP() && simpler.Horizon == 0 {
		return solveMDP(ctx, simpler, limit, o)
	}
	budget := compute.Start(ctx, o.Limits(1, (o.Memory+1)/2, workPerSecond))
	defer budget.Finish()
	s := &solver{
		budget: budget, model: simpler, limit: limit, options: o, bounds: policy.Unbounded(), unlimited: newUnlimited(simpler, planner),
		incumbent: incumbent{budget: budget, options: partOptions(o, 1), lower: m.ReturnBounds(m.Horizon).Lower},
	}
	defer s.close()
	if err := s.start(); err != nil {
		return nil, err
	}
	reason, err := s.run()
	if err != nil {
		return nil, err
	}
	solution := &policy.Solution{Planner: Name, Bounds: s.bounds, Policy: s.incumbent.product.export(s.incumbent.table)}
	solution.Conclude(o.Precision, reason)
	if s.tree != nil {
		solution.Iterations = s.tree.boxes
	}
	solution.Seconds = time.Since(began).Seconds()
	return solution, nil
}

// solveMDP serves an MDP with no horizon, whose optimal policy needs no memory.
func solveMDP(ctx context.Context, m *envs.Model, limit Limit, o policy.Options) (*policy.Solution, error) {
	solution, err := mdp.Solve(ctx, m, o)
	if err != nil {
		return nil, err
	}
	optimal := solution.StateActions(m)
	solution.Planner, solution.Values = Name, nil
	solution.Policy = newMemory(m, limit.resized(1)).export(m, func(yield func(view, []float64) bool) {
		for state := range m.States.Len() {
			if !yield(view{0, int32(state)}, envs.Certain(optimal(state, 0)).Dense(m.Actions.Len())) {
				return
			}
		}
	})
	return solution, nil
}
