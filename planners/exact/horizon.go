package exact

import (
	"math"
	"math/bits"

	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	// The share of the precision that pruning may use up.
	pruningShare = 0.8
	// With more steps than this to go, a solve that has converged stops short of the
	// horizon, and its last stage serves for the rest.
	mostStepsWorthFinishing = 1000
)

// solveStages is backward induction: one update for each step of the horizon.
//
// After every update there are bounds for the whole horizon. If the update changed
// each belief's value by some amount in a range, then every later one does too, by
// that range discounted; and the policy that keeps to the last stage earns the low end.
func (s *solver) solveStages() {
	var stages [][][]policy.Vector
	var lost, rounded float64 // how far the stage in hand may lie below the optimum, and above its policy's value
	least, most := s.RewardRange()
	change := s.withEndings(policy.Bounds{Lower: least, Upper: most})
	current := s.zeroStage(s.worker)
	for steps := 1; steps <= s.Horizon && !s.stopped(); steps++ {
		rest, scale, held := s.Horizon-steps, s.scaleOf(current), s.held.Load()
		next, loss := s.update(s.worker, current, s.allowance(lost, rest), scale)
		if next == nil || !s.reserve(exportedBytes(next)) {
			return
		}
		rounding := s.rounding(scale)
		loss += rounding
		lost, rounded, change.Lower = s.Discount*lost+loss, s.Discount*rounded+rounding, change.Lower-loss
		if worthMeasuring(steps, rest) {
			if measured := s.measureChange(current, next, scale); !s.stopped() {
				change = measured
			}
		}
		s.held.Store(held - current.bytes() + next.bytes() + exportedBytes(next))
		stages, current = append(stages, export(next, 0)), next
		s.solution.Iterations++

		change = policy.Bounds{Lower: s.Discount*change.Lower - rounding, Upper: s.Discount*change.Upper + loss}
		value, fade, weight := s.valueOfStart(s.worker, next), math.Pow(s.Discount, float64(rest)), 0.0
		if rest > 0 {
			weight = s.Weight(rest)
		} else {
			s.solution.Lower = math.Inf(-1) // the complete policy is the one to return, even by a hair's loss
		}
		if s.report(policy.Bounds{
			Lower: value - fade*rounded + weight*change.Lower,
			Upper: value + fade*lost + weight*change.Upper,
		}) {
			s.stages = stages
		}
		if s.converged() && rest > mostStepsWorthFinishing {
			return
		}
	}
}

// allowance is what an update may lose, with some steps still to come. The loss of
// an early update fades before it reaches the start, so it gets a larger part of
// what is left, by the square root of that fading.
func (s *solver) allowance(lost float64, rest int) float64 {
	left := pruningShare*s.options.Precision - math.Pow(s.Discount, float64(rest+1))*lost
	root := math.Sqrt(s.Discount)
	if root == 1 {
		return left / float64(rest+1)
	}
	return left * (1 - root) / (1 - math.Pow(root, float64(rest+1))) / math.Pow(root, float64(rest))
}

// worthMeasuring picks the updates whose change is measured, about four for each
// doubling of the steps. Between them it is only carried forward.
func worthMeasuring(steps, rest int) bool {
	return rest > steps/4 && bits.Len(uint(steps))-bits.TrailingZeros(uint(steps)) <= 3
}
