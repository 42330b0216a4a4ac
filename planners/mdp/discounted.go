package mdp

import (
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// discounted is the state of a solve with no horizon, below discount 1.
type discounted struct {
	*planner
	weight        float64 // discount / (1 - discount): of all steps after the first
	largeDiameter bool
	v, next       []float64
	actions       []int32

	firstSpan, lastSpan float64       // of the first ordinary sweep, and of the one before the last
	sweepTime           time.Duration // of the last
	greedy              *greedyPolicy // speeds up the sweeps, until a solver takes over
	solver              *solver       // made when plain sweeps prove slow
	solverTooLarge      bool          // to fit in memory
	recentred           bool
	stalled             int // rounds since the values came any closer
}

// solveDiscounted alternates between an ordinary sweep, which bounds the optimum, and a
// shortcut that improves the values.
//
// With d = Tv - v, the optimum lies between Tv + weight × min d and Tv + weight ×
// max d, and the policy that the sweep chose earns the lower end (MacQueen 1966). Where
// the states mix fast, the span of d vanishes long before d does, and evaluating the greedy
// policy in part speeds that up (Puterman and Shin 1978). Elsewhere a [solver] works.
func (p *planner) solveDiscounted() {
	const workSpace = 3*8 + 2*4 // bytes a state: three vectors of values and two of actions
	if !p.startWithTrivialBounds(workSpace) {
		return
	}
	s := p.newDiscounted()
	for {
		d, finished := s.bellmanUpdate()
		if !finished {
			return
		}
		s.updateBounds(d)
		if s.done(d) && !s.recentre() {
			p.solution.StopReason = policy.Rounding
			return
		}
		if s.mixesFast(d) || !s.runSolver(d) {
			s.evaluatePartially(d)
		}
	}
}

// newDiscounted makes the first guess at the values.
func (p *planner) newDiscounted() *discounted {
	s := &discounted{
		planner: p, weight: p.model.Discount / (1 - p.model.Discount), largeDiameter: hasLargeDiameter(p.model),
		v: make([]float64, p.states), next: make([]float64, p.states), actions: make([]int32, p.states),
	}
	if p.isPolicyIteration() {
		s.runSolver(residual{})
	} else if p.fixed == nil && !s.solverFirst() {
		s.greedy = p.newGreedyPolicy(s.actions)
		s.takeBestRewards()
	}
	return s
}

// takeBestRewards is the first sweep from zero, without reading any transition.
func (s *discounted) takeBestRewards() {
	m := s.model
	s.eachState(func(from, to int) residual {
		for state := from; state < to; state++ {
			best := math.Inf(-1)
			for action := range m.Actions.Len() {
				if m.Offers(state, action) {
					best = max(best, m.Reward(state, action))
				}
			}
			s.v[state] = best
		}
		return emptyResidual
	})
}

// bellmanUpdate replaces v by Tv.
func (s *discounted) bellmanUpdate() (d residual, finished bool) {
	began := time.Now()
	if s.greedy != nil {
		d, finished = s.greedy.sweep(s.v, s.next)
	} else {
		d, finished = s.sweep(s.v, s.next, s.actions, 0)
	}
	s.v, s.next, s.sweepTime = s.next, s.v, time.Since(began)
	return d, finished
}

// updateBounds keeps whatever the last sweep proves better than the earlier ones.
func (s *discounted) updateBounds(d residual) {
	s.countSweeps(1)
	s.narrowTies(d.size)
	start := s.atStart(s.v)
	roundingError := roundoff * (1 + s.weight) * (d.size + max(-d.least, d.most))
	lower := start + s.weight*d.least - (1+s.weight)*d.tieLoss - roundingError
	upper := start + s.weight*d.most + roundingError
	shift := s.weight * (d.least + d.most) / 2
	if s.model.CanTerminate() {
		shift = 0 // it would move the terminal states too
	}
	values := s.solution.Values
	maxError := max(shift-s.weight*d.least, s.weight*d.most-shift) + roundingError
	s.stalled++
	if maxError < values.Error {
		values.Error, s.stalled = maxError, 0
		for state, value := range s.v {
			values.Stages[0][state] = value + shift
		}
	}
	// A policy that is certified at every state is worth a lower bound that is worse
	// only by rounding, for agents also act in states that the start's policy avoids.
	if lower >= s.solution.Lower || s.stalled == 0 && upper-lower <= s.options.Precision {
		copy(s.stationary, s.actions)
	} else {
		lower = s.solution.Lower
	}
	s.report(lower, min(upper, s.solution.Upper))
}

func (s *discounted) done(d residual) bool {
	const fewStalls = 3
	converged := s.weight*d.span() <= s.targetGap() && s.solution.Gap() <= s.options.Precision && s.stalled == 0
	onlyRoundingIsLeft := d.span() <= 2*roundoff*d.size || d.span() <= nearRoundoff*d.size && s.stalled >= fewStalls
	return converged || onlyRoundingIsLeft || s.stalled > mostStalledRounds(s.states)
}

// recentre gives a solve that rounding has stopped one more chance, by plain sweeps.
// Where nothing terminates, a constant can be taken out of the values without changing
// the bounds, and what is left is often far smaller and so more exact.
func (s *discounted) recentre() bool {
	if s.recentred || s.model.CanTerminate() || s.solution.Gap() <= s.options.Precision {
		return false
	}
	floats.AddConst(-(floats.Min(s.v)+floats.Max(s.v))/2, s.v)
	s.recentred, s.stalled, s.greedy = true, 0, nil
	return true
}

// mixesFast reports whether the span has kept up with a steady rate so far. At a
// slower one, a solver repays the cost of making it; sooner if the diameter is large,
// where it does best.
func (s *discounted) mixesFast(d residual) bool {
	if s.firstSpan == 0 {
		s.firstSpan = d.span()
	}
	rate, allowance := 0.97, 30.0
	if s.largeDiameter {
		rate, allowance = 0.9, 1
	}
	return s.solver == nil && !s.solverFirst() && d.span() <= allowance*s.firstSpan*math.Pow(rate, float64(s.solution.Iterations-1))
}

// solverFirst reports whether plain sweeps are not worth a try. Where a model of large
// diameter has an end, the span can shrink no faster than value spreads from it.
func (s *discounted) solverFirst() bool {
	return s.isPolicyIteration() || s.largeDiameter && s.model.CanTerminate()
}

// evaluatePartially sweeps with the greedy policy for as long as that is likely to pay: the more the
// last round gained, the nearer the policy is to its final form.
func (s *discounted) evaluatePartially(d residual) {
	const leastGain, mostSweeps = 0.2, 30
	if s.greedy == nil {
		return
	}
	gain := leastGain
	if s.lastSpan > 0 {
		gain = min(gain, math.Pow(d.span()/s.lastSpan, 1.5))
	}
	s.lastSpan = d.span()
	target := max(gain*d.span(), s.targetGap()/s.weight/2)
	for sweeps := 0; d.span() > target && sweeps < mostSweeps; sweeps++ {
		var finished bool
		if d, finished = s.greedy.evaluate(s.v, s.next); !finished {
			return
		}
		s.v, s.next = s.next, s.v
		s.countSweeps(1)
	}
}

// runSolver hands the values to the solver, and reports false if that cannot be had.
func (s *discounted) runSolver(d residual) bool {
	// Stop in time to certify what was reached, and go on with plain sweeps.
	budget := s.budget.EndingEarly(2 * s.sweepTime)
	if budget.Exhausted() || s.recentred || s.solver == nil && !s.startSolver(budget, d) {
		return false
	}
	tolerance := max(s.targetGap()/s.weight/float64(4+s.stalled*s.stalled), roundoff*d.size/2)
	s.solver.improve(budget, s.v, 0, min(tolerance, s.targetGap()))
	return true
}

func (s *discounted) startSolver(budget *compute.Budget, d residual) bool {
	s.solverTooLarge = s.solverTooLarge || s.reserveSystem() != nil
	if s.solverTooLarge {
		return false
	}
	equations := compile(budget, s.model, s.fixed, !s.isPolicyIteration())
	if equations == nil {
		return false
	}
	s.solver = s.newSolver(budget, equations, nil)
	if s.solver == nil {
		return false
	}
	s.greedy = nil
	// From below, no action is drawn to a state merely because it has not been swept yet.
	for state := range s.v {
		s.v[state] += s.weight * d.least
	}
	if s.isPolicyIteration() {
		s.solver.evaluated = func(v []float64) {
			for state, row := range s.solver.rows {
				s.actions[state] = equations.origin[row] % int32(s.model.Actions.Len())
			}
			s.solution.Iterations++
			s.trace(v, s.actions)
		}
	}
	return true
}
