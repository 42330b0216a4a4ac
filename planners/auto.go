package planners

import (
	"context"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/exact"
	"github.com/beliefgym/beliefgym/planners/pointbased"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Incremental pruning is tried only on models this small, for a precision this fine.
const (
	mostStatesForExact = 32
	coarsestForExact   = 1e-4
)

type beliefPlanner func(context.Context, *envs.Model, policy.Options) (*policy.Solution, error)

// solvePOMDP runs the named planner over beliefs.
func solvePOMDP(ctx context.Context, m *envs.Model, planner string, o policy.Options) (*policy.Solution, error) {
	switch {
	case planner == IncrementalPruning:
		return exact.Solve(ctx, m, o)
	case planner == PointBased || m.States.Len() > mostStatesForExact || o.Precision > coarsestForExact:
		return pointbased.Solve(ctx, m, o)
	}
	return takeTurns(ctx, m, o.WithDefaults())
}

// turn gives a planner a share of the time-out, up to a limit.
type turn struct {
	plan    beliefPlanner
	divisor time.Duration
	limit   time.Duration
}

// takeTurns serves small models. Incremental pruning either closes one quickly or never
// does, and nothing about the model tells which, so each planner gets a short turn and a long one.
func takeTurns(ctx context.Context, m *envs.Model, o policy.Options) (*policy.Solution, error) {
	began := time.Now()
	deadline, _ := ctx.Deadline()
	timeout := deadline.Sub(began)
	turns := []turn{
		{exact.Solve, 20, 100 * time.Millisecond},
		{pointbased.Solve, 20, 500 * time.Millisecond},
		{exact.Solve, 5, 10 * time.Second},
		{pointbased.Solve, 1, timeout},
	}
	if timeout < time.Second {
		turns = []turn{turns[0], turns[len(turns)-1]}
	}
	o.Progress = narrowing(o.Progress)
	var best *policy.Solution
	for i := range turns {
		t := turns[i]
		turnCtx, cancel := context.WithTimeout(ctx, min(timeout/t.divisor, t.limit))
		solution, err := t.plan(turnCtx, m, o)
		cancel()
		if err != nil {
			return nil, err
		}
		if i == 1 && len(turns) > 2 && best.Gap() < solution.Gap() {
			turns[2] = turn{exact.Solve, 2, timeout} // it led on the shorter turn, so it is the better bet
		}
		best = bestOfBoth(best, solution, o.Precision)
		if best.Converged || best.StopReason == policy.Rounding || ctx.Err() != nil {
			break
		}
	}
	best.Seconds = time.Since(began).Seconds()
	return best, nil //nolint:nilerr // a stopped solve returns its bounds
}

// bestOfBoth keeps the better policy and the lower upper bound. A solution that
// converged alone is kept as it is, so that it does not depend on the clock.
func bestOfBoth(earlier, later *policy.Solution, precision float64) *policy.Solution {
	if earlier == nil || later.Converged {
		return later
	}
	best := *later
	if earlier.Lower > later.Lower {
		best = *earlier
	}
	best.Upper = max(min(earlier.Upper, later.Upper), best.Lower)
	best.StopReason = later.StopReason
	best.Converged = best.Gap() <= precision
	if best.Converged {
		best.StopReason = policy.Converged
	}
	return &best
}

// narrowing reports the tightest of all the bounds that it has been given.
func narrowing(report func(policy.Bounds)) func(policy.Bounds) {
	var tightest *policy.Bounds
	return func(bounds policy.Bounds) {
		if tightest != nil {
			bounds = policy.Bounds{Lower: max(bounds.Lower, tightest.Lower), Upper: min(bounds.Upper, tightest.Upper)}
		}
		tightest = &bounds
		report(bounds)
	}
}
