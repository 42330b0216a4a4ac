package agents

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
)

// newQMDP makes the agent of Littman, Cassandra and Kaelbling (1995), which averages
// the fully observed action values over its belief. It expects to be told the
// state after this step, so it never pays to find it out.
func newQMDP(ctx context.Context, plans *Plans) (*Agent, error) {
	values, err := plans.stateValues(ctx)
	if err != nil {
		return nil, err
	}
	return scoring(plans.Model, TieTolerance(plans.Model), func(scores []float64, b envs.Belief, remaining int) {
		for i, state := range b.States {
			values.AddQ(scores, int(state), b.Probs[i], remaining)
		}
	}), nil
}
