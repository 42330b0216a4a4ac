package mdp

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// refine helps a solve that rounding has stopped short. Rounding is allowed for by the
// largest value of any state, which may be one that nobody would enter. So the part of the
// model that matters is solved again alone, if its values are far smaller.
func (p *planner) refine() {
	const farSmaller, hugeLoss = 1e-3, 1e-6 // as shares of the largest value
	values := p.solution.Values
	size := p.largestValue(nil)
	if p.largestValue(p.model.Start().States) >= farSmaller*size {
		return
	}
	// The first try keeps all that an agent who does not see the state may need.
	for _, margin := range []float64{hugeLoss * size, 0} {
		takes := p.nearOptimal(margin + 4*values.Error)
		if states := policy.ReachableBy(p.model, takes); p.largestValue(states) < farSmaller*size {
			slices.Sort(states)
			p.solvePart(states, takes)
			return
		}
	}
}

// largestValue is the largest finite size among some states, or with nil among all.
func (p *planner) largestValue(states []int32) (size float64) {
	if states == nil {
		states = vec.Indices(p.states)
	}
	for _, state := range states {
		if value := math.Abs(p.solution.Values.V(int(state), p.model.Horizon)); value > size && value < policy.NoBound {
			size = value
		}
	}
	return size
}

// nearOptimal says which actions the fixed policy takes or, with none, come within a margin of the best.
func (p *planner) nearOptimal(margin float64) func(state, action int) bool {
	m, values := p.model, p.solution.Values
	stages, probs := min(len(values.Stages)+1, m.Horizon), make([]float64, m.Actions.Len())
	if p.fixed != nil {
		stages = min(p.fixed.Stages, m.Horizon)
	}
	return func(state, action int) bool {
		for remaining := min(stages, 1); remaining <= stages; remaining++ {
			if p.fixed != nil {
				p.fixed.Probs(probs, state, remaining)
			}
			if probs[action] > 0 || p.fixed == nil && values.Q(state, action, remaining) >= values.V(state, remaining)-margin {
				return true
			}
		}
		return false
	}
}

// partOf is the MDP of some states and actions, which must lead to no other state.
func partOf(m *envs.Model, states []int32, takes func(state, action int) bool) (*envs.Model, error) {
	b := NewBuilder(m, envs.Numbered(len(states)), m.Actions.Len())
	start, indices := make([]float64, len(states)), make([]int, m.States.Len())
	for i, state := range states {
		indices[state] = i
	}
	for i, state := range m.Start().States {
		start[indices[state]] = m.Start().Probs[i]
	}
	b.Start(start)
	for i, state := range states {
		for action := range m.Actions.Len() {
			if !takes(int(state), action) {
				continue
			}
			reward := m.Reward(int(state), action)
			for _, t := range m.Transitions(int(state), action) {
				b.Add(i, action, envs.Outcome{Next: indices[t.Next], Prob: t.Prob, Reward: reward, Terminated: t.Terminated()})
			}
		}
	}
	return b.Build()
}

// solvePart takes over the bounds of a part, and its values and actions, if they are better.
func (p *planner) solvePart(states []int32, takes func(state, action int) bool) {
	m, o := p.model, p.options
	part, err := partOf(m, states, takes)
	if err != nil {
		return
	}
	o.Trace, o.Progress, o.Memory = false, nil, max(o.Memory-p.budget.Held(), 1)
	inner := newPlanner(p.budget.Context(), part, o, p.solution.Planner)
	if p.fixed != nil {
		inner.fixed = &policy.DecisionRule{Stages: p.fixed.Stages, Probs: func(into []float64, state, remaining int) {
			p.fixed.Probs(into, int(states[state]), remaining)
		}}
	}
	finer, err := inner.run()
	if err != nil || finer.Gap() >= p.solution.Gap() {
		return
	}
	p.report(finer.Lower, finer.Upper)
	whole := p.solution.Values
	values := overlay(max(len(whole.Stages), len(finer.Values.Stages)), p.states, states, whole.V, finer.Values.V)
	drift := func(v *policy.Values) float64 {
		return v.Drift * math.Pow(m.Discount, float64(len(values)-len(v.Stages)))
	}
	drifted := 0.0 // the states outside the part now drift as it does
	if len(values) < m.Horizon {
		drifted = math.Abs(drift(whole)-drift(finer.Values)) * m.Weight(m.Horizon-len(values))
	}
	p.solution.Values = policy.NewValues(m, values, drift(finer.Values), max(whole.Error+drifted, finer.Values.Error))
	if p.fixed == nil {
		outside, inside := p.solution.Policy.In(m).Rule, finer.Policy.In(m).Rule
		p.solution.Policy = &policy.Table{Stages: overlay(max(outside.Stages, inside.Stages), p.states, states,
			func(state, remaining int) int32 { return int32(outside.Action(state, remaining)) },
			func(state, remaining int) int32 { return int32(inside.Action(state, remaining)) })}
	}
}

// overlay tabulates a function of the state by stage, and within a part of the states another.
func overlay[T any](stages, size int, part []int32, outside, inside func(state, remaining int) T) [][]T {
	table := make([][]T, stages)
	for k := range table {
		table[k] = make([]T, size)
		for state := range size {
			table[k][state] = outside(state, k+1)
		}
		for i, state := range part {
			table[k][state] = inside(i, k+1)
		}
	}
	return table
}
