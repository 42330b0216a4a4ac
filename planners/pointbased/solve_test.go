package pointbased_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/exact"
	"github.com/beliefgym/beliefgym/planners/plannertest"
	"github.com/beliefgym/beliefgym/planners/pointbased"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func ExampleSolve() {
	tiger, _ := catalog.Make("tiger", nil, envs.Limits{})
	solution, _ := pointbased.Solve(context.Background(), tiger, policy.Options{})
	fmt.Printf("%.5f %v\n", solution.Lower, solution.Converged)
	// Output: 19.37137 true
}

// solveFor stops a solve after its bounds have moved some number of times, which
// cuts it at the same place on any machine.
func solveFor(t *testing.T, m *envs.Model, o policy.Options, reports int) *policy.Solution {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	last := policy.Bounds{Lower: math.Inf(-1), Upper: math.Inf(1)}
	o.Progress = func(bounds policy.Bounds) {
		if bounds.Lower < last.Lower || bounds.Upper > last.Upper+1e-12 {
			t.Errorf("the bounds widened from %v to %v", last, bounds)
		}
		if last, reports = bounds, reports-1; reports == 0 {
			cancel()
		}
	}
	solution, err := pointbased.Solve(ctx, m, o)
	if err != nil {
		t.Fatal(err)
	}
	return solution
}

const untilDone = -1

func requireHolds(t *testing.T, solution *policy.Solution, optimum policy.Bounds, slack float64) {
	t.Helper()
	if !(solution.Lower <= optimum.Upper+slack && solution.Upper >= optimum.Lower-slack && solution.Lower <= solution.Upper) {
		t.Fatalf("%v (%s) misses the optimum in %v", solution.Bounds, solution.StopReason, optimum)
	}
}

func TestHorizonsAgreeWithExhaustiveSearch(t *testing.T) {
	for seed := range uint64(150) {
		shape := envtest.AnyShape(seed)
		shape.Horizon = 1 + int(seed%5)
		if seed%10 == 9 { // long enough for the infinite-horizon problem to help
			shape.Horizon, shape.Actions, shape.Observations = 8, 2, 2
		}
		m := envtest.With(t, envtest.RandomPOMDP(seed, shape), envs.Changes{Discount: new([]float64{0, 0.1, 0.9, 1, 1, 0.3, 0.7}[seed%7])})
		optimum := envtest.ExhaustiveValue(m, m.Horizon)
		for _, reports := range []int{1, 2, 3, untilDone} {
			solution := solveFor(t, m, policy.Options{}, reports)
			requireHolds(t, solution, policy.Bounds{Lower: optimum, Upper: optimum}, 1e-12)
			if got := plannertest.VectorsEarn(t, m, solution.Policy, m.Horizon); got < solution.Lower-1e-12 {
				t.Fatalf("seed %d: the policy earns %v, less than its bound %v", seed, got, solution.Lower)
			}
			if reports == untilDone && !solution.Converged {
				t.Fatalf("seed %d: stopped at %v: %s", seed, solution.Bounds, solution.StopReason)
			}
		}
	}
}

// requireSelfSupporting checks, along simulated episodes, that one step of the policy
// followed by its values earns its values. That is what makes them a guarantee.
func requireSelfSupporting(t *testing.T, m *envs.Model, solution *policy.Solution, episodes int) {
	t.Helper()
	vectors, random := solution.Policy.(*policy.Vectors), envs.NewRandom(1)
	valueOf := func(branches []envs.Branch) (total float64) {
		for _, next := range branches {
			_, value, covered := vectors.Best(next.Belief, 0)
			if !covered {
				t.Fatalf("the policy does not cover %v", next.Belief)
			}
			total += next.Prob * value
		}
		return total
	}
	tolerance := 1e-11 * (1 + math.Abs(solution.Lower))
	if value := valueOf(m.Starts()); value < solution.Lower-tolerance {
		t.Fatalf("the policy values the start at %v, below its bound %v", value, solution.Lower)
	}
	for range episodes {
		branches := m.Starts()
		for step := 0; step < 20 && len(branches) > 0; step++ {
			b := branches[random.IntN(len(branches))].Belief
			action, claimed, _ := vectors.Best(b, 0)
			branches = m.Branches(b, action)
			if backed := m.ExpectedReward(b, action) + m.Discount*valueOf(branches); backed < claimed-tolerance*(1+math.Abs(claimed)) {
				t.Fatalf("after %d steps the policy claims %v, and its next step supports %v", step, claimed, backed)
			}
		}
	}
}

func TestInfiniteHorizonProblemsAgreeWithIncrementalPruning(t *testing.T) {
	for seed := range uint64(40) {
		shape := envtest.AnyShape(seed)
		shape.States, shape.Observations, shape.Discount = 3, 2, 0.6
		m := envtest.RandomPOMDP(seed, shape)
		reference, err := exact.Solve(t.Context(), m, policy.Options{Precision: 1e-5})
		if err != nil {
			t.Fatal(err)
		}
		for _, reports := range []int{1, 3, 5, untilDone} {
			solution := solveFor(t, m, policy.Options{Precision: 1e-5}, reports)
			requireHolds(t, solution, reference.Bounds, 1e-12)
			requireSelfSupporting(t, m, solution, 3)
			if reports == untilDone && !solution.Converged {
				t.Fatalf("seed %d: stopped at %v: %s", seed, solution.Bounds, solution.StopReason)
			}
		}
	}
}

func TestWorkedOptima(t *testing.T) {
	for _, c := range []struct {
		env     string
		changes envs.Changes
		optimum float64
	}{
		{"tiger", envs.Changes{}, 19.371368374},
		{"look-before-you-leap", envs.Changes{}, 9.5},
		{"two-state", envs.Changes{Discount: new(1.0), Horizon: new(9)}, 5.16141472256},
	} {
		solution := solveFor(t, envtest.With(t, envtest.BuiltIn(t, c.env, nil), c.changes), policy.Options{}, untilDone)
		requireHolds(t, solution, policy.Bounds{Lower: c.optimum, Upper: c.optimum}, 1e-8)
		if !solution.Converged {
			t.Errorf("%s stopped at %v", c.env, solution.Bounds)
		}
	}
}

func TestLongDiscountedHorizonIsBoundedByTheInfiniteHorizonProblem(t *testing.T) {
	for _, horizon := range []int{150, 600} {
		m := envtest.With(t, envtest.BuiltIn(t, "tiger", nil), envs.Changes{Horizon: &horizon})
		reference, err := exact.Solve(t.Context(), m, policy.Options{})
		if err != nil {
			t.Fatal(err)
		}
		solution := solveFor(t, m, policy.Options{Precision: 0.5}, untilDone)
		requireHolds(t, solution, reference.Bounds, 0)
		if stages := len(solution.Policy.(*policy.Vectors).Stages); stages != 1 || !solution.Converged {
			t.Errorf("horizon %d: %d stages and %v", horizon, stages, solution.Bounds)
		}
	}
}

func TestResultDoesNotDependOnTheWorkers(t *testing.T) {
	m := envtest.BuiltIn(t, "rock-sample", map[string]any{"size": 4, "rocks": 4})
	one := solveFor(t, m, policy.Options{Workers: 1, Precision: 0.01}, untilDone)
	two := solveFor(t, m, policy.Options{Workers: 2, Precision: 0.01}, untilDone)
	if one.Bounds != two.Bounds || !reflect.DeepEqual(one.Policy.(*policy.Vectors).Stages, two.Policy.(*policy.Vectors).Stages) {
		t.Errorf("one worker gives %v, and two give %v or another policy", one.Bounds, two.Bounds)
	}
}

func TestGuaranteeSurvivesPruningForMemory(t *testing.T) {
	m := envtest.RandomPOMDP(7, envtest.Shape{States: 12, Actions: 3, Observations: 4, Discount: 0.95})
	roomy := solveFor(t, m, policy.Options{}, 60)
	for _, memory := range []int64{1 << 10, 100 << 10, 400 << 10} {
		tight := solveFor(t, m, policy.Options{Memory: memory}, 100)
		requireHolds(t, tight, roomy.Bounds, 0)
		requireSelfSupporting(t, m, tight, 5)
		if memory == 1<<10 && tight.StopReason != policy.MemoryLimit {
			t.Errorf("with no room at all the solve stopped for the reason %q", tight.StopReason)
		}
	}
}

func TestUnsolvableModelsAreRefused(t *testing.T) {
	undiscounted := envtest.With(t, envtest.BuiltIn(t, "tiger", nil), envs.Changes{Discount: new(1.0)})
	for code, m := range map[envs.Code]*envs.Model{envs.Unsolvable: undiscounted, envs.InvalidRequest: envtest.BuiltIn(t, "taxi", nil)} {
		if _, err := pointbased.Solve(t.Context(), m, policy.Options{}); envs.CodeOf(err) != code {
			t.Errorf("%s: got %v, want the code %s", m.Name, err, code)
		}
	}
}

func TestAPanicDuringTheSearchIsAnError(t *testing.T) {
	reports := 0
	_, err := pointbased.Solve(t.Context(), envtest.BuiltIn(t, "rock-sample", nil), policy.Options{Progress: func(policy.Bounds) {
		if reports++; reports == 6 {
			panic("a fault")
		}
	}})
	if err == nil || !strings.Contains(err.Error(), "a fault") {
		t.Errorf("got %v", err)
	}
}
