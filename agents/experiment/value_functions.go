package experiment

import (
	"cmp"
	"context"
	"math"

	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// valueFunctionOf is nil unless a policy knows what it earns from the world's beliefs.
func valueFunctionOf(p policy.Policy) policy.ValueFunction {
	values, _ := p.(policy.ValueFunction)
	return values
}

// setValueFunctions gives the control variates those of the solutions.
func (p *Prepared) setValueFunctions() {
	m, values := p.model, p.fullyObserved.Values
	size := 0.0
	for state := range m.States.Len() {
		size = max(size, math.Abs(values.V(state, m.Horizon)))
	}
	if policy.OrInfinite(size) < math.Inf(1) { // at discount 1 a state may have no finite value
		p.values.State = values
	}
	// An indefinite horizon puts no floor under the value of a belief that the policy does not cover.
	if solved := cmp.Or(p.pruned, valueFunctionOf(p.solution.Policy)); solved != nil && !m.HasIndefiniteHorizon() {
		p.values.Belief = func(b envs.Belief, remaining int) float64 {
			if value, covered := solved.Value(b, remaining); covered {
				return value
			}
			return m.ReturnOf(m.RewardBounds(), remaining, true).Lower // which any policy earns
		}
	}
}

// pruneValueFunction keeps the part of the solved one that matters along its own episodes.
// It returns nil unless a lookahead through all of it would take much longer than acting.
func (p *Prepared) pruneValueFunction(ctx context.Context) (policy.ValueFunction, error) {
	const (
		affordable    = 2048 // dot products in one lookahead
		sampled       = 384  // beliefs
		leastDiscount = 0.2  // later steps are not sampled
	)
	m, solved, branching := p.model, valueFunctionOf(p.solution.Policy), 1
	for sensor := range m.Sensors() {
		branching = max(branching, len(m.Readings(envs.Sensor(sensor))))
	}
	if solved == nil || branching <= 2 || branching*solved.Cost(m.Horizon) <= affordable {
		return nil, nil
	}
	var beliefs []envs.Belief
	sim := simulator.New(simulator.Config{Model: m, Agent: solved.In(m), OnDecision: func(view *policy.View, _ int, discount float64) {
		if discount >= leastDiscount && len(beliefs) < sampled {
			beliefs = append(beliefs, envs.Belief{})
			beliefs[len(beliefs)-1].Set(view.Belief)
		}
	}})
	for k, streams := largestPilot, p.pilotStreams(fittingPilot); len(beliefs) < sampled; k++ {
		if _, _, err := sim.Play(ctx, streams(k)); err != nil {
			return nil, err
		}
	}
	return solved.PrunedTo(beliefs, m.Horizon), nil
}
