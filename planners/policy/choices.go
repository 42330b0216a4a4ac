package policy

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
)

// Choices lists what a policy may do on a view, where its actor would draw one. Memory is the Next
// of the choice before, and is not read at the first step. It serves the behaviour of any [Policy].
func (b *Behaviour) Choices(ctx context.Context, world *envs.Model, view *View, memory int) (choices []Choice, _ error) {
	switch {
	case b.Rule != nil:
		probs := make([]float64, world.Actions.Len())
		b.Rule.Probs(probs, int(view.Belief.States[0]), world.Remaining(view.Steps))
		for action, prob := range probs {
			if prob > 0 {
				choices = append(choices, Choice{Action: action, Prob: prob})
			}
		}
	case b.Memory != nil:
		for _, next := range b.Memory.after(memory, view) {
			choices = append(choices, Choice{b.Memory.Action(next.Node), int(next.Node), next.Prob})
		}
	case b.Clocked != nil:
		links := b.Clocked.Start
		if view.Steps > 0 {
			links = b.Clocked.phase(memory, world.Remaining(view.Steps-1)).Next
		}
		if node, linked := links[view.Observation]; linked {
			choices = []Choice{{b.Clocked.phase(node, world.Remaining(view.Steps)).Action, node, 1}}
		}
	default:
		action, err := b.NewActor()(ctx, view)
		return []Choice{{Action: action, Prob: 1}}, err
	}
	if len(choices) == 0 {
		return nil, noActionError(world, view)
	}
	return choices, nil
}

func noActionError(world *envs.Model, view *View) error {
	return envs.Invalidf("the policy has no action for observation %q at step %d", world.Shown().Name(view.Observation), view.Steps)
}

// MayReadClock reports whether the steps that remain of a horizon may change what a policy does.
func (b *Behaviour) MayReadClock() bool {
	return !b.Stationary && b.Memory == nil && (b.Rule == nil || b.Rule.Stages > 1)
}

func (a *Automaton) after(node int, view *View) []NodeProb {
	if view.Steps == 0 {
		return a.First(view.Observation)
	}
	return a.Next(int32(node), view.Observation)
}

// Draw picks one of n things by their chances, which sum to 1, given a uniform number.
func Draw(uniform float64, n int, prob func(int) float64) (drawn int) {
	for i := 0; i < n && uniform >= 0; i++ {
		if p := prob(i); p > 0 {
			drawn, uniform = i, uniform-p
		}
	}
	return drawn
}
