package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/beliefgym/beliefgym/agents/decision"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

// returning is a planner that answers one problem with a given policy, and proves nothing
// about a POMDP's other beliefs.
func returning(answered *envs.Model, file string) planners.Solver {
	return func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
		solution, err := planners.Solve(ctx, m, s)
		if err != nil || m.Hash() != answered.Hash() || s.Subject != (planners.Settings{}).Subject {
			return solution, err
		}
		solution.Policy, solution.BoundsAt = envtest.Must(policyfile.Read([]byte(file), m)), nil
		solution.Lower = envtest.Must(planners.EvaluateExactly(ctx, m, solution.Policy, policy.Options{Precision: 1e-9})).Lower
		solution.Converged = solution.Gap() <= policy.DefaultPrecision
		return solution, nil
	}
}

func TestASolutionMayHoldAnyKindOfPolicy(t *testing.T) {
	envtest.Heavy(t)
	const leadByTwo = `"nodes": {
		"go-left":  {"action": "open-left", "next": "even"},
		"go-right": {"action": "open-right", "next": "even"},
		"even":     {"action": "listen", "next": {"hear-left": "left", "hear-right": "right"}},
		"left":     {"action": "listen", "next": {"hear-left": "go-right", "*": "even"}},
		"right":    {"action": "listen", "next": {"hear-right": "go-left", "*": "even"}}}`
	for name, c := range map[string]struct {
		env, file, kind, action string
		value                   float64
	}{
		"controller":         {"tiger", `{"start": "even", ` + leadByTwo + `}`, "controller", "listen", 19.37137},
		"best start":         {"tiger", `{"start_at_best": true, ` + leadByTwo + `}`, "controller", "listen", 19.37137},
		"reactive":           {"tiger", `{"observations": {"*": "listen"}}`, "reactive", "listen", -20},
		"reactive in an MDP": {"four-state", `{"kind": "reactive", "states": {"*": "right"}}`, "reactive", "right", 16.0 / 41},
	} {
		t.Run(name, func(t *testing.T) {
			m := envtest.BuiltIn(t, c.env, nil)
			cache := planners.NewCache(planners.CacheOptions{Solve: returning(m, c.file)})
			q := newQueue(t, storetest.NewFile(t), Config{Cores: 1, Solver: cache})
			work(t, q)
			load, asked := q.config.Models.Model, problem.Problem{Env: c.env}

			solved := envtest.Must(planners.Answer(t.Context(), load, cache.Solve, planners.SolveRequest{Problem: asked, IncludePolicy: true}))
			if size := solved.Policy.Bytes(); size <= 0 || cache.Stats().Bytes < size {
				t.Errorf("the cache counts %d bytes, and the policy %d", cache.Stats().Bytes, size)
			}

			evaluated := envtest.Must(experiment.Engine{Load: load}.Evaluate(t.Context(),
				experiment.EvaluateRequest{Problem: asked, Policy: solved.PolicyFile}, experiment.Watch{}))
			if evaluated.PolicyKind != c.kind || math.Abs(evaluated.Mean-c.value) > 1e-5 {
				t.Errorf("the saved policy is evaluated as %+v", evaluated)
			}

			decided := envtest.Must(decision.Decide(t.Context(), load, cache.Solve, decision.DecideRequest{Problem: asked}))
			if decided.Agents[0].Action != c.action || decided.Upper < c.value-1e-5 {
				t.Errorf("decided %+v", decided)
			}

			text := `{"envs": ["` + c.env + `"], "agents": ["belief", "mls"], "episodes": 2000}`
			result := await(t, q, submit(t, q, text), store.Done).Results[0]
			only := envtest.Must(request(text).Check(t.Context(), load))[0]
			local := envtest.Must(experiment.Engine{Load: load, Solve: cache.Solve}.Run(t.Context(), only, experiment.Watch{}))
			local.Title = c.env
			if got, want := envtest.Must(json.Marshal(result)), envtest.Must(json.Marshal(local)); envtest.WithoutTimes(got) != envtest.WithoutTimes(want) {
				t.Errorf("queued:\n%s\nlocal:\n%s", got, want)
			}
			if played := result.Agents[0].PlainCI95; result.Policies[0].Kind != c.kind || played[0] > c.value+1e-4 || played[1] < c.value-1e-4 {
				t.Errorf("belief follows a %s policy, and earns %v", result.Policies[0].Kind, played)
			}
		})
	}
}

func TestAQueuedBestAgentKeepsThePolicyOfItsSolve(t *testing.T) {
	var solves atomic.Int32
	counting := func(ctx context.Context, m *envs.Model, s planners.Settings) (*policy.Solution, error) {
		if s.Limit.IsSet() {
			solves.Add(1)
			s.Effort = 10 * time.Millisecond
		}
		return planners.Solve(ctx, m, s)
	}
	engine := experiment.Engine{Load: problem.NewLoader(envs.Limits{}, nil), Solve: counting}
	text := `{"envs": ["tiger"], "agents": ["best:window=2", "best:nodes=2"], "episodes": 100}`
	prepared := envtest.Must(engine.Prepare(t.Context(), envtest.Must(request(text).Check(t.Context(), engine.Load))[0]))
	restored := envtest.Must(engine.Restore(t.Context(), envtest.Must(prepared.MarshalBinary())))

	var results [2][]byte
	for i, p := range []*experiment.Prepared{prepared, restored} {
		result := envtest.Must(engine.Summarise(t.Context(), p, envtest.Must(engine.Simulate(t.Context(), p, 0, 100, experiment.Watch{}))))
		if results[i] = envtest.Must(json.Marshal(result)); result.Repeatable || len(result.Agents[1].Notes) != 1 {
			t.Errorf("an unfinished solve is not reported in %s", results[i])
		}
	}
	if !bytes.Equal(results[0], results[1]) || solves.Load() != 2 {
		t.Errorf("after %d solves, prepared:\n%s\nrestored:\n%s", solves.Load(), results[0], results[1])
	}
}
