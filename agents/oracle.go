package agents

import "context"

// newOracle makes the agent that sees the state, and acts optimally on it.
func newOracle(ctx context.Context, _ Spec, plans *Plans) (*Agent, error) {
	solution, err := plans.FullyObserved(ctx)
	if err != nil {
		return nil, err
	}
	return followingSolution(ctx, plans.Model, solution)
}
