package problem_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

var builtIns = problem.NewLoader(envs.Limits{}, nil)

func Example() {
	load := problem.NewLoader(envs.Limits{}, nil)
	m, _ := load(context.Background(), problem.Problem{Env: "tiger", Params: map[string]any{"accuracy": 0.7}, Horizon: 50})
	fmt.Println(m.Kind(), m.Actions.Names(), m.MaxSteps())
	// Output: pomdp [listen open-left open-right] 50
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := strictjson.Decode([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestOptionsReachTheModelAndSurviveJSON(t *testing.T) {
	for text, holds := range map[string]func(*envs.Model) bool{
		`{"env":"frozen-lake"}`:                        func(m *envs.Model) bool { return m.Horizon == 100 },
		`{"env":"frozen-lake","horizon":null}`:         func(m *envs.Model) bool { return m.Horizon == 100 },
		`{"env":"frozen-lake","horizon":"none"}`:       func(m *envs.Model) bool { return m.Horizon == 0 },
		`{"env":"frozen-lake","horizon":7}`:            func(m *envs.Model) bool { return m.Horizon == 7 },
		`{"env":"tiger","discount":0}`:                 func(m *envs.Model) bool { return m.Discount == 0 },
		`{"env":"tiger","start":[0,1]}`:                func(m *envs.Model) bool { return m.Start().MostLikely() == 1 },
		`{"env":"tiger","start_at":["tiger-right"]}`:   func(m *envs.Model) bool { return m.Start().MostLikely() == 1 },
		`{"env":"tiger","end_at":["tiger-left",1]}`:    func(m *envs.Model) bool { return m.Transitions(1, 0)[0].Terminated() },
		`{"env":"tiger","end_on_reset":true}`:          func(m *envs.Model) bool { return m.Transitions(1, 1)[0].Terminated() },
		`{"env":"tiger","observe_reward":true}`:        func(m *envs.Model) bool { return m.Observations.Len() == 6 },
		`{"env":"garnet","params":{"states":1.2e3}}`:   func(m *envs.Model) bool { return m.States.Len() == 1200 },
		`{"env":"garnet","params":{"states":" 12 "}}`:  func(m *envs.Model) bool { return m.States.Len() == 12 },
		`{"env":"frozen-lake","params":{"desc":null}}`: func(m *envs.Model) bool { return m.States.Len() == 16 },
	} {
		p := decode[problem.Problem](t, text)
		if m, err := builtIns(t.Context(), p); err != nil || !holds(m) {
			t.Errorf("%s was not applied: %v", text, err)
		}
		if encoded, err := json.Marshal(p); err != nil || !reflect.DeepEqual(decode[problem.Problem](t, string(encoded)), p) {
			t.Errorf("%s came back as %s, %v", text, encoded, err)
		}
	}
}

func TestBadProblems(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                              "env is missing",
		`{"env":"problem.go"}`:            "unknown environment",
		`{"env":"tiger","horizon":0}`:     `found "0"`,
		`{"env":"tiger","horizon":-1}`:    `found "-1"`,
		`{"env":"tiger","horizon":2.5}`:   `found "2.5"`,
		`{"env":"tiger","horizon":"nan"}`: `found "nan"`,
		`{"env":"tiger","horizon":1e30}`:  "exceeds the limit",
		`{"env":"tiger","start":[]}`:      "has 0 probabilities",
		`{"env":"tiger","end_at":["x"]}`:  `end_at: unknown state "x"`,

		`{"env":"tiger","start":[1,0],"start_at":[0]}`: "not both",
	} {
		var p problem.Problem
		err := strictjson.Decode([]byte(text), &p)
		if err == nil {
			_, err = builtIns(t.Context(), p)
		}
		if envs.CodeOf(err) == "" || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestBuiltInsComeFirstAndOtherModelsAreShared(t *testing.T) {
	uploaded := envtest.RandomMDP(0, envtest.Shape{})
	load := problem.NewLoader(envs.Limits{}, func(context.Context, problem.Problem) (*envs.Model, error) { return uploaded, nil })
	if m, err := load(t.Context(), problem.Problem{Env: "tiger"}); err != nil || m == uploaded {
		t.Errorf("an upload replaced a built-in: %v", err)
	}
	if m, err := load(t.Context(), problem.Problem{Env: "mine"}); err != nil || m != uploaded {
		t.Errorf("an unchanged model was copied: %v", err)
	}
}

func track(t *testing.T, request string) (*problem.BeliefResponse, error) {
	return problem.Track(t.Context(), builtIns, decode[problem.BeliefRequest](t, request))
}

func TestLoadingAFileEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	load := problem.NewFileLoader(envs.Limits{}, func(string) ([]byte, error) {
		cancel()
		return []byte("discount: 0.9\nstates: 1000\nactions: 1\nT: * uniform\n"), nil
	})
	if _, err := load(ctx, problem.Problem{Env: "large.mdp"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPartsMultiplyOut(t *testing.T) {
	response, err := track(t, `{"env":"two-state","start":[0.01,0.99],"parts":true,"steps":[{"action":"stay","observation":0}]}`)
	if err != nil {
		t.Fatal(err)
	}
	parts := response.Parts[0]
	got := []float64{parts.Predicted[1], parts.Weighted[1], parts.Evidence, response.Beliefs[0][1]}
	if want := []float64{0.892, 0.3568, 0.4216, 0.3568 / 0.4216}; !slices.EqualFunc(got, want, func(x, y float64) bool { return math.Abs(x-y) < 1e-12 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheFirstObservationConditionsTheStart(t *testing.T) {
	const east = `"steps":[{"action":"east","observation":"corridor"}]}`
	for request, want := range map[string]float64{
		`{"env":"t-maze",` + east:                                                            0.5,
		`{"env":"t-maze","first_observation":"cue-north",` + east:                            1,
		`{"env":"tiger","first_observation":"start","steps":[{"action":0,"observation":0}]}`: 0.85,
	} {
		if response, err := track(t, request); err != nil || math.Abs(slices.Max(response.Beliefs[0])-want) > 1e-12 {
			t.Errorf("%s gave %v, %v", request, response, err)
		}
	}
	if _, err := track(t, `{"env":"t-maze","first_observation":"junction"}`); envs.CodeOf(err) != envs.ImpossibleObservation {
		t.Errorf("an impossible first observation gave %v", err)
	}
}

func TestAHugeReplyIsRefusedButItsLastStepIsNot(t *testing.T) {
	request := `{"env":"garnet","params":{"states":20000},"steps":[` + strings.Repeat(`{},`, 1000) + `{}]}`
	if _, err := track(t, request); envs.CodeOf(err) != envs.LimitExceeded {
		t.Errorf("got %v", err)
	}
	listen := `{"action":0,"observation":0}`
	response, err := track(t, `{"env":"tiger","last_only":true,"parts":true,"steps":[`+listen+`,`+listen+`]}`)
	if err != nil || len(response.Beliefs) != 1 || len(response.Parts) != 1 || response.Parts[0].Predicted[0] != 0.85 {
		t.Errorf("got %+v, %v", response, err)
	}
}

func TestStepsAreCutWhereTheNamesFit(t *testing.T) {
	m := &envs.Model{Spec: envs.Spec{Actions: envs.Named("go:left", "a", "a:b"), Observations: envs.Named("12:30|-1", "b:c", "c")}}
	for text, want := range map[string]string{
		"go:left:12:30|-1": `{"go:left" "12:30|-1"}`,
		"0:b:c":            `{"0" "b:c"}`,
		"go:left:typo":     `{"go:left" "typo"}`,
		"a:b:c":            "more than one way",
		"a:":               "ACTION:OBSERVATION",
	} {
		if got := fmt.Sprint(problem.ParseStep(m, text)); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}
