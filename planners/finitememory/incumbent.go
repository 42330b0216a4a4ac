package finitememory

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// candidate is a policy with an estimate of its value.
type candidate struct {
	product  *product
	table    []float64
	estimate float64
}

// incumbent is the best policy whose value has been proved.
type incumbent struct {
	candidate
	lower float64 // it earns this much
	cost  int     // the work of the last certificate

	budget  *compute.Budget
	options policy.Options
}

// exceeds reports whether an estimate is better than another by more than rounding.
func exceeds(value, other float64) bool { return value-other > noise*math.Abs(value) }

// isWorthCertifying reports whether a policy is worth certifying, by an evaluator's estimate.
func (b *incumbent) isWorthCertifying(e *evaluator, estimate float64) bool {
	const undiscountedError = 1e-4 // as a share, of an estimate at a discount just below 1
	maxError := 0.0
	if e.isApproximate() {
		if maxError = undiscountedError * math.Abs(estimate); e.model.Horizon > 0 {
			maxError = math.Inf(1)
		}
	}
	return exceeds(estimate, e.bestCertified) && estimate+maxError > b.lower
}

// certify bounds the true value of a policy, and keeps the policy if it is the best so far.
func (b *incumbent) certify(e *evaluator, table []float64, estimate float64) policy.Bounds {
	e.bestCertified = max(e.bestCertified, estimate)
	e.buildChain(e.follow(table))
	reached, _ := e.reach(table)
	if e.work.Closed() {
		return policy.Unbounded()
	}
	bounds, sweeps := b.evaluate(e.model, &e.chain.rows, reached)
	if bounds.Lower > b.lower {
		b.candidate, b.lower = candidate{e.product, slices.Clone(table), estimate}, bounds.Lower
	}
	b.cost = workOfSolve(len(e.chain.edges)+len(reached), sweeps)
	e.work.Spend(b.cost)
	return bounds
}

// evaluate solves the reached part of a chain as an MDP with one action.
func (b *incumbent) evaluate(m *envs.Model, chain *rows, reached []int32) (_ policy.Bounds, sweeps int) {
	builder, numbers := mdp.NewBuilder(m, envs.Numbered(len(reached)), 1), make([]int, len(chain.reward))
	builder.Start(envs.Certain(0).Dense(len(reached)))
	for state, arrival := range reached {
		numbers[arrival] = state
	}
	for state, arrival := range reached {
		chain.addTo(builder, state, int(arrival), func(arrival int32) int { return numbers[arrival] })
	}
	model, err := builder.Build()
	if err != nil {
		return policy.Unbounded(), 0
	}
	solution, err := mdp.EvaluateRandom(b.budget.Context(), model, b.options)
	switch {
	case err == nil:
		return solution.Bounds, solution.Iterations
	case mdp.ProvesNoFiniteValue(err):
		// The fully observed problem has shown that no policy gains for ever, so this one loses.
		return policy.Bounds{Lower: math.Inf(-1), Upper: math.Inf(-1)}, 0
	}
	return policy.Unbounded(), 0
}
