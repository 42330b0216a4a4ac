package envs_test

import (
	"math"
	"slices"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

func TestForecasterAgreesWithBranches(t *testing.T) {
	near := func(x, y float64) bool { return math.Abs(x-y) < 1e-12 }
	same := func(x, y envs.Branch) bool {
		return x.Observation == y.Observation && near(x.Prob, y.Prob) &&
			slices.Equal(x.Belief.States, y.Belief.States) && slices.EqualFunc(x.Belief.Probs, y.Belief.Probs, near)
	}
	for seed := range uint64(60) {
		shape := envtest.AnyShape(seed)
		if seed == 20 {
			shape.States = 5000
		}
		for _, m := range []*envs.Model{envtest.RandomMDP(seed, shape), envtest.RandomPOMDP(seed, shape)} {
			forecaster := envs.NewForecaster(m)
			for action := range m.Actions.Len() {
				got := slices.Clone(forecaster.Branches(m.Start(), action))
				slices.SortFunc(got, func(x, y envs.Branch) int { return x.Observation - y.Observation })
				if want := m.Branches(m.Start(), action); !slices.EqualFunc(got, want, same) {
					t.Errorf("%s %d, action %d: got %v, want %v", m.Kind(), seed, action, got, want)
				}
			}
		}
	}
}
