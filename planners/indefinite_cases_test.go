package planners_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/mdp"
	"github.com/beliefgym/beliefgym/planners/plannertest"
	"github.com/beliefgym/beliefgym/planners/policy"
)

func modelOf(format string, args ...any) *envs.Model {
	return envtest.Must(modelfile.Read(fmt.Appendf(nil, format, args...), envs.Limits{}))
}

// Free looks tell the two states apart, and each then adds 1 to the expected reward.
func TestARareStateWithAHugeRewardCounts(t *testing.T) {
	for _, rare := range []float64{1e-14, 1e-15, 1e-20} {
		m := modelOf(`{"discount": 1, "states": ["rare", "usual"], "actions": ["look", "left", "right"], "observations": 2,
			"start": [%g, 1], "observe": {"*": {"rare": [0.9, 0.1], "usual": [0.1, 0.9]}}, "transitions": {
			"rare": {"look": {}, "left": {"reward": %g, "terminated": true}, "right": {"terminated": true}},
			"usual": {"look": {}, "left": {"reward": -10, "terminated": true}, "right": {"reward": 1, "terminated": true}}}}`, rare, 1/rare)
		if s := envtest.Must(mdp.Solve(t.Context(), m, policy.Options{})); s.Lower > 2 || s.Upper < 2 {
			t.Errorf("seeing the state earns %v, want 2", s.Bounds)
		}
		wantOptimum(t, m, 2, 1e-9)
		wantOptimum(t, envtest.With(t, m, envs.Changes{Horizon: new(101)}), 2, 1e-9)
	}
}

func TestWaitingForEverIsFoundThoughTheAgentIsNeverSure(t *testing.T) {
	const model = `{"discount": 1, "states": ["bad", "good", "trap"], "start": [0.6, 0.4, 0], "actions": ["pay", "wait"],
		"observations": 1, "observe": {"*": {"*": 0}}, "transitions": {"trap": {"pay": {"next": "good"}, "wait": {"reward": -1}},
		"bad": {"pay": {"next": %q, "reward": -3}, "wait": [{"prob": 0.8, "next": "good"}, {"prob": 0.2, "reward": -1}]},
		"good": {"pay": {"reward": -1}, "wait": {}}}}`
	for _, afterPaying := range []string{"good", "trap"} { // with the trap, waiting is finite only from the start
		m := modelOf(model, afterPaying)
		if s := wantOptimum(t, m, -0.6*0.25, 1e-9); math.Abs(plannertest.Earns(t, m, s.Policy)+0.15) > 1e-6 {
			t.Errorf("the policy of %s earns %v", s.Planner, plannertest.Earns(t, m, s.Policy))
		}
	}
}

// No number of looks makes a door safe, however good the sensor.
func TestARiskOfLosingWithoutEndIsNotRoundedAway(t *testing.T) {
	const model = `{"discount": 1, "states": ["L", "R", "trap"], "start": [0.55, 0.45, 0], "actions": ["look", "l", "r"],
		"observations": 2, "observe": {"*": {"L": [%[1]g, %[2]g], "R": [%[2]g, %[1]g], "trap": 0}}, "transitions": {
		"L": {"look": {"reward": -1}, "l": {"terminated": true}, "r": {"next": "trap"}},
		"R": {"look": {"reward": -1}, "r": {"terminated": true}, "l": {"next": "trap"}}, "trap": {"*": {"reward": -1}}}}`
	_, err := planners.Solve(t.Context(), modelOf(model, 1.0, 1e-200), planners.Settings{Planner: planners.ReachableBeliefs})
	if !errors.Is(err, policy.ErrLosesWithoutEnd) {
		t.Errorf("got %v", err)
	}
	s := envtest.Must(planners.Solve(t.Context(), modelOf(model, 0.9, 0.1), planners.Settings{Limit: planners.Limit{Window: 1}}))
	if !s.Converged || !math.IsInf(s.Upper, -1) {
		t.Errorf("a window stopped for %s at %v", s.StopReason, s.Bounds)
	}
}

// In floats, 0.1 × 3 - 0.3 is not 0. Betting for ever is worth 0 all the same, which beats paying to quit.
func TestAFairBetNeitherGainsNorLosesWithoutEnd(t *testing.T) {
	for _, win := range []float64{3, -3} {
		for _, byObservation := range []bool{false, true} {
			b := envs.NewBuilder(envs.Spec{States: envs.Numbered(1), Actions: envs.Numbered(2), Observations: envs.Numbered(3), Discount: 1}, envs.Limits{})
			bet := []envs.Reading{{Prob: 0.1, Reward: win}, {Observation: 1, Prob: 0.3, Reward: -win / 3}, {Observation: 2, Prob: 0.6}}
			blank := b.Sensor(envs.Reading{Prob: 1})
			for _, r := range bet {
				if byObservation {
					b.Add(0, 0, envs.Outcome{Prob: r.Prob, Sensor: b.Sensor(bet...)})
				} else {
					b.Add(0, 0, envs.Outcome{Prob: r.Prob, Reward: r.Reward, Sensor: blank})
				}
			}
			b.Add(0, 1, envs.Outcome{Prob: 1, Reward: -5, Terminated: true, Sensor: blank})
			m := envtest.Must(b.Build())
			for _, settings := range []planners.Settings{
				{Subject: planners.SeeingAgent}, {Planner: planners.PointBased}, {Planner: planners.ReachableBeliefs}, {Limit: planners.Limit{Window: 1}},
			} {
				s := envtest.Must(planners.Solve(t.Context(), m, settings))
				if !s.Converged || s.Lower > 0 || s.Upper < 0 || math.Abs(plannertest.Earns(t, m, s.Policy)) > 1e-9 {
					t.Errorf("%s stopped for %s at %v, with a policy that earns %v", s.Planner, s.StopReason, s.Bounds, plannertest.Earns(t, m, s.Policy))
				}
			}
		}
	}
}
