package mdp

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Evaluate finds the value of a fixed policy that sees the state, and so has a
// [policy.DecisionRule]. The solution's bounds hold that value at the
// start, and its Values hold it at every state. The policy must fit the model and
// take only actions on offer, as those from a planner or from [policyfile.Read] do.
func Evaluate(ctx context.Context, m *envs.Model, fixed policy.Policy, o policy.Options) (*policy.Solution, error) {
	r := fixed.In(m).Rule
	if r == nil {
		return nil, envs.Invalidf("this %s policy does not act on the state alone", fixed.Kind())
	}
	return evaluate(ctx, m, r, fixed, o)
}

// EvaluateRandom is [Evaluate] for the agent that draws evenly among the actions on
// offer. Since it ignores what it sees, this is its value in a POMDP too. The
// solution has no policy.
func EvaluateRandom(ctx context.Context, m *envs.Model, o policy.Options) (*policy.Solution, error) {
	even := func(into []float64, state, _ int) {
		for action := range into {
			into[action] = 0
			if m.Offers(state, action) {
				into[action] = 1
			}
		}
		vec.Normalise(into)
	}
	return evaluate(ctx, m, &policy.DecisionRule{Probs: even, Stages: 1}, nil, o)
}

// EvaluateConstant is [EvaluateRandom] for the agent that always takes one action, which every state must offer.
func EvaluateConstant(ctx context.Context, m *envs.Model, action int, o policy.Options) (*policy.Solution, error) {
	return evaluate(ctx, m, policy.DeterministicRule(1, func(int, int) int { return action }), nil, o)
}

func evaluate(ctx context.Context, m *envs.Model, r *policy.DecisionRule, fixed policy.Policy, o policy.Options) (*policy.Solution, error) {
	p := newPlanner(ctx, m, o, evaluationName)
	p.fixed = r
	solution, err := p.run()
	if err == nil {
		solution.Policy = fixed
	}
	return solution, err
}
