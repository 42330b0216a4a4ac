package exact_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/exact"
	"github.com/beliefgym/beliefgym/planners/plannertest"
	"github.com/beliefgym/beliefgym/planners/policy"
)

const (
	seeds = 120
	noise = 1e-12 // of the tests' own sums
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// everyStop solves in full, coarsely, and cut short by each kind of limit.
func everyStop(t *testing.T, m *envs.Model, full policy.Options, check func(t *testing.T, s *policy.Solution)) {
	run := func(name string, ctx context.Context, o policy.Options, reason policy.StopReason) {
		t.Run(name, func(t *testing.T) {
			s, err := exact.Solve(ctx, m, o)
			if err != nil {
				t.Fatal(err)
			}
			if !(s.Lower <= s.Upper) || math.IsInf(s.Gap(), 0) || !s.Converged && s.StopReason != reason {
				t.Fatalf("got %v, %s", s.Bounds, s.StopReason)
			}
			check(t, s)
		})
	}
	run("full", t.Context(), full, policy.Converged)
	run("coarse", t.Context(), policy.Options{Precision: 0.3}, policy.Converged)
	for _, memory := range []int64{1, 20_000, 60_000} {
		run(fmt.Sprint("memory ", memory), t.Context(), policy.Options{Memory: memory}, policy.MemoryLimit)
	}
	for reports := range 5 {
		ctx, cancel := context.WithCancel(t.Context())
		progress := func(policy.Bounds) {
			if reports--; reports < 0 {
				cancel()
			}
		}
		run(fmt.Sprint("cancelled ", reports), ctx, policy.Options{Progress: progress}, policy.Cancelled)
		cancel()
	}
}

func TestIntervalsHoldTheOptimumOfExhaustiveSearch(t *testing.T) {
	for seed := range uint64(seeds) {
		shape := envtest.AnyShape(seed)
		if shape.Horizon = 1 + int(seed%4); seed%3 == 0 {
			shape.Discount = 1
		}
		if seed%5 == 0 { // sparse enough to split into blocks
			shape.States, shape.Successors, shape.Horizon = 9, 1, min(shape.Horizon, 3)
		}
		m := envtest.RandomPOMDP(seed, shape)
		optimum := envtest.ExhaustiveValue(m, m.Horizon)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			everyStop(t, m, policy.Options{}, func(t *testing.T, s *policy.Solution) {
				if got := plannertest.VectorsEarn(t, m, s.Policy, m.Horizon); got < s.Lower-noise || optimum > s.Upper+noise {
					t.Errorf("got %v, but the policy earns %v and the optimum is %v", s.Bounds, got, optimum)
				}
			})
		})
	}
}

func TestInfiniteHorizonIntervalsHoldTheOptimum(t *testing.T) {
	const depth, horizon, precision = 5, 14, 1e-4
	for seed := range uint64(seeds / 3) {
		shape := envtest.AnyShape(seed)
		shape.Discount, shape.States, shape.Observations = 0.5, 2+int(seed%2), 2
		m := envtest.RandomPOMDP(seed, shape)
		// The optimum is within a small tail of a finite one, which the test above vouches for.
		finite := solve(t, envtest.With(t, m, envs.Changes{Horizon: new(horizon)}), policy.Options{Precision: precision})
		tail := 2 * m.Weight(0) * math.Pow(m.Discount, horizon)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			everyStop(t, m, policy.Options{Precision: precision}, func(t *testing.T, s *policy.Solution) {
				if s.Lower > finite.Upper+tail || s.Upper < finite.Lower-tail {
					t.Errorf("got %v, but horizon %d gives %v", s.Bounds, horizon, finite.Bounds)
				}
				for steps := range depth {
					if got := plannertest.VectorsEarn(t, m, s.Policy, steps); got < s.Lower-noise {
						t.Errorf("%d steps of the policy bring its %v down to %v", steps, s.Lower, got)
					}
				}
			})
		})
	}
}

func TestDiscountZeroIsOneStep(t *testing.T) {
	for seed := range uint64(10) {
		m := envtest.With(t, envtest.RandomPOMDP(seed, envtest.AnyShape(seed)), envs.Changes{Discount: new(0.0), Horizon: new(int(seed % 3))})
		checkCloses(t, solve(t, m, policy.Options{}), envtest.ExhaustiveValue(m, 1), noise)
	}
}

func TestAModelFarTooLargeStillGetsBoundsAndAPolicy(t *testing.T) {
	m := envtest.BuiltIn(t, "rock-sample", nil)
	const provedLower, provedUpper = 21.2248, 24.4345 // by SARSOP
	for _, timeout := range []time.Duration{0, 5 * time.Millisecond, 100 * time.Millisecond} {
		ctx, cancel := context.WithTimeout(t.Context(), timeout)
		s, err := exact.Solve(ctx, m, policy.Options{})
		cancel()
		if err != nil || s.StopReason != policy.Timeout || s.Lower > provedUpper || s.Upper < provedLower {
			t.Fatalf("after %v: %+v, %v", timeout, s, err)
		}
		if got := plannertest.VectorsEarn(t, m, s.Policy, 3); got < s.Lower-1e-9 {
			t.Errorf("after %v the policy earns %v, under %v", timeout, got, s.Lower)
		}
	}
}

func TestBlocksTooWideForTiles(t *testing.T) {
	m := envtest.RandomPOMDP(1, envtest.Shape{States: 5000, Actions: 2, Observations: 2, Horizon: 2})
	m = envtest.With(t, m, envs.Changes{Start: slices.Repeat([]float64{1.0 / 5000}, 5000)})
	checkCloses(t, solve(t, m, policy.Options{}), envtest.ExhaustiveValue(m, 2), noise)
}
