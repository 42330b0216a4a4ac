package api_test

import (
	"net/http"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
)

func TestTheRunsOfABatchGoOnAfterARestart(t *testing.T) {
	server := apitest.Start(t)
	instance := server.Create(`{"env": "cliff-walking", "horizon": 2, "num_envs": 3, "group": "g", "run_per_env": true, "reveal_state": true}`)
	name := "/v1/runs/" + server.OK("GET "+instance, nil).Get("run").Str
	server.OK("POST "+instance+"/reset", nil)
	server.OK("POST "+instance+"/step", `{"action": [0, 0, 1]}`)
	server.OK("DELETE "+name+"-0", nil)
	server = server.Restart()
	server.OK("POST "+instance+"/step", `{"action": [0, 0, 0]}`)
	server.OK("POST "+clone(server, instance, "")+"/step", `{"action": [0, 0, 0]}`)
	wantFields(t, server.OK("GET /v1/runs", nil), map[string]string{"total": "2", "runs.0.group": `"g"`, "runs.0.shown": `["observation","state"]`})
	wantFields(t, server.OK("GET "+name+"-1", nil), map[string]string{"episodes.#.regret": "[0]", "totals.steps": "2"})
	wantFields(t, server.OK("GET "+name+"-2", nil), map[string]string{"episodes.#.regret": "[99]", "totals.steps": "2"})
}

func TestARunHasOneGroup(t *testing.T) {
	server := apitest.Start(t)
	server.Create(`{"env": "four-state", "run": "r"}`)
	server.Create(`{"env": "four-state", "run": "r", "group": "g"}`)
	server.Create(`{"env": "four-state", "run": "r"}`)
	server.Call("POST /v1/instances", `{"env": "four-state", "run": "r", "group": "h"}`).Fails(http.StatusConflict, "run_conflict", `group "g"`)
	for options, says := range map[string]string{
		`"run_per_env": true`: "needs a group", `"group": "a/b"`: "cannot name a group",
		`"run_per_env": true, "group": "g", "experiment_seed": 1`: "not both",
	} {
		server.Call("POST /v1/instances", `{"env": "four-state", `+options+`}`).Fails(http.StatusUnprocessableEntity, "invalid_request", says)
	}
}

func TestARefusedInstanceCreatesNoRunAndChangesNone(t *testing.T) {
	server := apitest.Start(t)
	const tiger = `"env": "tiger", "horizon": 1`
	server.Create(`{` + tiger + `, "run": "r-1"}`)
	server.Create(`{` + tiger + `, "run": "r-2", "group": "other"}`)
	server.Create(`{"env": "river-swim", "discount": 1, "run": "swim"}`)
	server.OK("GET /v1/runs/r-1", nil) // these wait for the memoryless baselines
	server.OK("GET /v1/runs/r-2", nil)
	before := server.OK("GET /v1/runs", nil)

	server.Call("POST /v1/instances", `{`+tiger+`, "run": "r", "run_per_env": true, "num_envs": 3, "reveal_state": true}`).Fails(http.StatusConflict, "run_conflict")
	for _, options := range []string{`"group": "g"`, `"run": "swim", "experiment_seed": 1`} {
		server.Call("POST /v1/instances", `{"env": "river-swim", "discount": 1, "reveal_regret": true, `+options+`}`).Fails(http.StatusUnprocessableEntity, "unsolvable")
	}
	wantSameBody(t, "the runs", server.OK("GET /v1/runs", nil), before)
	if live := metric(t, server, "instances"); live != 3 {
		t.Errorf("%v instances hold room", live)
	}
}

func TestAGroupIsDeletedWithAllItsRunsAndNoOthers(t *testing.T) {
	server := apitest.Start(t)
	instance := server.Create(`{"env": "four-state", "num_envs": 45, "group": "a b", "run_per_env": true}`)
	server.Create(`{"env": "four-state", "run": "a b"}`)
	server.Create(`{"env": "four-state", "run": "kept", "group": "other"}`)
	server.OK("DELETE /v1/groups/a%20b", nil)
	server.OK("POST "+instance+"/reset", nil)
	server.OK("POST "+instance+"/step", map[string]any{"action": make([]int, 45)})
	server.Call("DELETE /v1/groups/a%20b", nil).Fails(http.StatusNotFound, "not_found", `"a b"`)
	wantJSON(t, server.OK("GET /v1/runs", nil), "runs.#.name", `["kept","a b"]`)
}
