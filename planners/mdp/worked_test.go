package mdp_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func TestFourState(t *testing.T) {
	m := envtest.BuiltIn(t, "four-state", nil)
	state := func(name string) int { i, _ := m.States.Lookup(name); return i }
	action := func(name string) int { i, _ := m.Actions.Lookup(name); return i }
	s1, s2, right := state("s1"), state("s2"), action("right")
	for name, solve := range methodsFor(m) {
		s := converge(t, solve, m, policy.Options{Trace: true})
		holds(t, name, s.Bounds, 0.32/0.82)
		for name, want := range map[string]float64{"s1": 0.32 / 0.82, "s2": 0.5, "goal": 1, "pit": -1} {
			envtest.Near(t, "U of "+name, s.Values.V(state(name), 0), want, 1e-11)
		}
		for _, want := range []struct {
			state        int
			action       string
			successor, q float64
		}{{s1, "right", 0.478, 0.3902}, {s1, "stay", 0.390, 0.3112}, {s2, "right", 0.600, 0.5000}, {s2, "left", 0.412, 0.3310}} {
			q := s.Values.Q(want.state, action(want.action), 0)
			envtest.Near(t, "Q", q, want.q, 1e-4)
			envtest.Near(t, "the successor's utility", (q+0.04)/0.9, want.successor, 5e-4)
		}
		if q := s.Values.Q(s1, action("left"), 0); !math.IsInf(q, -1) {
			t.Errorf("an action that is not offered has Q %v", q)
		}
		last := s.Trace.Steps[len(s.Trace.Steps)-1]
		envtest.Near(t, "the trace's last U", last.Values[s1], 0.32/0.82, 1e-6)
		for _, state := range []int{s1, s2} {
			if tableOf(s).Action(state, 0) != right || int(last.Actions[state]) != right {
				t.Errorf("%s does not go right in state %d", name, state)
			}
		}
	}

	sweeps := converge(t, mdp.Solve, m, policy.Options{Trace: true}).Trace.Steps
	for k, want := range []float64{-0.04, 0.3128, 0.376304, 0.387735, 0.389792, 0.390163} {
		envtest.Near(t, "a sweep's U(s1)", sweeps[k].Values[s1], want, 5e-7)
		envtest.Near(t, "a sweep's U(s2)", sweeps[k].Values[s2], 0.5, 1e-15)
		holds(t, "a sweep", converge(t, mdp.Solve, variant(t, m, 0.9, k+1), policy.Options{}).Bounds, sweeps[k].Values[s1])
	}
}

func TestTextbookGrid(t *testing.T) {
	m := envtest.BuiltIn(t, "grid", nil)
	for name, solve := range methodsFor(m) {
		s := converge(t, solve, m, policy.Options{})
		envtest.Near(t, name, s.Lower, 0.705, 5e-4)
		for state, want := range []float64{0.812, 0.868, 0.918, 1, 0.762, 0.660, -1, 0.705, 0.655, 0.611, 0.388} {
			envtest.Near(t, m.States.Name(state), s.Values.V(state, 0), want, 5e-4)
		}
	}
}

func TestGymnasiumOptima(t *testing.T) {
	for _, c := range []struct {
		env      string
		params   map[string]any
		discount float64
		horizon  int
		want     float64
	}{
		{"frozen-lake", nil, 1, 100, 0.744190},
		{"frozen-lake", nil, 1, 0, 0.823529},
		{"frozen-lake", nil, 0.99, 0, 0.542026},
		{"frozen-lake", map[string]any{"map_name": "8x8"}, 1, 200, 0.913220},
		{"frozen-lake", map[string]any{"map_name": "8x8"}, 1, 0, 1},
		{"cliff-walking", nil, 1, 0, -13},
		{"cliff-walking", map[string]any{"is_slippery": true}, 1, 0, -64.709176},
		{"taxi", nil, 1, 200, 7.93},
		{"taxi", nil, 1, 0, 7.93},
		{"taxi", nil, 0.99, 0, 6.327464},
	} {
		m := variant(t, envtest.BuiltIn(t, c.env, c.params), c.discount, c.horizon)
		for name, solve := range methodsFor(m) {
			t.Run(fmt.Sprint(c, name), func(t *testing.T) {
				s := converge(t, solve, m, policy.Options{})
				envtest.Near(t, "lower", s.Lower, c.want, 6e-7)
				envtest.Near(t, "upper", s.Upper, c.want, 6e-7)
				earned, err := mdp.Evaluate(t.Context(), m, s.Policy, policy.Options{})
				if err != nil {
					t.Fatal(err)
				}
				envtest.Near(t, "the policy's value", earned.Lower, c.want, 1e-6)
			})
		}
	}
}

func TestTiesGoTowardTheEnd(t *testing.T) {
	lake := envtest.BuiltIn(t, "frozen-lake", map[string]any{"is_slippery": false})
	for _, horizon := range []int{0, 100} {
		m := variant(t, lake, 1, horizon)
		for name, solve := range methodsFor(m) {
			table, episode := tableOf(converge(t, solve, m, policy.Options{})), envs.NewEpisode(m, envs.NewRandom(0))
			var last envs.Step
			for episode.Reset(); episode.Running(); {
				last, _ = episode.Step(table.Action(episode.State(), m.Remaining(episode.Steps())))
			}
			if last.Reward != 1 || episode.Steps() != 6 {
				t.Errorf("%s at horizon %d earns %v after %d steps, want 1 after 6", name, horizon, last.Reward, episode.Steps())
			}
		}
	}
}

func TestPublicModelsFullyObserved(t *testing.T) {
	for _, row := range envtest.Index(t) {
		if math.IsNaN(row.FullyObserved50) || row.States > 20_000 {
			continue
		}
		t.Run(row.File, func(t *testing.T) {
			m := envtest.Model(t, row.File)
			discount := 1.0
			if m.HasDiscount() {
				discount = m.Discount
			}
			s := converge(t, mdp.Solve, variant(t, m, discount, 50), policy.Options{})
			envtest.Near(t, "the optimum", s.Lower, row.FullyObserved50, 1e-9*(1+math.Abs(row.FullyObserved50)))
		})
	}
}

func TestPolicyIterationTraceImproves(t *testing.T) {
	for _, discount := range []float64{0.95, 1} {
		m := variant(t, envtest.BuiltIn(t, "grid", nil), discount, 0)
		s := converge(t, mdp.PolicyIteration, m, policy.Options{Trace: true})
		rounds := s.Trace.Steps
		if len(rounds) < 2 || len(rounds) != s.Iterations || !slices.Equal(rounds[len(rounds)-1].Actions, tableOf(s).Stages[0]) {
			t.Fatalf("%d rounds of %d, ending with %v", len(rounds), s.Iterations, rounds[len(rounds)-1].Actions)
		}
		for k, round := range rounds {
			for state, want := range plainValues(m, &policy.Table{Stages: [][]int32{round.Actions}}, 20_000) {
				envtest.Near(t, "a round's U", round.Values[state], want, 1e-9)
				if k > 0 && round.Values[state] < rounds[k-1].Values[state]-1e-9 {
					t.Errorf("round %d is worse in state %d", k, state)
				}
			}
		}
	}
}
