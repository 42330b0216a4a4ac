package exact_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/exact"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func ExampleSolve() {
	tiger, _ := catalog.Make("tiger", nil, envs.Limits{})
	solution, _ := exact.Solve(context.Background(), tiger, policy.Options{})
	fmt.Printf("%.5f with %d vectors, %s\n", solution.Lower, solution.Vectors, solution.StopReason)
	// Output: 19.37137 with 9 vectors, converged
}

func solve(t *testing.T, m *envs.Model, o policy.Options) *policy.Solution {
	return envtest.Must(exact.Solve(t.Context(), m, o))
}

// checkCloses wants a converged interval that holds a value known to some slack.
func checkCloses(t *testing.T, s *policy.Solution, value, slack float64) {
	t.Helper()
	if !s.Converged || s.Gap() > policy.DefaultPrecision || s.Lower > value+slack || s.Upper < value-slack {
		t.Errorf("got [%.12g, %.12g], %s; want it closed on %.12g", s.Lower, s.Upper, s.StopReason, value)
	}
}

func publicModel(t *testing.T, file string, horizon int) *envs.Model {
	t.Helper()
	m := envtest.Model(t, file)
	return envtest.With(t, m, envs.Changes{Horizon: &horizon})
}

func twoState(t *testing.T, horizon int) *envs.Model {
	return envtest.With(t, envtest.BuiltIn(t, "two-state", nil), envs.Changes{Discount: new(1.0), Horizon: &horizon})
}

// The counts and values were worked out in rational arithmetic.
func TestTwoStateKeepsExactlyTheUndominatedVectors(t *testing.T) {
	counts := []int{1, 2, 4, 8, 16, 30, 52, 88, 144}
	values := []float64{0.5, 1, 1.58, 2.16, 2.75632, 3.35408, 3.95536128, 4.557799744, 5.16141472256}
	for i, count := range counts {
		s := solve(t, twoState(t, i+1), policy.Options{})
		if checkCloses(t, s, values[i], 0); s.Vectors != count || math.Abs(s.Lower-values[i]) > 1e-12 {
			t.Errorf("horizon %d: %d vectors worth %v, want %d worth %v", i+1, s.Vectors, s.Lower, count, values[i])
		}
	}
	m := twoState(t, 2)
	want := map[string][]float64{"stay": {0.1, 1.9}, "switch": {0.9, 1.1}}
	for _, vector := range solve(t, m, policy.Options{}).Policy.(*policy.Vectors).Stages[1][0] {
		near := func(x, y float64) bool { return math.Abs(x-y) < 1e-12 }
		if name := m.Actions.Name(vector.Action); !slices.EqualFunc(vector.Values, want[name], near) {
			t.Errorf("%s is worth %v, want %v", name, vector.Values, want[name])
		}
	}
}

func TestBuiltInsCloseOnTheirKnownValues(t *testing.T) {
	for name, value := range map[string]float64{"tiger": 19.371368374, "look-before-you-leap": 9.5, "four-state": 0.32 / 0.82} {
		checkCloses(t, solve(t, envtest.BuiltIn(t, name, nil), policy.Options{}), value, 1e-8)
	}
}

// The values are pomdp-solve's, which itself loses up to 4e-7 on network with a horizon.
func TestPublicModelsAgreeWithPOMDPSolve(t *testing.T) {
	for _, c := range []struct {
		file         string
		horizon      int
		value, slack float64
	}{
		{"tiger.95.pomdp", 0, 19.371368374, 2e-8},
		{"cheese.95.pomdp", 0, 3.486206824, 2e-8},
		{"paint.95.pomdp", 0, 3.293597084, 2e-8},
		{"network.pomdp", 0, 293.185287315, 2e-8},
		{"network.pomdp", 20, 190.3195939784, 5e-7},
		{"network.pomdp", 30, 231.5901478, 5e-7},
		{"4x3.95.pomdp", 9, 0.4754463381, 1e-9},
		{"shuttle.95.pomdp", 9, 8.7393757245, 1e-9},
		{"hallway.pomdp", 3, 0.0436569486, 1e-9},
	} {
		t.Run(fmt.Sprint(c.file, c.horizon), func(t *testing.T) {
			checkCloses(t, solve(t, publicModel(t, c.file, c.horizon), policy.Options{}), c.value, c.slack)
		})
	}
}

// The last update of some of these has too many vectors to finish. A small memory
// limit ends it early, and the start must still be answered.
func TestSmallPublicModelsGiveTheirValueAtHorizonThree(t *testing.T) {
	const mostStates = 16
	for _, row := range envtest.Index(t) {
		if row.Expect == "load" && !math.IsNaN(row.Horizon3) && !math.IsNaN(row.Discount) && row.States <= mostStates {
			t.Run(row.File, func(t *testing.T) {
				s := solve(t, publicModel(t, row.File, 3), policy.Options{Memory: 2 << 20})
				checkCloses(t, s, row.Horizon3, 1e-9*(1+math.Abs(row.Horizon3)))
			})
		}
	}
}

func TestLongHorizons(t *testing.T) {
	tiger := envtest.BuiltIn(t, "tiger", nil)
	checkCloses(t, solve(t, envtest.With(t, tiger, envs.Changes{Horizon: new(envs.MaxHorizon)}), policy.Options{}), 19.371368374, 1e-8)

	// Undiscounted, the value grows in step with the horizon, and the solve stops short of it.
	worth := func(horizon int) *policy.Solution {
		return solve(t, envtest.With(t, tiger, envs.Changes{Discount: new(1.0), Horizon: &horizon}), policy.Options{})
	}
	short, longer, longest := worth(300), worth(600), worth(3000)
	checkCloses(t, longest, short.Lower+9*(longer.Lower-short.Lower), 2e-5)
	if longer.Iterations != 600 || longest.Iterations >= 2000 {
		t.Errorf("horizons 600 and 3000 took %d and %d updates", longer.Iterations, longest.Iterations)
	}
}

func TestTheNumberOfWorkersChangesNothing(t *testing.T) {
	for _, m := range []*envs.Model{twoState(t, 11), envtest.BuiltIn(t, "heaven-hell", nil)} {
		one, four := solve(t, m, policy.Options{Workers: 1}), solve(t, m, policy.Options{Workers: 4})
		if one.Bounds != four.Bounds || !reflect.DeepEqual(one.Policy.(*policy.Vectors).Stages, four.Policy.(*policy.Vectors).Stages) {
			t.Errorf("%s: one worker gives %v, four give %v or other vectors", m.Name, one.Bounds, four.Bounds)
		}
	}
}

func TestAnEffortRunsOutInOnePlaceForAnyNumberOfWorkers(t *testing.T) {
	m := twoState(t, 50)
	for effort := 20 * time.Microsecond; effort < 2*time.Millisecond; effort += effort / 8 {
		one, four := solve(t, m, policy.Options{Workers: 1, Effort: effort}), solve(t, m, policy.Options{Workers: 4, Effort: effort})
		if one.Converged || one.Bounds != four.Bounds {
			t.Errorf("after %v, one worker gives %v and four give %v", effort, one.Bounds, four.Bounds)
		}
	}
}

func TestAPrecisionFinerThanFloatsEndsUnconverged(t *testing.T) {
	for _, m := range []*envs.Model{envtest.BuiltIn(t, "tiger", nil), twoState(t, 6)} {
		if s := solve(t, m, policy.Options{Precision: 1e-18}); s.Converged || s.StopReason != policy.Rounding || s.Gap() > 1e-8 {
			t.Errorf("%s: gap %v, %s", m.Name, s.Gap(), s.StopReason)
		}
	}
}

func TestAnUndiscountedPOMDPIsRefused(t *testing.T) {
	if _, err := exact.Solve(t.Context(), twoState(t, 0), policy.Options{}); envs.CodeOf(err) != envs.Unsolvable {
		t.Errorf("got %v", err)
	}
}

func BenchmarkSolve(b *testing.B) {
	m := envtest.With(b, envtest.BuiltIn(b, "two-state", nil), envs.Changes{Discount: new(1.0), Horizon: new(15)})
	for b.Loop() {
		if _, err := exact.Solve(b.Context(), m, policy.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAPanicIsAnError(t *testing.T) {
	reports := 0
	_, err := exact.Solve(t.Context(), twoState(t, 9), policy.Options{Progress: func(policy.Bounds) {
		if reports++; reports == 6 {
			panic("a fault")
		}
	}})
	if err == nil || !strings.Contains(err.Error(), "a fault") {
		t.Errorf("got %v", err)
	}
}
