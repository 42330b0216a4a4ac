package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// What a server promises to the others while some users overdo it.
const longestShortWork, longestUsualStep = 2 * time.Second, 10 * time.Millisecond

const alwaysListen = `"policy": {"observations": {"*": 0}}`

// traffic is one kind of request, which some users each send again and again. In its body, SEED
// becomes a number that differs each time, so that no cache can answer.
type traffic struct {
	users       int
	route, body string
}

func excesses() []traffic {
	return []traffic{
		{20, "POST /v1/solve", `{"env": "garnet", "params": {"states": 1000000, "seed": SEED}, "discount": 0.999}`},
		{4, "POST /v1/solve", `{"env": "rock-sample", "discount": 0.999SEED, "timeout": 35}`},
		{2, "POST /v1/baseline", `{"env": "rock-sample", "discount": 0.998SEED}`},
		{2, "GET /v1/envs/taxi/model?format=pomdp", ""},
		{5, "POST /v1/evaluate", `{"env": "tiger", ` + alwaysListen + `, "simulate": true, "episodes": 1000000000, "seed": SEED}`},
		{5, "POST /v1/decide", `{"env": "tiger", "agents": ["pomcp:simulations=10000000", "fib"], "timeout": 600, "seed": SEED}`},
	}
}

// excessiveExperiments run for far longer than the soak, but for the last, which sweeps with a large policy.
func excessiveExperiments() []string {
	largePolicy := strconv.Quote("0 0 0 0\n" + strings.Repeat(" ", 600_000)) // a controller of pomdp-solve
	return append(slices.Repeat([]string{`{"envs": ["tiger"], "agents": ["pomcp:simulations=1000000"], "episodes": 100}`}, 4),
		`{"envs": ["tiger", "t-maze", "heaven-hell"], "agents": ["pomcp:simulations=1000000"], "episodes": 100}`,
		`{"envs": [{"env": "tiger", "discount": 0.9999999}], "episodes": 100}`,
		`{"envs": [{"env": "tiger", "horizon": 2, "sweep": {"discount": {"from": 0.01, "to": 1, "step": 0.01}}}],
			"agents": [{"name": "policy", "policy": `+largePolicy+`}], "episodes": 10}`)
}

// shortWork takes under 0.1 s on an idle server. No cache can answer it either.
func shortWork() []traffic {
	const model = `{"description": "SEED", "discount": 0.9, "states": 1, "actions": 1, "transitions": {"*": {"*": {}}}, "rewards": [[1]]}`
	const program = "actions, discount = [SEED], 0.9\ndef start(p): return 0\ndef step(p, s, action): return outcome(s)\n"
	return []traffic{
		{route: "POST /v1/instances", body: `{"env": "frozen-lake", "discount": 0.9SEED}`},
		{route: "POST /v1/instances", body: `{"env": "two-state", "discount": 0.5SEED, "run": "short-SEED"}`},
		{route: "POST /v1/solve", body: `{"env": "tiger", "discount": 0.9SEED}`},
		{route: "POST /v1/baseline", body: `{"env": "frozen-lake", "discount": 0.9SEED}`},
		{route: "POST /v1/evaluate", body: `{"env": "tiger", ` + alwaysListen + `, "simulate": true, "episodes": 10, "seed": SEED}`},
		{route: "POST /v1/decide", body: `{"env": "tiger", "agents": ["pomcp", "fib"], "seed": SEED}`},
		{route: "PUT /v1/envs/short-model", body: model},
		{route: "PUT /v1/envs/short-program", body: program},
		{route: "GET /v1/envs/frozen-lake/model?format=pomdp"},
		{route: submitRoute, body: `{"envs": ["four-state"], "agents": ["qmdp", "mls"], "episodes": 10, "seed": SEED}`},
	}
}

const submitRoute = "POST /v1/experiments"

// send keeps only the start of a reply: collecting large ones would stall the steps that this process times.
func (s *soak) send(ctx context.Context, e traffic) ([]byte, error) {
	const kept = 1 << 16
	return s.server.callKeeping(ctx, e.route, strings.ReplaceAll(e.body, "SEED", strconv.FormatInt(s.seeds.Add(1), 10)), kept)
}

// overdo lets the excessive users loose, and times short work and steps beside them.
func (s *soak) overdo(ctx context.Context, length time.Duration) (broken error) {
	st := s.server.lakeStepper(ctx)
	defer st.connection.Close()
	for _, request := range excessiveExperiments() {
		id := strictjson.Parse(must(s.server.call(ctx, submitRoute, request))).Get("id").Text()
		defer func() { must(s.server.call(ctx, "DELETE /v1/experiments/"+id, "")) }()
	}
	lasting, hangUp := context.WithTimeout(ctx, length)
	var users sync.WaitGroup
	defer hangUp()
	for _, e := range excesses() {
		for range e.users {
			users.Go(func() { s.repeat(lasting, e) })
		}
	}
	users.Go(func() { s.recordLargeRun(lasting) })
	longest := make([]time.Duration, len(shortWork()))
	users.Go(func() { s.timeShortWork(lasting, longest) })
	steps := st.latenciesWhile(func() bool { return lasting.Err() == nil })
	users.Wait()
	return judge(longest, steps)
}

// repeat takes 429 as an answer that such a user must expect.
func (s *soak) repeat(ctx context.Context, e traffic) {
	for ctx.Err() == nil {
		_, err := s.send(ctx, e)
		if refused, ok := errors.AsType[*refusal](err); ok && refused.status == http.StatusTooManyRequests {
			time.Sleep(time.Second)
		} else if ctx.Err() == nil {
			s.count(err)
		}
	}
}

// recordLargeRun checks that a busy moment does not cost a run its regret.
func (s *soak) recordLargeRun(ctx context.Context) {
	_, err := s.server.instance(ctx, `{"env": "grid", "params": {"size": 300}, "discount": 0.999, "run": "large"}`)
	if err == nil {
		var run []byte
		if run, err = s.server.call(ctx, "GET /v1/runs/large", ""); strictjson.Parse(run).Get("no_regret").Text() != "" {
			err = fmt.Errorf("a run has no regret: %.300s", run)
		}
	}
	if ctx.Err() == nil {
		s.count(err)
	}
}

// timeShortWork waits for a request past the end of the load, so that one that was held up is seen.
func (s *soak) timeShortWork(lasting context.Context, longest []time.Duration) {
	ctx := context.WithoutCancel(lasting)
	for i := 0; lasting.Err() == nil; i = (i + 1) % len(longest) {
		work, sent := shortWork()[i], time.Now()
		reply, err := s.send(ctx, work)
		if err == nil && work.route == submitRoute {
			_, err = s.server.call(lasting, "GET /v1/experiments/"+strictjson.Parse(reply).Get("id").Text()+"/events", "")
			if lasting.Err() != nil {
				err = nil
			}
		}
		longest[i] = max(longest[i], time.Since(sent))
		s.count(err)
		time.Sleep(50 * time.Millisecond)
	}
}

func judge(longest, steps []time.Duration) (broken error) {
	header("Beside users who overdo it", "Longest", "Promised")
	verdict := func(what string, took, limit time.Duration) {
		row(what, duration(took), duration(limit))
		if took > limit {
			broken = errors.Join(broken, fmt.Errorf("%s took %v", what, took))
		}
	}
	for i, work := range shortWork() {
		verdict(strings.TrimSpace(work.route+" "+strictjson.Parse([]byte(work.body)).Get("env").Text()), longest[i], longestShortWork)
	}
	verdict("99 steps in 100", percentile(steps, 99), longestUsualStep)
	return broken
}
