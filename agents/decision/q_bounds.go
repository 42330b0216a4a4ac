package decision

import (
	"cmp"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
)

// QBounds holds, by action, bounds on the optimal Q value: that of taking it first and acting optimally afterwards.
type QBounds []ValueBounds

func (q QBounds) intersect(other QBounds) {
	for action, v := range other {
		q[action] = q[action].intersect(v)
	}
}

// Optimum bounds the value of the best action, whichever that is.
func (q QBounds) Optimum() ValueBounds { return q.bestBut(-1) }

func (q QBounds) bestBut(excluded int) ValueBounds {
	best := exactly(math.Inf(-1))
	for action, v := range q {
		if action != excluded {
			best.Value, best.Lower, best.Upper = max(best.Value, v.Value), max(best.Lower, v.Lower), max(best.Upper, v.Upper)
		}
	}
	return best
}

// Loss bounds how much less an action is worth than the best. Its lower end is 0
// unless another action is proved better.
func (q QBounds) Loss(action int) envs.Bounds {
	if math.IsInf(q[action].Upper, -1) {
		return exactly(math.Inf(1)).Bounds
	}
	others := q.bestBut(action)
	if math.IsInf(others.Upper, -1) {
		return envs.Bounds{}
	}
	return envs.Bounds{Lower: max(others.Lower-q[action].Upper, 0), Upper: max(others.Upper-q[action].Lower, 0)}
}

// IsBest reports whether an action is proved as good as any. Two equal values that are
// each known to a precision can be proved no closer than twice that.
func (q QBounds) IsBest(action int, precision float64) bool {
	loss := q.Loss(action)
	return loss.Lower == 0 && loss.Upper <= 2*precision
}

// Loose lists the actions whose intervals are too wide. Those that may be the
// best come first, and among them the widest.
func (q QBounds) Loose(precision float64) []int {
	var candidates, dominated []int
	best := q.Optimum()
	for action, v := range q {
		switch {
		case v.IsWithin(precision):
		case v.Upper >= best.Lower:
			candidates = append(candidates, action)
		default:
			dominated = append(dominated, action)
		}
	}
	slices.SortStableFunc(candidates, func(x, y int) int { return cmp.Compare(q[y].Gap(), q[x].Gap()) })
	return append(candidates, dominated...)
}

// Greedy is the first action that is greedy in the lower bounds.
func (q QBounds) Greedy(precision float64) int {
	best := q.Optimum()
	for action, v := range q {
		if v.isGreedy(best, precision) {
			return action
		}
	}
	return 0
}

// IsGreedy reports whether an action is as good as any other is known to be.
func (q QBounds) IsGreedy(action int, precision float64) bool {
	return q[action].isGreedy(q.Optimum(), precision)
}

// firstTiedWith is the lowest action whose lower bound differs from another's only by rounding.
func (q QBounds) firstTiedWith(action int) int {
	lower := q[action].Lower
	if tied := slices.IndexFunc(q[:action], func(v ValueBounds) bool { return math.Abs(v.Lower-lower) <= agents.TiedShare*math.Abs(lower) }); tied >= 0 {
		return tied
	}
	return action
}

func (v ValueBounds) isGreedy(best ValueBounds, precision float64) bool {
	return v.Lower >= best.Lower-precision && v.Upper >= best.Lower
}
