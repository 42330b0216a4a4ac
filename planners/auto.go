package planners

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// solvePOMDP runs the named planner over beliefs.
func solvePOMDP(_ context.Context, _ *envs.Model, planner string, _ policy.Options) (*policy.Solution, error) {
	return nil, envs.Errorf(envs.Unsolvable, "this build has no %s planner for POMDPs", planner)
}
