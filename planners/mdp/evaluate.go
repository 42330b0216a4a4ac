package mdp

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/vec"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// rule is a fixed policy that sees the state.
type rule struct {
	// chances fills in the chance of each action. They sum to 1 over those on offer.
	chances func(into []float64, state, remaining int)
	// stages is the number of remaining steps from which the rule stays the same.
	stages int
}

// Evaluate finds the value of a fixed policy that sees the state: a [policy.Table],
// or a [policy.Reactive] on states. The solution's bounds hold that value at the
// start, and its Values hold it at every state. The policy must fit the model and
// take only actions on offer, as those from a planner or from [policy.Read] do.
func Evaluate(ctx context.Context, m *envs.Model, fixed policy.Policy, o policy.Options) (*policy.Solution, error) {
	r, err := ruleOf(m, fixed)
	if err != nil {
		return nil, err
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
	return evaluate(ctx, m, &rule{chances: even, stages: 1}, nil, o)
}

func evaluate(ctx context.Context, m *envs.Model, r *rule, fixed policy.Policy, o policy.Options) (*policy.Solution, error) {
	p := newPlanner(ctx, m, o, EvaluationName)
	p.rule = r
	solution, err := p.run()
	if err == nil {
		solution.Policy = fixed
	}
	return solution, err
}

func ruleOf(m *envs.Model, fixed policy.Policy) (*rule, error) {
	switch fixed := fixed.(type) {
	case *policy.Table:
		return &rule{stages: len(fixed.Stages), chances: func(into []float64, state, remaining int) {
			clear(into)
			into[fixed.Action(state, remaining)] = 1
		}}, nil
	case *policy.Reactive:
		if fixed.OnState || m.IsMDP() {
			return &rule{stages: 1, chances: func(into []float64, state, _ int) {
				copy(into, fixed.Probs[state])
				vec.Normalise(into)
			}}, nil
		}
	}
	return nil, envs.Invalidf("this %s policy does not act on the state alone", fixed.Kind())
}
