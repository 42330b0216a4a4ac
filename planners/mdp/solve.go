package mdp

import (
	"cmp"
	"context"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// The names that solutions carry.
const (
	ValueIterationName  = "value-iteration"
	PolicyIterationName = "policy-iteration"
	evaluationName      = "policy-evaluation"
)

// roundoff is the allowance for the error of one backup, as a share of the values.
const roundoff = 2 * 0x1p-52

// nearRoundoff is a residual, as a share of the values, at which a stall is blamed on rounding.
const nearRoundoff = 1000 * roundoff

// Solve finds an optimal policy by value iteration, which with a horizon is
// backward induction. The solution's policy is a [policy.Table], and it has Values.
func Solve(ctx context.Context, m *envs.Model, o policy.Options) (*policy.Solution, error) {
	return newPlanner(ctx, m, o, ValueIterationName).run()
}

// PolicyIteration is [Solve] by Howard's method. With a horizon, improving the last
// step first makes one round enough, and that round is backward induction.
func PolicyIteration(ctx context.Context, m *envs.Model, o policy.Options) (*policy.Solution, error) {
	if m.Horizon > 0 {
		return Solve(ctx, m, o)
	}
	return newPlanner(ctx, m, o, PolicyIterationName).run()
}

// planner is the state of one solve.
type planner struct {
	budget     *compute.Budget
	model      *envs.Model
	options    policy.Options
	fixed      *policy.DecisionRule // the policy to evaluate, or nil to find the best
	states     int
	tie        float64       // values closer than this share of their size are tied
	trivial    policy.Bounds // what every policy earns at least, and at most
	stationary []int32       // the actions of the solution, while it has one stage
	solution   policy.Solution
}

func newPlanner(ctx context.Context, m *envs.Model, o policy.Options, name string) *planner {
	o = o.WithDefaults()
	return &planner{
		budget: compute.Start(ctx, limitsOf(ctx, o)),
		model:  m, options: o, states: m.States.Len(), tie: tieShare, solution: policy.Solution{Planner: name},
	}
}

func (p *planner) run() (*policy.Solution, error) {
	defer p.budget.Finish()
	began, m, solution := time.Now(), p.model, &p.solution
	if !m.HasDiscount() {
		return nil, m.CheckObjective()
	}
	if p.options.Trace {
		solution.Trace = &policy.Trace{}
	}
	var err error
	switch {
	case m.Horizon > 0:
		p.backwardInduction()
	case m.Discount < 1:
		p.solveDiscounted()
	default:
		err = p.solveUndiscounted()
	}
	if err != nil {
		return nil, err
	}
	if solution.StopReason == policy.Rounding && solution.Gap() > p.options.Precision {
		p.refine()
	}
	solution.Conclude(p.options.Precision, cmp.Or(solution.StopReason, policy.ReasonFor(p.budget.Context().Err())))
	if p.options.Trace && !p.isPolicyIteration() {
		p.traceSweeps()
	}
	solution.Seconds = time.Since(began).Seconds()
	return new(*solution), nil // a copy, so that the planner's work space can be freed
}

// isPolicyIteration reports whether the solve counts and traces rounds, not sweeps.
func (p *planner) isPolicyIteration() bool { return p.solution.Planner == PolicyIterationName }

// countSweeps adds to the iterations, unless those are rounds of policy iteration.
func (p *planner) countSweeps(sweeps int) {
	if !p.isPolicyIteration() {
		p.solution.Iterations += sweeps
	}
}

// targetGap is how close the bounds of every state should come. A small model goes well past
// the precision, which costs next to nothing and lets it tell ties from near misses.
func (p *planner) targetGap() float64 {
	const smallModel, finer = 50_000, 1e-6
	if p.model.Entries() <= smallModel {
		return finer * p.options.Precision
	}
	return 0.75 * p.options.Precision // the rest is for rounding and ties
}

// mostStalledRounds is how many rounds may pass without progress before rounding is blamed.
// Policy iteration can need one for each state.
func mostStalledRounds(states int) int { return 100 + states }

func (p *planner) reserve(bytes int) bool { return p.budget.Reserve(int64(bytes)) }

// report publishes new bounds on the value of the start.
func (p *planner) report(lower, upper float64) {
	p.solution.Bounds = policy.Bounds{Lower: lower + 0, Upper: upper + 0} // adding 0 turns -0 into 0
	p.options.Progress(p.solution.Bounds)
}

// atStart is the mean of some values over the start distribution. The sum is
// compensated, since a million roundings would add up to more than the bounds allow. It is
// taken around the likeliest state, which thereby gets whatever the probabilities miss 1 by.
func (p *planner) atStart(values []float64) float64 {
	start := p.model.Start()
	centre, sum, lost := values[start.States[floats.MaxIdx(start.Probs)]], 0.0, 0.0
	for i, state := range start.States {
		term := start.Probs[i]*(values[state]-centre) - lost
		total := sum + term
		sum, lost = total, total-sum-term
	}
	return centre + sum
}

// startWithTrivialBounds reports what is known before any sweep: the bounds that the
// range of the rewards gives. It then reserves a work space, and reports whether that fits.
func (p *planner) startWithTrivialBounds(bytesPerState int) bool {
	m := p.model
	p.trivial, p.stationary = m.ReturnBounds(m.Horizon), p.firstActions()
	p.report(p.trivial.Lower, p.trivial.Upper)
	p.solution.Values = policy.NewValues(m, [][]float64{make([]float64, p.states)}, 0, max(-p.trivial.Lower, p.trivial.Upper))
	p.solution.Policy = &policy.Table{Stages: [][]int32{p.stationary}}
	if !p.reserve(bytesPerState * p.states) {
		p.solution.StopReason = policy.MemoryLimit
		return false
	}
	return true
}

// firstActions is the policy that takes the first action on offer.
func (p *planner) firstActions() []int32 {
	actions := make([]int32, p.states)
	if p.model.Masked() {
		for state := range actions {
			for !p.model.Offers(state, int(actions[state])) {
				actions[state]++
			}
		}
	}
	return actions
}
