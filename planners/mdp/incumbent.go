package mdp

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
)

// incumbents keeps each state's best action so far, with its transitions packed side
// by side. Following them reads a small share of the memory that the model takes.
//
// It also knows how far each action led its runner-up. A lead shrinks by at most the
// span of what the values have moved since (Hastings 1976), and while it lasts, an
// ordinary sweep need not look at the state's other actions.
type incumbents struct {
	*planner
	actions    []int32
	reward     []float64
	first, end []int32 // by state: its edges
	target     []int32
	prob       []float64

	safeUntil []float64 // by state: the drift up to which its action is surely the best
	drift     float64   // the sum of the spans of all sweeps so far
}

// newIncumbents returns nil if they do not fit in memory, or the clock stops it.
func (p *planner) newIncumbents(actions []int32) *incumbents {
	m, first := p.model, make([]int32, p.states+1)
	sized := newChunks(p.states, p.states*m.Actions.Len()).each(p.clock, 1, func(_, from, to int) {
		for state := from; state < to; state++ {
			longest := 0
			for action := range m.Actions.Len() {
				longest = max(longest, len(m.Transitions(state, action)))
			}
			first[state+1] = first[state] + int32(longest)
		}
	})
	edges := int(first[p.states])
	if !sized || !p.reserve(24*p.states+12*edges) {
		return nil
	}
	return &incumbents{
		planner: p, actions: actions, reward: make([]float64, p.states), first: first, end: make([]int32, p.states),
		target: make([]int32, edges), prob: make([]float64, edges), safeUntil: make([]float64, p.states),
	}
}

// sweep is an ordinary sweep if challenge is set, and else follows the actions as they
// are. Every change to v must come from this method, or the leads would not hold.
func (in *incumbents) sweep(v, next []float64, challenge bool) (change, bool) {
	d, finished := in.eachState(func(from, to int) change {
		d := noChange
		for state := from; state < to; state++ {
			if challenge && in.safeUntil[state] <= in.drift {
				c := in.choose(state, v)
				in.install(state, c)
				next[state], d.forgone = c.best, max(d.forgone, c.best-c.value)
			} else {
				next[state] = in.value(state, v)
			}
			d.add(v[state], next[state])
		}
		return d
	})
	in.drift += d.span() + roundoff*d.size
	return d, finished
}

func (in *incumbents) value(state int, v []float64) float64 {
	targets, future := in.target[in.first[state]:in.end[state]], 0.0
	probs := in.prob[in.first[state]:][:len(targets)]
	for i, target := range targets {
		future += probs[i] * v[target]
	}
	return in.reward[state] + in.model.Discount*future
}

func (in *incumbents) install(state int, c choice) {
	in.safeUntil[state] = in.drift + c.value - c.runnerUp - 2*tieShare*math.Abs(c.value)
	if c.action == in.actions[state] && in.drift > 0 {
		return
	}
	in.actions[state], in.reward[state] = c.action, in.model.Reward(state, int(c.action))
	in.pack(state, in.model.Transitions(state, int(c.action)))
}

func (in *incumbents) pack(state int, transitions []envs.Transition) {
	edge := in.first[state]
	for i := range transitions {
		if t := &transitions[i]; !t.Terminated() {
			in.target[edge], in.prob[edge] = t.Next, t.Prob
			edge++
		}
	}
	in.end[state] = edge
}
