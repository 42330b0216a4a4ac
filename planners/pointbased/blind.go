package pointbased

import (
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/momdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// blindBound is a value that some way of acting earns from every state.
type blindBound struct {
	least   float64 // of the expected rewards
	forever float64 // the largest c with c ≤ reward + discount × P(going on) × c throughout
}

// blindBounds is what a model pays without any observation.
type blindBounds struct {
	action int        // the best to take for ever
	best   blindBound // what that earns
	worst  blindBound // what every policy earns, however bad; at discount 1 perhaps -Inf

	// With an indefinite horizon, drawing actions evenly takes the place of the best action where it
	// is no worse, since it ends every episode that can be ended.
	isRandom bool
	byBlock  [][]float64 // what the policy earns, if that was worked out; best then holds the least of them
}

func (b blindBounds) hasWorst() bool { return !math.IsInf(b.worst.forever, -1) }

func newBlindBounds(m *envs.Model) blindBounds {
	byAction, weight := make([]blindBound, m.Actions.Len()), m.Weight(0)
	for action := range byAction {
		byAction[action] = blindBound{m.ActionRewards(action).Lower, math.Inf(1)}
	}
	for state := range m.States.Len() {
		for action := range byAction {
			if b, reward := &byAction[action], m.Reward(state, action); reward < b.forever || reward < 0 && reward*weight < b.forever {
				b.forever = min(b.forever, valueIfRepeated(m, state, action))
			}
		}
	}
	all := blindBounds{best: byAction[0], worst: byAction[0]}
	for action, b := range byAction {
		if b.value(m, m.Horizon) > all.best.value(m, m.Horizon) {
			all.action, all.best = action, b
		}
		all.worst = blindBound{min(all.worst.least, b.least), min(all.worst.forever, b.forever)}
	}
	all.isRandom = m.HasIndefiniteHorizon() && all.worst.forever == all.best.forever
	return all
}

// valueIfRepeated is what a step would come to if it were all that ever happened.
func valueIfRepeated(m *envs.Model, state, action int) float64 {
	if reward := m.Reward(state, action); reward != 0 {
		return reward / (1 - m.Discount + m.Discount*m.EndingChance(envs.Certain(state), action))
	}
	return 0
}

// value gives the bound for the steps that remain. One backup of the value for k steps
// is at least the value for k+1, so a constant vector of it is a sound alpha vector.
func (b blindBound) value(m *envs.Model, remaining int) float64 {
	if remaining == 0 {
		return b.forever
	}
	return max(min(b.forever, 0), m.ReturnOf(policy.Bounds{Lower: b.least, Upper: b.least}, remaining, m.CanTerminate()).Lower)
}

// blindValue is the lower bound of any belief before the search.
func (p *problem) blindValue(remaining int) float64 {
	return p.blind.best.value(p.POMDP, remaining)
}

// addBlindVectors gives every stage and block its first vector, unless memory runs out.
func (lb *lowerBound) addBlindVectors() {
	var later []*alphaVector // by block, for one step fewer
	for remaining := min(lb.Horizon, 1); remaining <= lb.Horizon; remaining++ {
		values := slices.Repeat([]float64{lb.blindValue(remaining)}, lb.Widest)
		stage := make([]*alphaVector, len(lb.Blocks))
		for i, from := range lb.Blocks {
			stage[i] = &alphaVector{where: stageBlock{remaining, i}, action: lb.blind.action, values: values[:len(from.States)], isBlind: true}
		}
		if remaining == 0 {
			later = stage
		}
		for i, from := range lb.Blocks {
			if lb.blind.byBlock != nil {
				stage[i].values, stage[i].isBlind = lb.blind.byBlock[i], false
			}
			if lb.blind.isRandom {
				lb.makeRandom(stage[i], stage)
			} else if later != nil {
				stage[i].next = linksTo(later, &from.Dynamics[lb.blind.action])
			}
			if !lb.add(stage[i]) {
				return
			}
		}
		lb.blindVectors, lb.held = append(lb.blindVectors, stage...), lb.held+8*len(values)
		if lb.full = remaining < lb.Horizon && lb.isShortOfMemory(); lb.full {
			return
		}
		later = stage
	}
	for _, root := range lb.Roots {
		lb.best = append(lb.best, later[root.Block.Index])
	}
}

// linksTo picks, for each branch, the vector of its block.
func linksTo(byBlock []*alphaVector, d *momdp.Dynamics) (next []*alphaVector) {
	for _, to := range d.Branches {
		next = append(next, byBlock[to.Target.Index])
	}
	return next
}

// makeRandom turns a block's blind vector into a mixture of the actions. Their own values are
// never read, as no search can choose them.
func (lb *lowerBound) makeRandom(v *alphaVector, byBlock []*alphaVector) {
	block := lb.Blocks[v.where.block]
	v.isMixture = true
	for action := range block.Dynamics {
		v.next = append(v.next, &alphaVector{where: v.where, action: action, values: v.values, isBlind: true, next: linksTo(byBlock, &block.Dynamics[action])})
	}
}

// blindReactive is the policy of a solve with an indefinite horizon that finds no better one.
func blindReactive(m *envs.Model, blind blindBounds) *policy.Reactive {
	probs := envs.Certain(blind.action).Dense(m.Actions.Len())
	if blind.isRandom {
		probs = slices.Repeat([]float64{1 / float64(len(probs))}, len(probs))
	}
	return &policy.Reactive{Probs: slices.Repeat([][]float64{probs}, m.Shown().Len())}
}

// blindPolicy is the policy of a solve that stops before it finds a better one. It has
// a vector for each stage as far as they stay small; the margin covers the other stages.
func blindPolicy(m *envs.Model, blind blindBounds) (*policy.Vectors, policy.Margin) {
	const mostValues = 20_000
	stages := make([][]policy.Vector, max(min(m.Horizon, mostValues/m.States.Len()), 1))
	for stage := range stages {
		value := blind.best.value(m, min(stage+1, m.Horizon))
		if stage == len(stages)-1 {
			value = min(value, blind.best.value(m, m.Horizon))
		}
		stages[stage] = []policy.Vector{{Action: blind.action, Values: slices.Repeat([]float64{value}, m.States.Len())}}
	}
	return policy.NewDenseVectors(m.States.Len(), stages), func(remaining int) policy.Bounds {
		return policy.Bounds{Lower: blind.best.value(m, remaining) - stages[min(max(remaining, 1), len(stages))-1][0].Values[0]}
	}
}
