package experiment

import (
	"cmp"
	"context"
	"errors"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// Outcome is how one episode went.
type Outcome = simulator.Outcome

// Step is one step of an episode.
type Step = simulator.Step

// Engine runs cases. Only Load is required.
type Engine struct {
	Load     problem.Loader
	Solve    planners.Solver // planners.Solve by default
	Recorded Recordings      // serves the agents named run:NAME
	Workers  int             // goroutines that one call may keep busy; one for each core by default
	// OpenPolicy gives the contents of a policy for which a case holds only a reference.
	OpenPolicy func(context.Context, agents.PolicyText) (agents.PolicyText, error)
}

func (e Engine) workers() int { return cmp.Or(e.Workers, compute.Cores()) }

// Watch follows a simulation. Its functions are optional, and are called from one
// goroutine at a time.
type Watch struct {
	Progress func(done, total int)
	// Episode gets every outcome, by rising episode and then in the order of the agents.
	Episode func(episode int, agent string, outcome Outcome) error
	// Steps gets the steps of those episodes, in the same order, but none of a recorded run.
	Steps func(m *envs.Model, episode int, agent string, steps []Step) error
}

// Run takes a case through all its stages. If it is cancelled after some episodes, their
// result comes with the error.
func (e Engine) Run(ctx context.Context, c Case, watch Watch) (Result, error) {
	prepared, err := e.Prepare(ctx, c)
	if err != nil {
		return Result{}, err
	}
	tally, err := e.Simulate(ctx, prepared, 0, prepared.Episodes, watch)
	if errors.Is(err, context.Canceled) && tally != nil && tally.Episodes > 0 {
		return prepared.summarise(tally), err
	} else if err != nil {
		return Result{}, err
	}
	return e.Summarise(ctx, prepared, tally)
}
