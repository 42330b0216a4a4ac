package agents

import "github.com/beliefgym/beliefgym/envs"

// atRandom is the action of the rollout that draws evenly from those on offer.
const atRandom = -1

// rollout is how a search plays on below its tree: at random, or with one action throughout.
type rollout struct {
	model       *envs.Model
	action      int
	meanRewards []float64 // by state, over the actions on offer
}

// bestRollout tries each way of playing blind from the start. Where random actions are
// ruinous, a search that rolls out at random prefers whatever makes its tree deep.
func bestRollout(m *envs.Model, depth int) *rollout {
	const trials, mostSteps = 256, 1 << 22
	best := &rollout{model: m, action: atRandom, meanRewards: meanRewards(m)}
	if m.Masked() || trials*depth*m.Actions.Len() > mostSteps {
		return best
	}
	earns := func(r *rollout) (total float64) {
		random := envs.NewRandom(0)
		for range trials {
			total += r.play(m.Start().Draw(&random), depth, &random)
		}
		return total
	}
	highest := earns(best)
	for action := range m.Actions.Len() {
		candidate := &rollout{model: m, action: action}
		if total := earns(candidate); total > highest {
			best, highest = candidate, total
		}
	}
	return best
}

func meanRewards(m *envs.Model) []float64 {
	means := make([]float64, m.States.Len())
	for state := range means {
		offered := 0.0
		for action := range m.Actions.Len() {
			if m.Offers(state, action) {
				means[state] += m.Reward(state, action)
				offered++
			}
		}
		means[state] /= offered
	}
	return means
}

// play returns the discounted sum of the rewards. It draws no observations, since
// nothing would read them, and counts what a step pays on average, which has the same
// mean as what it draws and far less noise.
func (r *rollout) play(state, depth int, random *envs.Random) float64 {
	m, total, weight := r.model, 0.0, 1.0
	for range depth {
		action := r.action
		if action == atRandom {
			action, total = drawAction(m, state, random), total+weight*r.meanRewards[state]
		} else {
			total += weight * m.Reward(state, action)
		}
		transitions := m.Transitions(state, action)
		for u := random.Float64(); len(transitions) > 1 && u >= transitions[0].Prob; transitions = transitions[1:] {
			u -= transitions[0].Prob
		}
		if transitions[0].Terminated() {
			break
		}
		state, weight = int(transitions[0].Next), weight*m.Discount
	}
	return total
}
