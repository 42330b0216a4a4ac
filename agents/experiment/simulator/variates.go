package simulator

import (
	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Variates has one number for each control variate: its value in an episode, or its weight.
// Each variate has mean zero for any agent, however poor its value function is.
type Variates [3]float64

// The control variates, from the cheapest to the costliest.
const (
	Reward      = iota // of the reward
	StateValue         // of the fully observed value of the next belief
	BeliefValue        // of its solved value, which costs a lookahead over all observations
)

// Dot is the weighted sum of the variates.
func (v Variates) Dot(weights Variates) float64 {
	sum := 0.0
	for i, weight := range weights {
		if weight != 0 {
			sum += weight * v[i]
		}
	}
	return sum
}

func (v *Variates) add(weight float64, other *Variates) {
	for i := range v {
		v[i] += weight * other[i]
	}
}

// ValueFunctions are those of the control variates. One that is not used may be nil.
type ValueFunctions struct {
	State  *policy.Values
	Belief agents.BeliefValue
}

// variateTerms computes each step's terms of the variates whose weight is not zero.
type variateTerms struct {
	model          *envs.Model
	values         ValueFunctions
	weights        Variates
	lastStep       int
	lookahead      *agents.Lookahead
	lookaheadSteps int
}

func newVariateTerms(c Config) variateTerms {
	const leastDiscount = 0.05 // later steps add too little variance to be worth a lookahead
	m := c.Model
	t := variateTerms{model: m, values: c.Values, weights: c.Weights, lastStep: c.MaxSteps - 1}
	if c.Weights[BeliefValue] != 0 {
		t.lookahead, t.lookaheadSteps = agents.NewLookahead(m, c.Values.Belief), min(t.lastStep, m.StepsUntil(leastDiscount))
	}
	return t
}

// setExpected sets the mean of what a node's action brings. Nothing follows the last step.
func (t *variateTerms) setExpected(n *node, steps int) {
	remaining := t.model.Remaining(steps)
	n.expected = Variates{Reward: t.model.ExpectedReward(n.world, n.action)}
	if t.weights[StateValue] != 0 && steps < t.lastStep {
		n.expected[StateValue] = t.values.State.MeanQ(n.world, n.action, remaining) - n.expected[Reward]
	}
	if steps < t.lookaheadSteps {
		n.expected[BeliefValue] = t.lookahead.Future(n.world, n.action, remaining)
	}
}

// setValue sets the discounted value of the node to which some steps have led.
func (t *variateTerms) setValue(n *node, steps int) {
	n.value = Variates{}
	if t.weights[StateValue] != 0 {
		n.value[StateValue] = t.model.Discount * t.values.State.MeanV(n.world, t.model.Remaining(steps))
	}
	if steps <= t.lookaheadSteps {
		n.value[BeliefValue] = t.model.Discount * t.values.Belief(n.world, t.model.Remaining(steps))
	}
}
