package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/momdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// roundingPerStep is the most that one backup can be off, as a share of the value.
const roundingPerStep = 1e-15

// problem is what both sides of a search know. Only bounds and longestTrial change, between rounds.
type problem struct {
	*momdp.Model
	budget        *compute.Budget
	actions       int
	precision     float64
	memory        int // bytes that the search may keep alive
	blind         blindBounds
	constants     []constantPolicy // further policies to start from
	fullyObserved *policy.Solution
	bounds        policy.Bounds
	longestTrial  float64  // noted only with an indefinite horizon
	infinite      *problem // with a long horizon: an infinite-horizon problem that is much like this one
}

// Vectors get a third of the memory, as far fewer of them than of points are worth keeping.
func (p *problem) vectorMemory() int { return p.memory / 3 }

func (p *problem) pointMemory() int { return p.memory - p.vectorMemory() }

// gap is the width that is left to close, which sets every tolerance.
func (p *problem) gap() float64 { return max(p.bounds.Gap(), p.precision) }

// effectiveHorizon is about how many steps count toward the value.
func (p *problem) effectiveHorizon() float64 { return max(effectiveHorizon(p.POMDP), p.longestTrial) }

func effectiveHorizon(m *envs.Model) float64 {
	const usualSteps = 100
	if m.HasIndefiniteHorizon() {
		return usualSteps
	}
	return m.Weight(m.Horizon)
}

// toFixedPoint is [momdp.Model.ToFixedPoint]. At discount 1 no residual bounds the sweeps to come,
// so the lower end is 0, as holds for sweeps from below, and the upper end is a guess at their size.
func (p *problem) toFixedPoint(residual policy.Bounds) policy.Bounds {
	if p.HasIndefiniteHorizon() {
		return policy.Bounds{Upper: max(-residual.Lower, residual.Upper, 0) * p.effectiveHorizon()}
	}
	return p.ToFixedPoint(residual)
}

// rounding is how much adding floats may have moved either bound.
func (p *problem) rounding() float64 {
	return roundingPerStep * p.effectiveHorizon() * max(math.Abs(p.bounds.Lower), math.Abs(p.bounds.Upper))
}

// provenBounds widens the bounds by their rounding.
func (p *problem) provenBounds() policy.Bounds {
	return policy.Bounds{
		Lower: min(p.bounds.Lower, p.bounds.Upper) - p.rounding(),
		Upper: max(p.bounds.Lower, p.bounds.Upper) + p.rounding(),
	}
}
