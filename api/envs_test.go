package api_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/catalog"
)

func wantNumber(t *testing.T, reply apitest.Reply, path string, want float64) {
	t.Helper()
	if got := reply.Get(path).Num; math.Abs(got-want) > 2e-6 {
		t.Errorf("%s is %v, want %v", path, got, want)
	}
}

func TestUploadsAreReplacedAndDeletedUnderRunningInstances(t *testing.T) {
	s := apitest.Start(t)
	if status := s.OK("PUT /v1/envs/pièce", coinFile(1)).Status; status != 201 {
		t.Errorf("a new name got %d", status)
	}
	old := s.Create(`{"env": "pièce"}`)
	wantNumber(t, s.OK("POST /v1/solve", `{"env": "pièce"}`), "lower", 2)
	if status := s.OK("PUT /v1/envs/pi%c3%a8ce", coinFile(3)).Status; status != 200 {
		t.Errorf("a replacement got %d", status)
	}
	wantNumber(t, s.OK("POST /v1/solve", `{"env": "pièce"}`), "lower", 6)
	if listed := s.OK("GET /v1/envs", nil).Get("envs.#.name").Array(); len(listed) != len(catalog.Names())+1 {
		t.Errorf("the list is %v", listed)
	}
	wantJSON(t, s.OK("GET /v1/envs", nil), `envs.name=pièce.built_in`, `false`)
	s.Call("GET /v1/envs/piece", nil).Fails(404, "not_found", `did you mean "pièce"`)

	s.OK("DELETE /v1/envs/pièce", nil)
	s.Call("POST /v1/instances", `{"env": "pièce"}`).Fails(404, "not_found")
	s.OK("POST "+old+"/reset", nil)
	wantJSON(t, s.OK("POST "+old+"/step", `{"action": "toss"}`), "reward", "1")
	wantNumber(t, s.OK("GET "+old+"/baseline", nil), "optimal.upper", 2)
}

func TestAnUploadWithIfNoneMatchReplacesNothing(t *testing.T) {
	s := apitest.Start(t)
	if status := s.OK("PUT /v1/envs/coin", coinFile(1), "If-None-Match", "*").Status; status != 201 {
		t.Errorf("a new name got %d", status)
	}
	s.Call("PUT /v1/envs/coin", coinFile(3), "If-None-Match", "*").Fails(412, "name_taken", "coin")
	wantNumber(t, s.OK("POST /v1/solve", `{"env": "coin"}`), "lower", 2)
	s.Call("PUT /v1/envs/cheese-maze", coinFile(3), "If-None-Match", "*").Fails(412, "name_taken", "built-in")
}

func TestMistakesAboutEnvironmentsAreNamed(t *testing.T) {
	s := apitest.Start(t)
	s.Call("PUT /v1/envs/tiger", coinFile(1)).Fails(409, "built_in")
	s.Call("DELETE /v1/envs/tiger", nil).Fails(409, "built_in")
	s.Call("DELETE /v1/envs/coin", nil).Fails(404, "not_found")
	s.Call("PUT /v1/envs/a%20b", coinFile(1)).Fails(422, "invalid_request", "letters, digits")
	s.Call("PUT /v1/envs/coin", nil).Fails(422, "invalid_model")
	broken := s.Call("PUT /v1/envs/coin", strings.Replace(coinFile(1), "T: toss", "T: spin", 1))
	broken.Fails(422, "invalid_model", "spin")
	wantJSON(t, broken, "line", "5")

	file := filepath.Join(t.TempDir(), "coin.mdp")
	if err := os.WriteFile(file, []byte(coinFile(1)), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Call("POST /v1/solve", map[string]any{"env": file}).Fails(404, "not_found")
	for body, words := range map[string]string{
		``:                                       "env",
		`{"env": "tiger", "horzon": 3}`:          `did you mean "horizon"`,
		`{"env": "tiger", "Horizon": 3}`:         "unknown field",
		`{"env": "tiger", "horizon": 0}`:         "whole number from 1 up",
		`{"env": "tiger", "num_envs": 0}`:        "num_envs",
		`{"env": "tiger", "start": []}`:          "start is empty",
		`{"env": "tiger", "autoreset": "never"}`: "next_step",
		`{"env": "tiger", "params": {"x": 1}}`:   "accuracy",
		`{"env": "tiger", "end_at": ["den"]}`:    "den",
	} {
		s.Call("POST /v1/instances", body).Fails(422, "invalid_request", words)
	}
	s.Call("POST /v1/instances", `{"env": "tiger", "seed": 18446744073709551616}`).Fails(422, "invalid_request", "seed: expected a whole number from 0")
	s.Call("POST /v1/decide", `{"env": "tiger", "agents": [{"name": "pomcp", "dpth": 3}]}`).Fails(422, "invalid_request", "dpth")
	s.Call("POST /v1/experiments", `{"envs": [{"env": "tiger", "horzon": 3}]}`).Fails(422, "invalid_request", `did you mean "horizon"`)
	s.Call("POST /v1/solve", `{"env": `).Fails(400, "malformed_request")
	s.Call("GET /v1/envs/tiger?horzon=3", nil).Fails(422, "invalid_request", "horzon")
	s.Call("GET /v1/envs/tiger?discount=NaN", nil).Fails(422, "invalid_request")
	s.Call("GET /v1/nothing", nil).Fails(404, "not_found")
	s.Call("GET /v1/solve", nil).Fails(405, "method_not_allowed", "POST")
}

func TestAQueryNamesAProblemAsJSONDoes(t *testing.T) {
	s := apitest.Start(t)
	for _, params := range []string{"param=map_name=8x8&param=is_slippery=false", `params={"map_name":"8x8","is_slippery":false}`} {
		described := s.OK("GET /v1/envs/frozen-lake?discount=0&horizon=none&end_at=1,2&"+params, nil)
		wantJSON(t, described, "[states,discount,horizon,layout.rows]", "[64,0,null,8]")
	}
	state := s.OK("GET /v1/envs/four-state/states/s1", nil)
	wantJSON(t, state, "actions.#.name", `["right","stay"]`)
	s.OK("PUT /v1/envs/odd", `{"discount": 0.5, "states": ["a/b c"], "actions": ["go"], "transitions": {"a/b c": {"go": {"next": "a/b c", "reward": 1}}}}`)
	wantJSON(t, s.OK("GET /v1/envs/odd/states/a%2Fb%20c", nil), "actions.0.outcomes.0.next_name", `"a/b c"`)
}

func TestAnExportedModelKeepsItsOptimum(t *testing.T) {
	s := apitest.Start(t)
	for _, format := range []string{"json", "pomdp"} {
		s.OK("PUT /v1/envs/copy", s.OK("GET /v1/envs/tiger/model?format="+format, nil).Body)
		wantNumber(t, s.OK("POST /v1/solve", `{"env": "copy", "horizon": 3}`), "lower", 2.3098)
	}
}

func TestPlanningRoutesGiveKnownValues(t *testing.T) {
	s := apitest.Start(t)
	baseline := s.OK("GET "+s.Create(`{"env": "frozen-lake"}`)+"/baseline?timeout=1m", nil)
	wantNumber(t, baseline, "optimal.lower", 0.744190)
	wantNumber(t, baseline, "random", 0.0139398)
	wantSameBody(t, "a problem's baseline", s.OK("POST /v1/baseline", `{"env": "frozen-lake", "timeout": 60}`), baseline)
	wantNumber(t, s.OK("POST /v1/belief", "\ufeff"+`{"env": "tiger", "steps": [{"action": "listen", "observation": 0}]}`), "beliefs.0.0", 0.85)
	wantJSON(t, s.OK("POST /v1/decide", `{"env": "tiger", "belief": [0.5, 0.5], "agents": ["belief"]}`), "agents.0.action", `"listen"`)
	wantNumber(t, s.OK("POST /v1/evaluate", `{"env": "tiger", "policy": {"observations": {"*": "listen"}}}`), "mean", -20)
	s.Call("POST /v1/solve", `{"env": "tiger", "discount": 1}`).Fails(422, "unsolvable", "horizon")
	if hits := metric(t, s, "solution_cache_hits_total"); hits == 0 {
		t.Error("asking for a baseline twice solved twice")
	}
}
