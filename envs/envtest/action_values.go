package envtest

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// Successors lists, by observation, the joint chance of it and of each next state, given dense
// chances of the states. It leaves out the episodes that end.
func Successors(m *envs.Model, mass []float64, action int) (next [][]float64) {
	for range m.ShownByStep().Len() {
		next = append(next, make([]float64, len(mass)))
	}
	for state, prob := range mass {
		for _, t := range m.Transitions(state, action) {
			switch {
			case t.Terminated():
			case m.IsMDP():
				next[t.Next][t.Next] += prob * t.Prob
			default:
				for _, r := range m.Readings(t.Sensor()) {
					next[r.Observation][t.Next] += prob * t.Prob * r.Prob
				}
			}
		}
	}
	return next
}

// SearchedValues gives each action's value over some steps, by trying everything, to an agent that
// gets so many observations and is told the state after them. It scales with the chances.
func SearchedValues(m *envs.Model, mass []float64, observations, steps int) []float64 {
	values, told := make([]float64, m.Actions.Len()), []float64(nil)
	if observations == 0 {
		told = stateValues(m, steps-1)
	}
	for action := range values {
		for state, prob := range mass {
			if prob > 0 && !m.Offers(state, action) {
				values[action] = math.Inf(-1)
			}
			for _, t := range m.Transitions(state, action) {
				values[action] += prob * t.Prob * meanReward(m, t)
				if observations == 0 && !t.Terminated() {
					values[action] += prob * t.Prob * discount(m) * told[t.Next]
				}
			}
		}
		if observations == 0 || steps <= 1 {
			continue
		}
		for _, next := range Successors(m, mass, action) {
			if slices.Max(next) > 0 {
				values[action] += discount(m) * slices.Max(SearchedValues(m, next, observations-1, steps-1))
			}
		}
	}
	return values
}

// ExhaustiveActionValues is [ExhaustiveValue] for each first action at a belief. An
// action that is not on offer gets -Inf.
func ExhaustiveActionValues(m *envs.Model, b envs.Belief, horizon int) []float64 {
	observations := horizon
	if m.IsMDP() {
		observations = 0
	}
	return SearchedValues(m, b.Dense(m.States.Len()), observations, horizon)
}
