package reachable

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Name is the planner's name in requests and solutions.
const Name = "reachable-beliefs"

// ErrUnlisted says that the beliefs were too many for the time or the memory, so that there is no solution.
var ErrUnlisted = errors.New("the reachable beliefs could not all be listed")

// Solve lists the beliefs of a POMDP for as long as its options allow, and then solves their MDP.
func Solve(ctx context.Context, m *envs.Model, o policy.Options) (*policy.Solution, error) {
	return solve(ctx, m, o, nil)
}

// Try is [Solve], but gives up as soon as the beliefs multiply too fast to be few.
func Try(ctx context.Context, m *envs.Model, o policy.Options) (*policy.Solution, error) {
	const shortestTrial, trialPerEntry = 2_000_000, 20
	return solve(ctx, m, o, &growth{horizon: m.Horizon, trial: shortestTrial + trialPerEntry*m.Entries()})
}

func solve(ctx context.Context, m *envs.Model, o policy.Options, growth *growth) (_ *policy.Solution, err error) {
	defer compute.Recover(&err)
	if err := m.CheckObjective(); err != nil {
		return nil, err
	}
	began, o := time.Now(), o.WithDefaults()
	budget := compute.Start(ctx, o.Limits(1, o.Memory, workPerSecond))
	defer budget.Finish()
	if m.HasIndefiniteHorizon() { // for its refusals, which name a state
		if _, err := mdp.Solve(budget.Context(), m, policy.Options{Precision: o.Precision, Memory: o.Memory, Workers: o.Workers}); err != nil {
			return nil, err
		}
	}
	g := list(budget, m, growth)
	if g == nil {
		return nil, ErrUnlisted
	}
	best, err := g.solve(budget, o)
	if err != nil {
		return nil, err
	}
	solution := &policy.Solution{
		Planner: Name, Bounds: best.Bounds, Iterations: int(g.nodes()),
		Policy: g.export(best.table), BoundsAt: g.boundsAt(best), BoundsBytes: int64(g.bytes) + best.bytes,
	}
	solution.Lower -= g.mergeError(best, best.Lower)
	solution.Upper += g.mergeError(best, best.Upper)
	solution.Conclude(o.Precision, best.reason)
	g.rows, g.edges, g.supports = nil, nil, nil // BoundsAt keeps the rest alive
	o.Progress(solution.Bounds)
	solution.Seconds = time.Since(began).Seconds()
	return solution, nil
}

func (g *graph) solve(budget *compute.Budget, o policy.Options) (*optimum, error) {
	if g.layered {
		return g.solveLayers(), nil
	}
	best, err := g.solveAsMDP(budget, o)
	switch code := envs.CodeOf(err); {
	case err == nil:
		return best, nil
	case mdp.ProvesNoFiniteValue(err): // it cannot gain without end, as the fully observed problem does not
		return nil, policy.ErrLosesWithoutEnd
	case code == envs.Unsolvable || code == envs.LimitExceeded:
		return nil, ErrUnlisted
	}
	return nil, err
}

// mergeError bounds how far the value of a policy in the graph can lie from its true value.
// Rounding and merging change the chance of each history by a small share at each step, and
// so the value by that share of all that is gained and lost.
func (g *graph) mergeError(best *optimum, value float64) float64 {
	const rounding, negligibleAfter = 0x1p-50, 40 // the second in effective horizons
	m := g.model
	steps := negligibleAfter * m.Weight(0)
	switch {
	case g.layered:
		steps = min(steps, float64(len(g.layers)))
	case m.Horizon > 0:
		steps = min(steps, float64(m.Horizon))
	case m.Discount == 1:
		rewards := m.RewardBounds()
		return (g.drift + rounding) * float64(m.MaxSteps()) * (g.largestValue(best) + max(-rewards.Lower, rewards.Upper))
	}
	returns := m.ReturnWithin(int(min(steps, math.MaxInt32)))
	return (g.drift + rounding) * steps * (math.Abs(value) + 2*min(-returns.Lower, returns.Upper))
}

// boundsAt knows the optimum at the beliefs of the graph, and nothing elsewhere.
func (g *graph) boundsAt(best *optimum) policy.BeliefBounds {
	margin := best.maxError + g.mergeError(best, best.Upper)
	return func(b envs.Belief, remaining int) policy.Bounds {
		if node, found := g.Find(b); found {
			if value := best.at(node, remaining); math.Abs(value) < policy.NoBound {
				width := margin + mostDrift*float64(len(g.layers))*math.Abs(value)
				return policy.Bounds{Lower: value - width, Upper: value + width}
			}
		}
		return policy.Unbounded()
	}
}
