package planners

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// budgetParts is how finely a shared budget is divided.
const budgetParts = 64

// sharedBudget hands out time in whole parts, and charges each solve the time that
// it records. A second baseline therefore has the same time-outs, and hits the cache.
type sharedBudget struct {
	solver Solver
	whole  Duration
	left   int // parts

	countsWork bool // the clock must then decide nothing, so a solve that ends early costs one part
}

// solve spends up to a share of what is left.
func (b *sharedBudget) solve(ctx context.Context, m *envs.Model, subject Subject, share float64) (*policy.Solution, error) {
	part, parts := max(b.whole/budgetParts, 1), max(int(share*float64(b.left)), 1)
	solution, err := b.solver(ctx, m, Settings{Subject: subject, Timeout: part * Duration(parts), CountsWork: b.countsWork})
	switch {
	case err != nil:
	case solution.StopReason == policy.Timeout:
		b.left -= parts
	case b.countsWork:
		b.left--
	default:
		b.left -= min(parts, 1+int(solution.Seconds/part.Seconds()))
	}
	return solution, err
}
