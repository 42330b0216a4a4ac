package mdp

import (
	"slices"

	"github.com/beliefgym/beliefgym/planners/policy"
)

// undiscounted is the state of a solve with no horizon at discount 1.
type undiscounted struct {
	*planner
	reduced       *reduction
	solver        *solver
	aggregated    bool // an aggregated system has been made, and has its memory
	noAggregation bool // no more are to be made

	// By node: rows earns at least lower, and no policy earns more than upper.
	lower, upper []float64
	rows         []int32
	byState      []float64 // work space
}

// solveUndiscounted solves a shortest-path problem, where a small residual proves nothing.
// One of a single sign does: if Tv > v everywhere, the greedy policy exits for sure and
// earns at least v, and if Tv < v, no policy earns more than v.
//
// To get such values it solves the problem twice, with a small cost on every step and
// with a bonus of the same size. They differ by about twice that cost times the length of
// an episode, so the cost shrinks until they meet the precision. The cost also breaks ties
// in favour of the action that ends the episode sooner.
func (p *planner) solveUndiscounted() error {
	reduced, err := p.reduce()
	if err != nil {
		return err
	}
	s := &undiscounted{
		planner: p, reduced: reduced, lower: reduced.initialLower(), upper: slices.Repeat([]float64{reduced.initialUpper()}, p.states),
		rows: slices.Clone(reduced.proper), byState: make([]float64, p.states),
	}
	s.reportBounds()
	s.solver = p.newSolver(p.budget, reduced.system, reduced.proper)
	if s.solver != nil {
		s.closeBounds()
	}
	s.finish()
	return nil
}

func (s *undiscounted) closeBounds() {
	const (
		guessedSteps = 2048 // of an episode, for the first cost
		deepestCut   = 1e-6 // of the cost in one round, since a gap may be infinite
		blindCut     = 1024 // where the gap tells nothing
	)
	below, above := s.firstGuess(), make([]float64, s.states)
	s.noAggregation = s.fixed != nil || s.model.Actions.Len() == 1 // drawing an episode out takes a choice
	for stepCost := s.targetGap() / guessedSteps; !s.budget.Exhausted(); {
		used, converged := s.improveLower(below, stepCost)
		if s.widestGap() > s.targetGap() && !s.budget.Exhausted() {
			copy(above, below)
			converged = s.improveUpper(s.aggregate(below, used), above, stepCost)
		}
		finest := used > stepCost || stepCost < s.targetGap()*roundoff*roundoff
		switch gap := s.widestGap(); {
		case s.budget.Exhausted():
		case finest && gap > s.options.Precision && s.aggregated && !s.noAggregation:
			s.noAggregation = true // aggregation raised the upper bound too far
		case finest || gap <= s.targetGap():
			s.solution.StopReason = policy.Rounding
			return
		case converged:
			stepCost *= max(s.targetGap()/gap/2, deepestCut)
		default:
			stepCost /= blindCut // as a bonus, it made some cycle gain
		}
	}
}

// firstGuess starts from below, where no action is drawn to a node merely because it
// has not been swept yet. Policy iteration starts from the policy that exits for sure.
func (s *undiscounted) firstGuess() []float64 {
	v, r := slices.Clone(s.lower), s.reduced
	likely := -4 * float64(len(s.solver.order.layers)) * largest(r.reward)
	for node := range v {
		v[node] = max(v[node], likely)
	}
	if s.isPolicyIteration() {
		s.solver.rows = slices.Clone(r.proper)
		s.solver.evaluated = func(v []float64) {
			s.solution.Iterations++
			if s.solution.Trace != nil {
				s.trace(r.expandValues(v, s.byState), s.actionsOf(s.solver.rows))
			}
		}
		if s.solver.evaluate(s.budget, v, 0, s.targetGap()) {
			s.solver.evaluated(v)
		}
	}
	return v
}

// improveLower solves the problem with a cost on every step, and returns the cost that it used.
func (s *undiscounted) improveLower(v []float64, stepCost float64) (used float64, converged bool) {
	// Staying for ever must lose a tie with ending the episode, however many steps that takes.
	s.reduced.setStayReward(-min(s.options.Precision, policy.DefaultPrecision) / 8)
	used, converged = s.solver.solvePerturbed(s.budget, v, -stepCost, func(d residual, roundingError float64) {
		if d.least-d.tieLoss > roundingError && s.meanAtStart(v) >= s.solution.Lower-s.options.Precision/4 {
			copy(s.lower, v)
			copy(s.rows, s.solver.chosen)
			s.reportBounds()
		}
	})
	s.reduced.setStayReward(0)
	s.solver.evaluated = nil // the rounds that are still to come only verify
	return used, converged
}

// improveUpper solves a relaxation with a bonus.
func (s *undiscounted) improveUpper(relaxed relaxation, v []float64, bonus float64) (converged bool) {
	_, converged = relaxed.solvePerturbed(s.budget, v, bonus, func(d residual, roundingError float64) {
		if d.most < -roundingError {
			for node, representative := range relaxed.node {
				s.upper[node] = min(s.upper[node], v[representative])
			}
			s.reportBounds()
		}
	})
	return converged
}

func (s *undiscounted) meanAtStart(v []float64) float64 {
	return s.atStart(s.reduced.expandValues(v, s.byState))
}

func (s *undiscounted) reportBounds() {
	s.report(policy.OrInfinite(s.meanAtStart(s.lower)), policy.OrInfinite(s.meanAtStart(s.upper)))
}

func (s *undiscounted) actionsOf(rows []int32) []int32 {
	return s.reduced.expandRows(rows, s.firstActions(), s.model.Actions.Len())
}

// widestGap is the largest gap between the bounds of any node.
func (s *undiscounted) widestGap() (gap float64) {
	for node := range int32(s.states) {
		if width := s.upper[node] - s.lower[node]; width > gap && s.reduced.hasRows(node) {
			gap = width
		}
	}
	return gap
}

// finish takes the step cost out of the values, so that a total of -13 reads as -13.
func (s *undiscounted) finish() {
	v := s.lower
	if s.solution.StopReason == policy.Rounding {
		v = slices.Clone(v)
		s.solver.gaussSeidel(s.budget, v, 0, max(s.targetGap()/1024, roundoff*s.solver.maxNorm(v)))
		for node := range v {
			v[node] = min(max(v[node], s.lower[node]), s.upper[node])
		}
	}
	s.solution.Values = policy.NewValues(s.model, [][]float64{s.reduced.expandValues(v, s.byState)}, 0, policy.OrInfinite(s.widestGap()))
	s.solution.Policy = &policy.Table{Stages: [][]int32{s.actionsOf(s.rows)}}
}
