package finitememory

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// solver shares the work of one solve among the searches, the branch and bound and the
// unlimited planner. Half of the memory is for products, and a quarter each for the last two.
type solver struct {
	budget  *compute.Budget
	model   *envs.Model
	limit   Limit
	options policy.Options

	fullyObserved *policy.Solution
	incumbent     incumbent
	unlimited     unlimited
	searches      nestedSearches
	tree          *branchAndBound // nil until the limit's own product is built
	treeWork      compute.Coroutine

	schedule
	bounds policy.Bounds
}

// partOptions are those of a solve whose result is only a part of this one's.
func partOptions(o policy.Options, workers int) policy.Options {
	return policy.Options{Precision: o.Precision / 16, Memory: (o.Memory + 3) / 4, Workers: workers}
}

// start solves the fully observed problem, and makes a first policy whatever the time.
func (s *solver) start() (err error) {
	m, first := s.model, partOptions(s.options, s.options.Workers)
	first.Memory = s.options.Memory // nothing else is held yet
	if s.fullyObserved, err = mdp.Solve(s.budget.Context(), m, first); err != nil {
		return err
	}
	p := newProduct(m, s.limit.resized(1), nil, s.budget, &compute.Coroutine{})
	if p == nil {
		return envs.WithLimit(envs.Errorf(envs.LimitExceeded,
			"the model is too large to search for a policy with limited memory within the limit of %d MB", s.options.Memory>>20), "max_memory")
	}
	s.incumbent.candidate = candidate{p, s.firstPolicy(p), math.Inf(-1)}
	s.searches = nestedSearches{limit: s.limit, sizes: s.limit.sizes(), budget: s.budget, incumbent: &s.incumbent}
	s.searches.addSearches(p)
	s.improvedAt = workOfFirstClimb(p) // no search has stalled before its first climb
	return nil
}

// firstPolicy is an MDP's optimal policy for the first step. In a POMDP it takes the first action.
func (s *solver) firstPolicy(p *product) []float64 {
	table, optimal := p.newTable(), s.fullyObserved.StateActions(s.model)
	for i, v := range p.views {
		action := 0
		if s.model.IsMDP() {
			action = optimal(int(v.observation), s.model.Horizon)
		}
		p.at(table, int32(i))[action] = 1
	}
	return table
}

func (s *solver) run() (policy.StopReason, error) {
	for s.report(); ; s.report() {
		canLower := s.unlimited.canLower(s.bounds.Upper)
		switch {
		case s.bounds.Gap() <= s.options.Precision:
			return policy.Converged, nil
		case s.budget.Exhausted():
			return policy.ReasonFor(s.budget.Cause()), nil
		case s.tree != nil && s.tree.isFinished():
			return policy.Rounding, nil
		case s.searches.isFull && s.searchesStalled() && s.worked > workPerSecond/10 && !canLower:
			return policy.MemoryLimit, nil
		case canLower && s.worked >= s.unlimited.dueAt:
			if err := s.unlimited.plan(s.budget.Context(), s.model, partOptions(s.options, s.options.Workers), s.worked); err != nil {
				return "", err
			}
		default:
			s.runSlice()
		}
	}
}

// runSlice runs the searches or the branch and bound for a while.
func (s *solver) runSlice() {
	if p := s.searches.top(); p != nil && s.tree == nil {
		s.startTree(p)
	}
	var work int
	byTree := s.tree != nil && s.isTreesTurn()
	if byTree {
		work = runSlice(&s.treeWork)
	} else {
		work = s.searches.runSlice()
	}
	if s.worked += work; s.tree != nil {
		s.count(work, byTree, s.tree.upper()-s.incumbent.lower)
	}
	s.budget.Charge(work)
}

// startTree begins the branch and bound. If the class may draw, a second and smaller one goes
// through its deterministic policies, only for the good ones that it meets.
func (s *solver) startTree(p *product) {
	memory := s.options.Memory / 5
	s.tree = newBranchAndBound(newEvaluator(p, &s.treeWork), s.limit.Deterministic, &s.incumbent, s.options, memory)
	s.treeWork.Begin(func() { s.tree.run(s.fullyObserved) })
	if !s.limit.Deterministic {
		// Boxes of chances close slowly, so the searches go first.
		s.improvedAt = max(s.improvedAt, s.worked+workPerSecond/100)
		s.searches.addTask(func(t *task) {
			newBranchAndBound(newEvaluator(p, &t.Coroutine), true, &s.incumbent, s.options, memory/4).run(s.fullyObserved)
		})
	}
}

// report publishes the bounds, if they have moved.
func (s *solver) report() {
	bounds := policy.Bounds{Lower: s.incumbent.lower, Upper: min(s.fullyObserved.Upper, s.unlimited.bounds.Upper)}
	if s.tree != nil {
		bounds.Upper = min(bounds.Upper, s.tree.upper())
	}
	bounds.Upper = max(bounds.Upper, bounds.Lower)
	if bounds.Lower > s.bounds.Lower+s.options.Precision {
		s.improvedAt = max(s.improvedAt, s.worked)
	}
	if bounds != s.bounds {
		s.bounds = bounds
		s.options.Progress(bounds)
	}
}

func (s *solver) close() {
	s.searches.close()
	if s.tree != nil {
		s.treeWork.Close()
	}
}
