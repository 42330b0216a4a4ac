package api_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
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
		"/v1/runs":               {"total": "1", "runs.0.name": name, "runs.0.totals.abandoned": "1", "runs.0.totals.regret": "66"},
		run:                      {"episodes.#.return": "[-3,-102,-100]", "curve.#.steps": "[3,6,7]"},
		run + "?limit=1":         {"episodes.#.episode": "[2]"},
		run + "?limit=1&from=1":  {"episodes.#.episode": "[1]"},
		run + "?from=9&points=1": {"episodes": "[]", "curve.#.episodes": "[3]"},
	} {
		for path, want := range checks {
			if got := server.OK("GET "+route, nil).Get(path).String(); got != want {
				t.Errorf("%s: %s is %s, want %s", route, path, got, want)
			}
		}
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
