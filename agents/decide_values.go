package agents

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	// A solve from a belief refines what is known, and so gets no more time than this.
	refiningTimeout = planners.Duration(time.Second)
	// A problem that converged this soon is always worth solving from the belief.
	cheapSeconds = 0.1
)

// valuesAt values the actions at a belief. If the problem's solution is poor there,
// it solves from the belief, and makes the better of the two the plans' optimum.
func (p *Plans) valuesAt(ctx context.Context, b envs.Belief, remaining int) ([]float64, error) {
	m := p.Model
	solution, err := p.Optimum(ctx)
	if err != nil {
		return nil, err
	}
	values := NewLookahead(m, SolvedValue(m, solution)).ActionValues(b, remaining)
	if finite(slices.Max(values)) == nil {
		return nil, envs.Errorf(envs.Unsolvable, "at discount 1 this state has no finite value: set a horizon or a discount below 1")
	}
	if m.IsMDP() || !p.isLooseAt(b, remaining, slices.Max(values)) {
		return values, nil
	}
	local, err := p.solveFrom(ctx, b, remaining)
	if err != nil {
		return nil, err
	}
	before, after := SolvedValue(m, solution), SolvedValue(m, local)
	if !p.appliesAt(b, remaining) {
		p.Optimal, before = local, after
	} else if after(b, remaining) > before(b, remaining)+TieTolerance(m) {
		p.Optimal = local
	}
	either := func(b envs.Belief, remaining int) float64 { return max(before(b, remaining), after(b, remaining)) }
	return NewLookahead(m, either).ActionValues(b, remaining), nil
}

// isLooseAt reports whether the solution may undervalue a belief. A planner that
// samples beliefs promises nothing away from the start, and looking ahead shows
// where it has left value behind.
func (p *Plans) isLooseAt(b envs.Belief, remaining int, lookahead float64) bool {
	m, solution := p.Model, p.Optimal
	switch start := m.Start(); {
	case !p.appliesAt(b, remaining):
		return true
	case solution.Converged && solution.Planner == planners.IncrementalPruning:
		return false
	case remaining == m.Horizon && !m.HasFirstObservation() && slices.Equal(b.States, start.States) && slices.Equal(b.Probs, start.Probs):
		return false
	case solution.Converged && solution.Seconds < cheapSeconds:
		return true
	}
	return lookahead-SolvedValue(m, solution)(b, remaining) > max(solution.Gap(), policy.DefaultPrecision)
}

// appliesAt reports whether the solution's value at a belief is a lower bound.
func (p *Plans) appliesAt(b envs.Belief, remaining int) bool {
	const distantEnd = 1e-3 // the weight of a horizon's end that a displayed value can ignore
	m := p.Model
	return covers(p.Optimal, b, remaining) &&
		(remaining == m.Horizon || CountsSteps(m, p.Optimal) || math.Pow(m.Discount, float64(remaining)) < distantEnd)
}

func covers(solution *policy.Solution, b envs.Belief, remaining int) bool {
	vectors, covered := solution.Policy.(*policy.Vectors)
	if covered {
		_, _, covered = vectors.Best(b, remaining)
	}
	return covered
}

func (p *Plans) solveFrom(ctx context.Context, b envs.Belief, remaining int) (*policy.Solution, error) {
	m, err := p.Model.With(envs.Changes{Start: b.Dense(p.Model.States.Len()), Horizon: &remaining, NoFirstObservation: true})
	if err != nil {
		return nil, err
	}
	local := Plans{Model: m, Solver: p.Solver, Settings: p.Settings}
	local.Settings.Timeout = min(p.Timeout(), refiningTimeout)
	return local.Optimum(ctx)
}
