package planners_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// slowSolver is a solver that always uses its whole time-out, on the test's fake clock.
type slowSolver struct{ calls atomic.Int64 }

func (e *slowSolver) solve(ctx context.Context, _ *envs.Model, s planners.Settings) (*policy.Solution, error) {
	e.calls.Add(1)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(s.Timeout))
	defer cancel()
	began := time.Now()
	<-ctx.Done()
	return &policy.Solution{Bounds: policy.Bounds{Upper: 1}, StopReason: policy.ReasonFor(ctx.Err()), Seconds: time.Since(began).Seconds()}, nil
}

func seconds(n float64) planners.Settings {
	return planners.Settings{Timeout: planners.Duration(n * float64(time.Second))}
}

func mustSolve(t *testing.T, solve planners.Solver, m *envs.Model, s planners.Settings) *policy.Solution {
	t.Helper()
	solution, err := solve(t.Context(), m, s)
	if err != nil {
		t.Error(err)
	}
	return solution
}

func TestCacheKnowsModelsByContent(t *testing.T) {
	ran := 0
	cache := planners.NewCache(planners.CacheOptions{Solved: func(*policy.Solution, error) { ran++ }})
	first := mustSolve(t, cache.Solve, envtest.BuiltIn(t, "grid", nil), seconds(30))
	same := envtest.BuiltIn(t, "grid", map[string]any{"success_rate": 0.8})
	if mustSolve(t, cache.Solve, same, planners.Settings{Subject: planners.SeeingAgent, Planner: "auto"}) != first {
		t.Error("an equal model was solved again")
	}
	for _, s := range []planners.Settings{{Planner: "policy-iteration"}, {Precision: 1e-3}, {Trace: true}, {Subject: planners.RandomAgent}} {
		mustSolve(t, cache.Solve, same, s)
	}
	mustSolve(t, cache.Solve, envtest.With(t, same, envs.Changes{Horizon: new(5)}), planners.Settings{})
	if stats := cache.Stats(); ran != 6 || stats.Hits != 1 || stats.Misses != 6 || stats.Solutions != 6 || stats.Running != 0 {
		t.Errorf("%d solves ran, with %+v", ran, stats)
	}
}

func TestCacheStaysWithinItsBytes(t *testing.T) {
	const limit = 20_000
	cache, favourite := planners.NewCache(planners.CacheOptions{Bytes: limit}), envtest.RandomMDP(0, envtest.Shape{})
	kept := mustSolve(t, cache.Solve, favourite, planners.Settings{})
	for seed := range uint64(50) {
		mustSolve(t, cache.Solve, envtest.RandomMDP(seed+1, envtest.Shape{States: []int{5, 500}[seed%2]}), planners.Settings{})
		if mustSolve(t, cache.Solve, favourite, planners.Settings{}) != kept || cache.Stats().Bytes > limit {
			t.Fatalf("after %d others: %+v", seed, cache.Stats())
		}
	}
}

func TestCutShortAnswersNoLargerBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var solver slowSolver
		cache, m := planners.NewCache(planners.CacheOptions{Solve: solver.solve}), envtest.BuiltIn(t, "tiger", nil)
		for _, c := range []struct{ budget, answer float64 }{{2, 2}, {2, 2}, {1, 2}, {3, 3}, {2, 3}} {
			if got := mustSolve(t, cache.Solve, m, seconds(c.budget)).Seconds; got != c.answer {
				t.Errorf("a budget of %v s was answered by a solve of %v s, want %v s", c.budget, got, c.answer)
			}
		}
		if solver.calls.Load() != 2 {
			t.Errorf("%d solves ran, want 2", solver.calls.Load())
		}
	})
}

func TestOnlyTheLastToLeaveCancels(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var solver slowSolver
		cache, m := planners.NewCache(planners.CacheOptions{Solve: solver.solve}), envtest.BuiltIn(t, "tiger", nil)
		leaveAfter := func(wait time.Duration) (*policy.Solution, error) {
			ctx, cancel := context.WithTimeout(t.Context(), wait)
			defer cancel()
			return cache.Solve(ctx, m, seconds(10))
		}
		var group sync.WaitGroup
		group.Go(func() {
			if _, err := leaveAfter(time.Second); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("the first to leave got %v", err)
			}
		})
		synctest.Wait()
		if s, err := leaveAfter(4 * time.Second); err != nil || s.StopReason != policy.Cancelled || s.Seconds != 4 {
			t.Errorf("the last to leave got %+v, %v", s, err)
		}
		for range 20 {
			group.Go(func() {
				if s := mustSolve(t, cache.Solve, m, seconds(10)); s.Seconds != 10 {
					t.Errorf("got a solve of %v s", s.Seconds)
				}
			})
		}
		if group.Wait(); solver.calls.Load() != 2 {
			t.Errorf("%d solves ran, want 2", solver.calls.Load())
		}
	})
}

func TestCacheLimitsSolves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var solver slowSolver
		cache := planners.NewCache(planners.CacheOptions{Solve: solver.solve, Solves: 2, Queue: 3, MaxTimeout: seconds(5).Timeout})
		var group sync.WaitGroup
		began := time.Now()
		for seed := range uint64(5) {
			group.Go(func() { mustSolve(t, cache.Solve, envtest.RandomMDP(seed, envtest.Shape{}), planners.Settings{}) })
		}
		synctest.Wait()
		if stats := cache.Stats(); stats.Running != 2 || stats.Queued != 3 {
			t.Errorf("got %+v", stats)
		}
		_, full := cache.Solve(t.Context(), envtest.RandomMDP(9, envtest.Shape{}), seconds(1))
		group.Wait()
		mustSolve(t, cache.Solve, envtest.RandomMDP(9, envtest.Shape{}), seconds(6))
		long := cache.CheckTimeout(seconds(6).Timeout)
		if envs.CodeOf(full) != envs.AtCapacity || envs.CodeOf(long) != envs.LimitExceeded || time.Since(began) != 20*time.Second {
			t.Errorf("got %v and %v, after %v; four rounds take 20s", full, long, time.Since(began))
		}
	})
}

func TestCacheSurvivesAFaultySolver(t *testing.T) {
	for want, faulty := range map[string]planners.Solver{
		"a fault": func(context.Context, *envs.Model, planners.Settings) (*policy.Solution, error) { panic("a fault") },
		"neither": func(context.Context, *envs.Model, planners.Settings) (_ *policy.Solution, _ error) { return },
	} {
		cache := planners.NewCache(planners.CacheOptions{Solve: faulty, Solves: 1})
		for range 2 {
			if _, err := cache.Solve(t.Context(), envtest.BuiltIn(t, "grid", nil), planners.Settings{}); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestAPanicInAWorkerFailsOnlyItsOwnSolve(t *testing.T) {
	m := envtest.BuiltIn(t, "garnet", map[string]any{"states": 5000, "branching": 10})
	t.Cleanup(planners.Register(planners.Planner{
		Name: "faulty", AppliesTo: []string{envs.KindMDP},
		Solve: func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
			tooShort := &policy.Table{Stages: [][]int32{make([]int32, m.States.Len()/2)}}
			return mdp.Evaluate(ctx, m, tooShort, s.Options())
		},
	}))
	ctx := compute.WithCores(t.Context(), 2)
	cache := planners.NewCache(planners.CacheOptions{Solves: 2, Workers: 4})
	for _, solve := range []planners.Solver{planners.Solve, cache.Solve} {
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				_, err := solve(ctx, m, planners.Settings{Planner: "faulty", Workers: 4})
				if fault, ok := errors.AsType[*compute.Panic](err); !ok || !strings.Contains(string(fault.Stack), "(*pool).run") {
					t.Errorf("got %v, want a worker's panic", err)
				}
			})
		}
		if solution, err := solve(ctx, m, planners.Settings{}); err != nil || !solution.Converged {
			t.Errorf("the solve beside it got %+v, %v", solution, err)
		}
		group.Wait()
	}
	if stats := cache.Stats(); stats.Running != 0 || stats.Queued != 0 || stats.Solutions != 1 {
		t.Errorf("the cache is left with %+v", stats)
	}
}
