package exact

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Name is the planner's name in solutions.
const Name = "incremental-pruning"

// Once the interval has closed, updates add only the value of other first beliefs
// than the model's. A set of this many vectors then ends the solve.
const mostVectorsForOtherStarts = 10_000

var errEnoughVectors = errors.New("the solve has converged, and has enough vectors")

// Solve finds a [policy.Vectors] within the options' precision of the optimum.
// What pruning and rounding can lose counts toward the interval, and a solve that
// runs out of time or memory returns the bounds of its last complete update.
//
// In an MDP every belief is a single state, where pruning keeps the best action.
// That is value iteration, so an MDP goes to [mdp.Solve].
func Solve(ctx context.Context, m *envs.Model, o policy.Options) (_ *policy.Solution, err error) {
	defer compute.Recover(&err)
	if m.IsMDP() {
		return mdp.Solve(ctx, m, o)
	}
	if err := m.CheckDiscounted(Name); err != nil {
		return nil, err
	}
	began := time.Now()
	o = o.WithDefaults()
	s := &solver{
		worker: startWorkers(ctx, o), options: o,
		solution: policy.Solution{Planner: Name},
	}
	defer s.Finish()
	s.startBlind(m)
	s.capByFullyObserved(s.Context(), m)
	s.problem = newProblem(s.worker, m)
	if s.problem != nil {
		if m.Horizon == 0 || m.ReturnBeyond(s.rewards, m.Horizon).Gap() <= o.Precision/10 {
			s.solveInfiniteHorizon()
		} else {
			s.solveStages()
		}
	}
	return s.finish(began), nil
}

// solver is the state of one solve.
type solver struct {
	*problem
	*worker
	options  policy.Options
	solution policy.Solution

	stages     [][][]policy.Vector // of the policy that earns the lower bound, once there are any
	margin     policy.Margin       // around those stages
	controller *policy.Controller
}

// startBlind gives the answer for a solve that completes no update.
func (s *solver) startBlind(m *envs.Model) {
	s.solution.Bounds = m.ReturnBounds(m.Horizon)
	values := slices.Repeat([]float64{s.solution.Lower}, m.States.Len())
	s.solution.Policy = policy.NewDenseVectors(len(values), [][]policy.Vector{{{Values: values}}})
	s.options.Progress(s.solution.Bounds)
}

// capByFullyObserved spends a little of the time on the optimum of an agent that sees the
// state. That is the better upper bound for a solve that is cut short early.
func (s *solver) capByFullyObserved(ctx context.Context, m *envs.Model) {
	const timeShare = 10
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/timeShare)
		defer cancel()
	}
	o := policy.Options{Precision: s.options.Precision, Memory: s.options.Memory, Workers: s.options.Workers}
	if fullyObserved, err := mdp.Solve(ctx, m, o); err == nil {
		s.report(policy.Bounds{Lower: s.solution.Lower, Upper: fullyObserved.Upper})
	}
}

func (s *solver) converged() bool { return s.solution.Gap() <= s.options.Precision }

// report narrows the interval, and says whether the lower bound is the best so far.
func (s *solver) report(bounds policy.Bounds) (best bool) {
	best = bounds.Lower >= s.solution.Lower
	s.solution.Bounds = s.solution.Intersect(bounds)
	if s.converged() {
		s.mostKept = mostVectorsForOtherStarts
	}
	s.options.Progress(s.solution.Bounds)
	return best
}

// rounding bounds the error of the arithmetic in one update.
func (s *solver) rounding(scale float64) float64 { return float64(s.terms+8) * 0x1p-53 * scale }

// export copies a value function in the form that policies have, with a constant added.
func export(values valueFunction, shift float64) [][]policy.Vector {
	exported := make([][]policy.Vector, len(values))
	for i, s := range values {
		numbers := slices.Clone(s.values)
		for j := range numbers {
			numbers[j] += shift
		}
		exported[i] = make([]policy.Vector, s.len())
		for j, tree := range s.trees {
			exported[i][j] = policy.Vector{Action: tree.action, Values: numbers[j*s.width : (j+1)*s.width : (j+1)*s.width]}
		}
	}
	return exported
}

// exportedBytes is the memory of an exported value function.
func exportedBytes(values valueFunction) (total int64) {
	const header, vectorBytes, floatBytes = 48, 32, 8
	for _, s := range values {
		total += header + int64(s.len())*vectorBytes + int64(len(s.values))*floatBytes
	}
	return total
}

func (s *solver) finish(began time.Time) *policy.Solution {
	solution := s.solution
	solution.Vectors = 1
	if s.stages != nil {
		vectors := s.Policy(s.stages)
		vectors.Graph = s.controller
		solution.Policy, solution.Vectors = vectors, vectors.Count(s.Horizon)
		solution.BoundsAt = vectors.Within(s.margin)
	}
	reason := policy.Rounding
	if s.Stopped() {
		reason = policy.ReasonFor(s.Cause())
	}
	solution.Conclude(s.options.Precision, reason)
	solution.Lower, solution.Upper = solution.Lower+0, solution.Upper+0 // which turns -0 into 0
	solution.Seconds = time.Since(began).Seconds()
	return &solution
}

// residual bounds the least and the most by which an update raised any belief's value.
func (s *solver) residual(previous, next valueFunction, scale float64) policy.Bounds {
	var most [2]float64
	pair := [2]valueFunction{previous, next}
	s.each(2, func(w *worker, i int) { most[i] = s.maxDifference(w, pair[i], pair[1-i], scale) })
	rounding := s.rounding(scale)
	return s.WithTermination(policy.Bounds{Lower: -most[0] - rounding, Upper: most[1] + rounding})
}
