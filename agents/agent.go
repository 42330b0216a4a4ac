package agents

import (
	"context"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Agent is one way of acting in one problem. It is immutable, and only NewActor is required.
type Agent struct {
	policy.Behaviour
	// RoundingSensitive says that it has no tolerance for ties, so that the last bits of a belief can decide its action.
	RoundingSensitive bool
	// Notes say where a limit on work or memory has changed how the agent acts.
	Notes []string
	// ActorBytes is the most that one actor holds, where that is much.
	ActorBytes int64
	// Policy is what the agent follows, if one of the kinds of policy can hold that.
	Policy policy.Policy
	// Found is the solution that gave the policy, if the agent had a solve of its own.
	Found *policy.Solution
	// Solve, if set, has a planner bound what the agent earns.
	Solve func(context.Context) (*policy.Solution, error)
}

// Following makes the agent that follows a policy of any kind.
func Following(ctx context.Context, m *envs.Model, p policy.Policy) (*Agent, error) {
	p, err := planners.ReadyToPlay(ctx, m, p)
	if err != nil {
		return nil, err
	}
	return following(m, p), nil
}

func following(m *envs.Model, p policy.Policy) *Agent {
	return &Agent{Behaviour: p.In(m), Policy: p, RoundingSensitive: !m.IsMDP()}
}

// followingSolution trusts a planner's links, which take long to check in a large controller.
func followingSolution(ctx context.Context, m *envs.Model, solution *policy.Solution) (agent *Agent, err error) {
	agent = following(m, solution.Policy)
	if agent.Memory != nil && agent.Memory.First == nil { // it has yet to be given a start
		if agent, err = Following(ctx, m, solution.Policy); err != nil {
			return nil, err
		}
	}
	agent.Solve = func(context.Context) (*policy.Solution, error) { return solution, nil }
	return agent, nil
}
