package api_test

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
)

func TestLikeliestSumsUpAnUpdate(t *testing.T) {
	s := apitest.Start(t)
	wantFigures(t, s.OK("POST /v1/belief/likeliest",
		`{"env": "two-state", "start": [0.01, 0.99], "history": {"steps": [{"action": "stay", "observation": 1}]}, "most": 1}`),
		map[string]float64{
			"states.#": 1, "states.0.state": 1, "states.0.before": 0.99, "states.0.predicted": 0.892, "states.0.weighted": 0.5352,
			"states.0.belief": 0.925311, "others.predicted": 0.108, "evidence": 0.5784, "possible": 2,
		})

	// From the bottom left corner, up reaches the cell above with 0.8 and slips right with 0.1.
	wantFigures(t, s.OK("POST /v1/belief/likeliest",
		`{"env": "grid", "params": {"size": 50}, "history": {"steps": [{"action": "up", "observation": "r48c0"}]}}`),
		map[string]float64{
			"states.#": 3, "possible": 1, "map.top": 35, "map.left": 0, "map.cells.#": 15 * 15,
			"map.cells.195.predicted": 0.8, "map.cells.195.belief": 1, "map.cells.211.predicted": 0.1, "map.cells.211.belief": 0,
		})

	s.Call("POST /v1/belief/likeliest", `{"env": "look-before-you-leap", "history": {"steps": [{"action": 0, "observation": 0}, {"action": 0, "observation": 1}]}}`).
		Fails(http.StatusUnprocessableEntity, "impossible_observation", "step 2")
}

func TestDecideFollowsAHistory(t *testing.T) {
	s := apitest.Start(t)
	const history = `"history": {"steps": [{"action": "listen", "observation": "hear-left"}]}`
	// With one step left, the right door is worth 0.85 × 10 - 0.15 × 100.
	wantFigures(t, s.OK("POST /v1/decide", `{"env": "tiger", "horizon": 2, `+history+`}`),
		map[string]float64{"remaining": 1, "actions.0.value": -1, "actions.2.value": -6.5})
	s.Call("POST /v1/decide", `{"env": "tiger", "horizon": 1, `+history+`}`).Fails(http.StatusUnprocessableEntity, "invalid_request", "nothing is left")
	s.Call("POST /v1/decide", `{"env": "tiger", "belief": [1, 0], `+history+`}`).Fails(http.StatusUnprocessableEntity, "invalid_request", "not both")
}

func TestTraceIsAnExcerptOfTheSolve(t *testing.T) {
	s := apitest.Start(t)
	for _, problem := range []string{
		`"env": "garnet", "discount": 0.5`, `"env": "taxi", "horizon": 20`, `"env": "grid", "params": {"size": 20}, "planner": "policy-iteration"`,
	} {
		whole, part := s.OK("POST /v1/solve", `{"trace": true, `+problem+`}`), s.OK("POST /v1/trace", `{"state": 41, `+problem+`}`)
		for _, pair := range [][2]string{{"trace.1.U", "trace.1.U"}, {"trace.1.policy", "trace.1.policy"}, {"U", "final.U"}, {"policy", "final.policy"}} {
			all, some := whole.Get(pair[0]).Array(), part.Get(pair[1]).Array()
			for i, state := range part.Get("states.#.state").Array() {
				if some[i].Raw != all[state.Int()].Raw {
					t.Fatalf("%s: %s of state %v is %v, want %v", problem, pair[1], state, some[i], all[state.Int()])
				}
			}
		}
	}

	// A taxi's map holds the states with one passenger and destination.
	for _, state := range s.OK("POST /v1/trace", `{"env": "taxi", "horizon": 1, "state": 41}`).Get("states.#.state").Array()[:25] {
		if state.Int()%20 != 1 {
			t.Errorf("state %v is on the map of state 41", state)
		}
	}
}

func TestLikeliestAccountsForEndings(t *testing.T) {
	s := apitest.Start(t)
	// From r1c2, up slips into the pit at r1c3 with 0.1.
	const besideThePit = `"env": "grid", "start_at": ["r1c2"]`
	wantFigures(t, s.OK("POST /v1/belief/likeliest", `{`+besideThePit+`, "history": {"steps": [{"action": "up", "observation": "r0c2"}]}}`),
		map[string]float64{"map.cells.7.ending": 0.1, "map.cells.7.predicted": 0, "map.cells.7.weighted": 0, "evidence": 0.8})
	wantFigures(t, s.OK("POST /v1/belief/likeliest", `{`+besideThePit+`, "terminated": true, "history": {"steps": [{"action": "up", "observation": "r1c3"}]}}`),
		map[string]float64{"map.cells.7.belief": 1, "map.cells.2.predicted": 0.8, "map.cells.2.weighted": 0, "evidence": 0.1})

	// The goal's own row is worth -1, but no episode acts there, unless it starts there.
	wantNumber(t, s.OK("POST /v1/trace", `{"env": "cliff-walking", "state": "r3c11"}`), "state.utility", 0)
	if reply := s.OK("POST /v1/trace", `{"env": "cliff-walking", "start_at": ["r3c11"]}`); bytes.Contains(reply.Body, []byte(`"terminal"`)) {
		t.Errorf("a start is terminal: %.500s", reply.Body)
	}
}

func TestLikeliestGivesVariablesAndPieces(t *testing.T) {
	s := apitest.Start(t)
	// Rock 0 is at x2y0, and is read from x0y3 with the accuracy (1 + 2^(-√13/20)) / 2.
	wantFigures(t, s.OK("POST /v1/belief/likeliest", `{"env": "rock-sample", "history": {"steps": [{"action": "check-0", "observation": "x0y3-good"}]}}`),
		map[string]float64{
			"variables.#": 9, "variables.0.values.#": 1, "variables.1.values.1.prob": 0.941267, "variables.2.values.1.prob": 0.5,
			"map.pieces.#": 8, "map.pieces.7.cell": 6*7 + 2, "map.pieces.7.prob": 0.941267,
		})
	taxi := s.OK("POST /v1/belief/likeliest", `{"env": "taxi", "history": {"first_observation": "r2c2-Y-to-G"}}`)
	wantFigures(t, taxi, map[string]float64{"map.pieces.0.cell": 20, "map.pieces.1.cell": 4})
	if walls := taxi.Get("map.east_walls").Raw; walls != "[1,6,15,17,20,22]" {
		t.Errorf("taxi has walls east of the cells %s", walls)
	}
}
