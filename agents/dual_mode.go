package agents

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/beliefgym/beliefgym/envs"
)

// Entropies that differ by less than this differ only by rounding.
const tiedEntropy = 1e-9

var dualModeKind = Kind{
	Name:     "dual-mode",
	Help:     "seeks information while it is unsure, and else trusts the likeliest state",
	Options:  dualModeOptions{},
	NeedsMDP: true,
	New:      fromMDP(newDualMode),
}

type dualModeOptions struct {
	Threshold *float64 `json:"threshold" minimum:"0" maximum:"1" doc:"the entropy, as a share of the most possible, above which it seeks information; 0.5 by default"`
}

// newDualMode makes the dual-mode controller of Cassandra, Kaelbling and Kurien (1996). While
// its belief's entropy is high, it takes the action that leaves the least, whatever that costs.
func newDualMode(_ context.Context, spec Spec, m *envs.Model, values mdpValues) (*Agent, error) {
	options, _ := spec.Options.(dualModeOptions)
	threshold := *cmp.Or(options.Threshold, new(0.5))
	agent := greedyWith(m, tiedEntropy, func() scorer {
		forecaster := envs.NewForecaster(m)
		return func(_ context.Context, scores []float64, b envs.Belief, remaining int) error {
			now := entropy(m, b)
			if now <= threshold+tiedEntropy {
				values.scoreLikeliest(scores, b, remaining)
				return nil
			}
			for action := range scores { // a step that ends the episode gains nothing
				for _, branch := range forecaster.Branches(b, action) {
					scores[action] += branch.Prob * (now - entropy(m, branch.Belief))
				}
			}
			return nil
		}
	})
	agent.RoundingSensitive = true
	return agent, nil
}

// entropy is 0 for a belief that is sure, and 1 for one that is even over all states.
func entropy(m *envs.Model, b envs.Belief) float64 {
	return max(stat.Entropy(b.Probs), 0) / math.Log(float64(max(m.States.Len(), 2)))
}
