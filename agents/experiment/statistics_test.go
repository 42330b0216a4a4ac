package experiment

import (
	"math"
	"testing"

	"github.com/beliefgym/beliefgym/agents/experiment/simulator"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
)

// coverage counts how often intervals hold the truth.
type coverage struct{ held, tried float64 }

func (c *coverage) try(i stats.Interval, truth float64) {
	if c.tried++; i.Holds(truth) {
		c.held++
	}
}

// want allows for two and a half standard errors of the count itself.
func (c *coverage) want(t *testing.T, what string, atMost float64) {
	t.Helper()
	slack := 2.5 * math.Sqrt(0.95*0.05/c.tried)
	t.Logf("%s: %.1f%% of %v", what, 100*c.held/c.tried, c.tried)
	if share := c.held / c.tried; share < 0.95-slack || share > atMost+slack {
		t.Errorf("%s: %.1f%% of %v intervals hold the truth", what, 100*share, c.tried)
	}
}

func TestIntervalsCoverARareReward(t *testing.T) {
	const truth = 0.0139398
	engine := localEngine()
	envtest.Near(t, "the exact value", envtest.Must(engine.Run(t.Context(), caseOn("frozen-lake", "random", 1), Watch{})).Agents[0].Mean, truth, 1e-6)
	for episodes, atMost := range map[int]float64{50: 1, 1000: 0.97} {
		p := sampling(t, engine, caseOn("frozen-lake", "random", episodes))
		var plain, best coverage
		for seed := range uint64(400) {
			agent := resultFor(t, engine, p, seed).Agents[0]
			plain.try(agent.PlainCI95, truth)
			best.try(agent.CI95, truth)
			if agent.PlainCI95.Width() < 1/float64(episodes) {
				t.Fatalf("seed %d gave the interval %v", seed, agent.PlainCI95)
			}
		}
		plain.want(t, "plain", atMost)
		best.want(t, "reduced", 1)
	}
}

func TestIntervalsCoverALongRunOfQMDPOnHallway(t *testing.T) {
	engine := localEngine()
	c := oneTrip(t, "hallway.pomdp", 56, "qmdp,mls", 200)
	c.Problem.Horizon = 12
	p := envtest.Must(engine.Prepare(t.Context(), c))
	for _, a := range p.agents {
		a.weights = simulator.Variates{simulator.Reward: 1, simulator.StateValue: 0.5} // the fitted ones depend on how far a timed solve got
	}
	long := *p
	long.Episodes = 15_000
	truth := resultFor(t, engine, &long, 1000)
	var plain, reduced, paired coverage
	for seed := range uint64(120) {
		result := resultFor(t, engine, p, seed)
		plain.try(result.Agents[0].PlainCI95, truth.Agents[0].PlainMean)
		reduced.try(result.Agents[0].CI95, truth.Agents[0].PlainMean)
		paired.try(result.Pairs[0].CI95, truth.Pairs[0].PlainDifference)
	}
	plain.want(t, "plain", 0.98)
	reduced.want(t, "reduced", 0.98)
	paired.want(t, "paired", 0.98)
}

// Each control variate must have mean zero, and sampling must agree with what is computed.
func TestSamplingAgreesWithExactValuesOnRandomModels(t *testing.T) {
	var plain, reduced coverage
	for seed := range uint64(24) {
		shape := envtest.AnyShape(seed)
		shape.Horizon = 1 + int(seed%5)
		for _, m := range []*envs.Model{envtest.RandomMDP(seed, shape), envtest.RandomPOMDP(seed, shape)} {
			engine, c := engineOf(m), caseOn("random", "belief,qmdp,mls,fib,voting,oracle,random", 1500)
			c.Seed = seed
			exact := envtest.Must(engine.Run(t.Context(), c, Watch{}))
			envtest.Near(t, "belief", exact.Agents[0].Mean, envtest.ExhaustiveValue(m, m.Horizon), 1e-5)
			envtest.Near(t, "oracle", exact.Agents[5].Mean, envtest.FullyObservedValue(m, m.Horizon), 1e-5)
			for i, agent := range resultFor(t, engine, sampling(t, engine, c), seed).Agents {
				want := exact.Agents[i]
				if want.Method != Exact || agent.CI95.Width() > 1.1*agent.PlainCI95.Width() {
					t.Errorf("%s on %s %d: %+v and %+v", agent.Agent, m.Kind(), seed, want.Estimate, agent.Estimate)
				}
				envtest.Near(t, agent.Agent, agent.Mean, want.Mean, 1.5*agent.CI95.Width()+1e-6)
				plain.try(agent.PlainCI95, want.Mean)
				reduced.try(agent.CI95, want.Mean)
			}
		}
	}
	if plain.held < 0.9*plain.tried || reduced.held < 0.9*reduced.tried { // agents that act alike miss together
		t.Errorf("plain %v, reduced %v", plain, reduced)
	}
}

func TestATargetWidthIsMet(t *testing.T) {
	engine := localEngine()
	for _, width := range []float64{0.1, 0.02} {
		c := caseOn("two-state", "pomcp:simulations=2:depth=1,random", 0)
		c.Problem.Horizon, c.Width, c.Settings = 20, width, planners.Settings{Precision: 0.01}
		result := envtest.Must(engine.Run(t.Context(), c, Watch{}))
		if got := result.Agents[0].CI95.Width(); got > width || got < width/2 {
			t.Errorf("asked for %v and got %v, in %d episodes", width, got, result.Episodes)
		}
		c.Width = 1e-12
		if _, err := engine.Run(t.Context(), c, Watch{}); envs.CodeOf(err) != envs.LimitExceeded {
			t.Errorf("a width out of reach gave %v", err)
		}
	}
}

func TestTheTailWidensAnInfiniteHorizonInterval(t *testing.T) {
	oracle := envtest.Must(localEngine().Run(t.Context(), caseOn("tiger", "oracle", 10), Watch{})).Agents[0]
	if oracle.PlainMean >= 200 || oracle.PlainCI95[1] < 200 || oracle.CutOff != 1 || oracle.Regret == nil {
		t.Errorf("got %+v", oracle)
	}
}
