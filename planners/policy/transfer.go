package policy

import (
	"context"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// Transferred is a policy that was made for an assumed model, and acts in the world.
type Transferred struct {
	Policy
	Assumption *Assumption
}

// In implements [Policy].
func (p Transferred) In(world *envs.Model) Behaviour {
	m := p.Assumption.Model
	own := p.Policy.In(m)
	if vectors, ok := p.Policy.(*Vectors); ok { // the world can lead to beliefs that they do not cover
		own.NewActor = Stateless(func(_ context.Context, view *View) (int, error) {
			return vectors.nearest(view.Belief, m.Remaining(view.Steps)).Action, nil
		})
	}
	return p.Assumption.Transfer(own, world)
}

// Transfer says how a behaviour in the assumed model acts in the world. The assumption must
// come from [Assume].
func (a *Assumption) Transfer(own Behaviour, world *envs.Model) Behaviour {
	b := Behaviour{Assumption: a, DeterministicMarkov: own.DeterministicMarkov, Stationary: own.Stationary}
	if !world.Masked() { // or else it may have to take any
		b.Actions = slices.Values(a.possibleActions(own))
	}
	switch {
	case own.Memory != nil:
		a.transferMemory(&b, own.Memory, world)
	case own.Rule != nil && own.Rule.Action != nil && a.states != nil:
		a.transferRule(&b, own.Rule, world)
	default:
		a.transferActor(&b, own, world)
	}
	return b
}

func (a *Assumption) possibleActions(own Behaviour) (actions []int) {
	if own.Actions == nil || a.states != nil {
		return append([]int{0}, a.worldActions...)
	}
	for action := range own.Actions {
		actions = append(actions, a.worldActions[action])
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}

// ownSteps stops the agent's clock at the last step of the horizon that it assumes.
func (a *Assumption) ownSteps(steps int) int {
	if a.Model.Horizon == 0 {
		return steps
	}
	return min(steps, a.Model.Horizon-1)
}

// offered is an action of the world if a state offers it, and else the first that the state does offer.
func offered(world *envs.Model, state, action int) int {
	for other := 0; action == Unmatched || world.Masked() && !world.Offers(state, action); other++ {
		action = other
	}
	return action
}

// transferActor shows an actor its own belief.
func (a *Assumption) transferActor(b *Behaviour, own Behaviour, world *envs.Model) {
	b.NewActor = func() Actor {
		act, shown := own.NewActor(), new(View)
		return func(ctx context.Context, view *View) (int, error) {
			*shown = View{Belief: view.Assumed, Observation: a.observation(view.Observation), Steps: a.ownSteps(view.Steps), Random: view.Random}
			if a.Model.IsMDP() && len(shown.Belief.States) > 1 { // reset has not shown it a state
				shown.Belief = envs.Certain(shown.Belief.MostLikely())
			}
			action, err := act(ctx, shown)
			return offered(world, int(view.Belief.States[0]), a.worldActions[action]), err
		}
	}
	if own.MayDraw != nil {
		actions := a.possibleActions(own)
		mayTake := func(state, action int) bool {
			return world.Offers(state, action) && (world.Masked() || slices.Contains(actions, action))
		}
		b.MayTake, b.MayDraw = mayTake, func(state, _, action int) bool { return mayTake(state, action) }
	}
}

// transferRule looks up the world's state by name.
func (a *Assumption) transferRule(b *Behaviour, own *DecisionRule, world *envs.Model) {
	after := func(state, steps int) int {
		action := Unmatched
		if known := a.states[state]; known != Unmatched {
			action = a.worldActions[own.Action(known, a.Model.Remaining(a.ownSteps(steps)))]
		}
		return offered(world, state, action)
	}
	b.Input, b.NewActor = TrueState, Stateless(func(_ context.Context, view *View) (int, error) {
		return after(int(view.Belief.States[0]), view.Steps), nil
	})
	if !world.IsMDP() || !a.Model.IsMDP() { // it reads no observations, so none can be impossible
		b.Assumption = nil
	}
	if !b.Stationary && world.Horizon == 0 { // a rule goes by the steps that remain, which do not tell those taken
		return
	}
	b.Rule = DeterministicRule(1, func(state, remaining int) int { return after(state, world.Horizon-remaining) })
	if b.Stationary {
		b.MayTake = func(state, action int) bool { return action == after(state, 0) }
	} else {
		b.Rule.Stages = min(max(own.Stages+world.Horizon-a.Model.Horizon, 1), world.Horizon)
	}
}

// transferMemory keeps an automaton in its node where it has no link for an observation. One that
// is shown an unexpected first observation starts as it would after the likeliest.
func (a *Assumption) transferMemory(b *Behaviour, own *Automaton, world *envs.Model) {
	firsts, likeliest := map[int][]NodeProb{}, envs.Branch{}
	for _, start := range a.Model.Starts() {
		if firsts[start.Observation] = own.First(start.Observation); start.Prob > likeliest.Prob {
			likeliest = start
		}
	}
	memory := &Automaton{Nodes: own.Nodes, Name: own.Name, Action: func(node int32) int { return a.worldActions[own.Action(node)] }}
	memory.First = func(observation int) []NodeProb {
		if nodes := firsts[a.observation(observation)]; nodes != nil {
			return nodes
		}
		return firsts[likeliest.Observation]
	}
	memory.Next = func(node int32, observation int) []NodeProb {
		if known := a.observation(observation); known != Unmatched {
			if nodes := own.Next(node, known); len(nodes) > 0 {
				return nodes
			}
		}
		return []NodeProb{{node, 1}}
	}
	if !world.Masked() { // where a node does not decide the action
		b.Memory = memory
	}
	b.Input, b.NewActor = Observations, func() Actor {
		var node int32
		return func(_ context.Context, view *View) (int, error) {
			nodes := memory.First(view.Observation)
			if view.Steps > 0 {
				nodes = memory.Next(node, view.Observation)
			}
			node = nodes[Draw(view.Random.Float64(), len(nodes), func(i int) float64 { return nodes[i].Prob })].Node
			return offered(world, view.Observation, memory.Action(node)), nil
		}
	}
}
