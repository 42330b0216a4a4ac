package planners_test

import (
	"errors"
	"math"
	"os"
	"testing"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/plannertest"
	"github.com/beliefgym/beliefgym/planners/pointbased"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/policyfile"
	"github.com/beliefgym/beliefgym/planners/reachable"
)

func testModel(file string) *envs.Model {
	return envtest.Must(modelfile.Read(envtest.Must(os.ReadFile("testdata/"+file)), envs.Limits{}))
}

func wantOptimum(t *testing.T, m *envs.Model, want, slack float64) *policy.Solution {
	t.Helper()
	s := envtest.Must(planners.Solve(t.Context(), m, planners.Settings{}))
	if !s.Converged || s.Lower > want+slack || s.Upper < want-slack {
		t.Errorf("%s stopped for %s at %v, want %v", s.Planner, s.StopReason, s.Bounds, want)
	}
	return s
}

func TestAModelThatShowsItsStateIsAsEasyAsItsMDP(t *testing.T) {
	m := testModel("seen.json")
	wantOptimum(t, m, envtest.FullyObservedValue(m, m.Horizon), 1e-9)

	m = envtest.With(t, m, envs.Changes{Horizon: new(6)})
	s := envtest.Must(planners.Solve(t.Context(), m, planners.Settings{Planner: planners.ReachableBeliefs}))
	saved := envtest.Must(policyfile.Read(envtest.Must(policyfile.Marshal(s.Policy, m)), m))
	if got, want := followed(t, m, saved), envtest.FullyObservedValue(m, 6); saved.Kind() != "timed" || math.Abs(got-want) > 1e-9 {
		t.Errorf("the saved %s policy earns %v, want %v", saved.Kind(), got, want)
	}
}

func TestALongHorizonFitsInLittleMemory(t *testing.T) {
	m := envtest.With(t, testModel("maze.json"), envs.Changes{Horizon: new(30000)})
	for _, planner := range []planners.Name{planners.Auto, planners.PointBased} {
		s := envtest.Must(planners.Solve(t.Context(), m, planners.Settings{Planner: planner, Memory: 4 << 20}))
		if !s.Converged || math.Abs(s.Lower+7) > 1e-6 || math.Abs(plannertest.Earns(t, m, s.Policy)+7) > 1e-6 {
			t.Errorf("%s stopped for %s at %v", planner, s.StopReason, s.Bounds)
		}
	}
}

// Tiger never ends, and earns about 1.08 a step.
func TestALongHorizonWithNoFiniteTotalGetsASensiblePolicyBeforeMemoryIsFull(t *testing.T) {
	m := envtest.With(t, envtest.BuiltIn(t, "tiger", nil), envs.Changes{Horizon: new(50000), Discount: new(1.0)})
	s := envtest.Must(pointbased.Solve(t.Context(), m, policy.Options{Memory: 32 << 20, Effort: 60 * time.Millisecond}))
	if value := plannertest.Earns(t, m, s.Policy); s.Lower < 50000 || value < s.Lower {
		t.Errorf("got %v, with a policy that earns %v", s.Bounds, value)
	}
}

func TestBeliefsThatMultiplyAreGivenUpWithinTheirLayer(t *testing.T) {
	const states, actions, observations = 40, 5, 20
	b := envs.NewBuilder(envs.Spec{
		States: envs.Numbered(states), Actions: envs.Numbered(actions), Observations: envs.Numbered(observations), Discount: 0.95,
	}, envs.Limits{})
	random := envs.NewRandom(1)
	for row := range states * actions {
		likely := random.IntN(observations - 1)
		sensor := b.Sensor(envs.Reading{Observation: likely, Prob: 0.7}, envs.Reading{Observation: likely + 1, Prob: 0.3})
		for next := range states {
			b.Add(row/actions, row%actions, envs.Outcome{Next: next, Prob: float64(1+(next+row)%states) / (states * (states + 1) / 2), Sensor: sensor})
		}
	}
	_, err := reachable.Try(t.Context(), envtest.Must(b.Build()), policy.Options{Effort: 10 * time.Millisecond, MoreEffort: func() time.Duration {
		t.Error("the listing went on past its first turn")
		return 0
	}})
	if !errors.Is(err, reachable.ErrUnlisted) {
		t.Errorf("got %v", err)
	}
}

// bandit has two arms, each of which pays with one of some chances, all equally likely.
func bandit(chances []float64, pulls int) *envs.Model {
	n := len(chances)
	b := envs.NewBuilder(envs.Spec{
		States: envs.Numbered(n * n), Actions: envs.Numbered(2), Observations: envs.Numbered(2), Discount: 1, Horizon: pulls,
	}, envs.Limits{})
	for state := range n * n {
		for arm, chance := range []float64{chances[state/n], chances[state%n]} {
			sensor := b.Sensor(envs.Reading{Observation: 0, Prob: 1 - chance}, envs.Reading{Observation: 1, Prob: chance, Reward: 1})
			b.Add(state, arm, envs.Outcome{Next: state, Prob: 1, Sensor: sensor})
		}
	}
	return envtest.Must(b.Build())
}

func TestABanditMatchesARecursionOverItsCounts(t *testing.T) {
	const pulls = 20
	chances, known := []float64{0.1, 0.25, 0.4, 0.55, 0.7, 0.85}, map[[4]int]float64{}
	var value func(counts [4]int, left int) float64 // wins and losses of each arm
	value = func(counts [4]int, left int) float64 {
		if _, found := known[counts]; left > 0 && !found {
			for arm := range 2 {
				var mean, total float64
				for _, p := range chances {
					likelihood := math.Pow(p, float64(counts[2*arm])) * math.Pow(1-p, float64(counts[2*arm+1]))
					mean, total = mean+p*likelihood, total+likelihood
				}
				won, lost := counts, counts
				won[2*arm]++
				lost[2*arm+1]++
				q := mean/total*(1+value(won, left-1)) + (1-mean/total)*value(lost, left-1)
				known[counts] = max(known[counts], q)
			}
		}
		return known[counts]
	}
	s := wantOptimum(t, bandit(chances, pulls), value([4]int{}, pulls), 1e-13)
	if s.Planner != planners.ReachableBeliefs || s.Iterations > len(known)*101/100 {
		t.Errorf("%s took %d beliefs, where there are %d counts", s.Planner, s.Iterations, len(known))
	}
}

func TestThePublicEpisodicModelsHaveTheirKnownValues(t *testing.T) {
	for file, want := range map[string]float64{ // Storm's, and for MiniGrid a recursion's
		"maze2-0.1": -6.324786, "refuel-06": 0.67219, "nrp-8": 0.125, "rocks-12": -20, "network-2-8-20": -3.198958,
		"minigrid-memory-s7": 0.9779591837, "minigrid-empty-5x5": 0.955,
	} {
		m := envtest.Model(t, "episodic/"+file+".json")
		if s := wantOptimum(t, m, want, 1e-6); file != "network-2-8-20" && plannertest.Earns(t, m, s.Policy) < s.Lower {
			t.Errorf("%s: the policy earns %v, below %v", file, plannertest.Earns(t, m, s.Policy), s.Bounds)
		}
	}
	tiger := envtest.With(t, envtest.Model(t, "gym-tiger-reset.pomdp"), envs.Changes{EndOnReset: true, Discount: new(1.0)})
	wantOptimum(t, tiger, 5.159919, 1e-6)
}

// Its bound would stay at the fully observed 0.998 if the cycles that cost nothing held it up.
func TestFreeCyclesDoNotHoldTheUpperBoundUp(t *testing.T) {
	s := envtest.Must(pointbased.Solve(t.Context(), envtest.Model(t, "episodic/refuel-10.json"), policy.Options{Effort: 100 * time.Millisecond}))
	if s.Upper > 0.6 || s.Upper < 0.45732 || s.Lower < 0.43721 {
		t.Errorf("got %v", s.Bounds)
	}
}

func TestTheSearchAloneAvoidsADeadEnd(t *testing.T) {
	m := testModel("remember-the-way.json")
	s := envtest.Must(pointbased.Solve(t.Context(), m, policy.Options{}))
	if !s.Converged || math.Abs(s.Lower+3) > 1e-6 || plannertest.Earns(t, m, s.Policy) < s.Lower {
		t.Errorf("stopped for %s at %v", s.StopReason, s.Bounds)
	}
}

// The optimum, 1.0625, cycles without ever being sure of its state. Resting once it is sure earns 0.7625.
func TestTheSearchAloneRestsInAFreeCycle(t *testing.T) {
	m := testModel("free-cycle.json")
	s := envtest.Must(pointbased.Solve(t.Context(), m, policy.Options{Effort: 20 * time.Millisecond}))
	if s.Lower < 0.7 || s.Upper < 1.0625 || plannertest.Earns(t, m, s.Policy) < s.Lower {
		t.Errorf("got %v", s.Bounds)
	}
}
