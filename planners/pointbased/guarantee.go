package pointbased

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
)

// guarantee is a value that some way of acting earns from every state.
type guarantee struct {
	least   float64 // of the expected rewards
	endless float64 // the largest c with c ≤ reward + discount × P(going on) × c throughout
}

// guarantees returns what each action earns for certain if it is taken for ever.
func guarantees(m *envs.Model) []guarantee {
	all := make([]guarantee, m.Actions.Len())
	for action := range all {
		all[action] = guarantee{math.Inf(1), math.Inf(1)}
	}
	weight := m.Weight(0)
	for state := range m.States.Len() {
		for action := range all {
			g, reward := &all[action], m.Reward(state, action)
			if reward >= g.least && (reward >= 0 && reward >= g.endless || reward < 0 && reward*weight >= g.endless) {
				continue
			}
			g.least, g.endless = min(g.least, reward), min(g.endless, repeated(m, state, action))
		}
	}
	return all
}

// repeated is what a step would come to if it were all that ever happened.
func repeated(m *envs.Model, state, action int) float64 {
	reward, ending := m.Reward(state, action), 0.0
	if reward == 0 {
		return 0
	}
	for _, t := range m.Transitions(state, action) {
		if t.Terminated() {
			ending += t.Prob
		}
	}
	return reward / (1 - m.Discount + m.Discount*ending)
}

// over gives the guarantee for the steps that remain. One backup of the value for
// k steps is at least the value for k+1, so a constant vector of it is a sound plan.
func (g guarantee) over(m *envs.Model, remaining int) float64 {
	switch {
	case remaining == 0:
		return g.endless
	case g.least > 0 && m.CanTerminate():
		return g.least
	}
	return max(min(g.endless, 0), g.least*m.Weight(remaining))
}

// safest picks the action with the best guarantee.
func safest(m *envs.Model, all []guarantee, remaining int) int {
	best := 0
	for action, g := range all {
		if g.over(m, remaining) > all[best].over(m, remaining) {
			best = action
		}
	}
	return best
}

// worst is what every policy earns, however bad.
func worst(all []guarantee) guarantee {
	result := all[0]
	for _, g := range all {
		result = guarantee{min(result.least, g.least), min(result.endless, g.endless)}
	}
	return result
}
