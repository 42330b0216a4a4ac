package agents

import (
	"cmp"
	"context"
	"math"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

var entropyWeightedKind = Kind{
	Name:     "entropy-weighted",
	Help:     "trusts the fully observed values less, the less sure it will be",
	Options:  entropyWeightedOptions{},
	NeedsMDP: true,
	New:      fromMDP(newEntropyWeighted),
}

type entropyWeightedOptions struct {
	Exponent float64 `json:"exponent" exclusiveMinimum:"0" doc:"the power of the entropy that weights the blind value; 2 by default"`
}

// newEntropyWeighted makes the agent of Cassandra, Kaelbling and Kurien (1996) that looks one step
// ahead, and values a belief between the fully observed value and that of acting blindly. The
// higher its entropy, the nearer to the second.
func newEntropyWeighted(ctx context.Context, spec Spec, m *envs.Model, values mdpValues) (*Agent, error) {
	options, _ := spec.Options.(entropyWeightedOptions)
	blind, err := blindValues(ctx, m)
	if err != nil {
		return nil, err
	}
	value := func(b envs.Belief, remaining int) float64 {
		weight, unseen := math.Pow(entropy(m, b), cmp.Or(options.Exponent, 2)), math.Inf(-1)
		for _, repeating := range blind {
			unseen = max(unseen, repeating.MeanV(b, remaining))
		}
		return weight*unseen + (1-weight)*values.MeanV(b, remaining)
	}
	return greedyWith(m, TieTolerance(m), func() scorer {
		lookahead := NewLookahead(m, value)
		return func(_ context.Context, scores []float64, b envs.Belief, remaining int) error {
			for action := range scores {
				scores[action] = m.ExpectedReward(b, action) + lookahead.Future(b, action, remaining)
			}
			values.favourProgress(scores, b)
			return nil
		}
	}), nil
}

// blindValues are those of repeating each action. The paper's robot has a homing sequence
// in their place, which a model does not give.
func blindValues(ctx context.Context, m *envs.Model) (values []*policy.Values, err error) {
	if m.HasIndefiniteHorizon() {
		const steps = 100 // since repeating an action for ever may lose without end
		if m, err = m.With(envs.Changes{Horizon: new(steps)}); err != nil {
			return nil, err
		}
	}
	for action := range m.Actions.Len() {
		solution, err := mdp.EvaluateConstant(ctx, m, action, policy.Options{Precision: tiePrecision(m)})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		values = append(values, solution.Values)
	}
	return values, nil
}
