package finitememory

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const mostImprovements = 20 // rounds of policy iteration in one box

// relaxation bounds every policy in a box by an agent that also sees the state, and may take
// other chances within the box in each state: an MDP with interval probabilities.
type relaxation struct {
	*evaluator
	box     *box
	budget  *compute.Budget
	options policy.Options // of the solve
	credit  int            // at discount 1: cycles are analysed while it is positive
	values  []float64      // by arrival
}

// bound bounds the box, given the values of a box that holds it, and sets the relaxation's own.
// It may stop at a bound that is low enough. Otherwise the box's best rule is ready to be visited.
func (r *relaxation) bound(outer []float64, enough float64) float64 {
	copy(r.values, outer)
	switch {
	case r.stages != nil:
		return r.estimate(r.box.best)
	case r.model.Horizon > 0:
		bound := r.induceBackward()
		r.estimate(r.box.best)
		return bound
	case r.model.Discount == 1:
		return r.boundTotal(enough)
	}
	defer copy(r.values, r.chain.values)
	return r.iteratePolicies(r.model.Discount, enough)
}

// negligible is an error of one bound that leaves most of the precision to the others.
func (r *relaxation) negligible() float64 { return r.options.Precision / 8 }

// step backs up the values, and returns the range of their changes.
func (r *relaxation) step() policy.Bounds {
	r.backUp(r.box.best, r.values, r.spare)
	r.values, r.spare = r.spare, r.values
	floats.SubTo(r.spare, r.values, r.spare)
	return policy.Bounds{Lower: floats.Min(r.spare), Upper: floats.Max(r.spare)}
}

// induceBackward follows a long horizon. The changes of each step lie within the discounted range
// of those before (MacQueen 1966), so it stops once that range is narrow.
func (r *relaxation) induceBackward() float64 {
	clear(r.values)
	for left := r.model.Horizon - 1; left > 0; left-- {
		rest := r.model.WithTermination(r.step()).Scale(r.model.Discount * r.model.Weight(left))
		if rest.Gap() <= r.negligible() || r.work.Closed() {
			return roundUp(r.values[0] + roundUp(rest.Upper))
		}
	}
	r.step()
	return r.values[0]
}

// iteratePolicies is policy iteration in the chain. Its bound comes from the Bellman residual
// of the values, however they were found.
func (r *relaxation) iteratePolicies(discount, enough float64) float64 {
	c, bound := &r.chain, math.Inf(1)
	copy(c.values, r.values)
	for round := 0; ; round++ {
		r.lookAhead(c.values, discount)
		r.buildChain(r.box.best)
		rise, first := 0.0, c.reward[0]+discount*c.expectation(0, c.values)
		for arrival, value := range c.values {
			if change := roundUp(c.reward[arrival]+discount*c.expectation(arrival, c.values)) - value; change > rise {
				rise = change
			}
		}
		maxError := rise * discount / (1 - discount)
		bound = min(bound, roundUp(first+maxError))
		isTight := maxError <= max(r.negligible(), (first-enough)/100)
		if bound <= enough || round > 0 && isTight || round == mostImprovements || r.work.Closed() {
			return bound
		}
		c.solveVisits()
		c.solveValues(fineValues)
	}
}
