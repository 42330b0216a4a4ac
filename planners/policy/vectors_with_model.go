package policy

import (
	"context"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// VectorsWithModel is a policy over beliefs in a world other than the one that it was solved
// for. Its beliefs, and the actions of its vectors, are those of the model that it assumes.
type VectorsWithModel struct {
	Vectors    *Vectors
	Assumption *Assumption
}

// WithModel fits vectors that were solved for one model to the world. If both give the
// same beliefs, that is the vectors themselves.
func (v *Vectors) WithModel(solvedFor, world *envs.Model) (Policy, error) {
	a, err := NewAssumption(world, solvedFor)
	if err != nil {
		return nil, err
	}
	if a.givesSameBeliefs(world) {
		return v, nil
	}
	return v.Assuming(a, world)
}

// Assuming fits vectors to the world, given the model that they were solved for.
func (v *Vectors) Assuming(a *Assumption, world *envs.Model) (Policy, error) {
	for _, stage := range v.Stages {
		if len(slices.Concat(stage...)) == 0 {
			return nil, envs.Invalidf("a stage of the policy has no vectors")
		}
	}
	for action := range v.actions {
		if a.worldActions[action] == Unmatched {
			return nil, UnmatchedError("action", a.Model.Actions.Name(action), world.Actions)
		}
	}
	return &VectorsWithModel{Vectors: v, Assumption: a}, nil
}

// Kind is "vectors".
func (p *VectorsWithModel) Kind() string { return p.Vectors.Kind() }

// Bytes implements [Policy].
func (p *VectorsWithModel) Bytes() int64 { return p.Vectors.Bytes() + modelBytes(p.Assumption.Model) }

// In implements [Policy].
func (p *VectorsWithModel) In(world *envs.Model) Behaviour {
	b := p.Vectors.In(world)
	b.Assumption = p.Assumption
	b.NewActor = Stateless(func(_ context.Context, view *View) (int, error) {
		return p.Assumption.worldActions[p.Vectors.nearest(view.Assumed, world.Remaining(view.Steps)).Action], nil
	})
	b.Actions = func(yield func(int) bool) {
		p.Vectors.actions(func(action int) bool { return yield(p.Assumption.worldActions[action]) })
	}
	return b
}
