package agents

import "context"

// newBelief makes the agent that follows the best policy found: over beliefs in a
// POMDP, and over states in an MDP.
func newBelief(ctx context.Context, _ Spec, plans *Plans) (*Agent, error) {
	if plans.Saved != nil {
		return Following(ctx, plans.Model, plans.Saved)
	}
	solution, err := plans.Optimum(ctx)
	if err != nil {
		return nil, err
	}
	return followingSolution(ctx, plans.Model, solution)
}
