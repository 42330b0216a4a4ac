package decision

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// A decision's time-out is divided in fixed shares, so that the same request poses the
// same solves and a cache can answer them. What is left over is for making the reply.
const (
	limitedShare    = 0.2 // for all the agents with a limited memory, if there are any
	problemShare    = 0.5
	deepeningShare  = 0.05
	tighteningShare = 0.4
	planningShare   = 0.95
)

func shareOf(timeout planners.Duration, share float64) planners.Duration {
	return max(planners.Duration(share*float64(timeout)), 1)
}

// planner does the solving for one decision. The deadline ends it, and leaves the intervals as they stand.
type planner struct {
	*agents.Solutions
	deadline time.Time
}

// boundQ bounds each action's optimal value at a belief, by what the problem's solutions prove there.
func (p planner) boundQ(ctx context.Context, b envs.Belief, remaining int, quick bool) (QBounds, error) {
	if err := p.solveProblem(ctx); err != nil {
		return nil, err
	}
	lookahead := NewLookahead(p.Model, p.Optimal, p.MDP)
	q := lookahead.At(b, remaining)
	if action, found := p.firstAction(ctx); found {
		q[action] = q[action].intersect(between(envs.Bounds{Lower: p.Optimal.Lower, Upper: math.Inf(1)}))
	}
	if !quick {
		if err := p.narrow(ctx, lookahead, q, b, remaining); err != nil {
			return nil, err
		}
	}
	if best := q.Optimum(); math.IsInf(best.Upper, -1) || math.IsInf(best.Lower, -1) && p.Model.IsMDP() {
		return nil, envs.Errorf(envs.Unsolvable, "at discount 1 no finite value was found for this state: set a horizon or a discount below 1")
	}
	return q, nil
}

// narrow looks further ahead, and then solves from where each loose action leads.
func (p planner) narrow(ctx context.Context, lookahead *Lookahead, q QBounds, b envs.Belief, remaining int) error {
	if len(q.Loose(p.Settings.Precision)) > 0 {
		brief, cancel := context.WithTimeout(ctx, min(time.Duration(shareOf(p.Timeout(), deepeningShare)), time.Until(p.deadline)))
		defer cancel()
		lookahead.deepen(brief, q, b, remaining)
	}
	loose := q.Loose(p.Settings.Precision)
	settings, solves := p.tightening(len(loose))
	for _, action := range loose {
		if solves == 0 || time.Now().After(p.deadline) {
			break
		}
		if q[action].IsWithin(p.Settings.Precision) {
			continue
		}
		solves--
		err := lookahead.Tighten(q, b, action, remaining, func(after *envs.Model) (*policy.Solution, error) {
			return p.solveAfter(ctx, after, settings)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// solveProblem finds the solutions that all the decisions of an episode share.
func (p planner) solveProblem(ctx context.Context) (err error) {
	if p.Model.IsMDP() { // its planners serve every state at once, and so get all the time
		_, err = p.Optimum(ctx)
		return err
	}
	if p.MDP == nil {
		settings := p.MDPSettings()
		settings.Timeout = shareOf(p.Timeout(), problemShare/2)
		if p.MDP, err = p.solve(ctx, p.Model, settings); err != nil {
			return err
		}
	}
	settings := p.Settings
	settings.Timeout = shareOf(p.Timeout(), problemShare)
	p.Optimal, err = p.solve(ctx, p.Model, settings)
	return err
}

// tightening says how to solve after each of some loose actions, and for how many there is time.
func (p planner) tightening(loose int) (settings planners.Settings, solves int) {
	m, total := p.Model, shareOf(p.Timeout(), tighteningShare)
	switch {
	case m.IsMDP() && m.Horizon == 0 && p.Optimal.StopReason == policy.Timeout:
		return settings, 0 // from any other start it is the same work again
	case m.IsMDP():
		solves = 1
	default:
		solves = max(min(loose, int(time.Duration(total)/ShortestSolve(m))), 1)
	}
	settings = p.Settings
	settings.Timeout = shareOf(total, 1/float64(solves))
	settings.Precision /= 2 // the rest is for rounding
	if p.Optimal != nil && p.Optimal.Planner == planners.PointBased {
		settings.Planner = planners.PointBased // it has won its turns on this model already
	}
	return settings, solves
}

// solve returns the bounds that a solve has reached by the deadline, or nil if it has none.
func (p planner) solve(ctx context.Context, m *envs.Model, settings planners.Settings) (*policy.Solution, error) {
	limited, cancel := context.WithDeadline(ctx, p.deadline)
	defer cancel()
	solution, err := p.Solver(limited, m, settings)
	if err != nil && limited.Err() != nil {
		return nil, ctx.Err()
	}
	return solution, cmp.Or(err, ctx.Err())
}

// beliefAction is the belief agent's action: the one with the highest lower bound. The
// problem's policy settles ties, since at discount 1 it knows which make progress.
func (p planner) beliefAction(ctx context.Context, q QBounds, at position, precision float64) int {
	if action, found := p.firstAction(ctx); found && q.Loss(action).Lower == 0 {
		return action
	}
	if p.Optimal != nil && p.Optimal.Policy != nil {
		if solved := p.Optimal.Policy.In(p.Model); solved.DeterministicMarkov {
			planned, err := solved.NewActor()(ctx, &policy.View{Belief: at.belief, Steps: at.steps})
			if err == nil && q.IsGreedy(planned, precision) { // it need not cover a belief that the start cannot reach
				if p.Model.IsMDP() || p.Model.HasIndefiniteHorizon() {
					return planned
				}
				return q.firstTiedWith(planned) // a policy's vectors are too coarse to see a tie
			}
		}
	}
	return q.Greedy(precision)
}
