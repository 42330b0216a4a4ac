package mdp

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// undiscounted is the state of a solve with no horizon at discount 1.
type undiscounted struct {
	*planner
	reduced *reduction
	solver  *solver

	// By node: rows earns at least lower, and no policy earns more than upper.
	lower, upper []float64
	rows         []int32
	greedy       []int32 // what the last check chose
	byState      []float64
}

// solveUndiscounted solves a shortest-path problem, where a small change between
// sweeps proves nothing. What does prove something is a change of one sign: if Tv > v
// everywhere, the greedy policy exits for sure and earns at least v, and if Tv < v, no
// policy earns more than v.
//
// To get such values it solves the problem twice, with a small toll taken from every
// step and with the same amount added. They differ by about twice the toll times the
// length of an episode, so the toll shrinks until they meet the precision. The toll
// also settles ties in favour of the action that ends the episode sooner.
func (p *planner) solveUndiscounted() error {
	reduced, err := p.reduce()
	if err != nil {
		return err
	}
	s := &undiscounted{
		planner: p, reduced: reduced, lower: reduced.floor(), upper: slices.Repeat([]float64{reduced.ceiling()}, p.states),
		rows: slices.Clone(reduced.safe), greedy: make([]int32, p.states), byState: make([]float64, p.states),
	}
	s.reportBounds()
	if s.solver = p.newSolver(p.clock, reduced.system, reduced.safe); s.solver != nil {
		s.closeBounds()
	}
	s.finish()
	return nil
}

func (s *undiscounted) closeBounds() {
	const firstGuessAtSteps = 2048
	below, above := s.firstGuess(), make([]float64, s.states)
	for toll := s.aim() / firstGuessAtSteps; ; {
		s.settle(below, -toll)
		s.solver.evaluated = nil
		copy(above, below)
		used, settled := s.settle(above, toll)
		if s.stopped() {
			return
		}
		widest := s.widest()
		if widest <= s.aim() || used > toll || used < s.aim()*roundoff*roundoff {
			s.solution.StopReason = policy.Rounding
			return
		}
		if shrink := s.aim() / widest / 2; settled {
			toll *= max(shrink, 1e-6)
		} else {
			toll /= 1024 // the bonus made some cycle gain
		}
	}
}

// firstGuess starts from below, where no action is drawn to a node merely because it
// has not been swept yet. Policy iteration starts from the policy that exits for sure.
func (s *undiscounted) firstGuess() []float64 {
	v, r := slices.Clone(s.lower), s.reduced
	deepest := float64(len(s.solver.order.layers))
	likely := -4 * deepest * largest(r.reward)
	for node := range v {
		v[node] = max(v[node], likely)
	}
	if s.howard() {
		s.solver.rows = slices.Clone(r.safe)
		s.solver.evaluated = func(v []float64) {
			s.solution.Iterations++
			if s.solution.Trace != nil {
				s.trace(r.expandValues(v, s.byState), r.expandRows(s.solver.rows, s.firstActions(), s.model.Actions.Len()))
			}
		}
		if s.solver.evaluate(s.clock, v, 0, s.aim()) {
			s.solver.evaluated(v)
		}
	}
	return v
}

// settle solves the problem with a bonus on every step, certifying as it goes. It
// returns the bonus's size, which it raises if rounding would drown it.
func (s *undiscounted) settle(v []float64, bonus float64) (used float64, settled bool) {
	// Staying for ever must lose a tie with ending the episode, however many steps that takes.
	s.reduced.priceStaying(min(0, math.Copysign(min(s.options.Precision, policy.DefaultPrecision)/8, bonus)))
	defer s.reduced.priceStaying(0)
	usable := func(size float64) float64 { return max(math.Abs(bonus), 16*roundoff*size) }
	size, nearest := s.largestOf(v), math.Inf(1)
	for idle, improper := 0, 0; idle <= s.patience() && improper < 3; idle++ {
		used = usable(size)
		swept := s.solver.swept
		s.solver.improve(s.clock, v, math.Copysign(used, bonus), used/8)
		s.countSweeps((s.solver.swept - swept) / s.states)
		d, finished := s.check(v, bonus > 0, used/8)
		if !finished {
			break
		}
		size = d.size
		// At the solution, a sweep without the bonus takes it back at every node.
		off := max(math.Abs(d.least+math.Copysign(used, bonus)), math.Abs(d.most+math.Copysign(used, bonus)))
		if off <= used/2 && used <= 1.5*usable(size) && used >= 0.75*usable(size) {
			return used, true
		}
		if off < nearest {
			nearest, idle = off, 0
		} else if off <= 1000*roundoff*size {
			idle += s.patience() / 4
		}
		if s.solver.improper && bonus > 0 {
			improper++
		}
	}
	return used, false
}

// check makes an ordinary sweep, and keeps the values as a bound if it proves them one.
func (s *undiscounted) check(v []float64, above bool, tieMargin float64) (change, bool) {
	r := s.reduced
	d, finished := s.sweepChunks(newChunks(s.states, len(r.target)), noChange, func(from, to int) change {
		d := noChange
		for node := int32(from); node < int32(to); node++ {
			row, best := r.bestRow(node, v, tieMargin)
			if s.greedy[node] = row; row != none {
				d.add(v[node], best)
			}
		}
		return d
	})
	if !finished {
		return d, false
	}
	s.countSweeps(1)
	switch noise := 2 * roundoff * d.size; {
	case !above && d.least-tieMargin > noise && s.meanAtStart(v) >= s.solution.Lower-s.options.Precision/4:
		copy(s.lower, v)
		copy(s.rows, s.greedy)
	case above && d.most < -noise:
		for node, value := range v {
			s.upper[node] = min(s.upper[node], value)
		}
	default:
		return d, true
	}
	s.reportBounds()
	return d, true
}

func (s *undiscounted) meanAtStart(v []float64) float64 {
	return s.atStart(s.reduced.expandValues(v, s.byState))
}

func (s *undiscounted) reportBounds() { s.report(s.meanAtStart(s.lower), s.meanAtStart(s.upper)) }

// widest is the largest gap between the bounds of any node.
func (s *undiscounted) widest() (gap float64) {
	for _, node := range s.reduced.toExit.order {
		gap = max(gap, s.upper[node]-s.lower[node])
	}
	return gap
}

func (s *undiscounted) largestOf(v []float64) (size float64) {
	for _, node := range s.reduced.toExit.order {
		size = max(size, math.Abs(v[node]))
	}
	return size
}

// finish takes the toll out of the values, so that a total of -13 reads as -13.
func (s *undiscounted) finish() {
	r, v := s.reduced, slices.Clone(s.lower)
	if s.solution.StopReason == policy.Rounding {
		s.solver.improve(s.clock, v, 0, max(s.aim()/1024, roundoff*s.largestOf(v)))
		for node := range v {
			v[node] = min(max(v[node], s.lower[node]), s.upper[node])
		}
	}
	s.solution.Values = policy.NewValues(s.model, [][]float64{r.expandValues(v, s.byState)}, 0, s.widest())
	s.solution.Policy = &policy.Table{Stages: [][]int32{r.expandRows(s.rows, s.firstActions(), s.model.Actions.Len())}}
}
