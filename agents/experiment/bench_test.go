package experiment

import (
	"testing"
	"time"

	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
)

func BenchmarkSimulate(b *testing.B) {
	for name, c := range map[string]func() Case{
		"hallway2 qmdp":   func() Case { return oneTrip(b, "hallway2.pomdp", 68, "qmdp", 500) },
		"hallway2 belief": func() Case { return oneTrip(b, "hallway2.pomdp", 68, "belief", 1000) },
		"tiger":           func() Case { return caseOn("tiger", "belief,qmdp,mls", 2000) },
		"frozen-lake":     func() Case { return caseOn("frozen-lake", "belief,random", 50_000) },
	} {
		b.Run(name, func(b *testing.B) {
			engine, c := localEngine(), c()
			engine.Workers, c.Settings.Timeout = 1, planners.Duration(200*time.Millisecond)
			p, steps := envtest.Must(engine.Prepare(b.Context(), c)), int64(0)
			for b.Loop() {
				for _, agent := range envtest.Must(engine.Simulate(b.Context(), p, 0, p.Episodes, Watch{})).Agents {
					steps += agent.Steps
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(steps), "ns/step")
		})
	}
}
