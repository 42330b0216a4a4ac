package envs

import "math"

// This file derives the range of returns from a range of rewards. As in [Model.Weight],
// 0 steps means all, which needs a discount below 1.

// RewardBounds holds whatever one step can pay.
func (m *Model) RewardBounds() Bounds { return m.ongoingRewards.Hull(m.finalRewards) }

// RewardBoundsByEnding splits that between the steps that do not terminate and those that do.
func (m *Model) RewardBoundsByEnding() (ongoing, final Bounds) {
	return m.ongoingRewards, m.finalRewards
}

// WithTermination widens bounds on a state's reward or value to those of an episode
// that has ended, which are zero, if the model lets one end.
func (m *Model) WithTermination(b Bounds) Bounds {
	if m.CanTerminate() {
		return b.WithZero()
	}
	return b
}

// ReturnBounds holds the value of every policy, from every state, over some steps.
// It allows for rounding.
func (m *Model) ReturnBounds(steps int) Bounds {
	const roundoff = 0x1p-50 // a few units in the last place, for the weight and its product
	b := m.WithTermination(m.RewardBounds()).Scale(m.Weight(steps))
	return Bounds{b.Lower - float64(roundoff*math.Abs(b.Lower)), b.Upper + float64(roundoff*math.Abs(b.Upper))}
}

// ReturnOf holds the return of some steps that each pay within a range. If the episode
// may end early, it may do so after any of them.
func (m *Model) ReturnOf(rewards Bounds, steps int, mayEndEarly bool) Bounds {
	all := rewards.Scale(m.Weight(steps))
	if mayEndEarly {
		return all.Hull(rewards)
	}
	return all
}

// ReturnBeyond holds what an infinite-horizon episode that pays within a range earns after some
// steps. After all steps, that is nothing.
func (m *Model) ReturnBeyond(rewards Bounds, steps int) Bounds {
	switch {
	case steps == 0:
		return Bounds{}
	case m.Discount == 1:
		return Bounds{math.Inf(-1), math.Inf(1)}
	}
	return rewards.WithZero().Scale(math.Pow(m.Discount, float64(steps)) * m.Weight(0))
}

// ReturnWithin holds the return of any number of steps up to a limit, which is at least 1.
// It counts the reward of a terminating step once, since an episode has only one.
func (m *Model) ReturnWithin(steps int) Bounds {
	ongoing, ended := m.ongoingRewards.WithZero(), m.finalRewards.WithZero()
	if steps > 1 {
		before := ongoing.Scale(m.Weight(steps - 1))
		ended = Bounds{before.Lower + ended.Lower, before.Upper + ended.Upper}
	}
	return ongoing.Scale(m.Weight(steps)).Hull(ended)
}
