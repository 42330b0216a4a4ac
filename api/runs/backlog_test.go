package runs_test

import (
	"context"
	"testing"

	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func TestOnlyARunThatHoldsMuchWaitsForTheDatabase(t *testing.T) {
	database := storetest.OpenFile(t)
	service := runs.New(database, runs.Config{Solve: planners.Solve, Log: zap.NewNop(), MaxRuns: 2, Backlog: 300 << 10})
	oneStep := problem.Problem{Env: "cliff-walking", Horizon: 1}
	wide, narrow := newPlayer(t, service, sourceOf(t, "wide", oneStep), 5000), newPlayer(t, service, sourceOf(t, "narrow", oneStep), 10)
	wide.play(1, always(0))
	envtest.OK(t, service.MakeRoom(t.Context(), "wide"))
	if got := get(t, runs.New(database, runs.Config{}), "wide").Totals.Episodes; got != 5000 {
		t.Errorf("%d episodes were stored, want 5000", got)
	}

	wide.play(1, always(0))
	narrow.play(1, always(0))
	envtest.OK(t, database.Close())
	envtest.OK(t, service.MakeRoom(t.Context(), "narrow"))
	if err := service.MakeRoom(t.Context(), "wide"); envs.CodeOf(err) != envs.AtCapacity {
		t.Errorf("got %v", err)
	}
}

func TestRunsOfOneMDPShareTheirLosses(t *testing.T) {
	solves := 0
	counted := func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
		if s.Timeout == planners.DefaultMaxTimeout { // as only the scorer asks
			solves++
		}
		return planners.Solve(ctx, m, s)
	}
	service := startWith(t, counted)
	first := newPlayer(t, service, sourceOf(t, "first", problem.Problem{Env: "frozen-lake"}), 1)
	newPlayer(t, service, sourceOf(t, "second", problem.Problem{Env: "frozen-lake"}), 1)
	if first.play(1, always(0)); solves != 1 {
		t.Errorf("the losses were worked out %d times", solves)
	}
}
