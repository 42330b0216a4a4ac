package finitememory

import "github.com/beliefgym/beliefgym/envs"

// withoutRedundantHorizon removes a horizon that no episode can outlast, as where the state counts
// the steps. It gives up once it has met the states a few times each.
func withoutRedundantHorizon(m *envs.Model) *envs.Model {
	const mostMeetings = 4
	metAt := make([]int32, m.States.Len()) // the latest step after which an episode may be there
	states, met := m.Start().States, 0
	for step := int32(1); int(step) <= m.Horizon && met <= mostMeetings*len(metAt); step++ {
		var next []int32
		for _, state := range states {
			for action := range m.Actions.Len() {
				for _, t := range m.Transitions(int(state), action) {
					if !t.Terminated() && metAt[t.Next] < step {
						metAt[t.Next], next = step, append(next, t.Next)
					}
				}
			}
		}
		if states, met = next, met+len(next); len(states) == 0 {
			if unlimited, err := m.With(envs.Changes{Horizon: new(0)}); err == nil {
				return unlimited
			}
		}
	}
	return m
}
