package rare

import (
	"cmp"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// reach is the part of a model that an agent can get to.
type reach struct {
	states     []int32
	rewards    envs.Bounds // of one step
	allProbed  bool        // a probe has been in each of the states
	terminates bool
}

// reach follows the actions that the agent takes, from the start. If they do not depend
// on the state alone, the probes say which they are. A recorded run may take any.
func (p *prober) reach() reach {
	switch {
	case p.Agent.NewActor == nil:
		return p.search(p.Model.Offers)
	case p.Agent.MayTake != nil:
		return p.search(p.Agent.MayTake)
	}
	actions := p.Model.Actions.Len()
	taken, possible := make([]bool, actions), slices.Repeat([]bool{p.Agent.Actions == nil}, actions)
	for row, weight := range p.choices {
		if weight > 0 {
			taken[row%actions] = true
		}
	}
	if p.Agent.Actions != nil {
		for action := range p.Agent.Actions {
			possible[action] = true
		}
	}
	r := p.search(func(state, action int) bool {
		return p.choices[state*actions+action] > 0 || taken[action] && !p.visited[state]
	})
	r.includeActions(p.Model, possible, p.Agent.Assumption == nil)
	return r
}

// search is breadth first, up to the horizon.
func (p *prober) search(takes func(state, action int) bool) reach {
	m := p.Model
	r := reach{states: slices.Clone(m.Start().States), rewards: noRewards, allProbed: true}
	depth := make([]int32, m.States.Len()) // 1 at the start
	for _, state := range r.states {
		depth[state] = 1
	}
	for i := 0; i < len(r.states); i++ { // which grows meanwhile
		state := int(r.states[i])
		r.allProbed = r.allProbed && p.visited[state]
		for action := range m.Actions.Len() {
			if !takes(state, action) || !m.Offers(state, action) {
				continue
			}
			if r.rewards != m.RewardBounds() {
				r.rewards = r.rewards.Hull(rewardsOf(m, state, action))
			}
			for _, t := range m.Transitions(state, action) {
				r.terminates = r.terminates || t.Terminated()
				if !t.Terminated() && depth[t.Next] == 0 && int(depth[state]) != m.Horizon {
					depth[t.Next], r.states = depth[state]+1, append(r.states, t.Next)
				}
			}
		}
	}
	return r
}

// includeActions adds the rewards of actions that no probe saw taken, since some other
// history may lead to them. It leaves out penalties so large beside the rest that no
// agent which plans with the right model would risk them.
func (r *reach) includeActions(m *envs.Model, possible []bool, knowsModel bool) {
	const mostSteps = 100 // whose rewards could make up for a penalty
	all := m.RewardBounds()
	each := func(visit func(rewards envs.Bounds)) {
		for i := 0; i < len(r.states) && r.rewards != all; i++ {
			for action := range possible {
				if possible[action] {
					visit(rewardsOf(m, int(r.states[i]), action))
				}
			}
		}
	}
	if r.rewards.Upper < all.Upper {
		each(func(rewards envs.Bounds) { r.rewards.Upper = max(r.rewards.Upper, rewards.Upper) })
	}
	prohibitive := -min(m.Weight(m.MaxSteps()), mostSteps) * cmp.Or(r.rewards.WithZero().Gap(), m.FinestReward())
	each(func(rewards envs.Bounds) {
		if rewards.Lower >= prohibitive || !knowsModel {
			r.rewards.Lower = min(r.rewards.Lower, rewards.Lower)
		}
	})
}

// noRewards holds no number, so its hull with any bounds is those bounds.
var noRewards = envs.Bounds{Lower: math.Inf(1), Upper: math.Inf(-1)}

func rewardsOf(m *envs.Model, state, action int) envs.Bounds {
	rewards := noRewards
	for _, t := range m.Transitions(state, action) {
		readings := []envs.Reading{{}} // in an MDP, the transition pays all
		if !m.IsMDP() {
			readings = m.Readings(t.Sensor())
		}
		for _, r := range readings {
			rewards = rewards.Hull(envs.Bounds{Lower: t.Reward + r.Reward, Upper: t.Reward + r.Reward})
		}
	}
	return rewards
}
