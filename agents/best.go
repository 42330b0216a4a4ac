package agents

import (
	"context"
	"fmt"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners"
)

// KindBest is the agent that follows the best policy found with a limited memory.
const KindBest = "best"

var bestKind = Kind{
	Name:    KindBest,
	Help:    "follows the best policy found with a window of observations, or with some nodes of memory",
	Options: planners.Limit{},
	Solves:  true,
	Check: func(spec Spec) error {
		limit, _ := spec.Options.(planners.Limit)
		if limit.Window == 0 && limit.Nodes == 0 {
			return envs.Invalidf("the agent best needs a limit on its memory, as in best:window=2 or best:nodes=2")
		}
		return limit.Check()
	},
	New: newBest,
}

func newBest(ctx context.Context, spec Spec, solutions *Solutions) (*Agent, error) {
	if spec.Policy != "" {
		return newFromFile(ctx, spec, solutions)
	}
	limit, _ := spec.Options.(planners.Limit)
	solution, err := solutions.bestWith(ctx, limit)
	if err != nil {
		return nil, err
	}
	agent, err := Following(ctx, solutions.Model, solution.Policy)
	if err != nil {
		return nil, err
	}
	agent.Found = solution
	if !solution.Converged {
		more := "more"
		if solution.IsFinite() {
			more = fmt.Sprintf("up to about %.3g more", solution.Gap())
		}
		agent.Notes = []string{fmt.Sprintf("it is the best found among %s, and another of those may earn %s", limit.Class(), more)}
	}
	return agent, nil
}
