package planners

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/exact"
	"github.com/beliefgym/beliefgym/planners/pointbased"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// solvePOMDP runs the named planner over beliefs.
func solvePOMDP(ctx context.Context, m *envs.Model, planner string, o policy.Options) (*policy.Solution, error) {
	if planner == IncrementalPruning {
		return exact.Solve(ctx, m, o)
	}
	return pointbased.Solve(ctx, m, o)
}
