package jobs

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
)

func BenchmarkSweepOfTinyProblems(b *testing.B) {
	const text = `{"envs": [{"env": "tiger", "horizon": 3, "sweep": {"accuracy": {"from": 0.5, "to": 0.9995, "step": 0.0005}}}], "agents": ["belief", "qmdp"], "episodes": 100}`
	for b.Loop() {
		s := envtest.Must(store.Open(b.Context(), filepath.Join(b.TempDir(), "db")))
		q := envtest.Must(New(s, Config{Cores: 2, Models: models.New(s, envs.Limits{}, 1<<26), Solver: planners.NewCache(planners.CacheOptions{})}))
		ctx, cancel := context.WithCancel(b.Context())
		wait := envtest.Must(q.Start(ctx))
		id := envtest.Must(q.Submit(ctx, request(text))).ID
		envtest.Must(0, q.Follow(ctx, id, func(store.Experiment) error { return nil }))
		envtest.Must(q.Report(ctx, id))
		cancel()
		wait()
		s.Close()
	}
}
