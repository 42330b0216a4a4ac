package experiment

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/beliefgym/beliefgym/agents/experiment/explain"
	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// folds is the number of parts into which a recording's episodes are dealt. Each part gets
// the weights that are fitted on the other, since its own would bias it.
const folds = 2

// replay plays an outside agent's episodes again. A control variate has mean zero only under
// a belief that is given all that the agent was shown, so that decides the model and the input.
type replay struct {
	Recording
	prepared *Prepared
	model    *envs.Model // draws the world's episodes, and may show their rewards
	input    policy.Input
	pilot    []int              // the episodes on which weights are fitted and decisions are judged
	measured simulator.Variates // 1 for each variate that can be measured
	start    simulator.Variates // the mean value of the first belief
}

func (p *Prepared) newReplay(recording Recording) *replay {
	m := p.model
	r := &replay{Recording: recording, prepared: p, model: m, input: policy.Observations}
	switch {
	case m.IsMDP() || r.Saw == SawObservations:
	case r.Saw == SawState:
		r.input = policy.TrueState
	case !m.ObservesReward():
		if seeing, err := m.With(envs.Changes{ObserveReward: true}); err == nil && keepsDrawsOnObservingRewards(m) {
			r.model = seeing
		} else { // the state is more than any agent knows
			r.input = policy.TrueState
		}
	}
	r.measured = p.newWeightSample(r.input).measured()
	size := min(len(r.Actions), folds*pilotSize(len(r.Actions)))
	stride := (len(r.Actions)/size - 1) | 1 // odd, so that the folds take turns
	for i := range size {
		r.pilot = append(r.pilot, i*stride)
	}
	for _, start := range m.Starts() {
		value := r.valueAtStart(start.Belief)
		for i := range value {
			r.start[i] += start.Prob * value[i]
		}
	}
	return r
}

// keepsDrawsOnObservingRewards is false if that would put a sensor's readings in another order.
func keepsDrawsOnObservingRewards(m *envs.Model) bool {
	order := func(x, y envs.Reading) int {
		return cmp.Or(x.Observation-y.Observation, cmp.Compare(x.Reward, y.Reward))
	}
	for sensor := range m.Sensors() {
		if !slices.IsSortedFunc(m.Readings(envs.Sensor(sensor)), order) {
			return false
		}
	}
	return true
}

func (r *replay) valueAtStart(b envs.Belief) (value simulator.Variates) {
	if r.measured[simulator.StateValue] != 0 {
		value[simulator.StateValue] = r.prepared.values.State.MeanV(b, r.model.Horizon)
	}
	if r.measured[simulator.BeliefValue] != 0 {
		value[simulator.BeliefValue] = r.prepared.values.Belief(b, r.model.Horizon)
	}
	return value
}

// replayer plays one episode, on one goroutine, and measures its control variates.
type replayer func(ctx context.Context, episode int) (simulator.Variates, error)

// newReplayer measures the variates that have a weight. It adds what the start was worth beyond its
// mean, which is the one draw that the simulator leaves in.
func (r *replay) newReplayer(weights simulator.Variates, onDecision func(*policy.View, int, float64)) replayer {
	var actions []byte
	var start simulator.Variates
	act := func(_ context.Context, view *policy.View) (int, error) {
		if view.Steps == 0 && weights != (simulator.Variates{}) {
			start = r.valueAtStart(view.Belief)
		}
		if view.Steps*r.model.ActionBytes() >= len(actions) {
			return 0, errOtherEpisodes
		}
		return r.model.ActionAt(actions, view.Steps), nil
	}
	sim := simulator.New(simulator.Config{
		Model: r.model, Agent: policy.Behaviour{NewActor: policy.Stateless(act), Input: r.input},
		MaxSteps: min(r.KeptSteps, r.model.MaxSteps()), Values: r.prepared.values, Weights: weights, OnDecision: onDecision,
	})
	return func(ctx context.Context, k int) (simulator.Variates, error) {
		actions = r.Actions[k]
		outcome, variates, err := sim.Play(ctx, simulator.Streams{World: envs.EpisodeRandom(r.prepared.Case.Seed, k)})
		if played := r.Outcomes[k]; err == nil && played.Steps <= r.KeptSteps && (outcome.Steps != played.Steps || outcome.Return != played.Return) {
			err = errOtherEpisodes
		}
		for i := range variates {
			variates[i] += start[i] - r.start[i]
		}
		return variates, err
	}
}

var errOtherEpisodes = envs.Invalidf("its actions do not give the episodes that it recorded: it played another problem, or another seed")

// fit finds the weights for each fold, and logs the pilot's decisions.
func (r *replay) fit(ctx context.Context, log *explain.Log) (weights [folds]simulator.Variates, err error) {
	play := r.newReplayer(r.measured, log.Add)
	for fold := range folds {
		sample := r.prepared.newWeightSample(r.input)
		for i := fold; i < len(r.pilot); i += folds {
			variates, err := play(ctx, r.pilot[i])
			if err != nil {
				return weights, err
			}
			sample.add(r.Outcomes[r.pilot[i]].Discounted, variates)
		}
		weights[(fold+1)%folds] = sample.fit()
	}
	return weights, nil
}

// controls gives the weighted control variates of each episode that has its actions.
func (r *replay) controls(ctx context.Context, weights [folds]simulator.Variates, workers int) ([]float64, error) {
	controls, shares := make([]float64, len(r.Actions)), folds*workers
	return controls, compute.ForEach(ctx, workers, shares, func(ctx context.Context, first int) error {
		play := r.newReplayer(weights[first%folds], nil)
		for k := first; k < len(controls); k += shares {
			variates, err := play(ctx, k)
			if err != nil {
				return err
			}
			controls[k] = variates.Dot(weights[first%folds])
		}
		return nil
	})
}

// learntFromRewards reports whether rewards changed any of the pilot's beliefs. It compares
// the sums of their squared probabilities, which more evidence raises on average.
func (r *replay) learntFromRewards(ctx context.Context) (bool, error) {
	if r.model == r.prepared.model {
		return false, nil
	}
	blind := *r
	blind.model = r.prepared.model
	var surplus float64
	counting := func(sign float64) func(*policy.View, int, float64) {
		return func(view *policy.View, _ int, _ float64) {
			surplus += sign * floats.Dot(view.Belief.Probs, view.Belief.Probs)
		}
	}
	with, without := r.newReplayer(simulator.Variates{}, counting(1)), blind.newReplayer(simulator.Variates{}, counting(-1))
	for _, k := range r.pilot {
		const rounding = 1e-6
		surplus = 0
		_, first := with(ctx, k)
		_, second := without(ctx, k)
		if err := cmp.Or(first, second); err != nil || math.Abs(surplus) > rounding {
			return err == nil, err
		}
	}
	return false, nil
}
