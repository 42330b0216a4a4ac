package api_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners"
)

const alwaysListen = `"env": "tiger", "policy": {"observations": {"*": 0}}, "simulate": true`

// occupy sends a request whose client hangs up at the end of the test, and fails the test if it ends sooner.
func occupy(t *testing.T, s *apitest.Server, route, body string) {
	t.Helper()
	var client sync.WaitGroup
	t.Cleanup(client.Wait)
	client.Go(func() {
		if status, reply, _ := send(t.Context(), s, route, strings.NewReader(body)); t.Context().Err() == nil {
			t.Errorf("%s ended with %d %.200s", route, status, reply)
		}
	})
}

func TestSolvesWhoseModelsTogetherExceedTheMemoryTakeTurns(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) { c.Memory = 80 << 20 }) // 28 MiB for large work: one solve with one model
	var clients sync.WaitGroup
	for seed := range 4 {
		clients.Go(func() {
			reply := s.OK("POST /v1/solve", fmt.Sprintf(`{"env": "garnet", "params": {"states": 16000, "seed": %d}, "discount": 0.5, "include_values": false}`, seed))
			if wantJSON(t, reply, "converged", "true"); metric(t, s, "memory_held_bytes") > metric(t, s, "memory_budget_bytes") {
				t.Error("the budget is overdrawn")
			}
		})
	}
	clients.Wait()
	s.Call("POST /v1/solve", `{"env": "garnet", "params": {"states": 1000000}}`).Fails(422, "limit_exceeded", "--memory")
	s.Call("GET /v1/envs/taxi/model?format=pomdp", nil).Fails(422, "limit_exceeded", "--memory") // a copy of each state for each step
	s.Call("POST /v1/belief", `{"env": "garnet", "params": {"states": 10000}, "steps": [`+strings.Repeat(`{"action": 0, "observation": 0},`, 200)+`{"action": 0, "observation": 0}]}`).
		Fails(422, "limit_exceeded", "--memory")
}

func TestShortRequestsPassLongOnesOfEveryKind(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) {
		c.Memory, c.Cores, c.Solves.Solves, c.Solves.QuickTry = 8<<30, 1, 1, planners.DefaultTimeout
	})
	occupy(t, s, "POST /v1/solve", slowSolve)
	envtest.WaitFor(t, "the long solve", func() bool { return metric(t, s, "solves_running") == 1 })
	held := metric(t, s, "memory_held_bytes")
	occupy(t, s, "POST /v1/evaluate", `{`+alwaysListen+`, "episodes": 1000000000}`)
	occupy(t, s, "POST /v1/decide", `{"env": "tiger", "agents": [{"name": "pomcp", "simulations": 10000000, "depth": 10000}], "timeout": 600}`)
	envtest.WaitFor(t, "both slots to fill", func() bool { return metric(t, s, "memory_held_bytes") > held+2*(8<<30)/24 })

	s.Create(`{"env": "two-state", "run": "short"}`)
	wantJSON(t, s.OK("POST /v1/solve", `{"env": "four-state"}`), "converged", "true")
	s.OK("POST /v1/baseline", `{"env": "four-state"}`)
	s.OK("POST /v1/evaluate", `{`+alwaysListen+`, "episodes": 10}`)
	s.OK("POST /v1/decide", `{"env": "tiger", "agents": ["pomcp:simulations=10", "fib"], "discount": 0.5}`)
}

func TestASmallProgramPassesThoseThatHoldTheSlots(t *testing.T) {
	const small = "actions, discount = [0], 1\ndef start(p): return 0\ndef step(p, s, action): return outcome(s)\n"
	s := apitest.Start(t, func(c *api.Config) { c.Memory, c.Models.ProgramTime = 8<<30, time.Hour })
	for _, name := range []string{"a", "b"} {
		occupy(t, s, "PUT /v1/envs/"+name, small+"def spin():\n  for i in range(1 << 60): pass\n"+name+" = spin()")
	}
	envtest.WaitFor(t, "both slots to fill", func() bool { return metric(t, s, "memory_held_bytes") > 1<<30 })
	envtest.WaitFor(t, "a quick try that is not held up by a busy machine", func() bool {
		ctx, hangUp := context.WithTimeout(t.Context(), 2*time.Second)
		defer hangUp()
		status, _, _ := send(ctx, s, "PUT /v1/envs/small", strings.NewReader(small))
		return status/100 == 2
	})
}

func TestNoRequestIsRefusedForItsDefaultTimeout(t *testing.T) {
	s := apitest.Start(t, func(c *api.Config) { c.Solves.MaxTimeout = planners.Duration(5 * time.Second) })
	const problem = `"env": "two-state", "horizon": 2`
	for _, route := range []string{"solve", "baseline", "decide"} {
		s.OK("POST /v1/"+route, `{`+problem+`}`)
		s.Call("POST /v1/"+route, `{`+problem+`, "timeout": 6}`).Fails(422, "limit_exceeded", "--max-timeout")
	}
	s.OK("POST /v1/trace", `{"env": "four-state"}`)
	s.Call("POST /v1/trace", `{"env": "four-state", "timeout": 6}`).Fails(422, "limit_exceeded", "--max-timeout")
	s.OK("POST /v1/evaluate", `{`+alwaysListen+`, "episodes": 10}`)
	s.OK("GET "+s.Create(`{`+problem+`, "run": "capped"}`)+"/baseline", nil)
	finishExperiment(t, s, `{"envs": [{`+problem+`}], "episodes": 10}`)
}
