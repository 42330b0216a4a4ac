package api_test

import (
	"context"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/compute"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func TestAPanicFailsOnlyItsOwnRequestOrJob(t *testing.T) {
	for name, solve := range map[string]planners.Solver{
		"in a planner's worker": func(ctx context.Context, _ *envs.Model, _ planners.Settings) (*policy.Solution, error) {
			budget := compute.Start(ctx, compute.Limits{Workers: 2})
			defer budget.Finish()
			budget.Each(0, 8, func(int, int) { panic("a fault") })
			return nil, nil
		},
		"after the solve": func(context.Context, *envs.Model, planners.Settings) (*policy.Solution, error) {
			return &policy.Solution{Converged: true}, nil // it has no policy, which its users take for granted
		},
	} {
		t.Run(name, func(t *testing.T) { testPanics(t, solve) })
	}
}

func testPanics(t *testing.T, faulty planners.Solver) {
	const faultyHorizon = `{"env": "tiger", "horizon": 13}`
	core, log := observer.New(zap.ErrorLevel)
	s := apitest.Start(t, func(c *api.Config) {
		c.Logger = zap.New(core)
		c.Solves.Solve = func(ctx context.Context, m *envs.Model, settings planners.Settings) (*policy.Solution, error) {
			if m.Horizon == 13 {
				return faulty(ctx, m, settings)
			}
			return planners.Solve(ctx, m, settings)
		}
	})
	live := s.Create(`{"env": "tiger"}`)
	s.OK("POST "+live+"/reset", nil)

	s.Call("POST /v1/decide", `{"env": "tiger", "horizon": 13, "belief": [0.5, 0.5]}`).Fails(500, "internal")
	path := submitExperiment(s, `{"envs": [`+faultyHorizon+`]}`)
	lastEvent(t, s, path)
	failed := s.OK("GET "+path, nil)
	if wantJSON(t, failed, "error.code", `"job_crashed"`); strings.Contains(failed.Get("error.message").Str, "goroutine") {
		t.Errorf("the client got a stack: %s", failed.Body)
	}
	withStack := log.Filter(func(e observer.LoggedEntry) bool {
		cause, _ := e.ContextMap()["error"].(string)
		return strings.Contains(cause, "goroutine")
	})
	if withStack.Len() != 2 {
		t.Errorf("want two stacks in the log, got %v", log.All())
	}

	s.OK("POST "+live+"/step", `{"action": "listen"}`)
	wantJSON(t, s.OK("GET "+live, nil), "steps", "1")
	finishExperiment(t, s, tigerSweep)
}
