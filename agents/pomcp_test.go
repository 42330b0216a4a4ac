package agents

import (
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func TestPOMCPKeepsTheSubtreeOfItsStepAndNoOther(t *testing.T) {
	const simulations, depth = 200, 10
	m := envtest.BuiltIn(t, "tiger", nil)
	legal := newLegalActions(m, depth)
	rollout, _ := bestRollout(legal, depth)
	s := &pomcpSearch{legalActions: legal, simulations: simulations, depth: depth, leafValue: rollout.leafValue(depth)}
	view, kept := policy.View{Belief: m.Start(), Random: new(envs.NewRandom(0))}, int32(0)
	for _, steps := range []int{0, 1, 2, 0} {
		if view.Steps = steps; steps == 0 {
			kept = 0
		}
		action := envtest.Must(s.act(t.Context(), &view))
		if s.histories[0].visits != kept+simulations || steps > 0 && kept == 0 || len(s.histories) > 2*simulations {
			t.Errorf("after %d steps the root has %d visits, of which %d were kept", steps, s.histories[0].visits, kept)
		}
		kept = s.histories[s.child(action, view.Observation)].visits
	}
}

func TestTheTableOfARolloutHoldsItsMean(t *testing.T) {
	const depth, trials = 5, 20_000
	for seed := range uint64(6) {
		shape := envtest.AnyShape(seed)
		for action, m := range map[int]*envs.Model{atRandom: envtest.RandomMDP(seed, shape), 1: envtest.RandomPOMDP(seed, shape)} {
			legal, random, sum := newLegalActions(m, depth), envs.NewRandom(seed), 0.0
			r := &rollout{legalActions: legal, action: action, meanRewards: legal.meanRewards()}
			for range trials {
				sum += r.play(1, depth-1, &random)
			}
			envtest.Near(t, "the mean return", r.leafValue(depth)(1, depth-1, 0, nil), sum/trials, 0.03)
		}
	}
}

// The first version never drew among ties, and its stored experiments are played again.
func TestAPlainSearchTakesTheFirstOfTiedActionsAtDiscount1(t *testing.T) {
	m := envtest.BuiltIn(t, "frozen-lake", nil)
	m = envtest.Must(m.With(envs.Changes{Horizon: new(0)}))
	spec := Spec{Name: "pomcp", Options: POMCPOptions{Simulations: 8, Depth: 1}} // too shallow to see a reward
	for _, plain := range []bool{true, false} {
		act, taken := envtest.Must(New(t.Context(), spec, &Solutions{Model: m, PlainSearch: plain})).NewActor(), 0
		for seed := range uint64(20) {
			taken += envtest.Must(act(t.Context(), &policy.View{Belief: m.Start(), Random: new(envs.NewRandom(seed))}))
		}
		if plain != (taken == 0) {
			t.Errorf("with PlainSearch %v, the actions sum to %d", plain, taken)
		}
	}
}
