package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
)

func TestGroupsAreComparedInEveryFormat(t *testing.T) {
	server := apitest.Start(t)
	for group, actions := range map[string]string{"=up <b>": "[0, 0]", "falls": "[1, 1]"} {
		instance := server.Create(map[string]any{"env": "cliff-walking", "horizon": 1, "num_envs": 2, "group": group, "run_per_env": true})
		server.OK("POST "+instance+"/reset", nil)
		for range 5 {
			server.OK("POST "+instance+"/step", `{"action": `+actions+`}`)
		}
	}
	const route, request = "POST /v1/compare-runs", `{"groups": ["falls", "=up <b>"]}`
	wantFields(t, server.OK(route, request), map[string]string{
		"groups.#.group": `["falls","=up <b>"]`, "groups.#.runs": "[2,2]", "groups.#.ci95": "[[297,297],[0,0]]",
		"groups.0.curve.#.cumulative_regret": "[99,198,297]", "pairs.0.difference": "297", "groups.1.iqm": "1",
	})
	for format, part := range map[string]string{"txt": "[297.0, 297.0]", "md": "| falls", "csv": ",'=up <b>,", "svg": "&lt;b&gt;", "png": "PNG", "pdf": "%PDF"} {
		if got := string(server.OK(route+"?format="+format, request).Body); !strings.Contains(got, part) {
			t.Errorf("the %s lacks %q: %.500s", format, part, got)
		}
	}
	server.Create(`{"env": "four-state", "group": "idle"}`)
	server.Call(route, `{"groups": ["fall"]}`).Fails(http.StatusNotFound, "not_found", `"fall"`)
	server.Call(route, `{"groups": ["falls"], "envs": ["taxi"]}`).Fails(http.StatusNotFound, "not_found", "taxi")
	for body, says := range map[string]string{
		`{"groups": ["idle"]}`: "finished an episode", `{"groups": ["falls", "falls"]}`: "twice", `{"groups": []}`: "groups", `{"groups": null}`: "groups",
		`{"groups": ["falls"], "by": "time"}`: "by", `{"groups": ["falls"], "last": 2}`: "last",
	} {
		server.Call(route, body).Fails(http.StatusUnprocessableEntity, "invalid_request", says)
	}
}
