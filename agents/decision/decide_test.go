package decision_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/agents/decision"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/envs/strictjson"
	"github.com/beliefgym/beliefgym/planners"
)

func decide(text string) (*decision.DecideResponse, error) {
	var request decision.DecideRequest
	if err := strictjson.Decode([]byte(text), &request); err != nil {
		return nil, err
	}
	return decision.Decide(context.Background(), problem.NewLoader(envs.Limits{}, nil), planners.Solve, request)
}

func ExampleDecide() {
	request := decision.DecideRequest{Problem: problem.Problem{Env: "look-before-you-leap"}}
	response, err := decision.Decide(context.Background(), problem.NewLoader(envs.Limits{}, nil), planners.Solve, request)
	if err != nil {
		panic(err)
	}
	for _, d := range response.Agents {
		fmt.Printf("%s: %s, worth %.1f\n", d.Agent, d.Action, *response.Actions[d.Index].Value)
	}
	// Output:
	// belief: look, worth 9.5
	// qmdp: look, worth 9.5
	// mls: leap-left, worth -39.5
}

func TestDecideValuesTheActionsOfAnMDP(t *testing.T) {
	response := envtest.Must(decide(`{"env":"four-state","state":"s2"}`))
	want := map[string]float64{"right": 0.5, "left": 0.3310}
	for _, action := range response.Actions {
		value, offered := want[action.Action]
		if offered != (action.Value != nil) || offered && math.Abs(*action.Value-value) > 1e-4 || action.Best != (action.Action == "right") {
			t.Errorf("got %s", envtest.Must(json.Marshal(action)))
		}
	}
}

func TestDecideIsRightAtBeliefsThatTheStartNeverLeadsTo(t *testing.T) {
	for seed := range uint64(60) {
		shape := envtest.Shape{States: 4, Horizon: 5, Successors: 2, Terminations: seed%2 == 0, FirstObservations: seed%3 > 0}
		m := envtest.RandomPOMDP(seed, shape)
		m = envtest.With(t, m, envs.Changes{Start: []float64{1, 0, 0, 0}})
		request := decision.DecideRequest{Belief: []float64{0.1, 0.2, 0.3, 0.4}, Steps: int(seed % 5), Settings: planners.Settings{Planner: planners.PointBased}}
		load := func(context.Context, problem.Problem) (*envs.Model, error) { return m, nil }
		response := envtest.Must(decision.Decide(t.Context(), load, planners.Solve, request))
		want := envtest.ExhaustiveValue(envtest.With(t, m, envs.Changes{Start: request.Belief, NoFirstObservation: true}), 5-request.Steps)
		if math.Abs(response.Value-want) > 1e-5 || *response.Agents[0].Loss > 1e-5 {
			t.Errorf("model %d: got %s, want the value %v", seed, envtest.Must(json.Marshal(response)), want)
		}
	}
}

// Each of these solves closes with fewer stages of vectors than the horizon has steps.
func TestDecideCountsTheStepsBeyondAPolicysLastStage(t *testing.T) {
	const (
		room  = `"env":"grid","params":{"size":70,"wall_sensor":true},"horizon":10`
		tiger = `"env":"tiger","params":{"accuracy":1},"discount":1,"horizon":3000,"planner":"incremental-pruning"`
		coin  = `"env":"two-state","params":{"accuracy":0.5},"discount":1,"horizon":3000,"planner":"incremental-pruning"`
	)
	for request, want := range map[string]float64{
		room: -0.4, room + `,"steps":1`: -0.36, room + `,"steps":8`: -0.08,
		tiger: 1500 * 9, coin: 1500, coin + `,"steps":1000`: 1000,
	} {
		if got := envtest.Must(decide("{" + request + "}")); math.Abs(got.Value-want) > 1e-5 || !got.Converged {
			t.Errorf("%s gave %v, want %v", request, got.Value, want)
		}
	}
}

func TestDecideSolvesAProblemOnce(t *testing.T) {
	cache := planners.NewCache(planners.CacheOptions{})
	request := decision.DecideRequest{Problem: problem.Problem{Env: "tiger"}, Settings: planners.Settings{Planner: planners.IncrementalPruning}}
	var taken []string
	for _, left := range []float64{0.5, 0.85, 0.97, 0.03} {
		request.Belief = []float64{left, 1 - left}
		taken = append(taken, envtest.Must(decision.Decide(t.Context(), problem.NewLoader(envs.Limits{}, nil), cache.Solve, request)).Agents[0].Action)
	}
	if want := []string{"listen", "listen", "open-right", "open-left"}; !slices.Equal(taken, want) {
		t.Errorf("took %v, want %v", taken, want)
	}
	if solves := cache.Stats().Misses; solves != 2 {
		t.Errorf("%d solves, want one over beliefs and one over states", solves)
	}
}

func TestAQuickDecisionSolvesOnlyTheProblemAndHoldsTheValues(t *testing.T) {
	const text = `{"env": "tiger", "horizon": 6, "belief": [0.3, 0.7], "planner": "point-based"}`
	var request decision.DecideRequest
	envtest.OK(t, strictjson.Decode([]byte(text), &request))
	request.Quick = true
	cache := planners.NewCache(planners.CacheOptions{})
	quick := envtest.Must(decision.Decide(t.Context(), problem.NewLoader(envs.Limits{}, nil), cache.Solve, request))
	if solves := cache.Stats().Misses; solves != 2 || quick.Converged {
		t.Errorf("%d solves, and converged: %v", solves, quick.Converged)
	}
	for i, full := range envtest.Must(decide(text)).Actions {
		if got := quick.Actions[i]; *got.Lower > *full.Upper || *got.Upper < *full.Lower {
			t.Errorf("%s is worth %v, outside [%v, %v]", full.Action, *full.Value, *got.Lower, *got.Upper)
		}
	}
}

func TestDecideRefusals(t *testing.T) {
	for text, want := range map[string]string{
		`{"env":"tiger","belief":[0.5,0.6]}`:                                                    "sums to 1.1",
		`{"env":"tiger","timeout":"20ms","agents":["pomcp:simulations=10000000"]}`:              "did not decide",
		`{"env":"tiger","belief":[1]}`:                                                          "2 states",
		`{"env":"tiger","horizon":3,"steps":3}`:                                                 "nothing is left",
		`{"env":"tiger","agents":["oracle"]}`:                                                   "give the state",
		`{"env":"tiger","agents":["run:x"]}`:                                                    "cannot act",
		`{"env":"tiger","belief":[1,0],"state":1}`:                                              "probability 0",
		`{"env":"tiger","discount":1}`:                                                          "horizon",
		`{"env":"four-state","belief":[0.5,0.5,0,0]}`:                                           "knows where it is",
		`{"env":"tiger","agents":[{"name":"policy","policy":{"observations":{"*":"listen"}}}]}`: "what it has observed",
	} {
		if _, err := decide(text); envs.CodeOf(err) == "" || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

// From equal chances, both actions of two-state lead to the same beliefs.
func TestAnExactTieGoesToTheLowestAction(t *testing.T) {
	for _, options := range []string{`"timeout": "4s"`, `"discount": 0.8`, `"horizon": 12`, `"horizon": 9, "discount": 1`, `"precision": 0.01`} {
		if d := envtest.Must(decide(`{"env": "two-state", ` + options + `}`)).Agents[0]; d.Action != "stay" {
			t.Errorf("with %s, belief would %s", options, d.Action)
		}
	}
}
