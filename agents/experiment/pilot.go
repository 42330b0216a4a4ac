package experiment

import (
	"context"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// A pilot makes the choices that would bias an estimate if they were made on its own
// episodes. Each kind of pilot has streams of its own.
const (
	fittingPilot uint32 = iota + 1
	sizingPilot
)

const (
	smallestPilot, largestPilot = 200, 1000
	episodesPerPilotEpisode     = 10
	// With fewer episodes than this, a pilot's fit means nothing.
	fewestToFit = 20
	// Control variates are kept if they leave at most this share of the variance, and
	// the costly lookahead if it leaves at most this share of what the others leave.
	worthwhileShare, worthLookingShare = 0.9, 0.6
)

func pilotStreams(seed uint64, pilot uint32) streamSource {
	return func(k int) streams {
		return streams{envs.NewRandom(seed, uint32(k), pilot, 0), envs.NewRandom(seed, uint32(k), pilot, 1)}
	}
}

// pilotEpisodes is the size of an entrant's fitting pilot, which runs on one core.
func (p *Prepared) pilotEpisodes(e *entrant) int {
	episodes := max(min(p.Episodes/episodesPerPilotEpisode, largestPilot), smallestPilot)
	if searches := e.agent.Input == agents.Beliefs && !e.agent.Repeatable; searches { // each step is dear
		episodes = max(min(p.Episodes/episodesPerPilotEpisode/2, largestPilot), fewestToFit)
	}
	return min(episodes, p.Episodes)
}

// rehearse plays an entrant's fitting pilot: it weighs the control variates, and
// notes the situations that the explanation will look into.
func (p *Prepared) rehearse(ctx context.Context, e *entrant) error {
	player := newPlayer(p.model, e.agent, newLuckMeter(p.model, p.guides, p.measurable(e)), true)
	situations := newCensus(p.model)
	episodes := p.pilotEpisodes(e)
	switch {
	case p.needsExplaining(e):
		player.witness = situations.note
	case e.Exact: // there is nothing to learn but the speed
		episodes = min(episodes, fewestToFit)
	}
	source, returns := pilotStreams(p.Case.Seed, fittingPilot), make([]float64, episodes)
	lucks := make([]luck, len(returns))
	began := time.Now()
	for k := range returns {
		outcome, lucky, err := player.play(ctx, source(k))
		if err != nil {
			return err
		}
		returns[k], lucks[k] = outcome.Discounted, lucky
	}
	e.episodeSeconds = time.Since(began).Seconds() / float64(len(returns))
	e.Weights = chooseWeights(returns, lucks, player.meter.measures)
	var err error
	e.Decisions, err = situations.costliest(ctx, p.solution, len(returns))
	return err
}

// needsExplaining is false for an agent that would be judged by its own plan, that
// knows more than the plan assumes, or that is known to be optimal.
func (p *Prepared) needsExplaining(e *entrant) bool {
	optimal := e.Exact && isExact(p.model, Interval{e.Known[0], p.solution.Upper})
	return !optimal && e.spec.Kind() != agents.KindBelief && !e.mayKnowMore(p.model)
}

// measurable marks the kinds of luck that could help to estimate an entrant's value.
func (p *Prepared) measurable(e *entrant) luck {
	switch {
	case e.Exact:
		return luck{}
	case p.guides.stateValues == nil:
		return luck{rewardLuck: 1}
	case p.guides.beliefValue == nil || e.agent.Input == agents.TrueState:
		return luck{rewardLuck: 1, stateLuck: 1}
	}
	return luck{rewardLuck: 1, stateLuck: 1, beliefLuck: 1}
}

// chooseWeights finds how much of each kind of luck to take off a return.
func chooseWeights(returns []float64, lucks []luck, measured [len(luck{})]bool) luck {
	if len(returns) < fewestToFit {
		return luck{}
	}
	all, leftByAll := fitWeights(returns, lucks, measured)
	measured[beliefLuck] = false
	cheap, leftByCheap := fitWeights(returns, lucks, measured)
	switch variance := stat.Variance(returns, nil); {
	case leftByAll < worthLookingShare*leftByCheap:
		return all
	case leftByCheap < worthwhileShare*variance:
		return cheap
	}
	return luck{}
}

// fitWeights is least squares by coordinate descent, and also returns the variance
// that is left. Weights stay between 0 and 1, so that a kind of luck that happened
// to be quiet in the pilot cannot be magnified later.
func fitWeights(returns []float64, lucks []luck, measured [len(luck{})]bool) (weights luck, variance float64) {
	const sweeps = 200
	var columns [len(luck{})][]float64
	for kind := range columns {
		for _, lucky := range lucks {
			columns[kind] = append(columns[kind], lucky[kind])
		}
	}
	var withReturn luck
	var among [len(luck{})]luck
	for i, column := range columns {
		withReturn[i] = stat.Covariance(column, returns, nil)
		for j, other := range columns {
			among[i][j] = stat.Covariance(column, other, nil)
		}
	}
	for range sweeps {
		for kind := range weights {
			if measured[kind] && among[kind][kind] > 0 {
				step := (withReturn[kind] - among[kind].dot(weights)) / among[kind][kind]
				weights[kind] = min(max(weights[kind]+step, 0), 1)
			}
		}
	}
	left := make([]float64, len(returns))
	for k, lucky := range lucks {
		left[k] = returns[k] - lucky.dot(weights)
	}
	return weights, stat.Variance(left, nil)
}

// thin keeps the part of the solved policy that matters along its own episodes. It
// returns nil unless a lookahead through all of it would take much longer than acting.
func (p *Prepared) thin(ctx context.Context, solved *policy.Vectors) (*policy.Vectors, error) {
	const (
		affordable    = 2048 // vectors times observations
		sampled       = 384  // beliefs
		sampledWeight = 0.2  // later steps are not sampled
	)
	m, branching := p.model, 1
	for sensor := range m.Sensors() {
		branching = max(branching, len(m.Readings(envs.Sensor(sensor))))
	}
	if branching <= 2 || branching*vectorsPerBlock(m, solved) <= affordable {
		return nil, nil
	}
	agent, err := agents.Following(ctx, m, solved)
	if err != nil {
		return nil, err
	}
	var beliefs []envs.Belief
	player := newPlayer(m, agent, newLuckMeter(m, guides{}, luck{}), true)
	player.witness = func(view *agents.View, _ int, weight float64) {
		if weight >= sampledWeight && len(beliefs) < sampled {
			beliefs = append(beliefs, envs.Belief{})
			beliefs[len(beliefs)-1].Set(view.Belief)
		}
	}
	for k := 0; len(beliefs) < sampled; k++ {
		if _, _, err := player.play(ctx, pilotStreams(p.Case.Seed, fittingPilot)(largestPilot+k)); err != nil {
			return nil, err
		}
	}
	return solved.Thinned(beliefs, m.Horizon), nil
}

func vectorsPerBlock(m *envs.Model, vectors *policy.Vectors) int {
	return vectors.Count(m.Horizon)/len(vectors.Blocks) + 1
}

// episodesForWidth chooses the number of episodes after which every interval should
// be as narrow as the case asks. Its pilot grows to a tenth of that number.
func (e Engine) episodesForWidth(ctx context.Context, p *Prepared) (int, error) {
	var sampled []*entrant
	for _, entrant := range p.entrants {
		if entrant.agent != nil && (entrant.Known == nil || entrant.Known.Width() > p.Case.Width) {
			sampled = append(sampled, entrant)
		}
	}
	pilot, needed := new(Tally), smallestPilot
	for size := smallestPilot; len(sampled) > 0 && size > pilot.Episodes; size = min(needed/episodesPerPilotEpisode, 10*size) {
		sizing := &simulation{prepared: p, entrants: sampled, source: pilotStreams(p.Case.Seed, sizingPilot)}
		more, err := e.simulate(ctx, sizing, pilot.Episodes, size)
		if err != nil {
			return 0, err
		}
		if err := pilot.Merge(more); err != nil {
			return 0, err
		}
		needed = p.projectEpisodes(pilot)
		if needed > MaxEpisodes {
			return 0, envs.Errorf(envs.LimitExceeded, "a width of %g needs more than the limit of %d episodes (--width)", p.Case.Width, MaxEpisodes)
		}
	}
	return needed, nil
}

func (p *Prepared) projectEpisodes(pilot *Tally) int {
	const (
		caution = 1.25 // a pilot may have underrated the variance by this factor
		growth  = 1.02
	)
	needed := float64(smallestPilot)
	for i := range pilot.Agents {
		seen := pilot.Agents[i].best(p.unseen)
		projected := seen
		for ; needed <= MaxEpisodes; needed = math.Ceil(needed * growth) {
			projected.count, projected.scatter = needed, caution*seen.variance()*(needed-1)
			if projected.interval(p.unseen).Width() <= p.Case.Width {
				break
			}
		}
	}
	return int(needed)
}
