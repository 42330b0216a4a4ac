package mdp

import (
	"math"

	"github.com/beliefgym/beliefgym/envs"
)

// NewBuilder begins an MDP that a planner derives from a model, with that model's objective. The limits
// on users' models do not apply to it, since the planner counts its own memory.
func NewBuilder(source *envs.Model, states envs.Space, actions int) *envs.Builder {
	spec := envs.Spec{States: states, Actions: envs.Numbered(actions), Discount: source.Discount, Horizon: source.Horizon}
	return envs.NewBuilder(spec, envs.Limits{States: math.MaxInt32, Entries: math.MaxInt32})
}
