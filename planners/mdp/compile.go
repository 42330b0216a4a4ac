package mdp

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// compile writes a model as a system with a row for each action on offer or, given a
// policy, one row for each state. It returns nil if the clock stops it.
func compile(budget *compute.Budget, m *envs.Model, r *policy.DecisionRule, foldLoops bool) *system {
	states, actions := m.States.Len(), m.Actions.Len()
	var b *systemBuilder
	addState := func(state int) { b.addActions(m, state) }
	if r == nil {
		b = newSystemBuilder(states, states*actions, m.Entries(), foldLoops)
	} else {
		b = newSystemBuilder(states, states, m.Entries(), foldLoops)
		b.lastEdge = make([]int32, states)
		probs := make([]float64, actions)
		addState = func(state int) {
			r.Probs(probs, state, 0)
			b.addMixture(m, state, probs)
		}
	}
	finished := newChunks(states, m.Entries()).inOrder(budget, func(_, from, to int) {
		for state := from; state < to; state++ {
			addState(state)
			b.endNode()
		}
	})
	if !finished {
		return nil
	}
	return b.system
}

func (b *systemBuilder) addActions(m *envs.Model, state int) {
	for action := range m.Actions.Len() {
		transitions, ending := m.Transitions(state, action), 0.0
		if len(transitions) == 0 {
			continue
		}
		for i := range transitions {
			if t := &transitions[i]; t.Terminated() {
				ending += t.Prob
			} else {
				b.addEdge(t.Next, m.Discount*t.Prob)
			}
		}
		b.endRow(m.Reward(state, action), 1-m.Discount+m.Discount*ending, int32(state*m.Actions.Len()+action))
	}
}

func (b *systemBuilder) addMixture(m *envs.Model, state int, probs []float64) {
	var reward, gross, ending float64
	for action, prob := range probs {
		if prob == 0 {
			continue
		}
		paid := prob * m.Reward(state, action)
		reward, gross = reward+paid, gross+math.Abs(paid)
		for _, t := range m.Transitions(state, action) {
			if t.Terminated() {
				ending += prob * t.Prob
			} else {
				b.mergeEdge(t.Next, m.Discount*prob*t.Prob)
			}
		}
	}
	b.endRow(envs.ZeroIfCancelled(reward, gross), 1-m.Discount+m.Discount*ending, int32(state*m.Actions.Len()))
}
