package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

func TestARunIsRecordedAcrossARestart(t *testing.T) {
	const name = "=é 100% <b>"
	server, run := apitest.Start(t), "/v1/runs/"+url.PathEscape(name)
	instance := server.Create(map[string]any{"env": "cliff-walking", "horizon": 3, "run": name})
	play := func(actions ...int) {
		for _, action := range actions {
			server.OK("POST "+instance+"/step", map[string]any{"action": action})
		}
	}
	server.OK("POST "+instance+"/reset", nil)
	play(0, 0, 0)
	server.OK("POST "+instance+"/reset", nil)
	play(1)
	server = server.Restart()
	play(0, 0)
	server.OK("POST "+instance+"/reset", nil)
	play(1)
	server.OK("DELETE "+instance, nil)

	want := "episode,return,discounted_return,length,ending,regret,regret_lower,regret_upper,experiment_episode\n" +
		"0,-3,-3,3,truncated,0,0,0,\n1,-102,-102,3,truncated,99,99,99,\n2,-100,-100,1,abandoned,99,99,297,\n"
	if got := string(server.OK("GET "+run+"?format=csv", nil).Body); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	for route, checks := range map[string]map[string]string{
		"/v1/runs":               {"total": "1", "runs.0.name": strconv.Quote(name), "runs.0.totals.abandoned": "1", "runs.0.totals.regret": "49.5", "runs.0.totals.regret_upper": "132"},
		run:                      {"episodes.#.return": "[-3,-102,-100]", "curve.#.steps": "[3,6,7]"},
		run + "?limit=1":         {"episodes.#.episode": "[2]"},
		run + "?limit=1&from=1":  {"episodes.#.episode": "[1]"},
		run + "?from=9&points=1": {"episodes": "[]", "curve.#.episodes": "[3]"},
	} {
		wantFields(t, server.OK("GET "+route, nil), checks)
	}
	for format, parts := range map[string][]string{"svg": {">optimal<", ">random<", "&lt;b&gt;"}, "png": {"PNG"}, "pdf": {"%PDF"}, "curve-csv": {"episodes,steps"}} {
		for _, part := range parts {
			if !strings.Contains(string(server.OK("GET "+run+"?format="+format, nil).Body), part) {
				t.Errorf("the %s lacks %q", format, part)
			}
		}
	}

	server.Call("POST /v1/instances", map[string]any{"env": "tiger", "run": name}).Fails(http.StatusConflict, "run_conflict", "cliff-walking")
	server.OK("DELETE "+run, nil)
	server.Call("GET "+run, nil).Fails(http.StatusNotFound, "not_found")
	server.Call("DELETE "+run, nil).Fails(http.StatusNotFound, "not_found")
}

func TestARestartChangesNoFigureOfAWideRun(t *testing.T) {
	server, actions := apitest.Start(t), map[string]any{"action": make([]int, 100)}
	play := func(instance string, steps int) {
		for range steps {
			server.OK("POST "+instance+"/step", actions)
		}
	}
	var instances []string
	for _, name := range []string{"restarted", "whole"} {
		instances = append(instances, server.Create(map[string]any{"env": "frozen-lake", "horizon": 20, "num_envs": 100, "seed": 1, "run": name}))
		server.OK("POST "+instances[len(instances)-1]+"/reset", nil)
	}
	play(instances[0], 30)
	server = server.Restart()
	play(instances[0], 30)
	play(instances[1], 60)
	restarted, whole := server.OK("GET /v1/runs/restarted", nil), server.OK("GET /v1/runs/whole", nil)
	for _, path := range []string{"episodes", "totals.steps", "totals.length", "curve.#.averaged", "curve.#.length"} {
		if got, want := restarted.Get(path).Raw, whole.Get(path).Raw; got != want || want == "null" {
			t.Errorf("%s is %.300s, want %.300s", path, got, want)
		}
	}
}

func TestAnOptimalAgentThatObservesItsRewardsHasNoRegret(t *testing.T) {
	server := apitest.Start(t)
	server.OK("PUT /v1/envs/coin", coin)
	for _, side := range []int{0, 1} { // both guesses at one coin, so that luck cancels
		instance := server.Create(`{"env": "coin", "observe_reward": true, "run": "guesser"}`)
		server.OK("POST "+instance+"/reset", `{"seed": 1}`)
		paid := server.OK("POST "+instance+"/step", map[string]any{"action": side}).Get("reward").Int()
		server.OK("POST "+instance+"/step", map[string]any{"action": side ^ int(1-paid)})
		envtest.Near(t, "the instance's optimum", server.OK("GET "+instance+"/baseline", nil).Get("optimal.lower").Num, 1.5, 1e-6)
	}
	wantFigures(t, server.OK("GET /v1/runs/guesser", nil), map[string]float64{
		"baseline.optimal.upper": 1.5, "baseline.optimal_seeing_rewards.lower": 1.5, "baseline.fully_observed": 2, "baseline.random": 1,
		"totals.return": 1.5, "totals.regret": 0, "totals.regret_lower": 0, "totals.regret_upper": 0, "totals.regret_seeing_rewards": 0,
	})
}

func TestCompareUsesTheEpisodesBeforeARunsFirstGap(t *testing.T) {
	server := apitest.Start(t)
	instance := server.Create(`{"env": "frozen-lake", "num_envs": 64, "run": "wide", "experiment_seed": 7}`)
	server.OK("POST "+instance+"/reset", nil)
	for range 120 {
		server.OK("POST "+instance+"/step", map[string]any{"action": make([]int, 64)})
	}
	finished := map[int64]bool{}
	for _, number := range server.OK("GET /v1/runs/wide", nil).Get("episodes.#.experiment_episode").Array() {
		finished[number.Int()] = true
	}
	var whole int64
	for finished[whole] {
		whole++
	}
	const request = `{"envs": ["frozen-lake"], "agents": ["random", "run:wide"], "seed": 7%s}`
	check := func() {
		for _, episodes := range []int64{whole + 1, int64(len(finished)), 5000} {
			server.Call("POST /v1/experiments", fmt.Sprintf(request, fmt.Sprint(`, "episodes": `, episodes))).
				Fails(http.StatusUnprocessableEntity, "invalid_request", fmt.Sprintf("only the first %d episodes", whole))
		}
		if _, e := finishExperiment(t, server, fmt.Sprintf(request, "")); e.Get("results.0.episodes").Int() != whole {
			t.Errorf("want %d episodes in %s", whole, e.Raw)
		}
	}
	check()
	server.OK("DELETE "+instance, nil)
	check()
}

func TestARunWithNoEpisodesYetHasEveryForm(t *testing.T) {
	server := apitest.Start(t)
	server.Create(map[string]any{"env": "tiger", "horizon": 2, "run": "new", "observe": "state"})
	if run := server.OK("GET /v1/runs/new", nil); run.Get("curve").Raw != "[]" || !run.Get("saw_state").Bool() {
		t.Errorf("got %s", run.Body)
	}
	if svg := string(server.OK("GET /v1/runs/new?format=svg&dark=true", nil).Body); !strings.Contains(svg, ">optimal<") {
		t.Errorf("got %s", svg)
	}
}
