package planners

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/exact"
	"github.com/beliefgym/beliefgym/planners/finitememory"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/pointbased"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/reachable"
)

// Incremental pruning is tried only on models this small, for a precision this fine.
const (
	mostStatesForExact = 32
	coarsestForExact   = 1e-4
)

// solveAuto picks the planners that the model's structure allows.
func solveAuto(ctx context.Context, m *envs.Model, s Settings) (*policy.Solution, error) {
	if s.seesState(m) {
		return mdp.Solve(ctx, m, s.Options())
	}
	planners := candidates{pointBased: pointbased.Solve}
	if m.States.Len() <= mostStatesForExact && s.Precision <= coarsestForExact && !m.HasIndefiniteHorizon() {
		planners.pruning = exact.Solve
	}
	if !s.NeedsVectors {
		planners.listing = reachable.Try
	}
	return planners.solve(ctx, m, s)
}

// candidates are the POMDP planners that auto tries. Only point-based search is always there.
type candidates struct{ pruning, listing, pointBased solveFunc }

// solve gives each planner turns. The exact ones either close a model quickly or never do, and
// nothing about the model tells which. The package's comment gives the schedule.
func (c candidates) solve(ctx context.Context, m *envs.Model, s Settings) (*policy.Solution, error) {
	const firstTurn, listingShare = 20 * time.Millisecond, 4
	p, timeout := newPortfolio(ctx, m, s.Options()), cmp.Or(s.Effort, time.Duration(s.Timeout))
	defer p.stopAll()
	pruning, listing, pointBased := p.enter(c.pruning, 0.25), p.enter(c.listing, 0.75), p.enter(c.pointBased, 1)

	p.resume(pruning, min(timeout/20+1, 200*time.Millisecond))
	if setUp := pointbased.SetUpEffort(m); setUp > firstTurn {
		p.resume(listing, min(listingShare*setUp, timeout/2))
	}
	for turn := min(firstTurn, timeout/20+1); !listing.ended && listing.spent < timeout/2 && !p.isOver(); turn *= 2 {
		if p.resume(pointBased, turn); p.bounds.Gap() <= 2*s.Precision { // so near that it is likely to end first
			p.resume(pointBased, listingShare*turn)
		}
		p.resume(listing, min(listingShare*turn, timeout/2-listing.spent))
	}
	p.stop(listing)
	if !pruning.ended && timeout >= time.Second {
		if p.resume(pointBased, min(timeout/20, 500*time.Millisecond)); pruning.bounds.Gap() < pointBased.bounds.Gap() {
			p.resume(pruning, timeout/2) // it leads after the shorter turn, so it is likelier to converge
		} else {
			p.resume(pruning, min(timeout/5, 10*time.Second))
		}
	}
	p.stop(pruning)
	if p.resume(pointBased, unlimited); p.best != nil && p.best.StopReason == policy.NoFinitePolicy {
		p.resume(p.enter(findSmallController, 1), min(timeout/4, 100*time.Millisecond))
	}
	return p.result()
}

// findSmallController gives only a lower bound. Unlike point-based search, it can use a policy
// that has a finite value from the start alone.
func findSmallController(ctx context.Context, m *envs.Model, o policy.Options) (*policy.Solution, error) {
	report := o.Progress
	o.Progress = func(b policy.Bounds) { report(policy.Bounds{Lower: b.Lower, Upper: math.Inf(1)}) }
	solution, err := finitememory.Solve(ctx, m, Limit{Nodes: 2}, o, nil)
	if envs.CodeOf(err) == envs.LimitExceeded {
		solution = &policy.Solution{Bounds: policy.Unbounded()}
	} else if err != nil {
		return nil, err
	}
	solution.Upper, solution.Converged, solution.StopReason = math.Inf(1), false, policy.NoFinitePolicy
	return solution, nil
}

// solveReachable falls back on point-based search, so that every stop has a policy and an interval.
func solveReachable(ctx context.Context, m *envs.Model, s Settings) (*policy.Solution, error) {
	p := newPortfolio(ctx, m, s.Options())
	defer p.stopAll()
	listing := p.enter(reachable.Solve, 1)
	p.resume(listing, cmp.Or(s.Effort, time.Duration(s.Timeout))/2+1)
	p.stop(listing)
	p.resume(p.enter(pointbased.Solve, 1), unlimited)
	return p.result()
}
