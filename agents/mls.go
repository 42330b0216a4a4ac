package agents

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
)

// newMostLikelyState makes the agent that acts as if its likeliest state were
// certain, however little likelier than the others that is.
func newMostLikelyState(ctx context.Context, plans *Plans) (*Agent, error) {
	values, err := plans.stateValues(ctx)
	if err != nil {
		return nil, err
	}
	return scoring(plans.Model, TieTolerance(plans.Model), func(scores []float64, b envs.Belief, remaining int) {
		values.AddQ(scores, b.MostLikely(), 1, remaining)
	}), nil
}
