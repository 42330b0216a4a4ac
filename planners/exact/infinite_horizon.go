package exact

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	// While the values still move, an update may lose this share of their last residual.
	coarseShare = 0.05
	// A controller is evaluated until a sweep moves it by this share of that residual, or less.
	evaluationShare = 1e-3
	// The error allowed to the evaluation of a controller, as a share of the finest tolerance.
	finestEvaluation = 1e-3
	// An update is idle unless it narrows the interval by this share of what value iteration must.
	leastProgress = 0.25
	// At the finest tolerance, this many idle updates end a solve.
	mostIdleUpdates = 30
)

// solveInfiniteHorizon is value iteration, with each update followed by an evaluation of its
// vectors as a controller, which saves most of the updates.
func (s *solver) solveInfiniteHorizon() {
	pruning, current := s.newSchedule(), s.zeroValues(s.worker)
	for !s.Stopped() {
		scale, held := s.scaleOf(current), s.Held()-current.bytes()
		next, loss := s.update(s.worker, current, pruning.toleranceAt(scale), scale)
		if next == nil {
			return
		}
		residual := s.residual(current, next, scale)
		if !s.Require(exportedBytes(next)) {
			return
		}
		s.solution.Iterations++
		bounds, shift := s.boundOptimum(next, residual, loss, scale)
		c := s.newController(s.worker, current, next)
		if bounds.Gap() <= s.options.Precision {
			s.offerController(c, next, pruning.finest)
			return
		}
		if stalled := pruning.tighten(bounds, residual, scale); stalled {
			return
		}
		// The first shift puts the values below the optimum, where a controller can
		// improve on them. They stay there, so later ones need only ever raise them.
		if shift > 0 || s.solution.Iterations == 1 {
			next.shift(shift)
		}
		current = s.improve(c, next, pruning.evaluationError(residual, scale), pruning.tolerance, scale)
		if !s.Stopped() {
			s.holdOnly(held + current.bytes())
		}
	}
}

// boundOptimum reports the bounds that an update proves, and keeps its vectors if they are
// the best so far. Acting on them earns their values plus the shift.
//
// The bounds rest on the last update alone, whatever went into it. If it changed
// each belief's value by some amount in a range, the optimum lies within that range
// times discount / (1 - discount) of it.
func (s *solver) boundOptimum(next valueFunction, residual policy.Bounds, loss, scale float64) (bounds policy.Bounds, shift float64) {
	tail, weight, rounding := s.ReturnBeyond(s.rewards, s.Horizon), s.Weight(0), s.rounding(scale)
	value, shift := s.valueOfStart(s.worker, next), (s.Discount*residual.Lower-rounding)*weight
	upperShift := (s.Discount*residual.Upper + loss + rounding) * weight
	bounds = policy.Bounds{Lower: value + shift - tail.Upper, Upper: value + upperShift - tail.Lower}
	if bounds.Gap() <= s.options.Precision {
		s.solution.Lower = math.Inf(-1) // this policy is good at every belief, not only at the start
	}
	if s.report(bounds) {
		s.stages, s.margin = [][][]policy.Vector{export(next, shift)}, infiniteHorizonMargin(s.POMDP, s.rewards, upperShift-shift)
	}
	return bounds, shift
}

// schedule lowers the pruning tolerance as the values settle.
type schedule struct {
	tolerance, finest float64
	contraction       float64 // by which an update that is not idle multiplies the gap, at most
	narrowest         float64
	idle              int
}

func (s *solver) newSchedule() *schedule {
	// A loss widens the interval three times: itself, and at both ends of the residual. A fourth share is for the residual.
	const shares = 4
	weight := s.Weight(0)
	return &schedule{
		tolerance: math.Inf(1), finest: (s.options.Precision - s.ReturnBeyond(s.rewards, s.Horizon).Gap()) / weight / shares,
		contraction: 1 - leastProgress/weight, narrowest: math.Inf(1),
	}
}

func (p *schedule) toleranceAt(scale float64) float64 {
	p.tolerance = min(p.tolerance, coarseShare*scale)
	return p.tolerance
}

func (p *schedule) tighten(bounds, residual policy.Bounds, scale float64) (stalled bool) {
	p.idle++
	if bounds.Gap() < p.narrowest*p.contraction {
		p.narrowest, p.idle = bounds.Gap(), 0
	}
	p.tolerance = min(p.tolerance, max(coarseShare*residual.Gap(), p.finest))
	stalled = p.idle > mostIdleUpdates && p.tolerance <= toleranceFloor*scale
	if p.idle > 1 {
		p.tolerance /= 2
	}
	return stalled
}

func (p *schedule) evaluationError(residual policy.Bounds, scale float64) float64 {
	return max(min(evaluationShare, residual.Gap()/scale)*residual.Gap(), finestEvaluation*p.finest, toleranceFloor*scale)
}

// infiniteHorizonMargin is for vectors that lie at most some way below the infinite-horizon optimum.
func infiniteHorizonMargin(m *envs.Model, rewards policy.Bounds, shortfall float64) policy.Margin {
	return func(remaining int) policy.Bounds {
		tail := m.ReturnBeyond(rewards, remaining)
		return policy.Bounds{Lower: -tail.Upper, Upper: shortfall - tail.Lower}
	}
}

// improve returns the better of a value function and of what its controller earns.
func (s *solver) improve(c controller, values valueFunction, spread, tolerance, scale float64) valueFunction {
	earned, improved := c.evaluate(s.worker, values, spread), make(valueFunction, len(values))
	s.each(len(earned), func(w *worker, i int) {
		zero := zeroSet(values[i].width)
		improved[i], _ = w.prune([]crossSum{{earned[i], zero}, {values[i], zero}}, nil, tolerance/4, scale)
	})
	return improved
}

// offerController adds the controller to the policy if it earns as much, to within the precision.
func (s *solver) offerController(c controller, values valueFunction, spread float64) {
	nodes := 0
	for _, block := range values {
		nodes += block.len()
	}
	if s.Horizon > 0 || !s.Require(8*int64(nodes+s.Actions.Len())*int64(s.Observations.Len())) {
		return
	}
	earned := c.evaluate(s.worker, values, spread)
	if earned != nil && s.valueOfStart(s.worker, earned) >= s.solution.Lower-s.options.Precision {
		s.controller = c.export()
	}
}
