package mdp

import (
	"math"

	"github.com/beliefgym/beliefgym/planners/compute"
)

// verifier checks whether a residual, given its rounding error, proves a bound.
type verifier func(d residual, roundingError float64)

// solvePerturbed solves an undiscounted system with a bonus on every step, which may be
// negative. It passes the residual of the unperturbed system to verify after each round. Once
// it has converged, that residual has the opposite sign to the bonus at every node.
//
// It returns the bonus's size, which it raises if rounding would hide it.
func (s *solver) solvePerturbed(budget *compute.Budget, v []float64, bonus float64, verify verifier) (used float64, converged bool) {
	const mostImproper = 3 // such greedy policies mean that some cycle gains
	usable := func(size float64) float64 { return max(math.Abs(bonus), 16*roundoff*size) }
	size, nearest, mostStalled := s.maxNorm(v), math.Inf(1), mostStalledRounds(s.nodes())
	for stalled, improper := 0, 0; stalled <= mostStalled && improper < mostImproper; stalled++ {
		used = usable(size)
		added := math.Copysign(used, bonus)
		s.improve(budget, v, added, used/8)
		d, finished := s.measureResidual(budget, v, used/8)
		if !finished {
			break
		}
		size = max(d.size, s.maxNorm(v))
		verify(d, 2*roundoff*size)
		switch off := max(math.Abs(d.least+added), math.Abs(d.most+added)); {
		case off <= used/2 && math.Abs(used-usable(size)) <= used/4:
			return used, true
		case off < nearest:
			nearest, stalled = off, 0
		case off <= nearRoundoff*size:
			stalled += mostStalled / 4
		}
		if s.improper && (bonus > 0 || s.mayGain) {
			improper++
		}
	}
	return used, false
}

// measureResidual makes an ordinary sweep, and keeps only its residual and its choices.
func (s *solver) measureResidual(budget *compute.Budget, v []float64, tieMargin float64) (residual, bool) {
	s.planner.countSweeps(1)
	tied := emptyResidual
	tied.tieLoss = tieMargin
	return newChunks(s.nodes(), len(s.target)).sweep(budget, tied, func(from, to int) residual {
		d := emptyResidual
		for node := int32(from); node < int32(to); node++ {
			row, best := s.bestRow(node, v, tieMargin)
			s.chosen[node] = row
			if row != none {
				d.add(v[node], best)
			}
		}
		return d
	})
}

// maxNorm is the largest magnitude among the values of the nodes that take part.
func (s *system) maxNorm(v []float64) (size float64) {
	for node := range int32(s.nodes()) {
		if value := math.Abs(v[node]); value > size && s.hasRows(node) {
			size = value
		}
	}
	return size
}
