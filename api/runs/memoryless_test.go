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

func TestASlowMemorylessDelaysNoInstanceAndIsFoundLater(t *testing.T) {
	database, source := storetest.OpenFile(t), sourceOf(t, "learner", problem.Problem{Env: "tiger"})
	slow := runs.New(database, runs.Config{Log: zap.NewNop(), MaxRuns: 1,
		Solve: func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
			if s.Limit.IsSet() {
				<-ctx.Done()
			}
			return planners.Solve(ctx, m, s)
		}})
	envtest.Must(slow.Record(t.Context(), source, ready))
	stopped, stop := context.WithCancel(t.Context())
	stop()
	slow.KeepWriting(stopped)

	service := start(t, database)
	if got := envtest.Must(service.Get(t.Context(), source.Run, runs.Query{})).Baseline.Memoryless; got != nil {
		t.Fatalf("a solve that was stopped left %+v", got)
	}
	envtest.Must(service.Record(t.Context(), source, ready))
	var found *planners.Optimum
	envtest.WaitFor(t, "the second solve", func() bool {
		found = envtest.Must(service.Get(t.Context(), source.Run, runs.Query{})).Baseline.Memoryless
		return found != nil
	})
	envtest.Near(t, "memoryless", found.Lower, -20, 1e-5)
}
