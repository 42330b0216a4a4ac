package mdp_test

import (
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func BenchmarkSolve(b *testing.B) {
	type params = map[string]any
	for _, c := range []struct {
		name, env string
		params    params
		discount  float64
		horizon   int
		shuffled  bool
	}{
		{name: "random", env: "garnet", params: params{"states": 100_000, "branching": 10}, discount: 0.99},
		{name: "sparse", env: "garnet", params: params{"states": 100_000, "branching": 2}, discount: 0.99},
		{name: "room", env: "grid", params: params{"size": 300}, discount: 0.99},
		{name: "middle", env: "grid", params: params{"size": 300, "goal": "150,100"}, discount: 0.99},
		{name: "shuffled", env: "grid", params: params{"size": 300}, discount: 0.99, shuffled: true},
		{name: "undiscounted", env: "grid", params: params{"size": 300}, discount: 1},
		{name: "horizon", env: "grid", params: params{"size": 300}, discount: 1, horizon: 500},
		{name: "walls", env: "grid", params: params{"map": randomMap(1, 300, '.', '#', 0.2)}, discount: 0.99},
		{name: "pits", env: "grid", params: params{"map": randomMap(1, 300, '.', '-', 0.02)}, discount: 0.99},
		{name: "lake", env: "frozen-lake", params: params{"desc": randomMap(1, 300, 'F', 'H', 0.05)}, discount: 0.99},
		{name: "river", env: "river-swim", params: params{"length": 10_000}, discount: 0.999},
		{name: "taxi", env: "taxi", discount: 1},
		{name: "million-random", env: "garnet", params: params{"states": 1_000_000, "branching": 10}, discount: 0.99},
		{name: "million-room", env: "grid", params: params{"size": 1000}, discount: 0.99},
	} {
		b.Run(c.name, func(b *testing.B) {
			m := variant(b, envtest.BuiltIn(b, c.env, c.params), c.discount, c.horizon)
			if c.shuffled {
				m, _ = renumbered(b, m, 1)
			}
			benchmarkOn(b, m)
		})
	}
}

func benchmarkOn(b *testing.B, m *envs.Model) {
	var s *policy.Solution
	for b.Loop() {
		s = converge(b, mdp.Solve, m, policy.Options{})
	}
	b.ReportMetric(float64(s.Iterations), "sweeps")
}
