package policy

import (
	"context"
	"slices"

	"github.com/beliefgym/beliefgym/envs"
)

// Table is a deterministic policy that sees the state.
type Table struct {
	// Stages[k][s] is the action in state s when k+1 steps remain. The last stage
	// serves all longer horizons, so a stationary policy has one.
	Stages [][]int32
}

// Kind is "table".
func (*Table) Kind() string { return "table" }

// Action is what to do in a state when some steps remain; 0 means no horizon.
func (t *Table) Action(state, remaining int) int {
	return int(t.Stages[stageIndex(len(t.Stages), remaining)][state])
}

// Bytes is the memory that the table holds.
func (t *Table) Bytes() int64 { return stageBytes(t.Stages, 4) }

// In implements [Policy].
func (t *Table) In(world *envs.Model) Behaviour {
	return Behaviour{
		NewActor: Stateless(func(_ context.Context, view *View) (int, error) {
			return t.Action(int(view.Belief.States[0]), world.Remaining(view.Steps)), nil
		}),
		Input:               TrueState,
		DeterministicMarkov: true,
		Stationary:          world.Horizon == 0 || len(t.Stages) == 1,
		Rule:                DeterministicRule(len(t.Stages), t.Action),
		MayTake: func(state, action int) bool {
			return slices.ContainsFunc(t.Stages, func(stage []int32) bool { return int(stage[state]) == action })
		},
	}
}
