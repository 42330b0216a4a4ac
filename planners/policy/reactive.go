package policy

import (
	"context"
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
)

// Reactive is a memoryless policy that may draw its action at random.
type Reactive struct {
	// Probs[i][a] is the chance of action a when the agent sees i.
	Probs [][]float64
	// OnState says that i is the true state. Otherwise it is the last observation,
	// numbered as the model shows it.
	OnState bool
}

// Kind is "reactive".
func (*Reactive) Kind() string { return "reactive" }

// Bytes implements [Policy].
func (r *Reactive) Bytes() int64 { return stageBytes(r.Probs, 8) }

// In implements [Policy].
func (r *Reactive) In(world *envs.Model) Behaviour {
	b := Behaviour{NewActor: Stateless(r.act), Input: LastObservation, Actions: r.actions}
	b.MayDraw = func(_, observation, action int) bool { return r.Probs[observation][action] > 0 }
	if r.OnState {
		b.Input = TrueState
		b.MayDraw = func(state, _, action int) bool { return r.Probs[state][action] > 0 }
	}
	if !r.OnState && !world.IsMDP() {
		b.Memory = r.automaton(world)
		return b
	}
	b.MayTake = func(state, action int) bool { return r.Probs[state][action] > 0 }
	b.Rule = &DecisionRule{Stages: 1, Probs: func(into []float64, state, _ int) {
		copy(into, r.Probs[state])
		vec.Normalise(into)
	}}
	return b
}

func (r *Reactive) act(_ context.Context, view *View) (int, error) {
	seen := view.Observation
	if r.OnState {
		seen = int(view.Belief.States[0])
	}
	probs := r.Probs[seen]
	return Draw(view.Random.Float64(), len(probs), func(action int) float64 { return probs[action] }), nil
}

func (r *Reactive) actions(yield func(int) bool) {
	for _, probs := range r.Probs {
		for action, prob := range probs {
			if prob > 0 && !yield(action) {
				return
			}
		}
	}
}

// automaton remembers the action that it has drawn, not the observation:
// that is all that matters, and there are usually fewer actions.
func (r *Reactive) automaton(world *envs.Model) *Automaton {
	draw := func(observation int) (drawn []NodeProb) {
		for action, prob := range r.Probs[observation] {
			if prob > 0 {
				drawn = append(drawn, NodeProb{int32(action), prob})
			}
		}
		return drawn
	}
	return &Automaton{
		Nodes:  world.Actions.Len(),
		Action: func(node int32) int { return int(node) },
		First:  draw,
		Next:   func(_ int32, observation int) []NodeProb { return draw(observation) },
		Name:   func(node int32) string { return fmt.Sprintf("action %q", world.Actions.Name(int(node))) },
	}
}
