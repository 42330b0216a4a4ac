package exact

import (
	"math"
	"math/bits"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	// The share of the precision that pruning may use up.
	pruningShare = 0.8
	// With more steps than this to go, a solve that has converged stops short of the
	// horizon, and its last stage serves for the rest.
	mostStepsWorthFinishing = 1000
)

// induction is how far backward induction has come.
type induction struct {
	stages   [][][]policy.Vector
	margins  []policy.Bounds // by stage
	lost     float64         // how far the last stage may lie below the optimum
	rounded  float64         // how far it may lie above its policy's value
	residual policy.Bounds   // what the next exact update may add to any belief's value
}

// solveStages is backward induction: one update for each step of the horizon.
//
// After every update there are bounds for the whole horizon. If the update changed
// each belief's value by some amount in a range, then every later one does too, by
// that range discounted; and the policy that keeps to the last stage earns the low end.
func (s *solver) solveStages() {
	done := induction{residual: s.WithTermination(s.rewards)}
	current := s.zeroValues(s.worker)
	for steps := 1; steps <= s.Horizon && !s.Stopped(); steps++ {
		rest, scale, held := s.Horizon-steps, s.scaleOf(current), s.Held()
		if rest == 0 {
			s.finishAtRoots(done, current, scale)
		}
		next, loss := s.update(s.worker, current, s.allowance(done.lost, rest), scale)
		if next == nil || !s.Require(exportedBytes(next)) {
			return
		}
		residual := policy.Bounds{Lower: done.residual.Lower - loss - s.rounding(scale), Upper: done.residual.Upper}
		if worthMeasuring(steps, rest) {
			if measured := s.residual(current, next, scale); !s.Stopped() {
				residual = measured
			}
		}
		s.holdOnly(held - current.bytes() + next.bytes() + exportedBytes(next))
		done, current = s.advance(done, next, loss, residual, scale), next
		s.solution.Iterations++
		if s.converged() && rest > mostStepsWorthFinishing {
			return
		}
	}
}

// advance takes in one more stage, and reports the bounds that follow.
func (s *solver) advance(before induction, next valueFunction, loss float64, residual policy.Bounds, scale float64) induction {
	rounding := s.rounding(scale)
	after := induction{
		stages:   append(before.stages, export(next, 0)),
		margins:  before.margins,
		lost:     s.Discount*before.lost + loss + rounding,
		rounded:  s.Discount*before.rounded + rounding,
		residual: policy.Bounds{Lower: s.Discount*residual.Lower - rounding, Upper: s.Discount*residual.Upper + loss + rounding},
	}
	after.margins = append(after.margins, policy.Bounds{Lower: -after.rounded, Upper: after.lost})
	if len(after.stages) == s.Horizon {
		s.solution.Lower = math.Inf(-1) // the complete policy is the one to return, even if rounding puts it lower
	}
	value, margin := s.valueOfStart(s.worker, next), after.margin(s.POMDP)
	if whole := margin(s.Horizon); s.report(policy.Bounds{Lower: value + whole.Lower, Upper: value + whole.Upper}) {
		s.stages, s.margin = after.stages, margin
	}
	return after
}

// margin counts what pruning and rounding lost, and what the steps beyond the last stage may add.
func (done induction) margin(m *envs.Model) policy.Margin {
	margins, residual := done.margins, done.residual
	return func(remaining int) policy.Bounds {
		rest := remaining - len(margins)
		if rest <= 0 {
			return margins[remaining-1]
		}
		last, discounted, weight := margins[len(margins)-1], math.Pow(m.Discount, float64(rest)), m.Weight(rest)
		return policy.Bounds{Lower: discounted*last.Lower + weight*residual.Lower, Upper: discounted*last.Upper + weight*residual.Upper}
	}
}

// finishAtRoots makes the last update at the first beliefs alone, which loses
// nothing there and closes the interval. The full update, usually the costliest of all,
// then adds only the value of other first beliefs, and is dropped if it grows large.
func (s *solver) finishAtRoots(done induction, current valueFunction, scale float64) {
	if next := s.updateAtRoots(s.worker, current); next != nil {
		answered := s.advance(done, next, 0, policy.Bounds{}, scale)
		answered.margins[s.Horizon-1].Upper = math.Inf(1) // at any other first belief
	}
}

// allowance is what an update may lose, with some steps still to come. The loss of
// an early update is discounted before it reaches the start, so it gets a larger part of
// what is left, by the square root of that discounting.
func (s *solver) allowance(lost float64, rest int) float64 {
	left := pruningShare*s.options.Precision - math.Pow(s.Discount, float64(rest+1))*lost
	root := math.Sqrt(s.Discount)
	if root == 1 {
		return left / float64(rest+1)
	}
	return left * (1 - root) / (1 - math.Pow(root, float64(rest+1))) / math.Pow(root, float64(rest))
}

// worthMeasuring picks the updates whose residual is measured, about four for each
// doubling of the steps. Between them it is only carried forward.
func worthMeasuring(steps, rest int) bool {
	return rest > steps/4 && bits.Len(uint(steps))-bits.TrailingZeros(uint(steps)) <= 3
}
