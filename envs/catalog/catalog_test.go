package catalog_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

type params = map[string]any

func ExampleMake() {
	m, _ := catalog.Make("grid", params{"map": "S.#/..+"}, envs.Limits{})
	fmt.Println(m.States.Len(), "states")
	fmt.Print(m.Render(0))
	// Output:
	// 5 states
	// @.#
	// ..+
}

func TestOptimaByExhaustiveSearch(t *testing.T) {
	for _, c := range []struct {
		env             string
		params          params
		discount        float64 // 0 keeps the model's
		horizon         int
		want, tolerance float64
	}{
		{"two-state", nil, 1, 3, 1.58, 1e-12},
		{"two-state", nil, 1, 7, 3.95536128, 1e-12},
		{"four-state", nil, 0, 1, -0.04, 1e-12},
		{"four-state", nil, 0, 3, 0.376304, 1e-12},
		{"four-state", nil, 0, 100, 0.32 / 0.82, 1e-12},
		{"look-before-you-leap", nil, 0, 4, 9.5, 1e-12},
		{"look-before-you-leap", params{"price": 60}, 0, 4, -39.5, 1e-12},
		{"tiger", nil, 0, 3, 2.3098, 1e-12},
		{"heaven-hell", params{"length": 2, "arm": 1}, 0, 4, 0, 1e-12},
		{"heaven-hell", params{"length": 2, "arm": 1}, 0, 6, math.Pow(0.95, 4), 1e-12},
		{"t-maze", params{"length": 3}, 0, 5, 4 * 0.98 * 0.98 * 0.98, 1e-12},
		{"grid", nil, 0, 200, 0.705, 5e-4},
		{"grid", params{"size": 4, "goal": "1,2", "success_rate": 1}, 0, 9, 1 - 4*0.04, 1e-12},
		{"grid", params{"map": "S 7", "success_rate": 1}, 0.5, 9, -0.04 - 0.02 + 7.0/4, 1e-12},
		{"grid", params{"map": "+S-", "success_rate": 1, "wall_sensor": true}, 0, 2, 0.96, 1e-12},
		{"frozen-lake", nil, 0, 100, 0.744190, 1e-6},
		{"frozen-lake", params{"map_name": "8x8"}, 0, 200, 0.913220, 1e-6},
		{"cliff-walking", nil, 0, 50, -13, 0},
		{"cliff-walking", params{"is_slippery": true}, 0, 2000, -64.709176, 1e-6},
		{"taxi", nil, 0, 200, 7.93, 1e-9},
		{"river-swim", params{"length": 3}, 0, 1, 1500, 1e-9},
		{"rock-sample", params{"size": 1, "rocks": 1}, 0, 3, 0.95 * (0.5*(10+9.5) + 0.5*10), 1e-12},
	} {
		t.Run(fmt.Sprint(c.env, c.params, c.horizon), func(t *testing.T) {
			m := envtest.BuiltIn(t, c.env, c.params)
			if c.discount != 0 {
				m = envtest.With(t, m, envs.Changes{Discount: &c.discount})
			}
			if got := envtest.ExhaustiveValue(m, c.horizon); !(math.Abs(got-c.want) <= c.tolerance) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestEveryBuiltInConforms(t *testing.T) {
	for _, name := range catalog.Names() {
		env, _ := catalog.Lookup(name)
		t.Run(env.Name, func(t *testing.T) {
			m := envtest.BuiltIn(t, env.Name, nil)
			if env.Summary == "" || m.Description == "" || m.Name != env.Name || m.CheckObjective() != nil {
				t.Errorf("it lacks a description, a name or an objective")
			}
			if m.Hash() != envtest.BuiltIn(t, env.Name, defaultsAsJSON(t, env)).Hash() {
				t.Errorf("the defaults, given as JSON, make another model")
			}
			conforms(t, m)
		})
	}
	conforms(t, envtest.BuiltIn(t, "grid", params{"wall_sensor": true}))
}

func defaultsAsJSON(t *testing.T, env catalog.Env) params {
	defaults := params{}
	for _, param := range env.Params {
		var decoded envs.Param
		if encoded, err := json.Marshal(param); err != nil || strictjson.Trusted(encoded, &decoded) != nil || param.Description == "" {
			t.Fatalf("parameter %s is not fit to publish: %v", param.Name, err)
		}
		defaults[param.Name] = decoded.Default
	}
	return defaults
}

// conforms checks names and pictures, and that the filter never loses the true state.
func conforms(t *testing.T, m *envs.Model) {
	for _, space := range []envs.Space{m.States, m.Actions, m.Shown()} {
		for i, name := range space.Names() {
			if found, _ := space.Lookup(name); found != i || strings.ContainsAny(name, ": ") {
				t.Fatalf("the name %q is taken twice, or awkward on a command line", name)
			}
		}
	}
	for state := range m.States.Len() {
		if !strings.HasSuffix(m.Render(state), "\n") {
			t.Fatalf("state %d has no picture", state)
		}
		if l := m.Layout; l != nil && l.Cell(state) >= 0 && (len(l.Labels) != l.Rows*l.Columns || l.Labels[l.Cell(state)] == "#") {
			t.Fatalf("state %d has no place on the map", state)
		}
	}
	agent, episode, filter := envs.NewRandom(1), envs.NewEpisode(m, envs.NewRandom(2)), envs.NewFilter(m)
	least, most := m.RewardBounds().Lower, m.RewardBounds().Upper
	var belief envs.Belief
	for range 1000 {
		var err error
		if !episode.Running() {
			err = filter.First(&belief, episode.Reset())
		} else if action := agent.IntN(m.Actions.Len()); m.Offers(episode.State(), action) {
			step, _ := episode.Step(action)
			if step.Reward < least || step.Reward > most {
				t.Fatalf("the reward %v is outside [%v, %v]", step.Reward, least, most)
			}
			err = filter.Observe(&belief, action, step)
		}
		if err != nil || !slices.Contains(belief.States, int32(episode.State())) {
			t.Fatalf("the belief lost the true state: %v", err)
		}
	}
}

func TestParametersAtTheirBounds(t *testing.T) {
	for _, name := range catalog.Names() {
		env, _ := catalog.Lookup(name)
		for _, param := range env.Params {
			if param.Type != envs.NumberParam && param.Type != envs.IntegerParam {
				continue
			}
			for _, value := range []float64{*param.Minimum, *param.Maximum} {
				_, err := env.Build(params{param.Name: value}, envs.Limits{})
				if code := envs.CodeOf(err); err != nil && (param.Type == envs.NumberParam || code == "" || code == envs.InvalidModel) {
					t.Errorf("%s with %s=%v: %v", env.Name, param.Name, value, err)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		env    string
		params params
		want   string
	}{
		{"tigre", nil, `did you mean "tiger"`},
		{"tiger", params{"accurate": 1}, `(did you mean "accuracy"?): its parameters are accuracy, listen_reward`},
		{"tiger", params{"accuracy": 1.5}, `must be a number from 0 to 1, found "1.5"`},
		{"tiger", params{"accuracy": "0,85"}, `found "0,85"`},
		{"tiger", params{"accuracy": math.NaN()}, `found "NaN"`},
		{"tiger", params{"accuracy": true}, `found "true"`},
		{"t-maze", params{"length": 2.5}, "must be an integer"},
		{"taxi", params{"is_rainy": "maybe"}, "true or false"},
		{"frozen-lake", params{"map_name": "5x5"}, "one of 4x4, 8x8"},
		{"frozen-lake", params{"desc": "FF/FG"}, "no start"},
		{"frozen-lake", params{"reward_schedule": "1,0"}, "needs 3 rewards"},
		{"grid", params{"map": "S../.+"}, "row 2 has 2 tiles and row 1 has 3"},
		{"grid", params{"map": "S.é"}, `row 1 of the map has 'é' in column 3`},
		{"grid", params{"map": "##"}, "no floor"},
		{"grid", params{"map": []string{""}}, "rectangle"},
		{"grid", params{"map": ""}, "rows of text"},
		{"grid", params{"map": "S+", "size": 3}, "not both"},
		{"grid", params{"size": 3, "goal": "1,3"}, "from 0 to 2"},
		{"grid", params{"size": 1e6}, "[max_states]"},
		{"rock-sample", params{"size": 2, "rocks": 5}, "do not fit"},
		{"rock-sample", params{"size": 15, "rocks": 15}, "[max_states]"},
		{"garnet", params{"states": 1e6, "branching": 1e6}, "[max_entries]"},
	} {
		if _, err := catalog.Make(c.env, c.params, envs.Limits{}); envs.CodeOf(err) == "" || !strings.Contains(envtest.ErrorText(err), c.want) {
			t.Errorf("%s %v: got %v, want %s", c.env, c.params, err, c.want)
		}
	}
}

func TestEverySpellingOfAMapIsTheSame(t *testing.T) {
	want := envtest.BuiltIn(t, "grid", nil).Hash()
	for _, spelling := range []any{
		"...+ / .#.- / S...", "...+,.#.-,S...", `...+\n.#.-\nS...`, "   G\r\n # X\r\nS   \r\n",
		`["...+", ".#.-", "S..."]`, []any{"FFFG", "F#FH", "SFFF"},
	} {
		if envtest.BuiltIn(t, "grid", params{"map": spelling}).Hash() != want {
			t.Errorf("%q is another world", spelling)
		}
	}
}

func TestWallSensor(t *testing.T) {
	m := envtest.BuiltIn(t, "grid", params{"map": "S+", "wall_sensor": "True", "success_rate": 1})
	readings := m.Readings(m.Transitions(0, 0)[0].Sensor())
	truth, _ := m.Observations.Lookup("up+down+left")
	if m.Horizon != 100 || math.Abs(readings[truth].Prob-0.9*0.9*0.9*0.9) > 1e-12 {
		t.Errorf("horizon %d, readings %v", m.Horizon, readings)
	}
}

func TestGarnetDrawsDistinctSuccessorsEvenly(t *testing.T) {
	given := params{"states": 10, "actions": 500, "branching": 4, "seed": 3}
	m := envtest.BuiltIn(t, "garnet", given)
	mass := make([]float64, 10)
	for row := range 5000 {
		reached := map[int32]bool{}
		for _, transition := range m.Transitions(row/500, row%500) {
			reached[transition.Next] = true
			mass[transition.Next] += transition.Prob / 5000
		}
		if len(reached) != 4 {
			t.Fatalf("row %d reaches %v", row, reached)
		}
	}
	if slices.Min(mass) < 0.09 || slices.Max(mass) > 0.11 {
		t.Errorf("the successors are uneven: %v", mass)
	}
	if given["seed"] = 4; envtest.BuiltIn(t, "garnet", given).Hash() == m.Hash() {
		t.Error("the seed changes nothing")
	}
}
