package decision

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Lookahead bounds the optimal values of actions at any belief, from what some
// solutions prove about the beliefs that follow. It serves one goroutine.
type Lookahead struct {
	// Visits counts the states of all the beliefs that have been looked ahead to.
	Visits int

	model      *envs.Model
	forecaster *envs.Forecaster
	solutions  []*policy.Solution
}

// NewLookahead takes solutions of a model, for the best agent or for one that sees the
// state. They may have stopped for any reason, and may be nil.
func NewLookahead(m *envs.Model, solutions ...*policy.Solution) *Lookahead {
	return &Lookahead{model: m, forecaster: envs.NewForecaster(m), solutions: solutions}
}

// FinePrecision is the width at which a model's values count as known: the planners'
// default, or less where all rewards are small.
func FinePrecision(m *envs.Model) float64 {
	rewards := m.RewardBounds()
	return policy.DefaultPrecision * min(cmp.Or(max(-rewards.Lower, rewards.Upper), 1), 1)
}

// ShortestSolve is about the least time in which a solve of a POMDP gets past its set-up.
// It is reckoned from the model's size, so that no choice rests on a clock.
func ShortestSolve(m *envs.Model) time.Duration {
	const perEntry, least = 300 * time.Nanosecond, 10 * time.Millisecond
	return max(time.Duration(m.Entries())*perEntry, least)
}

// At bounds the actions' values at a belief when some steps remain; 0 means no horizon.
func (l *Lookahead) At(b envs.Belief, remaining int) QBounds {
	q := l.backUp(b, remaining, l.optimumAt)
	for _, solution := range l.solutions {
		if solution != nil && l.isStart(b, remaining) {
			q.intersect(slices.Repeat(QBounds{between(envs.Bounds{Lower: math.Inf(-1), Upper: solution.Upper})}, len(q)))
		}
	}
	return q
}

func (l *Lookahead) isStart(b envs.Belief, remaining int) bool {
	m, start := l.model, l.model.Start()
	return remaining == m.Horizon && slices.Equal(b.States, start.States) && slices.Equal(b.Probs, start.Probs) && len(m.Starts()) == 1
}

// deepen narrows the bounds by looking two steps ahead, until the context ends. Far
// sooner than a solve, that finds the ways back to beliefs that the solutions know well.
func (l *Lookahead) deepen(ctx context.Context, q QBounds, b envs.Belief, remaining int) {
	second := NewLookahead(l.model, l.solutions...)
	q.intersect(l.backUp(b, remaining, func(next envs.Belief, remaining int) ValueBounds {
		if compute.Err(ctx) != nil {
			return between(policy.Unbounded())
		}
		return second.At(next, remaining).Optimum()
	}))
}

// Tighten narrows the bounds by solving the problem that is left after one action.
// The solution serves the other actions too, as far as it covers their beliefs. A
// solve may return nil to give up.
func (l *Lookahead) Tighten(q QBounds, b envs.Belief, action, remaining int, solve func(*envs.Model) (*policy.Solution, error)) error {
	after, chance, err := l.model.After(b, action, remaining)
	if after == nil {
		return err
	}
	solution, err := solve(after)
	if solution == nil || err != nil {
		return err
	}
	q.intersect(l.backUp(b, remaining, func(next envs.Belief, remaining int) ValueBounds {
		return l.optimumAt(next, remaining).intersect(l.provedBy(solution, next, remaining))
	}))
	sum := l.rewardOf(b, action)
	sum.add(l.model.Discount*chance, between(solution.Bounds))
	q[action] = q[action].intersect(sum.total())
	return nil
}

func (l *Lookahead) backUp(b envs.Belief, remaining int, optimum func(envs.Belief, int) ValueBounds) QBounds {
	m := l.model
	q := make(QBounds, m.Actions.Len())
	for action := range q {
		if !m.Offers(int(b.States[0]), action) {
			q[action] = exactly(math.Inf(-1))
			continue
		}
		sum := l.rewardOf(b, action)
		if remaining != 1 {
			for _, branch := range l.forecaster.Branches(b, action) {
				sum.add(m.Discount*branch.Prob, optimum(branch.Belief, max(remaining-1, 0)))
				l.Visits += len(branch.Belief.States)
			}
		}
		q[action] = sum.total()
	}
	return q
}

// optimumAt is all that is proved about a belief's value.
func (l *Lookahead) optimumAt(b envs.Belief, remaining int) ValueBounds {
	m, v := l.model, between(policy.Unbounded())
	for _, solution := range l.solutions {
		v = v.intersect(l.provedBy(solution, b, remaining))
	}
	if m.Discount < 1 || remaining > 0 {
		v = v.intersect(between(m.ReturnBounds(remaining)))
	}
	return v
}

func (l *Lookahead) provedBy(solution *policy.Solution, b envs.Belief, remaining int) ValueBounds {
	switch {
	case solution != nil && solution.Values != nil:
		return mdpBounds(l.model, solution.Values, b, remaining)
	case solution != nil && solution.BoundsAt != nil:
		return between(solution.BoundsAt(b, remaining))
	}
	return between(policy.Unbounded())
}

// mdpBounds is what the fully observed values prove, which in a POMDP is an upper bound.
func mdpBounds(m *envs.Model, values *policy.Values, b envs.Belief, remaining int) ValueBounds {
	value := values.MeanV(b, remaining)
	switch {
	case math.IsNaN(value): // no episode from the start comes here, so it was left unsolved
		return between(policy.Unbounded())
	case !m.IsMDP():
		return between(envs.Bounds{Lower: math.Inf(-1), Upper: value + values.Error})
	}
	return ValueBounds{value, envs.Bounds{Lower: value - values.Error, Upper: value + values.Error}}
}

func (l *Lookahead) rewardOf(b envs.Belief, action int) (s weightedSum) {
	for i, state := range b.States {
		s.add(b.Probs[i], exactly(l.model.Reward(int(state), action)))
	}
	return s
}
