package planners

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
)

// SeeingRewards is a POMDP as it is for an agent that reads its rewards. That is the model
// itself, if they tell nothing that its observations do not.
func SeeingRewards(ctx context.Context, m *envs.Model) (*envs.Model, error) {
	if m.ObservesReward() || !rewardsAreInformative(m) {
		return m, nil
	}
	if err := admission.Hold(ctx, 2*envs.EntryBytes*int64(m.Entries())); err != nil {
		return nil, err
	}
	return m.With(envs.Changes{ObserveReward: true})
}

// rewardsAreInformative is false if the action and the observation fix the reward of every
// step after which the episode goes on.
func rewardsAreInformative(m *envs.Model) bool {
	type source struct {
		sensor envs.Sensor
		reward float64
	}
	for action := range m.Actions.Len() {
		checked, paid := map[source]bool{}, map[int]float64{}
		for state := range m.States.Len() {
			for _, t := range m.Transitions(state, action) {
				if t.Terminated() || checked[source{t.Sensor(), t.Reward}] {
					continue
				}
				checked[source{t.Sensor(), t.Reward}] = true
				for _, r := range m.Readings(t.Sensor()) {
					if earlier, seen := paid[r.Observation]; seen && earlier != t.Reward+r.Reward {
						return true
					}
					paid[r.Observation] = t.Reward + r.Reward
				}
			}
		}
	}
	return false
}
