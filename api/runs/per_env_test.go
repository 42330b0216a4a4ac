package runs_test

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// seeds starts a batch whose environments are new runs of a group.
func seeds(t *testing.T, service *runs.Service, group string, p problem.Problem, width int, seed uint64) *player {
	source := sourceOf(t, fmt.Sprint(group, seed, p.Env), p)
	source.Group, source.PerEnv = group, width
	return newPlayerWith(t, service, source, envs.SameStep, width, seed)
}

func TestEachEnvironmentsRunIsThatOfASingleEnvironment(t *testing.T) {
	const width = 3
	for _, mode := range []envs.Autoreset{envs.NextStep, envs.SameStep} {
		service, source := startOnFile(t), sourceOf(t, "batch", problem.Problem{Env: "frozen-lake", Horizon: 9})
		play := func(p *player) {
			for _, steps := range []int{200, 1, 0, 33} {
				p.reset()
				p.play(steps, func(s *envs.Slot) int { return (s.State() + s.Steps()) % 4 })
			}
			p.Abandon()
		}
		source.PerEnv = width
		play(newPlayerWith(t, service, source, mode, width, 0))
		for i := range width {
			source.Run, source.PerEnv = fmt.Sprint("single", i), 0
			play(newPlayerWith(t, service, source, mode, 1, uint64(i)))
			got, want := get(t, service, fmt.Sprint("batch-", i)), get(t, service, source.Run)
			if want.Totals.Abandoned == 0 || !reflect.DeepEqual([]any{got.Totals, got.Curve, got.Episodes}, []any{want.Totals, want.Curve, want.Episodes}) {
				t.Errorf("environment %d has %+v, and alone %+v", i, got.Totals, want.Totals)
			}
		}
	}
}

func TestTheRunsOfABatchShareTheirSolves(t *testing.T) {
	solvesFor := func(width int) int64 {
		var solves atomic.Int64
		service := startWith(t, func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
			solves.Add(1)
			return planners.Solve(ctx, m, s)
		})
		seeds(t, service, "g", problem.Problem{Env: "tiger", Horizon: 3}, width, 0)
		if last := get(t, service, fmt.Sprint("g0tiger-", width-1)); last.Baseline.Memoryless == nil || last.Group != "g" {
			t.Errorf("got %+v", last.Summary)
		}
		return solves.Load()
	}
	if one, ten := solvesFor(1), solvesFor(10); one != ten {
		t.Errorf("one run took %d solves, and ten took %d", one, ten)
	}
}

func TestABatchIsRefusedWholeAtTheLimitOnRuns(t *testing.T) {
	service, source := startOnFile(t), sourceOf(t, "é f", problem.Problem{Env: "four-state"})
	for _, c := range []struct{ width, runs int }{{mostRuns + 1, 0}, {1, 1}, {mostRuns + 1, 1}, {mostRuns, mostRuns}} {
		source.PerEnv = c.width
		_, err := service.Record(t.Context(), source, ready)
		if kept := envtest.Must(service.List(t.Context(), 1, 0)).Total; (envs.CodeOf(err) == envs.LimitExceeded) != (c.width > mostRuns) || kept != c.runs {
			t.Errorf("%d environments gave %v, and left %d runs", c.width, err, kept)
		}
	}
}
