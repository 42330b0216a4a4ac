package policy

import (
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// ReachableBy lists the states in which an episode can go on if only some actions are taken.
func ReachableBy(m *envs.Model, takes func(state, action int) bool) []int32 {
	states, found := slices.Clone(m.Start().States), make([]bool, m.States.Len())
	for _, state := range states {
		found[state] = true
	}
	for i := 0; i < len(states); i++ { // which grows meanwhile
		for action := range m.Actions.Len() {
			if !takes(int(states[i]), action) {
				continue
			}
			for _, t := range m.Transitions(int(states[i]), action) {
				if !t.Terminated() && !found[t.Next] {
					found[t.Next], states = true, append(states, t.Next)
				}
			}
		}
	}
	return states
}

// Reachable marks the states and observations that can occur while an episode goes on.
func Reachable(m *envs.Model) (states, shown []bool) {
	states, shown = make([]bool, m.States.Len()), make([]bool, m.Shown().Len())
	for _, start := range m.Starts() {
		shown[start.Observation] = true
	}
	for _, state := range ReachableBy(m, m.Offers) {
		states[state] = true
		for action := 0; action < m.Actions.Len() && !m.IsMDP(); action++ {
			for _, t := range m.Transitions(int(state), action) {
				for _, r := range m.Readings(t.Sensor()) {
					shown[r.Observation] = shown[r.Observation] || !t.Terminated()
				}
			}
		}
	}
	if m.IsMDP() {
		return states, states
	}
	return states, shown
}
