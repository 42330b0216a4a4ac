package pointbased

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/momdp"
	"github.com/beliefgym/beliefgym/planners/partition"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Name is the planner's name in requests and solutions.
const Name = "point-based"

// The collector lets the heap grow to twice what is alive.
const heapGrowth = 2.2

// Solve plans until the bounds meet or the context ends. Whenever it stops, the solution's policy
// earns the lower bound. That is a [policy.Vectors], or at discount 1 or with a long horizon
// perhaps a [policy.Mealy].
func Solve(ctx context.Context, m *envs.Model, o policy.Options) (_ *policy.Solution, err error) {
	defer compute.Recover(&err)
	if m.IsMDP() {
		return nil, envs.Invalidf("%s plans over beliefs, and this model is an MDP", Name)
	}
	if err := m.CheckObjective(); err != nil {
		return nil, err
	}
	began := time.Now()
	s := newSolver(ctx, m, o)
	defer s.budget.Finish()
	s.startBlind()
	reason, err := s.solve()
	if err != nil {
		return nil, err
	}
	solution := &policy.Solution{Planner: Name, Bounds: s.bounds, Iterations: s.trials}
	solution.Conclude(s.options.Precision, reason)
	s.setPolicy(solution)
	solution.Seconds = time.Since(began).Seconds()
	return solution, nil
}

// solver keeps the best that one solve has found so far.
type solver struct {
	budget  *compute.Budget // its memory is for the compiled model; a search counts its own
	model   *envs.Model
	options policy.Options
	blind   blindBounds

	bounds     policy.Bounds
	vectors    *policy.Vectors // bound the optimum from below, and earn bounds.Lower unless there is a controller
	margin     policy.Margin   // around those vectors
	controller policy.Policy
	trials     int
}

func newSolver(ctx context.Context, m *envs.Model, o policy.Options) *solver {
	o = o.WithDefaults()
	budget := compute.Start(ctx, o.Limits(sides, (o.Memory+1)/2, workPerSecond))
	return &solver{budget: budget, model: m, options: o}
}

// startBlind starts from the bounds that need no search.
func (s *solver) startBlind() {
	m := s.model
	s.blind, s.bounds = newBlindBounds(m), m.ReturnBounds(m.Horizon)
	if value := s.blind.best.value(m, m.Horizon); !math.IsInf(value, 0) {
		s.bounds.Lower = max(s.bounds.Lower, value-roundingPerStep*effectiveHorizon(m)*math.Abs(value))
	}
	if m.HasIndefiniteHorizon() {
		s.controller = blindReactive(m, s.blind)
		return // no bounds are reported for a model that may yet be refused
	}
	s.options.Progress(s.bounds)
}

func (s *solver) setPolicy(solution *policy.Solution) {
	m := s.model
	if s.vectors == nil && s.controller == nil {
		s.vectors, s.margin = blindPolicy(m, s.blind)
	}
	if s.vectors != nil {
		solution.Policy, solution.Vectors = s.vectors, s.vectors.Count(m.Horizon)
		solution.BoundsAt = lowerOnly(s.vectors.Within(s.margin), effectiveHorizon(m))
	}
	if s.controller != nil {
		if solution.Policy = s.controller; s.vectors != nil {
			solution.BoundsBytes = s.vectors.Bytes()
		}
	}
}

// narrow keeps whichever of some new bounds are better, and reports whether the lower one is.
func (s *solver) narrow(bounds policy.Bounds) (rose bool) {
	before := s.bounds
	if s.bounds = before.Intersect(bounds); s.bounds != before {
		s.options.Progress(s.bounds)
	}
	return s.bounds.Lower > before.Lower
}

func (s *solver) solve() (policy.StopReason, error) {
	p, err := s.prepare(s.model)
	switch {
	case err != nil:
		return "", err
	case p == nil:
		return policy.ReasonFor(s.budget.Cause()), nil
	case p.HasIndefiniteHorizon():
		return s.searchIndefinite(p)
	case p.Horizon >= longHorizon:
		return s.searchLongHorizon(p)
	}
	return s.search(p, noMargin), nil
}

// prepare solves the fully observed problem and compiles the model, which must have the same
// optimum as the solver's. It returns no problem if the budget stops first.
func (s *solver) prepare(m *envs.Model) (_ *problem, err error) {
	var fullyObserved *policy.Solution
	var compiled *momdp.Model
	if m.Horizon > 0 { // backward induction far outlasts compiling, so it gets both cores
		fullyObserved, err = s.solveFullyObserved(m, s.budget.Workers())
	}
	s.budget.Uninterrupted().Each(0, 2, func(worker, task int) {
		if task == 1 {
			compiled = momdp.Compile(s.budget, worker, m, partition.AfterStart(s.budget, m))
		} else if m.Horizon == 0 {
			fullyObserved, err = s.solveFullyObserved(m, 1)
		}
	})
	if err != nil {
		return nil, err
	}
	s.narrow(policy.Bounds{Lower: math.Inf(-1), Upper: fullyObserved.Upper})
	if s.budget.Exhausted() || math.IsInf(fullyObserved.Values.Error, 1) {
		return nil, nil
	}
	return s.newProblem(compiled, fullyObserved), nil
}

func (s *solver) solveFullyObserved(m *envs.Model, workers int) (*policy.Solution, error) {
	return mdp.Solve(s.budget.Context(), m, s.optionsOfPart(workers))
}

func (s *solver) optionsOfPart(workers int) policy.Options {
	return policy.Options{Precision: s.options.Precision / 8, Memory: s.options.Memory / 4, Workers: workers}
}

func (s *solver) newProblem(m *momdp.Model, fullyObserved *policy.Solution) *problem {
	alive := max(float64(s.options.Memory)/heapGrowth-float64(m.Bytes()), float64(s.options.Memory)/8)
	p := &problem{
		Model: m, budget: s.budget, actions: m.Actions.Len(), precision: s.options.Precision, memory: int(alive),
		blind: s.blind, fullyObserved: fullyObserved, bounds: fullyObserved.Bounds,
	}
	if m.POMDP != s.model {
		p.blind = newBlindBounds(m.POMDP)
	}
	return p
}

// search runs one search to its end. Its bounds hold for the model once a margin is added to them.
func (s *solver) search(p *problem, margin policy.Margin) policy.StopReason {
	search, before := newSearch(p), s.bounds.Lower
	defer search.close()
	reason := search.run(func() bool {
		s.narrow(search.boundsWithin(margin(s.model.Horizon)))
		return s.bounds.Gap() > s.options.Precision
	})
	if s.bounds.Lower > before {
		s.vectors, s.margin = search.lower.export(), margin
		if p.HasIndefiniteHorizon() {
			s.controller = p.controllerOf(search.lower.best)
		}
	}
	s.trials += search.upper.trials
	return cmp.Or(reason, policy.Converged)
}
