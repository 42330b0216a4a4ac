package planners

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/finitememory"
	"github.com/beliefgym/beliefgym/planners/pointbased"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/reachable"
)

// Limit is a class of policies with limited memory. The zero value stands for all policies.
type Limit = finitememory.Limit

// checkLimit refuses the settings that contradict a limit.
func (s Settings) checkLimit(planner Name) error {
	refuse := func(why, option string) error { return envs.WithOptions(envs.Invalidf("%s", why), option) }
	switch err := s.Limit.Check(); {
	case err != nil || !s.Limit.IsSet():
		return err
	case s.Subject != BestAgent:
		return refuse("a window or nodes limit what is remembered of the observations, so the state cannot also be seen", "fully_observed")
	case planner != Auto:
		return refuse(string(planner)+" plans with unlimited memory: a window or nodes have a planner of their own, which auto picks", "planner")
	case s.Trace:
		return refuse("the planner for a window or nodes keeps no trace", "trace")
	}
	return nil
}

// solveLimited caps the upper bound by the optimum with unlimited memory. A solve with a set effort
// goes without, since finding that would add to it.
func solveLimited(ctx context.Context, m *envs.Model, s Settings) (*policy.Solution, error) {
	unlimited := func(ctx context.Context, m *envs.Model, o policy.Options) (*policy.Solution, error) {
		settings := Settings{Precision: o.Precision, Effort: o.Effort, Memory: o.Memory, Workers: o.Workers, Progress: o.Progress}
		return candidates{listing: reachable.Try, pointBased: pointbased.Solve}.solve(ctx, m, settings)
	}
	if s.Effort > 0 {
		unlimited = nil
	}
	return finitememory.Solve(ctx, m, s.Limit, s.Options(), unlimited)
}
