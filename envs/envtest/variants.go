package envtest

import "github.com/beliefgym/beliefgym/envs"

// Scaled is a model with all its rewards multiplied.
func Scaled(m *envs.Model, factor float64) *envs.Model {
	return Must(copyOf(m, m.Spec, factor, func(*envs.Builder, int) {}).Build())
}

// Ruin says where the penalty of a ruinous action falls.
type Ruin int

// The ways in which an action can be ruinous.
const (
	AndStay Ruin = iota // on the step, which changes nothing
	AndEnd              // on the step, which ends the episode
	InAPit              // on the step, and on every step in a new last state that it leads to
)

// WithRuin adds a last action that no sensible agent takes.
func WithRuin(m *envs.Model, penalty float64, ruin Ruin) *envs.Model {
	spec, jump, pit := m.Spec, m.Actions.Len(), m.States.Len()
	spec.Actions = envs.Numbered(jump + 1)
	if ruin == InAPit {
		spec.States = envs.Numbered(pit + 1)
	}
	jumpFrom := func(b *envs.Builder, state, action int) {
		outcome := envs.Outcome{Next: state, Prob: 1, Reward: -penalty, Terminated: ruin == AndEnd}
		if ruin == InAPit {
			outcome.Next = pit
		}
		if !m.IsMDP() {
			outcome.Sensor = b.Sensor(envs.Reading{Prob: 1})
		}
		b.Add(state, action, outcome)
	}
	b := copyOf(m, spec, 1, func(b *envs.Builder, state int) { jumpFrom(b, state, jump) })
	for action := 0; action <= jump && ruin == InAPit; action++ {
		jumpFrom(b, pit, action)
	}
	return Must(b.Build())
}

// copyOf begins a model that has at least the states and actions of another.
func copyOf(m *envs.Model, spec envs.Spec, factor float64, addActions func(b *envs.Builder, state int)) *envs.Builder {
	b := envs.NewBuilder(spec, envs.Limits{})
	sensor := func(readings []envs.Reading) envs.Sensor {
		scaled := append([]envs.Reading{}, readings...)
		for i := range scaled {
			scaled[i].Reward *= factor
		}
		return b.Sensor(scaled...)
	}
	b.Start(m.Start().Dense(spec.States.Len()))
	if m.HasFirstObservation() {
		first := make([]envs.Sensor, spec.States.Len())
		for state := range first {
			first[state] = sensor(m.FirstReadings(state % m.States.Len()))
		}
		b.FirstSensors(first)
	}
	for state := range m.States.Len() {
		for action := range m.Actions.Len() {
			for _, t := range m.Transitions(state, action) {
				outcome := envs.Outcome{Next: int(t.Next), Prob: t.Prob, Reward: factor * t.Reward, Terminated: t.Terminated()}
				if !m.IsMDP() {
					outcome.Sensor = sensor(m.Readings(t.Sensor()))
				}
				b.Add(state, action, outcome)
			}
		}
		addActions(b, state)
	}
	return b
}
