package planners_test

import (
	"testing"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func TestASlowMachineDoesNotChangeThePlannerThatAutoKeeps(t *testing.T) {
	m := envtest.With(t, envtest.BuiltIn(t, "tiger", nil), envs.Changes{Horizon: new(8)})
	stalled := false
	solution, err := planners.Solve(t.Context(), m, planners.Settings{Progress: func(policy.Bounds) {
		if !stalled {
			stalled = true
			time.Sleep(400 * time.Millisecond) // longer than the first turn
		}
	}})
	if err != nil || !solution.Converged || solution.Planner != planners.IncrementalPruning {
		t.Fatalf("got %+v, %v", solution, err)
	}
}
