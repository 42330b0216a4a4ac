package runs_test

import (
	"context"
	"testing"

	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func TestARunKeepsItsRegretWhenTheClockLeavesNoTime(t *testing.T) {
	service := startWith(t, func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
		if !s.CountsWork {
			s.Timeout = 1
		}
		return planners.Solve(ctx, m, s)
	})
	p := newPlayer(t, service, sourceOf(t, "busy", problem.Problem{Env: "grid", Params: map[string]any{"size": 30}, Discount: new(0.999)}), 1)
	p.play(3, always(0))
	p.reset()
	if run := get(t, service, "busy"); run.NoRegret != "" || !run.Baseline.Optimal.Converged || run.Episodes[0].Regret == nil {
		t.Errorf("got %+v", run.Summary)
	}
}

func TestATightenedRunHasTheFiguresOfOneThatWasTightFromTheStart(t *testing.T) {
	source := sourceOf(t, "learner", problem.Problem{Env: "tiger", Horizon: 5})
	for name, first := range map[string]policy.Bounds{"wide": {Lower: -30, Upper: 10}, "infinite": policy.Unbounded()} {
		t.Run(name, func(t *testing.T) {
			tight, loose := startOnFile(t), startWith(t, func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
				if s.Subject == planners.BestAgent && !s.Limit.IsSet() {
					return &policy.Solution{Bounds: first, StopReason: policy.Timeout}, nil
				}
				return planners.Solve(ctx, m, s)
			})
			for _, service := range []*runs.Service{tight, loose} {
				p, act := newPlayer(t, service, source, 4), atRandom(3)
				p.play(12, act)
				p.reset() // which abandons four episodes
				load := problem.NewLoader(envs.Limits{}, nil)
				for _, timeout := range []planners.Duration{0, 1} { // the second finds next to nothing
					if service == loose {
						envtest.Must(service.Tighten(t.Context(), source.Run, load, func(m *envs.Model) (*planners.Baseline, error) {
							return planners.Baselines(t.Context(), planners.Solve, m, timeout)
						}))
					}
				}
				p.play(10, act)
			}
			want, got := get(t, tight, source.Run), get(t, loose, source.Run)
			if got.NoRegret != "" || !got.Baseline.Optimal.Converged || len(got.Episodes) != 20 {
				t.Fatalf("got %+v", got.Summary)
			}
			same := func(got, want runs.Regrets) {
				envtest.Near(t, "regret", *got.Regret, *want.Regret, 1e-6)
				envtest.Near(t, "lower", *got.Lower, *want.Lower, 1e-6)
				envtest.Near(t, "upper", *got.Upper, *want.Upper, 1e-6)
				envtest.Near(t, "seeing rewards", *got.SeeingRewardsUpper, *want.SeeingRewardsUpper, 1e-6)
			}
			same(got.Totals.Regrets, want.Totals.Regrets)
			for i, e := range got.Episodes {
				same(e.Regrets, want.Episodes[i].Regrets)
			}
		})
	}
}
