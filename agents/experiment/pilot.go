package experiment

import (
	"context"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment/activity"
	"github.com/beliefgym/beliefgym/agents/experiment/explain"
	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Each kind of pilot has random streams of its own.
const (
	fittingPilot uint32 = iota + 1
	sizingPilot
	probingPilot
	loopingPilot
	timingPilot
)

const (
	smallestPilot, largestPilot = 200, 1000
	episodesPerPilotEpisode     = 10
)

func (p *Prepared) pilotStreams(pilot uint32) streamSource {
	seed := p.Case.Seed
	return func(k int) simulator.Streams {
		return simulator.Streams{World: envs.NewRandom(seed, uint32(k), pilot, 0), Agent: envs.NewRandom(seed, uint32(k), pilot, 1)}
	}
}

// pilotSize is how many episodes fit the weights for an experiment of some episodes.
func pilotSize(episodes int) int {
	return max(min(episodes/episodesPerPilotEpisode, largestPilot), smallestPilot)
}

// pilotEpisodes is the size of an agent's fitting pilot, which runs on one core.
func (p *Prepared) pilotEpisodes(a *preparedAgent) int {
	episodes := pilotSize(p.Episodes)
	if a.Searches() {
		episodes = max(min(p.Episodes/episodesPerPilotEpisode/2, largestPilot), fewestToFit)
	}
	return min(episodes, p.Episodes)
}

// runPilot fits the weights of an agent's control variates, and explains its losses.
func (p *Prepared) runPilot(ctx context.Context, a *preparedAgent) (err error) {
	config, log, episodes := p.simulatorConfig(a), explain.NewLog(p.model), p.pilotEpisodes(a)
	var sample weightSample
	needsVariates := !a.exact && !a.looping.Seen
	if needsVariates {
		sample = p.newWeightSample(a.Input)
	}
	config.Weights = sample.measured()
	switch {
	case p.needsExplaining(a):
		config.OnDecision = log.Add
	case !needsVariates: // there is nothing to learn but the speed
		episodes = min(episodes, fewestToFit)
	}
	sim, streams := simulator.New(config), p.pilotStreams(fittingPilot)
	phase, seconds := activity.PhaseOf(ctx), make([]float64, episodes)
	for k := range episodes {
		phase.SetEpisode(k+1, episodes)
		began := time.Now()
		outcome, variates, err := sim.Play(ctx, streams(k))
		if err != nil {
			return err
		}
		seconds[k] = time.Since(began).Seconds()
		sample.add(outcome.Discounted, variates)
	}
	a.episodeSeconds = usualSeconds(seconds)
	if a.looping.Seen { // at worst
		a.episodeSeconds *= float64(p.maxSteps(a)) / float64(a.looping.Patience)
	}
	a.weights = sample.fit()
	if config.OnDecision != nil {
		a.explanation, err = p.explain(ctx, log, p.solution, episodes)
	}
	return err
}

// explain judges the decisions of some episodes by a solution of the log's model.
func (p *Prepared) explain(ctx context.Context, log *explain.Log, optimum *policy.Solution, episodes int) (explain.Explanation, error) {
	solutions := explain.Solutions{
		Optimum: optimum, FullyObserved: p.fullyObserved, ValueCost: 1, Precision: p.Case.Settings.Precision, Timeout: p.timeout(),
	}
	if solved := valueFunctionOf(optimum.Policy); solved != nil {
		solutions.ValueCost = solved.Cost(p.model.Horizon)
	}
	return log.Explain(ctx, solutions, episodes)
}

// usualSeconds is the mean time of some episodes, without the few slowest. Those may have waited
// for a core, which would make a short experiment on a busy server pass for a long one.
func usualSeconds(seconds []float64) float64 {
	const mostLeftOut = 4
	slices.Sort(seconds)
	return stat.Mean(seconds[:len(seconds)-min(len(seconds)/5, mostLeftOut)], nil)
}

// needsExplaining is false for an agent that would be measured by its own policy, that
// knows more than that policy assumes, or that is known to be optimal. It is also false for
// one that may never end, whose regret is more than the sum of its losses.
func (p *Prepared) needsExplaining(a *preparedAgent) bool {
	optimal := a.exact && agents.IsExact(p.model, envs.Bounds{Lower: a.bounds[0], Upper: p.solution.Upper})
	return !optimal && !a.spec.FollowsOptimum() && !a.mayKnowMore(p.model) && !a.mayNotEnd()
}
