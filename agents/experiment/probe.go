package experiment

import (
	"context"

	"github.com/beliefgym/beliefgym/agents/experiment/rare"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// probe finds what a sample of an agent's returns may miss, once its weights are chosen.
func (p *Prepared) probe(ctx context.Context, a *preparedAgent) (err error) {
	const leastProbes, steps, searchingSteps = 32, 10_000, 600
	options := rare.Options{Streams: p.pilotStreams(probingPilot), LeastProbes: min(p.Episodes, leastProbes), Steps: steps}
	options.StateValues = func() *policy.Values { // only an evaluation has yet to solve for them
		if solution, err := p.solutions.FullyObserved(ctx); err == nil { // at discount 1 there may be no finite optimum
			return solution.Values
		}
		return nil
	}
	if !a.isRecorded() && a.Searches() {
		options.LeastProbes, options.Steps = min(p.pilotEpisodes(a), leastProbes), searchingSteps
	}
	a.allowances, err = rare.Allow(ctx, p.simulatorConfig(a), options)
	return err
}
