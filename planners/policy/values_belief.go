package policy

import "github.com/beliefgym/beliefgym/envs"

// AddQ adds a multiple of each action's value in a state to that action's score.
func (v *Values) AddQ(scores []float64, state int, weight float64, remaining int) {
	steps := v.stepsOf(remaining)
	table, row := v.qTable(), ((steps-1)*v.model.States.Len()+state)*len(scores)
	if row >= len(table) {
		for action := range scores {
			scores[action] += weight * v.lookAhead(state, action, steps)
		}
		return
	}
	for action, value := range table[row:][:len(scores)] {
		scores[action] += weight * value
	}
}

// MeanV is the mean of V under a belief.
func (v *Values) MeanV(b envs.Belief, remaining int) float64 {
	values, sum := v.stage(remaining)
	for i, state := range b.States {
		sum += b.Probs[i] * values[state]
	}
	return sum
}

// MeanQ is the mean of Q under a belief.
func (v *Values) MeanQ(b envs.Belief, action, remaining int) float64 {
	sum := 0.0
	for i, state := range b.States {
		sum += b.Probs[i] * v.Q(int(state), action, remaining)
	}
	return sum
}
