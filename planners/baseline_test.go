package planners_test

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func TestBaselineFigures(t *testing.T) {
	memoryless := map[string]float64{"tiger": -20, "look-before-you-leap": 9.5}
	for _, c := range []struct {
		env                   string
		optimal, seen, random float64
		solves                int
	}{
		{"tiger", 19.37137, 200, -91.0 / 3 / 0.05, 4},
		{"look-before-you-leap", 9.5, 10, -30 / (1 - 0.95/3), 3}, // its only rewards end the episode
		{"cliff-walking", -13, -13, -65375.1304, 2},
	} {
		solves := 0
		counting := func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
			if !s.Limit.IsSet() { // which runs beside the others
				solves++
			}
			return planners.Solve(ctx, m, s)
		}
		b, err := planners.Baselines(t.Context(), counting, envtest.BuiltIn(t, c.env, nil), seconds(300).Timeout)
		if err != nil {
			t.Fatal(err)
		}
		if want, isPOMDP := memoryless[c.env]; isPOMDP != (b.Memoryless != nil) || isPOMDP && (math.Abs(b.Memoryless.Lower-want) > 1e-5 || b.Memoryless.Upper > b.Optimal.Upper) {
			t.Errorf("%s: memoryless is %+v", c.env, b.Memoryless)
		}
		got := []float64{b.Optimal.Lower, b.OptimalSeeingRewards.Upper, *b.FullyObserved, *b.Random}
		for i, want := range []float64{c.optimal, c.optimal, c.seen, c.random} {
			if math.Abs(got[i]-want) > 1e-4 || solves != c.solves || !b.Optimal.Converged {
				t.Errorf("%s: figure %d is %v after %d solves, want %v after %d", c.env, i, got[i], solves, want, c.solves)
			}
		}
	}
}

func TestRewardsCanGiveTheStateAway(t *testing.T) {
	m := envtest.Model(t, "network.pomdp")
	coarse := func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
		s.Precision = 0.01
		return planners.Solve(ctx, m, s)
	}
	b, err := planners.Baselines(t.Context(), coarse, m, seconds(300).Timeout)
	if err != nil {
		t.Fatal(err)
	}
	if math.Abs(b.Optimal.Lower-293.185) > 0.02 || math.Abs(b.OptimalSeeingRewards.Lower-380.88) > 0.02 {
		t.Errorf("got %+v", b)
	}
}

func TestObservedRewardsCountTowardTheOptimum(t *testing.T) {
	const horizon = 3
	gains := 0
	for name, hiding := range map[string]*envs.Model{
		"tiger": envtest.BuiltIn(t, "tiger", nil), "two-state": envtest.BuiltIn(t, "two-state", nil),
		"t-maze": envtest.BuiltIn(t, "t-maze", nil), "heaven-hell": envtest.BuiltIn(t, "heaven-hell", nil),
	} {
		hiding = envtest.With(t, hiding, envs.Changes{Horizon: new(horizon)})
		seeing := envtest.With(t, hiding, envs.Changes{ObserveReward: true})
		plain := envtest.Must(planners.Baselines(t.Context(), planners.Solve, hiding, 0))
		b, want := envtest.Must(planners.Baselines(t.Context(), planners.Solve, seeing, 0)), envtest.ExhaustiveValue(seeing, horizon)
		for _, got := range []planners.Optimum{b.Optimal, b.OptimalSeeingRewards, plain.OptimalSeeingRewards} {
			envtest.Near(t, name+"'s lower bound", got.Lower, want, 1e-6)
			envtest.Near(t, name+"'s upper bound", got.Upper, want, 1e-6)
		}
		envtest.Near(t, name+" without its rewards", plain.Optimal.Lower, envtest.ExhaustiveValue(hiding, horizon), 1e-6)
		envtest.Near(t, name+" at random", *b.Random, *plain.Random, 1e-9)
		envtest.Near(t, name+" fully observed", *b.FullyObserved, *plain.FullyObserved, 1e-9)
		if want > plain.Optimal.Upper+1e-3 {
			gains++
		}
	}
	if gains == 0 {
		t.Error("no model's rewards told anything")
	}
}

func TestBaselineSharesItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var solver slowSolver
		cache := planners.NewCache(planners.CacheOptions{Solve: solver.solve})
		for _, want := range []time.Duration{10 * time.Second, 0} {
			began := time.Now()
			b, err := planners.Baselines(t.Context(), cache.Solve, envtest.BuiltIn(t, "tiger", nil), 0)
			if err != nil || time.Since(began) != want {
				t.Fatalf("took %v, want %v: %v", time.Since(began), want, err)
			}
			if b.FullyObserved != nil || b.Random != nil || b.Optimal.Converged || b.OptimalSeeingRewards.Converged {
				t.Errorf("an unfinished figure is given as exact: %+v", b)
			}
		}
	})
}

func TestRandomAgentMayHaveNoValue(t *testing.T) {
	b := envs.NewBuilder(envs.Spec{States: envs.Numbered(2), Actions: envs.Numbered(2), Discount: 1}, envs.Limits{})
	b.Add(0, 0, envs.Outcome{Prob: 1, Reward: 1, Terminated: true})
	b.Add(0, 1, envs.Outcome{Prob: 1, Next: 1})
	b.Add(1, 0, envs.Outcome{Prob: 1, Next: 1, Reward: -1})
	b.Start([]float64{1, 0})
	m, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	baseline, err := planners.Baselines(t.Context(), planners.Solve, m, 0)
	if err != nil || baseline.Random != nil || baseline.RandomBounds != nil || math.Abs(*baseline.FullyObserved-1) > 1e-9 {
		t.Errorf("got %+v, %v", baseline, err)
	}
}
