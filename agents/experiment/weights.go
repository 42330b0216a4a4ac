package experiment

import (
	"gonum.org/v1/gonum/stat"

	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// With fewer episodes than this, a fit means nothing.
const fewestToFit = 20

// weightSample is the episodes on which the weights of the control variates are fitted.
type weightSample struct {
	returns  []float64
	variates [][]float64 // by variate, from the cheapest, and then by episode
}

// newWeightSample takes the variates that can be measured for an agent with some input.
func (p *Prepared) newWeightSample(input policy.Input) weightSample {
	last := simulator.BeliefValue
	switch {
	case p.values.State == nil:
		last = simulator.Reward
	case p.values.Belief == nil || input == policy.TrueState:
		last = simulator.StateValue
	}
	return weightSample{variates: make([][]float64, last+1)}
}

// measured is the weights that have a simulator measure the sample's variates.
func (s weightSample) measured() (weights simulator.Variates) {
	for i := range s.variates {
		weights[i] = 1
	}
	return weights
}

func (s *weightSample) add(discountedReturn float64, variates simulator.Variates) {
	s.returns = append(s.returns, discountedReturn)
	for i := range s.variates {
		s.variates[i] = append(s.variates[i], variates[i])
	}
}

// fit finds the weights, and drops the variates that do not earn their cost.
func (s weightSample) fit() (weights simulator.Variates) {
	// The cheap ones may leave this share of the variance, and the lookahead this share of what they leave.
	const cheapShare, lookaheadShare = 0.9, 0.6
	if len(s.returns) < fewestToFit {
		return weights
	}
	all, leftByAll := stats.FitControlVariates(s.returns, s.variates)
	cheap, leftByCheap := stats.FitControlVariates(s.returns, s.variates[:min(len(s.variates), simulator.BeliefValue)])
	switch {
	case leftByAll < lookaheadShare*leftByCheap:
		copy(weights[:], all)
	case leftByCheap < cheapShare*stat.Variance(s.returns, nil):
		copy(weights[:], cheap)
	}
	return weights
}
